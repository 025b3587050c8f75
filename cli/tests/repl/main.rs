//! `posec repl`, through the binary.

mod sessions;

use std::fs;
use std::io::{BufRead, BufReader, Read, Write};
use std::path::Path;
use std::process::{Child, ChildStdout, Command, Stdio};

use tempfile::TempDir;

fn folder() -> TempDir {
    let folder = tempfile::tempdir().unwrap();
    fs::write(folder.path().join("guard.pose"), include_str!("guard.pose")).unwrap();
    fs::write(folder.path().join("rules.pose"), include_str!("rules.pose")).unwrap();
    folder
}

fn start(folder: &Path, arguments: &[&str]) -> Child {
    let mut command = Command::new(env!("CARGO_BIN_EXE_posec"));
    command.current_dir(folder).arg("repl").args(arguments);
    command.stdin(Stdio::piped()).stdout(Stdio::piped()).stderr(Stdio::piped()).spawn().unwrap()
}

/// The exit status, standard output and standard error.
fn pipe_in(folder: &Path, arguments: &[&str], input: &[u8]) -> (i32, String, String) {
    let mut child = start(folder, arguments);
    // It need not read at all.
    _ = child.stdin.take().unwrap().write_all(input);
    let output = child.wait_with_output().unwrap();
    let text = |bytes| String::from_utf8(bytes).unwrap();
    (output.status.code().unwrap(), text(output.stdout), text(output.stderr))
}

fn pipe(arguments: &[&str], input: &str) -> (i32, String, String) {
    pipe_in(folder().path(), arguments, input.as_bytes())
}

/// The results of entries that all succeed on `guard.pose`.
fn results(input: &str) -> Vec<String> {
    let (status, results, errors) = pipe(&["guard.pose"], input);
    assert_eq!((status, &*errors), (0, ""));
    results.lines().map(String::from).collect()
}

/// A session that is still running, so that its files can be edited between entries.
struct Sitting {
    folder: TempDir,
    child: Child,
    output: BufReader<ChildStdout>,
    transcript: String,
}

impl Sitting {
    fn on(file: Option<&str>) -> Self {
        let folder = folder();
        let mut child =
            start(folder.path(), &Vec::from_iter(file.into_iter().chain(["--transcript"])));
        let output = BufReader::new(child.stdout.take().unwrap());
        Self { folder, child, output, transcript: String::new() }
    }

    /// Enters lines, and waits until they have run.
    fn enter(mut self, lines: &str) -> Self {
        writeln!(self.child.stdin.as_ref().unwrap(), "{}\n// done", lines.trim()).unwrap();
        for line in self.output.by_ref().lines().map(Result::unwrap) {
            if line == "> // done" {
                return self;
            }
            self.transcript += &format!("{line}\n");
        }
        panic!("it stopped, after\n{}", self.transcript);
    }

    fn edit(mut self, file: &str, old: &str, new: &str) -> Self {
        let path = self.folder.path().join(file);
        let text = fs::read_to_string(&path).unwrap();
        assert!(text.contains(old));
        fs::write(path, text.replacen(old, new, 1)).unwrap();
        self.transcript += &format!("[in {file}, `{old}` becomes `{new}`]\n");
        self
    }

    fn end(mut self) -> String {
        self.child.wait().unwrap();
        self.transcript
    }
}

#[test]
fn a_pipe_gets_only_results() {
    for file in ["guard.pose", "rules.pose"] {
        assert_eq!(pipe(&[file], "hit_reaction(35, false)\n"), (0, "Heavy\n".into(), "".into()));
    }
    let input = "let a = 2\nspeed = a\n:step 3\n:reload\n\n// why\nspeed +\n1\n:quit\n5";
    assert_eq!(results(input), ["3"]);
}

#[test]
fn a_line_that_fails_sets_the_status_and_the_rest_still_run() {
    let (status, results, errors) = pipe(&[], "1\nnothing\n2\n(3");
    assert_eq!((status, &*results), (1, "1\n2\n"));
    assert_eq!(errors.matches("error[").count(), 2, "{errors}");

    let (status, results, errors) = pipe(&["lost.pose"], "1");
    assert_eq!((status, &*results), (1, ""));
    assert!(errors.starts_with("error: cannot read lost.pose"), "{errors}");
}

