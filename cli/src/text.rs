//! Scripts as files that a tool rewrites.

use std::path::{Path, PathBuf};
use std::{fs, io};

use posec::internal::{LONGEST_SCRIPT, script_text};
use posec::{DiskLoader, Loader};
use posec_assets::encoding::encode_like;

use crate::error::Error;
use crate::output::{Kind, Name, Output};
use crate::script::is_script;

/// A script's text, and the bytes that it was read from.
pub struct Text {
    pub text: String,
    bytes: Vec<u8>,
}

impl Text {
    pub fn read(path: &Path) -> io::Result<Self> {
        Self::of(DiskLoader::new().read(path, LONGEST_SCRIPT)?)
    }

    pub fn of(bytes: Vec<u8>) -> io::Result<Self> {
        Ok(Self { text: script_text(&bytes)?, bytes })
    }

    /// Gives its file another text in the same encoding.
    pub fn replace(&self, path: &Path, text: &str) -> Result<(), Error> {
        Output::claim(path, Name::Edited, Kind::Script, Vec::new)?
            .write(|file| file.write_all(&encode_like(&self.bytes, text)))
    }
}

/// The scripts in and below a folder, in order, as far as `most` entries have been looked at. Hidden folders, those of builds,
/// and links to folders are left out.
pub fn scripts_in(folder: &Path, mut most: usize) -> Vec<PathBuf> {
    let (mut pending, mut found) =
        (std::collections::VecDeque::from([folder.to_owned()]), Vec::new());
    while let Some(folder) = pending.pop_front() {
        for entry in fs::read_dir(folder).into_iter().flatten().flatten().take(most) {
            let (path, name) = (entry.path(), entry.file_name());
            most -= 1;
            if name.as_encoded_bytes().starts_with(b".")
                || name == "target"
                || name == "node_modules"
            {
                continue;
            } else if entry.file_type().is_ok_and(|kind| kind.is_dir()) {
                pending.push_back(path);
            } else if is_script(&path) {
                found.push(path);
            }
        }
    }
    found.sort();
    found
}
