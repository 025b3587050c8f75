// The bard strolls, stops, and lowers his hands.
//
//     posec render examples/bard.pose --script examples/bard.rhai --frames 240 -o bard.gif

after(2.0, || hero.speed = 0.0);
after(3.0, || hero.strumming = false);
