//! Stands a retargeted body on the ground. Its hips and feet go where the source's do, times the ratio of their legs, so
//! a foot that is planted stays planted.

use glam::{DQuat, DVec3, DVec4, Vec3Swizzles};
use posec_kernels::{JointId, Transform};

use super::place::{Place, above, between, links, middle, span, yaw_between};
use super::reference::Reference;
use super::{Build, Chain, Passage};
use crate::asset::Skeleton;
use crate::names::has_word;

/// These are in legs: how far the hips may sink for a foot to reach, and how high a foot is when it no longer asks that.
const MOST_SINK: f64 = 0.15;
const AIRBORNE: f64 = 0.3;
/// The lowest and the highest that a planted ankle can be, in legs.
const ANKLE: [f64; 2] = [0.02, 0.2];
/// How far behind its ankle a heel is, in the ankle's heights.
const HEEL: f64 = 0.6;
/// A foot that moves slower than this, in legs a second, is planted. Once it is not, it takes so many legs to let go.
const CREEP: f64 = 0.4;
const RELEASE: f64 = 0.15;

/// Each pair of things here is the source's, then the target's.
pub(super) struct Legs {
    /// The hind ones come first.
    legs: Vec<Leg>,
    hind: usize,
    lengths: [f64; 2],
    /// The sum of the source's hind links at rest, to compare a clip's with.
    links: f64,
    /// The way from the source's hind legs to its front ones.
    trunk: DVec3,
    is_grounded: bool,
    ik: bool,
}

struct Leg {
    joints: [Vec<JointId>; 2],
    /// Undoes the source's foot's rotation when it is flat.
    unflat: DQuat,
    /// Over the ground, from between the hind legs to the ankle.
    stance: [DVec3; 2],
    ankle: [f64; 2],
    ball: [DVec3; 2],
}

impl Leg {
    fn top(&self, side: usize) -> JointId {
        self.joints[side][0]
    }

    fn tip(&self, side: usize) -> JointId {
        self.joints[side][self.joints[side].len() - 1]
    }
}

/// As much of a rotation as is about Y.
fn yaw(turn: DQuat) -> DQuat {
    DQuat::from_vec4(DVec4::new(0.0, turn.y, 0.0, turn.w).normalize_or(DVec4::W))
}

impl Legs {
    /// `standing` is the target before its legs were aligned.
    pub fn new(
        pairs: &[&[Chain; 2]],
        [from, standing, aligned]: [&Reference; 3],
        ik: bool,
    ) -> Self {
        let is_front = |pair: &&[Chain; 2]| has_word(&pair[0].name, &["front"]);
        let mut pairs = pairs.to_vec();
        pairs.sort_by_key(is_front);
        let hind =
            pairs.iter().position(is_front).filter(|&first| first > 0).unwrap_or(pairs.len());
        // A person stands on straight legs, and an animal on bent ones.
        let is_straight =
            pairs.len() <= 2 && pairs.iter().copied().flatten().all(|leg| leg.joints.len() == 3);
        let sides = [(0, from), (1, standing)];
        let summed = |(side, it): (usize, &Reference)| -> f64 {
            pairs[..hind].iter().flat_map(|pair| links(&it.places, &pair[side].joints)).sum()
        };
        let lengths = sides.map(|(side, it)| {
            let spans =
                pairs[..hind].iter().map(|pair| span(&it.places, &pair[side].joints).length());
            (if is_straight { summed((side, it)) } else { spans.sum() }) / hind as f64
        });
        let between = |side: usize, it: &Reference, pairs: &[&[Chain; 2]]| {
            middle(&it.places, pairs.iter().map(|pair| pair[side].joints[0]))
        };
        let leg = |pair: &&[Chain; 2]| {
            let joints = pair.each_ref().map(|chain| chain.joints.clone());
            let tip = |side: usize, it: &Reference| {
                it.places[joints[side][joints[side].len() - 1].index()]
            };
            let balls = sides.map(|(side, it)| it.ball(&joints[side]));
            Leg {
                unflat: tip(0, from).rotation.conjugate(),
                stance: [(0, from), (1, aligned)].map(|(side, it)| {
                    (tip(side, it).position - between(side, it, &pairs[..hind])).with_y(0.0)
                }),
                ankle: sides.map(|(side, it)| match &it.grounded {
                    Some(rest) => rest[joints[side][joints[side].len() - 1].index()].position.y,
                    None => {
                        ANKLE[0] * lengths[side]
                            - balls[side].map_or(-0.07 * lengths[side], |it| it.y)
                    }
                }),
                ball: balls[0].zip(balls[1]).map_or([DVec3::ZERO; 2], <[_; 2]>::from),
                joints,
            }
        };
        Self {
            legs: pairs.iter().map(leg).collect(),
            hind,
            lengths,
            links: summed((0, from)),
            trunk: between(0, from, &pairs[hind..]) - between(0, from, &pairs[..hind]),
            is_grounded: from.grounded.is_some(),
            ik,
        }
    }

