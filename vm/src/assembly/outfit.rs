//! The parts and props of an assembly, and how they follow its base.

use std::any::Any;
use std::ops::Range;

use glam::Mat4;
use posec_assets::decompose;
use posec_compiler::layout::{cosmetic, logic};

use super::Piece;
use super::given::{PoseInput, matrix};
use crate::code::Code;
use crate::instance::write_root;
use crate::pose::{Both, Fill};
use crate::schema::{Field, Kind, SchemaId};
use crate::workspace::Workspace;
use crate::{Error, Graph, Instance, ModelPose};

#[derive(Clone)]
pub struct Outfit {
    pub(super) base: Both,
    /// Each comes after what it is attached to.
    pub(super) members: Vec<Member>,
    issued: u32,
}

#[derive(Clone)]
pub struct Member {
    pub piece: Piece,
    pub instance: Instance,
    pub pose: ModelPose,
    pub copies_only: bool,
    tie: Tie,
    /// The words of the base's inputs, and of its outputs, that go to an input of its own; and where that starts.
    shared: [Vec<(Range<usize>, usize)>; 2],
    /// From its own model space to the base's, at the last evaluate.
    pub place: Mat4,
}

#[derive(Clone)]
enum Tie {
    Part(PoseInput),
    /// What it is attached to and by which sockets; and those as a joint and an offset.
    Prop {
        on: Piece,
        names: (String, Option<String>),
        at: Socket,
        by: Option<Socket>,
    },
}

type Socket = (Option<usize>, Mat4);

/// A socket, or else a bone.
pub fn socket(code: &Code, name: &str) -> Option<Socket> {
    let bone = || code.bones.iter().find(|bone| bone.0 == name).map(|bone| bone.1 as usize);
    let joint = || bone().or_else(|| code.body.names.iter().position(|known| known == name));
    let declared = code.sockets.iter().find(|socket| socket.0 == name);
    declared.map(|it| (it.1, matrix(it.2))).or_else(|| Some((Some(joint()?), Mat4::IDENTITY)))
}

/// `place` is where the pose's model space lies.
pub fn socket_in(pose: &ModelPose, place: Mat4, (joint, offset): Socket) -> Mat4 {
    joint.map_or(place, |joint| Mat4::from_cols_array_2d(&pose.matrices()[joint])) * offset
}

fn no_socket<'a>(owner: &str, name: &str, among: impl Iterator<Item = &'a Code> + Clone) -> Error {
    Error::unknown(
        owner,
        "socket",
        name,
        among.flat_map(|code| &code.sockets).map(|socket| socket.0.as_str()),
    )
}

/// Whether a value means the same to two graphs: clips and masks are each skeleton's own.
fn is_portable(code: &Code, id: SchemaId, is_one_program: bool) -> bool {
    let schema = &code.schemas[id];
    match schema.kind {
        Kind::Clip | Kind::Mask | Kind::Database => false,
        Kind::Enum(..) | Kind::Montage | Kind::Section => is_one_program,
        Kind::Array(element, _) => is_portable(code, element, is_one_program),
        _ => schema.fields().iter().all(|field| is_portable(code, field.schema, is_one_program)),
    }
}

impl Outfit {
    pub fn new(base: &Instance) -> Self {
        Self { base: Both::new(&base.code), members: Vec::new(), issued: 0 }
    }

    pub(super) fn member(&self, piece: Piece) -> Option<&Member> {
        self.members.iter().find(|member| member.piece == piece)
    }

    pub fn wear(&mut self, base: &Instance, part: &Graph) -> Result<Piece, Error> {
        let Some((input, _)) = part.0.poses.first() else {
            return Err(Error::lookup(format!(
                "`{}` has no `Pose` input, so it cannot be a part",
                part.name()
            )));
        };
        Ok(self.add(base, part, Tie::Part(part.pose_input(input, &base.graph())?)))
    }

    pub fn attach(
        &mut self,
        base: &Instance,
        prop: &Graph,
        at: &str,
        by: Option<&str>,
    ) -> Result<Piece, Error> {
        let others = self.members.iter().map(|member| (member.piece, &*member.instance.code));
        let holders = [(Piece::BASE, &*base.code)].into_iter().chain(others);
        let found = holders.clone().find_map(|(piece, code)| Some((piece, socket(code, at)?)));
        let (on, place) =
            found.ok_or_else(|| no_socket(&base.code.name, at, holders.map(|it| it.1)))?;
        let own = |by| {
            socket(&prop.0, by).ok_or_else(|| no_socket(prop.name(), by, [&*prop.0].into_iter()))
        };
        let names = (at.into(), by.map(Into::into));
        Ok(self.add(base, prop, Tie::Prop { on, names, at: place, by: by.map(own).transpose()? }))
    }

    fn add(&mut self, base: &Instance, graph: &Graph, tie: Tie) -> Piece {
        let (theirs, own) = (&base.code, &graph.0);
        let is_one_program = std::sync::Arc::ptr_eq(&theirs.program, &own.program);
        let shared = [&theirs.inputs, &theirs.outputs].map(|fields| {
            let link = |field: &Field| {
                let schema = &theirs.schemas[field.schema];
                let is_alike = |it: &&Field| {
                    it.name == field.name && own.schemas[it.schema].signature == schema.signature
                };
                let input = own
                    .inputs
                    .iter()
                    .find(is_alike)
                    .filter(|_| is_portable(theirs, field.schema, is_one_program))?;
                Some((
                    field.offset as usize..(field.offset + schema.words) as usize,
                    input.offset as usize,
                ))
            };
            fields.iter().filter_map(link).collect()
        });
        self.issued += 1;
        let (piece, instance, pose) = (Piece(self.issued), graph.spawn(), graph.model_pose());
        self.members.push(Member {
            piece,
            instance,
            pose,
            copies_only: false,
            tie,
            shared,
            place: Mat4::IDENTITY,
        });
        piece
    }

