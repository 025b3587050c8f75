//! Writes a scene and one run of it as glTF 2.0.
//!
//! The first nodes are the joints, in order, with each piece's after its origin. The next is the *carrier*, their one parent, which has the
//! hero's root motion. Each other character hangs from an origin beside it. Each mesh is skinned, and has a node at the top of the scene.

mod animation;
mod document;
mod mesh;
mod scenery;
mod take;

use posec_assets::{Asset, Joint};
use serde_json::{Value, json};

pub use document::{Component, Container, Document, Target};
pub use mesh::influence_sets;
pub use take::Take;

use crate::error::Error;
use crate::output::Output;

pub fn export(mut take: Take, container: Container, output: Output) -> Result<(), Error> {
    take.name_pieces();
    let (asset, mut document) = (&take.model.asset, Document::new());
    let (mut tops, meshes) = add_characters(&mut document, asset, &take.other_roots());
    let scenery = take.scenery.write(&mut document, |name| free_name(asset, name));
    tops.extend(scenery.iter().map(|nodes| nodes.ground));
    document.add("scenes", json!({"nodes": tops}));
    animation::add(&mut document, &take, &meshes, scenery);
    output.write(|file| document.write(container, file))
}

/// A document with no animation, and the node of each mesh that has triangles.
pub fn character(asset: &Asset) -> (Document, Vec<Option<usize>>) {
    let mut document = Document::new();
    let (tops, meshes) = add_characters(&mut document, asset, &[]);
    document.add("scenes", json!({"nodes": tops}));
    (document, meshes)
}

/// Gives the nodes at the top of the scene, and the meshes'. `others` are the joints that the hero's root does not move.
fn add_characters(
    document: &mut Document,
    asset: &Asset,
    others: &[usize],
) -> (Vec<usize>, Vec<Option<usize>>) {
    let joints = &asset.skeleton.joints;
    joints.iter().for_each(|joint| _ = document.add("nodes", node(joint)));
    let carrier = document.add("nodes", json!({"name": free_name(asset, "root_motion")}));
    // A skin's joints need a common root, and characters without meshes share one skin.
    let top = match others {
        [] => carrier,
        _ => document
            .add("nodes", json!({"name": free_name(asset, "characters"), "children": [carrier]})),
    };
    for (index, joint) in joints.iter().enumerate() {
        let root = if others.contains(&index) { top } else { carrier };
        document.adopt(joint.parent.map_or(root, |parent| parent.index()), index);
    }
    let meshes = mesh::add_all(document, asset, carrier);
    ([top].into_iter().chain(meshes.iter().flatten().copied()).collect(), meshes)
}

/// A name that no joint has, since players find a node by name.
fn free_name(asset: &Asset, wanted: &str) -> String {
    let mut name = String::from(wanted);
    while asset.skeleton.find(&name).is_some() {
        name.push('_');
    }
    name
}

fn node(Joint { name, rest, .. }: &Joint) -> Value {
    let rotation = animation::unit(rest.rotation);
    json!({"name": name, "translation": rest.position, "rotation": rotation, "scale": rest.scale})
}
