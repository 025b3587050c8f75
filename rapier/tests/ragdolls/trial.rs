//! Plays one ragdoll in a world, and measures it there without the adapter's help.

use glam::{Quat, Vec2, Vec3};
use posec_assets::Clip;
use posec_package::ragdoll::{BodyState, BodyTarget};
use posec_rapier::{Doll, World};

use crate::subject::{FRAME, Frame, Subject, frames};

const UNTURNED: [f32; 4] = [0.0, 0.0, 0.0, 1.0];
const TREAD: f32 = 0.35;
const RISER: f32 = 0.15;
const STEPS: usize = 10;
const WIDE: f32 = 40.0;

/// The stairs go down along Z, from a landing that ends at zero to a floor at a height of zero.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Ground {
    Level,
    Stairs,
}

impl Ground {
    /// For each of its boxes, the Z and the Y of its upper front edge.
    fn edges(self) -> impl Iterator<Item = Vec2> {
        let steps = if self == Self::Stairs { STEPS } else { 0 };
        let edge = |step| Vec2::new(step as f32 * TREAD, (STEPS - step) as f32 * RISER);
        (0..steps).map(edge).chain([Vec2::new(WIDE / 2.0, 0.0)])
    }

    pub fn world(self) -> World {
        let (mut world, mut back) = (World::new(), -WIDE / 2.0);
        for edge in self.edges() {
            let middle = [0.0, edge.y - 1.0, back.midpoint(edge.x)];
            world.add_box(middle, UNTURNED, [WIDE, 2.0, edge.x - back]);
            back = edge.x;
        }
        world
    }

    /// How far a point is from it, or less than zero inside it.
    fn clearance(self, point: Vec3) -> f32 {
        let from = |edge: Vec2| {
            let way = Vec2::new(point.z, point.y) - edge;
            way.max(Vec2::ZERO).length() + way.max_element().min(0.0)
        };
        self.edges().map(from).fold(f32::MAX, f32::min)
    }

    /// How far the deepest capsule is inside it.
    pub fn depth(self, subject: &Subject, pose: &[Frame]) -> f32 {
        let depths = subject.ragdoll.bodies.iter().zip(pose).flat_map(|(body, &(at, turn))| {
            let [from, to] = body.capsule.ends.map(|end| at + turn * Vec3::from(end));
            (0..=12).map(move |it| {
                body.capsule.radius - self.clearance(from.lerp(to, it as f32 / 12.0))
            })
        });
        depths.fold(f32::MIN, f32::max)
    }
}

/// A ragdoll in a world.
#[derive(Clone)]
pub struct Trial<'a> {
    pub subject: &'a Subject,
    pub world: World,
    pub doll: Doll,
    pub states: Vec<BodyState>,
}

impl<'a> Trial<'a> {
    pub fn new(subject: &'a Subject, mut world: World, targets: &[BodyTarget]) -> Self {
        let doll = world.add_doll(&subject.ragdoll, 1.0, targets);
        Self { subject, world, doll, states: targets.iter().map(|it| it.start).collect() }
    }

    /// Steps on from where the last step ended.
    pub fn step(&mut self, targets: &[BodyTarget], dt: f32) {
        let starts = targets.iter().zip(&self.states);
        let targets: Vec<_> =
            starts.map(|(target, &start)| BodyTarget { start, ..*target }).collect();
        self.world.drive(&mut self.doll, &self.subject.ragdoll, &targets, dt);
        self.world.step(dt);
        self.world.read(&self.doll, &mut self.states);
    }

    pub fn pose(&self) -> Vec<Frame> {
        frames(&self.states)
    }

    /// The speed of the fastest joint.
    pub fn speed(&self) -> f32 {
        self.states.iter().map(|it| Vec3::from(it.velocity).length()).fold(0.0, f32::max)
    }

    pub fn is_still(&self) -> bool {
        self.speed() < 0.05 && self.states.iter().all(|it| Vec3::from(it.spin).length() < 0.35)
    }

