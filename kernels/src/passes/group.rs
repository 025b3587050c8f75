//! A group of joints in vectors, a lane each, and the arithmetic on it.

use crate::Mask;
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

    /// Its first lane in the pose.
    #[inline(always)]
    pub fn first(self) -> usize {
        self.block * LANES + self.lane
    }

    /// Whether a mask gives no weight to any joint of this group.
    #[inline(always)]
    pub fn hidden<V: Lanes>(self, mask: &Mask) -> bool {
        (mask.live[self.block] >> self.lane) & (u16::MAX >> (LANES - V::WIDTH)) == 0
    }

    /// `weight` times each joint's in the mask, unless the mask hides the whole group.
    #[inline(always)]
    pub fn weight<V: Lanes>(self, mask: Option<&Mask>, weight: f32) -> Option<V> {
        match mask {
            Some(mask) if self.hidden::<V>(mask) => None,
            Some(mask) => {
                Some(V::splat(weight) * V::load(&mask.weights[self.block].0[self.lane..]))
            }
            None => Some(V::splat(weight)),
        }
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
    pub fn store<V: Lanes, const N: usize>(self, vectors: [V; N], rows: &mut [Row]) {
        let rows = &mut rows[..N];
        for i in 0..N {
            vectors[i].store(&mut rows[i].0[self.lane..]);
        }
    }
}

/// The local transforms of a group.
#[derive(Clone, Copy)]
pub(super) struct Group<V, const SCALED: bool> {
    pub position: [V; 3],
    pub rotation: [V; 4],
    /// Meaningless, and so optimised away, unless `SCALED`.
    pub scale: [V; 3],
}

impl<V: Lanes, const SCALED: bool> Group<V, SCALED> {
    #[inline(always)]
    pub fn load(layout: &Layout, pose: &[Row], at: Place) -> Self {
        let [px, py, pz, x, y, z, w] =
            at.load(&pose[layout.first_row(at.block, Channel::Position)..]);
        let scale = [V::splat(1.0); 3];
        let mut group = Self { position: [px, py, pz], rotation: [x, y, z, w], scale };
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

    /// The first three rows of each joint's matrix.
    #[inline(always)]
    pub fn matrix_rows(self) -> [[V; 4]; 3] {
        let [x, y, z, w] = self.rotation;
        let (x2, y2, z2) = (x + x, y + y, z + z);
        let (wx, wy, wz) = (w * x2, w * y2, w * z2);
        let one = V::splat(1.0);
        let (no_x, no_z) = (x.sub_from(x2, one), z.sub_from(z2, one));
        let mut rows = [
            [y.sub_from(y2, no_z), x.mul_sub(y2, wz), x.mul_add(z2, wy), self.position[0]],
            [x.mul_add(y2, wz), x.sub_from(x2, no_z), y.mul_sub(z2, wx), self.position[1]],
            [x.mul_sub(z2, wy), y.mul_add(z2, wx), y.sub_from(y2, no_x), self.position[2]],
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

#[inline(always)]
pub(super) fn lerp<V: Lanes>(under: [V; 3], top: [V; 3], weight: V) -> [V; 3] {
    moved(times(under, V::splat(1.0) - weight), top, weight)
}

/// With `weight` of an additive position.
#[inline(always)]
pub(super) fn moved<V: Lanes>(mut position: [V; 3], delta: [V; 3], weight: V) -> [V; 3] {
    accumulate(&mut position, delta, weight);
    position
}

/// With `weight` of an additive scale.
#[inline(always)]
pub(super) fn scaled<V: Lanes>(mut scale: [V; 3], delta: [V; 3], weight: V) -> [V; 3] {
    for i in 0..3 {
        scale[i] = scale[i] * delta[i].mul_add(weight, V::splat(1.0) - weight);
    }
    scale
}

/// A rotation moved towards `top` by `weight`, the short way. Neither `top` nor the result is a unit one.
#[inline(always)]
pub(super) fn layered<V: Lanes>(under: [V; 4], top: [V; 4], weight: V) -> [V; 4] {
    let mut rotation = times(top, weight.times_sign(dot(under, top)));
    accumulate(&mut rotation, under, (V::splat(1.0) - weight) * length(top));
    rotation
}

/// With `weight` of an additive rotation. Neither `delta` nor the result is a unit one.
#[inline(always)]
pub(super) fn added<V: Lanes>(rotation: [V; 4], delta: [V; 4], weight: V) -> [V; 4] {
    let [dx, dy, dz, dw] = times(delta, weight.times_sign(delta[3]));
    product(rotation, [dx, dy, dz, length(delta).mul_add(V::splat(1.0) - weight, dw)])
}

/// Of two quaternions.
#[inline(always)]
pub(super) fn product<V: Lanes>([x, y, z, w]: [V; 4], [dx, dy, dz, dw]: [V; 4]) -> [V; 4] {
    [
        x.mul_add(dw, w.mul_add(dx, y.mul_sub(dz, z * dy))),
        y.mul_add(dw, w.mul_add(dy, z.mul_sub(dx, x * dz))),
        z.mul_add(dw, w.mul_add(dz, x.mul_sub(dy, y * dx))),
        w.mul_sub(dw, x.mul_add(dx, y.mul_add(dy, z * dz))),
    ]
}

/// What has no direction becomes the identity.
#[inline(always)]
pub(super) fn unit<V: Lanes>(rotation: [V; 4]) -> [V; 4] {
    let (least, zero, one) = (V::splat(f32::MIN_POSITIVE), V::splat(0.0), V::splat(1.0));
    let square = dot(rotation, rotation);
    let [x, y, z, w] = times(rotation, least.if_less(square, square.inverse_sqrt(), zero));
    [x, y, z, least.if_less(square, w, one)]
}

/// Multiplying one side of a lerp by the other's length saves dividing that other by it. The length is never quite
/// zero, so that a rotation with no direction has no effect.
#[inline(always)]
fn length<V: Lanes>(rotation: [V; 4]) -> V {
    let [x, y, z, w] = rotation;
    (x.mul_add(x, y.mul_add(y, V::splat(1e-20))) + z.mul_add(z, w * w)).sqrt()
}

#[inline(always)]
pub(super) fn dot<V: Lanes>(a: [V; 4], b: [V; 4]) -> V {
    a[0].mul_add(b[0], a[1] * b[1]) + a[2].mul_add(b[2], a[3] * b[3])
}
