//! Which declarations a name in a script means. Its place in the syntax narrows them, and the checker's types break ties.

use posec_lang::syntax::{Kind, SyntaxNode, SyntaxToken};
use posec_lang::{FileId, Reach, Type};

use super::index::{Sort, Symbol, bytes, name_of, own_tokens, span};
use super::project::Analysis;

pub fn before(token: &SyntaxToken) -> Option<SyntaxToken> {
    std::iter::successors(token.prev_token(), SyntaxToken::prev_token)
        .find(|it| !it.kind().is_trivia())
}

pub fn after(token: &SyntaxToken) -> Option<SyntaxToken> {
    std::iter::successors(token.next_token(), SyntaxToken::next_token)
        .find(|it| !it.kind().is_trivia())
}

impl Analysis {
    /// The forms of a function in one file are all one thing. So are the members of one name in an interface and its layers, and
    /// the curves, the sections and the skeletons' members of one name in any file.
    pub fn is_same(&self, a: &Symbol, b: &Symbol) -> bool {
        let is_joined = || match a.sort {
            Sort::Function => a.is_library || a.file == b.file,
            Sort::Member => {
                self.interface(a).zip(self.interface(b)).is_none_or(|(a, b)| std::ptr::eq(a, b))
            }
            Sort::Part | Sort::Section => true,
            _ => [a, b].iter().all(|it| it.node().kind() == Kind::Curve),
        };
        (a.file, &a.token) == (b.file, &b.token)
            || (a.sort, a.name(), a.is_library) == (b.sort, b.name(), b.is_library) && is_joined()
    }

    /// Every declaration of the one thing that a name means.
    pub fn resolve(&self, file: FileId, token: &SyntaxToken) -> Vec<&Symbol> {
        let all = self.index().named(token.text());
        let meant = self.declaration(file, token);
        meant.map(|meant| all.filter(|it| self.is_same(it, meant)).collect()).unwrap_or_default()
    }

    fn declaration(&self, file: FileId, token: &SyntaxToken) -> Option<&Symbol> {
        let own = self.index().named(token.text()).find(|it| it.file == file && it.token == *token);
        own.or_else(|| self.meaning(file, token))
    }

    /// The interface that a member is of.
    fn interface(&self, member: &Symbol) -> Option<&Symbol> {
        self.interface_of(member.file, member.owner.as_ref()?)
    }

    /// The same, for an interface or for layers.
    fn interface_of(&self, file: FileId, owner: &SyntaxNode) -> Option<&Symbol> {
        let base = |it: &&Symbol| {
            let heading = it.node().descendants_with_tokens().filter_map(|it| it.into_token());
            let words = heading.take_while(|it| it.kind() != Kind::OpenBrace);
            let word = words.filter(|it| it.kind() == Kind::Ident).find(|it| !is_before_dot(it))?;
            self.declaration(it.file, &word)
        };
        // Layers that extend one another in a ring are a mistake, and have none.
        let line = std::iter::successors(self.declaration(file, &name_of(owner)?), base);
        line.take(64).find(|it| it.node().kind() == Kind::Interface)
    }

    /// How far a file looks to find a declaration, bare or after `module.`. The nearest hides the rest.
    pub fn distance(&self, symbol: &Symbol, file: FileId, module: Option<&str>) -> Option<u8> {
        use Sort::*;
        if symbol.is_library {
            let is_open = self.source(file).library || !symbol.is_private();
            return (module.is_none() && is_open).then_some(2);
        }
        let reach = self.checked.sources.uses.reach(file, module, symbol.file);
        match reach.filter(|_| symbol.file == file || !symbol.is_private()) {
            Some(Reach::Own) => Some(0),
            Some(Reach::Used) => Some(1),
            None => (module.is_none() && matches!(symbol.sort, Part | Section | Member | Field))
                .then_some(3),
        }
    }

