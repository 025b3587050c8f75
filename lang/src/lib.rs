//! Text to a checked program. Internal to posec: its API may change in any release.

pub mod ast;
mod catalog;
pub mod check;
mod diagnostic;
mod format;
pub mod hir;
pub mod limits;
mod packing;
mod primitive;
mod render;
mod source;
pub mod syntax;
mod types;
mod uses;

pub use catalog::{AssetId, AssetInfo, AssetKind, Catalog, ClipInfo, JointInfo};
pub use diagnostic::{Code, Diagnostic, Severity, offer};
pub use format::format;
pub use packing::{Axis, Import, Packing};
pub use primitive::{AvatarPart, Primitive, Service};
pub use render::render;
pub use source::{FileId, Source, Sources, Span};
pub use types::{EnumId, Label, StructId, TRANSFORM_FIELDS, Type};
pub use uses::{Reach, Use, Uses};

/// Runs one level of a recursive walk, on more stack if the thread is short of it. A host may
/// compile on a small thread, and nesting multiplies with call depth.
pub fn deeper<T>(walk: impl FnOnce() -> T) -> T {
    stacker::maybe_grow(1 << 20, 8 << 20, walk)
}
