//! Measures how far a decoded frame is from the true one: in model space, at three virtual vertices for each joint.

use glam::{Affine3A, Mat3A, Quat, Vec3, Vec3A};
use posec_kernels::Transform;

use super::motion::Motion;

/// How far along each of its joint's axes a vertex lies, in metres at rest.
pub(super) const SHELL: f32 = 0.03;

/// What the kernels' own rounding may add to an error, as a share of the distance from the origin.
pub(super) const ROUNDING: f32 = 2.0 * f32::EPSILON;

/// The square of the distance between two transforms' quaternions, by the short way.
pub(super) fn chord_squared(a: &Transform, b: &Transform) -> f32 {
    let [a, b] = [a, b].map(|it| glam::Vec4::from(it.rotation));
    a.distance_squared(b).min(a.distance_squared(-b))
}

pub(super) struct Gauge<'a> {
    motion: &'a Motion,
    /// By joint: [`SHELL`] in its own units.
    shells: Vec<Vec3A>,
    /// For an additive clip in model space, each joint's rotation there in the reference pose.
    bases: Vec<Quat>,
    turns: Vec<Quat>,
}

impl<'a> Gauge<'a> {
    pub fn new(motion: &'a Motion) -> Self {
        let mut rest = Vec::<Affine3A>::new();
        for joint in &motion.skeleton.joints {
            let parent = joint.parent.map_or(Affine3A::IDENTITY, |parent| rest[parent.index()]);
            rest.push(parent * affine(&joint.rest));
        }
        let bases = motion.reference.iter().flat_map(|it| it.bases.iter().flatten());
        let bases = bases.map(|base| base.as_quat()).collect();
        let shell = |model: &Affine3A| {
            axis_lengths(model).map(|length| if length > 1e-12 { SHELL / length } else { SHELL })
        };
        Self { motion, shells: rest.iter().map(shell).collect(), bases, turns: Vec::new() }
    }

    /// Appends each joint's place in model space. An additive frame is put on its reference pose first.
    pub fn place(&mut self, pose: &[Transform], models: &mut Vec<Affine3A>) {
        let start = models.len();
        self.turns.clear();
        for (index, (joint, local)) in self.motion.skeleton.joints.iter().zip(pose).enumerate() {
            let parent = joint.parent.map(|parent| parent.index());
            let local = match &self.motion.reference {
                None => affine(local),
                Some(reference) => {
                    let (base, delta) = (&reference.pose[index], Quat::from_array(local.rotation));
                    let rotation = if reference.bases.is_some() {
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

    /// The furthest that a joint's vertices are from it, in its own units.
    pub fn shell(&self, joint: usize) -> f32 {
        self.shells[joint].max_element()
    }

    #[inline]
    pub fn vertices(&self, joint: usize, model: &Affine3A) -> [Vec3A; 3] {
        let (Mat3A { x_axis, y_axis, z_axis }, shell) = (model.matrix3, self.shells[joint]);
        let at = model.translation;
        [at + x_axis * shell.x, at + y_axis * shell.y, at + z_axis * shell.z]
    }

    /// From where each of a joint's vertices belongs to where it is.
    #[inline]
    pub fn errors(&self, joint: usize, truth: &Affine3A, decoded: &Affine3A) -> [Vec3A; 3] {
        let (matrix3, translation) =
            (decoded.matrix3 - truth.matrix3, decoded.translation - truth.translation);
        self.vertices(joint, &Affine3A { matrix3, translation })
    }

    /// Raises each joint's worst error, in metres, to what it is in this frame. What is not finite is infinitely wrong.
    pub fn compare(&self, truth: &[Affine3A], decoded: &[Affine3A], worst: &mut [f32]) {
        for (joint, ((truth, decoded), worst)) in truth.iter().zip(decoded).zip(worst).enumerate() {
            let [x, y, z] = self.errors(joint, truth, decoded).map(Vec3A::length_squared);
            *worst = if (x + y + z).is_finite() {
                worst.max(x.max(y).max(z).sqrt())
            } else {
                f32::INFINITY
            };
        }
    }

    /// As [`compare`](Self::compare), from local transforms.
    pub fn compare_poses(&mut self, truth: &[Transform], decoded: &[Transform], worst: &mut [f32]) {
        let mut models = Vec::with_capacity(2 * truth.len());
        self.place(truth, &mut models);
        self.place(decoded, &mut models);
        self.compare(&models[..truth.len()], &models[truth.len()..], worst);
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
