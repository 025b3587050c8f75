//! Spring chains.

use glam::vec3;

use super::*;
use crate::stick::{assert_near, at, turned, yaw};

/// A chain of 30 cm that points back along -Z, from a metre up.
fn tail(options: &str) -> Play {
    tail_on(Engine::new(), options)
}

fn tail_on(engine: Engine, options: &str) -> Play {
    let link = at(0.0, 0.0, -0.1);
    let script = format!(
        r#"skeleton body from rope {{ socket ball = "j0" + transform(vec3(0, -0.2, -0.05)) }}
        graph g on body {{ rest_pose() |> spring_chain("j0".."j3", {options}) }}"#
    );
    rope_on(engine, &[at(0.0, 1.0, 0.0), link, link, link], 1.0, &script)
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

#[test]
fn a_thin_collider_does_not_slip_between_two_joints() {
    // The ball is 2 cm under the middle of the first bone, which comes to rest as its tangent.
    let script = r#"skeleton body from rope { socket ball = "j0" + transform(vec3(0, -0.04, -0.25)) }
        graph g on body { rest_pose() |> spring_chain("j0".."j1", stiffness: 0, spheres: [ball: 2cm]) }"#;
    let mut play = rope(&[at(0.0, 1.0, 0.0), at(0.0, 0.0, -0.5)], 1.0, script);
    (0..20).for_each(|_| _ = play.step(0.2));
    let dip = (0.04f32 / 0.25).atan() - (0.02 / 0.04f32.hypot(0.25)).asin();
    assert_near(position(&play, "j1"), [0.0, 1.0 - 0.5 * dip.sin(), -0.5 * dip.cos()], 1e-3);
}

#[test]
fn each_side_has_its_own_limit() {
    let limits = "SwingLimits(left: 10deg, right: 35deg, up: 0deg, down: 50deg)";
    for (way, degrees) in [(Vec3::X, 10f32), (-Vec3::X, 35.0), (Vec3::Y, 0.0), (-Vec3::Y, 50.0)] {
        let Vec3 { x, y, .. } = way * 9.0;
        let tip =
            settled(&format!("stiffness: 0, gravity: vec3({x}, {y}, 0), limits: {limits}"))[3];
        let (sin, cos) = degrees.to_radians().sin_cos();
        assert_near(tip, Vec3::Y + (way * sin - Vec3::Z * cos) * 0.3, 1e-3);
    }
    // With no lean to either side it is a hinge, which turns with the character.
    let hinge =
        "stiffness: 0, drag: 3, wind: vec3(0, 0, 5), limits: SwingLimits(left: 0deg, right: 0deg)";
    let mut play = tail(hinge);
    let tips = (0..40).map(|_| step(&mut play, turned(Transform::IDENTITY, yaw(90.0)), 0.2)[3]);
    assert_near(tips.last().unwrap(), [0.0, 0.7, 0.0], 5e-3);
}

/// A limp tail, over ground whose height and slope depend on Z.
fn tail_over(ground: fn(f32) -> (f32, f32)) -> Play {
    let trace = move |([x, y, z], depth): ([f32; 3], f32)| {
        let (height, slope) = ground(z);
        let normal = vec3(0.0, 1.0, -slope).normalize().to_array();
        ((0.0..=depth).contains(&(y - height)), [x, height, z], normal, [0f32; 3])
    };
    tail_on(Engine::new().define("trace_ground", trace), "stiffness: 0, radius: 1cm, ground: true")
}

#[test]
fn it_is_dragged_up_a_slope_and_hangs_where_there_is_no_ground() {
    let mut play = tail_over(|z| (0.85 + 0.4 * z, 0.4));
    for frame in 0..180u8 {
        let z = f32::from(frame) / 30.0;
        let found = step(&mut play, at(0.0, 0.4 * z, z), 1.0 / 60.0);
        let gap = (found[3].y - 0.85 - 0.4 * found[3].z) / 0.4f32.hypot(1.0);
        assert!(gap > 0.008 && (frame < 120 || gap < 0.012), "{frame}: {gap}");
    }
    let mut play = tail_over(|_| (-5.0, 0.0));
    let tips = (0..60).map(|_| step(&mut play, Transform::IDENTITY, 0.2)[3]);
    assert_near(tips.last().unwrap(), [0.0, 0.7, 0.0], 2e-3);
}

#[test]
fn it_climbs_a_step_and_is_not_thrown() {
    let mut play = tail_over(|z| (if z > 2.0 { 0.9 } else { 0.75 }, 0.0));
    let tips = (0..240u8)
        .map(|frame| step(&mut play, at(0.0, 0.0, f32::from(frame) / 60.0), 1.0 / 60.0)[3].y);
    let heights: Vec<f32> = tips.skip(90).collect();
    assert!((heights[0] - 0.76).abs() < 2e-3 && (heights[149] - 0.91).abs() < 2e-3, "{heights:?}");
    assert!(heights.windows(2).all(|it| it[1] - it[0] < 0.05 && it[1] < 1.0), "{heights:?}");
}

#[test]
fn speed_is_not_taken_for_a_teleport_at_any_frame_rate() {
    for (speed, rate) in [(12f32, 10u8), (25.0, 5), (40.0, 15), (90.0, 60)] {
        let (mut play, dt) = (tail("stiffness: 0, drag: 2"), 1.0 / f32::from(rate));
        (0..30).for_each(|_| _ = step(&mut play, Transform::IDENTITY, 0.2));
        let mut x = 0.0;
        // It sets off at once, teleports 20 m as it goes, and stops dead.
        for (speed, jump, seconds) in [(speed, 0.0, 6.0), (speed, 20.0, dt), (0.0, 0.0, 8.0)] {
            x += jump;
            let tips = (0..(seconds / dt).round() as u32).map(|_| {
                x += speed * dt;
                step(&mut play, at(x, 0.0, 0.0), dt)[3]
            });
            let trailing = vec3(-2.0 * speed, -9.81, 0.0).normalize() * 0.3;
            assert_near(tips.last().unwrap(), Vec3::Y + trailing, 5e-3);
        }
    }
}
