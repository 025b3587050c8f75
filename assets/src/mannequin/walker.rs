//! Poses a figure along a [`Route`].
//!
//! Feet are placed on the ground and not from the root, so a planted foot cannot slide. The upper
//! body is borrowed from the clips at either end, in time with the footsteps.

use glam::{DVec3, dvec3};

use super::ease::{Mix, hump, keys, linear, smooth};
use super::end::{End, Plant};
use super::figure::{Figure, LEFT, OUTWARD, RIGHT};
use super::gait::Gait;
use super::leg::{INSTANT, Leg, Swing, unloaded};
use super::route::{Route, Step};
use super::solve::hip;
use super::stance::{Arm, Foot, Stance, turn};

/// The least that a standing knee bends.
const STANDING_KNEE: f64 = 8.0;
/// The frames over which the hips sink for a long step, and rise again.
const SINKING: f64 = 8.0;
/// The most frames over which a foot is handed to or from the clip at an end.
const SEAM: f64 = 5.0;
/// The frames by which the chest, the head and the arms follow the lean of the hips.
const FOLLOW: [f64; 3] = [1.5, 3.5, 5.0];
/// How far the hips move over the planted foot in a step from or to a stand, in metres.
const SHIFT: f64 = 0.03;

/// A route fitted to a figure.
pub struct Walker<'a> {
    route: Route,
    figure: &'a Figure,
    ends: [End<'a>; 2],
    /// For each foot, in order.
    plants: [Vec<Plant>; 2],
    /// For each foot, between one plant and the next.
    swings: [Vec<Swing>; 2],
    /// The frames at which a planted leg is too short, and by how much.
    shortfalls: Vec<(f64, f64)>,
}

impl<'a> Walker<'a> {
    pub fn new(route: Route, figure: &'a Figure) -> Self {
        let ends = [(route.from, 0.0), (route.to, f64::from(route.frames))].map(|(gait, frame)| {
            End::new(figure, gait, frame, route.root(frame), route.phase(frame))
        });
        let (plants, swings, shortfalls) = Default::default();
        let mut walker = Self { route, figure, ends, plants, swings, shortfalls };
        walker.plants = [LEFT, RIGHT].map(|side| walker.footprints(side));
        let shortfalls = (1..route.frames).map(f64::from).filter_map(|frame| {
            let body = walker.upper_body(frame);
            let crouch = walker.between(frame, STANDING_KNEE, |gait| gait.crouch);
            let rooms = [LEFT, RIGHT].into_iter().filter_map(|side| {
                let plant = walker.plants[side][walker.latest(side, frame)];
                let leg = Leg::new(figure, &plant.at(frame), hip(figure, &body, side));
                (frame <= plant.frames[1]).then(|| leg.room(figure, crouch))
            });
            let room = rooms.fold(0.0, f64::min);
            (room < 0.0).then_some((frame, -room))
        });
        walker.shortfalls = shortfalls.collect();
        walker.swings = [LEFT, RIGHT].map(|side| {
            let steps = walker.steps(side).zip(walker.plants[side].windows(2));
            steps.map(|(step, plants)| walker.swing(side, step, [&plants[0], &plants[1]])).collect()
        });
        walker
    }

    fn steps(&self, side: usize) -> impl Iterator<Item = &Step> {
        let steps = self.route.steps.iter().enumerate();
        steps.filter(move |(index, _)| self.route.side(*index) == side).map(|(_, step)| step)
    }

    fn footprints(&self, side: usize) -> Vec<Plant> {
        let [from, to] = &self.ends;
        let mut plants = vec![from.plant(side, -1.0)];
        for step in self.steps(side) {
            let [lift, land] = step.frames;
            let last = plants.len() - 1;
            (plants[last].frames[1], plants[last].pitch[1]) = (lift, step.pitch[0]);

            let mut plant = to.plant(side, land);
            plant.frames = [land, plant.frames[1].max(land)];
            plant.pitch[0] = step.pitch[1];
            if let Some(ahead) = step.ahead {
                let standing = 2.0 * Stance::standing(&self.figure.body).feet[LEFT].at.x;
                let width = self.between(land, standing, |gait| gait.width);
                let facing = self.between(land, 0.0, |gait| gait.facing);
                let aside = turn(DVec3::Y * facing) * DVec3::X * OUTWARD[side] * width / 2.0;
                plant.foot = plant.foot.turned(facing - plant.foot.facing);
                plant.foot.at = self.route.root(land) + self.route.line() * ahead + aside;
            }
            plants.push(plant);
        }
        plants
    }

    /// Which of a foot's plants it is on, or has just left.
    fn latest(&self, side: usize, frame: f64) -> usize {
        self.plants[side].iter().rposition(|plant| plant.frames[0] <= frame).unwrap_or(0)
    }

