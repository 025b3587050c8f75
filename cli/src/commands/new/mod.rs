//! `posec new`: a starter project.

mod character;
mod gaits;

use std::io::{self, Write};
use std::path::{Component, Path, PathBuf};

use posec::{DiskLoader, Engine, Loader};

use crate::asset;
use crate::error::{Error, message};
use crate::output::{self, Name, Output, commit, resolved};
use character::Character;
use gaits::{Choices, Gaits, ON_THE_SPOT, STILL};

const MANNEQUIN: &str = "std:mannequin";
/// The asset that `std:locomotion` has its own clips from.
const STAND_IN: &str = "std:mannequin/stunts";
const TEST: &str = include_str!("hero.test.rhai");
const BIPED: &str = include_str!("biped.pose.in");
const GRAPH: &str = include_str!("hero.pose.in");

#[derive(clap::Args)]
pub struct Args {
    /// The folder to make, or an empty one
    folder: PathBuf,
    /// Your own character, which stays where it is: a file, a folder, or a quoted wildcard [default: the mannequin]
    #[arg(long, value_name = "PATH")]
    character: Option<PathBuf>,
    /// The length of one of its units: 0.01, 1cm, 2.54cm [default: what its file says, or what its size suggests]
    #[arg(long, value_name = "LENGTH", value_parser = asset::parse_length, requires = "character")]
    unit: Option<f32>,
}

pub fn run(args: &Args, out: &mut dyn Write) -> Result<(), Error> {
    let (folder, shown) = (&args.folder, args.folder.display());
    let files = ["hero.pose", "hero.test.rhai"].map(|name| folder.join(name));
    let claim = |file: &PathBuf| Output::claim(file, Name::Derived, output::Kind::Script, Vec::new);
    let outputs: Vec<_> = files.iter().map(claim).collect::<Result<_, _>>()?;
    let source = args.character.as_deref().unwrap_or(Path::new(MANNEQUIN));
    let character = Character::open(source, args.unit)?;
    let path = written_path(folder, source)
        .map_err(|cause| Error::Files(format!("cannot make {shown}: {cause}")))?;

    let heading = character.declaration(&path);
    let script = |gaits: Gaits| {
        let graph = GRAPH.replace("\r\n", "\n").replace("MOVING", &gaits.moving());
        let graph =
            graph.replace("STANDING", gaits.standing()).replace("AFTER", &character.last_rigs());
        graph.replacen("CLIPS\n", &format!("{heading}{}", gaits.declarations()), 1)
    };
    let skeleton = character.biped();
    let biped = |gaits: Gaits| {
        let mut body = format!("{heading}{}", skeleton.as_ref()?);
        if path != STAND_IN {
            body += "retarget stand_in -> body\n";
        }
        let script = BIPED.replace("\r\n", "\n").replace("AFTER", &character.last_rigs());
        Some(script.replacen("CLIPS\n", &format!("{body}{}", gaits.layers()), 1))
    };
    let loads = |script: &String| {
        let engine = Engine::new().server(true).loader(Draft(files[0].clone(), script.clone()));
        engine.load(&files[0]).is_ok_and(|it| it.warnings().iter().all(|it| it.code() != "W0804"))
    };
    let Choices { for_a_biped, for_any_body } = gaits::choices(&character.asset);
    let bipeds = for_a_biped.into_iter().filter_map(biped);
    let script = bipeds.chain(for_any_body.into_iter().map(script)).find(loads);
    let script = script.ok_or_else(|| {
        Error::Files(format!(
            "no script loads with {}; `posec inspect` may show why",
            source.display()
        ))
    })?;

    let lacks = [
        (STILL, "has no walk or run, and no chains to retarget by"),
        (ON_THE_SPOT, "walks on the spot, as its speed cannot be measured"),
    ];
    if let Some((_, lack)) = lacks.iter().find(|lack| script.contains(lack.0)) {
        message(format_args!("warning: {} {lack}; the script says what to do", source.display()));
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

/// The way from a folder to a file, a folder or a wildcard, as a script writes it.
fn written_path(folder: &Path, source: &Path) -> io::Result<String> {
    let to = match source.parent().zip(source.file_name()) {
        _ if source.exists() => source.canonicalize()?,
        _ if source.to_string_lossy().starts_with("std:") => {
            return Ok(source.to_string_lossy().into());
        }
        Some((parent, name)) => Path::new(".").join(parent).canonicalize()?.join(name),
        None => source.to_owned(),
    };
    let from = resolved(folder)?;
    let shared = from.components().zip(to.components()).take_while(|(a, b)| a == b).count();
    // A script cannot name its own folder, or one above it, by `.` and `..` alone.
    let shared = shared.min(to.components().count().saturating_sub(1));
    if shared <= 1 {
        return Ok(std::path::absolute(source)?.to_string_lossy().into());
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

    fn list(&self, folder: &Path) -> io::Result<Vec<std::ffi::OsString>> {
        DiskLoader::new().list(folder)
    }
}
