//! Skeletons, clips and meshes: import, measure and pack. Internal to posec: its API may change in any release.

mod asset;
pub mod mannequin;

pub use asset::{Asset, Binding, Clip, Interpolation, Joint, Keys, Mesh, Skeleton, Track};
