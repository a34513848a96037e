//! The JSON and the binary buffer of a `.glb` file, as they grow.

use std::collections::BTreeSet;
use std::hash::BuildHasher;

use bytemuck::Pod;
use glam::{DQuat, DVec3};
use rustc_hash::{FxBuildHasher, FxHashMap};
use serde::Serialize;
use serde_json::{Value, json};

use crate::base::diag::{Diagnostic, Result};
use crate::base::space::Transform;
use crate::output::export::image;
use crate::scene::Image;

/// A node. A field at its default is left out.
#[derive(Default, Serialize)]
pub struct Node {
    pub name: String,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub translation: Option<[f32; 3]>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub rotation: Option<[f32; 4]>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub scale: Option<[f32; 3]>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub mesh: Option<usize>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub skin: Option<usize>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub camera: Option<usize>,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub children: Vec<usize>,
}

impl Node {
    pub fn new(name: String, Transform { translation, rotation, scale }: Transform) -> Self {
        Self {
            name,
            translation: (translation != DVec3::ZERO).then(|| translation.as_vec3().to_array()),
            rotation: (rotation != DQuat::IDENTITY).then(|| rotation.normalize().as_quat().to_array()),
            scale: (scale != DVec3::ONE).then(|| scale.as_vec3().to_array()),
            ..Self::default()
        }
    }
}

/// What an accessor's items are for.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub enum Usage {
    Positions,
    Attribute,
    /// An attribute of whole numbers that stand for 0 to 1.
    Shares,
    Indices,
    Times,
    Data,
}

/// A type of number that an accessor can hold.
pub trait Component: Pod + Into<f64> {
    const CODE: u32;
}

impl Component for u8 {
    const CODE: u32 = 5121;
}

impl Component for u16 {
    const CODE: u32 = 5123;
}

impl Component for u32 {
    const CODE: u32 = 5125;
}

impl Component for f32 {
    const CODE: u32 = 5126;
}

const VERTEX_BUFFER: u32 = 34962;
const INDEX_BUFFER: u32 = 34963;

#[derive(Default, Serialize)]
pub struct Animation {
    pub name: String,
    pub channels: Vec<Channel>,
    pub samplers: Vec<Sampler>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub extras: Option<Value>,
}

#[derive(Serialize)]
pub struct Channel {
    pub sampler: usize,
    pub target: Target,
}

#[derive(Serialize)]
pub struct Target {
    pub node: usize,
    pub path: &'static str,
}

#[derive(Serialize)]
pub struct Sampler {
    pub input: usize,
    pub output: usize,
}

#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
struct Accessor {
    buffer_view: usize,
    component_type: u32,
    count: usize,
    r#type: &'static str,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    min: Vec<f64>,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    max: Vec<f64>,
    #[serde(skip_serializing_if = "std::ops::Not::not")]
    normalized: bool,
}

#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
struct View {
    buffer: usize,
    byte_offset: usize,
    byte_length: usize,
    #[serde(skip_serializing_if = "Option::is_none")]
    target: Option<u32>,
}

/// glTF allows no empty list.
#[derive(Default, Serialize)]
#[serde(rename_all = "camelCase")]
pub struct Document {
    asset: Value,
    scene: usize,
    scenes: [Value; 1],
    pub nodes: Vec<Node>,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub meshes: Vec<Value>,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub materials: Vec<Value>,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    textures: Vec<Value>,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    images: Vec<Value>,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub skins: Vec<Value>,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub cameras: Vec<Value>,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub animations: Vec<Animation>,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    accessors: Vec<Accessor>,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    buffer_views: Vec<View>,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    buffers: Vec<Value>,
    #[serde(skip_serializing_if = "BTreeSet::is_empty")]
    pub extensions_used: BTreeSet<&'static str>,
    #[serde(skip)]
    roots: Vec<usize>,
    #[serde(skip)]
    buffer: Vec<u8>,
    /// The accessors, by a hash of what they hold.
    #[serde(skip)]
    known: FxHashMap<(Usage, u32, usize, u64), usize>,
}

/// Adds an item to a list, and returns its index there.
pub fn push<T>(list: &mut Vec<T>, item: T) -> usize {
    list.push(item);
    list.len() - 1
}

impl Document {
    pub fn node(&mut self, parent: Option<usize>, node: Node) -> usize {
        let index = self.nodes.len();
        self.nodes.push(node);
        parent.map_or(&mut self.roots, |parent| &mut self.nodes[parent].children).push(index);
        index
    }

