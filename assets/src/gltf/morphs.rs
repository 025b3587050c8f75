//! Morph targets: their names, and how they move a primitive's vertices.

use serde_json::Value;

use super::GltfError;
use super::accessor::{Data, Elements};
use super::json::{self, Id, Primitive, Root};
use crate::asset::{Mesh, Morph};
use crate::import::face_normal;
use crate::names::make_unique_in_any_case;

/// For each mesh, the names of its targets. Those without one are numbered through the whole file.
pub(super) fn names(root: &Root, warnings: &mut Vec<String>) -> Vec<Vec<String>> {
    fn listed(extras: &Option<Box<Value>>) -> Option<&Vec<Value>> {
        extras.as_ref()?.get("targetNames")?.as_array()
    }
    let mut before = 0;
    let name_targets = |mesh: &json::Mesh| {
        // The specification has no names. Most exporters list them in the mesh, a few in a primitive.
        let given = listed(&mesh.extras).or_else(|| listed(&mesh.primitives.first()?.extras));
        let name = |index: usize| given?.get(index)?.as_str();
        let count = mesh.primitives.iter().map(|part| part.targets.len()).max().unwrap_or(0);
        let items = (0..count).map(|i| (name(i).unwrap_or(""), format!("morph_{}", before + i)));
        let items: Vec<_> = items.collect();
        before += count;
        make_unique_in_any_case("morph", &items, warnings)
    };
    root.meshes.iter().map(name_targets).collect()
}

/// What a target adds to the positions and to the normals.
pub(super) struct Target<'a>([Option<Elements<'a, 3>>; 2]);

pub(super) fn open<'a>(
    data: &Data<'a>,
    mesh: Id<json::Mesh>,
    primitive: &Primitive,
    vertices: usize,
) -> Result<Vec<Target<'a>>, GltfError> {
    let open = |id| {
        let elements = data.open(id)?;
        match elements.count == vertices {
            true => Ok(elements),
            false => Err(mesh.invalid("has a morph target of another length than its positions")),
        }
    };
    let target = |target: &json::MorphTarget| {
        Ok(Target([target.position.map(open).transpose()?, target.normal.map(open).transpose()?]))
    };
    primitive.targets.iter().map(target).collect()
}

impl Target<'_> {
    /// If `mesh` was given flat faces, `sources` has the file's vertex for each of its own.
    pub fn decode(
        &self,
        name: &str,
        rest: f32,
        mesh: &Mesh,
        sources: Option<&[u32]>,
    ) -> Result<Morph, GltfError> {
        let [positions, normals] =
            self.0.each_ref().map(|part| part.as_ref().map_or(Ok(Vec::new()), Elements::floats));
        let (positions, normals) = (positions?, normals?);
        let at =
            |list: &[[f32; 3]], vertex: u32| list.get(vertex as usize).map_or([0.0; 3], |it| *it);
        let shift = |vertex: u32| match sources {
            None => (vertex, at(&positions, vertex), at(&normals, vertex)),
            Some(sources) => {
                let offset = |corner: u32| at(&positions, sources[corner as usize]);
                let corners = mesh.triangles[vertex as usize / 3];
                let moved = corners.map(|corner| add(at(&mesh.positions, corner), offset(corner)));
                let before = at(&mesh.normals, vertex).map(|x| -x);
                (vertex, offset(vertex), add(face_normal(moved), before))
            }
        };
        let moves = (0..mesh.positions.len() as u32).map(shift);
        let moves = moves.filter(|(_, position, normal)| [*position, *normal] != [[0.0; 3]; 2]);
        Ok(Morph { name: name.to_owned(), rest, moves: moves.collect() })
    }
}

fn add(a: [f32; 3], b: [f32; 3]) -> [f32; 3] {
    [a[0] + b[0], a[1] + b[1], a[2] + b[2]]
}
