//! Random blocks, branches and loops.

use super::generator::{Binding, Generator, Kind, gaps};
use super::machine::{Code, Stop};
use super::probes::digest;
use super::types::{NOTHING, Type, Value};

impl Generator {
    pub fn braces(lines: Vec<Code>) -> Code {
        let template = format!("{{\n{}\n}}", gaps(lines.len(), "\n"));
        Code::strict(&template, lines, |_, mut values| Ok(values.pop().unwrap_or(NOTHING)))
    }

    /// Enough expressions that a function is not inlined, and a loop of three turns is not unrolled.
    pub fn padding() -> Code {
        Code::literal(format!("let _ = [{}]", "0,".repeat(260)), NOTHING)
    }

    /// If it `may_leave`, it may end with a jump in place of a value.
    pub fn block(&mut self, ty: &Type, depth: u32, may_leave: bool) -> Code {
        self.scoped(|this| {
            let count = this.rng.u32(..3) + u32::from(*ty == Type::Nothing);
            let first = this.scope.locals.len();
            let mut lines = if this.one_in(2) { this.probes(first) } else { Vec::new() };
            lines.extend((0..count).map(|_| this.statement(depth)));
            lines.extend(this.probes(first.saturating_sub(1)));
            match if may_leave { this.jump(depth) } else { None } {
                None if *ty == Type::Nothing => {}
                jump => lines.push(jump.unwrap_or_else(|| this.expr(ty, depth))),
            }
            Self::braces(lines)
        })
    }

    fn jump(&mut self, depth: u32) -> Option<Code> {
        if self.scope.can_break && !self.one_in(3) {
            return Some(Code::new("break".into(), |_| Err(Stop::Break)));
        }
        // A graph that returns early leaves the rest of itself untested.
        let ty = self.scope.result.clone().filter(|ty| *ty != Type::Pose || self.one_in(4))?;
        Some(match ty {
            Type::Nothing => Code::new("return".into(), |_| Err(Stop::Return(NOTHING))),
            _ => Code::strict("return $", vec![self.expr(&ty, depth)], |_, mut values| {
                Err(Stop::Return(values.remove(0)))
            }),
        })
    }

    pub fn statement(&mut self, depth: u32) -> Code {
        let depth = if self.affords(0) { depth } else { 0 };
        let statement = match self.rng.u32(..20) {
            0..6 => self.assignment(depth),
            6..9 if depth > 0 => Some(self.choice(&Type::Nothing, depth - 1)),
            9 if depth > 0 => Some(self.matching(&Type::Nothing, depth - 1)),
            10..13 if depth > 0 => self.repetition(depth - 1),
            13..17 if self.scope.kind == Kind::Rig => Some(self.rig_statement(depth)),
            13..15 if self.scope.kind == Kind::Logic => {
                let ty = self.plain_type();
                let value = self.expr(&ty, depth);
                Some(self.output(&ty, value))
            }
            17 => self
                .jump(0)
                .map(|jump| Self::either(self.condition(depth), Self::braces(vec![jump]), None)),
            18 => self.copy_and_change(depth),
            _ => None,
        };
        statement.unwrap_or_else(|| {
            let ty = self.any_type();
            let keeps = self.scope.kind != Kind::Fn && ty.is_plain() && self.one_in(2);
            if keeps {
                return self.keep(ty, depth);
            }
            let value = self.expr(&ty, depth);
            self.variable(ty, value)
        })
    }

    pub fn variable(&mut self, ty: Type, value: Code) -> Code {
        let (word, binding) =
            if self.one_in(4) { ("let", Binding::Let) } else { ("var", Binding::Var) };
        let local = self.local(ty, binding);
        let template = format!("{word} v{}: {} = $", local.id, local.ty);
        Code::strict(&template, vec![value], move |machine, mut values| {
            machine.bind(local.id, values.remove(0));
            Ok(NOTHING)
        })
    }

    fn keep(&mut self, ty: Type, depth: u32) -> Code {
        let first = self.sealed(&ty, depth);
        let local = self.local(ty, Binding::Keep);
        Code::new(format!("keep v{}: {} = {first}", local.id, local.ty), move |machine| {
            let cell = machine.kept(local.id, |machine| {
                first.run(machine).map(|value| machine.finite_or_blank(value, &local.ty))
            })?;
            machine.locals.insert(local.id, cell);
            Ok(NOTHING)
        })
    }

    pub fn output(&mut self, ty: &Type, value: Code) -> Code {
        let id = self.id();
        self.outputs.insert(id, ty.clone());
        Code::strict(&format!("output v{id}: {ty} = $"), vec![value], move |machine, mut values| {
            if machine.sound(values[0].is_finite()) {
                machine.outputs.insert(id, values.remove(0));
            }
            Ok(NOTHING)
        })
    }

    /// Most often a test of a local, which is the likeliest to change from frame to frame.
    fn condition(&mut self, depth: u32) -> Code {
        let ty = self.column();
        match self.read(&ty, 0).filter(|_| !self.one_in(3)) {
            Some(local) => {
                Code::pure("(digest($) > 0)", vec![local], |v| (digest(&v[0]) > 0).into())
            }
            None => self.expr(&Type::Bool, depth),
        }
    }

    /// An `if`. No more than one of its branches leaves.
    pub fn choice(&mut self, ty: &Type, depth: u32) -> Code {
        let (condition, leaving) = (self.condition(depth), self.rng.u32(..5));
        let yes = self.block(ty, depth, leaving < 2);
        let has_else = *ty != Type::Nothing || self.one_in(2);
        Self::either(condition, yes, has_else.then(|| self.block(ty, depth, leaving == 2)))
    }

