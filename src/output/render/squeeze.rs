//! Chooses a GIF frame's indices so that they compress well.
//!
//! GIF's LZW coder spends one code on each run of indices that it has met before. This follows the coder's table, and
//! of the indices that are close enough for a pixel takes one that lets the run go on.

use super::canvas::Rgb;
use super::palette::{KEEP, Palette, difference};

/// The coder starts afresh when it has more codes than this.
const CODES: usize = 4096;

/// It starts with a code for each index and two of its own.
const FIRST_FREE: usize = 258;

/// How many of the longest candidate runs are followed at once.
const BREADTH: usize = 6;

/// A run of indices that the coder knows.
#[derive(Clone, Default)]
struct Phrase {
    shorter: usize,
    last: u8,
    longer: Vec<(u8, u16)>,
}

/// A pixel as it should be, and as the frames so far have left it.
#[derive(Clone, Copy)]
pub struct TargetPixel {
    pub color: Rgb,
    /// The palette's nearest.
    pub index: u8,
    /// [`KEEP`] before the first frame.
    pub shown: u8,
}

impl TargetPixel {
    /// How far off the index `choice` would leave the pixel, if that is within `loss` levels of the best there is.
    pub fn error(&self, choice: u8, palette: &Palette, loss: u8) -> Option<u32> {
        let result = if choice == KEEP { self.shown } else { choice };
        if result == self.index {
            return Some(0);
        }
        // The eye finds the faintest trail on a plain background.
        if result == KEEP || palette.is_sky(self.index, self.color) {
            return None;
        }
        let off = |index: u8| difference(palette.colors[usize::from(index)], self.color);
        Some(off(result) - off(self.index)).filter(|&error| error < 3 * u32::from(loss).pow(2))
    }
}

/// An index for each pixel.
pub fn squeeze(wants: &[TargetPixel], palette: &Palette, loss: u8) -> Vec<u8> {
    let singles = || (0..FIRST_FREE).map(|code| Phrase { last: code as u8, ..Phrase::default() }).collect::<Vec<_>>();
    let mut runs = singles();
    let mut indices = Vec::with_capacity(wants.len());
    let (mut leads, mut further) = (Vec::new(), Vec::new());
    while let Some(first) = wants.get(indices.len()) {
        let start = indices.len();
        leads.clear();
        let starts = [KEEP, first.index].into_iter().chain(indices.last().copied());
        leads.extend(starts.filter_map(|choice| Some((first.error(choice, palette, loss)?, usize::from(choice)))));
        indices.push(KEEP);
        for want in &wants[start + 1..] {
            for &(error, code) in &leads {
                let extend = |&(choice, longer): &(u8, u16)| {
                    Some((error.saturating_add(want.error(choice, palette, loss)?), usize::from(longer)))
                };
                further.extend(runs[code].longer.iter().filter_map(extend));
            }
            if further.is_empty() {
                break;
            }
            further.sort_unstable();
            further.dedup();
            further.truncate(BREADTH);
            leads.clear();
            leads.append(&mut further);
            indices.push(KEEP);
        }
        let best = leads.iter().min().map_or(first.index.into(), |&(_, code)| code);
        let mut code = best;
        for index in indices[start..].iter_mut().rev() {
            (*index, code) = (runs[code].last, runs[code].shorter);
        }
        // The coder's newest run is the one before plus this one's first index, which is only now known.
        if runs.len() > FIRST_FREE {
            let newest = runs.len() - 1;
            let shorter = runs[newest].shorter;
            runs[newest].last = indices[start];
            runs[shorter].longer.pop();
            runs[shorter].longer.push((indices[start], newest as u16));
        }
        // The next run can use its newest only by starting as this one did.
        let newest = runs.len() as u16;
        runs[best].longer.push((indices[start], newest));
        runs.push(Phrase { shorter: best, last: indices[start], longer: Vec::new() });
        if runs.len() > CODES {
            runs = singles();
        }
    }
    indices
}
