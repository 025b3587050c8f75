//! Tries the codecs on a clip, and keeps the smallest that is within its bound.

use std::panic::{AssertUnwindSafe, catch_unwind};
use std::sync::Arc;

use posec_kernels::{Kernels, Layout, PackedClip, Transform};

use super::codec::{Codec, RAW_BYTES, Raw};
use super::gauge::Gauge;
use super::{Encoded, Frames, PackError, Spare, small};

/// What a clip is compressed for.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Aim {
    /// Whether the small codec is tried even where the fast one will do.
    pub small: bool,
    /// In metres.
    pub bound: f32,
}

impl Default for Aim {
    fn default() -> Self {
        Self { small: false, bound: 1e-3 }
    }
}

pub struct Compressed {
    pub joints: Encoded,
    /// The worst of any virtual vertex in any frame, in metres.
    pub error: f32,
    /// Ten floats for each joint in each authored frame.
    pub raw_bytes: usize,
}

pub(super) fn fast(frames: &Frames, layout: &Layout) -> Result<PackedClip, PackError> {
    PackedClip::new(layout, frames.times(), &frames.transforms)
        .map_err(|cause| PackError::Frames { clip: frames.name.clone(), cause })
}

/// The frames as they are.
pub fn uncompressed(frames: &Frames) -> Encoded {
    Encoded::Other {
        codec: Arc::new(Raw),
        timing: frames.timing.clone(),
        bytes: Raw::bytes(frames).into(),
    }
}

/// `layout` is the skeleton's, with scale. A codec that panics is passed over.
pub fn compress(
    frames: &Frames,
    layout: &Layout,
    aim: Aim,
    codecs: &[Arc<dyn Codec>],
) -> Compressed {
    let mut best: Option<(Encoded, f32)> = None;
    let offer = |best: &mut Option<(Encoded, f32)>, joints: Option<Encoded>| {
        let least = best.as_ref().map_or(usize::MAX, |best| best.0.bytes());
        if let Some(joints) = joints.filter(|joints| joints.bytes() < least)
            && let error = worst_error(frames, layout, &joints)
            && error <= aim.bound
        {
            *best = Some((joints, error));
        }
    };
    let fast = || fast(frames, layout).ok().map(Encoded::Fast);
    if !aim.small {
        offer(&mut best, fast());
    }
    // The search has its own arithmetic. If the decoder's rounds otherwise, it needs more room.
    for share in [0.995, 0.9, 0.5] {
        if best.is_none() {
            offer(&mut best, small::encode(frames, layout, share * aim.bound).map(Encoded::Small));
        }
    }
    if aim.small {
        offer(&mut best, fast());
    }
    for codec in codecs.iter().filter(|codec| !Encoded::is_built_in(codec.name())) {
        let other = |bytes: Vec<u8>| Encoded::Other {
            codec: codec.clone(),
            timing: frames.timing.clone(),
            bytes: bytes.into(),
        };
        let _ = catch_unwind(AssertUnwindSafe(|| {
            offer(&mut best, codec.encode(frames, aim.bound).map(other))
        }));
    }
    let (joints, error) = best.unwrap_or_else(|| (uncompressed(frames), 0.0));
    Compressed { joints, error, raw_bytes: frames.authored * layout.joints() * RAW_BYTES }
}

/// As a graph would decode it.
fn worst_error(frames: &Frames, layout: &Layout, joints: &Encoded) -> f32 {
    let (kernels, mut gauge, mut spare) = (Kernels::best(), Gauge::new(frames), Spare::default());
    let mut pose = vec![Transform::IDENTITY; layout.joints()];
    let (mut models, mut worst) = (Vec::new(), vec![0.0; pose.len()]);
    for (index, truth) in frames.iter().enumerate() {
        let rows = joints.sample(kernels, layout, ([index; 2], 0.0), &mut spare);
        kernels.local_transforms(layout, rows, &mut pose);
        models.clear();
        gauge.place(truth, &mut models);
        gauge.place(&pose, &mut models);
        gauge.compare(&models, &models[pose.len()..], &mut worst);
    }
    worst.into_iter().fold(0.0, f32::max)
}
