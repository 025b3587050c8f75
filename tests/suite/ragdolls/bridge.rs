//! The two stages of an evaluate, as a host with physics of its own uses them.

use glam::{Quat, Vec3};
use posec::{
    BodyState, BodyTarget, Drive, Engine, Graph, Instance, Matrix, MemoryLoader, Recording,
};

use super::{Actor, FRAME, WATCHED, floor, graph, matrix, script};

/// A spring under the ragdoll and beside it, another after it, and a fade that an inertializer hides.
const STATEFUL: &str = r#"
    graph g(weight = 1.0, running = false) on body {
        let base = (if running over 0.3s inertial { run } else { walk }) |> inertialize() |> spring_chain("upperarm_r".."hand_r")
        base |> physical(doll, weight: weight) |> layer(base, mask: "upperarm_r"..) |> spring_chain("neck_01".."head_end")
    }
"#;

const FALLER: &str = r#"
    graph g(hit: trigger<Impulse>) on body {
        output rising = track_fall(doll, hit, wake_up(doll.face_up)).rising
        walk |> get_up(doll, hit, wake_up(doll.face_up), hit)
    }
"#;

fn buffer(graph: &Graph) -> Vec<BodyTarget> {
    vec![BodyTarget::default(); graph.ragdoll().unwrap().bodies.len()]
}

/// The simplest physics: each body goes to its goal.
fn obey(targets: &[BodyTarget]) -> Vec<BodyState> {
    targets.iter().map(|target| target.goal).collect()
}

fn joints(character: &mut Instance) -> Vec<Matrix> {
    let mut pose = character.graph().model_pose();
    character.evaluate(&mut pose);
    pose.matrices().to_vec()
}

fn gap(a: &[Matrix], b: &[Matrix]) -> f32 {
    let numbers = a.as_flattened().as_flattened().iter().zip(b.as_flattened().as_flattened());
    numbers.map(|(a, b)| (a - b).abs()).fold(0.0, f32::max)
}

#[test]
fn targets_are_the_animated_joints_in_the_world_with_their_velocities() {
    let graph = graph(
        "graph g(weight = 1.0) on body { run |> physical(doll, strength: 50%, mask: upper, weight: weight, relax: 0s) }",
    );
    let ([mut doll, mut plain], mut targets) = ([(); 2].map(|()| graph.spawn()), buffer(&graph));
    plain.set(graph.input("weight").unwrap(), 0.0);
    let mut earlier: Vec<Vec3> = Vec::new();
    for frame in 0..20 {
        for character in [&mut doll, &mut plain] {
            if frame == 0 {
                character.place([4.0, 1.0, -2.0], 0.7);
            }
            character.update(FRAME);
        }
        assert!(!plain.evaluate_targets(&mut targets, &()).unwrap());
        assert!(targets.iter().all(|target| target.drive == Drive::Off));
        assert_eq!(doll.evaluate_targets(&mut targets, &()).unwrap(), frame > 0);

        let (root, posed) = (matrix(plain.root()), joints(&mut plain));
        let bodies = &graph.ragdoll().unwrap().bodies;
        let frames: Vec<_> = bodies
            .iter()
            .map(|it| root * glam::Mat4::from_cols_array_2d(&posed[it.joint as usize]))
            .collect();
        for (index, (target, body)) in targets.iter().zip(bodies).enumerate().filter(|_| frame > 0)
        {
            let (_, rotation, position) = frames[index].to_scale_rotation_translation();
            assert!(position.distance(target.goal.position.into()) < 1e-5);
            assert!(rotation.dot(Quat::from_array(target.goal.rotation)).abs() > 0.99999);
            assert!(
                ((position - earlier[index]) / FRAME).distance(target.goal.velocity.into()) < 1e-3
            );
            assert!(earlier[index].distance(target.start.position.into()) < 1e-5);
            let parent = frames[body.parent.unwrap_or(index as u32) as usize];
            assert!(parent.transform_point3(target.anchor.into()).distance(position) < 1e-5);
            let name = graph.joints().nth(body.joint as usize).unwrap().0;
            let is_low =
                ["pelvis", "thigh", "calf", "foot", "ball"].iter().any(|it| name.starts_with(it));
            let wanted = if is_low { (Drive::Animated, 1.0) } else { (Drive::Simulated, 0.5) };
            assert_eq!((target.drive, target.strength), wanted, "{name}");
        }
        doll.set_bodies(&obey(&targets)).unwrap();
        earlier = frames.iter().map(|it| it.w_axis.truncate()).collect();
    }
}

