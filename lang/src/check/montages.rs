//! Slots, and the montages that play in them.

use posec_package::tables::player_name;
use rustc_hash::FxHashMap;

use super::annotations::Handle;
use super::body::Body;
use super::clip_edits::SLACK;
use super::declare::Form;
use super::names::Global;
use super::{Checker, codes};
use crate::ast::{self, Item, Name};
use crate::hir::{self, Amount, ClipId, Context, ExprKind, FunctionId, Kind, Role};
use crate::{Diagnostic, Type};

const MOST_SECTIONS: usize = 1024;

/// One with the usual fades and rate, and no sections.
fn plain(name: String, role: Role, slot: u32) -> hir::Montage {
    let (fades, profiles, sections, tracks, sources) = Default::default();
    hir::Montage {
        name,
        role,
        slot,
        fades,
        profiles,
        rate: Amount::Fixed(1.0),
        sections,
        tracks,
        sources,
        cast: None,
    }
}

impl hir::Montage {
    fn note_source(&mut self, clip: &hir::Clip, written: &ast::Clip) {
        if !clip.bodiless && self.sources.iter().all(|known| known.0 != clip.asset) {
            self.sources.push((clip.asset, written.source.span));
        }
    }
}

impl<'a> Checker<'a> {
    /// Names everything first, since an event's payload may be a montage.
    pub(super) fn name_slots_and_montages(&mut self, items: impl Iterator<Item = &'a Item>) {
        let (mut groups, mut sections) = (FxHashMap::default(), FxHashMap::default());
        for item in items {
            match item {
                Item::Slots { names, group } => {
                    for name in names {
                        let id = self.program.slots.len() as u32;
                        let group = group
                            .as_ref()
                            .map_or(id, |group| *groups.entry(&group.text).or_insert(id));
                        self.add_value(name, Global::Handle(Handle::Slot, id));
                        self.program.slots.push(hir::Slot { name: self.host_name(name), group });
                    }
                }
                Item::Montage(montage) => {
                    let handle = self.program.montages.len() as u32 + 1;
                    self.add_value(&montage.name, Global::Handle(Handle::Montage, handle));
                    let mut name = |(section, _): &'a (ast::Clip, _)| {
                        let name = *sections.entry(&section.name.text).or_insert_with(|| {
                            self.program.sections.push(section.name.text.clone());
                            self.program.sections.len() as u32
                        });
                        self.add_value(&section.name, Global::Handle(Handle::Section, name));
                        hir::Section { name, clip: ClipId(0), next: None }
                    };
                    let sections = montage.sections.iter().map(&mut name).collect();
                    let name = self.host_name(&montage.name);
                    self.program
                        .montages
                        .push(hir::Montage { sections, ..plain(name, Role::Declared, 0) });
                }
                _ => {}
            }
        }
        for (slot, declared) in (0..).zip(&self.program.slots) {
            let names = ["", "2"].map(|number| player_name(&declared.name) + number);
            self.program.montages.extend(names.map(|name| plain(name, Role::Player, slot)));
        }
    }

    /// A fade's time or a rate, which may be a tune.
    fn amount(&mut self, montage: &'a Name, written: &'a ast::Expr) -> Option<Amount> {
        let mut body = Body::outside(self, montage);
        let value = body.expect(written, &Type::Float);
        let plain = if let ExprKind::Convert(int) = &value.kind { &int.kind } else { &value.kind };
        let (amount, least) = match *plain {
            ExprKind::Context(Context::Tune(index)) => {
                let tune = &self.program.tunes[index as usize];
                (Amount::Tuned(index), tune.range.map_or(tune.default, |range| range[0]))
            }
            _ => body.known_number(&value).map(|it| (Amount::Fixed(it as f32), it))?,
        };
        if least < 0.0 {
            self.bad_declaration(written.span, "a montage's fades and rate cannot be negative");
        }
        Some(amount)
    }

    /// A constant that each graph works out for itself.
    fn setting(&mut self, montage: &'a Name, form: Form<'a>) -> Option<FunctionId> {
        let declaration = self.add_declaration(montage, Kind::Constant, form);
        self.require(declaration)
    }

    fn declare_fade(
        &mut self,
        montage: &mut hir::Montage,
        (name, end): (&'a Name, usize),
        written: &'a ast::Over,
    ) {
        let fade = &mut montage.fades[end];
        fade.seconds = self.amount(name, &written.time).unwrap_or(fade.seconds);
        (fade.is_inertial, fade.has_profile) = (written.is_inertial(), written.faster.is_some());
        if let Some(values) = written.curve().and_then(|it| self.setting(name, Form::Easing(it))) {
            self.program.easings.push(values);
            fade.easing = self.program.easings.len().try_into().unwrap_or_else(|_| {
                self.bad_declaration(
                    written.time.span,
                    "montages have more than the limit of 65,535 easings",
                );
                0
            });
        }
        if let Some((mask, times)) = &written.faster {
            let times = Body::outside(self, name).times_as_fast(times.as_ref());
            montage.profiles[end] = self.setting(name, Form::Profile(mask)).map(|it| (it, times));
        }
    }

    /// Adds the montage that stands for a track. Each of its sections is the part of the track's clip that lies beside the leader's.
    fn declare_track(
        &mut self,
        (leader, index): (&mut hir::Montage, u32),
        written: &'a ast::Clip,
    ) -> Option<()> {
        let slot = self.handle_named(Handle::Slot, &written.name.text, written.name.span)?;
        let others = leader.tracks.iter().map(|&it| self.program.montages[it as usize - 1].slot);
        if others.chain([leader.slot]).any(|other| other == slot) {
            let message = format!("`{}` plays in `{}` already", leader.name, written.name.text);
            self.bad_declaration(written.name.span, message);
            return None;
        }
        let mut body = Body::outside(self, &written.name);
        let whole = body.declared_clip(written)?;
        let lengths = leader
            .sections
            .iter()
            .map(|it| Some(body.program.clips.get(it.clip.0 as usize)?.duration));
        let lengths: Vec<f32> = lengths.collect::<Option<_>>()?;
        let length: f32 = lengths.iter().sum();
        if whole.duration + SLACK < length {
            let message = format!(
                "this track lasts {:.3}s, but must be as long as its montage's sections, which last {length:.3}s",
                whole.duration
            );
            return body.bad_clip(written.source.span, message);
        }
        leader.note_source(&whole, written);
        let name = format!("{}.{}", leader.name, self.program.slots[slot as usize].name);
        let (mut sections, mut start) = (leader.sections.clone(), 0f32);
        for (section, duration) in sections.iter_mut().zip(lengths) {
            let (mut clip, end) = (whole.clone(), start + duration);
            // An event on a join belongs to the later section.
            clip.events.retain(|event| event.time < end - SLACK || end >= length);
            clip.events
                .iter_mut()
                .filter(|it| (it.time - start).abs() <= SLACK)
                .for_each(|it| it.time = start);
            clip.narrow(start.min(whole.duration), end.min(whole.duration));
            let name = format!("{name}.{}", self.program.sections[section.name as usize - 1]);
            (section.clip, start) = (ClipId(self.program.clips.len() as u32), end);
            self.program.clips.push(hir::Clip {
                name,
                duration,
                loops: false,
                montage: Some(index),
                ..clip
            });
        }
        let (fades, profiles, rate) = (leader.fades, leader.profiles, leader.rate);
        let track = plain(name, Role::Track(index + 1), slot);
        self.program.montages.push(hir::Montage { fades, profiles, rate, sections, ..track });
        leader.tracks.push(self.program.montages.len() as u32);
        Some(())
    }

    pub(super) fn declare_montage(&mut self, index: usize, written: &'a ast::Montage) {
        let mut montage = self.program.montages[index].clone();
        montage.slot =
            self.handle_named(Handle::Slot, &written.slot.text, written.slot.span).unwrap_or(0);
        for (end, fade) in written.fades.iter().enumerate() {
            fade.iter()
                .for_each(|fade| self.declare_fade(&mut montage, (&written.name, end), fade));
        }
        let rate = written.rate.as_ref().and_then(|rate| self.amount(&written.name, rate));
        montage.rate = rate.unwrap_or(montage.rate);
        if !(1..=MOST_SECTIONS).contains(&written.sections.len()) {
            self.bad_declaration(written.name.span, "a montage needs from 1 to 1,024 sections");
        }
        self.forbid_repeats(written.sections.iter().map(|section| &section.0.name));
        let (mut kind, owner) = (None, Some(index as u32));
        for (index, (section, next)) in written.sections.iter().enumerate() {
            let following = (index + 1 < written.sections.len()).then_some(index as u32 + 1);
            montage.sections[index].next =
                next.as_ref().map_or(following, |next| self.section_named(written, next));
            let Some(clip) = Body::outside(self, &section.name).declared_clip(section) else {
                continue;
            };
            if *kind.get_or_insert(clip.kind()) != clip.kind() {
                let message = "a montage's sections must all be additive, or none";
                self.report(Diagnostic::new(codes::BAD_CLIP, section.source.span, message));
            }
            // Each role can be on a skeleton of its own.
            if written.cast.roles.is_empty() {
                montage.note_source(&clip, section);
            }
            montage.sections[index].clip = ClipId(self.program.clips.len() as u32);
            self.program.clips.push(hir::Clip {
                name: format!("{}.{}", montage.name, clip.name),
                loops: false,
                montage: owner,
                ..clip
            });
        }
        for track in &written.tracks {
            self.declare_track((&mut montage, index as u32), track);
        }
        Body::outside(self, &written.name).cast(&mut montage, written);
        self.program.montages[index] = montage;
    }

    /// Reports each montage of several assets that no graph could play, for want of a retarget.
    pub(super) fn check_montage_sources(&mut self) {
        let program = &self.program;
        // A retarget that was refused would be missed here too.
        if self.diagnostics.iter().any(|it| it.code == codes::BAD_RETARGET) {
            return;
        }
        for montage in program.montages.iter().filter(|montage| montage.sources.len() > 1) {
            let skeletons = program.graphs.iter().map(|graph| &program.skeletons[graph.skeleton]);
            let misfits = skeletons.map(|it| (it, program.foreign_sources(montage, it.asset)));
            let Some((nearest, foreign)) = misfits.min_by_key(|it| it.1.len()) else { continue };
            for (asset, span) in foreign {
                let (maker, player) = (&self.catalog.asset(asset).name, &nearest.name);
                let message = format!(
                    "this section was made for `{maker}`, so `{}` cannot play on `{player}`",
                    montage.name
                );
                let help = format!("declare `retarget {maker} -> {player}`");
                self.diagnostics.push(Diagnostic::new(codes::BAD_CLIP, span, message).help(help));
            }
        }
    }

    /// `None` for `stop`, unless a section has that name.
    fn section_named(&mut self, montage: &ast::Montage, name: &Name) -> Option<u32> {
        let names = || montage.sections.iter().map(|section| section.0.name.text.as_str());
        let found = names().position(|known| known == name.text);
        if found.is_none() && name.text != "stop" && !self.is_broken(&name.text) {
            let message = format!("`{}` has no section `{}`", montage.name.text, name.text);
            let fix = posec_package::nearest(&name.text, names().chain(["stop"])).map(Into::into);
            self.report(Diagnostic::new(codes::UNKNOWN_NAME, name.span, message).suggest(fix));
        }
        found.map(|index| index as u32)
    }
}
