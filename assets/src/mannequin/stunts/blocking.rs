//! Clips that are blocked out as tables of keys, with a spline through each column.
//!
//! A row begins with its frame. Lengths are in centimetres and angles in degrees, in the space that the clip starts in,
//! so a foot with the same place in two rows is planted between them.

use glam::{DVec3, dvec3};

use super::super::clips::idle;
use super::super::ease::{Mix, keys, smooth, spline};
use super::super::figure::{Figure, LEFT, OUTWARD, RIGHT};
use super::super::leg::INSTANT;
use super::super::stance::{Arm, Foot, Stance};

pub const CM: f64 = 0.01;

/// The keys between a clip's first frame and its last.
#[derive(Clone, Copy)]
pub struct Blocking<'a> {
    pub frames: i32,
    /// Y and Z.
    pub root: &'a [[i32; 3]],
    /// The pelvis's Y and Z, and the pitch of the hips, the chest and the head.
    pub trunk: &'a [[i32; 6]],
    /// The pelvis's X, the yaw and roll of the hips, and those of the chest.
    pub twist: &'a [[i32; 6]],
    /// How far outward of where it stands a foot is, its Y and Z, and its pitch.
    pub feet: [&'a [[i32; 5]]; 2],
    /// Swing, spread and bend; see [`Arm::hanging`].
    pub arms: [&'a [[i32; 4]]; 2],
}

/// What a clip comes from or leads to, by the frames since the two met.
pub type Neighbour<'a> = &'a dyn Fn(f64) -> Stance;

impl Blocking<'_> {
    /// It leaves `from` and joins `to` at their own speeds. Outside its frames it is one of those.
    pub fn stance(&self, figure: &Figure, [from, to]: [Neighbour; 2], frame: f64) -> Stance {
        let length = f64::from(self.frames);
        if frame <= 0.0 || frame >= length {
            return if frame <= 0.0 { from(frame) } else { to(frame - length) };
        }
        let ends = [from(0.0), from(INSTANT), to(-INSTANT), to(0.0)];
        let curve = Curves { ends: &ends, frame, length };
        let rest = figure.at(figure.pelvis);
        let pelvis = |stance: &Stance| (stance.root + rest + stance.pelvis) / CM;

        let root = [1, 2].map(|i| CM * curve.column(self.root, i, |end| end.root[i] / CM));
        let root = dvec3(0.0, root[0], root[1]);
        let [y, z] = [1, 2].map(|i| curve.column(self.trunk, i, |end| pelvis(end)[i]));
        let x = curve.column(self.twist, 1, |end| pelvis(end).x);
        let angles = |part: fn(&Stance) -> DVec3, pitch: usize, yaw: usize| {
            dvec3(
                curve.column(self.trunk, pitch, |end| part(end).x),
                curve.column(self.twist, yaw, |end| part(end).y),
                curve.column(self.twist, yaw + 1, |end| part(end).z),
            )
        };
        let chest = angles(|end| end.chest, 4, 4);
        // The head turns and tilts a third as far as the chest.
        let steadied = |stance: &Stance| stance.head - stance.chest / 3.0;
        let head = steadied(&ends[0]).mix(steadied(&ends[3]), smooth(frame / length)) + chest / 3.0;
        Stance {
            root,
            heading: 0.0,
            pelvis: dvec3(x, y, z) * CM - root - rest,
            hips: angles(|end| end.hips, 3, 2),
            chest,
            head: head.with_x(curve.column(self.trunk, 5, |end| end.head.x)),
            arms: [LEFT, RIGHT].map(|side| self.arm(figure, [from, to], side, frame)),
            feet: [LEFT, RIGHT].map(|side| self.foot(figure, &curve, side)),
        }
    }

    fn foot(&self, figure: &Figure, curve: &Curves, side: usize) -> Foot {
        let (rows, out) = (self.feet[side], OUTWARD[side]);
        let home = Stance::standing(&figure.body).feet[side].at.x;
        let x = curve.column(rows, 1, |end| (end.feet[side].at.x - home) * out / CM);
        let [y, z] = [1, 2].map(|i| curve.column(rows, i + 1, |end| end.feet[side].at[i] / CM));
        let flexed = rows.iter().map(|row| (f64::from(row[0]), 1.0));
        let [first, last] = [0, 3].map(|end| curve.ends[end].feet[side]);
        let mixed = first.mix(last, smooth(curve.frame / curve.length));
        Foot {
            // A foot that goes well to one side turns that way, and its knee with it.
            yaw: mixed.yaw
                + out * 56.0_f64.copysign(x) * smooth(((x.abs() - 7.0) / 36.0).clamp(0.0, 1.0)),
            at: dvec3(home + out * x * CM, y * CM, z * CM),
            pitch: curve.column(rows, 4, |end| end.feet[side].pitch),
            flex: curve.through(flexed.collect(), |end| end.feet[side].flex),
            ..mixed
        }
    }

    /// It blends out of one neighbour's arm until its first key, and into the other's after its last.
    fn arm(&self, figure: &Figure, [from, to]: [Neighbour; 2], side: usize, frame: f64) -> Arm {
        let (rows, length) = (self.arms[side], f64::from(self.frames));
        let [first, last] = [rows[0], rows[rows.len() - 1]].map(|row| f64::from(row[0]));
        let [swing, spread, bend] = [1, 2, 3].map(|i| {
            let keys: Vec<_> = rows.iter().map(|row| (row[0].into(), row[i].into())).collect();
            through(&keys, [0.0; 2], frame.clamp(first, last))
        });
        let own = Arm::hanging(&figure.body, swing, spread, bend);
        if frame < first {
            from(frame).arms[side].mix(own, smooth(frame / first))
        } else if frame > last {
            let share = keys(frame, 0.0, &[(last, 0.0, smooth), (length, 1.0, smooth)]);
            own.mix(to(frame - length).arms[side], share)
        } else {
            own
        }
    }
}

