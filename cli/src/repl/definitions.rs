//! The program's text: the files as they were last loaded, and the declarations typed over them.

use std::collections::HashMap;
use std::ops::Range;
use std::path::{Path, PathBuf};
use std::rc::Rc;

use posec::DiskLoader;
use posec::internal::{LONGEST_SCRIPT, read_script};
use posec_lang::syntax::Kind;
use posec_lang::{FileId, Sources, Span};

use super::console::{Failure, Outcome};
use super::declarations::{Declaration, Script};
use super::entry::words;

/// What messages call typed text.
pub const TYPED: &str = "repl";
/// The asset that there is when no other is declared.
pub const MANNEQUIN: &str = "mannequin";

/// A change is made to a clone, which is kept only if it compiles.
#[derive(Clone)]
pub struct Definitions {
    pub file: Option<PathBuf>,
    /// The file, or an empty script; then those that it uses.
    scripts: Vec<Rc<Script>>,
    /// One declaration each, in the order of their typing.
    typed: Vec<Rc<Script>>,
    /// The scripts whose names the file writes only after a module's. Nothing that is typed replaces those.
    modules: Vec<String>,
}

impl Definitions {
    pub fn empty() -> Self {
        let scripts = vec![Rc::new(Script::new(TYPED, String::new()))];
        Self { file: None, scripts, typed: Vec::new(), modules: Vec::new() }
    }

    pub fn open(path: &Path) -> Outcome<Self> {
        Ok(Self { file: Some(path.into()), scripts: vec![read(path)?], ..Self::empty() })
    }

    /// Reads the files again. A typed declaration gives way if the files' own has been edited;
    /// the result is the names of those.
    pub fn reread(&mut self) -> Outcome<Vec<String>> {
        let root = self.file.as_deref().map_or(Ok(self.scripts[0].clone()), read)?;
        // If a file that is gone is still used, compiling will say so.
        let used = self.scripts[1..].iter().filter_map(|old| match is_standard(old) {
            true => Some(old.clone()),
            false => read(Path::new(&old.name)).ok(),
        });
        let new = [root].into_iter().chain(used).collect();
        let old = std::mem::replace(&mut self.scripts, new);
        let is_edited = |typed: &mut Rc<Script>| {
            let versions = |scripts| {
                let rivals = all(scripts)
                    .filter(|found| typed.declarations.iter().any(|typed| typed.rivals(found.1)));
                rivals.map(|(script, found)| script.source(found).to_owned()).collect::<Vec<_>>()
            };
            let new = versions(&self.scripts);
            !new.is_empty() && new != versions(&old)
        };
        let edited: Vec<_> = self.typed.extract_if(.., is_edited).collect();
        Ok(all(&edited).map(|found| found.1.name.clone()).collect())
    }

    /// Notes which files a program proved to use.
    pub fn learn(&mut self, sources: &Sources) {
        let used = sources.files().iter().filter(|source| !source.library).skip(1).map(|source| {
            let known = self.scripts.iter().find(|script| script.name == source.name).cloned();
            known.unwrap_or_else(|| Rc::new(Script::new(&source.name, source.text.clone())))
        });
        self.scripts = [self.scripts[0].clone()].into_iter().chain(used).collect();
        let mut files = (0..).map(FileId).zip(sources.files()).filter(|it| !it.1.library);
        let Some((root, _)) = files.next() else { return };
        let modules = files.filter(|it| sources.uses.reach(root, None, it.0).is_none());
        self.modules = modules.map(|it| it.1.name.clone()).collect();
    }

    /// The declarations of the first so many files that a typed one can replace, with the file's own last.
    fn replaceable(&self, files: usize) -> impl Iterator<Item = ((usize, usize), &Declaration)> {
        let is_open = |((at, _), found): &((usize, usize), &Declaration)| {
            let script = &self.scripts[*at];
            *at == 0
                || !(found.is_private || is_standard(script) || self.modules.contains(&script.name))
        };
        let (own, used): (Vec<_>, Vec<_>) =
            indexed(&self.scripts[..files]).filter(is_open).partition(|it| it.0.0 == 0);
        used.into_iter().chain(own)
    }

    /// Adds a script's declarations. The result is each one's name, and whether it replaced another.
    pub fn define(&mut self, entry: &Script) -> Vec<(String, bool)> {
        let mut names = Vec::new();
        for new in &entry.declarations {
            let typed = indexed(&self.typed).map(|(place, old)| (Some(place), old));
            let hidden = self.hidden();
            let kept = self.replaceable(self.scripts.len());
            let kept = kept.filter(|((script, index), _)| !hidden[*script].contains(index));
            let replaced = new.replaces(kept.map(|found| (None, found.1)).chain(typed));
            names.push((new.name.clone(), replaced.is_some()));
            if let Some(Some((script, index))) = replaced {
                self.remove(script, index);
            }
        }
        let wholes = entry.declarations.chunk_by(|a, b| a.whole == b.whole);
        let sources = wholes.map(|names| entry.source(&names[0]).to_owned());
        self.typed.extend(sources.map(|text| Rc::new(Script::new(TYPED, text))));
        names
    }

