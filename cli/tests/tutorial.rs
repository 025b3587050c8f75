//! Follows the tutorial in an empty folder, as a newcomer would.

mod support;

use std::fs;

use support::{posec, posec_fed};

#[test]
fn every_step_works() {
    let folder = tempfile::tempdir().unwrap();
    let folder = folder.path();
    let page = include_str!("../../docs/tutorial.md").replace('\r', "");
    for block in page.split("```").skip(1).step_by(2) {
        let (kind, text) = block.split_once('\n').unwrap();
        if kind != "console" {
            let name = text.lines().next().unwrap().strip_prefix("// ").unwrap();
            fs::write(folder.join(name), text).unwrap();
            continue;
        }
        for command in text.split("$ posec ").skip(1) {
            let (arguments, typed) = command.split_once('\n').unwrap();
            let small = if arguments.starts_with("render") { " --size 32" } else { "" };
            let (status, output, errors) =
                posec_fed(folder, &format!("{arguments}{small}"), &typed.replace("> ", ""));
            assert_eq!(status, 0, "{arguments}\n{output}{errors}");
            assert!(!errors.contains("warning"), "{errors}");
        }
    }
    let trace = fs::read_to_string(folder.join("snapshots/hero.scenario.trace")).unwrap();
    for happening in ["MagazineIn", "TakeOff", "body is fall", "body is land"] {
        assert!(trace.contains(happening), "{trace}");
    }

    let script = fs::read_to_string(folder.join("hero.pose")).unwrap();
    fs::write(folder.join("hero.pose"), script.replace("37f", "30f")).unwrap();
    let (status, output, errors) = posec(folder, "test");
    assert_eq!(status, 1);
    assert!(output.contains("MagazineIn"), "{output}{errors}");
    assert!(output.contains("test_the_scenario\n    "), "{output}");
    assert!(output.ends_with("1 passed, 1 failed\n"), "{output}");
}
