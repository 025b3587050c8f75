//! What lets any clip play on any body: retargets, databases and assemblies.

use super::{ClipId, FunctionId};
use crate::Span;
use crate::ast::Name;

/// Each pair here is the source's, then the target's.
#[derive(Debug)]
pub struct Retarget {
    pub span: Span,
    pub skeletons: [usize; 2],
    /// Whether the script shows that the two share a hierarchy.
    pub by_names: bool,
    /// Whether it has an option that is only for chains.
    pub by_chains: bool,
    /// The mode of every real bone that has no other.
    pub translation: Translation,
    /// Bones' modes. Each bone is a name, or a `bone` or `chain` of the target.
    pub modes: Vec<(Result<String, FunctionId>, Translation)>,
    /// Corrections to bones, which are given as those of `modes` are.
    pub offsets: Vec<(Result<String, FunctionId>, BoneOffset)>,
    /// A take and a time, to stand in for the rest pose.
    pub rests: [Option<(u32, f32)>; 2],
    pub at_load: Option<bool>,
    pub ik: bool,
}

/// Along or about the model's axes.
#[derive(Clone, Copy, Debug)]
pub enum BoneOffset {
    /// In metres.
    Move([f32; 3]),
    /// A yaw, a pitch and a roll, in radians.
    Turn([f32; 3]),
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Translation {
    Skeleton,
    Animation,
    AnimationScaled,
    OrientAndScale,
}

/// The names of a database's costs.
pub const COSTS: [&str; 5] = ["stance", "velocity", "acceleration", "facing", "trajectory"];

#[derive(Debug)]
pub struct Database {
    pub name: Name,
    /// Its own copies, and their mirrors.
    pub clips: Vec<ClipId>,
    /// Each is a bone's name, in an asset or in a skeleton. With none, they are the feet.
    pub bones: Vec<(Name, bool)>,
    /// In frames.
    pub history: u32,
    /// In seconds.
    pub trajectory: f32,
    /// In the order of [`COSTS`].
    pub costs: [f32; 5],
    /// The windows on its clips. A frame has a bit for each.
    pub tags: Vec<u32>,
}

#[derive(Debug)]
pub struct Assembly {
    pub name: String,
    /// An index into the program's graphs, as each piece's is.
    pub base: usize,
    pub pieces: Vec<Piece>,
}

#[derive(Debug)]
pub struct Piece {
    pub graph: usize,
    /// Where its assembly names it.
    pub span: Span,
    /// For a prop: the socket that it is at, and perhaps its own that it is held by.
    pub sockets: Option<(String, Option<String>)>,
}

#[derive(Debug)]
pub struct Ragdoll {
    pub name: Name,
    /// An index into the program's skeletons.
    pub skeleton: usize,
    pub edits: posec_package::ragdoll::Edits,
}
