//! What a scene's characters are drawn and exported as: the joints and meshes of all their pieces, in one asset.

mod meshes;
mod posing;

use std::ops::Range;

use posec::{Graph, Instance, ModelPose, Piece, Transform};
use posec_assets::{Asset, Joint, decompose};
use posec_kernels::{JointId, MAX_JOINTS};

pub use self::meshes::{dressed, spacing};
use self::meshes::{drop_idle_bindings, tint};
pub use self::posing::ModelFrame;
use crate::driver::Driver;
use crate::error::Error;
use crate::look::Wiring;
use crate::performance::asset_of;
use crate::pieces;

/// How many of a crowd are drawn.
const MEMBERS: usize = 8;

/// It gains a section for each piece that it is shown, and loses none, so it can draw any frame so far.
pub struct RenderModel {
    pub asset: Asset,
    pub sections: Vec<Section>,
    pub shows_ragdolls: bool,
    /// The weight profile for each piece that has it.
    weights: Option<String>,
    /// The hero's.
    pose: ModelPose,
    spacing: f32,
    /// Whether each character after the hero has a colour of its own.
    is_tinted: bool,
}

/// One of the characters that are drawn.
#[derive(Clone, Copy)]
pub enum Figure<'a> {
    /// A member of the hero's crowd, in which the hero is the first.
    Member(usize),
    /// Another character, with its index in the scene and its name.
    Other(usize, &'a str),
}

/// One piece's share of the asset.
pub struct Section {
    /// It tells which figure it is of, its name, and what it hangs from.
    key: String,
    /// The index in the scene of its character.
    pub character: usize,
    /// Its character's name unless that is the hero, and its own unless it is a base, as in `guard.cape`.
    pub name: Option<String>,
    /// For all but the hero's base, an added joint at the origin of its model space, from which the rest hang.
    pub origin: Option<usize>,
    /// Its real joints, which leave out virtual bones.
    pub joints: Range<usize>,
    pub meshes: Range<usize>,
    pub morphs: Range<usize>,
    pub wiring: Wiring,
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
        let mut model = Self {
            asset,
            sections: Vec::new(),
            weights,
            pose,
            spacing: 0.0,
            is_tinted: false,
            shows_ragdolls: false,
        };
        model.sections_of(character, Figure::Member(0))?;
        model.spacing = if graphs[0].is_crowd() { spacing(base) } else { 0.0 };
        Ok(model)
    }

    /// As [`new`](Self::new), with the rest of the scene in tints; and if the hero is a crowd's member, with a few others beside it.
    pub fn with_crowd<T>(driver: &mut Driver<T>, weights: Option<&str>) -> Result<Self, Error> {
        let mut model = Self::new(&driver.character, weights)?.tinted();
        driver.fill_crowd(MEMBERS.min(MAX_JOINTS / model.asset.skeleton.joints.len().max(1)));
        model.include(driver).map(|()| model)
    }

    pub fn tinted(self) -> Self {
        Self { is_tinted: true, ..self }
    }

    /// Makes sure that it has all of a driver's pieces.
    pub fn include<T>(&mut self, driver: &mut Driver<T>) -> Result<(), Error> {
        for (member, character) in driver.cast().enumerate() {
            self.sections_of(character, Figure::Member(member))?;
        }
        for (index, (name, other)) in (1..).zip(driver.others()) {
            other.with(|it| self.sections_of(it, Figure::Other(index, &name)))?;
        }
        Ok(())
    }

    /// The index of the section of each piece of a character.
    pub fn sections_of(
        &mut self,
        character: &Instance,
        figure: Figure,
    ) -> Result<Vec<(Piece, usize)>, Error> {
        let mut found: Vec<(Piece, usize)> = Vec::new();
        let (index, label, owner) = match figure {
            Figure::Member(member) => (0, member.to_string(), None),
            Figure::Other(index, name) => (index, format!("{index}:{name}"), Some(name)),
        };
        for (piece, name, own) in pieces::all(character) {
            let mount = character.mount(piece);
            let holder = mount.and_then(|mount| {
                let &(_, section) = found.iter().find(|it| it.0 == mount.on)?;
                Some((&self.sections[section], mount.joint))
            });
            let key = match holder {
                Some((holder, joint)) => format!("{}/{joint:?}/{name}", holder.key),
                None => format!("{label}/{name}"),
            };
            let parent = holder.and_then(|(holder, joint)| holder.joint(joint).or(holder.origin));
            let parent = parent.or_else(|| self.sections[found.first()?.1].origin);
            let known = self.sections.iter().position(|it| it.key == key);
            found.push((piece, known.unwrap_or(self.sections.len())));
            if known.is_none() {
                let origin = Joint {
                    name: if piece == Piece::BASE { "root_motion" } else { "origin" }.into(),
                    parent: parent.map(|it| JointId(it as u16)),
                    rest: mount.map_or(Transform::IDENTITY, |it| decompose(&it.offset)),
                };
                let (graph, weights) = (own.graph(), self.weights.as_deref());
                let profile =
                    weights.filter(|_| has_weights(&graph, weights)).or(character.profile(piece));
                let mut asset = dressed(&graph, character.lod(), profile)?;
                let wiring = Wiring::new(&asset, graph.curves());
                if self.is_tinted && index > 0 {
                    asset.meshes.iter_mut().for_each(|mesh| tint(mesh, index));
                }
                let names = Vec::from_iter(owner.into_iter().chain(pieces::name(character, piece)));
                let named = (!names.is_empty()).then(|| (names.join("."), origin));
                self.add((key, index), named, asset, wiring)?;
            }
        }
        Ok(found)
    }

    /// All but the hero's base come with a name and an origin.
    fn add(
        &mut self,
        (key, character): (String, usize),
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
                "an assembly or a scene can be drawn with up to {MAX_JOINTS} joints in all"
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
            character,
            name,
            origin,
            joints,
            meshes: own_meshes,
            morphs,
            wiring,
        });
        Ok(())
    }

    /// In a scene of several characters, the joints of each one that has no mesh.
    pub fn bare(&self) -> Vec<Range<usize>> {
        let has_mesh = |character| {
            let own = self.sections.iter().filter(|it| it.character == character);
            own.flat_map(|it| &self.asset.meshes[it.meshes.clone()])
                .any(|it| !it.triangles.is_empty())
        };
        let is_scene = self.sections.iter().any(|it| it.character > 0);
        let bare = self.sections.iter().filter(|it| is_scene && !has_mesh(it.character));
        bare.map(|it| it.joints.clone()).collect()
    }
}

impl Section {
    /// The asset's index for one of its piece's joints, if that is a real one.
    pub fn joint(&self, own: Option<usize>) -> Option<usize> {
        self.joints.clone().nth(own?)
    }
}
