//! Turns one graph of a checked program into IR, for one skeleton.
//!
//! It runs the program as far as it can: bones, lengths and constants are worked out on the way,
//! and what depends on a frame's values is written down as instructions.

mod avatars;
mod calls;
mod clocks;
pub mod codes;
mod easings;
mod entry;
mod expr;
mod fades;
mod flow;
mod inertia;
mod interactions;
mod joints;
mod loops;
mod machines;
mod mapping;
mod memory;
mod montages;
mod observe;
mod operators;
mod outline;
mod primitives;
mod profile;
mod profiles;
mod ragdolls;
mod recipe;
mod rigs;
mod signals;
mod skeleton;
mod springs;
mod state;
mod transitions;
mod value;
mod variables;
mod vars;

use std::collections::{BTreeMap, BTreeSet};
use std::hash::Hash;

use posec_lang::check::codes as checks;
use posec_lang::hir::{ClipId, FunctionId, Program};
use posec_lang::limits::CODE;
use posec_lang::{AssetInfo, Catalog, Code, Diagnostic, Sources, Span, Type, hir};
pub use posec_package::tables::Rig;
use posec_package::tables::cells::Cell;
use rustc_hash::{FxHashMap, FxHashSet};

use self::calls::Frame;
use self::clocks::Moment;
pub use self::entry::{Subject, check_skeleton, joints_of, specialise};
use self::flow::Unit;
pub use self::observe::{TraceKind, TracePoint};
use self::outline::Outlines;
pub use self::ragdolls::UsedRagdoll;
use self::rigs::RigKey;
use self::value::{Place, Value};
use crate::ir::{self, Val};
use crate::layout::PoseLayout;

/// What a graph is compiled from.
#[derive(Clone, Copy)]
pub struct Input<'a> {
    pub program: &'a Program,
    pub sources: &'a Sources,
    pub catalog: &'a Catalog,
    /// Whether its code is to report its [trace_points](TracePoint).
    pub observes: bool,
    /// Whether its code is to say which of its sites is running.
    pub profiles: bool,
}

/// A graph's code, and all that the runtime must know to run it.
#[derive(Debug, Default)]
pub struct Compiled {
    pub module: ir::Module,
    pub tables: Vec<u32>,
    /// Gives a new instance's inputs and outputs their first values.
    pub start: ir::FunctionId,
    pub update: ir::FunctionId,
    pub rigs: Vec<Rig>,
    pub inputs: Vec<Port>,
    /// The inputs that are poses, and where each lies in the cosmetic block.
    pub poses: Vec<(String, u32)>,
    pub outputs: Vec<Port>,
    pub externs: Vec<Extern>,
    /// The map of the body's state, and the types of the values on it.
    pub cells: Vec<Cell>,
    pub types: Vec<Type>,
    pub trace_points: Vec<TracePoint>,
    /// The clips that it may play.
    pub clips: BTreeSet<ClipId>,
    /// The indices of the databases that it may search.
    pub databases: BTreeSet<u32>,
    /// The windows that its searches take as tags, each with the first call that gives it.
    pub tags: BTreeMap<u32, Span>,
    /// A weight for each joint. The first mask is the full body.
    pub masks: Vec<Vec<f32>>,
    pub named_masks: Vec<(String, u32)>,
    /// The mask of the joints that each of some levels of detail drops.
    pub drops: Vec<(u32, u32)>,
    pub named_bones: Vec<(String, u32)>,
    pub named_sockets: Vec<(String, Socket)>,
    /// What the `kind` and the `site` of a fault stand for.
    pub faults: Vec<String>,
    pub sites: Vec<Span>,
    /// If it is profiled, the function whose time is spent at each site.
    pub spenders: FxHashMap<u32, FunctionId>,
    /// Where in the tables the payload lies of each event on those clips.
    pub payloads: FxHashMap<FunctionId, u32>,
    /// Where montages' players start in the logic block.
    pub players: u32,
    /// Where its slots start there.
    pub slots: u32,
    /// Where the values of montages' easings start in the tables.
    pub easings: u32,
    /// The names and texts that its labels stand for.
    pub labels: Vec<String>,
    /// Whether it asks where a window's bone ends.
    pub reaches: bool,
    /// The most events that one update can `emit`, and the words of their payloads.
    pub emits: usize,
    pub emitted_words: usize,
    /// Whether it has a pose that can jump.
    pub jumps: bool,
    /// The first and last joints of each leg whose footsteps it asks for.
    pub legs: BTreeSet<(u32, u32)>,
    /// Whether it asks how far clips travel.
    pub measures: bool,
    /// Whether it has a sync group that needs its members' final weights.
    pub syncs: bool,
    /// Whether it asks the runtime anything, or has a pose that can jump.
    pub asks: bool,
    /// Whether it sets root motion itself.
    pub moves: bool,
    /// Whether its poses hold scale.
    pub scaled: bool,
    pub ragdoll: Option<UsedRagdoll>,
    pub interacting: Option<posec_package::tables::Interacting>,
}

