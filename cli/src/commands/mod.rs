//! The subcommands, a module each. Every one has its `Args`, and a `run` that writes its results
//! to the stream it is given.

mod bake;
mod bake_report;
mod bench;
mod bench_report;
mod check;
mod explain;
mod export;
mod fmt;
mod inspect;
mod inspect_ragdoll;
mod inspect_script;
mod inspect_text;
mod lod;
mod new;
mod pose;
mod render;
mod render_flags;
mod repl;
mod run;
mod run_printer;
mod run_report;
mod test;

use std::io::{self, Write};

use clap::{CommandFactory, Subcommand};
use serde::Serialize;

use crate::error::Error;

#[derive(Subcommand)]
pub enum Command {
    /// Start a project, on the mannequin or on your own character
    New(new::Args),
    /// Watch a character in a browser while you edit its script
    Studio(crate::studio::Args),
    /// Find the mistakes in scripts
    Check(check::Args),
    /// Play a graph, and print what happens in each update
    Run(run::Args),
    /// Run the tests in `.test.rhai` files
    Test(test::Args),
    /// Try expressions and declarations, and drive a character a step at a time
    Repl(repl::Args),
    /// Measure an asset's clips, or list a script's choosers and machines
    Inspect(inspect::Args),
    /// Print every joint's place at one instant of a clip
    Pose(pose::Args),
    /// Draw a character in motion, as a PNG strip or an animated GIF
    Render(render::Args),
    /// Save a graph's run as a glTF animation
    Export(export::Args),
    /// Pack a script and its clips into one file for a game, or report on their sizes
    Bake(bake::Args),
    /// Measure what a character costs, and which nodes, rigs and lines the time goes to
    Bench(bench::Args),
    /// Simplify a skinned mesh into levels of detail
    Lod(lod::Args),
    /// Put scripts in the one style
    Fmt(fmt::Args),
    /// Say what an error's or a warning's code means
    Explain(explain::Args),
    /// Serve an editor, by the Language Server Protocol
    Lsp {
        /// It always speaks over standard input and output; some editors ask for that
        #[arg(long, hide = true)]
        stdio: bool,
    },
    /// Print the completions for a shell
    Completions { shell: clap_complete::Shell },
}

impl Command {
    pub fn run(self, out: &mut dyn Write) -> Result<(), Error> {
        match self {
            Self::Bake(args) => bake::run(&args, out),
            Self::Bench(args) => bench::run(&args, out),
            Self::Lod(args) => lod::run(&args, out),
            Self::New(args) => new::run(&args, out),
            Self::Studio(args) => crate::studio::run(&args, out),
            Self::Fmt(args) => fmt::run(&args, out),
            Self::Explain(args) => explain::run(&args, out),
            Self::Lsp { .. } => crate::lsp::run(out),
            Self::Completions { shell } => {
                // The generator panics if it cannot write.
                let mut script = Vec::new();
                clap_complete::generate(shell, &mut crate::Cli::command(), "posec", &mut script);
                Ok(out.write_all(&script)?)
            }
            Self::Check(args) => check::run(&args, out),
            Self::Run(args) => run::run(&args, out),
            Self::Test(args) => test::run(&args, out),
            Self::Repl(args) => repl::run(&args, out),
            Self::Inspect(args) => inspect::run(&args, out),
            Self::Pose(args) => pose::run(&args, out),
            Self::Render(args) => render::run(&args),
            Self::Export(args) => export::run(&args),
        }
    }
}

/// Writes one line of JSON.
fn write_json(out: &mut dyn Write, value: &impl Serialize) -> io::Result<()> {
    serde_json::to_writer(&mut *out, value)?;
    writeln!(out)
}

/// The width of a column of names. A very long one overhangs, so as not to widen every row.
fn column_width<'a>(heading: &'a str, names: impl Iterator<Item = &'a str>) -> usize {
    names.chain([heading]).map(|name| name.chars().count().min(60)).max().unwrap_or(0)
}
