//! The ground, and other things that ragdolls meet and cannot move.

use rapier3d::prelude::*;

use crate::World;
use crate::state::{Path, pose, vector};

const FRICTION: f32 = 0.9;
/// In metres, the least thickness of a box.
const THINNEST: f32 = 1e-3;

/// A box, a hull or a mesh in a [`World`].
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Obstacle(RigidBodyHandle);

/// The way that an obstacle goes in the next step.
#[derive(Clone, Debug)]
pub(crate) struct Move {
    body: RigidBodyHandle,
    path: Path,
}

impl World {
    /// Adds a box. `position` is its middle, and `size` is its whole length along each of its axes.
    pub fn add_box(&mut self, position: [f32; 3], rotation: [f32; 4], size: [f32; 3]) -> Obstacle {
        let half = vector(size).abs().max(Vector::splat(THINNEST)) / 2.0;
        self.add(pose(position, rotation), ColliderBuilder::cuboid(half.x, half.y, half.z))
    }

    /// Adds the convex hull of some points. `None` if one is not finite, or if they enclose nothing.
    pub fn add_hull(&mut self, points: &[[f32; 3]]) -> Option<Obstacle> {
        let points = finite(points).filter(|points| have_volume(points))?;
        Some(self.add(Pose::IDENTITY, ColliderBuilder::convex_hull(&points)?))
    }

    /// Adds some triangles. `None` if a vertex is missing or is not finite, or if no triangle has any area.
    pub fn add_mesh(&mut self, vertices: &[[f32; 3]], triangles: &[[u32; 3]]) -> Option<Obstacle> {
        let (vertices, mut kept) = (finite(vertices)?, Vec::with_capacity(triangles.len()));
        for triangle in triangles {
            let [a, b, c] = triangle.map(|vertex| vertices.get(vertex as usize).copied());
            kept.extend((b? - a?).cross(c? - a?).length_squared().is_normal().then_some(*triangle));
        }
        Some(self.add(Pose::IDENTITY, ColliderBuilder::trimesh(vertices, kept).ok()?))
    }

    fn add(&mut self, pose: Pose, shape: ColliderBuilder) -> Obstacle {
        Obstacle(
            self.rapier.insert(RigidBodyBuilder::fixed().pose(pose), shape.friction(FRICTION)).0,
        )
    }

    /// Takes an obstacle somewhere by the end of the next step. It carries what lies on it.
    pub fn move_obstacle(&mut self, obstacle: Obstacle, position: [f32; 3], rotation: [f32; 4]) {
        self.moves.retain(|it| it.body != obstacle.0);
        let (end, bodies) = (pose(position, rotation), &mut self.rapier.bodies);
        if bodies.get(obstacle.0).is_some_and(|body| *body.position() != end) {
            let body = &mut bodies[obstacle.0];
            body.set_body_type(RigidBodyType::KinematicPositionBased, true);
            self.moves.push(Move { body: obstacle.0, path: Path::between(body.position(), end) });
        }
    }

    /// Takes an obstacle out of the world.
    pub fn remove_obstacle(&mut self, obstacle: Obstacle) {
        self.rapier.remove_body(obstacle.0);
    }
}

impl Move {
    /// Aims for a share of the way.
    pub fn advance(&self, bodies: &mut RigidBodySet, share: f32) {
        if let Some(body) = bodies.get_mut(self.body) {
            body.set_next_kinematic_position(self.path.at(share));
        }
    }

    /// Arrives, even if no time has passed.
    pub fn finish(&self, bodies: &mut RigidBodySet) {
        if let Some(body) = bodies.get_mut(self.body) {
            body.set_position(self.path.end, true);
        }
    }
}

fn finite(points: &[[f32; 3]]) -> Option<Vec<Vector>> {
    let are_finite = points.iter().flatten().all(|it| it.is_finite());
    are_finite.then(|| points.iter().map(|&point| vector(point)).collect())
}

fn have_volume(points: &[Vector]) -> bool {
    let Some(&first) = points.first() else { return false };
    let furthest = |measure: &dyn Fn(Vector) -> Vector| {
        let ways = points.iter().map(|&point| measure(point - first));
        ways.max_by(|a, b| a.length_squared().total_cmp(&b.length_squared())).unwrap_or_default()
    };
    let along = furthest(&|way| way);
    let normal = furthest(&|way| way.cross(along)).normalize_or_zero();
    furthest(&|way| normal * way.dot(normal)).length() > 1e-5 * along.length()
}
