//! The judge of motion, through `posec run --motion` and through tests in Rhai.

mod plain;
#[path = "../support/mod.rs"]
mod support;

use std::path::Path;

use serde_json::Value;
use support::posec;

const MEASURES: [&str; 5] = ["jolt", "slide", "crouch", "sink", "hover"];

fn here() -> &'static Path {
    Path::new(concat!(env!("CARGO_MANIFEST_DIR"), "/tests/motion"))
}

fn frames(folder: &Path, flags: &str) -> Vec<Value> {
    let (status, output, errors) = posec(folder, &format!("run {flags} --json"));
    assert_eq!(status, 0, "{errors}");
    output.lines().map(|line| serde_json::from_str(line).unwrap()).collect()
}

fn summary(frames: &[Value]) -> &Value {
    &frames[frames.len() - 1]["motion"]["summary"]
}

fn project(files: &[(&str, &str)]) -> tempfile::TempDir {
    let folder = tempfile::tempdir().unwrap();
    files.iter().for_each(|(name, text)| std::fs::write(folder.path().join(name), text).unwrap());
    folder
}

#[test]
fn flaws_of_known_sizes_are_found() {
    let (status, output, errors) = posec(here(), "test");
    assert!(status == 0 && output.contains("15 passed"), "{output}{errors}");
}

#[test]
fn a_plain_gait_has_the_measures_that_the_plain_way_gives() {
    let bones = plain::LEGS.as_flattened().join(",");
    let run = |graph: &str, ground: &str| {
        let flags =
            format!("--graph {graph} --ground {ground} --frames 480 --bones pelvis,{bones}");
        frames(here(), &format!("flaws.pose {flags} --motion"))
    };
    let mut greatest = [0f64; 5];
    for (clip, graph) in [("walking", "swaying"), ("walking", "placed"), ("running", "running")] {
        let alone = run(clip, "flat");
        for ground in ["flat", "slope", "stairs"] {
            let judged = run(graph, ground);
            for (index, wanted) in plain::measures(&alone, &judged, ground).into_iter().enumerate()
            {
                let name = MEASURES[index];
                let found = summary(&judged)[name]["worst"].as_f64().unwrap();
                assert!(
                    (found - wanted).abs() < 0.001,
                    "{graph} on {ground}: {name} is {found}, and not {wanted}"
                );
                let each =
                    judged.iter().filter_map(|frame| frame["motion"][name]["value"].as_f64());
                assert_eq!(each.fold(0.0, f64::max), found);
                greatest[index] = greatest[index].max(found);
            }
        }
    }
    assert!(greatest.iter().all(|&it| it > 0.01), "{greatest:?}");
}

#[test]
fn a_person_is_given_a_table_and_sockets() {
    let pop = "after(0.5, || hero.toe = vec3(0.03, 0, 0));";
    let folder = project(&[("a.pose", include_str!("flaws.pose")), ("pop.rhai", pop)]);
    let run = |flags: &str| posec(folder.path(), &format!("run a.pose {flags}"));
    let table = run("--motion --script pop.rhai").1;
    assert!(table.starts_with("60 frames, on 2 legs of 0.86 m\n"), "{table}");
    let words =
        |row: usize| Vec::from_iter(table.lines().nth(row).unwrap().split_whitespace()).join(" ");
    assert_eq!(words(2), "jolt 3.00 cm 1.00 cm 31 ball_r 96.66% 3.00 in frame 31");

    assert!(
        run("--graph probing --ground flat --frames 1 --sockets hat")
            .1
            .contains("hat  at vec3(0.000, 0.200, 0.000)")
    );
    let all =
        frames(folder.path(), "a.pose --graph probing --ground flat --frames 1 --sockets all");
    assert!((all[0]["sockets"]["hat"]["position"][1].as_f64().unwrap() - 0.2).abs() < 1e-5);
    let (status, _, errors) = run("--sockets hatt");
    assert!(status == 2 && errors.contains("hat`"), "{errors}");
}

