//! An instance's state by name and type, as the compiler's map of it says. [`capture`] makes an
//! [`Image`] of it, which [`apply`] gives to an instance of any version of the graph.

pub mod apply;
pub mod capture;
pub mod changes;
pub mod checksum;
mod image;
pub mod inertia;
pub mod names;
pub mod stored;
mod structs;
pub mod view;
pub mod weights;

use posec_compiler::cells::{Base, Cell, Kind, Slot};

pub use self::image::{Image, Node};
pub use self::structs::Types;
use crate::code::Code;
use crate::schema::{self, SchemaId};

/// The types of the nodes that are not a script's values. Saved state holds these numbers.
mod ty {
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
}

/// Visits each of some cells with its base, and for one that is only placed, those within it.
fn each<'c>(cells: &'c [Cell], base: Base, visit: &mut impl FnMut(&'c Cell, Base)) {
    for cell in cells {
        let Kind::Placed { base: start, stride, count } = cell.kind else {
            visit(cell, base);
            continue;
        };
        for turn in 0..count {
            let base = [0, 1].map(|block| base[block] + start[block] + turn * stride[block]);
            posec_lang::deeper(|| each(&cell.inner, base, visit));
        }
    }
}

/// An offset within some cells, as an index into an instance's words. A server has no cosmetic state.
fn locate(code: &Code, base: Base, Slot { cosmetic, at }: Slot) -> Option<usize> {
    match cosmetic {
        false => Some((base[0] + at) as usize),
        true => (!code.server).then(|| code.logic_words + (base[1] + at) as usize),
    }
}

/// The count of frames of the block that a word is in. Each block starts with it.
fn tick(code: &Code, words: &[u32], at: usize) -> u32 {
    words[if at < code.logic_words { 0 } else { code.logic_words }]
}

fn is_live(code: &Code, words: &[u32], stamp: usize) -> bool {
    words[stamp] == tick(code, words, stamp)
}

/// Visits the words of a value that are in use, with their types.
pub fn leaves(code: &Code, id: SchemaId, at: usize, visit: &mut impl FnMut(usize, &schema::Kind)) {
    use schema::Kind::{Array, Struct, Transform, Trigger, Vector};
    let schema = &code.schemas[id];
    if !matches!(schema.kind, Array(..) | Struct(_) | Transform(_) | Trigger(_) | Vector(_)) {
        return visit(at, &schema.kind);
    }
    for index in (0..schema.parts()).filter(|_| schema.words > 0) {
        let (offset, part) = code.schemas.part(id, index);
        leaves(code, part, at + offset as usize, visit);
    }
}

/// The parts of the logic's header that last, each with its offset and how it is checked.
const HEADER: [(&str, u32, &[Number]); 5] = {
    use Number::{Any, Double, Flag, Float};
    use posec_compiler::layout::logic::{RANDOM, ROOT, ROOT_SET, TICK, TIME};
    [
        ("tick", TICK, &[Any]),
        ("time", TIME, &[Double]),
        ("root", ROOT, &[Float; 12]),
        ("root is set", ROOT_SET, &[Flag]),
        ("random", RANDOM, &[Any; 2]),
    ]
};
/// It is saved, but a checksum leaves it out: a server and its clients may well differ in it.
const LOD: (&str, u32, &[Number]) = ("lod", posec_compiler::layout::logic::LOD, &[Number::Byte]);
const TRAVELLED: (&str, u32, &[Number]) =
    ("travelled", posec_compiler::layout::logic::TRAVELLED, &[Number::Double; 4]);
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
