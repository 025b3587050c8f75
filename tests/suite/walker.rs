//! A figure with a root and hips, whose travel can be worked out by hand.

use std::f32::consts::FRAC_PI_2;

use glam::Quat;
use posec::{Engine, Instance, Transform};
use posec_tests::{Play, gltf, load_with};

use crate::stick::{assert_near, at, turned, yaw};

/// `Ahead` goes 1 m along +Z in 1 s, `Long` 4 m in 2 s, and `Quick` 1 m in 0.1 s. `Aside` faces +X,
/// and goes 1 m that way in 1 s. `Turn` goes a quarter of the way round a unit circle to the left in
/// 0.7 s, and `SlowTurn` in 1.4 s. `Stand` is still for 1 s, and `Key` is one key. `Lean` rolls the
/// spine 90°, and `Look` turns the head 90° to the left.
fn file() -> String {
    let (origin, up) = (Transform::IDENTITY, at(0.0, 0.5, 0.0));
    let joints = [
        ("root", None, origin),
        ("hips", Some(0), at(0.0, 1.0, 0.0)),
        ("spine", Some(1), origin),
        ("head", Some(2), up),
        ("nose", Some(3), at(0.0, 0.0, 1.0)),
        ("foot_l", Some(1), at(0.1, -1.0, 0.0)),
        ("foot_r", Some(1), at(-0.1, -1.0, 0.0)),
    ];
    let line = |seconds, metres| [(0.0, origin), (seconds, at(0.0, 0.0, metres))];
    let arc = |seconds: f32| {
        [0.0, 0.25, 0.5, 0.75, 1.0].map(|share: f32| {
            let (sin, cos) = (share * FRAC_PI_2).sin_cos();
            (share * seconds, turned(at(1.0 - cos, 0.0, sin), yaw(share * 90.0)))
        })
    };
    let aside = [0.0, 1.0].map(|x| (x, turned(at(x, 0.0, 0.0), yaw(90.0))));
    let clips: &[(&str, &[_])] = &[
        ("Ahead", &[(0, &line(1.0, 1.0)[..])]),
        ("Long", &[(0, &line(2.0, 4.0))]),
        ("Quick", &[(0, &line(0.1, 1.0))]),
        ("Aside", &[(0, &aside)]),
        ("Turn", &[(0, &arc(0.7))]),
        ("SlowTurn", &[(0, &arc(1.4))]),
        ("Stand", &[(0, &line(1.0, 0.0))]),
        ("Key", &[(0, &[(0.0, origin)])]),
        ("Lean", &[(2, &[(0.0, turned(origin, Quat::from_rotation_z(FRAC_PI_2)))])]),
        ("Look", &[(3, &[(0.0, turned(up, yaw(90.0)))])]),
    ];
    gltf(&joints, clips)
}

const PRELUDE: &str = r#"fps 30
asset walker = "walker.gltf"
skeleton body from walker {
    mask upper = "spine"..
    mask neck = "head"..
    mask half = ["hips"..: 50%]
}
event A
event B
event C
window Open
"#;

pub fn play(script: &str) -> Play {
    Play::with(Engine::new(), &format!("{PRELUDE}{script}"), &[("walker.gltf", &file())])
}

/// The first graph, as machine code alone, for long runs.
pub fn graph(script: &str) -> posec::Graph {
    let program =
        load_with(Engine::new(), &format!("{PRELUDE}{script}"), &[("walker.gltf", &file())]);
    program.unwrap_or_else(|error| panic!("{error}\n\n{script}")).graphs()[0].clone()
}

/// The names of an update's events, run together.
pub fn names(instance: &Instance) -> String {
    instance.events().map(|event| event.name()).collect()
}

/// The same for each of some steps, with a `|` between them.
pub fn heard(play: &mut Play, steps: &[f32]) -> String {
    let step = |&dt| play.update(dt).events().into_iter().map(|event| event.0).collect();
    steps.iter().map(step).collect::<Vec<String>>().join("|")
}

#[track_caller]
pub fn assert_close(found: f32, expected: f32) {
    assert!((found - expected).abs() < 1e-4, "{found} is not {expected}");
}

#[track_caller]
pub fn assert_moved(found: Transform, position: [f32; 3], degrees: f32) {
    assert_near(found.position, position, 2e-4);
    let ahead = |rotation: Quat| rotation * glam::Vec3::Z;
    assert_near(ahead(Quat::from_array(found.rotation)), ahead(yaw(degrees)), 2e-4);
}
