//! Loads the script that a command line names, and starts one of its graphs.

use std::io::{self, IsTerminal};
use std::path::{Path, PathBuf};

pub use posec::internal::spawn;
use posec::{Diagnostic, Engine, Instance, Piece, Program, internal};
use posec_assets::{Terrain, has_extension};

use crate::driver::{Driver, SceneRecording};
use crate::error::{Error, message};
use crate::ground::{Ground, TracedScenery};
use crate::progress::with_bar;
use crate::{pieces, values};

/// The flags of every command that plays a graph.
#[derive(clap::Args, Clone)]
pub struct Play {
    /// The graph or assembly to play [default: the script's first assembly, or its first graph]
    #[arg(long, value_name = "NAME")]
    pub graph: Option<String>,
    /// Attach a prop, as an assembly would: "sword at grip", "sword at grip by hilt"; or name a part to wear
    #[arg(long, value_name = "PROP at SOCKET")]
    attach: Vec<String>,
    /// Set an input, as a script would write it: speed=1.4, yaw=45deg, target=vec3(0,1,2), or for a piece, cape.wind=3
    #[arg(long, value_name = "INPUT=VALUE")]
    set: Vec<String>,
    /// Change a `tune`, as a script would write it: blend_time=0.3s
    #[arg(long, value_name = "NAME=VALUE")]
    tune: Vec<String>,
    /// Start a montage before the first update
    #[arg(long, value_name = "MONTAGE")]
    start: Vec<String>,
    /// A Rhai scenario that drives the character, which it knows as `hero`
    #[arg(long, value_name = "FILE.rhai")]
    pub script: Option<PathBuf>,
    /// Play a recording made by `posec run --record`, with its own inputs and steps
    #[arg(long, value_name = "FILE", conflicts_with_all = ["attach", "set", "tune", "start", "script", "seed", "lod"])]
    replay: Option<PathBuf>,
    /// The seed of `random()` and of random choosers [default: 0]
    #[arg(long, value_name = "N")]
    seed: Option<u64>,
    /// Test ground, which answers `trace_ground` and carries the character
    #[arg(long, value_enum)]
    pub ground: Option<Ground>,
    /// What joins the engine's traces to the scene of the character that is started.
    #[arg(skip)]
    traced: TracedScenery,
    /// The level of detail, which also picks the mesh that is drawn [default: 0]
    #[arg(long, value_name = "LEVEL")]
    pub lod: Option<u8>,
    /// Do as the script's `platform` of this name says
    #[arg(long, value_name = "NAME")]
    platform: Option<String>,
    /// Run on the interpreter, and not as machine code
    #[arg(long)]
    interpret: bool,
}

impl Play {
    pub fn is_given(&self) -> bool {
        self.graph.is_some()
            || !self.attach.is_empty()
            || !self.set.is_empty()
            || !self.tune.is_empty()
            || self.interpret
            || !self.start.is_empty()
            || self.seed.is_some()
            || self.lod.is_some()
            || self.is_driven()
            || self.ground.is_some()
            || self.platform.is_some()
    }

    /// Whether a scenario or a recording drives the character.
    pub fn is_driven(&self) -> bool {
        self.script.is_some() || self.replay.is_some()
    }

    pub fn engine(&self) -> Engine {
        let engine = self.platform.iter().fold(engine(), |engine, name| engine.platform(name));
        let engine = engine.interpret(self.interpret);
        // A scenario or a recording may add boxes.
        if self.ground.is_some() || self.is_driven() { self.traced.answer(engine) } else { engine }
    }

    /// The scenario, the recording, and all that a script or a baked file names.
    pub fn inputs(&self, script: &Path) -> Vec<PathBuf> {
        let own = self.script.iter().chain(&self.replay).cloned();
        own.chain(internal::named_files(script)).collect()
    }

    /// The ground that was asked for, or else that of a recorded scene.
    pub fn likely_ground(&self) -> Option<Ground> {
        self.ground.or_else(|| SceneRecording::read(self.replay.as_ref()?).ok()?.ground)
    }

    pub fn terrain(&self) -> Option<Terrain> {
        self.ground.map(Terrain::from)
    }

