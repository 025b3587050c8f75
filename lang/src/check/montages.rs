//! Slots, and the montages that play in them.

use rustc_hash::FxHashMap;

use super::annotations::Handle;
use super::body::Body;
use super::names::Global;
use super::{Checker, codes};
use crate::Diagnostic;
use crate::ast::{self, Item, Name};
use crate::hir::{self, ClipId};

/// Of a montage that does not say how it fades, in seconds.
const FADE: f32 = 0.2;
const MOST_SECTIONS: usize = 1024;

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
                    self.program.montages.push(hir::Montage {
                        name,
                        slot: 0,
                        fade_in: FADE,
                        fade_out: FADE,
                        rate: 1.0,
                        sections,
                        sources: Vec::new(),
                    });
                }
                _ => {}
            }
        }
    }

    pub(super) fn declare_montage(&mut self, index: usize, written: &'a ast::Montage) {
        let mut montage = self.program.montages[index].clone();
        montage.slot =
            self.handle_named(Handle::Slot, &written.slot.text, written.slot.span).unwrap_or(0);
        let mut body = Body::outside(self, &written.name);
        let settings = [
            (&written.fade_in, &mut montage.fade_in),
            (&written.fade_out, &mut montage.fade_out),
            (&written.rate, &mut montage.rate),
        ];
        for (expr, setting) in
            settings.into_iter().filter_map(|(expr, setting)| Some((expr.as_ref()?, setting)))
        {
            match body.float(expr) {
                Some(..0.0) => {
                    body.bad_declaration(expr.span, "a montage's fades and rate cannot be negative")
                }
                value => *setting = value.unwrap_or(*setting),
            }
        }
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
            if !clip.bodiless && montage.sources.iter().all(|known| known.0 != clip.asset) {
                montage.sources.push((clip.asset, section.source.span));
            }
            montage.sections[index].clip = ClipId(self.program.clips.len() as u32);
            self.program.clips.push(hir::Clip {
                name: format!("{}.{}", montage.name, clip.name),
                loops: false,
                montage: owner,
                ..clip
            });
        }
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
