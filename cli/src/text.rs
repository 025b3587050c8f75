//! Scripts as files that a tool rewrites.

use std::path::{Path, PathBuf};
use std::{fs, io};

use posec::{DiskLoader, Loader};

use crate::render::write_by_rename;
use crate::script::is_script;

/// In bytes.
pub const LONGEST_SCRIPT: u64 = 256 << 20;

/// A script's text, and how its file spells that.
pub struct Text {
    pub text: String,
    encoding: Encoding,
    has_mark: bool,
}

#[derive(Clone, Copy)]
enum Encoding {
    Utf8,
    Utf16(fn(u16) -> [u8; 2]),
}

impl Text {
    pub fn read(path: &Path) -> io::Result<Self> {
        Self::of(&DiskLoader::new().read(path, LONGEST_SCRIPT)?)
    }

    pub fn of(bytes: &[u8]) -> io::Result<Self> {
        let (encoding, has_mark) = match bytes {
            [0xff, 0xfe, ..] => (Encoding::Utf16(u16::to_le_bytes), true),
            [0xfe, 0xff, ..] => (Encoding::Utf16(u16::to_be_bytes), true),
            _ => (Encoding::Utf8, bytes.starts_with("\u{feff}".as_bytes())),
        };
        Ok(Self { text: posec_lang::decode(bytes).map_err(io::Error::other)?, encoding, has_mark })
    }

    /// Gives its file another text in the same encoding. A link stays a link, and the file keeps its permissions.
    pub fn replace(&self, path: &Path, text: &str) -> io::Result<()> {
        let (path, text) = (
            path.canonicalize()?,
            format!("{}{text}", if self.has_mark { "\u{feff}" } else { "" }),
        );
        let permissions = fs::metadata(&path)?.permissions();
        if permissions.readonly() {
            return Err(io::Error::new(io::ErrorKind::PermissionDenied, "it is read-only"));
        }
        let bytes = match self.encoding {
            Encoding::Utf8 => text.into_bytes(),
            Encoding::Utf16(unit) => text.encode_utf16().flat_map(unit).collect(),
        };
        write_by_rename(&path, |file| file.write_all(&bytes))?;
        fs::set_permissions(&path, permissions)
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
