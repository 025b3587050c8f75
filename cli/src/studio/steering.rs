//! The studio's part as a game: a small character controller, which finds the inputs to set by their names and types.

use glam::{Quat, Vec3};
use posec::internal::{self, Scenery};
use posec::{Graph, Instance, Value};

use super::inputs::leaves;
use super::run::STEP;
use crate::driver::{CONTACT, support};

/// In metres and seconds.
const TOP_SPEED: f32 = 3.5;
const PUSH: f32 = 4.5;
const BRAKING: f32 = 3.5;
const JUMP: f32 = 5.0;
const GRAVITY: f32 = 9.81;
/// In radians a second.
const TURN: f32 = 8.0;

#[derive(Clone, Copy, PartialEq)]
enum Role {
    Velocity,
    Acceleration,
    Speed,
    OnGround,
    Height,
    /// The velocity that is asked for.
    Stick,
    /// A trigger, for a graph that makes its own jumps.
    Jump,
}

const ROLES: [(&[&str], &str, Role); 7] = [
    (&["velocity"], "vec3", Role::Velocity),
    (&["acceleration"], "vec3", Role::Acceleration),
    (&["speed"], "float", Role::Speed),
    (&["on_ground", "grounded"], "bool", Role::OnGround),
    (&["height"], "float", Role::Height),
    (&["stick", "desired_velocity"], "vec3", Role::Stick),
    (&["jump"], "trigger", Role::Jump),
];

#[derive(Clone)]
pub struct Steering {
    inputs: Vec<(String, Role)>,
    /// Whether the graph moves the character itself.
    travels: bool,
    pub velocity: Vec3,
    height: f32,
}

impl Steering {
    pub fn new(graph: &Graph) -> Self {
        let role = |(path, input): (String, posec::Type)| {
            let (name, ty) = (path.rsplit('.').next()?, input.name());
            ROLES
                .iter()
                .find(|role| role.0.contains(&name) && role.1 == ty)
                .map(|role| (path.clone(), role.2))
        };
        let mut inputs: Vec<_> = leaves(graph).into_iter().filter_map(role).collect();
        if inputs.iter().all(|input| input.1 != Role::OnGround) {
            inputs.retain(|input| input.1 != Role::Height);
        }
        // A graph that follows the stick by root motion is its own controller.
        let travels = graph.has_root_motion();
        let has = |role| inputs.iter().any(|input| input.1 == role);
        let roams = travels && has(Role::Stick) && !has(Role::Velocity) && !has(Role::OnGround);
        inputs.retain(|input| input.1 != if roams { Role::Speed } else { Role::Jump });
        Self { inputs, travels, velocity: Vec3::ZERO, height: 0.0 }
    }

    pub fn resume(&mut self, last: &Self) {
        (self.velocity, self.height) = (last.velocity, last.height);
    }

    pub fn paths(&self) -> impl Iterator<Item = &str> {
        self.inputs.iter().map(|input| &*input.0)
    }

    fn has(&self, role: Role) -> bool {
        self.inputs.iter().any(|input| input.1 == role)
    }

    /// It leaves the inputs alone once the stick is let go and the character is still.
    pub fn steer(
        &mut self,
        instance: &mut Instance,
        [x, z]: [f32; 2],
        jump: bool,
        scenery: &Scenery,
    ) {
        let stick = Some(Vec3::new(x, 0.0, z).clamp_length_max(1.0) * TOP_SPEED)
            .filter(|it| it.is_finite())
            .unwrap_or_default();
        for (path, _) in self.inputs.iter().filter(|input| jump && input.1 == Role::Jump) {
            _ = internal::set_input(instance, path, &Value::Bool(true));
        }
        let jumps = jump && self.height == 0.0 && self.has(Role::OnGround);
        if self.inputs.is_empty()
            || stick == Vec3::ZERO && self.velocity == Vec3::ZERO && self.height == 0.0 && !jumps
        {
            return;
        }
        let (mut root, moves_root) = (instance.root(), self.has(Role::Velocity) || !self.travels);
        let floor = scenery.ground.unwrap_or_default().floor(root.position);
        // Among boxes, its height counts from the one that it is over.
        let mut shelf = 0.0;
        if moves_root && !scenery.blocks.is_empty() {
            let under = support(scenery, root.position).unwrap_or(root.position[1]);
            shelf = under - floor;
            self.height = Some(root.position[1] - under).filter(|it| *it > CONTACT).unwrap_or(0.0);
        }
        let grip = if self.height > 0.0 {
            0.0
        } else if stick == Vec3::ZERO {
            BRAKING
        } else {
            PUSH
        };
        let rise = if jumps { JUMP } else { self.velocity.y - GRAVITY * STEP };
        self.height = (self.height + rise * STEP).max(0.0);
        self.velocity = self
            .velocity
            .with_y(0.0)
            .move_towards(stick, grip * STEP)
            .with_y(if self.height > 0.0 { rise } else { 0.0 });

        let level = self.velocity.with_y(0.0);
        // A graph that is told which way it is going turns or strafes for itself.
        let is_told = self.has(Role::Velocity) || self.has(Role::Stick);
        if !is_told && stick != Vec3::ZERO {
            let facing = Quat::from_rotation_y(stick.x.atan2(stick.z));
            root.rotation =
                Quat::from_array(root.rotation).rotate_towards(facing, TURN * STEP).into();
        }
        if moves_root {
            root.position =
                (Vec3::from(root.position) + level * STEP).with_y(shelf + self.height).into();
            // The carrier takes a height that it did not set as over the ground.
            instance.set_root(root);
        } else if root != instance.root() {
            let motion =
                Quat::from_array(root.rotation) * Vec3::from(instance.root_motion().position);
            let position = Vec3::from(root.position) + motion;
            root.position = position.with_y(root.position[1] - floor).into();
            instance.set_root(root);
        }
        for (path, role) in &self.inputs {
            let vector = |vector: Vec3| Value::Vector(vector.to_array().into());
            let value = match role {
                Role::Velocity => vector(self.velocity),
                Role::Acceleration => vector(stick.normalize_or_zero() * PUSH),
                Role::Stick => vector(stick),
                Role::Speed => Value::Float(level.length()),
                Role::OnGround => Value::Bool(self.height == 0.0),
                Role::Height => Value::Float(self.height),
                Role::Jump => continue,
            };
            // The paths are this graph's own, and the values are finite.
            _ = internal::set_input(instance, path, &value);
        }
    }
}
