//! What each address answers.

use std::sync::Arc;

use glam::DVec3;
use serde_json::{Value, json};
use tiny_http::Method;

use super::builds::Build;
use super::folder::{self, Folder, Kind, TRASH};
use super::http::{Answer, Fields, Reply, escaped, refusal};
use super::input::Input;
use super::pick::{self, Ray};
use super::preview::PREVIEW;
use super::studio::Studio;
use super::{overlay, page, play, report, store, text, vary, words};
use crate::base::job::Job;
use crate::base::limits::Limit;
use crate::output::export::{self, Format, Snapshot};
use crate::output::render::{self, Shot};
use crate::output::solid::Print;
use crate::scene;

/// Bytes for a request's small fields.
const MARGIN: u64 = 64 << 10;

impl Studio {
    /// The most bytes that may be sent to `path`. In a form, a byte of text takes up to three.
    pub fn largest_body(&self, path: &str, query: &Fields) -> Answer<u64> {
        Ok(match path {
            "/api/add" => self.config.limits.get(Folder::limit(self.folder.kind(query.need("name")?)?)),
            _ => self.config.limits.get(Limit::FileSize).saturating_mul(3).saturating_add(MARGIN),
        })
    }

    pub fn answer(&self, method: &Method, path: &str, query: &Fields, body: &[u8], build: &Arc<Build>) -> Answer {
        let served = self.folder.root.to_string_lossy();
        let folder = query.get("folder").unwrap_or(&served);
        match method {
            Method::Post if path == "/api/store" => {
                store::write(folder, query.need("key")?, body)
                    .map_err(|fault| folder::failure("keep", "unsaved text", &fault))?;
                Reply::json(Value::Null)
            }
            // The page was opened before a restart, on another folder. It is told which is served now.
            _ if folder != served => Err(refusal(409, served)),
            Method::Get | Method::Head => self.get(path, query, build),
            Method::Post if path == "/api/add" => {
                Reply::json(json!({ "name": self.folder.add(query.need("name")?, body)? }))
            }
            Method::Post => self.post(path, &Fields::parse(body), build),
            _ => Err(refusal(405, "the studio takes GET and POST")),
        }
    }

    fn get(&self, path: &str, fields: &Fields, build: &Arc<Build>) -> Answer {
        let Self { folder, .. } = self;
        let root = folder.root.to_string_lossy();
        match (path, &folder.start) {
            ("/", Some(start)) => Ok(Reply::redirect(format!("/edit?name={}", escaped(start)))),
            ("/" | "/gallery", _) => page::document("gallery"),
            ("/edit", _) => page::document("studio"),
            ("/api/listing", _) => Reply::json(json!({
                "folder": root,
                "chosen": folder.chosen,
                "grammars": folder.list(".", &[Kind::Lsys, Kind::Legacy]),
                "recordings": folder.list(".", &[Kind::Recording]),
                "deleted": folder.list(TRASH, &[Kind::Lsys, Kind::Legacy]),
                "builtIn": folder::built_in().collect::<Value>(),
                "formats": formats(),
            })),
            ("/api/vocabulary", _) => Reply::json(words::vocabulary()),
            ("/api/store", _) => Reply::json(store::read(&root)),
            ("/api/progress", _) => Reply::json(json!(self.builds.progress(fields.need("id")?))),
            ("/api/stamps", _) => Reply::json(json!({
                "stamps": fields.all("name").map(|name| (name, folder.stamp(name))).collect::<Value>(),
                "stored": fields.get("key").is_some_and(|key| store::has(&root, key)),
            })),
            ("/api/file", _) => {
                let name = fields.need("name")?;
                let (bytes, modified) = (folder.read(name)?, folder.modified(name));
                Reply::json(
                    json!({ "text": text::decode(&bytes), "version": folder::version(&bytes), "modified": modified }),
                )
            }
            ("/thumbnail.png", _) => self.build(fields, build, thumbnail),
            _ => match path.get(1..).and_then(|path| path.split_once('/')) {
                Some(("page", name)) => page::file(name),
                Some(("vendor", path)) => self.vendor.file(path),
                _ => self.download(path, fields, build),
            },
        }
    }

    fn post(&self, path: &str, fields: &Fields, build: &Arc<Build>) -> Answer {
        let rename = |from, into| {
            let name = fields.need("name")?;
            Reply::json(json!({ "name": self.folder.rename((from, name), (into, fields.get("to").unwrap_or(name)))? }))
        };
        match path {
            "/api/save" => {
                let seen = fields.get("version").unwrap_or_default();
                let (name, version) =
                    self.folder.save(fields.need("name")?, fields.get("text"), seen, fields.get("copy"))?;
                Reply::json(json!({ "name": name, "version": version }))
            }
            "/api/rename" => rename(".", "."),
            "/api/delete" => rename(".", TRASH),
            "/api/restore" => rename(TRASH, "."),
            "/api/build" => self.build(fields, build, preview),
            "/api/overlay" => self.build(fields, build, layers),
            "/api/complete" => words::complete(self, fields),
            "/api/help" => words::help(self, fields),
            "/api/vary" => self.build(fields, build, vary::relative),
            "/api/play/step" => play::step(self, fields),
            "/api/play/ground" => self.builds.run(build, || play::ground(self, fields, &build.job)),
            "/api/play/stop" => play::stop(self, fields),
            "/api/pick" => self.build(fields, build, part),
            _ => self.download(path, fields, build),
        }
    }

