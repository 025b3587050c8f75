//! What an animator edits with: the language server, the studio's server, and the small commands.

mod client;
mod commands;
mod lsp;
mod studio;
#[path = "../support/mod.rs"]
mod support;

use tempfile::TempDir;

fn project(files: &[(&str, &str)]) -> TempDir {
    let folder = tempfile::Builder::new().prefix("a projé ").tempdir().unwrap();
    for (name, text) in files {
        let path = folder.path().join(name);
        std::fs::create_dir_all(path.parent().unwrap()).unwrap();
        std::fs::write(path, text).unwrap();
    }
    folder
}
