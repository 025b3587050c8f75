//! Checks one graph's table against its package, and against the sizes of its module's spaces.

use posec_ir::layout::{
    alignment, contact, cosmetic, logic, physical, player, ragdoll_state, scratch, slot,
};
use posec_ir::{FunctionId, Space, limits};
use rustc_hash::FxHashSet;

use super::{Checked, Malformed, cells, ensure, is_amount, is_handle, schemas};
use crate::Package;
use crate::content::is_finite;
use crate::pose_shape::PoseShape;
use crate::tables::{
    ClipEvent, ClipKind, ClipWindow, Crowd, CrowdState, Extern, Field, GraphTable, Interacting,
    Kind, ProgramTable, RagdollTable, Rig, SchemaId,
};

struct Verifier<'a> {
    package: &'a Package,
    program: &'a ProgramTable,
    graph: &'a GraphTable,
    joints: usize,
    pose: PoseShape,
}

pub fn verify(package: &Package, graph: &GraphTable) -> Checked {
    let program = &package.tables.program;
    let skeleton = package.content.skeletons.get(graph.skeleton).ok_or(Malformed("graphs"))?;
    let joints = skeleton.names.len();
    ensure(package.tables.skeletons[graph.skeleton].hips < joints, "skeletons")?;
    ensure(schemas::are_sound(&graph.schemas, program), "types")?;
    let pose = PoseShape::of(joints, graph.features.scaled, program.curves.len());
    let verifier = Verifier { package, program, graph, joints, pose };
    verifier.code()?;
    verifier.ports()?;
    verifier.state()?;
    verifier.bodies()?;
    verifier.clips()?;
    verifier.skeleton()
}

