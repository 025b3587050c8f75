//! Opens the asset that a command line names, and finds a clip in it.

use std::path::Path;

use posec_assets::{
    Asset, Clip, DEFAULT_SIZE_LIMIT, DiskLoader, ResolveError, import_all, nearest, resolve,
};

use crate::error::{Error, message};

/// Imports a file, a `std:` name or a wildcard, and shows its warnings.
pub fn open(path: &Path) -> Result<Asset, Error> {
    let loader = DiskLoader::new();
    // A real file is taken at its word, whatever odd characters its name has.
    let paths = match path.to_str().filter(|_| !path.exists()) {
        Some(written) => {
            let resolved = resolve(&loader, Path::new(""), written).map_err(unresolved)?;
            if let Some(spelled) = resolved.respelled {
                message(format_args!("warning: \"{written}\" is spelled \"{spelled}\" on disk"));
            }
            resolved.paths
        }
        None => vec![path.to_owned()],
    };
    let asset = import_all(&loader, &paths, DEFAULT_SIZE_LIMIT);
    let asset = asset.map_err(|error| Error::Files(error.to_string()))?;
    for warning in &asset.warnings {
        message(format_args!("warning: {warning}"));
    }
    Ok(asset)
}

fn unresolved(error: ResolveError) -> Error {
    Error::Files(match &error {
        ResolveError::NotFound { suggestion: Some(near), .. } => {
            format!("{error}; did you mean \"{near}\"?")
        }
        _ => error.to_string(),
    })
}

/// The clip of that name, or else of that index. `path` is for the message.
pub fn find_clip<'a>(asset: &'a Asset, path: &Path, wanted: &str) -> Result<&'a Clip, Error> {
    let index = wanted.parse::<usize>().ok();
    asset.clip(wanted).or_else(|| asset.clips.get(index?)).ok_or_else(|| {
        let path = path.display();
        let near = || nearest(wanted, asset.clips.iter().map(|clip| clip.name.as_str()));
        Error::Usage(match (asset.clips.len(), index, near()) {
            (0, ..) => format!("{path} has no clips"),
            (count, Some(index), _) => {
                format!("{path} has no clip {index}; its clips are numbered 0 to {}", count - 1)
            }
            (_, None, Some(near)) => {
                format!("{path} has no clip named \"{wanted}\"; did you mean \"{near}\"?")
            }
            _ => format!("{path} has no clip named \"{wanted}\"; `posec inspect` lists its clips"),
        })
    })
}
