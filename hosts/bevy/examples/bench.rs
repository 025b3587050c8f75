//! posec against `bevy_animation`, which take turns at blending three clips on the same 1,000 scenes in one app:
//! `POSEC_TEST_DATA=FOLDER cargo run --release --example bench`.

#[path = "../tests/support/mod.rs"]
mod support;

use std::error::Error;
use std::path::Path;
use std::time::Instant;

use bevy::app::AnimationSystems;
use bevy::prelude::*;
use bevy_posec::{Animator, Inputs, PosecPlugin, PosecSystems};

const CHARACTERS: usize = 1000;
const ROUNDS: usize = 10;
const FRAMES: usize = 20;
const FILE: &str = "mesh2motion_human_addon.glb";
const CLIPS: [&str; 3] = ["Dance Body Roll", "Dance Reach Hip", "Run Anime"];

#[derive(Resource)]
struct Turn {
    is_ours: bool,
    start: Instant,
    seconds: f64,
}

/// A character's rate, and its weight for each clip.
fn mix(index: usize) -> (f32, [f32; 3]) {
    let [a, b] = [0.618, 0.414].map(|step| 0.1 + 0.3 * (index as f32 * step).fract());
    (0.5 + (index as f32 * 0.732).fract(), [a, b, 1.0 - a - b])
}

fn main() -> Result<(), Box<dyn Error>> {
    let (data, folder) = (
        std::env::var("POSEC_TEST_DATA").map_err(|_| "set POSEC_TEST_DATA")?,
        tempfile::tempdir()?,
    );
    std::fs::copy(Path::new(&data).join("characters").join(FILE), folder.path().join(FILE))?;
    let [first, second, third] =
        CLIPS.map(|clip| format!("play({clip:?}, rate: rate, loop: true)"));
    let graph = format!("mix([weights[0]: {first}, weights[1]: {second}, weights[2]: {third}])");
    std::fs::write(
        folder.path().join("mix.pose"),
        format!(
            "asset human = {FILE:?}\ngraph mixed(rate: float, weights: [float; 3]) on human {{ {graph} }}"
        ),
    )?;
    bevy_posec::posec::Engine::new().load(folder.path().join("mix.pose"))?;

    let mut app = support::app(folder.path(), PosecPlugin::default());
    let (start, stop) = (
        |mut turn: ResMut<Turn>| turn.start = Instant::now(),
        |mut turn: ResMut<Turn>| turn.seconds = turn.start.elapsed().as_secs_f64(),
    );
    app.insert_resource(Turn { is_ours: true, start: Instant::now(), seconds: 0.0 })
        .configure_sets(
            PostUpdate,
            (
                PosecSystems.run_if(|turn: Res<Turn>| turn.is_ours),
                AnimationSystems.run_if(|turn: Res<Turn>| !turn.is_ours),
            ),
        )
        .add_systems(
            PostUpdate,
            (
                start.before(PosecSystems),
                stop.after(AnimationSystems).before(TransformSystems::Propagate),
            ),
        );
    let heroes = spawn(&mut app)?;

    // Each has now played as long as the other, so their poses must agree.
    let [theirs, ours] = [false, true].map(|is_ours| {
        measure(&mut app, is_ours, &heroes);
        app.world_mut()
            .query_filtered::<&GlobalTransform, With<bevy::animation::AnimatedBy>>()
            .iter(app.world())
            .map(|it| it.translation())
            .collect::<Vec<_>>()
    });
    let apart =
        ours.iter().zip(&theirs).map(|(a, b)| a.distance(*b)).sum::<f32>() / ours.len() as f32;
    println!(
        "{CHARACTERS} characters, {} animated entities, {:.1} mm apart on average",
        ours.len(),
        apart * 1e3
    );
    if apart.is_nan() || apart > 0.03 {
        return Err("they are not playing the same thing".into());
    }

    let mut times = [Vec::new(), Vec::new()];
    (0..2 * ROUNDS)
        .for_each(|round| times[round % 2].extend(measure(&mut app, round % 2 == 1, &heroes)));
    for (part, what) in ["The animation systems", "The whole frame"].into_iter().enumerate() {
        let [theirs, ours] = times.each_mut().map(|frames| {
            frames.sort_by(|a, b| a[part].total_cmp(&b[part]));
            frames[frames.len() / 2][part] * 1e3
        });
        println!(
            "{what}: bevy_animation {theirs:.2} ms, posec {ours:.2} ms, {:.1} times faster",
            theirs / ours
        );
    }
    Ok(())
}

fn spawn(app: &mut App) -> Result<Vec<Entity>, Box<dyn Error>> {
    app.world_mut().resource_mut::<Time<Virtual>>().pause();
    let assets = app.world().resource::<AssetServer>().clone();
    let file: Handle<Gltf> = assets.load(FILE);
    support::until(app, |_| assets.is_loaded_with_dependencies(&file));
    let gltf = app.world().resource::<Assets<Gltf>>().get(&file).ok_or("the file has gone")?;
    let (scene, (graph, nodes)) = (
        gltf.scenes[0].clone(),
        AnimationGraph::from_clips(CLIPS.map(|clip| gltf.named_animations[clip].clone())),
    );
    app.world_mut().resource_mut::<Turn>().is_ours = false;
    let graph = app.world_mut().resource_mut::<Assets<AnimationGraph>>().add(graph);
    let heroes: Vec<_> = (0..CHARACTERS)
        .map(|_| {
            app.world_mut()
                .spawn((WorldAssetRoot(scene.clone()), Animator::new(assets.load("mix.pose"))))
                .id()
        })
        .collect();
    support::until(app, |world| {
        world.query::<&AnimationPlayer>().iter(world).count() == CHARACTERS
    });

    let world = app.world_mut();
    for player in
        world.query_filtered::<Entity, With<AnimationPlayer>>().iter(world).collect::<Vec<_>>()
    {
        let top =
            std::iter::successors(Some(player), |&it| Some(world.get::<ChildOf>(it)?.parent()))
                .last();
        let ((rate, weights), mut playing) = (
            mix(heroes.iter().position(|&it| Some(it) == top).ok_or("a stray player")?),
            AnimationPlayer::default(),
        );
        nodes.iter().zip(weights).for_each(|(&node, weight)| {
            _ = playing.play(node).repeat().set_speed(rate).set_weight(weight)
        });
        world.entity_mut(player).insert((playing, AnimationGraphHandle(graph.clone())));
    }
    (0..3).for_each(|_| app.update());
    app.world_mut().resource_mut::<Turn>().is_ours = true;
    support::until(app, |world| {
        world.query::<&Animator>().iter(world).all(|it| it.instance().is_some())
    });
    app.world_mut().resource_mut::<Time<Virtual>>().unpause();
    Ok(heroes)
}

/// The seconds of each frame's animation, and of all of it. posec's includes taking its inputs by name.
fn measure(app: &mut App, is_ours: bool, heroes: &[Entity]) -> Vec<[f64; 2]> {
    app.world_mut().resource_mut::<Turn>().is_ours = is_ours;
    let frame = |_| {
        let start = Instant::now();
        for (index, &hero) in heroes.iter().enumerate().filter(|_| is_ours) {
            if let (Some(mut inputs), (rate, weights)) =
                (app.world_mut().get_mut::<Inputs>(hero), mix(index))
            {
                inputs.set("rate", rate);
                inputs.set("weights", weights);
            }
        }
        app.update();
        [app.world().resource::<Turn>().seconds, start.elapsed().as_secs_f64()]
    };
    (0..FRAMES).map(frame).collect()
}
