//! Numbers as text, with no needless characters. Most of a world is numbers, so this is the writers' inner loop.

use glam::DQuat;
use rayon::prelude::*;

use crate::base::diag::Result;
use crate::base::job::Job;
use crate::scene::{Face, Scene};

/// Text that numbers are added to, each with a space after it.
pub struct Numbers<'a>(&'a mut Vec<u8>);

/// Enough to give back any colour of eight bits.
pub const COLOR_DECIMALS: u8 = 3;
/// Enough to place a corner within a tenth of a texel of the largest image.
pub const COORD_DECIMALS: u8 = 5;

/// Items on a line of a long list.
const LINE: usize = 16;

/// Items that one thread writes at a time. It is whole lines, so the text does not depend on the threads.
const BATCH: usize = 256 * LINE;

const ZEROS: u64 = u64::from_le_bytes(*b"00000000");
const TENS: [f64; 8] = [1.0, 1e1, 1e2, 1e3, 1e4, 1e5, 1e6, 1e7];

/// The eight decimal digits of a number below 10⁸, one to a byte, with the first in the lowest byte.
/// Each step splits every lane of the word in two, dividing by a multiplication and a shift.
#[inline]
fn digits(number: u32) -> u64 {
    let fours = u64::from(number / 10_000) | u64::from(number % 10_000) << 32;
    let hundreds = ((fours * 10_486) >> 20) & 0x0000_007f_0000_007f;
    let twos = hundreds | (fours - hundreds * 100) << 16;
    let tens = ((twos * 103) >> 10) & 0x000f_000f_000f_000f;
    tens | (twos - tens * 10) << 8
}

impl Numbers<'_> {
    /// Adds the `count` lowest bytes of `text`. Copying all eight and dropping some is quicker than copying a few.
    #[inline]
    fn bytes(&mut self, text: u64, count: u32) {
        let end = self.0.len() + count as usize;
        self.0.extend_from_slice(&text.to_le_bytes());
        self.0.truncate(end);
    }

    /// Adds `value`, rounded to `decimals`.
    #[inline]
    pub fn number(&mut self, value: f64, decimals: u8) {
        let scaled = TENS.get(usize::from(decimals)).map_or(f64::INFINITY, |ten| value.abs() * ten + 0.5);
        if scaled >= 1e8 {
            return self.long_number(value, decimals);
        }
        let digits = digits(scaled as u32);
        if digits == 0 {
            return self.0.extend_from_slice(b"0 ");
        }
        let (first, point, end) =
            (digits.trailing_zeros() / 8, 8 - u32::from(decimals), 8 - digits.leading_zeros() / 8);
        let text = digits | ZEROS;
        self.bytes(b'-'.into(), (value < 0.0).into());
        self.bytes(text >> (8 * first), point.saturating_sub(first));
        if end > point {
            self.bytes(text >> (8 * point) << 8 | u64::from(b'.'), 1 + end - point);
        }
        self.0.push(b' ');
    }

    #[cold]
    fn long_number(&mut self, value: f64, decimals: u8) {
        let text = format!("{:.*}", decimals.into(), value.abs());
        let text = if decimals == 0 { &text } else { text.trim_end_matches('0').trim_end_matches('.') };
        match text.trim_start_matches('0') {
            "" => self.0.push(b'0'),
            text => self.0.extend((value < 0.0).then_some(b'-').into_iter().chain(text.bytes())),
        }
        self.0.push(b' ');
    }

    #[inline]
    pub fn index(&mut self, index: u32) {
        if index >= 10_000_000 {
            return self.long_number(index.into(), 0);
        }
        let digits = digits(index);
        let first = (digits.trailing_zeros() / 8).clamp(1, 7);
        self.bytes(((digits | ZEROS) >> 8 | u64::from(b' ') << 56) >> (8 * (first - 1)), 9 - first);
    }

    #[inline]
    pub fn triple(&mut self, values: [impl Into<f64>; 3], decimals: u8) {
        for value in values {
            self.number(value.into(), decimals);
        }
    }

    /// Adds a face's corners and the -1 that ends them.
    #[inline]
    pub fn face(&mut self, face: &Face) {
        for &corner in face.corners() {
            self.index(corner);
        }
        self.0.extend_from_slice(b"-1 ");
    }

    /// Adds an axis and an angle of at most half a turn.
    pub fn rotation(&mut self, rotation: DQuat) {
        let rotation = if rotation.w < 0.0 { -rotation } else { rotation };
        let sine = rotation.xyz().length();
        let angle = 2.0 * libm::atan2(sine, rotation.w);
        if angle * TENS[usize::from(Scene::TURN_DECIMALS)] < 0.5 {
            return self.0.extend_from_slice(b"0 0 1 0 ");
        }
        self.triple((rotation.xyz() / sine).to_array(), Scene::TURN_DECIMALS);
        self.number(angle, Scene::TURN_DECIMALS);
    }

    /// Adds three factors. A small one gets more decimals, since it must not round to 0.
    pub fn scale(&mut self, factors: [f64; 3]) {
        for factor in factors {
            self.number(factor, decimals_for(factor, Scene::TURN_DECIMALS).max(Scene::TURN_DECIMALS));
        }
    }
}