    /// How far each joint is from its goal.
    pub fn misses(&self, targets: &[BodyTarget]) -> Vec<f32> {
        let pairs = self.states.iter().zip(targets);
        pairs
            .map(|(state, it)| Vec3::from(state.position).distance(it.goal.position.into()))
            .collect()
    }

    /// How far each joint has parted.
    pub fn gaps(&self, targets: &[BodyTarget]) -> Vec<f32> {
        let pose = self.pose();
        let gap = |body| self.subject.anchor(&pose, body).distance(targets[body].anchor.into());
        (0..pose.len()).map(gap).collect()
    }
}

/// In degrees, how far each joint is past its limits.
pub fn excesses(subject: &Subject, pose: &[Frame]) -> Vec<f32> {
    let excess = |(body, frame): (&posec_package::ragdoll::Body, &Frame)| {
        let Some(parent) = body.parent else { return 0.0 };
        let angles = body.limits.angles(pose[parent as usize].1.to_array(), frame.1.to_array());
        let past = angles
            .iter()
            .zip(body.limits.ranges)
            .map(|(it, [low, high])| (low - it).max(it - high));
        past.fold(0.0, f32::max).to_degrees()
    };
    subject.ragdoll.bodies.iter().zip(pose).map(excess).collect()
}

/// The first hinge of each leg, as the bodies above it, at it and below it, and the axis that it folds about in the upper one's frame.
pub struct Knees(Vec<([usize; 3], Vec3)>);

impl Knees {
    pub fn of(subject: &Subject) -> Self {
        let (bodies, rest) = (&subject.ragdoll.bodies, subject.pose(None, 0.0));
        let parent = |body: usize| bodies[body].parent.map(|it| it as usize);
        let children = |body| (0..bodies.len()).filter(move |&it| parent(it) == Some(body));
        let heights = || rest.iter().map(|it| it.0.y);
        let (floor, top) = (heights().fold(f32::MAX, f32::min), heights().fold(f32::MIN, f32::max));
        let knee = |foot: usize| {
            let up = std::iter::successors(Some(foot), |&it| parent(it));
            let mut leg: Vec<usize> = up.take_while(|&it| children(it).count() < 2).collect();
            leg.reverse();
            let axis = if parent(leg[0]) == Some(0) { subject.left() } else { -subject.left() };
            Some(([leg[0], *leg.get(1)?, *leg.get(2)?], rest[leg[0]].1.conjugate() * axis))
        };
        let is_foot = |&body: &usize| {
            children(body).count() == 0 && rest[body].0.y - floor < 0.15 * (top - floor)
        };
        let knees: Vec<_> = (0..bodies.len()).filter(is_foot).filter_map(knee).collect();
        assert!(matches!(knees.len(), 2 | 4), "{} has {} legs", subject.name, knees.len());
        Self(knees)
    }

    /// In degrees, how far the worst is bent backwards.
    pub fn backwards(&self, pose: &[Frame]) -> f32 {
        let angle = |&([hip, knee, ankle], axis): &([usize; 3], Vec3)| {
            let (above, below) = (pose[knee].0 - pose[hip].0, pose[ankle].0 - pose[knee].0);
            below.normalize().cross(above.normalize()).dot(pose[hip].1 * axis).asin().to_degrees()
        };
        self.0.iter().map(angle).fold(f32::MIN, f32::max)
    }
}

/// The worst of a fall's frames, in seconds, metres and degrees.
#[derive(Clone, Copy, Debug, Default)]
pub struct Fall {
    pub rest: f32,
    pub gap: f32,
    pub excess: f32,
    pub depth: f32,
    pub knee: f32,
}

impl Fall {
    pub fn worse(self, other: Self) -> Self {
        Self {
            rest: self.rest.max(other.rest),
            gap: self.gap.max(other.gap),
            excess: self.excess.max(other.excess),
            depth: self.depth.max(other.depth),
            knee: self.knee.max(other.knee),
        }
    }

