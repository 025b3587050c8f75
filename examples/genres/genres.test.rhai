//     posec test --coverage

fn test_each_scene() {
    let lengths = #{
        operator: 13.5, assassin: 10, specialist: 10, commander: 3, action_hero: 10,
        unit: 8, stalker: 12, guard_dog: 4, door_gunner: 6.5, pilot: 4,
    };
    for name in lengths.keys() {
        let hero = load("genres.pose", name);
        hero.drive("genres.rhai");
        hero.run(lengths[name]);
        hero.snapshot(name);
    }
}

fn test_a_warped_move_ends_on_its_mark() {
    let hero = load("genres.pose", "operator");
    hero.target = #{ position: vec3(0.3, 0, 1.1) };
    hero.start("breach");
    hero.run_until("Ended", 2);
    assert_near(hero.root().position, vec3(0.3, 0, 1.1), 0.01);
}

fn test_an_attack_from_behind_floors_its_victim_who_gets_up() {
    let hero = load("genres.pose", "assassin");
    let victim = hero.add_character("operator", vec3(0.5, 0, 1.7), 0.6);
    assert_eq(pick_attack(1.8, 2.8), "takedown");
    interact("takedown", [hero, victim]);
    hero.run(0.8);
    let waist = victim.world("spine_01");
    assert_near(hero.world("hand_l").position, waist.position + waist.rotation * vec3(0.16, 0, -0.08), 0.01);
    hero.run(1.2);
    assert(victim.state("health") == "down" && victim.world("head").position.y < 0.5);
    hero.run(6);
    assert(victim.state("health") == "well" && victim.world("head").position.y > 1.4);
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
