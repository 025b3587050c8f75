//! What a graph, an assembly or a crowd is drawn as: all its joints and meshes in one asset.

use glam::{Mat4, Vec3};
use posec::internal::{self, Outfit};
use posec::{Crowd, Graph, Instance, Matrix, Member, ModelPose};
use posec_assets::Asset;
use posec_kernels::{JointId, MAX_JOINTS};

use crate::error::Error;
use crate::ground::in_world;
use crate::look::{Look, Wiring};
use crate::performance::asset_of;

/// How many of a crowd are drawn, how many to a row, and how far apart as a share of their height.
const MEMBERS: usize = 8;
const ROW: usize = 4;
const SPACING: f32 = 0.75;

pub struct Troupe {
    pub asset: Asset,
    /// For each piece, its real joints and how its curves show.
    pieces: Vec<(usize, Wiring)>,
    pose: ModelPose,
    crowd: Option<(Crowd<ModelPose>, Vec<Member>)>,
}

/// A graph's asset without its clips, with the meshes of a level of detail and of a weight profile.
pub fn dressed(graph: &Graph, lod: u8, profile: Option<&str>) -> Result<Asset, Error> {
    let Asset { skeleton, meshes, kind, .. } = asset_of(graph);
    let meshes = internal::meshes(graph, lod, profile)
        .map_err(crate::script::failure)?
        .unwrap_or_else(|| meshes.clone());
    Ok(Asset {
        skeleton: skeleton.clone(),
        meshes,
        kind: kind.clone(),
        clips: Vec::new(),
        warnings: Vec::new(),
    })
}

impl Troupe {
    /// Each piece that has the `weights` is drawn with them.
    pub fn new(
        base: &Instance,
        outfit: Option<&Outfit>,
        weights: Option<&str>,
    ) -> Result<Self, Error> {
        let graph = base.graph();
        let mut cast: Vec<(Graph, Option<&str>)> = match outfit {
            Some(outfit) => {
                outfit.poses(base).map(|piece| piece.0.graph()).zip(outfit.profiles()).collect()
            }
            None => vec![(graph.clone(), None)],
        };
        let crowd =
            graph.crowd(graph.model_pose()).ok().filter(|_| outfit.is_none()).map(|mut crowd| {
                cast.resize(MEMBERS.min(MAX_JOINTS / graph.joints().len()).max(1), cast[0].clone());
                let members = cast.iter().map(|_| crowd.spawn()).collect();
                (crowd, members)
            });
        let has_weights = |graph: &Graph| graph.skin().profiles().any(|name| Some(name) == weights);
        if let Some(name) = weights.filter(|_| !cast.iter().any(|piece| has_weights(&piece.0))) {
            return Err(Error::Usage(format!(
                "--weights: no asset that is drawn has `weights {name}`"
            )));
        }

        let (mut whole, mut pieces) = (None::<Asset>, Vec::new());
        for (graph, profile) in &cast {
            let asset =
                dressed(graph, base.lod(), weights.filter(|_| has_weights(graph)).or(*profile))?;
            pieces
                .push((asset.skeleton.joints.len(), Wiring::new(&asset, internal::curves(graph))));
            whole = Some(match whole {
                Some(whole) => joined(whole, asset)?,
                None => asset,
            });
        }
        Ok(Self { asset: whole.expect("there is a base"), pieces, pose: graph.model_pose(), crowd })
    }

    /// Those of a lone graph, at the last evaluate.
    pub fn curves(&self) -> &[f32] {
        self.pose.curves()
    }

    /// Evaluates every piece, and gives all their joints in the world. A crowd's members all do what `base` picked in its
    /// last update, of `dt` seconds.
    pub fn evaluate(
        &mut self,
        base: &mut Instance,
        outfit: Option<&mut Outfit>,
        dt: f32,
    ) -> (Vec<Matrix>, Look) {
        let is_crowd = self.crowd.is_some();
        let poses: Vec<&ModelPose> = match (outfit, &mut self.crowd) {
            (Some(outfit), _) => {
                outfit.evaluate(base, &());
                outfit.poses(base).map(|piece| piece.1).collect()
            }
            (None, Some((crowd, members))) => {
                internal::follow(crowd, dt, members, base);
                crowd.evaluate();
                members.iter().map(|member| &crowd.poses()[member.pose()]).collect()
            }
            (None, None) => {
                base.evaluate(&mut self.pose);
                vec![&self.pose]
            }
        };
        let height = self.pose.matrices().iter().map(|matrix| matrix[3][1]).fold(0.0, f32::max);
        let (mut joints, mut look) = (Vec::new(), Look::default());
        for (index, (pose, (real, wiring))) in poses.into_iter().zip(&self.pieces).enumerate() {
            let first = joints.len();
            joints.extend(&in_world(base, pose)[..*real]);
            if is_crowd {
                let place = Vec3::new((index % ROW) as f32, 0.0, (index / ROW) as f32 * -1.5)
                    * SPACING
                    * height;
                let moved = |joint: &Matrix| {
                    Mat4::from_translation(place) * Mat4::from_cols_array_2d(joint)
                };
                joints[first..]
                    .iter_mut()
                    .for_each(|joint| *joint = moved(joint).to_cols_array_2d());
            }
            let own = wiring.look(pose.curves());
            look.morphs.extend(own.morphs);
            look.cell = if index == 0 { own.cell } else { look.cell };
        }
        (joints, look)
    }
}

fn joined(mut whole: Asset, Asset { skeleton, mut meshes, .. }: Asset) -> Result<Asset, Error> {
    let (before, mut joints) = (whole.skeleton.joints.len(), skeleton.joints);
    if before + joints.len() > MAX_JOINTS {
        return Err(Error::Files(format!(
            "an assembly can be drawn with up to {MAX_JOINTS} joints in all"
        )));
    }
    let bindings = meshes.iter_mut().flat_map(|mesh| &mut mesh.bindings).map(|it| &mut it.joint);
    for id in joints.iter_mut().map(|joint| &mut joint.parent).chain(bindings).flatten() {
        *id = JointId(id.0 + before as u16);
    }
    whole.skeleton.joints.append(&mut joints);
    whole.meshes.append(&mut meshes);
    Ok(whole)
}
