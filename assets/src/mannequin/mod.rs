//! `std:mannequin`, the built-in character: a skeleton, a skin and clips, all generated here.
//!
//! A clip is a function from time to a [`stance::Stance`]; see `clips.rs`. Angles are in degrees.
//! The arithmetic is `f64`, which glam keeps scalar, with `libm`, so every machine makes the same
//! bits.

mod air;
mod bake;
mod body;
mod clips;
mod ease;
mod end;
mod face;
mod figure;
mod gait;
mod leg;
mod loft;
mod pistol;
mod route;
mod routes;
mod skin;
mod solve;
mod stance;
#[cfg(test)]
mod tests;

use crate::Asset;

/// A skinned humanoid, 1.8 m tall, with the clips that `docs/mannequin.md` lists.
pub fn mannequin() -> Asset {
    let figure = figure::Figure::new(body::Body::STANDARD);
    Asset {
        skeleton: figure.skeleton(),
        clips: clips::all(&figure),
        meshes: skin::meshes(&figure),
        kind: crate::Kind::Body,
        warnings: Vec::new(),
    }
}