    pub fn either(condition: Code, yes: Code, no: Option<Code>) -> Code {
        let otherwise = no.as_ref().map_or(String::new(), |no| format!(" else {no}"));
        Code::new(format!("if {condition} {yes}{otherwise}"), move |machine| {
            match (condition.run(machine)?.int(), &no) {
                (0, None) => Ok(NOTHING),
                (0, Some(no)) => no.run(machine),
                _ => yes.run(machine),
            }
        })
    }

    pub fn matching(&mut self, ty: &Type, depth: u32) -> Code {
        let column = self.column();
        let subject = self.expr(&column, depth);
        let head = format!("match {subject} ");
        let table = self.table(vec![(column, subject)], ty, depth);
        Code::pure(&format!("{head}$"), vec![table], |values| values[0].clone())
    }

    pub fn column(&mut self) -> Type {
        self.pick(&[Type::Int, Type::Float, Type::Bool, Type::Enum])
    }

    /// The rows of a `match` or of a chooser.
    pub fn table(&mut self, subjects: Vec<(Type, Code)>, ty: &Type, depth: u32) -> Code {
        let (mut text, mut rows) = (String::from("{\n"), Vec::new());
        for _ in 0..self.rng.u32(1..4) {
            let (texts, cells): (Vec<_>, Vec<_>) =
                subjects.iter().map(|subject| self.cell(&subject.0)).unzip();
            let leaves = self.one_in(4);
            let value = self.block(ty, depth, leaves);
            text += &format!("{} => {value}\n", texts.join(", "));
            rows.push((cells, value));
        }
        let last = self.block(ty, depth, false);
        Code::new(format!("{text}else => {last}\n}}"), move |machine| {
            let numbers = subjects.iter().map(|subject| Ok(subject.1.run(machine)?.number()));
            let numbers = numbers.collect::<Result<Vec<_>, _>>()?;
            let row = rows.iter().find(|row| row.0.iter().zip(&numbers).all(|(cell, &n)| cell(n)));
            row.map_or(&last, |row| &row.1).run(machine)
        })
    }

    fn cell(&mut self, ty: &Type) -> (String, Box<dyn Fn(f64) -> bool>) {
        let [a, b] = [(); 2].map(|()| self.build(ty, 0));
        let [low, high] =
            [&a, &b].map(|bound| bound.run(&mut Default::default()).map_or(0.0, |v| v.number()));
        match (self.rng.u32(..8), ty) {
            (0, _) => ("_".into(), Box::new(|_| true)),
            (1, _) => (format!("{a} | {b}"), Box::new(move |n| n == low || n == high)),
            (2, Type::Int | Type::Float) => (format!("{a}.."), Box::new(move |n| n >= low)),
            (3, Type::Int | Type::Float) => (format!("..{a}"), Box::new(move |n| n < low)),
            (4 | 5, Type::Int | Type::Float) => {
                (format!("{a}..{b}"), Box::new(move |n| (low..high).contains(&n)))
            }
            _ => (a.text, Box::new(move |n| n == low)),
        }
    }

    /// A range or an array of some length, and the type of its elements.
    fn sequence(&mut self, length: usize, depth: u32) -> (Code, Type) {
        let fits = |ty: &Type| matches!(ty, Type::Array(_, known) if *known == length);
        match self.find_local(|local| fits(&local.ty)) {
            Some(local) if self.one_in(2) => {
                (self.expr(&local.ty, depth.min(1)), local.ty.parts().remove(0))
            }
            _ => {
                let start = self.pick(&[0, 0, 0, -1, 2]);
                let range = start..start + length as i32;
                let text = format!("{range:?}");
                (Code::literal(text, Value::Parts(range.map(Value::Int).collect())), Type::Int)
            }
        }
    }

    fn repetition(&mut self, depth: u32) -> Option<Code> {
        let mut length = self.pick(&[0, 1, 2, 2, 3, 3, 3, 5, 5, 34, 66]);
        let (mut over, mut element) = self.sequence(length, depth);
        if self.scope.kind == Kind::Rig && self.one_in(3) {
            let chain = Value::Parts((1..=3).map(Value::Int).collect());
            (over, element, length) =
                (Code::literal("\"j1\"..\"j3\"".into(), chain), Type::Bone, 3);
        }
        self.affords(length * 12).then(|| {
            self.each(over, element, length, false, |this| {
                this.scope.can_break = true;
                let leaves = this.one_in(12);
                let body = this.block(&Type::Nothing, depth, leaves);
                if this.one_in(2) { Self::braces(vec![Self::padding(), body]) } else { body }
            })
        })
    }

    pub fn comprehension(&mut self, ty: &Type, length: usize, depth: u32) -> Code {
        let (over, element) = match depth {
            0 => self.scoped(|this| {
                this.scope.locals.clear();
                this.sequence(length, 0)
            }),
            _ => self.sequence(length, depth - 1),
        };
        self.each(over, element, length, true, |this| this.sealed(ty, depth))
    }

    fn each(
        &mut self,
        over: Code,
        element: Type,
        length: usize,
        collects: bool,
        body: impl FnOnce(&mut Self) -> Code,
    ) -> Code {
        let (id, body) = self.scoped(|this| {
            this.scope.turns *= length.max(1);
            (this.local(element, Binding::Let).id, body(this))
        });
        let text = match collects {
            true => format!("[{body} for v{id} in {over}]"),
            false => format!("for v{id} in {over} {body}"),
        };
        Code::new(text, move |machine| {
            let mut values = Vec::new();
            for (turn, element) in over.run(machine)?.parts().iter().enumerate() {
                machine.bind(id, element.clone());
                match machine.inside(&[id, turn], |machine| body.run(machine)) {
                    Err(Stop::Break) => break,
                    value => values.push(value?),
                }
            }
            Ok(if collects { Value::Parts(values) } else { NOTHING })
        })
    }
}
