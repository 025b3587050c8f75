//! After the physics: from the bodies to a pose.

use glam::Quat;
use posec_ir::layout::physical;
use posec_kernels::{Row, Source, Transform};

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
        let weight = self.share(physical::WEIGHT);
        if weight == 1.0 {
            let joints = words_mut(&mut pose[..resources.layout.rows()]);
            joints.copy_from_slice(&self.held[..joints.len()]);
            self.place_joints(pose, frames);
            self.bodies.iter_mut().for_each(|kept| kept.parting = Quat::IDENTITY.into());
            return true;
        }
        words_mut(shown).copy_from_slice(self.held);
        self.place_joints(shown, frames);
        self.blend_turns(pose, shown, weight);
        resources.kernels.layer(&resources.layout, pose, &Source::pose(shown, 1.0), None, weight);
        true
    }

    /// Gives both poses the blend of their bodies' rotations. A joint that is half a turn from its animation goes on round the way that
    /// it set out, where the shortest way would flip from one frame to the next.
    fn blend_turns(&mut self, animated: &mut [Row], shown: &mut [Row], weight: f32) {
        let layout = &self.graph.resources.layout;
        for (kept, &link) in self.bodies.iter_mut().zip(&self.def.body_links) {
            let joint = self.def.links[link].joint;
            let [from, to] = [&*animated, &*shown].map(|pose| layout.get(pose, joint));
            let start = Quat::from_array(from.rotation);
            let turn = start.conjugate() * Quat::from_array(to.rotation);
            let turn = if turn.dot(Quat::from_array(kept.parting)) < 0.0 { -turn } else { turn };
            kept.parting = turn.into();
            let (axis, angle) =
                (turn.xyz().normalize_or_zero(), 2.0 * libm::atan2f(turn.xyz().length(), turn.w));
            let rotation = (start * Quat::from_scaled_axis(axis * angle * weight)).into();
            layout.set(animated, joint, Transform { rotation, ..from });
            layout.set(shown, joint, Transform { rotation, ..to });
        }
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
