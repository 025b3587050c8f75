//! What one load of a script leaves for the next: its assets, their packed clips, and what it saw of each file.

use std::collections::{BTreeSet, HashMap};
use std::ffi::OsString;
use std::io;
use std::path::{Path, PathBuf};
use std::sync::{Arc, Mutex, PoisonError};

use posec_assets::{ImportError, Loader, Settings, import_with, normalize, resolve};
use posec_package::JointTracks;

use super::imported::{Imported, Store};
use crate::Engine;

type Stamps = Vec<(PathBuf, Option<u64>)>;

#[derive(Default)]
pub struct Cache {
    /// By their paths and their settings, as text.
    assets: HashMap<(Vec<PathBuf>, String), (Arc<Imported>, Stamps)>,
    /// By digest, so that they outlive a change to another clip in their file.
    pub joints: Mutex<HashMap<u128, Arc<JointTracks>>>,
    seen: Seen,
}

/// What a load depends on.
#[derive(Default)]
pub struct Seen {
    files: Stamps,
    /// Each script and path in it that is a wildcard or was not found, with the files that it meant.
    searches: Vec<(PathBuf, String, Option<Vec<PathBuf>>)>,
}

impl Seen {
    pub fn is_stale(&self, loader: &dyn Loader) -> bool {
        self.files.iter().any(|(path, stamp)| loader.stamp(path) != *stamp)
            || self.searches.iter().any(|(script, written, found)| {
                resolve(loader, script, written).ok().map(|resolved| resolved.paths) != *found
            })
    }

    /// Each file that was read, and each path that was searched for, which may be a wildcard.
    pub fn paths(&self) -> impl Iterator<Item = PathBuf> {
        let searched = self.searches.iter().map(|(script, written, _)| {
            normalize(&script.with_file_name(written.replace('\\', "/")))
        });
        self.files.iter().map(|file| file.0.clone()).chain(searched)
    }

    /// Adds a path in a script, whose files are read only when they are asked for.
    pub fn add(&mut self, loader: &dyn Loader, script: &Path, written: &str) {
        let found = resolve(loader, script, written).ok().map(|resolved| resolved.paths);
        self.files.extend(found.iter().flatten().map(|path| (path.clone(), loader.stamp(path))));
        self.searches.push((script.into(), written.into(), found));
    }
}

/// Notes the stamp of each file just before it is read, so that a change while reading is not missed.
struct Stamping<'a>(&'a dyn Loader, Mutex<Stamps>);

impl Loader for Stamping<'_> {
    fn read(&self, path: &Path, limit: u64) -> io::Result<Vec<u8>> {
        self.1
            .lock()
            .unwrap_or_else(PoisonError::into_inner)
            .push((path.into(), self.0.stamp(path)));
        self.0.read(path, limit)
    }

    fn list(&self, folder: &Path) -> io::Result<Vec<OsString>> {
        self.0.list(folder)
    }
}

impl Cache {
    /// Starts a load. Gives what the last one saw.
    pub fn swap_seen(&mut self, seen: Seen) -> Seen {
        std::mem::replace(&mut self.seen, seen)
    }

    pub fn saw_file(&mut self, loader: &dyn Loader, path: &Path) {
        self.seen.files.push((path.into(), loader.stamp(path)));
    }

    pub fn saw_search(&mut self, script: &Path, written: &str, found: Option<&Vec<PathBuf>>) {
        if found.is_none() || written.contains('*') {
            self.seen.searches.push((script.into(), written.into(), found.cloned()));
        }
    }

    /// The files that the last load read, each once, and the folders that its wildcards searched.
    pub fn inputs(&self) -> Vec<PathBuf> {
        let Seen { files, searches } = &self.seen;
        let found = searches.iter().flat_map(|search| search.2.iter().flatten());
        let folders = found.filter_map(|path| path.parent()).map(|it| Path::new(".").join(it));
        let all: BTreeSet<_> = files.iter().map(|file| file.0.clone()).chain(folders).collect();
        all.into_iter().collect()
    }

    pub fn is_stale(&self, loader: &dyn Loader) -> bool {
        self.seen.is_stale(loader)
    }

    pub fn import(
        &mut self,
        engine: &Engine,
        paths: &[PathBuf],
        settings: &Settings,
    ) -> Result<Arc<Imported>, ImportError> {
        let (loader, key) = (&*engine.loader, (paths.to_vec(), format!("{settings:?}")));
        let is_same = |(path, stamp): &(PathBuf, Option<u64>)| {
            stamp.is_some() && loader.stamp(path) == *stamp
        };
        if let Some((known, files)) =
            self.assets.get(&key).filter(|known| known.1.iter().all(is_same))
        {
            self.seen.files.extend(files.iter().cloned());
            return Ok(known.clone());
        }
        self.assets.remove(&key);
        let stamping = Stamping(loader, Mutex::default());
        let asset =
            import_with(&stamping, paths, engine.asset_limit, settings, &engine.build.importers);
        let files = stamping.1.into_inner().unwrap_or_else(PoisonError::into_inner);
        self.seen.files.extend(files.iter().cloned());
        let imported = Arc::new(Imported::new(asset?));
        self.assets.insert(key, (imported.clone(), files));
        Ok(imported)
    }

    /// Ends a load that worked: drops every asset but some, and every packed clip that it did not use.
    pub fn keep_only(&mut self, assets: &[Arc<Imported>]) {
        let used: BTreeSet<_> = assets.iter().map(Arc::as_ptr).collect();
        self.assets.retain(|_, known| used.contains(&Arc::as_ptr(&known.0)));
        let joints = self.joints.get_mut().unwrap_or_else(PoisonError::into_inner);
        joints.clear();
        for (asset, _) in self.assets.values() {
            if let Store::Made(packed) = &asset.store {
                let mut packed = packed.lock().unwrap_or_else(PoisonError::into_inner);
                packed.retain(|_, (_, used)| std::mem::take(used));
                let kept = packed.values().filter_map(|known| known.0.joints.clone());
                joints.extend(kept.map(|kept| (kept.digest, kept)));
            }
        }
    }
}
