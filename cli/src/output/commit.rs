//! Puts drafts in the place of their files.

use std::fs::{self, File};
use std::io::{self, Seek};
use std::path::PathBuf;

use tempfile::TempPath;

use super::{Draft, Name, signals, unwritable};
use crate::error::Error;

/// Each file is replaced in one step, and none is until all are ready beside their places. A signal waits until that is done, or
/// undone.
pub fn commit(drafts: Vec<Draft>) -> Result<(), Error> {
    // The work may have been long enough for someone to put a file there.
    drafts.iter().try_for_each(|draft| draft.output.vet())?;
    let _held = signals::hold()?;
    let mut made = Vec::new();
    let placed = place(&drafts, &mut made);
    if placed.is_err() {
        made.iter().for_each(|folder| _ = fs::remove_dir(folder));
    }
    placed
}

/// `made` is given the folders that were missing, the innermost first.
fn place(drafts: &[Draft], made: &mut Vec<PathBuf>) -> Result<(), Error> {
    let mut staged = Vec::new();
    for draft in drafts {
        let folder = draft.output.folder();
        made.extend(folder.ancestors().take_while(|it| !it.exists()).map(PathBuf::from));
        let file = fs::create_dir_all(folder).and_then(|()| stage(draft));
        staged.push(file.map_err(unwritable(&draft.output.path))?);
    }
    staged.into_iter().zip(drafts).try_for_each(|(file, Draft { output, .. })| {
        file.persist(&output.target).map_err(|error| unwritable(&output.path)(error.error))
    })
}

/// Copies a draft to a hidden file, with the owner and the permissions of the one that it will replace.
fn stage(Draft { output, contents }: &Draft) -> io::Result<TempPath> {
    // tempfile's own files are private to their owner; a new output should not be.
    let create = |path: &_| File::create_new(path);
    let staged = tempfile::Builder::new().prefix(".posec").make_in(output.folder(), create)?;
    let (mut from, mut to) = (contents, staged.as_file());
    if let Ok(old) = fs::metadata(&output.target) {
        #[cfg(unix)]
        {
            use std::os::unix::fs::{MetadataExt, fchown};
            // Only root may give a file away, and only a member may give it to a group.
            _ = fchown(to, None, Some(old.gid()));
            _ = fchown(to, Some(old.uid()), None);
        }
        to.set_permissions(old.permissions())?;
    }
    from.rewind()?;
    io::copy(&mut from, &mut to)?;
    // An edited file cannot be made again, so it must outlast a power cut.
    if output.name == Name::Edited {
        to.sync_all()?;
    }
    Ok(staged.into_temp_path())
}
