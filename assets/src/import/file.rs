//! The file that an importer is given, and the files beside it that it may ask for.

use std::path::{Component, Path, PathBuf};

use super::{Budget, Cause, ImportError, Settings};
use crate::files::{Loader, normalize};

pub(crate) struct File<'a> {
    pub loader: &'a dyn Loader,
    pub path: &'a Path,
    pub bytes: &'a [u8],
    pub settings: &'a Settings,
}

impl File<'_> {
    /// The name of its clip, in a format that has only one.
    pub fn stem(&self) -> String {
        self.path.file_stem().unwrap_or_default().to_string_lossy().into_owned()
    }

    /// Reads a file that this one refers to, by a path from [`inside_folder`].
    pub fn read_beside(&self, relative: &Path, budget: &mut Budget) -> Result<Vec<u8>, Cause> {
        budget.read(self.loader, &self.beside(relative))
    }

    /// Lays a fault at the door of a file that this one refers to.
    pub fn blame(&self, relative: &Path, cause: Cause) -> Cause {
        Cause::Companion(Box::new(ImportError { path: self.beside(relative), cause }))
    }

    pub fn beside(&self, relative: &Path) -> PathBuf {
        self.path.parent().unwrap_or(Path::new("")).join(relative)
    }
}

/// `text` as a path, unless it would leave the folder that it starts from on any system.
pub(crate) fn inside_folder(text: &str) -> Option<PathBuf> {
    let path = normalize(Path::new(&text.replace('\\', "/")));
    let plain = path.components().all(|part| matches!(part, Component::Normal(_)));
    // A colon starts a scheme or a drive.
    (plain && !text.contains(':')).then_some(path)
}
