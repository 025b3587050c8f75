//! The update of a state machine. ozz has none, so there is no peer to compare with.

use std::collections::BTreeSet;
use std::hint::black_box;
use std::time::Instant;

use posec::{Input, Instance, Trigger};

use crate::ours;
use crate::protocol::{Result, STEP};
use crate::scene::Subject;

const CHARACTERS: usize = 1000;
const STATES: usize = 12;
/// Each character gets new inputs this often, and a round lasts as long.
const FRAMES: usize = 30;

pub struct Wanderers {
    instances: Vec<Instance>,
    mood: Input<i32>,
    speed: Input<f32>,
    hit: Trigger,
    rng: fastrand::Rng,
}

impl Wanderers {
    /// Fails unless the characters spread over every state.
    pub fn new(subject: &Subject) -> Result<Self> {
        let graph = ours::graph(subject, ("machine.pose", include_str!("scripts/machine.pose")))?;
        let mut crowd = Self {
            instances: (0..CHARACTERS).map(|_| graph.spawn()).collect(),
            mood: graph.input("mood")?,
            speed: graph.input("speed")?,
            hit: graph.trigger("hit")?,
            rng: fastrand::Rng::with_seed(1),
        };
        (0..10).for_each(|_| _ = crowd.round());
        let states: BTreeSet<_> = crowd.instances.iter().flat_map(Instance::states).collect();
        if states.len() != STATES {
            return Err(format!(
                "the characters are in only {} of the machine's states",
                states.len()
            )
            .into());
        }
        Ok(crowd)
    }

    /// The seconds that one character takes to be saved to a ring of snapshots, and to be restored from it.
    pub fn rollback(&mut self) -> Result<[f64; 2]> {
        const KEPT: usize = 8;
        const TIMES: usize = 10_000;
        let instance = &mut self.instances[0];
        let mut ring = vec![instance.snapshot(); KEPT];
        let start = Instant::now();
        (0..TIMES).for_each(|time| black_box(&*instance).save(&mut ring[time % KEPT]));
        let (saving, start) = (start.elapsed(), Instant::now());
        (0..TIMES).try_for_each(|time| black_box(&mut *instance).restore(&ring[time % KEPT]))?;
        Ok([saving, start.elapsed()].map(|all| all.as_secs_f64() / TIMES as f64))
    }

    /// The seconds that one character's update takes, with its share of setting inputs.
    pub fn round(&mut self) -> f64 {
        let start = Instant::now();
        for frame in 0..FRAMES {
            for (index, instance) in self.instances.iter_mut().enumerate() {
                if index % FRAMES == frame {
                    instance.set(self.mood, (self.rng.i32(0..6) - 3).max(0));
                    instance.set(self.speed, (self.rng.f32() * 8.0 - 2.0).max(0.0));
                    if self.rng.u8(..10) == 0 {
                        instance.fire(self.hit, ());
                    }
                }
                instance.update(STEP);
            }
        }
        start.elapsed().as_secs_f64() / (FRAMES * CHARACTERS) as f64
    }
}
