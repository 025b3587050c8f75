//! Works out a ragdoll from a skeleton, its skin and its clips. The arithmetic is `f64` and `libm`, so every machine gets the same bits.

mod axes;
mod capsules;
mod layout;
mod masses;
mod overlaps;
mod poses;
mod ranges;
mod skin;
mod unnamed;

use posec_kernels::JointId;
use posec_package::ragdoll::{Body, BodyEdit, Edits, Ragdoll};

use crate::asset::Asset;
use crate::retarget::{Chain, Side, in_model};
use layout::Layout;
use poses::Poses;

/// Why an asset and a block make no ragdoll.
#[derive(Clone, Debug, PartialEq, thiserror::Error)]
pub enum RagdollError {
    #[error(
        "no biped or quadruped was recognised in its skeleton: declare its chains, or give each of its main bones a `body`"
    )]
    NoBodies,
    #[error("its skeleton has no size at rest")]
    NoSize,
    #[error("its skeleton has no joint number {0}")]
    NoJoint(u32),
    #[error("\"{0}\" is its hips, which every other body hangs from, so it cannot be left out")]
    WithoutHips(String),
    #[error("\"{0}\" has no body")]
    NoBody(String),
    #[error("\"{0}\" is given a body, and is also left out")]
    GivenAndLeftOut(String),
    #[error("\"{bone}\" cannot have a body, because the hips, \"{hips}\", hang from it")]
    AboveHips { bone: String, hips: String },
    #[error("\"{0}\" is paired with itself")]
    SelfPair(String),
    #[error("\"{0}\" and \"{1}\" are joined, so they cannot collide")]
    Joined(String, String),
    #[error("it would have {0} bodies, and the most is {most}", most = Ragdoll::MOST_BODIES)]
    TooManyBodies(usize),
    #[error("the `{what}` of \"{bone}\" must be {rule}")]
    BadValue { bone: String, what: &'static str, rule: &'static str },
    #[error("its `mass` must be more than the {0} kg that its bodies are given one by one")]
    TooLight(f32),
}

/// The ragdoll of an asset's skeleton. `chains` take the place of any recognised ones of their names.
pub fn ragdoll(
    asset: &Asset,
    chains: &[(String, Vec<JointId>)],
    edits: &Edits,
) -> Result<Ragdoll, RagdollError> {
    check(asset, chains, edits)?;
    let mut side = Side::of(asset);
    if side.anatomy.chains.is_empty() {
        let places = in_model(&asset.skeleton, &asset.skeleton.rest_pose());
        side.anatomy.chains = unnamed::chains(&side.anatomy.tree, &places);
    }
    for (name, joints) in chains.iter().filter(|chain| !chain.1.is_empty()) {
        // A declared chain runs through any twist joints, which a recognised one leaves out.
        let is_known = |it: &Chain| it.joints[0] == joints[0] && Some(&it.tip()) == joints.last();
        if !side.anatomy.chain(name).is_some_and(is_known) {
            side.declare(Chain { name: name.clone(), joints: joints.clone() });
        }
    }
    let layout = Layout::new(&asset.skeleton, &side.anatomy, edits)?;
    let edited: Vec<BodyEdit> = layout.segments.iter().map(|it| edit_of(edits, it.joint)).collect();
    let (skin, poses) = (skin::Skin::new(asset, &layout), Poses::new(asset, &layout));

    let body = |index: usize| {
        let (segment, axes) = (&layout.segments[index], axes::Axes::new(&layout, index));
        Body {
            joint: segment.joint.0.into(),
            parent: segment.parent.map(|parent| parent as u32),
            capsule: capsules::fit(&layout, index, &axes, &skin.points[index], &edited[index]),
            mass: 0.0,
            limits: ranges::limits(&layout, index, &axes, &poses, &edited[index]),
        }
    };
    let mut bodies: Vec<Body> = (0..edited.len()).map(body).collect();
    masses::weigh(&layout, &mut bodies, &edited, edits.mass)?;
    let overlaps = overlaps::find(&layout, &bodies, &poses, &edits.pairs)?;
    Ok(Ragdoll { bodies, overlaps, riders: skin.riders })
}

/// All that a block says of one joint. What it says last holds.
fn edit_of(edits: &Edits, joint: JointId) -> BodyEdit {
    let own = edits.bodies.iter().filter(|edit| edit.joint == u32::from(joint.0));
    own.fold(BodyEdit::default(), |old, new| BodyEdit {
        joint: new.joint,
        mass: new.mass.or(old.mass),
        radius: new.radius.or(old.radius),
        ends: [0, 1].map(|end| new.ends[end].or(old.ends[end])),
        ranges: [0, 1, 2].map(|axis| new.ranges[axis].or(old.ranges[axis])),
    })
}

/// Refuses joints that the skeleton lacks, and numbers that suit no body.
fn check(
    asset: &Asset,
    chains: &[(String, Vec<JointId>)],
    edits: &Edits,
) -> Result<(), RagdollError> {
    let joints = &asset.skeleton.joints;
    let mut named = (edits.bodies.iter().map(|edit| edit.joint))
        .chain(edits.without.iter().copied())
        .chain(edits.pairs.iter().flat_map(|pair| pair.0))
        .chain(chains.iter().flat_map(|chain| &chain.1).map(|joint| joint.0.into()));
    if let Some(joint) = named.find(|&joint| joint as usize >= joints.len()) {
        return Err(RagdollError::NoJoint(joint));
    }
    for edit in &edits.bodies {
        let demand = |holds: bool, what, rule| {
            let bone = joints[edit.joint as usize].name.clone();
            holds.then_some(()).ok_or(RagdollError::BadValue { bone, what, rule })
        };
        for (what, value) in [("mass", edit.mass), ("radius", edit.radius)] {
            demand(value.is_none_or(|it| it.is_normal() && it > 0.0), what, "above zero")?;
        }
        for (what, end) in ["from", "to"].into_iter().zip(edit.ends) {
            demand(end.iter().flatten().all(|it| it.is_finite()), what, "finite")?;
        }
        for (what, range) in ["twist", "bend", "swing"].into_iter().zip(edit.ranges) {
            let [least, most] = range.unwrap_or_default();
            demand(least <= most, what, "a range from its lower end to its higher")?;
            demand(
                least.abs().max(most.abs()) <= std::f32::consts::PI,
                what,
                "within -180deg..180deg",
            )?;
        }
    }
    Ok(())
}

/// A number to so many significant digits, so that it prints as it is.
fn rounded(value: f64, digits: i32) -> f64 {
    let step = libm::pow(10.0, libm::floor(libm::log10(value)) + f64::from(1 - digits));
    libm::round(value / step) * step
}
