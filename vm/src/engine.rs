//! How scripts are loaded: from where, within what limits, and with which of the host's functions.

use std::any::Any;
use std::fmt;
use std::path::Path;
use std::sync::Arc;

use posec_kernels::Kernels;
use posec_package::{Codec, DEFAULT_SIZE_LIMIT, DiskLoader, Loader};
use posec_runtime::link::{Closure, HostFunction};
use rustc_hash::FxHashMap;

use crate::{Data, Error, LinkedCode, Program, Reloader};

/// Loads programs.
#[derive(Clone)]
pub struct Engine {
    pub(crate) loader: Arc<dyn Loader>,
    pub(crate) asset_limit: u64,
    pub(crate) interprets: bool,
    pub(crate) linked: Option<&'static LinkedCode>,
    pub(crate) kernels: Kernels,
    pub(crate) repeats_physics: bool,
    pub(crate) server: bool,
    pub(crate) externs: FxHashMap<String, Arc<dyn HostFunction>>,
    pub(crate) codecs: Vec<Arc<dyn Codec>>,
    pub(crate) platform: Option<String>,
    #[cfg(feature = "tools")]
    pub(crate) build: crate::build::Settings,
}

impl Engine {
    /// An engine that reads files from disk.
    pub fn new() -> Self {
        Self {
            loader: Arc::new(DiskLoader::new()),
            asset_limit: DEFAULT_SIZE_LIMIT,
            interprets: false,
            linked: None,
            kernels: Kernels::best(),
            externs: FxHashMap::default(),
            repeats_physics: false,
            server: false,
            codecs: Vec::new(),
            platform: None,
            #[cfg(feature = "tools")]
            build: Default::default(),
        }
    }

    /// Reads every script and asset through `loader`. [`DiskLoader::confined`] keeps scripts to a folder.
    #[must_use]
    pub fn loader(self, loader: impl Loader + 'static) -> Self {
        Self { loader: Arc::new(loader), ..self }
    }

    /// The most bytes that one asset may take, read or decoded. It is 4 GiB unless set.
    #[must_use]
    pub fn asset_limit(self, bytes: u64) -> Self {
        Self { asset_limit: bytes, ..self }
    }

    /// Runs scripts on the interpreter, which needs no executable memory. It is slower, and gives the same bits.
    #[must_use]
    pub fn interpret(self, interprets: bool) -> Self {
        Self { interprets, ..self }
    }

    /// Runs graphs from the Rust that `posec bake --rust` wrote, in place of the JIT. A graph whose code is not there,
    /// because its script has changed since, runs on the interpreter, and its instances have a fault that says so.
    #[must_use]
    pub fn link(self, code: &'static LinkedCode) -> Self {
        Self { linked: Some(code), ..self }
    }

    /// Has each graph with a ragdoll evaluate to the same bits on every CPU, so that its falls are the same everywhere too. Those graphs
    /// then blend their poses with 128-bit vectors, which is slower.
    #[must_use]
    pub fn repeatable_physics(self, repeats_physics: bool) -> Self {
        Self { repeats_physics, ..self }
    }

    /// Loads programs that only update. They hold no joint tracks, and their instances no state for rigs
    /// or inertializers. Their logic is the same bits as a client's, and evaluating one is a fault.
    #[must_use]
    pub fn server(self, server: bool) -> Self {
        Self { server, ..self }
    }

    /// Offers every clip to a codec of your own. It takes the place of any other of its name. One named `fast`, `small` or
    /// `raw` is never used, as those are built in.
    #[must_use]
    pub fn codec(mut self, codec: impl Codec) -> Self {
        self.codecs.retain(|known| known.name() != codec.name());
        self.codecs.push(Arc::new(codec));
        self
    }

    /// Packs clips, limits crowds and picks skin weights as the script's `platform` of this name says.
    #[must_use]
    pub fn platform(self, name: &str) -> Self {
        Self { platform: Some(name.into()), ..self }
    }

    /// Supplies the `extern fn` of some name. Its arguments come as a tuple. Their types are checked
    /// against the script's when it is loaded.
    ///
    /// If it panics, that is a fault, and the script's own fallback is used.
    ///
    /// ```
    /// // extern fn ground_height(at: vec3) -> float
    /// let engine = posec::Engine::new().define("ground_height", |(at,): ([f32; 3],)| at[2] * 0.1);
    /// ```
    #[must_use]
    pub fn define<A: Data, R: Data>(
        mut self,
        name: &str,
        function: impl Fn(A) -> R + Send + Sync + 'static,
    ) -> Self {
        let closure = Closure::new(move |_: &dyn Any, args| Some(function(args)));
        self.externs.insert(name.to_owned(), Arc::new(closure));
        self
    }

    /// As [`define`](Self::define), for a function that needs the context given to
    /// [`update_with`](crate::Instance::update_with) or [`evaluate_with`](crate::Instance::evaluate_with).
    /// If that is not a `C`, it is a fault, and the script's fallback is used.
    #[must_use]
    pub fn define_with<C: Any, A: Data, R: Data>(
        mut self,
        name: &str,
        function: impl Fn(&C, A) -> R + Send + Sync + 'static,
    ) -> Self {
        let closure = Closure::new(move |context: &dyn Any, args| {
            Some(function(context.downcast_ref()?, args))
        });
        self.externs.insert(name.to_owned(), Arc::new(closure));
        self
    }

    /// Loads a baked file, or checks a script against its assets and builds its graphs. Each graph becomes machine code
    /// when it is first spawned or [prepared](crate::Graph::prepare). A script needs the `tools` feature.
    ///
    /// # Errors
    /// With every mistake found in the script, the files that it uses, and their assets.
    pub fn load(&self, path: impl AsRef<Path>) -> Result<Program, Error> {
        self.reloader(path).load()
    }

    /// For hot reload: what loads a script now, and again whenever it is edited.
    pub fn reloader(&self, path: impl AsRef<Path>) -> Reloader {
        Reloader::new(self.clone(), path.as_ref().into())
    }
}

impl Default for Engine {
    fn default() -> Self {
        Self::new()
    }
}

impl fmt::Debug for Engine {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        f.debug_struct("Engine").field("platform", &self.platform).finish_non_exhaustive()
    }
}
