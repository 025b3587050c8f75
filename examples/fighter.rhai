// The fighter is hit on its third step, arms itself once it has recovered, and stops.
//
//     posec run examples/fighter.pose --script examples/fighter.rhai --frames 180

let steps = 0;

wait_for("Ended", hero, |event| {
    hero.stance = "Armed";
    after(0.5, || hero.speed = 0);
});

fn on_event(hero, event) {
    if event.name == "Footstep" {
        steps += 1;
        print(`step ${steps}: ${event.side}`);
        if steps == 3 { hero.fire("hit"); }
    }
}
