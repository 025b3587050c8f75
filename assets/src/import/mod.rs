//! From files to an asset: picks the importer, and holds every importer to the same limits.

mod budget;
mod error;
mod merge;
mod settings;

use std::path::Path;

pub(crate) use budget::Budget;
pub use error::{Cause, ImportError};
pub use settings::{Axis, Settings};

use crate::asset::Asset;
use crate::files::Loader;

/// The most clips that an asset may have.
pub const MAX_CLIPS: usize = 100_000;

/// The usual limit on the bytes read for one asset, and on the bytes that they decode to.
pub const DEFAULT_SIZE_LIMIT: u64 = 4 << 30;

/// What the names of built-in assets start with.
pub(crate) const STANDARD_PREFIX: &str = "std:";

/// Reads the asset at `path`, or the built-in one that it names. `limit` bounds both the bytes
/// read and the bytes that they decode to.
pub fn import(loader: &dyn Loader, path: &Path, limit: u64) -> Result<Asset, ImportError> {
    import_all(loader, &[path], limit, &Settings::default())
}

/// Reads files that share a hierarchy as one asset: the first one's skeleton, and the clips of
/// them all. `limit` is for the files together.
pub fn import_all(
    loader: &dyn Loader,
    paths: &[impl AsRef<Path>],
    limit: u64,
    _settings: &Settings,
) -> Result<Asset, ImportError> {
    let mut budget = Budget::new(limit);
    let mut merger: Option<merge::Merger> = None;
    for path in paths.iter().map(AsRef::as_ref) {
        let blame = |cause| ImportError { path: path.to_owned(), cause };
        let mut asset = import_file(loader, path, &mut budget).map_err(blame)?;
        for warning in &mut asset.warnings {
            *warning = format!("{}: {warning}", path.display());
        }
        match &mut merger {
            Some(merger) => merger.add(path, asset, &mut budget).map_err(blame)?,
            None => merger = Some(merge::Merger::new(path, asset)),
        }
    }
    let nothing = || ImportError { path: Default::default(), cause: Cause::NoFiles };
    merger.map(merge::Merger::finish).ok_or_else(nothing)
}

fn import_file(loader: &dyn Loader, path: &Path, budget: &mut Budget) -> Result<Asset, Cause> {
    match path.to_str().and_then(|path| path.strip_prefix(STANDARD_PREFIX)) {
        Some("mannequin") => return Ok(crate::mannequin::mannequin()),
        Some(_) => return Err(Cause::NotBuiltIn),
        None => {}
    }
    let bytes = budget.read(loader, path)?;
    if bytes.is_empty() {
        return Err(Cause::Empty);
    }
    #[cfg(feature = "gltf")]
    if crate::gltf::recognizes(&bytes) {
        return crate::gltf::import(loader, path, &bytes, budget);
    }
    Err(Cause::UnknownFormat)
}
