//! A clip that is ready to play on one skeleton.

use std::sync::Arc;

use posec_kernels::PackedClip;
use posec_package::tables::{ClipEvent, ClipWindow, Footsteps, Phases};
use posec_package::{Build, JointTracks, PackedCurve, Retarget, Travel};

pub struct ClipDef {
    /// A server has none, nor has a clip of curves alone.
    pub joints: Option<Arc<JointTracks>>,
    /// Its joints again, if the passes can read them directly: they are in the fast codec, and of the graph's own skeleton.
    pub fast: Option<PackedClip>,
    /// What its joints go through, if they are of another skeleton.
    pub retarget: Option<(Arc<Retarget>, Build)>,
    pub duration: f32,
    pub additive: bool,
    /// The index of each curve that it has, in order.
    pub curves: Vec<(usize, PackedCurve)>,
    pub footsteps: Footsteps,
    pub metadata: ClipMetadata,
}

/// What an update knows of a clip.
pub struct ClipMetadata {
    pub duration: f64,
    /// In order of time.
    pub events: Vec<ClipEvent>,
    pub windows: Vec<ClipWindow>,
    /// As its [table](posec_package::tables::ClipTable::marks) has them.
    pub marks: Vec<[f32; 3]>,
    /// Measured only if it is taken out of the joints, or the graph asks for distances.
    pub travel: Option<Travel>,
    /// Whether its travel moves the character.
    pub sends: bool,
    /// Whether it turns the character too.
    pub turns: bool,
    pub phases: Phases,
}
