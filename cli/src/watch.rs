//! Keeps a character playing in real time while its files are edited.

use std::path::{Path, PathBuf};
use std::thread;
use std::time::{Duration, Instant};

use posec::{Instance, Reloader};

use crate::driver::{Driver, read_rhai};
use crate::error::{Error, message};
use crate::script::shown;

const POLL: Duration = Duration::from_millis(25);

pub struct Watch {
    reloader: Reloader,
    file: PathBuf,
    /// The scenario, and its text when it was last read.
    script: Option<(PathBuf, Option<String>)>,
    /// Whether that text failed to start, so that an earlier one may still be driving.
    is_rejected: bool,
    polled: Instant,
    due: Instant,
}

impl Watch {
    pub fn new(reloader: Reloader, file: &Path, script: Option<&Path>) -> Self {
        let script = script.map(|path| (path.into(), read_rhai(path).ok()));
        let now = Instant::now();
        Self { reloader, file: file.into(), script, is_rejected: false, polled: now, due: now }
    }

    /// Sleeps out the rest of a step. Time that was lost, as to a reload, is not made up.
    pub fn wait(&mut self, seconds: f64) {
        let now = Instant::now();
        self.due = now.max(self.due + Duration::try_from_secs_f64(seconds).unwrap_or_default());
        thread::sleep(self.due - now);
    }

    /// Takes in any edit. The reloaded character must pass `adopt`, which makes what the caller needs to play it.
    pub fn poll<T>(
        &mut self,
        driver: &mut Driver,
        adopt: impl FnOnce(&Instance) -> Result<T, Error>,
    ) -> Option<T> {
        if self.polled.elapsed() < POLL {
            return None;
        }
        self.polled = Instant::now();
        let mut adopted = None;
        if self.reloader.changed() {
            let reloaded = self.reload(driver, adopt);
            adopted = announce(&self.file, reloaded);
        }
        if let Some((path, known)) = &mut self.script {
            let text = read_rhai(path).ok();
            // The edit to the graph may be what a scenario that failed was waiting for.
            if text != *known || adopted.is_some() && (self.is_rejected || !driver.is_driven()) {
                *known = text;
                self.is_rejected = announce(path, driver.drive_afresh(path)).is_none();
            }
        }
        adopted
    }

    fn reload<T>(
        &mut self,
        driver: &mut Driver,
        adopt: impl FnOnce(&Instance) -> Result<T, Error>,
    ) -> Result<T, Error> {
        let program = shown(self.reloader.load())?;
        let mut character = driver.character.clone();
        character.reload(&program)?;
        adopt(&character).inspect(|_| driver.replace(&program, character))
    }
}

fn announce<T>(file: &Path, reloaded: Result<T, Error>) -> Option<T> {
    let file = file.display();
    match &reloaded {
        Ok(_) => message(format_args!("reloaded {file}")),
        Err(error) => {
            error.show();
            message(format_args!("did not reload {file}; the character plays on as it was"));
        }
    }
    reloaded.ok()
}
