//! ozz's side of the workloads, written as a game would: a sampling context for each character and clip, and local
//! poses and a blending job that all characters share, so that they stay in the cache. A frame allocates nothing.

#[path = "../protocol.rs"]
mod protocol;

use std::io;

use glam::{Mat4, Vec3A, Vec4};
use ozz_animation_rs::{
    Animation, Archive, BlendingJob, BlendingLayer, IKTwoBoneJob, LocalToModelJobRef, OzzRcBuf,
    SKELETON_NO_PARENT, SamplingContext, SamplingJobRef, Skeleton, SoaTransform, ozz_rc_buf,
};

use protocol::{
    ADDITIVE, CLIPS, Character, Crowd, Leg, Request, Result, STEP, Scene, Setup, Workload, receive,
    send,
};

/// The clip that is layered. Those before it are blended.
const LAYER: usize = 3;

/// What the knees point at, as in `w2.pose`.
const AHEAD: Vec3A = Vec3A::new(0.0, 0.5, 2.0);

type Locals = OzzRcBuf<SoaTransform>;

fn main() -> Result<()> {
    let (mut input, mut output) = (io::stdin().lock(), io::stdout().lock());
    let setup: Setup = receive(&mut input)?.ok_or("start this through tests/peer/run")?;
    let skeleton = Skeleton::from_archive(&mut Archive::from_slice(&setup.skeleton)?)?;
    let mut animations = Vec::new();
    for bytes in &setup.animations {
        animations.push(Animation::from_archive(&mut Archive::from_slice(bytes)?)?);
    }
    let mut crowds = Workload::ALL.map(|it| Jobs::new(&skeleton, &animations, &setup.scene, it));
    while let Some(request) = receive(&mut input)? {
        match request {
            Request::Matrices(workload, frames) => {
                send(&mut output, &crowds[workload as usize].matrices_after(frames))?
            }
            Request::Round(workload) => send(&mut output, &crowds[workload as usize].round())?,
        }
    }
    Ok(())
}

struct Jobs<'a> {
    workload: Workload,
    skeleton: &'a Skeleton,
    animations: &'a [Animation],
    legs: [Leg; 2],
    /// For each clip.
    samples: [Locals; CLIPS],
    blending: BlendingJob<&'a Skeleton, Locals, Locals>,
    pose: Locals,
    actors: Vec<Actor>,
}

struct Actor {
    character: Character,
    /// For each clip that the workload plays.
    contexts: Vec<SamplingContext>,
    models: Vec<Mat4>,
}

impl<'a> Jobs<'a> {
    fn new(
        skeleton: &'a Skeleton,
        animations: &'a [Animation],
        scene: &Scene,
        workload: Workload,
    ) -> Self {
        let locals = || ozz_rc_buf(skeleton.joint_rest_poses().to_vec());
        let (samples, pose) = ([(); CLIPS].map(|()| locals()), locals());

        let mut mask = scene.mask.clone();
        mask.resize(skeleton.num_aligned_joints(), 0.0);
        let mut blending = BlendingJob::default();
        blending.set_skeleton(skeleton);
        blending.set_output(pose.clone());
        for (clip, sample) in samples[..=LAYER].iter().enumerate() {
            let upper = mask.chunks(4).map(Vec4::from_slice);
            let joint_weights = upper.map(|it| if clip == LAYER { it } else { 1.0 - it }).collect();
            let layer = BlendingLayer { transform: sample.clone(), weight: 1.0, joint_weights };
            blending.layers_mut().push(layer);
        }
        blending.additive_layers_mut().push(BlendingLayer::new(samples[ADDITIVE].clone()));

        let clips = match workload {
            Workload::W1 => 1,
            Workload::W2 => CLIPS,
        };
        let actor = |&character| Actor {
            character,
            contexts: (0..clips).map(|_| SamplingContext::new(skeleton.num_joints())).collect(),
            models: vec![Mat4::IDENTITY; skeleton.num_joints()],
        };
        let actors = scene.characters.iter().map(actor).collect();
        Self { workload, skeleton, animations, legs: scene.legs, samples, blending, pose, actors }
    }

