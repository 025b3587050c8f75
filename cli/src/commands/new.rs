//! `posec new`: a starter project.

use std::fmt::Write as _;
use std::io::{self, Write};
use std::path::{Component, Path, PathBuf};

use posec::{DiskLoader, Engine, Loader};
use posec_assets::{Asset, Clip, Kind, Surveyor, has_word};
use posec_lang::check::quoted;

use super::inspect_text::TALLEST;
use crate::asset;
use crate::error::{Error, message};
use crate::output::{self, Name, Output, commit, resolved};

const MANNEQUIN: &str = "std:mannequin";
const TEST: &str = include_str!("new/hero.test.rhai");
const GRAPH: &str = include_str!("new/hero.pose.in");

const STILL: &str = "// It does not walk yet: no clip is called walk or run. Play yours in `moving`,\n// or declare its chains and `retarget` the mannequin's clips.\n";

/// The clips that it looks for: each one's name here, the words that a take's name may have, and the usual speed.
const GAITS: [(&str, &[&str], f32); 3] = [
    ("idle", &["idle", "stand", "standing", "survey"], 0.0),
    ("walk", &["walk", "walking"], 1.4),
    ("run", &["run", "running", "jog", "jogging", "sprint"], 3.5),
];

#[derive(clap::Args)]
pub struct Args {
    /// The folder to make, or an empty one
    folder: PathBuf,
    /// Your own character's file, which stays where it is [default: the mannequin]
    #[arg(long, value_name = "FILE")]
    character: Option<PathBuf>,
    /// The length of one of that file's units: 0.01, 1cm, 2.54cm [default: what the file says, or a metre]
    #[arg(long, value_name = "LENGTH", value_parser = asset::parse_length, requires = "character")]
    unit: Option<f32>,
}

pub fn run(args: &Args, out: &mut dyn Write) -> Result<(), Error> {
    let (folder, shown) = (&args.folder, args.folder.display());
    let files = ["hero.pose", "hero.test.rhai"].map(|name| folder.join(name));
    let claim = |file: &PathBuf| Output::claim(file, Name::Derived, output::Kind::Script, Vec::new);
    let outputs: Vec<_> = files.iter().map(claim).collect::<Result<_, _>>()?;
    let source = args.character.as_deref().unwrap_or(Path::new(MANNEQUIN));
    let asset = asset::open(source, &asset::Flags::with_unit(args.unit))?;
    if !matches!(asset.kind, Kind::Body) {
        return Err(Error::Files(format!("{} has no skeleton to animate", source.display())));
    }
    let surveyor = Surveyor::new(&asset);
    let hips = asset.clips.first().map_or(0.0, |clip| surveyor.survey(clip).hips.hip_height);
    if hips > TALLEST && args.unit.is_none() {
        return Err(Error::Usage(format!(
            "the hips of {} are {hips:.0} m high; give its unit, as in `--unit 1cm`, or `--unit 1m` if that is right",
            source.display()
        )));
    }
    let failed = |cause: io::Error| Error::Files(format!("cannot make {shown}: {cause}"));
    let path = if source.exists() {
        relative(folder, source).map_err(failed)?
    } else {
        source.to_string_lossy().into()
    };

    // The best that loads: its own gaits, the mannequin's, or whatever it has.
    let unit = args.unit.map_or(String::new(), |unit| format!(" {{ unit {unit}m }}"));
    let heading = format!("asset character = {}{unit}\n", quoted(&path));
    let openings = [own_gaits(&asset, true), own_gaits(&asset, false), Some(borrowed_gaits())];
    let has_gaits = GAITS[1..].iter().any(|gait| take(&asset, gait.1).is_some());
    let order = if has_gaits { [0, 1, 2] } else { [2, 0, 1] };
    let scripts =
        order.into_iter().filter_map(|index| openings[index].clone()).map(|(clips, moving)| {
            GRAPH
                .replace("\r\n", "\n")
                .replace("MOVING", &moving)
                .replace("CLIPS\n", &format!("{heading}{clips}"))
        });
    let load = |script: &String| {
        Engine::new().server(true).loader(Draft(files[0].clone(), script.clone())).load(&files[0])
    };
    let script = scripts.into_iter().find(|script| {
        load(script).is_ok_and(|it| it.warnings().iter().all(|it| it.code() != "W0804"))
    });
    let script = script.ok_or_else(|| {
        Error::Files(format!(
            "{} has no clips, and the mannequin's do not fit it",
            source.display()
        ))
    })?;

    if script.contains(STILL) {
        message(format_args!(
            "warning: {} has no walk or run, and no chains to retarget by; the script says what to do",
            source.display()
        ));
    }
    let draft =
        |(output, text): (Output, &str)| output.draft(|file| file.write_all(text.as_bytes()));
    commit(outputs.into_iter().zip([&*script, TEST]).map(draft).collect::<Result<_, _>>()?)?;
    writeln!(
        out,
        "Made {} and {}. In that folder, try:\n",
        files[0].display(),
        files[1].display()
    )?;
    Ok(writeln!(
        out,
        "    posec studio hero.pose\n    posec render hero.pose --set speed=1.4 -o hero.gif\n    posec test"
    )?)
}

