//! An instance as a whole character: the parts that it wears, the props that it carries, and its sockets.

use std::any::Any;

use glam::Mat4;
use posec_ir::layout::logic;
use posec_kernels::{Matrix, Row};

use super::attachments::{Attached, Attachments, Declaration, Socket, Sockets};
use crate::evaluate::Workspace;
use crate::pose::Fill;
use crate::{Error, Graph, Instance, ModelPose, Piece, Pose, Program};

/// Where a prop hangs, for a host with a scene graph.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct Mount {
    /// The piece that holds it.
    pub on: Piece,
    /// That piece's joint. Without one, it hangs from the origin of that piece's model space.
    pub joint: Option<usize>,
    /// From the prop's own model space to that joint's, at the last evaluate.
    pub offset: Matrix,
}

impl Program {
    /// A new character: an instance of the graph of some name, or the `assembly` of that name with all its pieces.
    ///
    /// # Errors
    /// If there is neither, or it is a `crowd`, whose members come from [`Graph::crowd`].
    pub fn spawn(&self, name: &str) -> Result<Instance, Error> {
        let name = self.def.short(name);
        if self.assemblies().len() == 0 || self.graph(name).is_ok() {
            let graph = self.graph(name)?;
            let refusal = || {
                Error::lookup(format!(
                    "`{name}` is a crowd: make it with `Graph::crowd`, and spawn its members from that"
                ))
            };
            return (!graph.is_crowd()).then(|| graph.spawn()).ok_or_else(refusal);
        }
        if self.assemblies().all(|known| known != name) {
            let known = self.assemblies().chain(self.graphs.iter().map(Graph::name));
            return Err(Error::unknown(&self.def.path, "graph or assembly", name, known));
        }
        self.assemble(name)
    }

    pub(crate) fn assemble(&self, name: &str) -> Result<Instance, Error> {
        let declaration = Declaration::of(self, name)?;
        let mut base = declaration.base.spawn();
        base.attachments = Some(Box::new(Attachments::declared(declaration, &base)?));
        Ok(base)
    }
}

impl Instance {
    /// The name that [`Program::spawn`] knows it by: its assembly's, or else its graph's.
    pub fn name(&self) -> &str {
        let declared = self.attachments.as_ref().and_then(|it| it.declaration.as_ref());
        declared.map_or(&self.graph.name, |it| &it.name)
    }

    /// Adds a part. Its first `Pose` input is given the base's pose. A part or a prop also gets the base's root and level
    /// of detail, and each input that is named and typed as one of the base's inputs or outputs.
    ///
    /// # Errors
    /// If it has no such input, or no joint in common with the base.
    pub fn wear(&mut self, part: &Graph) -> Result<Piece, Error> {
        self.add(part, None)
    }

    /// Adds a prop `at` a socket or a bone, of the first piece that has one of that name. It is held `by` one of its own,
    /// or else by its origin.
    ///
    /// # Errors
    /// If either is missing.
    pub fn attach(&mut self, prop: &Graph, at: &str, by: Option<&str>) -> Result<Piece, Error> {
        self.add(prop, Some((at.into(), by.map(Into::into))))
    }

    fn add(&mut self, graph: &Graph, sockets: Sockets) -> Result<Piece, Error> {
        let (old, new) = (self.attachments.take(), || Box::new(Attachments::new(&self.graph)));
        let (had_any, mut attachments) = (old.is_some(), old.unwrap_or_else(new));
        let added = attachments.add(self, graph, sockets);
        self.attachments = (had_any || added.is_ok()).then_some(attachments);
        added
    }

    /// Takes off a part or a prop, and any props that are on it.
    pub fn remove(&mut self, piece: Piece) {
        self.changing_pieces(|it| {
            it.with_attachments(|attachments, base| attachments.remove(base, piece))
        });
    }

