//! Reads the text of a Biovision (BVH) clip: a tree of joints, and a row of channel values for each frame.

use glam::{DQuat, DVec3};

use super::source::{Source, number};
use crate::base::diag::Diagnostic;
use crate::base::limits::Limit;
use crate::base::space::Frame;

const CHANNELS: [&str; 6] = ["Xposition", "Yposition", "Zposition", "Xrotation", "Yrotation", "Zrotation"];

pub(super) struct Joint<'a> {
    /// Empty for an end site.
    pub name: &'a str,
    pub parent: Option<usize>,
    pub offset: DVec3,
    /// Each channel's place in [`CHANNELS`], and in a frame's row.
    channels: Vec<(usize, usize)>,
}

/// A clip in its own unit and axes. It has at least one joint and one frame.
pub(super) struct Bvh<'a> {
    /// Parents first.
    pub joints: Vec<Joint<'a>>,
    pub frames: usize,
    /// Seconds from one frame to the next.
    pub step: f64,
    values: Vec<f64>,
}

impl<'a> Bvh<'a> {
    pub fn parse(source: &'a Source<'a>) -> Result<Self, Diagnostic> {
        let mut words = Words { source, at: start(source.text).unwrap_or(0), last: 0 };
        words.expect("HIERARCHY")?;
        let (joints, width) = words.hierarchy()?;
        words.expect("Frames")?;
        let promised = words.number()?;
        words.expect("Frame")?;
        words.expect("Time")?;
        let step = words.number()?;
        if !(1e-4..=10.0).contains(&step) {
            let hint = "give the seconds from one frame to the next, as 0.0333 for 30 frames a second";
            return Err(words.fault(format!("a frame time of {step} s is unlikely")).hint(hint));
        }
        let afford = |frames: f64, at: usize| {
            let poses = source.job.limits.check(Limit::Samples, frames * joints.len() as f64, "use a shorter clip");
            source.afford((frames - 1.0) * step).and(poses).map_err(|fault| fault.at(source.line(at)))
        };
        afford(promised, words.last)?;

        let (mut values, mut frames, mut at) = (Vec::new(), 0, words.at);
        for line in source.text[at..].split_inclusive(['\n', '\r']) {
            source.job.proceed()?;
            let before = values.len();
            for word in line.split_whitespace().take(width + 1) {
                values.push(number(word).ok_or_else(|| not_a_number(source, at, word))?);
            }
            if values.len() > before {
                if values.len() - before != width {
                    let found = line.split_whitespace().count();
                    let message = format!("this frame has {found} values, and the hierarchy has {width} channels");
                    return Err(source.fault(at, message).hint("the file may be cut short; export it again"));
                }
                frames += 1;
                afford(frames as f64, at)?;
            }
            at += line.len();
        }
        if frames == 0 {
            return Err(words.fault("the clip has no frames").hint("export it again, with its motion"));
        } else if frames as f64 != promised {
            let message = format!("{} promises {promised} frames and holds {frames}", source.name);
            source.job.remark(Diagnostic::warning(message).hint("those that it holds are played"));
        }
        Ok(Self { joints, frames, step, values })
    }

    /// A joint against its parent. A position channel stands in place of the offset.
    pub fn local(&self, joint: usize, frame: usize) -> Frame {
        let row = &self.values[frame * (self.values.len() / self.frames)..];
        let mut local = Frame { origin: self.joints[joint].offset, rotation: DQuat::IDENTITY };
        for &(kind, column) in &self.joints[joint].channels {
            match kind {
                0..3 => local.origin[kind] = row[column],
                _ => local.rotation *= DQuat::from_axis_angle(DVec3::AXES[kind - 3], row[column].to_radians()),
            }
        }
        local
    }

    /// A joint, its parent and so on.
    pub fn ancestry(&self, joint: usize) -> impl Iterator<Item = usize> + '_ {
        std::iter::successors(Some(joint), |&joint| self.joints[joint].parent)
    }

    /// Every joint in the world, given each against its parent.
    pub fn pose(&self, local: impl Fn(usize) -> Frame) -> Vec<Frame> {
        let mut frames: Vec<Frame> = Vec::new();
        for (index, joint) in self.joints.iter().enumerate() {
            frames.push(joint.parent.map_or(Frame::IDENTITY, |parent| frames[parent]) * local(index));
        }
        frames
    }

    pub fn world(&self, joint: usize, frame: usize) -> Frame {
        self.ancestry(joint).fold(Frame::IDENTITY, |below, joint| self.local(joint, frame) * below)
    }
}

