//! What `posec inspect` finds in an asset, laid out for a person.

use std::io::{self, Write};
use std::path::Path;

use posec_assets::{Asset, Kind, RestSource, Skeleton, written_length};
use posec_lang::check::quoted;

use super::column_width;
use super::inspect::{Clip, Report, distinct};

/// Joints deeper than this are indented no further.
const MAX_INDENT: usize = 40;
/// How many of a foot's contacts, and of a clip's flaws, are spelled out.
const SHOWN: usize = 4;
/// A list of names wraps at this column.
const LINE: usize = 100;

pub fn write(out: &mut dyn Write, path: &Path, asset: &Asset, report: &Report) -> io::Result<()> {
    let curves = distinct(report.clips.iter().flat_map(|clip| clip.curves.iter().copied()));
    let (clips, is_body) = (&report.clips, matches!(asset.kind, Kind::Body));
    let length = count(clips.len(), "clip");
    let sizes = match &report.sheet {
        Some(it) => {
            let cells = count(it.cells, "cell");
            format!("{length}, {cells} on a sheet of {} × {} pixels", it.width, it.height)
        }
        None if is_body => {
            let triangles = count(report.triangles, "triangle");
            format!("{}, {length}, {triangles}", count(report.joints.len(), "joint"))
        }
        None => format!("{length}, {}", count(curves.len(), "curve")),
    };
    writeln!(out, "{}: {sizes}", path.display())?;
    if is_body {
        write_space(out, asset, report)?;
        write_tree(out, &asset.skeleton)?;
        write_chains(out, path, &asset.skeleton, report)?;
    }
    write_names(out, "Morphs", &report.morphs)?;
    write_names(out, "Curves", &curves)?;
    if clips.is_empty() {
        return Ok(());
    }

    let width = column_width("name", clips.iter().map(|clip| clip.name));
    if !is_body {
        writeln!(out, "\nClips\n  index  {:width$}    duration", "name")?;
        return clips.iter().enumerate().try_for_each(|(index, Clip { name, duration, .. })| {
            writeln!(out, "{index:7}  {name:width$} {duration:9.3} s")
        });
    }
    writeln!(out, "\nClips, measured at \"{}\"", report.hips)?;
    write_measures(out, clips, width)?;
    write_lines(out, "Feet down, in seconds", clips, width, contacts)?;
    write_lines(out, "Flaws", clips, width, flaws)
}

fn count(n: usize, what: &str) -> String {
    format!("{n} {what}{}", if n == 1 { "" } else { "s" })
}

fn write_space(out: &mut dyn Write, asset: &Asset, report: &Report) -> io::Result<()> {
    write!(out, "\nScale and facing\n  Its unit is {}", written_length(report.unit))?;
    match report.likely_unit {
        Some(unit) if unit == report.unit => writeln!(out, ".")?,
        Some(unit) => writeln!(out, ", but its size suggests `--unit {}`.", written_length(unit))?,
        None => writeln!(out, ", which makes it huge: give its `--unit`.")?,
    }
    if (report.scale - 1.0).abs() > 1e-3 {
        let scale = (f64::from(report.scale) * 1e5).round() / 1e5;
        writeln!(
            out,
            "  Its armature is scaled by {scale}. A script's lengths are metres all the same."
        )?;
    }
    match (asset.up().filter(|&up| up != asset.file_space.up), &report.facing) {
        (Some(up), _) => writeln!(out, "  It lies down, which suggests `--up {up}`.")?,
        (None, Some(facing)) if asset.facing() == Some(asset.file_space.facing) => {
            writeln!(out, "  It faces {facing}.")?
        }
        (None, Some(facing)) => {
            writeln!(out, "  It faces {facing}, so a script turns it to face forwards.")?
        }
        (None, None) => writeln!(out, "  It has no legs that tell which way it faces.")?,
    }
    if asset.file_floor != 0.0 {
        let depth = -asset.file_floor;
        writeln!(
            out,
            "  Its feet are {depth:.2} m below its origin, so a script stands it on the floor."
        )?;
    }
    match asset.rest_source {
        RestSource::Saved => Ok(()),
        RestSource::Bind => {
            writeln!(out, "  It was saved in mid-pose, so it rests as its skin was bound.")
        }
        RestSource::Clips | RestSource::Capture => writeln!(
            out,
            "  It has no neutral pose, so it rests in a T-pose that is estimated from its clips."
        ),
    }
}

fn write_tree(out: &mut dyn Write, skeleton: &Skeleton) -> io::Result<()> {
    writeln!(out, "\nJoints")?;
    let mut depths: Vec<usize> = Vec::new();
    for joint in &skeleton.joints {
        let depth = joint.parent.map_or(1, |parent| depths[parent.index()] + 1);
        depths.push(depth);
        writeln!(out, "{}{}", "  ".repeat(depth.min(MAX_INDENT)), joint.name)?;
    }
    Ok(())
}

