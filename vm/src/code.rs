//! What loading makes of a graph, which its instances share and never change.

use std::sync::Arc;

use posec_assets::Asset;
use posec_compiler::specialise::Rig;
use posec_compiler::{Executable, ir, layout};
use posec_kernels::JointId;
use posec_lang::hir::{self, Curve, Enum};
use posec_lang::{Sources, Span};
use rustc_hash::FxHashMap;

use crate::evaluate::Kitchen;
use crate::externs::Extern;
use crate::logic::Notes;
use crate::schema::{Field, SchemaId, Schemas};
use crate::workspace::Needs;

/// What a program's graphs share.
pub struct Shared {
    pub id: u32,
    pub sources: Arc<Sources>,
    pub enums: Vec<Enum>,
    pub curves: Vec<Curve>,
    pub events: Vec<hir::Event>,
    pub ended: Option<hir::EventId>,
    pub slots: Vec<hir::Slot>,
    pub montages: Vec<hir::Montage>,
    pub sections: Vec<String>,
    pub diagrams: Vec<hir::Diagram>,
}

impl Shared {
    pub fn new(id: u32, sources: Arc<Sources>, program: &hir::Program) -> Self {
        Self {
            id,
            sources,
            enums: program.enums.clone(),
            curves: program.curves.clone(),
            events: program.events.clone(),
            ended: program.ended,
            slots: program.slots.clone(),
            montages: program.montages.clone(),
            sections: program.sections.clone(),
            diagrams: program.diagrams.clone(),
        }
    }
}

/// What the graphs on one asset share.
pub struct Body {
    /// What messages call it.
    pub name: String,
    pub names: Vec<String>,
    pub parents: Vec<Option<JointId>>,
    /// Each clip's name and handle, with the declared ones last.
    pub clips: Vec<(String, u32)>,
}

/// All that a graph's instances share.
pub struct Code {
    pub id: u32,
    pub name: String,
    pub span: Span,
    pub program: Arc<Shared>,
    pub body: Arc<Body>,
    /// Whether it only updates, and so has no joints.
    pub server: bool,
    pub executable: Executable,
    pub tables: Vec<u32>,
    pub start: ir::FunctionId,
    pub update: ir::FunctionId,
    pub rigs: Vec<Rig>,
    pub logic_words: usize,
    pub cosmetic_words: usize,
    pub needs: Needs,
    pub kitchen: Kitchen,
    pub schemas: Schemas,
    pub inputs: Vec<Field>,
    pub outputs: Vec<Field>,
    /// The words that say whether each trigger has fired.
    pub triggers: Vec<u32>,
    pub externs: Vec<Extern>,
    pub masks: Vec<(String, u32)>,
    pub bones: Vec<(String, u32)>,
    pub faults: Vec<String>,
    pub sites: Vec<Span>,
    /// The type of each event's payload, and where in the tables those of clips' events lie.
    pub event_schemas: Vec<SchemaId>,
    pub payloads: FxHashMap<hir::FunctionId, u32>,
    /// Where montages' players start in the logic block.
    pub players: u32,
    /// Each mask's weight at the hips, which is a layer's share of the root motion.
    pub hips_in_masks: Vec<f32>,
    /// Whether its clips have events, whether it may have root motion, and whether it needs final
    /// weights for those or for anything else.
    pub eventful: bool,
    pub travels: bool,
    pub settles: bool,
    /// Whether a recipe may be weighed at all, for that or for a question or a jump.
    pub weighs: bool,
    /// Kept only for tools.
    pub inspected: Option<(Arc<Asset>, ir::Module)>,
}

impl Code {
    pub fn can_play(&self, handle: u32) -> bool {
        handle == layout::NO_CLIP || self.kitchen.clip(handle).is_some()
    }

    #[inline]
    pub fn notes(&self, clip: u32) -> Option<&Notes> {
        self.kitchen.clip(clip).map(|clip| &clip.notes)
    }
}
