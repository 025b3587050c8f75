//! The mannequin moves as people do. Its table of captures, in `docs/mannequin.md`, is read from
//! there and checked.

use glam::Vec3;

use super::joins::{poses, sole};
use super::strides::{Curve, Frame, measure};
use super::{MM, Posed, clip, frames, mannequin};
use crate::mannequin::built_in;
use crate::{Asset, Clip};

const JOINTS: &str = "pelvis spine_03 head upperarm_l lowerarm_l hand_l thigh_l calf_l foot_l \
                      ball_l thigh_r foot_r";

/// Each gait that stays in place, and its velocity to the left and forwards.
const GAITS: [(&str, [f32; 2]); 17] = [
    ("Walk", [0.0, 1.4]),
    ("WalkBack", [0.0, -1.0]),
    ("Run", [0.0, 3.5]),
    ("RunBack", [0.0, -2.5]),
    ("WalkLeft", [1.4, 0.0]),
    ("WalkRight", [-1.0, 0.0]),
    ("RunLeft", [3.5, 0.0]),
    ("RunRight", [-2.5, 0.0]),
    ("Stride", [0.0, 1.875]),
    ("GuardStride", [0.0, 1.875]),
    ("Jog", [0.0, 3.75]),
    ("GuardJog", [0.0, 3.75]),
    ("JogTired", [0.0, 3.107]),
    ("Sprint", [0.0, 5.667]),
    ("Sneak", [0.0, 1.0]),
    ("March", [0.0, 1.4]),
    ("Drag", [0.0, -0.6]),
];

/// In metres a frame.
fn velocity([x, z]: [f32; 2]) -> Vec3 {
    Vec3::new(x, 0.0, z) / 30.0
}

/// The numbers in a measure's row: the least and the most of the captured walks, `Walk` and
/// `WalkBack`, and then the same four for runs.
fn documented(measure: &str) -> Vec<f32> {
    let page = concat!(env!("CARGO_MANIFEST_DIR"), "/../docs/mannequin.md");
    let page = std::fs::read_to_string(page).unwrap();
    let row = page.lines().find_map(|line| line.strip_prefix(&format!("| {measure} |")));
    let row = row.unwrap_or_else(|| panic!("no row for {measure}")).replace('−', "-");
    row.split(' ').filter_map(|word| word.parse().ok()).collect()
}

/// Whether a figure, written to one decimal place, is the one that was measured.
fn rounds_to(measured: f32, written: f32) -> bool {
    (measured - written).abs() < 0.06
}

#[test]
fn gaits_are_as_documented_and_within_the_range_of_the_captures() {
    let asset = mannequin();
    for (index, (name, speed)) in GAITS.into_iter().take(4).enumerate() {
        let poses = poses(&asset, clip(&asset, name));
        let cycle = poses.len() - 1;
        let frame = |at: usize| Frame::new(&poses[at % cycle], JOINTS, velocity(speed) * at as f32);
        for (measure, value) in measure(&Vec::from_iter((0..2 * cycle).map(frame))) {
            let row = &documented(measure)[index / 2 * 4..];
            assert!(rounds_to(value, row[2 + index % 2]), "{name}: {measure} is {value}");
            let least = if measure.starts_with("Jolt") { 0.0 } else { row[0] };
            assert!((least..=row[1]).contains(&value), "{name}: {measure} is {value}");
        }
    }
}

