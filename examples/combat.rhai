// Three presses make a combo, and then the fighter charges a blow. Every hitbox lands.
//
//     posec run examples/combat.pose --script examples/combat.rhai --frames 300

for time in [0.1, 0.3, 0.75] {
    after(time, || hero.fire("punch"));
}
after(2.5, || hero.charge = true);
after(3.5, || hero.charge = false);

fn on_window(hero, window) {
    if window.name == "Hitbox" && window.is_open {
        print(`${window.socket} does ${window.damage}`);
        hero.fire("landed");
    }
}
