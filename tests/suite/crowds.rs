//! Animation sharing.

use std::collections::HashSet;

use glam::Mat4;
use posec::{Crowd, Engine, Graph, Member, ModelPose, Program};
use posec_tests::{load, load_with};

const SCRIPT: &str = r#"asset dummy = "std:mannequin"
    platform mobile { offsets 2, on_demand 1, blends 0 }
    clip flinch = "Run"[0s..0.4s] { additive from 0s }
    clip fall = "Jump"[0s..0.5s] { once }
    clip rise = "Run"[0s..0.3s] { once }
    curve Effort
    clip run = "Run" { curve Effort = [0s: 1] }

    crowd horde on dummy {
        state Idle = ["Idle", "Walk"] offsets 4
        state Run = run offsets 8
        state Die = fall on_demand 3
        state Trip = fall on_demand 3 then Rise
        state Rise = rise on_demand 3 then Run
        state Flinch = flinch on_demand 2
        blends 16 over 0.2s
    }
    graph at(clip: Clip, time = 0.0, other: Clip, other_time = 0.0, share = 0.0, flinch_time = 0.0) on dummy {
        blend(sample(clip, from: time, to: time), sample(other, from: other_time, to: other_time), share)
            |> add(sample(flinch, from: flinch_time, to: flinch_time))
    }"#;

const STEP: f32 = 0.05;

struct Horde {
    program: Program,
    graph: Graph,
    crowd: Crowd<ModelPose>,
    members: Vec<Member>,
}

impl Horde {
    fn new(count: usize) -> Self {
        Self::of(load(SCRIPT).unwrap(), count)
    }

    fn of(program: Program, count: usize) -> Self {
        let graph = program.graph("horde").unwrap();
        let mut crowd = graph.crowd(graph.model_pose()).unwrap();
        let members = (0..count).map(|_| crowd.spawn()).collect();
        let mut horde = Self { program, graph, crowd, members };
        horde.crowd.update(0.0, &mut horde.members);
        horde
    }

    fn pick(&mut self, members: impl IntoIterator<Item = usize>, state: &str) -> &mut Self {
        let (input, state) =
            (self.graph.input("state").unwrap(), self.graph.variant("horde", state).unwrap());
        members.into_iter().for_each(|index| self.members[index].set(input, state));
        self
    }

    fn run(&mut self, steps: u32) -> &mut Self {
        (0..steps).for_each(|_| self.crowd.update(STEP, &mut self.members));
        self.crowd.evaluate();
        self
    }

    fn duration(&self, clip: &str) -> f32 {
        posec_assets::mannequin::mannequin().clip(clip).unwrap().duration
    }

    /// A member must look as an ordinary graph does, with one clip blending to another and a flinch on top.
    #[track_caller]
    fn assert_shows(&self, member: usize, [from, to]: [(&str, f32); 2], share: f32, flinch: f32) {
        let graph = self.program.graph("at").unwrap();
        let (mut instance, mut pose) = (graph.spawn(), graph.model_pose());
        for (input, clip) in [("clip", from.0), ("other", to.0)] {
            instance.set(graph.input(input).unwrap(), graph.clip(clip).unwrap());
        }
        for (input, value) in
            [("time", from.1), ("other_time", to.1), ("share", share), ("flinch_time", flinch)]
        {
            instance.set(graph.input(input).unwrap(), value);
        }
        instance.update(STEP);
        instance.evaluate(&mut pose);
        let found = &self.crowd.poses()[self.members[member].pose()];
        let near =
            |(a, b)| Mat4::from_cols_array_2d(a).abs_diff_eq(Mat4::from_cols_array_2d(b), 2e-3);
        assert!(
            found.matrices().iter().zip(pose.matrices()).all(near),
            "it is in `{}`",
            self.members[member].state()
        );
        assert!((found.curves()[0] - pose.curves()[0]).abs() < 1e-5);
    }

    #[track_caller]
    fn assert_plays(&self, member: usize, clip: &str, time: f32) {
        self.assert_shows(member, [(clip, time); 2], 0.0, 0.0);
    }
}

#[test]
fn members_are_spread_over_clips_and_even_offsets() {
    let mut horde = Horde::new(20);
    horde.run(2);
    assert_eq!(horde.crowd.poses().len(), 8);
    for member in 0..20 {
        let clip = ["Idle", "Walk"][member % 2];
        horde.assert_plays(
            member,
            clip,
            0.1 + horde.duration(clip) * (member / 2 % 4) as f32 / 4.0,
        );
    }
}

