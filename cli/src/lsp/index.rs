//! What a program's scripts declare, read from their syntax, so that half-typed code has it too; and what the checker found out.

use std::collections::HashMap;
use std::ops::Range;

use posec::internal::Checked;
use posec_lang::hir::{self, ExprKind};
use posec_lang::syntax::{Kind, SyntaxNode, SyntaxToken, Tree, parse_lossless};
use posec_lang::{FileId, Span, Type};

pub struct Index {
    /// By file.
    pub trees: Vec<Tree>,
    pub symbols: Vec<Symbol>,
    by_name: HashMap<String, Vec<usize>>,
    /// What the checker made of each expression, by where it ends. The innermost is kept.
    facts: HashMap<(FileId, u32), Fact>,
}

#[derive(Clone)]
pub struct Fact {
    start: u32,
    pub ty: Type,
    pub clip: Option<hir::ClipId>,
    /// For a field, the type that has it.
    pub of: Option<Type>,
    /// For a call, the name of the function that it goes to.
    pub callee: Option<Span>,
}

/// One declaration of a name.
pub struct Symbol {
    pub file: FileId,
    pub token: SyntaxToken,
    pub sort: Sort,
    /// Where it is known without a dot before it. `None` is everywhere.
    pub scope: Option<Range<u32>>,
    /// The declaration that it is part of.
    pub owner: Option<SyntaxNode>,
    pub is_library: bool,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Sort {
    Local,
    Param,
    Generic,
    State,
    Function,
    /// An enum or an interface.
    Type,
    /// A struct or an event, which is called too.
    Record,
    Field,
    Variant,
    /// Of an interface or of layers.
    Member,
    Section,
    /// An asset or a skeleton.
    Body,
    /// A bone, a chain, a mask or a socket.
    Part,
    /// The name after `as`.
    Module,
    Value,
}

pub fn bytes(node: &SyntaxNode) -> Range<u32> {
    node.text_range().start().into()..node.text_range().end().into()
}

pub fn span(token: &SyntaxToken) -> Range<u32> {
    token.text_range().start().into()..token.text_range().end().into()
}

/// A node's own tokens, without space or comments.
pub fn own_tokens(node: &SyntaxNode) -> impl Iterator<Item = SyntaxToken> + use<> {
    node.children_with_tokens()
        .filter_map(|part| part.into_token())
        .filter(|token| !token.kind().is_trivia())
}

pub fn name_of(node: &SyntaxNode) -> Option<SyntaxToken> {
    own_tokens(node).find(|token| matches!(token.kind(), Kind::Declared | Kind::Ident))
}

pub fn is_private(declaration: &SyntaxNode) -> bool {
    own_tokens(declaration)
        .next()
        .is_some_and(|it| it.kind() == Kind::Keyword && it.text() == "private")
}

impl Symbol {
    pub fn name(&self) -> &str {
        self.token.text()
    }

    pub fn node(&self) -> SyntaxNode {
        self.token.parent().expect("a token is in a node")
    }

    pub fn is_in(&self, owner: &str) -> bool {
        self.owner.as_ref().and_then(name_of).is_some_and(|name| name.text() == owner)
    }

    /// Whether the declaration that it is in starts with `private`.
    pub fn is_private(&self) -> bool {
        let whole = self
            .node()
            .ancestors()
            .find(|it| it.parent().is_some_and(|it| it.kind() == Kind::File));
        whole.is_some_and(|it| is_private(&it))
    }

    /// Whether its name stands at some place.
    pub fn is_at(&self, place: Span) -> bool {
        (self.file, span(&self.token).start) == (place.file, place.start)
    }

    /// Whether it is part of another's declaration.
    pub fn is_part_of(&self, owner: &Self) -> bool {
        self.file == owner.file && self.owner == Some(owner.node())
    }

