//! Montages with roles, played by two characters at once.

use std::sync::LazyLock;

use glam::{Mat4, Quat, Vec3};
use posec::{Engine, Instance, Interaction, Partner, Program, Transform};

use crate::ragdolls::matrix;

const FRAME: f32 = 1.0 / 60.0;

const SCRIPT: &str = r#"
    fps 30
    asset dummy = "std:mannequin/stunts"
    skeleton body from dummy {
        socket left_side = "spine_01" + transform(vec3(16cm, 0, 8cm))
        socket right_side = "spine_01" + transform(vec3(-16cm, 0, 8cm))
        chain LeftLeg = "thigh_l".."foot_l"
        chain RightLeg = "thigh_r".."foot_r"
    }
    skeleton small from "std:mannequin/small" like body
    skeleton large from "std:mannequin/large" like body
    retarget body -> small
    retarget body -> large
    slot Action

    montage takedown in Action {
        fade in 0.2s smooth, out 0.4s smooth
        role attacker = "Takedown" share 70%
        role victim = "TakenDown" at vec3(0, 0, 1.3) facing 180deg share 30%
        contact attacker."hand_l" on victim.right_side during 16f..28f
        contact attacker."hand_r" on victim.left_side during 16f..28f
    }
    montage drag in Action {
        role dragger = "Drag"
        role dragged = "Dragged" at vec3(0, 0, 1.12) share 100%
        contact dragger."hand_l" on dragged."hand_l" + vec3(8cm, 4cm, 0) during 0f..
        contact dragger."hand_r" on dragged."hand_r" + vec3(-8cm, 4cm, 0) during 0f..
        loop
    }
    montage handshake in Action {
        role first = "Takedown"
        role second = "Takedown"[0f..50f] at vec3(0, 0, 2) facing 180deg
        contact first."hand_r" on second."lowerarm_l" during 16f..20f
        contact second."hand_r" on first."spine_03" + vec3(0, 0, 10cm) during 16f..20f
    }
    montage push in Action {
        role pusher = "Takedown"
        role door at vec3(0, 0, 1.1)
        contact pusher."hand_r" on door + vec3(-20cm, 1.2m, 0) during 16f..17f
    }
    montage flinch in Action { section all = "Flinch" }

    graph medium(hit: trigger) on body {
        if hit { flinch.start() }
        output is_victim = takedown.section == victim
        "Idle" |> slot(Action) |> place_feet("pelvis", [LeftLeg, RightLeg], weight: 1 - role_weight())
    }
    graph little = medium on small
    graph big = medium on large
    graph steered on body { "Idle" |> slot(Action) |> with_root_motion(transform()) }
    graph slotless on body { "Idle" }
    graph dog on hound { rest_pose() |> slot(Action) }
    asset hound = "std:mannequin/hound"
"#;

fn load(engine: Engine) -> Program {
    posec_tests::load_with(engine, SCRIPT, &[]).unwrap_or_else(|error| panic!("{error}"))
}

static PROGRAM: LazyLock<Program> = LazyLock::new(|| load(Engine::new()));

#[derive(Clone)]
struct Pair {
    interaction: Interaction,
    both: [Instance; 2],
    /// Whether each was interrupted, for every `Ended` of the interaction that it has sent.
    ends: [Vec<bool>; 2],
}

impl Pair {
    /// The second stands at some place, turned by some degrees.
    fn new(
        program: &Program,
        name: &str,
        graphs: [&str; 2],
        (place, degrees): ([f32; 3], f32),
    ) -> Self {
        let mut both = graphs.map(|graph| program.graph(graph).unwrap().spawn());
        both[1].place(place, degrees.to_radians());
        both.iter_mut().for_each(|character| character.update(FRAME));
        let interaction = both[0].graph().interaction(name).unwrap();
        interaction.start(&mut both.each_mut().map(Partner::Character)).unwrap();
        Self { interaction, both, ends: Default::default() }
    }

