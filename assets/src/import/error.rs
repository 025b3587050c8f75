//! Why an asset cannot be imported.

use std::io;
use std::path::PathBuf;

use posec_kernels::MAX_JOINTS;

use super::MAX_CLIPS;

/// A file that cannot be imported, and why.
#[derive(Debug, thiserror::Error)]
#[error("{}: {cause}", .path.display())]
pub struct ImportError {
    pub path: PathBuf,
    pub cause: Cause,
}

#[derive(Debug, thiserror::Error)]
pub enum Cause {
    #[error("no file was given")]
    NoFiles,
    #[error("there is no such built-in asset; the only one is \"std:mannequin\"")]
    NotBuiltIn,
    #[error("cannot read the file: {0}")]
    Read(io::Error),
    #[error("the file is empty")]
    Empty,
    #[error("the file is a Git LFS pointer, not the data: run `git lfs pull`")]
    LfsPointer,
    #[error("{}", if cfg!(feature = "gltf") {
        "the file is neither glTF nor GLB"
    } else {
        "this build reads no asset files: turn on the `gltf` feature"
    })]
    UnknownFormat,
    #[error("the asset is larger than the limit of {}", size_text(*.limit))]
    TooLarge { limit: u64 },
    #[error("the asset would decode to {}, past the limit of {}", size_text(*.size), size_text(*.limit))]
    DecodesTooLarge { size: u64, limit: u64 },
    #[error("it has no nodes, so there is nothing to animate")]
    NoJoints,
    #[error("it has {0} joints, past the limit of {MAX_JOINTS}")]
    TooManyJoints(usize),
    #[error("the asset has {0} clips, past the limit of {MAX_CLIPS}")]
    TooManyClips(usize),
    #[error("its hierarchy is not that of {}: joint \"{joint}\" {difference}", .first.display())]
    OtherHierarchy { first: PathBuf, joint: String, difference: &'static str },
    /// A fault in a file that the asset refers to.
    #[error("{0}")]
    Companion(Box<ImportError>),
    #[cfg(feature = "gltf")]
    #[error(transparent)]
    Gltf(#[from] crate::gltf::GltfError),
}

/// A number of bytes, in the largest unit that suits it.
fn size_text(bytes: u64) -> String {
    let units = [(30, "GiB"), (20, "MiB"), (10, "KiB")];
    match units.into_iter().find(|(shift, _)| bytes >> shift > 0) {
        Some((shift, unit)) => {
            let tenths = (bytes as f64 * 10.0 / f64::from(1 << shift)).ceil();
            format!("{} {unit}", tenths / 10.0)
        }
        None => format!("{bytes} bytes"),
    }
}
