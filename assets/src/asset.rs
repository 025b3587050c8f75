//! What every importer produces. Space is glTF's: metres, Y up, +Z forward, right-handed.

use posec_kernels::{Binding, JointId, Transform};

/// A character or a set of takes.
#[derive(Clone, Debug)]
pub struct Asset {
    pub skeleton: Skeleton,
    pub clips: Vec<Clip>,
    pub meshes: Vec<Mesh>,
    pub kind: Kind,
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

/// Skinned triangles of one colour. A rigid mesh is one whose vertices all follow a single binding.
#[derive(Clone, Debug)]
pub struct Mesh {
    pub name: String,
    pub bindings: Vec<Binding>,
    pub positions: Vec<[f32; 3]>,
    pub normals: Vec<[f32; 3]>,
    /// For each vertex, indices into `bindings`.
    pub influences: Vec<[u16; 4]>,
    /// For each vertex, the weights of its influences, which sum to one.
    pub weights: Vec<[f32; 4]>,
    /// Counter-clockwise seen from outside.
    pub triangles: Vec<[u32; 3]>,
    /// Linear RGB.
    pub color: [f32; 3],
    pub morphs: Vec<Morph>,
}

/// A vertex's `most` heaviest influences, heaviest first, with weights that sum to one. The rest are zeros. Of equals,
/// the lower index comes first.
pub fn heaviest(influences: [u16; 4], weights: [f32; 4], most: usize) -> ([u16; 4], [f32; 4]) {
    let mut pulls: [_; 4] = std::array::from_fn(|slot| (influences[slot], weights[slot]));
    pulls.sort_by(|a, b| b.1.total_cmp(&a.1).then(a.0.cmp(&b.0)));
    pulls
        .iter_mut()
        .enumerate()
        .filter(|(slot, pull)| *slot >= most || pull.1 <= 0.0)
        .for_each(|it| *it.1 = (0, 0.0));
    let sum: f32 = pulls.iter().map(|pull| pull.1).sum();
    (pulls.map(|pull| pull.0), pulls.map(|pull| pull.1 / sum))
}

/// A shape that a mesh moves towards, before it is skinned.
#[derive(Clone, Debug)]
pub struct Morph {
    pub name: String,
    /// Its weight where no clip gives one.
    pub rest: f32,
    /// Each vertex that it moves, with what it adds to the position and to the normal at a weight of one.
    pub moves: Vec<(u32, [f32; 3], [f32; 3])>,
}

impl Asset {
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
    pub(crate) fn lineage(&self, joint: JointId) -> impl Iterator<Item = JointId> {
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
