//! A character with its ragdoll, and the targets that its clips give.

use std::path::Path;

use glam::{Quat, Vec3};
use posec_assets::{Asset, Clip, DEFAULT_SIZE_LIMIT, DiskLoader, Settings, import_all};
use posec_package::ragdoll::{BodyState, BodyTarget, Drive, Edits, Ragdoll};
use posec_package::retarget::Place;

pub const FRAME: f32 = 1.0 / 60.0;

/// A body's position and rotation.
pub type Frame = (Vec3, Quat);

pub struct Subject {
    pub name: String,
    pub asset: Asset,
    pub ragdoll: Ragdoll,
}

impl Subject {
    /// Imports some files as a script does, with the `unit` that its warning would suggest.
    pub fn open(name: &str, paths: &[impl AsRef<Path>]) -> Self {
        let import = |unit| {
            let settings = Settings { standardise: true, unit, ..Settings::default() };
            import_all(&DiskLoader::default(), paths, DEFAULT_SIZE_LIMIT, &settings).unwrap()
        };
        let mut asset = import(None);
        let scale = asset.scale_to_metres().unwrap();
        if scale != 1.0 {
            asset = import(Some((scale * asset.file_space.unit) as f32));
        }
        let ragdoll = posec_assets::ragdoll(&asset, &[], &Edits::default()).unwrap();
        Self { name: name.into(), asset, ragdoll }
    }

    pub fn built_in(variant: &str) -> Self {
        let name = format!("std:mannequin{variant}");
        Self::open(&name, &[&name])
    }

    /// A script turns a character to face +Z, unless its joints have no names to tell by.
    pub fn left(&self) -> Vec3 {
        if self.name.contains("CesiumMan") { Vec3::NEG_Z } else { Vec3::X }
    }

    pub fn bone(&self, body: usize) -> &str {
        &self.asset.skeleton.joints[self.ragdoll.bodies[body].joint as usize].name
    }

    pub fn body(&self, bone: &str) -> usize {
        (0..self.ragdoll.bodies.len()).find(|&body| self.bone(body) == bone).unwrap()
    }

    /// Each body's frame at a time of a clip, or at rest.
    pub fn pose(&self, clip: Option<&Clip>, time: f32) -> Vec<Frame> {
        let skeleton = &self.asset.skeleton;
        let locals = clip.map_or_else(|| skeleton.rest_pose(), |clip| clip.sample(skeleton, time));
        let mut places = Vec::new();
        for (joint, local) in skeleton.joints.iter().zip(&locals) {
            places.push(Place::of(joint.parent, &places).child(local));
        }
        let places = self.ragdoll.bodies.iter().map(|body| places[body.joint as usize]);
        places.map(|it| (it.position.as_vec3(), it.rotation.normalize().as_quat())).collect()
    }

    /// The rest pose, with each joint turned some of the way to anywhere within its limits.
    pub fn scrambled(&self, rng: &mut fastrand::Rng) -> Vec<Frame> {
        let rest = self.pose(None, 0.0);
        let mut pose = vec![rest[0]];
        for (index, body) in self.ragdoll.bodies.iter().enumerate().skip(1) {
            let (limits, parent) = (&body.limits, body.parent.unwrap() as usize);
            let now = limits.angles(rest[parent].1.to_array(), rest[index].1.to_array());
            let [twist, bend, swing] = [0, 1, 2].map(|axis| {
                let [least, most] = limits.ranges[axis];
                now[axis].midpoint(least + rng.f32() * (most - least))
            });
            let turn = Quat::from_rotation_y(limits.middle(1))
                * Quat::from_scaled_axis(Vec3::new(0.0, bend - limits.middle(1), swing))
                * Quat::from_rotation_x(twist);
            let (position, rotation) = pose[parent];
            let [in_parent, in_body] = [limits.in_parent, limits.in_body].map(Quat::from_array);
            let own = rotation * in_parent * turn * in_body.conjugate();
            pose.push((position + rotation * self.anchor(&rest, index), own.normalize()));
        }
        pose
    }

    pub fn anchor(&self, pose: &[Frame], body: usize) -> Vec3 {
        let (position, rotation) = pose[self.ragdoll.bodies[body].parent.unwrap_or(0) as usize];
        rotation.conjugate() * (pose[body].0 - position)
    }

    /// Limp targets, that start and end in `pose` with the velocities of a frame from `before`.
    pub fn targets(&self, before: &[Frame], pose: &[Frame], dt: f32) -> Vec<BodyTarget> {
        let target = |body: usize| {
            let turn = pose[body].1 * before[body].1.conjugate();
            let state = BodyState {
                position: pose[body].0.into(),
                rotation: pose[body].1.to_array(),
                velocity: ((pose[body].0 - before[body].0) / dt).into(),
                spin: (if turn.w < 0.0 { -turn } else { turn }.to_scaled_axis() / dt).into(),
            };
            let anchor = self.anchor(pose, body).into();
            BodyTarget {
                drive: Drive::Simulated,
                start: state,
                goal: state,
                anchor,
                ..Default::default()
            }
        };
        (0..pose.len()).map(target).collect()
    }

    /// Limp targets for a frame that ends at a time of a clip.
    pub fn playing(&self, clip: &Clip, time: f32, dt: f32) -> Vec<BodyTarget> {
        self.targets(&self.pose(Some(clip), time - dt), &self.pose(Some(clip), time), dt)
    }
}

pub fn frames(states: &[BodyState]) -> Vec<Frame> {
    states.iter().map(|it| (it.position.into(), Quat::from_array(it.rotation))).collect()
}

/// The bodies that are built in.
pub fn built_in() -> impl Iterator<Item = Subject> {
    ["", "/small", "/large", "/hound", "/raptor"].into_iter().map(Subject::built_in)
}

/// Each biped and quadruped of the test data, and the takes of one actor on each kind of captured skeleton.
pub const REAL: [&str; 17] = [
    "characters/CesiumMan.glb",
    "characters/Fox.glb",
    "characters/RobotExpressive.glb",
    "characters/kaykit_knight.glb",
    "characters/mesh2motion_fox.glb",
    "characters/mesh2motion_human_addon.glb",
    "characters/quaternius_ual/AnimationLibrary_Godot_Standard.gltf",
    "creatures/horse.glb",
    "textured/human-male.glb",
    "textured/human-zombie.glb",
    "conformance/fbx/maya_kenney_character_7700_binary.fbx",
    "conformance/gltf/RiggedFigure/RiggedFigure.gltf",
    "mocap/cmu/02_05.bvh",
    "mocap/cmu/13_11.bvh",
    "mocap/cmu/131_03.bvh",
    "mocap/100style/Elated_FW.bvh",
    "mocap/accad/Male1_C20_Run2Jump2Walk.bvh",
];

pub fn real() -> impl Iterator<Item = Subject> {
    let folder = std::env::var("POSEC_TEST_DATA").expect("POSEC_TEST_DATA names the data's folder");
    REAL.into_iter().map(move |name| Subject::open(name, &[Path::new(&folder).join(name)]))
}
