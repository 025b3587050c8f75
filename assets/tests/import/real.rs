//! FBX files from Maya, 3ds Max and Blender, against the meshes that those tools show, and real
//! glTF files with morphs or compression.

use std::fs;
use std::path::PathBuf;

use fastrand::Rng;
use glam::{Mat4, Vec3};
use posec_assets::{Asset, Clip, DEFAULT_SIZE_LIMIT, DiskLoader, import};

use crate::damage::mutate;
use crate::support::{curve, exercise, gap, load, position, skinned};

fn data(file: &str) -> PathBuf {
    PathBuf::from(std::env::var_os("POSEC_TEST_DATA").expect("POSEC_TEST_DATA is set")).join(file)
}

fn open(file: &str) -> Asset {
    import(&DiskLoader::new(), &data(file), DEFAULT_SIZE_LIMIT).unwrap()
}

/// The longest side of the box around the points.
fn size(points: &[Vec3]) -> f32 {
    let widen = |(low, high): (Vec3, Vec3), point: &Vec3| (low.min(*point), high.max(*point));
    let (low, high) = points.iter().fold((Vec3::MAX, Vec3::MIN), widen);
    (high - low).max_element()
}

fn obj_vertices(name: &str) -> Vec<Vec3> {
    let bytes = fs::read(data(&format!("conformance/fbx/{name}.obj"))).unwrap();
    let text = String::from_utf8_lossy(&bytes);
    let point = |line: &str| {
        Vec3::from_slice(&Vec::from_iter(line.split_whitespace().map(|x| x.parse().unwrap())))
    };
    text.lines().filter_map(|line| line.strip_prefix("v ")).map(point).collect()
}

