//! What every importer produces. Space is glTF's: metres, Y up, +Z forward, right-handed.

use posec_kernels::{Binding, JointId, Transform};

use crate::avatar::Avatar;
use crate::import::Space;
pub use crate::mesh::{Mesh, Morph};
use crate::rest::RestSource;

/// A character or a set of takes.
#[derive(Clone, Debug)]
pub struct Asset {
    pub skeleton: Skeleton,
    pub clips: Vec<Clip>,
    pub meshes: Vec<Mesh>,
    /// The skins of a file that was exported without its meshes. They still tell the pose that it was bound in.
    pub bare_skins: Vec<Vec<Binding>>,
    pub kind: Kind,
    pub avatar: Avatar,
    /// The unit and the axes that its file's numbers were converted from.
    pub file_space: Space,
    /// The turn about Y, after that conversion, that was taken out of its top joints to make it face +Z.
    pub file_heading: f32,
    /// The height at which it stands in its file, if that is far below the origin, or else zero. A script raises it by as much.
    pub file_floor: f32,
    pub rest_source: RestSource,
    /// For each clip, its file's name without the extension. Empty if it was not imported.
    pub clip_files: Vec<String>,
    /// What was mended or skipped on the way in, as sentences for the user.
    pub warnings: Vec<String>,
}

/// What an asset's clips move. All but a body have a skeleton of one joint, which stays still.
#[derive(Clone, Debug, Default)]
pub enum Kind {
    #[default]
    Body,
    /// Only curves, such as a face take's. They play on any skeleton.
    Curves,
    /// The stepped curve [`SPRITE`], whose value is an index into the sheet's cells.
    Flipbook(Sheet),
}

/// The name of a flipbook's curve.
pub const SPRITE: &str = "sprite";

/// A picture that holds a flipbook's frames.
#[derive(Clone, Debug)]
pub struct Sheet {
    pub width: u32,
    /// In sRGB with straight alpha, row by row from the top.
    pub pixels: Vec<[u8; 4]>,
    /// At least one, each within the picture.
    pub cells: Vec<Cell>,
}

/// One frame of a flipbook, in pixels.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Cell {
    /// Its top left corner in the sheet, and its size there.
    pub at: [u32; 2],
    pub size: [u32; 2],
    /// Where that lies in the whole frame, and the size of that, if its empty edges were trimmed.
    pub offset: [u32; 2],
    pub whole: [u32; 2],
}

/// Joints with unique names, in depth-first order, so parents come before their children.
#[derive(Clone, Debug)]
pub struct Skeleton {
    pub joints: Vec<Joint>,
}

#[derive(Clone, Debug)]
pub struct Joint {
    pub name: String,
    pub parent: Option<JointId>,
    /// Relative to the parent.
    pub rest: Transform,
}

/// An animation's keys as they were authored. A joint without a track stays at rest.
#[derive(Clone, Debug)]
pub struct Clip {
    /// Unique in its asset.
    pub name: String,
    /// In seconds.
    pub duration: f32,
    /// At most one for each joint.
    pub tracks: Vec<Track>,
    /// No two have the same name, in any letter case.
    pub curves: Vec<Curve>,
}

/// A number that changes over a clip. It drives every morph of its name, in any letter case.
#[derive(Clone, Debug)]
pub struct Curve {
    pub name: String,
    pub keys: Keys<1>,
}

#[derive(Clone, Debug)]
pub struct Track {
    pub joint: JointId,
    pub position: Option<Keys<3>>,
    /// A key need not be of unit length; [`Keys::sample`] gives one that is.
    pub rotation: Option<Keys<4>>,
    pub scale: Option<Keys<3>>,
}

/// One channel's keys: at least one, in order of time.
#[derive(Clone, Debug)]
pub struct Keys<const N: usize> {
    pub interpolation: Interpolation,
    pub times: Vec<f32>,
    /// One for each time; for `Cubic`, three: in-tangent, value, out-tangent.
    pub values: Vec<[f32; N]>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Interpolation {
    Step,
    Linear,
    Cubic,
}

impl Asset {
    /// A body with no clips and no meshes.
    pub fn new(skeleton: Skeleton) -> Self {
        Self {
            skeleton,
            clips: Vec::new(),
            meshes: Vec::new(),
            bare_skins: Vec::new(),
            kind: Kind::Body,
            avatar: Avatar::default(),
            file_space: Space::OURS,
            file_heading: 0.0,
            file_floor: 0.0,
            rest_source: RestSource::Saved,
            clip_files: Vec::new(),
            warnings: Vec::new(),
        }
    }

    /// The bindings of each mesh and of each bare skin.
    pub(crate) fn skins(&self) -> impl Iterator<Item = &Vec<Binding>> {
        self.meshes.iter().map(|mesh| &mesh.bindings).chain(&self.bare_skins)
    }

    pub(crate) fn bindings_mut(&mut self) -> impl Iterator<Item = &mut Binding> {
        self.meshes.iter_mut().map(|mesh| &mut mesh.bindings).chain(&mut self.bare_skins).flatten()
    }

    /// The clip of that exact name.
    pub fn clip(&self, name: &str) -> Option<&Clip> {
        self.clips.iter().find(|clip| clip.name == name)
    }
}

impl Skeleton {
    /// Every joint's index, in order.
    pub fn ids(&self) -> impl DoubleEndedIterator<Item = JointId> + use<> {
        (0..self.joints.len() as u16).map(JointId)
    }

    /// `joint`, then its parent, and so on up.
    pub fn lineage(&self, joint: JointId) -> impl Iterator<Item = JointId> {
        std::iter::successors(Some(joint), |id| self.joints[id.index()].parent)
    }

    /// For each joint, whether it is one of `tops` or hangs below one.
    pub fn below(&self, tops: &[JointId]) -> Vec<bool> {
        let mut below = vec![false; self.joints.len()];
        tops.iter().for_each(|top| below[top.index()] = true);
        for (index, joint) in self.joints.iter().enumerate() {
            below[index] |= joint.parent.is_some_and(|parent| below[parent.index()]);
        }
        below
    }

    /// For each joint, whether it is one of `tips` or has one below it.
    pub(crate) fn above(&self, tips: impl IntoIterator<Item = JointId>) -> Vec<bool> {
        let mut above = vec![false; self.joints.len()];
        tips.into_iter().for_each(|tip| above[tip.index()] = true);
        for (index, joint) in self.joints.iter().enumerate().rev() {
            if let Some(parent) = joint.parent {
                above[parent.index()] |= above[index];
            }
        }
        above
    }

    /// The joint of that exact name.
    pub fn find(&self, name: &str) -> Option<JointId> {
        self.ids().find(|id| self.joints[id.index()].name == name)
    }
}

impl Track {
    /// A track with no channels yet.
    pub fn new(joint: JointId) -> Self {
        Self { joint, position: None, rotation: None, scale: None }
    }
}
