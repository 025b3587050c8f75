//! Cuts an update into slices in which a pose's weights hold. An update is cut wherever a fade or a montage starts or ends,
//! and finely while they change, so that events and travel come out the same for a long step as for many short ones.

use posec_ir::layout::sample;

use super::montage::Track;
use super::sync::{Group, Pacing};
use super::weigh::{Weighed, Weigher, When};
use super::{Span, Update, in_step_time};
use crate::def::GraphDef;

/// Slices for each second: while weights change, and while clips that turn are blended at steady weights.
const FINE: f32 = 240.0;
const COARSE: f32 = 50.0;
/// The fewest slices for a blend of the root's speed, however brief.
const BLEND_SLICES: f32 = 32.0;
/// The most slices between two cuts.
const MOST_SLICES: f32 = 256.0;

/// A workspace's lists. Each has room for the largest graph that has used it.
#[derive(Default)]
pub struct Lists {
    words: usize,
    pub weigher: Weigher,
    /// The records of a pose with their weights: at the end of the update, in the slice in hand, and at a moment of it.
    pub at_end: Vec<Weighed>,
    in_slice: Vec<Weighed>,
    at_moment: Vec<Weighed>,
    pub timeline: Timeline,
    pub groups: Vec<GroupSlice>,
    /// By the offset of a record, the seconds and the profile of the longest jump within it. Between uses, all are zero.
    pub jumps: Vec<[f32; 2]>,
    pub leaders: Vec<(u32, f32)>,
    /// The old and the new place of each record that is being archived, and of each sync group.
    pub moved: [Vec<(u32, u32)>; 2],
}

/// The moments of an update at which something changes.
#[derive(Default)]
pub struct Timeline {
    cuts: Vec<f32>,
    /// When states that were left by `done` stop running.
    last_calls: Vec<f32>,
    /// The first and the last moment between which slices must be fine.
    fine: Option<[f32; 2]>,
    /// How many fine slices there are for each second.
    density: f32,
    is_steady: bool,
}

impl Timeline {
    pub fn cut(&mut self, moment: f32) {
        if self.cuts.len() < self.cuts.capacity() {
            self.cuts.push(moment);
        }
    }

    /// Asks for fine slices from one moment to another.
    fn refine(&mut self, [start, end]: [f32; 2]) {
        self.fine = Some(self.fine.map_or([start, end], |[a, b]| [a.max(start), b.min(end)]));
    }

    /// The same, for a part of a blend of the root's speed that `lasts` so long in all.
    pub fn refine_blend(&mut self, during: [f32; 2], lasts: f32) {
        self.refine(during);
        self.density = self.density.max(BLEND_SLICES / lasts.max(1.0 / FINE));
    }

    /// Notes that weights change from one moment to another.
    pub fn vary(&mut self, during: [f32; 2]) {
        self.is_steady = false;
        during.into_iter().for_each(|moment| self.cut(moment));
        if during[0] > during[1] {
            self.refine(during);
        }
    }
}

/// A sync group's phases at the start and the end of the last slice in which it had members.
#[derive(Clone, Copy)]
pub struct GroupSlice {
    pub at: u32,
    pub phases: [f64; 2],
    during: [f32; 2],
    pub is_first: bool,
    /// Whether that is the slice in hand.
    pub is_playing: bool,
}

/// A stretch of an update, with the weights of a pose's records in the middle of it.
pub struct Slice<'s, 'a> {
    pub update: Update<'a>,
    pub during: [f32; 2],
    /// If so, it lasts no time, and holds what is left of the clips that stop running at its moment.
    pub is_last_call: bool,
    pub records: &'s [Weighed],
    pub groups: &'s [GroupSlice],
}

/// Finds the weights at a moment, where they differ from those of its slice.
pub struct MomentWeigher<'s> {
    weigher: &'s mut Weigher,
    list: &'s mut Vec<Weighed>,
    pose: Option<u32>,
}

impl MomentWeigher<'_> {
    pub fn records_at<'r>(&'r mut self, slice: &Slice<'r, '_>, moment: f32) -> &'r [Weighed] {
        let [start, end] = slice.during;
        let Some(pose) = self.pose.filter(|_| start > end) else { return slice.records };
        self.weigher.list(
            slice.update,
            pose,
            When::At(moment.max(end.next_up()).min(start)),
            self.list,
        );
        self.list
    }
}

/// A walk through the slices of a pose.
#[derive(Clone, Copy)]
pub struct Walk<'a> {
    pub update: Update<'a>,
    pub pose: u32,
    /// The moment that it starts from.
    pub start: f32,
    /// Whether the pose is the graph's, and so moves shared sync groups on. Any other goes by their estimates.
    pub is_final: bool,
    /// Whether travel is wanted.
    pub travels: bool,
}

