//! Scripts in, behaviour out.

mod allocation;
mod blend_spaces;
mod blends;
mod characters;
mod combos;
mod diagnostics;
mod docs;
mod files;
mod host;
mod library;
mod limits;
mod maths;
mod mutations;
mod playback;
mod random;
mod rigs;
mod short;
mod state;
mod stick;
mod values;
mod weights;
