//! Two animals, as tables of joints. Each bone is drawn as a tapering limb.

use glam::DVec3;

use super::body::Body;
use super::figure::{Figure, LEFT, RIGHT, on_side};
use super::loft::{Loft, Paint, Shape};
use super::parts::{SHANK, pruned};
use crate::Asset;

/// A joint's name, its parent's, its place, and the thickness of the bone that ends at it. One off the middle is the
/// left of a pair. Each comes after its parent.
type Row = (&'static str, &'static str, [f64; 3], f64);

pub const HOUND: &[Row] = &[
    ("pelvis", "", [0.0, 0.58, -0.3], 0.0),
    ("spine", "pelvis", [0.0, 0.59, -0.02], 1.25),
    ("chest", "spine", [0.0, 0.58, 0.28], 1.6),
    ("neck", "chest", [0.0, 0.66, 0.38], 1.2),
    ("head", "neck", [0.0, 0.78, 0.48], 0.85),
    ("nose", "head", [0.0, 0.74, 0.68], 0.85),
    ("ear", "head", [0.07, 0.9, 0.45], 0.3),
    ("tail_1", "pelvis", [0.0, 0.62, -0.38], 0.4),
    ("tail_2", "tail_1", [0.0, 0.67, -0.52], 0.32),
    ("tail_3", "tail_2", [0.0, 0.76, -0.63], 0.24),
    ("upperarm", "chest", [0.09, 0.52, 0.26], 0.0),
    ("lowerarm", "upperarm", [0.09, 0.29, 0.18], 0.7),
    ("hand", "lowerarm", [0.09, 0.04, 0.26], 0.45),
    ("claw", "hand", [0.09, 0.025, 0.32], 0.4),
    ("thigh", "pelvis", [0.08, 0.54, -0.3], 0.0),
    ("calf", "thigh", [0.08, 0.3, -0.21], 0.85),
    ("foot", "calf", [0.08, 0.04, -0.34], 0.48),
    ("ball", "foot", [0.08, 0.025, -0.28], 0.4),
];

pub const RAPTOR: &[Row] = &[
    ("pelvis", "", [0.0, 0.8, 0.0], 0.0),
    ("spine", "pelvis", [0.0, 0.96, 0.14], 1.9),
    ("chest", "spine", [0.0, 1.12, 0.26], 1.6),
    ("neck", "chest", [0.0, 1.24, 0.3], 1.0),
    ("head", "neck", [0.0, 1.42, 0.34], 0.75),
    ("nose", "head", [0.0, 1.39, 0.62], 0.95),
    ("tail_1", "pelvis", [0.0, 0.78, -0.2], 1.5),
    ("tail_2", "tail_1", [0.0, 0.76, -0.5], 1.0),
    ("tail_3", "tail_2", [0.0, 0.78, -0.8], 0.62),
    ("tail_4", "tail_3", [0.0, 0.82, -1.05], 0.36),
    ("upperarm", "chest", [0.12, 1.08, 0.28], 0.0),
    ("lowerarm", "upperarm", [0.15, 0.93, 0.28], 0.45),
    ("hand", "lowerarm", [0.15, 0.87, 0.41], 0.32),
    ("claw", "hand", [0.15, 0.82, 0.47], 0.25),
    ("thigh", "pelvis", [0.12, 0.77, 0.0], 0.0),
    ("calf", "thigh", [0.12, 0.42, 0.05], 1.25),
    ("foot", "calf", [0.12, 0.06, 0.0], 0.7),
    ("ball", "foot", [0.12, 0.025, 0.17], 0.5),
];

pub fn creature(rows: &[Row]) -> Asset {
    let mut figure = Figure::new(Body::STANDARD);
    let shape = Shape { front: DVec3::X, ..SHANK };
    let (mut joints, mut lofts) = (vec![("", [figure.root; 2])], Vec::new());
    for &(name, parent, at, girth) in rows {
        let parents = joints.iter().find(|it| it.0 == parent).map_or(joints[0].1, |it| it.1);
        let mut add = |side: usize, suffix: &str| {
            let (parent, at) = (parents[side], on_side(side, at.into()));
            let path = [(figure.at(parent), parent), (at, parent)];
            lofts.extend((girth > 0.0).then(|| Loft::new(&shape, &path, girth)));
            figure.add(format!("{name}{suffix}"), parent, at)
        };
        let pair =
            if at[0] == 0.0 { [add(LEFT, ""); 2] } else { [add(LEFT, "_l"), add(RIGHT, "_r")] };
        joints.push((name, pair));
    }
    let mut meshes = Paint::meshes(&figure);
    lofts.iter().for_each(|loft| loft.add_to(&mut meshes));
    pruned(&figure, meshes, &joints.iter().flat_map(|it| it.1).collect::<Vec<_>>())
}
