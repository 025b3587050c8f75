//! Writes a glTF again with a level's triangles. Its nodes, materials, images, morphs and clips are kept.

use std::collections::HashMap;

use posec_assets::{Column, Editable, Mesh, heaviest};
use serde_json::{Value, json};

use super::Level;
use crate::export::{Component, Document, Target};

struct Writer<'a> {
    file: &'a Editable,
    document: Document,
    /// The accessors that have been copied whole.
    copies: HashMap<usize, usize>,
}

/// With `influences`, each vertex keeps that many of its heaviest.
pub fn rewrite(
    file: &Editable,
    level: &Level,
    influences: Option<usize>,
) -> Result<Document, String> {
    let mut json = file.json.clone();
    let lists =
        ["accessors", "bufferViews", "buffers", "meshes", "skins", "animations", "nodes", "images"];
    let [_, _, _, mut meshes, mut skins, mut animations, mut nodes, mut images] =
        lists.map(|list| take(&mut json, list));
    for list in ["extensionsUsed", "extensionsRequired"] {
        let mut names = take(&mut json, list);
        names.retain(|name| !name.as_str().is_some_and(|name| name.ends_with("_compression")));
        give(&mut json, list, names);
    }
    let mut writer = Writer { file, document: Document::from_json(json), copies: HashMap::new() };

    let simplified: HashMap<_, _> =
        file.primitives.iter().zip(&level.triangles).map(|(it, to)| (it.0, (&it.1, to))).collect();
    for (index, mesh) in meshes.iter_mut().enumerate() {
        let mut kept = Vec::new();
        for (own, mut primitive) in take(mesh, "primitives").into_iter().enumerate() {
            match simplified.get(&[index, own]) {
                Some((_, triangles)) if triangles.is_empty() && own > 0 => continue,
                // A mesh must have a primitive, so one triangle with no area stands for a first that is gone.
                Some(&(source, triangles)) if triangles.is_empty() => {
                    writer.simplified(&mut primitive, source, &[[0; 3]], influences)?
                }
                Some(&(source, triangles)) => {
                    writer.simplified(&mut primitive, source, triangles, influences)?
                }
                None => {
                    attributes(&mut primitive)
                        .try_for_each(|it| writer.copy(it, Some(Target::Vertices)))?;
                    primitive
                        .get_mut("indices")
                        .into_iter()
                        .try_for_each(|it| writer.copy(it, Some(Target::Indices)))?;
                }
            }
            kept.push(primitive);
        }
        give(mesh, "primitives", kept);
    }
    let binds = skins.iter_mut().filter_map(|skin| skin.get_mut("inverseBindMatrices"));
    let samplers =
        animations.iter_mut().filter_map(|it| it.get_mut("samplers")?.as_array_mut()).flatten();
    let keys = samplers.filter_map(Value::as_object_mut).flatten();
    let keys =
        keys.filter(|field| ["input", "output"].contains(&field.0.as_str())).map(|field| field.1);
    let instanced =
        nodes.iter_mut().filter_map(|node| node.pointer_mut("/extensions/EXT_mesh_gpu_instancing"));
    binds
        .chain(keys)
        .chain(instanced.flat_map(attributes))
        .try_for_each(|it| writer.copy(it, None))?;
    for (image, bytes) in images.iter_mut().zip(&file.images) {
        let (Some(image), Some(bytes)) = (image.as_object_mut(), bytes) else { continue };
        if let Some(kind) =
            image.get("mimeType").cloned().or_else(|| media_type(bytes).map(Into::into))
        {
            image.remove("uri");
            image.extend([
                ("mimeType".into(), kind),
                ("bufferView".into(), writer.document.view(bytes, None).into()),
            ]);
        }
    }
    for (list, items) in lists[3..].iter().zip([meshes, skins, animations, nodes, images]) {
        give(&mut writer.document.json, list, items);
    }
    Ok(writer.document)
}

fn take(object: &mut Value, list: &str) -> Vec<Value> {
    match object.as_object_mut().and_then(|object| object.shift_remove(list)) {
        Some(Value::Array(items)) => items,
        _ => Vec::new(),
    }
}

/// glTF allows no empty list.
fn give(object: &mut Value, list: &str, items: Vec<Value>) {
    if let (Some(object), false) = (object.as_object_mut(), items.is_empty()) {
        object.insert(list.into(), items.into());
    }
}

/// The accessors of a primitive's attributes and morph targets.
fn attributes(primitive: &mut Value) -> impl Iterator<Item = &mut Value> {
    let sets = primitive.as_object_mut().into_iter().flatten().flat_map(|(name, value)| {
        match (name.as_str(), value) {
            ("attributes", set) => std::slice::from_mut(set),
            ("targets", Value::Array(sets)) => sets,
            _ => &mut [],
        }
    });
    sets.filter_map(Value::as_object_mut).flat_map(|set| set.values_mut())
}

fn media_type(bytes: &[u8]) -> Option<&'static str> {
    let known: [(&[u8], _); 4] = [
        (b"\x89PNG", "image/png"),
        (b"\xff\xd8", "image/jpeg"),
        (b"RIFF", "image/webp"),
        (b"\xabKTX", "image/ktx2"),
    ];
    known.into_iter().find(|known| bytes.starts_with(known.0)).map(|known| known.1)
}

