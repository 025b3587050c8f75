//! A loaded script.

use std::fmt;
use std::sync::Arc;

use crate::def::{GraphDef, ProgramDef};
use crate::error::is_long_for;
use crate::{Diagnostic, Error, Graph};

/// A compiled script. It is cheap to clone, and can be shared among threads.
#[derive(Clone)]
pub struct Program {
    pub(crate) def: Arc<ProgramDef>,
    pub(crate) graphs: Arc<[Graph]>,
    pub(crate) warnings: Arc<[Diagnostic]>,
}

impl Program {
    /// The graph of some name.
    ///
    /// # Errors
    /// If there is none.
    pub fn graph(&self, name: &str) -> Result<Graph, Error> {
        let name = self.def.short(name);
        let found = self.graphs.iter().find(|graph| graph.name() == name).cloned();
        found.ok_or_else(|| {
            if self.def.assemblies.iter().any(|assembly| assembly.name == name) {
                return Error::lookup(format!(
                    "`{name}` is an assembly, and not a graph: use `Program::spawn`"
                ));
            }
            Error::unknown(&self.def.path, "graph", name, self.graphs.iter().map(Graph::name))
        })
    }

    /// The graph that takes over from one of an earlier load, whose name may since have gained its module.
    pub(crate) fn successor(&self, old: &GraphDef) -> Result<Graph, Error> {
        let mut long_names = old.program.long_names.iter().filter(|it| is_long_for(it, &old.name));
        long_names.find_map(|long| self.graph(long).ok()).map_or_else(|| self.graph(&old.name), Ok)
    }

    /// Every graph, in the order written: the script's own, then those of the files that it uses.
    pub fn graphs(&self) -> &[Graph] {
        &self.graphs
    }

    /// The names of its assemblies.
    pub fn assemblies(&self) -> impl ExactSizeIterator<Item = &str> + Clone {
        self.def.assemblies.iter().map(|assembly| &*assembly.name)
    }

    /// Whether every clip is compressed. Only after `Engine::pack_in_background` can one
    /// not be.
    pub fn is_packed(&self) -> bool {
        let clips = self.graphs.iter().flat_map(|graph| graph.0.resources.clips.iter().flatten());
        clips.flat_map(|clip| &clip.joints).all(|joints| joints.packed().is_some())
    }

    /// A digest of its code, its tables, its skeletons and the keys that its clips were made from. A server and a client
    /// whose fingerprints differ do not have the same animation. A script and its baked file have the same one, on any
    /// platform and on a server: it leaves out how clips are packed, and where lines and files lie.
    pub fn fingerprint(&self) -> u64 {
        self.def.fingerprint
    }

    /// What looked wrong, but did not stop it from loading.
    pub fn warnings(&self) -> &[Diagnostic] {
        &self.warnings
    }
}

impl fmt::Debug for Program {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        f.debug_tuple("Program").field(&self.def.path).field(&self.graphs).finish()
    }
}
