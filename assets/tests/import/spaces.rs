//! The unit, up axis and facing that any asset can be given.

use glam::Vec3;
use posec_assets::{Axis, MemoryLoader, Settings, import_all};

use crate::bvh::WAVE;
use crate::fbx::ARM;
use crate::support::*;

fn axis(text: &str) -> Option<Axis> {
    Some(text.parse().unwrap())
}

#[test]
fn every_pair_of_axes_turns_the_joints_and_the_skin_alike() {
    let axes = [("x", Vec3::X), ("y", Vec3::Y), ("z", Vec3::Z)];
    let axes = axes.map(|(name, along)| [(name.to_owned(), along), (format!("-{name}"), -along)]);
    let import = |settings| load_with("arm.fbx", ARM, settings).unwrap();
    let plain = import(Settings {
        unit: Some(1.0),
        up: axis("y"),
        facing: axis("z"),
        ..Settings::default()
    });
    assert!(position(&plain, 0, 0.0, "Hand").abs_diff_eq(Vec3::new(0.0, 50.0, 100.0), 1e-4));
    for (up_name, up) in axes.as_flattened() {
        for (facing_name, facing) in axes.as_flattened().iter().filter(|it| it.1.dot(*up) == 0.0) {
            let (unit, up_axis) = (Some(0.02), axis(up_name));
            let asset = import(Settings {
                unit,
                up: up_axis,
                facing: axis(facing_name),
                ..Settings::default()
            });
            let turn = |point: Vec3| {
                Vec3::new(point.dot(up.cross(*facing)), point.dot(*up), point.dot(*facing)) * 0.02
            };
            assert_at(&asset, 0, 0.4, "Hand", turn(position(&plain, 0, 0.4, "Hand")).into());
            let expected =
                Vec::from_iter(skinned(&plain, &plain.clips[0], 0.4).into_iter().map(turn));
            assert!(gap(&skinned(&asset, &asset.clips[0], 0.4), &expected) < 1e-5);
        }
    }
}

#[test]
fn z_up_alone_faces_minus_y() {
    let settings = Settings { unit: Some(0.1), up: axis("Z"), ..Settings::default() };
    assert_at(&load_with("wave.bvh", WAVE, settings).unwrap(), 0, 0.5, "hand", [0.0, 0.05, -0.45]);
}

#[test]
fn the_mannequin_can_be_given_a_unit() {
    let hips = |unit| {
        let settings = Settings { unit, ..Settings::default() };
        let asset = import_all(&MemoryLoader::new(), &["std:mannequin"], LIMIT, &settings).unwrap();
        position(&asset, 0, 0.0, &asset.skeleton.joints[asset.hips().index()].name)
    };
    assert_eq!(hips(Some(2.0)), hips(None) * 2.0);
}

#[test]
fn settings_that_make_no_sense_are_refused() {
    let none = Settings::default();
    let error = |settings| load_with("arm.fbx", ARM, settings).map(drop).unwrap_err();
    insta::assert_snapshot!([
        Settings { unit: Some(0.0), ..none },
        Settings { unit: Some(f32::MAX), ..none },
        Settings { up: axis("x"), facing: axis("-x"), ..none },
        Settings { facing: axis("z"), ..none },
        Settings { grid: Some([2, 2]), ..none },
        Settings { fps: Some(30.0), ..none },
    ].map(error).join("\n"), @r#"
    `unit` must be a length above zero
    the rest pose of joint "rig:Shoulder" has a NaN or an infinity
    `up x` and `facing -x` lie along one axis
    `facing z` lies along its up axis, z: give `up` too
    `grid` is for a PNG picture, and this is FBX
    `fps` is for a BVH file, a Live Link Face take or a flipbook, and this is FBX
    "#);
}

#[test]
fn a_body_and_a_face_are_not_one_asset() {
    let loader = MemoryLoader::new().with("a.bvh", WAVE).with("b.csv", crate::live_link::TAKE);
    let error = import_all(&loader, &["a.bvh", "b.csv"], LIMIT, &Settings::default()).unwrap_err();
    let expected = "b.csv: it has only curves, and cannot join a.bvh, which has a skeleton";
    assert_eq!(error.to_string(), expected);
}
