//! An instance's state by name and type, as the compiler's map of it says. [`capture`] makes an
//! [`Image`] of it, which [`apply`] gives to an instance of any version of the graph.

pub mod apply;
pub mod capture;
pub mod checksum;
mod held_pose;
mod image;
pub mod inertia;
pub mod replica_map;
pub mod stored;
mod structs;
mod walk;

use posec_package::tables::cells::{Base, Slot};

pub use self::image::{Image, Node};
pub use self::structs::Types;
pub use self::walk::walk;
use crate::def::GraphDef;

/// The types of the nodes that are not a script's values. Saved state holds these numbers.
pub mod ty {
    use posec_package::tables::{Tune, TuneKind};

    pub const GROUP: u64 = 0;
    pub const STAMP: u64 = 1;
    pub const FADE: u64 = 2;
    pub const BRANCH: u64 = 3;
    pub const SYNC: u64 = 4;
    pub const MEMBER: u64 = 5;
    pub const MONTAGE: u64 = 6;
    /// Of a part of a block's header.
    pub const WORDS: u64 = 7;
    pub const INERTIA: u64 = 8;
    pub const POSE: u64 = 9;

    pub fn of_tune(tune: &Tune) -> u64 {
        match tune.kind {
            TuneKind::Bool => 10,
            TuneKind::Int => 11,
            TuneKind::Float | TuneKind::Angle => 12,
        }
    }
}

/// An offset within some cells, as an index into an instance's words. A server has no cosmetic state.
pub fn locate(graph: &GraphDef, base: Base, Slot { cosmetic, at }: Slot) -> Option<usize> {
    match cosmetic {
        false => Some((base[0] + at) as usize),
        true => (!graph.server).then(|| graph.logic_words + (base[1] + at) as usize),
    }
}

/// The count of frames of the block that a word is in. Each block starts with it.
fn tick(graph: &GraphDef, words: &[u32], at: usize) -> u32 {
    words[if at < graph.logic_words { 0 } else { graph.logic_words }]
}

pub fn is_live(graph: &GraphDef, words: &[u32], stamp: usize) -> bool {
    words[stamp] == tick(graph, words, stamp)
}

/// The parts of the logic's header that last, each with its offset and how it is checked.
const HEADER: [(&str, u32, &[Number]); 5] = {
    use Number::{Any, Double, Flag, Float};
    use posec_ir::layout::logic::{RANDOM, ROOT, ROOT_SET, TICK, TIME};
    [
        ("tick", TICK, &[Any]),
        ("time", TIME, &[Double]),
        ("root", ROOT, &[Float; 12]),
        ("root is set", ROOT_SET, &[Flag]),
        ("random", RANDOM, &[Any; 2]),
    ]
};
/// It is saved, but a checksum leaves it out: a server and its clients may well differ in it.
const LOD: (&str, u32, &[Number]) = ("lod", posec_ir::layout::logic::LOD, &[Number::Byte]);
const TRAVELLED: (&str, u32, &[Number]) =
    ("travelled", posec_ir::layout::logic::TRAVELLED, &[Number::Double; 4]);
/// The root's inertia, which lies wherever the graph's code says.
const ROOT_INERTIA: (&str, u32, &[Number]) =
    ("root inertia", 0, &[Number::Float; crate::logic::travel::RootInertia::WORDS]);
/// The same for the cosmetic block.
const EVALUATED: (&str, u32, &[Number]) = ("evaluated", 0, &[Number::Any, Number::Double]);

#[derive(Clone, Copy)]
enum Number {
    Any,
    Flag,
    Byte,
    Float,
    /// Two words.
    Double,
}

fn length(numbers: &[Number]) -> usize {
    numbers.iter().map(|number| if matches!(number, Number::Double) { 2 } else { 1 }).sum()
}
