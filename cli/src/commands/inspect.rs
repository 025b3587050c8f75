//! `posec inspect`: an asset's joints and clips.

use std::io::{self, Write};
use std::path::PathBuf;

use posec_assets::{Measures, Skeleton};
use serde::Serialize;

use super::write_json;
use crate::asset;
use crate::error::Error;

/// Joints deeper than this are indented no further.
const MAX_INDENT: usize = 40;

#[derive(clap::Args)]
pub struct Args {
    /// A glTF or GLB file, `std:mannequin`, or a `.pose` script
    #[arg(value_name = "FILE")]
    asset: PathBuf,
    #[command(flatten)]
    import: asset::Flags,
    /// Print JSON
    #[arg(long)]
    json: bool,
}

#[derive(Serialize)]
struct Report<'a> {
    joints: Vec<Joint<'a>>,
    clips: Vec<Clip<'a>>,
    /// The joint that the clips are measured at.
    hips: &'a str,
    triangles: usize,
}

#[derive(Serialize)]
struct Joint<'a> {
    name: &'a str,
    parent: Option<&'a str>,
}

#[derive(Serialize)]
struct Clip<'a> {
    name: &'a str,
    duration: f32,
    distance: f32,
    hip_height: f32,
}

pub fn run(args: &Args, out: &mut dyn Write) -> Result<(), Error> {
    if crate::script::is_script(&args.asset) {
        args.import.refuse_for_script()?;
        return super::inspect_script::run(&args.asset, args.json, out);
    }
    let asset = asset::open(&args.asset, &args.import)?;
    let skeleton = &asset.skeleton;
    let name = |id: posec_kernels::JointId| skeleton.joints[id.index()].name.as_str();
    let hips = asset.hips();
    let joints = skeleton.joints.iter();
    let clips = asset.clips.iter().map(|clip| {
        let Measures { distance, hip_height } = clip.measure(skeleton, hips);
        Clip { name: &clip.name, duration: clip.duration, distance, hip_height }
    });
    let report = Report {
        joints: joints
            .map(|joint| Joint { name: &joint.name, parent: joint.parent.map(name) })
            .collect(),
        clips: clips.collect(),
        hips: name(hips),
        triangles: asset.meshes.iter().map(|mesh| mesh.triangles.len()).sum(),
    };
    if args.json {
        return Ok(write_json(out, &report)?);
    }

    let sizes = [
        (report.joints.len(), "joint"),
        (report.clips.len(), "clip"),
        (report.triangles, "triangle"),
    ];
    let sizes = sizes.map(|(n, what)| format!("{n} {what}{}", if n == 1 { "" } else { "s" }));
    writeln!(out, "{}: {}\n", args.asset.display(), sizes.join(", "))?;
    write_tree(out, skeleton)?;
    if !report.clips.is_empty() {
        write_clips(out, &report)?;
    }
    Ok(())
}

fn write_tree(out: &mut dyn Write, skeleton: &Skeleton) -> io::Result<()> {
    writeln!(out, "Joints")?;
    let mut depths: Vec<usize> = Vec::new();
    for joint in &skeleton.joints {
        let depth = joint.parent.map_or(1, |parent| depths[parent.index()] + 1);
        depths.push(depth);
        writeln!(out, "{}{}", "  ".repeat(depth.min(MAX_INDENT)), joint.name)?;
    }
    Ok(())
}

fn write_clips(out: &mut dyn Write, report: &Report) -> io::Result<()> {
    let width = super::column_width("name", report.clips.iter().map(|clip| clip.name));
    writeln!(out, "\nClips, measured at \"{}\"", report.hips)?;
    writeln!(out, "  index  {:width$}    duration    distance  hip height", "name")?;
    for (index, Clip { name, duration, distance, hip_height }) in report.clips.iter().enumerate() {
        writeln!(
            out,
            "{index:7}  {name:width$} {duration:9.3} s {distance:9.3} m {hip_height:9.3} m"
        )?;
    }
    Ok(())
}
