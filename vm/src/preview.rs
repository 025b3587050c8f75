//! For a timeline: any clip at any time, on a graph's skeleton.

use posec_compiler::layout::{clip_handle, logic, record};
use posec_lang::hir::ClipId;

use crate::{Graph, Instance};

/// Whether a graph holds a clip.
pub fn previewable(graph: &Graph, clip: ClipId) -> bool {
    graph.0.kitchen.clip(clip_handle(clip)).is_some()
}

/// The times of a clip's markers, with those that were found from its feet.
pub fn markers(graph: &Graph, clip: ClipId) -> Vec<f32> {
    graph
        .0
        .notes(clip_handle(clip))
        .map(|notes| notes.phases.times(notes.duration))
        .unwrap_or_default()
}

/// An instance that evaluates to one clip at one time, or if that is additive, to the rest pose with it added. It must not be
/// updated: its recipe lies where an update would sum its travel.
pub fn preview(graph: &Graph, clip: ClipId, time: f32) -> Instance {
    let (mut instance, kind) = (graph.spawn(), graph.0.program.clip(clip).kind());
    let (sample, add) = (logic::MOTION, logic::TRAVELLED);
    let mut write = |at: u32, words: &[u32]| {
        instance.words[at as usize..][..words.len()].copy_from_slice(words)
    };
    write(sample, &[record::SAMPLE, clip_handle(clip), time.to_bits(), time.to_bits()]);
    write(
        add,
        &[
            record::ADD | if kind == 2 { record::IN_MODEL } else { 0 },
            record::REST,
            1f32.to_bits(),
            sample,
            0,
        ],
    );
    write(logic::POSE, &[if kind == 0 { sample } else { add }]);
    instance
}
