//! All that a game runs: it links a package, and updates and evaluates its graphs. Internal to posec, which exports
//! the part of this crate that a game may rely on.
//!
//! Each module imports only those that are listed above it.

pub mod error;

mod def;
mod piece;

mod fault;
mod recipe;

mod matching;
mod profile;
mod ragdoll;

mod logic;

mod state;

mod data;
mod host;
mod pose;

mod evaluate;
mod handle;
mod smooth;

mod graph;

mod program;
mod reflect;
mod skin;
mod value;

mod event;
mod tuning;
mod window;

mod instance;

mod assembly;
mod batch;
mod budget;
mod crowd;
mod interaction;
pub mod link;
mod recording;
mod replica;

pub mod inspect;

pub use assembly::Assembly;
pub use batch::{Batch, Joint};
pub use budget::{Budget, Seat, Turn};
pub use crowd::{Crowd, Member};
pub use data::{Clip, Data, Database, Mask, Montage, Section, Slot, Variant};
pub use def::Backend;
pub use error::{Diagnostic, Error};
pub use evaluate::Workspace;
pub use event::{Event, KeptEvent};
pub use fault::Fault;
pub use graph::Graph;
pub use handle::{EventKind, Input, Output, Trigger, WindowKind};
pub use instance::{Instance, Mount, Playback, PoseInput, Snapshot};
pub use interaction::{Interaction, Partner};
pub use piece::Piece;
pub use pose::{LocalPose, ModelPose, Palette, Pose};
pub use program::Program;
pub use recording::Recording;
pub use reflect::{Field, Type, TypeKind};
pub use replica::Replica;
pub use skin::{Skin, Weights};
pub use smooth::SmoothPose;
pub use tuning::Tune;
pub use value::Value;
pub use window::Window;
