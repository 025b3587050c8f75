//! Boxes and ledges: what traces find, and what becomes of a root.

use super::{Project, root};

/// `mover` goes at a velocity by root motion.
const SCRIPT: &str = r#"asset dummy = "std:mannequin"
    graph mover(velocity = vec3(0), from = vec3(0), depth = 10.0) on dummy {
        let hit = trace_ground(from, depth)
        output found = hit.found
        output height = hit.position.y
        "Idle" |> slot(Body) |> with_root_motion(transform(velocity * dt))
    }
    slot Body
    montage climb in Body { section up = dummy."Idle" }"#;

#[test]
fn traces_meet_boxes_with_or_without_ground() {
    Project::new(SCRIPT, "add_box(vec3(0, 1, 0), vec3(1, 2, 1));").test(
        r#"
        fn height(hero, from) { hero.from = from; hero.step(); if hero.found { hero.height } else { () } }

        fn test_a_ledge_stretches_away_along_its_yaw() {
            let hero = load("a.pose");
            assert_eq(height(hero, vec3(2.5, 5, 0)), ());
            add_ledge(vec3(2, 0, 0), PI() / 2, 1.25, 1);
            assert_eq(height(hero, vec3(1.99, 5, 0)), 0.0);
            assert_eq(height(hero, vec3(2.01, 5, 0)), 1.25);
            assert_eq(height(hero, vec3(2.99, 5, 1.99)), 1.25);
            assert_eq(height(hero, vec3(3.01, 5, 0)), 0.0);
            assert_eq(height(hero, vec3(2.5, 5, 2.01)), 0.0);
        }
        fn test_a_trace_finds_the_first_thing_below_it() {
            add_box(vec3(0, 3, 0), vec3(2, 1, 2), 0.785);
            add_box(vec3(0, 0.25, 0), vec3(1, 0.5, 1));
            let hero = load_on("slope", "a.pose");
            assert_eq(height(hero, vec3(0, 5, 0)), 3.5);
            assert_eq(height(hero, vec3(0, 3.25, 0)), 3.25);
            assert_eq(height(hero, vec3(0, 2, 0)), 0.5);
            assert_eq(height(hero, vec3(1.3, 5, 0)), 3.5);
            assert_eq(height(hero, vec3(0.9, 5, 0.9)), 0.0);
            hero.depth = 1.0;
            assert_eq(height(hero, vec3(0, 5, 0)), ());
        }
        fn test_a_box_rides_a_moving_floor() {
            let hero = load_on("platform", "a.pose");
            add_box(vec3(0, 0.5, 0), vec3(0.2, 1, 0.2));
            hero.place(vec3(0, 1, 0), 0);
            hero.run(2);
            assert_near(height(hero, hero.world("pelvis").position + vec3(0, 2, 0)), 1.5, 0.001);
            assert_near(hero.root().position, vec3(0, 1.5, 0), 0.001);
        }
        fn test_a_scenario_s_boxes_are_its_own() {
            let hero = load("a.pose");
            let other = load("a.pose");
            hero.drive("a.rhai");
            assert_eq(height(hero, vec3(0, 5, 0)), 2.0);
            assert_eq(height(other, vec3(0, 5, 0)), ());
        }"#,
    );
}

#[test]
fn a_root_that_walks_off_a_ledge_falls_freely() {
    let scenario = "add_box(vec3(0, 1, 0), vec3(2, 2, 2.01)); hero.place(vec3(0, 2, 0), 0); hero.velocity = vec3(0, 0, 1);";
    let rows = Project::new(SCRIPT, scenario).rows("--script a.rhai --frames 120");
    let last_on_top = rows.iter().rposition(|row| root(row).z <= 1.005).unwrap();
    for (frame, row) in rows.iter().enumerate() {
        let fallen = frame.saturating_sub(last_on_top) as f32 / 60.0;
        let wanted = (2.0 - 9.81 / 2.0 * fallen * fallen).max(0.0);
        assert!((root(row).y - wanted).abs() < 1e-4, "{row}");
    }
    assert_eq!(root(&rows[119]).y, 0.0);
}