#[test]
fn two_stages_move_each_rig_and_fade_on_once_even_when_the_second_is_skipped() {
    let graph = graph(STATEFUL);
    let ([mut doll, mut skipping, mut plain], mut targets) =
        ([(); 3].map(|()| graph.spawn()), buffer(&graph));
    plain.set(graph.input("weight").unwrap(), 0.0);
    let hand = graph.joint("hand_r").unwrap();
    for frame in 0..60 {
        for character in [&mut doll, &mut skipping, &mut plain] {
            character.set(graph.input("running").unwrap(), frame > 20);
            character.update(FRAME);
            character.evaluate_targets(&mut targets, &()).unwrap();
            character.set_bodies(&obey(&targets)).unwrap();
        }
        let (wanted, found) = (joints(&mut plain), joints(&mut doll));
        assert!(gap(&found, &wanted) < 1e-4, "frame {frame}");
        assert_eq!(joints(&mut doll), found);
        if frame % 7 == 0 {
            assert!(
                gap(&joints(&mut skipping)[hand..=hand], &wanted[hand..=hand]) < 1e-4,
                "frame {frame}"
            );
        }
    }
}

#[test]
fn a_half_shown_joint_does_not_flip_as_it_passes_half_a_turn_from_its_animation() {
    let graph = graph("graph g on body { rest_pose() |> physical(doll, weight: 50%) }");
    let (mut character, mut targets, mut last) = (graph.spawn(), buffer(&graph), None);
    let head = graph.joint("head").unwrap();
    let body =
        graph.ragdoll().unwrap().bodies.iter().position(|it| it.joint as usize == head).unwrap();
    for frame in 0..45 {
        character.update(FRAME);
        character.evaluate_targets(&mut targets, &()).unwrap();
        let mut bodies = obey(&targets);
        bodies[body].rotation = Quat::from_rotation_y(0.1 * frame as f32).into();
        character.set_bodies(&bodies).unwrap();
        let ahead = Vec3::from_slice(&joints(&mut character)[head][2]);
        assert!(
            last.replace(ahead).is_none_or(|last| (0.04..0.06).contains(&last.distance(ahead))),
            "frame {frame}"
        );
    }
}

#[test]
fn a_batch_gives_the_bits_of_lone_characters() {
    let graph = graph(STATEFUL);
    let (batch, mut targets) = (graph.batch(), buffer(&graph));
    let spawn = |index: usize| {
        let mut character = graph.spawn();
        character.set(graph.input("weight").unwrap(), [0.0, 0.5, 1.0][index % 3]);
        character.update(0.05 * index as f32);
        character
    };
    let (mut lone, mut all): (Vec<_>, Vec<_>) =
        (0..9).map(|index| (spawn(index), spawn(index))).unzip();
    let mut all_targets = vec![BodyTarget::default(); 9 * batch.bodies()];
    let mut out = vec![Matrix::default(); 9 * batch.joints()];
    let lifted = |targets: &[BodyTarget]| {
        let lift = |mut body: BodyState| {
            body.position[1] += 0.25;
            body
        };
        obey(targets).into_iter().map(lift).collect::<Vec<_>>()
    };
    for frame in 0..10 {
        all.iter_mut().for_each(|character| character.update(FRAME));
        assert_eq!(
            batch.evaluate_targets(&mut all, &mut all_targets, &()).unwrap(),
            if frame > 0 { 6 } else { 0 }
        );
        batch.set_bodies(&mut all, &lifted(&all_targets)).unwrap();
        batch.evaluate(&mut all, &mut out, &()).unwrap();
        for (character, batched) in lone.iter_mut().zip(out.chunks(batch.joints())) {
            character.update(FRAME);
            character.evaluate_targets(&mut targets, &()).unwrap();
            character.set_bodies(&lifted(&targets)).unwrap();
            assert_eq!(joints(character), batched);
        }
    }
    let height = |index: usize| out[index * batch.joints() + graph.joint("pelvis").unwrap()][3][1];
    assert!(height(2) - height(0) > 0.2 && (0.08..0.17).contains(&(height(1) - height(0))));
}

#[test]
fn what_a_host_gets_wrong_is_an_error_or_a_fault() {
    let graph = graph("graph g on body { walk |> physical(doll) }");
    let (mut character, mut targets) = (graph.spawn(), buffer(&graph));
    character.update(FRAME);
    joints(&mut character);
    let faults: Vec<_> = character.faults().map(|it| it.message()).collect();
    assert_eq!(
        faults,
        ["its ragdoll is on, but no physics has been stepped for it, so it only follows its pose"]
    );

    let short = character.evaluate_targets(&mut targets[..3], &()).unwrap_err().to_string();
    assert!(short.contains("but its buffer has 3"), "{short}");
    for _ in 0..3 {
        character.update(FRAME);
        character.evaluate_targets(&mut targets, &()).unwrap();
    }
    let (before, mut bodies) = (joints(&mut character), obey(&targets));
    bodies[4].spin[1] = f32::NAN;
    assert!(character.set_bodies(&bodies).unwrap_err().to_string().contains("NaN"));
    assert_eq!(joints(&mut character), before);

    let mut bare = super::graph("graph g on body { walk }").spawn();
    assert!(
        bare.evaluate_targets(&mut targets, &())
            .unwrap_err()
            .to_string()
            .contains("has no ragdoll")
    );
}

