//! One character: its state, and the two phases of its frame.

pub mod attachments;
mod gameplay;
mod montages;
mod physics;
mod pieces;
pub mod pose_input;
mod reload;
mod snapshot;
mod values;
mod windows;

use std::any::Any;
use std::fmt;
use std::sync::Arc;

use posec_ir::FunctionId;
use posec_ir::layout::{FIRST_TICK, cosmetic, logic, scratch};
use posec_kernels::{Row, Transform};

use self::attachments::Attachments;
pub use self::montages::Playback;
pub use self::pieces::Mount;
pub use self::pose_input::PoseInput;
use self::reload::Handover;
pub use self::snapshot::Snapshot;
pub use self::values::set_input;
use crate::def::{Form, GraphDef, TriggerQueue};
use crate::evaluate::{self, Workspace};
use crate::fault::{self, Faults, Misuse};
use crate::handle::{Among, Port};
use crate::host::{Callbacks, Parts, Tape};
use crate::logic::travel::stride;
use crate::logic::{EventLog, montage, settle, stand_at};
use crate::profile::{self, Task};
use crate::recipe::{Recipe, double, read_root, set_double, write_root};
use crate::{Data, Fault, Graph, Input, Output, Piece, Pose, Trigger};

/// The longest step, in seconds.
pub const LONGEST_STEP: f32 = 3600.0;

/// One character: a graph that is running, which is its base, and any parts and props. Updates, evaluates, events, faults,
/// reloads and saved state cover them all. Inputs, outputs, states and montages are the base's own. A clone goes on just as the original would.
///
/// Once a thread has spawned or run one instance of a graph, no method of a frame allocates on it. The exception is
/// an update that sends more events than 32, or has more than 8 windows open, and more than any before it.
#[derive(Clone)]
pub struct Instance {
    pub(crate) graph: Arc<GraphDef>,
    /// The logic block, the cosmetic block, and the table of faults.
    pub(crate) words: Box<[u32]>,
    /// The last update's. A graph that can send none has no log.
    pub(crate) events: Option<Box<EventLog>>,
    pub(crate) handover: Option<Arc<Handover>>,
    /// What externs answer in the next update, if that is being recorded or replayed.
    pub(crate) tape: Option<Box<Tape>>,
    /// Whether it has been reloaded into a program of another lineage. Poses made before that still serve it.
    pub(crate) has_changed_lineage: bool,
    /// Whether its next update is to go by the tunes that it has, as in a replay, and not by its program's.
    pub(crate) keeps_tunes: bool,
    pub(crate) attachments: Option<Box<Attachments>>,
}

impl Graph {
    /// A new character, with every input at its default. The first one [prepares](Self::prepare) the graph.
    pub fn spawn(&self) -> Instance {
        Instance::new(self.0.clone())
    }

    /// A workspace that has all the room that this graph needs. It still grows to serve any other.
    pub fn workspace(&self) -> Workspace {
        let mut workspace = Workspace::new();
        workspace.fitted_to(&self.0);
        workspace
    }

    /// The memory that each instance takes, in bytes.
    pub fn instance_bytes(&self) -> usize {
        size_of::<Instance>() + size_of::<u32>() * Instance::word_count(&self.0)
    }
}

impl Instance {
    pub(crate) fn word_count(graph: &GraphDef) -> usize {
        graph.logic_words + graph.cosmetic_words + fault::WORDS
    }

    pub(crate) fn new(graph: Arc<GraphDef>) -> Self {
        let words = vec![0; Self::word_count(&graph)].into();
        let events = EventLog::for_graph(&graph);
        let mut instance = Self {
            graph,
            words,
            events,
            handover: None,
            tape: None,
            has_changed_lineage: false,
            keeps_tunes: false,
            attachments: None,
        };
        write_root(&mut instance.words, Transform::IDENTITY);
        instance.take_tunes();
        let mut parts = instance.parts();
        parts.logic[logic::TICK as usize] = FIRST_TICK;
        parts.cosmetic[cosmetic::TICK as usize] = FIRST_TICK;
        parts.cosmetic[cosmetic::UPDATE as usize] = FIRST_TICK;
        let start = parts.host.graph.code.start;
        Workspace::with(parts.host.graph.needs(), |workspace| {
            let workspace = workspace.fitted_to(parts.host.graph);
            run_logic(&mut parts, start, workspace, 0.0);
        });
        if instance.graph.code.ready().fallback.is_some() {
            instance.misuse(Misuse::Fallback, 0);
        }
        instance
    }