    /// Makes a part only copy the base's pose, with its own joints at rest, or run its graph again. A prop stops updating.
    /// [`Piece::BASE`] stands for every part and prop.
    pub fn copy_only(&mut self, piece: Piece, copies_only: bool) {
        let picked =
            self.attached_mut().iter_mut().filter(|it| [it.piece, Piece::BASE].contains(&piece));
        picked.for_each(|it| it.copies_only = copies_only);
    }

    /// The [profile](crate::Skin::weights) to draw a piece with. While it only copies, that is its asset's `when_copying` one.
    pub fn profile(&self, piece: Piece) -> Option<&str> {
        self.attachment(piece)?.profile()
    }

    /// Each piece and its name: the base, then the rest as they were added. A piece has its graph's name, and a second
    /// piece of one graph is `name#2`.
    pub fn pieces(&self) -> impl Iterator<Item = (Piece, &str)> + Clone {
        let rest = self.attached().iter().map(|it| (it.piece, &*it.name));
        [(Piece::BASE, &*self.graph.name)].into_iter().chain(rest)
    }

    /// The piece of some name.
    ///
    /// # Errors
    /// If there is none.
    pub fn find_piece(&self, name: &str) -> Result<Piece, Error> {
        let unknown = || Error::unknown(self.name(), "piece", name, self.pieces().map(|it| it.1));
        self.pieces().find(|it| it.1 == name).map(|it| it.0).ok_or_else(unknown)
    }

    /// A piece's own instance, unless it has been removed. The base's is this one.
    pub fn piece(&self, piece: Piece) -> Option<&Instance> {
        self.attachment(piece).map(|it| &it.instance).or((piece == Piece::BASE).then_some(self))
    }

    /// As [`piece`](Self::piece), to set its own inputs. It can be reloaded, restored or replaced alone: the pieces are then
    /// fitted together again, and one that no longer fits keeps its last pose and has a fault. Any parts or props that it
    /// is given move to the base.
    pub fn piece_mut(&mut self, piece: Piece) -> Option<&mut Instance> {
        if piece == Piece::BASE {
            return Some(self);
        }
        Some(&mut self.attachments.as_mut()?.get_mut(piece)?.instance)
    }

    /// Whether the base sets one of a piece's inputs, or a part of one, in each update.
    pub fn is_shared(&self, piece: Piece, input: &str) -> bool {
        self.attachment(piece).is_some_and(|it| {
            let graph = &it.instance.graph;
            graph
                .port("input", &graph.inputs, input)
                .is_ok_and(|at| it.is_given(at.offset as usize))
        })
    }

    /// The joints of a part or a prop at the last evaluate, in the base's model space.
    pub fn piece_pose(&self, piece: Piece) -> Option<&ModelPose> {
        self.attachment(piece).map(|it| &it.pose.model)
    }

    /// Fills any kind of pose with a part's or a prop's at the last evaluate, in its own model space. A part's is the
    /// base's, and a prop's lies at its [`mount`](Self::mount). A pose of another skeleton is left alone, and is a fault.
    pub fn copy_piece_pose(&mut self, piece: Piece, pose: &mut impl Pose) {
        let found = self.attachments.as_mut().and_then(|it| it.get_mut(piece));
        let Some(Attached { instance, pose: own, .. }) = found else { return };
        if instance.can_fill(pose)
            && let Some(rows) = own.rows_of(&instance.graph)
        {
            pose.prepare(&instance.graph, instance.words[logic::TICK as usize]);
            posec_kernels::with_standard_floats(|| pose.fill(&instance.graph.resources, rows));
        }
    }

    /// Where a prop hangs. The base and a part have no mount.
    pub fn mount(&self, prop: Piece) -> Option<Mount> {
        let prop = self.attachment(prop)?;
        let (on, Socket { joint, offset }) = prop.holder()?;
        let offset = (offset * prop.last_grip()).to_cols_array_2d();
        Some(Mount { on, joint, offset })
    }