    fn step(&mut self, dt: f32) -> bool {
        let is_on = self.interaction.align(&mut self.both.each_mut().map(Partner::Character));
        for (character, ends) in self.both.iter_mut().zip(&mut self.ends) {
            character.update(dt);
            let ended = character.graph().event::<(posec::Montage, bool)>("Ended").unwrap();
            let own = character.events().filter_map(|it| it.payload(ended));
            ends.extend(own.filter(|it| it.0 == self.interaction.montage()).map(|it| it.1));
            assert_eq!(character.faults().map(|it| it.to_string()).collect::<Vec<_>>(), [""; 0]);
        }
        self.interaction.hold_contacts(&mut self.both.each_mut().map(Partner::Character), &());
        is_on
    }

    fn checksums(&self) -> [u64; 2] {
        self.both.each_ref().map(Instance::checksum)
    }

    /// From a hand of the first to a point on the second.
    fn gap(&mut self, hand: &str, joint: &str, offset: [f32; 3]) -> f32 {
        point(&mut self.both[0], hand, [0.0; 3]).distance(point(&mut self.both[1], joint, offset))
    }
}

/// In the world.
fn point(character: &mut Instance, joint: &str, offset: [f32; 3]) -> Vec3 {
    let (graph, root) = (character.graph(), matrix(character.root()));
    let mut pose = graph.model_pose();
    character.evaluate(&mut pose);
    (root * Mat4::from_cols_array_2d(&pose.matrices()[graph.joint(joint).unwrap()]))
        .transform_point3(offset.into())
}

fn yaw(character: &Instance) -> f32 {
    let ahead = Quat::from_array(character.root().rotation) * Vec3::Z;
    ahead.x.atan2(ahead.z).to_degrees()
}

#[test]
fn a_takedown_keeps_its_contacts_between_any_sizes_from_a_metre_off_and_sixty_degrees_wrong() {
    let starts = [([1.0, 0.0, 1.3], 240.0), ([0.0, 0.0, 2.3], 120.0), ([-0.7, 0.0, 0.6], 120.0)];
    for graphs in [["little", "big"], ["big", "little"], ["medium", "medium"]] {
        for (start, rate) in starts.into_iter().zip([60.0, 144.0, 24.0]) {
            let (mut pair, mut worst, mut frames) =
                (Pair::new(&PROGRAM, "takedown", graphs, start), 0f32, 0);
            let mut path = Vec::new();
            while pair.step(1.0 / rate) {
                frames += 1;
                path.push(
                    ["pelvis", "head", "upperarm_r"]
                        .map(|it| point(&mut pair.both[0], it, [0.0; 3])),
                );
                let feet =
                    ["foot_l", "foot_r"].map(|foot| point(&mut pair.both[0], foot, [0.0; 3]).y);
                assert!(feet[0].min(feet[1]) < 0.25, "its feet are at {feet:?}");
                if (16.0..=28.0).contains(&(frames as f32 / rate * 30.0)) {
                    worst = worst.max(pair.gap("hand_l", "spine_01", [-0.16, 0.0, 0.08]));
                    worst = worst.max(pair.gap("hand_r", "spine_01", [0.16, 0.0, 0.08]));
                    let facing = (yaw(&pair.both[1]) - yaw(&pair.both[0])).rem_euclid(360.0);
                    assert!((facing - 180.0).abs() < 0.5, "{facing}°");
                }
            }
            let jolts = path.windows(3).flat_map(|it| {
                [0, 1, 2].map(|at| (it[2][at] - 2.0 * it[1][at] + it[0][at]).length())
            });
            let jolt = jolts.fold(0.0, f32::max);
            println!(
                "{graphs:?} from {start:?}: {:.2} mm, with a jolt of {:.1} cm",
                worst * 1e3,
                jolt * 100.0
            );
            assert!(rate < 60.0 || jolt < 0.04, "its trunk has a jolt of {jolt} m");
            assert!(worst > 0.0 && worst < 0.01, "{worst} m, for {graphs:?} from {start:?}");
            assert_eq!(pair.ends, [[false], [false]]);
        }
    }
}

