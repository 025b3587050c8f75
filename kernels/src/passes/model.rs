//! Layers and additives whose rotations are taken in model space.

use glam::{Quat, Vec4};

use super::group::{Group, Place, lerp, moved, scaled, unit};
use crate::Mask;
use crate::lanes::{Lanes, Pass};
use crate::layout::{Channel, LANES, Layout, Row};
use crate::walk::SLOTS;

/// Lays `top` over a pose, or adds it if `ADDITIVE`.
pub(crate) struct ModelOverlay<'a, const ADDITIVE: bool> {
    pub layout: &'a Layout,
    pub base: &'a mut [Row],
    pub top: &'a [Row],
    pub mask: Option<&'a Mask>,
    pub weight: f32,
}

/// A joint's rotations in model space.
#[derive(Clone, Copy, Default)]
struct Turns {
    base: Quat,
    top: Quat,
    /// Its length is from √½ to 1.
    result: Quat,
}

impl<const ADDITIVE: bool> Pass for ModelOverlay<'_, ADDITIVE> {
    #[inline(always)]
    fn run<V: Lanes, const SCALED: bool>(mut self) {
        self.turn();
        let Self { layout, base, top, mask, weight } = self;
        for group in 0..Place::count::<V>(layout) {
            let at = Place::of::<V>(group);
            let Some(weight) = at.weight::<V>(mask, weight) else { continue };
            let under = Group::<V, SCALED>::load(layout, base, at);
            let top = Group::<V, SCALED>::load(layout, top, at);
            let (position, scale) = match ADDITIVE {
                true => (
                    moved(under.position, top.position, weight),
                    scaled(under.scale, top.scale, weight),
                ),
                false => (
                    lerp(under.position, top.position, weight),
                    lerp(under.scale, top.scale, weight),
                ),
            };
            Group::<V, SCALED> { position, rotation: unit(under.rotation), scale }
                .store(layout, base, at);
        }
    }
}

impl<const ADDITIVE: bool> ModelOverlay<'_, ADDITIVE> {
    /// Writes the local rotation of each joint that has weight, and leaves it to be normalised.
    #[inline(always)]
    fn turn(&mut self) {
        let mut slots = [Turns::default(); SLOTS];
        for step in self.mask.map_or(self.layout.walk(), |mask| &mask.walk) {
            let (block, lane) = (usize::from(step.lane) / LANES, usize::from(step.lane) % LANES);
            let first = self.layout.first_row(block, Channel::Rotation);
            let rows = &mut self.base[first..first + 4];
            let (local, top) = (gather(rows, lane), gather(&self.top[first..first + 4], lane));
            let share = self.mask.map_or(1.0, |mask| mask.weights[block].0[lane]);

            let parent = slots[usize::from(step.parent)];
            let base = parent.base * local;
            let top = if ADDITIVE { top } else { parent.top * top };
            let result = if share > 0.0 {
                let weight = share * self.weight;
                let result = match ADDITIVE {
                    true => towards(Quat::IDENTITY, top, weight) * base,
                    false => towards(base, top, weight),
                };
                let local = parent.result.conjugate() * result;
                for (row, value) in rows.iter_mut().zip(local.to_array()) {
                    row.0[lane] = value;
                }
                result
            } else {
                parent.result * local
            };
            slots[usize::from(step.slot)] = Turns { base, top, result };
        }
    }
}

#[inline(always)]
fn gather(rows: &[Row], lane: usize) -> Quat {
    Quat::from_xyzw(rows[0].0[lane], rows[1].0[lane], rows[2].0[lane], rows[3].0[lane])
}

/// A straight line the short way, not normalised.
#[inline(always)]
fn towards(from: Quat, to: Quat, weight: f32) -> Quat {
    let (from, to) = (Vec4::from(from), Vec4::from(to));
    Quat::from_vec4(
        from * (1.0 - weight) + to * Vec4::splat(weight).copysign(from.dot_into_vec(to)),
    )
}
