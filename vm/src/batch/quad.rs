//! Cooks up to four instances of one graph, and runs the rigs that they end with side by side.

use std::any::Any;

use posec_compiler::layout::scratch;
use posec_kernels::Row;

use crate::Instance;
use crate::evaluate::{LANES, Lane, MOST_SPARED, WideRig, cook, run_rig};
use crate::logic::Recipe;
use crate::workspace::Workspace;

const ROW: usize = size_of::<Row>() / size_of::<u32>();

/// A wide run costs about as much as two and a half lone ones. Each earns its rig twice its finished lanes, less this.
const PRICE: i32 = 5;
const MOST_CREDIT: i32 = 24;

pub struct Quads<'a> {
    context: &'a dyn Any,
    /// By rig, wrapping round. One whose characters keep parting ways runs out, and is then run alone.
    credits: [i32; 16],
}

/// An instance whose pose waits for its last rigs.
#[derive(Clone, Copy, Default)]
struct Waiting {
    /// The rows at which its space of poses starts, and its pose.
    first: usize,
    start: usize,
    dt: f32,
    /// Their records, last first.
    rigs: [u32; MOST_SPARED],
    left: usize,
}

impl<'a> Quads<'a> {
    pub fn new(context: &'a dyn Any) -> Self {
        Self { context, credits: [MOST_CREDIT / 2; 16] }
    }

    /// Gives the row at which each one's pose starts.
    #[inline]
    pub fn cook(&mut self, quad: &mut [Instance], workspace: &mut Workspace) -> [usize; LANES] {
        let (mut all, mut first, is_full) = ([Waiting::default(); LANES], 0, quad.len() == LANES);
        for (instance, waiting) in quad.iter_mut().zip(&mut all) {
            let (mut parts, dt) = instance.start_evaluate(self.context);
            let code = parts.host.code;
            workspace.scratch[scratch::DT as usize] = dt.to_bits();
            let start = cook(&mut parts, workspace, first, |rig| {
                is_full
                    && self.credits[rig % 16] > 0
                    && code.wide_rigs[rig].as_ref().is_some_and(WideRig::is_ready)
            });
            let edits = &workspace.plan.edits;
            (waiting.first, waiting.start, waiting.dt, waiting.left) =
                (first, start, dt, edits.len());
            waiting.rigs.iter_mut().zip(edits).for_each(|(rig, &at)| *rig = at);
            first = start + code.kitchen.stride;
        }
        // The one with the most left goes first, so that those that skipped a rig can join in the next.
        while let Some(leader) =
            (0..LANES).filter(|&it| all[it].left > 0).max_by_key(|&it| all[it].left)
        {
            self.run_next(quad, &mut all, leader, workspace);
        }
        all.map(|waiting| waiting.start)
    }

    /// Runs the leader's next rig, for all whose next it is.
    fn run_next(
        &mut self,
        quad: &mut [Instance],
        all: &mut [Waiting; LANES],
        leader: usize,
        workspace: &mut Workspace,
    ) {
        let next = |index: usize| Some(all[index].rigs[all[index].left.checked_sub(1)?]);
        let rig_of = |index: usize| next(index).map(|at| Recipe(&quad[index].words).number(at));
        let Some(rig) = rig_of(leader) else { return };
        let due = (0..LANES)
            .fold(0u32, |due, index| due | u32::from(rig_of(index) == Some(rig)) << index);
        let mut done = 0;
        if let (3.., Some(wide)) = (due.count_ones(), &quad[leader].code.wide_rigs[rig]) {
            let lanes = std::array::from_fn(|index| {
                let index = if due >> index & 1 == 1 { index } else { leader };
                let Waiting { start, dt, rigs, left, .. } = all[index];
                Lane {
                    logic: &quad[index].words,
                    record: rigs[left - 1] as usize,
                    pose: start * ROW,
                    dt,
                }
            });
            done = wide.run(
                lanes,
                due,
                &mut workspace.scratch,
                bytemuck::cast_slice_mut(&mut workspace.poses),
            );
            let credit = &mut self.credits[rig % 16];
            *credit = (*credit + 2 * done.count_ones() as i32 - PRICE).min(MOST_CREDIT);
        }
        for (index, waiting) in
            all.iter_mut().enumerate().filter(|(index, _)| due >> index & 1 == 1)
        {
            waiting.left -= 1;
            if done >> index & 1 == 0 {
                let Waiting { first, start, dt, rigs, left } = *waiting;
                let mut parts = quad[index].parts();
                workspace.scratch[scratch::DT as usize] = dt.to_bits();
                let (poses, pose) = (&mut workspace.poses[first..], (start - first) * ROW);
                run_rig(&mut parts, &mut workspace.scratch, rigs[left], poses, pose as u32);
            }
        }
    }
}
