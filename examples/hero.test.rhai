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

fn test_the_scenario() {
    hero.drive("hero.rhai");
    hero.run(4);
    assert(hero.aiming);
    hero.snapshot("scenario");
}
