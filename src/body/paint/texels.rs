//! Works out the paint at each texel of a chart.

use glam::{Vec2, Vec3, Vec4};

use super::Paints;
use super::brush::{Brush, Dab, Texel, Triangle};
use super::charts::{Chart, cover};
use super::islands::Island;
use crate::base::diag::Result;
use crate::base::job::Job;
use crate::language::expr::BATCH;

/// The side of a square of texels that are painted together.
const BLOCK: usize = BATCH.isqrt();
/// Neighbouring texels that differ by more than this lie on an edge, and are worked out again at several places.
const EDGE: f32 = 0.2;
const SUBSAMPLES: [[f32; 2]; 4] = [[-0.125, -0.375], [0.375, -0.125], [0.125, 0.375], [-0.375, 0.125]];
/// No triangle is near.
const NOBODY: u32 = u32::MAX;

/// A chart's rectangle, painted.
pub struct Tile {
    pub size: [usize; 2],
    pub texels: Vec<Texel>,
    /// The mean of those that lie on its faces, and their count.
    pub mean: (Texel, f32),
}

impl Tile {
    /// Paints a chart of an island, whose places are `scale` texels apart and start `gutter` texels in.
    pub fn new(
        paints: &Paints,
        (island, chart, is_back): (&Island, &Chart, bool),
        (size, scale, gutter): ([usize; 2], f32, usize),
        job: &Job,
    ) -> Result<Self> {
        let (mut triangles, mut owners) = (Vec::new(), vec![NOBODY; size[0] * size[1]]);
        for (face, flat) in &chart.faces {
            for last in 2..flat.corners().len() {
                let corners = [0, last - 1, last].map(|corner| island.faces[*face as usize].0[corner] as usize);
                let flat =
                    [0, last - 1, last].map(|corner| chart.places[flat.0[corner] as usize] * scale + gutter as f32);
                cover(flat, size, -1e-4, |texel| owners[texel] = triangles.len() as u32);
                triangles.push(Triangle::new(island, *face as usize, corners, flat));
            }
        }
        // A triangle that is thinner than a texel may cover no centre.
        for (index, Triangle { flat: [a, b, c], .. }) in triangles.iter().enumerate() {
            for (from, to) in [(a, b), (b, c), (c, a)] {
                let steps = from.distance(*to) as u32 + 1;
                for place in (0..steps).map(|step| from.lerp(*to, step as f32 / steps as f32)) {
                    let owner = &mut owners[place.y as usize * size[0] + place.x as usize];
                    *owner = if *owner == NOBODY { index as u32 } else { *owner };
                }
            }
        }
        let inside: Vec<bool> = owners.iter().map(|&owner| owner != NOBODY).collect();
        (0..gutter.min(2)).for_each(|_| spread(&mut owners, size[0]));

        let (mut brush, mut dabs) = (Brush::new(paints, is_back), Vec::new());
        let mut paint = |wanted: &[bool], offsets: &[[f32; 2]], texels: &mut [Texel]| -> Result<()> {
            for top in (0..size[1]).step_by(BLOCK) {
                job.proceed()?;
                for left in (0..size[0]).step_by(BLOCK) {
                    dabs.clear();
                    for y in top..size[1].min(top + BLOCK) {
                        for x in (left..size[0].min(left + BLOCK)).filter(|x| wanted[y * size[0] + x]) {
                            let (texel, center) = (y * size[0] + x, Vec2::new(x as f32, y as f32) + 0.5);
                            let triangle = &triangles[owners[texel] as usize];
                            dabs.extend(offsets.iter().map(|&by| Dab {
                                triangle,
                                place: center + Vec2::from(by),
                                texel,
                            }));
                            texels[texel] = Texel::default();
                        }
                    }
                    brush.paint(&mut dabs, 1.0 / offsets.len() as f32, texels)?;
                }
            }
            Ok(())
        };
        let owned: Vec<bool> = owners.iter().map(|&owner| owner != NOBODY).collect();
        let (mut texels, mut on_edge) = (vec![Texel::default(); owners.len()], vec![false; owners.len()]);
        paint(&owned, &[[0.0; 2]], &mut texels)?;
        for step in [1, size[0]] {
            for (a, b) in (0..).zip(step..owners.len()) {
                if (texels[a].color - texels[b].color).abs().cmpgt(Vec4::splat(EDGE)).any() && owned[a] && owned[b] {
                    (on_edge[a], on_edge[b]) = (inside[a], inside[b]);
                }
            }
        }
        paint(&on_edge, &SUBSAMPLES, &mut texels)?;

        let count = inside.iter().filter(|&&inside| inside).count() as f32;
        let within = texels.iter().zip(&inside).filter(|pair| *pair.1);
        let mean = within.fold(Texel::default(), |sum, pair| sum + *pair.0).scaled(1.0 / count.max(1.0));
        fill(&mut texels, &owners, size[0]);
        Ok(Self { size, texels, mean: (mean, count) })
    }