    /// The enum, the interface or the struct that a type is.
    pub fn type_symbol(&self, ty: &Type) -> Option<&Symbol> {
        let program = &self.checked.program;
        let place = match ty {
            Type::Enum(id) => program.enums[id.0 as usize].span,
            Type::Struct(id) => program.structs[id.0 as usize].span,
            _ => return None,
        };
        self.index().named(self.checked.sources.text(place)).find(|it| it.is_at(place))
    }

    fn meaning(&self, file: FileId, token: &SyntaxToken) -> Option<&Symbol> {
        use Sort::*;
        let (mut node, at) = (token.parent()?, span(token));
        let (mut last, next) = (before(token), after(token).map(|it| it.kind()));
        let base = last.as_ref().filter(|it| it.kind() == Kind::Dot).and_then(before);
        let owner = base.as_ref().filter(|it| it.kind() == Kind::Ident);
        let owner = owner.and_then(|it| self.declaration(file, it));
        let module = owner.filter(|it| it.sort == Module).map(Symbol::name);
        if module.is_some() {
            last = before(base.as_ref()?);
            node = node.ancestors().find(|it| it.kind() != Kind::Path)?;
        }
        let in_library = self.source(file).library;
        let all = self.index().named(token.text()).filter(|it| it.is_library || !in_library);
        let rank = |it: &&Symbol| self.distance(it, file, module).unwrap_or(u8::MAX);
        let is_near = |it: &&Symbol| {
            let is_in_scope = it.scope.as_ref().is_some_and(|scope| scope.contains(&at.start));
            module.is_none() && it.file == file && is_in_scope
        };
        let near = |sorts: &[Sort]| {
            all.clone().filter(is_near).filter(|it| sorts.contains(&it.sort)).last()
        };
        let any = |sorts: &[Sort]| {
            all.clone().filter(|it| sorts.contains(&it.sort) && rank(it) < u8::MAX).min_by_key(rank)
        };
        let within = |owner: &str, sort: Sort| {
            all.clone().filter(|it| it.sort == sort && it.is_in(owner)).min_by_key(rank)
        };
        let part_of = |owner: &Symbol, sorts: &[Sort]| {
            all.clone().find(|it| sorts.contains(&it.sort) && it.is_part_of(owner))
        };
        let fact = self.index().fact(file, at.end);
        let typed = |ty: &posec_lang::Type, sort| part_of(self.type_symbol(ty)?, &[sort]);
        let variant = || {
            fact.map(|fact| fact.ty.clone())
                .or_else(|| self.column_type(file, token))
                .and_then(|ty| typed(&ty, Variant))
        };
        let member_of = |interface: &Symbol| {
            let is_own =
                |it: &&Symbol| self.interface(it).is_some_and(|it| std::ptr::eq(it, interface));
            all.clone().filter(|it| it.sort == Member).find(is_own)
        };
        let member = || {
            let around =
                node.ancestors().find(|it| matches!(it.kind(), Kind::Layers | Kind::Interface));
            let is_inside = node.ancestors().any(|it| it.kind() == Kind::Entries);
            member_of(self.interface_of(file, &around.filter(|_| is_inside && module.is_none())?)?)
        };
        // Files that are used may each have a function of one name, for other types.
        let called = || {
            let call =
                after(token).filter(|it| it.kind() == Kind::OpenParen).and_then(|it| it.parent());
            let callee =
                self.index().fact(file, call.map_or(at.end, |it| bytes(&it).end))?.callee?;
            all.clone().find(|it| it.sort == Function && it.is_at(callee))
        };
        if next == Some(Kind::Dot)
            && base.is_none()
            && near(&[Local, Param, Field, State]).is_none()
            && let Some(module) = near(&[Module])
        {
            return Some(module);
        }

        if let Some(contact) = node.ancestors().find(|it| it.kind() == Kind::Contact) {
            let montage = contact.ancestors().find(|it| it.kind() == Kind::Montage);
            let role = all.clone().find(|it| it.sort == Section && it.owner == montage);
            if let Some(found) = if base.is_some() { any(&[Part]) } else { role } {
                return Some(found);
            }
        }

        match (last.as_ref().map(SyntaxToken::kind), node.kind()) {
            (Some(Kind::Dot), _) => {
                let base = base?;
                let named = owner.and_then(|it| part_of(it, &[Variant, State, Local]));
                let named =
                    named.or([State, Local].into_iter().find_map(|it| within(base.text(), it)));
                let field = fact.and_then(|fact| typed(fact.of.as_ref()?, Field));
                let linked = match self.index().fact(file, span(&base).end) {
                    Some(whole) => self.type_symbol(&whole.ty).and_then(member_of),
                    None => any(&[Member]),
                };
                field.or(named).or(linked).or(any(&[Field]).filter(|_| fact.is_none()))
            }
            (_, Kind::Pair) if next == Some(Kind::Colon) && node.parent()?.kind() == Kind::Call => {
                let callees = self.resolve(file, &callee(&node.parent()?)?);
                callees.into_iter().find_map(|callee| part_of(callee, &[Param, Field]))
            }
            (_, Kind::NamedType) => near(&[Generic]).or(any(&[Type, Record])),
            (_, Kind::Sources | Kind::Transition | Kind::Alias) => near(&[State]),
            (_, Kind::Is) if last.as_ref()?.text() == "is" => {
                within(before(&before(token)?)?.text(), State).or(any(&[State]))
            }
            (_, Kind::Section) if last.as_ref()?.kind() == Kind::Arrow => any(&[Section]),
            (_, Kind::Marker | Kind::Translation | Kind::Costs | Kind::Weights) => None,
            (_, Kind::Skeleton | Kind::Ragdoll | Kind::Retarget | Kind::Graph | Kind::Crowd) => {
                any(&[Body])
            }
            (_, Kind::GraphOn) if last.as_ref()?.text() == "on" => any(&[Body]),
            (_, Kind::Demand) => {
                any(&[Part, Value]).or(any(&[Param, Local]).filter(|it| !it.is_library))
            }
            _ if next == Some(Kind::OpenParen)
                || last.is_some_and(|it| it.kind() == Kind::PipeInto) =>
            {
                let window = || any(&[Value]).filter(|it| it.node().kind() == Kind::Windows);
                let is_window = node.parent().is_some_and(|it| it.kind() == Kind::During);
                window()
                    .filter(|_| is_window)
                    .or_else(member)
                    .or_else(called)
                    .or(any(&[Function, Record]))
            }
            _ => {
                let state = || near(&[State]).filter(|_| next == Some(Kind::Dot));
                near(&[Local, Param, Field])
                    .or_else(state)
                    .or_else(|| {
                        member().filter(|it| !matches!(it.node().kind(), Kind::Fn | Kind::Node))
                    })
                    .or_else(variant)
                    .or_else(|| any(&[Value, Part, Variant, Section, Body, Type, Record, Function]))
                    .or_else(|| near(&[State]))
            }
        }
    }

