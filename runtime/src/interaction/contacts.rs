//! Finds where each contact's hand is to go, from the pose of the role that it holds.

use std::any::Any;

use glam::{Mat4, Vec3};
use posec_ir::layout::contact as goal;
use posec_kernels::JointId;
use posec_package::tables::{Contact, Grip, MOST_CONTACTS};

use super::{Partner, Scene};
use crate::Instance;
use crate::evaluate::Workspace;
use crate::instance::attachments::socket::Socket;
use crate::instance::pose_input::{in_model, matrix};
use crate::recipe::set_floats;

/// The seconds in which a hand goes to its contact before that starts, and leaves it after.
const EASE: f32 = 0.25;
/// How many times the goals are found, if a role that is held reaches too. Reaching moves its body.
const PASSES: usize = 4;

/// From 0 to 1.
fn weight(Contact { times: [start, end], .. }: &Contact, time: f32) -> f32 {
    let near = 1.0 - ((start - time).max(time - end) / EASE).clamp(0.0, 1.0);
    near * near * (3.0 - 2.0 * near)
}

impl Scene<'_, '_> {
    pub(super) fn hold_contacts(&mut self, context: &dyn Any) {
        let (clocks, cast) = (self.clocks(), self.cast);
        let is_in = |role: u32| {
            clocks[role as usize].is_some() || cast.parts[role as usize].section.is_none()
        };
        let Some(clock) = clocks.into_iter().flatten().next() else { return };
        if self.partners.iter().filter_map(Partner::character).any(|it| it.graph.server) {
            return;
        }
        // A hand that has lost its partner keeps its last goal, and lets that go as its montage fades.
        let is_whole = |contact: &&Contact| contact.grips.iter().all(|grip| is_in(grip.role));
        let contacts = cast.contacts.iter().filter(is_whole);
        let active = contacts.clone().filter(|it| weight(it, clock.time as f32) > 0.0);
        let reaches = |role: u32| active.clone().any(|it| it.grips[0].role == role);
        let passes = if active.clone().any(|it| reaches(it.grips[1].role)) { PASSES } else { 1 };

        for contact in contacts.filter(|it| weight(it, clock.time as f32) == 0.0) {
            self.set_goal(&contact.grips[0], Vec3::ZERO, 0.0);
        }
        for _ in 0..passes {
            for role in 0..self.partners.len() {
                let held = active.clone().filter(|it| it.grips[1].role as usize == role);
                let points = self.points(role, held.clone().map(|it| &it.grips[1]), context);
                for contact in held.clone() {
                    // A hand that goes from one contact to another is shared between them.
                    let same =
                        held.clone().zip(points).filter(|it| it.0.grips[0] == contact.grips[0]);
                    let weighed =
                        same.map(|(it, point)| point.extend(1.0) * weight(it, clock.time as f32));
                    let sum = weighed.sum::<glam::Vec4>();
                    self.set_goal(&contact.grips[0], sum.truncate() / sum.w, sum.w.min(1.0));
                }
            }
        }
    }

    /// Where some grips of one role are in the world.
    fn points<'g>(
        &mut self,
        role: usize,
        grips: impl Iterator<Item = &'g Grip> + Clone,
        context: &dyn Any,
    ) -> [Vec3; MOST_CONTACTS] {
        let (mut points, root) = ([Vec3::ZERO; MOST_CONTACTS], matrix(self.partners[role].root()));
        let mut place = |locate: &dyn Fn(&str) -> Mat4| {
            for (point, grip) in points.iter_mut().zip(grips.clone()) {
                let socket = grip.point.as_deref().map_or(Mat4::IDENTITY, locate);
                *point = (root * socket).transform_point3(grip.offset.into());
            }
        };
        match &mut self.partners[role] {
            _ if grips.clone().next().is_none() => {}
            Partner::Place(_) => place(&|_| Mat4::IDENTITY),
            Partner::Character(character) => {
                Workspace::with(character.graph.needs(), |workspace| {
                    let start = character.start_evaluate(context, workspace, 0, |_| false);
                    let (graph, pose) = (&character.graph, &workspace.poses[start..]);
                    place(&|name| {
                        let Some(Socket { joint, offset }) = Socket::find(graph, name) else {
                            return Mat4::IDENTITY;
                        };
                        let local = |joint| graph.resources.layout.get(pose, joint);
                        in_model(&graph.skeleton.parents, joint.map(|it| JointId(it as u16)), local)
                            * offset
                    });
                })
            }
        }
        points
    }

    /// `point` is in the world.
    fn set_goal(&mut self, hand: &Grip, point: Vec3, weight: f32) {
        let Partner::Character(character) = &mut self.partners[hand.role as usize] else { return };
        let point = matrix(character.root()).inverse().transform_point3(point);
        let Instance { graph, words, .. } = &mut **character;
        let Some(own) = graph.interacting.as_ref().filter(|_| point.is_finite()) else { return };
        let is_it =
            |it: &(String, [f32; 3])| hand.point.as_ref() == Some(&it.0) && hand.offset == it.1;
        if let Some(index) = own.hands.iter().position(is_it) {
            let words =
                &mut words[graph.logic_words + own.goals as usize + index * goal::WORDS as usize..];
            set_floats(words, goal::GOAL, &point.to_array());
            set_floats(words, goal::WEIGHT, &[weight]);
        }
    }
}