    pub fn is_good(&self) -> bool {
        self.rest <= 4.0
            && self.gap < 0.005
            && self.excess < 5.0
            && self.depth < 0.03
            && self.knee < 5.0
    }
}

pub fn most(values: Vec<f32>) -> f32 {
    values.into_iter().fold(0.0, f32::max)
}

/// A seeded frame of a clip, with its velocities. It faces any way, and on the stairs it is shoved off the top step.
pub fn start(subject: &Subject, ground: Ground, seed: u64) -> Vec<BodyTarget> {
    let mut rng = fastrand::Rng::with_seed(seed);
    let [before, pose] = match rng.choice(&subject.asset.clips) {
        Some(clip) => {
            let time = rng.f32() * clip.duration;
            [time - FRAME, time].map(|time| subject.pose(Some(clip), time))
        }
        None => std::array::repeat(subject.scrambled(&mut rng)),
    };
    let (turn, hips) = (Quat::from_rotation_y(rng.f32() * 6.3), pose[0].0.with_y(0.0));
    let (mut place, shove) = match ground {
        Ground::Level => (Vec3::ZERO, Vec3::ZERO),
        Ground::Stairs => (Vec3::new(0.0, RISER * STEPS as f32, 0.3 * rng.f32()), Vec3::Z * 1.5),
    };
    let placed = |pose: &[Frame], place: Vec3| -> Vec<Frame> {
        pose.iter().map(|it| (place + turn * (it.0 - hips), turn * it.1)).collect()
    };
    while ground.depth(subject, &placed(&pose, place)) > 0.01 {
        place.y += 0.01;
    }
    subject.targets(&placed(&before, place - shove * FRAME), &placed(&pose, place), FRAME)
}

/// Lets a ragdoll fall limp until it has been still for a quarter of a second. `watch` sees each frame.
pub fn fall(
    subject: &Subject,
    ground: Ground,
    targets: &[BodyTarget],
    mut watch: impl FnMut(&Trial),
) -> Fall {
    let (mut trial, knees) = (Trial::new(subject, ground.world(), targets), Knees::of(subject));
    let (mut worst, mut still) = (Fall::default(), 0);
    // A clip's own fault, such as a knee that it bends backwards, has a moment to mend.
    let first = (excesses(subject, &trial.pose()), knees.backwards(&trial.pose()));
    for frame in 1..=480 {
        trial.step(targets, FRAME);
        watch(&trial);
        let (pose, time) = (trial.pose(), frame as f32 * FRAME);
        let excused = |at_first: f32| (at_first - 60.0 * time).max(0.0);
        let past = excesses(subject, &pose).into_iter().zip(&first.0);
        worst = worst.worse(Fall {
            rest: time,
            gap: most(trial.gaps(targets)),
            excess: most(past.map(|(now, &first)| now - excused(first)).collect()),
            depth: ground.depth(subject, &pose),
            knee: knees.backwards(&pose) - excused(first.1),
        });
        still = if trial.is_still() { still + 1 } else { 0 };
        if still == 15 {
            break;
        }
    }
    worst
}

/// The furthest that any joint gets from a clip's first `seconds`, at full strength on a floor.
pub fn follow(subject: &Subject, clip: &Clip, seconds: f32) -> f32 {
    let powered = |frame: usize| {
        let mut targets = subject.playing(clip, frame as f32 * FRAME, FRAME);
        targets.iter_mut().for_each(|target| target.strength = 1.0);
        targets
    };
    let mut trial = Trial::new(subject, Ground::Level.world(), &powered(0));
    let miss = |frame| {
        let targets = powered(frame);
        trial.step(&targets, FRAME);
        most(trial.misses(&targets))
    };
    most((1..=(clip.duration.min(seconds) / FRAME) as usize).map(miss).collect())
}
