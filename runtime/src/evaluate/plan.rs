//! Which records of a recipe count, in what order they are evaluated, and which pose each is left in.

use posec_ir::layout::record;
use posec_package::tables::Rig;

use crate::recipe::{Mix, Note, Recipe, Record, RigCall};

#[derive(Clone, Copy, Default)]
struct Use {
    /// How many of the records that read it are still to be evaluated.
    left: u32,
    pose: Option<std::num::NonZeroU32>,
}

/// Between evaluations, every list is empty and every use is zero.
#[derive(Default)]
pub struct Plan {
    /// By the offset of a record.
    uses: Vec<Use>,
    /// What [`peel`](Self::peel) took off, last first.
    pub edits: Vec<u32>,
    pub order: Vec<u32>,
    /// The samples and evaluated poses that the operand in hand comes to, with their weights.
    pub leaves: Vec<(u32, f32)>,
    free: Vec<u32>,
    /// How many poses have been handed out, and how many there is room for.
    poses: u32,
    most_poses: u32,
    /// Whether the pose that a ragdoll follows has been evaluated already, before the physics.
    pub is_staged: bool,
}

/// The poses that a rig reads besides its base. A rig that the graph lacks reads none.
#[inline(always)]
fn other_poses(call: RigCall, rigs: &[Rig]) -> u32 {
    rigs.get(call.rig).map_or(0, |rig| rig.poses)
}

#[inline(always)]
fn mix_at(recipe: Recipe, at: u32) -> Option<Mix> {
    if let Record::Mix(mix) = recipe.record(at) { Some(mix) } else { None }
}

impl Plan {
    pub fn new(words: usize) -> Self {
        let [edits, order, free] = [(); 3].map(|()| Vec::with_capacity(words));
        Self {
            uses: vec![Use::default(); words],
            edits,
            order,
            leaves: Vec::with_capacity(words),
            free,
            ..Self::default()
        }
    }

    /// What must be evaluated under a note.
    #[inline(always)]
    pub fn base_of(&self, note: Note, base: u32) -> u32 {
        if matches!(note, Note::Physical { .. }) && self.is_staged { record::REST } else { base }
    }

    /// Takes off the end of a recipe the edits that read no pose but their base, and gives the record
    /// under them. Nothing else can read their results, so they are done in place and need no plan.
    #[inline(always)]
    pub fn peel(&mut self, recipe: Recipe, mut at: u32, rigs: &[Rig]) -> u32 {
        self.edits.clear();
        loop {
            let base = match recipe.record(at) {
                Record::Rig(call) if other_poses(call, rigs) == 0 => call.base,
                Record::Overlay(it) if recipe.is_leaf(it.top) && !it.in_model => it.base,
                Record::Note { base, note } => self.base_of(note, base),
                Record::Inertia(inertializer) => inertializer.base,
                Record::Rest
                | Record::Sample(_)
                | Record::Mix(_)
                | Record::Rig(_)
                | Record::Overlay(_) => return at,
            };
            self.edits.push(at);
            at = base;
        }
    }

