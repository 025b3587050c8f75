//! The library's methods as an engineer would write them with glam, for chains of a fixed length. They leave out
//! what the benchmark never reaches: straight limbs, half turns and bones of no length.

use std::array;

use glam::{Quat, Vec3A};

#[derive(Clone, Copy)]
pub struct Joint {
    pub position: Vec3A,
    pub rotation: Quat,
}

impl Joint {
    fn then(self, local: Joint) -> Joint {
        Joint {
            position: self.position + self.rotation * local.position,
            rotation: self.rotation * local.rotation,
        }
    }
}

pub struct Limb<const N: usize> {
    /// From the skeleton's root to the chain's parent.
    pub above: Vec<usize>,
    pub chain: [usize; N],
}

#[derive(Clone)]
pub struct Spring<const N: usize> {
    points: [Vec3A; N],
    speeds: [Vec3A; N],
    animated: [Vec3A; N],
    anchor: Vec3A,
    pace: Option<Vec3A>,
    carried: Vec3A,
    owed: f32,
}

fn quat(axis: Vec3A, w: f32) -> Quat {
    Quat::from_vec4(axis.extend(w))
}

fn between(from: Vec3A, to: Vec3A) -> Quat {
    quat(from.cross(to), (from.length_squared() * to.length_squared()).sqrt() + from.dot(to))
        .normalize()
}

fn towards(from: Vec3A, to: Vec3A, reach: f32) -> Vec3A {
    from + (to - from) * (reach / (to - from).length_squared().max(1e-30).sqrt())
}

impl<const N: usize> Limb<N> {
    /// The chain's parent and its joints, in model space.
    #[inline]
    pub fn model(&self, pose: &[Joint]) -> (Joint, [Joint; N]) {
        let parent =
            self.above[1..].iter().fold(pose[self.above[0]], |model, &it| model.then(pose[it]));
        let mut model = parent;
        let joints = self.chain.map(|joint| {
            model = model.then(pose[joint]);
            model
        });
        (parent, joints)
    }

    fn point(&self, pose: &mut [Joint], mut parent: Joint, points: &[Vec3A; N]) {
        for i in 1..N {
            let joint = parent.then(pose[self.chain[i - 1]]);
            let turn =
                between(joint.rotation * pose[self.chain[i]].position, points[i] - joint.position);
            let rotation = turn * joint.rotation;
            pose[self.chain[i - 1]].rotation = parent.rotation.conjugate() * rotation;
            parent = Joint { rotation, ..joint };
        }
    }

    #[inline(never)]
    pub fn fabrik(&self, pose: &mut [Joint], goal: Vec3A) {
        let (parent, joints) = self.model(pose);
        let mut points = joints.map(|joint| joint.position);
        let lengths: [f32; N] =
            array::from_fn(|i| points.get(i + 1).map_or(0.0, |next| next.distance(points[i])));
        for _ in 0..10 {
            if goal.distance_squared(points[N - 1]) < 1e-6 {
                break;
            }
            points[N - 1] = goal;
            (1..N - 1)
                .rev()
                .for_each(|i| points[i] = towards(points[i + 1], points[i], lengths[i]));
            (0..N - 1).for_each(|i| points[i + 1] = towards(points[i], points[i + 1], lengths[i]));
        }
        for i in 0..N - 1 {
            let (link, rest) = (lengths[i], &lengths[i + 1..]);
            let sum: f32 = rest.iter().sum();
            let near = (2.0 * rest.iter().copied().fold(0.0, f32::max) - sum).max(0.0);
            let (far, mut way) =
                (goal.distance(points[i]), (points[i + 1] - points[i]).normalize());
            let line = (goal - points[i]) / far;
            let [least, most] =
                [sum, near].map(|it| (far * far + link * link - it * it) / (2.0 * far * link));
            let cosine = way.dot(line);
            if !(least..=most).contains(&cosine) {
                let wanted = cosine.max(least).min(most).clamp(-1.0, 1.0);
                way = line * wanted
                    + (way - line * cosine).normalize_or_zero() * (1.0 - wanted * wanted).sqrt();
            }
            points[i + 1] = points[i] + way * link;
        }
        self.point(pose, parent, &points);
    }

