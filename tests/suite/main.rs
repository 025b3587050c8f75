//! Scripts in, behaviour out.

mod library;
