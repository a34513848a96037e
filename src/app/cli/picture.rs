//! `undula render`.

use std::path::PathBuf;

use clap::{Args, ValueHint, value_parser};
use glam::DVec3;

use super::console::{self, Console, Failure, Outcome};
use super::output::{self, Outputs};
use super::source::{Growth, Input, Source};
use super::values;
use crate::base::diag::Diagnostic;
use crate::base::limits::Limit;
use crate::output::render::{self, Aim, Film, Shot};
use crate::scene::NodeId;
use crate::vary::{Distance, Family};
use crate::{Form, Job, Options, Scene};

/// The size of each frame in a contact sheet, unless one is given.
const CELL: [u32; 2] = [320, 240];

#[derive(Args)]
#[command(allow_negative_numbers = true)]
pub struct Render {
    /// The picture to write, .png, .gif or .svg, or `-` for standard output; may be repeated [default: NAME.png]
    #[arg(short, long, value_name = "OUT", value_hint = ValueHint::FilePath)]
    output: Vec<PathBuf>,
    /// The format of an output whose name does not tell it [default: png]
    #[arg(long, value_parser = ["png", "gif", "svg"], ignore_case = true)]
    format: Option<String>,
    /// The moment to draw, or to start from
    #[arg(long, value_name = "SECONDS", default_value_t = 0.0, value_parser = values::number)]
    at: f64,
    /// Pixels in each frame [default: 640x480, or 320x240 in a contact sheet]
    #[arg(long, value_name = "WIDTHxHEIGHT", value_parser = values::size)]
    size: Option<[u32; 2]>,
    /// Make the PNG a contact sheet of N moments, spread over one loop
    #[arg(long, value_name = "N", value_parser = value_parser!(u32).range(1..))]
    frames: Option<u32>,
    /// Make the PNG a numbered sheet of N relatives, from the ranges of the `let`s and the seed, and print their flags
    #[arg(long, value_name = "N", value_parser = value_parser!(u32).range(1..))]
    #[arg(conflicts_with_all = ["frames", "duration", "orbit", "grow"])]
    vary: Option<u32>,
    /// Draw the relatives from the whole of each range, and not from near the creature
    #[arg(long, requires = "vary")]
    far: bool,
    /// Draw other relatives
    #[arg(long, value_name = "N", requires = "vary", default_value_t = 1)]
    vary_seed: u64,
    /// Cover this long in a GIF or a contact sheet, in place of one loop
    #[arg(long, value_name = "SECONDS", value_parser = values::seconds)]
    duration: Option<f64>,
    /// Frames per second in a GIF
    #[arg(long, value_name = "N", default_value_t = Film::default().rate, value_parser = values::frame_rate)]
    fps: f64,
    /// Let a GIF's colours be this many levels off, for a smaller file
    #[arg(long, value_name = "LEVELS", default_value_t = Film::default().loss)]
    loss: u8,
    /// Go once round the creature in a GIF or a contact sheet
    #[arg(long)]
    orbit: bool,
    /// Which of the world's viewpoints to use, by number from 1 or by name [default: 1]
    #[arg(long, value_name = "WHICH")]
    view: Option<String>,
    /// Move the camera round to its right
    #[arg(long, value_name = "DEGREES", default_value_t = 0.0, value_parser = values::number)]
    turn: f64,
    /// Move the camera up and over
    #[arg(long, value_name = "DEGREES", default_value_t = 0.0, value_parser = values::number)]
    tilt: f64,
    /// Magnify the picture
    #[arg(long, value_name = "FACTOR", default_value_t = 1.0, value_parser = values::positive)]
    zoom: f64,
    /// Point the camera at a mark, which it then follows, or at X,Y,Z
    #[arg(long, value_name = "WHERE", allow_hyphen_values = true)]
    aim: Option<String>,
    #[command(flatten)]
    growth: Growth,
    #[command(flatten)]
    pub source: Source,
}

