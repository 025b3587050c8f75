//     posec test examples

fn test_it_goes_as_the_stick_says_and_stops_when_that_is_let_go() {
    for graph in ["roamer", "big_roamer"] {
        let hero = load("roamer.pose", graph);
        hero.stick = vec3(0, 0, 3.5);
        hero.run(3.0);
        assert(hero.root().position.z > 7.0);
        hero.stick = vec3(0, 0, 0);
        hero.run(2.0);
        let stopped = hero.root().position.z;
        hero.run(1.0);
        assert(hero.root().position.z - stopped < 0.01);
    }
}

fn test_it_turns_to_face_its_travel_at_the_speed_of_the_stick() {
    for graph in ["roamer", "big_roamer"] {
        let hero = load("roamer.pose", graph);
        for stick in [vec3(4, 0, 0), vec3(-1.5, 0, 0), vec3(0, 0, -3.8)] {
            hero.stick = stick;
            hero.run(3.0);
            let before = hero.root().position;
            hero.run(1.0);
            assert_near(hero.root().position - before, stick, 0.05);
            assert_near(hero.root().rotation * vec3(0, 0, 1), normalize(stick), 0.02);
        }
    }
}
