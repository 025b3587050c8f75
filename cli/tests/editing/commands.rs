//! `fmt`, `new`, `explain` and `completions`.

use std::collections::BTreeSet;
use std::fs;

use crate::support::{posec, posec_fed};
use crate::{project, root};

#[test]
fn fmt_checks_then_rewrites_and_leaves_a_broken_file_alone() {
    let folder =
        project(&[("a/b.pose", "\u{feff}let  x=1 // one\r\n"), ("broken.pose", "let = (")]);
    let read = |name| fs::read_to_string(folder.path().join(name)).unwrap();
    let (status, diff, _) = posec(folder.path(), "fmt --check a");
    assert!(
        status == 1 && diff.contains("+let x = 1 // one") && read("a/b.pose").contains("x=1"),
        "{diff}"
    );

    let (status, _, errors) = posec(folder.path(), "fmt");
    assert!(status == 1 && errors.contains("broken.pose:1"), "{errors}");
    assert_eq!(
        [read("a/b.pose"), read("broken.pose")],
        ["\u{feff}let x = 1 // one\r\n", "let = ("]
    );
    assert_eq!(posec(folder.path(), "fmt --check a").0, 0);
    assert_eq!(posec_fed(folder.path(), "fmt -", "let y=2").1, "let y = 2\n");
}

#[test]
fn the_repository_s_scripts_are_in_the_style() {
    let (status, diff, errors) =
        posec(root(), "fmt --check examples stdlib cli tests/peer tests/characters tests/export");
    assert!(status == 0 && errors.is_empty(), "{diff}{errors}");
}

/// Gives the script.
fn assert_starts(character: &str) -> String {
    let folder = project(&[]);
    assert_eq!(posec(folder.path(), &format!("new game{character}")).0, 0, "{character}");
    for command in ["check hero.pose", "fmt --check", "test"] {
        let (status, out, errors) = posec(&folder.path().join("game"), command);
        assert!(status == 0 && !errors.contains("warning["), "{command}{character}: {out}{errors}");
    }
    let (status, _, errors) = posec(folder.path(), "new game");
    assert!(status == 1 && errors.contains("left as it is"), "{errors}");
    fs::read_to_string(folder.path().join("game/hero.pose")).unwrap()
}

#[test]
fn a_new_project_passes_its_own_test() {
    for character in ["", " --character std:mannequin/small", " --character std:mannequin/stunts"] {
        let script = assert_starts(character);
        assert!(script.contains("roam(") && script.lines().count() < 20, "{script}");
    }
    assert!(!assert_starts(" --character std:mannequin/hound").contains("std:locomotion"));
}

#[test]
fn a_new_biped_goes_along_z_at_its_speed_and_anywhere_by_its_stick() {
    let test = r#"fn test_it() {
        let hero = load("hero.pose");
        hero.speed = 1.4;
        hero.run(3);
        assert(length(hero.root().position - vec3(0, 0, 3.98)) < 0.02);
        hero.speed = 0;
        hero.stick = vec3(3, 0, 0);
        hero.run(2);
        hero.fire("jump");
        hero.run(0.4);
        assert(hero.root().position.x > 4.0 && hero.root().position.y > 0.5);
    }"#;
    let folder = project(&[("more.test.rhai", test)]);
    posec(folder.path(), "new .");
    let (status, out, errors) = posec(folder.path(), "test more.test.rhai");
    assert_eq!(status, 0, "{out}{errors}");
}

#[test]
#[ignore = "needs POSEC_TEST_DATA"]
fn a_new_project_works_on_real_characters() {
    let data = std::env::var("POSEC_TEST_DATA").unwrap();
    for file in [
        "characters/Fox.glb",
        "characters/CesiumMan.glb",
        "conformance/gltf/RiggedFigure/RiggedFigure.gltf",
        "characters/kaykit_knight.glb",
        "textured/human-male.glb",
        "textured/human-zombie.glb",
        "mocap/cmu/02_01.bvh",
        "mocap/accad",
    ] {
        let script = assert_starts(&format!(" --character {data}/{file}"));
        // CesiumMan's joints have no names to find its chains by.
        let is_biped = !file.contains("Fox") && !file.contains("CesiumMan");
        assert_eq!(script.contains("roam("), is_biped, "{script}");
    }
    let folder = project(&[]);
    posec(
        folder.path(),
        &format!("new . --character {data}/characters/RobotExpressive.glb --unit 40cm"),
    );
    assert!(
        fs::read_to_string(folder.path().join("hero.pose"))
            .unwrap()
            .contains(r#"walk = character."Walking""#)
    );
}

#[test]
fn every_code_is_explained() {
    let texts = [
        "lang/src/check/codes.rs",
        "lang/src/syntax/codes.rs",
        "vm/src/build/codes.rs",
        "compiler/src/specialise/codes.rs",
    ]
    .map(|file| fs::read_to_string(root().join(file)).unwrap());
    let codes: BTreeSet<&str> =
        texts.iter().flat_map(|text| text.split(" = \"").skip(1)).map(|rest| &rest[..5]).collect();
    let list = posec(root(), "explain").1;
    assert_eq!(list.lines().map(|line| &line[..5]).collect::<BTreeSet<_>>(), codes);
    assert!(posec(root(), "explain e0301").1.starts_with("E0301: "));
    assert_eq!(posec(root(), "explain E9999").0, 2);
}

#[test]
fn completions_know_the_commands_and_their_flags() {
    for shell in ["bash", "zsh", "fish", "powershell"] {
        let (status, script, _) = posec(root(), &format!("completions {shell}"));
        assert!(
            status == 0 && script.contains("studio") && script.contains("character"),
            "{shell}"
        );
    }
}
