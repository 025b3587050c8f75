//! Travel, footfalls and mirroring on real characters.

use std::path::PathBuf;

use glam::{DVec3, Mat4, Vec3};
use posec_assets::{
    Asset, Clip, DEFAULT_SIZE_LIMIT, DiskLoader, Edit, Root, import, mirrored_name, prepare,
};

const QUATERNIUS: &str = "quaternius_ual/AnimationLibrary_Godot_Standard.gltf";
const KNIGHT: &str = "kaykit_knight.glb";
const HUMAN: &str = "mesh2motion_human_addon.glb";
const BIG_FOX: &str = "mesh2motion_fox.glb";
const ROBOT: &str = "RobotExpressive.glb";

fn load(file: &str) -> Asset {
    let folder =
        PathBuf::from(std::env::var_os("POSEC_TEST_DATA").expect("POSEC_TEST_DATA is set"));
    import(&DiskLoader::new(), &folder.join("characters").join(file), DEFAULT_SIZE_LIMIT).unwrap()
}

fn positions(asset: &Asset, clip: &Clip, time: f32) -> Vec<Vec3> {
    let matrices = asset.skeleton.model_matrices(&clip.sample(&asset.skeleton, time));
    matrices.iter().map(|matrix| Mat4::from_cols_array_2d(matrix).w_axis.truncate()).collect()
}

/// Where the whole of a clip takes the character.
fn shift(asset: &Asset, name: &str, mirror: bool) -> Option<DVec3> {
    let edit = Edit { root: Root::Measure, mirror, ..Edit::default() };
    let travel = prepare(asset, asset.clip(name).unwrap(), &edit).unwrap().travel?;
    Some(travel.between(0.0, f64::MAX, false).position.into())
}

#[test]
#[ignore = "needs POSEC_TEST_DATA"]
fn a_clip_without_its_root_motion_is_its_twin_made_in_place() {
    for (file, moving, still) in [
        (QUATERNIUS, "Roll_RM", "Roll"),
        (QUATERNIUS, "Sword_Attack_RM", "Sword_Attack"),
        (HUMAN, "Crawl RM", "Crawl"),
    ] {
        let asset = load(file);
        let [moving, still] = [moving, still].map(|name| asset.clip(name).unwrap());
        let prepared =
            prepare(&asset, moving, &Edit { root: Root::Remove, ..Edit::default() }).unwrap();
        let root = asset.skeleton.find("root").unwrap().index();
        let mut worst = 0.0_f32;
        for time in (0..=50).map(|step| step as f32 / 50.0 * moving.duration) {
            let [found, twin] = [&prepared.clip, still].map(|clip| positions(&asset, clip, time));
            worst = found.iter().zip(twin).map(|(a, b)| a.distance(b)).fold(worst, f32::max);
            let moved =
                positions(&asset, moving, time)[root] - positions(&asset, moving, 0.0)[root];
            let travel = prepared.travel.as_ref().unwrap().between(0.0, time.into(), false);
            assert!(moved.as_dvec3().distance(travel.position.into()) < 1e-4);
        }
        println!("{}: {worst} m from its twin", moving.name);
        assert!(worst < 2e-3);
    }
}

#[test]
#[ignore = "needs POSEC_TEST_DATA"]
fn clips_go_the_way_that_their_names_say() {
    // In degrees to the left of ahead. The knight's strafes are its run, turned by 60°.
    let knight = [
        ("Walking_A", 0.0),
        ("Running_A", 0.0),
        ("Walking_Backwards", 180.0),
        ("Running_Strafe_Left", 60.0),
        ("Running_Strafe_Right", -60.0),
        ("Dodge_Forward", 0.0),
        ("Dodge_Backward", 180.0),
        ("Dodge_Left", 90.0),
        ("Dodge_Right", -90.0),
    ];
    let gaits = [("Walk", 0.0), ("Run", 0.0)];
    for (file, idle, clips) in [
        (KNIGHT, "Idle", &knight[..]),
        (QUATERNIUS, "Idle_Loop", &[("Crouch_Fwd_Loop", 0.0), ("Sprint_Loop", 0.0), ("Roll", 0.0)]),
        (ROBOT, "Idle", &[("Walking", 0.0), ("Running", 0.0)]),
        (BIG_FOX, "Idle", &gaits),
        ("Fox.glb", "Survey", &gaits),
    ] {
        let asset = load(file);
        assert_eq!(shift(&asset, idle, false), None, "{file}");
        for &(name, degrees) in clips {
            for (mirror, side) in [(false, 1.0), (true, -1.0)] {
                let (sin, cos) = f64::to_radians(degrees * side).sin_cos();
                let found = shift(&asset, name, mirror).unwrap();
                assert!(found.angle_between(DVec3::new(sin, 0.0, cos)) < 0.05, "{name}: {found}");
            }
        }
    }
}

