//! One set of colours for all the frames of a GIF, so that nothing flickers.

use color_quant::NeuQuant;
use rustc_hash::FxHashMap;

use super::canvas::Rgb;

/// The index that leaves a pixel as the frame before had it.
pub const KEEP: u8 = 0;

/// About how many pixels the colours are learnt from.
const LESSONS: usize = 150_000;

/// How often each colour occurs.
#[derive(Default)]
pub struct Histogram(FxHashMap<Rgb, u32>);

impl Histogram {
    pub fn count(&mut self, pixels: &[Rgb]) {
        pixels.iter().for_each(|&pixel| *self.0.entry(pixel).or_default() += 1);
    }
}

pub struct Palette {
    pub colors: Vec<Rgb>,
    /// The indices from 1 to this are the sky's, and exact.
    last_sky: u8,
    nearest: FxHashMap<Rgb, u8>,
}

impl Palette {
    /// `sky` has each shade of the background once.
    pub fn new(mut histogram: Histogram, sky: &[Rgb]) -> Self {
        let mut colors = vec![sky[0]];
        colors.extend(sky.iter().filter(|&shade| histogram.0.remove(shade).is_some()));
        let last_sky = colors.len() as u8 - 1;
        let mut counts: Vec<(Rgb, u32)> = histogram.0.into_iter().collect();
        counts.sort_unstable();
        let room = 256 - colors.len();
        if counts.len() <= room {
            colors.extend(counts.iter().map(|&(color, _)| color));
        } else {
            // By the root of its count, so that a small eye is not outvoted by a large body.
            let votes = |&([red, green, blue], count): &(Rgb, u32)| {
                std::iter::repeat_n([red, green, blue, u8::MAX], count.isqrt() as usize)
            };
            let pixels: Vec<[u8; 4]> = counts.iter().flat_map(votes).collect();
            let pixels = pixels.repeat(LESSONS.div_ceil(pixels.len()));
            let network = NeuQuant::new((pixels.len() / LESSONS).min(30) as i32, room, pixels.as_flattened());
            colors.extend(network.color_map_rgb().as_chunks().0);
        }
        Self { colors, last_sky, nearest: FxHashMap::default() }
    }

    /// Whether a pixel of this colour, whose nearest index is given, shows the background.
    pub fn is_sky(&self, index: u8, color: Rgb) -> bool {
        index <= self.last_sky && self.colors[usize::from(index)] == color
    }

    /// The index of the colour that is most like `color`.
    pub fn index(&mut self, color: Rgb) -> u8 {
        *self.nearest.entry(color).or_insert_with(|| {
            let choices = (0..=u8::MAX).zip(&self.colors).skip(1);
            choices.min_by_key(|&(_, &known)| difference(known, color)).map_or(1, |(index, _)| index)
        })
    }
}

/// The squared distance between two colours. Grey that is one level off gives 3.
pub fn difference(a: Rgb, b: Rgb) -> u32 {
    (0..3).map(|channel| u32::from(a[channel].abs_diff(b[channel])).pow(2)).sum()
}
