//     posec test --coverage

fn test_the_scenario() {
    let hero = load("locomotion.pose");
    hero.drive("locomotion.rhai");
    hero.run(38);
    assert_eq(hero.state("locomotion"), "idle");
    hero.snapshot("scenario");
}
