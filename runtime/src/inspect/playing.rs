//! What a judge of motion needs to know of an update: how each clip is played, and what a clip holds.

use posec_package::Travel;

use super::weights::{Shares, time_of};
use crate::logic::Update;
use crate::recipe::Recipe;
use crate::{Graph, Instance};

/// A clip that has weight in the last update's pose.
pub struct PlayedClip {
    /// Its index among the program's clips, or `None` for the rest pose.
    pub index: Option<u32>,
    /// In its own seconds, and those for each of the character's.
    pub time: f64,
    pub rate: f64,
    pub loops: bool,
    pub is_additive: bool,
    /// Its share of each of the joints that were asked for.
    pub shares: Vec<f32>,
}

/// The clips of the last update, which was `step` seconds long, that have a share in some joints. With them come the
/// seconds over which an inertializer will hide a jump that came in that update, or zero.
pub fn played(instance: &Instance, joints: &[usize], step: f32) -> (Vec<PlayedClip>, f32) {
    let (graph, recipe) = (&*instance.graph, Recipe(super::logic(instance)));
    let Shares { leaves, inertializes } = Shares::of(graph, recipe, joints);
    let clip = |(at, shares): (u32, Vec<f32>)| {
        let rest = PlayedClip {
            index: None,
            time: 0.0,
            rate: 0.0,
            loops: false,
            is_additive: false,
            shares,
        };
        let Some((handle, time)) = time_of(graph, recipe, at) else { return rest };
        let mut rate = 0.0;
        Update { graph, recipe, step }.spans(at, |span| {
            let seconds = span.during[0] - span.during[1];
            rate = if seconds > 0.0 { (span.to - span.from) / seconds } else { rate };
        });
        let is_additive = graph.resources.clip(handle).is_some_and(|clip| clip.additive);
        let loops = recipe.sample(at).loops();
        PlayedClip { index: Some(handle - 1), time, rate, loops, is_additive, ..rest }
    };
    let leaves = leaves.into_iter().filter(|leaf| leaf.1.iter().any(|&share| share > 0.0));
    (leaves.map(clip).collect(), inertializes)
}

pub struct ClipFacts<'a> {
    pub duration: f64,
    /// The times of the frames that its joints are stored in. It has none until they are packed.
    pub keys: Vec<f32>,
    pub travel: Option<&'a Travel>,
    /// Whether that travel is root motion.
    pub moves_root: bool,
}

/// By its index among the program's clips, if the graph holds it.
pub fn clip_facts(graph: &Graph, clip: u32) -> Option<ClipFacts<'_>> {
    let clip = graph.0.resources.clip(clip + 1)?;
    let packed = clip.joints.as_ref().and_then(|joints| joints.packed());
    Some(ClipFacts {
        duration: clip.metadata.duration,
        keys: packed.map(|packed| packed.joints.timing().times()).unwrap_or_default(),
        travel: clip.metadata.travel.as_ref(),
        moves_root: clip.metadata.sends,
    })
}
