//! The physics that posec brings with it, for a game that has none of its own.

use std::any::Any;
use std::borrow::BorrowMut;
use std::fmt;

use posec_kernels::with_standard_floats;
use posec_rapier::rapier3d::pipeline::PhysicsWorld;
use posec_rapier::{Doll, Obstacle, World};

use crate::{BodyState, BodyTarget, Graph, Instance};

/// A Rapier world that simulates characters' ragdolls among some obstacles. It starts empty, with no ground, and with gravity
/// along -Y. A clone goes on just as the original would. With [`repeatable_physics`](crate::Engine::repeatable_physics), the same
/// calls give the same bits on every machine.
#[derive(Clone, Default)]
pub struct Physics {
    world: World,
    /// For each character of the last step, its ragdoll if that was on.
    dolls: Vec<Option<Simulated>>,
    targets: Vec<BodyTarget>,
    bodies: Vec<BodyState>,
    /// Whether an obstacle is to move in the next step, and whether the host may have added bodies of its own.
    has_moves: bool,
    is_shared: bool,
}

#[derive(Clone)]
struct Simulated {
    doll: Doll,
    /// What its bodies were made for.
    graph: Graph,
    scale: f32,
}

impl fmt::Debug for Physics {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        f.debug_struct("Physics").finish_non_exhaustive()
    }
}

impl Physics {
    /// An empty world.
    pub fn new() -> Self {
        Self::default()
    }

    /// Adds a box, by its centre, its rotation and the lengths of its edges.
    pub fn add_box(&mut self, position: [f32; 3], rotation: [f32; 4], size: [f32; 3]) -> Obstacle {
        with_standard_floats(|| self.world.add_box(position, rotation, size))
    }

    /// Adds the smallest convex solid that holds some points of the world. `None` if they make no solid.
    pub fn add_hull(&mut self, points: &[[f32; 3]]) -> Option<Obstacle> {
        with_standard_floats(|| self.world.add_hull(points))
    }

    /// Adds a surface of triangles, such as a level's. `None` if it has none, or they are not sound.
    pub fn add_mesh(&mut self, vertices: &[[f32; 3]], triangles: &[[u32; 3]]) -> Option<Obstacle> {
        with_standard_floats(|| self.world.add_mesh(vertices, triangles))
    }

    /// Moves an obstacle there in the course of the next step, with whatever lies on it. A hull or a mesh starts at the origin, unturned.
    pub fn move_obstacle(&mut self, obstacle: Obstacle, position: [f32; 3], rotation: [f32; 4]) {
        self.has_moves = true;
        with_standard_floats(|| self.world.move_obstacle(obstacle, position, rotation));
    }

    /// Takes an obstacle out of the world.
    pub fn remove_obstacle(&mut self, obstacle: Obstacle) {
        self.world.remove_obstacle(obstacle);
    }

    /// Rapier's own world, for queries.
    pub fn rapier(&self) -> &PhysicsWorld {
        self.world.rapier()
    }

    /// The same, for a game to add bodies of its own. [`step`](Self::step) steps them too.
    pub fn rapier_mut(&mut self) -> &mut PhysicsWorld {
        self.is_shared = true;
        self.world.rapier_mut()
    }

    /// Simulates `dt` seconds. Call it once the characters have been updated by that step and moved, and before they are evaluated.
    /// `context` is for the externs of their rigs, and can be `&()`.
    ///
    /// Give the same characters in the same order in each frame. Those with no ragdoll, and a server's, are passed over. A character
    /// holds its own bodies, so one that has been restored, or has changed places, goes on from where they are.
    pub fn step(
        &mut self,
        characters: &mut [impl BorrowMut<Instance>],
        dt: f32,
        context: &dyn Any,
    ) {
        with_standard_floats(|| {
            for gone in self.dolls.drain(characters.len().min(self.dolls.len())..).flatten() {
                self.world.remove_doll(gone.doll);
            }
            self.dolls.resize(characters.len(), None);
            for (index, character) in characters.iter_mut().enumerate() {
                self.drive(index, character.borrow_mut(), dt, context);
            }
            if std::mem::take(&mut self.has_moves)
                || self.is_shared
                || self.dolls.iter().any(Option::is_some)
            {
                self.world.step(dt);
            }
            for (character, own) in characters.iter_mut().zip(&self.dolls) {
                let Some((own, ragdoll)) =
                    own.as_ref().and_then(|own| Some((own, own.graph.ragdoll()?)))
                else {
                    continue;
                };
                self.bodies.resize(ragdoll.bodies.len(), BodyState::default());
                self.world.read(&own.doll, &mut self.bodies);
                // Bodies that are refused start the next step from where they were.
                _ = character.borrow_mut().set_bodies(&self.bodies);
            }
        });
    }

    fn drive(&mut self, index: usize, character: &mut Instance, dt: f32, context: &dyn Any) {
        let count = character.ragdoll().map_or(0, |ragdoll| ragdoll.bodies.len());
        self.targets.resize(count, BodyTarget::default());
        let is_on =
            count > 0 && character.evaluate_targets(&mut self.targets, context).unwrap_or(false);
        let wanted = is_on.then(|| (character.graph(), character.root().scale[1].abs()));
        let is_stale = |own: &mut Simulated| {
            wanted.as_ref().is_none_or(|(graph, scale)| {
                own.graph != *graph || (own.scale / scale - 1.0).abs() > 0.01
            })
        };
        if let Some(stale) = self.dolls[index].take_if(is_stale) {
            self.world.remove_doll(stale.doll);
        }
        if let Some(((graph, scale), ragdoll)) = wanted.zip(character.ragdoll()) {
            let own = self.dolls[index].get_or_insert_with(|| Simulated {
                doll: self.world.add_doll(ragdoll, scale, &self.targets),
                graph,
                scale,
            });
            self.world.drive(&mut own.doll, ragdoll, &self.targets, dt);
        }
    }
}
