//! A host with a codec of its own: `cargo run --example hinge`.

mod codec;

use posec::{Engine, MemoryLoader};

const SCRIPT: &str = r#"
    asset dummy = "std:mannequin"
    graph hero on dummy { "Walk" }
"#;

fn main() -> Result<(), posec::Error> {
    let plain = Engine::new().loader(MemoryLoader::new().with("hero.pose", SCRIPT));
    let engine = plain.clone().codec(codec::Hinges);
    let baked = engine.bake("hero.pose")?;
    println!(
        "Baked: {} bytes, and {} without the codec",
        baked.len(),
        plain.bake("hero.pose")?.len()
    );

    // The game needs the codec too.
    let game = engine.loader(MemoryLoader::new().with("hero.baked", baked));
    let graph = game.load("hero.baked")?.graph("hero")?;
    let (mut hero, mut pose) = (graph.spawn(), graph.local_pose());
    hero.update(0.7);
    hero.evaluate(&mut pose);
    println!("The left knee: {:?}", pose.transforms()[graph.joint("calf_l")?].rotation);
    Ok(())
}
