//! Finds how far each role is from where it should be at the next meeting, and tells its graph.
//!
//! The roles are laid out as their places say, and then moved until their contacts meet, so bodies of any size fit together. That
//! layout goes where it asks the least of those with the smallest shares.

use glam::{DQuat, DVec3, Vec3};
use posec_ir::layout::alignment as input;
use posec_package::Stride;
use posec_package::tables::{MOST_ROLES, Meeting};
use posec_package::travel::{turned, wrapped};

use super::{Partner, Scene};
use crate::logic::montage::Clock;
use crate::recipe::set_floats;

/// A meeting that is nearer than so many seconds has been had.
const SLIVER: f64 = 1e-4;

/// One role at a meeting.
#[derive(Clone, Copy, Default)]
struct Standing {
    /// Where it will be in the world if it is left alone, and where it belongs in the layout.
    heading_for: Stride,
    laid_out: Stride,
    /// How much the layout yields to it. It is zero for one that has finished.
    weight: f64,
    scale: f64,
}

impl Scene<'_, '_> {
    pub(super) fn align(&mut self, clock: Clock, is_playing: [bool; MOST_ROLES]) {
        let meetings = &self.cast.meetings;
        let next = meetings.partition_point(|it| f64::from(it.time) < clock.time + SLIVER);
        let Some(meeting) = meetings.get(next).filter(|_| !clock.is_paused && clock.rate > 0.0)
        else {
            return;
        };
        let mut roles = [Standing::default(); MOST_ROLES];
        let roles = &mut roles[..self.partners.len()];
        for (role, standing) in roles.iter_mut().enumerate() {
            if is_playing[role] || self.cast.parts[role].section.is_none() {
                *standing = self.standing(role, clock.time, meeting.time.into());
            }
        }
        self.close_contacts(meeting, roles);

        let total: f64 = roles.iter().map(|it| it.weight).sum();
        let turn_of = |it: &Standing| it.heading_for.yaw - it.laid_out.yaw;
        let firmest =
            roles.iter().max_by(|a, b| a.weight.total_cmp(&b.weight)).map_or(0.0, turn_of);
        let yaw = firmest
            + roles.iter().map(|it| wrapped(turn_of(it) - firmest) * it.weight).sum::<f64>()
                / total;
        let origin_of = |it: &Standing| it.heading_for.offset() - turned(it.laid_out.offset(), yaw);
        let origin = roles.iter().map(|it| origin_of(it) * it.weight).sum::<DVec3>() / total;

        let start = next.checked_sub(1).map_or(0.0, |last| meetings[last].time);
        let seconds = [clock.time - f64::from(start), f64::from(meeting.time) - clock.time];
        let [gone, left] = seconds.map(|it| (it.max(0.0) / f64::from(clock.rate)) as f32);
        for (partner, standing) in
            self.partners.iter_mut().zip(&*roles).filter(|it| it.1.weight > 0.0)
        {
            let Partner::Character(character) = partner else { continue };
            let shift = (origin - origin_of(standing)).with_y(0.0).as_vec3();
            let turn = wrapped(yaw - turn_of(standing)) as f32;
            let is_sound = shift.is_finite() && (turn + gone + left).is_finite();
            if let Some(own) = character.graph.interacting.as_ref().filter(|_| is_sound) {
                let words = &mut character.words[own.alignment as usize..];
                words[input::NUMBER as usize] = words[input::NUMBER as usize].wrapping_add(1);
                set_floats(words, input::SHIFT, &shift.to_array());
                set_floats(words, input::TURN, &[turn, gone, left]);
            }
        }
    }

    fn standing(&self, role: usize, now: f64, then: f64) -> Standing {
        let (part, root) = (&self.cast.parts[role], self.partners[role].root());
        let ahead = DQuat::from_array(root.rotation.map(f64::from)) * DVec3::Z;
        let place = Stride::new(Vec3::from(root.position).into(), libm::atan2(ahead.x, ahead.z));
        let (scale, clip) = (f64::from(root.scale[1]), self.clip(role).filter(|clip| clip.sends));
        let travel = |from: f64| {
            let travel = clip.and_then(|clip| clip.travel.as_ref());
            let way = travel.map(|it| it.between(from, then, false)).unwrap_or_default();
            Stride::new(way.offset() * scale, way.yaw)
        };
        Standing {
            heading_for: place.then(travel(now)),
            laid_out: Stride::new(Vec3::from(part.at).into(), part.facing.into()).then(travel(0.0)),
            weight: 1.0 / f64::from(part.share).max(1e-9),
            scale,
        }
    }

    /// Moves each role in the layout by the mean gap in its contacts with the roles before it.
    fn close_contacts(&self, meeting: &Meeting, roles: &mut [Standing]) {
        for role in 1..roles.len() {
            let (mut sum, mut count) = (DVec3::ZERO, 0);
            for &(contact, marks) in &meeting.touching {
                let grips = &self.cast.contacts[contact as usize].grips;
                let owners = [0, 1].map(|end| grips[end].role as usize);
                if owners[0].max(owners[1]) != role
                    || owners.iter().any(|&it| roles[it].weight == 0.0)
                {
                    continue;
                }
                let [hand, held] = [0, 1].map(|end| {
                    let Standing { laid_out, scale, .. } = roles[owners[end]];
                    let mark =
                        self.clip(owners[end]).and_then(|clip| clip.marks.get(marks[end] as usize));
                    let point = DVec3::from(Vec3::from(*mark.unwrap_or(&grips[end].offset)));
                    laid_out.offset() + turned(point * scale, laid_out.yaw)
                });
                (sum, count) =
                    (sum + if owners[0] == role { held - hand } else { hand - held }, count + 1);
            }
            let Stride { position, yaw } = roles[role].laid_out;
            roles[role].laid_out =
                Stride::new(DVec3::from(position) + sum / f64::from(count.max(1)), yaw);
        }
    }
}