#[derive(Clone, Copy, PartialEq)]
enum Kind {
    Png,
    Gif,
    Svg,
}

impl Render {
    pub fn run(&self, console: &Console) -> Outcome {
        let job = &console.job;
        let usual = self.format.as_deref().unwrap_or("png").to_lowercase();
        let outputs = Outputs::new(&self.output, &self.source.file, &usual);
        let known = [("png", Kind::Png), ("gif", Kind::Gif), ("svg", Kind::Svg)];
        let kinds = outputs.formats(&known, self.format.is_some())?;
        self.check(&kinds)?;
        let frames = self.vary.or(self.frames).unwrap_or(1);
        let relatives = self.vary.unwrap_or(0).into();
        job.limits.check(Limit::Relatives, relatives, "ask for fewer").map_err(Failure::call)?;
        self.shot(Kind::Png).check(frames, &job.limits).map_err(Failure::call)?;

        let input = self.source.open(job)?;
        outputs.check(&input.paths())?;
        if self.vary.is_some() {
            let (sheet, flags) = self.relatives(&input, frames, job)?;
            console.settle();
            outputs.deliver(&vec![sheet; kinds.len()], &input.paths())?;
            // The picture may have taken standard output.
            let is_taken = outputs.takes_standard();
            return flags.iter().try_for_each(|line| match is_taken {
                true => {
                    console::say(line);
                    Ok(())
                }
                false => console::print_line(line),
            });
        }
        let shaded: Vec<Kind> = kinds.iter().copied().filter(|&kind| kind != Kind::Svg).collect();
        let form = |kind| Ok(Form { one_loop: self.moves(kind) && self.duration.is_none(), bones: false });
        let mut pictures = output::from_scenes(&shaded, form, input.scenes(&self.growth, job), |kind, scene| {
            let shot = self.shot_of(kind, scene)?;
            Ok(if kind == Kind::Gif {
                console.show_progress();
                render::gif(scene, &shot, Film { rate: self.fps, loss: self.loss }, job)?
            } else {
                render::sheet(scene, &shot, frames, job)?
            })
        })?;
        for place in (0..kinds.len()).filter(|&place| kinds[place] == Kind::Svg) {
            pictures.insert(place, input.model(job)?.svg(&self.shot(Kind::Svg), job)?.into_bytes());
        }
        console.settle();
        outputs.deliver(&pictures, &input.paths())
    }

    /// A sheet of `count` relatives, and a line of flags for each.
    fn relatives(&self, input: &Input, count: u32, job: &Job) -> Outcome<(Vec<u8>, Vec<String>)> {
        let distance = if self.far { Distance::Far } else { Distance::Near };
        let mut family = Family::new(&input.name, &input.bytes, &input.options, distance, self.vary_seed, job)?;
        let (mut lines, mut refused) = (Vec::new(), None);
        let next = || {
            job.step("breeding", lines.len(), count as usize)?;
            let Some((relative, scene)) = family.next(job)? else { return Ok(None) };
            let Options { defines, seed, .. } = relative.options(&input.options);
            let defines = defines.iter().map(|(name, value)| format!(" -D {name}={}", values::defined(*value)));
            let flags: String = defines.chain(seed.map(|seed| format!(" --seed {seed}"))).collect();
            lines.push(format!("{}:{flags}", lines.len() + 1));
            let shot = self.shot_of(Kind::Png, &scene).map_err(|failure| refused = Some(failure));
            Ok(shot.ok().map(|shot| (scene, shot)))
        };
        let sheet = render::numbered(count, next, job);
        let sheet = refused.map_or(Ok(sheet), Err)??;
        if lines.len() < count as usize {
            let note = Diagnostic::note(format!("only {} different relatives were found", lines.len()));
            job.remark(note.hint("widen the ranges, or give more `let`s one"));
        }
        Ok((sheet, lines))
    }

