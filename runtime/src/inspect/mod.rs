//! What posec's own tools read of a graph or an instance, beyond the public API.

mod playing;
mod ports;
mod preview;
mod state;
mod weights;

use posec_ir::Verified;
use posec_ir::layout::player;
use posec_package::Database;
use posec_package::tables::SchemaId;

pub use self::playing::{ClipFacts, PlayedClip, clip_facts, played};
pub use self::ports::{Port, input_ports, output_ports};
pub use self::preview::{cue_preview, markers, preview, previewable};
pub use self::state::{Keep, keeps, state_weights};
pub use self::weights::{ClipWeight, weights};
use crate::def::Tools;
pub use crate::instance::set_input;
pub use crate::logic::split_mix;
pub use crate::profile::{Task, running_piece};
pub use crate::recording::{Changes, forget_answers, unmatched};
pub use crate::value::{vector_name, widen};
use crate::{Error, Graph, Instance, Piece, Program, Value};

/// What a program was linked with.
pub fn tools(program: &Program) -> Option<&dyn Tools> {
    program.def.tools.as_deref()
}

/// What a graph's program was linked with.
pub fn tools_of(graph: &Graph) -> Option<&dyn Tools> {
    graph.0.program.tools.as_deref()
}

/// A graph's place in its package.
pub fn index(graph: &Graph) -> usize {
    graph.0.index
}

/// The IR that a graph runs.
pub fn module(graph: &Graph) -> Verified {
    graph.0.code.trimmed()
}

/// A graph's module, and those that its batches would compile for its rigs.
pub fn modules(graph: &Graph) -> impl Iterator<Item = Verified> {
    let code = &graph.0.code;
    let wide =
        code.rigs.iter().filter_map(|it| posec_ir::widen(&code.module, &code.tables, it.function));
    [code.module.clone()].into_iter().chain(wide.map(|wide| wide.module))
}

/// How many of a graph's rigs a batch can run for four characters at once.
pub fn wide_rigs(graph: &Graph) -> usize {
    graph.0.code.widen_rigs();
    graph.0.code.wide_rigs().iter().flatten().count()
}

/// The databases that a graph can search.
pub fn databases(graph: &Graph) -> impl Iterator<Item = &Database> {
    graph.0.logic.databases.iter().flatten().map(|database| &**database)
}

pub fn has_platform(program: &Program, name: &str) -> bool {
    program.def.platforms.iter().any(|known| known.name == name)
}

/// The index of a graph's skeleton, and those of the mesh level and the weight profile that it would be drawn with.
pub fn skin_level(
    graph: &Graph,
    lod: u8,
    profile: Option<&str>,
) -> Result<(usize, usize, Option<usize>), Error> {
    let (level, profile) = graph.skin().find(lod, profile)?;
    Ok((graph.0.skeleton.index, level, profile))
}

/// The value of one of a graph's types that some words start with.
pub fn value(graph: &Graph, schema: SchemaId, words: &[u32]) -> Value {
    Value::read(&graph.0, schema, words)
}

/// A copy of one piece alone, as it will be just before its next update, if the character's is `dt` long.
pub fn before_update(character: &Instance, piece: Piece, dt: f32) -> Option<Instance> {
    let mut base = character.clone();
    base.share_inputs();
    let attachments = base.attachments.take();
    if piece == Piece::BASE {
        return Some(base);
    }
    base.update(dt);
    let mut own = attachments?.pieces.into_iter().find(|it| it.piece == piece)?;
    own.follow(&base);
    Some(own.instance)
}

/// An instance's logic block.
pub fn logic(instance: &Instance) -> &[u32] {
    &instance.words[..instance.graph.logic_words]
}

/// An instance's logic block, to change.
pub fn logic_mut(instance: &mut Instance) -> &mut [u32] {
    &mut instance.words[..instance.graph.logic_words]
}

/// Makes one instance's montages stand as another's do. Both graphs must be of the same declarations
/// and skeleton.
pub fn copy_montages(from: &Instance, to: &mut Instance) {
    let words = player::WORDS as usize;
    let length = from.graph.program.montages.len() * words;
    // The first player is that of no montage.
    let [source, target] = [&from.graph, &to.graph].map(|it| it.state.players as usize + words);
    if length > 0 {
        to.words[target..][..length].copy_from_slice(&from.words[source..][..length]);
    }
}
