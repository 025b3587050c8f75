//! `posec export`: a character's run as a glTF animation.

use std::path::PathBuf;

use clap::value_parser;
use posec_assets::Kind;

use crate::error::Error;
use crate::export::{Container, Take, export};
use crate::output::{self, Name, Output};
use crate::performance::Performance;
use crate::render::MAX_FRAMES;
use crate::render_model::RenderModel;
use crate::script::{Play, is_script, load, parse_fps, refuse_scenario};

#[derive(clap::Args)]
pub struct Args {
    /// A `.pose` file
    file: PathBuf,
    #[command(flatten)]
    play: Play,
    /// The file to write: a .glb, or a .gltf with its data inside
    #[arg(short, long, value_name = "OUT")]
    output: PathBuf,
    /// How many frames to play, up to a million [default: 2 seconds, or all of a recording]
    #[arg(long, value_name = "N")]
    #[arg(value_parser = value_parser!(u32).range(1..=i64::from(MAX_FRAMES)))]
    frames: Option<u32>,
    /// Frames a second, from 1 to 1000
    #[arg(long, value_name = "N", default_value_t = 60.0, value_parser = parse_fps, conflicts_with = "replay")]
    fps: f64,
}

pub fn run(args: &Args) -> Result<(), Error> {
    let (container, file) = (Container::of(&args.output)?, args.file.display());
    refuse_scenario(&args.file)?;
    if !is_script(&args.file) {
        return Err(Error::Usage(format!(
            "{file} is not a `.pose` script; a graph is what is exported"
        )));
    }
    let inputs = || args.play.inputs(&args.file);
    let output = Output::claim(&args.output, Name::Typed, output::Kind::Gltf, inputs)?;
    let program = load(args.play.engine(), &args.file)?;
    let mut show = Performance::new(&args.play, &program, &args.file, args.frames, args.fps)?;
    let model = RenderModel::new(&show.driver.character, None)?;
    if !matches!(model.asset.kind, Kind::Body) {
        return Err(Error::Usage(format!(
            "`{}` plays only curves, so it has no body to export; `posec run --json` prints them",
            show.driver.character.name()
        )));
    }
    let mut take = Take::new(model, show.driver.character.name(), show.frames)?;
    for _ in 0..show.frames {
        show.step()?;
        take.add(&mut show.driver)?;
    }
    show.show_faults();
    export(take, container, output)
}