    pub fn build(&self, source: &Skeleton, passage: Passage) -> Build {
        let (hind, first) = (&self.legs[..self.hind], passage.places(source, 0.0));
        let length = self.lengths[0]
            * hind.iter().flat_map(|leg| links(&first, &leg.joints[0])).sum::<f64>()
            / self.links;
        let Some(ratio) = Some(self.lengths[1] / length).filter(|ratio| ratio.is_normal()) else {
            return Build { ratio: 1.0, ..Build::default() };
        };
        let feet = |time| {
            let places = passage.places(source, time);
            hind.iter().map(|leg| places[leg.tip(0).index()]).collect::<Vec<_>>()
        };
        let (feet, duration): (Vec<_>, _) =
            (passage.times().map(feet).collect(), passage.span.1 - passage.span.0);
        let ankle = (!self.is_grounded).then(|| {
            let lowest = |feet: &Vec<Place>| {
                feet.iter().map(|foot| foot.position.y).fold(f64::MAX, f64::min)
            };
            let mut heights: Vec<f64> = feet.iter().map(lowest).collect();
            heights.sort_by(f64::total_cmp);
            heights[heights.len() / 4].clamp(ANKLE[0] * length, ANKLE[1] * length)
        });
        let creep = CREEP * length * f64::from(duration) / (feet.len() - 1) as f64;
        let mut build = Build { ratio, ankle, holds: Vec::new(), duration };
        // What a foot's size and stance add to the source's place turns with it, and would drag it round as it twists.
        let holds = |(index, leg): (usize, &Leg)| {
            let (mut holds, mut hold) = (Vec::new(), DVec3::ZERO);
            // A loop's first lap only settles the hold at its seam.
            for _ in 0..=usize::from(passage.loops) {
                holds = vec![hold.xz().as_vec2().into()];
                for step in feet.windows(2).map(|pair| [pair[0][index], pair[1][index]]) {
                    let turns = step.map(|foot| foot.rotation * leg.unflat);
                    let moved = |[from, to]: [DVec3; 2], point: DVec3| {
                        (to - from + turns[1] * point - turns[0] * point).with_y(0.0)
                    };
                    let [heel, ball] = [DVec3::ZERO, leg.ball[0]]
                        .map(|point| moved(step.map(|it| it.position), point));
                    let (least, pivot) = if ball.length() < heel.length() {
                        (ball, leg.ball[1])
                    } else {
                        (heel, DVec3::ZERO)
                    };
                    let drag =
                        moved(step.map(|foot| leg.goal(&build, foot, DVec3::ZERO, None).0), pivot)
                            - least * ratio;
                    let kept = libm::exp((creep - least.length()).min(0.0) / (RELEASE * length));
                    hold = yaw(turns[1]).conjugate() * (yaw(turns[0]) * hold - drag) * kept;
                    holds.push(hold.xz().as_vec2().into());
                }
            }
            holds
        };
        if self.ik && self.hind == self.legs.len() {
            build.holds = hind.iter().enumerate().map(holds).collect();
        }
        build
    }

