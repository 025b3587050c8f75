//! A map of an instance's state: what lasts from one frame to the next, by name and type. The runtime
//! follows it to carry state over a reload, to save it, and to show it. Recipes are not on it.

use std::sync::Arc;

use rustc_hash::{FxHashMap, FxHashSet};
use serde::{Deserialize, Serialize};

/// Where a run of state starts in the logic block, and in the cosmetic one.
pub type Base = [u32; 2];

#[derive(Clone, Debug)]
pub struct Cell {
    pub name: Arc<str>,
    /// A digest of its text, which tells it from others of the same name when they change places.
    pub hint: u32,
    pub kind: Kind,
    pub inner: Arc<[Cell]>,
}

/// Offsets count from the base of the nearest [`Kind::Placed`] around them.
#[derive(Clone, Copy, Debug, Serialize, Deserialize)]
pub enum Kind {
    /// A call of a node or a rig.
    Call,
    /// Copies of the inner cells, one after another. It has no name, so a call or a loop is named the
    /// same whether or not it was inlined or unrolled.
    Placed {
        base: Base,
        stride: Base,
        count: u32,
    },
    Stamp(Slot),
    Value(Held),
    /// A machine, with its diagram, or an `if … over`.
    Fade {
        at: u32,
        stamp: u32,
        count: u32,
        diagram: Option<u32>,
    },
    /// One branch of the fade at some offset.
    Branch {
        fade: u32,
        stamp: u32,
        index: u32,
        /// How many branches the fade has.
        count: u32,
    },
    Sync {
        at: u32,
        stamp: u32,
    },
    /// A sample that can be on its sync group's list.
    Member(u32),
    /// An inertializer: its record, and its state in the cosmetic block.
    Inertia {
        record: u32,
        state: u32,
    },
    /// A pose that is held, in the cosmetic block: a word that says when it was taken, then its own.
    Pose(u32),
}

/// An offset in one of the two blocks.
#[derive(Clone, Copy, Debug, Serialize, Deserialize)]
pub struct Slot {
    pub cosmetic: bool,
    pub at: u32,
}

#[derive(Clone, Copy, Debug, Serialize, Deserialize)]
pub struct Held {
    pub slot: Slot,
    /// An index into the graph's [types](super::State::types).
    pub ty: u32,
    /// It means something only if this stamp, in the same block, is the last frame's.
    pub stamp: Option<u32>,
    pub lacking: Lacking,
    /// For a `keep` that holds structs, where its [field flags](super::Schema::field_flags) lie. While it lacks its first
    /// value, a field whose flag is set has been carried over, and keeps what it has.
    pub carried: Option<u32>,
}

/// What to do for a value that there is nothing to carry over to.
#[derive(Clone, Copy, Debug, Serialize, Deserialize)]
pub enum Lacking {
    /// A `keep`: set the word at this offset, and its code gives it its first value.
    Flag(u32),
    /// Anything else is one word, which starts as this.
    Word(u32),
}

/// The cells of a graph's body. A function that is called in several places shares its list among them.
///
/// They can be nested to any depth, so nothing that walks them may recurse.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
#[serde(into = "StoredCells", try_from = "StoredCells")]
pub struct Cells(pub Arc<[Cell]>);

/// Each list of cells once, after those that it holds. The last is the body's.
#[derive(Default, Serialize, Deserialize)]
struct StoredCells {
    names: Vec<Arc<str>>,
    lists: Vec<Vec<StoredCell>>,
}

#[derive(Serialize, Deserialize)]
struct StoredCell {
    name: u32,
    hint: u32,
    kind: Kind,
    /// One more than the index of its list, or zero if that is empty.
    inner: u32,
}

impl Cells {
    /// Each list that has any cells once, after those that it holds. The last is the body's.
    pub fn lists(&self) -> Vec<&[Cell]> {
        let (mut lists, mut seen) = (Vec::new(), FxHashSet::default());
        let mut open = vec![(&*self.0, self.0.iter())];
        while let Some((list, left)) = open.last_mut() {
            match left.find(|cell| !cell.inner.is_empty() && seen.insert(cell.inner.as_ptr())) {
                Some(cell) => open.push((&cell.inner, cell.inner.iter())),
                None => {
                    lists.extend(Some(*list).filter(|list| !list.is_empty()));
                    open.pop();
                }
            }
        }
        lists
    }
}

impl Drop for Cells {
    fn drop(&mut self) {
        let (mut next, mut later) = (Some(std::mem::take(&mut self.0)), Vec::new());
        while let Some(mut list) = next {
            let cells = Arc::get_mut(&mut list).into_iter().flatten();
            later.extend(cells.map(|cell| std::mem::take(&mut cell.inner)));
            next = later.pop();
        }
    }
}

impl From<Cells> for StoredCells {
    fn from(cells: Cells) -> Self {
        let mut stored = Self::default();
        let (mut names, mut numbers) = (FxHashMap::default(), FxHashMap::default());
        for (number, list) in (1..).zip(cells.lists()) {
            let list_of = list.iter().map(|Cell { name, hint, kind, inner }| {
                let name = *names.entry(name).or_insert_with(|| {
                    stored.names.push(name.clone());
                    stored.names.len() as u32 - 1
                });
                let inner = if inner.is_empty() { 0 } else { numbers[&inner.as_ptr()] };
                StoredCell { name, hint: *hint, kind: *kind, inner }
            });
            stored.lists.push(list_of.collect());
            numbers.insert(list.as_ptr(), number);
        }
        stored
    }
}

impl TryFrom<StoredCells> for Cells {
    type Error = &'static str;

    fn try_from(StoredCells { names, lists }: StoredCells) -> Result<Self, Self::Error> {
        let mut known = vec![Self::default()];
        for list in lists {
            let cell = |StoredCell { name, hint, kind, inner }| {
                let (name, inner) = (names.get(name as usize)?, known.get(inner as usize)?);
                Some(Cell { name: name.clone(), hint, kind, inner: inner.0.clone() })
            };
            let cells: Option<Vec<_>> = list.into_iter().map(cell).collect();
            known.push(Self(cells.ok_or("a cell is out of range")?.into()));
        }
        Ok(known.pop().unwrap_or_default())
    }
}
