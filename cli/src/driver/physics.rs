//! The physics of a scene that has a ragdoll: its boxes, and as much of its ground as lies near each one.

use std::any::Any;
use std::collections::{BTreeMap, BTreeSet};
use std::sync::Arc;

use glam::{Quat, Vec3};
use posec::internal::Scenery;
use posec::{Instance, Obstacle, Physics, Value};
use posec_assets::{Block, Patch, Solid, Surface};
use posec_package::ragdoll::{Body, Ragdoll};

/// The type of the input through which physics tells a graph how its ragdoll lies.
pub const RAGDOLL_STATE: &str = "RagdollState";

/// In metres a second. The ground is laid as far ahead as a body could go in a step at this speed.
const FASTEST: f32 = 30.0;
/// In metres. A patch is kept until it is this much further off than it needs to be.
const SLACK: f32 = 1.0;

#[derive(Clone, Default)]
pub struct ScenePhysics {
    physics: Physics,
    /// Where the ground was at the end of the last step, and the time then.
    ground: Surface,
    time: f64,
    blocks: Arc<Vec<Block>>,
    /// One for each of those.
    boxes: Vec<Obstacle>,
    /// Each obstacle comes with its box, if it is one.
    patches: BTreeMap<Patch, Vec<(Obstacle, Option<Block>)>>,
    /// Where the last step left each ragdoll's hips. A replay's characters have the recorded places.
    hips: Vec<Option<Vec3>>,
}

impl ScenePhysics {
    /// Simulates an update that the characters have just had. Without ground, there is a level floor. In a replay, the
    /// characters' logic is told what it was in the recording.
    pub fn step(
        &mut self,
        characters: &mut [&mut Instance],
        scenery: &Scenery,
        (dt, is_replay): (f32, bool),
        context: &dyn Any,
    ) {
        let (ground, time) = (scenery.ground.unwrap_or_default(), characters[0].time());
        let start = time - f64::from(dt);
        // After a rewind, the characters hold all that there is to go on from.
        if (start - self.time).abs() > 1e-6
            || ground.terrain != self.ground.terrain
            || !scenery.blocks.starts_with(&self.blocks)
            || self.patches.is_empty()
        {
            *self = Self { ground: ground.terrain.at(start), ..Self::default() };
        }
        for block in &scenery.blocks[self.boxes.len()..] {
            let obstacle = self.add_box(block);
            self.boxes.push(obstacle);
        }
        (self.blocks, self.time) = (scenery.blocks.clone(), time);
        self.lay_ground(characters, dt);
        self.move_ground(ground);

        let copy =
            |it: &&mut Instance| (is_replay && it.ragdoll().is_some()).then(|| (**it).clone());
        let recorded: Vec<_> = characters.iter().map(copy).collect();
        self.physics.step(characters, dt, context);
        self.hips = characters.iter().map(|it| hips(it)).collect();
        for (character, recorded) in characters.iter_mut().zip(recorded) {
            recorded.iter().for_each(|recorded| character.copy_inputs(recorded));
        }
    }

    /// How many solids it has besides the ragdolls.
    pub fn obstacles(&self) -> usize {
        self.boxes.len() + self.patches.values().map(Vec::len).sum::<usize>()
    }

    fn add_box(&mut self, block: &Block) -> Obstacle {
        let (position, rotation) = placed(block, &self.ground);
        self.physics.add_box(position, rotation, block.size.into())
    }

    /// Adds the patches that a ragdoll could reach in a step, and takes away those that are far from all.
    fn lay_ground(&mut self, characters: &[&mut Instance], dt: f32) {
        let (terrain, mut needed, mut kept) =
            (self.ground.terrain, BTreeSet::new(), BTreeSet::new());
        for (index, character) in characters.iter().enumerate() {
            let (Some(ragdoll), root) = (character.ragdoll(), character.root()) else { continue };
            let reach = span(ragdoll) * root.scale[1].abs() + FASTEST * dt;
            let simulated = self.hips.get(index).copied().flatten();
            for point in
                [Some(root.position.into()), hips(character), simulated].into_iter().flatten()
            {
                let point = self.ground.local(point.into()).as_vec3();
                needed.extend(terrain.patches(point, reach));
                kept.extend(terrain.patches(point, reach + SLACK));
            }
        }
        for (_, solids) in self.patches.extract_if(.., |patch, _| !kept.contains(patch)) {
            solids.into_iter().for_each(|solid| self.physics.remove_obstacle(solid.0));
        }
        needed.retain(|patch| !self.patches.contains_key(patch));
        for patch in needed {
            let add = |solid| match solid {
                Solid::Box(block) => Some((self.add_box(&block), Some(block))),
                Solid::Hull(corners) => Some((self.physics.add_hull(&corners)?, None)),
            };
            let solids = terrain.solids(patch).into_iter().filter_map(add).collect();
            self.patches.insert(patch, solids);
        }
    }

    /// Has the next step take a moving floor there, with its boxes. Such a floor is level, and so has no hulls.
    fn move_ground(&mut self, ground: Surface) {
        if std::mem::replace(&mut self.ground, ground) == ground {
            return;
        }
        let slabs = self.patches.values().flatten().filter_map(|it| Some((&it.0, it.1.as_ref()?)));
        for (&obstacle, block) in self.boxes.iter().zip(&*self.blocks).chain(slabs) {
            let (position, rotation) = placed(block, &ground);
            self.physics.move_obstacle(obstacle, position, rotation);
        }
    }
}

/// A box's position and rotation in the world.
fn placed(block: &Block, ground: &Surface) -> ([f32; 3], [f32; 4]) {
    let position = ground.to_world().transform_point3(block.centre.as_dvec3()).as_vec3();
    let rotation: Quat = Block { yaw: block.yaw + ground.yaw as f32, ..*block }.rotation();
    (position.into(), rotation.into())
}

/// About as far from the hips as any part of a ragdoll can be, in metres.
fn span(ragdoll: &Ragdoll) -> f32 {
    let mut reaches: Vec<f32> = Vec::new();
    for Body { parent, capsule, .. } in &ragdoll.bodies {
        let far_end =
            capsule.ends.map(|end| Vec3::from(end).length()).into_iter().fold(0.0, f32::max);
        let before = parent.and_then(|parent| reaches.get(parent as usize)).unwrap_or(&0.0);
        reaches.push(before + far_end + capsule.radius);
    }
    reaches.into_iter().fold(0.0, f32::max)
}

/// Where a character has been told that its ragdoll's hips are in the world, if that is on.
pub fn hips(character: &Instance) -> Option<Vec3> {
    character.ragdoll()?;
    let graph = character.graph();
    let input = graph.inputs().find(|input| input.ty.name() == RAGDOLL_STATE)?;
    let state = character.input_value(input.name).ok()?;
    let field = |name| state.fields().iter().find(|field| field.0 == name).map(|field| &field.1);
    match (field("on")?, field("hips")?) {
        (Value::Bool(true), Value::Vector(lanes)) => Some(Vec3::from_slice(lanes)),
        _ => None,
    }
}
