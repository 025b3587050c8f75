//! Obstacles, several ragdolls, clones, restores, and input that makes no sense.

use glam::{Quat, Vec3};
use posec_package::ragdoll::{BodyState, BodyTarget, Drive};
use posec_rapier::World;

use crate::subject::{FRAME, Subject};
use crate::trial::{Ground, Trial, most, start};

const UNTURNED: [f32; 4] = [0.0, 0.0, 0.0, 1.0];

/// On its back, with its hips at a height.
fn lying(subject: &Subject, height: f32) -> Vec<BodyTarget> {
    let (rest, turn) =
        (subject.pose(None, 0.0), Quat::from_rotation_x(-std::f32::consts::FRAC_PI_2));
    let pose: Vec<_> =
        rest.iter().map(|it| (Vec3::Y * height + turn * (it.0 - rest[0].0), turn * it.1)).collect();
    subject.targets(&pose, &pose, FRAME)
}

#[test]
fn a_hull_and_a_mesh_hold_a_body_and_carry_it_until_they_are_removed() {
    let (subject, square) =
        (Subject::built_in(""), [[-3.0, -3.0], [-3.0, 3.0], [3.0, -3.0], [3.0, 3.0]]);
    let [top, bottom] = [0.0, -1.0].map(|y| square.map(|[x, z]| [x, y, z]));
    for is_mesh in [false, true] {
        let (mut world, targets) = (World::new(), lying(&subject, 0.2));
        let floor = match is_mesh {
            true => world.add_mesh(&top, &[[0, 1, 2], [2, 1, 3]]).unwrap(),
            false => world.add_hull(&[top, bottom].concat()).unwrap(),
        };
        let mut trial = Trial::new(&subject, world, &targets);
        (0..150).for_each(|_| trial.step(&targets, FRAME));
        let before = Vec3::from(trial.states[0].position);
        assert!(trial.speed() == 0.0 && (0.05..0.2).contains(&before.y), "{before}");
        for frame in 1..=60 {
            let way = (frame as f32 * FRAME).powi(2) / 2.0;
            trial.world.move_obstacle(floor, [way, way, 0.0], UNTURNED);
            trial.step(&targets, FRAME);
        }
        let carried = Vec3::from(trial.states[0].position) - before;
        assert!(carried.distance(Vec3::new(0.5, 0.5, 0.0)) < 0.03, "{carried}");
        (0..60).for_each(|_| trial.step(&targets, FRAME));
        trial.world.remove_obstacle(floor);
        (0..30).for_each(|_| trial.step(&targets, FRAME));
        assert!(trial.states[0].position[1] < 0.0);
    }
}

#[test]
fn one_ragdoll_lies_on_another_until_that_is_removed() {
    let (subject, mut world) = (Subject::built_in(""), Ground::Level.world());
    let mut below = lying(&subject, 0.15);
    below.iter_mut().for_each(|target| target.drive = Drive::Animated);
    let mut lower = world.add_doll(&subject.ragdoll, 1.0, &below);
    world.drive(&mut lower, &subject.ragdoll, &below, FRAME);
    let targets = lying(&subject, 0.45);
    let mut trial = Trial::new(&subject, world, &targets);
    (0..30).for_each(|_| trial.step(&targets, FRAME));
    assert!(trial.states[0].position[1] > 0.25);
    trial.world.remove_doll(lower);
    (0..40).for_each(|_| trial.step(&targets, FRAME));
    assert!(trial.states[0].position[1] < 0.2);
}

#[test]
fn a_clone_gives_the_same_bits_and_a_restore_goes_on_from_its_start() {
    let subject = Subject::built_in("");
    let targets = start(&subject, Ground::Stairs, 3);
    let mut trial = Trial::new(&subject, Ground::Stairs.world(), &targets);
    (0..25).for_each(|_| trial.step(&targets, FRAME));
    let (mut copy, saved) = (trial.clone(), trial.states.clone());
    trial.step(&targets, FRAME);
    let next = trial.pose();
    (0..19).for_each(|_| trial.step(&targets, FRAME));
    (0..20).for_each(|_| copy.step(&targets, FRAME));
    assert_eq!(trial.states, copy.states);

    trial.states = saved;
    trial.step(&targets, FRAME);
    assert!(most(trial.pose().iter().zip(next).map(|(a, b)| a.0.distance(b.0)).collect()) < 0.005);
}

