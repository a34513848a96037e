//! Puts patches, swept tubes and sheets together as one mesh, with what each point needs.

use glam::{DVec2, DVec3, Vec3};
use rayon::prelude::*;

use super::budget::Budget;
use super::chain::Chain;
use super::grain::Grain;
use super::member::{Member, Stub};
use super::patch::{Patch, Share};
use super::plan::Plan;
use super::refold::Refolding;
use super::ring::Ring;
use super::row::Row;
use super::shape::FusedMesh;
use super::sweep::{Ruler, sides_at};
use super::web::{Slab, Web};
use super::weights::{by_halves, strongest};
use super::{Place, finish, junctions};
use crate::base::diag::Result;
use crate::base::space::Bounds;
use crate::body::tube::band;
use crate::body::{Face, Influence, Part, Surface, Weight};
use crate::language::rig::{Color, JointId, Material};
use rustc_hash::FxHashMap;

/// No junction takes fewer probes than this for each of its members.
const PROBES_PER_MEMBER: u64 = 5_000;
/// Junctions that are meshed between two forecasts of the work.
const JUNCTIONS_AT_ONCE: usize = 64;

/// What a point lies on.
#[derive(Clone, Copy)]
enum Source<'a> {
    Chain(&'a Chain),
    Web(&'a Web),
}

impl<'a> Source<'a> {
    fn of(member: &Member<'a>) -> Self {
        match member {
            Member::Stub(stub) => Self::Chain(stub.chain),
            Member::Web(slab) => Self::Web(&slab.web),
        }
    }

    fn bones(self, place: DVec2) -> Vec<(Influence, f64)> {
        match self {
            Self::Chain(chain) => chain.binding.bones(place.x).to_vec(),
            Self::Web(web) => web.bones(place).collect(),
        }
    }

    fn material(self, place: DVec2) -> Material {
        match self {
            Self::Chain(chain) => Material { blend: None, ..chain.step(place.x).material },
            Self::Web(web) => web.plan.material,
        }
    }

    fn place(self, place: DVec2) -> Place {
        match self {
            Self::Chain(chain) => {
                let (step, Row { steps, end, .. }) = (chain.step(place.x).id, &chain.row);
                Place { step, is_last: end.is_none() && step == steps[steps.len() - 1].id, web: None }
            }
            Self::Web(web) => {
                Place { step: web.step(place).id, is_last: false, web: Some((web.plan.tilde, web.shares(place))) }
            }
        }
    }
}

/// A loop of points that a tube starts or ends at: its distance along the chain, its first point and their count.
type Loop = (f64, u32, u32);

/// A shape that is being made.
struct Assembly {
    refolding: Refolding,
    /// For the first joint of each row that turns on the tip of another, that one's joint.
    hosts: FxHashMap<JointId, JointId>,
    shape: FusedMesh,
    /// The index of each of its influences.
    bones: FxHashMap<Influence, u32>,
}

/// The closed skin of a plan's chains and thick webs.
pub(super) fn fused(plan: &Plan, budget: &Budget) -> Result<FusedMesh> {
    let chains: Vec<Chain> = plan.rows.par_iter().cloned().map(Chain::solid).collect();
    let slabs: Vec<Slab> = plan.webs.iter().cloned().map(Web::new).map(Slab::new).collect();
    let rings = || chains.iter().flat_map(|chain| &chain.rings);
    let as_drawn =
        |chain: &Chain, ring: &Ring| Ring { center: chain.step(ring.at).refold * ring.center, ..*ring }.bounds();
    let bounds = chains.iter().flat_map(|chain| chain.rings.iter().map(|ring| as_drawn(chain, ring)));
    let bounds = bounds.chain(slabs.iter().map(Slab::bounds));
    let size = bounds.fold(Bounds::EMPTY, Bounds::union).diagonal();
    let widths = rings().map(|ring| ring.wide()).chain(slabs.iter().map(|slab| slab.bounds().diagonal() / 8.0));
    let grain = Grain::new(size, widths.fold(0.0, f64::max), plan.detail);

    let junctions = junctions::find(&chains, &slabs, budget)?;
    let count: usize = junctions.iter().map(|junction| junction.stretches.len() + junction.webs.len()).sum();
    budget.foresee(count as u64 * PROBES_PER_MEMBER)?;
    let (mut patches, before) = (Vec::<Result<_>>::new(), budget.spent());
    for some in junctions.chunks(JUNCTIONS_AT_ONCE) {
        // The junctions to come are taken to cost at least half as much as those so far.
        let (done, left) = (patches.len() as u64, (junctions.len() - patches.len()) as u64);
        budget.foresee((budget.spent() - before) * left / (2 * done.max(1)))?;
        patches.par_extend(some.par_iter().map(|junction| {
            let stubs = junction.stretches.iter().map(|own| Member::Stub(Stub::new(&chains[own.chain], own)));
            let members: Vec<_> = stubs.chain(junction.webs.iter().map(|&web| Member::Web(&slabs[web]))).collect();
            Patch::new(&members, grain, budget).map(|patch| (members, patch))
        }));
    }

    let mut assembly = Assembly::new(plan);
    // For each chain, the loops at the two ends of each stretch that a patch covers.
    let mut covered: Vec<Vec<[Option<Loop>; 2]>> = vec![Vec::new(); chains.len()];
    for made in patches {
        let (members, patch) = made?;
        let first = assembly.add_patch(&patch, &members);
        let mut loops = vec![[None; 2]; members.len()];
        for opening in &patch.openings {
            let at = patch.carriers[opening.first as usize][0].place.x;
            loops[opening.member][opening.end] = Some((at, first + opening.first, opening.sides));
        }
        for (member, loops) in members.iter().zip(loops) {
            if let Member::Stub(stub) = member {
                covered[stub.stretch.chain].push(loops);
            }
        }
    }
    for (chain, covered) in chains.iter().zip(covered) {
        assembly.add_tubes(chain, covered, &grain);
        budget.admit(assembly.shape.mesh.points.len())?;
    }
    Ok(assembly.finished())
}

/// A web with no thickness.
pub(super) fn sheet(plan: &Plan, budget: &Budget) -> Result<FusedMesh> {
    let (mut assembly, web) = (Assembly::new(plan), Web::new(plan.webs[0].clone()));
    budget.admit((100.0 * plan.detail) as usize * web.panels())?;
    let (grid, source) = (web.grid(plan.detail.sqrt()), Source::Web(&web));
    // Ribs that start or end at one point share it.
    let (near, mut numbers) = (1e-6 * Bounds::of(grid.points.iter().copied()).diagonal(), Vec::new());
    for (index, (&place, &point)) in grid.places.iter().zip(&grid.points).enumerate() {
        if index == 0 || point.distance(grid.points[index - 1]) > near {
            assembly.add_point(point, web.plan.material.color, source.bones(place), source.place(place));
        }
        numbers.push(assembly.shape.mesh.points.len() as u32 - 1);
    }
    for cell in &grid.cells {
        let face = match cell.map(|corner| numbers[corner as usize]) {
            [a, b, c, d] if a == b && c == d => continue,
            [a, b, c, d] if a == b => Face::triangle(a, c, d),
            corners => Face(corners),
        };
        assembly.faces(web.plan.material, Surface::Sheet).push(face);
    }
    Ok(assembly.finished())
}

impl Assembly {
    fn new(plan: &Plan) -> Self {
        let hosts = plan.rows.iter().filter_map(|row| Some((row.steps[0].joint, row.steps[0].host?))).collect();
        Self { refolding: Refolding::new(plan), hosts, shape: FusedMesh::default(), bones: FxHashMap::default() }
    }

    fn add_point(
        &mut self,
        point: DVec3,
        color: Color,
        bones: impl IntoIterator<Item = (Influence, f64)>,
        place: Place,
    ) {
        let bones = strongest(bones);
        self.shape.mesh.points.push(self.refolding.point(point, &bones).as_vec3());
        self.shape.mesh.colors.push(color);
        let mut weight = Weight::on(0);
        for (index, (bone, share)) in bones.into_iter().enumerate() {
            weight.bones[index] = *self.bones.entry(bone).or_insert_with(|| {
                self.shape.influences.push(bone);
                self.shape.influences.len() as u32 - 1
            });
            weight.shares[index] = share;
        }
        self.shape.weights.push(weight);
        self.shape.places.push(place);
    }

    /// The faces with this material's finish. Glow has no colour for each point, so it parts colours too.
    fn faces(&mut self, material: Material, surface: Surface) -> &mut Vec<Face> {
        let look = |material: &Material| {
            (finish(material), (material.glow > 0.0).then(|| material.color.map(|part| (part * 4.0) as u32)))
        };
        let parts = &mut self.shape.mesh.parts;
        let index = parts.iter().position(|part| look(&part.material) == look(&material)).unwrap_or_else(|| {
            parts.push(Part { material, surface, faces: Vec::new() });
            parts.len() - 1
        });
        &mut parts[index].faces
    }

    /// Adds a patch, and gives the number of its first point.
    fn add_patch(&mut self, patch: &Patch, members: &[Member]) -> u32 {
        let (first, source) = (self.shape.mesh.points.len() as u32, |own: &Share| Source::of(&members[own.member]));
        let mut mains = Vec::with_capacity(patch.points.len());
        for ((&point, colors), carriers) in patch.points.iter().zip(&patch.colors).zip(&patch.carriers) {
            let tint = |own: &Share| Vec3::from(members[own.member].color(own.place)) * own.share as f32;
            let main = colors.iter().fold(colors[0], |best, own| if own.share > best.share { *own } else { best });
            // As a change from the main colour, so that one colour throughout stays exactly that.
            let base = Vec3::from(members[main.member].color(main.place));
            let color = base + colors.iter().map(|own| tint(own) - base * own.share as f32).sum::<Vec3>();
            let bones = carriers.iter().flat_map(|own| {
                source(own).bones(own.place).into_iter().map(|(bone, share)| (bone, share * own.share))
            });
            let mut bones: Vec<_> = bones.collect();
            by_halves(&mut bones, |joint| self.hosts.get(&joint).copied());
            let color = color.clamp(Vec3::ZERO, Vec3::ONE).to_array();
            self.add_point(point, color, bones, source(&main).place(main.place));
            mains.push(source(&main).material(main.place));
        }
        for corners in &patch.triangles {
            let [a, b, c] = corners.map(|corner| mains[corner as usize]);
            let face = Face::triangle(first + corners[0], first + corners[1], first + corners[2]);
            self.faces(if finish(&b) == finish(&c) { b } else { a }, Surface::Smooth).push(face);
        }
        first
    }

    /// Sweeps the parts of a chain that no patch covers.
    fn add_tubes(&mut self, chain: &Chain, mut covered: Vec<[Option<Loop>; 2]>, grain: &Grain) {
        let start = |loops: &[Option<Loop>; 2]| loops[0].map_or(f64::NEG_INFINITY, |own| own.0);
        covered.sort_by(|a, b| start(a).total_cmp(&start(b)));
        let [first, last] = chain.poles();
        let pole = |assembly: &mut Self, at: f64| assembly.add_ring(chain, at, 1);
        let mut ends = Vec::new();
        if covered.first().is_none_or(|loops| loops[0].is_some()) {
            ends.push(pole(self, first));
        }
        ends.extend(covered.iter().flatten().flatten());
        if covered.last().is_none_or(|loops| loops[1].is_some()) {
            ends.push(pole(self, last));
        }
        let ruler = Ruler::new(chain, grain);
        for &[mut from, to] in ends.as_chunks().0 {
            for at in ruler.places(chain, from.0, to.0).into_iter().map(Some).chain([None]) {
                let next = at.map_or(to, |at| self.add_ring(chain, at, sides_at(chain, at, grain)));
                let material = Source::Chain(chain).material(DVec2::splat(from.0.midpoint(next.0)));
                self.faces(material, Surface::Smooth).extend(band([from.1, next.1], [from.2, next.2]));
                from = next;
            }
        }
    }

    fn add_ring(&mut self, chain: &Chain, at: f64, sides: usize) -> Loop {
        let (first, ring) = (self.shape.mesh.points.len() as u32, chain.ring(at));
        for side in 0..sides {
            let point = if sides == 1 { ring.center } else { ring.point(ring.corner(side, sides)) };
            self.add_point(
                point,
                chain.color(at),
                chain.binding.bones(at),
                Source::Chain(chain).place(DVec2::splat(at)),
            );
        }
        (at, first, sides as u32)
    }

    /// A mesh of one colour has it in its materials.
    fn finished(mut self) -> FusedMesh {
        let mesh = &mut self.shape.mesh;
        if let Some(&color) = mesh.colors.first().filter(|first| mesh.colors.iter().all(|color| color == *first)) {
            mesh.colors.clear();
            mesh.parts.iter_mut().for_each(|part| part.material.color = color);
        }
        self.shape
    }
}
