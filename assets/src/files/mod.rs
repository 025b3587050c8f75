//! The paths that scripts write, and the text in a file's bytes.

pub mod encoding;
mod resolve;

pub use posec_package::{DiskLoader, Loader, MemoryLoader, has_extension, normalize};
pub use resolve::{Listings, MODELS, ResolveError, Resolved, models_in, resolve, resolve_among};
