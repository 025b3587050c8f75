//! One compiled graph.

use posec_ir::{EncodedModule, FunctionId};
use posec_kernels::Transform;
use serde::{Deserialize, Serialize};

use super::cells::Cells;
use super::{Field, Interacting, PayloadId, SchemaId, Schemas};
use crate::ragdoll::Ragdoll;

#[derive(Serialize, Deserialize)]
pub struct GraphTable {
    pub name: String,
    /// An index into the package's skeletons.
    pub skeleton: usize,
    pub module: EncodedModule,
    pub code: Code,
    pub state: State,
    pub features: Features,
    pub schemas: Schemas,
    /// These two lie in the logic block.
    pub inputs: Vec<Field>,
    pub outputs: Vec<Field>,
    /// The name of each `Pose` input, and where it lies in the cosmetic block.
    pub pose_inputs: Vec<(String, u32)>,
    /// The type of the payload of each of the program's events.
    pub event_schemas: Vec<SchemaId>,
    /// The same for its windows.
    pub window_schemas: Vec<SchemaId>,
    /// The names of the bones and sockets, and the texts, that its values can hold.
    pub labels: Vec<String>,
    /// The payloads of the events and windows on its clips.
    pub payloads: Vec<(PayloadId, Payload)>,
    /// Indices into the package's clips: those that its code can play, and those that only a tool previews.
    pub clips: Vec<u32>,
    pub previews: Vec<u32>,
    /// For each of the program's databases that it can search, an index into the package's.
    pub databases: Vec<Option<u32>>,
    /// Each has a weight for every joint. The first is the full body.
    pub masks: Vec<Vec<f32>>,
    pub mask_names: Vec<(String, u32)>,
    /// A level of detail, and the mask of the joints that it drops.
    pub drops: Vec<(u32, u32)>,
    /// The skeleton's own names for joints.
    pub bones: Vec<(String, u32)>,
    pub sockets: Vec<Socket>,
    /// If it picks the states of a crowd's members.
    pub crowd: Option<Crowd>,
    pub ragdoll: Option<RagdollTable>,
    pub interacting: Option<Interacting>,
}

/// The ragdoll that a graph's `physical` nodes drive.
#[derive(Serialize, Deserialize)]
pub struct RagdollTable {
    pub ragdoll: Ragdoll,
    /// Where those nodes leave their [orders](posec_ir::layout::physical), in the logic block.
    pub orders: u32,
    /// Where the input that tells the logic [how it lies](posec_ir::layout::ragdoll_state) is, if the graph reads that.
    pub input: Option<u32>,
    /// Where its lasting words start in the cosmetic block: those of [`Ragdoll::state_words`], and then a held pose.
    pub state: u32,
}

/// The ways into a graph's module, and out of it.
#[derive(Serialize, Deserialize)]
pub struct Code {
    /// The words of the module's space of tables.
    #[serde(with = "crate::pod")]
    pub tables: Vec<u32>,
    /// Gives a new instance's inputs and outputs their first values.
    pub start: FunctionId,
    pub update: FunctionId,
    pub rigs: Vec<Rig>,
    pub externs: Vec<Extern>,
    /// How many places report to a debugger.
    pub trace_points: u32,
    /// The message of each kind of fault.
    pub faults: Vec<String>,
    /// The most events that one update can `emit`, and the words of their payloads.
    pub emits: usize,
    pub emitted_words: usize,
}

#[derive(Clone, Copy, Debug, Serialize, Deserialize)]
pub struct Rig {
    pub function: FunctionId,
    /// How many other poses it reads, and where in the scratch space it is told of them.
    pub poses: u32,
    pub poses_at: u32,
    /// The words of its state. As many follow them, for the runtime to keep what they held before the last evaluate.
    pub state: u32,
}

/// An `extern fn` that a graph calls.
#[derive(Serialize, Deserialize)]
pub struct Extern {
    pub name: String,
    /// Where its words start in the scratch space: one that the host sets if it has answered, the arguments, and the result.
    pub offset: u32,
    pub args: SchemaId,
    pub result: SchemaId,
    /// If it is called only when the host supplies it, the word of the tables that is set to say so.
    pub supplied_at: Option<u32>,
}

/// Where an instance keeps what lasts from one frame to the next.
#[derive(Serialize, Deserialize)]
pub struct State {
    pub cells: Cells,
    /// The types of the values in those cells.
    pub types: Vec<SchemaId>,
    /// Where montages' players start in the logic block, and the slots, which follow them.
    pub players: u32,
    pub slots: u32,
    /// Where the values of montages' easings start in the tables.
    pub easings: u32,
}

/// What a graph does, so that the runtime can skip the rest.
#[derive(Clone, Copy, Default, Serialize, Deserialize)]
pub struct Features {
    /// Its poses hold scale.
    pub scaled: bool,
    /// It has a pose that can jump.
    pub jumps: bool,
    /// It has a sync group that needs its members' final weights.
    pub syncs: bool,
    /// It calls a service, or has a pose that can jump.
    pub asks: bool,
    /// It sets root motion itself.
    pub moves: bool,
    /// Its code says which of its sites is running.
    pub profiled: bool,
}

#[derive(Clone, Copy, Serialize, Deserialize)]
pub struct Payload {
    /// Where it starts in the tables.
    pub at: u32,
    /// A digest of all of it but its floats. Events that differ only in amounts, such as how loud they are, are the same.
    pub identity: u64,
}

#[derive(Serialize, Deserialize)]
pub struct Socket {
    pub name: String,
    /// Without one, it is in model space.
    pub joint: Option<usize>,
    pub offset: Transform,
}

#[derive(Serialize, Deserialize)]
pub struct Crowd {
    /// The index of the output that holds the state that a member has picked.
    pub picked: usize,
    /// The first loops.
    pub states: Vec<CrowdState>,
    /// How many blends may run at once, and the seconds that each lasts.
    pub blends: u32,
    pub over: f32,
}

#[derive(Serialize, Deserialize)]
pub struct CrowdState {
    pub name: String,
    /// Their handles.
    pub clips: Vec<u32>,
    /// The offsets of each clip; or on demand, the most plays at once.
    pub count: u32,
    pub on_demand: bool,
    pub additive: bool,
    /// The state that follows one on demand.
    pub then: Option<usize>,
}
