//! The declarations that all of a program's graphs share.

use serde::{Deserialize, Serialize};

use super::Montage;

#[derive(Clone, Default, Serialize, Deserialize)]
pub struct ProgramTable {
    /// Every asset's clips, then the declared ones, whether or not any graph plays them.
    pub clips: Vec<ClipName>,
    pub enums: Vec<Enum>,
    pub curves: Vec<String>,
    /// The curve that takes the heaviest pose's value, and never blends.
    pub stepped_curve: Option<usize>,
    pub events: Vec<Event>,
    /// The library's event for the end of a montage.
    pub ended: Option<EventId>,
    pub windows: Vec<String>,
    pub tunes: Vec<Tune>,
    /// For each slot, its group. One montage at a time plays among the slots of a group.
    pub slot_groups: Vec<u32>,
    pub montages: Vec<Montage>,
    pub sections: Vec<String>,
    pub databases: Vec<String>,
    pub machines: Vec<Machine>,
    /// The names of the random choosers that remember their last draw.
    pub memories: Vec<String>,
    /// `knight.hero`, for each declaration whose name in these tables is a bare `hero`.
    pub long_names: Vec<String>,
    pub assemblies: Vec<Assembly>,
    pub platforms: Vec<Platform>,
}

#[derive(Clone, Serialize, Deserialize)]
pub struct ClipName {
    pub name: String,
    /// A digest of its name and its asset's.
    pub key: u64,
    pub duration: f32,
    pub kind: ClipKind,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum ClipKind {
    Full,
    Additive,
    /// Its rotations are added in model space.
    AdditiveInModel,
}

#[derive(Clone, Serialize, Deserialize)]
pub struct Enum {
    pub name: String,
    pub variants: Vec<String>,
    /// For an interface, each of its layers that can only be extended, and what that lacks.
    pub incomplete: Vec<(String, String)>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub struct EventId(pub u32);

#[derive(Clone, Serialize, Deserialize)]
pub struct Event {
    pub name: String,
    /// A clip lighter than this does not send it.
    pub min_weight: f32,
}

/// A value that a host can change while its program runs.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Tune {
    pub name: String,
    pub kind: TuneKind,
    pub default: f64,
    /// The least and the most that it can be.
    pub range: Option<[f64; 2]>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum TuneKind {
    Bool,
    Int,
    Float,
    Angle,
}

impl Tune {
    /// A value as it lies in memory.
    pub fn word(&self, value: f64) -> u32 {
        match self.kind {
            TuneKind::Bool | TuneKind::Int => value as i32 as u32,
            TuneKind::Float | TuneKind::Angle => (value as f32).to_bits(),
        }
    }

    /// The reverse of [`word`](Self::word).
    pub fn value(&self, word: u32) -> f64 {
        match self.kind {
            TuneKind::Bool | TuneKind::Int => (word as i32).into(),
            TuneKind::Float | TuneKind::Angle => f32::from_bits(word).into(),
        }
    }

    pub fn allows(&self, value: f64) -> bool {
        let [least, most] = match self.kind {
            TuneKind::Bool => [0.0, 1.0],
            TuneKind::Int => [i32::MIN, i32::MAX].map(f64::from),
            TuneKind::Float | TuneKind::Angle => [f32::MIN, f32::MAX].map(f64::from),
        };
        [[least, most]].iter().chain(&self.range).all(|it| (it[0]..=it[1]).contains(&value))
    }
}

#[derive(Clone, Serialize, Deserialize)]
pub struct Machine {
    pub name: String,
    pub states: Vec<String>,
}

#[derive(Clone, Serialize, Deserialize)]
pub struct Assembly {
    pub name: String,
    /// An index into the package's graphs, as each piece's is.
    pub base: usize,
    pub pieces: Vec<Piece>,
}

#[derive(Clone, Serialize, Deserialize)]
pub struct Piece {
    pub graph: usize,
    /// A part has none.
    pub prop: Option<PropSockets>,
}

/// The names of the sockets that hold a prop.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct PropSockets {
    /// The holder's.
    pub at: String,
    /// Its own. Without one, it is held by its origin.
    pub by: Option<String>,
}

/// What a `platform` says that is not about packing.
#[derive(Clone, Serialize, Deserialize)]
pub struct Platform {
    pub name: String,
    /// The profiles that stand in for the default skin weights.
    pub weights: Vec<String>,
    pub crowds: CrowdCaps,
}

#[derive(Clone, Copy, Default, Serialize, Deserialize)]
pub struct CrowdCaps {
    pub offsets: Option<u32>,
    pub on_demand: Option<u32>,
    pub blends: Option<u32>,
}

/// What a script makes of one asset.
#[derive(Clone, Default, Serialize, Deserialize)]
pub struct SkeletonTable {
    /// What messages call it.
    pub name: String,
    /// The handles of the clips that can play on it, with the declared ones last.
    pub clips: Vec<u32>,
    /// Each curve's value in clips that lack it.
    pub curve_defaults: Vec<f32>,
    /// The joint whose weight in a mask is a layer's share of the root motion.
    pub hips: usize,
    /// A skeleton that is straight from a path has none.
    pub skin: Option<SkinTable>,
}

#[derive(Clone, Serialize, Deserialize)]
pub struct SkinTable {
    /// The path of each mesh level, starting with the asset's own.
    pub levels: Vec<String>,
    pub profiles: Vec<WeightProfile>,
}

#[derive(Clone, Serialize, Deserialize)]
pub struct WeightProfile {
    pub name: String,
    /// Whether a part is drawn with it while it only copies its base.
    pub when_copying: bool,
}
