//! Plays one skeleton's clips on another. Motion matching's features depend on the results, so as in `prepare`, all
//! that runs at load is scalar `f64` and `libm`.

mod build;
mod chains;
mod doubts;
mod legs;
mod named;
mod place;
mod recognise;
mod reference;

use std::sync::Arc;

use posec_kernels::{JointId, Kernels, Layout, LayoutError, Refit, Row, Transform};

use crate::asset::{Clip, Joint, Skeleton};
use crate::pack::Spare;
use crate::space::{quaternion, vector};
use crate::virtuals::Virtual;
pub use build::{Build, Passage};
use chains::Chained;
pub use doubts::doubt;
use named::Named;
pub use named::Translation;
pub(crate) use place::{Place, in_model};
pub use recognise::{Chain, Recognised, recognise};

/// One of the two skeletons.
#[derive(Clone, Debug)]
pub struct Side {
    pub skeleton: Skeleton,
    pub virtuals: Vec<Virtual>,
    pub hips: JointId,
    /// Those that the script declares. Any others are recognised.
    pub chains: Vec<Chain>,
    /// Local transforms to take for its rest pose.
    pub rest: Option<Vec<Transform>>,
}

/// How joints are paired.
#[derive(Clone, Debug)]
pub enum Method {
    /// Each with its namesake. There is a mode for each of the target's joints, and then for its virtual bones.
    Names(Vec<Translation>),
    Chains {
        ik: bool,
    },
}

#[derive(Clone, Debug, PartialEq, thiserror::Error)]
pub enum RetargetError {
    #[error("they have no chain in common")]
    NoChains,
    #[error("they have no bone's name in common")]
    NoNames,
    #[error("it does not stand upright at rest")]
    Contorted { is_source: bool },
    #[error("its chain `{chain}` does not hang from the last bone of `Root`")]
    Detached { is_source: bool, chain: String },
    #[error(transparent)]
    Layout(#[from] LayoutError),
}

pub struct Retarget {
    source: Side,
    target: Side,
    how: How,
    /// With scale and virtual bones.
    source_layout: Arc<Layout>,
    /// If the two have their joints in the same lanes, all that there is to do.
    refit: Option<Refit>,
}

enum How {
    Names(Named),
    Chains(Chained),
}

impl Side {
    fn joints(&self) -> usize {
        self.skeleton.joints.len() + self.virtuals.len()
    }

    /// Works out some of the virtual bones of a pose from its real joints.
    fn derive(&self, pose: &mut [Transform], is_wanted: impl Fn(usize) -> bool) {
        for (index, bone) in (self.skeleton.joints.len()..).zip(&self.virtuals) {
            if is_wanted(index) {
                pose[index] = bone.in_pose(&self.skeleton, pose);
            }
        }
    }
}

/// Whether two skeletons are one, but for the lengths of their bones.
pub fn are_alike(one: &Skeleton, other: &Skeleton) -> bool {
    /// The cosines of half of 5° between two rotations, and of 30° between two bones.
    const ALIGNED: (f64, f64) = (0.999, 0.866);
    let is_alike = |(a, b): (&Joint, &Joint)| {
        let [from, to] = [a, b].map(|joint| vector(joint.rest.position));
        (&a.name, a.parent) == (&b.name, b.parent)
            && quaternion(a.rest.rotation).dot(quaternion(b.rest.rotation)).abs() > ALIGNED.0
            && (a.parent.is_none() || from.dot(to) >= ALIGNED.1 * from.length() * to.length())
    };
    one.joints.len() == other.joints.len() && one.joints.iter().zip(&other.joints).all(is_alike)
}

impl Retarget {
    pub fn new(source: Side, target: Side, method: &Method) -> Result<Self, RetargetError> {
        let source_layout = Arc::new(source.skeleton.with_virtuals(&source.virtuals).layout(true)?);
        let (how, refit) = match method {
            Method::Names(modes) => {
                let named = Named::new(&source, &target, modes)?;
                let refit = named.refit(&source, &target, &source_layout);
                (How::Names(named), refit)
            }
            Method::Chains { ik } => (How::Chains(Chained::new(&source, &target, *ik)?), None),
        };
        Ok(Self { source, target, how, source_layout, refit })
    }

