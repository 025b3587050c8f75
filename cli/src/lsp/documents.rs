//! The editor's open texts, which stand in for their files; and the protocol's ways to name a file and a place in it.

use std::collections::BTreeMap;
use std::ffi::OsString;
use std::hash::{DefaultHasher, Hash, Hasher};
use std::io;
use std::ops::Range;
use std::path::{Path, PathBuf};
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};

use percent_encoding::{AsciiSet, NON_ALPHANUMERIC, percent_decode_str, utf8_percent_encode};
use posec::{DiskLoader, Loader};
use posec_lang::Source;
use serde_json::{Value, json};

use crate::output::{Kind, Name, Output};

const ESCAPED: &AsciiSet =
    &NON_ALPHANUMERIC.remove(b'/').remove(b'.').remove(b'-').remove(b'_').remove(b'~');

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

    pub fn uri(&self, source: &Source) -> String {
        let path = if source.library { library_file(source) } else { PathBuf::from(&source.name) };
        self.all().get(&path).map(|open| open.uri.clone()).unwrap_or_else(|| {
            let path = path.to_string_lossy().replace(std::path::MAIN_SEPARATOR, "/");
            format!("file:///{}", utf8_percent_encode(path.trim_start_matches('/'), ESCAPED))
        })
    }

    pub fn location(&self, source: &Source, bytes: Range<u32>) -> Value {
        json!({"uri": self.uri(source), "range": range(source, bytes)})
    }
}

impl Loader for Documents {
    fn read(&self, path: &Path, limit: u64) -> io::Result<Vec<u8>> {
        let open = self.all().get(path).map(|open| open.text.clone().into_bytes());
        open.map_or_else(|| DiskLoader::new().read(path, limit), Ok)
    }

    fn list(&self, folder: &Path) -> io::Result<Vec<OsString>> {
        let mut names = DiskLoader::new().list(folder)?;
        names.extend(
            self.all()
                .keys()
                .filter(|path| path.parent() == Some(folder))
                .flat_map(|path| path.file_name())
                .map(Into::into),
        );
        names.sort();
        names.dedup();
        Ok(names)
    }

    fn stamp(&self, path: &Path) -> Option<u64> {
        let open = self.all().get(path).map(|open| digest(&open.text));
        open.or_else(|| DiskLoader::new().stamp(path))
    }
}

fn digest(text: &(impl Hash + ?Sized)) -> u64 {
    let mut hasher = DefaultHasher::new();
    text.hash(&mut hasher);
    hasher.finish()
}

/// A text that has never been saved is given a path that no file has.
pub fn path_of(uri: &str) -> PathBuf {
    let Some(path) = uri.strip_prefix("file://") else {
        return format!("{:x}.pose", digest(uri)).into();
    };
    let path =
        percent_decode_str(path.strip_prefix("localhost").unwrap_or(path)).decode_utf8_lossy();
    let has_drive = cfg!(windows) && path.as_bytes().get(2) == Some(&b':');
    posec_assets::normalize(Path::new(&path[usize::from(has_drive)..]))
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
    let path = library_folder().join(source.name.trim_start_matches("std:"));
    if std::fs::read(&path).ok().as_deref() != Some(source.text.as_bytes()) {
        // If it cannot be written, the editor says that it cannot be opened.
        _ = Output::claim(&path, Name::Derived, Kind::Library, Vec::new)
            .and_then(|output| output.write(|it| it.write_all(source.text.as_bytes())));
    }
    path
}

/// The protocol counts lines from zero, and columns in UTF-16.
pub fn range(source: &Source, bytes: Range<u32>) -> Value {
    let position = |offset: u32| {
        let (line, start) = source.line_of(offset);
        json!({"line": line, "character": source.text[start as usize..offset as usize].encode_utf16().count()})
    };
    json!({"start": position(bytes.start), "end": position(bytes.end)})
}

/// A position past the end of its line is at that end.
pub fn offset(text: &str, position: &Value) -> u32 {
    let [line, column] =
        ["line", "character"].map(|name| position[name].as_u64().unwrap_or(0) as usize);
    let start: usize = text.split_inclusive('\n').take(line).map(str::len).sum();
    let mut units = 0;
    let before = text[start..].chars().take_while(|&letter| {
        units += letter.len_utf16();
        units <= column && !matches!(letter, '\r' | '\n')
    });
    (start + before.map(char::len_utf8).sum::<usize>()) as u32
}
