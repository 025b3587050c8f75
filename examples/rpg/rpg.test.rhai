//     posec test --coverage

let hero = load("rpg.pose");

fn test_it_goes_as_fast_as_it_is_told_in_any_blend() {
    hero.stamina = 0.25;
    for speed in [0.7, 1.9, 2.8, 3.75, 4.7, 5.7] {
        hero.speed = speed;
        hero.run(1);
        let from = hero.root().position;
        hero.run(2);
        assert_near(hero.root().position - from, vec3(0, 0, 2 * speed), 0.05 * speed);
    }
}

fn test_the_scenario() {
    hero.drive("rpg.rhai");
    hero.run(19);
    hero.snapshot("scenario");
}
