//! A batch's stages around the host's physics.

use std::any::Any;

use posec_package::ragdoll::{BodyState, BodyTarget};

use crate::{Batch, Error, Instance};

impl Batch {
    /// How many items of a buffer of targets or of bodies each instance gets: one for each body of the graph's [ragdoll](crate::Graph::ragdoll).
    pub fn bodies(&self) -> usize {
        self.graph.ragdoll.as_ref().map_or(0, |def| def.ragdoll.bodies.len())
    }

    /// As [`Instance::evaluate_targets`], for each instance in turn. They have been updated already, and all have ragdolls of
    /// [so many bodies](Self::bodies). It tells how many are on.
    pub fn evaluate_targets(
        &self,
        instances: &mut [Instance],
        targets: &mut [BodyTarget],
        context: &dyn Any,
    ) -> Result<usize, Error> {
        let each = self.check_bodies(instances, targets.len())?;
        let all = instances.iter_mut().zip(targets.chunks_mut(each));
        all.map(|(instance, own)| instance.evaluate_targets(own, context).map(usize::from)).sum()
    }

    /// As [`Instance::set_bodies`], for each instance in turn. [`evaluate`](Self::evaluate) then shows them. If one's bodies are
    /// refused, the others still get theirs.
    pub fn set_bodies(
        &self,
        instances: &mut [Instance],
        bodies: &[BodyState],
    ) -> Result<(), Error> {
        let each = self.check_bodies(instances, bodies.len())?;
        let mut outcome = Ok(());
        for (instance, own) in instances.iter_mut().zip(bodies.chunks(each)) {
            outcome = outcome.and(instance.set_bodies(own));
        }
        outcome
    }

    fn check_bodies(&self, instances: &[Instance], length: usize) -> Result<usize, Error> {
        let (count, each) = (instances.len(), self.bodies());
        if each == 0 {
            return Err(Error::lookup(format!("`{}` has no ragdoll", self.graph.name)));
        } else if count.checked_mul(each) != Some(length) {
            let message = format!(
                "{count} instances need {each} bodies each, but the buffer has {length} in all"
            );
            return Err(Error::lookup(message));
        }
        instances.iter().try_for_each(|instance| instance.expect_bodies(each)).map(|()| each)
    }
}
