//! Skeletons, clips and meshes: import, measure and pack. Internal to posec: its API may change in any release.

mod anatomy;
mod asset;
mod avatar;
#[cfg(feature = "bvh")]
mod bvh;
#[cfg(feature = "faces")]
mod faces;
#[cfg(feature = "fbx")]
mod fbx;
mod files;
#[cfg(feature = "gltf")]
mod gltf;
mod import;
pub mod judge;
pub mod mannequin;
mod measure;
mod mesh;
mod names;
mod pack;
pub mod parallel;
mod prepare;
mod ragdoll;
mod rest;
pub mod retarget;
mod retime;
mod sample;
mod slide;
#[cfg(feature = "sprites")]
mod sprites;
mod terrain;
mod virtuals;

use posec_package::space;

pub use anatomy::Anatomy;
pub use asset::{
    Asset, Cell, Clip, Curve, Interpolation, Joint, Keys, Kind, Mesh, Morph, SPRITE, Sheet,
    Skeleton, Track,
};
pub use avatar::Avatar;
pub use files::{
    DiskLoader, Listings, Loader, MODELS, MemoryLoader, ResolveError, Resolved, encoding,
    has_extension, models_in, normalize, resolve, resolve_among,
};
#[cfg(feature = "gltf")]
pub use gltf::{Column, Editable};
pub use import::{
    AssetBuilder, Axis, Cause, DEFAULT_SIZE_LIMIT, ImportError, Importer, MAX_CLIPS, Settings,
    Space, import, import_all, import_with, is_gltf, side_files,
};
pub use measure::{Fault, Flaw, Measures, Survey, Surveyor};
pub use mesh::{MAX_INFLUENCES, heaviest};
pub use names::{UNNAMED, has_word, mirrored_name};
pub use pack::{
    Aim, Fitting, Options, PackError, Sampled, compress, digest, frames, needs_scale, pack,
    pack_curve, uncompressed,
};
pub use posec_kernels::Binding;
pub use posec_package::{Stride, Travel, decompose};
pub use prepare::{
    Edit, Gait, PlayedClip, PrepareError, Prepared, Removal, Root, StepFinder, prepare,
};
pub use ragdoll::{RagdollError, ragdoll};
pub use rest::RestSource;
pub use rest::unit::written_length;
pub use slide::{Foot, Slide};
pub use terrain::{Block, BlockError, Face, Patch, Solid, Surface, Terrain};
pub use virtuals::Virtual;