    fn changed(&self, frame: f64) -> f64 {
        let [start, end] = self.route.change;
        keys(frame, 0.0, &[(start, 0.0, linear), (end, 1.0, smooth)])
    }

    /// One of the gaits' numbers, as it changes along the route.
    fn between(&self, frame: f64, standing: f64, of: fn(Gait) -> f64) -> f64 {
        let [from, to] = [self.route.from, self.route.to].map(|gait| gait.map_or(standing, of));
        from.mix(to, self.changed(frame))
    }

    pub fn stance(&self, frame: f64) -> Stance {
        let body = self.upper_body(frame);
        let feet =
            [LEFT, RIGHT].map(|side| self.joined(side, frame, self.foot(side, frame, &body)));
        Stance { feet, ..body }
    }

    fn upper_body(&self, frame: f64) -> Stance {
        let Route { dip, frames, .. } = self.route;
        let [from, to] = self.ends.each_ref().map(|end| end.upper_body(self.route.phase(frame)));
        let stance = from.mix(to, self.changed(frame));

        let sinks = self.shortfalls.iter().map(|&(at, depth)| {
            depth * hump(frame, [(at - SINKING).max(0.0), at, (at + SINKING).min(frames.into())])
        });
        let sunk = keys(frame, 0.0, dip) + sinks.fold(0.0, f64::max);
        let line = self.route.line();
        let lean = self.lean(frame, 0.0);
        let [chest, head, arms] = FOLLOW.map(|delay| self.lean(frame, delay));
        let tip = dvec3(line.z, 0.0, -line.x);
        let follow = |arm: Arm| {
            // The hands go out for balance, and to clear the thighs.
            let wrist = arm.wrist + DVec3::X * 0.0035 * chest.abs();
            Arm { wrist, ..arm }.swung(1.5 * line.z * (chest - arms))
        };
        Stance {
            root: self.route.root(frame),
            pelvis: stance.pelvis + dvec3(self.shift(frame), -sunk, 0.0),
            hips: stance.hips + tip * 0.7 * lean,
            chest: stance.chest + tip * 1.1 * chest,
            head: stance.head + tip * 0.4 * head,
            arms: stance.arms.map(follow),
            ..stance
        }
    }

    /// The lean of `delay` frames ago. The delay is made up by the last frame.
    fn lean(&self, frame: f64, delay: f64) -> f64 {
        let left = f64::from(self.route.frames) - frame;
        keys(frame - keys(left, 0.0, &[(12.0, delay, smooth)]), 0.0, self.route.lean)
    }

    /// How far to the left the hips move, to be over the foot that stays down. A gait has a sway of
    /// its own, so this is for the steps near a stand.
    fn shift(&self, frame: f64) -> f64 {
        let steps = self.route.steps.iter().enumerate().map(|(index, step)| {
            -OUTWARD[self.route.side(index)]
                * unloaded(frame, step.frames, self.route.frames.into())
        });
        self.between(frame, SHIFT, |_| 0.0) * steps.sum::<f64>()
    }

    /// The swing between two plants of a foot.
    fn swing(&self, side: usize, step: &Step, [off, on]: [&Plant; 2]) -> Swing {
        let [lift, land] = step.frames;
        let moments = [(off, lift - INSTANT), (off, lift), (on, land), (on, land + INSTANT)];
        Swing {
            legs: moments.map(|(plant, frame)| {
                let hip = hip(self.figure, &self.upper_body(frame), side);
                Leg::new(self.figure, &plant.at(frame), hip)
            }),
            frames: land - lift,
            tuck: step.tuck,
            feet: [off.at(lift), on.at(land)],
        }
    }

    fn foot(&self, side: usize, frame: f64, body: &Stance) -> Foot {
        let index = self.latest(side, frame);
        let plant = &self.plants[side][index];
        let lift = plant.frames[1];
        let Some(next) = self.plants[side].get(index + 1).filter(|_| frame > lift) else {
            return plant.at(frame);
        };
        let t = (frame - lift) / (next.frames[0] - lift);
        self.swings[side][index].foot(self.figure, t, hip(self.figure, body, side))
    }

    /// Near an end, a foot gives way to that end's own. No lift or landing falls within the seam,
    /// so both are in the air, or both are on the same spot.
    fn joined(&self, side: usize, frame: f64, foot: Foot) -> Foot {
        self.ends.iter().fold(foot, |foot, end| {
            let events = self.steps(side).flat_map(|step| step.frames);
            let inside = events.filter(|&at| 0.0 < at && at < self.route.frames.into());
            let seam = inside.map(|at| (at - end.frame).abs()).fold(SEAM, f64::min);
            let away = (frame - end.frame).abs() / seam;
            if away < 1.0 { end.foot(side, frame).mix(foot, smooth(away)) } else { foot }
        })
    }
}
