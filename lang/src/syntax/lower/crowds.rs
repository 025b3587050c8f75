//! Lowers a `crowd`. What picks a member's state becomes a graph of the crowd's name, with the state as its output.

use super::{Kind, Lowering, Part};
use crate::ast::*;

impl Lowering<'_> {
    pub(super) fn crowd(&mut self, part: Part, mut picker: Function) -> Option<Crowd> {
        let body = part.find(Kind::Entries)?;
        let (mut states, mut pick) = (Vec::new(), None);
        let blends = self.with_fps_of(body, |this| {
            this.option(body, &[Kind::Blends], |this, line| {
                let mut values = line.values();
                Some((this.expr(values.next()?), this.expr(values.next()?)))
            })
        });
        self.scoped_entries(body, |this, line| match line.kind {
            Kind::State => this.shared_state(line).map(|state| states.push(state)),
            Kind::Pick => this.set(&mut pick, "pick", line),
            _ => Some(()),
        });
        // Its states are an enum, and half of one would only lead to more errors.
        if body.find(Kind::Error).is_some() {
            return None;
        }

        let span = picker.name.span;
        let named = |text: &str| Name { text: text.into(), span };
        let own_type = || Some(Type { kind: TypeKind::Named(picker.name.clone(), None), span });
        let value = pick.unwrap_or_else(|| {
            picker.params.push(Param { name: named("state"), ty: own_type(), default: None });
            Expr { kind: ExprKind::Name("state".into()), span }
        });
        let picked = Binding { name: named(PICKED), ty: own_type(), value };
        let statements = vec![
            Statement::Bind(BindingKind::Output, picked),
            Statement::Expr(Expr { kind: ExprKind::Rest, span }),
        ];
        picker.body = Some(Expr { kind: ExprKind::Block(statements), span: body.span });
        Some(Crowd { picker, states, blends })
    }

    fn shared_state(&mut self, line: Part) -> Option<SharedState> {
        let mut values = line.values();
        let (name, clips) = (self.name(values.next()?), self.expr(values.next()?));
        let mut state = SharedState { name, clips, count: None, on_demand: false, then: None };
        if let Some(option) = values.next() {
            state.on_demand = option.kind == Kind::OnDemand;
            state.count = Some(self.expr(option.values().next()?));
            state.then = option.values().nth(1).map(|name| self.name(name));
        }
        Some(state)
    }
}
