//! A graph's entry points: the function that starts an instance, and the one that updates it.

use posec_lang::ast::{Demand, LOD};
use posec_lang::check::codes as checks;
use posec_lang::hir::{FunctionId, Graph, MemberKind, Promise, Skeleton, bare_name};
use posec_lang::{Diagnostic, Span, Type, deeper};

use super::flow::{Phase, Unit};
use super::inertia::first_last_rig;
use super::mapping::sized;
use super::recipe::{WHOLE, pose};
use super::state::Region;
use super::value::{Fix, Place, Shape, Value};
use super::variables::Slot;
use super::{Compiled, Halt, Input, Port, Specialiser, Step, codes};
use crate::ir::limits::POSE_BYTES;
use crate::ir::{Address, Space, Val};
use crate::layout::{self, PoseLayout, record};

const NO_POSE: PoseLayout = PoseLayout { joints: Vec::new(), curves: 0, words: 0, inertia: 0 };

/// What to compile.
#[derive(Clone, Copy)]
pub enum Subject<'a> {
    Graph(&'a Graph),
    /// A function, as a graph whose inputs are its first few parameters and whose output is `result`.
    Call {
        function: FunctionId,
        arguments: usize,
        skeleton: usize,
    },
}

impl Subject<'_> {
    /// Its function, and the index of its skeleton.
    pub fn parts(self) -> (FunctionId, usize) {
        match self {
            Self::Graph(graph) => (graph.function, graph.skeleton),
            Self::Call { function, skeleton, .. } => (function, skeleton),
        }
    }
}

/// `layout` says how a pose lies, with scale or without.
pub fn specialise(
    input: Input,
    subject: Subject,
    layout: &dyn Fn(bool) -> PoseLayout,
) -> Result<Compiled, Box<Diagnostic>> {
    let skeleton = &input.program.skeletons[subject.parts().1];
    let attempt = |scaled| {
        let mut specialiser = Specialiser::new(input, skeleton, layout(scaled), scaled);
        let done = deeper(|| match subject {
            Subject::Graph(graph) => specialiser.graph(graph),
            Subject::Call { function, arguments, .. } => {
                specialiser.call_alone(function, arguments)
            }
        });
        done.map(|()| specialiser.out)
    };
    let compiled = match attempt(input.catalog.asset(skeleton.asset).scaled) {
        Err(Halt::NeedsScale) => attempt(true),
        first => first,
    };
    compiled.map_err(into_diagnostic)
}

/// Finds the mistakes in a skeleton's members, whether or not a graph uses them.
pub fn check_skeleton(input: Input, skeleton: &Skeleton) -> Vec<Diagnostic> {
    let mut specialiser = Specialiser::new(input, skeleton, NO_POSE, true);
    let mut members: Vec<_> = skeleton.members.values().copied().collect();
    members.sort_by_key(|member| member.0);
    let mut found = Vec::new();
    for member in members {
        if let Err(halt) = specialiser.constant(member, input.program.function(member).span) {
            let diagnostic = into_diagnostic(halt);
            // A cycle or a limit would be found again from each member that leads to it.
            let is_last = [checks::RECURSION, checks::TOO_DEEP, checks::TOO_MUCH_CODE]
                .contains(&diagnostic.code);
            found.push(*diagnostic);
            if is_last {
                break;
            }
            specialiser.constants.retain(|_, value| value.is_some());
        }
    }
    found
}

/// The joints of each `bone` and `chain` of a skeleton that [`check_skeleton`] has passed.
pub fn joints_of<'a>(
    input: Input<'a>,
    skeleton: &'a Skeleton,
) -> Vec<(MemberKind, &'a str, FunctionId, Vec<u32>)> {
    let mut specialiser = Specialiser::new(input, skeleton, NO_POSE, true);
    let mut found = Vec::new();
    for ((kind, name), &member) in &skeleton.members {
        let joints = match (kind, specialiser.constant(member, input.program.function(member).span))
        {
            (MemberKind::Bone, Ok(bone)) => Vec::from_iter(bone.bone()),
            (MemberKind::Chain, Ok(chain)) => {
                chain.parts().iter().filter_map(Value::bone).collect()
            }
            _ => continue,
        };
        found.push((*kind, name.as_str(), member, joints));
    }
    found.sort_by_key(|member| member.2.0);
    found
}

