let hero = load("rhai.pose", "hero");

fn test_values() {
    hero.turn = euler(0, 0, 0);
    assert_eq(hero.turn, quat(0, 0, 0, 1));
    hero.fire("hit", #{ damage: 35 });
    hero.set_lod(2);
    hero.seed(7);
    hero.step();
    assert_eq([hero.hurt, hero.output("level")], [35.0, 2]);
    assert_eq(doubled(2), 4.0);
    assert(hero.bone("head").position.y > 1, "it stands");
}

fn test_montages() {
    hero.start("wave", 2);
    hero.next("wave", "down");
    hero.jump("wave", "hold");
    hero.step(0.1);
    assert_eq(hero.section("wave"), "hold");
    hero.stop("wave");
    hero.run(1);
    assert(!hero.playing("wave"));
}

fn test_a_scenario() {
    hero.set_root(vec3(1, 0, 0), quat(0, 0, 0, 1));
    hero.drive("rhai.rhai");
    assert_eq(hero.run_until("Step", 2).side, "Right");
    assert_eq([hero.state("legs"), hero.states().legs, hero.events()[0].name], ["going", "going", "Step"]);
    assert_eq([hero.side, hero.pad.y], ["Right", 4.0]);
    assert_near(hero.root().position.x, 1, 0.01);
    assert(hero.root_motion().position.z > 0 && hero.trace().len() > 0);
}
