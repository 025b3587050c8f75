//! One linked graph.

use std::sync::{Arc, OnceLock};

use posec_ir::layout;
use posec_package::Database;
use posec_package::tables::{
    Crowd, Field, GraphLines, Interacting, Kind, Payload, PayloadId, Role, SchemaId, Schemas,
    Socket, State,
};
use rustc_hash::{FxHashMap, FxHashSet};

use super::keys::Keys;
use super::{
    ClipMetadata, CodeDef, Extern, Needs, PoseResources, ProgramDef, RagdollDef, ReplicaMap,
    SkeletonDef, TriggerQueue,
};

/// A crowd's logic block ends with room for the recipe that a member follows: three samples, a mix and an additive.
pub const CROWD_RECIPE_WORDS: usize = 22;
use crate::error::Error;

/// All that a graph's instances share.
pub struct GraphDef {
    /// No other load of any graph has it.
    pub id: u32,
    /// Its place in its package.
    pub index: usize,
    pub name: String,
    pub program: Arc<ProgramDef>,
    pub skeleton: Arc<SkeletonDef>,
    /// Whether it only updates, and so has no joints.
    pub server: bool,
    pub code: CodeDef,
    pub externs: Vec<Extern>,
    /// The lengths of an instance's two blocks.
    pub logic_words: usize,
    pub cosmetic_words: usize,
    pub state: State,
    pub logic: LogicDef,
    pub resources: PoseResources,
    pub schemas: Schemas,
    pub inputs: Vec<Field>,
    pub outputs: Vec<Field>,
    /// The name of each `Pose` input, and where it lies in the cosmetic block.
    pub pose_inputs: Vec<(String, u32)>,
    /// The type of each event's payload.
    pub event_schemas: Vec<SchemaId>,
    pub window_schemas: Vec<SchemaId>,
    pub labels: Vec<&'static str>,
    pub label_keys: Keys,
    pub mask_names: Vec<(String, u32)>,
    pub mask_keys: Keys,
    pub bones: Vec<(String, u32)>,
    pub sockets: Vec<Socket>,
    pub crowd: Option<Crowd>,
    pub ragdoll: Option<Box<RagdollDef>>,
    pub interacting: Option<Interacting>,
    pub lines: GraphLines,
    /// It is drawn up when it is first needed.
    pub replica_map: OnceLock<ReplicaMap>,
}

/// What the runtime's share of an update needs of a graph.
pub struct LogicDef {
    /// The handles of the clips that its code can play.
    pub clips: FxHashSet<u32>,
    /// By index. It has only those that it can search.
    pub databases: Vec<Option<Arc<Database>>>,
    pub triggers: Vec<TriggerQueue>,
    /// Those of its clips' events and windows.
    pub payloads: FxHashMap<PayloadId, Payload>,
    /// The most events that one update can `emit`, and the words of their payloads.
    pub emits: (usize, usize),
    /// Where the root's inertia lies in the logic block, if the graph has root motion and can jump.
    pub root_inertia: Option<u32>,
    /// Each mask's weight at the hips, which is a layer's share of the root motion.
    pub hips_in_masks: Vec<f32>,
    /// Whether its clips have events.
    pub eventful: bool,
    pub has_windows: bool,
    /// For each montage, a number for the first and for the last pose of each section. Poses that are alike have the same one.
    /// It is empty if all are, and on a server.
    pub edges: Vec<Vec<[u32; 2]>>,
    /// Whether it may have root motion.
    pub travels: bool,
    /// Whether every update needs its final weights, for events, windows, root motion or sync.
    pub settles: bool,
    /// Whether a recipe may be weighed at all, for that or for a question or a jump.
    pub weighs: bool,
}

impl GraphDef {
    /// The working memory that it needs. Asking compiles its code, if that has not been done.
    #[inline(always)]
    pub fn needs(&self) -> Needs {
        self.code.ready().needs
    }