    pub(super) fn remove(&mut self, piece: Piece) {
        let mut gone = vec![piece];
        self.members.retain(|member| {
            let goes = member.piece == piece
                || matches!(member.tie, Tie::Prop { on, .. } if gone.contains(&on));
            gone.extend(goes.then_some(member.piece));
            !goes
        });
    }

    /// The same pieces on a reloaded base, with those that were of the `old` one's program reloaded too.
    pub(super) fn reloaded(
        &self,
        old: &Instance,
        base: &Instance,
        program: &crate::Program,
    ) -> Result<Self, Error> {
        let mut next = Self::new(base);
        for member in &self.members {
            let mut instance = member.instance.clone();
            if instance.code.program.lineage == old.code.program.lineage {
                instance.reload(program)?;
            }
            next.issued = member.piece.0 - 1;
            match &member.tie {
                Tie::Part(_) => next.wear(base, &instance.graph())?,
                Tie::Prop { names, .. } => {
                    next.attach(base, &instance.graph(), &names.0, names.1.as_deref())?
                }
            };
            if let Some(added) = next.members.last_mut() {
                (added.instance, added.copies_only) = (instance, member.copies_only);
            }
        }
        Ok(Self { issued: self.issued, ..next })
    }

    /// Runs `step`, which updates the base by `dt`, and then updates the rest.
    pub fn update(
        &mut self,
        base: &mut Instance,
        dt: f32,
        context: &dyn Any,
        step: impl FnOnce(&mut Instance),
    ) {
        // The base's update clears its triggers, so its inputs are taken first.
        self.members.iter_mut().for_each(|member| member.take(base, 0));
        step(base);
        for member in self.members.iter_mut().filter(|member| !member.copies_only) {
            member.take(base, 1);
            member.instance.set_root(base.root());
            member.instance.set_lod(base.lod());
            member.instance.update_with(dt, context);
        }
    }

    pub fn evaluate(&mut self, base: &mut Instance, context: &dyn Any) {
        base.evaluate_with(&mut self.base, context);
        for index in 0..self.members.len() {
            let (earlier, [member, ..]) = self.members.split_at_mut(index) else { break };
            let Member { instance, pose, tie, place, .. } = member;
            match tie {
                Tie::Part(input) if member.copies_only && !instance.code.server => {
                    let code = &*instance.code;
                    Workspace::with(code.needs, |workspace| {
                        input.copy(code, &self.base.local, &mut workspace.poses);
                        pose.fill(&code.kitchen, &workspace.poses);
                    });
                    // Its rigs start afresh when they next run.
                    let tick = &mut instance.words[code.logic_words + cosmetic::TICK as usize];
                    *tick = tick.wrapping_add(1);
                }
                Tie::Part(input) => {
                    instance.set_pose(input, &self.base.local);
                    instance.evaluate_with(pose, context);
                }
                Tie::Prop { on, at, by, .. } => {
                    let holder = earlier.iter().find(|it| it.piece == *on);
                    let (held, within) = holder
                        .map_or((&self.base.model, Mat4::IDENTITY), |it| (&it.pose, it.place));
                    let (socket, root) = (socket_in(held, within, *at), instance.root());
                    // Its rigs feel it move, and its logic must not. How it is held is as it was last evaluated.
                    let grip = |pose: &ModelPose, place: Mat4| {
                        by.map_or(place, |by| socket_in(pose, place, by)).inverse() * place
                    };
                    let world = matrix(base.root()) * socket * grip(pose, *place);
                    let is_set = instance.words[logic::ROOT_SET as usize];
                    if world.is_finite() && world.determinant().is_normal() {
                        instance.set_root(decompose(&world.to_cols_array_2d()));
                    }
                    instance.evaluate_with(pose, context);
                    write_root(&mut instance.words, root);
                    instance.words[logic::ROOT_SET as usize] = is_set;
                    *place = Some(socket * grip(pose, Mat4::IDENTITY))
                        .filter(Mat4::is_finite)
                        .unwrap_or(socket);
                    pose.move_by(*place);
                }
            }
        }
    }

    /// For a tool: every part copies, and every prop stops.
    pub fn copy_only(&mut self, copies_only: bool) {
        self.members.iter_mut().for_each(|member| member.copies_only = copies_only);
    }

    /// The weight profile that each piece is to be drawn with, the base's first.
    pub fn profiles(&self) -> impl Iterator<Item = Option<&str>> {
        [None].into_iter().chain(self.members.iter().map(Member::profile))
    }

    /// The graph and the pose of each piece, the base's first.
    pub fn poses<'a>(
        &'a self,
        base: &'a Instance,
    ) -> impl Iterator<Item = (&'a Instance, &'a ModelPose)> {
        [(base, &self.base.model)]
            .into_iter()
            .chain(self.members.iter().map(|it| (&it.instance, &it.pose)))
    }
}

impl Member {
    pub fn profile(&self) -> Option<&str> {
        let profiles = &self.instance.code.skin().filter(|_| self.copies_only)?.profiles;
        profiles.iter().find(|it| it.when_copying).map(|it| &*it.name.text)
    }

    fn take(&mut self, base: &Instance, which: usize) {
        for (from, to) in &self.shared[which] {
            self.instance.words[*to..][..from.len()].copy_from_slice(&base.words[from.clone()]);
        }
    }
}