#[test]
fn each_role_makes_up_its_share_smoothly() {
    let mut plain = Pair::new(&PROGRAM, "takedown", ["medium"; 2], ([0.0, 0.0, 1.3], 180.0));
    let mut moved = Pair::new(&PROGRAM, "takedown", ["medium"; 2], ([1.0, 0.0, 1.3], 180.0));
    let mut turned = Pair::new(&PROGRAM, "takedown", ["medium"; 2], ([0.0, 0.0, 1.3], 240.0));
    let mut path = vec![0.0; 2];
    for _ in 0..32 {
        [&mut plain, &mut moved, &mut turned].into_iter().for_each(|pair| _ = pair.step(FRAME));
        path.push(moved.both[0].root().position[0]);
    }
    let aside = [0, 1]
        .map(|role| moved.both[role].root().position[0] - plain.both[role].root().position[0]);
    assert!((aside[0] - 0.7).abs() < 1e-3 && (aside[1] - 0.7).abs() < 1e-3, "{aside:?}");
    assert!((yaw(&turned.both[0]) - 42.0).abs() < 0.1);
    assert!(path.windows(3).all(|it| (it[2] - 2.0 * it[1] + it[0]).abs() < 0.005));
    let is_victim =
        |it: &Instance| it.get::<bool>(it.graph().output("is_victim").unwrap()).unwrap();
    assert_eq!(plain.both.each_ref().map(is_victim), [false, true]);
}

#[test]
fn a_server_that_rolls_back_and_is_interrupted_keeps_a_client_s_checksums() {
    let (server, mut dice) = (load(Engine::new().server(true)), fastrand::Rng::with_seed(20));
    for round in 0..12 {
        let start = ([dice.f32() * 2.0 - 1.0, 0.0, 1.0 + dice.f32()], 120.0 + dice.f32() * 120.0);
        let [mut client, mut server] =
            [&*PROGRAM, &server].map(|it| Pair::new(it, "takedown", ["little", "big"], start));
        let (struck, role) = (dice.usize(1..150), round % 2);
        for frame in 0..150 {
            // The server plays some frames wrongly, and takes them back.
            if dice.u8(..10) == 0 {
                let (saved, ends) =
                    (server.both.each_ref().map(Instance::snapshot), server.ends.clone());
                server.both[dice.usize(..2)].stop(server.interaction.montage());
                (0..dice.u8(1..6)).for_each(|_| _ = server.step(FRAME));
                server
                    .both
                    .iter_mut()
                    .zip(&saved)
                    .for_each(|(it, saved)| it.restore(saved).unwrap());
                server.ends = ends;
            }
            for pair in [&mut client, &mut server] {
                if frame == struck {
                    pair.both[role].fire(pair.both[role].graph().trigger("hit").unwrap(), ());
                }
                pair.step(FRAME);
            }
            point(&mut client.both[0], "hand_l", [0.0; 3]);
            assert_eq!(client.checksums(), server.checksums(), "round {round}, frame {frame}");
        }
        assert_eq!(server.ends, [[struck < 119], [struck < 119]], "struck in frame {struck}");
        assert_eq!(client.ends, server.ends);
    }
}

#[test]
fn an_interrupted_hand_lets_go_with_no_pop() {
    let mut pair = Pair::new(&PROGRAM, "takedown", ["big", "little"], ([0.0, 0.0, 1.3], 180.0));
    let mut path = Vec::new();
    for frame in 0..70 {
        if frame == 40 {
            pair.both[1].stop(pair.interaction.montage());
        }
        pair.step(FRAME);
        path.push(point(&mut pair.both[0], "hand_l", [0.0; 3]));
    }
    let jolts: Vec<_> = path.windows(3).map(|it| (it[2] - 2.0 * it[1] + it[0]).length()).collect();
    assert!(jolts[36..].iter().all(|&jolt| jolt < 0.02), "{jolts:?}");
}

