//! The files that an asset's file refers to, whether or not an import reads them.

use std::path::{Path, PathBuf};

use super::format::Format;
use super::{DEFAULT_SIZE_LIMIT, File};
use crate::files::Loader;

/// Every path that its buffers, textures or sprite sheet could have, even outside its folder. A file that cannot be read has none.
pub fn side_files(loader: &dyn Loader, path: &Path) -> Vec<PathBuf> {
    let bytes = loader.read(path, DEFAULT_SIZE_LIMIT).unwrap_or_default();
    let file = File { loader, path, bytes: &bytes, settings: &Default::default() };
    let written: Option<Vec<String>> = match Format::of(&file) {
        #[cfg(feature = "gltf")]
        Some(Format::Gltf) => crate::gltf::side_files(&bytes),
        #[cfg(feature = "fbx")]
        Some(Format::Fbx) => crate::fbx::side_files(&bytes),
        #[cfg(feature = "sprites")]
        Some(Format::Aseprite) => crate::sprites::side_files(&file),
        _ => None,
    };
    written.iter().flatten().map(|name| file.beside(name.replace('\\', "/").as_ref())).collect()
}
