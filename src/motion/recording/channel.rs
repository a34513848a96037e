//! The things that are tracked, and what files call them.

/// A thing that is tracked.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Channel {
    /// Unturned, it looks along +Z.
    Head,
    /// The right wrist. Unturned, it points along -X.
    Hand,
    /// The left wrist, which a recording need not have. Unturned, it points along +X.
    LeftHand,
}

impl Channel {
    pub(super) const ALL: [Self; 3] = [Self::Head, Self::Hand, Self::LeftHand];

    /// Its name in a grammar, and the stem of its columns.
    pub(super) fn name(self) -> &'static str {
        ["head", "hand", "hand_l"][self as usize]
    }

    pub(super) fn words(self) -> &'static str {
        ["head", "hand", "left hand"][self as usize]
    }

    pub(super) fn flag(self) -> &'static str {
        ["--track-head", "--track-hand", "--track-left-hand"][self as usize]
    }

    /// The sign of X on its side of a body that faces +Z.
    pub(super) fn side(self) -> f64 {
        [0.0, -1.0, 1.0][self as usize]
    }

    /// The [`plain`](super::source::plain) names that put this side before or after one of `parts`, such as `righthand` and `handr`.
    pub(super) fn sided(self, parts: &[&str]) -> Vec<String> {
        let sides = if self == Self::LeftHand { ["left", "l"] } else { ["right", "r"] };
        let names = |part| sides.map(|side| [format!("{side}{part}"), format!("{part}{side}")]);
        parts.iter().flat_map(names).flatten().collect()
    }

    /// What rigs call its joint, in [`plain`](super::source::plain) spelling.
    pub(super) fn joint_names(self) -> Vec<String> {
        match self {
            Self::Head => vec!["head".into(), "hmd".into()],
            Self::Hand => [vec!["hand".into()], self.sided(&["hand", "wrist"])].concat(),
            Self::LeftHand => self.sided(&["hand", "wrist"]),
        }
    }

    /// What logs call it, in [`plain`](super::source::plain) spelling.
    pub(super) fn stems(self) -> Vec<String> {
        let devices = match self {
            Self::Head => ["headset", "camera", "centereye", "centereyeanchor", "view"].map(String::from).into(),
            _ => self.sided(&["controller", "handanchor", "grip", ""]),
        };
        [self.joint_names(), devices].concat()
    }
}
