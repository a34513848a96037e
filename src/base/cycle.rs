//! Moments in a loop, as shares of its period.

/// Steps of the golden ratio fall evenly on every clock that divides a period.
pub const GOLDEN: f64 = 0.618_034;

/// The decimals of a key's share in a written world.
pub const KEY_DECIMALS: u8 = 6;

/// One of any number of moments that are spread evenly.
pub fn golden(index: usize) -> f64 {
    (index as f64 * GOLDEN).fract()
}

/// The nearest share that a written world can hold.
pub fn round_key(share: f64) -> f64 {
    const STEPS: f64 = 10u32.pow(KEY_DECIMALS as u32) as f64;
    (share * STEPS).round() / STEPS
}

/// The keys of so many even `steps`, from 0 to 1.
pub fn even_keys(steps: f64) -> Vec<f64> {
    (0..=steps as u32).map(|step| round_key(f64::from(step) / steps)).collect()
}