#[test]
fn two_hundred_and_twenty_thousand_evaluate_the_same_poses() {
    let counts = |count: usize| {
        let mut horde = Horde::new(count);
        let frame = |frame: usize| {
            // Each fifth of them does something else, on a schedule of its own.
            for (group, state) in ["Run", "Die", "Trip", "Flinch", "Run"].into_iter().enumerate() {
                let state = if (frame + 3 * group) % 20 < 9 { state } else { "Idle" };
                horde.pick((group..count).step_by(5), state);
            }
            horde.run(1).crowd.poses().len()
        };
        (0..45).map(frame).collect::<Vec<_>>()
    };
    let few = counts(200);
    assert_eq!(few, counts(20_000));
    assert!(few.iter().all(|poses| (8..60).contains(poses)), "{few:?}");
}

#[test]
fn a_change_of_state_blends_unless_the_member_may_not() {
    let mut horde = Horde::new(17);
    horde.members[16].blends = false;
    horde.pick([0, 8, 16], "Run").run(2);
    assert_eq!(horde.members[0].pose(), horde.members[8].pose());
    // A quarter of the way, eased.
    horde.assert_shows(0, [("Idle", 0.1), ("run", 0.1)], 5.0 / 32.0, 0.0);
    horde.assert_plays(16, "run", 0.1);
    horde.run(4).assert_plays(0, "run", 0.3);
}

#[test]
fn past_the_cap_a_member_joins_the_last_blend_that_fits_or_else_cuts() {
    let mut horde = Horde::of(load(&SCRIPT.replace("blends 16", "blends 1")).unwrap(), 9);
    horde.pick([0], "Run").run(1).pick([1, 8], "Run").run(1);
    assert_eq!(horde.members[8].pose(), horde.members[0].pose());
    horde.assert_plays(1, "run", 0.1 + horde.duration("Run") / 8.0);
}

#[test]
fn a_state_on_demand_plays_once_and_then_returns_holds_or_goes_on() {
    let mut horde = Horde::new(17);
    horde.members.iter_mut().for_each(|member| member.blends = false);
    horde.pick([0, 8], "Die").pick([16], "Trip").run(1).pick([0], "Idle").run(4);
    [0, 8, 16].into_iter().for_each(|member| horde.assert_plays(member, "fall", 0.2));
    horde.run(8).assert_plays(0, "Idle", 0.65);
    assert_eq!([0, 8, 16].map(|it| horde.members[it].state()), ["Idle", "Die", "Rise"]);
    horde.run(100).assert_plays(8, "fall", 0.5);
    assert_eq!(horde.members[16].state(), "Run");
    assert_eq!(
        horde.pick([8, 16], "Idle").run(1).members.iter().filter(|it| it.state() == "Idle").count(),
        17
    );
}

#[test]
fn past_the_cap_a_member_joins_the_play_that_started_last_and_the_dead_free_theirs() {
    let mut horde = Horde::new(6);
    horde.members.iter_mut().for_each(|member| member.blends = false);
    (0..5).for_each(|member| _ = horde.pick([member], "Die").run(1));
    [0.2, 0.15, 0.1, 0.1, 0.1]
        .into_iter()
        .enumerate()
        .for_each(|(member, time)| horde.assert_plays(member, "fall", time));
    horde.run(20).pick([5], "Die").run(2).assert_plays(5, "fall", 0.05);
    assert_eq!(horde.crowd.poses().len(), 2);
}

#[test]
fn then_is_followed_unless_another_looping_state_is_picked_meanwhile() {
    let mut horde = Horde::new(2);
    horde.pick([1], "Run").run(9).pick([0, 1], "Rise").run(1).pick([0, 1], "Idle").run(20);
    assert_eq!([0, 1].map(|it| horde.members[it].state()), ["Run", "Idle"]);
}

#[test]
fn an_additive_plays_on_top_of_whatever_is_playing() {
    let mut horde = Horde::new(9);
    horde.pick([0], "Flinch").run(1).pick([0], "Run").run(3);
    horde.assert_shows(0, [("Idle", 0.2), ("run", 0.2)], 0.5, 0.15);
    horde.assert_plays(8, "Idle", 0.2);
    horde.run(6).assert_plays(0, "run", 0.5);
}

