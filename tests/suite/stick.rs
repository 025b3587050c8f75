//! A stick figure whose poses can be worked out by hand.

use glam::{Quat, Vec3};
use posec::{Engine, Transform};
use posec_tests::{Play, gltf};

pub fn at(x: f32, y: f32, z: f32) -> Transform {
    Transform { position: [x, y, z], ..Transform::IDENTITY }
}

pub fn turned(rest: Transform, rotation: Quat) -> Transform {
    Transform { rotation: rotation.to_array(), ..rest }
}

pub fn yaw(degrees: f32) -> Quat {
    Quat::from_rotation_y(degrees.to_radians())
}

/// `base`, with an arm of two unit bones along +Z (`upper`, `lower`, `hand`), and a `tail`.
///
/// `X` moves the base from 0 to 1 along X in a second, and `Y` along Y in two. `Left` and `Right`
/// hold it at a yaw of 170° and -100°, `Bent` holds the elbow at 90°, and `Grow` doubles its width.
pub fn file(base: Transform) -> String {
    let (origin, along) = (Transform::IDENTITY, at(0.0, 0.0, 1.0));
    let joints = [
        ("base", None, base),
        ("upper", Some(0), origin),
        ("lower", Some(1), along),
        ("hand", Some(2), along),
        ("tail", Some(0), at(0.0, 0.0, -1.0)),
    ];
    let wide = Transform { scale: [2.0, 1.0, 1.0], ..origin };
    gltf(
        &joints,
        &[
            ("X", &[(0, &[(0.0, origin), (1.0, at(1.0, 0.0, 0.0))])]),
            ("Y", &[(0, &[(0.0, origin), (2.0, at(0.0, 1.0, 0.0))])]),
            ("Left", &[(0, &[(0.0, turned(origin, yaw(170.0)))])]),
            ("Right", &[(0, &[(0.0, turned(origin, yaw(-100.0)))])]),
            ("Bent", &[(2, &[(0.0, turned(along, yaw(90.0)))])]),
            (
                "Wag",
                &[
                    (2, &[(0.0, along), (1.0, turned(along, yaw(40.0)))]),
                    (4, &[(0.0, at(0.0, 0.0, -1.0)), (1.0, at(1.0, 0.0, -1.0))]),
                ],
            ),
            ("Grow", &[(0, &[(0.0, origin), (1.0, wide)])]),
        ],
    )
}

pub const ASSET: &str = "asset stick = \"stick.gltf\"\n";

pub fn play_on(engine: Engine, base: Transform, script: &str) -> Play {
    Play::with(engine, &format!("{script}\n{ASSET}"), &[("stick.gltf", &file(base))])
}

pub fn play(script: &str) -> Play {
    play_on(Engine::new(), Transform::IDENTITY, script)
}

pub fn position(play: &Play, joint: &str) -> Vec3 {
    play.joint(joint).w_axis.truncate()
}

#[track_caller]
pub fn assert_near(found: impl Into<Vec3>, expected: impl Into<Vec3>, tolerance: f32) {
    let (found, expected) = (found.into(), expected.into());
    assert!(found.abs_diff_eq(expected, tolerance), "{found} is not {expected}");
}

/// To within what packing a clip loses.
#[track_caller]
pub fn assert_at(play: &Play, joint: &str, expected: impl Into<Vec3>) {
    assert_near(position(play, joint), expected, 1e-3);
}
