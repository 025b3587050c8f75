//! How a command fails, and the exit status of each way.

use std::fmt::Display;
use std::io::{self, Write};
use std::process::ExitCode;

#[derive(Debug, thiserror::Error)]
pub enum Error {
    /// A fault in the user's files: status 1.
    #[error("{0}")]
    Files(String),
    /// A fault in the user's files that the command has already shown: status 1.
    #[error("the files have errors")]
    Reported,
    /// A wrong call: status 2.
    #[error("{0}")]
    Usage(String),
    /// Standard output failed. An error from any other file goes in `Files`, with its name.
    #[error("cannot write the output: {0}")]
    Output(#[from] io::Error),
}

impl From<posec::Error> for Error {
    fn from(error: posec::Error) -> Self {
        Self::Files(error.to_string())
    }
}

impl Error {
    pub fn show(&self) {
        if !matches!(self, Self::Reported) {
            message(format_args!("error: {self}"));
        }
    }

    /// Tells the user, and gives the exit status.
    pub fn report(self) -> ExitCode {
        // The reader has all it wants, as in `posec run ... | head`.
        if matches!(&self, Self::Output(error) if error.kind() == io::ErrorKind::BrokenPipe) {
            return ExitCode::SUCCESS;
        }
        self.show();
        ExitCode::from(if matches!(self, Self::Usage(_)) { 2 } else { 1 })
    }
}

/// Writes a line to standard error. Unlike `eprintln!`, it does not panic when that is closed.
pub fn message(text: impl Display) {
    let _ = writeln!(io::stderr(), "{text}");
}
