//! The library as a whole.

use posec_lang::{Catalog, Sources, check::check, render, syntax};

/// A script checks only as much of the library as it uses.
#[test]
fn all_of_it_checks_without_a_warning() {
    let mut sources = Sources::default();
    let mut diagnostics = Vec::new();
    let mut trees = Vec::new();
    for (name, text) in posec_stdlib::FILES {
        let (tree, found) =
            syntax::parse(sources.add(name.to_string(), text.to_string(), true), text);
        trees.push(tree);
        diagnostics.extend(found);
    }
    let (program, found) = check(
        &trees.iter().map(|tree| (true, tree)).collect::<Vec<_>>(),
        &sources,
        &Catalog::default(),
    );
    let shown: Vec<_> =
        diagnostics.iter().chain(&found).map(|found| render(found, &sources, false)).collect();
    assert!(shown.is_empty(), "{}", shown.join("\n\n"));
    assert!(
        program
            .functions
            .iter()
            .any(|function| function.name == "two_bone_ik" && function.body.is_some())
    );
}
