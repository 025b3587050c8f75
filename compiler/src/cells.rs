//! A map of an instance's state: what lasts from one frame to the next, by name and type. The vm
//! follows it to carry state over a reload, to save it, and to show it. Recipes are not on it.

use std::sync::Arc;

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
#[derive(Clone, Copy, Debug)]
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
}

/// An offset in one of the two blocks.
#[derive(Clone, Copy, Debug)]
pub struct Slot {
    pub cosmetic: bool,
    pub at: u32,
}

#[derive(Clone, Copy, Debug)]
pub struct Held {
    pub slot: Slot,
    /// An index into the compiled graph's types.
    pub ty: u32,
    /// It means something only if this stamp, in the same block, is the last frame's.
    pub stamp: Option<u32>,
    pub lacking: Lacking,
    /// For a `keep` that holds structs, where its [field flags](crate::layout::field_flags) lie. While it lacks its first
    /// value, a field whose flag is set has been carried over, and keeps what it has.
    pub carried: Option<u32>,
}

/// What to do for a value that there is nothing to carry over to.
#[derive(Clone, Copy, Debug)]
pub enum Lacking {
    /// A `keep`: set the word at this offset, and its code gives it its first value.
    Flag(u32),
    /// Anything else is one word, which starts as this.
    Word(u32),
}

/// FNV-1a. Saved state holds these, so it must never change.
pub fn digest(bytes: impl IntoIterator<Item = u8>) -> u64 {
    bytes.into_iter().fold(0xcbf2_9ce4_8422_2325, |digest, byte| {
        (digest ^ u64::from(byte)).wrapping_mul(0x0100_0000_01b3)
    })
}
