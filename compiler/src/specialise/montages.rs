//! The graph's side of montages. The runtime plays them, before the body runs, and a slot reads the
//! records that it left.

use posec_lang::hir::Montage;
use posec_lang::{Service, Span, Type};

use super::profiles::Profile;
use super::recipe::{NONE, WHOLE, pose};
use super::signals::scratch_word;
use super::value::Value;
use super::{Specialiser, Step, codes};
use crate::ir::{self, Address, Binary, Compare, Space, Val};
use crate::layout::{self, FULL_BODY, player, record, scratch};

/// The least weight of an additive montage that is present, which keeps its record in the recipe.
const TRACE: f32 = 1e-9;

/// What a slot reads of one of its montages.
struct Player {
    start: Address,
    /// Its record, and that record's kind of pose.
    sample: Val,
    kind: Val,
    weight: Val,
    present: Val,
    /// These two are for its fade in, and its fade out.
    profiles: [Option<Profile>; 2],
    is_inertial: [bool; 2],
}

impl Specialiser<'_> {
    /// Makes room for each montage's player, and for the words that random choosers keep and that tunes have.
    pub(super) fn place_players(&mut self, span: Span) -> Step<()> {
        self.reserve(
            Space::Logic,
            (self.program.memories.len() + self.program.tunes.len()) as u64,
            span,
        )?;
        let montages = &self.program.montages;
        let sections = montages.iter().flat_map(|montage| &montage.sections);
        self.out.clips.extend(
            sections.map(|section| section.clip).filter(|&clip| {
                self.program.plays_on(self.program.clip(clip), self.skeleton.asset)
            }),
        );
        // The first player is that of no montage.
        let players = if montages.is_empty() { 0 } else { montages.len() as u64 + 1 };
        self.out.players =
            self.reserve(Space::Logic, players * u64::from(player::WORDS), span)?.offset;
        self.out.slots = self
            .reserve(
                Space::Logic,
                self.program.slots.len() as u64 * u64::from(layout::slot::WORDS),
                span,
            )?
            .offset;
        Ok(())
    }

    /// Puts the values of montages' easings in the tables.
    pub(super) fn table_easings(&mut self) -> Step<()> {
        let program = self.program;
        let values = program.easings.iter().map(|&it| self.constant(it, program.function(it).span));
        let values: Value = values.collect::<Step>()?;
        self.out.easings = self.out.tables.len() as u32;
        self.add_to_tables(&values);
        Ok(())
    }

    /// A montage that a graph names. One of several assets needs a retarget from each.
    pub(super) fn montage(&self, handle: i32, span: Span) -> Step {
        let montage = (handle as usize).checked_sub(1).map(|index| &self.program.montages[index]);
        if let Some(montage) = montage.filter(|montage| montage.sources.len() > 1)
            && let [(asset, section), ..] =
                self.program.foreign_sources(montage, self.skeleton.asset)[..]
        {
            let (maker, player) = (&self.catalog.asset(asset).name, &self.skeleton.name);
            let message = format!("`{}` cannot play on `{player}`", montage.name);
            let refusal = self
                .diagnostic(codes::FOREIGN_CLIP, span, message)
                .note(section, format!("this section was made for `{maker}`"));
            return Err(refusal.help(format!("declare `retarget {maker} -> {player}`")).into());
        }
        Ok(Val::Int(handle).into())
    }

    /// A word of a montage's player.
    pub(super) fn published(&mut self, montage: Val, field: u32, ty: ir::Type) -> Val {
        if self.program.montages.is_empty() {
            return if ty == ir::Type::Int { Val::Int(0) } else { NONE };
        }
        let b = &mut self.unit.b;
        let handle = b.clamp(montage, Val::Int(0), Val::Int(self.program.montages.len() as i32));
        let start = b.multiply(handle, Val::Int(player::WORDS as i32));
        b.load(
            ty,
            super::state::Region::new(Space::Logic, start).next.plus(self.out.players + field),
        )
    }

    /// A word that says where a montage is at the end of this update. The script has then seen any change on the way there.
    pub(super) fn told(&mut self, montage: Val, field: u32) -> Val {
        if !self.program.montages.is_empty() {
            let changed = self.published(montage, player::CHANGED, ir::Type::Float);
            let seen = self.float_at(scratch_word(scratch::SEEN));
            let seen = self.unit.b.binary(Binary::Max, seen, changed);
            self.unit.b.store(scratch_word(scratch::SEEN), seen);
        }
        self.published(montage, field, ir::Type::Int)
    }

    /// In a transition's condition, this is about the moment that it is tried at.
    pub(super) fn is_playing(&mut self, montage: Val) -> Val {
        let Some(moment) = self.moment_here() else { return self.told(montage, player::PLAYING) };
        let answer = self.ask_vm(Service::PlaysAt, &[montage, moment.at]);
        self.int_at(answer)
    }

    /// A base pose, under whatever montages are playing in a slot.
    pub(super) fn slot_pose(&mut self, args: &[Value], span: Span) -> Step {
        let Val::Int(slot) = args[1].word() else { return self.unknown(span, "the slot") };
        self.slots.insert(slot as u32);
        let now = self.tick();
        let own = Address::at(Space::Logic, self.out.slots + slot as u32 * layout::slot::WORDS);
        self.unit.b.store(own.plus(layout::slot::TICK), now);
        self.unit.b.store(own.plus(layout::slot::OVER), args[2].word());
        let (program, asset) = (self.program, self.skeleton.asset);
        self.out.clips.extend(&self.skeleton.spare_clips);
        let mut players = Vec::new();
        for (handle, montage) in (1..).zip(&program.montages).filter(|it| it.1.slot == slot as u32)
        {
            let mut clips = montage.sections.iter().map(|it| program.clip(it.clip));
            if montage.sections.is_empty() || clips.any(|clip| program.plays_on(clip, asset)) {
                let start = Address::at(Space::Logic, self.out.players + handle * player::WORDS);
                players.push(self.read_player(montage, start, span)?);
            }
        }
        let result = self.mix_players(&args[0], &players, span)?;
        let result = self.add_players(result, &players, span)?;
        self.hide_jumps(&result, &players, args[2].word(), span)
    }

    fn read_player(&mut self, montage: &Montage, start: Address, span: Span) -> Step<Player> {
        let kind = match montage.sections.first() {
            Some(first) => Val::Int(self.program.clip(first.clip).kind() as i32),
            None => {
                let clip = self.int_at(start.plus(player::SAMPLE + record::SAMPLE_CLIP));
                self.clip_facts(clip).additive
            }
        };
        let mut profiles = [None; 2];
        for (profile, declared) in profiles.iter_mut().zip(montage.profiles) {
            if let Some((mask, times)) = declared {
                *profile = Some(Profile {
                    mask: self.constant(mask, span)?.word(),
                    times: Val::float(times),
                });
            }
        }
        Ok(Player {
            start,
            sample: self.offset(start.plus(player::SAMPLE)),
            kind,
            weight: self.float_at(start.plus(player::WEIGHT)),
            present: self.int_at(start.plus(player::PRESENT)),
            profiles,
            is_inertial: montage.fades.map(|fade| fade.is_inertial),
        })
    }

    /// Blends a base with those of a slot's players that have full poses.
    fn mix_players(&mut self, base: &Value, players: &[Player], span: Span) -> Step {
        let (mut entries, mut left, mut plays) = (Vec::new(), WHOLE, Val::Int(0));
        let (b, base_kind) = (&mut self.unit.b, base.parts()[1].word());
        for player in players {
            // A clip that is given to a slot is left out if it does not fit. For a montage, that is a mistake.
            let is_given = !player.kind.is_constant();
            let kinds = if is_given { b.add(player.kind, base_kind) } else { player.kind };
            let is_full = b.compare(Compare::Equal, kinds, Val::Int(0));
            if is_full != Val::Int(0) {
                let (weight, present) = (
                    b.select(is_full, player.weight, NONE),
                    b.binary(Binary::And, is_full, player.present),
                );
                (left, plays) = (b.subtract(left, weight), b.binary(Binary::Or, plays, present));
                let sample = pose(player.sample, if is_given { base_kind } else { player.kind });
                entries.push([weight.into(), sample].into_iter().collect());
            }
        }
        entries.insert(0, [left.into(), base.clone()].into_iter().collect());
        let entries: Value = entries.into_iter().collect();
        let mix = |this: &mut Self| {
            let mixed = this.mix(&entries, &this.mix_order(None, entries.len()), span)?;
            let mut full = players.iter().filter(|it| it.kind == Val::Int(0));
            full.try_fold(mixed, |mixed, player| this.hasten_player(mixed, base, player, span))
        };
        self.branch((&Type::Pose, span), plays, [false; 2], mix, |_| Ok(base.clone()))
    }

    /// Adds those of a slot's players that have additive poses.
    fn add_players(&mut self, mut result: Value, players: &[Player], span: Span) -> Step {
        for player in players {
            let b = &mut self.unit.b;
            let is_additive = b.compare(Compare::NotEqual, player.kind, Val::Int(0));
            let adds = b.binary(Binary::And, is_additive, player.present);
            let add = |this: &mut Self| {
                let b = &mut this.unit.b;
                let weight = b.binary(Binary::Max, player.weight, Val::float(TRACE));
                let sample = pose(player.sample, b.binary(Binary::Max, player.kind, Val::Int(1)));
                let args =
                    [result.clone(), sample, Val::Int(FULL_BODY as i32).into(), weight.into()];
                let added = this.overlay(record::ADD, &args, span)?;
                this.hasten_player(added, &result, player, span)
            };
            result =
                self.branch((&Type::Pose, span), adds, [false; 2], add, |_| Ok(result.clone()))?;
        }
        Ok(result)
    }

    /// Applies a montage's profiles to a blend of it with what is `under` it.
    fn hasten_player(
        &mut self,
        mut blend: Value,
        under: &Value,
        player: &Player,
        span: Span,
    ) -> Step {
        for (end, profile) in player.profiles.into_iter().enumerate() {
            let Some(profile) = profile.filter(|_| !player.is_inertial[end]) else { continue };
            let (fading, b) = (self.int_at(player.start.plus(player::FADING)), &mut self.unit.b);
            let applies = b.compare(Compare::Equal, fading, Val::Int(end as i32 + 1));
            let (kind, target, weight) = match (end, player.kind) {
                (1, _) => (record::LAYER, under.clone(), b.subtract(WHOLE, player.weight)),
                (_, kind) => {
                    let records = [record::LAYER, record::ADD, record::ADD | record::IN_MODEL];
                    (records[kind.bits() as usize], pose(player.sample, kind), player.weight)
                }
            };
            let weight = b.select(applies, weight, NONE);
            blend = self.hasten(kind, [&blend, &target], (profile, weight), span)?;
        }
        Ok(blend)
    }

    /// Notes whether any of a slot's players has jumped. That is hidden `over` some time, unless it is an inertial fade.
    fn hide_jumps(&mut self, result: &Value, players: &[Player], over: Val, span: Span) -> Step {
        let mut jumped = Val::Int(0);
        for player in players {
            let own = self.int_at(player.start.plus(player::JUMPED));
            jumped = self.unit.b.binary(Binary::Or, jumped, own);
        }
        let hide = |this: &mut Self| {
            let (mut longest, mut profile) = (NONE, Profile::EVEN);
            for player in players {
                let hides = this.float_at(player.start.plus(player::HIDES));
                let [rising, falling] =
                    [0, 1].map(|end| player.profiles[end].filter(|_| player.is_inertial[end]));
                let b = &mut this.unit.b;
                let (is_inertial, has_risen) = (
                    b.compare(Compare::Less, NONE, hides),
                    b.compare(Compare::Less, NONE, player.weight),
                );
                longest = b.binary(Binary::Max, longest, hides);
                let own = this.select_profile(
                    has_risen,
                    rising.unwrap_or(profile),
                    falling.unwrap_or(profile),
                );
                profile = this.select_profile(is_inertial, own, profile);
            }
            let is_inertial = this.unit.b.compare(Compare::Less, NONE, longest);
            let (seconds, profile) =
                (this.unit.b.select(is_inertial, longest, over), this.packed_profile(profile));
            this.jump(result, [Val::Int(1), seconds, Val::float(-1.0), profile], span)
        };
        self.branch((&Type::Pose, span), jumped, [true, false], hide, |_| Ok(result.clone()))
    }
}
