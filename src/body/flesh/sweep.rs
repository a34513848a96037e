//! Where the rings of a plain stretch of a chain stand, and how many sides they have.

use glam::DVec2;

use super::chain::Chain;
use super::grain::Grain;
use super::ring::normal;
use super::row::bracket;

/// Sides are lost no faster than on a cone of this slope, so that a dome keeps all that its base has.
const TAPER: f64 = 0.12;
/// The longest that a straight span is, in radii.
const LONGEST: f64 = 3.5;
/// A dome gets this many times the rings that the measure asks for, since its outline is seen from every side.
const DOME_RINGS: f64 = 1.35;

pub fn sides_at(chain: &Chain, at: f64, grain: &Grain) -> usize {
    /// Rings further off than this are not looked at.
    const WINDOW: usize = 64;
    let (rings, index) = (&chain.rings, chain.rings.partition_point(|ring| ring.at < at));
    let near = || rings[index.saturating_sub(WINDOW)..rings.len().min(index + WINDOW)].iter();
    let radius = |ring: &super::ring::Ring| ring.wide() - TAPER * (ring.at - at).abs();
    let widest = near().max_by(|a, b| radius(a).total_cmp(&radius(b))).unwrap_or(&rings[0]);
    grain.sides(widest, radius(widest).max(0.0))
}

/// The measure of a chain's surface, from its first pole to each of its rings.
pub struct Ruler(Vec<(f64, f64)>);

impl Ruler {
    pub fn new(chain: &Chain, grain: &Grain) -> Self {
        let (rings, mut total) = (&chain.rings, 0.0);
        let mut marks = vec![(rings[0].at, 0.0)];
        for (index, pair) in rings.windows(2).enumerate() {
            let measure = |spoke: DVec2| {
                let normals = [index, index + 1].map(|index| normal(rings, index, spoke));
                let longest = (LONGEST * pair[0].wide()).max(grain.short);
                grain.measure(pair[1].point(spoke) - pair[0].point(spoke), normals, longest)
            };
            let most = [DVec2::X, DVec2::Y, DVec2::NEG_X, DVec2::NEG_Y].map(measure).into_iter().fold(0.0, f64::max);
            total += if pair[0].at < 0.0 || pair[1].at > chain.length { DOME_RINGS * most } else { most };
            marks.push((pair[1].at, total));
        }
        Self(marks)
    }

    /// The distances of the rings strictly between `from` and `to`. There is at least one.
    pub fn places(&self, chain: &Chain, from: f64, to: f64) -> Vec<f64> {
        let measure = |at: f64| {
            let (before, after, share) = bracket(&self.0, at, |mark| mark.0);
            before.1 + share * (after.1 - before.1)
        };
        let place = |measure: f64| {
            let (before, after, share) = bracket(&self.0, measure, |mark| mark.1);
            before.0 + share * (after.0 - before.0)
        };
        let within = |list: &[f64]| {
            let [first, last] = [from, to].map(|end| list.partition_point(|&at| at < end));
            list[first..last].to_vec()
        };
        let mut needed = [within(&chain.binding.stations), within(&chain.edges), vec![from, to]].concat();
        needed.sort_by(f64::total_cmp);
        needed.dedup_by(|next, kept| *next - *kept < 0.08 * chain.ring(*next).thin.min(to - from));
        needed.pop();
        needed.push(to);

        let mut places = Vec::new();
        for pair in needed.windows(2) {
            let (start, span) = (measure(pair[0]), measure(pair[1]) - measure(pair[0]));
            let spans = (span - 0.3).ceil().max(if needed.len() == 2 { 2.0 } else { 1.0 });
            places.extend((1..spans as usize).map(|index| place(start + span * index as f64 / spans)));
            places.push(pair[1]);
        }
        places.pop();
        places
    }
}
