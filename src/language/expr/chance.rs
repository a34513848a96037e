//! Chance without a running state: every draw is a hash of a key, so no draw disturbs another.

/// A new key from a key and a salt. The scrambling is SplitMix64's (Steele, Lea and Flood, 2014).
pub fn mix(key: u64, salt: u64) -> u64 {
    let mut bits = key.wrapping_add(salt.wrapping_add(1).wrapping_mul(0x9e37_79b9_7f4a_7c15));
    bits = (bits ^ (bits >> 30)).wrapping_mul(0xbf58_476d_1ce4_e5b9);
    bits = (bits ^ (bits >> 27)).wrapping_mul(0x94d0_49bb_1331_11eb);
    bits ^ (bits >> 31)
}

/// A salt that stands for a name.
pub fn salt(name: &str) -> u64 {
    name.bytes().fold(0, |key, byte| mix(key, byte.into()))
}

/// A draw from 0 up to 1.
pub fn unit(key: u64, salt: u64) -> f64 {
    (mix(key, salt) >> 11) as f64 / (1u64 << 53) as f64
}

/// Eases from 0 to 1 with no slope or curvature at either end.
#[inline]
fn fade(share: f64) -> f64 {
    share * share * share * (share * (share * 6.0 - 15.0) + 10.0)
}

/// Value noise from -1 to 1, with a continuous slope and curvature.
pub fn noise(seed: u64, x: f64, z: f64) -> f64 {
    let cell = |at: f64| {
        let whole = at.floor();
        (whole as i64 as u64, fade(at - whole))
    };
    let ((column, across), (row, along)) = (cell(x), cell(z));
    let between = |from: f64, to: f64, share: f64| from + (to - from) * share;
    let line = |key: u64| between(unit(key, column), unit(key, column.wrapping_add(1)), across);
    2.0 * between(line(mix(seed, row)), line(mix(seed, row.wrapping_add(1))), along) - 1.0
}

/// The same in three dimensions.
pub fn solid_noise(seed: u64, place: [f64; 3]) -> f64 {
    let cell = place.map(|at| (at as i64).saturating_sub(i64::from(at < 0.0)));
    let [across, up, along] = [0, 1, 2].map(|axis| fade((place[axis] - cell[axis] as f64).clamp(0.0, 1.0)));
    let between = |from: f64, to: f64, share: f64| from + (to - from) * share;
    let [near, far] = solid_corners(seed, cell).map(|plane| {
        let [a, b, c, d] = plane.map(f64::from);
        between(between(a, b, across), between(c, d, across), up)
    });
    between(near, far, along) / f64::from(1u32 << 31)
}

/// The heights of [`solid_noise`] at the corners of a unit cube, over all of `i32`: for each z, with x changing first.
/// A skin asks for many, so a corner's draw is one multiplication.
#[inline]
pub fn solid_corners(seed: u64, cell: [i64; 3]) -> [[i32; 4]; 2] {
    let keys = |whole: i64, stride: u64| {
        let key = (whole as u64).wrapping_mul(stride);
        [key, key.wrapping_add(stride)]
    };
    let [left, right] = keys(cell[0], 0x9e37_79b9_7f4a_7c15);
    let [low, high] = keys(cell[1], 0xc2b2_ae3d_27d4_eb4f);
    let [near, far] = keys(cell[2], 0x1656_67b1_9e37_79f9);
    let height = |key: u64| ((key ^ (key >> 29)).wrapping_mul(0xbf58_476d_1ce4_e5b9) >> 32) as i32;
    let plane = |key: u64| {
        [height(key ^ low ^ left), height(key ^ low ^ right), height(key ^ high ^ left), height(key ^ high ^ right)]
    };
    let seed = mix(seed, 3);
    [plane(seed ^ near), plane(seed ^ far)]
}
