//! The library's rigs, beside the same methods in Rust and in Rhai.
//!
//! Each figure is what a rig adds to a character's frame: the frame with it, less the frame without. Both sides
//! start from the same local pose and end with one, and must agree before they are timed.

mod by_hand;
mod in_rhai;

use std::hint::black_box;
use std::time::Instant;

use glam::{Quat, Vec3A};
use posec::{Graph, Input, Instance, LocalPose, Transform};

use self::by_hand::{Joint, Limb, Spring};
use crate::Result;

const CHARACTERS: usize = 64;
const ROUNDS: usize = 400;
/// In a round.
const FRAMES: usize = 30;
const STEP: f32 = 1.0 / 60.0;

const SCRIPT: &str = r#"
    asset dummy = "std:mannequin"
    let pose = "Run"
    graph plain(to: vec3) on dummy { sample(pose, 0.2s) }
    graph two_bone(to: vec3) on dummy { sample(pose, 0.2s) |> two_bone_ik("thigh_l".."foot_l", to, vec3(0, 0.5, 2)) }
    graph long(to: vec3) on dummy { sample(pose, 0.2s) |> fabrik("spine_02".."hand_l", to) }
    graph springy(to: vec3) on dummy { sample(pose, 0.2s) |> spring_chain("spine_02".."head_end") }
    graph off(to: vec3, on = 0.0) on dummy { sample(pose, 0.2s) |> spring_chain("spine_02".."head_end", weight: on) }
"#;

/// What changes from frame to frame, for one character.
#[derive(Clone, Copy)]
struct Cue {
    /// From the chain's animated end.
    offset: Vec3A,
    root: Vec3A,
}

fn cues() -> Vec<Cue> {
    let mut rng = fastrand::Rng::with_seed(1);
    let cue = |index: usize| {
        let turn = (index / CHARACTERS) as f32 / FRAMES as f32 * std::f32::consts::TAU;
        let offset = Vec3A::new(rng.f32() - 0.5, rng.f32(), rng.f32() - 0.5) * 0.2;
        Cue { offset, root: Vec3A::new(turn.sin(), 0.0, turn.cos()) * 0.1 }
    };
    (0..FRAMES * CHARACTERS).map(cue).collect()
}

struct Ours {
    instances: Vec<Instance>,
    to: Input<[f32; 3]>,
    pose: LocalPose,
}

impl Ours {
    fn new(graph: Graph) -> Result<Self> {
        let instances = vec![graph.spawn(); CHARACTERS];
        Ok(Self { instances, to: graph.input("to")?, pose: graph.local_pose() })
    }

    fn frame(&mut self, character: usize, end: Vec3A, cue: Cue) {
        let instance = &mut self.instances[character];
        instance.set(self.to, (end + cue.offset).into());
        instance.set_root(Transform { position: cue.root.into(), ..Transform::IDENTITY });
        instance.update(STEP);
        instance.evaluate(black_box(&mut self.pose));
    }
}

/// The seconds for each call, over one round.
fn round(cues: &[Cue], mut frame: impl FnMut(usize, Cue)) -> f64 {
    let start = Instant::now();
    cues.iter().enumerate().for_each(|(index, &cue)| frame(index % CHARACTERS, cue));
    start.elapsed().as_secs_f64() / cues.len() as f64
}

struct Stage {
    program: posec::Program,
    graph: Graph,
    animated: Vec<Joint>,
    cues: Vec<Cue>,
}

impl Stage {
    fn limb<const N: usize>(&self, tip: &str) -> Result<Limb<N>> {
        let parents: Vec<_> = self.graph.joints().map(|joint| joint.1).collect();
        let mut above: Vec<_> =
            std::iter::successors(Some(self.graph.joint(tip)?), |&it| parents[it]).collect();
        above.reverse();
        let chain = above.split_off(above.len() - N);
        Ok(Limb { above, chain: std::array::from_fn(|index| chain[index]) })
    }

