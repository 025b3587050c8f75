//! An asset's mesh levels and weight profiles, which are read from their files only when they are asked for.

mod fit;

use std::collections::HashMap;
use std::fmt;
use std::path::{Path, PathBuf};
use std::sync::{Arc, Mutex, PoisonError, Weak};

use posec_assets::{Asset, Mesh, has_extension, import_with, resolve};
use posec_lang::ast::{Name, Profile};
use posec_lang::{AssetId, Sources, hir};

use crate::code::{Code, Shared};
use crate::load::{codes, files};
use crate::{Diagnostic, Engine, Error, Graph, Program, Reloader};

/// The mesh levels and weight profiles that a script gives a graph's asset. A game draws its own meshes, from the same files.
#[derive(Clone)]
pub struct Skin(Arc<Code>);

/// What each vertex of one level follows. A clone shares it, and it is freed with the last.
#[derive(Clone)]
pub struct Weights(Arc<[Pulls]>);

/// A mesh's name, and its vertices' joints and weights.
type Pulls = (String, Vec<[u16; 4]>, Vec<[f32; 4]>);

/// Where a program's skins are read from, and the weights that a host holds.
pub struct Shelf {
    engine: Engine,
    /// For a baked file: the folder that its first script was in, and its own.
    moved: Option<[PathBuf; 2]>,
    held: Mutex<HashMap<Key, Weak<[Pulls]>>>,
}

/// An asset, a level and a profile.
type Key = (AssetId, usize, Option<String>);

impl Shelf {
    pub fn new(reloader: &Reloader, sources: &Sources) -> Self {
        let first =
            sources.files().iter().find(|file| !file.library).map(|file| Path::new(&file.name));
        let folder = |path: &Path| path.parent().unwrap_or(Path::new("")).to_owned();
        let moved = first
            .filter(|&first| first != reloader.path)
            .map(|first| [first, &reloader.path].map(folder));
        Self { engine: reloader.engine.clone(), moved, held: Mutex::default() }
    }
}

impl Graph {
    /// Its asset's mesh levels and weight profiles.
    pub fn skin(&self) -> Skin {
        Skin(self.0.clone())
    }
}

impl Code {
    /// `None` for a skeleton that is straight from a path.
    pub fn skin(&self) -> Option<&hir::Skin> {
        let asset = self.program.skeletons[self.skeleton].asset;
        self.program.skins.iter().find(|skin| skin.asset == asset)
    }
}

impl Skin {
    /// The path of each level's file, as the script has it. The first is the asset's own.
    pub fn levels(&self) -> impl Iterator<Item = &str> {
        self.0.skin().into_iter().flat_map(|skin| &skin.levels).map(|path| &*path.text)
    }

    /// The names of its other weights.
    pub fn profiles(&self) -> impl Iterator<Item = &str> + Clone {
        self.0.skin().into_iter().flat_map(|skin| &skin.profiles).map(|profile| &*profile.name.text)
    }

    /// The weights of a level, or past the last, of that one. With no profile named they are the file's own, unless the
    /// platform has put a profile in their place. Files are read only if no clone of these weights is held.
    ///
    /// # Errors
    /// If there is no such profile, or a file cannot be read or does not fit.
    pub fn weights(&self, lod: u8, profile: Option<&str>) -> Result<Weights, Error> {
        let (skin, level, profile) = self.find(lod, profile)?;
        let key = (skin.asset, level, profile.map(|profile| profile.name.text.clone()));
        let held = || self.0.program.shelf.held.lock().unwrap_or_else(PoisonError::into_inner);
        if let Some(known) = held().get(&key).and_then(Weak::upgrade) {
            return Ok(Weights(known));
        }
        let meshes =
            posec_kernels::with_standard_floats(|| self.0.program.meshes(skin, level, profile))?
                .into_iter();
        let pulls = meshes.map(|mesh| (mesh.name, mesh.influences, mesh.weights)).collect();
        held().insert(key, Arc::downgrade(&pulls));
        Ok(Weights(pulls))
    }

    fn find(
        &self,
        lod: u8,
        name: Option<&str>,
    ) -> Result<(&hir::Skin, usize, Option<&Profile>), Error> {
        let owner = &self.0.body.name;
        let skin = self.0.skin().ok_or_else(|| {
            Error::lookup(format!("`{owner}` must be an `asset` to have weights"))
        })?;
        let named = |name: &str| skin.profiles.iter().find(|profile| profile.name.text == name);
        let profile = match name {
            Some(name) => Some(
                named(name)
                    .ok_or_else(|| Error::unknown(owner, "weights", name, self.profiles()))?,
            ),
            None => self
                .0
                .program
                .platform
                .iter()
                .flat_map(|it| &it.weights)
                .find_map(|name| named(&name.text)),
        };
        Ok((skin, usize::from(lod).min(skin.levels.len() - 1), profile))
    }
}

