//! `interact`, and the scene's part in keeping an interaction going.

use super::{CAST, Project, root};

const TAKEDOWN: &str = r#"let victim = add_character("plain", vec3(0.5, 0, 1.8), 2.4, "victim");
    after(0.1, || interact("takedown", #{ victim: victim, attacker: hero }));
    after(2.5, || interact("barge", [hero, #{ position: vec3(2, 0, 3), rotation: euler(0.5, 0, 0) }]));"#;

#[test]
fn a_test_s_cast_is_aligned_held_and_interrupted() {
    Project::new(CAST, "").test(
        r#"
        let hero = load("a.pose", "plain");
        let victim = add_character("plain", vec3(0.5, 0, 1.8), 2.4);

        fn test_the_hand_is_on_the_victim() {
            interact("takedown", [hero, victim]);
            hero.run(0.75);
            let spine = victim.world("spine_01");
            assert_near(hero.world("hand_l").position, spine.position + spine.rotation * vec3(-0.16, 0, 0.08), 0.01);
            hero.run(2);
            assert(!hero.playing("takedown") && !victim.playing("takedown"));
        }
        fn test_stopping_one_stops_the_other() {
            interact("takedown", [hero, victim]);
            hero.run(0.2);
            victim.stop("takedown");
            assert(hero.run_until("Ended", 0.5).interrupted);
        }
        fn test_a_new_cast_releases_the_old() {
            let second = add_character("plain", vec3(-0.5, 0, 1.8), 3);
            interact("takedown", [hero, victim]);
            hero.run(0.2);
            interact("takedown", [hero, second]);
            hero.run(0.5);
            assert(hero.playing("takedown") && second.playing("takedown") && !victim.playing("takedown"));
        }
        fn test_a_place_rides_a_moving_floor() {
            let ends = [];
            for ground in ["flat", "platform"] {
                let pusher = load_on(ground, "a.pose", "plain");
                pusher.run(1);
                interact("barge", #{ pusher: pusher, door: vec3(0.6, 0, 1.5) });
                pusher.run(3);
                ends.push(pusher.root().position * vec3(1, 0, 1));
            }
            assert_near(ends[0].x, 0.6, 0.02);
            assert_near(ends[0], ends[1], 0.02);
        }"#,
    );
}

#[test]
fn an_interaction_replays_with_its_contacts() {
    let project = Project::new(CAST, TAKEDOWN);
    let live =
        project.rows("--graph plain --script a.rhai --frames 260 --bones hand_l --record a.take");
    assert!(root(&live[259]).x > 1.5);
    assert!(live == project.rows("--graph plain --replay a.take --bones hand_l"));
}

#[test]
fn the_repl_rewinds_an_interaction() {
    let hand = ":rhai `at ${hero.world(\"hand_l\").position} ${victim.root().position}`\n";
    let text = Project::new(CAST, "").repl(&format!(
        ":spawn plain\n:step\n:rhai let victim = add_character(\"plain\", vec3(0.5, 0, 1.8), 2.4)\n\
        :rhai interact(\"takedown\", [hero, victim])\n:step 45\n{hand}:step 120\n:rewind 160\n:step 40\n{hand}"
    ));
    let places: Vec<_> = text.lines().filter(|line| line.starts_with("at vec3")).collect();
    assert!(places.len() == 2 && places[0] == places[1], "{text}");
}

#[test]
fn a_wrong_cast_is_refused() {
    let project = Project::new(CAST, "");
    let calls = [
        (r#"interact("takedwon", [hero, other])"#, "did you mean"),
        (r#"interact("takedown", [hero])"#, "has 2 roles, but its cast has 1"),
        (r#"interact("takedown", [hero, hero])"#, "cannot have two roles"),
        (r#"interact("takedown", hero)"#, "a cast is an array"),
        (r#"interact("takedown", [])"#, "at least one character"),
        (r#"interact("takedown", #{ attacker: hero })"#, "has no `victim`"),
        (r#"interact("takedown", #{ attacker: hero, victm: other })"#, "did you mean `victim`"),
        (r#"interact("takedown", [hero, vec3(0, 0, 1)])"#, "needs a character"),
        (r#"interact("takedown", [hero, load("a.pose", "plain")])"#, "not in one scene"),
        (r#"interact("barge", [hero, #{ postion: vec3(0, 0, 1) }])"#, "a place is a `vec3`"),
        (r#"interact("barge", [hero, #{ rotation: quat(0, 0, 0, 0) }])"#, "NaN or infinity"),
    ];
    let tests =
        calls.iter().enumerate().map(|(at, call)| format!("fn test_{at:02}() {{ {} }}\n", call.0));
    let top = "let hero = load(\"a.pose\", \"plain\"); let other = add_character(\"plain\");\n";
    project.write("a.test.rhai", &(top.to_owned() + &*String::from_iter(tests)));
    let errors = project.refusal("test");
    let failures: Vec<_> = errors.split("FAILED").skip(1).collect();
    assert_eq!(failures.len(), calls.len(), "{errors}");
    for (failure, (call, wanted)) in failures.iter().zip(calls) {
        assert!(failure.contains(wanted), "{call}: {failure}");
    }
}