#[test]
#[ignore = "needs POSEC_TEST_DATA"]
fn a_planted_toe_stays_put_at_the_measured_speed() {
    let asset = load(QUATERNIUS);
    let toe = asset.skeleton.find("DEF-toe.L").unwrap().index();
    // The toe is flat on the ground between these frames.
    for (name, from, to) in
        [("Walk_Loop", 4.0, 15.0), ("Walk_Formal_Loop", 4.0, 15.0), ("Sprint_Loop", 1.0, 3.0)]
    {
        let clip = asset.clip(name).unwrap();
        let [from, to] = [from, to].map(|frame: f32| frame / 24.0);
        let speed = (positions(&asset, clip, from)[toe].z - positions(&asset, clip, to)[toe].z)
            / (to - from);
        let found = shift(&asset, name, false).unwrap().z as f32 / clip.duration;
        println!("{name}: {found} m/s, and the toe {speed} m/s");
        assert!((found / speed - 1.0).abs() < 0.05);
    }
    let [rolled, keyed] = ["Roll", "Roll_RM"].map(|name| shift(&asset, name, false).unwrap().z);
    assert!((rolled / keyed - 1.0).abs() < 0.1);
}

#[test]
#[ignore = "needs POSEC_TEST_DATA"]
fn each_foot_lands_once_in_a_stride() {
    let knight = [
        "Walking_A",
        "Walking_B",
        "Walking_Backwards",
        "Running_A",
        "Running_Strafe_Left",
        "Running_Strafe_Right",
    ];
    let quaternius = ["Walk_Loop", "Jog_Fwd_Loop", "Sprint_Loop", "Crouch_Fwd_Loop"];
    let paws = ["Back_Leg_Foot_L", "Back_Leg_Foot_R", "Front_Leg_Foot_L", "Front_Leg_Foot_R"];
    let small_paws = ["b_LeftFoot02_018", "b_RightFoot02_022", "b_LeftHand_011", "b_RightHand_08"];
    for (file, clips, feet) in [
        (KNIGHT, &knight[..], &["foot.l", "foot.r"][..]),
        (QUATERNIUS, &quaternius, &["DEF-foot.L", "DEF-foot.R"]),
        (ROBOT, &["Walking", "Running"], &["Foot.L", "Foot.R"]),
        (BIG_FOX, &["Walk", "Sneak", "Run"], &paws),
        ("Fox.glb", &["Walk", "Run"], &small_paws),
    ] {
        let asset = load(file);
        let feet: Vec<_> = feet.iter().map(|name| asset.skeleton.find(name).unwrap()).collect();
        for clip in clips.iter().map(|name| asset.clip(name).unwrap()) {
            let edit = Edit { loops: true, feet: &feet, ..Edit::default() };
            let plants = prepare(&asset, clip, &edit).unwrap().plants;
            assert!(plants.iter().all(|times| times.len() == 1), "{}: {plants:?}", clip.name);
            if let [left, right] = &plants[..] {
                let apart = (left[0] - right[0]).abs() / clip.duration;
                assert!((apart - 0.5).abs() < 0.1, "{}: {plants:?}", clip.name);
            }
        }
    }
}