    /// What a graph's rig adds, and what `by_hand` does, in nanoseconds.
    fn compare(
        &self,
        graph: &str,
        end: Vec3A,
        mut by_hand: impl FnMut(usize, &mut [Joint], Cue),
    ) -> Result<[f64; 2]> {
        let (mut ours, mut plain) =
            (Ours::new(self.program.graph(graph)?)?, Ours::new(self.graph.clone())?);
        let (mut pose, mut worst) = (self.animated.clone(), 0f32);
        round(&self.cues, |character, cue| {
            ours.frame(character, end, cue);
            pose.copy_from_slice(&self.animated);
            by_hand(character, &mut pose, cue);
            for (ours, theirs) in ours.pose.transforms().iter().zip(&pose) {
                let turn = Quat::from_array(ours.rotation).inverse() * theirs.rotation;
                // `max` would pass over a NaN.
                let apart = 2.0 * turn.xyz().length().to_degrees();
                worst = worst.max(if apart.is_nan() { f32::INFINITY } else { apart });
            }
        });
        if worst > 0.2 {
            return Err(format!("{graph}: the two sides differ by {worst}°").into());
        }
        let mut least = [f64::MAX; 4];
        for _ in 0..ROUNDS {
            let times = [
                round(&self.cues, |character, cue| ours.frame(character, end, cue)),
                round(&self.cues, |character, cue| plain.frame(character, end, cue)),
                round(&self.cues, |character, cue| {
                    pose.copy_from_slice(&self.animated);
                    by_hand(character, black_box(&mut pose), cue);
                    black_box(&pose);
                }),
                round(&self.cues, |_, _| black_box(&mut pose).copy_from_slice(&self.animated)),
            ];
            least = std::array::from_fn(|side| least[side].min(times[side]));
        }
        Ok([least[0] - least[1], least[2] - least[3]].map(|seconds| seconds * 1e9))
    }
}

pub fn run() -> Result {
    let program = posec_tests::load(SCRIPT)?;
    let graph = program.graph("plain")?;
    let mut still = Ours::new(graph.clone())?;
    still.frame(0, Vec3A::ZERO, cues()[0]);
    let joint = |it: &Transform| Joint {
        position: it.position.into(),
        rotation: Quat::from_array(it.rotation),
    };
    let animated = still.pose.transforms().iter().map(joint).collect();
    let stage = Stage { program, graph, animated, cues: cues() };
    let show = |name: &str, [ours, theirs]: [f64; 2]| {
        println!(
            "{name:13} {ours:5.0} ns, against {theirs:5.0} in Rust: {:.2} times as long",
            ours / theirs
        );
    };

    let (leg, pole) = (stage.limb::<3>("foot_l")?, Vec3A::new(0.0, 0.5, 2.0));
    let foot = leg.model(&stage.animated).1[2].position;
    let two_bone = stage
        .compare("two_bone", foot, |_, pose, cue| leg.two_bone(pose, foot + cue.offset, pole))?;
    show("two_bone_ik", two_bone);

    let arm = stage.limb::<6>("hand_l")?;
    let hand = arm.model(&stage.animated).1[5].position;
    show(
        "fabrik",
        stage.compare("long", hand, |_, pose, cue| arm.fabrik(pose, hand + cue.offset))?,
    );

    let (neck, mut springs) = (stage.limb::<5>("head_end")?, vec![None::<Spring<5>>; CHARACTERS]);
    let swing = |character: usize, pose: &mut [Joint], cue: Cue| {
        let root = Joint { position: cue.root, rotation: black_box(Quat::IDENTITY) };
        neck.spring(pose, &mut springs[character], root, STEP);
    };
    show("spring_chain", stage.compare("springy", foot, swing)?);

    println!("spring_chain at weight zero: {:.1} ns", stage.compare("off", foot, |_, _, _| {})?[0]);
    let rhai = in_rhai::two_bone(&leg, &stage.animated, foot + stage.cues[0].offset, pole)? * 1e9;
    println!(
        "two_bone_ik in Rhai: {rhai:.0} ns, or {:.0} times as long as ours",
        rhai / two_bone[0]
    );
    Ok(())
}
