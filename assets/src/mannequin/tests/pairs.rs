//! The clips for two characters, and those that end or start on the floor.

use glam::{Mat4, Vec3, vec3};

use super::joins::{poses, same};
use super::{Posed, clip, frames};
use crate::mannequin::built_in;

/// A joint of the attacker, one of the victim, the offset in the victim's joint, and the frames.
type Contact = (&'static str, &'static str, Vec3, [usize; 2]);

/// The two clips, their frames, where the victim starts and its yaw, and the contacts: all as documented.
type Pair = ([&'static str; 2], usize, [f32; 2], &'static [Contact]);

const PAIRS: &[Pair] = &[
    (
        ["Takedown", "TakenDown"],
        60,
        [1.3, 180.0],
        &[
            ("hand_l", "spine_01", vec3(-0.16, 0.0, 0.08), [16, 28]),
            ("hand_r", "spine_01", vec3(0.16, 0.0, 0.08), [16, 28]),
        ],
    ),
    (
        ["TakedownBehind", "TakenDownBehind"],
        60,
        [1.3, 0.0],
        &[
            ("hand_l", "spine_01", vec3(0.16, 0.0, -0.08), [16, 28]),
            ("hand_r", "spine_01", vec3(-0.16, 0.0, -0.08), [16, 28]),
        ],
    ),
    (
        ["Finisher", "Finished"],
        48,
        [2.2, 180.0],
        &[
            ("hand_l", "spine_03", vec3(-0.07, 0.1, -0.16), [27, 31]),
            ("hand_r", "spine_03", vec3(0.07, 0.1, -0.16), [27, 31]),
        ],
    ),
    (
        ["Throw", "Thrown"],
        36,
        [1.3, 180.0],
        &[
            ("hand_l", "hand_r", vec3(0.0, 0.06, 0.0), [11, 16]),
            ("hand_r", "spine_01", vec3(0.03, 0.04, 0.13), [20, 23]),
        ],
    ),
    (
        ["Drag", "Dragged"],
        32,
        [1.12, 0.0],
        &[
            ("hand_l", "hand_l", vec3(0.08, 0.04, 0.0), [0, 32]),
            ("hand_r", "hand_r", vec3(-0.08, 0.04, 0.0), [0, 32]),
        ],
    ),
];

/// Joints, and the radius of the body round each.
const BULK: [(&str, f32); 12] = [
    ("pelvis", 0.12),
    ("spine_02", 0.11),
    ("spine_03", 0.13),
    ("neck_01", 0.09),
    ("head", 0.09),
    ("head_end", 0.04),
    ("calf_l", 0.06),
    ("calf_r", 0.06),
    ("foot_l", 0.05),
    ("foot_r", 0.05),
    ("ball_l", 0.05),
    ("ball_r", 0.05),
];

#[test]
fn pairs_keep_their_contacts_with_no_ik_and_their_bodies_apart() {
    let asset = built_in("mannequin/stunts").unwrap();
    for &(names, length, [ahead, yaw], contacts) in PAIRS {
        let clips = names.map(|name| clip(&asset, name));
        assert_eq!(clips.map(frames), [length; 2]);
        for half in 0..=2 * length {
            let frame = half as f32 / 2.0;
            let [attacker, victim] = clips.map(|clip| Posed::new(&asset, Some(clip), frame));
            // `Drag` is made in place.
            let ahead = ahead + if names[0] == "Drag" { 0.6 * frame / 30.0 } else { 0.0 };
            let start =
                Mat4::from_translation(Vec3::Z * ahead) * Mat4::from_rotation_y(yaw.to_radians());
            for &(hand, on, offset, [from, to]) in contacts {
                let gap =
                    (start * victim.joint(on)).transform_point3(offset).distance(attacker.at(hand));
                let holds = (2 * from..=2 * to).contains(&half);
                assert!(!holds || gap < 0.015, "{names:?} at {frame}: {hand} is off by {gap}");
            }
            for (one, other) in BULK.iter().flat_map(|one| BULK.map(|other| (one, other))) {
                let apart = start.transform_point3(victim.at(other.0)).distance(attacker.at(one.0));
                assert!(apart > one.1 + other.1, "{names:?} at {frame}: {one:?} is in {other:?}");
            }
        }
    }
}

#[test]
fn falls_end_as_get_ups_begin() {
    let asset = built_in("mannequin/stunts").unwrap();
    for (name, before, after) in [
        ("Takedown", "Idle", "Idle"),
        ("TakedownBehind", "Idle", "Idle"),
        ("Finisher", "Guard", "Guard"),
        ("Throw", "Guard", "Guard"),
        ("TakenDown", "Idle", "GetUpBack"),
        ("Thrown", "Idle", "GetUpBack"),
        ("FallBack", "Idle", "GetUpBack"),
        ("TakenDownBehind", "Idle", "GetUpFront"),
        ("Finished", "Idle", "GetUpFront"),
        ("FallFront", "Idle", "GetUpFront"),
        ("GetUpBack", "GetUpBack", "Idle"),
        ("GetUpFront", "GetUpFront", "Idle"),
        ("Dragged", "Dragged", "Dragged"),
    ] {
        let poses = poses(&asset, clip(&asset, name));
        let first = |name| Posed::new(&asset, Some(clip(&asset, name)), 0.0);
        assert!(same(&poses[0], &first(before)), "{name}");
        assert!(same(poses.last().unwrap(), &first(after)), "{name}");
        let joints = poses.iter().flat_map(|pose| &pose.model);
        let lowest = joints.map(|joint| joint.w_axis.y).fold(0.0, f32::min);
        assert!(lowest > -0.02, "{name} goes {lowest} under the floor");
    }
}

#[test]
fn a_get_up_starts_flat_over_its_root_and_has_no_jolt() {
    let asset = built_in("mannequin/stunts").unwrap();
    for name in ["GetUpBack", "GetUpFront"] {
        let poses = poses(&asset, clip(&asset, name));
        assert!(poses[0].at("pelvis").with_y(0.0).length() < 0.005, "{name}");
        assert!(poses[0].model.iter().all(|joint| joint.w_axis.y < 0.35), "{name}");
        assert!(poses.iter().all(|pose| pose.at("root") == Vec3::ZERO), "{name}");
        for joint in ["pelvis", "head", "calf_l", "calf_r", "foot_l", "foot_r", "hand_l", "hand_r"]
        {
            // At 60 frames a second, a jolt is half of that between keys.
            let jolt = |at: &[Posed]| {
                (at[0].at(joint) - 2.0 * at[1].at(joint) + at[2].at(joint)).length() / 2.0
            };
            let worst = poses.windows(3).map(jolt).fold(0.0, f32::max);
            assert!(worst < 0.025, "{name}: {joint} jolts by {worst}");
        }
    }
}
