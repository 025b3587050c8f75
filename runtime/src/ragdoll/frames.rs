//! Where a ragdoll's joints are in the world. Only those that its bodies need are worked out.

use glam::{Quat, Vec3A};
use posec_kernels::{Layout, Matrix, Row, Transform};
use posec_package::ragdoll::BodyState;

use crate::def::ragdoll::Link;

/// A joint's place. Its scale leaves out any shear.
#[derive(Clone, Copy)]
pub struct Frame {
    pub position: Vec3A,
    pub rotation: Quat,
    pub scale: Vec3A,
}

impl From<Transform> for Frame {
    #[inline(always)]
    fn from(Transform { position, rotation, scale }: Transform) -> Self {
        Self {
            position: position.into(),
            rotation: Quat::from_array(rotation),
            scale: scale.into(),
        }
    }
}

impl From<Frame> for Transform {
    #[inline(always)]
    fn from(Frame { position, rotation, scale }: Frame) -> Self {
        Self { position: position.into(), rotation: rotation.into(), scale: scale.into() }
    }
}

impl Frame {
    /// A body has no scale.
    #[inline(always)]
    pub fn of_body(body: &BodyState) -> Self {
        Self {
            position: body.position.into(),
            rotation: Quat::from_array(body.rotation),
            scale: Vec3A::ONE,
        }
    }

    /// The place of a child.
    #[inline(always)]
    pub fn then(self, local: Self) -> Self {
        Self {
            position: self.position + self.rotation * (self.scale * local.position),
            rotation: self.rotation * local.rotation,
            scale: self.scale * local.scale,
        }
    }

    /// A point of the world, in its own space.
    #[inline(always)]
    pub fn local(self, point: Vec3A) -> Vec3A {
        self.rotation.conjugate() * (point - self.position) / self.scale
    }
}

/// A frame for each link, in a row each.
pub struct Frames<'a>(&'a mut [Matrix]);

impl<'a> Frames<'a> {
    pub fn new(rows: &'a mut [Row]) -> Self {
        Self(bytemuck::cast_slice_mut(rows))
    }

    /// Those of a pose.
    pub fn of_pose(
        rows: &'a mut [Row],
        links: &[Link],
        (layout, pose): (&Layout, &[Row]),
        root: Frame,
    ) -> Self {
        let mut frames = Self::new(rows);
        for (index, link) in links.iter().enumerate() {
            frames.set(index, frames.above(link, root).then(layout.get(pose, link.joint).into()));
        }
        frames
    }

    #[inline(always)]
    pub fn get(&self, link: usize) -> Frame {
        let [position, rotation, scale, _] = self.0[link];
        let vector = |lanes: [f32; 4]| Vec3A::from_vec4(lanes.into());
        Frame {
            position: vector(position),
            rotation: Quat::from_array(rotation),
            scale: vector(scale),
        }
    }

    #[inline(always)]
    pub fn set(&mut self, link: usize, Frame { position, rotation, scale }: Frame) {
        self.0[link][..3].copy_from_slice(&[
            position.extend(0.0).into(),
            rotation.into(),
            scale.extend(0.0).into(),
        ]);
    }

    /// That of a link's parent.
    #[inline(always)]
    pub fn above(&self, link: &Link, root: Frame) -> Frame {
        link.parent.map_or(root, |parent| self.get(parent))
    }
}
