//! Serves posec from one of Bevy's asset sources.

use std::collections::BTreeSet;
use std::ffi::OsString;
use std::io;
use std::path::{Component, Path, PathBuf};
use std::sync::{Arc, Mutex, PoisonError};

use bevy_asset::io::{AssetReaderError, AssetSourceId, ErasedAssetReader};
use bevy_asset::{AssetServer, AssetServerMode};
use bevy_tasks::block_on;
use bevy_tasks::futures_lite::{AsyncReadExt, StreamExt};

#[derive(Clone)]
pub struct Files {
    server: AssetServer,
    source: AssetSourceId<'static>,
    opened: Arc<Mutex<BTreeSet<PathBuf>>>,
}

impl Files {
    pub fn new(server: AssetServer, source: AssetSourceId<'static>) -> Self {
        Self { server, source, opened: Arc::default() }
    }

    /// Those read since it was last asked.
    pub fn take_opened(&self) -> BTreeSet<PathBuf> {
        std::mem::take(&mut self.opened.lock().unwrap_or_else(PoisonError::into_inner))
    }

    fn reader(&self, path: &Path) -> io::Result<&dyn ErasedAssetReader> {
        if !path.components().all(|part| matches!(part, Component::Normal(_))) {
            return Err(io::Error::new(
                io::ErrorKind::PermissionDenied,
                "it is outside Bevy's asset folder",
            ));
        }
        let source = self.server.get_source(self.source.clone()).map_err(io::Error::other)?;
        match self.server.mode() {
            AssetServerMode::Unprocessed => Ok(source.reader()),
            AssetServerMode::Processed => source.processed_reader().map_err(io::Error::other),
        }
    }
}

fn failure(error: AssetReaderError) -> io::Error {
    match error {
        AssetReaderError::NotFound(_) => io::ErrorKind::NotFound.into(),
        other => io::Error::other(other),
    }
}

impl posec::Loader for Files {
    fn read(&self, path: &Path, limit: u64) -> io::Result<Vec<u8>> {
        let (file, mut bytes) =
            (block_on(self.reader(path)?.read(path)).map_err(failure)?, Vec::new());
        self.opened.lock().unwrap_or_else(PoisonError::into_inner).insert(path.into());
        if block_on(file.take(limit.saturating_add(1)).read_to_end(&mut bytes))? as u64 > limit {
            return Err(io::Error::new(
                io::ErrorKind::FileTooLarge,
                format!("it is larger than the limit of {limit} bytes"),
            ));
        }
        Ok(bytes)
    }

    fn list(&self, folder: &Path) -> io::Result<Vec<OsString>> {
        let paths = block_on(self.reader(folder)?.read_directory(folder)).map_err(failure)?;
        Ok(block_on(paths.filter_map(|path| Some(path.file_name()?.to_owned())).collect()))
    }
}
