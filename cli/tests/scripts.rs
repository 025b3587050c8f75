//! `posec check`, `run` and `render` on scripts, through the binary.

use std::process::{Command, Output};

use serde_json::{Value, json};

const HERO: &str = r#"asset dummy = "std:mannequin"
skeleton body from dummy { mask upper = "spine_01".., bone hips = "pelvis" }
curve Grip = 0.5
enum Side { Left, Right }
struct Hit { damage: float, side: Side }

graph hero(speed = 0.0) on body {
    output pace = 1 / speed
    blend1d(speed, [0: "Idle", 1.4: "Walk"]) |> aim("head", vec3(1, 1.6, 1))
}

graph echo(n: int, yaw: angle, at: transform, hit: trigger<Hit>, jump: trigger, pair: [vec2; 2], clip: Clip, mask: Mask) on body {
    output n = n
    output yaw = yaw
    output at = at
    output hit = hit.value
    output jump = jump
    output pair = pair
    output clip = clip
    output mask = mask
    clip
}
"#;

const LOGIC: &str = r#"asset dummy = "std:mannequin"
enum Reaction { Light, Heavy, Knockdown, Death }
enum Rise { BackRise, RollLeft, RollRight, KipUp }

chooser hit_reaction(damage: float, headshot: bool) -> Reaction {
    0..999, true => Death
    0..20,  _    => Light
    20..60, _    => Heavy
    60..99, _    => Knockdown
    else         => Light
}

chooser wake_up(down: float, threat: bool) -> Rise {
    ..2s,   _     => BackRise
    2s..5s, true  => RollLeft
    2s..5s, false => RollRight
    5s..,   _     => KipUp
}

event Step(side: Rise)
slot Body
montage wave in Body { section all = "Aim"[0s..0.2s] }
clip walk = "Walk" { root_motion, at 0.15s: Step(KipUp) }

graph g(damage = 0.0, headshot = false, down = 3s, threat = false) on dummy {
    output reaction = hit_reaction(damage, headshot)
    output rise = wake_up(down, threat)
    output luck = random()
    machine outer {
        state note = "Idle"
        state moving = machine inner { state pace = walk }
        conduit gate
        note -> gate when elapsed > 0.1s && damage < 1 && down<damage * 0 + 9
        gate -> moving
    } |> slot(Body)
}
"#;

const WRONG: &str = "asset dummy = \"std:mannequin\"\ngraph g on dummy {\n    \"Wlak\" |> aim(\"head\", vec3(1), limit: 45)\n}\n";

fn posec_in(folder: &std::path::Path, arguments: &str) -> Output {
    for (name, text) in
        [("hero.pose", HERO), ("wrong.pose", WRONG), ("empty.pose", ""), ("logic.pose", LOGIC)]
    {
        std::fs::write(folder.join(name), text).unwrap();
    }
    Command::new(env!("CARGO_BIN_EXE_posec"))
        .current_dir(folder)
        .args(arguments.split(' '))
        .output()
        .unwrap()
}

fn posec(arguments: &str) -> Output {
    posec_in(tempfile::tempdir().unwrap().path(), arguments)
}

fn lines(arguments: &str) -> Vec<Value> {
    let stdout = String::from_utf8(posec(arguments).stdout).unwrap();
    stdout.lines().map(|line| serde_json::from_str(line).unwrap()).collect()
}

fn transcript(commands: &[&str]) -> String {
    let one = |arguments: &&str| {
        let Output { status, stdout, stderr } = posec(arguments);
        let stderr: String = String::from_utf8(stderr)
            .unwrap()
            .lines()
            .map(|line| format!("! {line}").trim_end().to_owned() + "\n")
            .collect();
        format!(
            "$ posec {arguments}\n{}{stderr}exit {}\n\n",
            String::from_utf8(stdout).unwrap(),
            status.code().unwrap()
        )
    };
    commands.iter().map(one).collect()
}

#[test]
fn check_reports_on_every_file() {
    insta::assert_snapshot!(transcript(&[
        "check hero.pose empty.pose",
        "check wrong.pose hero.pose",
        "check --json wrong.pose",
        "check --json hero.pose"
    ]));
    let missing = lines("check --json missing.pose");
    assert_eq!(
        (&missing[0]["code"], &missing[0]["file"], missing.len()),
        (&json!("E0801"), &json!("missing.pose"), 1)
    );
}

#[test]
fn check_shows_each_stage_of_the_code() {
    let stages = ["ir", "clif", "asm"].map(|stage| {
        String::from_utf8(posec(&format!("check hero.pose --emit {stage}")).stdout).unwrap()
    });
    for text in &stages {
        assert!(
            ["update hero", "update echo", "rig aim"].iter().all(|name| text.contains(name)),
            "{text}"
        );
    }
    assert!(
        stages[1].contains("f32x4") && !stages[0].contains("f32x4") && stages[2].contains("sqrt")
    );
}

#[test]
fn run_prints_for_a_person_and_refuses_a_wrong_call() {
    insta::assert_snapshot!(transcript(&[
        "run hero.pose --frames 2 --fps 10 --set speed=1.4 --bones root,head",
        "run hero.pose --frames 1 --no-pose",
        "run hero.pose --graph her",
        "run hero.pose --set sped=1",
        "run hero.pose --set speed",
        "run hero.pose --set speed=fast",
        "run hero.pose --set speed=1e99",
        "run hero.pose --graph echo --set n=1.5",
        "run hero.pose --graph echo --set at.position=vec3(1,2)",
        "run hero.pose --graph echo --set clip=Wlak",
        "run hero.pose --graph echo --set yaw=45 --frames 0",
        "run hero.pose --frames 1 --set speed=1 --bones hips",
        "run hero.pose --bones haed",
        "run empty.pose",
        "render hero.pose --clip Walk -o x.png",
        "render std:mannequin --set speed=1 -o x.png",
    ]));
}

