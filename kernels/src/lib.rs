//! Packed clips and poses, and the vector passes over them. Internal to posec: its API may change in any release.

mod joint;

pub use joint::{JointId, MAX_JOINTS, Matrix, Transform};
