//! What an animator edits with: the language server, the studio's server, the small commands, and what is promised of them all.

mod client;
mod commands;
mod lsp;
mod project;
mod protocol;
mod ragdolls;
mod studio;
#[path = "../support/mod.rs"]
mod support;
mod surface;

use std::path::Path;

use tempfile::TempDir;

fn root() -> &'static Path {
    Path::new(env!("CARGO_MANIFEST_DIR")).parent().unwrap()
}

fn project(files: &[(&str, &str)]) -> TempDir {
    let folder = tempfile::Builder::new().prefix("a projé ").tempdir().unwrap();
    for (name, text) in files {
        let path = folder.path().join(name);
        std::fs::create_dir_all(path.parent().unwrap()).unwrap();
        std::fs::write(path, text).unwrap();
    }
    folder
}
