//! When a clip's frames fall, and which two surround a given time.

use std::sync::Arc;

use super::ClipError;
use crate::bytes::{put, take, take_array};
use crate::mask::saturate;

/// The times of a clip's frames, in seconds.
#[derive(Clone, Copy, Debug)]
pub enum Times<'a> {
    /// Evenly spaced, with the first frame at `start` and the last at `end`.
    Uniform { start: f32, end: f32 },
    /// One for each frame, in order. A time given twice is a jump: the clip approaches the first of the two frames,
    /// and shows the second from that very instant. This makes step keys exact, and costs a search for each sample.
    Listed(&'a [f32]),
}

/// A frame, the same or the next, and how far it is from the one to the other.
pub type Moment = ([usize; 2], f32);

/// The times of one or more frames, checked.
#[derive(Clone, Debug)]
pub enum Timing {
    /// `rate` is in frames a second, and `last` is the last frame's index.
    Uniform {
        start: f32,
        rate: f32,
        last: u32,
    },
    Listed(Arc<Listed>),
}

/// Uneven times, with an index that leaves only a few to search.
#[derive(Debug)]
pub struct Listed {
    times: Box<[f32]>,
    /// For each of some equal parts of the clip, how many frames come before it.
    before: Box<[u32]>,
    /// Parts a second, and the most frames in one.
    rate: f32,
    most: usize,
}

impl Listed {
    fn new(times: &[f32]) -> Self {
        let rate = times.len() as f32 / (times[times.len() - 1] - times[0]);
        let mut listed =
            Self { times: times.into(), before: vec![0; times.len()].into(), rate, most: 0 };
        times.iter().for_each(|&time| listed.before[listed.part(time)] += 1);
        let mut sum = 0;
        for count in &mut listed.before {
            listed.most = listed.most.max(*count as usize);
            (*count, sum) = (sum, sum + *count);
        }
        listed
    }

    #[inline(always)]
    fn part(&self, time: f32) -> usize {
        (((time - self.times[0]) * self.rate) as u32 as usize).min(self.before.len() - 1)
    }

    /// How many frames are at or before a time. Every search is of one length, so that its branches are predicted.
    #[inline(always)]
    fn passed(&self, time: f32) -> usize {
        let first = (self.before[self.part(time)] as usize).min(self.times.len() - self.most);
        first + self.times[first..][..self.most].partition_point(|&frame| frame <= time)
    }
}

impl Timing {
    pub fn new(times: Times, frames: usize) -> Result<Self, ClipError> {
        let check = |times: &[f32]| {
            let fine = times.is_sorted() && (times[times.len() - 1] - times[0]).is_finite();
            if fine { Ok(()) } else { Err(ClipError::TimeOrder) }
        };
        match times {
            Times::Uniform { start, end } => {
                check(&[start, end])?;
                let last = u32::try_from(frames - 1).unwrap_or(u32::MAX);
                Ok(Self::Uniform { start, rate: last as f32 / (end - start), last })
            }
            Times::Listed(times) if times.len() != frames => {
                Err(ClipError::TimeCount { times: times.len(), frames })
            }
            Times::Listed(times) => {
                check(times).map(|()| Self::Listed(Arc::new(Listed::new(times))))
            }
        }
    }

    pub fn frames(&self) -> usize {
        match self {
            Self::Uniform { last, .. } => *last as usize + 1,
            Self::Listed(listed) => listed.times.len(),
        }
    }

    /// The time of each frame.
    pub fn times(&self) -> Vec<f32> {
        match *self {
            Self::Uniform { start, last: 0, .. } => vec![start],
            Self::Uniform { start, rate, last } => {
                (0..=last).map(|frame| start + frame as f32 / rate).collect()
            }
            Self::Listed(ref listed) => listed.times.to_vec(),
        }
    }

    pub fn write(&self, bytes: &mut Vec<u8>) {
        match self {
            Self::Uniform { start, rate, last } => {
                put::<f32>(bytes, &[]);
                put(bytes, &[start.to_bits(), rate.to_bits(), *last]);
            }
            Self::Listed(listed) => put(bytes, &listed.times),
        }
    }

    /// Takes what [`write`](Self::write) wrote off the start of some bytes.
    pub fn read(bytes: &mut &[u8]) -> Option<Self> {
        let times: Vec<f32> = take(bytes)?;
        if !times.is_empty() {
            return Self::new(Times::Listed(&times), times.len()).ok();
        }
        let [start, rate, last] = take_array(bytes)?;
        let (start, rate) = (f32::from_bits(start), f32::from_bits(rate));
        // The count of frames must fit where `usize` has 32 bits.
        (last < u32::MAX).then_some(Self::Uniform { start, rate, last })
    }

    pub fn heap_bytes(&self) -> usize {
        match self {
            Self::Uniform { .. } => 0,
            Self::Listed(listed) => size_of_val(&*listed.times) + size_of_val(&*listed.before),
        }
    }

    /// Two frames and a fraction in 0..=1, for any time at all. NaN gives the first frame.
    #[inline(always)]
    pub fn locate(&self, time: f32) -> Moment {
        match *self {
            Self::Uniform { start, rate, last } => {
                let place = (time - start) * rate;
                // The cast saturates, and takes NaN to zero.
                let from = (place as u32).min(last);
                let to = from + u32::from(from < last);
                ([from as usize, to as usize], saturate(place - from as f32))
            }
            Self::Listed(ref listed) => {
                let (times, passed) = (&listed.times, listed.passed(time));
                let (from, to) = (passed.saturating_sub(1), passed.min(times.len() - 1));
                ([from, to], saturate((time - times[from]) / (times[to] - times[from])))
            }
        }
    }
}
