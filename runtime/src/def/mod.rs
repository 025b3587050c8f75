//! What linking makes of a package. Instances share it, and never change it.

mod clip;
mod code;
mod externs;
mod graph;
pub mod keys;
mod program;
pub mod ragdoll;
mod replica;
mod resources;
mod tools;
mod triggers;
mod tuning;
mod wide;

use std::sync::atomic::{AtomicU32, Ordering};

pub use self::clip::{ClipDef, ClipMetadata};
pub use self::code::{Backend, CodeDef, CodeSource, Needs};
pub use self::externs::{Extern, Form, HostFunction, Refusal};
pub use self::graph::{CROWD_RECIPE_WORDS, GraphDef, LogicDef};
pub use self::program::{ProgramDef, SkeletonDef};
pub use self::ragdoll::RagdollDef;
pub use self::replica::{Guard, ReplicaMap};
pub use self::resources::{BlendInput, PoseResources};
pub use self::tools::{MeshWeights, SearchReport, Tools};
pub use self::triggers::TriggerQueue;
pub use self::tuning::Tuning;
pub use self::wide::{LANES, Lane, WideRig};

/// A number that no other program, graph or crowd has, by which a foreign handle is known.
pub fn new_id() -> u32 {
    static NEXT: AtomicU32 = AtomicU32::new(0);
    NEXT.fetch_add(1, Ordering::Relaxed)
}
