//! The budget allocator, on a simulated clock.

use std::sync::Arc;
use std::sync::atomic::{AtomicU64, Ordering};

use glam::{Mat4, Vec3};
use posec::{Budget, Seat, Turn};
use posec_tests::load;

const STEP: f32 = 1.0 / 60.0;
/// In nanoseconds.
const BUDGET: u64 = 1_000_000;

struct Simulation {
    budget: Budget,
    seats: Vec<Seat>,
    now: Arc<AtomicU64>,
}

impl Simulation {
    /// The first seat is the most significant.
    fn new(count: usize) -> Self {
        let now = Arc::new(AtomicU64::new(0));
        let clock = now.clone();
        let budget = Budget::new(1e-3).clock(move || clock.load(Ordering::Relaxed) as f64 * 1e-9);
        Self { budget, seats: (0..count).map(|index| Seat::new(-(index as f32))).collect(), now }
    }

    /// A frame in which each tick takes `cost`. Gives what it took, and its turns.
    fn frame(&mut self, cost: u64) -> (u64, Vec<(usize, Turn)>) {
        let (start, mut turns) = (self.now.load(Ordering::Relaxed), Vec::new());
        self.budget.frame(STEP, &mut self.seats, |index, turn| {
            self.now.fetch_add(turn.dt.map_or(0, |_| cost), Ordering::Relaxed);
            turns.push((index, turn));
        });
        (self.now.load(Ordering::Relaxed) - start, turns)
    }

    fn times(&mut self, frames: usize, cost: u64) -> Vec<u64> {
        (0..frames).map(|_| self.frame(cost).0).collect()
    }

    fn rates(&self) -> Vec<u32> {
        self.seats.iter().map(Seat::every).collect()
    }
}

#[test]
fn a_tenfold_load_is_back_in_budget_within_ten_frames_and_full_rates_return() {
    for is_by_numbers in [false, true] {
        let mut crowd = Simulation::new(1000);
        assert_eq!(crowd.times(60, 700), [700_000; 60]);
        let cost = if is_by_numbers { 700 } else { 7000 };
        crowd.seats.resize(if is_by_numbers { 10_000 } else { 1000 }, Seat::new(-1e6));
        let times = crowd.times(200, cost);
        assert!(
            times[10..].iter().all(|&time| (BUDGET * 7 / 10..=BUDGET).contains(&time)),
            "{times:?}"
        );
        assert!(crowd.rates().is_sorted() && crowd.rates()[0] == 1);
        crowd.seats.truncate(1000);
        crowd.times(150, 700);
        assert_eq!(crowd.rates(), [1; 1000]);
    }
}

#[test]
fn a_steady_load_near_the_limit_never_flickers() {
    let mut rng = fastrand::Rng::with_seed(1);
    for cost in [900, 970, 1000, 1030, 1100, 2000, 5000] {
        let mut crowd = Simulation::new(1000);
        let rates = |_| {
            crowd.frame(cost * rng.u64(90..=110) / 100);
            crowd.rates()
        };
        let mut all: Vec<_> = (0..1200).map(rates).skip(30).collect();
        all.dedup();
        // One that hovers on the limit may cross it late, but never comes back.
        assert!(all.len() <= 2 && all.is_sorted(), "{} changes at {cost}", all.len() - 1);
    }
}

#[test]
fn one_slow_frame_changes_nothing() {
    let mut crowd = Simulation::new(1000);
    crowd.times(60, 800);
    crowd.frame(80_000);
    assert_eq!(crowd.times(60, 800), [800_000; 60]);
}

#[test]
fn its_limits_hold_however_far_over_budget_it_is() {
    let mut crowd = Simulation::new(200);
    crowd.seats[199].always = true;
    crowd.seats[100..150].iter_mut().for_each(|seat| seat.visible = false);
    crowd.times(40, BUDGET);
    let mut ticks = [0; 200];
    for _ in 0..100 {
        let turns = crowd.frame(BUDGET).1;
        let among =
            |test: &dyn Fn(usize, Turn) -> bool| turns.iter().filter(|it| test(it.0, it.1)).count();
        assert_eq!(among(&|index, _| (100..150).contains(&index)), 4);
        assert_eq!(among(&|index, turn| index >= 16 && (turn.dt.is_none() || turn.share < 1.0)), 0);
        assert_eq!((among(&|index, _| index < 16), among(&|_, turn| !turn.copy_only)), (16, 1));
        turns.iter().for_each(|(index, turn)| ticks[*index] += usize::from(turn.dt.is_some()));
    }
    assert_eq!((&ticks[..100], &ticks[100..150], ticks[199]), (&[10; 100][..], &[8; 50][..], 100));
}

#[test]
fn skipped_frames_lose_no_event_or_travel_and_are_smoothed() {
    let script = r#"asset dummy = "std:mannequin"
        event Step
        clip walk = "Walk" { root_motion, at 0.05s: Step, at 0.1s: Step }
        graph g on dummy { walk }"#;
    let graph = load(script).unwrap().graph("g").unwrap();
    let hand = graph.joint("hand_l").unwrap();
    let mut crowd = Simulation::new(2);
    crowd.seats[0].always = true;
    let mut actors = [(); 2].map(|()| (graph.spawn(), graph.smooth_pose(), 0, Vec::new()));
    for _ in 0..301 {
        for (index, turn) in crowd.frame(BUDGET).1 {
            let (instance, pose, events, path) = &mut actors[index];
            if let Some(dt) = turn.dt {
                instance.update(dt);
                *events += instance.events().count();
                instance.evaluate(pose);
            }
            path.push(
                Mat4::from_cols_array_2d(&pose.show(turn.share).matrices()[hand])
                    .transform_point3(Vec3::ZERO),
            );
        }
    }
    let [full, slow] = &actors;
    assert_eq!((crowd.rates(), full.2, slow.2), (vec![1, 10], 10, 10));
    assert!((full.0.root().position[2] - slow.0.root().position[2]).abs() < 1e-3);
    let steps =
        |path: &[Vec3]| path[30..].windows(2).map(|it| it[0].distance(it[1])).collect::<Vec<_>>();
    let fastest = steps(&full.3).into_iter().fold(0.0, f32::max);
    assert!(steps(&slow.3).iter().all(|&step| 0.0 < step && step < 1.2 * fastest));
}
