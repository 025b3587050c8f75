//! A bar on the terminal, while clips are packed.

use std::io::{self, IsTerminal, Write};
use std::sync::{Mutex, PoisonError};
use std::time::{Duration, Instant};

use posec::{Engine, internal};

const WIDTH: usize = 30;

/// How long packing goes on before the bar shows, and between drawings of it.
const PATIENCE: Duration = Duration::from_millis(200);

/// With no terminal, there is no bar.
pub fn with_bar(engine: Engine) -> Engine {
    if !io::stderr().is_terminal() {
        return engine;
    }
    // When the bar was last drawn or put off, and whether it is showing.
    let state = Mutex::new((Instant::now(), false));
    internal::progress(engine, move |done, total| {
        let (last, showing) = &mut *state.lock().unwrap_or_else(PoisonError::into_inner);
        if done == 1 {
            *last = Instant::now();
        }
        if done == total && std::mem::take(showing) {
            let _ = write!(io::stderr(), "\r\x1b[K");
        } else if done < total && last.elapsed() > PATIENCE {
            (*last, *showing) = (Instant::now(), true);
            let bar = "#".repeat(done * WIDTH / total);
            let _ = write!(io::stderr(), "\rpacking [{bar:WIDTH$}] {done} of {total} clips");
        }
    })
}
