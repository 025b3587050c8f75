//! What makes many characters cheap: shared states, mesh levels and weight profiles.

use super::ClipId;
use crate::ast::{Name, Profile};
use crate::{AssetId, Import, Span};

#[derive(Clone, Debug)]
pub struct Crowd {
    pub name: Name,
    /// The first loops.
    pub states: Vec<SharedState>,
    /// How many blends may run at once, and the seconds that each lasts.
    pub blends: u32,
    pub over: f32,
}

#[derive(Clone, Debug)]
pub struct SharedState {
    pub clips: Vec<(ClipId, Span)>,
    /// The offsets of each clip; or on demand, the most plays at once.
    pub count: u32,
    pub on_demand: bool,
    pub additive: bool,
    pub then: Option<usize>,
}

#[derive(Debug)]
pub struct Skin {
    pub asset: AssetId,
    pub import: Import,
    /// Each one's path, starting with the asset's own.
    pub levels: Vec<Name>,
    pub profiles: Vec<Profile>,
}
