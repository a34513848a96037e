//! Takes any bytes through a reader to a written world, and panics on what must never happen.

use std::sync::{Arc, Once};

use serde_json::json;
use undula::export::{self, Format, Templates};
use undula::limits::{Limit, Limits};
use undula::live::Session;
use undula::recording::{ReadOptions, Recording};
use undula::render::{self, Shot};
use undula::{Job, Model, Options, Result, Scene, builtin, convert, grow, legacy, lsp};

/// Small enough for many runs a second, and large enough for a creature.
const LIMITS: [(Limit, u64); 10] = [
    (Limit::Modules, 5_000),
    (Limit::Iterations, 30),
    (Limit::Work, 30_000),
    (Limit::Segments, 400),
    (Limit::Joints, 400),
    (Limit::Vertices, 30_000),
    (Limit::Keys, 200_000),
    (Limit::Samples, 40_000),
    (Limit::Duration, 60),
    (Limit::RecordingLength, 5),
];

/// The most lines of one input to `live`. Each may ask for a minute.
const LIVE_LINES: usize = 8;

/// What an editor asks of a text.
const REQUESTS: [&str; 8] =
    ["completion", "hover", "definition", "references", "prepareRename", "rename", "documentSymbol", "documentColor"];

/// An `.lsys` file.
pub fn grammar(bytes: &[u8]) {
    read("fuzz.lsys", bytes, &Options::default());
}

/// An Lparser file, and each of the first entries of a Fractint file.
pub fn legacy(bytes: &[u8]) {
    let entries = legacy::entries("fuzz.l", bytes).into_iter().take(2).map(|entry| ("fuzz.l", Some(entry)));
    for (name, entry) in entries.chain([("fuzz.l", None), ("fuzz.ls", None)]) {
        let options = Options { entry, ..Options::default() };
        read(name, bytes, &options);
        attempt(|job| convert::convert(name, bytes, &options, job).map(drop));
    }
}

/// A recording, played by the avatar or by two tracked points.
pub fn recording(name: &str, bytes: &[u8]) {
    let plain = "axiom: [ ~(track, head) F @head ] [ ~(track, hand) F @hand ]";
    let grammar = builtin::creature("avatar").filter(|_| bytes.len().is_multiple_of(4)).unwrap_or(plain);
    attempt(|job| {
        let recording = Some(Arc::new(Recording::read(name, bytes, &ReadOptions::default(), job)?));
        let model = Model::read("fuzz.lsys", grammar.as_bytes(), &Options { recording, ..Options::default() }, job)?;
        let (format, form) = choose(bytes)?;
        write(model.scene(form, job)?, format, job)
    });
}

/// An editor's stream. Then each line as a message of its own, and the whole as a text that is asked about.
pub fn lsp(bytes: &[u8]) {
    let serve = |stream: &[u8]| {
        let _ = lsp::serve(stream, std::io::sink(), lsp::Config { limits: limits(), ..lsp::Config::default() });
    };
    serve(bytes);

    let (text, uri) =
        (String::from_utf8_lossy(bytes), ["file:///fuzz.lsys", "file:///fuzz.ls"][usize::from(bytes.len() % 8 == 7)]);
    let document = json!({ "uri": uri, "languageId": "undula", "version": 1, "text": text });
    let mut messages = vec![
        json!({ "id": 1, "method": "initialize", "params": {} }),
        json!({ "method": "textDocument/didOpen", "params": { "textDocument": document } }),
    ];
    for (method, salt) in REQUESTS.into_iter().zip(bytes.iter().rev().map(|&byte| usize::from(byte))) {
        let position = json!({ "line": salt % (1 + text.lines().count()), "character": (salt + bytes.len()) % 40 });
        let context = json!({ "includeDeclaration": true, "triggerKind": 1 });
        let params = json!({ "textDocument": document, "position": position, "context": context, "newName": "Q" });
        messages.push(json!({ "id": 1, "method": format!("textDocument/{method}"), "params": params }));
    }
    let bodies = messages.iter().map(ToString::to_string).chain(text.lines().map(String::from));
    serve(bodies.map(|body| format!("Content-Length: {}\r\n\r\n{body}", body.len())).collect::<String>().as_bytes());
}

/// The lines of `undula live`, for one of a few small creatures that have every kind of input between them.
pub fn live(bytes: &[u8]) {
    const CREATURES: [&str; 4] = [
        "let bend = 0\nclip: calm\nclip: run, bend=30\naxiom: [ f(2) @ball ] +(bend) ~(reach, ball) F F F @tip ~(dangle) F F",
        "ground: sin(40 * x) / 4\naxiom: ~(walk, sin(36 * t), cos(36 * t), 10) @ball f [ L ] [ ~(mirror) L ] F\n\
         L => +(150) ~(leg) F(0.7) ^(40) F(0.7) @tip",
        "axiom: ~(swim) @ball ~(wave001, 40, 0.5, carry=0.4) F F F F @tip",
        "axiom: [ ~(track, head) F @ball ] [ ~(track, hand) F ] [ ~(trail, ball) F ] ~(look, ball) F @tip",
    ];
    attempt(|job| {
        let model = Model::read("fuzz.lsys", CREATURES[bytes.len() % 4].as_bytes(), &Options::default(), job);
        let mut session = model.and_then(|model| Session::new(&model, true, job)).expect("the creatures run");
        for line in bytes.split(|&byte| byte == b'\n').take(LIVE_LINES) {
            let answer: serde_json::Value = serde_json::from_str(&session.answer(line)).expect("an answer is JSON");
            assert!(answer.get("error").is_some() || !spells_no_number(&answer.to_string()), "a pose is not finite");
        }
        Ok(())
    });
}

