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

use posec::internal::script_text;
use posec_assets::encoding::{NotText, is_utf16};

pub use console::{Console, Manner};
pub use editor::converse;
pub use session::Session;

use crate::error::Error;
use entry::Gatherer;

/// Runs each entry of standard input as soon as it is whole.
pub fn read_pipe(session: &mut Session, console: &mut Console) -> Result<(), Error> {
    let (mut gatherer, mut input) = (Gatherer::default(), io::stdin().lock());
    'input: for lines_before in 0.. {
        let text = next_text(&mut input, lines_before)
            .map_err(|cause| Error::Files(format!("cannot read the input: {cause}")))?;
        if text.is_empty() {
            break;
        }
        for line in text.split_terminator('\n') {
            for entry in gatherer.push(line) {
                session.enter(&entry, console)?;
                console.interrupt.clear();
            }
            if session.is_over {
                break 'input;
            }
        }
    }
    gatherer.rest().map_or(Ok(()), |entry| session.enter(&entry, console))
}

/// The next line; or all that is left of UTF-16, which cannot be cut into lines as bytes.
fn next_text(input: &mut impl BufRead, lines_before: usize) -> io::Result<String> {
    let mut bytes = Vec::new();
    input.read_until(b'\n', &mut bytes)?;
    if is_utf16(&bytes) {
        input.read_to_end(&mut bytes)?;
    }
    script_text(&bytes).map_err(|cause| match cause.downcast::<NotText>() {
        Ok(mut cause) => {
            cause.line += lines_before;
            io::Error::other(cause)
        }
        Err(cause) => cause,
    })
}
