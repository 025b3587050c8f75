//! Ragdolls in the Rapier physics engine. Internal to posec: its API may change in any release.

pub use rapier3d;
