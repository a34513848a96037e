//! Brings a tracker's log to metres, Undula's axes and a floor at 0, telling from the data what the user has not said.

use std::f64::consts::TAU;
use std::ops::Range;

use glam::{DQuat, DVec3};

use super::axes::{Axes, Turn};
use super::source::{Source, quantile};
use super::{Channel, Track, heading, unit};
use crate::base::diag::Diagnostic;

/// How many moments are looked at to tell the axes.
const SURVEY: usize = 400;

/// Two readings whose [`likeness`] is closer than this cannot be told apart.
const DOUBT: f64 = 0.2;

/// A head that is lower than this many times the reach of its hand is not measured from the floor. The figure is 2.2
/// for someone who stands, and 1.6 on a chair.
const LOWEST_HEAD: f64 = 1.35;
/// Metres along an axis that a head keeps above, and those at which it stands, if that axis is up from a floor.
const CROUCHING_HEAD: f64 = 0.4;
const STANDING_HEAD: Range<f64> = 1.0..2.1;

/// One thing's samples as a file has them.
#[derive(Default)]
pub(super) struct Samples {
    pub places: Vec<(f64, DVec3)>,
    pub turns: Vec<(f64, Turn)>,
}

/// What a table holds for each of [`Channel::ALL`], with time in seconds.
pub(super) struct Log {
    pub things: [Samples; 3],
    /// The radians in its unit of angle, if its titles say.
    pub radians: Option<f64>,
}

impl Log {
    pub fn settle(mut self, source: &Source) -> Result<[Track; 3], Diagnostic> {
        self.angles_to_radians(source);
        let survey = self.convert(Axes::Undula, 1.0);
        let end = survey[0].places.last().map_or(0.0, |last| last.0);
        let times: Vec<f64> = (0..=SURVEY).map(|step| end * step as f64 / SURVEY as f64).collect();
        let reach = quantile(times.iter().map(|&time| survey[1].place(time).distance(survey[0].place(time))), 0.9);
        let level = |up: DVec3| quantile(times.iter().map(|&time| survey[0].place(time).dot(up)), 0.9);
        let metres =
            |up| source.options.unit.unwrap_or_else(|| unit::of_log(level(up), reach).map_or(1.0, |unit| unit.metres));

        let up = source.options.axes.map(Axes::up).unwrap_or_else(|| {
            let [y, z] = [DVec3::Y, DVec3::Z].map(|up| uprightness(&survey, &times, up, metres(up)));
            if z > y + 0.5 { DVec3::Z } else { DVec3::Y }
        });
        let (level, metres) = (level(up), metres(up));
        if let Some(unit) = unit::of_log(level, reach).filter(|_| source.options.unit.is_none() && metres != 1.0) {
            source.note(format!("is read in {}, by the person's size; `--track-unit` chooses another", unit.words));
        }
        let floats = level * metres < (LOWEST_HEAD * reach * metres).clamp(*unit::POSSIBLE.start(), 1.0);
        let floor = source.options.floor.unwrap_or_else(|| {
            if !floats || !unit::REACH.contains(&(reach * metres)) {
                return 0.0;
            }
            source.note(format!(
                "has the head only {:.2} m above its origin, and is raised to stand on the floor; \
                 `--track-floor` gives the floor's height",
                level * metres
            ));
            level - unit::USUAL_HEAD / metres
        });
        unit::check(source.name, level - floor, metres)?;

        let axes = source.options.axes.unwrap_or_else(|| self.tell_axes(source, &times, up, metres));
        let mut tracks = self.convert(axes, metres);
        tracks.iter_mut().flat_map(|track| &mut track.places).for_each(|sample| sample.1.y -= floor * metres);
        Ok(tracks)
    }

    fn angles_to_radians(&mut self, source: &Source) {
        let turns = self.things.iter_mut().flat_map(|thing| &mut thing.turns);
        let angles: Vec<&mut DVec3> = turns
            .filter_map(|(_, turn)| match turn {
                Turn::Euler(angles) | Turn::Attitude(angles) => Some(angles),
                Turn::Quaternion(_) => None,
            })
            .collect();
        let widest = angles.iter().map(|angles| angles.abs().max_element()).fold(0.0, f64::max);
        let (radians, words) = if widest > 1.001 * TAU { (1f64.to_radians(), "degrees") } else { (1.0, "radians") };
        if self.radians.is_none() && widest > 0.0 {
            source.note(format!(
                "has Euler angles, which are read in {words}; a title that ends in `(deg)` or `(rad)` says which"
            ));
        }
        angles.into_iter().for_each(|angles| *angles *= self.radians.unwrap_or(radians));
    }

