//! The IR's passes and its two back ends, on IR that is built directly.

mod build;
#[cfg(feature = "jit")]
mod machine_code;
mod ops;
mod passes;
mod random;
mod run;
