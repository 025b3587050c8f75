//! Several characters in one scene.

use std::fs;

use glam::Vec3;
use posec::rhai::{Character, Scenario};
use serde_json::json;

use super::{Project, root};

const TROOP: &str = include_str!("../troop.pose");

/// The assembly is there from the start, and the crowd's member from the 31st update.
const SCENARIO: &str = r#"
    let singer = add_character("bard", vec3(2, 0, 0), 0.0, "singer");
    add_ledge(vec3(0, 0, -1), PI(), 1, 1);
    after(0.5, || { add_character("horde", vec3(-2, 0, 0), 0); add_box(vec3(5, 0, 0), vec3(1, 1, 1)); });
    fn update(who, time, dt) { if who == singer && time > 0.26 { who.cape.wind = 2.0; } }
    fn on_event(who, event) { if event.name == "Flap" { hero.speed = 7.0; } }"#;

const PLAY: &str = "--graph hero --script a.rhai";

#[test]
fn run_prints_each_character_and_leaves_the_hero_s_fields_alone() {
    let project = Project::new(TROOP, SCENARIO);
    let flags = "--frames 120 --ground slope --bones head";
    let mut rows = project.rows(&format!("{PLAY} {flags}"));
    assert!(rows[29]["characters"]["horde"].is_null());
    assert_eq!(rows[30]["characters"]["horde"]["graph"], "horde");
    let (singer, horde) = (&rows[119]["characters"]["singer"], &rows[119]["characters"]["horde"]);
    assert_eq!(singer["pieces"]["cape"]["states"], json!({"sway": "wild"}));
    assert_eq!(singer["bones"], rows[119]["bones"]);
    // Each is carried up the slope, and the one that came late has walked for less time.
    assert!(root(singer).distance(root(&rows[119]) + Vec3::X * 2.0) < 1e-4);
    assert!(root(horde).distance(root(&rows[89]) - Vec3::X * 2.0) < 0.01 && root(horde).y > 0.3);

    rows.iter_mut().for_each(|row| _ = row.as_object_mut().unwrap().remove("characters"));
    assert_eq!(rows, project.rows(&format!("--graph hero {flags}")));

    let text = project.out(&format!("run a.pose {PLAY}"));
    assert!(text.contains("event: singer: cape.Flap"), "{text}");
    assert!(text.lines().any(|it| it.starts_with("  singer ") && it.contains("cape.sway is wild")));
    let watched = project.out(&format!("run a.pose {PLAY} --watch --frames 20"));
    assert!(watched.contains("0.283  singer: cape.sway is wild"), "{watched}");
}

#[test]
fn a_scene_replays_as_it_ran_on_its_own_ground() {
    let project = Project::new(TROOP, SCENARIO);
    for ground in ["", " --ground stairs", " --ground turntable"] {
        let live =
            project.rows(&format!("{PLAY} --frames 70 --bones head --record a.take{ground}"));
        assert_eq!(live, project.rows("--graph hero --replay a.take --bones head"));
    }

    let path = project.0.path().join("a.take");
    let bytes = fs::read(&path).unwrap();
    project.write("a.pose", &TROOP.replace("crowd horde", "crowd mob"));
    assert!(project.refusal("run a.pose --graph hero --replay a.take").contains("horde"));
    fs::write(&path, &bytes[..bytes.len() / 2]).unwrap();
    assert!(project.refusal("run a.pose --replay a.take").contains("cut short or damaged"));
}

