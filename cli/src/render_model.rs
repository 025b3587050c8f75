//! What a character is drawn and exported as: the joints and meshes of all its pieces, in one asset.

use std::ops::Range;

use glam::{Mat4, Vec3};
use posec::{Graph, Instance, Matrix, ModelPose, Piece, Transform, internal};
use posec_assets::{Asset, Joint, Mesh, decompose};
use posec_kernels::{JointId, MAX_JOINTS};

use crate::driver::Driver;
use crate::error::Error;
use crate::ground::matrix;
use crate::look::{Look, Wiring};
use crate::performance::asset_of;
use crate::pieces;

/// How many of a crowd are drawn, and how many to a row.
const MEMBERS: usize = 8;
const ROW: usize = 4;

/// It gains a section for each piece that it is shown, and loses none, so it can draw any frame so far.
pub struct RenderModel {
    pub asset: Asset,
    pub sections: Vec<Section>,
    /// The weight profile for each piece that has it.
    weights: Option<String>,
    pose: ModelPose,
    spacing: f32,
}

/// One piece's share of the asset.
pub struct Section {
    /// It tells which member of a crowd it is of, its name, and what it hangs from.
    key: String,
    /// The piece's name, unless it is a base.
    pub name: Option<String>,
    /// For a part or a prop, an added joint at the origin of its model space, from which the rest hang.
    pub origin: Option<usize>,
    /// Its real joints, which leave out virtual bones.
    pub joints: Range<usize>,
    pub meshes: Range<usize>,
    pub morphs: Range<usize>,
    pub wiring: Wiring,
}

/// The pieces that were there at one moment. Any model of the same pieces can draw it.
#[derive(Clone, Default)]
pub struct ModelFrame(Vec<PieceFrame>);

#[derive(Clone)]
struct PieceFrame {
    key: String,
    /// With its origin first, if it has one.
    joints: Vec<Matrix>,
    look: Look,
}

impl ModelFrame {
    pub fn memory_bytes(&self) -> usize {
        self.0.iter().map(|it| size_of_val(&*it.joints) + size_of_val(&*it.look.morphs)).sum()
    }
}

/// A graph's asset without its clips, with the meshes of a level of detail and of a weight profile.
pub fn dressed(graph: &Graph, lod: u8, profile: Option<&str>) -> Result<Asset, Error> {
    let Asset { skeleton, meshes, kind, .. } = asset_of(graph);
    let meshes = internal::meshes(graph, lod, profile)
        .map_err(crate::script::failure)?
        .unwrap_or_else(|| meshes.clone());
    Ok(Asset { meshes, kind: kind.clone(), ..Asset::new(skeleton.clone()) })
}

fn has_weights(graph: &Graph, name: Option<&str>) -> bool {
    graph.skin().profiles().any(|known| Some(known) == name)
}

impl RenderModel {
    /// Each piece that has the `weights` is drawn with them.
    pub fn new(character: &Instance, weights: Option<&str>) -> Result<Self, Error> {
        let graphs: Vec<Graph> = pieces::all(character).map(|it| it.2.graph()).collect();
        if let Some(name) = weights.filter(|_| !graphs.iter().any(|it| has_weights(it, weights))) {
            let skins: Vec<_> = graphs.iter().map(Graph::skin).collect();
            let advice =
                posec_package::did_you_mean(name, skins.iter().flat_map(posec::Skin::profiles));
            return Err(Error::Usage(format!(
                "--weights: no asset that is drawn has `weights {name}`{advice}"
            )));
        }
        let base = asset_of(&graphs[0]);
        let mut asset = Asset { kind: base.kind.clone(), ..Asset::new(base.skeleton.clone()) };
        asset.skeleton.joints.clear();
        asset.avatar = base.avatar.clone();
        let (weights, pose) = (weights.map(Into::into), graphs[0].model_pose());
        let mut model = Self { asset, sections: Vec::new(), weights, pose, spacing: 0.0 };
        model.sections_of(character, 0)?;
        model.spacing = if graphs[0].is_crowd() { spacing(base) } else { 0.0 };
        Ok(model)
    }

    /// As [`new`](Self::new), and if the character is a crowd's member, with a few others beside it.
    pub fn with_crowd<T>(driver: &mut Driver<T>, weights: Option<&str>) -> Result<Self, Error> {
        let mut model = Self::new(&driver.character, weights)?;
        driver.fill_crowd(MEMBERS.min(MAX_JOINTS / model.asset.skeleton.joints.len().max(1)));
        model.include(driver).map(|()| model)
    }

