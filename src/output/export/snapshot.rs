//! The file formats that hold one moment of a scene.

use super::files::Files;
use super::obj;
use crate::base::diag::Result;
use crate::base::job::Job;
use crate::output::solid::{Print, Solid};
use crate::scene::{Form, Scene};

/// A kind of file that holds one moment.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Snapshot {
    /// A [`Solid`] as binary STL.
    Stl,
    /// The posed meshes as they are, as Wavefront OBJ.
    Obj,
}

impl Snapshot {
    /// Every format.
    pub const ALL: [Self; 2] = [Self::Stl, Self::Obj];

    /// The form of scene to build for them. Tubes that bend by bones have the most sides, and no clock is nudged.
    pub const FORM: Form = Form { bones: true, one_loop: false };

    /// Its extension, in lower case and without the dot.
    pub fn extension(self) -> &'static str {
        match self {
            Self::Stl => "stl",
            Self::Obj => "obj",
        }
    }

    /// Its `Content-Type`.
    pub fn media_type(self) -> &'static str {
        match self {
            Self::Stl => "model/stl",
            Self::Obj => "model/obj",
        }
    }

    /// A few words for a menu.
    pub fn label(self) -> &'static str {
        match self {
            Self::Stl => "This moment, to print",
            Self::Obj => "This moment, as a mesh",
        }
    }

    /// Writes `scene` as it is `time` seconds in. `name` is that of the file; with none, it needs no others beside it.
    pub fn write(self, scene: &Scene, time: f64, print: Print, name: Option<&str>, job: &Job) -> Result<Files> {
        match self {
            Self::Stl => Ok(Files { bytes: Solid::new(scene, time, print, job)?.stl(), beside: Vec::new() }),
            Self::Obj => obj::write(scene, time, name, job),
        }
    }
}
