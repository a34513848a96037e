//! Scene → PNG or GIF, with no browser, display or GPU.

mod camera;
mod canvas;
mod depth;
mod draw;
mod film;
mod occlusion;
mod palette;
mod posed;
mod sampler;
mod shade;
mod shadow;
mod sheet;
mod shot;
mod sky;
mod squeeze;

use rayon::prelude::*;

pub use film::{Film, gif};
pub use shot::{Aim, Shot};

use crate::base::diag::{Diagnostic, Result};
use crate::base::job::Job;
use crate::base::limits::{Limit, Limits};
use crate::scene::{NodeId, Scene};
use canvas::Rgb;
use draw::RenderContext;
use sheet::{Sheet, grid};
use shot::steps;

/// An orbit lasts whole loops, and at least this many seconds.
const SHORTEST_ORBIT: f64 = 6.0;

impl Shot {
    /// Refuses a picture of `frames` frames side by side that is empty or past a limit.
    pub fn check(&self, frames: u32, limits: &Limits) -> Result<(), Diagnostic> {
        let [width, height] = self.size.map(f64::from);
        let [columns, rows] = grid(frames).map(f64::from);
        limits.check(Limit::Frames, frames.into(), "ask for fewer frames")?;
        limits.check(Limit::Pixels, width * columns * height * rows, "choose a smaller `--size`")?;
        if frames == 0 || self.size.contains(&0) || (width * columns).max(height * rows) > u16::MAX.into() {
            return Err(Diagnostic::error("a picture's sides must be from 1 to 65,535 pixels").hint("change `--size`"));
        }
        Ok(())
    }

    /// The seconds to cover, unless nothing moves.
    fn span(&self, scene: &Scene) -> Option<f64> {
        let cycle = scene.duration.or_else(|| scene.clocks.iter().map(|clock| clock.period).reduce(f64::max));
        let loops = |cycle: f64| cycle * (SHORTEST_ORBIT / cycle).ceil();
        self.duration.or(if self.orbit { Some(cycle.map_or(SHORTEST_ORBIT, loops)) } else { cycle })
    }

    /// The moment that is `share` of the way through.
    fn time(&self, scene: &Scene, share: f64) -> f64 {
        self.at + share * self.span(scene).unwrap_or(0.0)
    }

    /// The shares of the way at which a contact sheet has its `count` frames. Even steps could all catch a quick beat
    /// at one phase, so each is moved, by less than a beat, to its own share of that beat.
    fn moments(&self, scene: &Scene, count: usize) -> Vec<f64> {
        let quickest = scene.clocks.iter().map(|clock| clock.period).fold(f64::INFINITY, f64::min);
        let beats = self.span(scene).unwrap_or(0.0) / quickest;
        let is_free = self.duration.is_none() && !self.orbit && beats >= count as f64;
        steps(count)
            .into_iter()
            .map(|share| if is_free { ((share * beats).floor() + share) / beats } else { share })
            .collect()
    }

    /// Draws frames side by side, a few at a time, and hands them over in order.
    fn frames(
        &self,
        scene: &Scene,
        (stage, shares): (&'static str, &[f64]),
        job: &Job,
        mut take: impl FnMut(Vec<Rgb>) -> Result<()> + Send,
    ) -> Result<()> {
        let pixels = self.size[0] as usize * self.size[1] as usize;
        let batch = draw::frames_in_parallel(scene, pixels).min(2 * rayon::current_num_threads());
        let (context, mut ready) = (RenderContext::new(scene, self)?, Vec::new());
        for (index, next) in shares.chunks(batch).enumerate() {
            job.step(stage, index * batch, shares.len())?;
            let (taken, drawn) = rayon::join(
                || ready.into_iter().try_for_each(&mut take),
                || next.par_iter().map(|&share| context.draw(share, job)).collect::<Result<Vec<_>>>(),
            );
            ready = taken.and(drawn)?;
        }
        ready.into_iter().try_for_each(take)
    }
}

/// A PNG of one moment.
pub fn png(scene: &Scene, shot: &Shot, job: &Job) -> Result<Vec<u8>> {
    sheet(scene, shot, 1, job)
}

/// A PNG of `frames` moments, evenly spread over one loop and laid out in rows.
pub fn sheet(scene: &Scene, shot: &Shot, frames: u32, job: &Job) -> Result<Vec<u8>> {
    shot.check(frames, &job.limits)?;
    // A traveller turns as it goes, and could show an orbit the same side each time.
    let follows = scene.viewpoints.get(shot.view).is_some_and(|view| view.node != NodeId::ROOT);
    let shot = &Shot { duration: shot.duration.or((shot.orbit && follows).then_some(0.0)), ..*shot };
    let mut sheet = Sheet::new(shot.size, frames, scene.background);
    shot.frames(scene, ("drawing", &shot.moments(scene, frames as usize)), job, |frame| {
        sheet.add(&frame);
        Ok(())
    })?;
    sheet.png()
}

/// A PNG of one moment of each of up to `count` scenes, numbered from 1 and laid out in rows. `next` gives a scene and
/// the shot of it, whose size must be that of the first, until there are no more.
pub fn numbered(count: u32, mut next: impl FnMut() -> Result<Option<(Scene, Shot)>>, job: &Job) -> Result<Vec<u8>> {
    let (mut frames, mut first) = (Vec::new(), None);
    while let Some((scene, shot)) = if frames.len() < count as usize { next()? } else { None } {
        let shot = Shot { size: first.as_ref().map_or(shot.size, |&(size, _)| size), ..shot };
        shot.check(count, &job.limits)?;
        let mut frame = RenderContext::new(&scene, &shot)?.draw(0.0, job)?;
        sheet::number(&mut frame, shot.size[0] as usize, frames.len() + 1);
        frames.push(frame);
        first.get_or_insert((shot.size, scene.background));
    }
    let (size, background) = first.ok_or_else(|| Diagnostic::error("there is nothing to draw"))?;
    let mut sheet = Sheet::new(size, frames.len() as u32, background);
    frames.iter().for_each(|frame| sheet.add(frame));
    sheet.png()
}
