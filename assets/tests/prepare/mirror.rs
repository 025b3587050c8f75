//! Mirrored clips, against reflected model matrices.

use glam::{DMat4, DVec3, Quat};
use posec_assets::mannequin::mannequin;
use posec_assets::{
    Asset, Clip, Edit, Interpolation, Joint, Keys, Root, Track, mirrored_name, prepare,
};
use posec_kernels::{JointId, Transform};

use crate::rig::{arc, assert_near, carried, edit, find, model, rolled};

fn mirrored(asset: &Asset, clip: &Clip) -> Clip {
    prepare(asset, clip, &Edit { mirror: true, ..Edit::default() }).unwrap().clip.into_owned()
}

/// Checks that each joint takes its skin to the reflection of where its twin took its own, and
/// that a second mirror undoes the first.
#[track_caller]
fn assert_reflects(asset: &Asset, clip: &Clip, twin: impl Fn(JointId) -> JointId) {
    let flip = DMat4::from_scale(DVec3::new(-1.0, 1.0, 1.0));
    let rest = model(asset, &Clip { tracks: Vec::new(), ..clip.clone() }, 0.0);
    let once = mirrored(asset, clip);
    let twice = mirrored(asset, &once);
    for time in [0.0, 0.21, 0.55] {
        let [old, new, back] = [clip, &once, &twice].map(|clip| model(asset, clip, time));
        for id in asset.skeleton.ids() {
            let (own, twin) = (id.index(), twin(id).index());
            let expected = flip * old[twin] * rest[twin].inverse() * flip * rest[own];
            assert!(
                new[own].abs_diff_eq(expected, 1e-4),
                "{} at {time} s",
                asset.skeleton.joints[own].name
            );
            assert!(back[own].abs_diff_eq(old[own], 1e-4));
        }
    }
}

fn by_name(asset: &Asset) -> impl Fn(JointId) -> JointId {
    |id| find(asset, &mirrored_name(&asset.skeleton.joints[id.index()].name))
}

#[test]
fn a_mirror_reflects_the_skin_for_any_bone_rolls() {
    for asset in [mannequin(), rolled(1, 1.0), rolled(2, 3.0)] {
        for clip in &asset.clips {
            assert_reflects(&asset, clip, by_name(&asset));
        }
        let clip = carried(&asset, "Walk", 1, "root", |time| arc(1.4, 1.0, time));
        assert_reflects(&asset, &clip, by_name(&asset));
        let edit = Edit { mirror: true, ..edit(Root::Remove, false) };
        let travel = prepare(&asset, &clip, &edit).unwrap().travel.unwrap();
        assert_near(travel.between(0.0, 1.0, false), arc(1.4, -1.0, 1.0), 1e-4);
    }
}

#[test]
fn cubic_keys_and_scales_cross_a_side_made_by_negative_scale() {
    let turned = Quat::from_rotation_z(std::f32::consts::FRAC_PI_2).to_array();
    let joint = |name: &str, parent: Option<u16>, position, rotation, scale| Joint {
        name: name.into(),
        parent: parent.map(JointId),
        rest: Transform { position, rotation, scale },
    };
    let mut asset = mannequin();
    let (square, one) = (Transform::IDENTITY.rotation, [1.0; 3]);
    asset.skeleton.joints = vec![
        joint("body", None, [0.0, 1.0, 0.0], square, one),
        joint("arm.L", Some(0), [1.0, 0.0, 0.0], square, [2.0; 3]),
        joint("hand.L", Some(1), [1.0, 0.0, 0.5], turned, one),
        joint("arm.R", Some(0), [-1.0, 0.0, 0.0], square, [-1.0, 1.0, 1.0]),
        joint("hand.R", Some(3), [2.0, 0.0, 1.0], square, one),
    ];
    fn cubic<const N: usize>(rng: &mut fastrand::Rng) -> Option<Keys<N>> {
        let values = (0..6).map(|_| [(); N].map(|()| 0.2 + rng.f32())).collect();
        Some(Keys { interpolation: Interpolation::Cubic, times: vec![0.0, 1.0], values })
    }
    let rng = &mut fastrand::Rng::with_seed(5);
    let track =
        |joint| Track { joint, position: cubic(rng), rotation: cubic(rng), scale: cubic(rng) };
    let clip = Clip {
        name: "flail".into(),
        duration: 1.0,
        tracks: asset.skeleton.ids().map(track).collect(),
        curves: Vec::new(),
    };
    assert_reflects(&asset, &clip, by_name(&asset));
}

