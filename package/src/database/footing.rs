//! How far a jump from one frame to another would drag the feet that both have on the ground.

use super::Database;

/// In seconds after a jump: the instants of its fade at which the two clips are compared.
const INSTANTS: [f32; 3] = [0.06, 0.125, 0.19];
/// In metres. A bone that is this far above the lowest is in the air, or is a hand.
const LIFTED: f32 = 0.15;
/// A foot is not planted at all if it goes this many metres a second, and this share of the hips' speed.
const SWINGING: [f32; 2] = [0.6, 0.6];
/// In metres a second. Between these speeds of the hips, a stance becomes too brief for a fade to drag it.
const RUNNING: [f32; 2] = [1.2, 2.2];
/// In metres a second. Hips that go this fast are not standing at all.
const MOVING: f32 = 0.5;

/// A frame's features, between two of the database's.
struct Stance<'a> {
    database: &'a Database,
    rows: [&'a [f32]; 2],
    share: f32,
}

impl<'a> Stance<'a> {
    fn new(database: &'a Database, clip: u32, time: f32) -> Option<Self> {
        let entry = database.clips.get(&clip)?;
        let laps = time / entry.duration;
        let along = if entry.loops { laps.fract() } else { laps.min(1.0) } * entry.steps as f32;
        let row = |frame: f32| Some(database.frame(clip, entry.time(frame as u32))?.0);
        Some(Self { database, rows: [row(along)?, row(along + 1.0)?], share: along.fract() })
    }

    /// The vector of some bone, in a group of features.
    fn vector(&self, first: usize, bone: usize) -> [f32; 3] {
        [0, 1, 2].map(|axis| {
            let [before, after] = self.rows.map(|row| row[first + 3 * bone + axis]);
            before + (after - before) * self.share
        })
    }

    /// From 0 for a bone that is moving or lifted, to 1 for one that is still on the ground.
    fn planted(&self, bone: usize) -> f32 {
        let bones = self.database.joints.len();
        let lowest = (0..bones).map(|it| self.vector(0, it)[1]).fold(f32::MAX, f32::min);
        let lift = (self.vector(0, bone)[1] - lowest) / LIFTED;
        let swing = self.speed(bone) / (SWINGING[0] + SWINGING[1] * self.speed(bones));
        (2.0 - 2.0 * lift.max(swing)).clamp(0.0, 1.0)
    }

    /// The same, but less in a stance that is too brief for a fade to drag it.
    fn stands(&self, bone: usize) -> f32 {
        let hips = self.speed(self.database.joints.len());
        self.planted(bone).min((RUNNING[1] - hips) / (RUNNING[1] - RUNNING[0])).max(0.0)
    }

    /// Along the ground. The hips come after the last bone.
    fn speed(&self, bone: usize) -> f32 {
        let [x, _, z] = self.vector(self.database.groups()[2].range.start, bone);
        (x * x + z * z).sqrt()
    }
}

/// A foot that only one of two clips plants counts for a third.
fn shared(old: f32, new: f32) -> f32 {
    (old + new - 0.5).clamp(0.0, 1.5) / 1.5
}

impl Database {
    /// How badly a jump suits the feet: the sum of their squared distances, as scaled features, between the two clips
    /// while either plants them. It is nothing from a standstill, which has no better moment to wait for.
    pub fn misstep(&self, from: (u32, f32), to: (u32, f32)) -> Option<f32> {
        let mut sum = 0.0;
        for instant in INSTANTS {
            let [old, new] = [from, to].map(|(clip, time)| Stance::new(self, clip, time + instant));
            let (old, new) = (old?, new?);
            for bone in 0..self.joints.len() {
                let weight = shared(old.planted(bone), new.planted(bone));
                let (old, new) = (old.vector(0, bone), new.vector(0, bone));
                let [x, z] = [0, 2].map(|at| (new[at] - old[at]) * self.scales[3 * bone + at]);
                sum += weight * (x * x + z * z);
            }
        }
        let hips = Stance::new(self, from.0, from.1)?.speed(self.joints.len());
        Some(sum * (hips / MOVING).min(1.0))
    }

    /// Along X and Z in the character's frame, from a time in one clip to a time in another.
    pub fn drag(&self, from: (u32, f32), to: (u32, f32)) -> Option<[f32; 2]> {
        let mut drag = [0.0; 2];
        for instant in INSTANTS {
            let [old, new] = [from, to].map(|(clip, time)| Stance::new(self, clip, time + instant));
            let (old, new, mut sum, mut total) = (old?, new?, [0.0; 2], 0.0);
            for bone in 0..self.joints.len() {
                let weight = shared(old.stands(bone), new.stands(bone));
                let (old, new) = (old.vector(0, bone), new.vector(0, bone));
                sum = [sum[0] + (new[0] - old[0]) * weight, sum[1] + (new[2] - old[2]) * weight];
                total += weight;
            }
            drag =
                [0, 1].map(|axis| drag[axis] + sum[axis] / total.max(1.0) / INSTANTS.len() as f32);
        }
        Some(drag)
    }
}