#[test]
fn foot_slide_leaves_out_a_foot_that_swings_low() {
    // The rig holds each foot down on the floor all through its swing.
    let script = r#"asset dummy = "std:mannequin"
        clip walk = "Walk" { root_motion }
        rig drag(foot: Bone) {
            let at = model[foot].position
            model[foot].position = vec3(at.x, min(at.y, 0.08), at.z)
        }
        graph shuffling on dummy { walk |> drag("foot_l") |> drag("foot_r") }"#;
    let all = frames(project(&[("a.pose", script)]).path(), "a.pose --frames 200 --foot-slide");
    let foot = || all.iter().map(|frame| &frame["feet"]["foot_l"]);
    assert!(foot().all(|foot| foot["height"].as_f64().unwrap() < 0.008));
    let slides: Vec<f64> = foot().filter_map(|foot| foot["slide"].as_f64()).collect();
    assert!((100..160).contains(&slides.len()) && slides.iter().all(|&it| it < 0.02), "{slides:?}");
}

#[test]
fn wrong_calls_in_a_test_are_explained() {
    let cases = [
        (
            r#"load_on("sand", "a.pose");"#,
            "there are flat, slope, stairs, rough, platform, turntable",
        ),
        (r#"load("a.pose").motion();"#, "load the character with `load_on"),
        (r#"load_on("flat", "a.pose").assert_motion();"#, "no update has been judged"),
        (r#"load_on("flat", "a.pose").assert_motion(99.9, 2);"#, "from 0 to 1"),
        (r#"load("a.pose").curve("Grp");"#, "`Grip`"),
        (r#"load("a.pose").run(1, 0);"#, "from 1 to 1000"),
        ("random_source(1).int(3, 2);", "the lesser first"),
        (
            r#"let it = load_on("stairs", "a.pose", "walking"); it.run(2); it.assert_motion();"#,
            "past its limits:\n    120 frames",
        ),
    ];
    let tests = cases
        .iter()
        .enumerate()
        .map(|(index, case)| format!("fn test_{index}() {{ {} }}\n", case.0));
    let folder = project(&[
        ("a.pose", include_str!("flaws.pose")),
        ("a.test.rhai", &String::from_iter(tests)),
    ]);
    let (status, output, _) = posec(folder.path(), "test");
    assert!(status == 1 && output.contains("0 passed"), "{output}");
    for (failure, (_, advice)) in output.split("FAILED").skip(1).zip(cases) {
        assert!(failure.contains(advice), "{failure}");
    }
}

#[test]
#[ignore = "needs POSEC_TEST_DATA"]
fn real_characters_have_all_their_legs_and_no_flaw_in_a_clip_alone() {
    let data = std::env::var("POSEC_TEST_DATA").unwrap();
    for (file, clip, legs) in [
        ("characters/quaternius_ual/AnimationLibrary_Godot_Standard.gltf", "Jog_Fwd_Loop", 2),
        ("characters/kaykit_knight.glb", "Walking_A", 2),
        ("characters/Fox.glb", "Walk", 4),
        ("creatures/horse.glb", "Walk", 4),
        ("creatures/spider.glb", "Walk", 8),
    ] {
        let script = format!(
            "asset body = {:?}\nclip gait = {clip:?} {{ root_motion }}\ngraph alone on body {{ gait }}",
            Path::new(&data).join(file)
        );
        let folder = project(&[("a.pose", &script)]);
        for fps in [30, 60, 144] {
            let all =
                frames(folder.path(), &format!("a.pose --motion --fps {fps} --frames {}", 4 * fps));
            assert_eq!(all[0]["motion"]["feet"].as_object().unwrap().len(), legs, "{file}");
            let summary = summary(&all);
            assert!(summary["multiple"].as_f64().unwrap() < 0.15, "{file} at {fps}: {summary}");
            assert!(summary["hover"]["measured"].as_u64().unwrap() >= 6, "{file}");
        }
    }
}