/// One frame of a clip, whose splines end on its neighbours.
struct Curves<'a> {
    /// The first frame, an instant later, an instant before the last frame, and the last.
    ends: &'a [Stance; 4],
    frame: f64,
    length: f64,
}

impl Curves<'_> {
    /// A key that is an end's value, rounded, stands for that value exactly.
    fn column<const N: usize>(
        &self,
        rows: &[[i32; N]],
        column: usize,
        of: impl Fn(&Stance) -> f64,
    ) -> f64 {
        let ends = [of(&self.ends[0]), of(&self.ends[3])];
        let exact = |key: f64| ends.into_iter().find(|end| end.round() == key).unwrap_or(key);
        self.through(
            rows.iter().map(|row| (row[0].into(), exact(row[column].into()))).collect(),
            of,
        )
    }

    fn through(&self, mut keys: Vec<(f64, f64)>, of: impl Fn(&Stance) -> f64) -> f64 {
        let [first, second, last_but_one, last] = self.ends.each_ref().map(of);
        keys.insert(0, (0.0, first));
        keys.push((self.length, last));
        through(&keys, [second - first, last - last_but_one].map(|step| step / INSTANT), self.frame)
    }
}

/// A spline that never overshoots a key, with these `slopes` at its two ends.
fn through(keys: &[(f64, f64)], slopes: [f64; 2], frame: f64) -> f64 {
    if let [(_, only)] = keys {
        return *only;
    }
    let span = |i: usize| keys[i + 1].0 - keys[i].0;
    let slope = |i: usize| {
        if i == 0 || i == keys.len() - 1 {
            return slopes[i.min(1)];
        }
        let [before, after] = [i - 1, i].map(|i| (keys[i + 1].1 - keys[i].1) / span(i));
        let most = if before * after > 0.0 { 2.5 * before.abs().min(after.abs()) } else { 0.0 };
        before.mix(after, span(i - 1) / (span(i - 1) + span(i))).clamp(-most, most)
    };
    let i = keys[1..keys.len() - 1].partition_point(|key| key.0 <= frame);
    let [from, to] = [i, i + 1].map(|key| (keys[key].1, slope(key) * span(i)));
    spline((frame - keys[i].0) / span(i), from, to)
}

impl Stance {
    /// Carried somewhere else, feet and all. The place is in centimetres.
    pub fn placed(self, [y, z]: [i32; 2]) -> Self {
        self.carried(dvec3(0.0, y.into(), z.into()) * CM)
    }

    pub fn carried(self, by: DVec3) -> Self {
        Self { root: self.root + by, feet: self.feet.map(|foot| foot.moved(by)), ..self }
    }
}

/// The idle's first frame.
pub fn standing(figure: &Figure) -> Stance {
    idle(&figure.body, 0.0)
}
