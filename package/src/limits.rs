//! Measures the three angles that a ragdoll's [`Limits`] bound.

use std::f64::consts::TAU;

use glam::DQuat;

use crate::ragdoll::Limits;
use crate::space::quaternion;

impl Limits {
    /// The twist, the bend and the swing of a body, given its parent's rotation and its own in any one space.
    pub fn angles(&self, parent: [f32; 4], body: [f32; 4]) -> [f32; 3] {
        let outer = quaternion(parent) * quaternion(self.in_parent);
        self.angles_of(outer.conjugate() * quaternion(body) * quaternion(self.in_body))
    }

    /// The same, given the rotation of the body's axes within its parent's axes.
    pub fn angles_of(&self, turn: DQuat) -> [f32; 3] {
        let [twist_middle, bend_middle] = [0, 1].map(|axis| f64::from(self.middle(axis)));
        let [x, y, z, w] = (DQuat::from_rotation_y(-bend_middle) * turn).to_array();
        let twist = 2.0 * libm::atan2(x, w);
        let twist = twist - TAU * libm::round((twist - twist_middle) / TAU);
        let (cosine, sine) = ((x * x + w * w).sqrt(), (y * y + z * z).sqrt());
        let (about_y, about_z) = match cosine > 1e-9 {
            true => ((y * w - z * x) / cosine, (z * w + y * x) / cosine),
            false => (y, z),
        };
        let stretch = if sine > 1e-9 { 2.0 * libm::atan2(sine, cosine) / sine } else { 2.0 };
        [twist, bend_middle + about_y * stretch, about_z * stretch].map(|angle| angle as f32)
    }

    /// The middle of the range about X, Y or Z.
    pub fn middle(&self, axis: usize) -> f32 {
        self.ranges[axis][0].midpoint(self.ranges[axis][1])
    }
}

#[cfg(test)]
mod tests {
    use glam::DVec3;

    use super::*;

    #[test]
    fn the_angles_are_those_that_a_turn_was_made_of() {
        let mut rng = fastrand::Rng::with_seed(1);
        let mut angle = |most: f64| (2.0 * rng.f64() - 1.0) * most;
        for _ in 0..500 {
            let [parent, in_parent, in_body] = [(); 3]
                .map(|()| DQuat::from_scaled_axis(DVec3::new(angle(3.0), angle(3.0), angle(3.0))));
            let (twist, bend, swing) = (1.0 + angle(3.0), 1.25 + angle(2.0), angle(2.0));
            let turn = DQuat::from_rotation_y(1.25)
                * DQuat::from_scaled_axis(DVec3::new(0.0, bend - 1.25, swing))
                * DQuat::from_rotation_x(twist);
            let body = parent * in_parent * turn * in_body.conjugate();
            let [parent, body, in_parent, in_body] =
                [parent, body, in_parent, in_body].map(|it| it.as_quat().to_array());
            let limits = Limits { in_parent, in_body, ranges: [[0.0, 2.0], [0.0, 2.5], [0.0; 2]] };
            let found = DVec3::from(limits.angles(parent, body).map(f64::from));
            assert!(found.abs_diff_eq(DVec3::new(twist, bend, swing), 1e-4), "{found}");
        }
    }
}
