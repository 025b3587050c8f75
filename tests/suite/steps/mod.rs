//! Events and travel do not depend on the step. Random scripts are played at many steps, with inputs that change at fixed
//! times, and compared with the same at 240 updates a second.

mod cases;
mod scripts;

use fastrand::Rng;
use glam::Vec3;
use posec::{Budget, Engine, Graph, Instance, Seat};
use posec_tests::{load_with, with_data};

use self::scripts::{FLAGS, MONTAGES, SYNTHETIC, Source, TRIGGERS, Writer};

/// Times are counted in the shortest step.
const TICKS_A_SECOND: u32 = 240;
const CHANGES: u32 = 16;
/// Inputs change this often.
const PERIOD: u32 = TICKS_A_SECOND / 2;

/// Changes some inputs and commands some montages. The seed says which.
fn change(graph: &Graph, instance: &mut Instance, seed: u64) {
    let mut rng = Rng::with_seed(seed);
    for index in 0..FLAGS {
        if rng.u8(..3) == 0 {
            instance.set(graph.input(&format!("flag{index}")).unwrap(), rng.bool());
        }
    }
    if rng.u8(..3) == 0 {
        instance.fire(graph.trigger(&format!("go{}", rng.usize(..TRIGGERS))).unwrap(), ());
    }
    if rng.u8(..4) == 0 {
        instance.set(graph.input("x").unwrap(), [0.0, 0.3, 0.6, 1f32][rng.usize(..4)]);
        instance.set(graph.input("rate").unwrap(), 0.6 + 0.7 * rng.f32());
    }
    let montage = graph.montage(&format!("montage{}", rng.usize(..MONTAGES))).unwrap();
    let section = graph.section(["a", "b"][rng.usize(..2)]).unwrap();
    match rng.u8(..14) {
        0 | 1 => instance.start(montage),
        2 => instance.stop(montage),
        3 => instance.jump(montage, section),
        4 => instance.next(montage, section),
        _ => {}
    }
}

/// What a run gave between two changes of its inputs.
#[derive(Default)]
struct Stretch {
    transitions: Vec<i32>,
    /// In order of name, since events of one instant have no order in time.
    events: Vec<String>,
    /// Of the events that clips in step share. Each is timed by one of those clips, which may differ.
    steps: usize,
    place: Vec3,
}

/// Plays a graph for each of some lists of steps, and changes its inputs before each list.
fn play(graph: &Graph, seed: u64, stretches: &[Vec<f32>]) -> Vec<Stretch> {
    let mut instance = graph.spawn();
    let [took, mark, heavy] =
        ["Took", "Mark", "Heavy"].map(|name| graph.event::<(i32,)>(name).unwrap());
    let play = |(index, steps): (u64, &Vec<f32>)| {
        change(graph, &mut instance, seed << 8 | index);
        let mut stretch = Stretch::default();
        for &dt in steps {
            instance.update(dt);
            for event in instance.events() {
                match (event.payload(took), event.name()) {
                    (Some((id,)), _) => stretch.transitions.push(id),
                    (_, "Step") => stretch.steps += 1,
                    (_, name) => stretch
                        .events
                        .push(format!("{name}{:?}", event.payload(mark).or(event.payload(heavy)))),
                }
            }
        }
        assert_eq!(instance.faults().len(), 0);
        stretch.transitions.sort_unstable();
        stretch.events.sort_unstable();
        Stretch { place: instance.root().position.into(), ..stretch }
    };
    (0..).zip(stretches).map(play).collect()
}

fn seconds(ticks: u32) -> f32 {
    ticks as f32 / TICKS_A_SECOND as f32
}

fn even(ticks: u32) -> Vec<Vec<f32>> {
    vec![vec![seconds(ticks); (PERIOD / ticks) as usize]; CHANGES as usize]
}

fn uneven(rng: &mut Rng) -> Vec<Vec<f32>> {
    let stretch = |_| {
        let mut left = PERIOD;
        let step = || {
            let ticks = rng.u32(1..=TICKS_A_SECOND / 4).min(left);
            left -= ticks;
            (ticks > 0).then(|| seconds(ticks))
        };
        std::iter::from_fn(step).collect()
    };
    (0..CHANGES).map(stretch).collect()
}

