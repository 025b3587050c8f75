//! The clips that lead from one to another: how they meet their neighbours, and what the limbs do
//! on the way.

use glam::{Mat4, Vec3};

use super::{MM, Posed, clip, frames, lowest, mannequin, quarters};
use crate::{Asset, Clip};

/// Each clip, its frames, and the clips whose first frames it starts and ends in.
const CLIPS: &[(&str, usize, &str, &str)] = &[
    ("Idle", 120, "Idle", "Idle"),
    ("Walk", 32, "Walk", "Walk"),
    ("Run", 22, "Run", "Run"),
    ("Aim", 90, "Aim", "Aim"),
    ("Flinch", 18, "Flinch", "Flinch"),
    ("Jump", 20, "Idle", "Fall"),
    ("Fall", 30, "Fall", "Fall"),
    ("Land", 24, "Fall", "Idle"),
    ("Reload", 54, "Aim", "Aim"),
    ("WalkBack", 32, "WalkBack", "WalkBack"),
    ("RunBack", 22, "RunBack", "RunBack"),
    ("WalkStart", 34, "Idle", "Walk"),
    ("WalkStop", 46, "Walk", "Idle"),
    ("WalkPivot", 66, "Walk", "WalkBack"),
    ("RunStart", 32, "Idle", "Run"),
    ("RunStop", 54, "Run", "Idle"),
    ("RunPivot", 45, "Run", "RunBack"),
    ("LandHard", 24, "Fall", "Idle"),
    ("Clap", 15, "Clap", "Clap"),
    ("Strum", 30, "Strum", "Strum"),
];

/// Those that travel.
pub const ROUTES: &[(&str, usize, &str, &str)] = CLIPS.split_at(17).0.split_at(11).1;

pub fn poses<'a>(asset: &'a Asset, clip: &Clip) -> Vec<Posed<'a>> {
    (0..=frames(clip)).map(|frame| Posed::new(asset, Some(clip), frame as f32)).collect()
}

/// Whether two poses are the same, wherever their roots are.
pub fn same(one: &Posed, other: &Posed) -> bool {
    let carry = one.joint("root") * other.joint("root").inverse();
    one.model.iter().zip(&other.model).all(|(a, b)| a.abs_diff_eq(carry * *b, 1e-5))
}

/// Where a foot's heel and the tip of its toes are.
pub fn sole(pose: &Posed, side: char) -> [Vec3; 2] {
    let heel = pose.joint(&format!("foot_{side}")).transform_point3(Vec3::new(0.0, -0.08, -0.052));
    [heel, pose.at(&format!("ball_end_{side}"))]
}

/// From key to key, a foot on the floor keeps its heel or its toe tip exactly still. Between keys,
/// no vertex sinks by 4 mm, or slips by as much while it touches.
pub fn assert_no_slide(asset: &Asset, clip: &Clip) {
    let poses = quarters(asset, clip);
    for (side, out) in [('l', 1.0), ('r', -1.0)] {
        let feet: Vec<_> = poses.iter().map(|pose| pose.foot(out)).collect();
        let ends = |key: usize| sole(&poses[4 * key], side);
        let down = |key: usize| ends(key).iter().any(|end| end.y < 0.1 * MM);
        let mut landed = vec![None; feet[0].len()];
        for (step, foot) in feet.iter().enumerate() {
            let (height, keys) = (lowest(foot), [step / 4, step.div_ceil(4)]);
            let place = format!("{} {side} at {}", clip.name, step as f32 / 4.0);
            assert!(height > -4.0 * MM, "{place}: {height} under the floor");
            let planted = keys.into_iter().all(down);
            let [before, after] = keys.map(ends);
            let moved = before[0].distance(after[0]).min(before[1].distance(after[1]));
            assert!(!planted || moved < 0.01 * MM, "{place}: moves by {moved}");
            for (point, landed) in foot.iter().zip(&mut landed) {
                if !planted || point.y > height + 0.1 * MM {
                    *landed = None;
                } else {
                    let point = point.with_y(0.0);
                    let slip = landed.get_or_insert(point).distance(point);
                    assert!(slip < 4.0 * MM, "{place}: slips by {slip}");
                }
            }
        }
    }
}

/// A limb that was asked to reach too far is straight.
pub fn assert_reaches(asset: &Asset, clip: &Clip) {
    for (frame, pose) in poses(asset, clip).iter().enumerate() {
        for side in ['l', 'r'] {
            let [shoulder, elbow, wrist] =
                ["upperarm", "lowerarm", "hand"].map(|name| pose.at(&format!("{name}_{side}")));
            let elbow = (elbow - shoulder).angle_between(wrist - elbow).to_degrees();
            let (knee, name) = (pose.knee(side), &clip.name);
            assert!((5.0..120.0).contains(&knee), "{name} at {frame}: knee {side} is {knee}");
            assert!((5.0..145.0).contains(&elbow), "{name} at {frame}: elbow {side} is {elbow}");
        }
    }
}

#[test]
fn clips_have_their_documented_lengths_and_meet_their_neighbours() {
    let asset = mannequin();
    assert_eq!(asset.clips.len(), CLIPS.len());
    for (made, &(name, length, before, after)) in asset.clips.iter().zip(CLIPS) {
        assert_eq!((made.name.as_str(), frames(made)), (name, length));
        let poses = poses(&asset, made);
        let first = |name| Posed::new(&asset, Some(clip(&asset, name)), 0.0);
        assert!(same(&poses[0], &first(before)), "{name} from {before}");
        assert!(same(&poses[length], &first(after)), "{name} into {after}");
        let still = poses.iter().all(|pose| pose.joint("root") == Mat4::IDENTITY);
        assert_eq!(still, ROUTES.iter().all(|route| route.0 != name), "{name}");
    }
}

#[test]
fn every_limb_reaches() {
    let asset = mannequin();
    asset.clips.iter().for_each(|clip| assert_reaches(&asset, clip));
}

#[test]
fn a_jump_leaves_the_floor_and_a_landing_meets_it_without_sliding() {
    let asset = mannequin();
    for (name, down) in [("Jump", 0..10), ("Fall", 0..0), ("Land", 3..25)] {
        let clip = clip(&asset, name);
        assert_no_slide(&asset, clip);
        for (frame, pose) in poses(&asset, clip).iter().enumerate() {
            let touches = [1.0, -1.0].map(|out| lowest(&pose.foot(out)) < MM);
            assert_eq!(touches, [down.contains(&frame); 2], "{name} at {frame}");
        }
    }
}

#[test]
fn a_reload_takes_the_left_hand_to_the_belt_and_then_to_the_grip() {
    let asset = mannequin();
    let poses = poses(&asset, clip(&asset, "Reload"));
    let belt = poses[19].at("pelvis") + Vec3::X * 0.17;
    assert!(poses[19].at("middle_01_l").distance(belt) < 0.1);
    assert!(poses[37].at("middle_01_l").distance(poses[37].at("pinky_01_r")) < 0.08);
    assert!(poses.iter().all(|pose| pose.joint("calf_l") == poses[0].joint("calf_l")));
}
