//! Lowers state machines, and the `over` that they share with `if` and `match`.

use super::{Kind, Lowering, Part};
use crate::ast::*;

impl Lowering<'_> {
    pub(super) fn machine(&mut self, part: Part) -> Option<Machine> {
        let (name, body) = (self.name(part.values().next()?), part.find(Kind::Entries)?);
        // The block's `fps` covers the heading as well.
        self.with_fps_of(body, |this| {
            let broken_over = part.find(Kind::Error);
            let over =
                broken_over.map(|it| Over { time: this.expr(it), easing: None, faster: None });
            let mut machine = Machine {
                name,
                over: over.or_else(|| this.over(part)),
                states: Vec::new(),
                aliases: Vec::new(),
                conduits: Vec::new(),
                transitions: Vec::new(),
                damaged: body.find(Kind::Error).is_some(),
            };
            this.entries(body, |this, line| this.machine_line(&mut machine, line));
            Some(machine)
        })
    }

    fn machine_line(&mut self, machine: &mut Machine, line: Part) -> Option<()> {
        let mut values = line.values();
        let first = values.next()?;
        match line.kind {
            Kind::State => machine.states.push((self.name(first), self.expr(values.next()?))),
            Kind::Alias => {
                let states = values.map(|it| self.state_name(it)).collect();
                machine.aliases.push((self.name(first), states));
            }
            Kind::Conduit => machine.conduits.extend(self.names(line)),
            _ => machine.transitions.push(Transition {
                from: first.values().map(|it| self.state_name(it)).collect(),
                to: self.name(values.next()?),
                when: line.find(Kind::When).and_then(|it| Some(self.expr(it.values().next()?))),
                over: self.over(line),
                action: line.find(Kind::Block).map(|block| self.expr(block)),
            }),
        }
        Some(())
    }

    /// `*` has been reported, and is read as `any`.
    fn state_name(&self, part: Part) -> Name {
        match self.text(part) {
            "*" => Name { text: "any".into(), span: part.span },
            _ => self.name(part),
        }
    }

    fn over(&mut self, parent: Part) -> Option<Over> {
        self.fade_time(parent.find(Kind::Over)?)
    }

    pub(super) fn fade_time(&mut self, fade: Part) -> Option<Over> {
        let faster = fade.find(Kind::Faster).and_then(|faster| {
            let mut values = faster.values().map(|it| self.expr(it));
            Some((values.next()?, values.next()))
        });
        let mut values = fade.values().filter(|it| it.kind != Kind::Faster).map(|it| self.expr(it));
        Some(Over { time: values.next()?, easing: values.next(), faster })
    }

    /// Wraps an `if` or a `match` in its `over`, if it has one.
    pub(super) fn fading(&mut self, part: Part, kind: ExprKind) -> ExprKind {
        match self.over(part) {
            Some(over) => ExprKind::Fading(Box::new(Expr { kind, span: part.span }), over.into()),
            None => kind,
        }
    }
}
