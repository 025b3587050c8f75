//! All of a glTF file, for a tool that writes it again with other meshes.

use std::path::Path;

use serde_json::Value;

use super::accessor::Data;
use super::json::{Accessor, Filter, Id};
use super::{GltfError, buffers, container, mesh};
use crate::import::{Budget, Cause, File, inside_folder, text};
use crate::{ImportError, Loader, Mesh, Skeleton};

pub struct Editable {
    pub json: Value,
    pub skeleton: Skeleton,
    /// Each primitive of triangles that the scene shows, with the indices of its mesh and of itself. It has the file's own
    /// vertices, so it may have no normals; and it has no morphs.
    pub primitives: Vec<([usize; 2], Mesh)>,
    pub accessors: Vec<Column>,
    /// The bytes of each image that is in a buffer, or in a file that could be read.
    pub images: Vec<Option<Vec<u8>>>,
}

/// An accessor's elements, one after another, as they are stored: a normalised integer is still an integer.
pub struct Column {
    pub width: usize,
    pub numbers: Vec<f64>,
}

impl Editable {
    /// `limit` is as an import's.
    pub fn read(loader: &dyn Loader, path: &Path, limit: u64) -> Result<Self, ImportError> {
        let (mut budget, settings) = (Budget::new(limit), Default::default());
        let read = budget.read(loader, path).and_then(|bytes| {
            let file = File { loader, path, bytes: &bytes, settings: &settings };
            super::open(&file, &mut budget, |data, nodes, _, budget| {
                refuse_unread(data)?;
                let json: Value =
                    serde_json::from_str(&text::unpadded(container::chunks(&bytes)?.0)?)
                        .map_err(GltfError::Json)?;
                budget.reserve(mesh::size(data, &nodes)?)?;
                let accessors = (0..data.root.accessors.len())
                    .map(|index| column(data, Id::new(index), budget));
                let accessors = accessors.collect::<Result<_, _>>()?;
                let images = json["images"].as_array().into_iter().flatten();
                let images =
                    images.map(|it| image(it, data, &file, budget)).collect::<Result<_, _>>()?;
                let primitives = mesh::primitives(data, &nodes)?;
                Ok(Self { json, skeleton: nodes.skeleton, primitives, accessors, images })
            })
        });
        read.map_err(|cause| ImportError { path: path.to_owned(), cause })
    }
}

/// An import skips these, and so they could not be written again.
fn refuse_unread(data: &Data) -> Result<(), GltfError> {
    let is_draco =
        |mesh: &super::json::Mesh| mesh.primitives.iter().any(|it| it.extensions.draco.is_some());
    if let Some(index) = data.root.meshes.iter().position(is_draco) {
        return Err(Id::<super::json::Mesh>::new(index)
            .invalid("is compressed with Draco; export it without"));
    }
    let is_colors =
        |view: &super::json::View| view.compressed().is_some_and(|it| it.filter == Filter::Color);
    match data.root.buffer_views.iter().position(is_colors) {
        Some(index) => Err(Id::<super::json::View>::new(index)
            .invalid("has meshopt's colour filter; export it without")),
        None => Ok(()),
    }
}

fn column(data: &Data, id: Id<Accessor>, budget: &mut Budget) -> Result<Column, Cause> {
    fn read<const N: usize>(
        data: &Data,
        id: Id<Accessor>,
        budget: &mut Budget,
    ) -> Result<Column, Cause> {
        let elements = data.open::<N>(id)?;
        budget.reserve(elements.size().saturating_mul(2))?;
        Ok(Column { width: N, numbers: elements.decode(|number| number)?.into_flattened() })
    }
    match &*id.get(data.root)?.shape {
        "SCALAR" => read::<1>(data, id, budget),
        "VEC2" => read::<2>(data, id, budget),
        "VEC3" => read::<3>(data, id, budget),
        "VEC4" => read::<4>(data, id, budget),
        _ => read::<16>(data, id, budget),
    }
}

fn image(
    image: &Value,
    data: &Data,
    file: &File,
    budget: &mut Budget,
) -> Result<Option<Vec<u8>>, Cause> {
    if let Some(view) = image["bufferView"].as_f64() {
        let bytes = data.view(Id::new(view as usize))?.0;
        return budget.reserve(bytes.len() as u64).map(|()| Some(bytes.to_vec()));
    }
    let path = image["uri"].as_str().and_then(|uri| inside_folder(&buffers::unescaped(uri)));
    Ok(path.and_then(|path| file.read_beside(&path, budget).ok()))
}