    /// Where a socket or a bone is in the base's model space, on the first piece that has one of that name. `pose` is the
    /// one that this instance was last evaluated into.
    pub fn socket(&self, name: &str, pose: &ModelPose) -> Option<Matrix> {
        let found = match Socket::find(&self.graph, name) {
            Some(_) => Socket::locate(&self.graph, name, pose, Mat4::IDENTITY),
            None => self.attached().iter().find_map(|it| it.socket(name)),
        };
        found.map(|it| it.to_cols_array_2d())
    }

    /// Where a socket or a bone of one part or prop was at the last evaluate, in the base's model space.
    pub fn piece_socket(&self, piece: Piece, name: &str) -> Option<Matrix> {
        self.attachment(piece)?.socket(name).map(|it| it.to_cols_array_2d())
    }

    /// The memory that it takes with its pieces and their poses, in bytes.
    pub fn memory_bytes(&self) -> usize {
        let own = self.graph().instance_bytes();
        let Some(attachments) = &self.attachments else { return own };
        let pose = &attachments.base_pose;
        let base = size_of::<Attachments>()
            + size_of_val(pose.model.matrices())
            + size_of_val(pose.local.transforms());
        let piece = |Attached { instance, pose, .. }: &Attached| {
            size_of::<Attached>() - size_of::<Instance>()
                + instance.memory_bytes()
                + size_of_val(pose.model.matrices())
                + pose.rows_of(&instance.graph).map_or(0, size_of_val)
        };
        own + base + attachments.pieces.iter().map(piece).sum::<usize>()
    }

    /// Its parts and props.
    #[inline]
    pub(crate) fn attached(&self) -> &[Attached] {
        self.attachments.as_ref().map_or(&[], |it| &it.pieces)
    }

    pub(crate) fn attached_mut(&mut self) -> &mut [Attached] {
        self.attachments.as_mut().map_or(&mut [], |it| &mut it.pieces)
    }

    fn attachment(&self, piece: Piece) -> Option<&Attached> {
        self.attachments.as_ref()?.get(piece)
    }

    /// Lends its attachments, if it has any, beside the base alone.
    #[inline(never)]
    pub(crate) fn with_attachments(&mut self, act: impl FnOnce(&mut Attachments, &mut Instance)) {
        if let Some(mut attachments) = self.attachments.take() {
            act(&mut attachments, self);
            self.attachments = Some(attachments);
        }
    }

    /// The step that comes before the base's update.
    #[inline]
    pub(crate) fn share_inputs(&mut self) {
        if self.attachments.is_some() {
            self.with_attachments(|attachments, base| attachments.share_inputs(base));
        }
    }

    /// Updates the base, and not its pieces.
    #[inline]
    pub(crate) fn update_base(&mut self, dt: f32, context: &dyn Any) {
        Workspace::with(self.graph.needs(), |workspace| self.run_update(workspace, dt, context));
    }

    /// The step that comes after it, in a host's workspace or else in the thread's, which must be free.
    #[inline]
    pub(crate) fn update_pieces(
        &mut self,
        workspace: Option<&mut Workspace>,
        dt: f32,
        context: &dyn Any,
    ) {
        if self.attachments.is_some() {
            self.with_attachments(|attachments, base| {
                attachments.update(base, workspace, dt, context)
            });
        }
    }

    /// The same for the step that comes after the base's evaluate.
    #[inline]
    pub(crate) fn evaluate_pieces(&mut self, workspace: Option<&mut Workspace>, context: &dyn Any) {
        if self.attachments.is_some() {
            self.with_attachments(|attachments, base| {
                attachments.evaluate(base, workspace, context)
            });
        }
    }

    /// Keeps the base's evaluated pose for its pieces.
    #[inline(never)]
    pub(super) fn keep_pose(&mut self, evaluated: &[Row]) {
        self.with_attachments(|attachments, base| {
            attachments.keep_fitted(base);
            attachments.base_pose.fill(&base.graph.resources, evaluated);
        });
    }
}
