//! Carries a character over its scene's ground as a game would, and along with it if it moves.

use glam::{Quat, Vec3};
use posec::internal::Scenery;
use posec::{Instance, Transform};
use posec_assets::Surface;

use super::physics::hips;
use crate::ground::matrix;

/// In metres for each second squared.
const GRAVITY: f32 = 9.81;
/// In metres. Root motion with less height than this is level.
const LEAST_RISE: f32 = 1e-5;
/// In metres. A root that is this near to a surface is on it.
pub const CONTACT: f32 = 1e-3;
/// In metres. Hips that are this near to a point of a box's top lie there.
const LYING: f32 = 0.35;

#[derive(Clone, Default)]
pub struct Carrier {
    /// Where it last put the root.
    placed: Option<Transform>,
    /// During an update, the root that its root motion starts from. `None` if something else says where it ends.
    from: Option<Transform>,
    /// How far a moving floor has taken the root in all, along X and Z.
    pub carried: Vec3,
    /// How fast the root is going down, in metres a second.
    falling: f32,
    /// The montages that were playing when root motion last had height. Until they end, the root goes just where they take it.
    lifters: Vec<String>,
}

impl Carrier {
    /// For a character that joins this one's on its floor.
    pub fn beside(&self) -> Self {
        Self { carried: self.carried, ..Self::default() }
    }

    /// Takes a character as one that stands on the ground already.
    pub fn adopt(&mut self, instance: &Instance) {
        self.placed = Some(instance.root());
    }

    /// Whether a root is where it was left.
    fn follows(&self, instance: &Instance) -> bool {
        self.placed.is_none_or(|placed| placed == instance.root())
    }

    /// Before an update, in which the ground goes from one surface to another. The character will follow its root motion,
    /// unless a scenario has just placed it; then the height that it was given counts from the ground.
    pub fn prepare(&mut self, instance: &mut Instance, ground: [Surface; 2]) {
        let (mut root, follows) = (instance.root(), self.follows(instance));
        if self.placed != Some(root) {
            root.position[1] += ground[0].floor(root.position);
            instance.set_root(root);
        }
        let root = self.ride(instance, ground).unwrap_or(root);
        self.from = follows.then_some(root);
    }

    /// The same in a replay, whose roots stand on their ground already.
    pub fn prepare_replay(
        &mut self,
        instance: &mut Instance,
        ground: [Surface; 2],
        is_first: bool,
    ) {
        let (root, follows) = (instance.root(), self.follows(instance));
        let ridden = (follows && !is_first).then(|| self.ride(instance, ground)).flatten();
        self.from = (follows || is_first).then(|| ridden.unwrap_or(root));
    }

    /// Moves a character with its floor, and if that has moved, gives its new root.
    fn ride(&mut self, instance: &mut Instance, ground: [Surface; 2]) -> Option<Transform> {
        if ground[0] == ground[1] {
            return None;
        }
        let mut root = instance.root();
        ride_floor(ground, &mut root.position, &mut root.rotation);
        self.carried +=
            (Vec3::from(root.position) - Vec3::from(instance.root().position)).with_y(0.0);
        instance.set_root(root);
        Some(root)
    }

    /// After that update, which was of `dt` seconds, moves the character by its root motion.
    pub fn carry(&mut self, instance: &mut Instance, scenery: &Scenery, dt: f32) {
        let Some(surface) = scenery.ground else { return };
        if let Some(mut root) = self.from.take() {
            let (motion, from) = (instance.root_motion(), root.position);
            root.position = matrix(root).transform_point3(motion.position.into()).into();
            if !is_over_box(scenery, from) {
                root.position[1] += surface.floor(root.position) - surface.floor(from);
            }
            if !scenery.blocks.is_empty() {
                root.position[1] = self.settle(instance, scenery, [from, root.position], dt);
            }
            root.rotation =
                (Quat::from_array(root.rotation) * Quat::from_array(motion.rotation)).into();
            instance.set_root(root);
        } else {
            self.falling = 0.0;
        }
        self.adopt(instance);
    }

    /// The height of a root that root motion has taken from one position to another, once it has fallen or landed.
    fn settle(
        &mut self,
        instance: &Instance,
        scenery: &Scenery,
        [from, to]: [[f32; 3]; 2],
        dt: f32,
    ) -> f32 {
        let rise = instance.root_motion().position[1];
        let (is_level, playing) = (rise.abs() < LEAST_RISE, || instance.montages().map(|it| it.0));
        if is_level {
            self.lifters.retain(|name| playing().any(|it| it == name));
        } else {
            self.lifters = playing().map(String::from).collect();
        }
        let speed = self.falling;
        // A jump's last step is cut short, so a fall that follows it goes on at its greatest speed.
        self.falling = if is_level || rise > 0.0 { 0.0 } else { speed.max(-rise / dt.max(1e-6)) };
        if !self.lifters.is_empty() {
            return to[1];
        }
        if let Some(top) = lying_on(instance, scenery, to) {
            self.falling = 0.0;
            return top;
        }
        let start = [to[0], from[1].max(to[1]), to[2]];
        let Some(under) = support(scenery, start) else { return to[1] };
        let height = if is_level { to[1] - (speed + GRAVITY * dt / 2.0) * dt } else { to[1] };
        if height <= under {
            self.falling = 0.0;
            // Root motion may go below the ground, as down a ladder, but stops on a box.
            return if is_level || is_over_box(scenery, start) {
                under.min(start[1])
            } else {
                height
            };
        }
        if is_level {
            self.falling = speed + GRAVITY * dt;
        }
        height
    }
}

/// Moves and turns something with a floor that goes from one surface to another.
pub fn ride_floor([before, after]: [Surface; 2], position: &mut [f32; 3], rotation: &mut [f32; 4]) {
    *position = after.to_world().transform_point3(before.local(*position)).as_vec3().into();
    let turn = Quat::from_rotation_y((after.yaw - before.yaw) as f32);
    *rotation = (turn * Quat::from_array(*rotation)).into();
}

/// The heights in the world of the bottom and the top of each box that a point is in or over.
fn boxes_under(scenery: &Scenery, point: [f32; 3]) -> impl Iterator<Item = [f32; 2]> {
    let spans = scenery.ground.unwrap_or_default().spans(&scenery.blocks, point);
    spans.filter(move |[bottom, _]| *bottom <= point[1])
}

/// Whether a box lies between a point and the floor.
fn is_over_box(scenery: &Scenery, point: [f32; 3]) -> bool {
    let floor = || scenery.ground.unwrap_or_default().floor(point) + CONTACT;
    boxes_under(scenery, point).any(|[_, top]| top.min(point[1]) > floor())
}

/// The top of a box that a ragdoll's hips lie on, if the root has followed them and is below it. The character will get up there.
fn lying_on(instance: &Instance, scenery: &Scenery, root: [f32; 3]) -> Option<f32> {
    let hips = hips(instance)?;
    let top = boxes_under(scenery, hips.with_x(root[0]).with_z(root[2]).into()).map(|it| it[1]);
    let top = top.filter(|top| (root[1]..hips.y).contains(top)).reduce(f32::max)?;
    let reach = LYING * instance.root().scale[1].abs();
    (hips.distance(Vec3::from(root).with_y(top)) < reach).then_some(top)
}

/// The height that a root would fall to. `None` if it is inside a box, where it stays.
pub fn support(scenery: &Scenery, point: [f32; 3]) -> Option<f32> {
    let floor = scenery.ground.unwrap_or_default().floor(point);
    boxes_under(scenery, point)
        .try_fold(floor, |under, [_, top]| (top <= point[1] + CONTACT).then(|| under.max(top)))
}
