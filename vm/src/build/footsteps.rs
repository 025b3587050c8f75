//! Finds the footsteps of a package's clips, for the legs that its rigs ask about. It plays the packed joints, so a
//! baked file that has none stored gives the same ones as its script.

use std::sync::Arc;

use posec_assets::{Asset, PlayedClip, StepFinder, mirrored_name};
use posec_kernels::{JointId, Kernels, Layout};
use posec_lang::check::quoted;
use posec_lang::{Diagnostic, hir};
use posec_package::tables::{Footsteps, Leg};
use posec_package::{DecodeBuffers, Retarget};

use super::codes;
use super::packer::Packed;

/// A skeleton that clips are played on.
pub struct Walker<'a> {
    asset: &'a Asset,
    /// With scale.
    layout: &'a Layout,
    legs: &'a [Leg],
    finder: StepFinder<'a>,
}

/// A clip, with the asset that it comes from.
pub struct Walked<'a> {
    pub declared: &'a hir::Clip,
    pub source: &'a Asset,
    pub packed: &'a Packed,
    pub retarget: Option<&'a Arc<Retarget>>,
}

impl<'a> Walker<'a> {
    pub fn new(asset: &'a Asset, layout: &'a Layout, legs: &'a [Leg]) -> Self {
        Self { asset, layout, legs, finder: StepFinder::new(asset, legs) }
    }

    pub fn footsteps(&self, clip: Walked) -> Result<Footsteps, Box<Diagnostic>> {
        let Walked { declared, source, packed, retarget } = clip;
        let mut given = Vec::new();
        for planted in &declared.planted {
            let joint = self.own_joint(source, planted)?;
            let holds = |leg: &&Leg| self.asset.skeleton.lineage(joint).any(|it| it == leg.top);
            given.extend(self.legs.iter().filter(holds).map(|&leg| (leg, &planted.times[..])));
        }
        let Some(tracks) = packed.joints.as_ref().filter(|_| declared.additive.is_none()) else {
            return Ok(Footsteps::default());
        };
        // Every CPU must bake the same bytes.
        let kernels = Kernels::portable();
        let (layout, mut buffers) = (self.layout, DecodeBuffers::default());
        let retarget = retarget.zip(packed.data.build.as_ref());
        let travel = packed.data.travel.as_ref().filter(|_| declared.root != hir::Root::Kept);
        let hir::Clip { duration, loops, .. } = *declared;
        let played = PlayedClip { duration, loops, travel, given: &given };
        let mut joints = vec![Default::default(); layout.joints()];
        Ok(self.finder.find(&played, &mut joints, |time, joints| {
            let pose = match retarget {
                Some((retarget, build)) => {
                    tracks.decode((kernels, retarget.source_layout(layout)), time, &mut buffers);
                    retarget.play((kernels, layout), (build, time, false), &mut buffers)
                }
                None => tracks.decode((kernels, layout), time, &mut buffers),
            };
            kernels.model_matrices(layout, pose, joints);
        }))
    }

    /// The joint of this skeleton that a foot of a clip's own stands for: the end of the same leg, or else its namesake.
    fn own_joint(
        &self,
        source: &Asset,
        planted: &hir::Planted,
    ) -> Result<JointId, Box<Diagnostic>> {
        let foot = JointId(planted.foot as u16);
        let sided = |name: &str| if planted.mirrored { mirrored_name(name) } else { name.into() };
        let name = sided(&source.skeleton.joints[foot.index()].name);
        let by_leg = || {
            let chains = source.anatomy().chains;
            let holds = |top: &JointId| source.skeleton.lineage(foot).any(|it| it == *top);
            let leg = chains.iter().find(|chain| chain.is_leg() && holds(&chain.joints[0]))?;
            self.asset.anatomy().chain(&sided(&leg.name))?.joints.last().copied()
        };
        let is_own = std::ptr::eq(source, self.asset);
        let by_name = self.asset.skeleton.find(&name);
        by_name.filter(|_| is_own).or_else(by_leg).or(by_name).ok_or_else(|| {
            let message =
                format!("the skeleton that plays this clip has no foot for {}", quoted(&name));
            let help = "name the foot of a leg that `posec inspect` finds on both skeletons";
            Box::new(Diagnostic::new(codes::UNPACKABLE_CLIP, planted.span, message).help(help))
        })
    }
}
