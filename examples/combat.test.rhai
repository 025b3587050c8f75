//     posec test examples

let fighter = load("combat.pose");

// The damage of each hitbox that opens in some updates.
fn blows(fighter, updates) {
    let damage = [];
    for update in 0..updates {
        fighter.run(1.0 / 60.0);
        for window in fighter.window_changes() {
            if window.name == "Hitbox" && window.is_open { damage.push(window.damage); }
        }
    }
    damage
}

fn test_early_presses_wait_for_the_cancel_window() {
    let damage = [];
    for updates in [8, 16, 90] {
        fighter.fire("punch");
        damage += blows(fighter, updates);
    }
    assert_eq(damage, [5.0, 8.0, 15.0]);
}

fn test_a_press_that_is_too_early_is_forgotten() {
    fighter.tune("buffer", 0.05);
    fighter.fire("punch");
    fighter.run(2.0 / 60.0);
    fighter.fire("punch");
    assert_eq(blows(fighter, 90), [5.0]);
}

fn test_hit_stop_lasts_six_updates() {
    fighter.fire("punch");
    fighter.run(0.15);
    let landed_at = fighter.time("punches");
    fighter.fire("landed");
    for update in 0..6 {
        fighter.run(1.0 / 60.0);
        assert_eq(fighter.time("punches"), landed_at);
    }
    fighter.run(1.0 / 60.0);
    assert_near(fighter.time("punches"), landed_at + 1.0 / 60.0, 0.0001);
}

fn test_a_charged_blow_waits_for_the_button() {
    fighter.charge = true;
    assert_eq(blows(fighter, 120), []);
    fighter.charge = false;
    assert_eq(blows(fighter, 60), [30.0]);
}

fn test_the_scenario() {
    fighter.drive("combat.rhai");
    fighter.run(5);
    fighter.snapshot("scenario");
}
