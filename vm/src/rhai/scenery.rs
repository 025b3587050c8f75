//! What a scene's characters stand on: its ground and its boxes.

use std::sync::{Arc, Mutex, MutexGuard};

use posec_assets::{Block, Surface};

use super::{Outcome, lock, refusal};

pub const MOST_BOXES: usize = 1_000;

#[derive(Clone, Debug, Default)]
pub struct Scenery {
    /// As it is now. A scene with boxes always has some.
    pub ground: Option<Surface>,
    pub blocks: Arc<Vec<Block>>,
}

/// A clone is the same one. It holds no character, so an engine's `trace_ground` can keep it.
#[derive(Clone, Debug, Default)]
pub struct SharedScenery(Arc<Mutex<Scenery>>);

impl SharedScenery {
    pub fn open(&self) -> MutexGuard<'_, Scenery> {
        lock(&self.0)
    }
}

impl Scenery {
    pub fn add(&mut self, block: Block) -> Outcome<()> {
        if self.blocks.len() == MOST_BOXES {
            return Err(refusal("the scene passed the limit of 1,000 boxes"));
        }
        self.ground.get_or_insert_default();
        Arc::make_mut(&mut self.blocks).push(block);
        Ok(())
    }
}
