// Equipping, firing and reloading. It reads no pose, so a server runs it as it is. For a local player the game also
// gives it `arms`, the first-person character, and passes that the third person's pose and inputs.
//
//     posec render shooter.pose --script shooter.rhai --frames 720 -o shooter.gif
//     posec render shooter.pose --script shooter.rhai --frames 720 --graph first_person -o first_person.gif

let views = if is_def_var("arms") { [hero, arms] } else { [hero] };

/// Gives whether it began.
fn equip(views, weapon) {
    let hero = views[0];
    if hero.equipping.busy || hero.weapon == weapon { return false; }
    hero.ik = false;
    hero.aiming = false;
    hero.equipping = #{ busy: true, next: weapon, waiting: [true, views.len() > 1] };
    for (view, index) in views { view.start(equip_montages(weapon)[index]); }
    true
}

fn is_ready(hero) {
    hero.attached != "Nothing" && !hero.equipping.busy && !hero.playing(reload_montage(hero.weapon))
}

fn shoot(views) {
    let hero = views[0];
    if !is_ready(hero) || hero.rounds == 0 { return false; }
    hero.rounds -= 1;
    for view in views { view.fire("shot"); }
    true
}

fn reload(hero) {
    if is_ready(hero) { hero.start(reload_montage(hero.weapon)); }
}

fn on_event(character, event) {
    let hero = views[0];
    let flow = hero.equipping;
    if event.name == "MagazineIn" && character == hero { hero.rounds = 8; }
    if !flow.busy { return; }

    let index = views.index_of(|view| view == character);
    let montages = equip_montages(flow.next);
    if event.name == "Attach" && flow.waiting[0] {
        hero.attached = mesh_of(flow.next);
        hero.weapon = flow.next;
        hero.ik = true;
        hero.rounds = 8;
    } else if event.name == "Ended" && event.montage == montages[index] && !character.playing(event.montage) {
        flow.waiting[index] = false;
        if event.interrupted {
            // Whichever weapon is in the hand now stays there.
            for (view, index) in views { view.stop(montages[index]); }
            flow.waiting = [false, false];
        }
        flow.busy = true in flow.waiting;
        hero.equipping = flow;
        hero.ik = hero.ik || !flow.busy;
    }
}

// The scenario.

after(0.3, || equip(views, "Pistol"));
after(0.5, || equip(views, "Rifle")); // Refused, as one is under way.
for time in [1.7, 2.1, 2.3] { after(time, || shoot(views)); }
after(2.9, || reload(hero));
after(5.0, || equip(views, "Rifle"));
after(5.2, || hero.start("stagger")); // Before `Attach`, so the pistol stays.
after(6.2, || equip(views, "Rifle"));
after(7.3, || hero.speed = 1.4);
for round in 0..4 { after(7.6 + 0.1 * round, || shoot(views)); }
after(8.3, || hero.turning = 1.5);
after(8.8, || hero.turning = 0.0);
after(9.2, || hero.aiming = true);
for round in 0..6 { after(9.8 + 0.1 * round, || shoot(views)); }
after(10.8, || { hero.speed = 0.0; hero.aiming = false; });
