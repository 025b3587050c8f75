//! For a timeline: any clip at any time, on a graph's skeleton. A clip is an index among the program's.

use posec_ir::layout::{logic, record};
use posec_package::tables::ClipKind;

use crate::{Graph, Instance};

/// Whether a graph holds a clip.
pub fn previewable(graph: &Graph, clip: u32) -> bool {
    graph.0.resources.clip(clip + 1).is_some()
}

/// The times of a clip's markers, with those that were found from its feet.
pub fn markers(graph: &Graph, clip: u32) -> Vec<f32> {
    graph
        .0
        .clip_metadata(clip + 1)
        .map(|notes| notes.phases.times(notes.duration))
        .unwrap_or_default()
}

/// An instance that evaluates to one clip at one time, or if that is additive, to the rest pose with it added. It must not be
/// updated: its recipe lies where an update would sum its travel.
pub fn preview(graph: &Graph, clip: u32, time: f32) -> Instance {
    let mut instance = graph.spawn();
    cue_preview(&mut instance, Some(clip), time);
    instance
}

/// Makes an instance that has never been updated a [`preview`], or with no clip, one of the rest pose.
pub fn cue_preview(instance: &mut Instance, clip: Option<u32>, time: f32) {
    let Some(clip) = clip else { return instance.words[logic::POSE as usize] = record::REST };
    let kind = instance.graph.program.clips[clip as usize].kind;
    let (sample, add) = (logic::MOTION, logic::TRAVELLED);
    let mut write = |at: u32, words: &[u32]| {
        instance.words[at as usize..][..words.len()].copy_from_slice(words)
    };
    write(sample, &[record::SAMPLE, clip + 1, time.to_bits(), time.to_bits()]);
    write(
        add,
        &[
            record::ADD | if kind == ClipKind::AdditiveInModel { record::IN_MODEL } else { 0 },
            record::REST,
            1f32.to_bits(),
            sample,
            0,
        ],
    );
    write(logic::POSE, &[if kind == ClipKind::Full { sample } else { add }]);
}
