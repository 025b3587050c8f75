//     posec test examples

fn test_the_base_walks_and_keeps_time() {
    let hero = load("bard.pose");
    hero.run(2.0);
    assert(hero.root.position.z > 2.7);
    hero.speed = 0.0;
    hero.run(1.0);
    snapshot(hero);
}
