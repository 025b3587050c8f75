//! The weights of a fade's branches at any moment of an update, from the stages that it went through.

use posec_ir::layout::fade::{FIRST_SHARES, POSES, TAILS};
use posec_ir::layout::{fade_shape, record};

use super::Update;
use super::fade::{FIRST_GONE, Fade, Stage};
use super::weigh::LEAST_WEIGHT;
use crate::recipe::{Mix, Record, pose_before};

/// One run of a branch. A branch that is entered again in the same update has several.
#[derive(Clone, Copy)]
pub struct Run {
    pub pose: u32,
    pub weight: f32,
    /// The same for events. It is above zero for as long as the branch is in the fade, whatever the easing gives.
    pub heard: f32,
    pub is_current: bool,
    /// If it has been left by `done`, the moment until which it sends its events. That is negative if it lies in a later update.
    pub sends_until: Option<f32>,
}

/// A fade's stages in an update.
#[derive(Clone, Copy)]
pub struct Stages<'a> {
    update: Update<'a>,
    /// Where its mix lies. Every pose of its runs lies before that.
    mix: u32,
    pub fade: Fade<'a>,
    /// At least one.
    pub all: &'a [Stage],
}

/// A tabled easing's weight, at some progress from 0 to 1.
pub fn eased(values: &[u32], progress: f32) -> f32 {
    let intervals = fade_shape::EASING_INTERVALS;
    let along = progress * intervals as f32;
    let point = (along as u32).min(intervals - 1);
    let [a, b] = [point, point + 1].map(|at| f32::from_bits(values[at as usize]));
    a + (b - a) * (along - point as f32)
}

impl<'a> Update<'a> {
    /// Those of the fade that a record is the mix of.
    pub fn stages(self, at: u32) -> Option<Stages<'a>> {
        let Record::Mix(mix) = self.recipe.record(at) else { return None };
        self.stages_of(at, mix)
    }

    /// The same, for a record that has been decoded. A mix that does not fit its fade counts as a plain one.
    #[inline]
    pub fn stages_of(self, at: u32, mix: Mix) -> Option<Stages<'a>> {
        let fade = Fade::staged(self.graph, self.recipe.0, mix.fade?)?;
        let all = fade.stages(self.recipe.0);
        let fits = !all.is_empty() && mix.count() == fade.count as usize + 1;
        fits.then_some(Stages { update: self, mix: at, fade, all })
    }
}

impl Stages<'_> {
    /// The moment at which a stage would have all the weight.
    pub fn end_of(self, index: usize) -> f32 {
        let Stage { moment, lasts, .. } = self.all[index];
        let gone =
            if index == 0 { self.update.recipe.float(self.fade.at, FIRST_GONE) } else { 0.0 };
        if lasts > 0.0 { moment - (lasts - gone) } else { f32::INFINITY }
    }

    /// The weight of a stage's branch at a moment before [its end](Self::end_of).
    fn eased(self, index: usize, moment: f32) -> f32 {
        let Stage { lasts, easing, .. } = self.all[index];
        let progress = (1.0 - (moment - self.end_of(index)) / lasts).clamp(0.0, 1.0);
        self.fade.easing(easing).map_or(progress, |values| eased(values, progress))
    }

    /// The pose and the tail of the run of a branch that began before some stage.
    fn run_before(self, stage: usize, branch: u32) -> (u32, f32) {
        let logic = self.update.recipe.0;
        let (pose, tail) = match self.all[stage..].iter().find(|later| later.branch == branch) {
            Some(later) => (later.earlier_pose, later.earlier_tail),
            None => (
                self.fade.of_branch(logic, POSES, branch),
                self.fade.of_branch(logic, TAILS, branch),
            ),
        };
        (pose_before(pose, self.mix), tail)
    }

    /// Visits each run that has begun by a moment, with its weight then. A stage that starts at that moment has begun.
    pub fn runs(self, moment: f32, mut visit: impl FnMut(Run)) {
        let now = self.all.partition_point(|stage| stage.moment >= moment).max(1) - 1;
        let is_fading = moment > self.end_of(now);
        let weight = if is_fading { self.eased(now, moment) } else { 1.0 };
        let pose = self.run_before(now + 1, self.all[now].branch).0;
        let heard = weight.max(LEAST_WEIGHT);
        visit(Run { pose, weight, heard, is_current: true, sends_until: None });

        let rest = [1.0 - weight, if is_fading { (1.0 - weight).max(LEAST_WEIGHT) } else { 0.0 }];
        let mut older = |(pose, tail): (u32, f32), share: f32| {
            if pose != record::REST {
                let ([weight, heard], sends_until) =
                    (rest.map(|it| it * share), (tail != 0.0).then_some(-tail));
                visit(Run { pose, weight, heard, is_current: false, sends_until });
            }
        };
        let mut left = 1.0;
        for index in (0..now).rev() {
            let reached = self.all[index + 1].before;
            older(self.run_before(index + 1, self.all[index].branch), left * reached);
            left *= 1.0 - reached;
        }
        for (branch, &share) in (0..).zip(self.fade.list::<f32>(self.update.recipe.0, FIRST_SHARES))
        {
            let run = self.run_before(1, branch);
            if branch != self.all[0].branch && (share > 0.0 || run.1 != 0.0) {
                older(run, left * share);
            }
        }
    }
}
