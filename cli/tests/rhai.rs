//! Rhai scenarios and `posec test`, through the binary and from a host.

mod support;

use std::fs;
use std::path::Path;

use posec::internal::{RhaiConsole, Scene, parse_value, set_input};
use posec::rhai::{Character, Scenario};
use posec::{Engine, Graph, MemoryLoader, Trace, Value};
use support::posec;

const ECHO: &str = r#"asset dummy = "std:mannequin"
skeleton body from dummy { mask upper = "spine_01".. }
enum Side { Left, Right }
struct Hit { damage: float, side: Side }
event Hurt(damage: float, side: Side)
slot Arms
montage reload in Arms {
    section start = "Aim"[0s..0.3s] -> start
    section end = "Aim"[0.3s..0.9s]
}

chooser flinch(damage: float, side = Side.Left) -> Side {
    ..20, _ => side
    else    => Right
}
random chooser die() -> int {
    _ => 1
    _ => 2
}
fn kind(x: float) -> int { 1 }
fn kind(x: int) -> int { 2 }
fn kind(x: vec3) -> int { 3 }
fn worse(hit: Hit, by: float) -> Hit { Hit(hit.damage / by, hit.side) }

graph echo(speed: float, n: int, at: transform, hit: trigger<Hit>, jump: trigger, pair: [vec2; 2], clip: Clip, mask: Mask) on body {
    if hit { emit Hurt(hit.value.damage, hit.value.side) }
    output twice = n * 2
    output place = at.position
    output sum = pair[0] + pair[1]
    output played = clip
    output jumped = jump
    play(clip) |> slot(Arms)
}
"#;

fn echo() -> Graph {
    let loader = MemoryLoader::new().with("echo.pose", ECHO);
    Engine::new().loader(loader).load("echo.pose").unwrap().graph("echo").unwrap()
}

fn folder(name: &str, script: &str) -> tempfile::TempDir {
    let folder = tempfile::tempdir().unwrap();
    fs::write(folder.path().join("echo.pose"), ECHO).unwrap();
    fs::write(folder.path().join(name), script).unwrap();
    folder
}

#[test]
fn every_example_has_a_scenario_and_passes_its_tests() {
    let examples = Path::new(env!("CARGO_MANIFEST_DIR")).join("../examples");
    for path in fs::read_dir(&examples).unwrap().map(|entry| entry.unwrap().path()) {
        if path.extension().is_some_and(|extension| extension == "pose") {
            let has = |extension| path.with_extension(extension).exists();
            assert!(has("rhai") && has("test.rhai"), "{}", path.display());
        }
    }
    let (status, out, _) = posec(&examples, "test --coverage");
    assert_eq!(status, 0, "{out}");
    assert!(out.contains("legs: 11 of 11 states") && !out.contains("    never "), "{out}");
}

#[test]
fn a_script_plays_a_montage_of_two_assets() {
    let test = r#"fn test_it() {
        let hero = load("m.pose");
        hero.start("tour");
        hero.run(0.4);
        assert_eq(hero.section("tour"), "own");
        let halfway = hero.root().position.z;
        hero.run_until("Landed", 0.4);
        assert_eq(hero.section("tour"), "borrowed");
        assert(hero.root().position.z > halfway + 0.3, "it goes on");
    }"#;
    let script = r#"asset dummy = "std:mannequin"
        asset large = "std:mannequin" { unit 1.2m }
        retarget large -> dummy
        event Landed
        slot Action
        montage tour in Action {
            section own = dummy."Walk"[0s..0.5s] { root_motion }
            section borrowed = large."Walk" { root_motion, at 0.2s: Landed }
        }
        graph g on dummy { dummy."Idle" |> slot(Action) }"#;
    let folder = folder("a.test.rhai", test);
    fs::write(folder.path().join("m.pose"), script).unwrap();
    let (status, out, errors) = posec(folder.path(), "test");
    assert!(status == 0 && out.contains("1 passed"), "{out}{errors}");
}

