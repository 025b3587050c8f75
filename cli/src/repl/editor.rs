//! The REPL in a terminal: line editing, history, colour and completion.

use std::borrow::Cow;
use std::path::{MAIN_SEPARATOR, PathBuf};
use std::{env, fs};

use rustyline::completion::{Completer, FilenameCompleter, Pair};
use rustyline::error::ReadlineError;
use rustyline::highlight::{CmdKind, Highlighter};
use rustyline::hint::{Hint, Hinter};
use rustyline::history::FileHistory;
use rustyline::validate::{ValidationContext, ValidationResult, Validator};
use rustyline::{Cmd, CompletionType, Config, Context, Editor, KeyCode, KeyEvent, Modifiers};

use super::complete::{Completion, Vocabulary};
use super::console::PROMPT;
use super::entry::{Gatherer, split};
use super::highlight::highlight;
use super::{Console, Session};
use crate::error::Error;
use crate::output::{Kind, Name, Output};
use crate::script::is_script;

const MOST_REMEMBERED: usize = 1000;

pub fn converse(session: &mut Session, console: &mut Console) -> Result<(), Error> {
    let broken = |cause| Error::Files(format!("cannot use the terminal: {cause}"));
    let config = Config::builder().completion_type(CompletionType::List);
    let config = config.max_history_size(MOST_REMEMBERED).map_err(broken)?.build();
    let mut editor = Editor::<Helper, FileHistory>::with_config(config).map_err(broken)?;
    editor.bind_sequence(KeyEvent(KeyCode::Enter, Modifiers::ALT), Cmd::Newline);
    // The history is a convenience, so a file that cannot be read or written is no error.
    let history = history_file();
    history.iter().for_each(|path| _ = editor.load_history(path));

    let greeting = console.note("`:help` lists the commands. Tab completes, and Ctrl-D leaves.");
    console.conclude(greeting)?;
    while !session.is_over {
        editor.set_helper(Some(Helper { words: Vocabulary::of(session), color: console.color }));
        let text = match editor.readline(PROMPT) {
            Ok(text) => text,
            Err(ReadlineError::Interrupted) => continue,
            Err(ReadlineError::Eof) => break,
            Err(ReadlineError::Io(cause)) if cause.kind() == std::io::ErrorKind::InvalidData => {
                console.conclude(super::console::refuse("that text is not UTF-8"))?;
                continue;
            }
            Err(cause) => return Err(broken(cause)),
        };
        if !text.trim().is_empty() && editor.add_history_entry(&text).is_ok() {
            // The line editor writes it, so as to merge the lines of sessions that run at once.
            let claim =
                |path: &PathBuf| Output::claim(path, Name::Derived, Kind::History, Vec::new);
            history.iter().flat_map(claim).for_each(|it| _ = editor.append_history(it.path()));
        }
        if let Some((columns, rows)) = editor.dimensions() {
            console.size = (columns.into(), rows.into());
        }
        for entry in split(&text) {
            if !session.is_over && !console.interrupt.is_raised() {
                session.enter(&entry, console)?;
            }
        }
        console.interrupt.clear();
    }
    Ok(())
}

fn history_file() -> Option<PathBuf> {
    let folder = |name| env::var_os(name).map(PathBuf::from).filter(|path| path.is_absolute());
    let state = folder("XDG_STATE_HOME").or_else(|| folder("LOCALAPPDATA"));
    let own = state.or_else(|| Some(env::home_dir()?.join(".local/state")))?.join("posec");
    fs::create_dir_all(&own).ok().map(|()| own.join("history"))
}

struct Helper {
    words: Vocabulary,
    color: bool,
}

impl rustyline::Helper for Helper {}

/// Stands on an entry's empty last line, which has no prompt.
struct GoesOn;

impl Hint for GoesOn {
    fn display(&self) -> &str {
        "... the entry goes on; Ctrl-C drops it"
    }

    fn completion(&self) -> Option<&str> {
        None
    }
}

impl Hinter for Helper {
    type Hint = GoesOn;

    fn hint(&self, line: &str, at: usize, _: &Context) -> Option<GoesOn> {
        (at == line.len() && line.ends_with('\n')).then_some(GoesOn)
    }
}

impl Completer for Helper {
    type Candidate = Pair;

    fn complete(
        &self,
        line: &str,
        at: usize,
        _: &Context,
    ) -> rustyline::Result<(usize, Vec<Pair>)> {
        let pair = |word: String| Pair {
            display: word.trim_end_matches(['"', ' ']).into(),
            replacement: word,
        };
        match self.words.complete(&line[..at]) {
            Completion::Words(start, words) => Ok((start, words.into_iter().map(pair).collect())),
            Completion::Path => {
                let (start, mut paths) = FilenameCompleter::new().complete_path(line, at)?;
                paths.retain(|Pair { replacement: path, .. }| {
                    path.ends_with(MAIN_SEPARATOR) || is_script(path.as_ref())
                });
                Ok((start, paths))
            }
        }
    }
}

impl Highlighter for Helper {
    fn highlight<'a>(&self, line: &'a str, _: usize) -> Cow<'a, str> {
        if self.color { highlight(line).into() } else { line.into() }
    }

    fn highlight_hint<'a>(&self, hint: &'a str) -> Cow<'a, str> {
        if self.color { format!("\x1b[2m{hint}\x1b[0m").into() } else { hint.into() }
    }

    fn highlight_char(&self, _: &str, _: usize, cause: CmdKind) -> bool {
        self.color && cause != CmdKind::MoveCursor
    }
}

impl Validator for Helper {
    fn validate(&self, context: &mut ValidationContext) -> rustyline::Result<ValidationResult> {
        let mut gatherer = Gatherer::default();
        context.input().lines().for_each(|line| _ = gatherer.push(line));
        Ok(match gatherer.is_waiting() {
            true => ValidationResult::Incomplete,
            false => ValidationResult::Valid(None),
        })
    }
}
