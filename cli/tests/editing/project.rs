//! The tools on `examples/project`, where many files declare the same names.

use std::collections::BTreeMap;
use std::fs;
use std::path::{Path, PathBuf};

use serde_json::{Value, json};

use crate::client::{Client, bytes, edited};
use crate::root;
use crate::support::posec;

/// Texts, by their paths within the project.
type Scripts = BTreeMap<String, String>;

const KNIGHT: &str = "heroes/knight.pose";

fn folder() -> PathBuf {
    root().join("examples/project")
}

fn scripts() -> Scripts {
    let (mut pending, mut scripts) = (vec![folder()], Scripts::new());
    while let Some(path) = pending.pop() {
        if path.is_dir() {
            pending.extend(fs::read_dir(path).unwrap().map(|entry| entry.unwrap().path()));
        } else if path.extension().is_some_and(|it| it == "pose") {
            let name = path.strip_prefix(folder()).unwrap().to_str().unwrap().replace('\\', "/");
            scripts.insert(name, fs::read_to_string(path).unwrap());
        }
    }
    scripts
}

/// An editor on a copy of the project, with no file open.
fn editor(scripts: &Scripts) -> Client {
    Client::new(&scripts.iter().map(|(name, text)| (&**name, &**text)).collect::<Vec<_>>())
}

/// Puts the cursor that is in a piece of a text into the whole.
fn marked(text: &str, piece: &str) -> String {
    let plain = piece.replace('¦', "");
    assert!(text.contains(&plain), "no `{plain}` in:\n{text}");
    text.replacen(&plain, piece, 1)
}

fn assert_clean(project: &Path) {
    let (status, _, report) = posec(project, "check .");
    assert_eq!((status, &*report.replace('\\', "/")), (0, "./main.pose: no errors\n"));
}

/// Renames with one file open. Exactly the given replacements must follow, and leave the project clean.
fn assert_renames(open: &str, piece: &str, name: &str, replacements: &[(&str, &str, &str)]) {
    let before = scripts();
    let mut client = editor(&before);
    let answer =
        client.ask("rename", open, &marked(&before[open], piece), json!({"newName": name}));
    let changes = answer["changes"].as_object().unwrap_or_else(|| panic!("{piece}: {answer}"));

    let mut expected = before.clone();
    for (file, old, new) in replacements {
        assert!(before[*file].contains(old), "no `{old}` in {file}");
        expected.insert((*file).into(), expected[*file].replace(old, new));
    }
    for (file, text) in &before {
        let edits = changes.iter().find(|(uri, _)| uri.ends_with(file));
        let after = edits.map_or_else(|| text.clone(), |(_, edits)| edited(text, edits));
        assert_eq!(after, expected[file], "{file}, after renaming {piece} in {open}");
        fs::write(client.folder.path().join(file), after).unwrap();
    }
    assert_clean(client.folder.path());
    assert!(client.quit());
}

#[test]
fn the_project_checks_clean_as_a_folder() {
    let scripts = scripts();
    let declaring = |start| scripts.values().filter(|text| text.contains(start)).count();
    assert!(scripts.len() >= 30);
    assert!(declaring("\nclip idle ") >= 5 && declaring("\nmontage attack ") >= 5);
    assert_clean(&folder());
}

#[test]
fn each_character_strikes_with_its_own_weapon() {
    for (graph, weapon, damage) in [("knight", "sword", 30.0), ("brute", "axe", 45.0)] {
        let arguments = format!("run main.pose --graph {graph} --start {weapon}.attack --json");
        let (status, out, errors) = posec(&folder(), &arguments);
        assert_eq!(status, 0, "{errors}");
        let hitbox = format!("\"damage\":{damage:?}");
        assert!(out.contains(&hitbox), "no {hitbox} in {out}");
    }
}

#[test]
fn renaming_one_characters_idle_leaves_the_others() {
    let roster = "rosters/heroes.pose";
    let replacements = [(KNIGHT, "idle", "guard"), (roster, "knight.idle", "knight.guard")];
    assert_renames(KNIGHT, "clip id¦le", "guard", &replacements);
    assert_renames(roster, "knight.id¦le", "guard", &replacements);
}