#[cfg(feature = "bvh")]
#[test]
#[ignore = "needs POSEC_TEST_DATA"]
fn the_captures_are_as_documented() {
    use crate::{DEFAULT_SIZE_LIMIT, DiskLoader, import};

    let walks = "accad/Male1_B3_Walk accad/Male1_B1_StandToWalk accad/Male1_B6_WalkBackwards \
                 accad_more/Male1_B4_StandToWalkBack cmu/02_01 cmu/07_01 cmu/07_04 cmu/08_01 \
                 cmu/08_04 cmu/16_11 100style/Rushed_FW";
    let runs = "accad/Male1_C03_Run accad/Male1_C05_WalkToRun accad/Male1_C07_RunBack \
                accad_more/Male1_C06_StandToRunBack cmu/02_03 cmu/09_01 cmu/09_02 cmu/09_05";
    let measured = |take: &str| {
        let joints = if take.starts_with("100style") {
            "Hips Chest4 Head LeftShoulder LeftElbow LeftWrist LeftHip LeftKnee LeftAnkle LeftToe \
             RightHip RightAnkle"
        } else {
            "Hips Spine1 Head LeftArm LeftForeArm LeftHand LeftUpLeg LeftLeg LeftFoot LeftToeBase \
             RightUpLeg RightFoot"
        };
        let folder = std::env::var("POSEC_TEST_DATA").expect("POSEC_TEST_DATA is set");
        let file = format!("{folder}/mocap/{take}.bvh");
        let asset = import(&DiskLoader::new(), file.as_ref(), DEFAULT_SIZE_LIMIT).unwrap();
        let clip = &asset.clips[0];
        let rotations = clip.tracks.iter().filter_map(|track| track.rotation.as_ref());
        let keys = rotations.map(|keys| keys.values.len()).max().unwrap();
        let every = (keys as f32 / clip.duration / 30.0).round() as usize;
        // The first key of some is a T-pose.
        let poses = (0..keys).step_by(every).skip(1);
        let poses = poses.map(|key| Posed::new(&asset, Some(clip), key as f32));
        measure(&Vec::from_iter(poses.map(|pose| Frame::new(&pose, joints, Vec3::ZERO))))
    };
    for (column, takes) in [(0, walks), (4, runs)] {
        let takes: Vec<_> = takes.split(' ').map(measured).collect();
        for (row, (measure, _)) in takes[0].iter().enumerate() {
            let values = || takes.iter().map(|take| take[row].1);
            let (least, most) = (values().fold(f32::MAX, f32::min), values().fold(0.0, f32::max));
            let row = &documented(measure)[column..];
            let right = rounds_to(least, row[0]) && rounds_to(most, row[1]);
            assert!(right, "{measure} is {least} to {most}");
        }
    }
}

#[test]
fn a_hand_follows_through_after_its_elbow() {
    let asset = mannequin();
    for (name, _) in &GAITS[..4] {
        let poses = poses(&asset, clip(&asset, name));
        // How far forward a joint of the left arm is bent.
        let bent = |parent: &str, joint: &str| {
            let ahead = |pose: &Posed| (pose.joint(parent).inverse() * pose.joint(joint)).x_axis.z;
            Curve::new(poses.iter().map(|pose| ahead(pose).asin()))
        };
        let chest = |pose: &Posed| pose.joint("spine_03").inverse() * pose.joint("lowerarm_l");
        let upper = Curve::new(poses.iter().map(|pose| chest(pose).w_axis.z));
        let lag = bent("lowerarm_l", "hand_l").lag(&upper);
        assert!((9.0..17.0).contains(&lag), "{name}: {lag}");
    }
}

/// Every clip that takes steps along the floor, with its velocity if it stays in place.
fn stepping(asset: &Asset) -> impl Iterator<Item = (&Clip, Option<Vec3>)> {
    asset.clips.iter().filter_map(|clip| {
        let gait = GAITS.iter().find(|gait| gait.0 == clip.name).map(|gait| velocity(gait.1));
        let kinds = ["Start", "Stop", "Pivot", "Arc", "Turn"];
        (gait.is_some() || kinds.iter().any(|kind| clip.name.contains(kind)))
            .then_some((clip, gait))
    })
}

fn walks(clip: &Clip) -> bool {
    ["Walk", "Turn", "Stride", "Sneak", "March", "Drag"].iter().any(|kind| clip.name.contains(kind))
}

