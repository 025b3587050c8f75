//! posec's side of the workloads. It calls the kernels directly and solves the legs in Rust, so its times leave out
//! all that a script adds: graph logic, recipes and compiled rigs.

use std::iter::successors;

use glam::{Quat, Vec3A};
use posec_assets::{Options, needs_scale, pack};
use posec_kernels::{JointId, Kernels, Layout, Mask, Matrix, PackedClip, Row, Source, Transform};

use crate::protocol::{ADDITIVE, CLIPS, Character, Crowd, LAYER, POLE, Result, Scene, Workload};
use crate::scene::Subject;

/// What is measured, for the report.
pub fn description() -> String {
    format!("the kernels alone ({}), with IK in Rust; no script is run", Kernels::best().name())
}

pub fn crowd(subject: &Subject, scene: &Scene, workload: Workload) -> Result<impl Crowd + use<>> {
    let skeleton = &subject.asset.skeleton;
    let layout = skeleton.layout(needs_scale(skeleton, &subject.clips))?;
    let mut clips = Vec::new();
    for (index, clip) in subject.clips.iter().enumerate() {
        let options = Options { additive: (index == ADDITIVE).then_some((clip, 0.0)), cut: None };
        clips.push((pack(skeleton, &layout, clip, &options)?, clip.duration));
    }
    let legs = scene.legs.map(|leg| {
        let joints = leg.joints.map(JointId);
        let parent = |joint: &JointId| skeleton.joints[joint.index()].parent;
        let mut above: Vec<_> = successors(parent(&joints[0]), parent).collect();
        above.reverse();
        Leg { above, joints, hinge: leg.hinge.into() }
    });
    let buffer = || vec![Matrix::default(); layout.joints()];
    Ok(Direct {
        workload,
        kernels: Kernels::best(),
        clips,
        mask: Mask::new(&layout, &scene.mask),
        legs,
        pose: layout.rest().to_vec(),
        characters: scene.characters.iter().map(|&character| (character, buffer())).collect(),
        layout,
    })
}

struct Direct {
    workload: Workload,
    kernels: Kernels,
    layout: Layout,
    /// Each with its duration.
    clips: Vec<(PackedClip, f32)>,
    mask: Mask,
    legs: [Leg; 2],
    pose: Vec<Row>,
    characters: Vec<(Character, Vec<Matrix>)>,
}

impl Crowd for Direct {
    fn step(&mut self) {
        let Self { workload, kernels, layout, clips, mask, legs, pose, characters } = self;
        for (character, models) in characters {
            let Character { clip, weights: [a, b, c], additive_weight, targets, .. } = *character;
            let mut play = |index: usize, weight| {
                let (clip, duration) = &clips[index];
                Source::clip(clip, character.advance(index, *duration), weight)
            };
            match workload {
                Workload::W1 => kernels.blend(layout, &[play(clip, 1.0)], pose),
                Workload::W2 => {
                    let sources: [_; CLIPS] =
                        [play(0, a), play(1, b), play(2, c), play(LAYER, 1.0), play(ADDITIVE, 1.0)];
                    kernels.blend(layout, &sources[..LAYER], pose);
                    kernels.layer(layout, pose, &sources[LAYER..ADDITIVE], Some(mask), 1.0);
                    kernels.add(layout, pose, &sources[ADDITIVE..], None, additive_weight);
                    for (leg, target) in legs.iter().zip(targets) {
                        leg.reach(layout, pose, target.into());
                    }
                }
            }
            kernels.model_matrices(layout, pose, models);
        }
    }

    fn matrices(&self) -> Vec<[f32; 16]> {
        let matrices = self.characters.iter().flat_map(|(_, models)| models);
        matrices.map(|matrix| std::array::from_fn(|i| matrix[i / 4][i % 4])).collect()
    }
}

struct Leg {
    /// The thigh's ancestors, from the root down.
    above: Vec<JointId>,
    joints: [JointId; 3],
    hinge: Vec3A,
}

impl Leg {
    /// Two-bone IK with ozz's conventions, for a leg without scale: bend the knee about its hinge until the leg is
    /// as long as the way to the target, swing the foot onto the target, and twist the knee towards the pole.
    fn reach(&self, layout: &Layout, pose: &mut [Row], target: Vec3A) {
        let local = |joint| {
            let Transform { position, rotation, .. } = layout.get(pose, joint);
            (Vec3A::from(position), Quat::from_array(rotation))
        };
        let (mut origin, mut parent) = (Vec3A::ZERO, Quat::IDENTITY);
        for (position, rotation) in self.above.iter().copied().map(local) {
            (origin, parent) = (origin + parent * position, parent * rotation);
        }
        let [(hip, thigh), (upper, calf), (shin, _)] = self.joints.map(local);

        // The rest is in the thigh's space.
        let inward = (parent * thigh).conjugate();
        let (target, pole) =
            (inward * (target - origin - parent * hip), inward * Vec3A::from(POLE));
        let (lower, hinge) = (calf * shin, calf * self.hinge);
        let squares = [upper.length_squared(), lower.length_squared()];
        let product = (squares[0] * squares[1]).sqrt();
        let wanted = (squares[0] + squares[1] - target.length_squared()) / (2.0 * product);
        let side = upper.cross(hinge).dot(lower).signum();
        let closing = turn(self.hinge * -side, -upper.dot(lower) / product);
        let calf = calf * turn(self.hinge, wanted) * closing;

        let direction = target.normalize();
        let swing =
            Quat::from_rotation_arc((upper + calf * shin).normalize().into(), direction.into());
        let hinge = swing * hinge;
        let cosine = hinge.dot(direction.cross(pole).normalize());
        let thigh = thigh * turn(direction * hinge.dot(pole).signum(), cosine) * swing;

        for (joint, rotation) in self.joints.into_iter().zip([thigh, calf]) {
            let turned = Transform { rotation: rotation.to_array(), ..layout.get(pose, joint) };
            layout.set(pose, joint, turned);
        }
    }
}

/// The rotation about a unit axis by the angle that has this cosine.
fn turn(axis: Vec3A, cosine: f32) -> Quat {
    let half = cosine.clamp(-1.0, 1.0) / 2.0;
    Quat::from_vec4((axis * (0.5 - half).sqrt()).extend((0.5 + half).sqrt()))
}
