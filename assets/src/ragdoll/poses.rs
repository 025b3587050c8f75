//! Where a ragdoll's joints are at rest, and in each frame of the asset's clips.

use posec_kernels::Transform;

use super::layout::Layout;
use crate::asset::Asset;
use crate::retarget::Place;

/// Frames a second, unless that would give more than about `MOST` frames in all.
const RATE: f64 = 60.0;
const MOST: f64 = 12_000.0;

pub(super) struct Poses {
    /// For each pose, a place for each body. The first is the rest pose.
    places: Vec<Place>,
    bodies: usize,
}

impl Poses {
    pub fn new(asset: &Asset, layout: &Layout) -> Self {
        let (skeleton, joints) = (&asset.skeleton, || layout.segments.iter().map(|it| it.joint));
        let is_needed = skeleton.above(joints());
        let needed: Vec<usize> = (0..is_needed.len()).filter(|&at| is_needed[at]).collect();
        let mut places: Vec<Place> = joints().map(|it| layout.places[it.index()]).collect();
        let mut model = layout.places.clone();

        let seconds: f64 = asset.clips.iter().map(|clip| f64::from(clip.duration)).sum();
        let rate = RATE.min(MOST / seconds);
        for clip in &asset.clips {
            let tracks: Vec<_> =
                clip.tracks.iter().filter(|it| is_needed[it.joint.index()]).collect();
            if tracks.is_empty() {
                continue;
            }
            let mut pose: Vec<Transform> = skeleton.rest_pose();
            let spans = libm::round(f64::from(clip.duration) * rate).max(1.0);
            for frame in 0..=spans as usize {
                let time = f64::from(clip.duration) * frame as f64 / spans;
                for track in &tracks {
                    let joint = &mut pose[track.joint.index()];
                    *joint = track.sample(joint, time);
                }
                for &at in &needed {
                    model[at] = Place::of(skeleton.joints[at].parent, &model).child(&pose[at]);
                }
                places.extend(joints().map(|joint| model[joint.index()]));
            }
        }
        Self { places, bodies: layout.segments.len() }
    }

    /// The rest pose, and then each frame.
    pub fn iter(&self) -> std::slice::ChunksExact<'_, Place> {
        self.places.chunks_exact(self.bodies)
    }
}
