//     posec test --coverage

let hero = load("shooter.pose", "soldier");
hero.drive("shooter.rhai");

fn test_nothing_is_attached_before_the_event() {
    hero.run(0.6);
    assert(hero.equipping.busy && !hero.ik);
    assert_eq([hero.attached, hero.weapon], ["Nothing", "Unarmed"]);
    hero.run_until("Attach", 0.2);
    assert(hero.equipping.busy && hero.ik);
    assert_eq([hero.attached, hero.weapon], ["Pistol", "Pistol"]);
    hero.run_until("Ended", 1);
    assert(!hero.equipping.busy);
}

fn test_an_interrupted_equip_leaves_nothing_stuck() {
    hero.run(6.1);
    assert(!hero.equipping.busy && hero.ik && hero.hold == 1.0);
    assert_eq(hero.attached, "Pistol");
}

fn test_a_reload_fills_the_magazine() {
    hero.run(3);
    assert_eq(hero.rounds, 5);
    hero.run_until("MagazineIn", 2);
    assert_eq(hero.rounds, 8);
}

fn test_the_scenario() {
    hero.run(12);
    assert_eq([hero.attached, hero.rounds], ["Rifle", 0]);
    hero.snapshot("scenario");
}
