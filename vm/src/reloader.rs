//! Loads one script again and again, as it is edited.

use std::fmt;
use std::path::PathBuf;

use crate::load::{self, Cache};
use crate::{Engine, Error, Program};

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
    pub(crate) cache: Cache,
}

impl Reloader {
    /// Loads the script as it is now.
    ///
    /// # Errors
    /// As [`Engine::load`]. The programs that it has loaded run on.
    pub fn load(&mut self) -> Result<Program, Error> {
        posec_lang::deeper(|| load::load(self, load::Purpose::Play))
    }

    /// Whether any file that the last load read or looked for has changed since. It asks the
    /// [`Loader`](crate::Loader) for their stamps, and reads none.
    pub fn changed(&self) -> bool {
        self.cache.is_stale(&*self.engine.loader)
    }
}

impl fmt::Debug for Reloader {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        f.debug_tuple("Reloader").field(&self.path).finish()
    }
}
