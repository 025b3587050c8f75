//! Takes the bodies back from the physics, and tells the logic how they lie.

use glam::{Quat, Vec3A, Vec4};
use posec_ir::layout::ragdoll_state as input;
use posec_package::ragdoll::BodyState;

use super::Doll;
use super::frames::Frame;
use crate::recipe::{read_root, set_floats};

/// A ragdoll is at rest once no body has moved or turned faster than these for so many seconds.
const STILL_SPEED: f32 = 0.05;
const STILL_SPIN: f32 = 0.35;
const STILL_FOR: f32 = 0.25;

/// Whether it is finite, and its rotation is not zero.
fn is_sound(body: &BodyState) -> bool {
    let sum = Vec3A::from(body.position).abs()
        + Vec3A::from(body.velocity).abs()
        + Vec3A::from(body.spin).abs();
    sum.is_finite() && Vec4::from(body.rotation).length_squared().is_normal()
}

impl Doll<'_> {
    /// It does nothing unless targets are waiting for these. False, with no change, if one is not sound.
    pub fn take_results(&mut self, results: &[BodyState]) -> bool {
        if self.staging.is_waiting == 0 {
            return true;
        } else if !results.iter().all(is_sound) {
            return false;
        }
        let mut is_still = true;
        for (index, result) in results.iter().enumerate() {
            let state = if self.is_simulated(index) { *result } else { self.bodies[index].goal };
            is_still &= Vec3A::from(state.velocity).length_squared() < STILL_SPEED * STILL_SPEED
                && Vec3A::from(state.spin).length_squared() < STILL_SPIN * STILL_SPIN;
            self.bodies[index].state = state;
        }
        self.lasting.still_for =
            if is_still { self.lasting.still_for + self.staging.dt } else { 0.0 };
        self.staging.is_waiting = 0;
        self.tell_logic(Some(Frame::of_body(&self.bodies[0].state)));
        true
    }

    /// From its hips, or with none, that it is off.
    pub(super) fn tell_logic(&mut self, hips: Option<Frame>) {
        let Some(at) = self.def.input else { return };
        let root = Frame::from(read_root(self.logic));
        let words = &mut self.logic[at..][..input::WORDS as usize];
        words.fill(0);
        let Some(Frame { position, rotation, .. }) = hips else { return };
        let (rotation, animated) =
            (rotation.normalize(), Quat::from_array(self.staging.hips_rotation));
        let yaw_of = |turn: Quat| 2.0 * libm::atan2f(turn.y * turn.w.signum(), turn.w.abs());
        let yaw = yaw_of(rotation * animated.conjugate());
        let turn = Quat::from_rotation_y(yaw);
        let footing = (position - turn * (Vec3A::from(self.staging.hips) - root.position))
            .with_y(root.position.y);
        let heading = yaw_of(turn * root.rotation);
        if !(footing.is_finite() && heading.is_finite()) {
            return;
        }
        words[input::ON as usize] = 1;
        words[input::AT_REST as usize] = (self.lasting.still_for >= STILL_FOR).into();
        words[input::FACE_UP as usize] =
            ((rotation * self.def.upright.conjugate() * Vec3A::Z).y > 0.0).into();
        set_floats(words, input::HIPS, &position.to_array());
        set_floats(words, input::FOOTING, &footing.to_array());
        set_floats(words, input::HEADING, &[heading]);
    }
}
