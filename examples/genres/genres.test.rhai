//     posec test --coverage

fn test_each_scene() {
    let lengths = #{
        operator: 12, assassin: 7, specialist: 7.5, commander: 3, action_hero: 10,
        unit: 8, stalker: 10, guard_dog: 4, door_gunner: 6.5, pilot: 4,
    };
    for name in lengths.keys() {
        let hero = load("genres.pose", name);
        hero.drive("genres.rhai");
        hero.run(lengths[name]);
        hero.snapshot(name);
    }
}

fn test_a_warped_move_ends_on_its_mark() {
    for pair in [["operator", "breach"], ["assassin", "finisher"], ["specialist", "throw"]] {
        let hero = load("genres.pose", pair[0]);
        hero.target = #{ position: vec3(0.3, 0, 1.1) };
        hero.start(pair[1]);
        hero.run_until("Ended", 2);
        assert_near(hero.root().position, vec3(0.3, 0, 1.1), 0.01);
    }
}

fn test_a_dragon_punch_is_an_uppercut() {
    let hero = load("genres.pose", "action_hero");
    for pad in [vec2(1, 0), vec2(0, -1), vec2(1, -1)] {
        hero.pad = pad;
        hero.run(0.05);
    }
    hero.punch = true;
    hero.run(0.1);
    assert(hero.playing("uppercut") && !hero.playing("jab"));
}

fn test_a_fatal_hit_keeps_the_fallen_down() {
    let hero = load("genres.pose", "action_hero");
    for damage in [70, 500] {
        hero.fire("hit", #{ damage: damage });
        hero.run(0.5);
    }
    hero.run(4);
    hero.punch = true;
    hero.run(0.1);
    assert(hero.state("health") == "down" && !hero.playing("jab"));
}

fn test_the_choosers_pick_reactions_and_wake_ups() {
    let hero = load("genres.pose", "stalker");
    assert_eq([5, 35, 70].map(|damage| hit_reaction(damage, false)), ["Light", "Heavy", "Knockdown"]);
    hero.fire("hit", #{ damage: 5, headshot: true });
    hero.run(5);
    assert_eq(hero.state("health"), "down");
}
