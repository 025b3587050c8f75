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

    /// Whether every clip is compressed. Only after [`Engine::pack_in_background`](crate::Engine::pack_in_background) can one
    /// not be.
    pub fn is_packed(&self) -> bool {
        let clips = self.graphs.iter().flat_map(|graph| graph.0.kitchen.clips.iter().flatten());
        clips.flat_map(|clip| &clip.joints).all(|joints| joints.packed().is_some())
    }

    /// What looked wrong, but did not stop it from loading.
    pub fn warnings(&self) -> &[Diagnostic] {
        &self.warnings
    }
}