#[test]
#[ignore = "needs POSEC_TEST_DATA"]
fn a_mirrored_joint_is_at_its_twins_reflection() {
    for file in [QUATERNIUS, KNIGHT, HUMAN, BIG_FOX, ROBOT, "Fox.glb"] {
        let asset = load(file);
        let stem = |name: &str| {
            name.trim_end_matches(|c: char| file == "Fox.glb" && c.is_ascii_digit()).to_owned()
        };
        let names: Vec<String> =
            asset.skeleton.joints.iter().map(|joint| stem(&joint.name)).collect();
        let twins: Vec<_> = names
            .iter()
            .map(|name| names.iter().position(|other| *other == mirrored_name(name)))
            .collect();
        let apart = |a: &[Vec3], b: &[Vec3]| {
            let gaps = a.iter().zip(&twins).filter_map(|(at, twin)| {
                Some(at.distance(b[(*twin)?] * Vec3::new(-1.0, 1.0, 1.0)))
            });
            gaps.fold(0.0, f32::max)
        };
        let rest = positions(&asset, &Clip { tracks: Vec::new(), ..asset.clips[0].clone() }, 0.0);
        let height = rest.iter().map(|at| at.y).fold(0.0, f32::max);
        let edit = Edit { mirror: true, ..Edit::default() };
        let mut worst = 0.0_f32;
        for clip in &asset.clips {
            let once = prepare(&asset, clip, &edit).unwrap().clip;
            let twice = prepare(&asset, &once, &edit).unwrap().clip;
            for time in [0.0, 0.3, 0.71].map(|share| share * clip.duration) {
                let [old, new, back] =
                    [clip, &once, &twice].map(|clip| positions(&asset, clip, time));
                worst = worst.max(apart(&new, &old));
                assert!(
                    old.iter().zip(back).all(|(a, b)| a.distance(b) < 1e-4 * height),
                    "{}",
                    clip.name
                );
            }
        }
        println!("{file}: {} of its height", worst / height);
        // A mirror is no truer than the skeleton is symmetric, and the robot's is 9% out at rest.
        assert!(worst < height * if file == ROBOT { 0.04 } else { 1e-3 }, "{file}");
    }
}

/// What `posec inspect` finds in one capture, whose unit is so many metres.
fn inspected(file: &str, unit: f64) -> serde_json::Value {
    let folder = PathBuf::from(std::env::var_os("POSEC_TEST_DATA").unwrap()).join("mocap");
    let mut command = std::process::Command::new(env!("CARGO_BIN_EXE_posec"));
    command.args(["inspect", "--json", "--unit", &unit.to_string()]).arg(folder.join(file));
    let report: serde_json::Value =
        serde_json::from_slice(&command.output().unwrap().stdout).unwrap();
    report["clips"][0].clone()
}

#[test]
#[ignore = "needs POSEC_TEST_DATA"]
fn cmu_takes_have_their_listed_speeds_and_their_added_frames_are_flagged() {
    let take = |name| inspected(&format!("cmu/{name}.bvh"), 0.0254 / 0.45);
    for (name, speed) in [
        ("02_01", 1.2),
        ("02_03", 2.6),
        ("07_01", 1.4),
        ("07_04", 0.9),
        ("08_07", 1.7),
        ("09_01", 3.6),
    ] {
        let clip = take(name);
        assert!((clip["speed"].as_f64().unwrap() - speed).abs() < 0.06, "{clip}");
        let first = &clip["flaws"][0];
        assert!(first["kind"] == "jump" && first["time"].as_f64().unwrap() < 0.01, "{clip}");
        // Some foot is down in the last half second, though the floor tilts.
        let spans =
            clip["contacts"].as_object().unwrap().values().flat_map(|it| it.as_array().unwrap());
        let last = spans.map(|span| span[1].as_f64().unwrap()).fold(0.0, f64::max);
        assert!(clip["duration"].as_f64().unwrap() - last < 0.5, "{clip}");
    }
    assert_eq!(take("07_12")["flaws"][0]["message"], "\"Hips\" jumps by 2.420 m in one frame");
    assert_eq!(take("16_11")["flaws"], serde_json::json!([]));
}

#[test]
#[ignore = "needs POSEC_TEST_DATA"]
fn accad_takes_go_and_turn_as_their_names_say() {
    for (name, direction, turn) in [
        ("B3_Walk", 0.0, 0.0),
        ("B6_WalkBackwards", 180.0, 0.0),
        ("B9_WalkToTurnLeft90", 0.0, 90.0),
        ("B14_WalkTurnRight135", 0.0, -135.0),
        ("B22_SideStepLeft", 90.0, 0.0),
        ("C15_RunTurnRight45", 0.0, -45.0),
    ] {
        let clip = inspected(&format!("accad/Male1_{name}.bvh"), 0.01);
        let degrees = |field: &str| clip[field].as_f64().unwrap().to_degrees();
        assert!((degrees("direction") - direction).to_radians().cos() > 0.96, "{clip}");
        assert!((degrees("turn") - turn).abs() < 20.0, "{clip}");
    }
}
