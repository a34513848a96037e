//! Numbers as text that reads back.

use std::fmt::{self, Display, Formatter};

/// A number to twelve significant digits, which hides the dust of binary fractions: 0.7 × 0.7 shows as 0.49.
#[derive(Clone, Copy, Debug)]
pub struct Shown(pub f64);

impl Display for Shown {
    fn fmt(&self, out: &mut Formatter<'_>) -> fmt::Result {
        let mut text = String::new();
        write_number(&mut text, self.0);
        out.write_str(&text)
    }
}

/// Appends a number as [`Shown`] shows it.
pub fn write_number(out: &mut String, number: f64) {
    const POWERS: [f64; 18] =
        [1e0, 1e1, 1e2, 1e3, 1e4, 1e5, 1e6, 1e7, 1e8, 1e9, 1e10, 1e11, 1e12, 1e13, 1e14, 1e15, 1e16, 1e17];
    let size = number.abs();
    if size < 1e15 && number == number as i64 as f64 {
        return out.push_str(itoa::Buffer::new().format(number as i64));
    }
    let Some(places) = POWERS.iter().position(|power| size * power >= 1e11).filter(|_| size < 1e15) else {
        let rounded: f64 = format!("{number:.11e}").parse().unwrap_or(number);
        return out.push_str(&format!("{rounded:e}"));
    };
    let mut buffer = itoa::Buffer::new();
    let digits = buffer.format((size * POWERS[places] + 0.5) as u64);
    let (whole, fraction) = digits.split_at(digits.len().saturating_sub(places));
    out.push_str(if number < 0.0 { "-" } else { "" });
    out.push_str(if whole.is_empty() { "0" } else { whole });
    let significant = fraction.trim_end_matches('0');
    if !significant.is_empty() {
        out.push('.');
        out.extend(std::iter::repeat_n('0', places - fraction.len()));
        out.push_str(significant);
    }
}