    /// Whether a token declares a name, and as what.
    fn of(file: FileId, token: SyntaxToken, is_library: bool) -> Option<Self> {
        use Kind::*;
        let node = token.parent()?;
        let is_first = || name_of(&node).as_ref() == Some(&token);
        let follows_for = || {
            std::iter::successors(token.prev_token(), SyntaxToken::prev_token)
                .find(|it| !it.kind().is_trivia())
        };
        match (token.kind(), node.kind()) {
            (Declared, _) | (Ident, Generics) => {}
            (Ident, Param) if is_first() => {}
            (Ident, ForLoop | Comprehension) if follows_for()?.kind() == For => {}
            _ => return None,
        }
        let list = if node.kind() == Entries { Some(node.clone()) } else { node.parent() };
        let owner = list.as_ref().and_then(SyntaxNode::parent);
        let block = || node.ancestors().skip(1).find(|it| it.kind() == Block);
        let after =
            |from: u32, within: Option<SyntaxNode>| within.map(|within| from..bytes(&within).end);
        let (sort, scope) = match (node.kind(), owner.as_ref().map(SyntaxNode::kind)) {
            (Param, Some(Struct | Event | Windows)) => (Sort::Field, owner.as_ref().map(bytes)),
            (Param | Binding | Fn | Node, Some(Layers | Interface))
                if list.as_ref()?.kind() == Entries =>
            {
                (Sort::Member, None)
            }
            (Use, _) => (Sort::Module, Some(0..u32::MAX)),
            (Param, _) => (Sort::Param, owner.as_ref().map(bytes)),
            (Generics, _) => (Sort::Generic, list.as_ref().map(bytes)),
            (ForLoop | Comprehension, _) => (Sort::Local, Some(bytes(&node))),
            (Machine, _) => (Sort::Local, after(bytes(&node).start, block())),
            (State, Some(Crowd)) | (Entries, Some(Enum)) => (Sort::Variant, None),
            (State | Alias | Conduit, _) => (Sort::State, owner.as_ref().map(bytes)),
            _ if block().is_some() => (Sort::Local, after(bytes(&node).end, block())),
            (
                Fn | Node | Rig | Graph | GraphOn | Extern | Builtin | Chooser | RandomChooser
                | BestChooser,
                _,
            ) => (Sort::Function, None),
            (Enum | Interface | Crowd, _) => (Sort::Type, None),
            (Struct | Event, _) => (Sort::Record, None),
            (Section | Role, _) => (Sort::Section, None),
            (Asset | Skeleton, _) => (Sort::Body, None),
            (Bone | Chain | Mask | Socket | Virtual, _) => (Sort::Part, None),
            _ => (Sort::Value, None),
        };
        // A state's `keep` can be named from its machine.
        let owner = if sort == Sort::Local { owner.filter(|it| it.kind() == State) } else { owner };
        Some(Self { file, token, sort, scope, owner, is_library })
    }
}

impl Index {
    pub fn new(Checked { sources, program, .. }: &Checked) -> Self {
        let (mut trees, mut symbols, mut by_name) =
            (Vec::new(), Vec::new(), HashMap::<_, Vec<_>>::new());
        for (file, source) in (0..).map(FileId).zip(sources.files()) {
            let tree = parse_lossless(file, &source.text).0;
            let names =
                tree.tokens().filter(|token| matches!(token.kind(), Kind::Ident | Kind::Declared));
            symbols.extend(names.filter_map(|token| Symbol::of(file, token, source.library)));
            trees.push(tree);
        }
        symbols.iter().enumerate().for_each(|(index, symbol)| {
            by_name.entry(symbol.name().into()).or_default().push(index)
        });
        Self { trees, symbols, by_name, facts: facts(program) }
    }

    pub fn named(&self, name: &str) -> impl Iterator<Item = &Symbol> + Clone + use<'_> {
        self.by_name.get(name).into_iter().flatten().map(|&index| &self.symbols[index])
    }

    pub fn fact(&self, file: FileId, end: u32) -> Option<&Fact> {
        self.facts.get(&(file, end))
    }

    /// The name or the string that a place is in, or at the end of.
    pub fn word_at(&self, file: FileId, offset: u32) -> Option<SyntaxToken> {
        let mut touching = self.trees[file.0 as usize].root().token_at_offset(offset.into());
        touching.find(|token| matches!(token.kind(), Kind::Ident | Kind::Declared | Kind::String))
    }
}

pub fn facts(program: &hir::Program) -> HashMap<(FileId, u32), Fact> {
    let (mut facts, mut pending) = (HashMap::<_, Fact>::new(), Vec::new());
    for function in &program.functions {
        pending.extend(
            function.body.iter().chain(function.params.iter().flat_map(|param| &param.default)),
        );
    }
    while let Some(expr) = pending.pop() {
        let (Span { file, start, end }, ty) = (expr.span, expr.ty.clone());
        let clip = if let ExprKind::Clip(clip) = expr.kind { Some(clip) } else { None };
        let of =
            if let ExprKind::Field(whole, _) = &expr.kind { Some(whole.ty.clone()) } else { None };
        let callee = match &expr.kind {
            ExprKind::Call(id, _) => Some(program.function(*id).span),
            _ => None,
        };
        if !ty.is_error()
            && facts
                .get(&(file, end))
                .is_none_or(|outer| outer.start <= start && outer.of.is_none())
        {
            facts.insert((file, end), Fact { start, ty, clip, of, callee });
        }
        expr.parts(&mut pending);
    }
    facts
}