#[test]
fn any_step_is_taken() {
    let subject = Subject::built_in("");
    let targets = start(&subject, Ground::Level, 1);
    let mut trial = Trial::new(&subject, Ground::Level.world(), &targets);
    trial.step(&targets, FRAME);
    let before = trial.states.clone();
    [0.0, -1.0, f32::NAN, 1e-20].into_iter().for_each(|dt| trial.step(&targets, dt));
    assert_eq!(trial.states, before);
    for dt in [2e-4, 1.0 / 30.0, 1.0 / 240.0, 0.2, 1e9, f32::INFINITY] {
        trial.step(&targets, dt);
        assert!(
            most(trial.gaps(&targets)) < 0.005
                && Ground::Level.depth(&subject, &trial.pose()) < 0.03,
            "{dt}"
        );
    }
}

#[test]
fn shapes_that_make_no_sense_are_refused() {
    let (mut world, flat) =
        (World::new(), [[0.0; 3], [1.0, 0.0, 0.0], [0.0, 0.0, 1.0], [1.0, 0.0, 1.0]]);
    for points in [&[][..], &flat[..1], &flat, &[[0.0; 3]; 9], &[[f32::NAN; 3]; 4]] {
        assert_eq!(world.add_hull(points), None);
    }
    for triangles in [&[][..], &[[0, 1, 4]], &[[0, 1, 1]]] {
        assert_eq!(world.add_mesh(&flat, triangles), None);
    }
}

#[test]
fn no_numbers_give_a_panic_or_a_state_that_is_not_finite() {
    let subject = Subject::built_in("/small");
    for seed in
        0..std::env::var("POSEC_FALLS").map_or(12, |count| 10 * count.parse::<u64>().unwrap())
    {
        let mut rng = fastrand::Rng::with_seed(seed);
        let mut spoil = |number: &mut f32| {
            let odd = [f32::NAN, f32::INFINITY, f32::MIN, 0.0, 1e-40, -1.0, 1e5, 0.5, 1.0];
            *number = if rng.u8(..30) == 0 { odd[rng.usize(..odd.len())] } else { *number };
        };
        let (mut ragdoll, mut scale, mut targets) =
            (subject.ragdoll.clone(), [1.0; 8], lying(&subject, 0.1));
        for body in &mut ragdoll.bodies {
            let (capsule, limits) = (&mut body.capsule, &mut body.limits);
            (capsule.ends.as_flattened_mut().iter_mut().chain(limits.ranges.as_flattened_mut()))
                .chain(limits.in_body.iter_mut().chain([&mut capsule.radius, &mut body.mass]))
                .for_each(&mut spoil);
        }
        scale.iter_mut().for_each(&mut spoil);
        let mut world = Ground::Level.world();
        let obstacle = world.add_box([scale[1]; 3], [scale[2]; 4], [scale[3]; 3]);
        let mut doll = world.add_doll(&ragdoll, scale.iter().product(), &targets);
        for frame in 0..3 {
            for target in &mut targets {
                target.drive = [Drive::Simulated, Drive::Animated, Drive::Off]
                    [(seed * frame % 7 / 5 * frame) as usize];
                for BodyState { position, rotation, velocity, spin } in
                    [&mut target.start, &mut target.goal]
                {
                    position
                        .iter_mut()
                        .chain(rotation)
                        .chain(velocity)
                        .chain(spin)
                        .for_each(&mut spoil);
                }
                target.anchor.iter_mut().chain(&mut target.impulse).for_each(&mut spoil);
                (0..10).for_each(|_| spoil(&mut target.strength));
            }
            world.move_obstacle(obstacle, [scale[4]; 3], [scale[5]; 4]);
            world.drive(&mut doll, &ragdoll, &targets[..targets.len() - frame as usize], FRAME);
            world.step(FRAME);
            let mut states = vec![BodyState::default(); targets.len()];
            world.read(&doll, &mut states);
            for (target, state) in targets.iter_mut().zip(states) {
                let numbers =
                    [&state.position[..], &state.rotation, &state.velocity, &state.spin].concat();
                assert!(numbers.iter().all(|it| it.is_finite()), "{seed}: {state:?}");
                target.start = state;
            }
        }
    }
}