#[test]
fn the_others_keep_the_first_role_s_clock() {
    let mut pair = Pair::new(&PROGRAM, "takedown", ["medium"; 2], ([0.5, 0.0, 1.5], 180.0));
    let montage = pair.interaction.montage();
    for frame in 0..200 {
        match frame {
            10 => pair.both[0].pause(montage),
            20 => pair.both[0].resume(montage),
            15 => pair.both[0].set_montage_time(montage, 0.1),
            25 => pair.both[0].set_rate(montage, 0.5),
            _ => {}
        }
        let before = pair.both.each_ref().map(Instance::root);
        pair.step(FRAME);
        let [first, second] = pair.both.each_ref().map(|it| it.montage_time(montage).unwrap());
        assert!((second - first).abs() < 1e-5, "frame {frame}");
        assert!(!(10..20).contains(&frame) || before == pair.both.each_ref().map(Instance::root));
        if (16.0..28.0).contains(&(first * 30.0)) {
            assert!(pair.gap("hand_r", "spine_01", [0.16, 0.0, 0.08]) < 0.01);
        }
    }
}

#[test]
fn a_loop_keeps_two_sizes_together_until_it_is_stopped() {
    let mut pair = Pair::new(&PROGRAM, "drag", ["little", "big"], ([0.3, 0.0, 1.4], 20.0));
    for frame in 0..300 {
        assert!(pair.step(FRAME));
        let gap = pair.gap("hand_l", "hand_l", [0.08, 0.04, 0.0]);
        assert!(frame < 30 || gap < 0.01, "{gap} m in frame {frame}");
    }
    assert!(pair.both[0].root().position[2] < -1.5);
    pair.both[0].stop(pair.interaction.montage());
    assert!(!pair.step(FRAME));
    assert_eq!(pair.ends, [[true], [true]]);
}

#[test]
fn two_can_hold_each_other_and_a_shorter_role_ends_by_itself() {
    let mut pair = Pair::new(&PROGRAM, "handshake", ["medium", "big"], ([0.3, 0.0, 2.0], 160.0));
    for frame in 1..130 {
        pair.step(FRAME);
        if (32..=40).contains(&frame) {
            let back = point(&mut pair.both[1], "hand_r", [0.0; 3]).distance(point(
                &mut pair.both[0],
                "spine_03",
                [0.0, 0.0, 0.1],
            ));
            let gaps = [pair.gap("hand_r", "lowerarm_l", [0.0; 3]), back];
            assert!(gaps.iter().all(|&gap| gap < 0.01), "{gaps:?} in frame {frame}");
        }
    }
    assert_eq!(pair.ends, [[false], [false]]);
}

#[test]
fn a_door_stays_where_it_is() {
    let rotation = Quat::from_rotation_y(0.8).into();
    let door = Transform { position: [1.0, 0.0, 1.5], rotation, ..Transform::IDENTITY };
    let mut pusher = PROGRAM.graph("little").unwrap().spawn();
    let push = pusher.graph().interaction("push").unwrap();
    push.start(&mut [Partner::Character(&mut pusher), Partner::Place(door)]).unwrap();
    for _ in 0..33 {
        push.align(&mut [Partner::Character(&mut pusher), Partner::Place(door)]);
        pusher.update(FRAME);
        push.hold_contacts(&mut [Partner::Character(&mut pusher), Partner::Place(door)], &());
    }
    let handle = matrix(door).transform_point3(Vec3::new(-0.2, 1.2, 0.0));
    assert!(point(&mut pusher, "hand_r", [0.0; 3]).distance(handle) < 0.01);
    assert!((yaw(&pusher) - 0.8f32.to_degrees()).abs() < 0.5);
}

