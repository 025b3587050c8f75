//! The passes that turn a pose into what a host reads, in the skeleton's order.

use super::group::{Group, Place};
use crate::lanes::{Lanes, Pass};
use crate::layout::{LANES, Layout, Link, Row};
use crate::{Binding, Matrix, Transform};

static IDENTITY: Matrix = glam::Mat4::IDENTITY.to_cols_array_2d();

/// Builds the local matrices of a group across its lanes, then multiplies each by its parent's, with the vector's
/// lanes across the matrix. So a product lands in the form that the host reads, whatever the skeleton's shape.
pub(crate) struct ModelMatrices<'a> {
    pub layout: &'a Layout,
    pub pose: &'a [Row],
    pub out: &'a mut [Matrix],
}

impl Pass for ModelMatrices<'_> {
    #[inline(always)]
    fn run<V: Lanes, const SCALED: bool>(self) {
        let Self { layout, pose, out } = self;
        for (group, links) in layout.links().chunks(V::WIDTH).enumerate() {
            let [x, y, z] =
                Group::<V, SCALED>::load(layout, pose, Place::of::<V>(group)).matrix_rows();
            let rows = [V::by_quad(x), V::by_quad(y), V::by_quad(z)];
            // Written out, so that every shuffle is a constant and `rows` stays in registers.
            macro_rules! lanes {
                ($($lane:literal)*) => {$(
                    if $lane >= V::WIDTH {
                        continue;
                    }
                    let Some(&link) = links.get($lane) else { return };
                    attach(&rows, $lane, link, out);
                )*};
            }
            lanes!(0 1 2 3 4 5 6 7 8 9 10 11 12 13 14 15);
        }
    }
}

/// Writes one joint's model matrix. `rows` are those of the group's local ones, [by quad](Lanes::by_quad).
#[inline(always)]
fn attach<V: Lanes>(rows: &[[V; 4]; 3], lane: usize, link: Link, out: &mut [Matrix]) {
    let parent = out.get(usize::from(link.parent)).unwrap_or_else(|| {
        std::hint::cold_path();
        &IDENTITY
    });
    let axes = [V::repeat(&parent[0]), V::repeat(&parent[1]), V::repeat(&parent[2])];
    let origin = V::last(bytemuck::cast_ref(parent));
    let matrix = out[usize::from(link.joint)].as_flattened_mut();
    for part in 0..4 / V::QUADS {
        let column = part * V::QUADS;
        let at = lane / 4 * (4 / V::QUADS) + part;
        let (x, y, z) = (rows[0][at], rows[1][at], rows[2][at]);
        let (x, y, z) =
            (x.across_quads(lane % 4), y.across_quads(lane % 4), z.across_quads(lane % 4));
        let sum = axes[0].mul_add(x, if column + V::QUADS == 4 { origin } else { V::splat(0.0) });
        let sum = axes[2].mul_add(z, axes[1].mul_add(y, sum));
        sum.store(&mut matrix[column * 4..]);
    }
}

pub(crate) struct LocalTransforms<'a> {
    pub layout: &'a Layout,
    pub pose: &'a [Row],
    pub out: &'a mut [Transform],
}

impl Pass for LocalTransforms<'_> {
    #[inline(always)]
    fn run<V: Lanes, const SCALED: bool>(self) {
        let Self { layout, pose, out } = self;
        // By channel, by lane within a quad, by quad.
        let mut quads = [[[[0.0; 4]; LANES / 4]; 4]; 3];
        for (group, links) in layout.links().chunks(V::WIDTH).enumerate() {
            let Group { position: [px, py, pz], rotation, scale: [sx, sy, sz] } =
                Group::<V, SCALED>::load(layout, pose, Place::of::<V>(group));
            let channels = [[px, py, pz, pz], rotation, [sx, sy, sz, sz]];
            for channel in 0..3 {
                let joints = V::transpose(channels[channel]);
                for i in 0..4 {
                    joints[i].store(quads[channel][i].as_flattened_mut());
                }
            }
            for (lane, link) in links.iter().enumerate() {
                let [[px, py, pz, _], rotation, [sx, sy, sz, _]] =
                    quads.each_ref().map(|channel| channel[lane % 4][lane / 4]);
                out[usize::from(link.joint)] =
                    Transform { position: [px, py, pz], rotation, scale: [sx, sy, sz] };
            }
        }
    }
}

pub(crate) struct Palette<'a> {
    pub models: &'a [Matrix],
    pub bindings: &'a [Binding],
    pub out: &'a mut [Matrix],
}

impl Pass for Palette<'_> {
    #[inline(always)]
    fn run<V: Lanes, const SCALED: bool>(self) {
        for (binding, out) in self.bindings.iter().zip(self.out) {
            let model = binding.joint.map_or(&IDENTITY, |joint| &self.models[joint.index()]);
            for part in 0..4 / V::QUADS {
                let columns = V::load(&binding.inverse_bind.as_flattened()[part * V::WIDTH..]);
                let mut sum = V::splat(0.0);
                for k in 0..4 {
                    sum = V::repeat(&model[k]).mul_add(columns.across_quads(k), sum);
                }
                sum.store(&mut out.as_flattened_mut()[part * V::WIDTH..]);
            }
        }
    }
}
