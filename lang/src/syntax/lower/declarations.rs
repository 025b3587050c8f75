//! Lowers declarations and their parts. `None` means that something is too broken to keep.

use super::{Kind, Lowering, Part};
use crate::ast::*;
use crate::limits::MOST_LOD;

impl Lowering<'_> {
    /// Lowers each declaration in a file or a block, given where the one before it ends.
    pub(super) fn documented<T>(
        &mut self,
        scope: Part,
        mut lower: impl FnMut(&mut Self, Part, u32) -> Option<T>,
    ) -> Vec<T> {
        let mut items = Vec::new();
        let mut previous_end = 0;
        for part in scope.parts() {
            if part.is_value() {
                match lower(self, part, previous_end) {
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

    pub(super) fn item(&mut self, part: Part, previous_end: u32) -> Option<Item> {
        match part.kind {
            Kind::Error => return None,
            Kind::Binding => return self.binding(part).map(Item::Constant),
            _ => {}
        }
        let mut values = part.values().filter(|it| it.kind != Kind::Contracts);
        let name = self.name(values.next()?);
        let body = part.find(Kind::Entries);
        let intact = body.filter(|body| body.find(Kind::Error).is_none());
        Some(match part.kind {
            Kind::Use => Item::Use { path: name, module: values.next().map(|it| self.name(it)) },
            Kind::Asset => {
                let (import, packing) =
                    body.map(|body| (self.import(body), self.packing(body))).unwrap_or_default();
                let skin = body.map(|body| self.skin(body)).unwrap_or_default();
                Item::Asset { name, path: self.name(values.next()?), import, packing, skin }
            }
            Kind::Platform => Item::Platform(self.platform(name, body?)),
            Kind::Skeleton => {
                let from = self.expr(values.next()?);
                let members = body.map(|body| self.scoped_entries(body, Self::member));
                let (contracts, members) = (self.contracts(part), members.unwrap_or_default());
                let like = values.find(Part::is_reference).map(|it| self.name(it));
                Item::Skeleton(Skeleton { name, contracts, from, like, members })
            }
            Kind::Retarget => Item::Retarget(self.retarget(name, self.name(values.next()?), body)),
            Kind::Database => Item::Database(self.database(part, name, body)),
            Kind::Ragdoll => Item::Ragdoll(self.ragdoll(name, self.name(values.next()?), body)),
            Kind::GraphOn => Item::GraphOn {
                name,
                graph: self.name(values.next()?),
                on: self.name(values.next()?),
            },
            Kind::Assembly => Item::Assembly(self.assembly(name, self.name(values.next()?), body?)),
            Kind::Crowd => {
                let picker = self.function(part, previous_end)?;
                Item::Crowd(self.crowd(part, picker)?)
            }
            Kind::Clip | Kind::Clips => Item::Clip(self.clip(part)?),
            Kind::Event => self.event(part, name),
            Kind::Windows => self.windows(part),
            Kind::Tune => {
                let range = part.find(Kind::In).and(values.last());
                Item::Tune(self.binding(part)?, range.map(|it| self.expr(it)))
            }
            Kind::Slots => {
                let mut names = self.names(part);
                let group = part.find(Kind::In).and_then(|_| names.pop());
                Item::Slots { names, group }
            }
            Kind::Montage => Item::Montage(self.montage(name, values.next()?, body?).into()),
            Kind::Interface | Kind::Layers => Item::Layers(self.layers(part, name, body?)),
            Kind::Contract => {
                Item::Contract { name, demands: self.scoped_entries(body?, Self::demands).concat() }
            }
            Kind::Curve => Item::Curve { name, default: values.next().map(|it| self.expr(it)) },
            Kind::Enum => {
                let variants = self.scoped_entries(intact?, |this, part| Some(this.name(part)));
                Item::Enum { name, variants }
            }
            Kind::Struct => {
                Item::Struct { name, fields: self.scoped_entries(intact?, Self::param) }
            }
            Kind::Chooser | Kind::RandomChooser | Kind::BestChooser => {
                let no_repeat = body?.find(Kind::NoRepeat).is_some();
                let pick = match part.kind {
                    Kind::RandomChooser => Pick::Random { no_repeat },
                    Kind::BestChooser => Pick::Best,
                    _ => Pick::First,
                };
                let params = self.entries(values.next()?, Self::param);
                let result = self.ty(values.next()?)?;
                let mut rows = self.scoped_entries(body?, Self::row);
                // A rank here has been reported. It may have been meant to part rows that overlap.
                let misranked = pick == Pick::First && rows.iter().any(|row| row.rank.is_some());
                if misranked {
                    rows.iter_mut().for_each(|row| row.rank = None);
                }
                let (docs, damaged) =
                    (self.docs(previous_end, part), intact.is_none() || misranked);
                Item::Chooser(Chooser { pick, name, docs, params, result, rows, damaged })
            }
            _ => Item::Function(self.function(part, previous_end)?),
        })
    }

    fn contracts(&self, declaration: Part) -> Vec<Name> {
        declaration.find(Kind::Contracts).map(|list| self.names(list)).unwrap_or_default()
    }

    pub(super) fn scoped_entries<T>(
        &mut self,
        braces: Part,
        lower: impl FnMut(&mut Self, Part) -> Option<T>,
    ) -> Vec<T> {
        self.with_fps_of(braces, |this| this.entries(braces, lower))
    }

    pub(super) fn function(&mut self, part: Part, previous_end: u32) -> Option<Function> {
        let kind = match part.kind {
            Kind::Fn => FunctionKind::Fn,
            Kind::Node => FunctionKind::Node,
            Kind::Rig => FunctionKind::Rig,
            Kind::Graph | Kind::Crowd => FunctionKind::Graph,
            Kind::Extern => FunctionKind::Extern,
            Kind::Builtin => FunctionKind::Builtin,
            _ => return None,
        };
        let mut function = Function {
            kind,
            name: self.name(part.values().next()?),
            docs: self.docs(previous_end, part),
            generics: Vec::new(),
            params: Vec::new(),
            result: None,
            contracts: Vec::new(),
            on: None,
            body: None,
        };
        for part in part.values().skip(1) {
            match part.kind {
                Kind::Generics => function.generics = self.names(part),
                Kind::Contracts => function.contracts = self.names(part),
                Kind::Params => function.params = self.entries(part, Self::param),
                Kind::Ident | Kind::Path => function.on = Some(self.name(part)),
                Kind::Block => function.body = Some(self.expr(part)),
                Kind::Entries => {}
                _ => function.result = self.ty(part),
            }
        }
        Some(function)
    }

    fn member(&mut self, part: Part) -> Option<Member> {
        let kind = match part.kind {
            Kind::Bone | Kind::Virtual => MemberKind::Bone,
            Kind::Chain => MemberKind::Chain,
            Kind::Mask => MemberKind::Mask,
            Kind::Socket => MemberKind::Socket,
            Kind::Lod => {
                let level = part.values().next()?;
                let text = format!("{LOD}{}", self.count(level, 1..=MOST_LOD)?);
                let (name, value) =
                    (Name { text, span: level.span }, self.expr(part.values().nth(1)?));
                return Some(Member { kind: MemberKind::Mask, name, value, space: None });
            }
            _ => return None,
        };
        let Binding { name, value, .. } = self.binding(part)?;
        let space = part.values().nth(2).filter(|_| part.kind == Kind::Virtual);
        Some(Member { kind, name, value, space: space.map(|space| self.expr(space)) })
    }

    pub(super) fn binding(&mut self, part: Part) -> Option<Binding> {
        let Param { name, ty, default } = self.param(part)?;
        Some(Binding { name, ty, value: default? })
    }

    /// A name, then perhaps a type, then perhaps a value.
    pub(super) fn param(&mut self, part: Part) -> Option<Param> {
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
        let value = self.expr(part.values().nth(cells.len())?);
        let rank = part.find(Kind::Rank).and_then(|rank| Some(self.expr(rank.values().next()?)));
        Some(Row { cells, span, value, rank })
    }

    fn pattern(&mut self, part: Part) -> Pattern {
        let mut options: Vec<_> = part.values().map(|it| self.expr(it)).collect();
        if part.values().any(|it| self.text(it) == "_") {
            options.clear();
        }
        Pattern { options, span: part.span }
    }
}
