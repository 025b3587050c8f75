//! Which programs a file is part of, and what is known of each.

use std::cell::OnceCell;
use std::collections::{BTreeMap, BTreeSet};
use std::path::{Path, PathBuf};
use std::rc::Rc;

use posec::internal::{self, Checked, LONGEST_SCRIPT};
use posec::{Diagnostic, Engine, Loader, Reloader};
use posec_lang::syntax::{Kind, tokens};
use posec_lang::{FileId, Source};
use serde_json::Value;

use super::documents::{Document, Documents, offset, path_of};
use super::index::Index;
use crate::text::scripts_in;

/// So many files and folders are looked at, for scripts that use an open one.
const MOST_ENTRIES: usize = 20_000;

pub struct Workspace {
    pub documents: Documents,
    folders: Vec<PathBuf>,
    /// The scripts that each uses, as of its stamp.
    uses: BTreeMap<PathBuf, (Option<u64>, Vec<PathBuf>)>,
    /// By their first scripts.
    programs: BTreeMap<PathBuf, (Reloader, Option<Rc<Analysis>>)>,
    /// What the next diagnostics are for, if any are due.
    pub due: Option<Depth>,
    /// The files that have some now.
    pub published: BTreeSet<String>,
}

/// While typing, scripts are only checked. Compiling finds a few more mistakes, and waits for a save.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum Depth {
    Check,
    Compile,
}

pub struct Analysis {
    pub checked: Checked,
    pub diagnostics: Vec<Diagnostic>,
    pub compiled: OnceCell<Vec<Diagnostic>>,
    index: OnceCell<Index>,
}

impl Analysis {
    pub fn index(&self) -> &Index {
        self.index.get_or_init(|| Index::new(&self.checked))
    }

    pub fn source(&self, file: FileId) -> &Source {
        self.checked.sources.file(file)
    }

    pub fn file(&self, path: &Path) -> Option<FileId> {
        let files = self.checked.sources.files().iter();
        (0..)
            .map(FileId)
            .zip(files)
            .find(|(_, file)| !file.library && Path::new(&file.name) == path)
            .map(|it| it.0)
    }
}

/// The place that a request is about.
pub struct Cursor {
    pub analysis: Rc<Analysis>,
    pub path: PathBuf,
    pub file: FileId,
    pub offset: u32,
}

impl Cursor {
    pub fn source(&self) -> &Source {
        self.analysis.source(self.file)
    }
}

impl Workspace {
    pub fn new(params: &Value) -> Self {
        let named = params["workspaceFolders"]
            .as_array()
            .into_iter()
            .flatten()
            .map(|folder| &folder["uri"]);
        let mut folders: Vec<_> =
            named.chain([&params["rootUri"]]).filter_map(Value::as_str).map(path_of).collect();
        folders.dedup();
        let (documents, uses, programs, published) = Default::default();
        let mut workspace = Self { documents, folders, uses, programs, due: None, published };
        workspace.look_round();
        workspace
    }

    pub fn notice(&mut self, method: &str, params: &Value) {
        let about = &params["textDocument"];
        let (uri, version) = (about["uri"].as_str().unwrap_or_default(), about["version"].clone());
        let changed = params["contentChanges"].as_array().and_then(|changes| changes.last());
        let (path, text) = (path_of(uri), changed.unwrap_or(about)["text"].as_str());
        let depth = match (method, text) {
            ("textDocument/didOpen" | "textDocument/didChange", Some(text)) => {
                self.documents
                    .all()
                    .insert(path.clone(), Document { uri: uri.into(), text: text.into(), version });
                if changed.is_some() { Depth::Check } else { Depth::Compile }
            }
            ("textDocument/didClose", _) => {
                self.documents.all().remove(&path);
                Depth::Compile
            }
            ("textDocument/didSave" | "workspace/didChangeWatchedFiles", _) => Depth::Compile,
            _ => return,
        };
        if depth == Depth::Compile {
            self.look_round()
        } else {
            self.note_uses(path)
        }
        self.forget();
        self.due = self.due.max(Some(depth));
    }

    fn forget(&mut self) {
        self.programs.values_mut().for_each(|program| program.1 = None);
    }

