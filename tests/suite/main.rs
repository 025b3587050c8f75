//! Scripts in, behaviour out.

mod allocation;
mod blend_spaces;
mod blends;
mod characters;
mod choosers;
mod combos;
mod diagnostics;
mod docs;
mod files;
mod host;
mod layers;
mod library;
mod limits;
mod maths;
mod montages;
mod mutations;
mod playback;
mod random;
mod rigs;
mod short;
mod state;
mod stick;
mod values;
mod weights;
