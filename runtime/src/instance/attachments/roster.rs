//! Which pieces a character has: those that its `assembly` declares, less those that the host has taken off, and then those
//! that the host has added. Saved state and recordings hold this by name, so they follow an edit of the declaration.

use std::sync::Arc;

use serde::{Deserialize, Serialize};

use super::{Attached, Attachments, Sockets};
use crate::def::GraphDef;
use crate::{Error, Graph, Instance, Program};

/// No roster that is read from a file has more pieces, since each costs an instance.
const MOST_STORED: usize = 1024;

/// An `assembly` of one load of a program.
pub struct Declaration {
    pub name: String,
    pub base: Graph,
    pieces: Vec<(PieceKey, Graph, Sockets)>,
}

/// What a piece is known by from one load or run to another.
#[derive(Clone, PartialEq, Eq, Serialize, Deserialize)]
pub struct PieceKey {
    pub graph: String,
    pub is_declared: bool,
    /// It tells apart those that are otherwise alike.
    pub nth: u32,
}

#[derive(Clone, Default, PartialEq, Serialize, Deserialize)]
pub struct Roster {
    pieces: Vec<Listed>,
    removed: Vec<PieceKey>,
}

#[derive(Clone, PartialEq, Serialize, Deserialize)]
struct Listed {
    key: PieceKey,
    sockets: Sockets,
    /// Whether its graph is of another program than the base's.
    is_foreign: bool,
    copies_only: bool,
}

impl Declaration {
    pub fn of(program: &Program, name: &str) -> Result<Arc<Self>, Error> {
        let (all, name) = (&program.def.assemblies, program.def.short(name));
        let found = all.iter().find(|it| it.name == name).ok_or_else(|| {
            Error::unknown(&program.def.path, "assembly", name, all.iter().map(|it| &*it.name))
        })?;
        let piece = |(index, piece): (usize, &posec_package::tables::Piece)| {
            let graph = program.graphs[piece.graph].clone();
            let nth = found.pieces[..index].iter().filter(|it| it.graph == piece.graph).count();
            let key = PieceKey { graph: graph.name().into(), is_declared: true, nth: nth as u32 };
            (key, graph, piece.prop.as_ref().map(|prop| (prop.at.clone(), prop.by.clone())))
        };
        let pieces = found.pieces.iter().enumerate().map(piece).collect();
        Ok(Arc::new(Self { name: name.into(), base: program.graphs[found.base].clone(), pieces }))
    }
}

impl Roster {
    pub fn of(instance: &Instance) -> Self {
        instance.attachments.as_ref().map(|it| it.roster(&instance.graph)).unwrap_or_default()
    }

    pub fn keys(&self) -> impl Iterator<Item = &PieceKey> {
        self.pieces.iter().map(|it| &it.key)
    }

    /// Gives a character these pieces. Those that it has already keep their state and their handles. One whose graph has
    /// left the script is left out.
    ///
    /// # Errors
    /// If a graph is needed that is not at hand. Then nothing changes.
    pub fn apply(&self, instance: &mut Instance) -> Result<(), Error> {
        if *self == Self::of(instance) {
            return Ok(());
        }
        if self.pieces.len() > MOST_STORED {
            return Err(Error::lookup(format!("it has more than {MOST_STORED} parts and props")));
        }
        let mut next = match &instance.attachments {
            Some(attachments) => attachments.clone(),
            None => Box::new(Attachments::new(&instance.graph)),
        };
        next.arrange(&instance.graph, self)?;
        _ = next.fit(instance);
        instance.attachments = Some(next);
        Ok(())
    }
}

impl Attachments {
    /// The pieces of an assembly, on a new instance of its base.
    pub fn declared(declaration: Arc<Declaration>, base: &Instance) -> Result<Self, Error> {
        let mut new = Self { declaration: Some(declaration), ..Self::new(&base.graph) };
        new.arrange(&base.graph, &Roster::default())?;
        new.fit(base).map(|()| new)
    }

