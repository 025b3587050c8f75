//! Locals, and the parts of them that an expression reads or an assignment writes.

use posec_lang::hir::{self, BindingKind, CurveId, Expr, ExprKind, LocalId};
use posec_lang::{Span, Type};

use super::flow::Unit;
use super::value::{Bone, Fix, Place, Shape, Value};
use super::{Specialiser, Step};
use crate::ir::{Compare, Op, Space, Val};

/// Where a value is. One in memory is read no further than it must be.
#[derive(Clone)]
pub enum Slot {
    Value(Value),
    /// An index into the flow's `vars`.
    Var(usize),
    /// Memory that code may change.
    Mutable(Place),
    /// Memory that stays as it is for the rest of this phase.
    Steady(Place),
}

enum Root {
    Slot(Slot),
    Joint(hir::Space, Bone),
    Curve(CurveId),
}

enum Path<'e> {
    Part(u32),
    Lanes(&'e [u8]),
    /// Of an array of some type, at an index that is not known.
    Element(&'e Type, Val),
}

impl Specialiser<'_> {
    pub(super) fn slot(&mut self, local: LocalId) -> &mut Slot {
        let frame = self.frames.len() - 1;
        &mut self.frames[frame].locals[local.0 as usize]
    }

    pub(super) fn bind(
        &mut self,
        kind: BindingKind,
        local: LocalId,
        first: &Expr,
        span: Span,
    ) -> Step<()> {
        let slot = match kind {
            BindingKind::Keep => {
                let placed = match (self.frame().placed.contains(&local), self.slot(local)) {
                    (true, Slot::Mutable(place)) => Some(place.clone()),
                    _ => None,
                };
                Slot::Mutable(self.keep(first, placed, span)?)
            }
            BindingKind::Let | BindingKind::Output => Slot::Value(self.expr(first)?),
            BindingKind::Var => {
                let value = self.expr(first)?;
                if value.is_large() && !self.folding {
                    let shape = self.shape(&first.ty, &value, Fix::Least, span)?;
                    let place = self.temporary(shape, span)?;
                    self.store(&place, &value, span)?;
                    Slot::Mutable(place)
                } else {
                    Slot::Var(self.unit.flow.vars.push(value))
                }
            }
        };
        *self.slot(local) = slot;
        Ok(())
    }

    pub(super) fn fetch(&mut self, slot: Slot, span: Span) -> Step {
        match slot {
            Slot::Value(value) => Ok(value),
            Slot::Var(index) => Ok(self.unit.flow.vars.get(index).clone()),
            Slot::Mutable(place) => self.load(&place, span),
            Slot::Steady(place) => Ok(self.view(&place)),
        }
    }

    pub(super) fn len_of(&self, slot: &Slot) -> u32 {
        match slot {
            Slot::Value(value) => value.len(),
            Slot::Var(index) => self.unit.flow.vars.get(*index).len(),
            Slot::Mutable(place) | Slot::Steady(place) => place.shape.len(),
        }
    }

    pub(super) fn locate(&mut self, expr: &Expr) -> Step<Slot> {
        let (mut root, mut steps) = (expr, Vec::new());
        while let ExprKind::Field(base, _) | ExprKind::Index(base, _) = &root.kind {
            steps.push(root);
            root = base;
        }
        let whole = match root.kind {
            ExprKind::Local(local) => self.slot(local).clone(),
            _ => Slot::Value(self.expr(root)?),
        };
        // The indices come first, since one may assign to the very variable that is being read.
        let mut indices = Vec::new();
        for step in steps.into_iter().rev() {
            indices.push(match &step.kind {
                ExprKind::Field(base, field) => (&base.ty, Val::Int(*field as i32), step.span),
                ExprKind::Index(base, index) => (&base.ty, self.word(index)?, index.span),
                _ => unreachable!("a step is a field or an index"),
            });
        }
        indices.into_iter().try_fold(whole, |whole, (ty, asked, span)| {
            let at = self.clamped(asked, self.len_of(&whole), span)?;
            self.within(whole, ty, at, span)
        })
    }

    fn index(&mut self, index: &Expr, length: u32) -> Step<Val> {
        let asked = self.word(index)?;
        self.clamped(asked, length, index.span)
    }

    /// An index, kept within a length.
    fn clamped(&mut self, asked: Val, length: u32, span: Span) -> Step<Val> {
        if length == 0 {
            return self.error(super::codes::WRONG_LENGTH, span, "this array is empty");
        }
        let clamped = self.unit.b.clamp(asked, Val::Int(0), Val::Int(length as i32 - 1));
        let outside = self.unit.b.compare(Compare::NotEqual, asked, clamped);
        self.fault_if(outside, span, "an index was out of range")?;
        Ok(clamped)
    }

    /// A field or an element, at an index that is within the whole.
    pub(super) fn within(&mut self, whole: Slot, ty: &Type, index: Val, span: Span) -> Step<Slot> {
        // An argument whose constants take no memory has elements of several sizes.
        let reaches =
            |place: &Place| index.is_constant() || matches!(place.shape, Shape::Array(..));
        Ok(match whole {
            Slot::Mutable(place) if reaches(&place) => Slot::Mutable(self.element(&place, index)),
            Slot::Mutable(_) => return self.unknown(span, "this index"),
            Slot::Steady(place) | Slot::Value(Value::Stored(place)) if reaches(&place) => {
                let part = self.element(&place, index);
                self.steady(part)
            }
            _ => {
                let whole = self.fetch(whole, span)?;
                if index.is_constant() {
                    return Ok(Slot::Value(self.part(&whole, index.bits())));
                }
                let place = self.addressable(ty, &whole, span)?;
                if !whole.is_constant() && !whole.is_large() {
                    let Unit { b, counters, .. } = &mut self.unit;
                    counters.iter_mut().for_each(|it| it.1 |= b.follows_from(index, it.0));
                }
                let part = self.element(&place, index);
                self.steady(part)
            }
        })
    }

    /// Memory that stays as it is; or, if it is all known when compiling, its value.
    pub(super) fn steady(&mut self, place: Place) -> Slot {
        if place.shape.words() == 0 { Slot::Value(self.view(&place)) } else { Slot::Steady(place) }
    }

    pub(super) fn swizzle(&mut self, vector: Val, lanes: &[u8]) -> Val {
        match lanes {
            [lane] => self.unit.b.lane(vector, *lane),
            _ => self.unit.b.swizzle(
                vector,
                [0, 1, 2, 3].map(|at| lanes.get(usize::from(at)).copied().unwrap_or(at)),
            ),
        }
    }

    pub(super) fn assign(
        &mut self,
        target: &Expr,
        old: Option<LocalId>,
        value: &Expr,
        span: Span,
    ) -> Step<()> {
        let mut path = Vec::new();
        let root = self.target(target, &mut path)?;
        if let Some(old) = old {
            let mut part = self.read(&root, span)?;
            for step in &path {
                part = self.follow(part, step, span)?;
            }
            *self.slot(old) = Slot::Value(part);
        }
        let value = self.expr(value)?;
        if let Root::Slot(Slot::Mutable(place)) = &root
            && path.is_empty()
        {
            return self.write_place(place, &value, span);
        }
        let whole = self.read(&root, span)?;
        let whole = self.replace(whole, &path, value, span)?;
        match root {
            Root::Slot(Slot::Var(index)) => self.unit.flow.vars.set(index, whole),
            Root::Slot(Slot::Mutable(place)) => self.write_place(&place, &whole, span)?,
            Root::Slot(_) => {
                unreachable!("the checker lets only a `var` or a `keep` be assigned to")
            }
            Root::Curve(curve) => self.write_curve(curve, whole.word(), span)?,
            Root::Joint(space, bone) => {
                let channels = if let Some(&Path::Part(channel)) = path.first() {
                    channel..channel + 1
                } else {
                    0..3
                };
                for channel in channels {
                    self.write_joint(
                        space,
                        bone,
                        channel as usize,
                        whole.parts()[channel as usize].word(),
                        span,
                    )?;
                }
            }
        }
        Ok(())
    }

    fn write_place(&mut self, place: &Place, value: &Value, span: Span) -> Step<()> {
        match place.address.space {
            Space::Scratch => self.store(place, value, span),
            _ => self.store_finite(place, value, false, span, "a `keep`"),
        }
    }

    /// What an assignment writes, and the path from there to its target.
    fn target<'e>(&mut self, target: &'e Expr, path: &mut Vec<Path<'e>>) -> Step<Root> {
        let (base, index) = match &target.kind {
            ExprKind::Joint { space, bone, .. } => {
                return Ok(Root::Joint(*space, self.expr(bone)?.bone()));
            }
            ExprKind::CurveValue { curve, .. } => return Ok(Root::Curve(self.curve(curve)?)),
            ExprKind::Swizzle(base, lanes) => {
                let root = self.target(base, path)?;
                path.push(Path::Lanes(lanes));
                return Ok(root);
            }
            ExprKind::Field(base, index) => (base, Ok(*index)),
            ExprKind::Index(base, index) => (base, Err(index)),
            _ => return self.locate(target).map(Root::Slot),
        };
        let root = self.target(base, path)?;
        let index = match (index, &root) {
            (Ok(field), _) => Val::Int(field as i32),
            (Err(index), Root::Slot(slot)) if path.is_empty() => {
                self.index(index, self.len_of(slot))?
            }
            (Err(index), _) => {
                let whole = self.read(&root, target.span)?;
                let array = path
                    .iter()
                    .try_fold(whole, |part, step| self.follow(part, step, target.span))?;
                self.index(index, array.len())?
            }
        };
        if let Root::Slot(slot @ Slot::Mutable(_)) = root {
            return self.within(slot, &base.ty, index, target.span).map(Root::Slot);
        }
        path.push(if index.is_constant() {
            Path::Part(index.bits())
        } else {
            Path::Element(&base.ty, index)
        });
        Ok(root)
    }

    fn read(&mut self, root: &Root, span: Span) -> Step {
        match root {
            Root::Slot(slot) => self.fetch(slot.clone(), span),
            Root::Joint(space, bone) => Ok(self.read_joint(None, *space, *bone).into()),
            Root::Curve(curve) => Ok(self.read_curve(None, *curve).into()),
        }
    }

    fn follow(&mut self, whole: Value, step: &Path, span: Span) -> Step {
        match *step {
            Path::Part(index) => Ok(self.part(&whole, index)),
            Path::Lanes(lanes) => Ok(self.swizzle(whole.word(), lanes).into()),
            Path::Element(ty, index) => {
                let element = self.within(Slot::Value(whole), ty, index, span)?;
                self.fetch(element, span)
            }
        }
    }

    /// A value with the part at the end of a path replaced.
    fn replace(&mut self, whole: Value, path: &[Path], new: Value, span: Span) -> Step {
        let Some((step, rest)) = path.split_first() else {
            return self.same_lengths(&whole, &new, span).map(|()| new);
        };
        let part = self.follow(whole.clone(), step, span)?;
        let part = self.replace(part, rest, new, span)?;
        Ok(match *step {
            Path::Part(index) => {
                self.spend(u64::from(whole.len()) / 8, span)?;
                let mut parts = whole.parts().to_vec();
                parts[index as usize] = part;
                Value::Parts(parts.into())
            }
            Path::Lanes(&[lane]) => {
                self.unit.b.op(Op::Insert(whole.word(), lane, part.word())).into()
            }
            Path::Lanes(lanes) => {
                let pick = |lane| {
                    lanes.iter().position(|&set| set == lane).map_or(lane, |from| 4 + from as u8)
                };
                self.unit
                    .b
                    .op(Op::Shuffle(whole.word(), part.word(), [0, 1, 2, 3].map(pick)))
                    .into()
            }
            Path::Element(ty, index) => {
                let array = self.spill(ty, &whole, span)?;
                let element = self.element(&array, index);
                self.store(&element, &part, span)?;
                self.view(&array)
            }
        })
    }

    fn same_lengths(&self, old: &Value, new: &Value, span: Span) -> Step<()> {
        match (old, new) {
            (Value::Word(_), _) => Ok(()),
            _ if old.len() != new.len() => self.wrong_length(span, old.len(), new.len()),
            (Value::Parts(old), Value::Parts(new)) => {
                old.iter().zip(&**new).try_for_each(|(old, new)| self.same_lengths(old, new, span))
            }
            _ => Ok(()),
        }
    }
}