    /// Adds items to the buffer, and an accessor for them, unless it has the very same already. There must be at least one.
    pub fn accessor<C: Component, const N: usize>(
        &mut self,
        usage: Usage,
        items: impl IntoIterator<Item = [C; N]>,
    ) -> usize {
        let start = self.buffer.len();
        let bounded = matches!(usage, Usage::Positions | Usage::Times);
        let (mut min, mut max) = ([f64::INFINITY; N], [f64::NEG_INFINITY; N]);
        for item in items {
            self.buffer.extend_from_slice(bytemuck::cast_slice(&item));
            if bounded {
                min = std::array::from_fn(|axis| min[axis].min(item[axis].into()));
                max = std::array::from_fn(|axis| max[axis].max(item[axis].into()));
            }
        }
        let length = self.buffer.len() - start;
        if cfg!(target_endian = "big") {
            self.buffer[start..].chunks_mut(size_of::<C>()).for_each(<[u8]>::reverse);
        }
        let key = (usage, C::CODE, N, FxBuildHasher.hash_one(&self.buffer[start..]));
        if let Some(&known) = self.known.get(&key) {
            let View { byte_offset, byte_length, .. } = self.buffer_views[self.accessors[known].buffer_view];
            if self.buffer[byte_offset..][..byte_length] == self.buffer[start..] {
                self.buffer.truncate(start);
                return known;
            }
        }
        self.known.insert(key, self.accessors.len());
        let target = match usage {
            Usage::Positions | Usage::Attribute | Usage::Shares => Some(VERTEX_BUFFER),
            Usage::Indices => Some(INDEX_BUFFER),
            Usage::Times | Usage::Data => None,
        };
        let [min, max] = [min, max].map(|corner| if bounded { corner.to_vec() } else { Vec::new() });
        let accessor = Accessor {
            buffer_view: self.view(start, target),
            component_type: C::CODE,
            count: length / size_of::<[C; N]>(),
            r#type: ["SCALAR", "VEC2", "VEC3", "VEC4"].get(N - 1).unwrap_or(&"MAT4"),
            min,
            max,
            normalized: usage == Usage::Shares,
        };
        push(&mut self.accessors, accessor)
    }

    /// Adds an image to the buffer, and gives the index of a texture that shows it.
    pub fn texture(&mut self, name: &str, image: &Image) -> Result<usize> {
        let ((kind, bytes), start) = (image::file(image)?, self.buffer.len());
        self.buffer.extend(bytes);
        let view = self.view(start, None);
        let source = push(&mut self.images, json!({ "name": name, "bufferView": view, "mimeType": kind }));
        Ok(push(&mut self.textures, json!({ "source": source })))
    }

    /// Adds a view of the buffer from `start` to its end.
    fn view(&mut self, start: usize, target: Option<u32>) -> usize {
        let view = View { buffer: 0, byte_offset: start, byte_length: self.buffer.len() - start, target };
        self.buffer.resize(self.buffer.len().next_multiple_of(4), 0);
        push(&mut self.buffer_views, view)
    }

    /// The file, with one scene that holds every root.
    pub fn finish(mut self, name: &str, extras: Value) -> Result<Vec<u8>> {
        self.asset = json!({ "version": "2.0", "generator": "Undula" });
        self.scenes = [json!({ "name": name, "nodes": self.roots, "extras": extras })];
        self.buffers.extend((!self.buffer.is_empty()).then(|| json!({ "byteLength": self.buffer.len() })));
        let mut text = serde_json::to_vec(&self).map_err(|error| Diagnostic::error(error.to_string()))?;
        text.resize(text.len().next_multiple_of(4), b' ');
        container(&[(b"JSON", &text), (b"BIN\0", &self.buffer)])
    }
}

/// The header, and each chunk that is not empty.
fn container(chunks: &[(&[u8; 4], &[u8])]) -> Result<Vec<u8>> {
    let chunks = || chunks.iter().filter(|(_, bytes)| !bytes.is_empty());
    let length = 12 + chunks().map(|(_, bytes)| 8 + bytes.len()).sum::<usize>();
    let stated = u32::try_from(length).map_err(|_| {
        Diagnostic::error("the world is past the 4 GiB that a .glb file can hold").hint("use fewer iterations")
    })?;
    let mut out = Vec::with_capacity(length);
    out.extend([*b"glTF", 2u32.to_le_bytes(), stated.to_le_bytes()].as_flattened());
    for (kind, bytes) in chunks() {
        out.extend([(bytes.len() as u32).to_le_bytes(), **kind].as_flattened());
        out.extend_from_slice(bytes);
    }
    Ok(out)
}
