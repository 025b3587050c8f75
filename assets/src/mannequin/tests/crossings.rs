//! The clips that cross an obstacle.

use glam::Vec3;

use super::joins::{poses, same};
use super::{Posed, clip};
use crate::mannequin::built_in;

/// As documented: each clip, those that it starts and ends in, and the obstacle's distance, height and depth.
const CROSSINGS: [(&str, &str, &str, [f32; 3]); 12] = [
    ("Hurdle", "Walk", "Walk", [2.493, 0.5, 0.4]),
    ("HurdleRun", "Run", "Run", [3.917, 0.55, 0.4]),
    ("Vault", "Walk", "Walk", [2.843, 0.95, 0.4]),
    ("VaultRun", "Run", "Run", [3.967, 0.95, 0.4]),
    ("MantleLow", "Walk", "Idle", [2.843, 0.6, 9.0]),
    ("MantleLowRun", "Run", "Idle", [4.467, 0.6, 9.0]),
    ("MantleWaist", "Walk", "Idle", [2.843, 1.0, 9.0]),
    ("MantleWaistRun", "Run", "Idle", [4.467, 1.0, 9.0]),
    ("MantleChest", "Walk", "Idle", [2.843, 1.4, 9.0]),
    ("MantleChestRun", "Run", "Idle", [4.467, 1.4, 9.0]),
    ("MantleHigh", "Walk", "Idle", [2.843, 1.9, 9.0]),
    ("MantleHighRun", "Run", "Idle", [4.467, 1.9, 9.0]),
];

#[test]
fn a_crossing_meets_its_neighbours_and_clears_its_obstacle_with_no_ik() {
    let asset = built_in("mannequin/stunts").unwrap();
    let first = |name| Posed::new(&asset, Some(clip(&asset, name)), 0.0);
    for (name, before, after, [ahead, height, depth]) in CROSSINGS {
        let poses = poses(&asset, clip(&asset, name));
        assert!(same(&poses[0], &first(before)), "{name}");
        assert!(same(poses.last().unwrap(), &first(after)), "{name}");
        for (frame, pose) in poses.iter().enumerate() {
            for at in pose.model[1..].iter().map(|joint| joint.w_axis) {
                let inside = (height - at.y).min(at.z - ahead).min(ahead + depth - at.z).max(-at.y);
                assert!(inside < 0.04, "{name} at {frame}: {at} is {inside} deep");
            }
        }
        let edge = Vec3::new(-0.26, height + 0.03, ahead);
        let held = poses.iter().filter(|pose| pose.at("hand_r").distance(edge) < 0.002).count();
        assert_eq!(held > 5, !name.starts_with("Hurdle"), "{name} holds for {held} frames");
    }
}
