//! The pages, scripts and styles that are built into the program.

use include_dir::{Dir, include_dir};

use super::http::{Answer, Reply, media_type, refusal};
use super::vendor;

static PAGE: Dir = include_dir!("$CARGO_MANIFEST_DIR/src/app/serve/page");

fn text(name: &str) -> Answer<&'static str> {
    PAGE.get_file(name).and_then(|file| file.contents_utf8()).ok_or_else(|| refusal(404, "there is no such page"))
}

/// A script, a style or a picture.
pub fn file(name: &str) -> Answer {
    Ok(Reply::new(media_type(name), text(name)?))
}

/// The page `name`, which may run the studio's own scripts and the pinned libraries, and nothing else.
pub fn document(name: &str) -> Answer {
    let nonce = getrandom::u64().and_then(|high| Ok(format!("{high:016x}{:016x}", getrandom::u64()?)));
    let nonce = nonce.map_err(|fault| refusal(500, fault.to_string()))?;
    let ours = format!("'self' {}", vendor::public_sources());
    // X_ITE has a WebAssembly module, and both it and CodeMirror write styles into the page.
    let policy = format!(
        "default-src {ours}; script-src {ours} 'nonce-{nonce}' 'wasm-unsafe-eval'; \
         style-src {ours} 'unsafe-inline'; img-src {ours} blob: data:; \
         object-src 'none'; base-uri 'none'; form-action 'none'; frame-ancestors 'none'"
    );
    let html = text("document.html")?
        .replace("{name}", name)
        .replace("{nonce}", &nonce)
        .replace("{imports}", &vendor::import_map())
        .replace("{body}", text(&format!("{name}.html"))?);
    Ok(Reply::new("text/html; charset=utf-8", html).with("Content-Security-Policy", policy))
}
