//! A thread that flushes subnormal numbers to zero gets the same bits as any other.
#![cfg(any(target_arch = "x86_64", target_arch = "aarch64"))]

use std::arch::asm;
use std::hint::black_box;

use posec::rhai::{Character, Scenario};
use posec::{Engine, Graph, Instance, Recording, Transform};
use posec_tests::load_with;

/// Runs code on a thread of its own, as an engine would set it up.
#[allow(unsafe_code)]
fn flushing<T: Send>(code: impl FnOnce() -> T + Send) -> T {
    let run = || {
        // SAFETY: the thread runs only code that is meant to meet this mode, and ends with it.
        unsafe {
            #[cfg(target_arch = "x86_64")]
            asm!("ldmxcsr [{}]", in(reg) &0x9fc0u32);
            #[cfg(target_arch = "aarch64")]
            asm!("msr fpcr, {}", in(reg) 1u64 << 24);
        }
        assert!(flushes());
        let result = code();
        assert!(flushes(), "the host's mode was not put back");
        result
    };
    std::thread::scope(|scope| scope.spawn(run).join().unwrap())
}

fn flushes() -> bool {
    (black_box(f32::MIN_POSITIVE) / black_box(4.0)).to_bits() == 0
}

const SCRIPT: &str = r#"asset dummy = "std:mannequin"
    extern fn halve(x: float) -> float
    event Step
    clip walk = "Walk" { at 0.1s: Step, root_motion }
    graph stop(speed = 1.0) on dummy {
        let eased = damp(speed, 0.01s)
        output folded = 1e-20 * 1e-20
        output halved = halve(eased)
        output moving = eased > 0
        blend1d(eased, [0: "Idle", 1.4: walk])
    }"#;

fn graph() -> Graph {
    let engine = Engine::new().define("halve", |(x,): (f32,)| x / 2.0);
    load_with(engine, SCRIPT, &[]).unwrap().graph("stop").unwrap()
}

/// The checksum, the events' weights and the root motion after each step, as the eased speed dies away.
fn run(step: impl Fn(&Graph, &mut Instance)) -> Vec<(u64, Vec<u32>, [u32; 3])> {
    let graph = graph();
    let mut hero = graph.spawn();
    hero.set_root(Transform { rotation: [1e-40, 0.0, 0.0, 2.0], ..Transform::IDENTITY });
    hero.update(0.02);
    hero.set(graph.input("speed").unwrap(), 0f32);
    let frame = |_| {
        step(&graph, &mut hero);
        let weights = hero.events().map(|event| event.weight().to_bits()).collect();
        (hero.checksum(), weights, hero.root_motion().position.map(f32::to_bits))
    };
    (0..80).map(frame).collect()
}

#[test]
fn loading_and_each_way_to_update_give_the_same_bits() {
    let ways: [fn(&Graph, &mut Instance); 4] = [
        |_, hero| hero.update(0.02),
        |graph, hero| {
            let (batch, heroes) = (graph.batch(), std::slice::from_mut(hero));
            batch
                .par_step(heroes, 0.02, &mut vec![Transform::IDENTITY; batch.joints()], &())
                .unwrap()
        },
        |_, hero| {
            hero.restore_bytes(&hero.to_bytes()).unwrap();
            hero.update(0.02)
        },
        |_, hero| {
            let mut recording = Recording::new();
            recording.update(&mut hero.clone(), 0.02);
            let dt = recording.cue(0, hero).unwrap();
            hero.update(dt)
        },
    ];
    let expected = run(ways[0]);
    for (index, way) in ways.into_iter().enumerate() {
        assert!(flushing(|| run(way)) == expected, "way {index}");
    }
}

#[test]
fn constants_externs_and_scenarios_keep_subnormal_numbers() {
    let bits = flushing(|| {
        let graph = graph();
        let hero = Character::new(graph.spawn());
        Scenario::new("a.rhai", "hero.speed = 1e-20 * 1e-20", &[("hero", &hero)])
            .unwrap()
            .update(0.1)
            .unwrap();
        let output = |name| hero.with(|it| it.get::<f32>(graph.output(name).unwrap()).unwrap());
        ["folded", "halved"].map(|name| output(name).to_bits())
    });
    let tiny = 1e-20f32 * 1e-20;
    assert_eq!(bits, [tiny, tiny / 2.0].map(f32::to_bits));
    assert!(tiny.is_subnormal());
}

#[test]
fn a_rigs_state_is_the_same_bits() {
    let script = r#"asset dummy = "std:mannequin"
        rig settle() {
            keep lift = 1e-36
            lift /= 4
            model["head"].position.y += lift
        }
        graph hero on dummy { "Idle" |> settle() }"#;
    let saved = || {
        let graph = posec_tests::load(script).unwrap().graph("hero").unwrap();
        let mut hero = graph.spawn();
        for _ in 0..6 {
            hero.update(0.1);
            hero.evaluate(&mut graph.local_pose());
        }
        hero.to_bytes()
    };
    assert!(flushing(saved) == saved());
}

#[test]
fn the_hosts_mode_comes_back_after_a_panic() {
    let panics = || posec_kernels::with_standard_floats(|| assert!(flushes()));
    assert!(flushing(|| std::panic::catch_unwind(panics)).is_err());
}
