//! A pose that can be shown between its last two evaluates.

use std::fmt;
use std::sync::Arc;

use posec_kernels::{Row, Source};

use crate::code::Code;
use crate::evaluate::Kitchen;
use crate::pose::{Fill, ModelPose, Pose};

/// For a character that skips frames. It keeps its last two poses, and blends them joint by joint, so no bone changes
/// its length. Evaluating one update again replaces the newer pose.
#[derive(Clone)]
pub struct SmoothPose {
    code: Arc<Code>,
    /// The older, the newer, and room for their blend.
    poses: [Vec<Row>; 3],
    shown: ModelPose,
    /// The update that the newer is of, and whether the pose to come is of that one too.
    tick: Option<u32>,
    is_repeat: bool,
}

impl SmoothPose {
    pub(crate) fn new(code: &Arc<Code>) -> Self {
        let poses = [(); 3].map(|()| Vec::with_capacity(code.kitchen.stride));
        Self {
            code: code.clone(),
            poses,
            shown: ModelPose::new(code),
            tick: None,
            is_repeat: false,
        }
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
        self.shown.fits(code)
    }

    fn joints(&self) -> u64 {
        self.shown.joints()
    }

    fn prepare(&mut self, code: &Arc<Code>, tick: u32) {
        if self.code.id != code.id {
            if !self.code.kitchen.lies_as(&code.kitchen) {
                self.poses.iter_mut().for_each(Vec::clear);
            }
            self.code = code.clone();
        }
        self.is_repeat = self.tick.replace(tick) == Some(tick);
    }

    fn rows(&self) -> &[Row] {
        &[]
    }

    fn fill(&mut self, _: &Kitchen, cooked: &[Row]) {
        if !std::mem::take(&mut self.is_repeat) {
            self.poses.swap(0, 1);
        }
        cooked.clone_into(&mut self.poses[1]);
    }
}

impl fmt::Debug for SmoothPose {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        f.debug_tuple("SmoothPose").field(&self.code.name).finish()
    }
}
