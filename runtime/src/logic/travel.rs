//! A pose's root motion: each clip's travel in its own frame, blended slice by slice, and smoothed over a jump.

use bytemuck::{Pod, Zeroable};
use posec_ir::layout::record;
use posec_kernels::Transform;
use posec_package::Stride;

use super::Update;
use super::montage::Track;
use super::slices::{MomentWeigher, Slice, Timeline};
use super::weigh::Weighed;
use crate::recipe::{Note, Record};

/// In radians. A slice in which a clip turns further than this is too long to blend along arcs.
const WIDEST_TURN: f64 = 3.2;
/// A jump in a pose with less of the root motion than this is not hidden.
const LEAST_SHARE: f32 = 1e-3;
/// The root's velocity is measured over this many seconds at most, whatever the step, and over more than the next.
const VELOCITY_SECONDS: f32 = 1e-4;
const SHORTEST_MEASURE: f64 = 1e-5;

pub fn transform(Stride { position, yaw }: Stride) -> Transform {
    let (sin, cos) = if yaw == 0.0 { (0.0, 1.0) } else { libm::sincos(yaw / 2.0) };
    Transform {
        position: position.map(|x| x as f32),
        rotation: [0.0, sin as f32, 0.0, cos as f32],
        ..Transform::IDENTITY
    }
}

pub fn stride(parts: [f32; 4]) -> Stride {
    let [x, y, z, yaw] = parts.map(f64::from);
    Stride { position: [x, y, z], yaw }
}

pub fn parts(Stride { position: [x, y, z], yaw }: Stride) -> [f64; 4] {
    [x, y, z, yaw]
}

/// The weighted sum of the moves in a slice.
#[derive(Default)]
pub struct Moves {
    /// Straightened: the clips', and those that the script has set, with their weight.
    clips: Stride,
    scripted: Stride,
    scripted_weight: f64,
    /// The plain sum, and whether it must be used.
    chords: Stride,
    is_wide: bool,
}

impl Moves {
    pub fn of(slice: &Slice) -> Self {
        let (recipe, mut sum) = (slice.update.recipe, Self::default());
        for &Weighed { at, share } in slice.records.iter().filter(|it| it.share.travel > 0.0) {
            let (weight, mut own) = (f64::from(share.travel), Stride::default());
            if recipe.is_leaf(at) {
                slice.spans(at, |span| own = own.then(span.travel()));
                sum.is_wide |= own.yaw.abs() > WIDEST_TURN;
                sum.clips = sum.clips.plus(own.straightened(), weight);
            } else if let Record::Note { note: Note::Motion { parts, step, adds }, .. } =
                recipe.record(at)
            {
                let ([start, end], step) = (slice.during.map(f64::from), f64::from(step));
                let part = if step > 0.0 { (start.min(step) - end).max(0.0) / step } else { 1.0 };
                let arc = Stride::default().plus(stride(parts).straightened(), part);
                own = arc.curved();
                if adds {
                    sum.clips = sum.clips.plus(arc, weight);
                } else {
                    sum.scripted = sum.scripted.plus(arc, weight);
                    sum.scripted_weight += weight;
                }
            }
            sum.chords = sum.chords.plus(own, weight);
        }
        sum
    }

    pub fn total(&self) -> Stride {
        if self.is_wide { self.chords } else { self.clips.plus(self.scripted, 1.0).curved() }
    }
}

/// Carries the root's velocity over a jump, and fades from that to the clips' own as an inertializer does the pose.
#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C)]
pub struct RootInertia {
    /// A straightened move for each second: of late, and just before the last jump.
    velocity: [f32; 4],
    before_jump: [f32; 4],
    /// The seconds since that jump, and those in which it is hidden.
    gone: f32,
    lasts: f32,
    /// 1 once there has been an update to take a velocity from.
    has_moved: f32,
}

impl Update<'_> {
    /// Visits the moment and the seconds of each jump that a record tells of, but for plain cuts.
    fn jumps(self, at: u32, mut visit: impl FnMut(f32, f32)) {
        let mut hidden = |moment: f32, seconds: f32| {
            if moment >= 0.0 && seconds > record::CUT && seconds.is_finite() {
                visit(moment, seconds);
            }
        };
        if let Some(stages) = self.stages(at) {
            stages.all.iter().for_each(|stage| hidden(stage.moment, stage.jump));
        } else if let Some(track) = Track::of_sample(self.graph, at) {
            track.jumps(self.recipe.0).for_each(|(moment, seconds)| hidden(moment, seconds));
        } else if let Record::Note { note: Note::Jump { seconds, moment, .. }, .. } =
            self.recipe.record(at)
        {
            hidden(moment, seconds);
        }
    }
}

impl RootInertia {
    pub const WORDS: usize = size_of::<Self>() / 4;

    pub fn at(logic: &mut [u32], at: u32) -> &mut Self {
        bytemuck::from_bytes_mut(bytemuck::cast_slice_mut(&mut logic[at as usize..][..Self::WORDS]))
    }

    /// Asks for the slices that it needs, given all the records of an update.
    pub fn plan(&self, update: Update, records: &[Weighed], timeline: &mut Timeline) {
        timeline.cut(VELOCITY_SECONDS);
        let mut blend = |moment: f32, seconds: f32, lasts: f32| {
            [moment + VELOCITY_SECONDS, moment, moment - seconds]
                .into_iter()
                .for_each(|it| timeline.cut(it));
            timeline.refine_blend([moment, moment - seconds], lasts);
        };
        if self.gone < self.lasts {
            blend(update.step, self.lasts - self.gone, self.lasts);
        }
        for record in records {
            update.jumps(record.at, |moment, seconds| blend(moment, seconds, seconds));
        }
    }

    /// Goes through a slice, and changes its clips' moves by what is left of the last jump.
    pub fn smooth(&mut self, slice: &Slice, weigher: &mut MomentWeigher, moves: &mut Moves) {
        let [start, end] = slice.during;
        let longest_jump = |records: &[Weighed], least: f32| {
            let mut longest = 0f32;
            for record in records.iter().filter(|it| it.share.travel >= least) {
                slice.update.jumps(record.at, |moment, seconds| {
                    longest = if moment == start { longest.max(seconds) } else { longest };
                });
            }
            longest
        };
        let may_jump = longest_jump(slice.records, 0.0) > 0.0;
        let jump = if may_jump {
            longest_jump(weigher.records_at(slice, start), LEAST_SHARE)
        } else {
            0.0
        };
        if jump > 0.0 && self.has_moved != 0.0 {
            (self.before_jump, self.gone, self.lasts) = (self.velocity, 0.0, jump);
        }
        let seconds = f64::from(start) - f64::from(end);
        if self.gone < self.lasts {
            let progress =
                ((f64::from(self.gone) + seconds / 2.0) / f64::from(self.lasts)).min(1.0);
            let own = progress * progress * (3.0 - 2.0 * progress);
            let carried = (1.0 - own) * (1.0 - moves.scripted_weight).max(0.0) * seconds;
            moves.clips =
                Stride::default().plus(moves.clips, own).plus(stride(self.before_jump), carried);
            self.gone += seconds as f32;
        }
        let now = parts(moves.clips.plus(moves.scripted, 1.0)).map(|part| (part / seconds) as f32);
        if !moves.is_wide && seconds > SHORTEST_MEASURE && now.iter().all(|part| part.is_finite()) {
            self.velocity = now;
            self.has_moved = 1.0;
        }
    }
}
