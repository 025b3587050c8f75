//! Scripts in, behaviour out.

mod allocation;
mod blends;
mod characters;
mod docs;
mod host;
mod library;
mod maths;
mod playback;
mod random;
mod rigs;
mod short;
mod state;
mod stick;
mod values;
