//! Writes glTF documents.

use std::path::Path;

use base64::Engine;
use posec_assets::{Asset, DEFAULT_SIZE_LIMIT, MemoryLoader, import};
use serde_json::{Value, json};

#[derive(Clone)]
pub struct Document {
    pub json: Value,
    pub buffer: Vec<u8>,
}

impl Document {
    pub fn new(nodes: Value) -> Self {
        Self { json: json!({"asset": {"version": "2.0"}, "nodes": nodes}), buffer: Vec::new() }
    }

    /// Two joints with a skinned triangle, and a clip that slides the root 2 m along X in 1 s.
    pub fn character() -> Self {
        let mut doc = Self::new(json!([
            {"name": "hips", "children": [1]},
            {"name": "head", "translation": [0, 1, 0]},
            {"mesh": 0, "skin": 0},
        ]));
        doc.channel(0, "translation", "LINEAR", &[0.0, 1.0], &[0.0, 0.0, 0.0, 2.0, 0.0, 0.0]);
        doc.json["animations"][0]["name"] = json!("Slide");
        let attributes = json!({
            "POSITION": doc.floats("VEC3", &[0.0, 0.0, 0.0, 1.0, 0.0, 0.0, 0.0, 1.0, 0.0]),
            "JOINTS_0": doc.accessor("VEC4", 5121, 3, &[0, 0, 0, 0, 0, 1, 0, 0, 1, 9, 9, 9]),
            "WEIGHTS_0": doc.floats("VEC4", &[0., 0., 0., 0., 1., 3., 0., 0., 1., 0., 0., 0.]),
        });
        let indices = doc.accessor("SCALAR", 5121, 3, &[0, 1, 2]);
        doc.push("meshes", json!({"primitives": [{"attributes": attributes, "indices": indices}]}));
        let binds = [glam::Mat4::IDENTITY, glam::Mat4::from_translation(glam::Vec3::NEG_Y)];
        let binds = doc.floats("MAT4", binds.map(|matrix| matrix.to_cols_array()).as_flattened());
        doc.push("skins", json!({"joints": [0, 1], "inverseBindMatrices": binds}));
        doc
    }

    /// Appends to one of the root's lists, and gives the index.
    pub fn push(&mut self, list: &str, item: Value) -> usize {
        append(&mut self.json[list], item)
    }

    pub fn view(&mut self, bytes: &[u8]) -> usize {
        let offset = self.buffer.len();
        self.buffer.extend(bytes);
        self.push(
            "bufferViews",
            json!({"buffer": 0, "byteOffset": offset, "byteLength": bytes.len()}),
        )
    }

    pub fn accessor(&mut self, shape: &str, component: u32, count: usize, bytes: &[u8]) -> usize {
        let view = self.view(bytes);
        let item =
            json!({"bufferView": view, "type": shape, "componentType": component, "count": count});
        self.push("accessors", item)
    }

    pub fn floats(&mut self, shape: &str, values: &[f32]) -> usize {
        let width = match shape {
            "SCALAR" => 1,
            "VEC3" => 3,
            "VEC4" => 4,
            _ => 16,
        };
        self.accessor(shape, 5126, values.len() / width, &bytes(values))
    }

    /// Adds a channel to the first animation.
    pub fn channel(&mut self, node: usize, path: &str, mode: &str, times: &[f32], values: &[f32]) {
        let input = self.floats("SCALAR", times);
        let shape = match path {
            "rotation" => "VEC4",
            "weights" => "SCALAR",
            _ => "VEC3",
        };
        let output = self.floats(shape, values);
        if self.json["animations"].is_null() {
            self.push("animations", json!({}));
        }
        let animation = &mut self.json["animations"][0];
        let sampler = json!({"input": input, "output": output, "interpolation": mode});
        let sampler = append(&mut animation["samplers"], sampler);
        let channel = json!({"sampler": sampler, "target": {"node": node, "path": path}});
        append(&mut animation["channels"], channel);
    }

    /// Replaces the value at a JSON pointer, whose last key may be new.
    pub fn with(mut self, pointer: &str, value: Value) -> Self {
        let (parent, key) = pointer.rsplit_once('/').unwrap();
        let parent = self.json.pointer_mut(parent).unwrap();
        match key.parse::<usize>() {
            Ok(index) => parent[index] = value,
            Err(_) => parent[key] = value,
        }
        self
    }

    pub fn text(&self, uri: Option<&str>) -> String {
        let mut json = self.json.clone();
        if !self.buffer.is_empty() && json["buffers"].is_null() {
            json["buffers"] = json!([{"byteLength": self.buffer.len(), "uri": uri}]);
        }
        json.to_string()
    }

    pub fn embedded(&self) -> String {
        let data = base64::engine::general_purpose::STANDARD.encode(&self.buffer);
        self.text(Some(&format!("data:application/octet-stream;base64,{data}")))
    }

    pub fn glb(&self) -> Vec<u8> {
        let chunk = |kind: &[u8], bytes: &[u8], pad| {
            let mut bytes = bytes.to_vec();
            bytes.resize(bytes.len().next_multiple_of(4), pad);
            [&(bytes.len() as u32).to_le_bytes(), kind, &bytes].concat()
        };
        let text = chunk(b"JSON", self.text(None).as_bytes(), b' ');
        let body = [text, chunk(b"BIN\0", &self.buffer, 0)].concat();
        [b"glTF\x02\0\0\0", &(body.len() as u32 + 12).to_le_bytes()[..], &body].concat()
    }

    pub fn import(&self) -> Asset {
        import_bytes(self.glb()).unwrap()
    }

    pub fn error(&self) -> String {
        import_bytes(self.glb()).map(drop).unwrap_err()
    }
}

pub fn bytes(values: &[f32]) -> Vec<u8> {
    values.iter().flat_map(|x| x.to_le_bytes()).collect()
}

fn append(list: &mut Value, item: Value) -> usize {
    if list.is_null() {
        *list = json!([]);
    }
    let list = list.as_array_mut().unwrap();
    list.push(item);
    list.len() - 1
}

/// The asset, or what its error says after the file's name.
pub fn import_bytes(bytes: impl Into<Vec<u8>>) -> Result<Asset, String> {
    let loader = MemoryLoader::new().with("a.glb", bytes);
    let asset = import(&loader, Path::new("a.glb"), DEFAULT_SIZE_LIMIT);
    asset.map_err(|error| error.to_string().strip_prefix("a.glb: ").unwrap().to_owned())
}