/// A joint, or model space, and a position, a rotation and a scale within it.
pub type Socket = (Option<u32>, [[f32; 4]; 3]);

/// An input or an output, in the logic block.
#[derive(Clone, Debug)]
pub struct Port {
    pub name: String,
    pub ty: Type,
    pub offset: u32,
}

/// At `offset` in the scratch space lie a word that the host sets if it has answered, the
/// arguments, and the result.
#[derive(Clone, Copy, Debug)]
pub struct Extern {
    pub function: FunctionId,
    pub offset: u32,
    /// If it is called only when the host supplies it, the word of the tables that says so.
    pub supplied_at: Option<u32>,
}

/// Why some code gave no value.
enum Halt {
    /// It returned or broke out, so what follows is never run.
    Left,
    /// Something must be known when compiling and is not. Unrolling or specialising may mend that.
    Unknown(Box<Diagnostic>),
    /// The graph must be compiled again, for poses that hold scale.
    NeedsScale,
    Error(Box<Diagnostic>),
}

type Step<T = Value> = Result<T, Halt>;

/// Steps of the specialiser itself, which constant code takes without leaving instructions.
const FUEL: u64 = 3 * CODE;

struct Specialiser<'a> {
    program: &'a Program,
    sources: &'a Sources,
    catalog: &'a Catalog,
    skeleton: &'a hir::Skeleton,
    asset: &'a AssetInfo,
    joint_ids: FxHashMap<&'a str, u32>,
    /// For each joint, the first after it that is not a real one below it.
    subtree_ends: Vec<u32>,
    /// For each joint, the metres in one unit of its own space.
    units: Vec<f32>,
    pose: PoseLayout,
    out: Compiled,
    /// The function being written, and the calls being run within it.
    unit: Unit,
    frames: Vec<Frame>,
    outlines: Outlines,
    /// The small functions whose copies are longer than a call.
    bulky: FxHashSet<FunctionId>,
    rig_ids: FxHashMap<RigKey, (u32, rigs::Needs)>,
    /// `None` while it is being worked out.
    constants: FxHashMap<FunctionId, Option<Value>>,
    tables: FxHashMap<(Type, Value), Place>,
    clip_table: Option<u32>,
    outputs: FxHashMap<&'a str, Place>,
    extern_ids: FxHashMap<FunctionId, u32>,
    mask_ids: FxHashMap<Vec<u32>, u32>,
    fault_ids: FxHashMap<String, u32>,
    site_ids: FxHashMap<Span, u32>,
    type_ids: FxHashMap<Type, u32>,
    observes: bool,
    profiles: bool,
    /// In an observed condition: how many frames there are, and the text not to report.
    watched: Option<(usize, Option<Span>)>,
    /// In a transition's condition, the moment that it is tried at.
    moment: Option<Moment>,
    /// The values of each easing that is a plain function.
    easings: FxHashMap<FunctionId, Vec<u32>>,
    /// Loops, with their counts, found too long to unroll; and those found to need it.
    rolled: FxHashSet<(Span, u32)>,
    unrolled: FxHashSet<(Span, u32)>,
    /// Each `require`, with the user's call that led to it, that all the constants did not settle.
    unprovable: FxHashSet<(Span, Option<Span>)>,
    /// Whether a top-level constant is being worked out, so that everything must fold.
    folding: bool,
    /// How many enclosing loops and calls have given up constants, and could try again with them.
    hedged: u32,
    /// The slots and machines that the graph has.
    slots: FxHashSet<u32>,
    machines: FxHashSet<u32>,
    /// How many places so far can make a pose jump.
    jumps: u64,
    /// The first of the rigs that the graph ends with. Jumps are hidden before it, so that what it solves holds.
    first_last_rig: Option<Span>,
    /// If the program has a ragdoll: where one's orders lie in the logic block, with its state after them.
    ragdoll_words: u32,
    /// The hands that it can hold on another role.
    hands: Vec<interactions::Hand>,
    /// Whether any clip has events.
    eventful: bool,
    scratch: u32,
    /// Instructions in the functions that are finished or set aside.
    code: u64,
    steps: u64,
}

