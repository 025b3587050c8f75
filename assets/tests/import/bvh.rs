//! BVH motion capture.

use posec_assets::{MemoryLoader, Settings, import_all};

use crate::support::*;

pub const WAVE: &str = include_str!("samples/wave.bvh");

#[test]
fn channels_compose_in_the_order_declared_and_positions_replace_offsets() {
    let asset = load("wave.bvh", WAVE).unwrap();
    assert_eq!((names(&asset), clip_names(&asset)), (vec!["hips", "arm", "hand"], vec!["wave"]));
    assert_eq!((asset.clips[0].duration, asset.warnings.len()), (1.0, 0));
    assert_at(&asset, 0, 0.0, "hand", [1.0, 2.5, 0.0]);
    // The arm's Y turn takes +X to -Z, and its X turn takes that to +Y.
    assert_at(&asset, 0, 0.5, "hand", [0.0, 4.5, 0.5]);
    // The hips' X turn takes +Y to +Z, and their Z turn takes +X to +Y.
    assert_at(&asset, 0, 1.0, "hand", [0.0, 2.0, 2.5]);
}

#[test]
fn it_reads_the_same_however_it_was_saved() {
    assert_reads_the_same_however_saved("wave.bvh", WAVE);
    let shouted = WAVE.to_uppercase();
    for text in [
        WAVE.to_lowercase(),
        shouted.replace("HIPS", "hips").replace("ARM", "arm").replace("HAND", "hand"),
        WAVE.replace(' ', "\t "),
        WAVE.replace('\t', "").replace("\n{", "{").replace(": ", " :"),
        WAVE.replace('.', ","),
        WAVE.replace(" 90", " +9.0E+01"),
    ] {
        assert_same(&load("wave.bvh", text).unwrap(), &load("wave.bvh", WAVE).unwrap());
    }
}

#[test]
fn a_wrong_frame_count_is_a_warning() {
    for count in ["0", "2", "4000000000000"] {
        let asset =
            load("wave.bvh", edited(WAVE, "Frames: 3", &format!("Frames: {count}"))).unwrap();
        assert_eq!(
            asset.warnings,
            [format!("wave.bvh: its header says {count} frames, but it has 3")]
        );
        assert_same(&asset.clips, &load("wave.bvh", WAVE).unwrap().clips);
    }
}

#[test]
fn a_rounded_frame_time_is_its_rate_unless_one_is_given() {
    let length = |time: &str, fps| {
        let text = edited(WAVE, "Time: 0.5", &format!("Time: {time}"));
        load_with("wave.bvh", text, Settings { fps, ..Settings::default() }).unwrap().clips[0]
            .duration
    };
    assert_eq!(length(".0083333", None), 2.0 / 120.0);
    assert_eq!(length("0.0333667", None), (2.002_f64 / 30.0) as f32);
    assert_eq!(length("0.7", None), 1.4);
    assert_eq!(length("0", Some(4.0)), 0.5);
}

#[test]
fn names_stay_as_they_are_unless_they_repeat_or_are_missing() {
    let odd = edited(&edited(WAVE, "hips", "rig:Bip01 左.001"), "arm", "JOINT");
    assert_eq!(names(&load("wave.bvh", odd).unwrap()), ["rig:Bip01 左.001", "JOINT", "hand"]);

    let asset = load("wave.bvh", edited(&edited(WAVE, " arm", ""), "hand", "hips")).unwrap();
    assert_eq!((names(&asset), asset.warnings.len()), (vec!["hips", "joint_1", "hips_2"], 2));
    assert_at(&asset, 0, 0.5, "hips_2", [0.0, 4.5, 0.5]);
}

#[test]
fn takes_with_other_bone_lengths_form_one_asset() {
    let tall = edited(WAVE, "OFFSET 0 1.5 0", "OFFSET 0 3 0");
    let loader = MemoryLoader::new().with("short.bvh", WAVE).with("tall.bvh", tall);
    let asset =
        import_all(&loader, &["short.bvh", "tall.bvh"], LIMIT, &Settings::default()).unwrap();
    assert_eq!(clip_names(&asset), ["short", "tall"]);
    assert_at(&asset, 0, 0.0, "hand", [1.0, 2.5, 0.0]);
    assert_at(&asset, 1, 0.0, "hand", [1.0, 4.0, 0.0]);
}

#[test]
fn a_fault_names_its_line() {
    insta::assert_snapshot!(errors("wave.bvh", WAVE, &[
        ("OFFSET 1 0 0", "OFFSET 1 0"),
        ("CHANNELS 3", "CHANNELS 4000000000"),
        ("3 Xrotation", "3 Wrotation"),
        ("}\nMOTION", "MOTION"),
        ("Time: 0.5", "Time: 0"),
        ("0 2 0\n", "0 2\n"),
        ("0 2 0\n", "0 2 0 0\n"),
        ("0 2 0\n", "0 nan 0\n"),
        ("30 0 1 0\n", "3"),
    ]), @r#"
    line 13: expected a number, but found "CHANNELS"
    line 9: expected a count of channels, from 0 to 9, but found "4000000000"
    line 9: expected a channel such as `Xrotation`, but found "Wrotation"
    line 20: expected `OFFSET` or `CHANNELS` or `JOINT` or `End` or `}`, but found "MOTION"
    line 23: `Frame Time` must be above zero: mend it, or give `fps`
    line 25: this frame has 14 numbers, but the joints have 15 channels
    line 25: this frame has 16 numbers, but the joints have 15 channels
    line 25: expected a number, but found "nan"
    line 26: the file is truncated: this frame has 12 numbers, but the joints have 15 channels
    "#);
}

#[test]
fn depth_needs_no_stack_and_the_limits_hold() {
    let chain = |joints: usize, frames: usize| {
        let open = "JOINT j { OFFSET 0 1 0 CHANNELS 1 Xrotation\n".repeat(joints - 1);
        let motion = format!("{}\n", "1 ".repeat(joints - 1)).repeat(frames);
        let close = "}".repeat(joints);
        format!("HIERARCHY ROOT r {{\n{open}{close} MOTION Frames: 1 Frame Time: 1\n{motion}")
    };
    assert_eq!(load("a.bvh", chain(8192, 1)).unwrap().skeleton.joints.len(), 8192);
    let error = load("a.bvh", chain(100_000, 1)).unwrap_err();
    assert_eq!(error, "line 8193: this joint is past the limit of 8192");
    assert!(load("a.bvh", chain(1000, 1000)).unwrap_err().ends_with("past the limit of 16 MiB"));
}
