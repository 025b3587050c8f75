// A short scene for each of the ten graphs. `--graph` picks one.
//
//     posec render genres.pose --script genres.rhai --graph operator --frames 720 -o operator.gif

fn walk(hero, from, to, speed) {
    after(from, || hero.stick = vec3(0, 0, speed));
    after(to, || hero.stick = vec3(0, 0, 0));
}

fn during(hero, from, to, input, value) {
    let before = hero[input];
    after(from, || hero[input] = value);
    after(to, || hero[input] = before);
}

/// Starts a warped move, on a mark that is further off than its clip goes.
fn close_in(hero, time, montage, way) {
    after(time, || {
        hero.target = #{ position: hero.root().position + way };
        hero.start(montage);
    });
}

fn strike(hero, time, hit) { after(time, || hero.fire("hit", hit)); }

switch hero.to_string() {
    "operator" => {
        after(0.2, || hero.start("halt"));
        after(1.8, || hero.start("advance"));
        walk(hero, 3.0, 4.6, 1.4);
        during(hero, 3.8, 5.2, "aiming", true);
        during(hero, 5.8, 7.0, "peek", 1.0);
        close_in(hero, 7.6, "breach", vec3(0.1, 0, 0.8));
        after(7.6, || {
            let casualty = add_character("casualty", hero.root().position + vec3(0.3, 0, 2), 0.3);
            after(1.8, || interact("body_drag", [hero, casualty]));
            after(4.4, || hero.stop("body_drag"));
        });
    }
    "assassin" => {
        walk(hero, 0.4, 2.8, 1.0);
        let guard = add_character("operator", vec3(-0.4, 0, 4.4), 2.7);
        after(3.4, || {
            let way = inverse(guard.root().rotation) * (hero.root().position - guard.root().position);
            interact(pick_attack(length(way), atan(way.x, way.z)), [hero, guard]);
        });
        during(hero, 5.4, 6.6, "seen", true);
    }
    "specialist" => {
        walk(hero, 0.2, 2.0, 2.8);
        after(3.0, || {
            let rival = add_character("operator", hero.root().position + vec3(0.3, 0, 1.5), 3.5);
            after(1.0, || interact("throw", [hero, rival]));
        });
        during(hero, 5.4, 6.6, "overwatch", true);
    }
    "commander" => after(0.2, || hero.fire("speak")),
    "action_hero" => {
        walk(hero, 0.2, 1.6, 3.5);
        for time in [3.8, 4.1, 5.1] { during(hero, time, time + 0.1, "punch", true); }
        after(4.85, || hero.pad = vec2(1, 0));
        after(4.93, || hero.pad = vec2(0, -1));
        after(5.01, || hero.pad = vec2(1, -1));
        after(6.2, || hero.fire("block"));
        strike(hero, 6.4, #{ damage: 40 }); // Parried.
        after(7.0, || hero.fire("evade"));
        during(hero, 8.0, 9.2, "enraged", true);
    }
    "unit" => {
        walk(hero, 0.2, 2.2, 1.4);
        during(hero, 2.8, 4.8, "at_work", true);
        after(5.2, || hero.faction = "Legion");
        walk(hero, 5.6, 7.2, 1.4);
    }
    "stalker" => {
        walk(hero, 0.2, 1.6, 2.8);
        strike(hero, 3.2, #{ damage: 35 });
        strike(hero, 4.6, #{ damage: 70, from_behind: true });
        strike(hero, 10.2, #{ damage: 5, headshot: true, from_behind: true });
    }
    "guard_dog" => walk(hero, 0.3, 2.8, 1.5),
    "door_gunner" => {
        walk(hero, 0.2, 1.4, 1.4);
        during(hero, 2.6, 5.4, "mounted", true);
        during(hero, 3.2, 4.2, "aim_yaw", 0.9);
        during(hero, 3.5, 4.8, "firing", true);
    }
    "pilot" => {
        walk(hero, 0.8, 2.4, 3.0);
        strike(hero, 1.6, #{ damage: 10 });
        during(hero, 2.8, 3.6, "on_ground", false);
    }
}
