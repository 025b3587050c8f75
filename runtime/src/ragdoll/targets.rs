//! Before the physics: from the animated pose to a target for each body.

use glam::{Quat, Vec3A};
use posec_ir::layout::{logic, physical};
use posec_kernels::{Row, Source};
use posec_package::ragdoll::{BodyTarget, Drive};

use super::frames::{Frame, Frames};
use super::{Doll, SIMULATED, words, words_mut};
use crate::recipe::{double, floats, read_root, set_double};

/// In metres a second. A root or hips that go faster have been teleported.
const TELEPORT: f32 = 60.0;
/// The seconds in which a body that comes into the mask is shown whole, and in which one that leaves is put back on its pose.
const FREED_IN: f32 = 0.05;
const RETURNED_IN: f32 = 0.3;
/// The share of its strength that a body has just after a blow.
const STUNNED: f32 = 0.05;
/// From this strength up, the joints between the bodies follow the animation with no lag.
const LEAST_PROMPT: f32 = 0.15;

/// The spin that leads from one rotation to another in a second.
#[inline(always)]
fn turn_between(from: Quat, to: Quat) -> Vec3A {
    let turn = to * from.conjugate();
    let (axis, cosine) = (Vec3A::from(turn.xyz()), turn.w);
    // This is the angle over the sine of its half, to within 1% up to a right angle.
    axis * (6.0 / (2.0 + cosine.abs())).copysign(cosine)
}

