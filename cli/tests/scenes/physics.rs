//! Every command simulates a ragdoll against the ground and the boxes, with no set-up.

use glam::Vec3;
use posec_assets::{DEFAULT_SIZE_LIMIT, DiskLoader, Terrain, import};
use serde_json::Value;

use super::{CAST, Project, position, root};

/// In metres: how far over the ground the hips of a body that lies there are.
const LYING: std::ops::Range<f32> = 0.03..0.35;

/// Rhai that has `hero` go limp, and topples it.
const FELL: &str =
    r#"hero.dead = true; hero.fire("hit", #{ bone: "spine_03", push: vec3(30, 0, 80) });"#;

fn in_world(row: &Value, bone: &str) -> Vec3 {
    let rotation = serde_json::from_value(row["root"]["rotation"].clone()).unwrap();
    root(row) + glam::Quat::from_array(rotation) * position(&row["bones"][bone])
}

#[test]
fn a_limp_body_lies_on_each_ground_far_from_the_origin() {
    // Here a flight goes up, and patches of each kind meet.
    let project = Project::new(CAST, &format!("hero.place(vec3(48, 0, 51.5), 0); {FELL}"));
    for (flag, terrain) in [
        ("", Terrain::Flat),
        (" --ground slope", Terrain::Slope),
        (" --ground stairs", Terrain::Stairs),
        (" --ground rough", Terrain::Rough),
        (" --ground platform", Terrain::Platform),
    ] {
        let rows = project.rows(&format!("--script a.rhai --frames 150 --bones pelvis,head{flag}"));
        let last = rows.last().unwrap();
        assert!(rows.iter().all(|row| row["faults"] == Value::Array(Vec::new())));
        for bone in ["pelvis", "head"] {
            let point = in_world(last, bone);
            let height = point.y - terrain.at(2.5).height(point.into());
            assert!(LYING.contains(&height), "{flag}: {bone} is {height} m up");
        }
    }
}