fn limits() -> Limits {
    let mut limits = Limits::default();
    LIMITS.into_iter().for_each(|(limit, value)| limits.set(limit, value));
    limits
}

fn read(name: &str, bytes: &[u8], options: &Options) {
    attempt(|job| undula::expand(name, bytes, options, job).map(drop));
    attempt(|job| {
        let (format, form) = choose(bytes)?;
        let scene = match bytes.len().is_multiple_of(11) {
            true => grow::scene(name, bytes, options, 2.0, form, job)?,
            false => Model::read(name, bytes, options, job)?.scene(form, job)?,
        };
        write(scene, format, job)
    });
    attempt(|job| {
        let mut animator = Model::read(name, bytes, options, job)?.live(job)?;
        let velocity = animator.traveller().map(|_| undula::glam::DVec3::ONE);
        animator.step(0.1, &undula::live::Inputs { velocity, ..Default::default() })?;
        assert!(animator.marks().all(|mark| mark.1.is_finite()), "a live mark is not finite");
        Ok(())
    });
}

/// The input's length picks the format, so that every input stays an ordinary file.
fn choose(bytes: &[u8]) -> Result<(Format, undula::Form)> {
    let choices =
        [(Format::X3d, false), (Format::Glb, true), (Format::Wrl, false), (Format::X3dv, true), (Format::Html, false)];
    let (format, bones) = choices[bytes.len() % choices.len()];
    Ok((format, format.form(bones)?))
}

/// Does some work under the small limits, and shows its errors and warnings as the command would.
fn attempt(work: impl FnOnce(&Job) -> Result<()>) {
    // On one thread, an input covers the same code every time.
    static POOL: Once = Once::new();
    POOL.call_once(|| rayon::ThreadPoolBuilder::new().num_threads(1).use_current_thread().build_global().unwrap());
    let job = Job::new(limits());
    let errors = work(&job).err().map_or_else(Vec::new, |error| error.0);
    for diagnostic in errors.iter().take(5).chain(job.take_remarks().iter().take(5)) {
        assert!(!job.explain(diagnostic, false).is_empty());
    }
}

fn write(mut scene: Scene, format: Format, job: &Job) -> Result<()> {
    let world = export::write(&scene, format, &Templates::default(), job)?;
    render::png(&scene, &Shot { size: [16, 12], at: 0.3, ..Shot::default() }, job)?;

    // A title or a mark may spell NaN, and then the world does too.
    let names = scene.nodes.iter_mut().filter_map(|node| node.name.take());
    let words: Vec<String> = names.chain([std::mem::take(&mut scene.title)]).collect();
    assert!(is_finite(&scene), "the scene holds a number that is not finite");
    if !words.iter().any(|word| spells_no_number(word)) {
        let text = match format {
            Format::Glb => &world[20..][..u32::from_le_bytes([12, 13, 14, 15].map(|at| world[at])) as usize],
            _ => &world,
        };
        // A `.glb` says so when there is no fog.
        let text = String::from_utf8_lossy(text).replace(r#""fog":null"#, "");
        assert!(format == Format::Html || !spells_no_number(&text), "the world holds a number that is not finite");
    }
    Ok(())
}

/// JSON spells a number that is not finite as `null`. A texture's base64 may spell anything.
fn spells_no_number(text: &str) -> bool {
    let plain = text.split_whitespace().filter(|token| !token.contains(";base64,"));
    let mut words = plain.flat_map(|token| token.split(|letter: char| !letter.is_ascii_alphabetic()));
    words.any(|word| matches!(word, "NaN" | "inf" | "null"))
}

/// A writer could print a NaN as 0, so the scene's own numbers are checked too.
fn is_finite(scene: &Scene) -> bool {
    let rest = format!("{:?}", (&scene.viewpoints, &scene.lights, &scene.clocks, scene.background, scene.bounds));
    let shape_is_finite = |shape: &undula::scene::Shape| {
        let poses = match &shape.bend {
            Some(undula::scene::Bend::Vertices(track)) => &track.values[..],
            _ => &[],
        };
        let is_finite = poses.iter().flatten().chain(&*scene.points(shape, 0.0)).all(|point| point.is_finite());
        is_finite && shape.mesh.colors.as_flattened().iter().all(|level| level.is_finite())
    };
    !spells_no_number(&rest)
        && scene.nodes.iter().all(|node| node.placement.start.affine().is_finite())
        && scene.shapes.iter().all(shape_is_finite)
        && scene.vectors.iter().flat_map(|track| &track.values).all(|value| value.is_finite())
        && scene.rotations.iter().flat_map(|track| &track.values).all(|value| value.is_finite())
}
