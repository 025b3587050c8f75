//! Works out a crowd's shared poses, straight from its clips.

use super::stage::{Shown, Stage};
use crate::Pose;
use crate::code::Code;
use crate::evaluate::Ingredient;
use crate::workspace::{Needs, Workspace};

pub fn cook(code: &Code, stage: &Stage, poses: &mut [impl Pose]) {
    let kitchen = &code.kitchen;
    let (kernels, layout) = (kitchen.kernels, &*kitchen.layout);
    let sample = |play: usize| {
        let play = &stage.plays[play];
        kitchen.clip(play.clip).map_or(Ingredient::Rest, |clip| {
            Ingredient::Sample(clip, play.time.min(play.duration) as f32)
        })
    };
    Workspace::with(
        Needs { rows: 2 * kitchen.stride, ..code.needs },
        |Workspace { poses: rows, spare, .. }| {
            let (out, delta) = rows[..2 * kitchen.stride].split_at_mut(kitchen.stride);
            for (&Shown { source, additive }, pose) in stage.shown.iter().zip(&mut *poses) {
                let blend = source.checked_sub(stage.plays.len()).map(|index| &stage.blends[index]);
                let ([from, to], share) =
                    blend.map_or(([source; 2], 0.0), |blend| (blend.plays, stage.share(blend)));
                let mixed = [(sample(from), 1.0 - share), (sample(to), share)]
                    .into_iter()
                    .filter(|it| it.1 > 0.0);
                kitchen.blend_decoded(&mut mixed.clone(), spare, out);
                kitchen.blend_curves(out, 0.0, mixed);
                if let Some(play) = additive {
                    let (top, clip) = ([(sample(play), 1.0)], stage.plays[play].clip - 1);
                    if code.program.clips[clip as usize].additive.is_some_and(|it| it.in_model) {
                        kitchen.blend_decoded(&mut top.into_iter(), spare, delta);
                        kernels.add_in_model(layout, out, delta, None, 1.0);
                    } else {
                        kitchen.with_source(top[0].0, spare, |top| {
                            kernels.add(layout, out, top, None, 1.0)
                        });
                    }
                    kitchen.blend_curves(out, 1.0, top.into_iter());
                }
                pose.fill(kitchen, out);
            }
        },
    );
}
