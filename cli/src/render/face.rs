//! Finds a character's face, and holds it still before the camera however the body moves.

use glam::{Affine3A, Vec3};
use posec_assets::{Asset, Mesh, has_word};
use posec_kernels::{JointId, Matrix};

use super::framing::Bounds;
use super::geometry::{Geometry, affine};

/// How much larger than the head the picture is, which leaves room for a jaw to open.
const ROOM: f32 = 1.08;

pub struct Face {
    head: JointId,
    /// The head's joint at rest.
    rest: Affine3A,
    /// Around its skin at rest.
    bounds: Bounds,
}

pub fn has_face(asset: &Asset) -> bool {
    Face::of(asset).is_some()
}

impl Face {
    /// The skin of an avatar's head; else of the first joint with the word "head" in its name that has any; else that of
    /// the joint which most of the morphs' vertices follow. Hair that swings is left out, since it may hang to the knees.
    pub fn of(asset: &Asset) -> Option<Self> {
        let skeleton = &asset.skeleton;
        let rest = skeleton.model_matrices(&skeleton.rest_pose());
        let positions = Geometry::new(asset, &rest, &[]).positions;
        let meshes = || asset.meshes.iter().filter(|mesh| !mesh.triangles.is_empty());
        let owners = meshes().flat_map(|mesh| (0..mesh.positions.len()).map(|at| owner(mesh, at)));
        let owners: Vec<Option<JointId>> = owners.collect();
        let face = |head: JointId| {
            let mut below = skeleton.below(&[head]);
            let swinging = asset.avatar.rig.springs.iter().flat_map(|spring| &spring.joints);
            let hair: Vec<_> = swinging.map(|it| it.joint).filter(|&joint| joint > head).collect();
            below.iter_mut().zip(skeleton.below(&hair)).for_each(|(it, is_hair)| *it &= !is_hair);
            let skin = owners.iter().zip(&positions);
            let skin = skin.filter(|(owner, _)| owner.is_some_and(|joint| below[joint.index()]));
            let bounds = Bounds::of(skin.map(|(_, position)| *position))?;
            Some(Self { head, rest: affine(&rest[head.index()]), bounds })
        };

        let neck = asset.avatar.chains.iter().find(|chain| chain.name == "Head");
        let stated = neck.and_then(|chain| chain.joints.last().copied());
        let named =
            skeleton.ids().filter(|id| has_word(&skeleton.joints[id.index()].name, &["head"]));
        let mut morphed = vec![0_usize; rest.len()];
        for mesh in meshes() {
            let moves = mesh.morphs.iter().flat_map(|morph| &morph.moves);
            moves
                .filter_map(|it| owner(mesh, it.0 as usize))
                .for_each(|id| morphed[id.index()] += 1);
        }
        let most = skeleton.ids().max_by_key(|id| morphed[id.index()]);
        stated
            .into_iter()
            .chain(named)
            .chain(most.filter(|id| morphed[id.index()] > 0))
            .find_map(face)
    }

    /// What takes the head from its place among `joints` back to its rest.
    pub fn steadying(&self, joints: &[Matrix]) -> Affine3A {
        self.rest * affine(&joints[self.head.index()]).inverse()
    }

    /// The points that must be in view, once it is steadied.
    pub fn outline(&self) -> Vec<Vec3> {
        self.bounds.corners(ROOM).collect()
    }
}

/// The joint that a vertex follows most.
fn owner(mesh: &Mesh, vertex: usize) -> Option<JointId> {
    let pulls = mesh.influences[vertex].into_iter().zip(mesh.weights[vertex]);
    let (binding, _) = pulls.max_by(|a, b| a.1.total_cmp(&b.1))?;
    mesh.bindings[usize::from(binding)].joint
}
