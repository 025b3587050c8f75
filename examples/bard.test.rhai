//     posec test examples

fn test_the_base_walks_and_then_stands() {
    let hero = load("bard.pose");
    hero.drive("bard.rhai");
    hero.run(2.0);
    assert(hero.root().position.z > 2.7);
    hero.run(2.0);
    hero.snapshot("scenario");
}
