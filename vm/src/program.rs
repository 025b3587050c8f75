//! A loaded script.

use std::sync::Arc;

use posec_lang::hir::{Diagram, Table};

use crate::{Diagnostic, Error, Graph};

/// A compiled script. It is cheap to clone, and can be shared among threads.
#[derive(Clone, Debug)]
pub struct Program {
    pub(crate) path: Arc<str>,
    pub(crate) graphs: Arc<[Graph]>,
    pub(crate) warnings: Arc<[Diagnostic]>,
    /// Its choosers and machines, for tools.
    pub(crate) outline: Arc<(Vec<Table>, Vec<Diagram>)>,
}

impl Program {
    /// The graph of some name.
    ///
    /// # Errors
    /// If there is none.
    pub fn graph(&self, name: &str) -> Result<Graph, Error> {
        let found = self.graphs.iter().find(|graph| graph.name() == name).cloned();
        found.ok_or_else(|| {
            Error::unknown(&self.path, "graph", name, self.graphs.iter().map(Graph::name))
        })
    }

    /// Every graph, in the order written: the script's own, then those of the files that it uses.
    pub fn graphs(&self) -> &[Graph] {
        &self.graphs
    }

    /// What looked wrong, but did not stop it from loading.
    pub fn warnings(&self) -> &[Diagnostic] {
        &self.warnings
    }
}
