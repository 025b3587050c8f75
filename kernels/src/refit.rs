//! The pass that fits a pose to a body of other proportions, by an affine map of each joint's position.

use crate::JointId;
use crate::lanes::{Lanes, Pass};
use crate::layout::{Channel, LANES, Layout, Row};

/// For each block of joints, the three components of each of a map's four columns.
#[derive(Clone, Debug)]
pub struct Refit(Box<[[[Row; 3]; 4]]>);

impl Refit {
    /// `map` gives three columns of a matrix, and then an offset.
    pub fn new(layout: &Layout, map: impl Fn(JointId) -> [[f32; 3]; 4]) -> Self {
        let mut blocks = vec![[[Row::default(); 3]; 4]; layout.blocks()];
        for (lane, link) in layout.links().iter().enumerate() {
            let rows = blocks[lane / LANES].as_flattened_mut();
            for (row, value) in rows.iter_mut().zip(map(JointId(link.joint)).as_flattened()) {
                row.0[lane % LANES] = *value;
            }
        }
        Self(blocks.into())
    }
}

pub(crate) struct Refitting<'a> {
    pub layout: &'a Layout,
    pub refit: &'a Refit,
    /// A difference of positions takes no offset.
    pub is_additive: bool,
    pub pose: &'a mut [Row],
}

impl Pass for Refitting<'_> {
    #[inline(always)]
    fn run<V: Lanes, const SCALED: bool>(self) {
        let offsets = V::splat(if self.is_additive { 0.0 } else { 1.0 });
        for (block, columns) in self.refit.0.iter().enumerate() {
            let rows = &mut self.pose[self.layout.first_row(block, Channel::Position)..][..3];
            for lane in (0..LANES).step_by(V::WIDTH) {
                let old = [
                    V::load(&rows[0].0[lane..]),
                    V::load(&rows[1].0[lane..]),
                    V::load(&rows[2].0[lane..]),
                ];
                for (component, row) in rows.iter_mut().enumerate() {
                    let mut sum = V::load(&columns[3][component].0[lane..]) * offsets;
                    for (column, old) in columns.iter().zip(old) {
                        sum = V::load(&column[component].0[lane..]).mul_add(old, sum);
                    }
                    sum.store(&mut row.0[lane..]);
                }
            }
        }
    }
}
