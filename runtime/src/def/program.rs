//! What all of a program's graphs share, and what those on one skeleton do.

use std::ops::{Deref, Range};
use std::sync::{Arc, Mutex, OnceLock, Weak};

use posec_ir::layout::logic;
use posec_kernels::JointId;
use posec_package::tables::{Platform, ProgramTable, SkinTable};
use rustc_hash::FxHashMap;

use super::keys::{Key, Keys};
use super::{GraphDef, MeshWeights, Tools, Tuning};
use crate::error::is_long_for;

/// A program's declarations, with the keys by which a host holds their handles.
pub struct ProgramDef {
    /// What messages call it.
    pub path: String,
    /// Shared with its reloads.
    pub lineage: u32,
    pub fingerprint: u64,
    pub table: ProgramTable,
    /// The paths of its scripts.
    pub files: Vec<String>,
    /// What the script says for the host's platform.
    pub platform: Option<Platform>,
    /// The montages that earlier loads had and this one lacks. Their handles follow those of its own.
    pub gone: Vec<String>,
    pub tuning: Arc<Tuning>,
    pub clip_keys: Keys,
    pub montage_keys: Keys,
    pub section_keys: Keys,
    pub database_keys: Keys,
    pub variant_keys: Vec<Keys>,
    pub tools: Option<Arc<dyn Tools>>,
    /// Each graph and its name. They hold this, and one that the host has dropped is freed.
    pub graphs: OnceLock<Vec<(String, Weak<GraphDef>)>>,
}

impl Deref for ProgramDef {
    type Target = ProgramTable;

    fn deref(&self) -> &ProgramTable {
        &self.table
    }
}

impl ProgramDef {
    pub fn graphs(&self) -> impl Iterator<Item = (&str, &Weak<GraphDef>)> + Clone {
        self.graphs.get().into_iter().flatten().map(|(name, graph)| (name.as_str(), graph))
    }

    /// The name that the tables have for a declaration, which a host may have given with its module.
    pub fn short<'a>(&self, name: &'a str) -> &'a str {
        match name.split_once('.') {
            Some((_, bare)) if self.long_names.iter().any(|it| it == name) => bare,
            _ => name,
        }
    }

    /// Whether a graph's name, from another version of the program, can be of the graph that has `own` in this one. A name
    /// gains its module when another file declares it too, and loses it again.
    pub fn is_same_name(&self, own: &str, other: &str) -> bool {
        own == self.short(other) || is_long_for(own, other)
    }

    /// Where its tunes lie in a logic block.
    #[inline]
    pub fn tune_words(&self) -> Range<usize> {
        let start = logic::HEADER as usize + self.memories.len();
        start..start + self.tunes.len()
    }

    pub fn key(&self, keys: &Keys, word: u32) -> Key {
        Key { lineage: self.lineage, name: keys.name(word) }
    }

    #[inline]
    pub fn word(&self, keys: &Keys, key: Key) -> Option<u32> {
        keys.word(key.name).filter(|_| key.lineage == self.lineage)
    }

    /// The name of a montage that it has, or once had.
    pub fn montage_name(&self, handle: u32) -> Option<&str> {
        let index = handle.checked_sub(1)? as usize;
        let gone = || self.gone.get(index - self.montages.len());
        self.montages.get(index).map(|montage| &montage.name).or_else(gone).map(String::as_str)
    }
}

/// The index of a mesh level, and that of a weight profile.
type SkinKey = (usize, Option<usize>);

/// One asset's skeleton.
pub struct SkeletonDef {
    /// Its place in the package.
    pub index: usize,
    /// What messages call it.
    pub name: String,
    /// A digest of its joints' names and parents. Saved state holds it.
    pub joints: u64,
    /// A digest of that and its lineage, which is the same for any pose that fits it.
    pub shape: u64,
    pub names: Vec<String>,
    pub parents: Vec<Option<JointId>>,
    /// For each joint, the metres in one unit of its own space.
    pub units: Vec<f32>,
    /// The handles of the clips that can play on it, with the declared ones last.
    pub clips: Vec<u32>,
    pub skin: Option<SkinTable>,
    /// The skin weights that a host holds, by level and profile.
    pub held_weights: Mutex<FxHashMap<SkinKey, Weak<[MeshWeights]>>>,
}