/// The decimals that give `value` this many significant `figures`.
pub fn decimals_for(value: f64, figures: u8) -> u8 {
    (f64::from(figures) - 1.0 - libm::log10(value.abs()).floor()).min(30.0) as u8
}

/// The few numbers that `add` gives, as one text.
pub fn text(add: impl FnOnce(&mut Numbers)) -> String {
    let mut bytes = Vec::with_capacity(48);
    add(&mut Numbers(&mut bytes));
    bytes.pop();
    bytes.into_iter().map(char::from).collect()
}

/// Adds the numbers of every item to `out`, in lines. A long list is shared between threads.
pub fn list<T: Sync>(out: &mut Vec<u8>, items: &[T], job: &Job, add: impl Fn(&mut Numbers, &T) + Sync) -> Result<()> {
    let lines = |out: &mut Vec<u8>, items: &[T]| {
        for line in items.chunks(LINE) {
            line.iter().for_each(|item| add(&mut Numbers(out), item));
            out.pop();
            out.push(b'\n');
        }
    };
    if items.len() < 2 * BATCH {
        lines(out, items);
    } else {
        // The same few buffers serve every round, so the text is never held twice.
        let mut buffers = vec![Vec::new(); 16];
        for round in items.chunks(buffers.len() * BATCH) {
            job.proceed()?;
            buffers.par_iter_mut().zip(round.par_chunks(BATCH)).for_each(|(buffer, batch)| lines(buffer, batch));
            buffers.iter_mut().for_each(|buffer| out.append(buffer));
        }
    }
    if !items.is_empty() {
        out.pop();
    }
    Ok(())
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;
    use proptest::test_runner::RngSeed;

    use super::*;

    #[test]
    fn numbers_have_no_needless_characters() {
        let cases = [
            (0.0, 3, "0"),
            (-0.0004, 3, "0"),
            (0.5, 3, ".5"),
            (-0.05, 3, "-.05"),
            (0.9996, 3, "1"),
            (120.0, 2, "120"),
            (120.4, 0, "120"),
            (-12.3456, 3, "-12.346"),
            (99_999_999.0, 0, "99999999"),
            (0.000_000_1, 7, ".0000001"),
            (-1e15, 0, "-1000000000000000"),
            (1e9, 2, "1000000000"),
            (-2.5e-12, 14, "-.0000000000025"),
            (-1e-12, 9, "0"),
        ];
        for (value, decimals, expected) in cases {
            assert_eq!(text(|out| out.number(value, decimals)), expected);
        }
    }

    #[test]
    fn indices_are_plain_integers() {
        for index in (0..20_000).chain((0..u32::MAX / 100).step_by(9_973)).chain([9_999_999, 10_000_000, u32::MAX]) {
            assert_eq!(text(|out| out.index(index)), index.to_string());
        }
    }

    #[test]
    fn a_tiny_scale_keeps_its_figures() {
        assert_eq!(text(|out| out.scale([1.234_567, 1.234_567e-7, 0.0])), "1.23457 .00000012346 0");
    }

    #[test]
    fn a_long_list_holds_every_item_in_order() {
        let items: Vec<u32> = (0..20 * BATCH as u32 + 5).collect();
        let mut out = Vec::new();
        list(&mut out, &items, &Job::default(), |out, &item| out.index(item)).unwrap();
        let lines = items.chunks(LINE).map(|line| line.iter().map(u32::to_string).collect::<Vec<_>>().join(" "));
        assert!(out == lines.collect::<Vec<_>>().join("\n").into_bytes());
    }

    proptest! {
        #![proptest_config(ProptestConfig {
            cases: 5_000, rng_seed: RngSeed::Fixed(1), failure_persistence: None, ..ProptestConfig::default()
        })]

        #[test]
        fn a_number_reads_back_within_half_its_last_place(value in -1.0..1.0f64, power in -6..9, decimals in 0..10u8) {
            let value = value * 10f64.powi(power);
            let read: f64 = text(|out| out.number(value, decimals)).parse().unwrap();
            prop_assert!((read - value).abs() <= 0.5 * 10f64.powi(-i32::from(decimals)) + value.abs() * 1e-15);
        }

        #[test]
        fn a_rotation_reads_back(axis in prop::array::uniform3(-4.0..4.0f64), power in -7..1) {
            let rotation = DQuat::from_scaled_axis(glam::DVec3::from(axis) * 10f64.powi(power));
            let read: Vec<f64> = text(|out| out.rotation(rotation)).split(' ').map(|n| n.parse().unwrap()).collect();
            let read = DQuat::from_axis_angle(glam::DVec3::from_slice(&read).normalize(), read[3]);
            prop_assert!((read * rotation.inverse()).xyz().length() < 2e-5);
        }
    }
}
