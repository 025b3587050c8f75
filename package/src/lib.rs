//! The data that a game loads, and its checking. Internal to posec: its API may change in any release.

pub mod avatar;
pub mod baked;
mod clip;
pub mod content;
mod curve;
pub mod database;
pub mod digest;
pub mod envelope;
mod files;
mod limits;
mod package;
pub mod pose_shape;
pub mod ragdoll;
pub mod retarget;
pub mod space;
mod suggest;
pub mod tables;
mod tracks;
pub mod travel;
mod verify;
mod wildcard;

pub use clip::{Codec, Compressed, DecodeBuffers, Encoded, Frames, Raw, lerp};
pub use content::{Content, Skeleton};
pub use curve::PackedCurve;
pub use database::Database;
pub use files::{DEFAULT_SIZE_LIMIT, DiskLoader, Loader, MemoryLoader, has_extension, normalize};
pub use package::Package;
pub use posec_kernels::pod;
pub use retarget::{Build, Retarget};
pub use space::{decompose, rest_units};
pub use suggest::{did_you_mean, nearest};
pub use tracks::JointTracks;
pub use travel::{Stride, Travel};
pub use verify::Malformed;
pub use wildcard::matches_wildcard;
