//! A scene's boxes as nodes. Each is one cube, scaled, under the node of the ground that they stand on.

use glam::{Quat, Vec3};
use posec::internal::Scenery;
use posec_assets::Block;
use posec_kernels::Transform;
use serde_json::json;

use super::document::{Document, Target};
use crate::render::BOX_COLORS;

/// The scenery of a run, so far.
#[derive(Default)]
pub struct SceneryTake {
    /// Where the ground is at each key.
    pub ground: Vec<Transform>,
    /// Each with the first key that has it.
    blocks: Vec<(usize, Block)>,
}

pub struct SceneryNodes {
    pub ground: usize,
    /// Each box that comes after the first key: its node, its own first key and its size.
    pub late: Vec<(usize, usize, [f32; 3])>,
}

impl SceneryTake {
    /// Makes `key` the last.
    pub fn add(&mut self, key: usize, scenery: &Scenery) {
        let ground = scenery.ground.unwrap_or_default();
        self.ground.truncate(key);
        self.ground.push(Transform {
            position: ground.origin.as_vec3().into(),
            rotation: Quat::from_rotation_y(ground.yaw as f32).into(),
            ..Transform::IDENTITY
        });
        let known = self.blocks.len();
        self.blocks.extend(scenery.blocks.iter().skip(known).map(|&block| (key, block)));
    }

    /// `None` if it has no boxes. `free` gives a name that no joint has.
    pub fn write(
        &self,
        document: &mut Document,
        free: impl Fn(&str) -> String,
    ) -> Option<SceneryNodes> {
        self.blocks.first()?;
        let (mesh, mut late) = (add_cube(document), Vec::new());
        let ground = document.add("nodes", json!({"name": free("ground")}));
        for (number, &(key, block)) in (1..).zip(&self.blocks) {
            let node = json!({
                "name": free(&format!("box_{number}")), "mesh": mesh, "translation": block.centre.to_array(),
                "rotation": block.rotation().to_array(), "scale": block.size.to_array(),
            });
            let node = document.add("nodes", node);
            document.adopt(ground, node);
            late.extend((key > 0).then_some((node, key, block.size.into())));
        }
        Some(SceneryNodes { ground, late })
    }
}

fn add_cube(document: &mut Document) -> usize {
    let faces = Block { centre: Vec3::ZERO, size: Vec3::ONE, yaw: 0.0 }.faces(|_| Vec::new());
    let corners: Vec<[f32; 3]> =
        faces.iter().flat_map(|it| it.triangles().map(Into::into)).collect();
    let positions = document.accessor(&corners, Some(Target::Vertices));
    let color = BOX_COLORS[0].extend(1.0).to_array();
    let surface = json!({"baseColorFactor": color, "metallicFactor": 0, "roughnessFactor": 0.9});
    let primitive = json!({
        "attributes": {"POSITION": document.bounded(positions, &corners)},
        "material": document.add("materials", json!({"name": "box", "pbrMetallicRoughness": surface})),
    });
    document.add("meshes", json!({"name": "box", "primitives": [primitive]}))
}