#[test]
fn renaming_one_weapons_attack_leaves_the_others() {
    let sword = "weapons/sword.pose";
    let replacements = [sword, KNIGHT, "enemies/deserter.pose"].map(|it| (it, "attack", "slash"));
    assert_renames(sword, "montage att¦ack", "slash", &replacements);
    assert_renames(KNIGHT, "sword.att¦ack", "slash", &replacements);
}

#[test]
fn renaming_a_private_name_stays_in_its_file() {
    let axe = "weapons/axe.pose";
    assert_renames(axe, "let dam¦age", "force", &[(axe, "damage", "force")]);
}

#[test]
fn renaming_an_alias_stays_in_its_file() {
    let replacements = [(KNIGHT, "as sword", "as blade"), (KNIGHT, "sword.attack", "blade.attack")];
    assert_renames(KNIGHT, "swo¦rd.attack", "blade", &replacements);
}

/// The heroes call `locomotion` by its bare name, and the enemies through an alias.
#[test]
fn renaming_a_shared_node_from_one_user_reaches_them_all() {
    let scripts = scripts();
    let users = scripts.iter().filter(|(_, text)| text.contains("locomotion("));
    let replacements: Vec<_> = users.map(|(file, _)| (&**file, "locomotion(", "travel(")).collect();
    assert!(replacements.len() > 10);
    assert_renames(KNIGHT, "loco¦motion(", "travel", &replacements);
    assert_renames("enemies/brute.pose", "movement.loco¦motion(", "travel", &replacements);
}

/// The weapons have these names by way of `combat.pose`.
#[test]
fn renaming_a_shared_window_or_tune_reaches_those_who_use_it_indirectly() {
    let scripts = scripts();
    for (piece, new) in [("Hit¦box", "Harm"), ("wind¦_up", "lead_in")] {
        let old = piece.replace('¦', "");
        let users = scripts.iter().filter(|(_, text)| text.contains(&old));
        let replacements: Vec<_> = users.map(|(file, _)| (&**file, &*old, new)).collect();
        assert_renames("weapons/spear.pose", piece, new, &replacements);
    }
}

/// Other characters use `posture.pose`, so the program has the name, but this file does not.
#[test]
fn a_name_without_its_import_is_an_error_and_the_quick_fix_adds_the_line() {
    let scripts = scripts();
    let mut client = editor(&scripts);
    let leaning = scripts[KNIGHT].replace("|> act(", "|> le¦an_forward(speed) |> act(");
    let text = leaning.replace('¦', "");
    let [found] = &client.write(KNIGHT, &text)[..] else { panic!("one mistake") };
    assert_eq!(
        (&found["severity"], &text[bytes(&text, &found["range"])]),
        (&json!(1), "lean_forward")
    );

    let line = r#"use "../shared/posture.pose""#;
    let fixes = client.ask("codeAction", KNIGHT, &leaning, json!({}));
    assert_eq!(fixes[0]["title"], format!("Add {line}"));
    let mended = edited(&text, &fixes[0]["edit"]["changes"][client.uri(KNIGHT)]);
    assert_eq!(mended, text.replacen("use ", &format!("{line}\nuse "), 1));
    assert_eq!(client.write(KNIGHT, &mended), [] as [Value; 0]);
    assert!(client.quit());
}

#[test]
fn a_private_name_is_refused_from_another_file() {
    let scripts = scripts();
    let mut client = editor(&scripts);
    for name in ["slowest_walk", "sword.damage"] {
        let peeking = scripts[KNIGHT].replace("(idle, speed)", &format!("(idle, {name}¦)"));
        let text = peeking.replace('¦', "");
        let [found] = &client.write(KNIGHT, &text)[..] else { panic!("one mistake for {name}") };
        assert_eq!(found["severity"], 1);
        assert!(found["message"].as_str().unwrap().contains("private"), "{found}");
        // No `use` line would help.
        assert_eq!(client.ask("codeAction", KNIGHT, &peeking, json!({})), json!([]));
    }
    assert!(client.quit());
}
