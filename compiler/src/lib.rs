//! A checked program to machine code. Internal to posec: its API may change in any release.

mod backend;
pub mod ir;

pub use backend::{Backend, BackendError, Executable, Host, Memory, Stage, emit};
