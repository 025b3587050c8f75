//! Measures how far a decoded frame is from the true one: in model space, at three virtual vertices for each joint.

use glam::{Affine3A, Mat3A, Quat, Vec3, Vec3A};
use posec_kernels::Transform;

use super::Frames;

/// How far along each of its joint's axes a vertex lies, in metres at rest.
pub(super) const SHELL: f32 = 0.03;

pub(super) struct Gauge<'a> {
    frames: &'a Frames,
    /// By joint: [`SHELL`] in its own units.
    shells: Vec<Vec3A>,
    /// For an additive clip in model space, each joint's rotation there in the reference pose.
    bases: Vec<Quat>,
    turns: Vec<Quat>,
}

impl<'a> Gauge<'a> {
    pub fn new(frames: &'a Frames) -> Self {
        let joints = &frames.skeleton.joints;
        let (mut rest, mut bases) = (Vec::<Affine3A>::new(), Vec::new());
        for (index, joint) in joints.iter().enumerate() {
            let parent = joint.parent.map(|parent| parent.index());
            rest.push(parent.map_or(Affine3A::IDENTITY, |at| rest[at]) * affine(&joint.rest));
            if let Some((reference, true)) = &frames.reference {
                let own = Quat::from_array(reference[index].rotation);
                bases.push(parent.map_or(own, |at| bases[at] * own).normalize());
            }
        }
        let shell = |model: &Affine3A| {
            axis_lengths(model).map(|length| if length > 1e-12 { SHELL / length } else { SHELL })
        };
        Self { frames, shells: rest.iter().map(shell).collect(), bases, turns: Vec::new() }
    }

    /// Appends each joint's place in model space. An additive frame is put on its reference pose first.
    pub fn place(&mut self, pose: &[Transform], models: &mut Vec<Affine3A>) {
        let start = models.len();
        self.turns.clear();
        for (index, (joint, local)) in self.frames.skeleton.joints.iter().zip(pose).enumerate() {
            let parent = joint.parent.map(|parent| parent.index());
            let local = match &self.frames.reference {
                None => affine(local),
                Some((reference, in_model)) => {
                    let (base, delta) = (&reference[index], Quat::from_array(local.rotation));
                    let rotation = if *in_model {
                        self.turns.push(delta * self.bases[index]);
                        parent.map_or(Quat::IDENTITY, |at| self.turns[at].conjugate())
                            * self.turns[index]
                    } else {
                        Quat::from_array(base.rotation) * delta
                    };
                    affine(&Transform {
                        position: (Vec3::from(base.position) + Vec3::from(local.position)).into(),
                        rotation: rotation.into(),
                        scale: (Vec3::from(base.scale) * Vec3::from(local.scale)).into(),
                    })
                }
            };
            models.push(parent.map_or(local, |at| models[start + at] * local));
        }
    }

    /// Raises each joint's worst error, in metres, to what it is in this frame. What is not finite is infinitely wrong.
    pub fn compare(&self, truth: &[Affine3A], decoded: &[Affine3A], worst: &mut [f32]) {
        for (((truth, decoded), shell), worst) in
            truth.iter().zip(decoded).zip(&self.shells).zip(worst)
        {
            let (moved, turned) =
                (decoded.translation - truth.translation, decoded.matrix3 - truth.matrix3);
            let [x, y, z] =
                [turned.x_axis * shell.x, turned.y_axis * shell.y, turned.z_axis * shell.z]
                    .map(|axis| (moved + axis).length_squared());
            *worst = if (x + y + z).is_finite() {
                worst.max(x.max(y).max(z).sqrt())
            } else {
                f32::INFINITY
            };
        }
    }
}

pub(super) fn axis_lengths(model: &Affine3A) -> Vec3A {
    let Mat3A { x_axis, y_axis, z_axis } = model.matrix3;
    Vec3A::new(x_axis.length(), y_axis.length(), z_axis.length())
}

#[inline]
fn affine(transform: &Transform) -> Affine3A {
    let Transform { position, rotation, scale } = *transform;
    Affine3A::from_scale_rotation_translation(
        scale.into(),
        Quat::from_array(rotation),
        position.into(),
    )
}
