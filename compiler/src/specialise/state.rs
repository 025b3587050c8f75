//! State that lasts from frame to frame: where each call site's lies, and when it starts afresh.

use posec_lang::Span;
use posec_lang::check::codes as checks;
use posec_lang::hir::Expr;
use posec_lang::limits::STATE_BYTES;

use super::flow::Phase;
use super::mapping::slot;
use super::value::{Fix, Place, Shape, Word};
use super::{Specialiser, Step};
use crate::cells::{Kind, Lacking};
use crate::ir::{Address, Binary, Compare, Space, Type, Val};
use crate::layout::{cosmetic, logic};

/// The part of a block of state that a function, or one turn of a loop, shares out.
#[derive(Clone, Copy)]
pub struct Region {
    /// The next free word. Its index is where the region starts, and its offset how much is used.
    pub next: Address,
}

impl Region {
    pub fn new(space: Space, start: Val) -> Self {
        let offset = if start.is_constant() { start.bits() } else { 0 };
        Self { next: Address { space, index: start.register(), offset } }
    }

    pub fn used(self) -> u64 {
        self.next.offset.into()
    }
}

impl Specialiser<'_> {
    pub(super) fn reserve(&mut self, space: Space, words: u64, span: Span) -> Step<Address> {
        let unit = &mut self.unit;
        if (unit.logic.used() + unit.cosmetic.used()).saturating_add(words) > STATE_BYTES / 4 {
            let message =
                format!("an instance's state grows past the limit of {} MiB", STATE_BYTES >> 20);
            let help = "each call of a node, and each turn of a loop, has `keep`s of its own";
            return Err(self.diagnostic(checks::TOO_MUCH_STATE, span, message).help(help).into());
        }
        let region = if space == Space::Logic { &mut unit.logic } else { &mut unit.cosmetic };
        let address = region.next;
        region.next.offset += words as u32;
        Ok(address)
    }

    /// A place in the state of the phase that is running.
    pub(super) fn state(&mut self, shape: Shape, span: Span) -> Step<Place> {
        let space = if self.unit.phase == Phase::Update { Space::Logic } else { Space::Cosmetic };
        Ok(Place { address: self.reserve(space, shape.words(), span)?, shape })
    }

    /// An address as a number of words from the start of its space.
    pub(super) fn offset(&mut self, address: Address) -> Val {
        self.unit
            .b
            .add(address.index.map_or(Val::Int(0), Val::Register), Val::Int(address.offset as i32))
    }

    /// The count of frames of the phase that is running.
    pub(super) fn tick(&mut self) -> Val {
        let address = match self.unit.phase {
            Phase::Update => Address::at(Space::Logic, logic::TICK),
            Phase::Evaluate => Address::at(Space::Cosmetic, cosmetic::TICK),
        };
        self.unit.b.load(Type::Int, address)
    }

    /// Whether this code did not run in the last frame. Code that always runs together shares a stamp.
    pub(super) fn fresh(&mut self, span: Span) -> Step<Val> {
        if let Some(fresh) = self.unit.flow.fresh {
            return Ok(fresh);
        }
        let stamp = self.state(Shape::Word(Word::Int), span)?;
        let (last, now) = (self.view(&stamp).word(), self.tick());
        self.unit.b.store(stamp.address, now);
        let fresh = self.unit.b.compare(Compare::NotEqual, last, self.unit.previous);
        self.unit.flow.fresh = Some(fresh);
        self.unit.stamps.insert(fresh, stamp.address.offset);
        self.mark("entered", Kind::Stamp(slot(stamp.address)));
        Ok(fresh)
    }

    /// A place for a `keep`, and the flag before it that says whether it lacks its first value.
    pub(super) fn flagged(&mut self, shape: Shape, span: Span) -> Step<(Place, Address)> {
        let flag = self.state(Shape::Word(Word::Int), span)?.address;
        Ok((self.state(shape, span)?, flag))
    }

    /// `placed` is from [`flagged`](Self::flagged), and is on the map already.
    pub(super) fn keep(&mut self, first: &Expr, placed: Option<Place>, span: Span) -> Step<Place> {
        let (fresh, stamp) = (self.fresh(span)?, self.stamp());
        let flag = match &placed {
            Some(Place { address, .. }) => Address { offset: address.offset - 1, ..*address },
            None => self.state(Shape::Word(Word::Int), span)?.address,
        };
        let lacking = self.int_at(flag);
        let starts = self.unit.b.binary(Binary::Or, fresh, lacking);
        let mut kept = None;
        self.when(span, starts, true, |this| {
            // This runs only on entry, so whatever state it has is always new, and none is carried over.
            let marked = this.unit.cells.len();
            this.unit.flow.fresh = Some(Val::Int(1));
            this.unit.b.store(flag, Val::Int(0));
            let value = this.expr(first)?;
            this.unit.cells.truncate(marked);
            let shape = this.shape(&first.ty, &value, Fix::Least, span)?;
            let place = kept.insert(placed.clone().map_or_else(|| this.state(shape, span), Ok)?);
            this.store_finite(place, &value, true, span, "a `keep`")
        })?;
        let kept = kept.ok_or(super::Halt::Left)?;
        if placed.is_none() && stamp.is_some() {
            let mut words =
                self.sources.text(span).split(|c: char| c.is_whitespace() || ":=/".contains(c));
            let name = words.next().unwrap_or_default();
            self.hold((name, &first.ty), &kept, stamp, Lacking::Flag(flag.offset));
        }
        Ok(kept)
    }
}