    /// For each texel, the normal that its heights give, in the image's axes. A texel is `width` wide in rest space.
    pub fn normals(&self, width: f32) -> impl Iterator<Item = Vec3> {
        // A cliff one texel wide would sparkle.
        let mut heights: Vec<f32> = self.texels.iter().map(|texel| texel.finish.z / width).collect();
        let ([columns, _], last) = (self.size, self.texels.len() - 1);
        let either = move |heights: &[f32], texel: usize, step: usize| {
            let open = step > 1 || (1..columns - 1).contains(&(texel % columns));
            if open && texel >= step && texel + step <= last {
                [heights[texel - step], heights[texel + step]]
            } else {
                [heights[texel]; 2]
            }
        };
        for step in [1, columns] {
            heights = (0..=last)
                .map(|texel| (either(&heights, texel, step).iter().sum::<f32>() + heights[texel]) / 3.0)
                .collect();
        }
        (0..=last).map(move |texel| {
            let ([left, right], [above, below]) = (either(&heights, texel, 1), either(&heights, texel, columns));
            (Vec2::new(left - right, below - above) / 2.0).clamp_length_max(2.0).extend(1.0).normalize()
        })
    }
}

/// Gives each texel that has no owner that of a neighbour.
fn spread(owners: &mut [u32], width: usize) {
    let before = owners.to_vec();
    for (own, other) in [(0, 1), (1, 0), (0, width), (width, 0)] {
        let pairs = before[own..].iter().zip(&before[other..]);
        for (owner, (&own, &other)) in owners[own..].iter_mut().zip(pairs) {
            *owner = if own == NOBODY { other.min(*owner) } else { own };
        }
    }
}

/// Gives the texels that have no owner the colour of a near one that has, so that coarser copies of the image take in
/// nothing foreign.
fn fill(texels: &mut [Texel], owners: &[u32], width: usize) {
    let mut distances: Vec<u32> = owners.iter().map(|&owner| if owner == NOBODY { u32::MAX - 1 } else { 0 }).collect();
    let mut offer = |texel: usize, from: [usize; 2]| {
        for from in from {
            if distances[from] + 1 < distances[texel] {
                (distances[texel], texels[texel]) = (distances[from] + 1, texels[from]);
            }
        }
    };
    let height = owners.len() / width;
    for y in 0..height {
        for x in (0..width).filter(|x| owners[y * width + x] == NOBODY) {
            offer(y * width + x, [y * width + x.saturating_sub(1), y.saturating_sub(1) * width + x]);
        }
    }
    for y in (0..height).rev() {
        for x in (0..width).rev().filter(|x| owners[y * width + x] == NOBODY) {
            offer(y * width + x, [y * width + (x + 1).min(width - 1), (y + 1).min(height - 1) * width + x]);
        }
    }
}
