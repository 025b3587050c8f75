//! The plugin in a headless app, on a small glTF file.

mod support;

use std::fs;

use bevy::mesh::morph::MorphWeights;
use bevy::prelude::*;
use bevy_posec::{Animator, ExternContext, Inputs, PoseEvent, PosecPlugin, Script, posec};
use serde_json::json;
use support::{STEP, app, until};
use tempfile::TempDir;

const SHARED: &str = r#"
    asset body = "body.gltf"
    event Halfway(effort: float)
    slot All
    let version = 1
    clip bend = "Bend" { at 0.5s: Halfway(7) }
    clip slide = "Slide" { root_motion }
    montage nod in All { section all = "Bend" { at 0.1s: Halfway(2) } }
"#;

const HERO: &str = r#"
    use "parts/../shared.pose"
    enum Mood { Calm, Angry }
    extern fn gravity() -> float { 0 }
    graph bending(rate = 1.0, mood: Mood = Calm, hit: trigger<float>) on body {
        keep frames = 0
        frames += 1
        output age = frames
        output edition = version
        output angry = mood == Angry
        output struck = if hit { true } else { false }
        output pull = gravity()
        play(bend, rate: rate) |> slot(All)
    }
    graph sliding on body { slide }
"#;

/// Its scene and its top node share a name, two nodes share another, and one has none. In a second, "Bend" turns
/// each of those three by a quarter and smiles, and "Slide" takes the hips 2 m ahead.
fn project() -> TempDir {
    let folder = TempDir::new().unwrap();
    let half = std::f32::consts::FRAC_1_SQRT_2;
    let arrays: [(&str, &[f32]); 4] = [
        ("SCALAR", &[0.0, 1.0]),
        ("VEC4", &[0.0, 0.0, 0.0, 1.0, half, 0.0, 0.0, half]),
        ("VEC3", &[0.0, 1.0, 0.0, 0.0, 1.0, 2.0]),
        ("VEC3", &[0.0, 0.0, 0.0, 1.0, 0.0, 0.0, 0.0, 1.0, 0.0]),
    ];
    let (mut bytes, mut accessors) = (Vec::new(), Vec::new());
    for (kind, numbers) in arrays {
        let width = kind[3..].parse().unwrap_or(1);
        let [min, max] = [0, 1].map(|bound| vec![bound; width]);
        accessors.push(json!({"bufferView": 0, "byteOffset": bytes.len(), "componentType": 5126, "type": kind, "count": numbers.len() / width, "min": min, "max": max}));
        bytes.extend(numbers.iter().flat_map(|number| number.to_le_bytes()));
    }
    let channel = |sampler: u8, node: u8, path: &str| json!({"sampler": sampler, "target": {"node": node, "path": path}});
    let gltf = json!({
        "asset": {"version": "2.0"}, "scene": 0, "scenes": [{"name": "Rig", "nodes": [0]}],
        "nodes": [
            {"name": "Rig", "children": [1, 5]},
            {"name": "hips", "translation": [0, 1, 0], "children": [2]},
            {"name": "arm", "translation": [0, 0.5, 0], "children": [3]},
            {"name": "arm", "translation": [0, 0.4, 0], "children": [4]},
            {"translation": [0, 0.3, 0]},
            {"name": "face", "mesh": 0},
        ],
        "meshes": [{"primitives": [{"attributes": {"POSITION": 3}, "targets": [{"POSITION": 3}]}], "extras": {"targetNames": ["smile"]}}],
        "animations": [
            {"name": "Bend", "samplers": [{"input": 0, "output": 1}, {"input": 0, "output": 0}],
             "channels": [channel(0, 2, "rotation"), channel(0, 3, "rotation"), channel(0, 4, "rotation"), channel(1, 5, "weights")]},
            {"name": "Slide", "samplers": [{"input": 0, "output": 2}], "channels": [channel(0, 1, "translation")]},
        ],
        "accessors": accessors, "bufferViews": [{"buffer": 0, "byteLength": bytes.len()}], "buffers": [{"uri": "body.bin", "byteLength": bytes.len()}],
    });
    let mut faceless = gltf.clone();
    faceless["nodes"][5] = json!({});
    let [gltf, faceless] = [gltf, faceless].map(|it| it.to_string());
    for (name, content) in [
        ("body.gltf", gltf.as_bytes()),
        ("faceless.gltf", faceless.as_bytes()),
        ("body.bin", &bytes),
        ("shared.pose", SHARED.as_bytes()),
        ("hero.pose", HERO.as_bytes()),
    ] {
        fs::write(folder.path().join(name), content).unwrap();
    }
    folder
}