/// The end of a reference's name, its clip, and its frame counted from the start of that take.
type Reference = (&'static str, usize, f32);

const SAUSAGE: &[Reference] = &[
    ("_wiggle_10", 0, 9.0),
    ("_wiggle_18", 0, 17.0),
    ("_spin_7", 1, 7.0),
    ("_spin_15", 1, 15.0),
    ("_deform_8", 2, 8.0),
    ("_deform_15", 2, 15.0),
];

/// The two halves of a file's name, its frames a second, and the metres in a unit of its references.
const FILES: [(&str, &str, f32, f32, &[Reference]); 9] = [
    (
        "blender_279_sausage",
        "7400_binary",
        24.0,
        1.0,
        &[("_base_0", 0, 0.0), ("_spin_15", 1, 15.0), ("_wiggle_20", 2, 20.0)],
    ),
    (
        "blender440_shape_weight_anim",
        "7400_binary",
        24.0,
        1.0,
        &[("_5", 0, 5.0), ("_15", 0, 15.0), ("_25", 0, 25.0)],
    ),
    ("maya_game_sausage", "7500_binary_combined", 24.0, 0.01, SAUSAGE),
    ("maya_game_sausage", "6100_ascii_combined", 24.0, 0.01, SAUSAGE),
    (
        "maya_transformed_skin",
        "7700_ascii",
        24.0,
        0.01,
        &[("_0", 0, 0.0), ("_4", 0, 4.0), ("_8", 0, 8.0)],
    ),
    (
        "maya_pivot_offset",
        "7700_ascii",
        24.0,
        0.01,
        &[("", 0, 0.0), ("_8", 0, 7.0), ("_12", 0, 11.0)],
    ),
    ("maya_advanced_skinned_pivot", "7700_binary", 24.0, 0.01, &[("", 0, 0.0)]),
    ("max_transformed_skin", "7500_binary", 30.0, 0.01, &[("_5", 0, 5.0), ("_15", 0, 15.0)]),
    ("maya_kenney_character", "7700_binary", 24.0, 0.01, &[("_4", 0, 4.0), ("_9", 0, 9.0)]),
];

/// Maya moves a skin again by its own node, which here was bound 4 cm along X. We only warn of that.
fn carry_as_maya_does(points: &mut [Vec3], asset: &Asset, clip: &Clip, time: f32) {
    assert!(asset.warnings[0].contains("follows only its bones"), "{:?}", asset.warnings);
    let model = asset.skeleton.model_matrices(&clip.sample(&asset.skeleton, time));
    let node = Mat4::from_cols_array_2d(&model[asset.skeleton.find("pCube1").unwrap().index()]);
    points.iter_mut().for_each(|point| *point = node.transform_point3(*point - Vec3::X * 0.04));
}

#[test]
#[ignore = "needs POSEC_TEST_DATA"]
fn each_fbx_file_skinned_matches_its_references() {
    let mut failures = Vec::new();
    for (stem, version, fps, unit, references) in FILES {
        let asset = open(&format!("conformance/fbx/{stem}_{version}.fbx"));
        for &(suffix, clip, frame) in references {
            // 3ds Max writes its references with Z up.
            let upright =
                |p: Vec3| if stem.starts_with("max") { Vec3::new(p.x, p.z, -p.y) } else { p };
            let convert = |point: Vec3| upright(point) * unit;
            let expected =
                Vec::from_iter(obj_vertices(&format!("{stem}{suffix}")).into_iter().map(convert));
            let (clip, time) = (&asset.clips[clip], frame / fps);
            let mut actual = skinned(&asset, clip, time);
            if stem == "maya_transformed_skin" {
                carry_as_maya_does(&mut actual, &asset, clip, time);
            }
            let error = gap(&actual, &expected) / size(&expected);
            println!("{stem}_{version}, {suffix}: {:.5}%", error * 100.0);
            // In one file, Maya left out weights below 0.001 that its reference still has.
            let allowed = if stem == "maya_advanced_skinned_pivot" { 1e-3 } else { 1e-4 };
            failures.extend((error > allowed).then_some((stem, suffix)));
        }
    }
    assert_eq!(failures, []);
}

/// Its keys fall by 2 cm each: two cubic or linear spans, then steps to either side.
#[test]
#[ignore = "needs POSEC_TEST_DATA"]
fn fbx_keys_are_interpolated_as_each_says() {
    let asset = open("conformance/fbx/maya_anim_interpolation_7700_ascii.fbx");
    for (frame, x) in
        [(8.0, -2.0), (12.5, -3.125), (19.9, -4.0), (20.1, -8.0), (27.9, -8.0), (30.0, -11.0)]
    {
        let actual = position(&asset, 0, frame / 24.0, "pCube1").x * 100.0;
        assert!((actual - x).abs() < 1e-3, "{actual} at frame {frame}");
    }
}

#[test]
#[ignore = "needs POSEC_TEST_DATA"]
fn a_damaged_fbx_file_causes_no_panic_and_a_cut_one_is_refused() {
    let mut rng = Rng::with_seed(5);
    for (stem, version, ..) in &FILES[..8] {
        let whole = fs::read(data(&format!("conformance/fbx/{stem}_{version}.fbx"))).unwrap();
        for _ in 0..60 {
            let mut bytes = whole.clone();
            match version.contains("binary") {
                true => bytes[rng.usize(..whole.len())] = rng.u8(..),
                false => mutate(&mut bytes, &mut rng),
            }
            load("a.fbx", bytes).iter().for_each(exercise);
            // The last bytes are a footer that says nothing.
            let cut = load("a.fbx", &whole[..rng.usize(30..whole.len() - 300)]);
            assert_eq!(cut.map(drop), Err("the file is truncated".to_owned()), "{stem}");
        }
    }
}

#[test]
#[ignore = "needs POSEC_TEST_DATA"]
fn a_compressed_fox_runs_as_its_original() {
    let running = |file| {
        let asset = open(file);
        skinned(&asset, asset.clip("Run").unwrap(), 0.5)
    };
    let original = running("characters/Fox.glb");
    for file in ["conformance/gltf/Fox_quantized.glb", "conformance/gltf/Fox_meshopt.glb"] {
        let error = gap(&running(file), &original) / size(&original);
        assert!(error < 2e-3, "{file}: {error}");
    }
}

#[test]
#[ignore = "needs POSEC_TEST_DATA"]
fn real_morphs_are_named_and_driven() {
    let robot = open("characters/RobotExpressive.glb");
    let head = robot.meshes.iter().find(|mesh| !mesh.morphs.is_empty()).unwrap();
    assert_eq!(
        Vec::from_iter(head.morphs.iter().map(|it| &*it.name)),
        ["Angry", "Surprised", "Sad"]
    );
    assert_eq!(curve(robot.clip("Idle").unwrap(), "Sad", 0.0), 0.0);

    // "Individuals" raises each of its eight morphs in turn, alone.
    let asset = open("conformance/gltf/MorphStressTest.gltf");
    let curves = &asset.clip("Individuals").unwrap().curves;
    let peaks = curves.iter().map(|curve| {
        let keys = curve.keys.times.iter().map(|&time| (curve.keys.sample(time)[0], time));
        keys.max_by(|a, b| a.0.total_cmp(&b.0)).unwrap()
    });
    let peaks = Vec::from_iter(peaks);
    assert_eq!(peaks.len(), 8);
    assert!(peaks.iter().all(|peak| peak.0 > 0.99) && peaks.is_sorted_by(|a, b| a.1 < b.1));
}
