//! `posec inspect`: what an asset holds, with the measures of each clip.

use std::collections::HashSet;
use std::io::Write;
use std::path::PathBuf;

use posec_assets::retarget::Chain;
use posec_assets::{Asset, Fault, Kind, RestSource, Skeleton, Survey, Surveyor};
use posec_kernels::JointId;
use posec_package::travel::wrapped;
use serde::{Serialize, Serializer};

use super::{inspect_ragdoll, inspect_text, write_json};
use crate::asset;
use crate::error::{Error, message};

#[derive(clap::Args)]
pub struct Args {
    /// An asset's file or folder, `std:mannequin`, or a `.pose` script
    #[arg(value_name = "FILE")]
    asset: PathBuf,
    #[command(flatten)]
    import: asset::Flags,
    /// Print its ragdoll, to paste into a script and correct
    #[arg(long)]
    ragdoll: bool,
    /// Print JSON
    #[arg(long)]
    json: bool,
}

#[derive(Serialize)]
pub struct Report<'a> {
    pub joints: Vec<Joint<'a>>,
    pub clips: Vec<Clip<'a>>,
    /// The joint that the clips are measured at.
    pub hips: &'a str,
    /// What it is recognised as, and each chain's joints.
    pub contract: Option<&'static str>,
    #[serde(serialize_with = "by_name")]
    pub chains: Vec<(String, Vec<&'a str>)>,
    pub triangles: usize,
    pub morphs: Vec<&'a str>,
    pub sheet: Option<Sheet>,
    /// The metres in one of its file's units, as it was read, and as its size suggests.
    pub unit: f64,
    pub likely_unit: Option<f64>,
    /// Of the hips, in model space at rest.
    pub scale: f32,
    /// The file's axis that it faces along, if it has legs to tell by.
    pub facing: Option<String>,
    /// Where its rest pose comes from.
    pub rest: &'static str,
}

#[derive(Serialize)]
pub struct Joint<'a> {
    name: &'a str,
    parent: Option<&'a str>,
}

#[derive(Serialize)]
pub struct Sheet {
    pub width: u32,
    pub height: usize,
    pub cells: usize,
}

#[derive(Serialize)]
pub struct Clip<'a> {
    pub name: &'a str,
    pub duration: f32,
    pub distance: f32,
    pub hip_height: f32,
    /// `None` if it could not be measured.
    pub speed: Option<f32>,
    pub in_place: bool,
    pub direction: Option<f32>,
    pub turn: f32,
    /// `None` if the asset has no body.
    pub loop_error: Option<f32>,
    #[serde(serialize_with = "by_name")]
    pub contacts: Contacts<'a>,
    pub curves: Vec<&'a str>,
    pub flaws: Vec<Flaw<'a>>,
}

type Contacts<'a> = Vec<(&'a str, Vec<[f32; 2]>)>;

fn by_name<S: Serializer>(
    entries: &[(impl Serialize, impl Serialize)],
    serializer: S,
) -> Result<S::Ok, S::Error> {
    serializer.collect_map(entries.iter().map(|(name, value)| (name, value)))
}

#[derive(Serialize)]
pub struct Flaw<'a> {
    kind: &'static str,
    joint: &'a str,
    pub time: f32,
    pub message: String,
}

pub fn run(args: &Args, out: &mut dyn Write) -> Result<(), Error> {
    if crate::script::is_script(&args.asset) {
        args.import.refuse_for_script()?;
        if args.ragdoll {
            return inspect_ragdoll::of_script(&args.asset, args.json, out);
        }
        return super::inspect_script::run(&args.asset, args.json, out);
    }
    if args.ragdoll {
        return inspect_ragdoll::of_asset(&args.asset, &args.import, args.json, out);
    }
    let asset = asset::open(&args.asset, &args.import)?;
    let report = report(&asset);
    if args.json {
        return Ok(write_json(out, &report)?);
    }
    Ok(inspect_text::write(out, &args.asset, &asset, &report)?)
}

fn name(skeleton: &Skeleton, joint: JointId) -> &str {
    &skeleton.joints[joint.index()].name
}

/// The first of each name, in any letter case.
pub fn distinct<'a>(names: impl Iterator<Item = &'a str>) -> Vec<&'a str> {
    let mut seen = HashSet::new();
    names.filter(|name| seen.insert(name.to_lowercase())).collect()
}

