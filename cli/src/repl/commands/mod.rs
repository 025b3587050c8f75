//! The commands: their table, and `:help`.

mod drive;
mod show;
mod source;

use std::path::Path;

pub use drive::{input, spawn};
pub use show::weights;
pub use source::library;

use super::console::{Console, Outcome, refuse};
use super::session::Session;

/// What follows a command's name, as far as completing it goes.
#[derive(Clone, Copy, PartialEq)]
pub enum Takes {
    Nothing,
    /// Something that cannot be completed.
    Number,
    Path,
    Graph,
    Piece,
    Montage,
    /// A declaration's.
    Name,
    Input,
    Trigger,
    /// An expression, perhaps after one of some words.
    Code(&'static [&'static str]),
    Rhai,
}

pub struct Command {
    pub name: &'static str,
    /// What is not in square brackets must be given.
    usage: &'static str,
    pub takes: Takes,
    help: &'static str,
    run: fn(&mut Session, &str, &mut Console) -> Outcome,
}

const fn command(
    name: &'static str,
    usage: &'static str,
    takes: Takes,
    help: &'static str,
    run: fn(&mut Session, &str, &mut Console) -> Outcome,
) -> Command {
    Command { name, usage, takes, help, run }
}

use Takes::{Code, Montage, Name, Nothing, Number};

#[rustfmt::skip]
pub const COMMANDS: &[Command] = &[
    command("load", "FILE", Takes::Path, "Start afresh on a file", load),
    command("reload", "", Nothing, "Read the files again; the character goes on", |s, _, c| s.reload(c)),
    command("list", "[NAME]", Name, "Show a declaration, or all typed here", source::list),
    command("forget", "NAME", Name, "Drop a declaration typed here", Session::forget),
    command("doc", "NAME", Name, "Show a name's docs, library names too", source::doc),
    command("type", "EXPRESSION", Code(&[]), "Show a type, or a function's signature", source::type_of),
    command("code", "[ir|clif|asm] [EXPRESSION]", Code(&source::STAGES), "Show the generated code", source::code),
    command("spawn", "[GRAPH]", Takes::Graph, "Start a new character, of a graph or an assembly", drive::respawn),
    command("attach", "PROP [at SOCKET]", Takes::Graph, "Attach a prop, or with no socket, wear a part", drive::attach),
    command("detach", "PIECE", Takes::Piece, "Take off a part or a prop", drive::detach),
    command("piece", "[PIECE]", Takes::Piece, "List the pieces, or turn to one of them", drive::piece),
    command("set", "INPUT VALUE", Takes::Input, "Set an input, as `INPUT = VALUE` does", drive::set),
    command("fire", "TRIGGER [PAYLOAD]", Takes::Trigger, "Fire a trigger in the next frame", drive::fire),
    command("tune", "[NAME] [VALUE]", Name, "Change a tune, or show them all", drive::tune),
    command("start", "MONTAGE [RATE]", Montage, "Start a montage", drive::start),
    command("stop", "MONTAGE", Montage, "Fade a montage out", drive::stop),
    command("jump", "MONTAGE SECTION", Montage, "Send a montage to a section now", drive::jump),
    command("next", "MONTAGE SECTION", Montage, "Say which section is to follow", drive::next),
    command("step", "[FRAMES|TIME]", Number, "Go on by a frame, or by 30, or by 0.5s", drive::step),
    command("rewind", "[FRAMES|TIME]", Number, "Go back, keeping the present code", drive::rewind),
    command("rhai", "CODE", Takes::Rhai, "Run Rhai; the character is `hero`", drive::rhai),
    command("inputs", "", Nothing, "Show the inputs", show::inputs),
    command("outputs", "", Nothing, "Show the outputs", show::outputs),
    command("states", "", Nothing, "Show machines' states, and montages", show::states),
    command("why", "", Nothing, "Show what holds back each transition", show::why),
    command("weights", "", Nothing, "Show each clip's final weight and time", show::clips),
    command("events", "", Nothing, "Show the events of the last `:step`", show::events),
    command("keeps", "[TEXT]", Number, "Show each `keep`, or those that match", show::keeps),
    command("faults", "", Nothing, "Show the faults so far", show::faults),
    command("draw", "[VIEW] [POSE]", Code(&show::VIEWS), "Draw the character or a pose: side, front, angle or face", show::draw),
    command("help", "", Nothing, "Show this list", help),
    command("quit", "", Nothing, "Leave, as Ctrl-D does", quit),
];

