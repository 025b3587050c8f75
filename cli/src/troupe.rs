//! An assembly as one thing to draw: all its pieces' joints and meshes in one asset.

use posec::{Instance, Matrix, internal::Outfit};
use posec_assets::Asset;
use posec_kernels::{JointId, MAX_JOINTS};

use crate::error::Error;
use crate::ground::in_world;
use crate::look::{Look, Wiring};
use crate::performance::asset_of;

pub struct Troupe {
    pub asset: Asset,
    /// For each piece, its real joints and how its curves show.
    pieces: Vec<(usize, Wiring)>,
}

impl Troupe {
    pub fn new(base: &Instance, outfit: &Outfit) -> Result<Self, Error> {
        let (mut whole, mut pieces) =
            (Asset { clips: Vec::new(), ..asset_of(&base.graph()).clone() }, Vec::new());
        for graph in outfit.poses(base).map(|(instance, _)| instance.graph()) {
            let (asset, before) = (asset_of(&graph), whole.skeleton.joints.len());
            if !pieces.is_empty() {
                if before + asset.skeleton.joints.len() > MAX_JOINTS {
                    return Err(Error::Files(format!(
                        "an assembly can be drawn with up to {MAX_JOINTS} joints in all"
                    )));
                }
                let (mut joints, mut meshes) =
                    (asset.skeleton.joints.clone(), asset.meshes.clone());
                let bindings =
                    meshes.iter_mut().flat_map(|mesh| &mut mesh.bindings).map(|it| &mut it.joint);
                for id in joints.iter_mut().map(|joint| &mut joint.parent).chain(bindings).flatten()
                {
                    *id = JointId(id.0 + before as u16);
                }
                whole.skeleton.joints.append(&mut joints);
                whole.meshes.append(&mut meshes);
            }
            pieces.push((
                asset.skeleton.joints.len(),
                Wiring::new(asset, posec::internal::curves(&graph)),
            ));
        }
        Ok(Self { asset: whole, pieces })
    }

    /// Evaluates every piece, and gives all their joints in the world.
    pub fn evaluate(&self, base: &mut Instance, outfit: &mut Outfit) -> (Vec<Matrix>, Look) {
        outfit.evaluate(base, &());
        let (mut joints, mut look) = (Vec::new(), Look::default());
        for ((_, pose), (real, wiring)) in outfit.poses(base).zip(&self.pieces) {
            joints.extend(&in_world(base, pose)[..*real]);
            look.morphs.extend(wiring.look(pose.curves()).morphs);
        }
        (joints, look)
    }
}
