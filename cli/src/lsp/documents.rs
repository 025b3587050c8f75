//! The editor's open texts, which stand in for their files; and the protocol's ways to name a place in one, and to edit it.

use std::collections::BTreeMap;
use std::ffi::OsString;
use std::hash::{DefaultHasher, Hash, Hasher};
use std::io;
use std::ops::Range;
use std::path::{Path, PathBuf};
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};

use posec::{DiskLoader, Loader};
use posec_lang::Source;
use serde_json::{Map, Value, json};

use super::project::Workspace;
use super::uri::path_of;
use crate::output::{Kind, Name, Output};

/// Starts the name that is made up for a text with no file. A wildcard passes over a name that starts with a dot.
const UNSAVED: &str = ".posec-unsaved-";

#[derive(Clone)]
pub struct Document {
    /// As the editor spells it.
    pub uri: String,
    pub text: String,
    pub version: Value,
}

#[derive(Clone, Default)]
pub struct Documents(Arc<Mutex<BTreeMap<PathBuf, Document>>>);

impl Documents {
    pub fn all(&self) -> MutexGuard<'_, BTreeMap<PathBuf, Document>> {
        self.0.lock().unwrap_or_else(PoisonError::into_inner)
    }
}

impl Loader for Documents {
    fn read(&self, path: &Path, limit: u64) -> io::Result<Vec<u8>> {
        let open = self.all().get(path).map(|open| open.text.clone().into_bytes());
        open.map_or_else(|| DiskLoader::new().read(path, limit), Ok)
    }

    fn list(&self, folder: &Path) -> io::Result<Vec<OsString>> {
        let name = |path: &PathBuf| Some(path.strip_prefix(folder).ok()?.iter().next()?.to_owned());
        let mut names: Vec<_> =
            self.all().keys().filter(|it| has_file(it)).flat_map(name).collect();
        match DiskLoader::new().list(folder) {
            Err(cause) if names.is_empty() => return Err(cause),
            saved => names.extend(saved.unwrap_or_default()),
        }
        names.sort();
        names.dedup();
        Ok(names)
    }

    fn stamp(&self, path: &Path) -> Option<u64> {
        let open = self.all().get(path).map(|open| digest(&open.text));
        open.or_else(|| DiskLoader::new().stamp(path))
    }
}

impl Workspace {
    /// A text whose URI is not a file's is given a path that no file has, in the first of the workspace's folders.
    pub fn path(&self, uri: &str) -> PathBuf {
        path_of(uri).unwrap_or_else(|| {
            let open =
                self.documents.all().iter().find(|it| it.1.uri == uri).map(|it| it.0.clone());
            let folder = self.folders.first().cloned().or_else(|| std::env::current_dir().ok());
            let name = format!("{UNSAVED}{:x}.pose", digest(uri));
            open.unwrap_or_else(|| folder.unwrap_or_default().join(name))
        })
    }

    pub fn uri(&self, source: &Source) -> String {
        let path =
            if source.is_standard() { library_file(source) } else { PathBuf::from(&source.name) };
        let open = self.documents.all().get(&path).map(|open| open.uri.clone());
        open.unwrap_or_else(|| self.spellings.uri(&path))
    }

    pub fn range(&self, source: &Source, bytes: Range<u32>) -> Value {
        let position = |offset: u32| {
            let (line, start) = source.line_of(offset);
            let mut before = &source.text[start as usize..offset as usize];
            // An editor drops a byte order mark as it reads a file.
            if line == 0 && !self.documents.all().contains_key(Path::new(&source.name)) {
                before = before.trim_start_matches('\u{feff}');
            }
            json!({"line": line, "character": self.client.encoding.columns(before)})
        };
        json!({"start": position(bytes.start), "end": position(bytes.end)})
    }

    pub fn location(&self, source: &Source, bytes: Range<u32>) -> Value {
        json!({"uri": self.uri(source), "range": self.range(source, bytes)})
    }

    pub fn text_edit(&self, source: &Source, bytes: Range<u32>, text: &str) -> Value {
        json!({"range": self.range(source, bytes), "newText": text})
    }

    /// From each file's list of text edits.
    pub fn edit<'a>(&self, files: impl IntoIterator<Item = (&'a Source, Value)>) -> Value {
        let files = files.into_iter();
        if !self.client.document_changes {
            let changes: Map<_, _> =
                files.map(|(source, edits)| (self.uri(source), edits)).collect();
            return json!({"changes": changes});
        }
        let change = |(source, edits): (&Source, Value)| {
            let version =
                self.documents.all().get(Path::new(&source.name)).map(|it| it.version.clone());
            json!({"textDocument": {"uri": self.uri(source), "version": version}, "edits": edits})
        };
        json!({"documentChanges": files.map(change).collect::<Value>()})
    }
}

/// False for a text that has never been saved, or that the editor has from elsewhere, such as an old revision.
pub fn has_file(path: &Path) -> bool {
    !path.file_name().is_some_and(|name| name.as_encoded_bytes().starts_with(UNSAVED.as_bytes()))
}

fn digest(text: &(impl Hash + ?Sized)) -> u64 {
    let mut hasher = DefaultHasher::new();
    text.hash(&mut hasher);
    hasher.finish()
}

/// Where the library is written for an editor to open: in the user's own cache.
pub fn library_folder() -> PathBuf {
    let var = |name| std::env::var_os(name).filter(|it| !it.is_empty()).map(PathBuf::from);
    let cache = var("XDG_CACHE_HOME")
        .or(var("LOCALAPPDATA"))
        .or(var("HOME").map(|home| home.join(".cache")));
    cache.unwrap_or_else(std::env::temp_dir).join("posec").join(env!("CARGO_PKG_VERSION"))
}

fn library_file(source: &Source) -> PathBuf {
    let path = library_folder().join(source.name.trim_start_matches("std:")).with_extension("pose");
    if std::fs::read(&path).ok().as_deref() != Some(source.text.as_bytes()) {
        // If it cannot be written, the editor says that it cannot be opened.
        _ = Output::claim(&path, Name::Derived, Kind::Library, Vec::new)
            .and_then(|output| output.write(|it| it.write_all(source.text.as_bytes())));
    }
    path
}
