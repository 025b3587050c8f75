//! The clips whose root turns.

use glam::{Mat4, Vec3};

use super::joins::{assert_no_slide, assert_reaches, poses, same};
use super::{MM, Posed, clip, frames, lowest};
use crate::mannequin::built_in;

/// The yaw from one frame of reference to another, in degrees to the left.
fn yaw(from: Mat4, to: Mat4) -> f32 {
    let ahead = (from.inverse() * to).z_axis;
    ahead.x.atan2(ahead.z).to_degrees()
}

fn root_yaws(poses: &[Posed]) -> Vec<f32> {
    poses.windows(2).map(|pair| yaw(pair[0].joint("root"), pair[1].joint("root"))).collect()
}

#[test]
fn a_turn_on_the_spot_steps_round_from_idle_to_idle() {
    let asset = built_in("mannequin/stunts").unwrap();
    let idle = Posed::new(&asset, Some(clip(&asset, "Idle")), 0.0);
    for (name, length, angle) in [
        ("TurnLeft90", 30, 90.0_f32),
        ("TurnRight90", 30, -90.0),
        ("TurnLeft180", 42, 180.0),
        ("TurnRight180", 42, -180.0),
    ] {
        let clip = clip(&asset, name);
        assert_eq!(frames(clip), length);
        assert_no_slide(&asset, clip);
        assert_reaches(&asset, clip);
        let poses = poses(&asset, clip);
        assert!(same(&poses[0], &idle) && same(&poses[length], &idle), "{name}");
        assert!(poses.iter().all(|pose| pose.at("root") == Vec3::ZERO), "{name}");

        let yaws = root_yaws(&poses);
        assert!((yaws.iter().sum::<f32>() - angle).abs() < 0.01, "{name}");
        assert!(yaws.iter().all(|yaw| yaw * angle > 0.0), "{name}");
        assert!(yaws.windows(2).all(|pair| (pair[1] - pair[0]).abs() < 0.7), "{name}");
        let early = &poses[length / 3];
        let [hips, chest, head] = ["pelvis", "spine_03", "head"]
            .map(|joint| yaw(early.joint("root"), early.joint(joint)) * angle.signum());
        assert!(head > chest + 10.0 && chest > hips + 5.0, "{name}: {hips} {chest} {head}");

        for (side, out) in [('l', 1.0), ('r', -1.0)] {
            let heights: Vec<_> = poses.iter().map(|pose| lowest(&pose.foot(out))).collect();
            assert!(heights.iter().any(|&height| height > 0.05), "{name}");
            for frame in (0..length).filter(|&at| heights[at].max(heights[at + 1]) < 0.1 * MM) {
                let toes = |at: usize| poses[at].joint(&format!("ball_{side}"));
                assert!(toes(frame).abs_diff_eq(toes(frame + 1), 1e-5), "{name} at {frame}");
            }
        }
        for (frame, pose) in poses.iter().enumerate() {
            let [left, right] = [1.0, -1.0].map(|out| pose.foot(out));
            assert!(lowest(&left).min(lowest(&right)) < 0.1 * MM, "{name} hops at {frame}");
            let apart = left.iter().all(|a| right.iter().all(|b| a.distance(*b) > 0.015));
            assert!(apart, "{name}: the feet touch at {frame}");
        }
    }
}

#[test]
fn an_arc_loops_round_a_circle_and_leans_in() {
    let asset = built_in("mannequin/stunts").unwrap();
    for (gait, speed, contact) in [("Walk", 1.4, 20), ("Run", 3.5, 7)] {
        for (way, sign) in [("Left", 1.0), ("Right", -1.0)] {
            let name = format!("Arc{gait}{way}");
            let arc = clip(&asset, &name);
            assert_eq!(frames(arc), frames(clip(&asset, gait)));
            assert_no_slide(&asset, arc);
            assert_reaches(&asset, arc);
            let poses = poses(&asset, arc);
            assert!(same(&poses[0], &poses[frames(arc)]), "{name}");
            assert!(root_yaws(&poses).iter().all(|yaw| (yaw - 3.0 * sign).abs() < 0.01), "{name}");
            for (frame, pair) in poses.windows(2).enumerate() {
                let local = |joint| {
                    pair[0].joint("root").inverse().transform_point3(pair[1].at(joint)) * 30.0
                };
                assert!((local("root").z - speed).abs() < 0.01, "{name}");
                assert!((local("head").x - local("pelvis").x) * sign > 0.0, "{name} at {frame}");
                let height = lowest(&pair[0].foot(1.0));
                // The toes are rounded, so the skin is 3 mm up when the foot is on their tip.
                assert_eq!(height < 4.0 * MM, frame <= contact, "{name} at {frame}: {height}");
            }
        }
    }
}