impl<'a> Update<'a> {
    /// The samples among some records that are in a sync group.
    pub fn members(self, group: u32, records: &[Weighed]) -> impl Iterator<Item = Weighed> + Clone {
        let is_member =
            move |it: &Weighed| Group::of(self.recipe, it.at).is_some_and(|it| it.at == group);
        records.iter().copied().filter(is_member)
    }

    /// Those of them that set its pace, with their weights. In a shared group, a layer or an additive follows the clips
    /// that carry the character, and sets the pace only if there are none.
    pub fn leaders(
        self,
        group: Group,
        records: &[Weighed],
    ) -> impl Iterator<Item = (u32, f32)> + Clone {
        let members = self.members(group.at, records);
        let is_carried = group.is_shared() && members.clone().any(|it| it.share.travel > 0.0);
        let leaders = members.filter(move |it| !is_carried || it.share.travel > 0.0);
        leaders.map(move |it| (it.at, self.heard(it).min(1.0))).filter(|it| it.1 > 0.0)
    }

    pub fn pacing(
        self,
        group: Group<'a>,
        records: &[Weighed],
    ) -> Pacing<'a, impl Iterator<Item = (u32, f32)> + Clone> {
        group.pacing(self.graph, self.leaders(group, records))
    }
}

impl Lists {
    #[cold]
    fn new(words: usize) -> Self {
        fn list<T>(words: usize) -> Vec<T> {
            Vec::with_capacity(words)
        }
        // No record is shorter than four words.
        let records = words / 4 + 1;
        Self {
            words,
            weigher: Weigher::new(words),
            at_end: list(records),
            in_slice: list(records),
            at_moment: list(records),
            timeline: Timeline {
                cuts: list(2 * words),
                last_calls: list(words),
                ..Timeline::default()
            },
            groups: list(records),
            jumps: vec![[0.0; 2]; words],
            leaders: list(records),
            moved: [list(records), list(records)],
        }
    }

    /// The same lists, with room for a graph.
    #[inline]
    pub fn fitted(&mut self, graph: &GraphDef) -> &mut Self {
        if self.words < graph.logic_words {
            *self = Self::new(graph.logic_words);
        }
        self
    }

    /// Starts a walk: lists all that a pose has played in the update, and finds when its weights change.
    pub fn survey(&mut self, walk: Walk) {
        self.list_played(walk);
        self.find_changes(walk.update);
    }

    /// The first half of a survey.
    pub fn list_played(&mut self, Walk { update, pose, .. }: Walk) {
        self.weigher.list(update, pose, When::Throughout, &mut self.at_end);
    }

    /// The second half.
    pub fn find_changes(&mut self, update: Update) {
        let timeline = &mut self.timeline;
        timeline.cuts.clear();
        timeline.last_calls.clear();
        (timeline.fine, timeline.density, timeline.is_steady) = (None, FINE, true);
        for &Weighed { at, .. } in &self.at_end {
            if let Some(stages) = update.stages(at) {
                for (index, stage) in stages.all.iter().enumerate() {
                    let next = stages.all.get(index + 1).map_or(0.0, |next| next.moment);
                    timeline.vary([stage.moment, stages.end_of(index).max(next).min(stage.moment)]);
                }
                stages.runs(0.0, |run| {
                    if let Some(moment) = run.sends_until.filter(|&moment| moment > 0.0) {
                        timeline.cut(moment);
                        timeline.last_calls.push(moment);
                    }
                });
            } else if let Some(track) = Track::of_sample(update.graph, at) {
                track.note_changes(update.recipe.0, timeline);
            }
        }
    }