fn into_diagnostic(halt: Halt) -> Box<Diagnostic> {
    match halt {
        Halt::Error(diagnostic) | Halt::Unknown(diagnostic) => diagnostic,
        Halt::Left | Halt::NeedsScale => {
            unreachable!("a function catches its returns, and scale is asked for once")
        }
    }
}

impl<'a> Specialiser<'a> {
    fn new(input: Input<'a>, skeleton: &'a Skeleton, pose: PoseLayout, scaled: bool) -> Self {
        let Input { program, sources, catalog, observes, profiles } = input;
        let asset = catalog.asset(skeleton.asset);
        let mut subtree_ends: Vec<u32> = (1..=asset.joints.len() as u32).collect();
        for (index, joint) in asset.joints[..asset.real_joints].iter().enumerate().rev() {
            if let Some(parent) = joint.parent {
                subtree_ends[parent as usize] =
                    subtree_ends[parent as usize].max(subtree_ends[index]);
            }
        }
        Self {
            program,
            sources,
            catalog,
            skeleton,
            asset,
            joint_ids: asset.joints.iter().map(|joint| joint.name.as_str()).zip(0..).collect(),
            subtree_ends,
            units: posec_package::rest_units(
                asset.joints.iter().map(|it| (it.parent.map(|parent| parent as usize), it.scale)),
            ),
            pose,
            out: Compiled {
                scaled,
                masks: vec![vec![1.0; asset.joints.len()]],
                ..Compiled::default()
            },
            unit: Unit::new(Phase::Update),
            frames: Vec::new(),
            outlines: Default::default(),
            bulky: Default::default(),
            rig_ids: Default::default(),
            constants: Default::default(),
            tables: Default::default(),
            clip_table: None,
            outputs: Default::default(),
            extern_ids: Default::default(),
            mask_ids: Default::default(),
            fault_ids: Default::default(),
            site_ids: Default::default(),
            type_ids: Default::default(),
            observes,
            profiles,
            watched: None,
            moment: None,
            easings: Default::default(),
            rolled: Default::default(),
            unrolled: Default::default(),
            unprovable: Default::default(),
            folding: false,
            hedged: 0,
            slots: Default::default(),
            machines: Default::default(),
            jumps: 0,
            first_last_rig: None,
            ragdoll_words: 0,
            hands: Vec::new(),
            eventful: program.clips.iter().any(|clip| !clip.events.is_empty()),
            scratch: layout::scratch::HEADER,
            code: 0,
            steps: 0,
        }
    }

    /// Lays out what every instance has, and writes the function that starts one with `code`.
    fn begin<T>(&mut self, id: FunctionId, code: impl FnOnce(&mut Self) -> Step<T>) -> Step<T> {
        let function = self.program.function(id);
        self.unit.logic = Region::new(Space::Logic, Val::Int(layout::logic::HEADER as i32));
        self.unit.cosmetic =
            Region::new(Space::Cosmetic, Val::Int(layout::cosmetic::HEADER as i32));
        self.place_players(function.span)?;
        self.place_ragdoll(function.span)?;
        self.name_members(function.span)?;
        let started = self.framed(id, None, code)?;
        let start = std::mem::take(&mut self.unit.b);
        self.out.start = self.finish(start, format!("start {}", function.name));

        (self.unit.flow, self.unit.cells, self.unit.stamps) = Default::default();
        let now = self.tick();
        self.unit.previous = self.unit.b.subtract(now, Val::Int(1));
        self.unit.smooth.clear();
        self.prologue();
        Ok(started)
    }

    fn end(&mut self, id: FunctionId) -> Step<()> {
        let function = self.program.function(id);
        if self.lacks_scale() {
            return Err(Halt::NeedsScale);
        }
        let update = std::mem::take(&mut self.unit.b);
        self.out.update = self.finish(update, format!("update {}", function.name));
        self.out.cells = std::mem::take(&mut self.unit.cells);
        self.size_spaces(function.span)
    }

    fn call_alone(&mut self, id: FunctionId, arguments: usize) -> Step<()> {
        let function = self.program.function(id);
        let span = function.span;
        self.begin(id, |_| Ok(()))?;
        let mut given = vec![None; function.params.len()];
        for (param, value) in function.params[..arguments].iter().zip(&mut given) {
            let (port, place) = self.port(&param.name, &param.ty, span)?;
            self.allow_any_handle(&param.ty);
            self.out.inputs.push(port);
            *value = Some(self.view(&place));
        }
        let args = self.completed(id, given, None)?;
        let result = self.inline(id, args, None)?;
        let shape = self.shape(&function.result, &result, Fix::Least, span)?;
        let Some(ty) = sized(&function.result, &shape) else {
            return self.error(
                codes::WRONG_LENGTH,
                span,
                "its result has arrays of different lengths",
            );
        };
        let (port, place) = self.port("result", &ty, span)?;
        self.store_finite(&place, &result, true, span, "its result")?;
        self.out.outputs.push(port);
        self.check_work(span)?;
        self.end(id)
    }