#[test]
fn run_prints_a_line_of_json_for_each_update() {
    let played = lines("run hero.pose --json --frames 3 --fps 4 --bones all");
    assert_eq!(played, lines("run hero.pose --json --frames 3 --fps 4 --bones all --interpret"));
    let mut last = played[2].clone();
    assert_eq!(last["bones"].take().as_object().unwrap().len(), 66);
    let fault = json!({ "message": "the output `pace` was given NaN or infinity", "file": "hero.pose", "line": 8, "column": 12, "count": 1 });
    let root = json!({ "position": [0.0, 0.0, 0.0], "rotation": [0.0, 0.0, 0.0, 1.0], "scale": [1.0, 1.0, 1.0] });
    let expected = json!({
        "frame": 3, "time": 0.75, "states": {}, "events": [], "windows": [], "outputs": { "pace": 0.0 }, "faults": [fault],
        "root": root, "bones": null, "curves": { "Grip": 0.5 }, "feet": {},
    });
    assert_eq!(last, expected);
    let keyed = lines("pose std:mannequin --json --raw --clip Idle --time 0.75");
    for axis in 0..3 {
        let [found, keyed] = [&played[2], &keyed[0]]
            .map(|line| line["bones"]["hand_l"]["position"][axis].as_f64().unwrap());
        assert!((found - keyed).abs() < 1e-3);
    }
}

#[test]
fn every_kind_of_input_can_be_set() {
    let sets = "n=-3 yaw=0.5rad at=transform(scale:vec3(2)) at.position=1,2,30cm hit=Hit(35,Side.Right) jump=true pair=[vec2(1,2),[3,4]] clip=Run mask=upper";
    let played = lines(&format!(
        "run hero.pose --json --frames 2 --graph echo --set {}",
        sets.replace(' ', " --set ")
    ));
    let at = json!({ "position": [1.0, 2.0, 0.3], "rotation": [0.0, 0.0, 0.0, 1.0], "scale": [2.0, 2.0, 2.0] });
    let expected = json!({
        "n": -3, "yaw": 0.5, "at": at, "hit": { "damage": 35.0, "side": "Right" }, "jump": true,
        "pair": [[1.0, 2.0], [3.0, 4.0]], "clip": "Run", "mask": "upper",
    });
    assert_eq!((&played[0]["outputs"], &played[1]["outputs"]["jump"]), (&expected, &json!(false)));
}

#[test]
fn render_draws_what_the_graph_plays() {
    let folder = tempfile::tempdir().unwrap();
    let picture = |set: &str| {
        assert!(
            posec_in(
                folder.path(),
                &format!("render hero.pose --size 64 --cells 2 {set} -o out.png")
            )
            .status
            .success()
        );
        std::fs::read(folder.path().join("out.png")).unwrap()
    };
    let walking = picture("--set speed=1.4");
    assert!(
        walking == picture("--set speed=1.4 --interpret") && walking != picture("--set speed=0.1")
    );
    assert_eq!(posec_in(folder.path(), "render wrong.pose -o out.png").status.code(), Some(1));
    assert!(folder.path().join("out.png").exists());
}

#[test]
fn choosers_pick_as_their_tables_say() {
    let output = |sets: &str, name: &str| {
        lines(&format!("run logic.pose --json --frames 1 {sets}"))[0]["outputs"][name].clone()
    };
    assert_eq!(output("--set damage=5 --set headshot=true", "reaction"), "Death");
    assert_eq!(output("--set damage=35", "reaction"), "Heavy");
    assert_eq!(
        [output("--set threat=true", "rise"), output("--set threat=false", "rise")],
        ["RollLeft", "RollRight"]
    );
    assert_eq!(
        [output("--set down=1.9", "rise"), output("--set down=5", "rise")],
        ["BackRise", "KipUp"]
    );
    assert!(
        output("--seed 1", "luck") == output("--seed 1", "luck")
            && output("--seed 1", "luck") != output("--seed 2", "luck")
    );
}

#[test]
fn inspect_shows_coverage_and_diagrams() {
    insta::assert_snapshot!(transcript(&["inspect logic.pose", "inspect empty.pose"]));
    let report = &lines("inspect logic.pose --json")[0];
    assert_eq!(report["choosers"][0]["else"][1], json!({ "damage": "99..", "headshot": "false" }));
    assert_eq!(
        (&report["choosers"][1]["else"], &report["machines"][0]["states"]),
        (&json!([]), &json!(["note", "moving"]))
    );
}

#[test]
fn run_prints_states_events_and_the_root() {
    let played = lines("run logic.pose --json --fps 10 --frames 11 --no-pose");
    assert_eq!(
        (&played[0]["states"], &played[1]["states"]),
        (&json!({ "outer": "note" }), &json!({ "outer": "moving", "outer.inner": "pace" }))
    );
    assert_eq!(
        played[2]["events"],
        json!([{ "name": "Step", "weight": 1.0, "payload": { "side": "KipUp" } }])
    );
    assert!((played[10]["root"]["position"][2].as_f64().unwrap() - 1.4).abs() < 0.01);
    let waved = lines("run logic.pose --json --fps 10 --frames 2 --start wave");
    assert_eq!(
        waved[1]["events"][0]["payload"],
        json!({ "montage": "wave", "interrupted": false })
    );
}
