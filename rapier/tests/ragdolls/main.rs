//! Generated ragdolls in the Rapier adapter.

mod drives;
mod falls;
mod generation;
mod subject;
mod trial;
mod worlds;