#[test]
fn odd_files_and_input_just_work() {
    let folder = folder();
    fs::create_dir(folder.path().join("é *")).unwrap();
    let script = "\u{feff}/// É\r\nlet é = 1\r\nuse \"..\\rules.pose\"\r\nlet b = é // no newline";
    fs::write(folder.path().join("é */a b.txt"), script).unwrap();
    let input =
        b"\xef\xbb\xbf:load \"\xc3\xa9 */a b.txt\"\r\nlet \xc3\xa9 = 4\r\n\ttwice(b) // \xc3\xbf\r\n";
    assert_eq!(pipe_in(folder.path(), &[], input), (0, "8\n".into(), "".into()));
}

#[test]
fn a_printed_value_reads_back_as_itself() {
    let values = [
        "1 / 3",
        "-2147483648",
        "3e20",
        "vec2(-1e-20, 1e10)",
        "30deg + 1rad",
        "euler(yaw: 30deg)",
        "transform(position: target)",
        "[Hit(0.1, true), Hit(2, false)]",
        "[walk, \"Run\"]",
        "[1.5: Heavy, 2.5: Light]",
        "upper",
        "full_body",
        "salute",
        "hips",
        "LeftLeg",
        "[bone for bone in LeftLeg]",
    ];
    let printed = results(&values.join("\n"));
    let checks =
        values.iter().zip(&printed).map(|(value, text)| format!("({value}) == ({text})\n"));
    assert_eq!(results(&checks.collect::<String>()), ["true"; 16], "{printed:#?}");
}

#[test]
fn stepping_after_a_rewind_does_the_same_again() {
    let look = ":keeps\n:outputs\n:states\n:weights\n:events\nroot\n:draw\n";
    let lead = "speed = 1\n:step 5\n:start salute\n:fire hit Hit(35, false)\n";
    let once = results(&format!("{lead}:step 40\n{look}"));
    assert!(once.contains(&"hits: int = 1".into()));
    let detour = ":step 20\nspeed = 0\n:fire hit Hit(1, true)\n:step 30\n:rewind 50\n";
    // An input starts a new future, even one that sets what is already so.
    for input in ["speed = 1", ":rhai after(9, || 0)"] {
        assert_eq!(results(&format!("{lead}{detour}{input}\n:step 40\n{look}")), once);
    }
}

#[test]
fn what_was_given_after_the_frame_rewound_to_is_given_again() {
    let look = ":keeps\n:inputs\n:outputs\n:states\n:weights\nroot\n";
    let typed = ":step 10f\n:fire hit Hit(35, false)\nspeed = 1\n:step 5\n:start salute 0.5\n:step 5\n\
        :next salute raise\n:step 5\n:jump salute lower\n:step 5\n:stop salute\n:step 2\ntired = true\n";
    let scripted = ":rhai after(0.1, || hero.fire(\"hit\", #{})); every(0.2, || hero.speed += 1)\n\
        :rhai fn on_event(hero, event) { hero.target.x += 1 }\n:step 32\n";
    for run in [typed, scripted] {
        let once = results(&format!("{run}{look}:step 20\n{look}"));
        assert!(once.contains(&"hits: int = 1".into()));
        for again in [
            ":rewind 32\n:step 32",
            ":rewind 9\n:rewind 22\n:rhai let seen = hero.speed\n:step 20\n:rewind 3\n:step 14",
        ] {
            assert_eq!(results(&format!("{run}{again}\n{look}:step 20\n{look}")), once, "{again}");
        }
    }
}