#[test]
fn twins_are_found_under_odd_names() {
    let original = mannequin();
    let styles: [fn(usize, &str, &str) -> String; 3] = [
        |index, stem, side| format!("b_{stem}_{side}_0{index}"),
        |_, stem, side| format!("{side}{stem}"),
        |index, stem, side| {
            if stem == "calf" { format!("node_{index}") } else { format!("{stem}.{side}") }
        },
    ];
    for (number, style) in styles.iter().enumerate() {
        let mut asset = original.clone();
        for (index, joint) in asset.skeleton.joints.iter_mut().enumerate() {
            if let Some((stem, side @ ("l" | "r"))) = joint.name.rsplit_once('_') {
                joint.name = style(index, stem, side);
            }
        }
        println!("style {number}");
        assert_reflects(&asset, asset.clip("Walk").unwrap(), by_name(&original));
    }
}

#[test]
fn what_only_one_hand_holds_keeps_its_keys() {
    let mut asset = rolled(1, 1.0);
    let sword = JointId(asset.skeleton.joints.len() as u16);
    let parent = Some(find(&asset, "hand_r"));
    asset.skeleton.joints.push(Joint { name: "sword".into(), parent, rest: Transform::IDENTITY });
    let mut clip = asset.clip("Aim").unwrap().clone();
    clip.tracks
        .push(Track { position: Some(Keys::constant([0.1, 0.2, 0.3])), ..Track::new(sword) });
    assert_eq!(
        mirrored(&asset, &clip).sample(&asset.skeleton, 0.0)[sword.index()].position,
        [0.1, 0.2, 0.3]
    );
}

#[test]
fn without_a_skin_the_bones_settle_what_a_lopsided_clip_does_not() {
    let original = mannequin();
    let mut posed = Asset { meshes: Vec::new(), ..original.clone() };
    let bend = |name, angle| (find(&original, name).index(), Quat::from_rotation_x(angle));
    for (joint, bend) in [bend("thigh_l", -0.65), bend("upperarm_r", 0.7)] {
        posed.skeleton.joints[joint].rest.rotation = bend.to_array();
    }
    let still = Clip { name: "rest".into(), duration: 1.0, tracks: Vec::new(), curves: Vec::new() };
    posed.clips = vec![still.clone()];
    let flip = DMat4::from_scale(DVec3::new(-1.0, 1.0, 1.0));
    let (old, new) = (model(&posed, &still, 0.0), model(&posed, &mirrored(&posed, &still), 0.0));
    for id in posed.skeleton.ids() {
        let expected = flip * old[by_name(&posed)(id).index()] * flip;
        assert!(new[id.index()].abs_diff_eq(expected, 1e-4), "{id:?}");
    }
}

#[test]
fn a_rest_pose_caught_in_mid_stride_gives_way_to_the_bind_pose() {
    let original = mannequin();
    let mut posed = original.clone();
    let stride = original.clip("Run").unwrap().sample(&original.skeleton, 0.0);
    posed.skeleton.joints.iter_mut().zip(stride).for_each(|(joint, local)| joint.rest = local);
    let still = Clip { name: "rest".into(), duration: 1.0, tracks: Vec::new(), curves: Vec::new() };
    let found = model(&posed, &mirrored(&posed, &still), 0.0);
    let expected = model(&original, &mirrored(&original, original.clip("Run").unwrap()), 0.0);
    assert!(found.iter().zip(expected).all(|(found, expected)| found.abs_diff_eq(expected, 1e-4)));
}