#[test]
fn coverage_lists_what_no_test_reaches() {
    let folder = folder(
        "a.test.rhai",
        r#"fn test_it() { load("./m.pose"); let it = load("m.pose"); it.run(0.1); it.n = 1; it.run(0.1); it.n = 2; it.run(0.1); }"#,
    );
    let script = r#"asset dummy = "std:mannequin"
        graph g(n = 0) on dummy {
            machine m {
                state a = "Idle"
                state b = "Walk"
                state c = "Run"
                conduit tried, crossed
                a -> tried when n == 1
                tried -> c when n > 5
                a -> crossed when n == 2
                crossed -> b
                b | c -> a when n < 0
            }
        }
        graph unused on dummy { machine other { state only = "Idle" } }"#;
    fs::write(folder.path().join("m.pose"), script).unwrap();
    insta::assert_snapshot!(posec(folder.path(), "test --coverage").1, @r"
    ok      ./a.test.rhai test_it
    m.pose:3 m: 2 of 3 states, 2 of 5 transitions
        never in c
        never a -> tried when n == 1 (line 8)
        never tried -> c when n > 5 (line 9)
        never b | c -> a when n < 0 (line 12)
    m.pose:15 other: 0 of 1 states, 0 of 0 transitions
        never in only
    coverage: 2 of 4 states, 2 of 5 transitions
    1 passed, 0 failed
    ");
}

/// Each example is a scenario for the fighter, or tests of it.
#[test]
fn the_examples_in_the_docs_run() {
    let pages = [include_str!("../../docs/rhai.md"), include_str!("../../docs/scenes.md")];
    let examples: Vec<_> = pages.iter().flat_map(|page| page.split("```rhai").skip(1)).collect();
    assert!(examples.len() >= 2);
    for example in examples.iter().map(|rest| rest.split("```").next().unwrap()) {
        let folder = folder("a.rhai", example);
        fs::write(folder.path().join("fighter.pose"), include_str!("../../examples/fighter.pose"))
            .unwrap();
        let is_test = example.contains("fn test_");
        let scenario = "run fighter.pose --script a.rhai --frames 240";
        let ran = posec(folder.path(), if is_test { "test a.rhai --update" } else { scenario });
        assert_eq!(ran.0, 0, "{example}\n{}{}", ran.1, ran.2);
    }
}

#[test]
fn a_scenario_starts_a_montage_and_hears_events_in_any_encoding() {
    let script = r#"fn update(hero, time, dt) {                      // before each update
    hero.speed = if time < 2.0 { 1.4 } else { 3.5 };
    if time > 3.0 && !hero.playing("reload") { hero.start("reload"); }
    if time > 3.2 { hero.stop("reload"); }
}
fn on_event(hero, event) { print(`${event.name} at weight ${event.weight}`); }"#;
    let windows = format!("\u{feff}{}", script.replace('\n', "\r\n"));
    let utf16 = windows.encode_utf16().flat_map(u16::to_le_bytes).collect();
    for bytes in [script.into(), script.replace('\n', "\r").into(), windows.into(), utf16] {
        let folder = folder("a.rhai", "");
        fs::write::<_, Vec<u8>>(folder.path().join("a.rhai"), bytes).unwrap();
        let (status, _, err) =
            posec(folder.path(), "run echo.pose --script a.rhai --fps 8 --frames 27");
        assert!(status == 0 && err.ends_with("Ended at weight 1.0\n"), "{err}");
    }
}