    fn moves(&self, kind: Kind) -> bool {
        kind == Kind::Gif || (kind == Kind::Png && self.frames.is_some_and(|frames| frames > 1))
    }

    /// Refuses options that no output would heed.
    fn check(&self, kinds: &[Kind]) -> Outcome {
        let refuse = |message: &str, hint: &str| Err(Failure::call(Diagnostic::error(message).hint(hint)));
        let is_framed = self.view.is_some() || self.aim.is_some() || self.zoom != 1.0;
        if self.vary.is_some() && kinds.iter().any(|&kind| kind != Kind::Png) {
            refuse("`--vary` makes a sheet, which is a PNG", "write a .png, and then draw one relative by its flags")
        } else if kinds.contains(&Kind::Svg) && (is_framed || self.growth.grow.is_some()) {
            let hint = "leave out `--view`, `--aim`, `--zoom` and `--grow`; `--turn` and `--tilt` choose the side";
            refuse("an SVG shows the whole of the grown creature", hint)
        } else if self.frames.is_some() && !kinds.contains(&Kind::Png) {
            refuse("`--frames` makes a contact sheet, which is a PNG", "write a .png, or set a GIF's rate with `--fps`")
        } else if (self.orbit || self.duration.is_some()) && !kinds.iter().any(|&kind| self.moves(kind)) {
            let hint = "write a .gif or add `--frames N`; `--turn DEGREES` shows one moment from another side";
            refuse("`--orbit` and `--duration` need more than one frame", hint)
        } else {
            Ok(())
        }
    }

    fn shot(&self, kind: Kind) -> Shot {
        let usual =
            if kind == Kind::Png && (self.moves(kind) || self.vary.is_some()) { CELL } else { Shot::default().size };
        let Self { at, duration, turn, tilt, zoom, orbit, .. } = *self;
        Shot { size: self.size.unwrap_or(usual), at, duration, view: 0, turn, tilt, zoom, orbit, aim: None }
    }

    fn shot_of(&self, kind: Kind, scene: &Scene) -> Outcome<Shot> {
        Ok(Shot { view: self.view(scene)?, aim: self.aim(scene)?, ..self.shot(kind) })
    }

    fn aim(&self, scene: &Scene) -> Outcome<Option<Aim>> {
        let Some(place) = &self.aim else { return Ok(None) };
        if let Ok([x, y, z]) = place.split(',').map(values::number).collect::<Result<Vec<_>, _>>().as_deref() {
            return Ok(Some(Aim { node: NodeId::ROOT, point: DVec3::new(*x, *y, *z) }));
        }
        let name = place.trim_start_matches('@');
        let node = scene.nodes.iter().position(|node| node.name.as_deref() == Some(name)).ok_or_else(|| {
            let marks = scene.nodes.iter().filter_map(|node| node.name.as_deref());
            let fault = Diagnostic::error(format!("this world has no mark `{name}`"));
            Failure::call(fault.suggest(name, marks, "name a mark such as `@tip`, or give a point as X,Y,Z"))
        })?;
        Ok(Some(Aim { node: NodeId::new(node), point: DVec3::ZERO }))
    }

    fn view(&self, scene: &Scene) -> Outcome<usize> {
        let Some(which) = &self.view else { return Ok(0) };
        let names = || scene.viewpoints.iter().map(|viewpoint| viewpoint.description.to_lowercase());
        let found = match which.parse::<usize>() {
            Ok(number) => number.checked_sub(1).filter(|&index| index < scene.viewpoints.len()),
            Err(_) => names().position(|name| name.contains(&which.to_lowercase())),
        };
        found.ok_or_else(|| {
            let known: Vec<_> = names().zip(1..).map(|(name, number)| format!("{number} ({name})")).collect();
            let fault = Diagnostic::error(format!("this world has no viewpoint `{which}`"));
            Failure::call(fault.hint(format!("it has {}", known.join(", "))))
        })
    }
}