impl Specialiser<'_> {
    /// A mistake inside the library is shown at the user's call.
    fn diagnostic(&self, code: Code, span: Span, message: impl Into<String>) -> Diagnostic {
        let blame = self.frames.iter().rev().find_map(|frame| frame.blame);
        match blame {
            Some(blame) if self.sources.in_library(span) => {
                Diagnostic::new(code, blame.span, message).note(span, "found here, in the library")
            }
            _ => Diagnostic::new(code, span, message),
        }
    }

    fn error<T>(&self, code: Code, span: Span, message: impl Into<String>) -> Step<T> {
        Err(self.diagnostic(code, span, message).into())
    }

    fn unknown<T>(&self, span: Span, what: &str) -> Step<T> {
        let diagnostic =
            self.diagnostic(codes::NOT_KNOWN, span, format!("{what} must be known when compiling"));
        let help =
            "this depends on an input, a `keep` or something else that changes as the graph runs";
        Err(Halt::Unknown(Box::new(diagnostic.help(help))))
    }

    /// Counts the specialiser's own work, and refuses a program that grows without reason.
    fn spend(&mut self, steps: u64, span: Span) -> Step<()> {
        self.steps = self.steps.saturating_add(steps);
        if self.steps <= FUEL && self.code + self.unit.b.len() as u64 <= CODE {
            return Ok(());
        }
        let message = format!(
            "the graph's code grows past the limit of {} million operations",
            CODE / 1_000_000
        );
        let help =
            "a loop over bones, and a call with new bones or constants, is a copy of its code";
        Err(self.diagnostic(checks::TOO_MUCH_CODE, span, message).help(help).into())
    }

    /// The place in a user's script that answers for a fault at `span`.
    fn site(&mut self, span: Span) -> Val {
        match self.frames.last().and_then(|frame| frame.blame) {
            Some(blame) if self.sources.in_library(span) => blame.site,
            _ => Val::Int(intern(&mut self.site_ids, &mut self.out.sites, span, || span)),
        }
    }

    fn fault(&mut self, span: Span, message: &str) {
        let kind = intern(&mut self.fault_ids, &mut self.out.faults, message.to_owned(), || {
            message.to_owned()
        });
        let site = self.site(span);
        self.unit.b.push(ir::Inst::Fault { kind: Val::Int(kind), site });
    }
}

impl From<Diagnostic> for Halt {
    fn from(diagnostic: Diagnostic) -> Self {
        Halt::Error(Box::new(diagnostic))
    }
}

/// The index of a key's item in a list, which gets it if it is new.
fn intern<K: Hash + Eq, T>(
    ids: &mut FxHashMap<K, u32>,
    list: &mut Vec<T>,
    key: K,
    item: impl FnOnce() -> T,
) -> i32 {
    let id = *ids.entry(key).or_insert_with(|| {
        list.push(item());
        list.len() as u32 - 1
    });
    id as i32
}
