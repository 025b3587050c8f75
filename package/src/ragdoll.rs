//! A ragdoll's bodies, and what passes between a character and a physics engine in each frame. All of it is plain data.
//!
//! A body's *frame* is its joint's position and rotation, with no scale. Lengths are in metres, and angles in radians.

use serde::{Deserialize, Serialize};

/// The rigid bodies that stand for a skeleton in a physics engine.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Ragdoll {
    /// The first is the hips, and each other comes after its parent.
    pub bodies: Vec<Body>,
    /// The pairs of bodies that pass through each other, besides each body and its parent.
    pub overlaps: Vec<[u32; 2]>,
    /// Each joint that belongs on a body which the skeleton does not hang it from, with that body's index. It is carried along.
    pub riders: Vec<[u32; 2]>,
}

impl Ragdoll {
    /// The most bodies that one can have.
    pub const MOST_BODIES: usize = 64;

    /// How many floats a character keeps for it from frame to frame.
    #[doc(hidden)]
    pub fn state_words(&self) -> usize {
        10 + 35 * self.bodies.len()
    }

    /// Whether it fits a skeleton of so many joints, and all its numbers can be simulated.
    #[doc(hidden)]
    pub fn is_sound(&self, joints: usize) -> bool {
        let count = self.bodies.len();
        let has_body = |(index, body): (usize, &Body)| {
            let Body { joint, parent, capsule, mass, limits } = body;
            let lengths = capsule.ends.as_flattened().iter().chain([&capsule.radius]);
            let is_turn =
                |it: &[f32; 4]| (it.iter().map(|it| it * it).sum::<f32>() - 1.0).abs() < 1e-2;
            (*joint as usize) < joints
                && parent.map_or(index == 0, |parent| (parent as usize) < index)
                && self.bodies[..index].iter().all(|other| other.joint != *joint)
                && lengths.into_iter().all(|it| it.abs() < 1e6)
                && capsule.radius > 0.0
                && *mass > 0.0
                && mass.is_finite()
                && [limits.in_parent, limits.in_body].iter().all(is_turn)
                && limits
                    .ranges
                    .iter()
                    .all(|&[least, most]| -7.0 < least && least <= most && most < 7.0)
        };
        (1..=Self::MOST_BODIES).contains(&count)
            && self.bodies.iter().enumerate().all(has_body)
            && self.overlaps.as_flattened().iter().all(|&body| (body as usize) < count)
            && self
                .riders
                .iter()
                .all(|&[joint, body]| (joint as usize) < joints && (body as usize) < count)
    }
}

/// One rigid body of a [`Ragdoll`].
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub struct Body {
    /// The index of the joint that it moves.
    pub joint: u32,
    /// The index of the body that it hangs from. Only the hips have none.
    pub parent: Option<u32>,
    /// Its shape, in its frame.
    pub capsule: Capsule,
    /// In kilograms.
    pub mass: f32,
    /// How far it can turn about its joint. The hips have no ranges, but their own axes have X along the trunk and Y to the left.
    pub limits: Limits,
}

/// Every point within `radius` of a line.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub struct Capsule {
    /// The ends of that line.
    pub ends: [[f32; 3]; 2],
    /// In metres.
    pub radius: f32,
}

/// How far a body can turn against its parent. Each has a set of axes fixed in it, and all the angles are zero when those line up.
///
/// X lies along the bone. With `middle` for the middle of the bend's range, the parent's axes become the body's by three turns,
/// each about the axes as they then lie: `middle` about Y, the rotation vector `(0, bend - middle, swing)`, and `twist` about X.
/// That is the usual swing and twist, measured from half way through the bend. [`Limits::angles`] works them out.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub struct Limits {
    /// The parent's axes, as a rotation in the parent's frame.
    pub in_parent: [f32; 4],
    /// The body's own, as a rotation in its frame.
    pub in_body: [f32; 4],
    /// The least and the most twist, bend and swing, which are about X, Y and Z. A hinge has little or no range but its bend.
    pub ranges: [[f32; 2]; 3],
}

/// Where a body's frame is in the world, and how it is moving.
#[derive(Clone, Copy, Debug, Default, PartialEq, bytemuck::Pod, bytemuck::Zeroable)]
#[repr(C)]
pub struct BodyState {
    /// Of its joint.
    pub position: [f32; 3],
    /// As `[x, y, z, w]`.
    pub rotation: [f32; 4],
    /// Of its joint, and not of its centre of mass.
    pub velocity: [f32; 3],
    /// The axis that it turns about, times radians a second.
    pub spin: [f32; 3],
}

/// What moves a body in a step.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[repr(u32)]
pub enum Drive {
    /// The ragdoll is off, and none of its bodies should be in the world.
    #[default]
    Off,
    /// It goes straight to its goal, whatever is in the way.
    Animated,
    /// It is simulated, and pulled towards its goal by its strength.
    Simulated,
}

/// What a character asks of one body, for one step of physics.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
#[repr(C)]
pub struct BodyTarget {
    /// What moves it.
    pub drive: Drive,
    /// Where the step starts. That is where the last step left it, unless the ragdoll has just come on or the character was restored.
    pub start: BodyState,
    /// Where the animation has it when the step ends.
    pub goal: BodyState,
    /// Where its joint is in its parent's frame. It moves if the joints between the two bodies do.
    pub anchor: [f32; 3],
    /// From 0 for limp to 1 for following the goal, both against its parent and in the world.
    pub strength: f32,
    /// A blow to the middle of its capsule as the step starts, in newton seconds in the world.
    pub impulse: [f32; 3],
}

/// What a `ragdoll`'s block says, in place of what would be worked out. It names joints by their indices.
#[derive(Clone, Debug, Default, PartialEq, Serialize)]
pub struct Edits {
    /// Of all the bodies that have none of their own, and those that have, together.
    pub mass: Option<f32>,
    /// A joint that would have had no body gets one.
    pub bodies: Vec<BodyEdit>,
    /// The joints that are to have no body.
    pub without: Vec<u32>,
    /// Two joints, and whether their bodies collide.
    pub pairs: Vec<([u32; 2], bool)>,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize)]
pub struct BodyEdit {
    pub joint: u32,
    pub mass: Option<f32>,
    pub radius: Option<f32>,
    pub ends: [Option<[f32; 3]>; 2],
    /// Its `twist`, `bend` and `swing`, which are about X, Y and Z.
    pub ranges: [Option<[f32; 2]>; 3],
}
