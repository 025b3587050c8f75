//! Ctrl-C while an entry runs. At the prompt it is only a key, which the line editor reads.

use std::io;
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering::SeqCst};

use signal_hook::consts::SIGINT;
use signal_hook::flag;

/// Whether Ctrl-C has been pressed. Until [`catch`](Self::catch), that ends the process as usual.
#[derive(Default)]
pub struct Interrupt(Arc<AtomicBool>);

impl Interrupt {
    /// A second press still ends the process, if what is running did not heed the first.
    pub fn catch(&self) -> io::Result<()> {
        flag::register_conditional_default(SIGINT, self.0.clone())?;
        flag::register(SIGINT, self.0.clone()).map(drop)
    }

    pub fn is_raised(&self) -> bool {
        self.0.load(SeqCst)
    }

    pub fn clear(&self) {
        self.0.store(false, SeqCst);
    }
}
