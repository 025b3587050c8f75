//! From a path as a script writes it to the files that it means.

use std::collections::{BTreeSet, HashMap};
use std::ffi::OsString;
use std::io::{self, ErrorKind};
use std::path::{Component, Path, PathBuf};

use posec_package::{Loader, has_extension, matches_wildcard, nearest, normalize};

use crate::import::STANDARD_PREFIX;

/// The files that a written path means.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Resolved {
    /// At least one, normalised and sorted by bytes; more only for a wildcard or a folder.
    pub paths: Vec<PathBuf>,
    /// The path as it should have been written, if it fits only with its letter case changed.
    /// That deserves a warning.
    pub respelled: Option<String>,
}

#[derive(Debug, thiserror::Error)]
pub enum ResolveError {
    /// `suggestion` is the written path with the nearest name in place of the missing one.
    #[error("cannot find {}", .path.display())]
    NotFound { path: PathBuf, suggestion: Option<String> },
    #[error("{} could mean any of {}: write its letter case exactly", .path.display(), .names.join(", "))]
    Ambiguous { path: PathBuf, names: Vec<String> },
    #[error("no file matches {}", .pattern.display())]
    NoMatch { pattern: PathBuf },
    #[error("the folder {} has no glTF, FBX, BVH or VRM file", .0.display())]
    NoModels(PathBuf),
    #[error("cannot look for {}: {cause}", .pattern.display())]
    Unlisted { pattern: PathBuf, cause: io::Error },
    #[error("\"{0}\" has a `*` in a folder's name: only the file's name may have one")]
    WildFolder(String),
    #[error("\"{0}\" is a URL: download the file, and give its path")]
    Url(String),
    #[error("\"{0}\" does not name a file")]
    NoName(String),
}

/// The names in each folder that a path has led through, so that one load lists a folder once.
#[derive(Default)]
pub struct Listings(HashMap<PathBuf, Option<BTreeSet<OsString>>>);

impl Listings {
    fn of(&mut self, loader: &dyn Loader, folder: PathBuf) -> Option<&BTreeSet<OsString>> {
        let list = |folder: &PathBuf| loader.list(folder).ok().map(BTreeSet::from_iter);
        self.0.entry(folder).or_insert_with_key(list).as_ref()
    }
}

/// Finds what `written` means in the script at `script`. A backslash is a separator, the file's
/// name may hold `*` wildcards, and a `std:` name is passed through.
pub fn resolve(
    loader: &dyn Loader,
    script: &Path,
    written: &str,
) -> Result<Resolved, ResolveError> {
    resolve_among(loader, &mut Listings::default(), script, written)
}

/// The same as [`resolve`], for one of many paths.
pub fn resolve_among(
    loader: &dyn Loader,
    listings: &mut Listings,
    script: &Path,
    written: &str,
) -> Result<Resolved, ResolveError> {
    if written.starts_with(STANDARD_PREFIX) {
        return Ok(Resolved { paths: vec![written.into()], respelled: None });
    }
    if written.contains("://") {
        return Err(ResolveError::Url(written.to_owned()));
    }
    let relative = normalize(Path::new(&written.replace('\\', "/")));
    let (Some(folders), Some(file)) = (relative.parent(), relative.file_name()) else {
        return Err(ResolveError::NoName(written.to_owned()));
    };
    if folders.to_string_lossy().contains('*') {
        return Err(ResolveError::WildFolder(written.to_owned()));
    }

    let base = script.parent().unwrap_or(Path::new(""));
    let file = file.to_string_lossy();
    let (paths, spelled) = if file.contains('*') {
        let folders = respell(loader, listings, base, folders, &relative)?;
        (expand(loader, &normalize(&base.join(&folders)), &file)?, folders.join(&*file))
    } else {
        let spelled = respell(loader, listings, base, &relative, &relative)?;
        let path = normalize(&base.join(&spelled));
        (if is_folder(loader, &path) { models_in(loader, &path)? } else { vec![path] }, spelled)
    };
    Ok(Resolved { paths, respelled: (spelled != relative).then(|| as_written(&spelled)) })
}

/// The extensions of the files that hold a skeleton.
pub const MODELS: &[&str] = &["glb", "gltf", "fbx", "bvh", "vrm", "vrma"];

/// Each file in a folder that holds a skeleton.
pub fn models_in(loader: &dyn Loader, folder: &Path) -> Result<Vec<PathBuf>, ResolveError> {
    let mut paths = expand(loader, folder, "*").unwrap_or_default();
    paths.retain(|path| has_extension(path, MODELS));
    if paths.is_empty() { Err(ResolveError::NoModels(folder.to_owned())) } else { Ok(paths) }
}

fn is_folder(loader: &dyn Loader, path: &Path) -> bool {
    loader.list(path).is_ok_and(|inside| !inside.is_empty())
}

/// Spells each name in `path`, the start of `whole`, as its folder has it.
fn respell(
    loader: &dyn Loader,
    listings: &mut Listings,
    base: &Path,
    path: &Path,
    whole: &Path,
) -> Result<PathBuf, ResolveError> {
    let mut spelled = PathBuf::new();
    for (depth, part) in path.components().enumerate() {
        let listing = match part {
            Component::Normal(_) => listings.of(loader, normalize(&base.join(&spelled))),
            _ => None,
        };
        // Where a folder cannot be listed, reading the file will tell what is wrong, if anything.
        let Some(listing) = listing.filter(|names| !names.contains(part.as_os_str())) else {
            spelled.push(part);
            continue;
        };

        let wanted = part.as_os_str().to_string_lossy();
        let names: Vec<&str> = listing.iter().filter_map(|name| name.to_str()).collect();
        let folded = wanted.to_lowercase();
        let fits: Vec<&str> =
            names.iter().copied().filter(|n| n.to_lowercase() == folded).collect();
        let path = normalize(&base.join(whole));
        match fits[..] {
            [only] => spelled.push(only),
            [] => {
                let suggestion = nearest(&wanted, names).map(|name| {
                    spelled.push(name);
                    spelled.extend(whole.components().skip(depth + 1));
                    as_written(&spelled)
                });
                return Err(ResolveError::NotFound { path, suggestion });
            }
            _ => {
                let names = fits.into_iter().map(String::from).collect();
                return Err(ResolveError::Ambiguous { path, names });
            }
        }
    }
    Ok(spelled)
}

/// The files in `folder` that match `pattern`, whatever their letter case.
fn expand(loader: &dyn Loader, folder: &Path, pattern: &str) -> Result<Vec<PathBuf>, ResolveError> {
    let mut names: Vec<OsString> = match loader.list(folder) {
        Ok(names) => names,
        Err(cause) if cause.kind() == ErrorKind::NotFound => Vec::new(),
        Err(cause) => return Err(ResolveError::Unlisted { pattern: folder.join(pattern), cause }),
    };
    let folded = pattern.to_lowercase();
    names.retain(|name| {
        let text = name.to_string_lossy().to_lowercase();
        // macOS leaves a hidden `._walk.glb` beside each file in an archive.
        let hidden = text.starts_with('.') && !pattern.starts_with('.');
        !hidden && matches_wildcard(&folded, &text) && !is_folder(loader, &folder.join(name))
    });
    if names.is_empty() {
        return Err(ResolveError::NoMatch { pattern: folder.join(pattern) });
    }
    names.sort_by(|a, b| a.as_encoded_bytes().cmp(b.as_encoded_bytes()));
    Ok(names.iter().map(|name| folder.join(name)).collect())
}

fn as_written(path: &Path) -> String {
    path.to_string_lossy().replace('\\', "/")
}