    /// Visits each slice of the pose that was surveyed, in order, and then each last call.
    pub fn slices(&mut self, walk: Walk, mut visit: impl FnMut(&Slice, &mut MomentWeigher)) {
        let Self { weigher, at_end, in_slice, at_moment, timeline, groups, .. } = self;
        let Walk { update, pose, start, .. } = walk;
        let Timeline { cuts, last_calls, fine, density, is_steady } = timeline;
        cuts.retain(|&moment| moment > 0.0 && moment < start);
        cuts.push(0.0);
        last_calls.retain(|&moment| moment <= start.max(f32::MIN_POSITIVE));
        for moments in [&mut *cuts, &mut *last_calls] {
            moments.sort_unstable_by(|a, b| b.total_cmp(a));
            moments.dedup();
        }
        groups.clear();
        let is_shared = |it: &Weighed| update.recipe.is_sample(it.at, sample::SHARED);
        let fine = fine.filter(|_| walk.travels || at_end.iter().any(is_shared));
        let blends_turns =
            walk.travels && start * COARSE > 1.0 && blends_turns(update, at_end, *is_steady);
        let mut from = start;
        for &cut in &*cuts {
            let is_fine = fine.is_some_and(|[first, last]| from > last && cut < first);
            let density =
                if is_fine { *density } else { COARSE * f32::from(u8::from(blends_turns)) };
            let (length, count) =
                (from - cut, ((from - cut) * density - 0.01).ceil().clamp(1.0, MOST_SLICES));
            for left in (0..count as u32).rev() {
                let during = [from, (cut + length * left as f32 / count).min(from)];
                if left > 0 && during[1] == from {
                    continue;
                }
                if !*is_steady {
                    let middle = during[0].midpoint(during[1]).max(during[1].next_up()).min(from);
                    weigher.list(update, pose, When::At(middle), in_slice);
                }
                let records = if *is_steady { &*at_end } else { &*in_slice };
                advance_groups(walk, during, records, groups);
                let events = &mut MomentWeigher {
                    weigher,
                    list: at_moment,
                    pose: (!*is_steady).then_some(pose),
                };
                visit(&Slice { update, during, is_last_call: false, records, groups }, events);
                from = during[1];
            }
        }
        for &moment in &*last_calls {
            weigher.list(update, pose, When::LastCall(moment), in_slice);
            let slice = Slice {
                update,
                during: [moment; 2],
                is_last_call: true,
                records: in_slice,
                groups,
            };
            visit(&slice, &mut MomentWeigher { weigher, list: at_moment, pose: None });
        }
    }
}

/// Whether some clip that turns has only a part of the root motion.
fn blends_turns(update: Update, records: &[Weighed], is_steady: bool) -> bool {
    records.iter().any(|&Weighed { at, share }| {
        let is_partial = !is_steady || (share.travel > 0.0 && share.travel != 1.0);
        let turns = || {
            Track::of_sample(update.graph, at).is_some()
                || update.clip(at).is_some_and(|it| it.turns)
        };
        is_partial && update.recipe.is_leaf(at) && turns()
    })
}

/// Clamps a phase to two others, in either order. Unlike `clamp`, it takes NaN for those.
fn between(phase: f64, from: f64, to: f64) -> f64 {
    let (least, most) = (from.min(to), from.max(to));
    if least <= most { phase.clamp(least, most) } else { phase }
}

/// Moves each sync group that has members in a slice through it.
fn advance_groups(
    walk: Walk,
    [start, end]: [f32; 2],
    records: &[Weighed],
    groups: &mut Vec<GroupSlice>,
) {
    let update = walk.update;
    groups.iter_mut().for_each(|known| known.is_playing = false);
    for &record in records.iter().filter(|&&it| update.heard(it) > 0.0) {
        let Some(group) = Group::of(update.recipe, record.at) else { continue };
        let is_fixed = !(walk.is_final && group.is_shared());
        let [from, to] = if is_fixed { group.asked() } else { [group.last(); 2] };
        let known = groups.iter().position(|known| known.at == group.at);
        let last =
            known.map_or((from, group.step()), |it| (groups[it].phases[1], groups[it].during[1]));
        if known.is_some_and(|known| groups[known].is_playing) {
            continue;
        }
        let (pacing, start) = (update.pacing(group, records), start.min(last.1));
        let after = |phase: f64, seconds: f64| match is_fixed {
            true => between(pacing.after(phase, seconds), from, to),
            false => pacing.after(phase, seconds),
        };
        // Unless this walk moves it, a group has gone on while it had no weight.
        let idle = f64::from(last.1) - f64::from(start);
        let first = if is_fixed && idle > 0.0 { after(last.0, idle) } else { last.0 };
        let seconds = (f64::from(start) - f64::from(end)).max(0.0);
        let phases = [first, if is_fixed && end == 0.0 { to } else { after(first, seconds) }];
        let is_first = group.is_first() && known.is_none() && first == from;
        let slice =
            GroupSlice { at: group.at, phases, during: [start, end], is_first, is_playing: true };
        match known {
            Some(known) => groups[known] = slice,
            None => groups.push(slice),
        }
    }
}

impl<'a> Slice<'_, 'a> {
    /// The spans of a sample in this slice, in order.
    pub fn spans(&self, at: u32, mut visit: impl FnMut(Span<'a>)) {
        let (update, during) = (self.update, self.during.map(f64::from));
        if self.is_last_call {
            return update.spans(at, |span| visit(span.rest(during[0])));
        }
        let Some(group) = Group::of(update.recipe, at) else {
            return update.spans(at, |span| span.part(during).into_iter().for_each(&mut visit));
        };
        let group = self.groups.iter().find(|it| it.at == group.at && it.is_playing);
        if let Some((group, clip)) = group.zip(update.clip(at)) {
            let [from, to] = group.phases.map(|phase| in_step_time(update.recipe, at, clip, phase));
            let loops = update.recipe.sample(at).loops() && clip.duration > 0.0;
            visit(Span { clip, from, to, loops, first: group.is_first, is_muted: false, during });
        }
    }
}