#[test]
fn an_additive_neither_wakes_the_dead_nor_ends_a_then() {
    let mut horde = Horde::new(2);
    horde.pick([0], "Die").pick([1], "Rise").run(1).pick([1], "Idle").run(20);
    horde.pick([0, 1], "Flinch").run(1).pick([0], "Die").pick([1], "Idle").run(2);
    horde.assert_shows(0, [("fall", 0.5); 2], 0.0, 0.1);
    assert_eq!(horde.members[1].state(), "Run");
}

#[test]
fn each_member_draws_its_own_random_numbers() {
    let script = r#"asset dummy = "std:mannequin"
        crowd horde on dummy {
            state Idle = "Idle"
            state Run = "Run"
            pick if random() < 0.5 { Idle } else { Run }
        }"#;
    let horde = Horde::of(load(script).unwrap(), 200);
    let running = horde.members.iter().filter(|it| it.state() == "Run").count();
    assert!((70..130).contains(&running), "{running}");
}

#[test]
fn a_platform_caps_offsets_plays_and_blends() {
    let mut horde =
        Horde::of(load_with(Engine::new().platform("mobile"), SCRIPT, &[]).unwrap(), 50);
    assert_eq!(horde.run(1).crowd.poses().len(), 4);
    horde.pick([0], "Die").run(1).pick([1], "Die").run(1).assert_plays(1, "fall", 0.05);
    assert_eq!(horde.crowd.poses().len(), 5);
}

#[test]
fn a_function_picks_the_state_from_each_members_inputs() {
    let script = r#"asset dummy = "std:mannequin"
        clips gaits = "Walk*"
        chooser mood(speed: float) -> horde { ..1 => Idle, else => Move }
        crowd horde(speed = 0.0, hit: trigger) on dummy {
            state Idle = "Idle"
            state Move = gaits offsets 2
            state Hit = "Jump" on_demand 1
            pick if hit { Hit } else { mood(speed) }
        }"#;
    let mut horde = Horde::of(load(script).unwrap(), 3);
    horde.members[1].set(horde.graph.input("speed").unwrap(), 2.0);
    horde.members[2].fire(horde.graph.trigger("hit").unwrap(), ());
    assert_eq!(
        horde.run(3).members.iter().map(Member::state).collect::<Vec<_>>(),
        ["Idle", "Move", "Hit"]
    );
}

#[test]
fn random_picks_stay_within_the_caps_and_never_pop_while_blends_last() {
    let script = SCRIPT.replace("blends 16", "blends 1000").replace("on_demand 3", "on_demand 99");
    let (mut horde, mut rng) = (Horde::of(load(&script).unwrap(), 30), fastrand::Rng::with_seed(4));
    let (hand, mut last) = (horde.graph.joint("hand_l").unwrap(), Vec::<glam::Vec4>::new());
    for _ in 0..2000 {
        if rng.u8(..8) == 0 {
            horde.pick([rng.usize(..30)], ["Idle", "Run", "Die", "Trip", "Rise"][rng.usize(..5)]);
        }
        horde.crowd.update(0.005, &mut horde.members);
        horde.crowd.evaluate();
        let place = |member: &Member| {
            glam::Vec4::from(horde.crowd.poses()[member.pose()].matrices()[hand][3])
        };
        let now: Vec<_> = horde.members.iter().map(place).collect();
        assert!(now.iter().zip(&last).all(|(now, last)| now.distance(*last) < 0.08));
        assert_eq!(
            horde.members.iter().map(Member::pose).collect::<HashSet<_>>().len(),
            horde.crowd.poses().len()
        );
        last = now;
    }
}

#[test]
fn a_steady_frame_allocates_nothing_and_misuse_is_refused() {
    let (mut horde, mut other) = (Horde::new(40), Horde::new(1));
    horde.run(1);
    assert_eq!(allocation_counter::measure(|| _ = horde.run(3)).count_total, 0);

    horde.crowd.update(f32::NAN, &mut other.members);
    assert!(
        other.members[0].faults().any(|fault| fault.message().contains("crowd of another graph"))
    );
    let plain = horde.program.graph("at").unwrap();
    assert_eq!(
        plain.crowd(plain.model_pose()).unwrap_err().to_string(),
        "`at` is a graph, and not a `crowd`"
    );
    assert!(horde.graph.crowd(other.graph.model_pose()).is_err());
}