/// Where the word `HIERARCHY` opens one of the first lines, if this is a clip.
pub(super) fn start(text: &str) -> Option<usize> {
    let mut at = 0;
    text.split_inclusive(['\n', '\r']).take(100).find_map(|line| {
        at += line.len();
        line.split_whitespace().next()?.eq_ignore_ascii_case("HIERARCHY").then_some(at - line.len())
    })
}

fn not_a_number(source: &Source, at: usize, word: &str) -> Diagnostic {
    source.fault(at, format!("`{word:.40}` is not a usable number")).hint("export the clip again")
}

struct Words<'a> {
    source: &'a Source<'a>,
    at: usize,
    /// Where the latest word starts.
    last: usize,
}

impl<'a> Words<'a> {
    fn fault(&self, message: impl Into<String>) -> Diagnostic {
        self.source.fault(self.last, message)
    }

    /// The next brace, or the text up to where `ends` says.
    fn until(&mut self, ends: impl Fn(char) -> bool) -> Result<&'a str, Diagnostic> {
        let text = self.source.text;
        let rest = text[self.at..].trim_start_matches(|letter: char| letter.is_whitespace() || letter == ':');
        if rest.is_empty() {
            return Err(self.fault("the clip ends before its frames").hint("the file is cut short; export it again"));
        }
        let length = rest.find(|letter| ends(letter) || matches!(letter, '{' | '}')).unwrap_or(rest.len()).max(1);
        self.last = text.len() - rest.len();
        self.at = self.last + length;
        Ok(rest[..length].trim_end())
    }

    fn word(&mut self) -> Result<&'a str, Diagnostic> {
        self.until(|letter| letter.is_whitespace() || letter == ':')
    }

    fn unexpected(&self, found: &str, wanted: &str) -> Diagnostic {
        self.fault(format!("expected {wanted}, and found `{found:.40}`"))
            .hint("check that the file is a whole BVH clip")
    }

    fn expect(&mut self, wanted: &str) -> Result<(), Diagnostic> {
        let found = self.word()?;
        if found.eq_ignore_ascii_case(wanted) { Ok(()) } else { Err(self.unexpected(found, &format!("`{wanted}`"))) }
    }

    fn number(&mut self) -> Result<f64, Diagnostic> {
        let word = self.word()?;
        number(word).ok_or_else(|| not_a_number(self.source, self.last, word))
    }

    /// The joints up to the word `MOTION`, and how many channels they have in all.
    fn hierarchy(&mut self) -> Result<(Vec<Joint<'a>>, usize), Diagnostic> {
        let (mut joints, mut open, mut width) = (Vec::<Joint>::new(), None, 0);
        loop {
            self.source.job.proceed()?;
            let word = self.word()?;
            match (word.to_ascii_uppercase().as_str(), open) {
                (kind @ "ROOT", None) | (kind @ ("JOINT" | "END"), Some(_)) => {
                    let name = self.until(|letter| matches!(letter, '\n' | '\r'))?;
                    self.expect("{")?;
                    let name = if kind == "END" { "" } else { name };
                    joints.push(Joint { name, parent: open, offset: DVec3::ZERO, channels: Vec::new() });
                    open = Some(joints.len() - 1);
                    self.source.job.limits.check(Limit::Joints, joints.len() as f64, "export one skeleton")?;
                }
                ("OFFSET", Some(joint)) => {
                    joints[joint].offset = DVec3::new(self.number()?, self.number()?, self.number()?);
                }
                ("CHANNELS", Some(joint)) => {
                    for _ in 0..self.number()? as usize {
                        let word = self.word()?;
                        match CHANNELS.iter().position(|known| known.eq_ignore_ascii_case(word)) {
                            Some(kind) => joints[joint].channels.push((kind, width)),
                            None if word.to_ascii_lowercase().ends_with("scale") => {}
                            None => return Err(self.unexpected(word, "a channel such as `Zrotation`")),
                        }
                        width += 1;
                    }
                }
                ("}", Some(joint)) => open = joints[joint].parent,
                ("MOTION", None) if !joints.is_empty() => return Ok((joints, width)),
                (_, Some(_)) => return Err(self.unexpected(word, "`OFFSET`, `CHANNELS`, `JOINT`, `End Site` or `}`")),
                (_, None) => return Err(self.unexpected(word, if joints.is_empty() { "`ROOT`" } else { "`MOTION`" })),
            }
        }
    }
}