#[test]
fn a_swinging_foot_clears_the_floor_and_leaves_and_meets_it_gently() {
    let asset = built_in("mannequin/stunts").unwrap();
    for (clip, in_place) in stepping(&asset) {
        let (poses, cycle, name) = (poses(&asset, clip), frames(clip), &clip.name);
        let length = if in_place.is_some() { 2 * cycle } else { cycle };
        for side in ['l', 'r'] {
            let pose = |at: usize| &poses[if at > cycle { at - cycle } else { at }];
            let ends =
                |at| sole(pose(at), side).map(|end| end + in_place.unwrap_or_default() * at as f32);
            let height = |at| ends(at)[0].y.min(ends(at)[1].y);
            let moved = |at| {
                ends(at)[0].distance(ends(at + 1)[0]).min(ends(at)[1].distance(ends(at + 1)[1]))
            };
            let down: Vec<_> = (0..=length).filter(|&at| height(at) < 0.1 * MM).collect();
            for swing in down.windows(2).filter(|pair| pair[1] > pair[0] + 1) {
                let (lift, land) = (swing[0], swing[1]);
                let quarter = (land - lift).div_ceil(4);
                for at in lift + quarter..=land - quarter {
                    assert!(height(at) > 0.02, "{name} {side} at {at}: {}", height(at));
                    let toes = pose(at).joint(&format!("ball_end_{side}"));
                    let longer = toes.transform_point3(Vec3::Z * 0.04).y;
                    assert!(longer > 0.005, "{name} {side} at {at}: a longer toe is at {longer}");
                }
                // In metres a frame. A run drops onto its foot, and the faster the harder.
                let pace = in_place.unwrap_or_default().length();
                let most = if walks(clip) { 0.04 } else { (0.55 * pace).max(0.08) };
                for at in [lift, land - 1] {
                    assert!(moved(at) < most, "{name} {side} at {at}: moves by {}", moved(at));
                }
            }
        }
    }
}

#[test]
fn no_knee_locks_or_jolts_more_than_in_the_captures() {
    let asset = built_in("mannequin/stunts").unwrap();
    let row = documented("Jolt of the knee's bend, °");
    for (clip, _) in stepping(&asset) {
        let name = &clip.name;
        let limit = if walks(clip) { row[1] } else { row[5] };
        for side in ['l', 'r'] {
            let knees: Vec<_> = poses(&asset, clip).iter().map(|pose| pose.knee(side)).collect();
            assert!(knees.iter().all(|&knee| knee > 7.0), "{name}: {knees:?}");
            let jolts = knees.windows(3).map(|k| (k[0] - 2.0 * k[1] + k[2]).abs() / 2.0);
            assert!(jolts.fold(0.0, f32::max) < limit, "{name}: {knees:?}");
        }
    }
}

#[test]
fn a_start_leans_in_and_a_stop_follows_through_and_settles() {
    let asset = mannequin();
    // The pitch of the line from the hips to the neck, from where it is when standing.
    let leans = |name: &str| -> Vec<f32> {
        let lean = |pose: &Posed| {
            let trunk = pose.at("neck_01") - pose.at("thigh_l").midpoint(pose.at("thigh_r"));
            trunk.z.atan2(trunk.y).to_degrees()
        };
        let standing = lean(&Posed::new(&asset, Some(clip(&asset, "Idle")), 0.0));
        poses(&asset, clip(&asset, name)).iter().map(|pose| lean(pose) - standing).collect()
    };
    let most = |leans: &[f32]| leans.iter().copied().fold(f32::MIN, f32::max);
    let least = |leans: &[f32]| leans.iter().copied().fold(f32::MAX, f32::min);
    for (name, written) in [("WalkStart", 7.0), ("RunStart", 28.0)] {
        assert_eq!(most(&leans(name)).round(), written, "{name}");
    }
    for (name, back, through) in [("WalkStop", -3.0, 3.0), ("RunStop", -9.0, 4.0)] {
        let leans = leans(name);
        let (braking, resting) = leans.split_at(26);
        assert_eq!((least(braking).round(), most(resting).round()), (back, through), "{name}");
        assert!(leans[leans.len() - 5..].iter().all(|lean| lean.abs() < 0.7), "{name}");
    }
}