    /// Bends the legs of `out`, whose joints are at `to`, and gives how far its hips must then move.
    pub fn stand(
        &self,
        target: &Skeleton,
        (build, time): (&Build, f32),
        [from, to]: [&[Place]; 2],
        out: &mut [Transform],
    ) -> DVec3 {
        let (hind, front) = self.legs.split_at(self.hind);
        let tops =
            |side, places, legs: &[Leg]| middle(places, legs.iter().map(move |leg| leg.top(side)));
        let lift = hind[0].ankle[1] - build.ratio * build.ankle.unwrap_or(hind[0].ankle[0]);
        let mut shift = tops(0, from, hind) * build.ratio + DVec3::Y * lift - tops(1, to, hind);
        if !self.ik {
            return shift;
        }
        let heading = (!front.is_empty())
            .then(|| yaw_between(self.trunk, tops(0, from, front) - tops(0, from, hind)));
        let goal = |index: usize| {
            let leg = &self.legs[index];
            leg.goal(build, from[leg.tip(0).index()], build.hold(index, time), heading)
        };
        let sink = |(index, leg): (usize, &Leg)| {
            let (goal, _) = goal(index);
            let [top, knee, tip] = leg.triangle().map(|joint| to[joint.index()].position);
            let (reach, way) = (top.distance(knee) + knee.distance(tip), top + shift - goal);
            let needed = way.y - (reach * reach - way.xz().length_squared()).max(0.0).sqrt();
            let aloft = (goal.y - leg.ankle[1]) / (AIRBORNE * self.lengths[1]);
            needed.min(MOST_SINK * self.lengths[1]) * (1.0 - aloft).clamp(0.0, 1.0)
        };
        shift.y -= self.legs.iter().enumerate().map(sink).fold(0.0, f64::max);
        for (index, leg) in self.legs.iter().enumerate() {
            let (goal, ahead) = goal(index);
            leg.reach(target, to, goal - shift, ahead, out);
        }
        shift
    }
}

impl Leg {
    /// Below the knee, a leg of more joints keeps its shape.
    fn triangle(&self) -> [JointId; 3] {
        [self.top(1), self.joints[1][1], self.tip(1)]
    }

    /// Where the target's ankle belongs, and which way its foot points.
    fn goal(
        &self,
        &Build { ratio, ankle, .. }: &Build,
        foot: Place,
        hold: DVec3,
        heading: Option<DQuat>,
    ) -> (DVec3, DVec3) {
        let turn = foot.rotation * self.unflat;
        let yaw = yaw(turn);
        let surplus = |[theirs, own]: [DVec3; 2]| own - theirs * ratio;
        let lift = self.ankle[1] - ratio * ankle.unwrap_or(self.ankle[0]);
        // A foot rolls about its ball or its heel, and one that is longer for its leg takes the ankle further round.
        let (ahead, heel) = (turn * DVec3::Z, DVec3::new(0.0, -1.0, -HEEL) * lift);
        let pivot = heel.lerp(surplus(self.ball), (0.5 - 10.0 * ahead.y).clamp(0.0, 1.0));
        let aside = heading.unwrap_or(yaw) * surplus(self.stance);
        (
            foot.position * ratio + DVec3::Y * lift + aside + yaw * (pivot + hold) - turn * pivot,
            ahead,
        )
    }

    /// Two-bone IK, which leaves the foot turned as it was. A straight knee bends `ahead`.
    fn reach(
        &self,
        target: &Skeleton,
        to: &[Place],
        goal: DVec3,
        ahead: DVec3,
        out: &mut [Transform],
    ) {
        let joints = self.triangle();
        let [top, knee, tip] = joints.map(|joint| to[joint.index()].position);
        let (upper, lower, way) = (knee - top, tip - knee, goal - top);
        let (Some(line), [a, b]) = ((tip - top).try_normalize(), [upper.length(), lower.length()])
        else {
            return;
        };
        let mut side = upper.reject_from_normalized(line);
        side += ahead.reject_from_normalized(line).normalize_or_zero()
            * (0.02 * a - side.length()).max(0.0);
        let far = way.length().max((a - b).abs() + 1e-9).min(a + b);
        let along = (a * a - b * b + far * far) / (2.0 * far);
        let bent =
            line * along + side.normalize_or_zero() * (a * a - along * along).max(0.0).sqrt();
        let swing = between(line, way);
        let turns = [
            swing * between(upper, bent),
            swing * between(lower, line * far - bent),
            DQuat::IDENTITY,
        ];
        let mut carried = DQuat::IDENTITY;
        for (joint, turn) in joints.into_iter().zip(turns) {
            let parent = above(target, to, joint);
            let parent = Place { rotation: carried * parent.rotation, ..parent };
            out[joint.index()].rotation = parent.within(turn * to[joint.index()].rotation);
            carried = turn;
        }
    }
}