#[test]
fn a_cast_that_does_not_fit_is_refused_and_starts_nothing() {
    let spawn = |name| PROGRAM.graph(name).unwrap().spawn();
    let (mut hero, mut errors) = (spawn("medium"), Vec::new());
    let (takedown, push) =
        (hero.graph().interaction("takedown").unwrap(), hero.graph().interaction("push").unwrap());
    errors.push(hero.graph().interaction("flinch").unwrap_err());
    errors.push(takedown.start(&mut [Partner::Character(&mut hero)]).unwrap_err());
    errors.push(
        takedown
            .start(&mut [Partner::Character(&mut hero), Partner::Place(Transform::IDENTITY)])
            .unwrap_err(),
    );
    for (interaction, other) in [(&takedown, "slotless"), (&takedown, "dog"), (&push, "medium")] {
        errors.push(
            interaction
                .start(&mut [Partner::Character(&mut hero), Partner::Character(&mut spawn(other))])
                .unwrap_err(),
        );
    }
    assert_eq!(hero.montages().count(), 0);
    assert_eq!(
        errors.iter().map(|it| it.to_string()).collect::<Vec<_>>(),
        [
            "the montage `flinch` has no roles",
            "`takedown` has 2 roles, but its cast has 1",
            "the role `victim` of `takedown` has a clip, so it needs a character",
            "`slotless` cannot play the role `victim` of `takedown`: the graph lacks the montage's slot",
            "`dog` cannot play the role `victim` of `takedown`: its clip is of another program, or needs a `retarget` to `hound`",
            "the role `door` of `push` has no clip, so it needs a place",
        ]
    );
}

#[test]
fn each_role_needs_only_its_own_clip() {
    let program = posec_tests::load_with(
        Engine::new(),
        r#"asset dummy = "std:mannequin"
        asset stick = "wave.bvh"
        slot Action
        montage greet in Action {
            role person = dummy."Clap"
            role other = stick."wave" at vec3(0, 0, 2)
        }
        graph person on dummy { dummy."Idle" |> slot(Action) }
        graph other on stick { rest_pose() |> slot(Action) }"#,
        &[("wave.bvh", include_str!("../../assets/tests/import/samples/wave.bvh"))],
    );
    let mut pair =
        Pair::new(&program.unwrap(), "greet", ["person", "other"], ([0.0, 0.0, 2.0], 0.0));
    assert!(pair.step(FRAME));
    assert_eq!(pair.both[1].montages().collect::<Vec<_>>(), [("greet", "other")]);
    (0..120).for_each(|_| _ = pair.step(FRAME));
    assert_eq!(pair.ends, [[false], [false]]);

    // Started alone, it plays the first role that it has a clip for.
    pair.both[1].start(pair.interaction.montage());
    assert_eq!(pair.both[1].montages().collect::<Vec<_>>(), [("greet", "other")]);
    (0..120).for_each(|_| pair.both[1].update(FRAME));
    assert_eq!(pair.both[1].montages().count(), 0);
}

#[test]
fn a_client_that_follows_replicas_holds_the_contacts() {
    let start = ([1.0, 0.0, 1.3], 240.0);
    let mut server =
        Pair::new(&load(Engine::new().server(true)), "takedown", ["little", "big"], start);
    let both = ["little", "big"].map(|name| PROGRAM.graph(name).unwrap().spawn());
    let interaction = both[0].graph().interaction("takedown").unwrap();
    let mut client = Pair { interaction, both, ends: Default::default() };
    for frame in 1..=56 {
        for (sent, own) in server.both.iter().zip(&mut client.both) {
            let mut received = own.replica();
            received.read_bytes(&sent.replica().to_bytes()).unwrap();
            own.apply(&received).unwrap();
        }
        server.step(FRAME);
        client.step(FRAME);
        assert_eq!(client.checksums(), server.checksums());
        let gap = client.gap("hand_r", "spine_01", [0.16, 0.0, 0.08]);
        assert!(frame < 32 || gap < 0.01, "{gap} m in frame {frame}");
    }
}

#[test]
fn a_role_travels_though_its_graph_sets_the_root_motion() {
    let ends = ["medium", "steered"].map(|graph| {
        let mut pair = Pair::new(&PROGRAM, "takedown", [graph; 2], ([0.0, 0.0, 1.3], 180.0));
        while pair.step(FRAME) {}
        pair.both.each_ref().map(|it| it.root().position[2])
    });
    assert!(
        ends[0][1] > 2.3 && (0..2).all(|role| (ends[0][role] - ends[1][role]).abs() < 0.05),
        "{ends:?}"
    );
}
