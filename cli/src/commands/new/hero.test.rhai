// `posec test` runs each function here whose name starts with `test_`.

fn test_it_moves_and_stops() {
    let hero = load("hero.pose");
    hero.speed = 1.4;
    hero.run(2);
    assert_eq(hero.state("legs"), "moving");

    hero.speed = 0;
    hero.run(3);
    assert_eq(hero.state("legs"), "standing");
}
