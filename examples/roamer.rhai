// The stick is pushed a little, then all the way, then to the left and back, and is let go.
//
//     posec render examples/roamer.pose --script examples/roamer.rhai --frames 660 -o roamer.gif

after(0.5, || hero.stick = vec3(0, 0, 1.4));
after(2.5, || hero.stick = vec3(0, 0, 4));
after(4.0, || hero.stick = vec3(3, 0, 0));
after(6.0, || hero.stick = vec3(-1.2, 0, -1.2));
after(9.0, || hero.stick = vec3(0, 0, 0));
