//! A whole recording: its tracks, and the person whom they show.

use std::sync::Arc;

use super::channel::Channel;
use super::source::{ReadOptions, Source, quantile};
use super::track::Track;
use super::unit::LONGEST_ARM;
use super::{bvh, facing, figure, skeleton, table};
use crate::base::diag::{Diagnostic, Result};
use crate::base::encoding::{self, UTF_8};
use crate::base::job::Job;
use crate::base::limits::Limit;

/// The duration of a person who is tracked live: seconds in which a figure's idle motions may repeat unnoticed.
const LIVE_LOOP: f64 = 16.0;

/// A tracked head and one hand or two, in metres, from time 0.
#[derive(Clone, Debug, PartialEq)]
pub struct Recording {
    /// One for each of [`Channel::ALL`].
    tracks: [Arc<Track>; 3],
    /// The time of the last sample.
    pub(super) end: f64,
    pub(super) figure: figure::Figure,
}

impl Recording {
    /// Reads a BVH clip or a CSV, whichever the bytes hold. `name` is shown in errors.
    pub fn read(name: &str, bytes: &[u8], options: &ReadOptions, job: &Job) -> Result<Self> {
        job.limits.check(Limit::RecordingSize, bytes.len() as f64, "use a shorter recording")?;
        let text = encoding::decode(bytes, UTF_8);
        Self::parse(&Source { name, text: &text, options, job }).map_err(|mut fault| {
            // The job keeps the text, which may be large, only if there is a line to show.
            if let Some(span) = &mut fault.span {
                span.file = job.add_source(name, &*text);
            }
            fault.into()
        })
    }

    pub(super) fn parse(source: &Source) -> Result<Self, Diagnostic> {
        let is_clip = bvh::start(source.text).is_some() || source.name.to_ascii_lowercase().ends_with(".bvh");
        let (mut tracks, skeleton) = if is_clip {
            skeleton::read(source).map(|(tracks, skeleton)| (tracks, Some(skeleton)))?
        } else {
            (table::read(source)?.settle(source)?, None)
        };
        let end = tracks.iter().filter_map(|track| track.places.last()).map(|last| last.0).fold(0.0, f64::max);
        let [head, hands @ ..] = &mut tracks;
        for (hand, channel) in hands.iter().zip([Channel::Hand, Channel::LeftHand]) {
            let apart = quantile(hand.places.iter().map(|&(time, place)| place.distance(head.place(time))), 0.5);
            if apart > LONGEST_ARM {
                let (name, what) = (source.name, channel.words());
                let message = format!("{name} has an unlikely unit: the {what} would be {apart:.1} m from the head");
                return Err(Diagnostic::error(message).hint("give both in one unit, from one origin"));
            }
        }
        if head.turns.is_empty() {
            head.turns = facing::infer(head, hands, end);
        }
        Ok(Self { figure: figure::Figure::measure(&tracks, end, skeleton), tracks: tracks.map(Arc::new), end })
    }

    /// One with no samples, for a person who will be [tracked live](crate::live::Inputs::track). A grammar then takes its
    /// rules for `tracked`, with a usual person's measures.
    pub fn live() -> Self {
        Self { tracks: Default::default(), end: 0.0, figure: figure::Figure::LIVE }
    }

    pub(crate) fn is_live(&self) -> bool {
        !self.has(Channel::Head)
    }

    /// Whether a thing was tracked. In a file, the head and the right hand always are.
    pub fn has(&self, channel: Channel) -> bool {
        !self.track(channel).places.is_empty()
    }

    /// One tracked thing. A head whose orientation was not recorded faces the way that its body seems to.
    pub fn track(&self, channel: Channel) -> &Track {
        self.shared(channel)
    }

    pub(crate) fn shared(&self, channel: Channel) -> &Arc<Track> {
        &self.tracks[channel as usize]
    }

    /// Seconds until it starts over: the next hundredth after its last sample, so that this sample is shown too.
    pub fn duration(&self) -> f64 {
        if self.is_live() {
            LIVE_LOOP
        } else if self.end == 0.0 {
            1.0
        } else {
            (self.end * 100.0 + 0.25).ceil() / 100.0
        }
    }
}
