//! Paints meshes only if the job's cache does not have their textures already.

use std::hash::{DefaultHasher, Hash, Hasher};
use std::sync::Arc;

use rustc_hash::FxHashSet;

use super::Paints;
use crate::base::diag::Result;
use crate::base::job::Job;
use crate::base::limits::Limit;
use crate::body::site::Site;
use crate::body::texture::{Mapping, Texture};
use crate::body::{Face, Mesh, Part};

/// How sharp a draft's textures are. They have a twenty-fifth of the texels.
const DRAFT_SHARPNESS: f32 = 0.2;

/// What painting made of each mesh.
struct Painted(Vec<(Vec<Part>, Vec<Option<Mapping>>)>);

impl Paints {
    /// Gives the `meshes` that have sites their textures, and takes the sites away.
    pub fn paint(&self, mut meshes: Vec<&mut Mesh>, job: &Job) -> Result<()> {
        let Some(cache) = job.cache() else { return self.apply(meshes, 1.0, job) };
        meshes.retain(|mesh| !mesh.sites.is_empty());
        let fingerprint = self.fingerprint(&meshes, job);
        let key = |sharpness: f32| fingerprint ^ u64::from(sharpness.to_bits());
        let is_rough = cache.find::<Painted>(key(1.0)).is_none() && job.settles_for_draft();
        let sharpness = if is_rough { DRAFT_SHARPNESS } else { 1.0 };
        if let Some(known) = cache.find::<Painted>(key(sharpness)) {
            for (mesh, (parts, mappings)) in meshes.into_iter().zip(known.0.clone()) {
                (mesh.parts, mesh.mappings, mesh.sites) = (parts, mappings, Vec::new());
            }
            return Ok(());
        }
        self.apply(meshes.iter_mut().map(|mesh| &mut **mesh).collect(), sharpness, job)?;
        let painted = Painted(meshes.iter().map(|mesh| (mesh.parts.clone(), mesh.mappings.clone())).collect());
        cache.keep(key(sharpness), painted.bytes(), Arc::new(painted));
        Ok(())
    }

    /// A hash of all that decides the textures. Where the points are posed does not.
    fn fingerprint(&self, meshes: &[&mut Mesh], job: &Job) -> u64 {
        let hasher = &mut DefaultHasher::new();
        (job.limits.get(Limit::Texels), self.is_shaded, bytemuck::cast_slice::<_, u8>(&self.sizes)).hash(hasher);
        for layer in &self.layers.all {
            (layer.fingerprint, layer.below, [layer.start, layer.length, layer.scale].map(f64::to_bits)).hash(hasher);
            layer.inward.to_cols_array().map(f64::to_bits).hash(hasher);
        }
        for mesh in meshes {
            (mesh.points.len(), mesh.sites.len(), bytemuck::cast_slice::<_, u8>(&mesh.colors)).hash(hasher);
            mesh.parts.iter().for_each(|part| (part.material.key(), part.surface, &part.faces).hash(hasher));
            for &Site { piece, layer, rest, way, around, across, out, melts } in &mesh.sites {
                let place = [rest.x, rest.y, rest.z, way, around.x, around.y, out].map(f32::to_bits);
                (piece, layer, place, across.map(f32::to_bits), melts).hash(hasher);
            }
        }
        hasher.finish()
    }
}

impl Painted {
    fn bytes(&self) -> usize {
        let (mut seen, mut bytes) = (FxHashSet::default(), 0);
        for (parts, mappings) in &self.0 {
            bytes += parts.iter().map(|part| size_of_val(&part.faces[..])).sum::<usize>();
            for Mapping { texture, coords, faces, backs } in mappings.iter().flatten() {
                bytes += size_of_val(&coords[..]) + (faces.len() + backs.len()) * size_of::<Face>();
                if seen.insert(Arc::as_ptr(texture)) {
                    let Texture { color, shine, glow, normal, .. } = &**texture;
                    let images = [shine, glow, normal].into_iter().flatten().chain([color]);
                    bytes += images.map(|image| image.levels.len()).sum::<usize>();
                }
            }
        }
        bytes
    }
}
