//! Where the REPL's words go, and how an entry fails.

use std::fmt::Display;
use std::io::{self, Write};

use super::interrupt::Interrupt;
use crate::error::{Error, message};
use crate::script::has_color;

pub const PROMPT: &str = "> ";

#[derive(Debug, thiserror::Error)]
pub enum Failure {
    #[error("error: {0}")]
    Refused(String),
    /// Diagnostics, rendered.
    #[error("{0}")]
    Script(String),
    #[error(transparent)]
    Output(#[from] io::Error),
}

impl From<posec::Error> for Failure {
    fn from(error: posec::Error) -> Self {
        Self::Refused(error.to_string())
    }
}

pub type Outcome<T = ()> = Result<T, Failure>;

pub fn refuse<T>(cause: impl Display) -> Outcome<T> {
    Err(Failure::Refused(cause.to_string()))
}

#[derive(Clone, Copy, PartialEq)]
pub enum Manner {
    /// Only results are printed.
    Pipe,
    Terminal,
    /// All that a terminal would show, entries too, on standard output.
    Transcript,
}

pub struct Console<'a> {
    out: &'a mut dyn Write,
    manner: Manner,
    /// Whether standard output takes colour.
    pub color: bool,
    /// In columns and rows.
    pub size: (usize, usize),
    pub has_failed: bool,
    pub interrupt: Interrupt,
}

impl<'a> Console<'a> {
    pub fn new(out: &'a mut dyn Write, manner: Manner) -> Self {
        let (color, interrupt) = (has_color(io::stdout()), Interrupt::default());
        Self { out, manner, color, size: (80, 24), has_failed: false, interrupt }
    }

    pub fn result(&mut self, text: impl Display) -> Outcome {
        Ok(writeln!(self.out, "{text}")?)
    }

    /// Results, a line each; or if there are none, a note that says so.
    pub fn results(&mut self, lines: impl IntoIterator<Item = String>, none: &str) -> Outcome {
        let mut lines = lines.into_iter().peekable();
        if lines.peek().is_none() {
            return self.note(none);
        }
        lines.try_for_each(|line| self.result(line))
    }

    /// Tells a person what was done.
    pub fn note(&mut self, text: impl Display) -> Outcome {
        match (self.manner, self.color) {
            (Manner::Pipe, _) => Ok(()),
            (_, true) => self.result(format_args!("\x1b[2m{text}\x1b[0m")),
            (_, false) => self.result(text),
        }
    }

    /// A warning or an error.
    pub fn warn(&mut self, text: impl Display) -> Outcome {
        if self.manner == Manner::Transcript {
            return self.result(text);
        }
        self.out.flush()?;
        message(text);
        Ok(())
    }

    pub fn echo(&mut self, entry: &str) -> io::Result<()> {
        match self.manner {
            Manner::Transcript => writeln!(self.out, "{PROMPT}{entry}"),
            _ => Ok(()),
        }
    }

    /// Shows how an entry ended. Only a failure to write ends the session.
    pub fn conclude(&mut self, outcome: Outcome) -> Result<(), Error> {
        match outcome {
            Ok(()) => Ok(self.out.flush()?),
            Err(Failure::Output(error)) => Err(error.into()),
            Err(failure) => {
                self.has_failed = true;
                let shown = self.warn(failure);
                self.conclude(shown)
            }
        }
    }
}