/// The command of a name, or the only one that starts so.
pub fn find(name: &str) -> Outcome<&'static Command> {
    let named = COMMANDS.iter().find(|command| command.name == name);
    let begun: Vec<_> = COMMANDS.iter().filter(|command| command.name.starts_with(name)).collect();
    match (named, &begun[..]) {
        (Some(only), _) | (None, &[only]) => Ok(only),
        (None, [_, _, ..]) if !name.is_empty() => {
            let names: Vec<_> = begun.iter().map(|command| command.name).collect();
            refuse(format!("`:{name}` could be `:{}`", names.join("`, `:")))
        }
        _ => refuse(
            match posec_package::nearest(name, COMMANDS.iter().map(|command| command.name)) {
                Some(near) => format!("there is no command `:{name}`; did you mean `:{near}`?"),
                None => format!("there is no command `:{name}`; `:help` lists them"),
            },
        ),
    }
}

/// Whether an entry is a command with code after it.
pub fn takes_code(entry: &str) -> bool {
    let name = entry.split_whitespace().next().and_then(|word| word.strip_prefix(':'));
    name.and_then(|name| find(name).ok()).is_some_and(|command| {
        matches!(command.takes, Code(_) | Takes::Input | Takes::Trigger | Takes::Rhai)
    })
}

/// Advice for an entry that failed, if it reads as a command without its colon.
pub fn lacks_colon(entry: &str) -> Option<String> {
    let (word, rest) = first_word(before_comment(entry.trim()));
    let word = if word == "exit" { "quit" } else { word };
    // An operator or a bracket would make it an expression.
    let is_argument =
        rest.chars().next().is_none_or(|it| it.is_alphanumeric() || "\"._".contains(it));
    let is_command = COMMANDS.iter().any(|command| command.name == word) && !rest.contains('\n');
    let written = format!(":{word} {rest}");
    (is_command && is_argument)
        .then(|| format!("a command starts with a colon; write `{}`", written.trim_end()))
}

pub fn run(session: &mut Session, name: &str, rest: &str, console: &mut Console) -> Outcome {
    let Command { name, usage, takes, run, .. } = find(name)?;
    // A comment may follow a command, as it may any other entry.
    let rest = match takes {
        Nothing | Number | Montage | Name | Takes::Graph | Takes::Piece => before_comment(rest),
        _ => rest,
    };
    let needed = usage.split_whitespace().take_while(|word| !word.starts_with('[')).count();
    let given = rest.split(|it: char| it.is_whitespace() || it == '=').filter(|it| !it.is_empty());
    if given.count() < needed || *takes == Nothing && !rest.is_empty() {
        return refuse(format!("write it as `{}`", format!(":{name} {usage}").trim_end()));
    }
    run(session, rest, console)
}

fn before_comment(text: &str) -> &str {
    text.split("//").next().unwrap_or_default().trim_end()
}

/// The first word of a text, and the rest.
fn first_word(text: &str) -> (&str, &str) {
    let (word, rest) = text.split_once(char::is_whitespace).unwrap_or((text, ""));
    (word, rest.trim())
}

fn load(session: &mut Session, path: &str, console: &mut Console) -> Outcome {
    let bare = path.strip_prefix('"').and_then(|path| path.strip_suffix('"'));
    // Completion puts a backslash before a space.
    session.load(Path::new(&bare.map_or_else(|| path.replace("\\ ", " "), String::from)), console)
}

fn help(_: &mut Session, _: &str, console: &mut Console) -> Outcome {
    console
        .result("Type an expression to see its value, a declaration to add or replace it, or")?;
    console.result("`INPUT = VALUE` to set an input. A command can be cut short, as in `:q`.\n")?;
    for Command { name, usage, help, .. } in COMMANDS {
        console.result(format_args!("{:34}{help}", format!(":{name} {usage}")))?;
    }
    Ok(())
}

fn quit(session: &mut Session, _: &str, _: &mut Console) -> Outcome {
    session.is_over = true;
    Ok(())
}