    #[inline]
    pub(crate) fn take_tunes(&mut self) {
        let program = &self.graph.program;
        if !program.tunes.is_empty() && !std::mem::take(&mut self.keeps_tunes) {
            for (tune, at) in program.tune_words().enumerate() {
                let word = program.tuning.word(tune);
                if word != self.words[at] {
                    posec_kernels::with_standard_floats(|| {
                        montage::retune(&self.graph, &mut self.words, tune, word)
                    });
                }
            }
        }
    }

    #[inline]
    pub(crate) fn parts(&mut self) -> Parts<'_> {
        self.parts_with(&())
    }

    #[inline(always)]
    pub(crate) fn parts_with<'a>(&'a mut self, context: &'a dyn Any) -> Parts<'a> {
        self.split(context, false)
    }

    /// For an update, which is all that a tape serves.
    #[inline(always)]
    fn update_parts<'a>(&'a mut self, context: &'a dyn Any) -> Parts<'a> {
        if self.tape.is_some() {
            Tape::start(&mut self.tape);
        }
        self.split(context, true)
    }

    #[inline(always)]
    fn split<'a>(&'a mut self, context: &'a dyn Any, uses_tape: bool) -> Parts<'a> {
        let tape = self.tape.as_deref_mut().filter(|_| uses_tape);
        let (logic, rest) = self.words.split_at_mut(self.graph.logic_words);
        let (cosmetic, faults) = rest.split_at_mut(self.graph.cosmetic_words);
        let events = self.events.as_deref_mut();
        let host = Callbacks { graph: &self.graph, faults: Faults(faults), context, tape, events };
        Parts { logic, cosmetic, host, is_repeat: false }
    }

    #[cold]
    pub(crate) fn misuse(&mut self, misuse: Misuse, site: u32) {
        self.parts().host.faults.misuse(misuse, site);
    }

    /// Sets an input until it is set again. NaN, infinity, or another graph's handle changes nothing,
    /// and is a fault.
    #[inline]
    pub fn set<T: Data>(&mut self, input: Input<T>, value: T) {
        if let Some(Port { offset, schema, .. }) =
            self.accept(input.0.port(&self.graph, Among::Inputs), &value)
        {
            value
                .write(Form { graph: &self.graph, id: schema }, &mut self.words[offset as usize..]);
        }
    }

    /// Makes a trigger true for the next update. Its payload stays until it is fired again. If a trigger with a payload
    /// has been fired already, this firing waits its turn, so that each is seen in an update of its own.
    pub fn fire<T: Data>(&mut self, trigger: Trigger<T>, payload: T) {
        let Some(port) = self.accept(trigger.0.port(&self.graph, Among::Triggers), &payload) else {
            return;
        };
        let queue = self.graph.trigger_at(port.offset as usize);
        if let Some(at) = queue.and_then(|queue| self.fire_queue(queue, port.index)) {
            payload.write(Form { graph: &self.graph, id: port.schema }, &mut self.words[at..]);
        }
    }

    /// Fires the trigger that is some input, and gives where its payload is to be written.
    pub(crate) fn fire_queue(&mut self, queue: TriggerQueue, input: u32) -> Option<usize> {
        let place = queue.fire(&mut self.words);
        if place.is_none() {
            self.misuse(Misuse::Firings, input);
        }
        place
    }

    /// The port, if there is one and the value can be written to it. Otherwise there is a fault.
    #[inline]
    fn accept<T: Data>(&mut self, port: Option<Port>, value: &T) -> Option<Port> {
        let Some(port) = port else {
            self.misuse(Misuse::ForeignHandle, 0);
            return None;
        };
        if !value.is_sound(Form { graph: &self.graph, id: port.schema }) {
            self.misuse(Misuse::Input, port.index);
            return None;
        }
        Some(port)
    }

    /// The graph that it runs.
    pub fn graph(&self) -> Graph {
        Graph(self.graph.clone())
    }

    /// The value that an output was last given: at first, zero or the identity. It is `None` for
    /// another graph's output.
    #[inline]
    pub fn get<T: Data>(&self, output: Output<T>) -> Option<T> {
        let Port { offset, schema, .. } = output.0.port(&self.graph, Among::Outputs)?;
        Some(T::read(Form { graph: &self.graph, id: schema }, &self.words[offset as usize..]))
    }

    /// Where the character stands in the world. Until it is set, it follows the root motion.
    pub fn root(&self) -> Transform {
        read_root(&self.words)
    }

    /// Takes over the character's root, which scripts read as `root` and through `world[bone]`. Root motion then no
    /// longer moves it, until it is [placed](Self::place).
    /// One that is not finite, or has a rotation or a scale of zero, changes nothing and is a fault.
    pub fn set_root(&mut self, root: Transform) {
        posec_kernels::with_standard_floats(|| self.take_root(root));
    }

    fn take_root(&mut self, root: Transform) {
        let Transform { position, rotation, scale } = root;
        let length = rotation.iter().map(|x| x * x).sum::<f32>().sqrt();
        if !(length.is_normal()
            && scale.iter().all(|x| x.is_normal())
            && position.iter().all(|x| x.is_finite()))
        {
            return self.misuse(Misuse::Root, 0);
        }
        write_root(&mut self.words, Transform { rotation: rotation.map(|x| x / length), ..root });
        self.words[logic::ROOT_SET as usize] = 1;
    }

    /// Stands the character at a position, turned about Y by `yaw` radians, as at a spawn point or after a teleport. Root
    /// motion moves it on from there. NaN or infinity changes nothing, and is a fault.
    pub fn place(&mut self, position: [f32; 3], yaw: f32) {
        let [x, y, z] = position;
        if ![x, y, z, yaw].iter().all(|part| part.is_finite()) {
            return self.misuse(Misuse::Root, 0);
        }
        posec_kernels::with_standard_floats(|| stand_at(&mut self.words, stride([x, y, z, yaw])));
        self.words[logic::ROOT_SET as usize] = 0;
    }

    /// The sum of its steps, in seconds.
    pub fn time(&self) -> f64 {
        double(&self.words, logic::TIME)
    }

    /// Its level of detail: zero until it is set, and greater for less detail.
    pub fn lod(&self) -> u8 {
        self.words[logic::LOD as usize] as u8
    }

    /// Scripts read the level as `lod`, and from the next evaluate the joints that its skeleton drops at that level stay at rest.
    pub fn set_lod(&mut self, lod: u8) {
        self.words[logic::LOD as usize] = lod.into();
    }

    /// Runs the graph's logic over a step of `dt` seconds. It touches no joint, and gives the same
    /// bits on every machine. A step that is negative, NaN or over an hour is zero, and a fault.
    #[inline]
    pub fn update(&mut self, dt: f32) {
        self.update_with(dt, &());
    }

    /// As [`update`](Self::update), with a context for the externs of
    /// `Engine::define_with`.
    pub fn update_with(&mut self, dt: f32, context: &dyn Any) {
        self.share_inputs();
        self.update_base(dt, context);
        self.update_pieces(None, dt, context);
    }

    /// As [`update_with`](Self::update_with), in the host's own working memory. It touches no thread-local storage.
    pub fn update_in(&mut self, workspace: &mut Workspace, dt: f32, context: &dyn Any) {
        let workspace = workspace.fitted_to(&self.graph);
        self.share_inputs();
        posec_kernels::with_standard_floats(|| self.run_update(workspace, dt, context));
        self.update_pieces(Some(workspace), dt, context);
    }

    #[inline(always)]
    pub(crate) fn run_update(&mut self, workspace: &mut Workspace, dt: f32, context: &dyn Any) {
        let scratch = &mut workspace.scratch[..scratch::HEADER as usize];
        self.take_tunes();
        let mut parts = self.update_parts(context);
        let graph = parts.host.graph;
        let dt = if (0.0..=LONGEST_STEP).contains(&dt) {
            dt
        } else {
            parts.host.faults.misuse(Misuse::Step, 0);
            0.0
        };
        let now = double(parts.logic, logic::TIME) + f64::from(dt);
        start_frame(parts.logic, logic::TICK, logic::TIME, now);
        scratch[scratch::STEP as usize] = dt.to_bits();
        if graph.logic.weighs {
            scratch[scratch::SEEN as usize..=scratch::REENTRIES as usize].fill(0);
        }
        if let Some(log) = &mut parts.host.events {
            log.clear();
            if !graph.program.montages.is_empty() {
                profile::task(&graph.resources, Task::Montages);
                montage::advance(graph, parts.logic, dt, log);
            }
        }
        profile::task(&graph.resources, Task::Other);
        run_logic(&mut parts, graph.code.update, workspace, dt);
        profile::task(&graph.resources, Task::Weighing);
        // A crowd settles each of its poses once, for all the members that follow it.
        if graph.logic.settles && graph.crowd.is_none() || parts.logic[logic::JUMPED as usize] != 0
        {
            settle(&mut parts.host.effects(), &mut workspace.lists, parts.logic, dt);
        }
        if let Some(log) = &mut parts.host.events {
            montage::finish(graph, parts.logic, log);
            log.sort();
        }
        graph.logic.triggers.iter().for_each(|trigger| trigger.next(parts.logic));
        if let Some(log) = self.events.as_mut().filter(|_| self.graph.crowd.is_none()) {
            log.windows.compare(&self.graph);
        }
    }

    /// Works out the joints of the last update, or before any, the rest pose. It can be skipped, and never
    /// changes the logic. Only the first after an update moves rigs and inertial fades on, so repeating it changes no later
    /// pose. A pose of another skeleton is left alone, and is a fault. Parts and props
    /// keep [their own poses](Self::piece_pose).
    #[inline]
    pub fn evaluate(&mut self, pose: &mut impl Pose) {
        self.evaluate_with(pose, &());
    }

    /// As [`evaluate`](Self::evaluate), with a context for the externs that its rigs call.
    pub fn evaluate_with(&mut self, pose: &mut impl Pose, context: &dyn Any) {
        if !self.can_fill(pose) {
            return;
        }
        // With no state and no externs, the mode can change only the last digits of one pose.
        let any_mode = self.graph.cosmetic_words == cosmetic::HEADER as usize
            && self.graph.externs.iter().all(|it| it.function.is_none());
        Workspace::with_floats(self.graph.needs(), any_mode, |workspace| {
            self.run_evaluate(workspace, pose, context);
        });
        self.evaluate_pieces(None, context);
    }

    /// As [`evaluate_with`](Self::evaluate_with), in the host's own working memory. It touches no thread-local storage.
    pub fn evaluate_in(
        &mut self,
        workspace: &mut Workspace,
        pose: &mut impl Pose,
        context: &dyn Any,
    ) {
        if self.can_fill(pose) {
            let workspace = workspace.fitted_to(&self.graph);
            posec_kernels::with_standard_floats(|| self.run_evaluate(workspace, pose, context));
            self.evaluate_pieces(Some(workspace), context);
        }
    }

    /// Whether it can be evaluated into a pose. If not, there is a fault.
    #[inline(always)]
    fn can_fill(&mut self, pose: &impl Pose) -> bool {
        let fits = pose.fits(&self.graph)
            || self.has_changed_lineage && pose.joints() == self.graph.skeleton.joints;
        if self.graph.server || !fits {
            self.misuse(if self.graph.server { Misuse::Server } else { Misuse::ForeignPose }, 0);
            return false;
        }
        // In a crowd, a character's matrices have left the cache since its last frame.
        posec_kernels::prefetch(pose.rows());
        true
    }

    #[inline(always)]
    fn run_evaluate(&mut self, workspace: &mut Workspace, pose: &mut impl Pose, context: &dyn Any) {
        let start = self.start_evaluate(context, workspace, 0, |_| false);
        let evaluated = self.finish_evaluate(&mut workspace.poses[start..], context);
        profile::task(&self.graph.resources, Task::Output);
        pose.prepare(&self.graph, self.words[logic::TICK as usize]);
        pose.fill(&self.graph.resources, evaluated);
    }

    /// Whether the last update has been evaluated.
    #[inline(always)]
    pub(crate) fn is_evaluated(&self) -> bool {
        self.words[self.graph.logic_words + cosmetic::UPDATE as usize]
            == self.words[logic::TICK as usize]
    }

    /// Starts an evaluate, and does all that [`evaluate::recipe`] does.
    #[inline(always)]
    pub(crate) fn start_evaluate(
        &mut self,
        context: &dyn Any,
        workspace: &mut Workspace,
        first: usize,
        spared: impl Fn(usize) -> bool,
    ) -> usize {
        let mut parts = self.evaluate_parts(context, workspace);
        let last = Recipe(parts.logic).result();
        evaluate::recipe(&mut parts, workspace, first, last, spared)
    }

    /// Starts a frame of the cosmetic block, unless the last update has been evaluated.
    #[inline(always)]
    fn evaluate_parts<'a>(
        &'a mut self,
        context: &'a dyn Any,
        workspace: &mut Workspace,
    ) -> Parts<'a> {
        let parts = Parts { is_repeat: self.is_evaluated(), ..self.parts_with(context) };
        if !parts.is_repeat {
            let now = double(parts.logic, logic::TIME);
            let dt = ((now - double(parts.cosmetic, cosmetic::TIME)) as f32).min(LONGEST_STEP);
            start_frame(parts.cosmetic, cosmetic::TICK, cosmetic::TIME, now);
            parts.cosmetic[cosmetic::UPDATE as usize] = parts.logic[logic::TICK as usize];
            parts.cosmetic[cosmetic::DT as usize] = dt.to_bits();
        }
        workspace.scratch[scratch::DT as usize] = parts.cosmetic[cosmetic::DT as usize];
        parts
    }

    /// Gives the finished pose, which `rows` start with.
    #[inline]
    pub(crate) fn finish_evaluate<'a>(
        &mut self,
        rows: &'a mut [Row],
        context: &dyn Any,
    ) -> &'a [Row] {
        let evaluated = &mut rows[..self.graph.resources.stride];
        if self.handover.is_some() {
            self.apply_handover(evaluated, context);
        }
        if self.attachments.is_some() {
            self.keep_pose(evaluated);
        }
        evaluated
    }

    /// The faults since they were last cleared: one record for each place, with a count.
    pub fn faults(&self) -> impl ExactSizeIterator<Item = Fault<'_>> {
        let pieces = self.attached().iter().flat_map(|it| it.instance.own_faults(it.piece));
        let counts = self.attached().iter().map(|it| it.instance.own_faults(it.piece).len());
        let own = self.own_faults(Piece::BASE);
        Counted { left: own.len() + counts.sum::<usize>(), items: own.chain(pieces) }
    }

    fn own_faults(&self, piece: Piece) -> impl ExactSizeIterator<Item = Fault<'_>> {
        Faults(&self.words[self.words.len() - fault::WORDS..]).iter(&self.graph, piece)
    }

    /// Forgets the faults so far.
    pub fn clear_faults(&mut self) {
        self.parts().host.faults.clear();
        self.attached_mut().iter_mut().for_each(|it| it.instance.clear_faults());
    }
}

/// An iterator whose length is known, though its type cannot tell.
struct Counted<I> {
    items: I,
    left: usize,
}

impl<I: Iterator> Iterator for Counted<I> {
    type Item = I::Item;

    fn next(&mut self) -> Option<I::Item> {
        self.left = self.left.saturating_sub(1);
        self.items.next()
    }

    fn size_hint(&self) -> (usize, Option<usize>) {
        (self.left, Some(self.left))
    }
}

impl<I: Iterator> ExactSizeIterator for Counted<I> {}

impl fmt::Debug for Instance {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        f.debug_struct("Instance").field("graph", &self.graph.name).finish_non_exhaustive()
    }
}

#[inline(always)]
fn run_logic(parts: &mut Parts, function: FunctionId, workspace: &mut Workspace, dt: f32) {
    workspace.scratch[scratch::DT as usize] = dt.to_bits();
    parts.run_logic(function, &mut workspace.scratch, &mut workspace.lists);
}

#[inline]
fn start_frame(block: &mut [u32], tick: u32, time: u32, now: f64) {
    block[tick as usize] = block[tick as usize].wrapping_add(1);
    set_double(block, time, now);
}