    /// Drops what was typed under a name, and tells whether anything was.
    pub fn forget(&mut self, name: &str) -> bool {
        let found = indexed(&self.typed).filter(|found| found.1.name == name).map(|found| found.0);
        let found: Vec<_> = found.collect();
        found.iter().rev().for_each(|&(script, index)| self.remove(script, index));
        !found.is_empty()
    }

    fn remove(&mut self, script: usize, index: usize) {
        let rest = self.typed[script].without(&[index]);
        let rest = rest.split(' ').filter(|word| !word.is_empty()).collect::<Vec<_>>().join(" ");
        self.typed[script] = Rc::new(Script::new(TYPED, rest));
        self.typed.retain(|typed| !typed.declarations.is_empty());
    }

    /// For each of the files, which of its declarations have been replaced.
    fn hidden(&self) -> Vec<Vec<usize>> {
        let mut hidden = vec![Vec::new(); self.scripts.len()];
        for (_, typed) in all(&self.typed) {
            // Each file has its own `fps` and `use`s.
            let files = if typed.is_named() { self.scripts.len() } else { 1 };
            if let Some((script, index)) = typed.replaces(self.replaceable(files)) {
                hidden[script].push(index);
            }
        }
        hidden
    }

    /// Every declaration in force.
    pub fn current(&self) -> impl Iterator<Item = (&Script, &Declaration)> {
        self.kept().chain(all(&self.typed))
    }

    /// Those of the files that have not been replaced.
    fn kept(&self) -> impl Iterator<Item = (&Script, &Declaration)> {
        let hidden = self.hidden();
        let kept = indexed(&self.scripts)
            .filter(move |((script, index), _)| !hidden[*script].contains(index));
        kept.map(|((script, _), found)| (&*self.scripts[script], found))
    }

    pub fn typed(&self) -> impl Iterator<Item = &Script> {
        self.typed.iter().map(Rc::as_ref)
    }

    fn has_asset(&self) -> bool {
        self.current().any(|found| matches!(found.1.kind, Kind::Asset | Kind::Skeleton))
    }

    /// The script that each typed text is compiled in. One that replaces a declaration stays in that declaration's file, for the
    /// sake of its users, and new ones that it names go with it.
    fn homes(&self) -> Vec<usize> {
        let replaced = |typed: &Rc<Script>| {
            let mut named = typed.declarations.iter().filter(|own| own.is_named());
            let place = named.find_map(|own| own.replaces(self.replaceable(self.scripts.len())));
            place.map(|place| place.0).filter(|&script| self.scripts[script].parses)
        };
        let mut homes: Vec<_> = self.typed.iter().map(replaced).collect();
        let mut moved: Vec<_> = (0..homes.len()).filter(|&it| homes[it] > Some(0)).collect();
        while let Some(user) = moved.pop() {
            for (index, typed) in self.typed.iter().enumerate() {
                let declares = |word: &str| {
                    let mut own = typed.declarations.iter().filter(|own| own.is_named());
                    own.any(|own| own.name == word || own.members.iter().any(|it| it == word))
                };
                if homes[index].is_none() && words(&self.typed[user].text).any(declares) {
                    homes[index] = homes[user];
                    moved.push(index);
                }
            }
        }
        homes.into_iter().map(|home| home.unwrap_or(0)).collect()
    }

    /// Typed declarations go at the end of the file, so that its `fps` and its folder are theirs.
    pub fn assemble(&self) -> Assembly {
        // What follows an unclosed bracket would only confuse the error.
        if !self.scripts[0].parses && !self.typed.is_empty() {
            return Self { typed: Vec::new(), ..self.clone() }.assemble();
        }
        let blanked = self.scripts.iter().zip(self.hidden());
        let mut assembly = Assembly {
            scripts: self.scripts.clone(),
            texts: blanked.map(|(script, gone)| script.without(&gone)).collect(),
            pieces: Vec::new(),
            lacks_asset: !self.has_asset(),
        };
        for (typed, home) in self.typed.iter().zip(self.homes()) {
            assembly.texts[home] += "\n\n";
            assembly.quote_in(home, &typed.text);
        }
        let is_used = self.typed().any(|typed| words(&typed.text).any(|word| word == MANNEQUIN));
        assembly.lacks_asset |= is_used && self.current().all(|found| found.1.name != MANNEQUIN);
        // A file alone gets no help, so that it loads here only if it does everywhere.
        if self.file.is_none() || !self.typed.is_empty() {
            assembly.ensure_asset();
        }
        assembly
    }
}

fn read(path: &Path) -> Outcome<Rc<Script>> {
    let name = path.display().to_string();
    let text = read_script(&DiskLoader::new(), path, LONGEST_SCRIPT);
    let text = text.map_err(|cause| Failure::Refused(format!("cannot read {name}: {cause}")))?;
    Ok(Rc::new(Script::new(&name, text)))
}

