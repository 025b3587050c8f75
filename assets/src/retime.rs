//! A clip at another speed, or backwards.

use std::borrow::Cow;

use crate::asset::{Clip, Interpolation, Keys};

impl Clip {
    /// Where one of its times lies once it is [retimed](Self::retimed).
    pub fn retimed_time(&self, time: f32, pace: f32) -> f32 {
        retimed(time, self.duration, pace)
    }

    /// The same with `pace` of its seconds in each second, which are negative to go backwards.
    pub fn retimed(&self, pace: f32) -> Cow<'_, Self> {
        if pace == 1.0 {
            return Cow::Borrowed(self);
        }
        let mut clip = Self { duration: self.duration / pace.abs(), ..self.clone() };
        for track in &mut clip.tracks {
            let vectors = track.position.iter_mut().chain(&mut track.scale);
            vectors.for_each(|keys| keys.retime(self.duration, pace));
            track.rotation.iter_mut().for_each(|keys| keys.retime(self.duration, pace));
        }
        clip.curves.iter_mut().for_each(|curve| curve.keys.retime(self.duration, pace));
        Cow::Owned(clip)
    }
}

fn retimed(time: f32, duration: f32, pace: f32) -> f32 {
    if pace > 0.0 { time / pace } else { (duration - time).max(0.0) / -pace }
}

impl<const N: usize> Keys<N> {
    fn retime(&mut self, duration: f32, pace: f32) {
        if self.interpolation == Interpolation::Cubic {
            for [before, _, after] in self.values.as_chunks_mut().0 {
                before.iter_mut().chain(after).for_each(|slope| *slope *= pace);
            }
        }
        self.times.iter_mut().for_each(|time| *time = retimed(*time, duration, pace));
        if pace > 0.0 {
            return;
        }
        // This also swaps each cubic key's tangents.
        self.times.reverse();
        self.values.reverse();
        // A step's value holds until the next key, so backwards it starts at that one.
        if self.interpolation == Interpolation::Step && self.times.len() > 1 {
            self.times.pop();
            match self.times[0] > 0.0 {
                true => self.times.insert(0, 0.0),
                false => _ = self.values.remove(0),
            }
        }
    }
}
