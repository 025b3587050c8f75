// A small character controller, and a player who takes it through every transition. It strafes at first, and
// later faces its travel.
//
//     posec render locomotion.pose --script locomotion.rhai --frames 3900 -o locomotion.gif

let stick = vec3(0, 0, 0); // The velocity that the player asks for.
let aim = 0.0; // The way that the player looks, in degrees to the left of +Z.
let yaw = 0.0;
let velocity = vec3(0, 0, 0);
let position = vec3(0, 0, 0);

fn update(hero, time, dt) {
    let on_ground = position.y <= 0.0 && velocity.y <= 0.0;
    let level = vec3(velocity.x, 0, velocity.z);
    let pushes = length(stick) > 0.0;
    let gap = stick - level;
    let most = dt * if !on_ground { 0.0 } else if pushes { 4.5 } else { hero.control.braking };
    level += if length(gap) > most { normalize(gap) * most } else { gap };
    velocity = vec3(level.x, if on_ground { 0.0 } else { velocity.y - 9.81 * dt }, level.z);
    position += velocity * dt;
    position.y = max(position.y, 0.0);
    yaw += max(-360.0 * dt, min(aim - yaw, 360.0 * dt));

    let half = yaw.to_radians() / 2.0;
    hero.set_root(position, quat(0, sin(half), 0, cos(half)));
    hero.control = #{
        velocity: velocity,
        acceleration: if pushes { normalize(stick) * 4.5 } else { stick },
        on_ground: position.y <= 0.0,
        height: position.y,
    };
}

// When, and the stick's X and Z.
let pushes = [
    [0.3, 0, 3.5], [2.5, 0, -2.5], [5.0, 0, 3.5], [5.9, 0, -2.5], [6.2, 0, 3.5], [6.5, 0, -2.5], [6.7, 0, 0],
    [7.0, 3.5, 0], [9.2, -2.5, 0], [9.5, 0, 3.0], [11.0, 2.2, 2.6], [12.5, 0, 0],
    [15.0, 0, 1.4], [17.5, 0, 0], [21.8, 0, 3.5], [25.6, 0, 0], [26.9, 0, 3.5], [28.0, 0, 0],
    [31.5, 0, 1.2], [34.0, 0, 0],
    [43.0, 0, 3.0], [45.0, 3.0, 0], [46.5, 0, -3.0], [48.5, 0, 3.0], [51.0, -1.4, 0], [53.0, 0, 0],
    [55.0, 0, 3.5], [57.0, 0, 0], [57.2, 0, -3.0], [59.5, 0, 0], [60.5, 0, -1.4], [62.5, 0, 0],
];
for push in pushes {
    let way = vec3(push[1], 0, push[2]);
    after(push[0], || stick = way);
}

for time in [19.8, 23.6, 25.4, 27.9] { after(time, || velocity.y = 6.5); }
after(14.8, || hero.gaits = "Armed");
after(31.2, || hero.gaits = "Injured");
// A step off a ledge.
after(35.8, || position.y = 4.0);
// It turns on the spot to follow the aim, and then runs round some corners.
after(38.0, || { hero.gaits = "Unarmed"; aim = 90.0; });
after(40.0, || aim = -80.0);
after(42.5, || hero.control = #{ strafes: false });