    fn graph(&mut self, graph: &'a Graph) -> Step<()> {
        let span = self.program.function(graph.function).span;
        let inputs = self.begin(graph.function, |this| this.start(graph))?;
        let body = self.program.function(graph.function).body.as_ref();
        self.first_last_rig = body.and_then(first_last_rig);
        let pose = self.framed(graph.function, None, |this| {
            this.bind_places(inputs.into_iter());
            this.bind_poses(graph.function)?;
            this.body(graph.function)
        })?;
        let [pose, additive] = self.smoothed(pose, span)?.words();
        let full = self.unit.b.not(additive);
        self.demand(full, span, "a graph's pose cannot be additive; `add` it to a full pose")?;
        let pose = self.unit.b.select(full, pose, Val::Int(record::REST as i32));
        let pose = self.interacting(pose, span)?;
        let pose = self.expressed(pose, span)?;
        self.unit.b.store(Address::at(Space::Logic, layout::logic::POSE), pose);
        let states = self.program.crowd(graph.function).into_iter().flat_map(|crowd| &crowd.states);
        states
            .flat_map(|state| &state.clips)
            .try_for_each(|&(clip, span)| self.clip(clip, span).map(drop))?;
        self.check_work(span)?;
        self.out.jumps = self.jumps > 0;
        self.out.asks |= self.out.jumps;
        self.count_emits(span)?;
        self.keep_promises(graph)?;
        self.work_out_payloads()?;
        self.table_easings()?;
        self.end(graph.function)
    }

    fn keep_promises(&self, graph: &Graph) -> Step<()> {
        let program = self.program;
        let is_kept = |promise: &&Promise| {
            let name = &promise.name.text;
            match promise.kind {
                Demand::Slot => self
                    .slots
                    .iter()
                    .any(|&slot| bare_name(&program.slots[slot as usize].name) == name),
                Demand::Machine => {
                    self.machines.iter().any(|&id| program.diagrams[id as usize].name == *name)
                }
                Demand::Input => {
                    program.function(graph.function).params.iter().any(|input| input.name == *name)
                }
                Demand::Output => self.out.outputs.iter().any(|output| output.name == *name),
                Demand::Flipbook => self.asset.kind == posec_lang::AssetKind::Flipbook,
                Demand::Member(kind) => self.skeleton.members.contains_key(&(kind, name.clone())),
            }
        };
        let owner = &graph.name.text;
        let mut broken = graph
            .promises
            .iter()
            .filter(|promise| !is_kept(promise))
            .map(|promise| (promise, promise.broken_by(owner)));
        let Some((_, first)) = broken.next() else { return Ok(()) };
        Err(broken
            .fold(first, |all, (promise, next)| all.note(promise.name.span, next.message))
            .into())
    }

    /// Lists the masks, bones and sockets that a host can ask for by name.
    fn name_members(&mut self, span: Span) -> Step<()> {
        let mut members: Vec<_> = self.skeleton.members.iter().collect();
        members.sort_by_key(|(_, function)| function.0);
        for ((kind, name), &function) in members {
            match kind {
                MemberKind::Mask => {
                    let handle = self.constant(function, span)?.word().bits();
                    match name.strip_prefix(LOD).and_then(|level| level.parse().ok()) {
                        Some(level) => self.out.drops.push((level, handle)),
                        None => self.out.named_masks.push((name.clone(), handle)),
                    }
                }
                MemberKind::Bone => {
                    let joint = self.constant(function, span)?.bone();
                    self.out.named_bones.extend(joint.map(|joint| (name.clone(), joint)));
                }
                MemberKind::Socket => {
                    let socket = self.constant(function, span)?;
                    let offset = socket.parts()[1].words().map(|part| match part {
                        Val::Vector(lanes) => lanes.map(f32::from_bits),
                        _ => unreachable!("a constant transform has no part {part:?}"),
                    });
                    self.out.named_sockets.push((name.clone(), (socket.parts()[0].bone(), offset)));
                }
                MemberKind::Chain => {}
            }
        }
        Ok(())
    }

