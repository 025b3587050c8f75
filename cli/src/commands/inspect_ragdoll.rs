//! `posec inspect --ragdoll`: a ragdoll as it is worked out, in a declaration to paste and correct.

use std::io::{self, Write};
use std::path::Path;

use posec::internal;
use posec_assets::{Settings, Skeleton, written_length};
use posec_lang::check::quoted;
use posec_package::ragdoll::{Body, Edits, Ragdoll};
use serde_json::{Value, json};

use super::write_json;
use crate::error::{Error, message};
use crate::{asset, script};

/// A ragdoll, with what its declaration needs.
struct Declared<'a> {
    name: &'a str,
    from: &'a str,
    skeleton: &'a Skeleton,
    edits: &'a Edits,
    ragdoll: Ragdoll,
}

/// The asset is read as a script reads it, so that the numbers are those that a script gets.
pub fn of_asset(
    path: &Path,
    flags: &asset::Flags,
    as_json: bool,
    out: &mut dyn Write,
) -> Result<(), Error> {
    let asset = asset::open_with(path, &Settings { standardise: true, ..flags.settings() })?;
    if let Some(scale) = asset.scale_to_metres().ok().filter(|&scale| scale != 1.0) {
        let unit = written_length(scale * asset.file_space.unit);
        message(format_args!(
            "warning: its size suggests `--unit {unit}`, and a ragdoll falls by its size"
        ));
    }
    let settings = flags.settings();
    // A `facing` turns every bone's own axes, which a script that finds the facing for itself does not.
    if let Some(facing) = asset.facing().filter(|_| asset.file_heading != 0.0) {
        message(format_args!(
            "warning: it faces {facing}; if your script says so, as `posec new` does, add `--facing {facing}` or inspect the script"
        ));
    }
    if !as_json {
        let options = [
            settings.unit.map(|unit| format!("unit {}", written_length(unit.into()))),
            settings.up.map(|up| format!("up {up}")),
            settings.facing.map(|facing| format!("facing {facing}")),
        ];
        match Vec::from_iter(options.into_iter().flatten()).join(", ").as_str() {
            "" => writeln!(out, "// For an asset that has no `unit`, `up` or `facing`")?,
            options => writeln!(out, "// For an asset that has {{ {options} }}")?,
        }
    }
    let edits = &Edits::default();
    let ragdoll = posec_assets::ragdoll(&asset, &[], edits)
        .map_err(|cause| Error::Files(format!("{} has no ragdoll: {cause}", path.display())))?;
    write(
        &[Declared { name: "doll", from: "body", skeleton: &asset.skeleton, edits, ragdoll }],
        as_json,
        out,
    )
}

pub fn of_script(path: &Path, as_json: bool, out: &mut dyn Write) -> Result<(), Error> {
    let program = script::load(script::engine(), path)?;
    let declared =
        internal::ragdolls(&program).into_iter().map(|(own, from, asset, ragdoll)| Declared {
            name: &own.name.text,
            from,
            skeleton: &asset.skeleton,
            edits: &own.edits,
            ragdoll,
        });
    let declared: Vec<_> = declared.collect();
    if declared.is_empty() && !as_json {
        writeln!(out, "{} declares no ragdoll", path.display())?;
    }
    write(&declared, as_json, out)
}

fn write(all: &[Declared], as_json: bool, out: &mut dyn Write) -> Result<(), Error> {
    if as_json {
        let ragdolls: Value = all.iter().map(Declared::json).collect();
        return Ok(write_json(out, &json!({ "ragdolls": ragdolls }))?);
    }
    for (index, declared) in all.iter().enumerate() {
        write!(out, "{}", if index == 0 { "" } else { "\n" })?;
        declared.write(out)?;
    }
    Ok(())
}

impl Declared<'_> {
    fn bone(&self, joint: u32) -> &str {
        &self.skeleton.joints[joint as usize].name
    }

    fn bone_of(&self, body: u32) -> &str {
        self.bone(self.ragdoll.bodies[body as usize].joint)
    }

    fn json(&self) -> Value {
        let body = |Body { joint, parent, capsule, mass, limits }: &Body| {
            let [twist, bend, swing] = limits.ranges;
            json!({
                "bone": self.bone(*joint), "parent": parent.map(|parent| self.bone_of(parent)),
                "mass": mass, "radius": capsule.radius, "from": capsule.ends[0], "to": capsule.ends[1],
                "twist": twist, "bend": bend, "swing": swing,
                "axes_in_parent": limits.in_parent, "axes_in_body": limits.in_body,
            })
        };
        let Ragdoll { bodies, overlaps, riders } = &self.ragdoll;
        let rider = |&[joint, body]: &[u32; 2]| json!({ "bone": self.bone(joint), "on": self.bone_of(body) });
        json!({
            "name": self.name,
            "bodies": bodies.iter().map(body).collect::<Value>(),
            "overlaps": overlaps.iter().map(|pair| pair.map(|it| self.bone_of(it))).collect::<Vec<_>>(),
            "riders": riders.iter().map(rider).collect::<Value>(),
        })
    }

    fn write(&self, out: &mut dyn Write) -> io::Result<()> {
        let Ragdoll { bodies, overlaps, .. } = &self.ragdoll;
        let mass: f32 = bodies.iter().map(|body| body.mass).sum();
        writeln!(out, "// {} bodies, of {} kg in all", bodies.len(), number(mass.into(), 1))?;
        writeln!(out, "ragdoll {} from {} {{", self.name, self.from)?;
        for Body { joint, parent, capsule, mass, limits } in bodies {
            let [from, to] = capsule.ends.map(|end| end.map(length).join(", "));
            let (bone, mass) = (quoted(self.bone(*joint)), number((*mass).into(), 4));
            let radius = length(capsule.radius);
            write!(
                out,
                "    body {bone} {{ mass {mass}, radius {radius}, from vec3({from}), to vec3({to})"
            )?;
            for (name, range) in ["twist", "bend", "swing"].iter().zip(limits.ranges) {
                let [least, most] = range.map(|angle| number(f64::from(angle).to_degrees(), 2));
                if parent.is_some() {
                    write!(out, ", {name} {least}deg..{most}deg")?;
                }
            }
            writeln!(out, " }}")?;
        }
        let list = |joints: &[u32]| {
            Vec::from_iter(joints.iter().map(|&it| quoted(self.bone(it)))).join(", ")
        };
        if !self.edits.without.is_empty() {
            writeln!(out, "    without {}", list(&self.edits.without))?;
        }
        for (joints, _) in self.edits.pairs.iter().filter(|(_, collide)| *collide) {
            writeln!(out, "    collide {}", list(joints))?;
        }
        for pair in overlaps {
            writeln!(out, "    overlap {}", list(&pair.map(|body| bodies[body as usize].joint)))?;
        }
        writeln!(out, "}}")
    }
}

/// With at most so many decimals.
fn number(value: f64, decimals: i32) -> String {
    let scale = 10_f64.powi(decimals);
    // Adding zero drops the sign of a negative one.
    ((value * scale).round() / scale + 0.0).to_string()
}

fn length(metres: f32) -> String {
    let number = number(f64::from(metres) * 100.0, 3);
    if number == "0" { number } else { number + "cm" }
}
