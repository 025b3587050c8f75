//! What posec adds to a powered ragdoll's frame, beside Rapier's step for it.

use std::time::Instant;

use posec::{BodyState, BodyTarget, Instance, Matrix};
use posec_rapier::World;

use crate::{Result, at_most, median_and_worst};

const STEP: f32 = 1.0 / 60.0;
const SCRIPT: &str = r#"
    asset dummy = "std:mannequin"
    ragdoll doll from dummy
    clip walk = "Walk" { root_motion }
    graph powered(strength = 1.0, weight = 1.0) on dummy { walk |> physical(doll, strength, weight: weight) }
    graph plain on dummy { walk }
"#;

/// The median of each part of a frame, in microseconds for each character.
fn time<const N: usize>(
    count: usize,
    mut frame: impl FnMut(&mut dyn FnMut()) -> Result,
) -> Result<[f64; N]> {
    let mut times = [(); N].map(|()| Vec::new());
    for _ in 0..(6000 / count).max(300) {
        let (mut parts, mut start) = (times.iter_mut(), Instant::now());
        frame(&mut || {
            let now = Instant::now();
            parts
                .next()
                .into_iter()
                .for_each(|part| part.push((now - start).as_secs_f64() * 1e6 / count as f64));
            start = now;
        })?;
    }
    Ok(times.map(|part| median_and_worst(part).0))
}

fn crowd(graph: &posec::Graph, count: usize) -> Vec<Instance> {
    let spawn = |index: usize| {
        let mut character = graph.spawn();
        character.update(0.037 * index as f32);
        character.place([2.0 * index as f32 - 100.0, 0.0, -70.0], 0.0);
        character
    };
    (0..count).map(spawn).collect()
}

pub fn run() -> Result {
    let program = posec_tests::load(SCRIPT)?;
    let (powered, plain) = (program.graph("powered")?, program.graph("plain")?);
    let (ragdoll, batch) = (powered.ragdoll().ok_or("it has no ragdoll")?, powered.batch());
    let each = batch.bodies();
    println!("µs for each character of {each} bodies:");
    let mut worst = 0f64;
    for (strength, count) in [1.0, 0.8, 0.3].into_iter().flat_map(|it: f32| [(it, 1), (it, 100)]) {
        let mut joints = vec![Matrix::default(); count * batch.joints()];
        let (mut targets, mut bodies) =
            (vec![BodyTarget::default(); count * each], vec![BodyState::default(); count * each]);
        let mut characters = crowd(&plain, count);
        let [bare] = time(count, |lap| {
            characters.iter_mut().for_each(|it| it.update(STEP));
            batch.evaluate(&mut characters, &mut joints, &())?;
            lap();
            Ok(())
        })?;

        let mut characters = crowd(&powered, count);
        let weight = powered.input("weight")?;
        characters.iter_mut().for_each(|it| it.set(weight, 0.0));
        let [off] = time(count, |lap| {
            characters.iter_mut().for_each(|it| it.update(STEP));
            batch.evaluate_targets(&mut characters, &mut targets, &())?;
            batch.evaluate(&mut characters, &mut joints, &())?;
            lap();
            Ok(())
        })?;

        let (mut characters, mut world) = (crowd(&powered, count), World::new());
        let input = powered.input("strength")?;
        characters.iter_mut().for_each(|it| it.set(input, strength));
        world.add_box([0.0, -1.0, 0.0], [0.0, 0.0, 0.0, 1.0], [400.0, 2.0, 400.0]);
        for _ in 0..2 {
            characters.iter_mut().for_each(|it| it.update(STEP));
            batch.evaluate_targets(&mut characters, &mut targets, &())?;
        }
        let mut dolls: Vec<_> =
            targets.chunks(each).map(|own| world.add_doll(ragdoll, 1.0, own)).collect();
        let mut in_rapier = Vec::new();
        let [before, drive, whole, read, after] = time(count, |lap| {
            characters.iter_mut().for_each(|it| it.update(STEP));
            batch.evaluate_targets(&mut characters, &mut targets, &())?;
            lap();
            dolls
                .iter_mut()
                .zip(targets.chunks(each))
                .for_each(|(doll, own)| world.drive(doll, ragdoll, own, STEP));
            lap();
            let mut seconds = 0.0;
            world.step_timed(STEP, |step| {
                let start = Instant::now();
                step();
                seconds += start.elapsed().as_secs_f64();
            });
            in_rapier.push(seconds * 1e6 / count as f64);
            lap();
            dolls.iter().zip(bodies.chunks_mut(each)).for_each(|(doll, own)| world.read(doll, own));
            lap();
            batch.set_bodies(&mut characters, &bodies)?;
            batch.evaluate(&mut characters, &mut joints, &())?;
            lap();
            Ok(())
        })?;
        let gaps = targets
            .iter()
            .zip(&bodies)
            .map(|(it, body)| glam::Vec3::from(it.goal.position).distance(body.position.into()));
        at_most(
            "a body's distance from its clip, in metres,",
            gaps.fold(0.0, f32::max).into(),
            0.5,
        )?;

        let step = median_and_worst(in_rapier).0;
        let (stages, adapter) = (before + after, drive + whole - step + read);
        let share = (stages + adapter) / step;
        println!(
            "{count:>4} at {strength:.1}: no ragdoll {bare:.2}, off {off:.2}; powered: update and both stages {stages:.2}, adapter {adapter:.2}, Rapier's step {step:.1}; posec's share {:.1}%",
            100.0 * share
        );
        worst = worst.max(share);
    }
    at_most("posec's share of Rapier's step", worst, 0.1)
}
