//! The library's solvers, on chains made at random and on the mannequin.

mod ccd;
mod chains;
mod cloth;
mod constraints;
mod feet;
mod full_body;
mod springs;
mod virtuals;

use fastrand::Rng;
use glam::{Mat4, Quat, Vec3};
use posec::{Engine, Transform};
use posec_tests::{Play, gltf};

use crate::stick::{at, position};

const NAMES: [&str; 10] = ["j0", "j1", "j2", "j3", "j4", "j5", "j6", "j7", "j8", "j9"];

/// Plays a script on the asset `rope`: the joints `j0`, `j1` and so on, each below the last, under an
/// `armature` of some scale. Their places in metres do not depend on that.
fn rope(joints: &[Transform], scale: f32, script: &str) -> Play {
    rope_on(Engine::new(), joints, scale, script)
}

fn rope_on(engine: Engine, joints: &[Transform], scale: f32, script: &str) -> Play {
    let armature = Transform { scale: [scale; 3], ..Transform::IDENTITY };
    let mut nodes = vec![("armature", None, armature)];
    nodes.extend(joints.iter().enumerate().map(|(index, joint)| {
        let position = joint.position.map(|x| x / scale);
        (NAMES[index], Some(index), Transform { position, ..*joint })
    }));
    let script = format!("{script}\nasset rope = \"rope.gltf\"");
    Play::with(engine, &script, &[("rope.gltf", &gltf(&nodes, &[]))])
}

fn straight(count: usize, length: f32) -> Vec<Transform> {
    (0..count).map(|index| at(0.0, if index == 0 { 0.0 } else { length }, 0.0)).collect()
}

fn points(play: &Play, joints: usize) -> Vec<Vec3> {
    NAMES[..joints].iter().map(|name| position(play, name)).collect()
}

fn lengths(points: &[Vec3]) -> Vec<f32> {
    points.windows(2).map(|pair| pair[0].distance(pair[1])).collect()
}

#[track_caller]
fn assert_lengths(points: &[Vec3], expected: &[f32]) {
    let found = lengths(points);
    assert!(
        found.iter().zip(expected).all(|(a, b)| (a - b).abs() < 2e-5),
        "{found:?} {expected:?}"
    );
}

fn direction(rng: &mut Rng) -> Vec3 {
    (Vec3::new(rng.f32(), rng.f32(), rng.f32()) - 0.5).normalize()
}

fn rotation(joint: Mat4) -> Quat {
    joint.to_scale_rotation_translation().1
}

/// In degrees, and exact for small angles too.
fn turn_between(a: Quat, b: Quat) -> f32 {
    let turn = a.inverse() * b;
    (2.0 * turn.xyz().length().atan2(turn.w.abs())).to_degrees()
}

const MANNEQUIN: &str = r#"
    asset dummy = "std:mannequin"
    skeleton body from dummy {
        bone hips = "pelvis"
        chain Spine = "spine_01".."spine_03"
        chain LeftLeg = "thigh_l".."foot_l"
        chain RightLeg = "thigh_r".."foot_r"
        chain LeftArm = "upperarm_l".."hand_l"
        chain RightArm = "upperarm_r".."hand_r"
    }
"#;

/// Plays a script that can use the skeleton `body`.
fn mannequin(script: &str) -> Play {
    Play::new(&format!("{script}{MANNEQUIN}"))
}