/// As a declaration that a script can take as it stands.
fn write_chains(
    out: &mut dyn Write,
    path: &Path,
    skeleton: &Skeleton,
    report: &Report,
) -> io::Result<()> {
    if report.chains.is_empty() {
        return writeln!(
            out,
            "\nChains\n  None are recognised. To retarget a biped, declare `Root`, `Spine`, `LeftArm`, `RightArm`, `LeftLeg` and `RightLeg`."
        );
    }
    let parent = |name: &str| {
        Some(&*skeleton.joints[skeleton.joints[skeleton.find(name)?.index()].parent?.index()].name)
    };
    let hangs = |link: &[&str]| {
        std::iter::successors(Some(link[1]), |it| parent(it)).any(|it| it == link[0])
    };
    let is_whole = report.chains.iter().all(|chain| chain.1.windows(2).all(hangs));
    let contract =
        report.contract.filter(|_| is_whole).map_or(String::new(), |name| format!(": {name}"));
    writeln!(
        out,
        "\nChains\n  skeleton body{contract} from {} {{",
        quoted(&path.to_string_lossy())
    )?;
    for (name, joints) in &report.chains {
        let bones: Vec<_> = joints.iter().map(|joint| quoted(joint)).collect();
        let is_unbroken = joints.windows(2).all(|link| parent(link[1]) == Some(link[0]));
        match &bones[..] {
            // A script cannot declare it, but a retarget finds it all the same.
            _ if !joints.windows(2).all(hangs) => {
                writeln!(out, "      // {name} is in loose parts: {}", bones.join(", "))?
            }
            [only] => writeln!(out, "      chain {name} = {only}")?,
            [first, .., last] if is_unbroken => {
                writeln!(out, "      chain {name} = {first}..{last}")?
            }
            _ => writeln!(out, "      chain {name} = [{}]", bones.join(", "))?,
        }
    }
    writeln!(out, "  }}\n  `--ragdoll` prints the ragdoll that is worked out from these.")
}

fn write_names(out: &mut dyn Write, heading: &str, names: &[&str]) -> io::Result<()> {
    let mut lines: Vec<String> = Vec::new();
    for name in names {
        match lines.last_mut().filter(|line| line.len() + name.len() + 4 < LINE) {
            Some(line) => line.extend([", ", name]),
            None => lines.push((*name).into()),
        }
    }
    if lines.is_empty() { Ok(()) } else { writeln!(out, "\n{heading}\n  {}", lines.join(",\n  ")) }
}

fn write_measures(out: &mut dyn Write, clips: &[Clip], width: usize) -> io::Result<()> {
    let headings = "duration    distance  hip height  loop error        speed";
    writeln!(out, "  index  {:width$}    {headings}", "name")?;
    for (index, clip) in clips.iter().enumerate() {
        let Clip { name, duration, distance, hip_height, .. } = clip;
        let gap = clip.loop_error.unwrap_or_default();
        let speed = clip.speed.map_or("?".into(), |speed| format!("{speed:.2}"));
        write!(out, "{index:7}  {name:width$} {duration:9.3} s {distance:9.3} m")?;
        write!(out, " {hip_height:9.3} m {gap:9.3} m {speed:>8} m/s")?;
        match travel(clip) {
            words if words.is_empty() => writeln!(out)?,
            words => writeln!(out, "  {}", words.join(", "))?,
        }
    }
    Ok(())
}

/// Which way a clip goes. Small angles are passed over, as the hips twist by that much in any stride.
fn travel(clip: &Clip) -> Vec<String> {
    let sided = |degrees: f32| {
        format!("{:.0}° {}", degrees.abs(), if degrees > 0.0 { "left" } else { "right" })
    };
    let direction = clip.direction.map(|angle| match angle.to_degrees() {
        -10.0..=10.0 => "ahead".into(),
        degrees @ -170.0..=170.0 => format!("goes {}", sided(degrees)),
        _ => "back".into(),
    });
    let turn = Some(clip.turn.to_degrees()).filter(|degrees| degrees.abs() > 20.0);
    let turn = turn.map(|degrees| format!("turns {}", sided(degrees)));
    [direction, turn, clip.in_place.then(|| "in place".into())].into_iter().flatten().collect()
}

/// A section with some lines for each clip, unless no clip has any.
fn write_lines(
    out: &mut dyn Write,
    heading: &str,
    clips: &[Clip],
    width: usize,
    lines: fn(&Clip) -> Vec<String>,
) -> io::Result<()> {
    let mut heading = Some(heading);
    for (index, clip) in clips.iter().enumerate() {
        let mut margin = format!("{index:7}  {:width$}", clip.name);
        for line in lines(clip) {
            heading.take().into_iter().try_for_each(|heading| writeln!(out, "\n{heading}"))?;
            writeln!(out, "{:1$}  {line}", std::mem::take(&mut margin), width + 9)?;
        }
    }
    Ok(())
}

fn contacts(clip: &Clip) -> Vec<String> {
    let stands = |spans: &[[f32; 2]]| spans == [[0.0, clip.duration]];
    if !clip.contacts.is_empty() && clip.contacts.iter().all(|(_, spans)| stands(spans)) {
        return vec!["throughout".into()];
    }
    let width = column_width("", clip.contacts.iter().map(|(foot, _)| *foot));
    let feet = clip.contacts.iter().filter(|(_, spans)| !spans.is_empty());
    let line = |(foot, spans): &(&str, Vec<[f32; 2]>)| {
        let spans = first_few(spans, |[from, to]| format!("{from:.2}-{to:.2}"));
        format!("{foot:width$}  {}", spans.join("  "))
    };
    feet.map(line).collect()
}

fn flaws(clip: &Clip) -> Vec<String> {
    first_few(&clip.flaws, |flaw| format!("at {:.3} s, {}", flaw.time, flaw.message))
}

fn first_few<T>(items: &[T], show: impl Fn(&T) -> String) -> Vec<String> {
    let more = (items.len() > SHOWN).then(|| format!("and {} more", items.len() - SHOWN));
    items.iter().take(SHOWN).map(show).chain(more).collect()
}
