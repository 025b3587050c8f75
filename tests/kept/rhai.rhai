after(0.1, || hero.speed = 1.4);
every(0.2, || hero.fire("nudge"));
wait_for("Step", hero, |event| hero.side = event.side);

fn update(hero, time, dt) {
    hero.at = vec3(time, dt, 0);
}

fn on_event(hero, event) {
    hero.pad = vec2(event.weight, event.name.len());
}