    /// The type that a cell of a chooser's row, or of a `match`, is tested against.
    fn column_type(&self, file: FileId, token: &SyntaxToken) -> Option<Type> {
        let cell = token.parent_ancestors().take(2).find(|it| it.kind() == Kind::Pattern)?;
        let table = cell.parent()?.parent()?;
        let owner = table.parent()?;
        if owner.kind() == Kind::MatchOn {
            let subject =
                owner.children_with_tokens().filter(|it| !it.kind().is_trivia()).nth(1)?;
            return Some(self.index().fact(file, subject.text_range().end().into())?.ty.clone());
        }
        let column = cell.parent()?.children().position(|it| bytes(&it) == bytes(&cell))?;
        let name = span(&name_of(&owner)?);
        let chooser = self
            .checked
            .program
            .functions
            .iter()
            .find(|it| (it.span.file, it.span.start) == (file, name.start))?;
        Some(chooser.params.get(column)?.ty.clone())
    }
}

fn is_before_dot(token: &SyntaxToken) -> bool {
    after(token).is_some_and(|it| it.kind() == Kind::Dot)
}

/// The name of what a call calls.
fn callee(call: &SyntaxNode) -> Option<SyntaxToken> {
    before(&own_tokens(call).find(|token| token.kind() == Kind::OpenParen)?)
}
