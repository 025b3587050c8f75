//! The `posec` command. Results go to standard output and messages to standard error.

mod asset;
mod commands;
mod driver;
mod error;
mod export;
mod ground;
mod lod;
mod look;
mod lsp;
mod motion;
mod output;
mod performance;
mod pieces;
mod progress;
mod render;
mod render_model;
mod repl;
mod script;
mod studio;
mod testing;
mod text;
mod values;
mod watch;

use std::io::{self, BufWriter, Write};
use std::process::ExitCode;

use clap::Parser;

use crate::commands::Command;
use crate::error::Error;

/// A language and runtime for character animation.
#[derive(Parser)]
#[command(name = "posec", version)]
struct Cli {
    #[command(subcommand)]
    command: Command,
}

fn main() -> ExitCode {
    let command = Cli::parse().command;
    let mut out = BufWriter::new(io::stdout().lock());
    let result = posec_kernels::with_standard_floats(|| command.run(&mut out));
    // What a command printed before it failed still counts.
    let flushed = out.flush().map_err(Error::from);
    match result.and(flushed) {
        Ok(()) => ExitCode::SUCCESS,
        Err(error) => error.report(),
    }
}
