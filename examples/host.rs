//! A game's side of `hero.pose`: set inputs, update, evaluate.

fn main() -> Result<(), posec::Error> {
    let program = posec::Engine::new().load(concat!(env!("CARGO_MANIFEST_DIR"), "/hero.pose"))?;
    let graph = program.graph("hero")?;

    // Names and types are checked once, here.
    let speed = graph.input::<f32>("speed")?;
    let hit = graph.trigger::<f32>("hit")?;
    let running = graph.output::<bool>("running")?;
    let head = graph.joint("head")?;

    let mut hero = graph.spawn();
    let mut pose = graph.model_pose();
    for frame in 0..180 {
        hero.set(speed, if frame < 60 { 1.4 } else { 3.5 });
        if frame == 120 {
            hero.fire(hit, 35.0);
        }
        hero.update(1.0 / 60.0);
        hero.evaluate(&mut pose);

        if frame % 30 == 0 {
            let [_, height, ..] = pose.matrices()[head][3];
            let gait = if hero.get(running) == Some(true) { "running" } else { "walking" };
            println!("frame {frame:3}: {gait}, head at {height:.2} m");
        }
    }
    hero.faults().for_each(|fault| eprintln!("{fault}"));
    Ok(())
}
