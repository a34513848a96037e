//! Frames → a GIF that loops, in which each frame holds only what has changed.

use gif::{DisposalMethod, Encoder, Frame, Repeat};

use super::Shot;
use super::canvas::Rgb;
use super::palette::{Histogram, KEEP, Palette};
use super::sheet::unwritable;
use super::shot::steps;
use super::sky::Sky;
use super::squeeze::{TargetPixel, squeeze};
use crate::base::diag::Result;
use crate::base::job::Job;
use crate::base::limits::Limit;
use crate::scene::Scene;

/// The palette is learnt from this many frames. It is a prime, so that they seldom fall in step with a motion.
const SURVEYED: usize = 7;

/// How a GIF is timed and packed.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Film {
    /// Frames per second, up to [`Film::FASTEST`].
    pub rate: f64,
    /// By how many levels of 255 a pixel may be off, to make the file smaller.
    pub loss: u8,
}

impl Film {
    /// Browsers slow down a GIF that has more frames per second than this.
    pub const FASTEST: f64 = 50.0;
}

impl Default for Film {
    fn default() -> Self {
        Self { rate: 25.0, loss: 4 }
    }
}

/// A GIF of one loop. It has no seam if the scene was built with [`Form::one_loop`](crate::Form::one_loop).
pub fn gif(scene: &Scene, shot: &Shot, film: Film, job: &Job) -> Result<Vec<u8>> {
    shot.check(1, &job.limits)?;
    // A GIF counts time in hundredths of a second.
    let ticks = (shot.span(scene).unwrap_or(0.0) * 100.0).round().max(2.0);
    let count = (ticks / 100.0 * film.rate).round().min((ticks / 100.0 * Film::FASTEST).floor()).max(1.0);
    job.limits.check(Limit::Frames, count, "lower `--fps`, or film a part of the loop with `--duration`")?;
    let mut starts: Vec<f64> = steps(count as usize).iter().map(|share| (share * ticks).round()).collect();
    let shares: Vec<f64> = starts.iter().map(|start| start / ticks).collect();
    starts.push(ticks);
    let mut delays = starts.windows(2).map(|pair| (pair[1] - pair[0]) as u16);

    let (sky, mut histogram) = (Sky::new(scene).shades(), Histogram::default());
    shot.frames(scene, ("choosing colours", &steps(SURVEYED.min(shares.len()))), job, |pixels| {
        histogram.count(&pixels);
        Ok(())
    })?;
    let palette = Palette::new(histogram, &sky);

    let [width, height] = shot.size.map(|side| side as u16);
    let mut colors = palette.colors.clone();
    colors.resize(256, sky[0]);
    let mut encoder = Encoder::new(Vec::new(), width, height, colors.as_flattened()).map_err(unwritable)?;
    encoder.set_repeat(Repeat::Infinite).map_err(unwritable)?;
    let shown = vec![KEEP; usize::from(width) * usize::from(height)];
    let mut screen = Screen { width: width.into(), shown, palette, loss: film.loss };
    shot.frames(scene, ("drawing", &shares), job, |pixels| {
        let frame = Frame { delay: delays.next().unwrap_or_default(), ..screen.update(&pixels) };
        Ok(encoder.write_frame(&frame).map_err(unwritable)?)
    })?;
    Ok(encoder.into_inner().map_err(unwritable)?)
}

/// What a viewer shows after the frames so far.
struct Screen {
    width: usize,
    shown: Vec<u8>,
    palette: Palette,
    loss: u8,
}

impl Screen {
    /// The smallest frame that brings the screen close enough to `pixels`.
    fn update(&mut self, pixels: &[Rgb]) -> Frame<'static> {
        let is_first = self.shown[0] == KEEP;
        let want = |(&color, &shown)| TargetPixel { color, index: self.palette.index(color), shown };
        let wants: Vec<TargetPixel> = pixels.iter().zip(&self.shown).map(want).collect();

        let is_stale = |want: &TargetPixel| want.error(KEEP, &self.palette, self.loss).is_none();
        let stale_rows = wants.chunks(self.width).enumerate().filter_map(|(y, row)| {
            Some([row.iter().position(is_stale)?, y, row.iter().rposition(is_stale)? + 1, y + 1])
        });
        let [left, top, right, bottom] =
            stale_rows.reduce(|a, b| [a[0].min(b[0]), a[1], a[2].max(b[2]), b[3]]).unwrap_or([0, 0, 1, 1]);
        let rows = (top..bottom).map(|y| y * self.width + left..y * self.width + right);

        let patch: Vec<&[TargetPixel]> = rows.clone().map(|row| &wants[row]).collect();
        let indices = squeeze(&patch.concat(), &self.palette, self.loss);
        for (place, &index) in rows.flatten().zip(&indices).filter(|&(_, &index)| index != KEEP) {
            self.shown[place] = index;
        }
        Frame {
            left: left as u16,
            top: top as u16,
            width: (right - left) as u16,
            height: (bottom - top) as u16,
            dispose: DisposalMethod::Keep,
            transparent: (!is_first).then_some(KEEP),
            buffer: indices.into(),
            ..Frame::default()
        }
    }
}
