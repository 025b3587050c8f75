//! A checked program to machine code. Internal to posec: its API may change in any release.

mod backend;
pub mod cells;
pub mod ir;
pub mod layout;
pub mod specialise;

pub use backend::{Backend, BackendError, Executable, Host, Memory, RUNNING, Reuse, Stage, emit};
