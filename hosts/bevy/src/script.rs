//! A script as an asset.

use std::collections::HashMap;
use std::convert::Infallible;
use std::sync::{Arc, Mutex, PoisonError};

use bevy_asset::io::Reader;
use bevy_asset::{Asset, AssetLoader, AssetPath, AssetServer, LoadContext};
use bevy_log::{error, warn};
use bevy_reflect::TypePath;
use posec::{Batch, Engine, Error, Program, Reloader};

use crate::files::Files;

/// A `.pose` or a `.baked` file. One with mistakes still loads as an asset, so that Bevy goes on watching all its files.
#[derive(Asset, TypePath, Clone, Debug)]
pub struct Script {
    pub(crate) loaded: Option<Arc<Loaded>>,
    error: Option<Error>,
}

#[derive(Debug)]
pub struct Loaded {
    pub program: Program,
    /// One for each graph.
    pub batches: Vec<Arc<Batch>>,
}

impl Script {
    /// The last that had no errors.
    pub fn program(&self) -> Option<&Program> {
        self.loaded.as_ref().map(|loaded| &loaded.program)
    }

    /// What is wrong with the files as they are now. It has been logged.
    pub fn error(&self) -> Option<&Error> {
        self.error.as_ref()
    }
}

#[derive(TypePath)]
pub struct ScriptLoader {
    engine: Engine,
    server: AssetServer,
    /// Kept from load to load, so that a game's handles go on working.
    known: Mutex<HashMap<AssetPath<'static>, Arc<Mutex<Known>>>>,
}

struct Known {
    reloader: Reloader,
    files: Files,
    last: std::sync::Weak<Loaded>,
}

impl ScriptLoader {
    pub fn new(engine: Engine, server: AssetServer) -> Self {
        Self { engine, server, known: Mutex::default() }
    }

    fn known(&self, path: &AssetPath<'static>) -> Arc<Mutex<Known>> {
        let mut all = self.known.lock().unwrap_or_else(PoisonError::into_inner);
        // A reloader holds its assets whole, so those of scripts that have been unloaded are let go.
        all.retain(|_, known| {
            Arc::strong_count(known) > 1 || known.lock().is_ok_and(|it| it.last.strong_count() > 0)
        });
        let fresh = || {
            let files = Files::new(self.server.clone(), path.source().clone_owned());
            let reloader = self.engine.clone().loader(files.clone()).reloader(path.path());
            Arc::new(Mutex::new(Known { reloader, files, last: Default::default() }))
        };
        all.entry(path.clone()).or_insert_with(fresh).clone()
    }
}

impl Known {
    fn load(&mut self) -> Script {
        match self.reloader.load() {
            Ok(program) => {
                program.warnings().iter().for_each(|warning| warn!("{warning}"));
                let batches =
                    program.graphs().iter().map(|graph| Arc::new(graph.batch())).collect();
                let loaded = Arc::new(Loaded { program, batches });
                self.last = Arc::downgrade(&loaded);
                Script { loaded: Some(loaded), error: None }
            }
            Err(error) => {
                error!("{error}");
                Script { loaded: self.last.upgrade(), error: Some(error) }
            }
        }
    }
}

impl AssetLoader for ScriptLoader {
    type Asset = Script;
    type Settings = ();
    type Error = Infallible;

    async fn load(
        &self,
        _: &mut dyn Reader,
        (): &(),
        context: &mut LoadContext<'_>,
    ) -> Result<Script, Infallible> {
        let (path, known) = (context.path().clone(), self.known(context.path()));
        let (script, opened) = {
            let mut known = known.lock().unwrap_or_else(PoisonError::into_inner);
            (known.load(), known.files.take_opened())
        };
        // Bevy learns of a dependency only by reading it.
        for file in opened.into_iter().filter(|file| file != path.path()) {
            _ = context
                .read_asset_bytes(
                    AssetPath::from_path_buf(file).with_source(path.source().clone_owned()),
                )
                .await;
        }
        Ok(script)
    }

    fn extensions(&self) -> &[&str] {
        &["pose", "baked"]
    }
}
