//! A pose that can be shown between its last two evaluates.

use std::fmt;
use std::sync::Arc;

use posec_kernels::{Row, Source};

use crate::code::Code;
use crate::evaluate::Kitchen;
use crate::pose::{Fill, ModelPose, Pose};

/// For a character that skips frames. It keeps its last two poses, and blends them joint by joint, so no bone changes
/// its length. It serves one load of one graph.
#[derive(Clone)]
pub struct SmoothPose {
    code: Arc<Code>,
    /// The older, the newer, and room for their blend.
    poses: [Vec<Row>; 3],
    shown: ModelPose,
}

impl SmoothPose {
    pub(crate) fn new(code: &Arc<Code>) -> Self {
        let poses = [(); 3].map(|()| Vec::with_capacity(code.kitchen.stride));
        Self { code: code.clone(), poses, shown: ModelPose::new(code) }
    }

    /// The pose at `share` of the way from the evaluate before last to the last. Its curves are the last one's.
    pub fn show(&mut self, share: f32) -> &ModelPose {
        let (kitchen, [older, newer, blend]) = (&self.code.kitchen, &mut self.poses);
        if !older.is_empty() && share < 1.0 {
            let share = share.max(0.0);
            blend.clone_from(newer);
            kitchen.kernels.blend(
                &kitchen.layout,
                &[Source::pose(older, 1.0 - share), Source::pose(newer, share)],
                blend,
            );
            self.shown.fill(kitchen, blend);
        } else if !newer.is_empty() {
            self.shown.fill(kitchen, newer);
        }
        &self.shown
    }
}

impl Pose for SmoothPose {}

impl Fill for SmoothPose {
    fn fits(&self, code: &Code) -> bool {
        self.code.id == code.id
    }

    fn rows(&self) -> &[Row] {
        &[]
    }

    fn fill(&mut self, _: &Kitchen, cooked: &[Row]) {
        self.poses.swap(0, 1);
        cooked.clone_into(&mut self.poses[1]);
    }
}

impl fmt::Debug for SmoothPose {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        f.debug_tuple("SmoothPose").field(&self.code.name).finish()
    }
}
