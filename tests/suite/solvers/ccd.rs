//! How steadily `ccd` follows a moving target.

use glam::vec3;

use super::*;
use crate::stick::assert_near;

/// A straight chain of six bones, a metre long.
fn curling(limit: u8) -> Play {
    let script = format!(
        r#"graph g(to: vec3) on rope {{ rest_pose() |> ccd("j0".."j6", to, limit: {limit}deg) }}"#
    );
    rope(&straight(7, 1.0 / 6.0), 1.0, &script)
}

fn step(play: &mut Play, target: Vec3) -> Vec<Vec3> {
    points(play.set("to", target.to_array()).step(1.0 / 60.0), 7)
}

#[test]
fn no_joint_jumps_as_the_target_moves() {
    type Path = fn(f32) -> Vec3;
    let paths: [(&str, Path); 5] = [
        ("in and out of reach", |t| {
            let way = vec3(0.6 + 0.2 * t.sin(), 0.7, 0.3 * t.cos()).normalize();
            way * (1.0 + 0.25 * (1.5 * t).sin())
        }),
        ("round, out of reach", |t| vec3(t.sin(), t.cos(), 0.01) * 1.2),
        ("round, within reach", |t| vec3(t.sin(), t.cos(), 0.01) * 0.6),
        ("past the base", |t| vec3(0.5 * t.cos(), 0.02, 0.01)),
        ("across the chain", |t| vec3(0.5 * t.cos(), 0.5, 0.0)),
    ];
    for (limit, bound) in [(180, 0.05), (40, 0.07)] {
        for (name, path) in paths {
            let mut play = curling(limit);
            let (mut last, mut worst) = (step(&mut play, path(0.0)), 0f32);
            for frame in 1..800u16 {
                let target = path(f32::from(frame) / 60.0);
                let now = step(&mut play, target);
                let miss = now[6].distance(target.clamp_length_max(1.0));
                assert!(limit < 180 || miss < 1e-3, "{name}: it misses by {miss}");
                worst = now.iter().zip(&last).fold(worst, |all, (a, b)| all.max(a.distance(*b)));
                last = now;
            }
            println!("ccd, limit {limit}°, {name}: {:.1} cm in a frame", worst * 100.0);
            assert!(worst < bound, "{name}: {worst}");
        }
    }
}

#[test]
fn it_holds_still_with_its_target_and_uncurls_when_that_is_back() {
    let (mut play, target) = (curling(180), vec3(0.3, 0.2, 0.1));
    let first = step(&mut play, target);
    let later = (0..60).map(|_| step(&mut play, target)).last().unwrap();
    first.iter().zip(later).for_each(|(first, later)| assert_near(later, *first, 1e-4));
    let back =
        (0..=60u8).map(|it| step(&mut play, target.lerp(Vec3::Y, f32::from(it.min(50)) / 50.0)));
    for (index, joint) in (0u8..).zip(back.last().unwrap()) {
        assert_near(joint, Vec3::Y * f32::from(index) / 6.0, 1e-3);
    }
}
