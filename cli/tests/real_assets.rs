//! `posec pose` and the packer on real glTF and BVH files, against poses computed by three.js.

use std::path::PathBuf;
use std::process::Command;

use glam::Vec3;
use posec_assets::{Asset, DEFAULT_SIZE_LIMIT, DiskLoader, Options, import, needs_scale, pack};
use posec_kernels::Timing;
use serde::Deserialize;
use serde_json::Value;

/// As shares of a pose's size.
const RAW_TOLERANCE: f32 = 1e-4;
const PACKED_TOLERANCE: f32 = 2e-3;

#[derive(Deserialize)]
struct Sample {
    file: String,
    clip: usize,
    time: f64,
    joints: Vec<(Option<String>, f32, f32, f32)>,
}

fn data(file: &str) -> PathBuf {
    PathBuf::from(std::env::var_os("POSEC_TEST_DATA").expect("POSEC_TEST_DATA is set")).join(file)
}

fn samples() -> Vec<Sample> {
    let read = |file| std::fs::read_to_string(data(file)).unwrap();
    let lines = read("expected/gltf.jsonl") + &read("expected/bvh.jsonl");
    let samples: Vec<Sample> =
        lines.lines().map(|line| serde_json::from_str(line).unwrap()).collect();
    assert!(samples.len() > 150);
    samples
}

fn load(file: &str) -> Asset {
    import(&DiskLoader::new(), &data(file), DEFAULT_SIZE_LIMIT).unwrap()
}

/// The longest side of the box around the points, or one unit if they coincide.
fn size(points: impl Iterator<Item = Vec3>) -> f32 {
    let (low, high) =
        points.fold((Vec3::MAX, Vec3::MIN), |(low, high), p| (low.min(p), high.max(p)));
    if high == low { 1.0 } else { (high - low).max_element() }
}

fn compare_with_three_js(flags: &[&str], tolerance: f32) {
    let mut worst = (0.0, String::new());
    for Sample { file, clip, time, joints } in samples() {
        let output = Command::new(env!("CARGO_BIN_EXE_posec"))
            .args(["pose", "--json", "--clip", &clip.to_string(), "--time", &time.to_string()])
            .arg(data(&file))
            .args(flags)
            .output()
            .unwrap();
        assert!(output.status.success(), "{}", String::from_utf8_lossy(&output.stderr));
        let report: Value = serde_json::from_slice(&output.stdout).unwrap();
        let bones = report["bones"].as_object().unwrap();
        let at = |bone: &Value| Vec3::from(<[f32; 3]>::deserialize(&bone["position"]).unwrap());

        let size = size(joints.iter().map(|&(_, x, y, z)| Vec3::new(x, y, z)));
        for (name, x, y, z) in joints {
            let off = |bone| at(bone).distance(Vec3::new(x, y, z)) / size;
            let error = match &name {
                Some(name) => off(&bones[name]),
                None => bones.values().map(off).fold(f32::MAX, f32::min),
            };
            if error > worst.0 {
                worst = (error, format!("{file}, clip {clip} at {time} s, {name:?}"));
            }
        }
    }
    println!("worst with {flags:?}: {:.5}% in {}", worst.0 * 100.0, worst.1);
    assert!(worst.0 < tolerance, "{worst:?}");
}

#[test]
#[ignore = "needs POSEC_TEST_DATA"]
fn raw_poses_match_three_js() {
    compare_with_three_js(&["--raw"], RAW_TOLERANCE);
}

#[test]
#[ignore = "needs POSEC_TEST_DATA"]
fn packed_poses_match_three_js() {
    compare_with_three_js(&[], PACKED_TOLERANCE);
}

#[test]
#[ignore = "needs POSEC_TEST_DATA"]
fn the_benchmark_clips_pack_on_their_grid_and_without_scale() {
    let asset = load("characters/mesh2motion_human_addon.glb");
    let names = ["Dance Body Roll", "Dance Reach Hip", "Run Anime", "Greeting", "Reject"];
    let clips = names.map(|name| asset.clip(name).unwrap());
    assert!(!needs_scale(&asset.skeleton, clips));
    let layout = asset.skeleton.layout(false).unwrap();
    for clip in clips {
        let packed = pack(&asset.skeleton, &layout, clip, &Options::default()).unwrap();
        // The first key is at 1/24 s, so there is no frame for time zero.
        let steps = (clip.duration * 24.0).round() as usize - 1;
        // One arm of the run turns 104 degrees in a frame, where nlerp alone strays by 0.7%.
        let added = if clip.name == "Run Anime" { 9 } else { 0 };
        assert_eq!(packed.frames(), steps + added + 1, "{}", clip.name);
        assert_eq!(matches!(packed.timing(), Timing::Uniform { .. }), added == 0, "{}", clip.name);
    }
}

#[test]
#[ignore = "needs POSEC_TEST_DATA"]
fn the_hips_of_real_characters_are_found() {
    for (file, hips) in [
        ("CesiumMan.glb", "node_2"),
        ("Fox.glb", "b_Hip_01"),
        ("RobotExpressive.glb", "Hips"),
        ("kaykit_knight.glb", "hips"),
        ("mesh2motion_fox.glb", "Hips"),
        ("mesh2motion_human_addon.glb", "pelvis"),
        ("quaternius_ual/AnimationLibrary_Godot_Standard.gltf", "DEF-hips"),
    ] {
        let asset = load(&format!("characters/{file}"));
        assert_eq!(asset.skeleton.joints[asset.hips().index()].name, hips, "{file}");
    }
}