#[test]
fn a_test_s_bodies_meet_floors_boxes_and_blows() {
    let fell = format!("fn fell(hero) {{ {FELL} }}");
    Project::new(CAST, "").test(&(fell + r#"
        fn hips(who) { who.world("pelvis").position }

        fn test_a_body_lies_on_a_box_and_another_on_the_floor() {
            let hero = load("a.pose");
            let other = hero.add_character("guard", vec3(5, 0, 0), 0);
            add_box(vec3(0, 0.5, 0), vec3(6, 1, 6));
            hero.place(vec3(0, 1, 0), 0);
            for who in [hero, other] { fell(who); }
            hero.run(2);
            assert_near(hips(hero).y, 1.15, 0.1);
            assert_near(hips(other).y, 0.15, 0.1);
        }
        fn test_one_that_is_knocked_onto_a_box_or_off_it_gets_up_there() {
            add_ledge(vec3(0, 0, 0.4), 0, 0.4, 4);
            let low = load("a.pose", "fighter");
            let high = low.add_character("fighter", vec3(0, 0.4, 4.3), 0);
            for who in [low, high] {
                who.fire("knocked");
                who.fire("hit", #{ bone: "pelvis", push: vec3(0, 120, 170) });
            }
            low.run(7);
            assert_near(low.root().position.y, 0.4, 0.001);
            assert_near(high.root().position.y, 0, 0.001);
            for who in [low, high] { assert(hips(who).y - who.root().position.y > 0.9); }
        }
        fn test_a_turntable_carries_a_body() {
            let hero = load_on("turntable", "a.pose");
            fell(hero);
            hero.run(2);
            let before = hips(hero) - vec3(1, 0, 0);
            hero.run(1);
            assert_near(hips(hero) - vec3(1, 0, 0), euler(PI() / 9, 0, 0) * before, 0.03);
        }
        fn test_a_blow_names_its_bone() {
            let hero = load("a.pose", "fighter");
            hero.run(0.2);
            let before = hero.world("upperarm_l").position;
            hero.fire("hit", #{ bone: "upperarm_l", push: vec3(0, 0, -40) });
            hero.run(0.15);
            assert(hero.world("upperarm_l").position.z < before.z - 0.05);
        }
        fn test_a_thrown_body_finds_ground_wherever_it_lands() {
            let hero = load_on("rough", "a.pose");
            hero.dead = true;
            hero.step();
            hero.fire("hit", #{ bone: "pelvis", push: vec3(0, 300, 700) });
            hero.run(2.5);
            assert(hips(hero).z > 6 && hips(hero).y > -0.2, `${hips(hero)}`);
        }
        fn test_world_finds_bones_and_sockets() {
            let hero = load("a.pose", "plain");
            hero.place(vec3(1, 0, 2), 1);
            hero.step();
            assert_near(hips(hero), vec3(1, 0, 2) + euler(1, 0, 0) * hero.bone("pelvis").position, 0.0001);
            assert_near(hero.world("palm").position, vec3(1, 0, 2) + euler(1, 0, 0) * hero.socket("palm").position, 0.0001);
        }"#));
}

#[test]
fn a_replay_tells_the_logic_what_the_recorded_physics_did() {
    let project =
        Project::new(CAST, r#"hero.place(vec3(0, 0, 2), 0); after(0.1, || hero.fire("knocked"));"#);
    let live = project.rows(
        "--graph fighter --script a.rhai --frames 200 --bones head --ground stairs --record a.take",
    );
    let replay = |flags: &str| project.rows(&format!("--graph fighter --replay a.take {flags}"));
    assert!(live == replay("--bones head --ground stairs"));
    let roots = |rows: &[Value]| Vec::from_iter(rows.iter().map(root));
    assert!(roots(&live)[199].distance(roots(&live)[0]) > 0.1);
    assert_eq!(roots(&live), roots(&replay("--ground rough")));

    let rests = |flags: &str| {
        Vec::from_iter(project.rows(flags).iter().map(|row| row["outputs"]["rests"] == true))
    };
    project.write("a.rhai", FELL);
    let live = rests("--script a.rhai --frames 240 --record b.take");
    assert!(live.contains(&true));
    assert_eq!(live, rests("--replay b.take --ground platform"));
    assert_eq!(live, rests("--replay b.take --no-pose"));
    assert!(!rests("--script a.rhai --frames 240 --no-pose").contains(&true));
}

#[test]
fn export_bench_and_the_repl_have_physics() {
    let project = Project::new(CAST, FELL);
    project.out("export a.pose --script a.rhai -o a.glb");
    let asset =
        import(&DiskLoader::new(), &project.0.path().join("a.glb"), DEFAULT_SIZE_LIMIT).unwrap();
    let joints = asset.skeleton.model_matrices(&asset.clips[0].sample(&asset.skeleton, 2.0));
    assert!(LYING.contains(&joints[asset.skeleton.find("pelvis").unwrap().index()][3][1]));

    let bench = |graph: &str| -> Value {
        let flags = "--characters 2 --frames 10 --seconds 0.01 --json";
        serde_json::from_str(&project.out(&format!("bench a.pose --graph {graph} {flags}")))
            .unwrap()
    };
    assert!(bench("guard")["physics_ns"].as_f64().unwrap() > 1000.0);
    assert!(bench("plain")["physics_ns"].is_null());

    let height = ":rhai hero.world(\"head\").position.y\n";
    let text = project.repl(&format!(
        ":rhai {FELL}\n:step 20\n{height}:step 100\n{height}:rewind 105\n:step 5\n{height}"
    ));
    let heights: Vec<f32> = text.lines().filter_map(|line| line.parse().ok()).collect();
    assert!(
        heights[0] > LYING.end + 0.1
            && LYING.contains(&heights[1])
            && (heights[2] - heights[0]).abs() < 0.02,
        "{text}"
    );
}

#[test]
fn render_draws_the_bodies_of_a_graph_or_of_an_asset() {
    let project = Project::new(CAST, "");
    let is_green = |[red, green, blue]: [i32; 3]| green > red + 20 && green > blue + 20;
    for subject in ["a.pose --frames 1", "std:mannequin --clip Walk"] {
        assert_eq!(project.pixels(subject, is_green), 0);
        assert!(project.pixels(&format!("{subject} --ragdoll"), is_green) > 50);
    }
    let (status, _, errors) =
        super::posec(project.0.path(), "render a.pose --graph plain --ragdoll -o a.png");
    assert!(status == 2 && errors.contains("no graph that is drawn uses a ragdoll"), "{errors}");
}
