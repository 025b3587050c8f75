// The stick is pushed a little, then all the way, then back, and is let go.
//
//     posec render examples/roamer.pose --script examples/roamer.rhai --frames 540 -o roamer.gif

after(0.5, || hero.stick = vec3(0, 0, 1.4));
after(2.5, || hero.stick = vec3(0, 0, 3.5));
after(4.5, || hero.stick = vec3(0, 0, -2.5));
after(7.0, || hero.stick = vec3(0, 0, 0));
