//! What makes a montage an interaction: its roles, their contacts, and the times at which they are to be in place.

use serde::{Deserialize, Serialize};

pub const MOST_ROLES: usize = 8;
pub const MOST_CONTACTS: usize = 16;

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Cast {
    pub parts: Vec<Part>,
    pub contacts: Vec<Contact>,
    /// In order of time.
    pub meetings: Vec<Meeting>,
}

/// One role.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Part {
    pub name: String,
    /// The index of the section that it plays. A door or a ledge has none.
    pub section: Option<u32>,
    /// Where its root starts in the scene, and its turn about Y.
    pub at: [f32; 3],
    pub facing: f32,
    /// How much of a misalignment it makes up, beside the others' shares.
    pub share: f32,
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Contact {
    /// The hand, and what it is held on.
    pub grips: [Grip; 2],
    pub times: [f32; 2],
}

/// A point on one role.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Grip {
    pub role: u32,
    /// A bone or a socket, unless the role has no skeleton.
    pub point: Option<String>,
    /// From that, in its own space, in metres.
    pub offset: [f32; 3],
}

/// A time by which the roles are to be in their places.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Meeting {
    pub time: f32,
    /// The index of each contact that holds then. For each of its grips follows an index into the [marks](super::ClipTable::marks) of that role's clip.
    pub touching: Vec<(u32, [u32; 2])>,
}

/// Where a graph that can play a role is told what to do.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Interacting {
    /// Where its [alignment](posec_ir::layout::alignment) input lies in the logic block.
    pub alignment: u32,
    /// The bones and sockets that it can hold on another role, with their offsets.
    pub hands: Vec<(String, [f32; 3])>,
    /// Where their [goals](posec_ir::layout::contact) start in the cosmetic block.
    pub goals: u32,
}

impl Cast {
    /// Whether it fits a montage of so many sections.
    pub fn is_sound(&self, sections: usize) -> bool {
        let is_finite = |numbers: &[f32]| numbers.iter().all(|it| it.is_finite());
        let has_part = |part: &Part| {
            part.section.is_none_or(|section| (section as usize) < sections)
                && is_finite(&part.at)
                && part.facing.is_finite()
                && (0.0..=1.0).contains(&part.share)
        };
        let has_grip =
            |grip: &Grip| (grip.role as usize) < self.parts.len() && is_finite(&grip.offset);
        let has_meeting = |it: &Meeting| {
            it.time.is_finite()
                && it.touching.iter().all(|it| (it.0 as usize) < self.contacts.len())
        };
        self.parts.len() <= MOST_ROLES
            && self.contacts.len() <= MOST_CONTACTS
            && self.parts.iter().all(has_part)
            && self.contacts.iter().all(|it| it.grips.iter().all(has_grip) && is_finite(&it.times))
            && self.meetings.iter().all(has_meeting)
    }
}
