//     posec test --coverage

fn test_the_scenario() {
    let hero = load("locomotion.pose");
    hero.drive("locomotion.rhai");
    hero.run(65);
    assert_eq(hero.state("legs"), "standing");
    hero.snapshot("scenario");
}