    /// Gives each input and output its place and its first value. Returns the inputs' places.
    fn start(&mut self, graph: &'a Graph) -> Step<Vec<Place>> {
        let function = self.program.function(graph.function);
        let mut inputs = Vec::new();
        for (index, param) in function.params.iter().enumerate() {
            if param.ty == Type::Pose {
                let address =
                    self.reserve(Space::Cosmetic, 1 + u64::from(self.pose.words), function.span)?;
                self.out.poses.push((param.name.clone(), address.offset));
                inputs.push(Place { address, shape: Shape::Parts([].into()) });
                continue;
            }
            let (port, place) = self.port(&param.name, &param.ty, function.span)?;
            self.allow_any_handle(&param.ty);
            if let Some(default) = &param.default {
                let value = self.expr(default)?;
                self.store_finite(
                    &place,
                    &value,
                    true,
                    default.span,
                    &format!("the input `{}`", param.name),
                )?;
            }
            self.frame_mut().locals[index] = Slot::Steady(place.clone());
            self.out.inputs.push(port);
            inputs.push(place);
        }
        for (name, ty) in &graph.outputs {
            let (port, place) = self.port(name, ty, function.span)?;
            let blank = self.blank(&place.shape, function.span)?;
            self.store(&place, &blank, function.span)?;
            self.out.outputs.push(port);
            self.outputs.insert(name, place);
        }
        self.check_work(function.span)?;
        Ok(inputs)
    }

    /// Makes each `Pose` input a note, which evaluate fills from what the host has given.
    fn bind_poses(&mut self, id: FunctionId) -> Step<()> {
        let function = self.program.function(id);
        let locals = function.params.iter().enumerate().filter(|(_, param)| param.ty == Type::Pose);
        for ((local, _), (_, given)) in locals.zip(self.out.poses.clone()) {
            let words = u64::from(record::NOTE_VALUES) + 1;
            let address =
                self.record(record::NOTE, Val::Int(record::GIVEN as i32), words, 1, function.span)?;
            self.unit.b.store(address.plus(record::NOTE_VALUES), Val::Int(given as i32));
            let note =
                self.edited(address, &pose(Val::Int(record::REST as i32), Val::Int(0)), WHOLE);
            self.unit.smooth.insert(note.parts()[0].word());
            self.frame_mut().locals[local] = Slot::Value(note);
        }
        Ok(())
    }

    /// Adds an input that the script has not declared, and that the runtime sets.
    pub(super) fn add_input(
        &mut self,
        name: String,
        ty: &Type,
        offset: u32,
        span: Span,
    ) -> Step<()> {
        if self.out.inputs.iter().any(|input| input.name == name) {
            let message = format!(
                "this gives the graph an input named `{name}`, so it cannot have one of its own"
            );
            return self.error(checks::DUPLICATE, span, message);
        }
        self.out.inputs.push(Port { name, ty: ty.clone(), offset });
        Ok(())
    }

    fn port(&mut self, name: &str, ty: &Type, span: Span) -> Step<(Port, Place)> {
        let place = self.state(Shape::of_type(self.program, ty), span)?;
        Ok((Port { name: name.into(), ty: ty.clone(), offset: place.address.offset }, place))
    }

    fn size_spaces(&mut self, span: Span) -> Step<()> {
        let records = self.unit.flow.cost.records;
        // Each record may need a pose to be evaluated into, and a rig one for each that it reads.
        let others = self.out.rigs.iter().map(|rig| rig.poses).max().unwrap_or(0);
        let poses = (records + u64::from(others) + 1) * u64::from(self.pose.words);
        if poses * 4 > POSE_BYTES {
            let message = format!(
                "the poses of one evaluate could pass the limit of {} MiB",
                POSE_BYTES >> 20
            );
            return self.error(checks::TOO_MUCH_STATE, span, message);
        }
        let sizes = &mut self.out.module.sizes;
        sizes[Space::Logic as usize] = self.unit.logic.next.offset;
        sizes[Space::Cosmetic as usize] = self.unit.cosmetic.next.offset;
        sizes[Space::Scratch as usize] = self.scratch;
        sizes[Space::Poses as usize] = poses as u32;
        sizes[Space::Tables as usize] = self.out.tables.len() as u32;

        Ok(())
    }
}