    fn look_round(&mut self) {
        let open: Vec<PathBuf> = self.documents.all().keys().cloned().collect();
        let strays =
            open.iter().filter(|path| !self.folders.iter().any(|folder| path.starts_with(folder)));
        let folders: BTreeSet<&Path> = self
            .folders
            .iter()
            .map(PathBuf::as_path)
            .chain(strays.flat_map(|it| it.parent()))
            .collect();
        let mut all: BTreeSet<_> =
            folders.into_iter().flat_map(|folder| scripts_in(folder, MOST_ENTRIES)).collect();
        all.extend(open.iter().cloned());
        self.uses.retain(|path, _| all.contains(path));
        all.into_iter().for_each(|path| self.note_uses(path));
        let wanted: BTreeSet<_> = open.iter().flat_map(|path| self.roots(path)).collect();
        self.programs.retain(|root, _| wanted.contains(root));
    }

    fn note_uses(&mut self, path: PathBuf) {
        let stamp = self.documents.stamp(&path);
        if self.uses.get(&path).is_some_and(|known| known.0 == stamp) {
            return;
        }
        let text = internal::read_script(&self.documents, &path, LONGEST_SCRIPT).ok();
        let lines = text
            .iter()
            .flat_map(|text| text.lines())
            .filter_map(|line| line.trim_start().strip_prefix("use"));
        let written = lines.filter_map(|rest| match tokens(rest.trim_start()).first()? {
            (Kind::String, range) => Some(rest.trim_start()[range.clone()].trim_matches('"')),
            _ => None,
        });
        let used = written
            .filter_map(|written| posec_assets::resolve(&self.documents, &path, written).ok());
        let used = used.flat_map(|resolved| resolved.paths).collect();
        self.uses.insert(path, (stamp, used));
    }

    /// The scripts that no other uses and that lead to this one, the nearest first. There is at least one.
    pub fn roots(&self, path: &Path) -> Vec<PathBuf> {
        let (mut reached, mut roots, mut next) = (vec![path], Vec::new(), 0);
        while let Some(&used) = reached.get(next) {
            let users: Vec<&Path> = self
                .uses
                .iter()
                .filter(|it| it.1.1.iter().any(|it| it == used))
                .map(|it| &**it.0)
                .collect();
            roots.extend(users.is_empty().then(|| used.to_owned()));
            reached.extend(
                users.into_iter().filter(|user| !reached.contains(user)).collect::<Vec<_>>(),
            );
            next += 1;
        }
        roots.sort_by_key(|root| root.parent() != path.parent());
        if roots.is_empty() { vec![path.to_owned()] } else { roots }
    }

    fn program(&mut self, root: &Path) -> &mut (Reloader, Option<Rc<Analysis>>) {
        let engine = || Engine::new().loader(self.documents.clone()).server(true).interpret(true);
        self.programs.entry(root.to_owned()).or_insert_with(|| (engine().reloader(root), None))
    }

    pub fn analysis(&mut self, root: &Path) -> Rc<Analysis> {
        let (reloader, known) = self.program(root);
        let analyse = || {
            let (checked, diagnostics) = internal::analyse(reloader);
            Rc::new(Analysis {
                checked,
                diagnostics,
                compiled: OnceCell::new(),
                index: OnceCell::new(),
            })
        };
        known.get_or_insert_with(analyse).clone()
    }

    pub fn compile(&mut self, root: &Path) {
        let analysis = self.analysis(root);
        analysis
            .compiled
            .get_or_init(|| crate::script::diagnostics(&self.program(root).0.load()).to_vec());
    }

    /// Runs something while some files have other texts.
    pub fn supposing<T>(
        &mut self,
        texts: Vec<(PathBuf, String)>,
        act: impl FnOnce(&mut Self) -> T,
    ) -> T {
        let before = self.documents.all().clone();
        let known: Vec<_> = self
            .programs
            .iter_mut()
            .map(|(root, program)| (root.clone(), program.1.take()))
            .collect();
        let supposed = texts.into_iter().map(|(path, text)| {
            (path, Document { uri: String::new(), text, version: Value::Null })
        });
        self.documents.all().extend(supposed);
        let result = act(self);
        *self.documents.all() = before;
        self.forget();
        known.into_iter().for_each(|(root, analysis)| self.program(&root).1 = analysis);
        result
    }

    pub fn cursor(&mut self, params: &Value) -> Result<Cursor, String> {
        let path =
            path_of(params["textDocument"]["uri"].as_str().ok_or("the request names no document")?);
        let analysis = self.analysis(&self.roots(&path)[0]);
        let file =
            analysis.file(&path).ok_or_else(|| format!("{} cannot be read", path.display()))?;
        Ok(Cursor {
            offset: offset(&analysis.source(file).text, &params["position"]),
            analysis,
            path,
            file,
        })
    }
}
