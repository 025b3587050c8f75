//! A character's two stages around the host's physics.

use std::any::Any;

use posec_ir::layout::cosmetic;
use posec_package::ragdoll::{BodyState, BodyTarget, Drive, Ragdoll};

use crate::def::RagdollDef;
use crate::evaluate::{self, Workspace};
use crate::ragdoll::{Doll, Stage};
use crate::recipe::Recipe;
use crate::{Error, Graph, Instance};

/// The words of the cosmetic block that count its frames and hold its time.
const FRAME: std::ops::Range<usize> = cosmetic::TICK as usize..cosmetic::UPDATE as usize;

impl Graph {
    /// The bodies that its `physical` nodes drive, if it has any.
    pub fn ragdoll(&self) -> Option<&Ragdoll> {
        self.0.ragdoll.as_ref().map(|def| &def.ragdoll)
    }
}

impl Instance {
    /// That of its [graph](Graph::ragdoll).
    pub fn ragdoll(&self) -> Option<&Ragdoll> {
        self.graph.ragdoll.as_ref().map(|def| &def.ragdoll)
    }

    /// The first stage of an evaluate, after the update and before the physics. It writes a target for each body of the graph's
    /// [ragdoll](Graph::ragdoll), and tells whether that is on. If it is, step the bodies and give them to [`set_bodies`](Self::set_bodies);
    /// and in either case, evaluate as usual. `context` is for externs, and can be `&()`.
    ///
    /// Call it once in every frame. While the ragdoll is off it evaluates nothing, and only marks each target as [off](Drive::Off).
    ///
    /// # Errors
    /// If the graph has no ragdoll or is a server's, or if there is not one target for each body.
    pub fn evaluate_targets(
        &mut self,
        targets: &mut [BodyTarget],
        context: &dyn Any,
    ) -> Result<bool, Error> {
        self.expect_bodies(targets.len())?;
        let mut is_on = false;
        if self.prepare_ragdoll() {
            Workspace::with(self.graph.needs(), |workspace| {
                is_on = self.aim_ragdoll(workspace, targets, context)
            });
        }
        if !is_on {
            targets.iter_mut().for_each(|target| target.drive = Drive::Off);
        }
        Ok(is_on)
    }

    /// Takes the bodies as the physics has left them, in the order of the targets. Evaluate then shows them, and the next update
    /// is told how they lie. While the ragdoll is off, it does nothing.
    ///
    /// # Errors
    /// As for [`evaluate_targets`](Self::evaluate_targets); or if a body has NaN, infinity or a rotation of zero. Then the bodies stay where they were.
    pub fn set_bodies(&mut self, bodies: &[BodyState]) -> Result<(), Error> {
        self.expect_bodies(bodies.len())?;
        let take = || self.doll().is_some_and(|mut doll| doll.take_results(bodies));
        match posec_kernels::with_standard_floats(take) {
            true => Ok(()),
            false => Err(Error::lookup(format!(
                "a body of `{}` was given NaN, infinity, or a rotation of zero",
                self.graph.name
            ))),
        }
    }

    pub(crate) fn expect_bodies(&self, count: usize) -> Result<(), Error> {
        let name = &self.graph.name;
        Err(Error::lookup(match self.graph.ragdoll.as_deref() {
            None => format!("`{name}` has no ragdoll"),
            Some(_) if self.graph.server => {
                format!("`{name}` was loaded for a server, which has no pose for a ragdoll")
            }
            Some(RagdollDef { ragdoll, .. }) if ragdoll.bodies.len() != count => {
                format!(
                    "the ragdoll of `{name}` has {} bodies, but its buffer has {count}",
                    ragdoll.bodies.len()
                )
            }
            Some(_) => return Ok(()),
        }))
    }

    fn doll(&mut self) -> Option<Doll<'_>> {
        let (logic, cosmetic) = self.words.split_at_mut(self.graph.logic_words);
        Some(Doll::new(&self.graph, self.graph.ragdoll.as_deref()?, logic, cosmetic))
    }

    /// Whether the ragdoll is on.
    fn prepare_ragdoll(&mut self) -> bool {
        let Some(mut doll) = self.doll() else { return false };
        let is_on = doll.followed().is_some();
        posec_kernels::with_standard_floats(|| doll.watch_root());
        if !is_on {
            doll.turn_off();
        }
        // If the last first stage had no second, the frame that it ran in is counted now.
        if doll.stage() == Stage::None && doll.staging.frame != [0; 3] {
            let frame = std::mem::take(&mut doll.staging.frame);
            let words = &mut self.words[self.graph.logic_words..][FRAME];
            if words[0].wrapping_add(1) == frame[0] {
                words.copy_from_slice(&frame);
            }
        }
        is_on
    }

    /// The frame that this starts is taken back, for the second stage to start again.
    fn aim_ragdoll(
        &mut self,
        workspace: &mut Workspace,
        targets: &mut [BodyTarget],
        context: &dyn Any,
    ) -> bool {
        let header: [u32; cosmetic::HEADER as usize] =
            std::array::from_fn(|at| self.words[self.graph.logic_words + at]);
        let mut parts = self.evaluate_parts(context, workspace);
        let graph = parts.host.graph;
        let Some(def) = graph.ragdoll.as_deref() else { return false };
        let mut doll = Doll::new(graph, def, parts.logic, parts.cosmetic);
        let (is_first, followed) =
            (doll.stage() == Stage::None, doll.followed().unwrap_or_default());
        doll.set_stage(Stage::Before);
        let last = Recipe(parts.logic).pose(followed);
        let start = evaluate::recipe(&mut parts, workspace, 0, last, |_| false);

        let dt = if is_first { f32::from_bits(parts.cosmetic[cosmetic::DT as usize]) } else { 0.0 };
        let frame = std::array::from_fn(|at| parts.cosmetic[FRAME][at]);
        parts.cosmetic[..header.len()].copy_from_slice(&header);
        let mut doll = Doll::new(graph, def, parts.logic, parts.cosmetic);
        doll.staging.frame = frame;
        doll.set_stage(Stage::After);
        let (poses, spare) = workspace.poses.split_at_mut(def.spare_row);
        let pose = poses.get_mut(start..start + graph.resources.stride);
        pose.is_some_and(|pose| doll.aim(pose, spare, dt, targets))
    }
}