#[test]
fn values_and_controls_cross_both_ways() {
    let script = r#"let it = load("echo.pose", "echo");
        fn test_values() {
            it.speed = 1.4; it.n = 20; it.n += 1; it.at.position.y = 2; it.clip = "Run"; it.mask = "upper";
            it.pair = [vec2(1, 2), vec2(0, 0)]; it.pair[1].x = 10; it.fire("jump");
            it.step();
            assert_eq([it.speed, it.twice, it.played, it.mask, it.jumped], [1.4, 42, "Run", "upper", true]);
            assert_eq(it.place, vec3(0, 2, 0));
            assert_eq(it.output("sum"), vec2(11, 2));
            assert_eq(it.sum.to_string(), "vec2(11, 2)");
            try { it.pair = [vec2(5, 5), 0]; } catch {}
            assert_eq(it.pair[0], vec2(1, 2));
            it.fire("hit", #{ damage: 35, side: "Right" });
            let event = it.run_until("Hurt", 1);
            assert_eq([event.name, event.weight, event.damage, event.side, it.jumped], ["Hurt", 1.0, 35.0, "Right", false]);
            it.set_root(vec3(1, 0, 0), quat(0, 0, 0, 1));
            assert_eq(it.root().position.x, 1.0);
            assert_near(it.bone("head").position.y, 1.55, 0.25);
        }
        fn test_montages() {
            it.start("reload"); it.run(1);
            assert_eq(it.section("reload"), "start");
            it.next("reload", "end"); it.run(0.3);
            assert_eq(it.section("reload"), "end");
            it.jump("reload", "start"); it.step();
            assert_eq(it.section("reload"), "start");
            it.stop("reload");
            assert_eq(it.run_until("Ended", 1).montage, "reload");
            assert(!it.playing("reload"));
        }
        fn test_functions() {
            assert_eq([flinch(5), flinch(35), flinch(5, "Right"), it.flinch(5)], ["Left", "Right", "Right", "Left"]);
            assert_eq([kind(0.5), kind(1), kind(vec3(0, 0, 0))], [1, 2, 3]);
            assert_eq(worse(#{ damage: 35, side: "Right" }, 0.5), #{ damage: 70.0, side: "Right" });
        }
        fn test_vectors() {
            let turn = euler(PI() / 2, 0, 0);
            assert_near(turn * vec3(0, 0, 1), vec3(1, 0, 0), 1e-6);
            assert_near(turn * inverse(turn), quat(0, 0, 0, 1), 1e-6);
            assert_eq(cross(vec3(1, 0, 0), vec3(0, 1, 0)), vec3(0, 0, 1));
            assert_eq(length(-(2 * vec2(2, 3) - vec2(2, 4) / 2.0)), 5.0);
        }"#;
    let (status, out, _) = posec(folder("a.test.rhai", script).path(), "test");
    assert!(status == 0 && out.ends_with("4 passed, 0 failed\n"), "{out}");
}

#[test]
fn mistakes_and_runaways_stop_with_their_line() {
    let graph = echo();
    let mut report = String::new();
    for line in [
        "hero.sped = 1",
        "print(hero.twic)",
        "hero.speed = true",
        "hero.speed = 1e300",
        "hero.n = 1.5",
        "hero.twice = 1",
        "hero.place.x = 1",
        "hero.jump = true",
        "hero.pair[0] = vec3(1, 2, 3)",
        r#"hero.clip = "Wlak""#,
        r#"hero.fire("hit", #{ damge: 1 })"#,
        r#"hero.fire("hit", #{ side: "Lft" })"#,
        r#"hero.start("relod")"#,
        r#"wait_for("Hrt", hero, |event| ())"#,
        r#"hero.fire("hit", #{}); wait_for("Hurt", hero, |event| event.sid)"#,
        "flinch(true)",
        r#"flinch(5, "Lft")"#,
        "hero.flinch()",
        "worse(#{ damage: 1 }, 0)",
        "loop {}",
        "while time < 1 {}",
        "loop { try { loop {} } catch {} }",
        "update(hero, time, dt)",
        r#"let text = "a"; loop { text += text }"#,
        "let list = [1]; loop { list += list }",
        "let list = []; loop { list = [list] }",
        "let map = #{}; let n = 0; loop { n += 1; map[`${n}`] = n }",
        "let map = #{}; for n in 0..3000 { map[`${n}`] = `${n}` } loop { let copy = map }",
        "let f = || 1; loop { let g = f; f = || g }",
        r#"let f = Fn("f"); loop { f = f.curry(f) }"#,
        "loop { after(1, || 1) }",
        "for n in 0..99 { after(0, || { for n in 0..100000 { n; } }) }",
        "after(0, || { loop {} })",
        r#"let f = Fn("f"); loop { f = curry(f, f) }"#,
        "sleep(100)",
        r#"eval("1")"#,
        r#"import "echo" as echo"#,
    ] {
        let source = format!("fn update(hero, time, dt) {{\n{line}\n}}");
        let error = Scenario::new("a.rhai", &source, &[("hero", &Character::new(graph.spawn()))])
            .and_then(|mut scenario| (0..2).try_for_each(|_| scenario.update(0.1)))
            .expect_err(line);
        report += &format!("{line}\n    {error}\n");
    }
    insta::assert_snapshot!(report);
}

#[test]
fn a_wrong_call_says_how_to_write_it() {
    let graph = echo();
    let run = |source: &str| {
        Scenario::new("a.rhai", source, &[("hero", &Character::new(graph.spawn()))])
            .and_then(|mut scenario| scenario.update(0.1))
    };
    let mut report = String::new();
    for source in [
        "after(1, |hero| hero.n)",
        "every(1, |time| hero.n)",
        r#"wait_for("Hurt", hero, || hero.n)"#,
        r#"after(1, hero.fire("jump"))"#,
        r#"wait_for("Hurt", |event| 1)"#,
        "let f = |a| a; f.call()",
        r#"hero.strat("reload")"#,
        "hero.start()",
        r#"hero.jump("reload", 2)"#,
        "vec3()",
        "vec3(1, 2, 3) + 1",
        "flinch()",
        "flinch(1, 2, 3)",
        "flnich(1)",
        "die()",
        "fn half(x) { x / 2 } half(1, 2)",
        "hero.run(1)",
        "assert(true)",
        "let n = 1; fn more() { n + 1 } fn update(hero, time, dt) { more() }",
        "fn act() { hero.n = 1 } act()",
        "fn act() { hero.n = 1 } after(0, || act())",
        "heor.n = 1",
        "after(0.5s, || 1)",
        "after(200ms, || 1)",
        "after(9f, || 1)",
        "hero.speed = 90deg;",
        "fn on_update(hero, time, dt) {}",
        "fn Update() {}",
        "fn udpate(hero, time, dt) {}",
        "fn onEvent(hero, event) {}",
        "fn on_events(hero, event) {}",
        "fn update(hero) {}",
    ] {
        report += &format!("{source}\n    {}\n", run(source).expect_err(source));
    }
    insta::assert_snapshot!(report);
    for source in [
        "fn on_update(hero) {} fn update(hero, time, dt) { on_update(hero) }",
        "let n = 1; fn more() { n + 1 } fn update(hero, time, dt) { more!() }",
        "fn tick() {} fn prevent() {} after(0, tick); hero.speed = to_radians(90.0)",
    ] {
        run(source).expect(source);
    }
}

#[test]
fn the_test_command_says_what_kind_of_file_it_takes() {
    let (status, out, _) = posec(folder("a.rhai", "").path(), "test echo.pose");
    assert!(status == 1 && out.contains("takes `.test.rhai` files"), "{out}");
}

#[test]
fn a_scenario_keeps_variables_and_time_for_several_characters() {
    let graph = echo();
    let [hero, rival] = [(); 2].map(|()| Character::new(graph.spawn()));
    let source = r#"let hurts = 0;
        every(0.2, || rival.fire("hit", #{ damage: 5 }));
        after(0.3, || hero.start("reload"));
        wait_for("Hurt", rival, |event| hero.at.position.x += event.damage);
        fn on_event(who, event) { if who == rival { hurts += 1; } }
        fn update(who, time, dt) { who.n = hurts; }"#;
    let mut scenario = Scenario::new("a", source, &[("hero", &hero), ("rival", &rival)]).unwrap();
    let mut trace = Trace::new();
    for _ in 0..6 {
        scenario.update(0.1).unwrap();
        hero.with(|instance| trace.record(instance));
    }
    insta::assert_snapshot!(trace);
}

#[test]
fn a_host_registers_the_bindings_in_its_own_engine() {
    let graph = echo();
    let (mut engine, mut scope) = (rhai::Engine::new(), rhai::Scope::new());
    posec::rhai::register(&mut engine);
    let hero = Character::new(graph.spawn());
    posec::rhai::register_functions(&mut engine, &hero);
    engine.run_with_scope(scope.push("hero", hero.clone()), "hero.n = 2 * kind(1)").unwrap();
    hero.with(|instance| instance.update(0.1));
    assert_eq!(hero.with(|instance| instance.get(graph.output("twice").unwrap())), Some(8));
}

#[test]
fn lines_keep_their_variables_functions_and_timers() {
    let hero = Character::new(echo().spawn());
    let mut console = RhaiConsole::new(&Scene::new(&[("hero", &hero)]));
    let mut run = |line| console.run(line).map_err(|error| error.to_string());
    assert_eq!(run("let n = 3; fn triple(n) { n * 3 }"), Ok(None));
    assert_eq!(run("after(0, || hero.n = triple(n))"), Ok(None));
    assert!(run("hero.sped").unwrap_err().ends_with("did you mean `speed`?"));
    assert!(run("loop {}").unwrap_err().contains("operations"));
    assert_eq!(run("n += 1; vec2(n, 0.5)"), Ok(Some("vec2(4, 0.5)".into())));
    console.scenario.update(0.1).unwrap();
    assert_eq!(console.run("hero.twice").unwrap().unwrap(), "24");
}

#[test]
fn a_value_prints_as_it_is_written() {
    let mut instance = echo().spawn();
    for (input, output, text) in [
        ("at.position", "place", "vec3(0, 1.4, -2)"),
        ("clip", "played", "\"Run\""),
        ("jump", "jumped", "true"),
    ] {
        set_input(&mut instance, input, &parse_value(text).unwrap()).unwrap();
        instance.update(0.1);
        let found = instance.output_values().find(|found| found.0 == output).unwrap();
        assert_eq!(found.1.to_string(), text);
    }
    for text in ["Heavy", "1.5", "45deg", "-12.3deg", "[1, 2]", "Hit(damage: 35)", r#""a""b""#] {
        assert_eq!(parse_value(text).unwrap().to_string(), text);
    }
    assert_eq!(format!("{:.3}", Value::Vector(vec![-1e-6, 0.25])), "vec2(0.000, 0.250)");
}

#[test]
fn a_scenario_prints_apart_from_the_results() {
    let script = "\u{feff}fn update(hero, time, dt) {\r\n print(hero.n); hero.n += 1; if hero.n > 2 { throw `enough` } }";
    let folder = folder("a.rhai", script);
    let (status, out, err) = posec(folder.path(), "run echo.pose --script a.rhai --json");
    let twice = |line| line_of_json(line)["outputs"]["twice"].as_i64().unwrap();
    assert_eq!((status, out.lines().map(twice).collect()), (1, vec![2, 4]));
    assert!(err.contains("0\n1\n2\nerror: a.rhai:2:") && err.ends_with("enough\n"), "{err}");
    let (status, _, err) = posec(folder.path(), "render echo.pose --script a.rhai -o a.png");
    assert!(status == 1 && err.ends_with("enough\n"), "{err}");
}

fn line_of_json(line: &str) -> serde_json::Value {
    serde_json::from_str(line).unwrap()
}

#[test]
fn a_snapshot_changes_only_when_asked() {
    let script = |n| {
        format!(
            r#"fn test_a() {{ let it = load("echo.pose"); it.n = {n}; it.step(); it.snapshot("n") }}"#
        )
    };
    let folder = folder("a.test.rhai", &script(1));
    let test = |arguments| posec(folder.path(), arguments);
    assert_eq!([test("test").0, test("test --update").0, test("test").0], [1, 0, 0]);
    fs::write(folder.path().join("a.test.rhai"), script(2)).unwrap();
    for _ in 0..2 {
        let (status, out, _) = test("test a.test.rhai");
        assert!(
            status == 1 && out.contains("-  0.017  twice = 2\n    +  0.017  twice = 4"),
            "{out}"
        );
    }
    assert_eq!([test("test snapshots").0, test("test missing.rhai").0], [1, 1]);
}

#[test]
fn a_failed_check_says_where_and_why() {
    let script = r#"let it = load("echo.pose");
fn test_a() { assert(false) }
fn test_b() { assert_eq(it.place, vec3(1, 2, 3)) }
fn test_c() { assert_near(1, 2, 0.5) }
fn test_d() { it.run_until("Hurt", 0.5) }
fn test_e() { it.snapshot("../a") }
fn test_f() { loop { it.run(1666) } }
fn test_g() { assert_eq(it.played, 1) }
fn  test_h () { loop {} }
fn test_i() { loop { load("echo.pose") } }
fn test_j() { print("é"); assert(it.n > 1 // (
    && ")" != "\"", "too few") }
fn test_k() { it.run(1667) }
fn test_l() { it.step(10) }
fn test_m(hero) {}
fn testCamelCase() {}
fn test_n() { after(1, || 1) }
fn test_o() { it.run_until("Hurt") }
fn test_p() { test_helper(1) }
fn test_helper(n) { it.n = n }
fn test_q() { flinch() }
fn test_r() { load("a.rhai") }
fn test_s() { it.drive("echo.pose") }
fn test_t() { assert(it.n) }
fn test_u() { hurry() }
fn hurry() { it.speed = 2 }"#;
    let (status, out, _) = posec(folder("a.test.rhai", script).path(), "test a.test.rhai");
    assert_eq!(status, 1);
    insta::assert_snapshot!(out);
}
