//! Makes a skinned glTF's levels of detail. Every vertex of a level is one of the original's, with all its attributes.

mod rewrite;
mod simplify;

pub use rewrite::rewrite;
pub use simplify::{Count, Level, Simplifier};