    /// A character with its props and inputs, of the program that was loaded from `path`.
    pub fn start<T>(&self, program: &Program, path: &Path) -> Result<Driver<T>, Error> {
        let Some(first) = program.graphs().first() else {
            return Err(Error::Files(format!("{} has no `graph` to play", path.display())));
        };
        let name = self.graph.as_deref().or(program.assemblies().next()).unwrap_or(first.name());
        for setting in &self.tune {
            values::tune(program, setting)
                .map_err(|cause| Error::Usage(format!("--tune {setting}: {cause}")))?;
        }
        let mut character =
            spawn(program, name).map_err(|error| Error::Usage(error.to_string()))?;
        for text in &self.attach {
            pieces::attach(program, &mut character, text)
                .map_err(|cause| Error::Usage(format!("--attach {text}: {cause}")))?;
        }
        for setting in &self.set {
            values::set(&mut character, setting)
                .map_err(|cause| Error::Usage(format!("--set {setting}: {cause}")))?;
        }
        character.seed(self.seed.unwrap_or(0));
        character.set_lod(self.lod.unwrap_or(0));
        for name in &self.start {
            start_montage(&mut character, name)
                .map_err(|error| Error::Usage(format!("--start: {error}")))?;
        }
        let mut driver = Driver::new(program, character);
        driver.scene().set_seed(self.seed.unwrap_or(0));
        driver.stand_on(self.terrain(), &self.traced);
        self.script.iter().try_for_each(|script| driver.drive(script))?;
        self.replay.iter().try_for_each(|recording| driver.replay(recording))?;
        Ok(driver)
    }
}

/// The name is the base's montage, or `PIECE.MONTAGE`.
fn start_montage(character: &mut Instance, name: &str) -> Result<(), posec::Error> {
    let (piece, name) = match name.split_once('.') {
        Some((piece, own)) if character.graph().montage(name).is_err() => {
            (character.find_piece(piece)?, own)
        }
        _ => (Piece::BASE, name),
    };
    let Some(own) = character.piece_mut(piece) else { return Ok(()) };
    own.graph().montage(name).map(|montage| own.start(montage))
}

/// What a test or the REPL plays unless it is told: the first graph, or the first assembly that has that graph.
pub fn first_character(program: &Program) -> Option<Instance> {
    let first = program.graphs().first()?;
    let mut assemblies = program.assemblies().filter_map(|name| program.spawn(name).ok());
    let has_first = |it: &Instance| pieces::all(it).any(|piece| piece.2.graph() == *first);
    Some(assemblies.find(has_first).unwrap_or_else(|| first.spawn()))
}

/// How many frames to play of a recording that has so many.
pub fn replay_frames(asked: Option<u64>, length: usize) -> Result<u64, Error> {
    match asked {
        Some(asked) if asked > length as u64 => {
            Err(Error::Usage(format!("--frames {asked}: the recording has {length}")))
        }
        _ => Ok(asked.unwrap_or(length as u64)),
    }
}

/// What each engine that plays a character starts from. A fall feeds back into the logic, so it must be the same on every machine.
pub fn plain_engine() -> Engine {
    Engine::new().repeatable_physics(true)
}

pub fn engine() -> Engine {
    with_bar(internal::inspectable(plain_engine()))
}

pub fn is_script(path: &Path) -> bool {
    has_extension(path, &["pose"])
}

/// Shows a script's errors and warnings as it loads it.
pub fn load(engine: Engine, path: &Path) -> Result<Program, Error> {
    refuse_scenario(path)?;
    shown(engine.load(path))
}

pub fn is_rhai(path: &Path) -> bool {
    has_extension(path, &["rhai"])
}

pub fn refuse_scenario(path: &Path) -> Result<(), Error> {
    let advice = "give the `.pose` file here, and a scenario after --script";
    let refusal = || Error::Usage(format!("{} is Rhai: {advice}", path.display()));
    if is_rhai(path) { Err(refusal()) } else { Ok(()) }
}

pub fn shown(loaded: Result<Program, posec::Error>) -> Result<Program, Error> {
    diagnostics(&loaded).iter().for_each(show);
    loaded.map_err(|_| Error::Reported)
}

/// Shows an error's diagnostics, if it has any.
pub fn failure(error: posec::Error) -> Error {
    error.diagnostics().iter().for_each(show);
    if error.diagnostics().is_empty() { error.into() } else { Error::Reported }
}

pub fn diagnostics(loaded: &Result<Program, posec::Error>) -> &[Diagnostic] {
    loaded.as_ref().map_or_else(posec::Error::diagnostics, Program::warnings)
}

pub fn show(diagnostic: &Diagnostic) {
    message(format_args!("{}\n", internal::render(diagnostic, has_color(io::stderr()))));
}

pub fn has_color(stream: impl IsTerminal) -> bool {
    stream.is_terminal() && std::env::var_os("NO_COLOR").is_none_or(|set| set.is_empty())
}

pub fn parse_fps(text: &str) -> Result<f64, &'static str> {
    text.parse()
        .ok()
        .filter(|fps| (1.0..=1000.0).contains(fps))
        .ok_or("it must be a number from 1 to 1000")
}
