//! Tests of the kernels through their public API, at every width that the CPU has.

mod cases;
mod inertia;
mod model;
mod random;
mod reference;
mod search;
mod widths;