fn report(asset: &Asset) -> Report<'_> {
    let (skeleton, surveyor) = (&asset.skeleton, Surveyor::new(asset));
    let joints = skeleton.joints.iter().map(|joint| Joint {
        name: &joint.name,
        parent: joint.parent.map(|parent| name(skeleton, parent)),
    });
    let morphs = asset.meshes.iter().flat_map(|mesh| &mesh.morphs);
    let (anatomy, heading) = (asset.anatomy(), asset.heading().unwrap_or_default());
    let hips = skeleton.model_matrices(&skeleton.rest_pose())[surveyor.hips().index()];
    let chain = |Chain { name: own, joints }| {
        (own, joints.into_iter().map(|it| name(skeleton, it)).collect())
    };
    Report {
        unit: asset.file_space.unit,
        likely_unit: asset.scale_to_metres().ok().map(|scale| scale * asset.file_space.unit),
        scale: glam::Vec3::from_slice(&hips[1]).length(),
        facing: asset.facing().map(|axis| axis.to_string()),
        rest: match asset.rest_source {
            RestSource::Saved => "saved",
            RestSource::Bind => "bind",
            RestSource::Clips | RestSource::Capture => "clips",
        },
        contract: anatomy.contract(),
        chains: anatomy.chains.into_iter().map(chain).collect(),
        joints: joints.collect(),
        clips: asset.clips.iter().map(|it| clip(asset, it, surveyor.survey(it), heading)).collect(),
        hips: name(skeleton, surveyor.hips()),
        triangles: asset.meshes.iter().map(|mesh| mesh.triangles.len()).sum(),
        morphs: distinct(morphs.map(|morph| morph.name.as_str())),
        sheet: match &asset.kind {
            Kind::Flipbook(sheet) => Some(Sheet {
                width: sheet.width,
                height: sheet.pixels.len() / sheet.width as usize,
                cells: sheet.cells.len(),
            }),
            _ => None,
        },
    }
}

/// `heading` is the asset's at rest.
fn clip<'a>(
    asset: &'a Asset,
    clip: &'a posec_assets::Clip,
    survey: Survey,
    heading: f32,
) -> Clip<'a> {
    let skeleton = &asset.skeleton;
    let gait = survey.gait.inspect_err(|cause| message(format_args!("warning: {cause}"))).ok();
    let speed = gait.as_ref().map(|gait| gait.speed);
    let gait = gait.unwrap_or_default();
    let contacts = gait.contacts.into_iter().map(|(foot, spans)| (name(skeleton, foot), spans));
    Clip {
        name: &clip.name,
        duration: clip.duration,
        distance: survey.hips.distance,
        hip_height: survey.hips.hip_height,
        speed,
        in_place: gait.in_place,
        direction: gait
            .direction
            .map(|way| if heading == 0.0 { way } else { wrapped((way - heading).into()) as f32 }),
        turn: gait.turn,
        loop_error: matches!(asset.kind, Kind::Body).then_some(survey.loop_error),
        contacts: contacts.collect(),
        curves: clip.curves.iter().map(|curve| curve.name.as_str()).collect(),
        flaws: survey.flaws.into_iter().map(|it| flaw(skeleton, it)).collect(),
    }
}

fn flaw(skeleton: &Skeleton, flaw: posec_assets::Flaw) -> Flaw<'_> {
    let (kind, what) = match flaw.fault {
        Fault::Length(0.0) => ("rotation", "has a rotation of zero length".into()),
        Fault::Length(length) => {
            ("rotation", format!("has a rotation of length {length:.3}, not 1"))
        }
        Fault::Fold(angle) => ("fold", format!("is folded by {:.0}°", angle.to_degrees())),
        Fault::Backwards(angle) => {
            ("fold", format!("is folded {:.0}° against its usual way", angle.to_degrees()))
        }
        Fault::Snap(angle) => ("jump", format!("jumps by {:.0}° in one frame", angle.to_degrees())),
        Fault::Leap(metres) => ("jump", format!("jumps by {metres:.3} m in one frame")),
    };
    let joint = name(skeleton, flaw.joint);
    Flaw { kind, joint, time: flaw.time, message: format!("\"{joint}\" {what}") }
}