/// Of those with one of some words, the take with the plainest name.
fn take<'a>(asset: &'a Asset, words: &[&str]) -> Option<&'a Clip> {
    let rank = |clip: &Clip| {
        let word = words.iter().position(|word| has_word(&clip.name, &[word]))?;
        Some((!clip.name.eq_ignore_ascii_case(words[word]), word, clip.name.len()))
    };
    asset
        .clips
        .iter()
        .filter_map(|clip| Some((rank(clip)?, clip)))
        .min_by_key(|it| it.0)
        .map(|it| it.1)
}

/// The declarations of clips, and the pose while moving.
fn own_gaits(asset: &Asset, in_place: bool) -> Option<(String, String)> {
    let (surveyor, mut clips, mut keys, mut fastest) =
        (Surveyor::new(asset), String::from("\n"), Vec::new(), 0.0);
    for (name, words, usual) in GAITS {
        let Some(clip) = take(asset, words).or(asset.clips.first().filter(|_| name == "idle"))
        else {
            continue;
        };
        let measured =
            surveyor.survey(clip).gait.map_or(0.0, |gait| (gait.speed * 10.0).round() / 10.0);
        let speed = if measured > fastest { measured } else { f32::max(usual, 2.0 * fastest) };
        let options = if in_place && name != "idle" { " { in_place }" } else { "" };
        _ = writeln!(clips, "clip {name} = character.{}{options}", quoted(&clip.name));
        if name != "idle" {
            keys.push(format!("{speed}: {name}"));
            fastest = speed;
        }
    }
    let moving = if keys.is_empty() {
        clips += STILL;
        "idle".into()
    } else {
        format!("blend1d(pace, [{}], sync: sync())", keys.join(", "))
    };
    (!asset.clips.is_empty()).then_some((clips, moving))
}

fn borrowed_gaits() -> (String, String) {
    let clips = GAITS
        .map(|(name, ..)| {
            let options = if name == "idle" { "" } else { " { root_motion }" };
            format!("clip {name} = dummy.\"{}{}\"{options}\n", name[..1].to_uppercase(), &name[1..])
        })
        .concat();
    let opening = format!(
        "\n// It plays the mannequin's clips.\nasset dummy = \"{MANNEQUIN}\"\nretarget dummy -> character\n\n{clips}"
    );
    // A retargeted clip's speed goes with the length of the legs.
    let keys = "[walk.distance / walk.duration: walk, run.distance / run.duration: run]";
    (opening, format!("blend1d(pace, {keys}, sync: stride(pace))"))
}

/// The way from a folder to a file, as a script writes it.
fn relative(folder: &Path, file: &Path) -> io::Result<String> {
    let [from, to] = [resolved(folder)?, file.canonicalize()?];
    let shared = from.components().zip(to.components()).take_while(|(a, b)| a == b).count();
    if shared <= 1 {
        return Ok(std::path::absolute(file)?.to_string_lossy().into());
    }
    let steps = from
        .components()
        .skip(shared)
        .map(|_| Component::ParentDir)
        .chain(to.components().skip(shared));
    Ok(steps.map(|step| step.as_os_str().to_string_lossy()).collect::<Vec<_>>().join("/"))
}

/// The disk, with a script that is not written yet.
struct Draft(PathBuf, String);

impl Loader for Draft {
    fn read(&self, path: &Path, limit: u64) -> io::Result<Vec<u8>> {
        if path == self.0 { Ok(self.1.clone().into()) } else { DiskLoader::new().read(path, limit) }
    }
}
