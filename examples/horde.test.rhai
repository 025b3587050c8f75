//     posec test examples

let hero = load("horde.pose");

fn test_a_member_picks_its_state_by_its_speed() {
    hero.drive("horde.rhai");
    for state in ["Standing", "Walking", "Running"] {
        hero.run(0.25);
        assert_eq(hero.picked, state);
        hero.run(0.75);
    }
}