    /// The joints of the larger skeleton, which is what a [`Spare`] needs room for.
    pub fn joints(&self) -> usize {
        self.source.joints().max(self.target.joints())
    }

    pub fn build(&self, passage: Passage) -> Build {
        match &self.how {
            How::Names(named) => Build { ratio: named.ratio, ..Build::default() },
            How::Chains(chained) => chained.build(&self.source.skeleton, passage),
        }
    }

    /// What a clip's travel is multiplied by. `carrier` is the joint whose keys held it.
    pub fn pace(&self, build: &Build, carrier: Option<JointId>) -> f64 {
        match (&self.how, carrier) {
            (How::Names(named), Some(carrier)) if named.is_as_animated(carrier) => 1.0,
            _ => build.ratio,
        }
    }

    /// Both poses have their virtual bones. Only a retarget by names can take an additive pose.
    fn apply(
        &self,
        (build, time, is_additive): (&Build, f32, bool),
        source: &[Transform],
        out: &mut [Transform],
        places: &mut Vec<Place>,
    ) {
        match &self.how {
            How::Names(named) => {
                named.apply(source, is_additive, out);
                self.target.derive(out, |joint| !is_additive && !named.has_source(joint));
            }
            How::Chains(chained) => {
                chained.apply(
                    [&self.source.skeleton, &self.target.skeleton],
                    (build, time),
                    source,
                    out,
                    places,
                );
                self.target.derive(out, |_| true);
            }
        }
    }

    /// The target's local transforms, and then its virtual bones', at an instant of a clip of the source.
    /// `start` is that of the passage that `build` is of.
    pub fn sample(&self, clip: &Clip, build: &Build, start: f32, instant: f32) -> Vec<Transform> {
        self.pose(clip.sample(&self.source.skeleton, instant), build, instant - start)
    }

    /// The same, from the source's real joints at a time from the start of the passage.
    pub(crate) fn pose(
        &self,
        mut source: Vec<Transform>,
        build: &Build,
        time: f32,
    ) -> Vec<Transform> {
        source.resize(self.source.joints(), Transform::IDENTITY);
        self.source.derive(&mut source, |_| true);
        let mut out = vec![Transform::IDENTITY; self.target.joints()];
        self.apply(
            (build, time, false),
            &source,
            &mut out,
            &mut Vec::with_capacity(2 * self.joints()),
        );
        out
    }

    /// The target, with its virtual bones as joints.
    pub(crate) fn target(&self) -> Skeleton {
        self.target.skeleton.with_virtuals(&self.target.virtuals)
    }

    /// What a clip of the source is packed with, to be retargeted as it plays.
    pub fn source(&self) -> (&[Virtual], &Arc<Layout>) {
        (&self.source.virtuals, &self.source_layout)
    }

    /// What to sample a packed clip of the source in, before [`play`](Self::play).
    pub fn source_layout<'a>(&'a self, target: &'a Layout) -> &'a Layout {
        if self.refit.is_some() { target } else { &self.source_layout }
    }

    /// Makes the pose that was last sampled into `spare` one of the target's.
    pub fn play<'a>(
        &self,
        (kernels, target): (Kernels, &Layout),
        (build, time, is_additive): (&Build, f32, bool),
        spare: &'a mut Spare,
    ) -> &'a [Row] {
        let Spare { rows, transforms, places } = spare;
        rows.resize(rows.len().max(target.rows()), Row::default());
        if let Some(refit) = &self.refit {
            kernels.refit(target, refit, is_additive, rows);
            return &rows[..target.rows()];
        }
        transforms.resize(self.source.joints() + self.target.joints(), Transform::IDENTITY);
        let (source, out) = transforms.split_at_mut(self.source.joints());
        kernels.local_transforms(&self.source_layout, rows, source);
        self.apply((build, time, is_additive), source, out, places);
        let rows = &mut rows[..target.rows()];
        rows.copy_from_slice(target.rest());
        (0..).map(JointId).zip(out).for_each(|(joint, local)| target.set(rows, joint, *local));
        rows
    }
}

/// Where some joints are in model space, in a pose of local transforms.
pub fn positions(skeleton: &Skeleton, pose: &[Transform], joints: &[JointId]) -> Vec<[f32; 3]> {
    let places = in_model(skeleton, pose);
    joints.iter().map(|joint| places[joint.index()].position.as_vec3().into()).collect()
}
