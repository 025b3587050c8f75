//! The passes over whole poses, each written once for every width. They work on a *group* of joints at a time, as
//! many as a vector has lanes, and keep it in registers from its sources to its destination.

// Loops over components index several arrays at once, and iterator adaptors may be left out of line.
#![allow(clippy::needless_range_loop)]

mod abreast;
mod blend;
mod coast;
mod decode;
mod group;
mod model;
mod output;
mod read;

pub(crate) use abreast::Abreast;
pub(crate) use blend::{Blend, Overlay};
pub(crate) use coast::Coast;
pub(crate) use decode::Decode;
pub(crate) use model::ModelOverlay;
pub(crate) use output::{LocalTransforms, ModelMatrices, Palette};