    /// Lists what must be evaluated for a recipe's last record, each after what it is made from. A mix
    /// that is used once is left out: its poses go straight into whatever uses it. There is room for `most_poses`.
    ///
    /// If this or [`new_pose`](Self::new_pose) gives `None`, the recipe is none of a script's, and the plan must be
    /// [abandoned](Self::abandon).
    #[inline]
    pub fn draw_up(
        &mut self,
        recipe: Recipe,
        last: u32,
        rigs: &[Rig],
        most_poses: u32,
    ) -> Option<()> {
        self.order.clear();
        self.free.clear();
        (self.poses, self.most_poses) = (0, most_poses);
        // Records do not overlap, so each pose that one reads has a word of its own.
        let mut readings_left = recipe.0.len();
        self.visit(recipe, last);
        let mut next = 0;
        while let Some(&at) = self.order.get(next) {
            next += 1;
            match recipe.record(at) {
                Record::Rest | Record::Sample(_) => {}
                Record::Mix(mix) => {
                    readings_left = readings_left.checked_sub(mix.count())?;
                    mix.mixed().for_each(|(pose, _)| self.visit(recipe, pose));
                }
                Record::Overlay(overlay) => {
                    self.visit(recipe, overlay.base);
                    self.visit(recipe, overlay.top);
                }
                Record::Rig(call) => {
                    let count = other_poses(call, rigs);
                    readings_left = readings_left.checked_sub(count as usize)?;
                    self.visit(recipe, call.base);
                    call.others(count).for_each(|pose| self.visit(recipe, pose));
                }
                Record::Note { base, note } => self.visit(recipe, self.base_of(note, base)),
                Record::Inertia(inertializer) => self.visit(recipe, inertializer.base),
            }
        }
        self.order.retain(|&at| mix_at(recipe, at).is_none() || self.uses[at as usize].left > 1);
        self.order.sort_unstable_by(|a, b| b.cmp(a));
        Some(())
    }

    /// Leaves it as it is between evaluations, but for the edits.
    #[cold]
    pub fn abandon(&mut self) {
        self.uses.fill(Use::default());
    }

    #[inline]
    fn visit(&mut self, recipe: Recipe, at: u32) {
        if !recipe.is_leaf(at) {
            self.uses[at as usize].left += 1;
            if self.uses[at as usize].left == 1 {
                self.order.push(at);
            }
        }
    }

    /// The pose that a record has been evaluated into.
    #[inline]
    pub fn pose_of(&self, at: u32) -> Option<usize> {
        self.uses[at as usize].pose.map(|pose| pose.get() as usize - 1)
    }

    #[inline]
    pub fn evaluated(&mut self, at: u32, pose: usize) {
        self.uses[at as usize].pose = std::num::NonZeroU32::new(pose as u32 + 1);
    }

    /// Sets the leaves to those of a record, opening each mix that has not been evaluated.
    #[inline]
    pub fn gather(&mut self, recipe: Recipe, at: u32) {
        self.leaves.clear();
        self.leaves.push((at, 1.0));
        if mix_at(recipe, at).is_some() {
            self.open_mixes(recipe);
        }
    }

    fn open_mixes(&mut self, recipe: Recipe) {
        let mut next = 0;
        while let Some(&(leaf, share)) = self.leaves.get(next) {
            let Some(mix) = mix_at(recipe, leaf).filter(|_| self.pose_of(leaf).is_none()) else {
                next += 1;
                continue;
            };
            // A shared mix is opened to be evaluated, and that is not one of its uses.
            let left = &mut self.uses[leaf as usize].left;
            *left -= u32::from(*left == 1);
            self.leaves.swap_remove(next);
            mix.mixed().for_each(|(pose, weight)| self.leaves.push((pose, weight * share)));
        }
    }

    /// The pose of a record, if it is evaluated and nothing else will read it.
    #[inline]
    pub fn take(&mut self, at: u32) -> Option<usize> {
        let pose = self.pose_of(at).filter(|_| self.uses[at as usize].left == 1)?;
        self.uses[at as usize] = Use::default();
        Some(pose)
    }

    /// Notes that the leaves have been read, and frees the poses that are done with.
    #[inline]
    pub fn release_leaves(&mut self) {
        for &(at, _) in &self.leaves {
            let used = &mut self.uses[at as usize];
            if let Some(pose) = used.pose {
                used.left -= 1;
                if used.left == 0 {
                    used.pose = None;
                    self.free.push(pose.get() - 1);
                }
            }
        }
    }

    #[inline]
    pub fn new_pose(&mut self) -> Option<usize> {
        let pose = self.free.pop().unwrap_or(self.poses);
        self.poses = self.poses.max(pose + 1);
        (pose < self.most_poses).then_some(pose as usize)
    }

    #[inline]
    pub fn free(&mut self, pose: usize) {
        self.free.push(pose as u32);
    }
}
