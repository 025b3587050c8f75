//! The runtime's share of update: montages before the body, the library's questions during it, and
//! root motion, events and sync after it. It touches no joint, and all its arithmetic is exact
//! or `libm`'s, so it gives the same bits on every machine.
//!
//! A *moment* of an update is a number of seconds before its end, so a later moment is a smaller number.

mod archive;
mod cues;
pub mod fade;
mod footsteps;
mod log;
pub mod montage;
mod open_windows;
mod queries;
mod requests;
mod samples;
mod services;
mod settle;
mod shared_cues;
mod slices;
mod span;
mod stages;
pub mod sync;
pub mod travel;
mod weigh;
mod windows;

use posec_package::tables::ClipEvent;

pub use self::log::{EventLog, MOST_EVENTS};
pub use self::open_windows::Open;
pub use self::services::{Call, seed, serve, split_mix};
pub use self::settle::{move_root, settle, stand_at};
pub use self::slices::Lists;
pub use self::span::{Span, in_step_time};
pub use self::travel::transform;
use crate::def::{ClipMetadata, GraphDef};
use crate::fault::Faults;
use crate::recipe::{Recipe, double, set_double};

/// Where an update's faults and events go.
pub struct Effects<'a> {
    pub graph: &'a GraphDef,
    pub faults: Faults<&'a mut [u32]>,
    /// A graph that can send no event has no log.
    pub events: Option<&'a mut EventLog>,
}

/// An update that is under way, as far as its script has run.
#[derive(Clone, Copy)]
pub struct Update<'a> {
    pub graph: &'a GraphDef,
    pub recipe: Recipe<'a>,
    /// In seconds.
    pub step: f32,
}
