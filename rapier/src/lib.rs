//! Ragdolls in the Rapier physics engine. Internal to posec: its API may change in any release.

mod blow;
mod contacts;
mod doll;
mod limits;
mod link;
mod obstacles;
mod part;
mod settle;
mod spring;
mod state;
mod topple;
mod world;

pub use obstacles::Obstacle;
pub use rapier3d;
pub use world::{Doll, World};