    /// Makes sure that it has all of a driver's pieces.
    pub fn include<T>(&mut self, driver: &mut Driver<T>) -> Result<(), Error> {
        driver.cast().enumerate().try_for_each(|(at, it)| self.sections_of(it, at).map(drop))
    }

    /// The index of the section of each piece of a character, which is some `member` of its crowd.
    pub fn sections_of(
        &mut self,
        character: &Instance,
        member: usize,
    ) -> Result<Vec<(Piece, usize)>, Error> {
        let mut found: Vec<(Piece, usize)> = Vec::new();
        for (piece, name, own) in pieces::all(character) {
            let mount = character.mount(piece);
            let holder = mount.and_then(|mount| {
                let &(_, section) = found.iter().find(|it| it.0 == mount.on)?;
                Some((&self.sections[section], mount.joint))
            });
            let key = match holder {
                Some((holder, joint)) => format!("{}/{joint:?}/{name}", holder.key),
                None => format!("{member}/{name}"),
            };
            let parent = holder.and_then(|(holder, joint)| holder.joint(joint).or(holder.origin));
            let known = self.sections.iter().position(|it| it.key == key);
            found.push((piece, known.unwrap_or(self.sections.len())));
            if known.is_none() {
                let origin = Joint {
                    name: "origin".into(),
                    parent: parent.map(|it| JointId(it as u16)),
                    rest: mount.map_or(Transform::IDENTITY, |it| decompose(&it.offset)),
                };
                let (graph, weights) = (own.graph(), self.weights.as_deref());
                let profile =
                    weights.filter(|_| has_weights(&graph, weights)).or(character.profile(piece));
                let asset = dressed(&graph, character.lod(), profile)?;
                let wiring = Wiring::new(&asset, graph.curves());
                self.add(
                    key,
                    (piece != Piece::BASE).then(|| (name.into(), origin)),
                    asset,
                    wiring,
                )?;
            }
        }
        Ok(found)
    }

    /// A part or a prop comes with its name and its origin.
    fn add(
        &mut self,
        key: String,
        piece: Option<(String, Joint)>,
        Asset { mut skeleton, mut meshes, .. }: Asset,
        wiring: Wiring,
    ) -> Result<(), Error> {
        let (all, (name, origin_joint)) = (&mut self.asset.skeleton.joints, piece.unzip());
        let origin = name.as_ref().map(|_| all.len());
        let first = origin.map_or(all.len(), |origin| origin + 1);
        let joints = first..first + skeleton.joints.len();
        if joints.end > MAX_JOINTS {
            return Err(Error::Files(format!(
                "an assembly can be drawn with up to {MAX_JOINTS} joints in all"
            )));
        }
        meshes.iter_mut().for_each(drop_idle_bindings);
        let bindings =
            meshes.iter_mut().flat_map(|mesh| &mut mesh.bindings).map(|it| &mut it.joint);
        for id in skeleton.joints.iter_mut().map(|joint| &mut joint.parent).chain(bindings) {
            *id = id.map(|id| first + id.index()).or(origin).map(|at| JointId(at as u16));
        }
        all.extend(origin_joint.into_iter().chain(skeleton.joints));
        let before = self.sections.last().map_or(0, |last| last.morphs.end);
        let morphs = before..before + meshes.iter().map(|mesh| mesh.morphs.len()).sum::<usize>();
        let own_meshes = self.asset.meshes.len()..self.asset.meshes.len() + meshes.len();
        self.asset.meshes.append(&mut meshes);
        self.sections.push(Section {
            key,
            name,
            origin,
            joints,
            meshes: own_meshes,
            morphs,
            wiring,
        });
        Ok(())
    }

    /// The base's, at the last evaluate.
    pub fn curves(&self) -> &[f32] {
        self.pose.curves()
    }

    /// Evaluates a driver's character in the world, with the rest of its crowd in rows beside it.
    pub fn evaluate<T>(&mut self, driver: &mut Driver<T>) -> Result<ModelFrame, Error> {
        let (root, mut frame) = (matrix(driver.character.root()), ModelFrame::default());
        for (member, character) in driver.cast().enumerate() {
            let place = Vec3::new((member % ROW) as f32, 0.0, (member / ROW) as f32 * -1.5);
            let place = root * Mat4::from_translation(place * self.spacing);
            self.evaluate_into(&mut frame, character, member, place)?;
        }
        Ok(frame)
    }

