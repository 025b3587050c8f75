//! A checked program to machine code. Internal to posec: its API may change in any release.

pub mod ir;