    fn build(
        &self,
        fields: &Fields,
        build: &Arc<Build>,
        answer: impl FnOnce(&Self, &Input, &Fields, &Job) -> Answer + Send,
    ) -> Answer {
        self.builds.run(build, || answer(self, &Input::new(self, fields, &build.job)?, fields, &build.job))
    }

    /// `/world.x3d` and its like. `/world.stl` and `/world.obj` hold the moment `time`.
    fn download(&self, path: &str, fields: &Fields, build: &Arc<Build>) -> Answer {
        let extension = path.strip_prefix("/world.").unwrap_or_default().to_ascii_lowercase();
        let attach = |input: &Input, media_type, bytes: Vec<u8>| {
            let stem = input.name.rsplit_once('.').map_or(&*input.name, |(stem, _)| stem);
            let file = format!("{}.{extension}", escaped(stem));
            Ok(Reply::new(media_type, bytes)
                .with("Content-Disposition", format!("attachment; filename=\"{file}\"; filename*=UTF-8''{file}")))
        };
        if let Some(format) = Snapshot::ALL.into_iter().find(|format| format.extension() == extension) {
            let time = fields.value::<Option<f64>>("time")?.unwrap_or(0.0);
            return self.build(fields, build, |_, input, _, job| {
                let scene = input.model(job)?.scene(Snapshot::FORM, job)?;
                attach(input, format.media_type(), format.write(&scene, time, Print::default(), None, job)?.bytes)
            });
        }
        let format = Format::from_extension(&extension).ok_or_else(|| refusal(404, "there is no such page"))?;
        self.build(fields, build, |_, input, _, job| {
            let scene = input.model(job)?.scene(format.form(false)?, job)?;
            attach(input, format.media_type(), export::write(&scene, format, &self.config.templates, job)?)
        })
    }
}

/// The menu of downloads.
fn formats() -> Value {
    let worlds = Format::ALL.map(|format| (format.extension(), format.label()));
    let all = worlds.into_iter().chain(Snapshot::ALL.map(|format| (format.extension(), format.label())));
    all.map(|(extension, label)| json!({ "extension": extension, "label": label })).collect()
}

fn preview(studio: &Studio, input: &Input, fields: &Fields, job: &Job) -> Answer {
    Reply::json(report::report(studio, input, fields, job))
}

fn thumbnail(_: &Studio, input: &Input, _: &Fields, job: &Job) -> Answer {
    let scene = input.model(job)?.scene(scene::Form::default(), job)?;
    Ok(Reply::new("image/png", render::png(&scene, &Shot { size: [480, 360], ..Shot::default() }, job)?))
}

/// A world of the overlays that the `layer` fields name.
fn layers(studio: &Studio, input: &Input, fields: &Fields, job: &Job) -> Answer {
    let model = input.model(job)?;
    let clip = model.simulate(false, job)?;
    let rig = overlay::overlay(&model.drawing.rig, &clip, &Vec::from_iter(fields.all("layer")));
    let scene = scene::assemble(&rig, &clip, scene::Form::default(), job)?;
    Ok(Reply::new(Format::X3d.media_type(), export::write(&scene, Format::X3d, &studio.config.templates, job)?))
}

/// The place that drew the part which `ray` meets at `time`. The ray is in the frame of the first viewpoint.
fn part(_: &Studio, input: &Input, fields: &Fields, job: &Job) -> Answer {
    let (time, [origin, direction]) = (fields.value("time")?, fields.value::<[[f64; 3]; 2]>("ray")?.map(DVec3::from));
    let model = input.model(job)?;
    let (rig, clip) = (&model.drawing.rig, model.simulate(false, job)?);
    let mut ray = Ray { origin, direction };
    // The scene is slow to make, and matters only where a traveller carries the viewpoint.
    if !clip.travellers.is_empty() {
        let scene = model.scene_of(&clip, PREVIEW, job)?;
        ray = ray.through(scene.frame(scene.viewpoints[0].node, time));
    }
    let ground = rig.setting.ground.as_ref().filter(|_| clip.speed.is_none());
    let place =
        pick::pick(rig, &clip.pose(rig, time), ray, ground, job)?.and_then(|span| report::place(span, input, job));
    Reply::json(place.into())
}