#[test]
fn a_rewound_future_plays_on_edited_declarations() {
    let run = ":step 5\nspeed = 1\n:start salute\n:step 5\n";
    let edit = "let threshold = 2.0\nmontage salute in Body { rate 2, section raise = \"Aim\" }\n";
    let look = ":states\n:weights\nspeed";
    let afresh = results(&format!("{edit}{run}{look}"));
    assert_eq!(afresh[..2], ["locomotion is idle", "salute plays raise"]);
    assert_eq!(results(&format!("{run}:rewind 10\n{edit}:step 10\n{look}")), afresh);

    let retyped = "graph guard(speed = 0) on body { walk }";
    let (_, speed, warning) =
        pipe(&["guard.pose"], &format!("{run}:rewind 10\n{retyped}\n:step 10\nspeed"));
    assert_eq!(speed, "0\n");
    assert_eq!(warning, "warning: what `speed` was given no longer fits, and was left out\n");
}

#[test]
fn weights_are_shares_of_bones() {
    let shown = results(
        r#"graph guard(part = 0.0) on body {
            let legs = sample("Walk", 0s)
            legs |> layer(legs |> blend(sample("Aim", 0s), part), "hand_l".."hand_l")
        }
        :step
        :weights
        part = 0.25
        :step
        :weights
        part = 1
        :step
        :weights"#,
    );
    let expected = [
        "Walk 100%",
        "Walk 75% to 100%",
        "Aim 25% on 1 of 66 bones",
        "Walk 100% on 65 of 66 bones",
        "Aim 100% on 1 of 66 bones",
    ];
    assert_eq!(shown, expected.map(|line| format!("{line} at 0.000s")));
}

#[cfg(unix)]
#[test]
fn ctrl_c_stops_a_step_and_keeps_the_session() {
    let slow = ":rhai after(0, || print(`going`)); every(0, || { for n in 0..100000 {} })";
    let mut sitting = Sitting::on(Some("guard.pose")).enter(&format!("speed = 3\n{slow}"));
    let mut printed = BufReader::new(sitting.child.stderr.take().unwrap());
    writeln!(sitting.child.stdin.as_ref().unwrap(), ":step 100000").unwrap();
    printed.read_line(&mut String::new()).unwrap();
    let signal = format!("kill -INT {}", sitting.child.id());
    assert!(Command::new("sh").args(["-c", &signal]).status().unwrap().success());
    let transcript = sitting.enter("speed + 1\n:step").end();
    assert_eq!(transcript.matches("stopped by Ctrl-C\nat frame ").count(), 1, "{transcript}");
    assert!(transcript.contains("> speed + 1\n4\n"), "{transcript}");
}

#[test]
fn a_reload_leaves_the_last_frame_on_show() {
    let (lead, look) = ("speed = 1\n:start salute\n:step\n", ":states\n:weights\n:events\n:draw");
    let plain = results(&format!("{lead}{look}"));
    for detour in ["let a = 1", ":step\nlet a = 1\n:rewind", ":reload\n:step 2\n:reload\n:rewind 2"]
    {
        assert_eq!(results(&format!("{lead}{detour}\n{look}")), plain, "{detour}");
    }
}

#[test]
fn the_past_is_bounded() {
    let (_, _, errors) = pipe(&["guard.pose"], ":step 4000\n:rewind 3601\n:rewind 3600\n:rewind");
    assert_eq!(
        errors,
        "error: it can go back only 3600 frames\nerror: there is no earlier frame\n"
    );
}

#[test]
fn generated_code_is_shown_at_each_stage() {
    for stage in ["ir", "clif", "asm"] {
        let mut check = Command::new(env!("CARGO_BIN_EXE_posec"));
        let folder = folder();
        check.current_dir(folder.path()).args(["check", "guard.pose", "--emit", stage]);
        let checked = String::from_utf8(check.output().unwrap().stdout).unwrap();
        let shown = results(&format!(":spawn statue\n:code {stage}"));
        assert!(shown.len() > 10 && checked.contains(&shown[0]), "{shown:#?}");
    }
    assert!(results(":code clif sqrt(speed)").iter().any(|line| line.contains(" = sqrt ")));
}

