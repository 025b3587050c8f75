//! What compiling a script leaves: its names, types, layouts and code, as plain tables.
//!
//! A *handle* is how a graph's code holds a clip, a montage, a section or a database: one more than its index in the
//! [`ProgramTable`], with zero for none.

pub mod cells;
mod clips;
mod footsteps;
mod graph;
mod interactions;
mod lines;
mod montages;
mod program;
mod schema;

use std::sync::Arc;

use serde::{Deserialize, Serialize};

pub use self::clips::{ClipEvent, ClipTable, ClipWindow, CurveSource, PayloadId, Phases};
pub use self::footsteps::{ContactChange, Footsteps, Forecast, Leg, LegSteps, Playhead};
pub use self::graph::{
    Code, Crowd, CrowdState, Extern, Features, GraphTable, Payload, RagdollTable, Rig, Socket,
    State,
};
pub use self::interactions::{
    Cast, Contact, Grip, Interacting, MOST_CONTACTS, MOST_ROLES, Meeting, Part,
};
pub use self::lines::{GraphLines, Lines, Location};
pub use self::montages::{Amount, Montage, MontageFade, Role, Section, player_name};
pub use self::program::{
    Assembly, ClipKind, ClipName, CrowdCaps, Enum, Event, EventId, Machine, Piece, Platform,
    ProgramTable, PropSockets, SkeletonTable, SkinTable, Tune, TuneKind, WeightProfile,
};
pub use self::schema::{Field, Kind, Schema, SchemaId, Schemas};
use crate::{Database, Retarget};

#[derive(Default, Serialize, Deserialize)]
pub struct Tables {
    pub program: ProgramTable,
    /// One for each of the content's skeletons.
    pub skeletons: Vec<SkeletonTable>,
    /// One for each of the content's clips.
    pub clips: Vec<ClipTable>,
    /// Likewise.
    pub footsteps: Vec<Footsteps>,
    /// Those that clips go through as they play.
    pub retargets: Vec<Arc<Retarget>>,
    pub databases: Vec<Arc<Database>>,
    pub graphs: Vec<GraphTable>,
}
