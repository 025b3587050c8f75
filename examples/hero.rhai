// The hero walks, breaks into a run, takes aim, and is hit every second.
//
//     posec render examples/hero.pose --script examples/hero.rhai --frames 240 -o hero.gif

every(1.0, || hero.fire("hit", 35));
after(2.5, || hero.aiming = true);

fn update(hero, time, dt) {
    hero.speed = if time < 2.0 { 1.4 } else { 3.5 };
    hero.target = euler(sin(time), 0, 0) * vec3(0, 1.6, 4);
}