    fn frame(&mut self) -> Result<()> {
        let Self { workload, skeleton, animations, legs, samples, blending, pose, actors } = self;
        for Actor { character, contexts, models } in actors {
            let Character { clip, weights, additive_weight, targets, .. } = *character;
            let mut play = |clip: usize, context: &mut SamplingContext, out: &Locals| {
                let (animation, mut out) = (&animations[clip], out.borrow_mut());
                let mut job = SamplingJobRef::default();
                job.set_animation(animation);
                job.set_context(context);
                job.set_ratio(advance(&mut character.times[clip], animation.duration()));
                job.set_output(&mut out);
                job.run()
            };
            if let Workload::W1 = workload {
                play(clip, &mut contexts[0], pose)?;
                to_model(skeleton, &pose.borrow(), SKELETON_NO_PARENT, models)?;
                continue;
            }

            for (clip, context) in contexts.iter_mut().enumerate() {
                play(clip, context, &samples[clip])?;
            }
            for (layer, weight) in blending.layers_mut().iter_mut().zip(weights) {
                layer.weight = weight;
            }
            blending.additive_layers_mut()[0].weight = additive_weight;
            blending.run()?;

            let mut pose = pose.borrow_mut();
            to_model(skeleton, &pose, SKELETON_NO_PARENT, models)?;
            for (leg, target) in legs.iter().zip(targets) {
                reach(leg, target, models, &mut pose)?;
                to_model(skeleton, &pose, leg[0].into(), models)?;
            }
        }
        Ok(())
    }
}

impl Crowd for Jobs<'_> {
    fn step(&mut self) {
        self.frame().expect("the jobs' buffers are made for this skeleton");
    }

    fn matrices(&self) -> Vec<[f32; 16]> {
        self.actors.iter().flat_map(|actor| &actor.models).map(Mat4::to_cols_array).collect()
    }
}

/// Moves a looping clock on by a frame, and returns its share of the clip.
fn advance(time: &mut f32, duration: f32) -> f32 {
    let next = *time + STEP;
    *time = if next < duration { next } else { next - duration };
    *time / duration
}

/// Updates the joint `from` and those below it.
fn to_model(skeleton: &Skeleton, pose: &[SoaTransform], from: i32, out: &mut [Mat4]) -> Result<()> {
    let mut job = LocalToModelJobRef::default();
    job.set_skeleton(skeleton);
    job.set_input(pose);
    job.set_from(from);
    job.set_output(out);
    Ok(job.run()?)
}

/// Like posec's `two_bone_ik`, this bends the knee in the plane that it was animated in, and turns it to a point.
fn reach(leg: &Leg, target: [f32; 3], models: &[Mat4], pose: &mut [SoaTransform]) -> Result<()> {
    let [thigh, calf, foot] = leg.map(usize::from);
    let [hip, knee, ankle] = [thigh, calf, foot].map(|it| Vec3A::from_vec4(models[it].w_axis));
    let normal = (ankle - knee).cross(knee - hip);
    let hinge = models[calf].transpose().transform_vector3a(normal).normalize();
    let mut job = IKTwoBoneJob::default();
    job.set_target(target.into());
    job.set_pole_vector(AHEAD - hip);
    job.set_mid_axis(hinge);
    job.set_start_joint(models[thigh]);
    job.set_mid_joint(models[calf]);
    job.set_end_joint(models[foot]);
    job.run()?;
    for (joint, turn) in [(thigh, job.start_joint_correction()), (calf, job.mid_joint_correction())]
    {
        let rotations = &mut pose[joint / 4].rotation;
        rotations.set_quat(joint % 4, rotations.quat(joint % 4) * turn);
    }
    Ok(())
}
