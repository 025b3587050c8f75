//! Turns blend shapes into morphs.

use ufbx::{BlendChannel, Scene};

use super::{index, vector};
use crate::asset::Morph;
use crate::import::{Budget, Cause};
use crate::names::{list_some, make_unique_in_any_case};

/// A mesh's channels, each with its name less the deformer's that Maya puts before it.
fn channels(mesh: &ufbx::Mesh) -> impl Iterator<Item = (&BlendChannel, &str)> {
    mesh.blend_deformers.iter().flat_map(|deformer| {
        deformer.channels.iter().map(|channel| {
            let name = &*channel.element.name;
            let short = name.strip_prefix(&*deformer.element.name);
            (&**channel, short.and_then(|short| short.strip_prefix('.')).unwrap_or(name))
        })
    })
}

/// For each blend channel, its morph's name if a mesh uses it.
pub(super) fn names(
    scene: &Scene,
    budget: &mut Budget,
    warnings: &mut Vec<String>,
) -> Result<Vec<Option<String>>, Cause> {
    let mut names = vec![None; scene.blend_channels.len()];
    let mut staged = Vec::new();
    for mesh in &scene.meshes {
        let item = |(channel, name): (&BlendChannel, _)| {
            (name, format!("morph_{}", index(&channel.element)))
        };
        let items: Vec<_> = channels(mesh).map(item).collect();
        budget.reserve_each(items.len(), size_of::<Morph>())?;
        let unique = make_unique_in_any_case("morph", &items, warnings);
        for ((channel, _), name) in channels(mesh).zip(unique) {
            staged.extend((channel.keyframes.len() > 1).then(|| name.clone()));
            names[index(&channel.element)].get_or_insert(name);
        }
    }
    if !staged.is_empty() {
        warnings.push(format!("the in-between shapes of {} are skipped", list_some(&staged)));
    }
    Ok(names)
}

/// The morphs of one part of a mesh. `copies` pairs each of the file's vertices with one that the
/// part made of it, in order.
pub(super) fn morphs(
    mesh: &ufbx::Mesh,
    copies: &[(u32, u32)],
    names: &[Option<String>],
    budget: &mut Budget,
) -> Result<Vec<Morph>, Cause> {
    let mut morphs = Vec::new();
    for (channel, _) in channels(mesh) {
        let name = &names[index(&channel.element)];
        let (Some(name), Some(full)) = (name, channel.keyframes.last()) else { continue };
        let shape = &full.shape;
        budget.reserve((size_of::<Morph>() + name.len() + shape.offset_vertices.len()) as u64)?;
        let gain = if full.target_weight > 0.0 { 1.0 / full.target_weight } else { 1.0 };
        let mut moves = Vec::new();
        for (entry, &vertex) in shape.offset_vertices.iter().enumerate() {
            let gain = gain * shape.offset_weights.get(entry).unwrap_or(&1.0);
            let [position, normal] = [&shape.position_offsets, &shape.normal_offsets].map(|list| {
                list.get(entry).map_or([0.0; 3], |it| (vector(*it) * gain).as_vec3().to_array())
            });
            if [position, normal] == [[0.0; 3]; 2] {
                continue;
            }
            let first = copies.partition_point(|copy| copy.0 < vertex);
            for &(_, copy) in copies[first..].iter().take_while(|copy| copy.0 == vertex) {
                budget.reserve(size_of::<(u32, [f32; 6])>() as u64)?;
                moves.push((copy, position, normal));
            }
        }
        morphs.push(Morph { name: name.clone(), rest: channel.weight as f32, moves });
    }
    Ok(morphs)
}
