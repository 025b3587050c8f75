//! Checks that every index in a package's tables is in range. The runtime does this at every load, and then trusts
//! them. A graph's code is checked by [`posec_ir::Verified`].

mod cells;
mod graph;
mod schemas;

use crate::content::Clip;
use crate::tables::{
    Amount, ClipTable, CurveSource, Footsteps, Montage, ProgramTable, Role, SkeletonTable,
};
use crate::{Package, Skeleton};

/// Names the part of a package that breaks a rule.
#[derive(Clone, Copy, Debug, PartialEq, Eq, thiserror::Error)]
#[error("its {0} are malformed")]
pub struct Malformed(pub &'static str);

type Checked = Result<(), Malformed>;

fn ensure(holds: bool, part: &'static str) -> Checked {
    holds.then_some(()).ok_or(Malformed(part))
}

/// Whether a handle is of one of so many things, and not none.
fn is_handle(handle: u32, count: usize) -> bool {
    (1..=count).contains(&(handle as usize))
}

/// Whether a time or a rate is finite, and not negative.
fn is_amount(amount: f32) -> bool {
    (0.0..=f32::MAX).contains(&amount)
}

impl Package {
    pub fn verify(&self) -> Result<(), Malformed> {
        let (content, tables) = (&self.content, &self.tables);
        verify_program(&tables.program, tables.graphs.len())?;
        let mut skeletons = content.skeletons.iter().zip(&tables.skeletons);
        ensure(
            content.skeletons.len() == tables.skeletons.len()
                && skeletons.all(|(joints, table)| self.has_skeleton(joints, table)),
            "skeletons",
        )?;
        let mut clips = tables.clips.iter().zip(&content.clips);
        ensure(
            tables.clips.len() == content.clips.len()
                && clips.all(|(clip, packed)| self.has_clip(clip, packed)),
            "clips",
        )?;
        ensure(
            tables.footsteps.len() == content.clips.len()
                && tables.footsteps.iter().all(Footsteps::is_sound),
            "footsteps",
        )?;
        ensure(tables.databases.iter().all(|database| database.is_sound()), "databases")?;
        ensure(self.lines.graphs.len() == tables.graphs.len(), "lines")?;
        tables.graphs.iter().zip(&self.lines.graphs).try_for_each(|(graph, lines)| {
            let mut places = lines.sites.iter().chain(&lines.externs).chain([&lines.name]);
            ensure(
                lines.externs.len() == graph.code.externs.len()
                    && places.all(|place| (place.file as usize) < self.lines.files.len()),
                "lines",
            )?;
            graph::verify(self, graph)
        })
    }

    fn has_skeleton(&self, joints: &Skeleton, table: &SkeletonTable) -> bool {
        let program = &self.tables.program;
        joints.is_sound()
            && table.clips.iter().all(|&clip| is_handle(clip, program.clips.len()))
            && table.curve_defaults.len() == program.curves.len()
            && table.curve_defaults.iter().all(|value| value.is_finite())
            && table.skin.as_ref().is_none_or(|skin| !skin.levels.is_empty())
    }

    fn has_clip(&self, clip: &ClipTable, packed: &Clip) -> bool {
        let program = &self.tables.program;
        let has_curve = |(index, source): &(usize, CurveSource)| {
            *index < program.curves.len()
                && !matches!(source, CurveSource::Asset(at) if *at >= packed.data.curves.len())
        };
        let is_retargetable = |index: u32| {
            let found = self.tables.retargets.get(index as usize).zip(packed.data.build.as_ref());
            found.is_some_and(|(retarget, build)| {
                let joints = retarget.layout().joints();
                retarget.fits(build) && packed.tracks.iter().all(|it| it.joints == joints)
            })
        };
        is_handle(clip.handle, program.clips.len())
            && clip.retarget.is_none_or(is_retargetable)
            && clip.curves.iter().all(has_curve)
            && clip.curves.is_sorted_by(|a, b| a.0 < b.0)
            && clip.events.iter().all(|it| (it.event.0 as usize) < program.events.len())
            && clip.events.iter().all(|it| it.time.is_finite())
            && clip.events.is_sorted_by(|a, b| a.time <= b.time)
            && clip.windows.iter().all(|it| {
                let mut numbers = it.reach.iter().chain([&it.start, &it.end]);
                (it.window as usize) < program.windows.len() && numbers.all(|it| it.is_finite())
            })
            && clip.marks.as_flattened().iter().all(|it| it.is_finite())
            && clip.phases.is_sound()
    }
}

fn verify_program(program: &ProgramTable, graphs: usize) -> Checked {
    ensure(program.clips.iter().all(|clip| is_amount(clip.duration)), "clips")?;
    ensure(program.stepped_curve.is_none_or(|curve| curve < program.curves.len()), "curves")?;
    ensure(program.ended.is_none_or(|event| (event.0 as usize) < program.events.len()), "events")?;
    ensure(program.montages.iter().all(|montage| has_montage(program, montage)), "montages")?;
    ensure(program.tunes.iter().all(|tune| tune.allows(tune.default)), "tunes")?;
    let mut caps = program.platforms.iter().flat_map(|it| [it.crowds.offsets, it.crowds.on_demand]);
    ensure(caps.all(|cap| cap != Some(0)), "platforms")?;
    let pieces = program.assemblies.iter().flat_map(|it| &it.pieces).map(|piece| piece.graph);
    let mut members = program.assemblies.iter().map(|it| it.base).chain(pieces);
    ensure(members.all(|graph| graph < graphs), "assemblies")
}

fn has_montage(program: &ProgramTable, montage: &Montage) -> bool {
    let Montage { sections, fades, rate, role, tracks, .. } = montage;
    let has_amount = |amount| match amount {
        Amount::Fixed(amount) => is_amount(amount),
        Amount::Tuned(tune) => (tune as usize) < program.tunes.len(),
    };
    let role_of = |handle: u32| Some(program.montages.get(handle.checked_sub(1)? as usize)?.role);
    // A player holds the index of a section in 16 bits.
    sections.len() <= u16::MAX.into()
        && sections.is_empty() == (*role == Role::Player)
        && !matches!(role, Role::Track(leader) if role_of(*leader) != Some(Role::Declared))
        && tracks.iter().all(|&track| matches!(role_of(track), Some(Role::Track(_))))
        && montage.cast.as_ref().is_none_or(|cast| cast.is_sound(sections.len()))
        && (montage.slot as usize) < program.slot_groups.len()
        && [fades[0].seconds, fades[1].seconds, *rate].into_iter().all(has_amount)
        && sections.iter().all(|section| {
            is_handle(section.name, program.sections.len())
                && is_handle(section.clip, program.clips.len())
                && section.next.is_none_or(|next| (next as usize) < sections.len())
        })
}