    /// Where a bone of the character that was last evaluated is in the world, or NaN if it has no such bone now.
    pub fn place(&self, character: &Instance, bone: &str) -> Vec3 {
        let Ok((piece, joint)) = pieces::bone(character, bone) else { return Vec3::NAN };
        let in_model = pieces::pose(character, piece, &self.pose).matrices()[joint][3];
        matrix(character.root()).transform_point3(Vec3::from_slice(&in_model))
    }

    /// Evaluates one character, in its model space.
    pub fn evaluate_alone(&mut self, character: &mut Instance) -> Result<ModelFrame, Error> {
        let mut frame = ModelFrame::default();
        self.evaluate_into(&mut frame, character, 0, Mat4::IDENTITY).map(|()| frame)
    }

    fn evaluate_into(
        &mut self,
        frame: &mut ModelFrame,
        character: &mut Instance,
        member: usize,
        place: Mat4,
    ) -> Result<(), Error> {
        character.evaluate(&mut self.pose);
        for (piece, section) in self.sections_of(character, member)? {
            let Section { key, origin, joints, wiring, .. } = &self.sections[section];
            let pose = pieces::pose(character, piece, &self.pose);
            let origin = origin.map(|_| pieces::origin(character, piece, &self.pose));
            let joints = origin.iter().chain(&pose.matrices()[..joints.len()]);
            let joints = joints.map(|it| (place * Mat4::from_cols_array_2d(it)).to_cols_array_2d());
            let (key, look) = (key.clone(), wiring.look(pose.curves()));
            frame.0.push(PieceFrame { key, joints: joints.collect(), look });
        }
        Ok(())
    }

    /// A matrix for each of its asset's joints. A piece that a frame lacks is shrunk to a point within the base.
    pub fn joints(&self, frame: &ModelFrame) -> (Vec<Matrix>, Look) {
        let mut point = Matrix::default();
        point[3] = frame.0.first().and_then(|it| it.joints.first()).map_or(point[3], |it| it[3]);
        let (mut joints, mut look) = (Vec::new(), Look::default());
        for section in &self.sections {
            let count = section.joints.end - joints.len();
            let fits = |it: &&PieceFrame| it.key == section.key && it.joints.len() == count;
            if let Some(own) = frame.0.iter().find(fits) {
                look.cell = if joints.is_empty() { own.look.cell } else { look.cell };
                joints.extend(&own.joints);
                look.morphs.extend(&own.look.morphs);
            }
            joints.resize(section.joints.end, point);
            look.morphs.resize(section.morphs.end, 0.0);
        }
        (joints, look)
    }
}

impl Section {
    /// The asset's index for one of its piece's joints, if that is a real one.
    pub fn joint(&self, own: Option<usize>) -> Option<usize> {
        self.joints.clone().nth(own?)
    }
}

/// Drops the bindings that have no joint and move no vertex, as a part cut from a whole body has. An export would give each a node.
fn drop_idle_bindings(mesh: &mut Mesh) {
    let mut is_kept: Vec<bool> = mesh.bindings.iter().map(|it| it.joint.is_some()).collect();
    let pulls = mesh.influences.as_flattened().iter().zip(mesh.weights.as_flattened());
    pulls.filter(|pull| *pull.1 > 0.0).for_each(|pull| is_kept[usize::from(*pull.0)] = true);
    let count_before = |count: &mut u16, &is_kept: &bool| {
        Some(std::mem::replace(count, count.saturating_add(is_kept.into())))
    };
    let places: Vec<u16> = is_kept.iter().scan(0, count_before).collect();
    for influence in mesh.influences.as_flattened_mut() {
        *influence = places.get(usize::from(*influence)).copied().unwrap_or(0);
    }
    let mut is_kept = is_kept.into_iter();
    mesh.bindings.retain(|_| is_kept.next().unwrap_or(true));
}

/// How far apart copies of a character must stand.
pub fn spacing(asset: &Asset) -> f32 {
    let rest = asset.skeleton.model_matrices(&asset.skeleton.rest_pose());
    let points = crate::render::Geometry::new(asset, &rest, &[])
        .positions
        .into_iter()
        .filter(|point| point.is_finite());
    let size =
        points.fold(Vec3::ZERO, |size, point| size.max(point.abs())) * Vec3::new(2.0, 0.75, 2.0);
    size.max_element()
}
