//! A character's parts and props, and how each is fitted to its base.

mod frame;
mod links;
mod roster;
pub mod socket;

use std::sync::Arc;

use glam::Mat4;

use self::frame::PiecePose;
use self::links::Links;
pub use self::roster::{Declaration, PieceKey, Roster};
pub use self::socket::Socket;
use super::PoseInput;
use crate::def::GraphDef;
use crate::pose::Both;
use crate::{Error, Graph, Instance, Piece};

/// For a prop, the names of the socket that it is at and of the one that it is held by. A part has none.
pub type Sockets = Option<(String, Option<String>)>;

/// Its methods are given the base apart, since an instance holds its attachments and an `Assembly` keeps them beside it.
#[derive(Clone)]
pub struct Attachments {
    pub base_pose: Both,
    /// The load of the base's graph that the pieces are fitted to.
    fitted_to: u32,
    /// Each comes after what it is attached to.
    pub pieces: Vec<Attached>,
    issued: u32,
    /// The `assembly` that it follows through edits, and those of its pieces that the host has taken off.
    pub declaration: Option<Arc<Declaration>>,
    removed: Vec<PieceKey>,
}

/// One part or prop.
#[derive(Clone)]
pub struct Attached {
    pub piece: Piece,
    pub key: PieceKey,
    /// Its graph's name, with `#2` or so if an earlier piece has that graph.
    pub name: String,
    pub instance: Instance,
    pub pose: PiecePose,
    pub copies_only: bool,
    pub sockets: Sockets,
    fit: Fit,
    /// From its own model space to the base's, at the last evaluate.
    pub place: Mat4,
    pub grip: Grip,
}

/// From a prop's model space to that of the socket that it is held by. Each is `None` until it has been evaluated.
#[derive(Clone, Copy, Default)]
pub struct Grip {
    /// As its rigs take it in this update, which is as the update before left it.
    pub in_use: Option<Mat4>,
    pub last: Option<Mat4>,
}

/// All that depends on a piece's graph and on the others'. A host can reload or replace any one of them, and then this
/// is worked out again.
#[derive(Clone, Default)]
struct Fit {
    /// The load of its own graph that this is for.
    graph: Option<u32>,
    /// From the base's inputs, and from its outputs.
    inputs: Links,
    outputs: Links,
    /// `None` if it no longer fits.
    tie: Option<Tie>,
}

#[derive(Clone)]
enum Tie {
    Part(PoseInput),
    /// What it is attached to, and by which sockets.
    Prop {
        on: Piece,
        at: Socket,
        by: Option<Socket>,
    },
}

/// How a graph follows a base that has some pieces already.
fn tie(
    base: &Instance,
    earlier: &[Attached],
    graph: &Graph,
    sockets: &Sockets,
) -> Result<Tie, Error> {
    let Some((at, by)) = sockets else {
        let none = || {
            Error::lookup(format!("`{}` has no `Pose` input, so it cannot be a part", graph.name()))
        };
        let (input, _) = graph.0.pose_inputs.first().ok_or_else(none)?;
        return graph.pose_input(input, &base.graph()).map(Tie::Part);
    };
    let others = earlier.iter().map(|it| (it.piece, &*it.instance.graph));
    let (on, at) = Socket::among(&base.graph, others, at)?;
    let own = |by| Socket::among(&graph.0, std::iter::empty(), by).map(|found| found.1);
    Ok(Tie::Prop { on, at, by: by.as_deref().map(own).transpose()? })
}

impl Attachments {
    pub fn new(base: &GraphDef) -> Self {
        Self {
            base_pose: Both::new(base),
            fitted_to: base.id,
            pieces: Vec::new(),
            issued: 0,
            declaration: None,
            removed: Vec::new(),
        }
    }

    pub fn get(&self, piece: Piece) -> Option<&Attached> {
        self.pieces.iter().find(|it| it.piece == piece)
    }

    pub fn get_mut(&mut self, piece: Piece) -> Option<&mut Attached> {
        self.pieces.iter_mut().find(|it| it.piece == piece)
    }

    /// Adds a part, or with the names of its sockets, a prop.
    pub fn add(
        &mut self,
        base: &Instance,
        graph: &Graph,
        sockets: Sockets,
    ) -> Result<Piece, Error> {
        self.keep_fitted(base);
        tie(base, &self.pieces, graph, &sockets)?;
        self.push(self.free_key(graph.name()), graph.spawn(), sockets);
        _ = self.fit(base);
        Ok(Piece(self.issued))
    }

    /// Adds a piece that is still to be fitted.
    fn push(&mut self, key: PieceKey, instance: Instance, sockets: Sockets) {
        self.issued += 1;
        self.pieces.push(Attached {
            piece: Piece(self.issued),
            key,
            name: String::new(),
            pose: PiecePose::new(&instance.graph),
            instance,
            copies_only: false,
            sockets,
            fit: Fit::default(),
            place: Mat4::IDENTITY,
            grip: Grip::default(),
        });
    }

    /// The key of a piece that the host adds.
    fn free_key(&self, graph: &str) -> PieceKey {
        let mut key = PieceKey { graph: graph.into(), is_declared: false, nth: 0 };
        while self.pieces.iter().any(|it| it.key == key) {
            key.nth += 1;
        }
        key
    }

