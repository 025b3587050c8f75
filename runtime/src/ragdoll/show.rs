//! After the physics: from the bodies to a pose.

use posec_ir::layout::physical;
use posec_kernels::{Row, Source};

use super::frames::{Frame, Frames};
use super::{Doll, Stage, words_mut};
use crate::def::ragdoll::Mover;
use crate::recipe::read_root;

impl Doll<'_> {
    /// Makes the animated pose the ragdoll's, by its weight. If that pose was evaluated before the physics, `pose` need not hold it.
    /// `spare` are the ragdoll's own rows. False if there has been no physics to show.
    pub fn show(&mut self, pose: &mut [Row], spare: &mut [Row]) -> bool {
        let resources = &self.graph.resources;
        match self.stage() {
            // A later node has taken the ragdoll over.
            Stage::Before => return true,
            Stage::After => words_mut(pose).copy_from_slice(self.animated),
            Stage::None => {}
        }
        if self.lasting.age == 0.0 || *self.is_held == 0 {
            return false;
        }
        let (shown, frames) = spare.split_at_mut(pose.len());
        words_mut(shown).copy_from_slice(self.held);
        self.place_joints(shown, frames);
        let weight = self.share(physical::WEIGHT);
        resources.kernels.layer(&resources.layout, pose, &Source::pose(shown, 1.0), None, weight);
        true
    }

    fn place_joints(&self, pose: &mut [Row], rows: &mut [Row]) {
        let (def, layout) = (self.def, &*self.graph.resources.layout);
        let (root, (own, others)) =
            (Frame::from(read_root(self.logic)), rows.split_at_mut(def.links.len()));
        let ridden = if def.ragdoll.riders.is_empty() { &[] } else { &def.links[..] };
        let (mut frames, held) =
            (Frames::new(own), Frames::of_pose(others, ridden, (layout, pose), root));
        for (index, link) in def.links.iter().enumerate() {
            let (above, animated) =
                (frames.above(link, root), Frame::from(layout.get(pose, link.joint)));
            let (body, place) = match link.mover {
                Mover::Turns(body) | Mover::Places(body) if self.is_simulated(body) => {
                    (body, Frame::of_body(&self.bodies[body].state))
                }
                Mover::Carries(body) if self.is_simulated(body) => {
                    let (from, own) = (held.get(def.body_links[body]), held.get(index));
                    let back = from.rotation.conjugate();
                    let offset = Frame {
                        position: back * (own.position - from.position),
                        rotation: back * own.rotation,
                        ..own
                    };
                    (body, Frame::of_body(&self.bodies[body].state).then(offset))
                }
                _ => {
                    frames.set(index, above.then(animated));
                    continue;
                }
            };
            let mut local = Frame {
                rotation: (above.rotation.conjugate() * place.rotation).normalize(),
                ..animated
            };
            if link.mover != Mover::Turns(body) {
                local.position = Some(above.local(place.position))
                    .filter(|it| it.is_finite())
                    .unwrap_or(local.position);
            }
            frames.set(index, above.then(local));
            let freedom = self.bodies[body].freedom;
            if freedom < 1.0 {
                let share = freedom * freedom * (3.0 - 2.0 * freedom);
                local.position = animated.position.lerp(local.position, share);
                local.rotation = animated.rotation.lerp(local.rotation, share);
            }
            if local.rotation.is_finite() {
                layout.set(pose, link.joint, local.into());
            }
        }
    }
}