/// Time stands still until it is playing on its scene.
fn spawn(
    app: &mut App,
    scene: &str,
    script: &'static str,
    set_up: fn(Animator) -> Animator,
) -> Entity {
    let assets = app.world().resource::<AssetServer>().clone();
    let hero = (
        WorldAssetRoot(assets.load(format!("{scene}.gltf#Scene0"))),
        set_up(Animator::new(assets.load(script))),
    );
    let hero = app.world_mut().spawn(hero).id();
    app.world_mut().resource_mut::<Time<Virtual>>().pause();
    until(app, |world| {
        world.get::<Children>(hero).is_some()
            && world.get::<Animator>(hero).unwrap().instance().is_some()
    });
    app.world_mut().resource_mut::<Time<Virtual>>().unpause();
    hero
}

fn run(app: &mut App, frames: u32) -> Vec<PoseEvent> {
    let frame = |_| {
        app.update();
        app.world_mut().resource_mut::<Messages<PoseEvent>>().drain().collect::<Vec<_>>()
    };
    (0..frames).flat_map(frame).collect()
}

fn output<T: posec::Data>(world: &World, hero: Entity, name: &str) -> T {
    world.get::<Animator>(hero).unwrap().output(name).unwrap()
}

/// The last of the chain below a character.
fn tip(world: &World, hero: Entity) -> Transform {
    let first = |&entity: &Entity| {
        world
            .get::<Children>(entity)?
            .iter()
            .max_by_key(|&it| world.get::<Name>(it).is_some_and(|it| it.as_str() == "hips"))
    };
    world
        .get::<GlobalTransform>(std::iter::successors(Some(hero), first).last().unwrap())
        .unwrap()
        .compute_transform()
}

#[test]
fn each_character_s_joints_and_morphs_follow_its_own_inputs() {
    let folder = project();
    let mut app = app(folder.path(), PosecPlugin::default());
    let crowd: Vec<_> = (0..70)
        .map(|index| {
            spawn(&mut app, if index == 69 { "body" } else { "faceless" }, "hero.pose", |it| it)
        })
        .collect();
    for (index, &hero) in crowd.iter().enumerate() {
        app.world_mut().get_mut::<Inputs>(hero).unwrap().set("rate", index as f32 / 69.0);
    }
    run(&mut app, 30);
    for (index, &hero) in crowd.iter().enumerate() {
        let turn = index as f32 / 69.0 * 30.0 * STEP * std::f32::consts::FRAC_PI_2;
        let [once, twice, thrice] =
            [1.0, 2.0, 3.0].map(|times| Quat::from_rotation_x(turn * times));
        let (found, wanted) =
            (tip(app.world(), hero), Vec3::Y * 1.5 + once * Vec3::Y * 0.4 + twice * Vec3::Y * 0.3);
        assert!(
            found.translation.distance(wanted) < 2e-3
                && found.rotation.angle_between(thrice) < 0.02,
            "{index}: {found:?}"
        );
    }
    let smile = app.world_mut().query::<&MorphWeights>().single(app.world()).unwrap().weights()[0];
    assert!((smile - 0.5).abs() < 0.01, "{smile}");
}

