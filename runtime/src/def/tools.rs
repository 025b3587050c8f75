//! What the runtime asks of the tools, where a program was loaded with them.

use std::any::Any;

use crate::error::Error;

/// It has the program's scripts, and the importers.
pub trait Tools: Any + Send + Sync {
    /// A graph that was compiled for a debugger has reached one of its trace points. `context` is the update's.
    fn trace(&self, graph: usize, point: u32, scratch: &[u32], context: &dyn Any);

    /// A `match_motion` has searched. `report` works out why it chose as it did.
    fn searched(
        &self,
        scratch: &[u32],
        context: &dyn Any,
        report: &dyn Fn() -> Option<SearchReport>,
    );

    /// Reads the skin weights of one of a skeleton's mesh levels, or those of one of its profiles there.
    fn weights(
        &self,
        skeleton: usize,
        level: usize,
        profile: Option<usize>,
    ) -> Result<Vec<MeshWeights>, Error>;
}

/// What each vertex of one mesh follows.
pub struct MeshWeights {
    pub name: String,
    /// The joints and weights of each vertex, cut down to its four heaviest.
    pub four: (Vec<[u16; 4]>, Vec<[f32; 4]>),
    pub eight: (Vec<[u16; 8]>, Vec<[f32; 8]>),
}

/// Why a frame won a search.
pub struct SearchReport {
    pub database: String,
    pub frames: usize,
    /// The names of the costs: each group of features, and then the footing.
    pub groups: [&'static str; 8],
    /// The cheapest frame, and the one that was playing if it could go on: each one's clip, time and costs.
    pub best: Option<(String, f32, [f32; 8])>,
    pub playing: Option<(String, f32, [f32; 8])>,
    pub bias: f32,
    pub jumps: bool,
    /// The scaled features that were looked for, and what a frame had to cost less than.
    pub query: Vec<f32>,
    pub bound: f32,
}