    #[inline(never)]
    pub fn spring(&self, pose: &mut [Joint], spring: &mut Option<Spring<N>>, root: Joint, dt: f32) {
        const H: f32 = 1.0 / 120.0;
        let (pull, damping, drag) = ((1.5 * std::f32::consts::TAU).powi(2), 8.0, 1.0);
        let (parent, joints) = self.model(pose);
        let animated = joints.map(|joint| root.rotation * (joint.position - joints[0].position));
        let (anchor, zero) = (root.position + root.rotation * joints[0].position, Vec3A::ZERO);
        let is_new = spring.is_none();
        let it = spring.get_or_insert(Spring {
            points: animated,
            speeds: [zero; N],
            animated,
            anchor,
            pace: None,
            carried: zero,
            owed: 0.0,
        });
        let mut pace = it.pace.unwrap_or(zero);
        if (anchor - it.anchor - pace * dt).length() <= 1.0 && !is_new {
            pace = (anchor - it.anchor) / dt;
            if it.pace.replace(pace).is_none() {
                it.speeds.iter_mut().for_each(|speed| *speed += pace);
            }
        }
        let (kept, mut left) = (1.0 / (1.0 + H * (damping + drag) + H * H * pull), dt);
        while left >= H - it.owed - 1e-6 {
            left -= H - it.owed;
            let (travel, t) = (it.carried + pace * (H - it.owed), 1.0 - left / dt);
            it.speeds[0] = travel * (1.0 / H);
            for i in 1..N {
                let bone =
                    (it.animated[i] - it.animated[i - 1]).lerp(animated[i] - animated[i - 1], t);
                let (old, above) = (it.points[i] - travel, it.points[i - 1]);
                let force =
                    Vec3A::NEG_Y * 9.81 + (above + bone - old) * pull + it.speeds[i - 1] * damping;
                let way =
                    (old + (it.speeds[i] + force * H) * (kept * H) - above).normalize_or_zero();
                it.points[i] = above + way * bone.length();
                it.speeds[i] = (it.points[i] - old) * (1.0 / H);
            }
            (it.owed, it.carried) = (0.0, zero);
        }
        (it.owed, it.carried) = (it.owed + left, it.carried + pace * left);
        (it.animated, it.anchor) = (animated, anchor);
        let shown = |i: usize| it.points[i] + it.speeds[i] * it.owed - it.carried;
        self.point(
            pose,
            parent,
            &array::from_fn(|i| joints[0].position + root.rotation.conjugate() * shown(i)),
        );
    }
}

impl Limb<3> {
    #[inline(never)]
    pub fn two_bone(&self, pose: &mut [Joint], target: Vec3A, pole: Vec3A) {
        let (parent, [top, middle, end]) = self.model(pose);
        let (upper, lower) = (middle.position - top.position, end.position - middle.position);
        let (a, b) = (upper.length_squared(), lower.length_squared());
        let line = (upper + lower).normalize();
        let side = upper.reject_from(upper + lower).normalize();

        let way = target - top.position;
        let longest = a.sqrt() + b.sqrt();
        let reach = way.length().max((a.sqrt() - b.sqrt()).abs() + 5e-5 * longest).min(longest);
        let along = (a - b + reach * reach) / (2.0 * reach);
        let new_upper = line * along + side * (a - along * along).max(0.0).sqrt();
        let new_lower = line * reach - new_upper;
        let bend_upper = quat(upper.cross(new_upper), a + upper.dot(new_upper));
        let bend_lower = quat(lower.cross(new_lower), b + lower.dot(new_lower));

        let (to_line, to_side) =
            (way.normalize(), (pole - top.position).reject_from(way).normalize());
        let (normal, to_normal) = (line.cross(side), to_line.cross(to_side));
        let turn = quat(
            line.cross(to_line) + side.cross(to_side) + normal.cross(to_normal),
            1.0 + line.dot(to_line) + side.dot(to_side) + normal.dot(to_normal),
        );
        let turned = |bend: Quat, joint: Joint| {
            turn * (bend * joint.rotation) / (turn.length() * bend.length())
        };
        let (top, middle) = (turned(bend_upper, top), turned(bend_lower, middle));
        pose[self.chain[0]].rotation = parent.rotation.conjugate() * top;
        pose[self.chain[1]].rotation = top.conjugate() * middle;
    }
}