#[test]
fn orders_go_in_and_events_come_out() {
    let folder = project();
    let mut app = app(
        folder.path(),
        PosecPlugin::new(posec::Engine::new().define_with("gravity", |pull: &f32, (): ()| *pull)),
    );
    app.insert_resource(ExternContext(Box::new(9.8_f32)));
    let hero = spawn(&mut app, "body", "hero.pose", |it| it);
    let heard = |events: Vec<PoseEvent>| {
        let halfway = events.iter().filter(|it| it.name() == "Halfway" && it.entity() == hero);
        halfway
            .inspect(|it| {
                assert!(
                    it.payload::<(bool,)>().is_err()
                        && it.to_string().starts_with("Halfway(effort: ")
                )
            })
            .map(|it| it.payload::<(f32,)>().unwrap().0)
            .collect::<Vec<_>>()
    };
    assert_eq!(heard(run(&mut app, 40)), [7.0]);

    let mut inputs = app.world_mut().get_mut::<Inputs>(hero).unwrap();
    inputs.set("no_such_input", 1.0);
    inputs.choose("mood", "Mood", "Angry");
    inputs.fire("hit", 3.0);
    inputs.start("nod");
    run(&mut app, 1);
    assert_eq!(
        [output::<bool>(app.world(), hero, "angry"), output(app.world(), hero, "struck")],
        [true; 2]
    );
    assert_eq!(heard(run(&mut app, 10)), [2.0]);
    assert_eq!(
        (output(app.world(), hero, "struck"), output(app.world(), hero, "pull")),
        (false, 9.8)
    );
}

#[test]
fn root_motion_moves_the_entity_in_its_own_frame_unless_it_is_off() {
    let folder = project();
    fs::write(
        folder.path().join("hero.baked"),
        posec::Engine::new().bake(folder.path().join("hero.pose")).unwrap(),
    )
    .unwrap();
    let mut app = app(folder.path(), PosecPlugin::default());
    let carried = spawn(&mut app, "body", "hero.pose", |it| it.graph("sliding").root_motion(false));
    let moved = spawn(&mut app, "body", "hero.baked", |it| it.graph("sliding"));
    let stage = app.world_mut().spawn(Transform::from_xyz(0.0, 5.0, 0.0)).id();
    let turned = Transform::from_rotation(Quat::from_rotation_y(std::f32::consts::FRAC_PI_2));
    app.world_mut().entity_mut(moved).insert((turned, ChildOf(stage)));
    run(&mut app, 90);
    assert!(tip(app.world(), carried).translation.distance(Vec3::new(0.0, 2.2, 0.0)) < 2e-3);
    assert!(tip(app.world(), moved).translation.distance(Vec3::new(3.0, 7.2, 0.0)) < 2e-3);
    let root = app.world().get::<Animator>(moved).unwrap().instance().unwrap().root();
    assert!(Vec3::from(root.position).distance(Vec3::new(3.0, 5.0, 0.0)) < 2e-3);
}

#[test]
fn a_saved_file_reloads_with_its_state_and_a_broken_one_plays_on() {
    let folder = project();
    let save = |version: &str| {
        fs::write(folder.path().join("shared.pose"), SHARED.replace("version = 1", version))
            .unwrap()
    };
    save("version = )");
    let mut app = app(folder.path(), PosecPlugin::default());
    let script: Handle<Script> = app.world().resource::<AssetServer>().load("hero.pose");
    let is_broken = |world: &mut World| {
        world.resource::<Assets<Script>>().get(&script).is_some_and(|it| it.error().is_some())
    };
    until(&mut app, is_broken);
    save("version = 2");
    let hero = spawn(&mut app, "body", "hero.pose", |it| it);
    app.world_mut().get_mut::<Animator>(hero).unwrap().instance_mut().unwrap().set_lod(2);
    let handle = app
        .world()
        .get::<Animator>(hero)
        .unwrap()
        .instance()
        .unwrap()
        .graph()
        .output::<i32>("edition")
        .unwrap();

    save("version = nonsense");
    until(&mut app, is_broken);
    let age: i32 = output(app.world(), hero, "age");
    run(&mut app, 3);
    assert_eq!(
        [output::<i32>(app.world(), hero, "age"), output(app.world(), hero, "edition")],
        [age + 3, 2]
    );

    save("version = 3");
    until(&mut app, |world| {
        assert!(output::<i32>(world, hero, "age") >= age + 3);
        world.get::<Animator>(hero).unwrap().instance().unwrap().get(handle) == Some(3)
    });
    assert_eq!(app.world().get::<Animator>(hero).unwrap().instance().unwrap().lod(), 2);
    let before = tip(app.world(), hero);
    run(&mut app, 5);
    assert_ne!(tip(app.world(), hero), before);
}