fn all(scripts: &[Rc<Script>]) -> impl Iterator<Item = (&Script, &Declaration)> {
    indexed(scripts).map(|((script, _), found)| (&*scripts[script], found))
}

fn indexed(scripts: &[Rc<Script>]) -> impl Iterator<Item = ((usize, usize), &Declaration)> {
    scripts.iter().enumerate().flat_map(|(at, script)| {
        script.declarations.iter().enumerate().map(move |(index, found)| ((at, index), found))
    })
}

/// Whether it is such as `std:locomotion`, which is never read from a file and so cannot be changed.
fn is_standard(script: &Script) -> bool {
    posec_stdlib::text(&script.name).is_some()
}

/// The text that is compiled, and the way back from a place in it to what a person wrote.
pub struct Assembly {
    scripts: Vec<Rc<Script>>,
    /// One for each script. The first has the rest of the program after it.
    texts: Vec<String>,
    /// Each typed text's script, and where it lies there.
    pieces: Vec<(usize, Range<usize>)>,
    lacks_asset: bool,
}

impl Assembly {
    /// Adds text that no message should show.
    pub fn write(&mut self, generated: &str) {
        self.texts[0] += generated;
    }

    /// Adds text that was typed.
    pub fn quote(&mut self, typed: &str) {
        self.quote_in(0, typed);
    }

    fn quote_in(&mut self, script: usize, typed: &str) {
        let start = self.texts[script].len();
        self.texts[script] += typed;
        self.pieces.push((script, start..start + typed.len()));
    }

    /// Where the typed texts lie in the script of some name.
    fn pieces_in(&self, file: &str) -> impl DoubleEndedIterator<Item = &(usize, Range<usize>)> {
        self.pieces.iter().filter(move |piece| self.scripts[piece.0].name == file)
    }

    pub fn ensure_asset(&mut self) {
        if std::mem::take(&mut self.lacks_asset) {
            self.write(&format!("\n\nasset {MANNEQUIN} = \"std:mannequin\""));
        }
    }

    /// Each file's name and text.
    pub fn files(&self) -> HashMap<String, String> {
        self.scripts.iter().map(|script| script.name.clone()).zip(self.texts.clone()).collect()
    }

    /// Whether a place is in one of the last so many typed texts.
    pub fn is_recent(&self, span: Span, compiled: &Sources, count: usize) -> bool {
        let mut recent = self.pieces.iter().rev().take(count);
        let file = &compiled.file(span.file).name;
        recent.any(|(script, piece)| {
            self.scripts[*script].name == *file && piece.contains(&(span.start as usize))
        })
    }

    /// A place as it was written, in a text that is added to `shown`. It is `None` if generated.
    pub fn original(&self, span: Span, compiled: &Sources, shown: &mut Sources) -> Option<Span> {
        let source = compiled.file(span.file);
        let start = span.start as usize;
        let script = self.scripts.iter().find(|script| script.name == source.name);
        let text = script.map_or(&source.text, |script| &script.text);
        if start <= text.len() {
            let file = shown.add(source.name.clone(), text.clone(), source.library);
            return Some(Span { file, end: span.end.min(text.len() as u32), ..span });
        }
        let (script, piece) = self
            .pieces_in(&source.name)
            .find(|(_, piece)| (piece.start..=piece.end).contains(&start))?;
        let file = shown.add(TYPED.into(), self.texts[*script][piece.clone()].into(), false);
        let within = |at: u32| at.min(piece.end as u32) - piece.start as u32;
        Some(Span { file, start: within(span.start), end: within(span.end) })
    }

    /// The last text that was typed, which answers for whatever was generated.
    pub fn last(&self, shown: &mut Sources) -> Span {
        let text =
            self.pieces.last().map_or("", |(script, piece)| &self.texts[*script][piece.clone()]);
        Span { file: shown.add(TYPED.into(), text.into(), false), start: 0, end: text.len() as u32 }
    }

    /// A fault's place as it was written, and its message.
    pub fn describe(&self, fault: &posec::Fault) -> String {
        let (mut file, mut line, mut column) =
            (fault.file(), fault.line() as usize, fault.column() as usize);
        let position = |(script, piece): &(usize, Range<usize>)| {
            let mut lines = self.texts[*script][..piece.start].rsplit('\n');
            (lines.clone().count(), lines.next().map_or(0, |last| last.chars().count()))
        };
        if let Some(start) =
            self.pieces_in(fault.file()).map(position).rfind(|start| start.0 <= line)
        {
            column = column.saturating_sub(if line == start.0 { start.1 } else { 0 }).max(1);
            (file, line) = (TYPED, line - start.0 + 1);
        }
        let times =
            if fault.count() > 1 { format!(" ({} times)", fault.count()) } else { "".into() };
        format!("{file}:{line}:{column}: {}{times}", fault.message())
    }
}
