//! The `posec` command.

fn main() {}
