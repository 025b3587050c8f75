//     posec test examples

let fighter = load("fighter.pose");

fn test_it_walks_as_fast_as_it_is_told() {
    fighter.speed = 2;
    fighter.run(1);
    let from = fighter.root().position;
    fighter.run(2);
    assert_eq(fighter.state("locomotion"), "cycle");
    assert_near(fighter.root().position - from, vec3(0, 0, 4), 0.05);
}

fn test_a_second_hit_interrupts_the_stagger() {
    fighter.fire("hit");
    fighter.run(0.1);
    assert(fighter.playing("stagger") && fighter.reeling);
    fighter.fire("hit");
    assert(fighter.run_until("Ended", 0.1).interrupted);
}

fn test_the_scenario() {
    fighter.drive("fighter.rhai");
    fighter.run(3);
    fighter.snapshot("scenario");
}
