//! What the checker and the compiler know of a program's assets. Whoever reads the files fills it.

use posec_package::avatar::AvatarRig;
use rustc_hash::FxHashMap;

use crate::{Packing, Span};

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct AssetId(pub u32);

#[derive(Debug)]
pub struct Catalog {
    pub assets: Vec<AssetInfo>,
    /// The asset that each path in the scripts names. One that failed to load is missing, and has
    /// been reported.
    pub paths: FxHashMap<Span, AssetId>,
    /// A name with each word that names a side changed for the other, by the rule that pairs joints.
    pub mirrored_name: fn(&str) -> String,
}

impl Default for Catalog {
    fn default() -> Self {
        Self { assets: Vec::new(), paths: FxHashMap::default(), mirrored_name: str::to_owned }
    }
}

impl Catalog {
    pub fn asset(&self, id: AssetId) -> &AssetInfo {
        &self.assets[id.0 as usize]
    }
}

#[derive(Debug)]
pub struct AssetInfo {
    /// What messages call it: the first name that a script gave it.
    pub name: String,
    /// Where a script first names its file.
    pub span: Span,
    /// Depth first, so that a joint's descendants follow it. Once the program is checked, its virtual
    /// bones are added at the end.
    pub joints: Vec<JointInfo>,
    /// How many are the asset's own.
    pub real_joints: usize,
    pub clips: Vec<ClipInfo>,
    /// Whether any joint rests at a scale other than one.
    pub scaled: bool,
    pub kind: AssetKind,
    /// The names of its clips' curves, and of its avatar's.
    pub curves: Vec<String>,
    /// Its meshes' morphs, with their weights at rest.
    pub morphs: Vec<(String, f32)>,
    /// Empty unless it is a VRM.
    pub avatar: AvatarRig,
    pub packing: Packing,
    /// The chains that are recognised in it. They are looked for only if the program has an interaction.
    pub chains: Vec<(String, Vec<u32>)>,
}

/// What an asset's clips move.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum AssetKind {
    Body,
    /// Curves alone, so its clips are additive, and play on any skeleton.
    Curves,
    /// One stepped curve.
    Flipbook,
}

#[derive(Clone, Debug)]
pub struct JointInfo {
    pub name: String,
    pub parent: Option<u32>,
    /// At rest, relative to the parent, as are the next two.
    pub position: [f32; 3],
    pub rotation: [f32; 4],
    pub scale: [f32; 3],
}

#[derive(Clone, Debug)]
pub struct ClipInfo {
    pub name: String,
    /// In seconds.
    pub duration: f32,
    /// The time of its first key, which some tools put at frame 1.
    pub first_key: f32,
    /// Whether it ever sets a scale other than one.
    pub scaled: bool,
}
