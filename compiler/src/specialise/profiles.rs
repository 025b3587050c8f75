//! Blend profiles. A fade goes on as usual, and a layer over it takes a mask's joints further towards where it is going.

use posec_lang::Span;
use posec_lang::hir::Fade;

use super::fades::Fader;
use super::recipe::{NONE, WHOLE};
use super::value::Value;
use super::{Specialiser, Step};
use crate::ir::{Binary, Compare, Val};
use crate::layout::{fade, record};

/// A mask, and how many times as fast its joints go. At one, they go as the rest do.
#[derive(Clone, Copy)]
pub struct Profile {
    pub mask: Val,
    pub times: Val,
}

impl Profile {
    pub const EVEN: Self = Self { mask: Val::Int(0), times: WHOLE };
}

impl Specialiser<'_> {
    pub(super) fn select_profile(
        &mut self,
        is_first: Val,
        first: Profile,
        second: Profile,
    ) -> Profile {
        let b = &mut self.unit.b;
        Profile {
            mask: b.select(is_first, first.mask, second.mask),
            times: b.select(is_first, first.times, second.times),
        }
    }

    /// That of a fade's last switch.
    pub(super) fn profile_in_use(&mut self, fade: &Fade, fader: Fader) -> Step<Profile> {
        let mut found = Profile::EVEN;
        for profile in &fade.profiles {
            let mask = Val::Int(self.known_int(&profile.mask, "the mask of a fade")?);
            let is_used = self.has_easing(fader, profile.easing);
            found = self.select_profile(
                is_used,
                Profile { mask, times: Val::float(profile.times) },
                found,
            );
        }
        Ok(found)
    }

    /// Whether a fade with a profile is under way.
    pub(super) fn is_profiled(&mut self, fade: &Fade, fader: Fader) -> Val {
        let mut is_used = Val::Int(0);
        for profile in &fade.profiles {
            let has_easing = self.has_easing(fader, profile.easing);
            is_used = self.unit.b.binary(Binary::Or, is_used, has_easing);
        }
        let lasts = self.float_at(fader.state.plus(fade::LASTS));
        let is_fading = self.unit.b.compare(Compare::Less, NONE, lasts);
        self.unit.b.binary(Binary::And, is_used, is_fading)
    }

    fn has_easing(&mut self, fader: Fader, easing: u32) -> Val {
        let chosen = self.int_at(fader.state.plus(fade::EASING));
        self.unit.b.compare(Compare::Equal, chosen, Val::Int(easing as i32))
    }

    /// A profile as the note of a jump holds it.
    pub(super) fn packed_profile(&mut self, Profile { mask, times }: Profile) -> Val {
        let b = &mut self.unit.b;
        let mask = b.unary(crate::ir::Unary::ToFloat, mask);
        let mask = b.multiply(mask, Val::float(record::PROFILE_STRIDE));
        b.add(mask, times)
    }

    /// Takes a profile's joints on from a blend in which `target` has some weight. `kind` is the record by which it is
    /// joined: a layer, or for an additive that is fading in, its own.
    pub(super) fn hasten(
        &mut self,
        kind: u32,
        [blend, target]: [&Value; 2],
        (profile, weight): (Profile, Val),
        span: Span,
    ) -> Step {
        let b = &mut self.unit.b;
        let ahead = b.multiply(weight, profile.times);
        let ahead = b.binary(Binary::Min, ahead, WHOLE);
        let mut more = b.subtract(ahead, weight);
        if kind == record::LAYER {
            let left = b.subtract(WHOLE, weight);
            let left = b.binary(Binary::Max, left, Val::float(f32::MIN_POSITIVE));
            more = b.divide(more, left);
        }
        let words = u64::from(record::LAYER_MASK) + 1;
        let address = self.record(kind, Val::Int(record::PROFILE as i32), words, 2, span)?;
        self.unit.b.store(address.plus(record::LAYER_TOP), target.parts()[0].word());
        self.unit.b.store(address.plus(record::LAYER_MASK), profile.mask);
        Ok(self.edited(address, blend, more))
    }
}