impl Doll<'_> {
    /// Follows the root's velocity. It is all that a ragdoll does while it is off.
    pub fn watch_root(&mut self) {
        let (now, root) =
            (double(self.logic, logic::TIME), Vec3A::from(floats(self.logic, logic::ROOT)));
        let staging = &mut *self.staging;
        let since = double(&staging.seen_at, 0);
        if now != since {
            let velocity = (root - Vec3A::from(staging.root)) / (now - since) as f32;
            let is_motion = since > 0.0 && velocity.length_squared() < TELEPORT * TELEPORT;
            staging.root_velocities.rotate_right(1);
            staging.root_velocities[0] = if is_motion { velocity.into() } else { [0.0; 3] };
            staging.root = root.into();
            set_double(&mut staging.seen_at, 0, now);
        }
    }

    pub fn turn_off(&mut self) {
        if std::mem::take(&mut self.lasting.age) != 0.0 {
            (*self.is_held, self.staging.is_waiting) = (0, 0);
            self.tell_logic(None);
        }
    }

    /// `pose` is the animated one, `dt` the seconds since the last, and `spare` the ragdoll's own rows. False if no body is to be
    /// simulated in this frame.
    pub fn aim(
        &mut self,
        pose: &mut [Row],
        spare: &mut [Row],
        dt: f32,
        targets: &mut [BodyTarget],
    ) -> bool {
        let (def, layout) = (self.def, &*self.graph.resources.layout);
        let root = Frame::from(read_root(self.logic));
        let mask = def.masks.get(self.order(physical::MASK) as usize).unwrap_or(&def.masks[0]);
        self.animated.copy_from_slice(words(pose));
        let above_hips =
            std::iter::successors(Some(def.body_links[0]), |&link| def.links[link].parent);
        let locals = above_hips.map(|link| Frame::from(layout.get(pose, def.links[link].joint)));
        let hips =
            locals.reduce(|below, above| above.then(below)).map_or(root, |hips| root.then(hips));
        (self.staging.hips, self.staging.hips_rotation) =
            (hips.position.into(), hips.rotation.into());

        let is_led = self.order(physical::IS_LIMP) == 0
            && self.lasting.effort * self.lasting.effort > LEAST_PROMPT
            || mask[0] < 1.0;
        let has_jumped = Vec3A::from(self.bodies[0].goal.position).distance(hips.position)
            > (TELEPORT * dt).max(2.0);
        if *self.is_held == 0
            || ![1.0, SIMULATED].contains(&self.lasting.age)
            || is_led && has_jumped
        {
            self.lasting.age = 0.0;
        }
        let strength = self.strength(dt);
        self.hold(pose, spare, strength, dt);
        let root = Frame { position: root.position + self.drift(strength, dt), ..root };
        let frames = Frames::of_pose(&mut spare[pose.len()..], &def.links, (layout, pose), root);
        let (age, rate) = (self.lasting.age, if dt > 0.0 { 1.0 / dt } else { 0.0 });

        for (index, (body, target)) in def.ragdoll.bodies.iter().zip(targets).enumerate() {
            let frame = frames.get(def.body_links[index]);
            let (rotation, parent) =
                (frame.rotation.normalize(), body.parent.map(|it| it as usize));
            let hangs_free = parent.is_some_and(|parent| self.is_simulated(parent));
            let kept = &mut self.bodies[index];
            let last = Frame::of_body(&kept.goal);
            (kept.goal.position, kept.goal.rotation) = (frame.position.into(), rotation.into());
            if age == 0.0 {
                (kept.goal.velocity, kept.goal.spin) = Default::default();
                (kept.state, kept.parting) = (kept.goal, Quat::IDENTITY.into());
                kept.freedom = f32::from(mask[index] > 0.0);
            } else if dt > 0.0 {
                kept.goal.velocity = ((frame.position - last.position) * rate).into();
                kept.goal.spin = (turn_between(last.rotation, rotation) * rate).into();
                let change = if mask[index] > 0.0 { dt / FREED_IN } else { -dt / RETURNED_IN };
                kept.freedom = (kept.freedom + change).clamp(0.0, 1.0);
            }
            if age == 1.0 {
                (kept.state.velocity, kept.state.spin) = (kept.goal.velocity, kept.goal.spin);
            }
            let is_simulated = kept.freedom > 0.0 || hangs_free;
            kept.simulated = is_simulated.into();
            let above = parent.map_or(frame, |parent| frames.get(def.body_links[parent]));
            *target = BodyTarget {
                drive: if is_simulated { Drive::Simulated } else { Drive::Animated },
                start: kept.state,
                goal: kept.goal,
                anchor: (above.rotation.conjugate() * (frame.position - above.position)).into(),
                strength: 1.0 + (strength - 1.0) * mask[index],
                impulse: if age > 0.0 && dt > 0.0 {
                    std::mem::take(&mut kept.impulse)
                } else {
                    [0.0; 3]
                },
            };
        }
        if age == 0.0 || dt > 0.0 {
            self.lasting.age = (age + 1.0).min(SIMULATED);
        }
        let is_on = self.lasting.age == SIMULATED;
        (self.staging.is_waiting, self.staging.dt) = (is_on.into(), dt);
        is_on
    }

    /// Makes a pose the held one. The joints in the mask lag behind it as their strength runs out.
    fn hold(&mut self, pose: &mut [Row], spare: &mut [Row], strength: f32, dt: f32) {
        let resources = &self.graph.resources;
        if self.lasting.age == 0.0 {
            self.lasting.still_for = 0.0;
        } else if strength < LEAST_PROMPT {
            let (held, lag) =
                (&mut spare[..pose.len()], libm::powf(1.0 - strength / LEAST_PROMPT, 60.0 * dt));
            words_mut(held).copy_from_slice(self.held);
            match resources.mask(self.order(physical::MASK)) {
                None if lag == 1.0 => pose.copy_from_slice(held),
                mask => resources.kernels.layer(
                    &resources.layout,
                    pose,
                    &Source::pose(held, 1.0),
                    mask,
                    lag,
                ),
            }
        }
        self.held.copy_from_slice(words(pose));
        *self.is_held = 1;
    }

    /// The root often stops as a character goes limp. While the last of its strength runs out, its pose goes on as if that had not.
    fn drift(&mut self, strength: f32, dt: f32) -> Vec3A {
        let [now, later, earlier] = self.staging.root_velocities.map(Vec3A::from);
        // One long step, as when a game nudges a character into place, is no velocity.
        let slower =
            |a: Vec3A, b: Vec3A| if a.length_squared() < b.length_squared() { a } else { b };
        let (is_limp, lasting) = (self.order(physical::IS_LIMP) != 0, &mut *self.lasting);
        if lasting.age == 0.0 {
            (lasting.carried, lasting.drift) = (slower(later, earlier).into(), [0.0; 3]);
        }
        if !is_limp {
            lasting.carried = slower(now, later).into();
        }
        let drift = Vec3A::from(lasting.drift) + (Vec3A::from(lasting.carried) - now) * dt;
        let drifts = is_limp && (strength > 0.0 || lasting.age < SIMULATED);
        lasting.drift = if drifts { drift.into() } else { [0.0; 3] };
        lasting.drift.into()
    }

    /// Moves its strength towards the one that is asked for, and takes any blow.
    fn strength(&mut self, dt: f32) -> f32 {
        if self.lasting.age == 0.0 {
            self.bodies.iter_mut().for_each(|body| body.impulse = [0.0; 3]);
            self.lasting.effort = 1.0;
        }
        let (wanted, effort) = (self.share(physical::STRENGTH).sqrt(), self.lasting.effort);
        let time = f32::from_bits(self.order(if wanted < effort {
            physical::RELAX
        } else {
            physical::RECOVER
        }));
        let most = if time > 0.0 { dt / time } else { 1.0 };
        let effort = (effort + (wanted - effort).min(most).max(-most)).clamp(0.0, 1.0);
        self.lasting.effort =
            if self.take_blow() { effort.min(wanted * STUNNED.sqrt()) } else { effort };
        self.lasting.effort * self.lasting.effort
    }

    /// Whether there is a new one.
    fn take_blow(&mut self) -> bool {
        let tick = self.order(physical::STRUCK);
        if tick == 0 {
            return false;
        }
        let struck = f32::from(tick as u16);
        let push = Vec3A::from(floats(self.logic, self.def.orders as u32 + physical::IMPULSE));
        let is_new =
            std::mem::replace(&mut self.lasting.struck, struck) != struck && push.is_finite();
        if is_new {
            let named = self.def.labelled.get(self.order(physical::BONE).wrapping_sub(1) as usize);
            let impulse = &mut self.bodies[named.copied().flatten().unwrap_or(0)].impulse;
            *impulse = (Vec3A::from(*impulse) + push).into();
        }
        is_new
    }
}