impl Verifier<'_> {
    fn size(&self, space: Space) -> u32 {
        self.graph.module.sizes()[space as usize]
    }

    fn holds(&self, space: Space, start: u32, words: u64) -> bool {
        u64::from(start) + words <= self.size(space).into()
    }

    /// Whether some runs of words lie in a space, after its header, and no two overlap. Each is a start and a length.
    fn holds_apart(
        &self,
        space: Space,
        header: u32,
        runs: impl Iterator<Item = (u32, u64)>,
    ) -> bool {
        let mut runs: Vec<_> = runs.map(|(start, words)| (u64::from(start), words)).collect();
        runs.sort_unstable();
        let follow = |end, (start, words)| (start >= end).then_some(start + words);
        let end = runs.into_iter().try_fold(header.into(), follow);
        end.is_some_and(|end| end <= self.size(space).into())
    }

    /// The words of a value. A type that does not exist fits nowhere.
    fn words(&self, schema: SchemaId) -> u64 {
        self.graph.schemas.0.get(schema.0 as usize).map_or(1 << 32, |it| it.words.into())
    }

    fn has_type(&self, schema: SchemaId) -> bool {
        self.words(schema) * 4 <= limits::STATE_BYTES
    }

    fn code(&self) -> Checked {
        let (code, module) = (&self.graph.code, &self.graph.module);
        let has = |function: FunctionId| (function.0 as usize) < module.function_count();
        let has_rig = |rig: &Rig| {
            has(rig.function)
                && self.holds(Space::Scratch, rig.poses_at, rig.poses.into())
                && self.holds(Space::Cosmetic, 0, 2 * u64::from(rig.state))
        };
        let has_extern = |it: &Extern| {
            self.holds(Space::Scratch, it.offset, 1 + self.words(it.args) + self.words(it.result))
                && it.supplied_at.is_none_or(|at| self.holds(Space::Tables, at, 1))
        };
        ensure(has(code.start) && has(code.update) && code.rigs.iter().all(has_rig), "functions")?;
        ensure(code.externs.iter().all(has_extern), "externs")?;
        // Each instance is made with room for these.
        let emitted = (code.emits as u64)
            .saturating_mul(limits::EVENT_WORDS)
            .saturating_add(code.emitted_words as u64);
        ensure(emitted <= limits::STATE_BYTES / 4, "events")?;
        ensure(
            self.size(Space::Tables) as usize <= code.tables.len()
                && self.size(Space::Scratch) >= scratch::HEADER
                && self.size(Space::Cosmetic) >= cosmetic::HEADER,
            "spaces",
        )
    }

    fn ports(&self) -> Checked {
        let GraphTable { inputs, outputs, pose_inputs, event_schemas, .. } = self.graph;
        let port = |port: &Field| (port.offset, self.words(port.schema));
        let ports = inputs.iter().chain(outputs).map(port);
        ensure(self.holds_apart(Space::Logic, logic::HEADER, ports), "inputs and outputs")?;
        let poses = pose_inputs.iter().map(|input| (input.1, 1 + self.pose.words()));
        ensure(self.holds_apart(Space::Cosmetic, cosmetic::HEADER, poses), "pose inputs")?;
        let is_ended = |event: usize| {
            let parts = self.graph.schemas[event_schemas[event]].fields().iter();
            let kinds: Vec<_> = parts.map(|it| &self.graph.schemas[it.schema].kind).collect();
            matches!(kinds[..], [Kind::Montage, Kind::Bool])
        };
        ensure(
            event_schemas.len() == self.program.events.len()
                && event_schemas.iter().all(|&schema| self.has_type(schema))
                && self.program.ended.is_none_or(|event| is_ended(event.0 as usize)),
            "events",
        )?;
        let windows = &self.graph.window_schemas;
        let has_types = windows.iter().all(|&schema| self.has_type(schema));
        ensure(windows.len() == self.program.windows.len() && has_types, "windows")
    }

    fn state(&self) -> Checked {
        let (state, program) = (&self.graph.state, self.program);
        let memories = (program.memories.len() + program.tunes.len()) as u64;
        ensure(self.holds(Space::Logic, logic::HEADER, memories), "spaces")?;
        if !program.montages.is_empty() {
            // The first player is that of no montage.
            let players = (program.montages.len() as u64 + 1) * u64::from(player::WORDS);
            let slots = program.slot_groups.len() as u64 * u64::from(slot::WORDS);
            ensure(
                u64::from(state.players) + players == state.slots.into()
                    && self.holds(Space::Logic, state.slots, slots),
                "montages",
            )?;
        }
        let blocks = [Space::Logic, Space::Cosmetic].map(|space| self.size(space));
        ensure(
            state.types.iter().all(|&schema| self.has_type(schema))
                && cells::fit(self.graph, program, blocks, self.pose),
            "maps of state",
        )
    }

    /// Its ragdoll, and its part in interactions.
    fn bodies(&self) -> Checked {
        let has_ragdoll = |it: &RagdollTable| {
            let lasting = it.ragdoll.state_words() as u64 + 1 + self.pose.words();
            it.ragdoll.is_sound(self.joints)
                && self.holds(Space::Logic, it.orders, physical::WORDS.into())
                && it
                    .input
                    .is_none_or(|at| self.holds(Space::Logic, at, ragdoll_state::WORDS.into()))
                && it.state >= cosmetic::HEADER
                && self.holds(Space::Cosmetic, it.state, lasting)
        };
        ensure(self.graph.ragdoll.as_ref().is_none_or(has_ragdoll), "ragdolls")?;
        let has_room = |it: &Interacting| {
            let goals = it.hands.len() as u64 * u64::from(contact::WORDS);
            self.holds(Space::Logic, it.alignment, alignment::WORDS.into())
                && self.holds(Space::Cosmetic, it.goals, goals)
        };
        ensure(self.graph.interacting.as_ref().is_none_or(has_room), "interactions")
    }

    fn clips(&self) -> Checked {
        let (graph, tables) = (self.graph, &self.package.tables);
        let find = |index: &u32| tables.clips.get(*index as usize);
        let all = || graph.clips.iter().chain(&graph.previews);
        ensure(all().all(|&index| self.plays(index as usize)), "clips")?;
        // A handle stands for one clip.
        let mut held = FxHashSet::default();
        ensure(all().filter_map(find).all(|clip| held.insert(clip.handle)), "clips")?;

        // A clip that is only previewed may lack its payloads.
        let payloads: rustc_hash::FxHashMap<_, _> = graph.payloads.iter().copied().collect();
        let has_payloads = |clips: &[u32], may_lack: bool| {
            let mut written = clips.iter().filter_map(find).flat_map(|clip| {
                let event = |it: &ClipEvent| (it.payload, graph.event_schemas[it.event.0 as usize]);
                let window =
                    |it: &ClipWindow| (it.payload, graph.window_schemas[it.window as usize]);
                clip.events.iter().map(event).chain(clip.windows.iter().map(window))
            });
            written.all(|(id, schema)| {
                let end =
                    payloads.get(&id).map(|payload| u64::from(payload.at) + self.words(schema));
                end.map_or(may_lack, |end| end <= graph.code.tables.len() as u64)
            })
        };
        ensure(has_payloads(&graph.clips, false) && has_payloads(&graph.previews, true), "events")?;

        let mut databases = graph.databases.iter().flatten();
        ensure(
            graph.databases.len() <= self.program.databases.len()
                && databases.all(|&index| (index as usize) < tables.databases.len()),
            "databases",
        )?;

        // A graph has all of a montage's clips, or it does not play that montage. It can have any of the roles.
        let is_whole = |montage: &crate::tables::Montage| {
            let mut has = montage.sections.iter().map(|section| held.contains(&section.clip));
            montage.cast.is_some() || has.next() == Some(false) || has.all(|has| has)
        };
        ensure(self.program.montages.iter().all(is_whole), "montages")?;
        ensure(graph.crowd.as_ref().is_none_or(|crowd| self.has_crowd(crowd)), "crowds")
    }

    /// Whether a clip's joints come to be those of the graph's skeleton.
    fn plays(&self, index: usize) -> bool {
        let package = self.package;
        let Some(clip) = package.tables.clips.get(index) else { return false };
        let Some(retarget) = clip.retarget else {
            let tracks = &package.content.clips[index].tracks;
            return tracks.as_ref().is_none_or(|tracks| tracks.joints == self.joints);
        };
        package.tables.retargets[retarget as usize].target_joints() == self.joints
    }

    fn has_crowd(&self, Crowd { picked, states, blends, over }: &Crowd) -> bool {
        let clips = &self.program.clips;
        let has_state = |state: &CrowdState| {
            let is_alike = |&clip: &u32| {
                is_handle(clip, clips.len())
                    && (clips[clip as usize - 1].kind != ClipKind::Full) == state.additive
            };
            !state.clips.is_empty()
                && state.clips.iter().all(is_alike)
                && (1..=limits::SHARED).contains(&state.count)
                && state.then.is_none_or(|then| then < states.len())
        };
        self.graph.outputs.get(*picked).is_some_and(|it| self.words(it.schema) == 1)
            && states.first().is_some_and(|first| !first.on_demand)
            && states.iter().all(has_state)
            && *blends <= limits::SHARED
            && is_amount(*over)
    }

    fn skeleton(&self) -> Checked {
        let GraphTable { masks, mask_names, drops, bones, sockets, .. } = self.graph;
        let mut handles = mask_names.iter().map(|it| it.1).chain(drops.iter().map(|it| it.1));
        ensure(
            !masks.is_empty()
                && masks.iter().all(|mask| mask.len() == self.joints)
                && masks.iter().flatten().all(|weight| weight.is_finite())
                && handles.all(|mask| (mask as usize) < masks.len())
                && drops.iter().all(|drop| drop.0 <= limits::MOST_LOD),
            "masks",
        )?;
        ensure(
            bones.iter().all(|bone| (bone.1 as usize) < self.joints)
                && sockets.iter().all(|it| it.joint.is_none_or(|joint| joint < self.joints))
                && sockets.iter().all(|it| is_finite(&it.offset)),
            "bones and sockets",
        )
    }
}
