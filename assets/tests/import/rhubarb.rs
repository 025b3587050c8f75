//! The mouth cues of Rhubarb Lip Sync.

use posec_assets::Kind;

use crate::support::*;

pub const TSV: &str = include_str!("samples/hello.tsv");
pub const JSON: &str = include_str!("samples/hello.json");
pub const XML: &str = include_str!("samples/hello.xml");

#[test]
fn each_shape_is_reached_in_full_and_they_always_sum_to_one() {
    let asset = load("hello.tsv", TSV).unwrap();
    let clip = &asset.clips[0];
    assert!(matches!(asset.kind, Kind::Curves) && clip.tracks.is_empty());
    assert_eq!((clip.name.as_str(), clip.duration), ("hello", 1.1));
    let curves: Vec<&str> = clip.curves.iter().map(|curve| curve.name.as_str()).collect();
    assert_eq!(curves, Vec::from_iter("ABCDEFGHX".chars().map(|shape| format!("viseme_{shape}"))));
    for (time, shape, weight) in
        [(0.0, "X", 1.0), (0.2, "B", 0.5), (0.23, "B", 1.0), (0.52, "F", 1.0), (1.1, "X", 1.0)]
    {
        assert!((curve(clip, &format!("viseme_{shape}"), time) - weight).abs() < 1e-5, "at {time}");
    }
    for time in (0..250).map(|step| step as f32 / 211.0) {
        let sum: f32 = clip.curves.iter().map(|curve| curve.keys.sample(time)[0]).sum();
        assert!((sum - 1.0).abs() < 1e-5, "{sum} at {time}");
    }
}

#[test]
fn every_form_reads_the_same_however_it_was_saved() {
    for (name, text) in [("hello.tsv", TSV), ("hello.json", JSON), ("hello.xml", XML)] {
        assert_reads_the_same_however_saved(name, text);
    }
    for (name, text) in [
        ("hello.json", JSON.to_owned()),
        ("hello.json", JSON.replace("\"B\"", "\"b\"")),
        ("hello.xml", XML.to_owned()),
        ("hello.xml", XML.to_lowercase()),
        ("hello.tsv", TSV.to_lowercase().replace('\t', "  ")),
        ("hello.tsv", TSV.replace('.', ",")),
        ("hello.csv", TSV.replace('\t', ",")),
        ("hello.csv", TSV.replace('\t', ";").replace('.', ",")),
    ] {
        assert_same(&load(name, text).unwrap(), &load("hello.tsv", TSV).unwrap());
    }
}

#[test]
fn a_fault_names_its_place() {
    insta::assert_snapshot!([
        errors("hello.tsv", TSV, &[("\tF", "\tZ"), ("0.54", "0.45"), ("\tF", ""), ("0.50", "soon")]),
        errors("hello.json", JSON, &[("\"F\"", "\"Z\""), ("\"end\": 0.54", "\"end\": 0.4"), ("]\n}", "")]),
        errors("hello.xml", XML, &[(">F<", "><"), ("start=\"0.50\"", ""), ("</rhubarbResult>", "")]),
    ].join("\n"), @r#"
    line 3: expected a mouth shape, A to H or X, but found "Z"
    line 4: the cues are out of order: 0.5 s, then 0.45 s
    line 3: expected a time and a shape, but found "0.50"
    line 3: expected a time in seconds, but found "soon"
    the file is not a list of Rhubarb cues: expected a mouth shape, A to H or X, but found "Z" at line 9 column 48
    cue 2: the cue at 0.5 s ends before it starts
    line 13: the file is truncated
    line 10: expected a mouth shape, A to H or X, but found ""
    line 10: expected a time in seconds, but found ""
    line 13: the file is truncated
    "#);
}
