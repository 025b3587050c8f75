//! What a release has promised: flags, JSON fields, and scripts that must keep running. A snapshot here may gain lines, and never lose one.

use std::collections::BTreeSet;
use std::fmt::Write;
use std::fs;

use serde_json::Value;

use crate::root;
use crate::support::posec;

#[test]
fn flags() {
    let (help, mut all) = (posec(root(), "--help").1, String::new());
    let commands = help
        .lines()
        .skip_while(|line| *line != "Commands:")
        .skip(1)
        .map_while(|line| line.split_whitespace().next());
    for command in commands.filter(|&command| command != "help") {
        let help = posec(root(), &format!("{command} -h")).1;
        let lines = help
            .lines()
            .map(str::trim)
            .filter(|line| line.starts_with(['-', '<', '[']) && !line.starts_with("-h,"));
        lines.for_each(|line| {
            writeln!(all, "{command} {}", line.split("  ").next().unwrap()).unwrap()
        });
    }
    insta::assert_snapshot!(all);
}

fn fields(path: &str, value: &Value, found: &mut BTreeSet<String>) {
    match value {
        // These are keyed by a script's own names.
        Value::Object(_)
            if [".bones", ".sockets", ".motion.feet", ".outputs", ".curves", ".states"]
                .iter()
                .any(|end| path.ends_with(end)) =>
        {
            _ = found.insert(path.into())
        }
        Value::Object(all) => {
            all.iter().for_each(|(name, value)| fields(&format!("{path}.{name}"), value, found))
        }
        Value::Array(all) if all.iter().any(Value::is_object) => {
            all.iter().for_each(|value| fields(&format!("{path}[]"), value, found))
        }
        _ => _ = found.insert(path.into()),
    }
}

#[test]
fn json_fields() {
    let script = fs::read_to_string(root().join("tests/kept/rhai.pose")).unwrap();
    let folder = crate::project(&[
        ("a.pose", &script),
        ("wrong.pose", &script.replace("Clap", "Calp")),
        ("b.pose", include_str!("../troop.pose")),
    ]);
    assert_eq!(posec(folder.path(), "export a.pose --frames 1 -o a.glb").0, 0);
    let mut found = BTreeSet::new();
    for command in [
        "check wrong.pose",
        "run a.pose --graph hero --set speed=1 --bones head --foot-slide",
        "run a.pose --graph hero --motion --sockets all",
        "run b.pose --set cape.wind=2 --frames 2",
        "inspect std:mannequin",
        "inspect a.pose",
        "inspect std:mannequin/hound --ragdoll",
        "pose std:mannequin --clip Walk --time 0",
        "bake a.pose --report",
        "bench a.pose --characters 4 --seconds 0.01",
        "lod a.glb --triangles 50% -o b.glb",
    ] {
        let (_, out, errors) = posec(folder.path(), &format!("{command} --json"));
        assert!(!out.is_empty(), "{command}: {errors}");
        let values = serde_json::Deserializer::from_str(&out).into_iter::<Value>();
        values.for_each(|value| {
            fields(&format!("{} ", command.split(' ').next().unwrap()), &value.unwrap(), &mut found)
        });
    }
    // Which of a profile's lists have rows depends on the samples.
    found.retain(|field| {
        !field.starts_with("bench")
            || !["nodes", "rigs", "lines"].iter().any(|list| field.contains(list))
    });
    insta::assert_snapshot!(Vec::from_iter(found).join("\n"));
}

#[test]
fn kept_scripts_run() {
    let folder = root().join("tests/kept");
    let (status, out, errors) = posec(&folder, "test");
    assert!(status == 0 && out.contains("3 passed"), "{out}{errors}");
    let paths = fs::read_dir(folder).unwrap().map(|entry| entry.unwrap().path());
    let scripts: Vec<_> =
        paths.filter(|path| path.extension().is_some_and(|it| it == "pose")).collect();
    assert!(scripts.len() >= 8);
    for graph in scripts
        .iter()
        .flat_map(|script| posec::Engine::new().load(script).unwrap().graphs().to_vec())
    {
        let (mut instance, mut pose) = (graph.spawn(), graph.model_pose());
        for _ in 0..10 {
            instance.update(0.1);
            instance.evaluate(&mut pose);
        }
        assert_eq!(instance.faults().len(), 0, "{graph:?}");
    }
}
