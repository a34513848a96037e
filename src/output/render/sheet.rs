//! Frames side by side in one PNG, and the numbers in their corners.

use super::canvas::{self, Rgb};
use crate::base::diag::{Diagnostic, Result};
use crate::scene::Color;

/// The digits from 0, five dots wide: a number for each of their seven rows, whose bits are its dots.
const DIGITS: [[u8; 7]; 10] = [
    [14, 17, 17, 17, 17, 17, 14],
    [4, 12, 4, 4, 4, 4, 14],
    [14, 17, 1, 2, 4, 8, 31],
    [14, 17, 1, 6, 1, 17, 14],
    [2, 6, 10, 18, 31, 2, 2],
    [31, 16, 30, 1, 1, 17, 14],
    [6, 8, 16, 30, 17, 17, 14],
    [31, 1, 2, 4, 8, 8, 8],
    [14, 17, 17, 14, 17, 17, 14],
    [14, 17, 17, 15, 1, 2, 12],
];

/// The dots from one digit to the next, and those of the dark margin round them.
const PITCH: usize = 6;
const MARGIN: usize = 2;

/// A dot is one pixel for each this many of a frame's width.
const DOTS_ACROSS: usize = 160;

/// The columns and rows of a sheet.
pub fn grid(frames: u32) -> [u32; 2] {
    let rows = frames.isqrt().max(1);
    [frames.div_ceil(rows), rows]
}

/// Writes a number, white on black, in the top left corner of a frame.
pub fn number(frame: &mut [Rgb], width: usize, number: usize) {
    let (digits, dot) = (number.to_string().into_bytes(), (width / DOTS_ACROSS).max(1));
    let is_lit = |x: usize, y: usize| {
        let (x, y) = ((x / dot).checked_sub(MARGIN)?, (y / dot).checked_sub(MARGIN)?);
        let row = DIGITS[usize::from(digits.get(x / PITCH)? - b'0')].get(y)?;
        Some((row << (x % PITCH)) & 0b10000 != 0)
    };
    for (y, line) in frame.chunks_mut(width).take((DIGITS[0].len() + 2 * MARGIN) * dot).enumerate() {
        for (x, pixel) in line.iter_mut().take((digits.len() * PITCH - 1 + 2 * MARGIN) * dot).enumerate() {
            *pixel = [if is_lit(x, y) == Some(true) { 255 } else { 0 }; 3];
        }
    }
}

pub struct Sheet {
    /// Of one frame.
    size: [usize; 2],
    grid: [usize; 2],
    pixels: Vec<Rgb>,
    filled: usize,
}

impl Sheet {
    /// Room for `frames` frames of this size. What is left of the last row has the colour `background`.
    pub fn new(size: [u32; 2], frames: u32, background: Color) -> Self {
        let (size, grid) = (size.map(|side| side as usize), grid(frames).map(|count| count as usize));
        Self { size, grid, pixels: vec![canvas::rgb(background.into()); size.iter().chain(&grid).product()], filled: 0 }
    }

    pub fn add(&mut self, frame: &[Rgb]) {
        let ([width, height], [columns, _]) = (self.size, self.grid);
        let lines = self.pixels.chunks_mut(width * columns).skip(self.filled / columns * height);
        for (line, drawn) in lines.zip(frame.chunks(width)) {
            line[self.filled % columns * width..][..width].copy_from_slice(drawn);
        }
        self.filled += 1;
    }

    pub fn png(&self) -> Result<Vec<u8>> {
        let ([width, height], mut bytes) = ([0, 1].map(|axis| (self.size[axis] * self.grid[axis]) as u32), Vec::new());
        let mut encoder = png::Encoder::new(&mut bytes, width, height);
        encoder.set_color(png::ColorType::Rgb);
        // The usual level takes as long as the drawing, to save a tenth of the file.
        encoder.set_deflate_compression(png::DeflateCompression::Level(2));
        let mut writer = encoder.write_header().map_err(unwritable)?;
        writer.write_image_data(self.pixels.as_flattened()).and_then(|()| writer.finish()).map_err(unwritable)?;
        Ok(bytes)
    }
}

pub fn unwritable(fault: impl std::fmt::Display) -> Diagnostic {
    Diagnostic::error(format!("the picture cannot be encoded: {fault}"))
}
