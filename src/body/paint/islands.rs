//! Finds the painted pieces in finished meshes, and those among them that can share their texels.

use glam::Vec3;
use rustc_hash::FxHashMap;

use crate::base::renumber::Renumbering;
use crate::base::sets::Sets;
use crate::body::site::Site;
use crate::body::{Face, Mesh, Surface};
use crate::language::rig::{Color, Material};

/// The most islands of one piece and one count of faces that are compared with a new one.
const MOST_KINDS: usize = 16;

/// Faces that hang together, with their own numbering of points.
pub struct Island {
    pub sites: Vec<Site>,
    pub normals: Vec<Vec3>,
    /// The share of its colour that each point loses in a crease. Empty if none does.
    pub shades: Vec<f32>,
    /// Empty if the materials have the colour.
    pub colors: Vec<Color>,
    pub faces: Vec<Face>,
    /// For each face.
    pub looks: Vec<(Material, Surface)>,
    /// Each place where it stands: a mesh, and for each face its part and its index there.
    pub copies: Vec<(usize, Vec<(usize, usize)>)>,
}

pub fn islands(meshes: &[&mut Mesh]) -> Vec<Island> {
    let (mut islands, mut kinds) = (Vec::<Island>::new(), FxHashMap::<_, Vec<usize>>::default());
    for (index, mesh) in meshes.iter().enumerate().filter(|(_, mesh)| !mesh.sites.is_empty()) {
        let face = |(part, face): (usize, usize)| mesh.parts[part].faces[face];
        let parts = mesh.parts.iter().enumerate().filter(|(_, part)| part.surface != Surface::Lines);
        let all = parts.flat_map(|(index, part)| (0..part.faces.len()).map(move |face| (index, face)));
        let painted = all.filter(|&place| mesh.sites.get(face(place).0[0] as usize).is_some_and(|site| site.piece > 0));
        let mut sets = Sets::new(mesh.points.len());
        for Face([first, others @ ..]) in painted.clone().map(face) {
            others.into_iter().for_each(|other| sets.join(first as usize, other as usize));
        }
        for members in sets.groups(painted, |place| face(place).0[0] as usize) {
            let mut island = Island::new(mesh, &members);
            let kinds = kinds.entry((island.sites[0].piece, members.len())).or_default();
            match kinds.iter().take(MOST_KINDS).find(|&&kind| islands[kind].is_like(&island)) {
                Some(&kind) => islands[kind].copies.push((index, members)),
                None => {
                    kinds.push(islands.len());
                    island.normals = Face::normals(&island.faces, &island.points());
                    island.copies.push((index, members));
                    islands.push(island);
                }
            }
        }
    }
    islands
}

impl Island {
    fn new(mesh: &Mesh, members: &[(usize, usize)]) -> Self {
        let mut numbers = Renumbering::default();
        let mut number = |point: u32| numbers.index(point);
        let faces = members.iter().map(|&(part, face)| Face(mesh.parts[part].faces[face].0.map(&mut number))).collect();
        Self {
            sites: numbers.pick(&mesh.sites),
            normals: Vec::new(),
            shades: Vec::new(),
            colors: numbers.pick(&mesh.colors),
            faces,
            looks: members.iter().map(|&(part, _)| (mesh.parts[part].material, mesh.parts[part].surface)).collect(),
            copies: Vec::new(),
        }
    }

    /// Its points in rest space.
    pub fn points(&self) -> Vec<Vec3> {
        self.sites.iter().map(|site| site.rest).collect()
    }

    /// Whether another island of the same piece has the same faces at the same places.
    fn is_like(&self, other: &Self) -> bool {
        let extent = self.sites.iter().map(|site| site.rest.distance(self.sites[0].rest)).fold(0.0, f32::max);
        self.faces == other.faces
            && self.sites.iter().zip(&other.sites).all(|(a, b)| a.rest.distance(b.rest) <= 1e-3 * extent)
    }
}