    /// The graph of some name in its own program.
    pub fn sibling(&self, name: &str) -> Result<Arc<Self>, Error> {
        let (path, all, name) =
            (&self.program.path, self.program.graphs(), self.program.short(name));
        let unknown = || Error::unknown(path, "graph", name, all.clone().map(|it| it.0));
        let (_, graph) = all.clone().find(|it| it.0 == name).ok_or_else(unknown)?;
        graph.upgrade().ok_or_else(|| {
            Error::lookup(format!(
                "the graph `{name}` has been freed; keep it, or the `Program` of {path}"
            ))
        })
    }

    /// Why it is interpreted, if the host asked for other code.
    pub fn fallback(&self) -> Option<String> {
        let cause = self.code.ready().fallback.as_ref()?;
        Some(format!("`{}` runs on the interpreter, because {cause}", self.name))
    }

    /// The name of a variant, or of what a handle stands for.
    pub fn name_of(&self, kind: &Kind, word: u32) -> Option<&str> {
        let (program, index) = (&self.program, word.wrapping_sub(1) as usize);
        let name = match kind {
            Kind::Enum(owner) => program.enums[*owner as usize].variants.get(word as usize),
            Kind::Clip => program.clips.get(index).map(|clip| &clip.name),
            Kind::Mask => self.mask_names.iter().find(|mask| mask.1 == word).map(|mask| &mask.0),
            Kind::Montage => return program.montage_name(word),
            Kind::Label => return self.labels.get(index).copied(),
            Kind::Section => program.sections.get(index),
            Kind::Database => program.databases.get(index),
            _ => None,
        };
        name.map(String::as_str)
    }

    /// The names of a type's values, if it is a handle.
    #[inline]
    pub fn keys(&self, kind: &Kind) -> Option<&Keys> {
        Some(match kind {
            Kind::Enum(index) => &self.program.variant_keys[*index as usize],
            Kind::Clip => &self.program.clip_keys,
            Kind::Mask => &self.mask_keys,
            Kind::Label => &self.label_keys,
            Kind::Montage => &self.program.montage_keys,
            Kind::Section => &self.program.section_keys,
            Kind::Database => &self.program.database_keys,
            _ => return None,
        })
    }

    /// Whether a handle of its program is one that this graph can hold.
    #[inline]
    pub fn has(&self, kind: &Kind, handle: u32) -> bool {
        match kind {
            Kind::Clip => handle == layout::NO_CLIP || self.logic.clips.contains(&handle),
            Kind::Montage => handle.checked_sub(1).is_none_or(|index| {
                let montage = self.program.montages.get(index as usize);
                montage.is_some_and(|it| !matches!(it.role, Role::Track(_)))
            }),
            Kind::Database => handle == 0 || self.database(handle).is_some(),
            _ => true,
        }
    }

    /// Each trigger that has a payload, with the payload's type.
    pub fn queues(&self) -> impl Iterator<Item = (&Field, SchemaId, TriggerQueue)> {
        self.inputs.iter().filter_map(|input| {
            let Kind::Trigger(parts) = &self.schemas[input.schema].kind else { return None };
            let queue = self.trigger_at(input.offset as usize).filter(|it| it.payload_words > 0)?;
            Some((input, parts[1].schema, queue))
        })
    }

    /// The trigger whose words start at an offset.
    #[inline]
    pub fn trigger_at(&self, offset: usize) -> Option<TriggerQueue> {
        self.logic.triggers.iter().copied().find(|trigger| trigger.fired == offset)
    }

    pub fn database(&self, handle: u32) -> Option<&Database> {
        self.logic.databases.get(handle.checked_sub(1)? as usize)?.as_deref()
    }

    #[inline]
    pub fn clip_metadata(&self, clip: u32) -> Option<&ClipMetadata> {
        self.resources.clip(clip).map(|clip| &clip.metadata)
    }
}
