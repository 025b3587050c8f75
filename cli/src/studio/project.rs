//! The files that the page may see and change: the scripts in one folder and below it.

use std::path::{Component, Path, PathBuf};

use posec_lang::{Sources, Span};
use serde_json::{Value, json};

use crate::error::Error;
use crate::script::is_script;

pub struct Project {
    /// Both have their links resolved.
    folder: PathBuf,
    pub script: PathBuf,
}

impl Project {
    pub fn new(script: &Path, folder: Option<&Path>) -> Result<Self, Error> {
        let resolved = |path: &Path| {
            path.canonicalize()
                .map_err(|cause| Error::Files(format!("cannot read {}: {cause}", path.display())))
        };
        let own = script
            .parent()
            .filter(|parent| !parent.as_os_str().is_empty())
            .unwrap_or(Path::new("."));
        resolved(script)?;
        let script = resolved(own)?.join(script.file_name().unwrap_or_default());
        Ok(Self { folder: resolved(folder.unwrap_or(own))?, script })
    }

    /// The file that a path leads to, by any links, if that is one of its scripts.
    pub fn own(&self, path: &Path) -> Option<PathBuf> {
        path.canonicalize()
            .ok()
            .filter(|path| path.starts_with(&self.folder) && is_script(path) && path.is_file())
    }

    /// The same, for a name that the page gives.
    pub fn find(&self, name: &str) -> Option<PathBuf> {
        let is_plain =
            Path::new(name).components().all(|part| matches!(part, Component::Normal(_)));
        is_plain.then(|| self.own(&self.folder.join(name)))?
    }

    /// What the page calls a script.
    pub fn name(&self, path: &str) -> String {
        Path::new(path)
            .strip_prefix(&self.folder)
            .map_or(path.into(), |name| name.to_string_lossy().into())
    }

    /// A message, with its scripts called so.
    pub fn shorten(&self, text: &str) -> String {
        text.replace(&format!("--> {}", self.folder.join("").display()), "--> ")
    }

    pub fn line(&self, file: &str, line: u32) -> Value {
        json!({"file": self.name(file), "line": line})
    }

    pub fn place(&self, sources: &Sources, span: Span) -> Value {
        self.line(&sources.file(span.file).name, sources.position(span).0)
    }
}
