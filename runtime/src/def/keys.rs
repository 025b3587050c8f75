//! The names behind handles. In a graph's memory a handle is an index, which an edit can change. A host
//! and a saved state hold a digest of its name instead, so that it outlives a reload.

use std::sync::{LazyLock, Mutex, PoisonError};

use posec_package::digest::join;
use rustc_hash::{FxHashMap, FxHashSet};

/// A handle as a host holds it.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Key {
    /// Shared by a program and its reloads.
    pub lineage: u32,
    pub name: u64,
}

/// The handles of one kind.
#[derive(Default)]
pub struct Keys {
    names: Vec<u64>,
    words: FxHashMap<u64, u32>,
}

/// The digest of a name, from the two words that saved state holds it in.
pub fn name(low: u32, high: u32) -> u64 {
    u64::from(low) | u64::from(high) << 32
}

impl Keys {
    /// From each word's name, in order. Namesakes are told apart by their order.
    pub fn new(names: impl IntoIterator<Item = u64>) -> Self {
        let (mut keys, mut seen) = (Self::default(), FxHashMap::<u64, u64>::default());
        for (word, name) in (0..).zip(names) {
            let before = *seen.entry(name).and_modify(|count| *count += 1).or_default();
            let name = if before == 0 { name } else { join(name, before) };
            keys.names.push(name);
            keys.words.insert(name, word);
        }
        keys
    }

    /// For a kind whose word zero is "none".
    pub fn after_none(names: impl IntoIterator<Item = u64>) -> Self {
        Self::new(std::iter::once(0).chain(names))
    }

    /// One more than the highest word.
    pub fn count(&self) -> u32 {
        self.names.len() as u32
    }

    #[inline]
    pub fn name(&self, word: u32) -> u64 {
        self.names.get(word as usize).copied().unwrap_or(0)
    }

    #[inline]
    pub fn word(&self, name: u64) -> Option<u32> {
        self.words.get(&name).copied()
    }
}

/// A lasting copy of a label, or of an input's or an output's path, so that its handle can be `Copy`. There is one for
/// each label that has ever been loaded, and for each path that a host has ever found.
pub fn intern(path: &str) -> &'static str {
    static PATHS: LazyLock<Mutex<FxHashSet<&'static str>>> = LazyLock::new(Mutex::default);
    let mut paths = PATHS.lock().unwrap_or_else(PoisonError::into_inner);
    paths.get(path).copied().unwrap_or_else(|| {
        let path = &*path.to_owned().leak();
        paths.insert(path);
        path
    })
}
