//! What the page draws, with its arrays as base64.

use base64::prelude::{BASE64_STANDARD, Engine};
use bytemuck::Pod;
use glam::Mat4;
use posec::Matrix;
use posec::internal::Scenery;
use posec_assets::{Asset, Binding, Cell, Face, Kind, Mesh, Morph, Terrain};
use serde_json::{Value, json};

/// How far the test ground is drawn along Z, in metres.
const GROUND: [f32; 2] = [-2000.0, 2000.0];

pub fn packed<T: Pod>(numbers: &[T]) -> String {
    BASE64_STANDARD.encode(bytemuck::cast_slice(numbers))
}

/// A shader's attribute holds four numbers, so a vertex's eight go in two.
fn halves<T: Pod>(vertices: &[[T; 8]]) -> [String; 2] {
    [0, 1]
        .map(|half| packed(&Vec::from_iter(vertices.iter().map(|it| it.as_chunks::<4>().0[half]))))
}

fn three_rows(matrix: &Matrix) -> [[f32; 4]; 3] {
    let [x, y, z, _] = Mat4::from_cols_array_2d(matrix).transpose().to_cols_array_2d();
    [x, y, z]
}

pub fn rows(matrices: &[Matrix]) -> String {
    packed(&matrices.iter().map(three_rows).collect::<Vec<_>>())
}

pub fn model(asset: &Asset, terrain: Terrain) -> Value {
    let joints = asset
        .skeleton
        .joints
        .iter()
        .map(|joint| json!([joint.name, joint.parent.map(|parent| parent.0)]));
    let sheet = match &asset.kind {
        Kind::Flipbook(sheet) => {
            let cells = sheet.cells.iter().map(|Cell { at, size, offset, whole }| json!({"at": at, "size": size, "offset": offset, "whole": whole}));
            json!({"width": sheet.width, "pixels": packed(&sheet.pixels), "cells": cells.collect::<Value>()})
        }
        _ => Value::Null,
    };
    let rest = asset.skeleton.model_matrices(&asset.skeleton.rest_pose());
    let points = crate::render::Geometry::new(asset, &rest, &[])
        .positions
        .into_iter()
        .filter(|point| point.is_finite());
    let (low, high) = points.fold((glam::Vec3::MAX, glam::Vec3::MIN), |(low, high), point| {
        (low.min(point), high.max(point))
    });
    json!({
        "kind": "model", "joints": joints.collect::<Value>(), "meshes": asset.meshes.iter().map(mesh).collect::<Value>(),
        "ground": ground(terrain), "tile": terrain.tile(), "sheet": sheet, "bounds": low.cmple(high).all().then_some([low.to_array(), high.to_array()]),
    })
}

/// Triangles for one tile of the ground, or else for a strip that the page stretches along X.
fn ground(terrain: Terrain) -> String {
    // A tile's edges have no steps, so they need no walls.
    let [from, to] = match terrain.tile() {
        Some(side) => [[-side / 2.0; 2], [side / 2.0; 2]],
        None => [[-1.0, GROUND[0]], [1.0, GROUND[1]]],
    };
    let faces = terrain.faces(from, to, None);
    packed(&Vec::from_iter(faces.iter().flat_map(Face::triangles).map(|it| it.to_array())))
}

/// Triangles for a scene's boxes, in the world.
pub fn boxes(scenery: &Scenery) -> String {
    let to_world = scenery.ground.unwrap_or_default().to_world().as_affine3();
    let faces = scenery.blocks.iter().flat_map(|block| block.faces(|_| Vec::new()));
    let corners = faces.flat_map(|face| face.triangles());
    packed(&Vec::from_iter(corners.map(|it| to_world.transform_point3(it).to_array())))
}

fn mesh(mesh: &Mesh) -> Value {
    let binding = |it: &Binding| {
        let [x, y, z] = three_rows(&it.inverse_bind);
        [x, y, z, [it.joint.map_or(-1.0, |joint| joint.0.into()), 0.0, 0.0, 0.0]]
    };
    let morph = |Morph { rest, moves, .. }: &Morph| {
        let (vertices, moves): (Vec<u32>, Vec<_>) =
            moves.iter().map(|&(vertex, position, normal)| (vertex, [position, normal])).unzip();
        json!({"rest": rest, "vertices": packed(&vertices), "moves": packed(&moves)})
    };
    json!({
        "color": mesh.color,
        "positions": packed(&mesh.positions),
        "normals": packed(&mesh.normals),
        "influences": halves(&mesh.influences),
        "weights": halves(&mesh.weights),
        "triangles": packed(&mesh.triangles),
        "bindings": packed(&mesh.bindings.iter().map(binding).collect::<Vec<_>>()),
        "morphs": mesh.morphs.iter().map(morph).collect::<Value>(),
    })
}
