//! The subcommands, a module each. Every one has its `Args`, and a `run` that writes its results
//! to the stream it is given.

use std::io::{self, Write};

use clap::Subcommand;
use serde::Serialize;

use crate::error::Error;

#[derive(Subcommand)]
pub enum Command {}

impl Command {
    pub fn run(self, out: &mut dyn Write) -> Result<(), Error> {
        match self {}
    }
}

/// Writes one line of JSON.
fn write_json(out: &mut dyn Write, value: &impl Serialize) -> io::Result<()> {
    serde_json::to_writer(&mut *out, value)?;
    writeln!(out)
}