    fn convert(&self, axes: Axes, metres: f64) -> [Track; 3] {
        let matrix = axes.matrix() * metres;
        Channel::ALL.map(|channel| {
            let (thing, grip) = (&self.things[channel as usize], axes.grip(channel));
            Track {
                places: thing.places.iter().map(|&(time, place)| (time, matrix * place)).collect(),
                turns: thing.turns.iter().map(|&(time, turn)| (time, axes.turn(turn) * grip)).collect(),
            }
        })
    }

    /// The axes with this `up` in which the log is most like a person, with a remark unless they are plainly Undula's.
    fn tell_axes(&self, source: &Source, times: &[f64], up: DVec3, metres: f64) -> Axes {
        let (turned, two_hands) = (!self.things[0].turns.is_empty(), !self.things[2].places.is_empty());
        let head_start = |axes| match axes {
            // One hand and no gaze in mirrored axes is just what someone who walks backwards leaves.
            Axes::Undula if !turned && !two_hands => 2.2,
            Axes::Undula => 0.5,
            Axes::Unreal if metres == 0.01 => 0.3,
            Axes::Unreal => -0.05,
            Axes::Enu => -0.3,
            _ => 0.0,
        };
        // Without a gaze, only the handedness matters.
        let matters = |axes: &Axes| turned || !matches!(axes, Axes::OpenXr | Axes::Ros | Axes::Enu);
        let candidates = Axes::ALL.into_iter().filter(|axes| axes.up() == up).filter(matters);
        let mut ranked: Vec<_> = candidates.map(|axes| (axes, likeness(&self.convert(axes, metres), times))).collect();
        ranked.sort_by(|a, b| (b.1 + head_start(b.0)).total_cmp(&(a.1 + head_start(a.0))));
        let (axes, best) = ranked[0];
        let margin = if axes == Axes::Undula { -DOUBT } else { DOUBT };
        if let Some((rival, _)) = ranked[1..].iter().find(|rival| rival.1 > best - margin) {
            let message = format!("{} is read in {}, but may be in {}", source.name, axes.words(), rival.words());
            let hint = format!("say which with `--track-axes {}` or `--track-axes {}`", axes.name(), rival.name());
            source.job.remark(Diagnostic::warning(message).hint(hint));
        } else if axes != Axes::Undula {
            source.note(format!("is read in {}, by how the person moves; `--track-axes` chooses others", axes.words()));
        }
        axes
    }
}

fn mean(times: &[f64], value: impl Fn(f64) -> f64) -> f64 {
    times.iter().map(|&time| value(time)).sum::<f64>() / times.len() as f64
}

/// How well `up` suits a person: the hand is below the head, and the head keeps to a level, a person's or the origin's.
fn uprightness([head, hand, _]: &[Track; 3], times: &[f64], up: DVec3, metres: f64) -> f64 {
    let below = mean(times, |time| (head.place(time) - hand.place(time)).normalize_or_zero().dot(up));
    let [low, high] =
        [0.05, 0.95].map(|share| metres * quantile(times.iter().map(|&time| head.place(time).dot(up)), share));
    let stands = low > CROUCHING_HEAD && STANDING_HEAD.contains(&high);
    2.0 * below + 2.0 * f64::from(stands) - (high - low - 0.5).clamp(0.0, 2.0)
}

/// How much a reading is like a person, from about -4 to 4. People keep each hand to its own side, and mostly before
/// them; they walk forwards; and they look down more than up, and tilt the head little.
fn likeness([head, right, left]: &[Track; 3], times: &[f64]) -> f64 {
    let two_hands = !left.places.is_empty();
    let vote = |value: f64, plain: f64| (value / plain).clamp(-1.0, 1.0);
    mean(times, |time| {
        let other = if two_hands { left.place(time) } else { head.place(time) };
        let (across, gaze) = (other - right.place(time), head.turn(time));
        let facing =
            if head.turns.is_empty() { libm::atan2(-across.z, across.x) } else { heading(head.at(time).affine()) };
        let unturn = DQuat::from_rotation_y(-facing);
        let hands = if two_hands { other.midpoint(right.place(time)) } else { right.place(time) };
        let velocity = head.place(time + 0.5) - head.place(time - 0.5);
        2.0 * vote((unturn * across).x, if two_hands { 0.3 } else { 0.15 })
            + 0.7 * vote((unturn * (hands - head.place(time))).z, 0.25)
            + vote((unturn * velocity).z, 0.5)
            - (gaze * DVec3::Z).y
            - 2.0 * (gaze * DVec3::X).y.abs()
    })
}
