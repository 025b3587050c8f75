//! One step of a dead blend: moves the old pose on, and fades from it to the new one.
//!
//! A rotation is moved as four plain numbers and then normalised. So it needs no trigonometry, and however fast it
//! was spinning it cannot wind round.

use super::group::{accumulate, dot, times, unit};
use crate::lanes::{Lanes, Pass};
use crate::layout::{Channel, LANES, Layout, Row};

/// Every slice is the floats of a pose: rows of joints, then any rows of curves.
pub(crate) struct DeadBlend<'a> {
    pub layout: &'a Layout,
    /// The new pose, and then the result.
    pub pose: &'a mut [f32],
    pub old: &'a mut [f32],
    /// Of `old`, per second.
    pub velocity: &'a mut [f32],
    /// The new pose's rotations at the last step, with the signs that they were given. Keeping to those signs stops
    /// the blend from changing sides when the two poses pass half a turn apart.
    pub heading: &'a mut [f32],
    /// On a blend's first step: the last result, the one before, and one over the time between them.
    pub launch: Option<(&'a [f32], &'a [f32], f32)>,
    pub dt: f32,
    /// The rate of `decay`, per second.
    pub drag: f32,
    /// What this step leaves of the velocity that leads to the new pose without passing it.
    pub decay: f32,
    /// What it leaves of the rest.
    pub stray_decay: f32,
    /// The new pose's share of the result.
    pub fade: f32,
    /// For a blend profile: a weight for each joint, by block, and how much greater that share is at a weight of one.
    pub ahead: Option<(&'a [Row], f32)>,
}

impl Pass for DeadBlend<'_> {
    #[inline(always)]
    fn run<V: Lanes, const SCALED: bool>(mut self) {
        let layout = self.layout;
        for block in 0..layout.blocks() {
            for lane in (0..LANES).step_by(V::WIDTH) {
                let position = layout.first_row(block, Channel::Position) * LANES + lane;
                let mut fade = V::splat(self.fade);
                if let Some((weights, more)) = self.ahead {
                    fade = V::load(&weights[block].0[lane..]).mul_add(V::splat(more), fade);
                }
                self.vectors::<V, 3>(position, self.stray_decay, fade);
                self.rotations::<V>(
                    layout.first_row(block, Channel::Rotation) * LANES + lane,
                    fade,
                );
            }
        }
        // Scales and curves often step, and have ranges to stay in, so they never stray.
        let first = layout.first_row(0, Channel::Scale) * LANES;
        for at in (first..self.pose.len()).step_by(V::WIDTH) {
            self.vectors::<V, 1>(at, 0.0, V::splat(self.fade));
        }
    }
}

impl DeadBlend<'_> {
    #[inline(always)]
    fn vectors<V: Lanes, const N: usize>(&mut self, at: usize, stray_decay: f32, fade: V) {
        let (old, velocity) = match self.launch {
            Some((last, before, rate)) => {
                let last = load::<V, N>(last, at);
                (last, times(minus(last, load(before, at)), V::splat(rate)))
            }
            None => (load(self.old, at), load(self.velocity, at)),
        };
        let new = load(self.pose, at);
        let old = self.advance(at, old, velocity, new, stray_decay);
        store(old, self.old, at);
        store(faded(old, new, fade), self.pose, at);
    }

    #[inline(always)]
    fn rotations<V: Lanes>(&mut self, at: usize, fade: V) {
        let (old, velocity, heading) = match self.launch {
            Some((last, before, rate)) => {
                let last = load::<V, 4>(last, at);
                (last, times(minus(last, beside(load(before, at), last)), V::splat(rate)), last)
            }
            None => (load(self.old, at), load(self.velocity, at), load(self.heading, at)),
        };
        let new = beside(load(self.pose, at), heading);
        let old = unit(self.advance(at, old, velocity, new, self.stray_decay));
        store(new, self.heading, at);
        store(old, self.old, at);
        store(unit(faded(old, new, fade)), self.pose, at);
    }

    /// Stores the slowed velocity, and gives `old` moved on by it.
    #[inline(always)]
    fn advance<V: Lanes, const N: usize>(
        &mut self,
        at: usize,
        mut old: [V; N],
        velocity: [V; N],
        new: [V; N],
        stray_decay: f32,
    ) -> [V; N] {
        let (gap, zero, drag) = (minus(new, old), V::splat(0.0), V::splat(self.drag));
        let (mut along, mut square) = (zero, V::splat(1e-20));
        for i in 0..N {
            along = velocity[i].mul_add(gap[i], along);
            square = gap[i].mul_add(gap[i], square);
        }
        // In gaps per second. At `drag`, the old pose would come to rest just on the new one.
        let closing = along / square;
        let closing = zero.if_less(closing, closing.if_less(drag, closing, drag), zero);
        let mut velocity = times(velocity, V::splat(stray_decay));
        accumulate(&mut velocity, gap, closing * V::splat(self.decay - stray_decay));
        store(velocity, self.velocity, at);
        accumulate(&mut old, velocity, V::splat(self.dt));
        old
    }
}

#[inline(always)]
fn faded<V: Lanes, const N: usize>(mut old: [V; N], new: [V; N], fade: V) -> [V; N] {
    let gap = minus(new, old);
    accumulate(&mut old, gap, fade);
    old
}

/// `rotation`, with the sign that is nearer to `other`.
#[inline(always)]
fn beside<V: Lanes>(rotation: [V; 4], other: [V; 4]) -> [V; 4] {
    times(rotation, V::splat(1.0).times_sign(dot(rotation, other)))
}

#[inline(always)]
fn minus<V: Lanes, const N: usize>(mut a: [V; N], b: [V; N]) -> [V; N] {
    for i in 0..N {
        a[i] = a[i] - b[i];
    }
    a
}

/// The lanes from `at` on, in `N` rows. Unlike a pose's, these rows need not be aligned.
#[inline(always)]
fn load<V: Lanes, const N: usize>(floats: &[f32], at: usize) -> [V; N] {
    let floats = &floats[at..][..(N - 1) * LANES + V::WIDTH];
    let mut vectors = [V::splat(0.0); N];
    for i in 0..N {
        vectors[i] = V::load(&floats[i * LANES..]);
    }
    vectors
}

#[inline(always)]
fn store<V: Lanes, const N: usize>(vectors: [V; N], floats: &mut [f32], at: usize) {
    let floats = &mut floats[at..][..(N - 1) * LANES + V::WIDTH];
    for i in 0..N {
        vectors[i].store(&mut floats[i * LANES..]);
    }
}
