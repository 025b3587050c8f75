//! Why an asset cannot be imported.

use std::io;
use std::path::PathBuf;

use posec_kernels::MAX_JOINTS;

use super::{MAX_CELLS, MAX_CLIPS};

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
    #[error(
        "there is no such built-in asset; there is \"std:mannequin\", and after a `/` that can have {}",
        crate::mannequin::VARIANTS.join(", ")
    )]
    NotBuiltIn,
    #[error("cannot read the file: {0}")]
    Read(io::Error),
    #[error("the file is empty")]
    Empty,
    #[error(transparent)]
    NotText(#[from] crate::encoding::NotText),
    #[error("the file is a Git LFS pointer, not the data: run `git lfs pull`")]
    LfsPointer,
    #[error(
        "the file is not glTF, FBX, BVH, a Live Link Face take, Rhubarb cues, PNG or an Aseprite sheet"
    )]
    UnknownFormat,
    #[error(
        "the file is {format}, which this build does not read: turn on the `{feature}` feature"
    )]
    TurnedOff { format: &'static str, feature: &'static str },
    /// Settings that contradict each other, or the file.
    #[error("{0}")]
    Settings(String),
    /// A break of a format's rules.
    #[error("{0}")]
    Invalid(String),
    /// The same, in a text file.
    #[error("line {line}: {problem}")]
    AtLine { line: usize, problem: String },
    #[error("the host's importer panicked: {0}")]
    ImporterPanicked(String),
    #[error("the asset is larger than the limit of {}", size_text(*.limit))]
    TooLarge { limit: u64 },
    #[error("the asset would decode to {}, past the limit of {}", size_text(*.size), size_text(*.limit))]
    DecodesTooLarge { size: u64, limit: u64 },
    #[error("decoding the asset needs more memory than the limit of {}", size_text(*.limit))]
    NeedsTooMuch { limit: u64 },
    #[error("it has no nodes, so there is nothing to animate")]
    NoJoints,
    #[error("it has {0} joints, past the limit of {MAX_JOINTS}")]
    TooManyJoints(usize),
    #[error("the asset has {0} clips, past the limit of {MAX_CLIPS}")]
    TooManyClips(usize),
    #[error("the flipbook has {0} frames, past the limit of {MAX_CELLS}")]
    TooManyCells(u64),
    #[error("it has {own}, and cannot join {}, which has {others}", .first.display())]
    OtherKind { first: PathBuf, own: &'static str, others: &'static str },
    #[error("its hierarchy is not that of {}: joint \"{joint}\" {difference}", .first.display())]
    OtherHierarchy { first: PathBuf, joint: String, difference: &'static str },
    /// A fault in a file that the asset refers to.
    #[error("{0}")]
    Companion(Box<ImportError>),
    #[cfg(feature = "gltf")]
    #[error(transparent)]
    Gltf(#[from] crate::gltf::GltfError),
}

impl Cause {
    pub(crate) fn at(line: usize, problem: impl Into<String>) -> Self {
        Self::AtLine { line, problem: problem.into() }
    }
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