#[test]
fn a_recording_of_a_fall_replays_on_a_server_with_no_physics() {
    let mut actor = Actor::new(&graph(FALLER));
    let (mut recording, mut checksums) = (Recording::new(), Vec::new());
    for frame in 0..330 {
        if frame == 20 {
            actor.hit("head", [40.0, 0.0, -60.0]);
        }
        recording.update(&mut actor.character, FRAME);
        checksums.push(actor.character.checksum());
        actor.physics.step(&mut [&mut actor.character], FRAME, &());
    }
    let program = posec_tests::load_with(Engine::new().server(true), &script(FALLER), &[]).unwrap();
    let (graph, mut has_risen) = (program.graph("g").unwrap(), false);
    let (recording, mut server) =
        (Recording::from_bytes(&recording.to_bytes()).unwrap(), graph.spawn());
    for (frame, checksum) in checksums.into_iter().enumerate() {
        let dt = recording.cue(frame, &mut server).unwrap();
        server.update(dt);
        assert_eq!(server.checksum(), checksum, "frame {frame}");
        has_risen |= server.get::<bool>(graph.output("rising").unwrap()).unwrap();
    }
    assert!(has_risen);
}

#[test]
fn a_fall_goes_on_from_a_clone_a_snapshot_saved_state_and_a_reload() {
    let mut reloader =
        Engine::new().loader(MemoryLoader::new().with("a.pose", script(FALLER))).reloader("a.pose");
    let mut actor = Actor::new(&reloader.load().unwrap().graph("g").unwrap());
    actor.run(20).hit("head", [40.0, 0.0, -60.0]).run(15);
    let [mut twin, mut rewound, mut loaded, mut reloaded] = [(); 4].map(|()| actor.clone());
    let snapshot = actor.character.snapshot();
    rewound.run(50).character.restore(&snapshot).unwrap();
    rewound.paths.truncate(35);
    (loaded.character, loaded.physics) = (actor.character.graph().spawn(), floor());
    loaded.character.restore_bytes(&actor.character.to_bytes()).unwrap();
    reloaded.character.reload(&reloader.load().unwrap()).unwrap();

    actor.run(8);
    assert_eq!(twin.run(8).paths, actor.paths);
    for (name, other) in
        [("snapshot", &mut rewound), ("saved state", &mut loaded), ("reload", &mut reloaded)]
    {
        let gap = other.run(8).furthest_from(&actor, &WATCHED, 35..43);
        assert!(gap < 0.04, "{gap} m, after a {name}");
    }
}

#[test]
fn a_client_that_follows_replicas_falls_and_gets_up_too() {
    let graph = graph(FALLER);
    let [mut owner, mut client] = [(); 2].map(|()| Actor::new(&graph));
    let mut received = client.character.replica();
    owner.run(1);
    client.run(1);
    for frame in 1..540 {
        // The client is sent each state, and never the hit.
        received.read_bytes(&owner.character.replica().to_bytes()).unwrap();
        client.character.apply(&received).unwrap();
        if frame == 20 {
            owner.hit("spine_03", [200.0, 0.0, 0.0]);
        }
        owner.run(1);
        client.run(1);
    }
    let lying = client.at(110, "head");
    assert!(
        lying.y < 0.5 && lying.x > 0.8 && lying.distance(owner.at(110, "head")) < 0.5,
        "{lying}"
    );
    assert!(client.now("head").y > 1.5 && client.now("head").distance(owner.now("head")) < 1e-3);
}

#[test]
fn a_baked_file_holds_its_ragdoll_and_is_built_again_with_it() {
    let engine = Engine::new().loader(MemoryLoader::new().with("a.pose", script(FALLER)));
    let (wanted, mut bytes) = (graph(FALLER), engine.bake("a.pose").unwrap());
    for _ in 0..2 {
        let engine = Engine::new().loader(MemoryLoader::new().with("a.baked", bytes));
        assert_eq!(engine.load("a.baked").unwrap().graph("g").unwrap().ragdoll(), wanted.ragdoll());
        bytes = engine.bake("a.baked").unwrap();
    }
}

#[test]
fn repeatable_physics_gives_the_same_fall_whatever_vectors_the_cpu_has() {
    let fall = |kernels| {
        let engine = posec::internal::kernels(Engine::new().repeatable_physics(true), kernels);
        let program = posec_tests::load_with(engine, &script(FALLER), &[]).unwrap();
        let mut actor = Actor::new(&program.graph("g").unwrap());
        actor.run(20).hit("head", [40.0, 0.0, -60.0]).run(60);
        actor.paths
    };
    assert!(fall(posec_kernels::Kernels::best()) == fall(posec_kernels::Kernels::portable()));
}

#[test]
fn the_stages_allocate_nothing() {
    let graph = graph(STATEFUL);
    let (mut character, mut targets, mut pose) =
        (graph.spawn(), buffer(&graph), graph.model_pose());
    let mut bodies = obey(&targets);
    let counted = allocation_counter::measure(|| {
        for _ in 0..5 {
            character.update(FRAME);
            character.evaluate_targets(&mut targets, &()).unwrap();
            bodies.iter_mut().zip(&targets).for_each(|(body, target)| *body = target.goal);
            character.set_bodies(&bodies).unwrap();
            character.evaluate(&mut pose);
        }
    });
    assert_eq!(counted.count_total, 0);
}
