//! Which words of a logic block a replica holds.

use std::ops::Range;

/// A replica's words are in runs. One whose guard does not hold is zeros.
#[derive(Default)]
pub struct ReplicaMap {
    /// Where each word lies in the logic block.
    pub offsets: Vec<u32>,
    /// The first is the root, and the second all else that a host sets before an update.
    pub runs: Vec<(Guard, Range<usize>)>,
    /// Each sync group, in order, with its stamp.
    pub groups: Vec<(u32, u32)>,
    /// The words that go with an instance's own rigs and inertializers, and that a replica leaves alone, in order.
    pub kept: Vec<u32>,
}

/// When a run means something.
#[derive(Clone, Copy)]
pub enum Guard {
    Always,
    /// Its first word is not zero.
    InUse,
    /// Its first word is a stamp of the last update. A replica has 1 in its place.
    Ran,
    /// It is of a sample that a sync group lists.
    Listed,
}
