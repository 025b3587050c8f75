//! Lowers declarations and their parts. `None` means that something is too broken to keep.

use super::{Kind, Lowering, Part};
use crate::Span;
use crate::ast::*;

impl Lowering<'_> {
    pub(super) fn items(&mut self, file: Part) -> Vec<Item> {
        let mut items = Vec::new();
        let mut previous_end = 0;
        for part in file.parts() {
            if part.is_value() {
                match self.item(part, previous_end) {
                    Some(item) => items.push(item),
                    None => self.discard(part),
                }
            }
            previous_end = part.span.end;
        }
        items
    }

    /// The `///` lines straight above a declaration. Ordinary comments may stand among them.
    fn docs(&self, previous_end: u32, declaration: Part) -> String {
        let between = &self.text[previous_end as usize..declaration.span.start as usize];
        let mut lines = between.trim_start_matches('\u{feff}').split('\n');
        if previous_end > 0 {
            lines.next();
        }
        let comments = lines.rev().skip(1).map(str::trim).take_while(|line| line.starts_with("//"));
        let mut docs: Vec<_> = comments
            .filter_map(|line| line.strip_prefix("///").filter(|text| !text.starts_with('/')))
            .map(|text| text.strip_prefix(' ').unwrap_or(text))
            .collect();
        docs.reverse();
        docs.join("\n")
    }

    fn item(&mut self, part: Part, previous_end: u32) -> Option<Item> {
        match part.kind {
            Kind::Error => return None,
            Kind::Binding => return self.binding(part).map(Item::Constant),
            _ => {}
        }
        let mut values = part.values();
        let name = self.name(values.next()?);
        let body = part.find(Kind::Entries);
        let intact = body.filter(|body| body.find(Kind::Error).is_none());
        Some(match part.kind {
            Kind::Use => Item::Use(name),
            Kind::Asset => Item::Asset { name, path: self.name(values.next()?) },
            Kind::Skeleton => {
                let from = self.expr(values.next()?);
                let members = body.map(|body| self.scoped_entries(body, Self::member));
                Item::Skeleton(Skeleton { name, from, members: members.unwrap_or_default() })
            }
            Kind::Clip => {
                let source = values.next()?;
                // The block's `fps` covers the cut as well.
                self.with_fps_of(body.unwrap_or(part), |this| {
                    let source = this.expr(source);
                    let options = body.map(|body| this.entries(body, Self::clip_option));
                    Item::Clip(Clip { name, source, options: options.unwrap_or_default() })
                })
            }
            Kind::Curve => Item::Curve { name, default: values.next().map(|it| self.expr(it)) },
            Kind::Enum => {
                let variants = self.scoped_entries(intact?, |this, part| Some(this.name(part)));
                Item::Enum { name, variants }
            }
            Kind::Struct => {
                Item::Struct { name, fields: self.scoped_entries(intact?, Self::param) }
            }
            Kind::Chooser => Item::Chooser(Chooser {
                name,
                docs: self.docs(previous_end, part),
                params: self.entries(values.next()?, Self::param),
                result: self.ty(values.next()?)?,
                rows: self.scoped_entries(body?, Self::row),
                damaged: intact.is_none(),
            }),
            _ => Item::Function(self.function(part, name, self.docs(previous_end, part))?),
        })
    }

    pub(super) fn scoped_entries<T>(
        &mut self,
        braces: Part,
        lower: fn(&mut Self, Part) -> Option<T>,
    ) -> Vec<T> {
        self.with_fps_of(braces, |this| this.entries(braces, lower))
    }

    fn function(&mut self, part: Part, name: Name, docs: String) -> Option<Function> {
        let kind = match part.kind {
            Kind::Fn => FunctionKind::Fn,
            Kind::Node => FunctionKind::Node,
            Kind::Rig => FunctionKind::Rig,
            Kind::Graph => FunctionKind::Graph,
            Kind::Extern => FunctionKind::Extern,
            Kind::Builtin => FunctionKind::Builtin,
            _ => return None,
        };
        let (generics, params) = Default::default();
        let mut function =
            Function { kind, name, docs, generics, params, result: None, on: None, body: None };
        for part in part.values().skip(1) {
            match part.kind {
                Kind::Generics => {
                    function.generics = part.values().map(|it| self.name(it)).collect()
                }
                Kind::Params => function.params = self.entries(part, Self::param),
                Kind::Ident => function.on = Some(self.name(part)),
                Kind::Block => function.body = Some(self.expr(part)),
                _ => function.result = self.ty(part),
            }
        }
        Some(function)
    }

    fn member(&mut self, part: Part) -> Option<Member> {
        let kind = match part.kind {
            Kind::Bone => MemberKind::Bone,
            Kind::Chain => MemberKind::Chain,
            Kind::Mask => MemberKind::Mask,
            Kind::Socket => MemberKind::Socket,
            _ => return None,
        };
        let Binding { name, value, .. } = self.binding(part)?;
        Some(Member { kind, name, value })
    }

    fn clip_option(&mut self, part: Part) -> Option<(Span, ClipOption)> {
        let option = match part.kind {
            Kind::Once => ClipOption::Once,
            Kind::Additive => {
                let mut values = part.values().map(|value| self.expr(value));
                ClipOption::Additive { from: values.next(), at: values.next() }
            }
            Kind::Curve => {
                let Binding { name, value, .. } = self.binding(part)?;
                ClipOption::Curve { name, keys: value }
            }
            _ => return None,
        };
        Some((part.span, option))
    }

    pub(super) fn binding(&mut self, part: Part) -> Option<Binding> {
        let Param { name, ty, default } = self.param(part)?;
        Some(Binding { name, ty, value: default? })
    }

    /// A name, then perhaps a type, then perhaps a value.
    fn param(&mut self, part: Part) -> Option<Param> {
        let mut values = part.values().peekable();
        let name = self.name(values.next()?);
        let mut ty = values.next_if(|it| it.kind.is_type()).and_then(|it| self.ty(it));
        let default = values.next().map(|it| self.expr(it));
        if default.is_none() {
            ty.get_or_insert(Type { kind: TypeKind::Error, span: name.span });
        }
        Some(Param { name, ty, default })
    }

    fn ty(&mut self, part: Part) -> Option<Type> {
        let mut values = part.values();
        let (first, second) = (values.next()?, values.next());
        let mut inner = |part| crate::deeper(|| self.ty(part)).map(Box::new);
        let kind = match part.kind {
            Kind::KeyedType => TypeKind::Keyed(inner(first)?, inner(second?)?),
            Kind::ArrayType => TypeKind::Array(inner(first)?, second.map(|it| self.boxed(it))),
            _ => {
                let argument = second.and_then(inner);
                TypeKind::Named(self.name(first), argument)
            }
        };
        Some(Type { kind, span: part.span })
    }

    pub(super) fn row(&mut self, part: Part) -> Option<Row> {
        let patterns = part.values().take_while(|it| it.kind == Kind::Pattern);
        let cells: Vec<_> = patterns.map(|it| self.pattern(it)).collect();
        let first = part.parts().next()?.span;
        let span = cells.last().map_or(first, |last| first.to(last.span));
        Some(Row { cells, span, value: self.expr(part.values().last()?) })
    }

    fn pattern(&mut self, part: Part) -> Pattern {
        let mut options: Vec<_> = part.values().map(|it| self.expr(it)).collect();
        if part.values().any(|it| self.text(it) == "_") {
            options.clear();
        }
        Pattern { options, span: part.span }
    }
}
