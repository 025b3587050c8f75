//! What is done to a clip before it is packed: mirroring it, finding its travel and its footfalls,
//! and taking the travel out. A graph's logic depends on the results, so all of it is scalar `f64`
//! and `libm`, and every machine gets the same bits.

mod bind;
mod body;
mod climb;
mod contacts;
mod course;
mod footsteps;
mod gait;
mod mirror;
mod model_pose;
mod neutral;
mod remove;
mod smooth;
mod symmetry;
mod trace;
mod treadmill;
mod twins;

use std::borrow::Cow;
use std::sync::Arc;

use posec_kernels::JointId;
use posec_package::travel;

use crate::asset::{Asset, Clip};
use crate::pack::{self, PackError};
pub(crate) use bind::{SeparateSkin, bound_matrices};
pub(crate) use body::Body;
use course::Course;
pub use footsteps::{PlayedClip, StepFinder};
pub use gait::Gait;
pub use remove::Removal;
use trace::Trace;
pub(crate) use trace::instants;
pub(crate) use travel::{Stride, Travel};

/// What to do about a clip's travel.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub enum Root {
    /// Nothing.
    #[default]
    Keep,
    /// Finds it, but leaves the joints alone.
    Measure,
    /// Finds it and takes it out of the joints.
    Remove,
}

/// What to make of a clip.
#[derive(Clone, Copy, Debug, Default)]
pub struct Edit<'a> {
    /// The span to look at, in seconds.
    pub cut: Option<(f32, f32)>,
    pub mirror: bool,
    pub loops: bool,
    pub root: Root,
    /// The travel's length along the ground, in place of what is measured. With it there is
    /// always travel, even under [`Root::Keep`].
    pub distance: Option<f32>,
    /// The joints whose plants are wanted.
    pub feet: &'a [JointId],
}

/// A clip that is ready to pack, and what was found in it.
#[derive(Clone, Debug)]
pub struct Prepared<'a> {
    /// Still on the uncut timeline: pack it with the same cut.
    pub clip: Cow<'a, Clip>,
    /// `None` if it was not asked for, or the clip goes nowhere.
    pub travel: Option<Travel>,
    /// The joint whose keys hold that travel, unless it was found from the feet or given.
    pub carrier: Option<JointId>,
    /// How the travel was taken out, if the keys only come near that between their instants.
    pub removal: Option<Arc<Removal>>,
    /// For each of [`Edit::feet`], when it comes down, in rising seconds from the cut's start.
    pub plants: Vec<Vec<f32>>,
}

#[derive(Clone, Debug, PartialEq, thiserror::Error)]
pub enum PrepareError {
    /// The cut is wrong, or the clip is past a limit.
    #[error(transparent)]
    Span(#[from] PackError),
    #[error("clip \"{clip}\" cannot travel {distance} m: a distance is finite and not negative")]
    Distance { clip: String, distance: f32 },
    #[error(
        "clip \"{clip}\" cannot be mirrored: joints \"{one}\" and \"{other}\" are a pair, but \
         their parents are not"
    )]
    Lopsided { clip: String, one: String, other: String },
    #[error(
        "clip \"{clip}\" cannot be mirrored: the skeleton has no symmetric pose, and at best joint \
         \"{one}\" is {gap:.2} m from the reflection of \"{other}\"; export it with a T-pose or an \
         A-pose as its rest pose"
    )]
    Asymmetric { clip: String, one: String, other: String, gap: f64 },
    #[error("clip \"{clip}\" cannot be measured: joint \"{joint}\" is scaled to zero or too far")]
    Scale { clip: String, joint: String },
}

/// Applies `edit` to one of `asset`'s clips. The clip is copied only if its keys change.
pub fn prepare<'a>(
    asset: &Asset,
    clip: &'a Clip,
    edit: &Edit,
) -> Result<Prepared<'a>, PrepareError> {
    let skeleton = &asset.skeleton;
    let span = pack::span(clip, edit.cut)?;
    if let Some(distance) = edit.distance.filter(|distance| !(0.0..=f32::MAX).contains(distance)) {
        return Err(PrepareError::Distance { clip: clip.name.clone(), distance });
    }
    let mut clip = Cow::Borrowed(clip);
    if edit.mirror {
        clip = Cow::Owned(mirror::mirror(asset, &clip)?);
    }
    let wants_travel = edit.root != Root::Keep || edit.distance.is_some();
    if !wants_travel && edit.feet.is_empty() {
        return Ok(Prepared {
            clip,
            travel: None,
            carrier: None,
            removal: None,
            plants: Vec::new(),
        });
    }

    let body = Body::of(asset);
    let soles = skeleton.below(edit.feet);
    let soles = skeleton.ids().filter(|id| soles[id.index()]);
    let trace = Trace::new(skeleton, &clip, span, &body, soles)?;
    let course = Course::find(&body, &trace, edit.loops);
    let plants = edit.feet.iter().map(|&foot| {
        let foot = skeleton.below(&[foot]);
        let rule = (edit.loops, contacts::LANDED);
        let contacts = contacts::contacts(&foot, &body, &trace, course.as_ref(), rule);
        contacts.iter().filter(|contact| contact.lands).map(|contact| contact.from).collect()
    });
    let plants = plants.collect();

    let mut removal = None;
    if let Some(course) = course.as_ref().filter(|_| edit.root == Root::Remove)
        && let Some(carrier) = course.carrier
    {
        let (instants, places) = (&trace.instants, &course.places);
        let made = remove::remove(skeleton, clip.to_mut(), &body, carrier, instants, places)?;
        removal = made.is_curved().then(|| Arc::new(made));
    }
    let carrier =
        course.as_ref().and_then(|course| course.carrier).filter(|_| edit.distance.is_none());
    let mut travel =
        course.filter(|_| wants_travel).map(|course| Travel::new(&trace.times, &course.places));
    if let Some(distance) = edit.distance {
        let still = || Travel::new(&trace.times, &vec![Stride::default(); trace.times.len()]);
        travel = Some(travel.unwrap_or_else(still).stretched(distance.into()));
    }
    Ok(Prepared { clip, travel, carrier, removal, plants })
}
