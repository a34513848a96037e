//! The `track` verb: a head or a hand, as a live input or a recording has it.

use std::any::Any;
use std::sync::Arc;

use glam::{DQuat, DVec3};

use super::world::{RATE, TRACK_TOLERANCE, bring};
use crate::base::diag::{Diagnostic, Result};
use crate::base::space::{Frame, Transform, ease, orientation};
use crate::language::rig::{JointId, MarkId};
use crate::motion::curve::wrap;
use crate::motion::record::Recorder;
use crate::motion::recording::{Channel, Track, heading};
use crate::motion::{Context, Controller, Drive, Mover, Outcome, Plan, Site, Tick};

pub(super) const MOVER: Mover = Mover {
    serves: |verb| verb.name == "track",
    plan,
    run,
    start: |site, context| Ok(Some(Box::new(TrackedPart::new(site, context)))),
};

/// Seconds in which it goes over from one source to another: about as long as a person takes to lower a hand.
const HANDOVER: f64 = 0.4;
/// The share of a step by which a gap between samples may be too long, and still get no key within it.
const JITTER: f64 = 0.1;

fn channel(site: &Site) -> Channel {
    match site.tilde.choice("channel") {
        Some("head") => Channel::Head,
        Some("hand_l") => Channel::LeftHand,
        _ => Channel::Hand,
    }
}

/// The channel's samples and the seconds after which they start over, if it was recorded.
fn recorded<'a>(site: &Site<'a>) -> Option<(&'a Arc<Track>, f64)> {
    let recording = site.recording.filter(|recording| recording.has(channel(site)))?;
    Some((recording.shared(channel(site)), recording.duration()))
}

fn plan(site: &Site) -> Result<Plan> {
    let (rig, hub, clock) = (site.rig, site.tilde.hub, recorded(site).map(|(_, duration)| duration));
    if site.in_place && clock.is_some() {
        let fault = Diagnostic::error("a recording has no steady course, so it cannot be played in place");
        return Err(fault
            .at(site.tilde.span)
            .hint("leave out `--in-place`, which is for a creature that follows a course of its own")
            .into());
    }
    let idle = site.tilde.mark("idle").filter(|_| clock.is_none());
    let watches =
        rig.ancestry(hub).skip(1).chain(idle.into_iter().flat_map(|mark| rig.ancestry(rig.marks[mark].joint)));
    Ok(Plan { clock, moves: vec![hub], watches: watches.collect(), ..Plan::default() })
}

/// What a tracked part goes by. It takes the first of these that there is.
#[derive(Clone, Copy, PartialEq)]
enum Source {
    Input,
    /// With the number of times that it has started over.
    Recording(f64),
    Idle,
}

/// A recorded channel on its clock.
#[derive(Clone)]
struct Playback {
    track: Arc<Track>,
    duration: f64,
    /// The duration, as it may have been nudged.
    clock: f64,
    phase: f64,
}

#[derive(Clone)]
struct TrackedPart {
    channel: Channel,
    playback: Option<Playback>,
    idle: Option<MarkId>,
    past: Option<TrackState>,
}

#[derive(Clone, Copy)]
struct TrackState {
    source: Source,
    /// Where it was at the last step, in the world.
    frame: Frame,
    /// How it differed from its source as it went over to that, and the seconds left until it no longer does.
    offset: Frame,
    fading: f64,
    /// Takes the idle pose to the spot and the heading at which the input was lost.
    home: Frame,
}

impl TrackedPart {
    fn new(site: &Site, context: &Context) -> Self {
        let phase = site.tilde.phase();
        let playback = recorded(site).map(|(track, duration)| Playback {
            track: track.clone(),
            duration,
            clock: context.clock.unwrap_or(duration),
            phase,
        });
        Self { channel: channel(site), playback, idle: site.tilde.mark("idle"), past: None }
    }

    fn goal(&self, tick: &Tick) -> (Source, Frame) {
        let input = [tick.tracked.head, tick.tracked.hand, tick.tracked.hand_l][self.channel as usize];
        if let Some(frame) = input {
            return (Source::Input, frame);
        } else if let Some(Playback { track, duration, clock, phase }) = &self.playback {
            let cycles = tick.time / clock + phase;
            // A written world starts over at once, as all its other motion does.
            let laps = if tick.foresight.is_some() { 0.0 } else { (cycles - wrap(cycles)).round() };
            return (Source::Recording(laps), track.at(duration * wrap(cycles)));
        }
        let mark = |mark| tick.pose.mark(tick.rig, JointId::WORLD, mark);
        let idle = self.idle.map_or_else(|| tick.pose.mount(tick.tilde.hub), mark);
        (Source::Idle, Frame { origin: idle.translation, rotation: orientation(idle).normalize() })
    }
}

