//! Loads one script again and again, as it is edited.

use std::path::PathBuf;
use std::sync::Arc;
use std::{fmt, io};

use posec_package::{Package, has_extension};
use posec_runtime::link::{self, CodeSource, Lineage, LinkError, Load, Options, Tools};

use crate::{Backend, Diagnostic, Engine, Error, Program, open};

/// The most bytes of a `.pose` script.
pub const LONGEST_SCRIPT: u64 = 256 << 20;

/// Loads a script as often as it changes. Its programs share their handles, and an asset that has not
/// changed is not read or packed again. So it holds every asset whole, which a [`Program`] does not.
///
/// ```no_run
/// let mut script = posec::Engine::new().reloader("hero.pose");
/// let mut hero = script.load()?.graph("hero")?.spawn();
/// loop {
///     if script.changed() && let Err(error) = script.load().and_then(|program| hero.reload(&program)) {
///         eprintln!("{error}");
///     }
///     hero.update(1.0 / 60.0);
/// }
/// # Ok::<(), posec::Error>(())
/// ```
pub struct Reloader {
    pub(crate) engine: Engine,
    pub(crate) path: PathBuf,
    pub(crate) lineage: Lineage,
    /// The stamp that its file had at the last load.
    stamp: Option<Option<u64>>,
    /// It keeps machine code from one load to the next.
    #[cfg(feature = "jit")]
    jit: Option<Arc<posec_jit::Jit>>,
    #[cfg(feature = "tools")]
    pub(crate) cache: crate::build::Cache,
}

impl Reloader {
    pub(crate) fn new(engine: Engine, path: PathBuf) -> Self {
        Self {
            #[cfg(feature = "jit")]
            jit: posec_jit::Jit::new().ok().map(Arc::new),
            #[cfg(feature = "tools")]
            cache: Default::default(),
            engine,
            path,
            lineage: Lineage::default(),
            stamp: None,
        }
    }

    /// Loads the script as it is now.
    ///
    /// # Errors
    /// As [`Engine::load`]. The programs that it has loaded run on.
    pub fn load(&mut self) -> Result<Program, Error> {
        self.stamp = Some(self.engine.loader.stamp(&self.path));
        let bytes = self.read();
        let program = posec_kernels::with_standard_floats(|| open::open(self, bytes))?;
        self.lineage = Lineage::of(&program);
        #[cfg(feature = "jit")]
        self.jit.iter().for_each(|jit| jit.sweep());
        Ok(program)
    }

    /// Whether any file that the last load read or looked for has changed since. It asks the
    /// [`Loader`](crate::Loader) for their stamps, and reads none.
    pub fn changed(&self) -> bool {
        #[cfg(feature = "tools")]
        if self.cache.is_stale(&*self.engine.loader) {
            return true;
        }
        self.stamp.is_some_and(|stamp| self.engine.loader.stamp(&self.path) != stamp)
    }

    /// The bytes of its own file, which may be a script or a baked file.
    pub(crate) fn read(&self) -> io::Result<Vec<u8>> {
        let baked_limit =
            if has_extension(&self.path, &["pose"]) { 0 } else { self.engine.asset_limit };
        self.engine.loader.read(&self.path, LONGEST_SCRIPT.max(baked_limit))
    }

    /// Hands a package to the runtime.
    pub(crate) fn link(
        &self,
        package: Package,
        warnings: Vec<Diagnostic>,
        tools: Option<Arc<dyn Tools>>,
    ) -> Result<Program, LinkError> {
        let Engine { kernels, repeats_physics, server, externs, platform, .. } =
            self.engine.clone();
        let options = Options {
            kernels,
            repeats_physics,
            code: self.code_source(),
            server,
            externs,
            platform,
        };
        let path = self.path.display().to_string();
        link::link(package, &options, Load { path, lineage: &self.lineage, warnings, tools })
    }

    fn code_source(&self) -> Option<CodeSource> {
        let linked = |code| CodeSource { backend: Backend::Linked, compiler: Arc::new(code) };
        let source = self.engine.linked.map(linked);
        #[cfg(feature = "jit")]
        let source = source
            .or_else(|| Some(CodeSource { backend: Backend::Jit, compiler: self.jit.clone()? }));
        source.filter(|_| !self.engine.interprets)
    }
}

impl fmt::Debug for Reloader {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        f.debug_tuple("Reloader").field(&self.path).finish()
    }
}
