//! A character controller for the locomotion example, with a random player.

use glam::{Vec2, Vec3};
use posec::{Error, Graph, Input, Instance, Transform};

/// Where one character is, and what its player asks for.
#[derive(Clone, Default)]
pub struct Movement {
    stick: Vec3,
    velocity: Vec3,
    position: Vec3,
}

#[derive(Clone)]
pub struct Controller {
    velocity: Input<[f32; 3]>,
    acceleration: Input<[f32; 3]>,
    on_ground: Input<bool>,
    height: Input<f32>,
    rng: fastrand::Rng,
}

impl Controller {
    pub fn new(graph: &Graph) -> Result<Self, Error> {
        Ok(Self {
            velocity: graph.input("control.velocity")?,
            acceleration: graph.input("control.acceleration")?,
            on_ground: graph.input("control.on_ground")?,
            height: graph.input("control.height")?,
            rng: fastrand::Rng::with_seed(1),
        })
    }

    /// Sets a character's root and inputs for one step. At 60 steps a second, its player pushes the stick another way or lets it
    /// go about every two seconds, and jumps about every ten.
    #[inline]
    pub fn steer(&mut self, movement: &mut Movement, instance: &mut Instance, step: f32) {
        let Movement { stick, velocity, position } = movement;
        let on_ground = position.y <= 0.0;
        match self.rng.u16(..600) {
            0 if on_ground => velocity.y = 6.5,
            1 | 2 => *stick = Vec3::ZERO,
            3..6 => {
                let way = Vec2::from_angle(self.rng.f32() * 6.3) * (1.0 + 2.5 * self.rng.f32());
                *stick = Vec3::new(way.x, 0.0, way.y);
            }
            _ => {}
        }
        let grip = if *stick == Vec3::ZERO { 3.5 } else { 4.5 } * f32::from(on_ground);
        *velocity =
            velocity.with_y(0.0).move_towards(*stick, grip * step).with_y(velocity.y - 9.81 * step);
        *position += *velocity * step;
        if position.y <= 0.0 {
            (position.y, velocity.y) = (0.0, 0.0);
        }
        instance.set_root(Transform { position: (*position).into(), ..Transform::IDENTITY });
        instance.set(self.velocity, (*velocity).into());
        instance.set(self.acceleration, (stick.normalize_or_zero() * 4.5).into());
        instance.set(self.on_ground, position.y <= 0.0);
        instance.set(self.height, position.y);
    }
}
