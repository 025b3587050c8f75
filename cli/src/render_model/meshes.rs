//! The meshes of one piece, as they are drawn.

use glam::Vec3;
use posec::{Graph, internal};
use posec_assets::{Asset, Mesh};

use crate::error::Error;
use crate::performance::asset_of;

/// In linear RGB, for the characters after the hero, in turn.
const TINTS: [[f32; 3]; 6] = [
    [0.1, 0.35, 1.0],
    [1.0, 0.1, 0.08],
    [0.12, 0.8, 0.15],
    [1.0, 0.7, 0.02],
    [0.6, 0.15, 1.0],
    [0.02, 0.8, 0.8],
];
/// How far a colour goes towards its tint.
const TINTING: f32 = 0.8;

/// A graph's asset without its clips, with the meshes of a level of detail and of a weight profile.
pub fn dressed(graph: &Graph, lod: u8, profile: Option<&str>) -> Result<Asset, Error> {
    let Asset { skeleton, meshes, kind, .. } = asset_of(graph);
    let meshes = internal::meshes(graph, lod, profile)
        .map_err(crate::script::failure)?
        .unwrap_or_else(|| meshes.clone());
    Ok(Asset { meshes, kind: kind.clone(), ..Asset::new(skeleton.clone()) })
}

/// Colours a mesh as that of the character at some index of its scene. What is dark stays darker.
pub fn tint(mesh: &mut Mesh, index: usize) {
    let (color, tint) = (Vec3::from(mesh.color), Vec3::from(TINTS[(index - 1) % TINTS.len()]));
    mesh.color = color.lerp(tint * (0.1 + 0.9 * color.max_element()), TINTING).into();
}

/// Drops the bindings that have no joint and move no vertex, as a part cut from a whole body has. An export would give each a node.
pub fn drop_idle_bindings(mesh: &mut Mesh) {
    let mut is_kept: Vec<bool> = mesh.bindings.iter().map(|it| it.joint.is_some()).collect();
    let pulls = mesh.influences.as_flattened().iter().zip(mesh.weights.as_flattened());
    pulls.filter(|pull| *pull.1 > 0.0).for_each(|pull| is_kept[usize::from(*pull.0)] = true);
    let count_before = |count: &mut u16, &is_kept: &bool| {
        Some(std::mem::replace(count, count.saturating_add(is_kept.into())))
    };
    let places: Vec<u16> = is_kept.iter().scan(0, count_before).collect();
    for influence in mesh.influences.as_flattened_mut() {
        *influence = places.get(usize::from(*influence)).copied().unwrap_or(0);
    }
    let mut is_kept = is_kept.into_iter();
    mesh.bindings.retain(|_| is_kept.next().unwrap_or(true));
}

/// How far apart copies of a character must stand.
pub fn spacing(asset: &Asset) -> f32 {
    let rest = asset.skeleton.model_matrices(&asset.skeleton.rest_pose());
    let points = crate::render::Geometry::new(asset, &rest, &[])
        .positions
        .into_iter()
        .filter(|point| point.is_finite());
    let size =
        points.fold(Vec3::ZERO, |size, point| size.max(point.abs())) * Vec3::new(2.0, 0.75, 2.0);
    size.max_element()
}