impl Writer<'_> {
    fn simplified(
        &mut self,
        primitive: &mut Value,
        source: &Mesh,
        triangles: &[[u32; 3]],
        cap: Option<usize>,
    ) -> Result<(), String> {
        let (mut vertices, mut places) = (Vec::new(), HashMap::new());
        let mut place = |&old: &u32| {
            *places.entry(old).or_insert_with(|| {
                vertices.push(old as usize);
                vertices.len() as u32 - 1
            })
        };
        let corners: Vec<[u32; 1]> =
            triangles.as_flattened().iter().map(|old| [place(old)]).collect();

        let cap = cap.filter(|_| {
            primitive["attributes"].get("JOINTS_0").is_some() && source.bindings.len() > 1
        });
        if let (Some(_), Some(named)) = (cap, primitive["attributes"].as_object_mut()) {
            named.retain(|name, _| !name.starts_with("JOINTS_") && !name.starts_with("WEIGHTS_"));
        }
        for accessor in attributes(primitive) {
            *accessor = self
                .gathered(self.index(accessor)?, Some(&vertices), Some(Target::Vertices))?
                .into();
        }
        if let Some(cap) = cap {
            let pulls = vertices
                .iter()
                .map(|&old| heaviest(source.influences[old], source.weights[old], cap));
            let (joints, weights): (Vec<_>, Vec<_>) = pulls.unzip();
            primitive["attributes"]["JOINTS_0"] =
                self.document.accessor(&joints, Some(Target::Vertices)).into();
            primitive["attributes"]["WEIGHTS_0"] =
                self.document.accessor(&weights, Some(Target::Vertices)).into();
        }
        let target = Some(Target::Indices);
        let indices = match vertices.len() < u16::MAX.into() {
            true => self
                .document
                .accessor(&corners.iter().map(|it| [it[0] as u16]).collect::<Vec<_>>(), target),
            false => self.document.accessor(&corners, target),
        };
        (primitive["indices"], primitive["mode"]) = (indices.into(), 4.into());
        Ok(())
    }

    fn index(&self, accessor: &Value) -> Result<usize, String> {
        let index = accessor.as_f64().filter(|&index| index >= 0.0).map(|index| index as usize);
        index
            .filter(|&index| index < self.file.accessors.len())
            .ok_or_else(|| format!("it has no accessor {accessor}"))
    }

    fn copy(&mut self, accessor: &mut Value, target: Option<Target>) -> Result<(), String> {
        let old = self.index(accessor)?;
        let new =
            self.copies.get(&old).copied().map_or_else(|| self.gathered(old, None, target), Ok)?;
        self.copies.insert(old, new);
        *accessor = new.into();
        Ok(())
    }

    /// An accessor with some of another's elements, or all, in the same type.
    fn gathered(
        &mut self,
        old: usize,
        elements: Option<&[usize]>,
        target: Option<Target>,
    ) -> Result<usize, String> {
        let (Column { width, numbers }, source) =
            (&self.file.accessors[old], &self.file.json["accessors"][old]);
        let all: Vec<&[f64]> = numbers.chunks(*width).collect();
        let picked = elements
            .map(|elements| elements.iter().map(|&index| all.get(index).copied()).collect());
        let rows: Vec<_> =
            picked.unwrap_or(Some(all)).ok_or(format!("accessor {old} has too few elements"))?;
        let kind = source["componentType"].as_f64().unwrap_or_default() as u32;
        let view = match kind {
            i8::TYPE => self.view(&rows, target, |number| number as i8),
            u8::TYPE => self.view(&rows, target, |number| number as u8),
            i16::TYPE => self.view(&rows, target, |number| number as i16),
            u16::TYPE => self.view(&rows, target, |number| number as u16),
            u32::TYPE => self.view(&rows, target, |number| number as u32),
            _ => self.view(&rows, target, |number| number as f32),
        };
        let mut accessor = json!({"bufferView": view, "componentType": kind, "count": rows.len(), "type": source["type"]});
        if source["normalized"] == true {
            accessor["normalized"] = true.into();
        }
        for (name, pick) in [("min", f64::min as fn(_, _) -> _), ("max", f64::max)] {
            if source.get(name).is_some() {
                accessor[name] =
                    (0..*width).map(|part| rows.iter().map(|row| row[part]).reduce(pick)).collect();
            }
        }
        Ok(self.document.add("accessors", accessor))
    }

    /// Each of a vertex's attributes must start on a multiple of four bytes.
    fn view<T: Component>(
        &mut self,
        rows: &[&[f64]],
        target: Option<Target>,
        narrow: fn(f64) -> T,
    ) -> usize {
        let bytes = rows[0].len() * size_of::<T>();
        let stride = if matches!(target, Some(Target::Vertices)) {
            bytes.next_multiple_of(4)
        } else {
            bytes
        };
        let padded = rows
            .iter()
            .flat_map(|row| row.iter().copied().chain([0.0; 3]).take(stride / size_of::<T>()));
        let view = self.document.view(&padded.map(narrow).collect::<Vec<_>>(), target);
        if stride != bytes {
            self.document.json["bufferViews"][view]["byteStride"] = stride.into();
        }
        view
    }
}
