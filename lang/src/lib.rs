//! Text to a checked program. Internal to posec: its API may change in any release.

pub mod ast;
mod decode;
mod diagnostic;
mod render;
mod source;
pub mod suggest;
pub mod syntax;

pub use decode::decode;
pub use diagnostic::{Code, Diagnostic, Severity};
pub use render::render;
pub use source::{FileId, Source, Sources, Span};

/// Runs one level of a recursive walk, on more stack if the thread is short of it. A host may
/// compile on a small thread, and nesting multiplies with call depth.
pub fn deeper<T>(walk: impl FnOnce() -> T) -> T {
    stacker::maybe_grow(192 << 10, 2 << 20, walk)
}
