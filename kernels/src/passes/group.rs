//! A group of joints in vectors, a lane each, and the arithmetic on it.

use crate::lanes::Lanes;
use crate::layout::{Channel, LANES, Layout, Row};

/// Where a group lies in a pose.
#[derive(Clone, Copy)]
pub(super) struct Place {
    pub block: usize,
    /// The group's first lane in its block.
    pub lane: usize,
}

impl Place {
    #[inline(always)]
    pub fn count<V: Lanes>(layout: &Layout) -> usize {
        layout.joints().div_ceil(V::WIDTH)
    }

    #[inline(always)]
    pub fn of<V: Lanes>(group: usize) -> Self {
        let groups = LANES / V::WIDTH;
        Self { block: group / groups, lane: group % groups * V::WIDTH }
    }

    /// This group's part of the first `N` rows.
    #[inline(always)]
    pub fn load<V: Lanes, const N: usize>(self, rows: &[Row]) -> [V; N] {
        let rows = &rows[..N];
        let mut vectors = [V::splat(0.0); N];
        for i in 0..N {
            vectors[i] = V::load(&rows[i].0[self.lane..]);
        }
        vectors
    }

    #[inline(always)]
    fn store<V: Lanes, const N: usize>(self, vectors: [V; N], rows: &mut [Row]) {
        let rows = &mut rows[..N];
        for i in 0..N {
            vectors[i].store(&mut rows[i].0[self.lane..]);
        }
    }
}

/// The local transforms of a group, or a weighted sum of them.
#[derive(Clone, Copy)]
pub(super) struct Group<V, const SCALED: bool> {
    pub position: [V; 3],
    pub rotation: [V; 4],
    /// Meaningless, and so optimised away, unless `SCALED`.
    pub scale: [V; 3],
}

impl<V: Lanes, const SCALED: bool> Group<V, SCALED> {
    #[inline(always)]
    pub fn zero() -> Self {
        let zero = V::splat(0.0);
        Self { position: [zero; 3], rotation: [zero; 4], scale: [zero; 3] }
    }

    #[inline(always)]
    pub fn identity() -> Self {
        let (zero, one) = (V::splat(0.0), V::splat(1.0));
        Self { position: [zero; 3], rotation: [zero, zero, zero, one], scale: [one; 3] }
    }

    #[inline(always)]
    pub fn load(layout: &Layout, pose: &[Row], at: Place) -> Self {
        let [px, py, pz, x, y, z, w] =
            at.load(&pose[layout.first_row(at.block, Channel::Position)..]);
        let mut group = Self { position: [px, py, pz], rotation: [x, y, z, w], ..Self::identity() };
        if SCALED {
            group.scale = at.load(&pose[layout.first_row(at.block, Channel::Scale)..]);
        }
        group
    }

    #[inline(always)]
    pub fn store(self, layout: &Layout, pose: &mut [Row], at: Place) {
        let Self { position: [px, py, pz], rotation: [x, y, z, w], scale } = self;
        let rows = &mut pose[layout.first_row(at.block, Channel::Position)..];
        at.store([px, py, pz, x, y, z, w], rows);
        if SCALED {
            at.store(scale, &mut pose[layout.first_row(at.block, Channel::Scale)..]);
        }
    }

    /// Adds `other * weight` to a sum.
    #[inline(always)]
    pub fn accumulate(&mut self, other: Self, weight: V) {
        accumulate(&mut self.position, other.position, weight);
        accumulate_rotation(&mut self.rotation, other.rotation, weight);
        accumulate(&mut self.scale, other.scale, weight);
    }

    /// Turns a sum into a mean. `share` is one over the sum of the weights.
    #[inline(always)]
    pub fn finish(self, share: V) -> Self {
        Self {
            position: times(self.position, share),
            rotation: normalize(self.rotation),
            scale: times(self.scale, share),
        }
    }

    /// Moves towards `other` by `weight`, the short way. The rotation is left to be normalised.
    #[inline(always)]
    pub fn lerp(self, other: Self, weight: V) -> Self {
        let keep = V::splat(1.0) - weight;
        let mut sum = Self {
            position: times(self.position, keep),
            rotation: times(self.rotation, keep),
            scale: times(self.scale, keep),
        };
        sum.accumulate(other, weight);
        sum
    }

    /// Applies an additive pose.
    #[inline(always)]
    pub fn apply(mut self, delta: Self) -> Self {
        for i in 0..3 {
            self.position[i] = self.position[i] + delta.position[i];
            self.scale[i] = self.scale[i] * delta.scale[i];
        }
        let ([x, y, z, w], [dx, dy, dz, dw]) = (self.rotation, delta.rotation);
        self.rotation = [
            w.mul_add(dx, x.mul_add(dw, y * dz)) - z * dy,
            w.mul_add(dy, y.mul_add(dw, z * dx)) - x * dz,
            w.mul_add(dz, z.mul_add(dw, x * dy)) - y * dx,
            w * dw - x.mul_add(dx, y.mul_add(dy, z * dz)),
        ];
        self
    }

    /// The first three rows of each joint's matrix.
    #[inline(always)]
    pub fn matrix_rows(self) -> [[V; 4]; 3] {
        let [x, y, z, w] = self.rotation;
        let (x2, y2, z2) = (x + x, y + y, z + z);
        let (xx, yy, zz) = (x * x2, y * y2, z * z2);
        let (xy, xz, yz) = (x * y2, x * z2, y * z2);
        let (wx, wy, wz) = (w * x2, w * y2, w * z2);
        let one = V::splat(1.0);
        let mut rows = [
            [one - yy - zz, xy - wz, xz + wy, self.position[0]],
            [xy + wz, one - xx - zz, yz - wx, self.position[1]],
            [xz - wy, yz + wx, one - xx - yy, self.position[2]],
        ];
        if SCALED {
            for row in &mut rows {
                for column in 0..3 {
                    row[column] = row[column] * self.scale[column];
                }
            }
        }
        rows
    }
}

#[inline(always)]
pub(super) fn times<V: Lanes, const N: usize>(mut values: [V; N], factor: V) -> [V; N] {
    for i in 0..N {
        values[i] = values[i] * factor;
    }
    values
}

#[inline(always)]
pub(super) fn accumulate<V: Lanes, const N: usize>(sum: &mut [V; N], values: [V; N], weight: V) {
    for i in 0..N {
        sum[i] = values[i].mul_add(weight, sum[i]);
    }
}

/// Adds whichever of `rotation` and its negation is nearer to the sum. So the sum only grows and nothing cancels,
/// and a source whose weight is near zero has no say in the signs of the others.
#[inline(always)]
pub(super) fn accumulate_rotation<V: Lanes>(sum: &mut [V; 4], rotation: [V; 4], weight: V) {
    let zero = V::splat(0.0);
    accumulate(sum, rotation, dot(*sum, rotation).if_less(zero, zero - weight, weight));
}

/// What has no direction becomes the identity.
#[inline(always)]
pub(super) fn normalize<V: Lanes>(rotation: [V; 4]) -> [V; 4] {
    let (least, zero, one) = (V::splat(f32::MIN_POSITIVE), V::splat(0.0), V::splat(1.0));
    let square = dot(rotation, rotation);
    let [x, y, z, w] = times(rotation, least.if_less(square, one / square.sqrt(), zero));
    [x, y, z, least.if_less(square, w, one)]
}

#[inline(always)]
fn dot<V: Lanes>(a: [V; 4], b: [V; 4]) -> V {
    a[0].mul_add(b[0], a[1] * b[1]) + a[2].mul_add(b[2], a[3] * b[3])
}
