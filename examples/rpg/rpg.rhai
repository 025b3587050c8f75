// The adventurer walks, runs and sprints until spent, gets his breath back, and then fights.
//
//     posec render rpg.pose --script rpg.rhai --frames 1140 -o rpg.gif

let wanted = 0.0;

fn update(hero, time, dt) {
    let most = if hero.exhausted { 0.0 } else if hero.stamina < 0.35 { 3.2 } else { 6.0 };
    hero.speed += max(min(min(wanted, most) - hero.speed, 3.0 * dt), -6.0 * dt);
    let effort = if hero.speed > 4.0 { 0.3 } else if hero.speed > 2.5 { 0.14 } else { -0.25 };
    hero.stamina = max(min(hero.stamina - effort * dt, 1.0), 0.0);
    if hero.stamina == 0.0 { hero.exhausted = true; }
    if hero.stamina > 0.7 { hero.exhausted = false; }
}

after(0.5, || wanted = 1.9);
after(2.5, || wanted = 3.75);
after(4.0, || wanted = 5.7);
after(9.0, || wanted = 0.0);
after(12.0, || hero.fists_up = true);
after(12.6, || hero.start("combination"));
after(13.8, || wanted = 1.5);
after(14.8, || hero.start("uppercut"));
after(15.8, || wanted = 3.0);
after(17.0, || wanted = 0.0);
after(17.8, || hero.fists_up = false);