#[test]
fn a_test_steps_a_scene_together_and_each_loaded_character_alone() {
    let project = Project::new(TROOP, SCENARIO);
    project.write("b.pose", TROOP);
    project.test(
        r#"
        let hero = load("a.pose", "hero");
        let loner = load("b.pose", "hero");
        fn gone(who) { who.root().position.z }

        fn test_any_of_a_scene_steps_it() {
            let rival = hero.add_character("hero");
            let follower = add_character("hero");
            rival.run(1);
            assert(gone(hero) > 1 && gone(rival) == gone(hero));
            assert(gone(loner) == 0 && gone(follower) == 0);
            assert_eq(rival.trace(), hero.trace());
            assert_eq(`${rival}`, "hero#2");
            assert_eq(rival.run_until("Step", 2).name, "Step");
        }
        fn test_a_loaded_character_can_join() {
            loner.run(1);
            hero.add_character(loner, "guest");
            hero.run(1);
            assert_near(gone(loner), 2 * gone(hero), 0.01);
            assert_eq(loner.trace().split("Step").len(), 3);
        }
        fn test_each_is_carried_and_judged() {
            let other = load_on("stairs", "a.pose", "hero").add_character("hero", vec3(1, 0, 2), 0);
            other.run(0.5);
            assert(other.root().position.y > 0.7);
            assert_eq(other.motion().frames, 30);
        }"#,
    );
    project.write(
        "a.test.rhai",
        r#"fn test_early() { add_character("hero"); }
        fn test_itself() { let a = load("a.pose"); a.add_character(a); }
        fn test_driven() { let a = load("a.pose"); a.drive("a.rhai"); load("a.pose").add_character(a); }
        fn test_second() { load("a.pose").add_character("hero").drive("a.rhai"); }"#,
    );
    let errors = project.refusal("test");
    for wanted in ["`load` a character first", "scene already", "already shares", "first character"]
    {
        assert!(errors.contains(wanted), "{errors}");
    }
}

#[test]
fn render_gives_each_character_a_tint() {
    let project = Project::new(TROOP, SCENARIO);
    let is_blue = |[red, _, blue]: [i32; 3]| blue > red + 60;
    let is_red = |[red, green, blue]: [i32; 3]| red > green + 50 && (green - blue).abs() < 10;
    let count = |flags: &str, color: fn([i32; 3]) -> bool| {
        project.pixels(&format!("a.pose --view front --frames 1 {flags}"), color)
    };
    assert!(count("--graph hero", is_blue) == 0 && count(PLAY, is_blue) > 30);
    assert!(count(PLAY, is_red) < 5 && count(&format!("{PLAY} --from 1"), is_red) > 30);
}

#[test]
fn the_repl_plays_and_rewinds_a_scene() {
    let text = Project::new(TROOP, "").repl(
        r#":step 2
        :rhai let singer = add_character("bard", vec3(2, 0, 0), 0, "singer")
        :step 10
        :rhai singer.cape.wind = 2.0
        :step 10
        :events
        :rhai `ahead ${singer.root().position}`
        :rewind 21
        :step 21
        :events
        :rhai `ahead ${singer.root().position}`
        "#,
    );
    assert_eq!(text.matches("frame 13: singer: cape.Flap").count(), 2, "{text}");
    let places: Vec<_> = text.lines().filter(|line| line.contains("ahead vec3(2")).collect();
    assert!(places.len() == 2 && places[0] == places[1], "{text}");
}

#[test]
fn a_rust_host_updates_what_a_scenario_adds() {
    let loader = posec::MemoryLoader::new().with("a.pose", TROOP);
    let program = posec::Engine::new().loader(loader).load("a.pose").unwrap();
    let hero = Character::new(program.spawn("hero").unwrap());
    let source = r#"add_character("hero", "rival"); add_ledge(vec3(0, 0, 1), 0, 2, 1);"#;
    let mut scenario = Scenario::new("a.rhai", source, &[("hero", &hero)]).unwrap();
    scenario.update(0.5).unwrap();
    let [_, (name, rival)] = &scenario.characters()[..] else { panic!("there should be two") };
    assert_eq!((&**name, rival.with(|it| it.time())), ("rival", 0.5));
    let [ledge] = scenario.boxes()[..] else { panic!("there should be one") };
    assert_eq!((ledge.position, ledge.scale), ([0.0, 1.0, 1.5], [4.0, 2.0, 1.0]));
}

#[test]
fn a_stored_scene_of_the_first_version_replays() {
    let project = Project::new(include_str!("../../../tests/formats/duel.pose"), "");
    let stored = include_bytes!("../../../tests/formats/duel.1.scene");
    fs::write(project.0.path().join("a.take"), stored).unwrap();
    let rows = project.rows("--replay a.take");
    let victim = &rows[39]["characters"]["victim"];
    assert_eq!((rows.len(), &victim["outputs"]["felt"]), (40, &7.into()));
    // They started a metre aside from each other, and each has made up half of that.
    assert!([&rows[39], victim].iter().all(|it| (super::root(it).x - 0.5).abs() < 1e-3));
}
