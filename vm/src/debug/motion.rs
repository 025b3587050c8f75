//! Shows a running character, and the clips that it plays, to the judge of motion.

use glam::{DAffine3, DQuat, DVec3, Quat, Vec3};
use posec_assets::judge::{Judge, Legs, Observed, Playing, SampledClip, Summary, Verdict};
use posec_assets::{Stride, Surface};
use posec_runtime::inspect::{self, PlayedClip};

use crate::build::Origin;
use crate::{Graph, Instance, ModelPose};

/// A clip whose time moves faster than this has jumped, and is taken to play at its own rate.
const FASTEST_RATE: f64 = 8.0;

/// Judges the base of one character, for one load of its script.
pub struct MotionJudge {
    graph: Graph,
    judge: Judge,
    /// Those that are judged, as indices into a pose.
    joints: Vec<usize>,
    /// The character's, at the last frame.
    time: f64,
    /// The clips that had weight then, each with its own time.
    clip_times: Vec<(Option<u32>, f64)>,
}

impl MotionJudge {
    /// It judges the updates that come after this. `None` if the character has no legs, or its engine was not
    /// [`inspectable`](crate::internal::inspectable).
    pub fn new(character: &Instance) -> Option<Self> {
        let graph = character.graph();
        let legs = Legs::of(Origin::asset(&graph)?)?;
        let joints = legs.joints.iter().map(|joint| joint.index()).collect();
        Some(Self {
            graph,
            judge: Judge::new(legs),
            joints,
            time: character.time(),
            clip_times: Vec::new(),
        })
    }

    /// Call it after each update, with the pose that was evaluated for that, and the ground as it then was.
    pub fn observe(&mut self, character: &Instance, pose: &ModelPose, ground: &Surface) -> Verdict {
        let step = (character.time() - self.time).max(0.0);
        self.time = character.time();
        let (played, inertializes) = inspect::played(character, &self.joints, step as f32);
        let (root, motion) = (character.root(), character.root_motion());
        let in_world = DAffine3::from_scale_rotation_translation(
            widen(root.scale),
            Quat::from_array(root.rotation).as_dquat().normalize(),
            widen(root.position),
        );
        let DQuat { y, w, .. } = Quat::from_array(motion.rotation).as_dquat();
        let motion = Stride::new(widen(motion.position), 2.0 * libm::atan2(y, w));
        let seen = Observed {
            step,
            terrain: ground.terrain,
            root: ground.to_world().inverse() * in_world,
            joints: positions(pose, &self.joints),
            root_motion: self.graph.has_root_motion().then_some(motion),
            playing: played.into_iter().map(|clip| self.playing(clip, step)).collect(),
            inertializes: inertializes.into(),
        };
        self.clip_times = seen.playing.iter().map(|it| (it.clip, it.time)).collect();
        self.judge.observe(&seen, |clip| sample(&self.graph, clip, &self.joints))
    }

    fn playing(&self, clip: PlayedClip, step: f64) -> Playing {
        let PlayedClip { index, time, mut rate, loops, is_additive, shares } = clip;
        // A clip whose time a script sets crosses no span, so its rate is found from the last frame.
        if rate == 0.0 && step > 0.0 {
            let facts = index.and_then(|index| inspect::clip_facts(&self.graph, index));
            let lap = facts.map(|facts| facts.duration).filter(|&lap| loops && lap > 0.0);
            let moves =
                self.clip_times.iter().filter(|last| last.0 == index).map(|last| time - last.1);
            let moves =
                moves.map(|moved| moved - lap.map_or(0.0, |lap| (moved / lap).round() * lap));
            rate = moves.min_by(|a, b| a.abs().total_cmp(&b.abs())).unwrap_or(0.0) / step;
        }
        let rate = if rate.abs() <= FASTEST_RATE { rate } else { 1.0 };
        let shares = shares.into_iter().map(f64::from).collect();
        Playing { clip: index, time, rate, loops, is_additive, shares }
    }

    pub fn summary(&self) -> &Summary {
        &self.judge.summary
    }

    /// Forgets the frames so far, but for their numbers.
    pub fn reset_summary(&mut self) {
        self.judge.summary = Summary::default();
    }

    pub fn graph(&self) -> &Graph {
        &self.graph
    }

    pub fn legs(&self) -> &Legs {
        &self.judge.legs
    }
}

fn widen(vector: [f32; 3]) -> DVec3 {
    Vec3::from(vector).as_dvec3()
}

fn positions(pose: &ModelPose, joints: &[usize]) -> Vec<DVec3> {
    joints.iter().map(|&joint| Vec3::from_slice(&pose.matrices()[joint][3]).as_dvec3()).collect()
}

/// A clip, or else the rest pose, through the graph's own retargets and codecs and none of its rigs.
fn sample(graph: &Graph, clip: Option<u32>, joints: &[usize]) -> SampledClip {
    let facts = clip.and_then(|clip| inspect::clip_facts(graph, clip));
    let duration = facts.as_ref().map_or(0.0, |facts| facts.duration);
    let times = SampledClip::instants(duration, facts.as_ref().map_or(&[], |facts| &facts.keys));
    let (mut player, mut pose) = (graph.spawn(), graph.model_pose());
    let at = |&time: &f64| {
        inspect::cue_preview(&mut player, clip, time as f32);
        player.evaluate(&mut pose);
        positions(&pose, joints)
    };
    SampledClip {
        poses: times.iter().map(at).collect(),
        times,
        moves_root: facts.as_ref().is_some_and(|facts| facts.moves_root),
        travel: facts.and_then(|facts| facts.travel.cloned()),
    }
}