impl Weights {
    /// Each mesh in its file's order, or for glTF each primitive: its name, and for each vertex, four joints and their weights.
    /// A joint is an index into that mesh's own skin, so every profile of a level takes the same palette.
    pub fn meshes(&self) -> impl ExactSizeIterator<Item = (&str, &[[u16; 4]], &[[f32; 4]])> {
        self.0.iter().map(|(name, joints, weights)| (&**name, &**joints, &**weights))
    }
}

impl Shared {
    /// A level's meshes, bound to the joints of their asset.
    fn meshes(
        &self,
        skin: &hir::Skin,
        level: usize,
        profile: Option<&Profile>,
    ) -> Result<Vec<Mesh>, Error> {
        let joints = &self.catalog.asset(skin.asset).joints;
        let read = |path: &Name| {
            fit::rebound(self.read(skin, path)?, joints).map_err(|cause| self.misfit(path, cause))
        };
        let mut meshes = read(&skin.levels[level])?;
        let Some(profile) = profile else { return Ok(meshes) };
        let own = profile.paths.get(level);
        let path = own.unwrap_or(&profile.paths[0]);
        let fitted = match own {
            Some(_) => fit::take_weights(&mut meshes, &read(path)?, joints),
            None => {
                let (whole, weighed) =
                    (read(&skin.levels[0])?, self.meshes(skin, 0, Some(profile))?);
                fit::carry_weights(&mut meshes, [&whole, &weighed], joints).map_err(|cause| {
                    format!("they cannot be carried to level {level}: {cause}; give that level's weights after these")
                })
            }
        };
        fitted.map(|()| meshes).map_err(|cause| self.misfit(path, cause))
    }

    fn read(&self, skin: &hir::Skin, path: &Name) -> Result<Asset, Error> {
        let Shelf { engine, moved, .. } = &self.shelf;
        let script = Path::new(&self.sources.file(path.span.file).name);
        let rehomed =
            moved.as_ref().and_then(|[from, to]| Some(to.join(script.strip_prefix(from).ok()?)));
        let unreadable = |cause: &dyn fmt::Display| {
            self.refusal(codes::UNREADABLE_ASSET, path, cause.to_string())
        };
        let found = resolve(&*engine.loader, rehomed.as_deref().unwrap_or(script), &path.text);
        // Of files that a wildcard joins, the first has the meshes.
        let paths = &found.map_err(|cause| unreadable(&cause))?.paths[..1];
        // A glTF that was made from another format is in our own space already.
        let [own, asset] =
            [path, &skin.levels[0]].map(|it| has_extension(it.text.as_ref(), &["glb", "gltf"]));
        let settings =
            files::settings(if own && !asset { Default::default() } else { skin.import });
        import_with(&*engine.loader, paths, engine.asset_limit, &settings, &engine.importers)
            .map_err(|cause| unreadable(&cause))
    }

    fn misfit(&self, path: &Name, cause: String) -> Error {
        self.refusal(codes::WRONG_SKIN, path, format!("{} does not fit: {cause}", path.text))
    }

    fn refusal(&self, code: posec_lang::Code, path: &Name, message: String) -> Error {
        let inner = posec_lang::Diagnostic::new(code, path.span, message);
        Error::script(vec![Diagnostic { inner, sources: self.sources.clone() }])
    }
}

/// The meshes to draw at some level and with some weights, unless they are the asset's own.
pub fn meshes(graph: &Graph, lod: u8, profile: Option<&str>) -> Result<Option<Vec<Mesh>>, Error> {
    if graph.0.skin().is_none() && profile.is_none() {
        return Ok(None);
    }
    let skin = graph.skin();
    let (skin, level, profile) = skin.find(lod, profile)?;
    (level > 0 || profile.is_some())
        .then(|| graph.0.program.meshes(skin, level, profile))
        .transpose()
}

/// Reads every level with every profile, and gives what is wrong.
pub fn misfit_skins(program: &Program) -> Vec<Diagnostic> {
    let mut found: Vec<Diagnostic> = Vec::new();
    let Some(Graph(code)) = program.graphs().first() else { return found };
    for skin in &code.program.skins {
        let profiles = || [None].into_iter().chain(skin.profiles.iter().map(Some));
        for (level, profile) in
            (0..skin.levels.len()).flat_map(|level| profiles().map(move |it| (level, it))).skip(1)
        {
            let Err(error) = code.program.meshes(skin, level, profile) else { continue };
            let is_new =
                |it: &&Diagnostic| found.iter().all(|known| known.inner.span != it.inner.span);
            found.extend(error.diagnostics().iter().find(is_new).cloned());
        }
    }
    found
}

impl fmt::Debug for Skin {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        f.debug_tuple("Skin").field(&self.0.body.name).finish()
    }
}

impl fmt::Debug for Weights {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        f.debug_tuple("Weights")
            .field(&self.meshes().map(|mesh| mesh.0).collect::<Vec<_>>())
            .finish()
    }
}
