//     posec test examples

let hero = load("hero.pose");

fn test_it_takes_a_moment_to_break_into_a_run() {
    hero.step();
    hero.speed = 3.5;
    hero.step();
    assert(!hero.running);
    hero.run(0.5);
    assert(hero.running);
}

fn test_aiming_steadies_it_against_a_light_hit() {
    assert(flinch_weight(10, true) < flinch_weight(10, false));
    assert_eq(flinch_weight(35, true), 1.0);
}

fn test_the_scenario() {
    hero.drive("hero.rhai");
    hero.run(4);
    assert(hero.aiming);
    hero.snapshot("scenario");
}
