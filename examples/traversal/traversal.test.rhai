//     posec test

fn test_the_course() {
    let hero = load("traversal.pose");
    hero.drive("traversal.rhai");
    hero.run(28);
    assert_near(hero.root().position.y, 5.1, 0.001);
    assert_eq(hero.state("legs"), "standing");
    hero.snapshot("course");
}

fn test_hands_land_on_the_edge() {
    let hero = load("traversal.pose");
    add_ledge(vec3(0, 0, 0.9), 0.0, 1.5, 3.0);
    hero.fire("cross");
    let held = 0;
    for frame in 0..240 {
        hero.step();
        if !hero.hands_on_edge[0] { continue; }
        let root = hero.root();
        let wrist = root.position + root.rotation * hero.bone("hand_l").position;
        assert_near(vec2(wrist.y, wrist.z), vec2(1.53, 0.9), 0.01);
        held += 1;
    }
    assert(held > 30);
}
