//! `posec run --watch`, `--record` and `--replay`, through the binary.

mod support;

use std::fs;
use std::io::{BufRead, BufReader};
use std::path::Path;
use std::process::{Child, Command, Stdio};
use std::sync::mpsc::{self, Receiver};
use std::time::{Duration, Instant};

use support::posec;

const COUNTER: &str = r#"asset dummy = "std:mannequin"
graph counter(n = 0) on dummy {
    keep most = 0
    most = max(most, n)
    output shown = most * 10
    play("Idle")
}
"#;

/// A `--watch` that is running, with both its streams as one.
struct Watching(Child, Receiver<String>);

impl Watching {
    fn start(folder: &Path, arguments: &str) -> Self {
        let (reader, writer) = std::io::pipe().unwrap();
        let mut command = Command::new(env!("CARGO_BIN_EXE_posec"));
        command.current_dir(folder).args(arguments.split(' ')).stdin(Stdio::null());
        let child = command.stdout(writer.try_clone().unwrap()).stderr(writer).spawn().unwrap();
        let (send, lines) = mpsc::channel();
        std::thread::spawn(move || {
            BufReader::new(reader).lines().map_while(Result::ok).try_for_each(|it| send.send(it))
        });
        Self(child, lines)
    }

    /// The deadline only keeps a failure from hanging.
    fn expect(&self, text: &str) {
        let (deadline, mut seen) = (Instant::now() + Duration::from_secs(60), Vec::new());
        while let Ok(line) = self.1.recv_timeout(deadline.saturating_duration_since(Instant::now()))
        {
            if line.contains(text) {
                return;
            }
            seen.push(line);
        }
        panic!("no `{text}` came, only {seen:#?}");
    }
}

impl Drop for Watching {
    fn drop(&mut self) {
        let _ = self.0.kill().and_then(|()| self.0.wait());
    }
}

/// As an editor does, by rename.
fn save(folder: &Path, name: &str, text: &str) {
    fs::write(folder.join("draft"), text).unwrap();
    fs::rename(folder.join("draft"), folder.join(name)).unwrap();
}

#[test]
fn edits_are_taken_in_and_broken_ones_change_nothing() {
    let folder = tempfile::tempdir().unwrap();
    let save = |name, text: &str| save(folder.path(), name, text);
    save("a.pose", COUNTER);
    save("a.rhai", "hero.n = 5; after(0.01, || { hero.n = 0; print(`let go`) });");
    let run = Watching::start(folder.path(), "run a.pose --watch --script a.rhai");
    run.expect("shown = 50");
    run.expect("let go");

    save("a.pose", &COUNTER.replace("* 10", "* 100"));
    run.expect("reloaded a.pose");
    run.expect("shown = 500");

    save("a.pose", &COUNTER.replace("Idle", "Idel"));
    run.expect("did you mean \"Idle\"");
    run.expect("did not reload a.pose");
    save("a.rhai", "hero.n = 99;\nhero.m = 1");
    run.expect("a.rhai:2:");
    run.expect("did not reload a.rhai");
    save("a.rhai", "hero.n = 6; fn update(hero, time, dt) { hero.n = twice(hero.m) }");
    run.expect("error: a.rhai:1:");
    run.expect("shown = 600");

    let mended = COUNTER.replace("n = 0", "n = 0, m = 4") + "fn twice(n: int) -> int { n * 2 }";
    save("a.pose", &mended);
    run.expect("shown = 80");
}

#[test]
fn a_rejected_scenario_is_tried_again_when_the_graph_changes() {
    let folder = tempfile::tempdir().unwrap();
    let save = |name, text: &str| save(folder.path(), name, text);
    save("a.pose", COUNTER);
    save("a.rhai", "hero.n = 5");
    let run = Watching::start(folder.path(), "run a.pose --watch --script a.rhai");
    run.expect("shown = 50");
    save("a.rhai", "hero.n = hero.m");
    run.expect("did not reload a.rhai");
    save("a.pose", &COUNTER.replace("n = 0", "n = 0, m = 7"));
    run.expect("reloaded a.rhai");
    run.expect("shown = 70");
}

#[test]
fn an_assembly_takes_in_an_edit_that_moves_its_inputs() {
    let folder = tempfile::tempdir().unwrap();
    let script = r#"asset dummy = "std:mannequin"
        graph base(unused: [float; 500], speed = 1.4) on dummy { output shown = speed
            "Idle" }
        graph piece(body: Pose, speed = 0.0) on dummy { body }
        assembly whole = base { part piece }"#;
    save(folder.path(), "a.pose", script);
    let run = Watching::start(folder.path(), "run a.pose --watch");
    run.expect("shown = 1.4");
    save(
        folder.path(),
        "a.pose",
        &script.replace("unused: [float; 500], speed = 1.4", "speed = 2.5"),
    );
    run.expect("shown = 2.5");
}

#[test]
fn a_watch_ends_after_its_frames() {
    let folder = tempfile::tempdir().unwrap();
    save(folder.path(), "a.pose", COUNTER);
    let run = |more| posec(folder.path(), &format!("run a.pose --json --frames 3{more}"));
    assert_eq!(run(" --watch"), run(""));
    assert_eq!(run(" --watch").1.lines().count(), 3);
}

#[test]
fn a_replay_prints_and_draws_what_was_recorded() {
    let folder = tempfile::tempdir().unwrap();
    let posec = |arguments: &str| posec(folder.path(), arguments);
    save(folder.path(), "a.pose", include_str!("../../examples/fighter.pose"));
    save(folder.path(), "a.rhai", include_str!("../../examples/fighter.rhai"));
    save(folder.path(), "b.pose", COUNTER);
    let live = "a.pose --script a.rhai --set speed=2 --start stagger --fps 30 --frames 70";
    let recorded = posec(&format!("run {live} --json --bones head --record a.take"));
    let replayed = posec("run a.pose --json --bones head --replay a.take");
    assert_eq!((recorded.0, recorded.1.lines().count()), (0, 70), "{}", recorded.2);
    assert_eq!((replayed.0, &replayed.1), (0, &recorded.1), "{}", replayed.2);

    let picture = |arguments: &str| {
        assert_eq!(posec(&format!("render {arguments} --size 32 -o a.png")).0, 0);
        fs::read(folder.path().join("a.png")).unwrap()
    };
    assert!(picture("a.pose --replay a.take") == picture(live));

    let take = fs::read(folder.path().join("a.take")).unwrap();
    fs::write(folder.path().join("cut.take"), &take[..take.len() / 2]).unwrap();
    for (arguments, status, cause) in [
        ("a.pose --replay cut.take", 1, "cannot replay cut.take"),
        ("a.pose --replay a.rhai", 1, "cannot replay a.rhai"),
        ("a.pose --replay lost.take", 1, "cannot read lost.take"),
        ("b.pose --replay a.take", 1, "cannot replay a.take"),
        ("a.pose --replay a.take --frames 71", 2, "the recording has 70"),
        ("a.pose --replay a.take --fps 10", 2, "--fps"),
        ("a.pose --record a.pose", 2, "overwrite"),
        ("a.pose --record lost/a.take", 1, "cannot write lost/a.take"),
    ] {
        let (found, _, err) = posec(&format!("run {arguments}"));
        assert!(found == status && err.contains(cause), "{arguments}: {found}, {err}");
    }
}