    /// Makes the declared pieces the host's own, so that no edit of the declaration changes them.
    pub fn forget_declaration(&mut self) {
        (self.declaration, self.removed) = (None, Vec::new());
        for index in 0..self.pieces.len() {
            if self.pieces[index].key.is_declared {
                self.pieces[index].key = self.free_key(&self.pieces[index].key.graph);
            }
        }
    }

    fn roster(&self, base: &GraphDef) -> Roster {
        let listed = |it: &Attached| Listed {
            key: it.key.clone(),
            sockets: it.sockets.clone(),
            is_foreign: it.instance.graph.program.lineage != base.program.lineage,
            copies_only: it.copies_only,
        };
        Roster { pieces: self.pieces.iter().map(listed).collect(), removed: self.removed.clone() }
    }

    /// Takes on a roster, with the declared pieces as its own declaration has them. They are still to be fitted.
    fn arrange(&mut self, base: &GraphDef, roster: &Roster) -> Result<(), Error> {
        let declared = self.declaration.iter().flat_map(|it| &it.pieces);
        let mut wanted: Vec<_> =
            declared.filter(|it| !roster.removed.contains(&it.0)).cloned().collect();
        for listed in roster.pieces.iter().filter(|it| !it.key.is_declared) {
            let is_repeat = wanted.iter().any(|it| it.0 == listed.key);
            let graph = self.graph_for(base, listed)?.filter(|_| !is_repeat);
            wanted.extend(graph.map(|graph| (listed.key.clone(), graph, listed.sockets.clone())));
        }
        let mut old = std::mem::take(&mut self.pieces);
        // An edit can renumber the declared pieces of one graph, so those that have stayed on their sockets are found first.
        let mut take =
            |is_it: &dyn Fn(&Attached) -> bool| old.iter().position(is_it).map(|at| old.remove(at));
        let stayed = wanted.iter().map(|(key, _, sockets)| {
            take(&|it| {
                key.is_declared
                    && it.key.is_declared
                    && it.key.graph == key.graph
                    && it.sockets == *sockets
            })
        });
        let stayed: Vec<_> = stayed.collect();
        let copies_only =
            |key: &PieceKey| roster.pieces.iter().any(|it| it.key == *key && it.copies_only);
        for ((key, graph, sockets), stayed) in wanted.into_iter().zip(stayed) {
            match stayed.or_else(|| take(&|it| it.key == key)) {
                Some(kept) => {
                    self.pieces.push(Attached {
                        copies_only: copies_only(&kept.key),
                        key,
                        sockets,
                        ..kept
                    });
                }
                None => {
                    let copies_only = copies_only(&key);
                    self.push(key, graph.spawn(), sockets);
                    self.pieces
                        .last_mut()
                        .into_iter()
                        .for_each(|new| new.copies_only = copies_only);
                }
            }
        }
        self.removed.clone_from(&roster.removed);
        Ok(())
    }

    /// `None` if the script no longer has it.
    fn graph_for(&self, base: &GraphDef, listed: &Listed) -> Result<Option<Graph>, Error> {
        let name = &listed.key.graph;
        if let Some(namesake) = self.pieces.iter().find(|it| it.instance.graph.name == *name) {
            return Ok(Some(namesake.instance.graph()));
        }
        if listed.is_foreign {
            return Err(Error::lookup(format!(
                "the piece `{}` is of another script; add it to the character first",
                name.escape_debug()
            )));
        }
        let is_in_script = base.program.graphs().any(|known| known.0 == name);
        is_in_script.then(|| base.sibling(name).map(Graph)).transpose()
    }

    /// The same pieces on a reloaded base, with those that were of the `old` one's program reloaded too.
    pub fn reloaded(
        &self,
        old: &GraphDef,
        base: &Instance,
        program: &Program,
        declaration: Option<Arc<Declaration>>,
    ) -> Result<Self, Error> {
        let mut next = Self { declaration, ..self.clone() };
        next.arrange(old, &self.roster(old))?;
        // Those that the edit has brought in are of the new program already.
        for Attached { piece, instance, .. } in &mut next.pieces {
            if piece.0 <= self.issued && instance.graph.program.lineage == old.program.lineage {
                instance.reload(program)?;
            }
        }
        next.fit(base).map(|()| next)
    }
}
