//! How curves show on an asset: as the weights of its morphs, and as the cell of its sprite sheet.

use std::collections::HashMap;

use posec_assets::{Asset, SPRITE};

/// What some curves make of an asset at one instant.
#[derive(Clone, Default)]
pub struct Look {
    /// A weight for each morph of each mesh, in order.
    pub morphs: Vec<f32>,
    /// An index into a sheet's cells, which may be past the last.
    pub cell: usize,
}

/// Which of a list of curves drives what. Names match in any letter case.
pub struct Wiring {
    /// For each morph, its curve and its weight at rest.
    morphs: Vec<(Option<usize>, f32)>,
    sprite: Option<usize>,
}

impl Wiring {
    pub fn new<'a>(asset: &Asset, curves: impl Iterator<Item = &'a str>) -> Self {
        let mut indices = HashMap::new();
        for (index, name) in curves.enumerate() {
            indices.entry(name.to_lowercase()).or_insert(index);
        }
        let curve = |name: &str| indices.get(&name.to_lowercase()).copied();
        let morphs = asset.meshes.iter().flat_map(|mesh| &mesh.morphs);
        Self {
            morphs: morphs.map(|it| (curve(&it.name), it.rest)).collect(),
            sprite: curve(SPRITE),
        }
    }

    /// `values` has one for each of the curves.
    pub fn look(&self, values: &[f32]) -> Look {
        let value = |curve: Option<usize>| curve.map(|at| values[at]).filter(|it| it.is_finite());
        Look {
            morphs: self.morphs.iter().map(|&(curve, rest)| value(curve).unwrap_or(rest)).collect(),
            cell: value(self.sprite).map_or(0, |cell| cell.round() as usize),
        }
    }
}