impl Controller for TrackedPart {
    fn step(&mut self, tick: &Tick, poses: &mut [Transform]) -> Result<()> {
        let (source, mut goal) = self.goal(tick);
        let none = Frame::IDENTITY;
        let past = self.past.get_or_insert(TrackState { source, frame: goal, offset: none, fading: 0.0, home: none });
        if source == Source::Idle {
            if past.source == Source::Input && self.channel == Channel::Head {
                past.home = footing(past.frame) * footing(goal).inverse();
            }
            goal = past.home * goal;
        }
        if std::mem::replace(&mut past.source, source) != source {
            let rotation = past.frame.rotation * goal.rotation.conjugate();
            (past.offset, past.fading) = (Frame { origin: past.frame.origin - goal.origin, rotation }, HANDOVER);
        }
        past.fading = (past.fading - tick.dt).max(0.0);
        if past.fading > 0.0 {
            let share = ease(past.fading / HANDOVER);
            goal.origin += past.offset.origin * share;
            goal.rotation = (DQuat::IDENTITY.slerp(past.offset.rotation, share) * goal.rotation).normalize();
        }
        past.frame = goal;
        poses[0] = bring(tick.pose.mount(tick.tilde.hub), goal);
        Ok(())
    }

    fn take_over(&mut self, before: Option<&dyn Any>) {
        self.past = before.and_then(|before| before.downcast_ref::<Self>()?.past);
    }
}

/// The upright frame at height 0 below a head.
fn footing(head: Frame) -> Frame {
    Frame { origin: head.origin * DVec3::new(1.0, 0.0, 1.0), rotation: DQuat::from_rotation_y(heading(head.affine())) }
}

fn run(site: &Site, context: &Context) -> Result<Outcome> {
    let (part, hub) = (TrackedPart::new(site, context), site.tilde.hub);
    if part.playback.is_none() && part.idle.is_none() {
        return Err(missing(site).into());
    }
    let period = context.period.unwrap_or(0.0);
    let steps = (RATE * period).max(context.detail as f64).ceil();

    // A key at every sample keeps the sharpest of them, and the even keys follow the curve across gaps.
    let mut cycles = vec![0.0, 1.0];
    site.afford(steps)?;
    if let Some(Playback { track, duration, clock, phase }) = &part.playback {
        let takes = (period / clock).round();
        site.afford(steps + takes * track.places.len() as f64)?;
        cycles.extend((0..takes as usize).flat_map(|take| {
            track.places.iter().map(move |sample| (take as f64 + (sample.0 / duration - phase).rem_euclid(1.0)) / takes)
        }));
    }
    cycles.sort_by(f64::total_cmp);
    cycles.dedup();
    let filled = cycles.windows(2).flat_map(|pair| {
        let parts = ((pair[1] - pair[0]) * steps - JITTER).ceil().max(1.0);
        (0..parts as usize).map(move |part| pair[0] + (pair[1] - pair[0]) * part as f64 / parts)
    });
    let mut recorder = Recorder::new(site, context, part, 1, 0.0)?;
    let keys = filled.chain([1.0]).map(|cycle| Ok((cycle, recorder.run_to(cycle * period)?[0])));
    Ok(Outcome {
        drives: vec![(hub, Drive::keyed(context.period, keys.collect::<Result<_>>()?))],
        tolerances: vec![(hub, TRACK_TOLERANCE)],
        ..Outcome::default()
    })
}

fn missing(site: &Site) -> Diagnostic {
    let (fault, hint) = if site.recording.is_some_and(|recording| !recording.is_live()) {
        ("the recording has no left hand", "name it with `--track-left-hand`")
    } else {
        ("there is no recording to track", "give one with `--track FILE`")
    };
    Diagnostic::error(fault).at(site.tilde.span).hint(format!("{hint}, or say where it goes without one: `idle=mark`"))
}
