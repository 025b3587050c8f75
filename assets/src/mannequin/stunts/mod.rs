//! The further clips of `std:mannequin/stunts`, which the complete examples play. They are apart from the mannequin's
//! own so that it stays quick to make.

mod blocking;
mod combat;
mod crossing;
mod falls;
mod gaits;
mod grips;
mod mantles;
mod pairs;
mod postures;
mod strafing;
mod turns;
mod vaults;
mod victims;

use glam::{DVec3, dvec3};

use super::bake::bake_frames;
use super::ease::{Ease, keys};
use super::figure::Figure;
use super::stance::{Arm, Stance, hand};
use crate::{Clip, parallel};

pub fn all(figure: &Figure) -> Vec<Clip> {
    let groups = [
        strafing::all,
        gaits::all,
        postures::all,
        combat::all,
        falls::all,
        turns::all,
        pairs::all,
        vaults::all,
        mantles::all,
    ];
    let made = parallel::map(&groups, parallel::threads_for(groups.len()), |all| all(figure));
    made.into_iter().flatten().collect()
}

/// A clip that lasts until its last key. Times are in frames.
fn keyed(figure: &Figure, name: &str, first: Stance, rest: &[(f64, Stance, Ease)]) -> Clip {
    let frames = rest.last().map_or(1, |key| key.0 as u32);
    bake_frames(figure, name, frames, |frame| keys(frame, first, rest))
}

/// An arm by where its wrist is, and the ways that its fingers and its palm point.
fn reaching(wrist: [f64; 3], fingers: [f64; 3], palm: [f64; 3], curl: f64) -> Arm {
    Arm {
        wrist: wrist.into(),
        elbow: dvec3(0.6, -1.0, -0.3),
        hand: hand(fingers.into(), palm.into()),
        shrug: 2.0,
        reach: 35.0 * wrist[2],
        curl: [curl; 5],
    }
}

impl Stance {
    /// With the pelvis moved to a height and a depth, and the hips, the chest and the head pitched.
    fn bent(self, [y, z]: [f64; 2], [hips, chest, head]: [f64; 3]) -> Self {
        Self {
            pelvis: self.pelvis.with_y(y).with_z(z),
            hips: self.hips.with_x(hips),
            chest: self.chest.with_x(chest),
            head: self.head.with_x(head),
            ..self
        }
    }

    /// With the chest turned further, and the hips by half as much.
    fn twisted(self, yaw: f64) -> Self {
        Self { hips: self.hips + DVec3::Y * yaw / 2.0, chest: self.chest + DVec3::Y * yaw, ..self }
    }

    fn with_arm(mut self, side: usize, arm: Arm) -> Self {
        self.arms[side] = arm;
        self
    }
}
