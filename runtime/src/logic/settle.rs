//! The end of an update: the weights through it give its root motion, its events, its windows and the phases of its
//! sync groups, and show which inertializers its jumps reach.

use posec_ir::layout::{logic, record};
use posec_package::Stride;

use super::cues::{Crossed, Listener};
use super::shared_cues::next_senders;
use super::slices::Walk;
use super::sync::{self, Group};
use super::travel::{Moves, RootInertia, parts, transform};
use super::{Effects, Lists, MOST_EVENTS, Recipe, Update, double, set_double};
use crate::def::GraphDef;
use crate::fault::Misuse;
use crate::recipe::{Note, Record, set_word, write_root};

pub fn settle(host: &mut Effects, lists: &mut Lists, logic: &mut [u32], step: f32) {
    fn walk<'a>(graph: &'a GraphDef, logic: &'a [u32], step: f32) -> Walk<'a> {
        let (update, pose) =
            (Update { graph, recipe: Recipe(logic), step }, Recipe(logic).result());
        Walk { update, pose, start: step, is_final: true, travels: graph.logic.travels }
    }
    let (graph, mut motion) = (host.graph, Stride::default());
    let lists = lists.fitted(graph);
    lists.survey(walk(graph, logic, step));
    if std::mem::take(&mut logic[logic::JUMPED as usize]) != 0 {
        pass_jumps_on(lists, logic);
    }
    if !graph.logic.settles {
        return;
    }
    if let Some(log) = host.events.as_deref_mut().filter(|_| graph.logic.has_windows) {
        let (update, pose) =
            (Update { graph, recipe: Recipe(logic), step }, Recipe(logic).result());
        log.windows.find(update, pose, lists);
    }
    let hear =
        |crossed: Crossed| host.events.iter_mut().for_each(|log| log.crossed(graph, crossed));
    let mut listener = Listener { hear, count: 0 };
    let mut inertia = graph.logic.root_inertia.map(|at| *RootInertia::at(logic, at));
    let walk = walk(graph, logic, step);
    inertia.iter().for_each(|it| it.plan(walk.update, &lists.at_end, &mut lists.timeline));
    lists.slices(walk, |slice, weigher| {
        if graph.logic.travels && !slice.is_last_call {
            let mut moves = Moves::of(slice);
            inertia.iter_mut().for_each(|inertia| inertia.smooth(slice, weigher, &mut moves));
            motion = motion.then(moves.total());
        }
        if graph.logic.eventful {
            listener.listen(slice, weigher);
        }
    });
    if let Some((at, inertia)) = graph.logic.root_inertia.zip(inertia) {
        *RootInertia::at(logic, at) = inertia;
    }
    finish_groups(graph, logic, step, lists);
    if let Some(extra @ 1..) = listener.count.checked_sub(MOST_EVENTS) {
        host.faults.count(Misuse::Events as i32, 0, u32::try_from(extra).unwrap_or(u32::MAX));
    }
    if graph.logic.travels && !move_root(logic, motion) {
        host.faults.misuse(Misuse::Motion, 0);
    }
}

/// Leaves each shared sync group that had members with what the next update needs.
fn finish_groups(graph: &GraphDef, logic: &mut [u32], step: f32, lists: &mut Lists) {
    for slice in &lists.groups {
        let (update, phase) = (Update { graph, recipe: Recipe(logic), step }, slice.phases[1]);
        let group = Group::new(update.recipe, slice.at);
        if group.is_shared() {
            lists.leaders.clear();
            lists.leaders.extend(update.leaders(group, &lists.at_end));
            let members =
                update.members(slice.at, &lists.at_end).map(|it| (it.at, update.heard(it)));
            let senders = next_senders(update, group, [phase, group.asked()[1]], members);
            sync::finish(logic, slice.at, phase, senders, &lists.leaders);
        }
    }
}

/// Carries each jump up the recipe to the first inertializer on each way.
fn pass_jumps_on(Lists { weigher, jumps, .. }: &mut Lists, logic: &mut [u32]) {
    const NONE: [f32; 2] = [0.0; 2];
    let longer = |a: [f32; 2], b: [f32; 2]| if b[0] > a[0] { b } else { a };
    for &at in weigher.visited.iter().rev() {
        let within = |pose: u32| jumps[pose as usize];
        jumps[at as usize] = match Recipe(logic).record(at) {
            Record::Rest | Record::Sample(_) | Record::Note { note: Note::Held { .. }, .. } => NONE,
            Record::Mix(mix) => mix.shown().map(|(_, (pose, _))| within(pose)).fold(NONE, longer),
            Record::Overlay(overlay) => longer(within(overlay.base), within(overlay.top)),
            Record::Note { base, note: Note::Jump { seconds, profile, .. } } => {
                longer([seconds, profile], within(base))
            }
            Record::Note { base, .. } => within(base),
            Record::Rig(call) => within(call.base),
            Record::Inertia(inertializer) => {
                let ([seconds, profile], tick) =
                    (within(inertializer.base), logic[logic::TICK as usize]);
                if seconds > 0.0 {
                    set_word(logic, at, record::INERTIA_TICK, tick);
                    set_word(logic, at, record::INERTIA_SECONDS, seconds.to_bits());
                    set_word(logic, at, record::INERTIA_PROFILE, profile.to_bits());
                }
                NONE
            }
        };
    }
    weigher.visited.iter().for_each(|&at| jumps[at as usize] = NONE);
}

/// Notes this update's root motion, and follows it unless the host places the root. False if it is
/// not finite, and then there is none.
pub fn move_root(logic: &mut [u32], motion: Stride) -> bool {
    let [x, y, z, yaw] = [0, 2, 4, 6].map(|at| double(logic, logic::TRAVELLED + at));
    let travelled = Stride { position: [x, y, z], yaw }.then(motion);
    let is_finite =
        parts(motion).into_iter().chain(parts(travelled)).all(|part| (part as f32).is_finite());
    let words = parts(motion).map(|part| if is_finite { (part as f32).to_bits() } else { 0 });
    logic[logic::MOTION as usize..][..4].copy_from_slice(&words);
    if is_finite && logic[logic::ROOT_SET as usize] == 0 {
        stand_at(logic, travelled);
    }
    is_finite
}

/// Makes a place the root, and the sum of the root motion so far.
pub fn stand_at(logic: &mut [u32], place: Stride) {
    for (at, part) in (0..).step_by(2).zip(parts(place)) {
        set_double(logic, logic::TRAVELLED + at, part);
    }
    write_root(logic, transform(place));
}
