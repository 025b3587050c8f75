//! The REPL. A [`Session`] takes entries, from a pipe or from a terminal's line editor.
//!
//! `definitions` holds the text of the program, `compile` loads it, `probe` works out expressions
//! against it, and `live` is the character that `commands` drive.

mod commands;
mod compile;
mod complete;
mod console;
mod cue;
mod declarations;
mod definitions;
mod editor;
mod entry;
mod highlight;
mod interrupt;
mod live;
mod probe;
mod session;

use std::io::{self, BufRead};

pub use console::{Console, Manner};
pub use editor::converse;
pub use session::Session;

use crate::error::Error;
use entry::Gatherer;

/// Runs each entry of standard input as soon as it is whole.
pub fn read_pipe(session: &mut Session, console: &mut Console) -> Result<(), Error> {
    let mut gatherer = Gatherer::default();
    for line in io::stdin().lock().split(b'\n') {
        let line = line.map_err(|cause| Error::Files(format!("cannot read the input: {cause}")))?;
        let line = String::from_utf8_lossy(&line);
        for entry in gatherer.push(line.trim_start_matches('\u{feff}')) {
            session.enter(&entry, console)?;
            console.interrupt.clear();
        }
        if session.is_over {
            break;
        }
    }
    gatherer.rest().map_or(Ok(()), |entry| session.enter(&entry, console))
}