    /// Takes off a part or a prop, and any props that are on it.
    pub fn remove(&mut self, base: &Instance, piece: Piece) {
        if self.get(piece).is_none() {
            return;
        }
        let mut gone = vec![piece];
        self.pieces.retain(|it| {
            let goes = it.piece == piece || it.holder().is_some_and(|on| gone.contains(&on.0));
            gone.extend(goes.then_some(it.piece));
            self.removed.extend((goes && it.key.is_declared).then(|| it.key.clone()));
            !goes
        });
        _ = self.fit(base);
    }

    /// Fits the pieces again if any graph has changed. One that no longer fits has a fault at each evaluate.
    #[inline]
    pub fn keep_fitted(&mut self, base: &Instance) {
        let is_fitted = |Attached { fit, instance, .. }: &Attached| {
            fit.graph == Some(instance.graph.id) && instance.attachments.is_none()
        };
        if self.fitted_to != base.graph.id || !self.pieces.iter().all(is_fitted) {
            _ = self.fit(base);
        }
    }

    /// Fits every piece that can be, and gives the error of the first that cannot.
    #[cold]
    fn fit(&mut self, base: &Instance) -> Result<(), Error> {
        if !self.base_pose.model.is_made_as(&base.graph) {
            self.base_pose = Both::new(&base.graph);
        }
        self.fitted_to = base.graph.id;
        let (mut outcome, mut index) = (Ok(()), 0);
        while index < self.pieces.len() {
            self.take_in_replacement(index);
            let (earlier, [own, ..]) = self.pieces.split_at_mut(index) else { break };
            let graph = own.instance.graph();
            let names = earlier.iter().map(|it| &it.instance.graph.name).chain([&base.graph.name]);
            own.name = match names.filter(|name| *name == graph.name()).count() {
                0 => graph.name().into(),
                count => format!("{}#{}", graph.name(), count + 1),
            };
            own.pose.refit(&graph.0);
            let tie = tie(base, earlier, &graph, &own.sockets);
            let [inputs, outputs] = [&base.graph.inputs, &base.graph.outputs]
                .map(|fields| Links::new(&base.graph, fields, &graph.0));
            own.fit =
                Fit { graph: Some(graph.0.id), inputs, outputs, tie: tie.as_ref().ok().cloned() };
            (outcome, index) = (outcome.and(tie.map(drop)), index + 1);
        }
        outcome
    }

    /// A host may have given a piece an instance of another graph, or one with pieces of its own. Those join the rest.
    fn take_in_replacement(&mut self, index: usize) {
        let own = &mut self.pieces[index];
        let (nested, graph) = (own.instance.attachments.take(), own.instance.graph());
        if own.key.graph != graph.name() {
            let key = self.free_key(graph.name());
            let old = std::mem::replace(&mut self.pieces[index].key, key);
            self.removed.extend(old.is_declared.then_some(old));
        }
        for Attached { instance, sockets, .. } in nested.into_iter().flat_map(|it| it.pieces) {
            self.push(self.free_key(&instance.graph.name), instance, sockets);
        }
    }

    /// Makes it as `other` is. Where both have the same pieces this allocates nothing, and leaves their faults alone.
    pub fn copy_from(&mut self, other: &Self) {
        let is_same = |(a, b): (&Attached, &Attached)| {
            (a.piece, a.fit.graph, a.instance.graph.id, &a.key, &a.sockets)
                == (b.piece, b.fit.graph, b.instance.graph.id, &b.key, &b.sockets)
                && a.instance.attachments.is_none()
                && b.instance.attachments.is_none()
        };
        if (self.fitted_to, self.pieces.len()) != (other.fitted_to, other.pieces.len())
            || self.removed != other.removed
            || !self.pieces.iter().zip(&other.pieces).all(is_same)
        {
            return *self = other.clone();
        }
        self.issued = other.issued;
        self.declaration.clone_from(&other.declaration);
        for (own, theirs) in self.pieces.iter_mut().zip(&other.pieces) {
            (own.copies_only, own.grip) = (theirs.copies_only, theirs.grip);
            own.instance.copy_state_from(&theirs.instance);
        }
    }
}

impl Attached {
    /// What a prop is attached to.
    pub fn holder(&self) -> Option<(Piece, Socket)> {
        let Some(Tie::Prop { on, at, .. }) = self.fit.tie else { return None };
        Some((on, at))
    }

    /// Whether the base writes to some word of its inputs.
    pub fn is_given(&self, offset: usize) -> bool {
        self.fit.inputs.writes(offset) || self.fit.outputs.writes(offset)
    }

    pub fn profile(&self) -> Option<&str> {
        let profiles =
            &self.instance.graph.skeleton.skin.as_ref().filter(|_| self.copies_only)?.profiles;
        profiles.iter().find(|it| it.when_copying).map(|it| &*it.name)
    }

    /// Where one of its sockets or bones was at the last evaluate, in the base's model space.
    pub fn socket(&self, name: &str) -> Option<Mat4> {
        Socket::locate(&self.instance.graph, name, &self.pose.model, self.place)
    }
}
