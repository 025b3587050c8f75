//! Live Link Face takes.

use posec_assets::{Kind, Settings};

use crate::support::*;

pub const TAKE: &str = include_str!("samples/take.csv");

/// The key times of a take with these timecodes, in frames at `rate`.
fn frames(timecodes: &[&str], fps: Option<f32>, rate: f32) -> Vec<f32> {
    let rows: String = timecodes.iter().map(|timecode| format!("{timecode},1,0\n")).collect();
    let text = format!("Timecode,BlendShapeCount,JawOpen\n{rows}");
    let asset = load_with("take.csv", text, Settings { fps, ..Settings::default() }).unwrap();
    let times = &asset.clips[0].curves[0].keys.times;
    times.iter().map(|time| (time * rate * 100.0).round() / 100.0).collect()
}

#[test]
fn each_column_is_a_curve_and_dropped_frames_keep_their_time() {
    let asset = load("take.csv", TAKE).unwrap();
    let [clip] = &asset.clips[..] else { panic!("{} clips", asset.clips.len()) };
    assert!(matches!(asset.kind, Kind::Curves) && clip.tracks.is_empty());
    let curves: Vec<&str> = clip.curves.iter().map(|curve| curve.name.as_str()).collect();
    assert_eq!(curves, ["EyeBlinkLeft", "JawOpen", "HeadYaw"]);
    assert_eq!((clip.name.as_str(), clip.duration), ("take", 5.0 / 60.0));
    assert!((curve(clip, "JawOpen", 3.0 / 60.0) - 0.625).abs() < 1e-6);
    assert_eq!(curve(clip, "HeadYaw", 0.0), -0.125);
}

#[test]
fn timecodes_tell_their_rate_and_pass_midnight() {
    assert_eq!(frames(&["01:00:00:28", "01:00:00:29", "01:00:01:00"], None, 30.0), [0.0, 1.0, 2.0]);
    assert_eq!(frames(&["01:00:00:01", "01:00:00:03.5"], None, 60.0), [0.0, 2.5]);
    assert_eq!(frames(&["01:00:00:01", "01:00:01:01"], Some(25.0), 25.0), [0.0, 25.0]);
    assert_eq!(frames(&["23:59:59:59", "00:00:00:00"], None, 60.0), [0.0, 1.0]);
    assert_eq!(frames(&["00:00:59;29", "00:01:00;02"], None, 29.97), [0.0, 1.0]);
    assert_eq!(frames(&["00:00:00:00", "00:00:00:00", "00:00:00:01"], None, 60.0), [0.0, 0.5, 1.0]);
}

#[test]
fn rows_without_a_face_and_empty_cells_are_bridged() {
    let text = edited(TAKE, "14:03:53:02", "14:03:53:00.500,0\n14:03:53:02");
    assert_same(&load("take.csv", text).unwrap(), &load("take.csv", TAKE).unwrap());
    let gap = load("take.csv", edited(TAKE, "3,0.5000000000", "3,")).unwrap();
    assert_eq!(curve(&gap.clips[0], "EyeBlinkLeft", 1.0 / 60.0), 0.5);
}

#[test]
fn a_column_of_remarks_is_skipped_with_a_warning() {
    let asset = load("take.csv", edited(&TAKE.replace('\n', ",good\n"), "good", "Notes")).unwrap();
    assert_same(&asset.clips, &load("take.csv", TAKE).unwrap().clips);
    assert_eq!(asset.warnings, ["take.csv: columns without numbers are skipped: \"Notes\""]);
}

#[test]
fn weights_in_percent_get_a_warning_and_angles_do_not() {
    let warnings = |title: &str| {
        let text = format!("Timecode,{title}\n00:00:00:00,0\n00:00:00:01,80\n");
        load("take.csv", text).unwrap().warnings
    };
    assert!(warnings("JawOpen")[0].starts_with("take.csv: \"JawOpen\" passes 5, but"));
    assert!(warnings("HeadYaw").is_empty());
}

#[test]
fn it_reads_the_same_however_it_was_saved() {
    assert_reads_the_same_however_saved("take.csv", TAKE);
    let quoted = format!("\"{}\"", TAKE.trim_end().replace(',', "\",\"").replace('\n', "\"\n\""));
    for text in [
        TAKE.replace(',', ";"),
        TAKE.replace(',', ";").replace('.', ","),
        TAKE.replace(',', "\t").replace('.', ","),
        TAKE.replace(',', " , ").replace('\n', ",,\n,,,,\n"),
        quoted.replace('.', ","),
        format!("sep=,\nSlate 4, take 2\n{TAKE}"),
        TAKE.replace("Timecode,BlendShapeCount", "TIMECODE,blendshapecount"),
    ] {
        assert_same(&load("take.csv", text).unwrap(), &load("take.csv", TAKE).unwrap());
    }
}

#[test]
fn a_fault_names_its_line() {
    insta::assert_snapshot!(errors("take.csv", TAKE, &[
        ("Timecode", "Frame"),
        ("14:03:52:58.500", "2:03 PM"),
        ("14:03:52:58.500", "14:03:52:56.500"),
        ("14:03:52:58.500", "14:03:52:999"),
        ("3,0.5000000000", "3,NaN"),
        ("3,0.5000000000", "3,0,5"),
        ("3,0.5000000000", "3"),
        ("750000000,0.0625000000\n", ""),
    ]), @r#"
    the file is not a Live Link Face take: no line has the column `Timecode`
    line 3: expected a timecode such as 14:03:52:28.207, but found "2:03 PM"
    line 3: this timecode is earlier than the one before it
    line 3: a second has no frame 999 at 240 fps: give the right `fps`
    line 3: EyeBlinkLeft should be a number, but is "NaN"
    line 3: this row has 6 cells, but the header has 5; a number with a decimal comma needs quotes
    line 3: this row has 4 cells, but the header has 5
    line 5: the file is truncated: this row has 4 cells, but the header has 5
    "#);
}
