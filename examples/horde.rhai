// The horde stands, walks, runs, and is startled.
//
//     posec render examples/horde.pose --script examples/horde.rhai --frames 240 -o horde.gif

after(0.5, || hero.speed = 1.4);
after(2.0, || hero.speed = 3.5);
after(3.0, || hero.fire("startled"));
