//! Loads the script that a command line names, and starts one of its graphs.

use std::io::{self, IsTerminal};
use std::path::Path;

use posec::{Diagnostic, Engine, Graph, Instance, Program, internal};

use crate::error::{Error, message};
use crate::values;

/// The flags of every command that plays a graph.
#[derive(clap::Args)]
pub struct Play {
    /// The graph to play [default: the script's first]
    #[arg(long, value_name = "NAME")]
    graph: Option<String>,
    /// Set an input, as a script would write it: speed=1.4, yaw=45deg, target=vec3(0,1,2)
    #[arg(long, value_name = "INPUT=VALUE")]
    set: Vec<String>,
    /// Start a montage before the first update
    #[arg(long, value_name = "MONTAGE")]
    start: Vec<String>,
    /// The seed of `random()` and of random choosers [default: 0]
    #[arg(long, value_name = "N")]
    seed: Option<u64>,
    /// Run on the interpreter, and not as machine code
    #[arg(long)]
    interpret: bool,
}

impl Play {
    pub fn is_given(&self) -> bool {
        self.graph.is_some()
            || !self.set.is_empty()
            || self.interpret
            || !self.start.is_empty()
            || self.seed.is_some()
    }

    /// An instance with its inputs set.
    pub fn start(&self, path: &Path) -> Result<(Graph, Instance), Error> {
        let program = load(engine().interpret(self.interpret), path)?;
        let graph = match (&self.graph, program.graphs().first()) {
            (_, None) => {
                return Err(Error::Files(format!("{} has no `graph` to play", path.display())));
            }
            (Some(name), _) => {
                program.graph(name).map_err(|error| Error::Usage(error.to_string()))?
            }
            (None, Some(first)) => first.clone(),
        };
        let mut instance = graph.spawn();
        for setting in &self.set {
            values::set(&graph, &mut instance, setting)
                .map_err(|cause| Error::Usage(format!("--set {setting}: {cause}")))?;
        }
        instance.seed(self.seed.unwrap_or(0));
        for name in &self.start {
            instance.start(
                graph.montage(name).map_err(|error| Error::Usage(format!("--start: {error}")))?,
            );
        }
        Ok((graph, instance))
    }
}

pub fn engine() -> Engine {
    internal::inspectable(Engine::new())
}

pub fn is_script(path: &Path) -> bool {
    path.extension().is_some_and(|extension| extension.eq_ignore_ascii_case("pose"))
}

/// Shows a script's errors and warnings as it loads it.
pub fn load(engine: Engine, path: &Path) -> Result<Program, Error> {
    let loaded = engine.load(path);
    diagnostics(&loaded).iter().for_each(show);
    loaded.map_err(|_| Error::Reported)
}

pub fn diagnostics(loaded: &Result<Program, posec::Error>) -> &[Diagnostic] {
    loaded.as_ref().map_or_else(posec::Error::diagnostics, Program::warnings)
}

pub fn show(diagnostic: &Diagnostic) {
    let color =
        io::stderr().is_terminal() && std::env::var_os("NO_COLOR").is_none_or(|set| set.is_empty());
    message(format_args!("{}\n", internal::render(diagnostic, color)));
}

pub fn parse_fps(text: &str) -> Result<f64, &'static str> {
    text.parse()
        .ok()
        .filter(|fps| (1.0..=1000.0).contains(fps))
        .ok_or("it must be a number from 1 to 1000")
}