#[test]
fn the_manual_shows_real_sessions_and_every_command() {
    let root = Path::new(env!("CARGO_MANIFEST_DIR")).parent().unwrap();
    let page = fs::read_to_string(root.join("docs/repl.md")).unwrap();
    let blocks = page.split("```console\n").skip(1).map(|rest| rest.split("```").next().unwrap());
    let session: String = blocks.collect();
    let (command, shown) = session.split_once('\n').unwrap();
    let file = command.strip_prefix("$ posec repl ").unwrap();
    let entries: String =
        shown.lines().filter_map(|line| Some(line.strip_prefix("> ")?.to_owned() + "\n")).collect();
    let (_, transcript, _) = pipe_in(root, &[file, "--transcript"], entries.as_bytes());
    assert!(transcript == shown, "it now goes:\n{transcript}");

    for line in results(":help").iter().filter(|line| line.starts_with(':')) {
        let usage = line.split("  ").next().unwrap().replace('|', "\\|");
        assert!(page.contains(&format!("`{usage}`")), "{usage}");
    }
}

#[test]
fn a_name_of_the_librarys_is_replaced_for_the_files_that_meant_it() {
    let folder = folder();
    for (name, text) in [
        ("both.pose", "use \"mine.pose\"\nuse \"other.pose\""),
        ("mine.pose", "fn mine() -> float { smooth(0.5) }"),
        ("other.pose", "fn smooth(t: float) -> float { 7 }\nfn other() -> float { smooth(0.5) }"),
    ] {
        fs::write(folder.path().join(name), text).unwrap();
    }
    let ask = "[mine(), other(), smooth(0.5)]\n";
    let input = format!(
        "{ask}fn smooth(t: float) -> float {{ 8 }}\n{ask}fn smooth(t: float) -> float {{ nine }}"
    );
    let (_, results, errors) = pipe_in(folder.path(), &["both.pose"], input.as_bytes());
    assert_eq!(results, "[0.5, 7, 7]\n[0.5, 8, 8]\n");
    assert!(errors.contains("--> repl:1:32"), "{errors}");
}

#[test]
fn a_pipe_is_read_as_a_file_is() {
    let utf16: Vec<u8> =
        "\u{feff}1 + 1\r\n2 + 2\r\n".encode_utf16().flat_map(u16::to_le_bytes).collect();
    assert_eq!(pipe_in(folder().path(), &[], &utf16), (0, "2\n4\n".into(), "".into()));
    let (status, results, errors) = pipe_in(folder().path(), &[], b"1\n2 // caf\xe9\n");
    assert_eq!((status, &*results), (1, "1\n"));
    assert!(errors.contains("line 2") && errors.contains("as UTF-8"), "{errors}");
}

#[test]
fn a_script_of_the_library_is_known_through_a_reload_and_its_names_can_be_hidden() {
    let folder = tempfile::tempdir().unwrap();
    let mut new = Command::new(env!("CARGO_BIN_EXE_posec"));
    assert!(new.current_dir(folder.path()).args(["new", "."]).output().unwrap().status.success());
    let input =
        "speed = 1.4\n:step 2s\n:reload\n:states\n:doc roam\nat_rest.braking\nlet at_rest = 1\n";
    let (_, out, errors) = pipe_in(folder.path(), &["hero.pose"], input.as_bytes());
    assert!(
        out.contains("legs is moving") && out.contains("node roam(") && out.ends_with("3.5\n"),
        "{out}"
    );
    assert_eq!(errors, "");
}

#[test]
fn an_expression_runs_on_a_skeleton_that_the_file_knows_only_through_a_module() {
    let folder = folder();
    for (file, text) in [
        ("rules.pose", "asset dummy = \"std:mannequin\""),
        (
            "knight.pose",
            "use \"rules.pose\"\nfn twice(x: float) -> float { x * 2 }\ngraph hero on dummy { \"Idle\" }",
        ),
        ("main.pose", "use \"knight.pose\" as knight"),
    ] {
        fs::write(folder.path().join(file), text).unwrap();
    }
    let (status, out, errors) = pipe_in(folder.path(), &["main.pose"], b"knight.twice(2)");
    assert!(status == 0 && out.trim() == "4", "{out}{errors}");
}
