//! Scene → files.

mod files;
mod format;
mod gltf;
mod image;
mod numbers;
mod obj;
mod page;
mod phong;
mod size;
mod snapshot;
pub(crate) mod templates;
mod world;

use std::io::Write;

use flate2::Compression;
use flate2::write::GzEncoder;

pub use files::Files;
pub use format::Format;
pub use page::{X_ITE_URL, X_ITE_VERSION};
pub use phong::Phong;
pub use snapshot::Snapshot;
pub use templates::Templates;

use crate::base::diag::{Diagnostic, Result};
use crate::base::job::Job;
use crate::scene::Scene;
use world::Encoding;

/// The bytes of a file that holds `scene`, which must have been built in a [form](Format::form) of this format.
pub fn write(scene: &Scene, format: Format, templates: &Templates, job: &Job) -> Result<Vec<u8>> {
    let fitted = if format == Format::Glb { None } else { scene.for_text(format.form(true).is_ok(), job)? };
    let scene = fitted.as_ref().unwrap_or(scene);
    format.form(scene.has_bones() || scene.has_skins())?;
    if format != Format::Glb && scene.has_skins() {
        let fault = Diagnostic::error("only glTF can hold a scene that was built for glTF");
        return Err(fault.hint("build it in the form that the format asks for").into());
    }
    let world = |encoding| world::write(scene, encoding, templates, job);
    let bytes = match format {
        Format::Wrl => world(Encoding::Vrml97),
        Format::X3d => world(Encoding::Xml),
        Format::X3dv => world(Encoding::Classic),
        Format::Wrz => gzip(&world(Encoding::Vrml97)?, job),
        Format::X3dz => gzip(&world(Encoding::Xml)?, job),
        Format::Html => page::write(scene, &world(Encoding::Xml)?, templates, job),
        Format::Glb => gltf::write(scene, job),
    }?;
    size::explain(scene, format, bytes.len(), job);
    Ok(bytes)
}

fn gzip(bytes: &[u8], job: &Job) -> Result<Vec<u8>> {
    let failed = |error| Diagnostic::error(format!("the world could not be compressed: {error}"));
    let mut encoder = GzEncoder::new(Vec::new(), Compression::default());
    let blocks = bytes.chunks(1 << 17);
    let total = blocks.len();
    for (done, block) in blocks.enumerate() {
        job.step("compressing", done, total)?;
        encoder.write_all(block).map_err(failed)?;
    }
    Ok(encoder.finish().map_err(failed)?)
}
