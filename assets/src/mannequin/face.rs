//! The mannequin's head, and its face shapes. They have ARKit's names, so a face capture drives them.
//! A shape is the head built again with some numbers changed.

use glam::{DVec3, Vec3, dvec3};

use super::body::Body;
use super::ease::smooth;
use super::figure::{Figure, LEFT, OUTWARD, RIGHT};
use super::loft::Paint::{self, Accent, Joint, Shell};
use super::loft::{Loft, Shape};
use super::skin::PART;
use crate::{Mesh, Morph};

/// From the top of the neck to the crown.
const HEAD: Shape = Shape {
    sections: &[
        (-0.12, [0.048, 0.052, 0.040], Shell),
        (0.08, [0.068, 0.079, 0.023], Shell),
        (0.32, [0.077, 0.094, 0.013], Shell),
        (0.55, [0.081, 0.099, 0.008], Shell),
    ],
    domes: [0.022, 0.0855],
    sides: 28,
    ..PART
};

/// Sunk into the head, so that only its front shows.
const VISOR: Shape = Shape {
    sections: &[(0.28, [0.077, 0.082, 0.031], Accent), (0.5, [0.081, 0.084, 0.030], Accent)],
    domes: [0.016; 2],
    sides: 28,
    ..PART
};

/// An eye, a brow or the mouth, before it is stretched: nearly a ball of unit radius, along X.
const FEATURE: Shape = Shape {
    sections: &[
        (0.3, [0.92, 0.92, 0.0], Joint),
        (0.5, [1.0, 1.0, 0.0], Joint),
        (0.7, [0.92, 0.92, 0.0], Joint),
    ],
    domes: [0.6; 2],
    sides: 8,
    ..PART
};

/// Lengths here are in metres on the standard body, and heights are from the head's joint.
const MOUTH_HEIGHT: f64 = 0.012;
const EYE: DVec3 = dvec3(0.031, 0.075, 0.0);
const BROW: DVec3 = dvec3(0.032, 0.119, 0.0);
/// How far a feature stands out from the skin at its middle.
const RELIEF: f64 = 0.003;

#[derive(Clone, Copy)]
struct Expression {
    /// How far the chin has dropped.
    jaw: f64,
    /// The mouth's half-width and half-height, and how far it is pushed out.
    mouth: DVec3,
    /// On each side, how far the mouth's corner is raised, and how open the eye is.
    smile: [f64; 2],
    eyes: [f64; 2],
    /// How far the brows' inner ends are raised.
    brows: f64,
}

const CALM: Expression = Expression {
    jaw: 0.0,
    mouth: dvec3(0.024, 0.003, 0.0),
    smile: [0.0; 2],
    eyes: [1.0; 2],
    brows: 0.0,
};

const SHAPES: [(&str, Expression); 8] = [
    ("jawOpen", Expression { jaw: 0.024, mouth: dvec3(0.022, 0.015, 0.0), ..CALM }),
    ("mouthPucker", Expression { mouth: dvec3(0.010, 0.006, 0.005), ..CALM }),
    ("mouthFunnel", Expression { mouth: dvec3(0.016, 0.012, 0.004), ..CALM }),
    ("mouthSmileLeft", Expression { smile: [0.012, 0.0], ..CALM }),
    ("mouthSmileRight", Expression { smile: [0.0, 0.012], ..CALM }),
    ("eyeBlinkLeft", Expression { eyes: [0.15, 1.0], ..CALM }),
    ("eyeBlinkRight", Expression { eyes: [1.0, 0.15], ..CALM }),
    ("browInnerUp", Expression { brows: 0.014, ..CALM }),
];

/// A mesh of each paint that holds the head, with its morphs. More can be added after it.
pub fn meshes(figure: &Figure) -> [Mesh; 3] {
    let mut calm = build(figure, &CALM);
    for (name, expression) in &SHAPES {
        for (mesh, shaped) in calm.iter_mut().zip(build(figure, expression)) {
            let change = |from: [f32; 3], to: [f32; 3]| (Vec3::from(to) - Vec3::from(from)).into();
            let moves = (0..mesh.positions.len()).map(|vertex| {
                let position = change(mesh.positions[vertex], shaped.positions[vertex]);
                (vertex as u32, position, change(mesh.normals[vertex], shaped.normals[vertex]))
            });
            let moves: Vec<_> = moves.filter(|it| [it.1, it.2] != [[0.0; 3]; 2]).collect();
            if !moves.is_empty() {
                mesh.morphs.push(Morph { name: (*name).into(), rest: 0.0, moves });
            }
        }
    }
    calm
}

fn build(figure: &Figure, face: &Expression) -> [Mesh; 3] {
    let path = |from: DVec3, to: DVec3| [(from, figure.head), (to, figure.head)];
    let upright = path(DVec3::ZERO, DVec3::Y * Body::STANDARD.head);
    let head = Loft::new(&HEAD, &upright, 1.0).warped(|point| {
        let below_mouth = ((MOUTH_HEIGHT + 0.015 - point.y) / 0.03).clamp(0.0, 1.0);
        point - DVec3::Y * face.jaw * smooth(below_mouth)
    });
    let visor = Loft::new(&VISOR, &upright, 1.0);

    // `place` takes a point of the unit ball to the face, with a Z that counts from the skin.
    let feature = |place: &dyn Fn(DVec3) -> DVec3| {
        Loft::new(&FEATURE, &path(DVec3::NEG_X, DVec3::X), 1.0).warped(|point| {
            let at = place(point);
            let fronts = [&head, &visor].into_iter().filter_map(|part| part.front(at.x, at.y));
            at + DVec3::Z * (fronts.fold(0.0, f64::max) + RELIEF / 2.0)
        })
    };
    let mut parts = vec![feature(&|point| {
        let raised = face.smile[if point.x > 0.0 { LEFT } else { RIGHT }];
        let corner = dvec3(0.6 * point.x, point.x * point.x, 0.0) * raised;
        let centre = dvec3(0.0, MOUTH_HEIGHT - face.jaw / 2.0, face.mouth.z);
        centre + corner + point * face.mouth.with_z(RELIEF + face.mouth.z)
    })];
    for side in [LEFT, RIGHT] {
        let sided = dvec3(OUTWARD[side], 1.0, 1.0);
        parts.push(feature(&|point| {
            EYE * sided + point * dvec3(0.012, 0.012 * face.eyes[side], RELIEF)
        }));
        parts.push(feature(&|point| {
            let inner = (1.0 - point.x * OUTWARD[side]) / 2.0;
            BROW * sided + point * dvec3(0.018, 0.003, RELIEF) + DVec3::Y * face.brows * inner
        }));
    }

    let (origin, size) = (figure.at(figure.head), figure.body.head / Body::STANDARD.head);
    let mut meshes = Paint::meshes(figure);
    for part in [head, visor].into_iter().chain(parts) {
        part.warped(|point| origin + point * size).add_to(&mut meshes);
    }
    meshes
}
