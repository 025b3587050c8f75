//! The graph's side of montages. The vm plays them, before the body runs, and a slot reads the
//! records that it left.

use posec_lang::Span;

use super::recipe::{NONE, WHOLE, pose};
use super::value::Value;
use super::{Specialiser, Step};
use crate::ir::{self, Address, Binary, Space, Val};
use crate::layout::{FULL_BODY, player, record};

impl Specialiser<'_> {
    /// Makes room for each montage's player, and for the words that random choosers keep.
    pub(super) fn place_players(&mut self, span: Span) -> Step<()> {
        self.reserve(Space::Logic, self.program.memories.len() as u64, span)?;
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
        Ok(())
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

    /// A base pose, under whatever montages are playing in a slot.
    pub(super) fn slot_pose(&mut self, args: &[Value], span: Span) -> Step {
        let Val::Int(slot) = args[1].word() else { return self.unknown(span, "the slot") };
        self.slots.insert(slot as u32);
        let (mut full, mut additive, mut left, mut jumped) =
            (Vec::new(), Vec::new(), WHOLE, Val::Int(0));
        for (handle, montage) in (1..).zip(&self.program.montages) {
            let clip = self.program.clip(montage.sections[0].clip);
            if montage.slot != slot as u32 || !self.program.plays_on(clip, self.skeleton.asset) {
                continue;
            }
            let start = Address::at(Space::Logic, self.out.players + handle * player::WORDS);
            let (weight, jumps) = (
                self.float_at(start.plus(player::WEIGHT)),
                self.int_at(start.plus(player::JUMPED)),
            );
            jumped = self.unit.b.binary(Binary::Or, jumped, jumps);
            let sample =
                pose(self.offset(start.plus(player::SAMPLE)), Val::Int(clip.kind() as i32));
            if clip.additive.is_some() {
                additive.push((sample, weight));
            } else {
                left = self.unit.b.subtract(left, weight);
                full.push([weight.into(), sample].into_iter().collect());
            }
        }
        let mut result = args[0].clone();
        if !full.is_empty() {
            let entries = std::iter::once([left.into(), result.clone()].into_iter().collect())
                .chain(full)
                .collect();
            let plays = self.unit.b.compare(ir::Compare::Less, left, WHOLE);
            result = self.branch(
                (&posec_lang::Type::Pose, span),
                plays,
                [false; 2],
                |this| this.mix(&entries, span),
                |_| Ok(result),
            )?;
        }
        for (sample, weight) in additive {
            result = self.overlay(
                record::ADD,
                &[result, sample, Val::Int(FULL_BODY as i32).into(), weight.into()],
                span,
            )?;
        }
        self.jump(&result, jumped, args[2].word(), span)
    }
}
