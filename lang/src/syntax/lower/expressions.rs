//! Lowers statements and expressions, and takes out their sugar.

use super::{Kind, Lowering, Part};
use crate::Diagnostic;
use crate::ast::*;
use crate::syntax::codes;

impl Lowering<'_> {
    pub(super) fn expr(&mut self, part: Part) -> Expr {
        let kind = match part.kind {
            Kind::Ident | Kind::Path => ExprKind::Name(self.name(part).text),
            Kind::String => ExprKind::Text(self.name(part).text),
            Kind::Number => self.number(part, None),
            Kind::True | Kind::False => ExprKind::Bool(part.kind == Kind::True),
            Kind::Paren if let Some(inner) = part.values().next() => {
                return crate::deeper(|| self.expr(inner));
            }
            _ => crate::deeper(|| self.compound(part)).unwrap_or(ExprKind::Error),
        };
        Expr { kind, span: part.span }
    }

    pub(super) fn boxed(&mut self, part: Part) -> Box<Expr> {
        Box::new(self.expr(part))
    }

    fn compound(&mut self, part: Part) -> Option<ExprKind> {
        let mut values = part.values();
        Some(match part.kind {
            Kind::Field => {
                let (base, name) = (self.boxed(values.next()?), values.next()?);
                if let ExprKind::Name(module) = &base.kind
                    && name.kind != Kind::String
                    && self.modules.contains(&module.as_str())
                {
                    return Some(ExprKind::Name(format!("{module}.{}", self.text(name))));
                }
                let make =
                    if name.kind == Kind::String { ExprKind::Quoted } else { ExprKind::Field };
                make(base, self.name(name))
            }
            Kind::Index => ExprKind::Index(self.boxed(values.next()?), self.boxed(values.next()?)),
            Kind::Call => {
                let callee = self.boxed(values.next()?);
                ExprKind::Call(callee, values.map(|it| self.argument(it)).collect::<Option<_>>()?)
            }
            Kind::Pipe => self.pipe(values.next()?, values.next()?)?,
            Kind::Unary => self.unary(part)?,
            Kind::Binary => self.binary(part)?,
            Kind::Range => {
                let has_start = part.parts().next()?.is_value();
                let start = if has_start { Some(self.boxed(values.next()?)) } else { None };
                ExprKind::Range(start, values.next().map(|end| self.boxed(end)))
            }
            Kind::Array => {
                ExprKind::Array(values.map(|it| self.element(it)).collect::<Option<_>>()?)
            }
            Kind::Repeat => {
                ExprKind::Repeat(self.boxed(values.next()?), self.boxed(values.next()?))
            }
            Kind::Comprehension => ExprKind::Comprehension {
                element: Box::new(self.element(values.next()?)?),
                name: self.name(values.next()?),
                over: self.boxed(values.next()?),
            },
            Kind::IfElse => {
                let mut values = values.filter(|it| it.kind != Kind::Over);
                let (condition, then) = (self.boxed(values.next()?), self.boxed(values.next()?));
                let otherwise = values.next().map(|it| self.boxed(it));
                self.fading(part, ExprKind::If(condition, then, otherwise))
            }
            Kind::Ternary => {
                let condition = self.boxed(values.next()?);
                let mut blocks = values.map(|it| {
                    let kind = ExprKind::Block(vec![Statement::Expr(self.expr(it))]);
                    Box::new(Expr { kind, span: it.span })
                });
                ExprKind::If(condition, blocks.next()?, blocks.next())
            }
            Kind::MatchOn => {
                let (subject, arms) = (self.boxed(values.next()?), values.last()?);
                let damaged = arms.find(Kind::Error).is_some();
                let arms = self.scoped_entries(arms, Self::row);
                self.fading(part, ExprKind::Match { subject, arms, damaged })
            }
            Kind::Machine => ExprKind::Machine(Box::new(self.machine(part)?)),
            Kind::Is => ExprKind::Is(self.boxed(values.next()?), self.name(values.next()?)),
            Kind::Emit => ExprKind::Emit(self.boxed(values.next()?)),
            Kind::Block => self.with_fps_of(part, |this| {
                ExprKind::Block(values.map(|it| this.statement(it)).collect())
            }),
            Kind::Jump if part.find(Kind::Break).is_some() => ExprKind::Break,
            Kind::Jump => ExprKind::Return(values.next().map(|it| self.boxed(it))),
            _ => {
                self.discard(part);
                ExprKind::Error
            }
        })
    }

    fn statement(&mut self, part: Part) -> Statement {
        let statement = match part.kind {
            Kind::Binding => self.local(part),
            Kind::Assign => self.assignment(part),
            Kind::ForLoop => self.for_loop(part),
            _ => Some(Statement::Expr(self.expr(part))),
        };
        statement.unwrap_or(Statement::Expr(Expr { kind: ExprKind::Error, span: part.span }))
    }

    fn local(&mut self, part: Part) -> Option<Statement> {
        let kind = match part.parts().next()?.kind {
            Kind::Let => BindingKind::Let,
            Kind::Keep => BindingKind::Keep,
            Kind::Output => BindingKind::Output,
            _ => BindingKind::Var,
        };
        Some(Statement::Bind(kind, self.binding(part)?))
    }

    fn assignment(&mut self, part: Part) -> Option<Statement> {
        let (target, sign, value) = self.operation(part)?;
        Some(Statement::Assign { target, operator: operator(sign.kind), value })
    }

    fn for_loop(&mut self, part: Part) -> Option<Statement> {
        let mut values = part.values();
        let name = self.name(values.next().filter(|it| it.kind == Kind::Ident)?);
        let (over, body) = (self.expr(values.next()?), self.expr(values.next()?));
        Some(Statement::For { name, over, body })
    }

    fn operation<'t>(&mut self, part: Part<'t>) -> Option<(Expr, Part<'t>, Expr)> {
        let mut parts = part.parts();
        Some((self.expr(parts.next()?), parts.next()?, self.expr(parts.next()?)))
    }

    fn unary(&mut self, part: Part) -> Option<ExprKind> {
        let mut parts = part.parts();
        let (sign, operand) = (parts.next()?, parts.next()?);
        Some(match (sign.kind, operand.kind) {
            (Kind::Minus, Kind::Number) => self.number(operand, Some(sign)),
            (Kind::Minus, _) => ExprKind::Unary(Unary::Negate, self.boxed(operand)),
            _ => ExprKind::Unary(Unary::Not, self.boxed(operand)),
        })
    }

    fn binary(&mut self, part: Part) -> Option<ExprKind> {
        let (left, sign, right) = self.operation(part)?;
        if let Some(operator) = operator(sign.kind) {
            return Some(ExprKind::Binary(operator, Box::new(left), Box::new(right)));
        }
        let function = if sign.kind == Kind::Percent { "mod" } else { "pow" };
        let callee = Expr { kind: ExprKind::Name(function.into()), span: sign.span };
        let arguments = [left, right].map(|value| Argument { name: None, value });
        Some(ExprKind::Call(Box::new(callee), arguments.into()))
    }

    fn pipe(&mut self, value: Part, target: Part) -> Option<ExprKind> {
        let first = Argument { name: None, value: self.expr(value) };
        let target = self.expr(target);
        match target.kind {
            ExprKind::Call(callee, mut arguments) => {
                arguments.insert(0, first);
                Some(ExprKind::Call(callee, arguments))
            }
            ExprKind::Error => None,
            _ if names_function(&target) => Some(ExprKind::Call(Box::new(target), vec![first])),
            _ => {
                let message = "`|>` must be followed by a function or a call";
                let help = "`|>` binds loosest; to go on from its result, write `(x |> f(a)) + 1`";
                self.report
                    .add(Diagnostic::new(codes::PIPE_TARGET, target.span, message).help(help));
                None
            }
        }
    }

    fn argument(&mut self, part: Part) -> Option<Argument> {
        let (name, value) = split(part)?;
        Some(Argument { name: name.map(|name| self.name(name)), value: self.expr(value) })
    }

    fn element(&mut self, part: Part) -> Option<Element> {
        let (key, value) = split(part)?;
        Some(Element { key: key.map(|key| self.expr(key)), value: self.expr(value) })
    }
}

/// What is before the colon, if there is one, and the value.
fn split(part: Part) -> Option<(Option<Part>, Part)> {
    if part.kind != Kind::Pair {
        return Some((None, part));
    }
    let mut values = part.values();
    Some((values.next(), values.next()?))
}

fn names_function(target: &Expr) -> bool {
    match &target.kind {
        ExprKind::Field(base, _) => !matches!(base.kind, ExprKind::Call(..)),
        kind => matches!(kind, ExprKind::Name(_)),
    }
}

fn operator(token: Kind) -> Option<Binary> {
    Some(match token {
        Kind::Plus | Kind::PlusEquals => Binary::Add,
        Kind::Minus | Kind::MinusEquals => Binary::Subtract,
        Kind::Star | Kind::StarEquals => Binary::Multiply,
        Kind::Slash | Kind::SlashEquals => Binary::Divide,
        Kind::Equal => Binary::Equal,
        Kind::NotEqual => Binary::NotEqual,
        Kind::Less => Binary::Less,
        Kind::LessEqual => Binary::LessEqual,
        Kind::Greater => Binary::Greater,
        Kind::GreaterEqual => Binary::GreaterEqual,
        Kind::And => Binary::And,
        Kind::Or => Binary::Or,
        _ => return None,
    })
}
