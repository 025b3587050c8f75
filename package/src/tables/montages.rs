//! Montages: those that a script declares, and those that stand for their tracks and for the clips that are played in a slot.

use serde::{Deserialize, Serialize};

#[derive(Clone, Serialize, Deserialize)]
pub struct Montage {
    pub name: String,
    pub role: Role,
    pub slot: u32,
    /// In, and out.
    pub fades: [MontageFade; 2],
    pub rate: Amount,
    /// At least one, unless it is a slot's player.
    pub sections: Vec<Section>,
    /// The handles of its tracks in other slots.
    pub tracks: Vec<u32>,
    /// Its roles, if it is an interaction. Then each section is one role's.
    pub cast: Option<super::Cast>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum Role {
    Declared,
    /// It has the sections of the montage with some handle, each with another clip, and is always where that one is.
    Track(u32),
    /// It plays whichever clip it is given. Each slot has two, so that one clip can fade into the next.
    Player,
}

#[derive(Clone, Copy, Debug, Serialize, Deserialize)]
pub struct MontageFade {
    pub seconds: Amount,
    /// One more than an index into the program's easings, or zero for a straight line.
    pub easing: u16,
    pub is_inertial: bool,
    /// Whether some bones go faster than the rest.
    pub has_profile: bool,
}

/// A time or a rate.
#[derive(Clone, Copy, Debug, Serialize, Deserialize)]
pub enum Amount {
    Fixed(f32),
    /// That of the tune with some index. A fade takes it as its montage starts.
    Tuned(u32),
}

#[derive(Clone, Serialize, Deserialize)]
pub struct Section {
    /// The handle of its name, and that of its clip.
    pub name: u32,
    pub clip: u32,
    /// The index of the section that follows.
    pub next: Option<u32>,
}

impl Default for MontageFade {
    fn default() -> Self {
        Self { seconds: Amount::Fixed(0.2), easing: 0, is_inertial: false, has_profile: false }
    }
}

/// The name of the first of a slot's players. That of the second has a 2 after it.
pub fn player_name(slot: &str) -> String {
    format!("{slot}.clip")
}