/// The steps of one of a crowd that is over its budget. Its inputs change with the first tick after each period.
fn budgeted(rng: &mut Rng) -> Vec<Vec<f32>> {
    let mut now = 0.0;
    let mut budget = Budget::new(1e-7).slowest(rng.u32(2..=15)).clock(move || {
        now += 1e-5;
        now
    });
    let (mut seats, member) = (vec![Seat::new(1.0); 20], rng.usize(..20));
    let mut stretch = |_| {
        let mut steps = Vec::new();
        for _ in 0..PERIOD / 4 {
            budget.frame(seconds(4), &mut seats, |index, turn| {
                steps.extend(turn.dt.filter(|_| index == member))
            });
        }
        steps
    };
    let stretches = (0..CHANGES).map(&mut stretch).collect();
    assert!(seats[member].every() > 1);
    stretches
}

/// How many stretches were compared, and the furthest that two runs came apart in them.
#[derive(Default)]
struct Tally {
    compared: usize,
    stretches: usize,
    events: usize,
    worst: f32,
}

impl Tally {
    /// Compares a run with one at the shortest step, for as long as both take the same transitions.
    fn compare(&mut self, graph: &Graph, seed: u64, steps: &[Vec<f32>], what: &dyn Fn() -> String) {
        let ticks =
            |steps: &Vec<f32>| (steps.iter().sum::<f32>() * TICKS_A_SECOND as f32).round() as usize;
        let shortest: Vec<_> = steps.iter().map(|steps| vec![seconds(1); ticks(steps)]).collect();
        let (expected, found) = (play(graph, seed, &shortest), play(graph, seed, steps));
        let mut steps_ahead = 0;
        for (index, (expected, found)) in expected.iter().zip(&found).enumerate() {
            if expected.transitions != found.transitions {
                break;
            }
            let at =
                || format!("stretch {index} of seed {seed}, in {:?}:\n{}", steps[index], what());
            assert_eq!(found.events, expected.events, "{}", at());
            steps_ahead += found.steps as i32 - expected.steps as i32;
            assert!(steps_ahead.abs() <= 1, "{steps_ahead} more steps by {}", at());
            let apart = found.place.distance(expected.place);
            assert!(apart <= 1e-3, "{apart} m apart after {}", at());
            (self.compared, self.worst) = (self.compared + 1, self.worst.max(apart));
            self.events += found.events.len() + found.steps;
        }
        self.stretches += steps.len();
    }
}

fn compare_steps(scripts: u64, source: &Source, load: impl Fn(&str) -> Graph) {
    let mut tally = Tally::default();
    for seed in 0..scripts {
        let (script, mut rng) = (Writer::script(seed, source), Rng::with_seed(seed));
        let graph = load(&script);
        let runs =
            [4, 8, 24, 60].map(even).into_iter().chain([uneven(&mut rng), budgeted(&mut rng)]);
        runs.for_each(|steps| tally.compare(&graph, seed, &steps, &|| script.clone()));
    }
    let Tally { compared, stretches, events, worst } = tally;
    println!(
        "{compared} of {stretches} stretches, with {events} events, were at worst {:.3} mm apart",
        worst * 1e3
    );
    assert!(
        compared * 100 >= stretches * 97 && events > compared,
        "{compared} of {stretches}, with {events} events"
    );
}

#[test]
fn random_scripts_give_the_same_events_and_travel_at_any_step() {
    let asset = scripts::asset();
    compare_steps(24, &SYNTHETIC, |script| {
        let program = load_with(Engine::new(), script, &[("body.gltf", &asset)]);
        program.unwrap_or_else(|error| panic!("{error}\n\n{script}")).graphs()[0].clone()
    });
}

const CAPTURES: Source = Source {
    asset: "asset body = \"DATA/mocap/accad/Male1_B1*.bvh\" { unit 1cm }",
    takes: &[
        "Male1_B10_WalkTurnLeft45",
        "Male1_B12_WalkTurnRight90",
        "Male1_B15_WalkTurnAround",
        "Male1_B1_StandToWalk",
    ],
    spine: "Spine",
};

#[test]
#[ignore = "needs POSEC_TEST_DATA"]
fn so_do_they_on_real_captures() {
    compare_steps(8, &CAPTURES, |script| {
        with_data(Engine::new().server(true), script).graphs()[0].clone()
    });
}
