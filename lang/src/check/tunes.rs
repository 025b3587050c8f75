//! Values that a host can change while the program runs.

use super::Checker;
use super::body::Body;
use super::names::Global;
use crate::Type;
use crate::ast::{self, ExprKind as Ast, Item, Name};
use crate::hir::{Tune, TuneKind};

const KINDS: [(TuneKind, Type); 4] = [
    (TuneKind::Bool, Type::Bool),
    (TuneKind::Int, Type::Int),
    (TuneKind::Float, Type::Float),
    (TuneKind::Angle, Type::Angle),
];

impl<'a> Checker<'a> {
    pub(super) fn name_tune(&mut self, name: &Name) {
        self.add_value(name, Global::Tune(self.program.tunes.len() as u32));
        let name = self.host_name(name);
        self.program.tunes.push(Tune { name, kind: TuneKind::Float, default: 0.0, range: None });
    }

    /// This gives them their types, so it comes before anything that can read one.
    pub(super) fn declare_tunes(&mut self, items: impl Iterator<Item = &'a Item>) {
        let tunes = items.filter_map(|item| match item {
            Item::Tune(binding, range) => Some((binding, range.as_ref())),
            _ => None,
        });
        for (index, (binding, range)) in tunes.enumerate() {
            Body::outside(self, &binding.name).tune(index, binding, range);
        }
    }

    pub(super) fn tune_type(&self, index: u32) -> Type {
        let kind = self.program.tunes[index as usize].kind;
        KINDS.into_iter().find(|it| it.0 == kind).map_or(Type::Error, |it| it.1)
    }
}

impl<'a> Body<'_, 'a> {
    fn tune(
        &mut self,
        index: usize,
        written: &'a ast::Binding,
        range: Option<&'a ast::Expr>,
    ) -> Option<()> {
        let ends = match range.map(|range| (&range.kind, range.span)) {
            None => Vec::new(),
            Some((Ast::Range(Some(least), Some(most)), _)) => vec![&**least, most],
            Some((Ast::Error, _)) => return None,
            Some((_, span)) => {
                self.bad_declaration(span, "a tune's range has both its ends, such as `0s..1s`");
                return None;
            }
        };
        let values: Vec<_> =
            [&written.value].into_iter().chain(ends).map(|it| self.value(it)).collect();
        let ty = match &written.ty {
            Some(ty) => self.written_type(ty),
            None => values.iter().fold(Type::Never, |ty, value| ty.join(&value.ty)),
        };
        let Some((kind, _)) = KINDS.into_iter().find(|it| it.1 == ty) else {
            if !ty.is_error() {
                let message =
                    format!("a tune is a number or a `bool`, and this is {}", self.a(&ty));
                self.bad_declaration(written.value.span, message);
            }
            return None;
        };
        self.program.tunes[index].kind = kind;
        let number = |value| {
            let value = self.coerce(value, &ty);
            self.known_number(&value)
        };
        let numbers: Vec<f64> = values.into_iter().map(number).collect::<Option<_>>()?;
        let tune = &mut self.program.tunes[index];
        (tune.default, tune.range) = (numbers[0], numbers[1..].try_into().ok());
        if !tune.allows(tune.default) {
            self.bad_declaration(written.value.span, "this value is outside the tune's range");
        }
        Some(())
    }
}
