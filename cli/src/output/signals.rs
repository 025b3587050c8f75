//! Puts off the signals that end the process, for the moment in which a hidden file exists.

use std::ffi::c_int;
use std::io;
use std::sync::atomic::{AtomicBool, AtomicUsize, Ordering::SeqCst};
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};

use signal_hook::consts::signal;
use signal_hook::{flag, low_level};

#[cfg(unix)]
const ENDING: &[c_int] = &[signal::SIGINT, signal::SIGTERM, signal::SIGHUP, signal::SIGQUIT];
#[cfg(not(unix))]
const ENDING: &[c_int] = &[signal::SIGINT, signal::SIGTERM];

struct Handlers {
    /// While it is set, a signal ends the process at once.
    is_idle: Arc<AtomicBool>,
    /// The last signal that came, or zero.
    caught: Arc<AtomicUsize>,
}

/// When it is dropped, a signal that came meanwhile ends the process.
pub struct Held(MutexGuard<'static, Option<Handlers>>);

pub fn hold() -> io::Result<Held> {
    static HANDLERS: Mutex<Option<Handlers>> = Mutex::new(None);
    let mut slot = HANDLERS.lock().unwrap_or_else(PoisonError::into_inner);
    let handlers = slot.take().map_or_else(install, Ok)?;
    slot.insert(handlers).is_idle.store(false, SeqCst);
    Ok(Held(slot))
}

impl Drop for Held {
    fn drop(&mut self) {
        let Some(Handlers { is_idle, caught }) = &*self.0 else { return };
        is_idle.store(true, SeqCst);
        if let signal @ 1.. = caught.load(SeqCst) {
            _ = low_level::emulate_default_handler(signal as c_int);
        }
    }
}

fn install() -> io::Result<Handlers> {
    let handlers = Handlers { is_idle: Arc::new(true.into()), caught: Arc::default() };
    for &signal in ENDING.iter().filter(|&&signal| !is_ignored(signal)) {
        flag::register_usize(signal, handlers.caught.clone(), signal as usize)?;
        flag::register_conditional_default(signal, handlers.is_idle.clone())?;
    }
    Ok(handlers)
}

/// Whether the process was started to outlive a signal, as by `nohup`. A handler would undo that.
#[cfg(unix)]
#[allow(unsafe_code, reason = "there is no safe way to ask")]
fn is_ignored(signal: c_int) -> bool {
    // SAFETY: all zeros are a valid `sigaction`, and with no new action the call only writes the current one there.
    unsafe {
        let mut current: libc::sigaction = std::mem::zeroed();
        libc::sigaction(signal, std::ptr::null(), &mut current) == 0
            && current.sa_sigaction == libc::SIG_IGN
    }
}

#[cfg(not(unix))]
fn is_ignored(_: c_int) -> bool {
    false
}

#[cfg(all(test, unix))]
mod tests {
    use std::os::unix::process::ExitStatusExt;
    use std::process::Command;

    use super::*;

    /// It runs itself in another process, which is sent a hangup while it holds signals.
    #[test]
    fn a_signal_waits_for_the_hold_to_end_and_an_ignored_one_stays_ignored() {
        if std::env::var_os("POSEC_HANG_UP").is_some() {
            let _held = hold().unwrap();
            low_level::raise(signal::SIGHUP).unwrap();
            return eprintln!("went on");
        }
        let name = std::thread::current().name().unwrap().to_owned();
        let inherited = (!is_ignored(signal::SIGHUP)).then_some(signal::SIGHUP);
        for (script, ending) in [("exec \"$@\"", inherited), ("trap '' HUP; exec \"$@\"", None)] {
            let mut command = Command::new("sh");
            command.args(["-c", script, "sh"]).arg(std::env::current_exe().unwrap());
            let done =
                command.args([&*name, "--nocapture"]).env("POSEC_HANG_UP", "1").output().unwrap();
            assert_eq!((done.status.signal(), &*done.stderr), (ending, &b"went on\n"[..]));
        }
    }
}
