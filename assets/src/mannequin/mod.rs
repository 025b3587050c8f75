//! `std:mannequin`, the built-in character: a skeleton, a skin and clips, all generated here.
//!
//! A clip is a function from time to a [`stance::Stance`]; see `clips.rs`. Angles are in degrees.
//! The arithmetic is `f64`, which glam keeps scalar, with `libm`, so every machine makes the same
//! bits.

mod air;
mod bake;
mod body;
mod carriage;
mod clips;
mod creatures;
mod ease;
mod end;
mod face;
mod figure;
mod gait;
mod hands;
mod leg;
mod loft;
mod parts;
mod pistol;
mod route;
mod routes;
mod skin;
mod solve;
mod stance;
mod stunts;
#[cfg(test)]
mod tests;
mod walker;

use crate::{Asset, Mesh, Skeleton};
use body::Body;
use figure::Figure;

/// A skinned humanoid, 1.8 m tall, with the clips that `docs/mannequin.md` lists.
pub fn mannequin() -> Asset {
    let figure = Figure::new(Body::STANDARD);
    Asset { clips: clips::all(&figure), ..still(figure.skeleton(), skin::meshes(&figure)) }
}

/// What can follow `std:mannequin/`.
pub const VARIANTS: [&str; 19] = [
    "small",
    "large",
    "base",
    "head",
    "torso",
    "legs",
    "dog_legs",
    "cape",
    "skirt",
    "skirt_on_legs",
    "backpack",
    "guitar",
    "pistol",
    "rifle",
    "woman",
    "youth",
    "hound",
    "raptor",
    "stunts",
];

/// The asset that a path names after `std:`.
pub(crate) fn built_in(name: &str) -> Option<Asset> {
    let sized = |body| {
        let figure = Figure::new(body);
        Some(still(figure.skeleton(), skin::meshes(&figure)))
    };
    match name.strip_prefix("mannequin")? {
        "" => Some(mannequin()),
        "/small" => sized(Body::SMALL),
        "/large" => sized(Body::LARGE),
        "/woman" => sized(Body::WOMAN),
        "/youth" => sized(Body::YOUTH),
        "/hound" => Some(creatures::creature(creatures::HOUND)),
        "/raptor" => Some(creatures::creature(creatures::RAPTOR)),
        "/stunts" => {
            let mut asset = mannequin();
            asset.clips.extend(stunts::all(&Figure::new(Body::STANDARD)));
            Some(asset)
        }
        "/base" => Some(Asset { meshes: Vec::new(), ..mannequin() }),
        part => parts::named(part.strip_prefix('/')?, Figure::new(Body::STANDARD)),
    }
}

/// An asset with no clips.
fn still(skeleton: Skeleton, meshes: Vec<Mesh>) -> Asset {
    Asset { meshes, ..Asset::new(skeleton) }
}
