//! Spring chains.

use glam::vec3;

use super::*;
use crate::stick::{assert_near, at, turned, yaw};

/// A chain of 30 cm that points back along -Z, from a metre up.
fn tail(options: &str) -> Play {
    let link = at(0.0, 0.0, -0.1);
    let script = format!(
        r#"skeleton body from rope {{ socket ball = "j0" + transform(vec3(0, -0.2, -0.05)) }}
        graph g on body {{ rest_pose() |> spring_chain("j0".."j3", {options}) }}"#
    );
    rope(&[at(0.0, 1.0, 0.0), link, link, link], 1.0, &script)
}

fn step(play: &mut Play, root: Transform, dt: f32) -> Vec<Vec3> {
    let found = points(play.each(|_, instance| instance.set_root(root)).step(dt), 4);
    assert_lengths(&found, &[0.1; 3]);
    found
}

fn settled(options: &str) -> Vec<Vec3> {
    let mut play = tail(options);
    (0..40).map(|_| step(&mut play, Transform::IDENTITY, 0.2)).last().unwrap()
}

#[test]
fn it_is_the_same_at_any_frame_rate() {
    // It sets off after a moment, bobs, swerves and turns.
    let path = |t: f32| {
        let t = (t - 0.1).max(0.0);
        let place = at(
            0.5 * (1.0 - (3.0 * t).cos()),
            0.03 * (1.0 - (12.0 * t).cos()),
            2.0 * t - (2.0 * t).sin(),
        );
        turned(place, yaw(40.0 * (1.0 - (2.5 * t).cos())))
    };
    for options in
        ["", "stiffness: 0, damping: 4", "limit: 30deg, spheres: [ball: 12cm], wind: vec3(3, 0, 0)"]
    {
        // Every fifteenth of a second is a frame at all three rates.
        let [slow, usual, fast] = [30u16, 60, 165].map(|rate| {
            let (mut play, dt) = (tail(options), 1.0 / f32::from(rate));
            let tips = (1..=3 * rate)
                .map(|frame| (frame, step(&mut play, path(f32::from(frame) * dt), dt)[3]));
            tips.filter(|it| it.0 % (rate / 15) == 0).map(|it| it.1).collect::<Vec<_>>()
        });
        let gap = |a: &[Vec3], b: &[Vec3]| {
            a.iter().zip(b).map(|(a, b)| a.distance(*b)).fold(0.0, f32::max)
        };
        let worst = gap(&slow, &usual).max(gap(&slow, &fast)).max(gap(&usual, &fast));
        println!("spring_chain({options}): tips within {:.1} mm", worst * 1e3);
        assert!(worst < 0.01, "{options}: {worst}");
        assert!(gap(&usual, &usual[1..]) > 0.02, "{options}: it hardly swings");
    }
}

#[test]
fn a_teleport_or_a_long_step_adds_no_speed() {
    let far = turned(at(100.0, 0.0, 0.0), yaw(120.0));
    for (root, dt) in [(far, 1.0 / 60.0), (Transform::IDENTITY, 10.0), (far, 10.0), (far, 0.0)] {
        let mut play = tail("");
        let rest = (0..30).map(|_| step(&mut play, Transform::IDENTITY, 0.2)[3]).last().unwrap();
        for dt in [dt].into_iter().chain([1.0 / 60.0; 20]) {
            assert_near(step(&mut play, root, dt)[3], rest, 1e-4);
        }
        assert_eq!(play.faults(), [""; 0]);
    }
}

#[test]
fn it_comes_to_rest_where_its_forces_balance() {
    assert_near(settled("gravity: vec3(0)")[3], [0.0, 1.0, -0.3], 1e-4);
    assert_near(settled("stiffness: 0, drag: 4")[3], [0.0, 0.7, 0.0], 1e-3);
    // Each bone lies along the sum of the spring's pull, gravity and the wind's drag.
    let force = vec3(2.0 * 3.0, -9.81, -0.1 * (2.0 * std::f32::consts::TAU).powi(2));
    assert_near(
        settled("stiffness: 2, drag: 2, wind: vec3(3, 0, 0)")[3],
        Vec3::Y + force.normalize() * 0.3,
        1e-3,
    );
    let (sin, cos) = 20f32.to_radians().sin_cos();
    assert_near(settled("stiffness: 0, limit: 20deg")[3], [0.0, 1.0 - 0.3 * sin, -0.3 * cos], 1e-3);
}

#[test]
fn it_drapes_over_spheres_capsules_and_the_floor() {
    let gaps = |options, gap: fn(Vec3) -> f32| {
        settled(options).into_iter().skip(1).map(gap).fold(f32::MAX, f32::min)
    };
    let from_ball = |point: Vec3| point.distance(vec3(0.0, 0.8, -0.05));
    assert!(
        (gaps("stiffness: 0.3, radius: 2cm, spheres: [ball: 10cm]", from_ball) - 0.12).abs() < 1e-3
    );
    assert!((gaps("stiffness: 0, radius: 1cm, floor: 85cm", |point| point.y) - 0.86).abs() < 1e-3);
    let from_pole = |point: Vec3| point.with_y(0.0).length();
    assert!(
        (gaps("stiffness: 0, capsules: [\"armature\"..\"j0\": 6cm]", from_pole) - 0.06).abs()
            < 1e-3
    );
}

#[test]
fn evaluating_again_changes_nothing() {
    let mut play = tail("");
    let tip = (1..20u8)
        .map(|frame| step(&mut play, at(0.02 * f32::from(frame), 0.0, 0.0), 0.013)[3])
        .last();
    assert_eq!(Some(position(play.evaluate(), "j3")), tip);
}
