//! Scripts and Rust hosts to learn from.
