//! The events and the root motion of a shared pose in one update. They are worked out once, for all that follow it.

use posec_ir::layout::logic;
use posec_package::Stride;

use super::recipe::SharedRecipe;
use crate::Instance;
use crate::evaluate::Workspace;
use crate::fault::Misuse;
use crate::logic::travel::stride;
use crate::logic::{EventLog, move_root, settle};
use crate::recipe::Recipe;

#[derive(Clone, Default)]
pub struct Outcome {
    events: EventLog,
    motion: Stride,
}

impl Outcome {
    /// Plays a recipe for `dt` seconds on `performer`, an instance of the crowd's graph.
    pub fn find(&mut self, performer: &mut Instance, recipe: &SharedRecipe, dt: f32) {
        recipe.write(&mut performer.words);
        let mut parts = performer.parts();
        parts.host.events.iter_mut().for_each(|log| log.clear());
        Workspace::with(parts.host.graph.needs(), |workspace| {
            settle(&mut parts.host.effects(), &mut workspace.lists, parts.logic, dt);
        });
        self.motion =
            stride([0, 1, 2, 3].map(|part| Recipe(parts.logic).float(logic::MOTION, part)));
        parts.host.events.iter().for_each(|log| self.events.clone_from(log));
    }

    /// Adds it to the update that a member has just had.
    #[inline]
    pub fn give(&self, member: &mut Instance) {
        if let Some(log) = &mut member.events {
            log.add_crossed(&self.events);
            log.windows.follow(&self.events.windows);
            log.windows.compare(&member.graph);
        }
        if member.graph.logic.travels && !move_root(&mut member.words, self.motion) {
            member.misuse(Misuse::Motion, 0);
        }
    }
}