#[test]
fn a_box_holds_a_root_up_and_never_lifts_it() {
    Project::new(SCRIPT, "").test(
        r#"
        fn moved(hero, velocity, seconds) { hero.velocity = velocity; hero.run(seconds); hero.root().position.y }

        fn test_without_boxes_nothing_falls() {
            for hero in [load("a.pose"), load_on("flat", "a.pose")] {
                hero.place(vec3(0, 1, 0), 0);
                assert_eq(moved(hero, vec3(0, 0, 1), 1), 1.0);
            }
        }
        fn test_a_root_goes_through_a_box_s_side() {
            add_ledge(vec3(0, 0, 0.5), 0, 1, 2);
            assert_eq(moved(load("a.pose"), vec3(0, 0, 1), 1), 0.0);
        }
        fn test_a_jump_lands_on_a_box_and_a_slope_does_not_lift_it_there() {
            let hero = load_on("slope", "a.pose");
            add_ledge(vec3(0, 0, 0.5), 0, 1, 2);
            assert_near(moved(hero, vec3(0, 1.5, 0.8), 1), 1.5, 0.001);
            assert_eq(moved(hero, vec3(0, -1.5, 0), 1), 1.0);
            assert_eq(moved(hero, vec3(0, 0, 1), 1), 1.0);
        }
        fn test_a_montage_that_has_lifted_the_root_holds_it_until_it_ends() {
            let hero = load("a.pose");
            add_ledge(vec3(0, 0, 5), 0, 1, 2);
            hero.start("climb");
            assert_near(moved(hero, vec3(0, 2, 0), 0.5), 1, 0.001);
            assert_near(moved(hero, vec3(0, 0, 0), 0.5), 1, 0.001);
            hero.stop("climb", 0);
            assert_eq(moved(hero, vec3(0, 0, 0), 0.5), 0.0);
        }
        fn test_a_root_that_ends_just_under_a_top_stays_there() {
            let hero = load("a.pose");
            add_ledge(vec3(0, 0, -1), 0, 1, 2);
            assert_near(moved(hero, vec3(0, 0.99, 0), 1), 0.99, 0.001);
            assert_near(moved(hero, vec3(0, 0, 0), 1), 0.99, 0.001);
        }"#,
    );
}

#[test]
fn a_box_is_drawn() {
    let project = Project::new(SCRIPT, "add_ledge(vec3(0, 0, -0.5), PI(), 1, 1);");
    let is_brown =
        |[red, green, blue]: [i32; 3]| red > green && green > blue + 20 && red < green + 40;
    assert!(project.pixels("a.pose --frames 1", is_brown) < 30);
    assert!(project.pixels("a.pose --frames 1 --script a.rhai", is_brown) > 200);
}

#[test]
fn a_wrong_call_stops_at_its_line() {
    let project = Project::new(SCRIPT, "");
    for (call, wanted) in [
        ("add_box(vec3(0, 0, 0), vec3(1, 0, 1))", "from 1 mm to 10 km"),
        ("add_box(vec3(0, 0, 0), vec3(1, 0.0 / 0.0, 1))", "from 1 mm to 10 km"),
        ("add_box(vec3(0.0 / 0.0, 0, 0), vec3(1, 1, 1))", "cannot be NaN"),
        ("add_box(vec3(0, 0, 0), vec3(1, 1, 1), \"left\")", "yaw must be a finite number"),
        ("add_ledge(vec3(0, 0, 0), 0, -1, 1)", "from 1 mm to 10 km"),
        ("add_ledge(vec3(0, 0, 0), 1)", "call it as `add_ledge(position, yaw, height, depth)`"),
        ("for i in 0..1001 { add_box(vec3(i, 0, 0), vec3(1, 1, 1)) }", "limit of 1,000 boxes"),
        ("add_character(\"mvoer\")", "did you mean"),
        ("add_character(\"mover\", \"hero\")", "already has a character named `hero`"),
        ("add_character(\"mover\", \"a b\")", "letters, digits"),
        ("add_character(\"mover\", vec3(0, 1.0 / 0.0, 0), 0)", "must be finite"),
        ("fn update(who, time, dt) { add_character(\"mover\") }", "limit of 64 characters"),
        ("spawn(\"mover\")", "add_character"),
    ] {
        project.write("a.rhai", &format!("\n{call}"));
        let errors = project.refusal("run a.pose --script a.rhai");
        assert!(errors.contains("a.rhai:2:") && errors.contains(wanted), "{call}: {errors}");
    }
}
