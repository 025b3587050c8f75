//! The state of checking one body: its locals, and what it is found to do.

use std::ops::{Deref, DerefMut};

use rustc_hash::FxHashMap;

use super::declare::{Declaration, Form};
use super::machines::Sight;
use super::{Checker, codes, error};
use crate::ast::{BindingKind, Function, FunctionKind, Name};
use crate::hir::{Expr, ExprKind, FunctionId, Kind, LocalId};
use crate::{Code, Diagnostic, Span, Type};

/// What the checks across functions need to know of one.
#[derive(Default)]
pub(super) struct Facts {
    pub calls: Vec<(FunctionId, Span)>,
    /// The first thing that it does which only update may do.
    pub logic: Option<(Span, &'static str)>,
    pub outputs: Vec<(Name, Type)>,
    /// How many expressions it has.
    pub size: u64,
}

pub(super) struct Local {
    pub ty: Type,
    /// `None` for a parameter or a loop's variable.
    pub kind: Option<BindingKind>,
    pub span: Span,
    /// Whether its type is that of its first value.
    pub inferred: bool,
}

pub(super) struct Body<'c, 'a> {
    checker: &'c mut Checker<'a>,
    pub name: &'a Name,
    pub kind: Kind,
    pub form: Form<'a>,
    pub generics: Vec<Type>,
    /// `None` while only a signature is being resolved.
    id: Option<FunctionId>,
    /// `None` outside the function's body.
    pub result: Option<Type>,
    pub locals: Vec<Local>,
    pub in_scope: FxHashMap<&'a str, LocalId>,
    /// What each binding in scope hid.
    hidden: Vec<(&'a str, Option<LocalId>)>,
    /// For each loop or `keep` that the code is in, whether a jump may leave it, and what it assigns to.
    pub loops: Vec<(bool, Vec<LocalId>)>,
    /// By the span of its name, each variable that is assigned a wider type than it starts with.
    pub widened: FxHashMap<Span, Type>,
    /// The codes that have said this body is the wrong kind of declaration. Once is enough.
    miscast: Vec<Code>,
    pub facts: Facts,
    /// The layers that it is part of.
    pub owner: Option<usize>,
    /// In a machine's transition, what that can see.
    pub sight: Option<Sight>,
}

impl<'a> Deref for Body<'_, 'a> {
    type Target = Checker<'a>;

    fn deref(&self) -> &Checker<'a> {
        self.checker
    }
}

impl DerefMut for Body<'_, '_> {
    fn deref_mut(&mut self) -> &mut Self::Target {
        self.checker
    }
}

impl<'c, 'a> Body<'c, 'a> {
    pub fn new(
        checker: &'c mut Checker<'a>,
        declaration: usize,
        generics: Vec<Type>,
        id: Option<FunctionId>,
    ) -> Self {
        let Declaration { name, kind, form, owner, .. } = checker.declarations[declaration];
        Self { generics, id, kind, form, owner, ..Self::outside(checker, name) }
    }

    /// For the expressions of a declaration that is no function.
    pub fn outside(checker: &'c mut Checker<'a>, name: &'a Name) -> Self {
        Self {
            checker,
            name,
            kind: Kind::Constant,
            form: Form::Bare,
            generics: Vec::new(),
            id: None,
            result: None,
            locals: Vec::new(),
            in_scope: FxHashMap::default(),
            hidden: Vec::new(),
            loops: Vec::new(),
            widened: FxHashMap::default(),
            miscast: Vec::new(),
            facts: Facts::default(),
            owner: None,
            sight: None,
        }
    }

    /// A local that no name reaches.
    pub fn temporary(&mut self, ty: Type, span: Span) -> LocalId {
        self.locals.push(Local { ty, kind: None, span, inferred: false });
        LocalId(self.locals.len() as u32 - 1)
    }

    pub fn bind(&mut self, name: &'a Name, ty: Type) -> LocalId {
        self.bind_word(&name.text, ty, name.span)
    }

    pub fn bind_word(&mut self, name: &'a str, ty: Type, span: Span) -> LocalId {
        let id = self.temporary(ty, span);
        self.hidden.push((name, self.in_scope.insert(name, id)));
        id
    }

    pub fn local(&self, id: LocalId, span: Span) -> Expr {
        Expr { kind: ExprKind::Local(id), ty: self.locals[id.0 as usize].ty.clone(), span }
    }

    /// Makes room for the parameters, which come before any local of their defaults.
    pub fn reserve_params(&mut self) {
        for param in self.form.params() {
            self.temporary(Type::Error, param.name.span);
        }
    }

    pub fn bind_param(&mut self, index: usize, ty: Type) {
        self.locals[index].ty = ty;
        self.in_scope.insert(&self.form.params()[index].name.text, LocalId(index as u32));
    }

    pub fn scope<T>(&mut self, check: impl FnOnce(&mut Self) -> T) -> T {
        let outer = self.hidden.len();
        let checked = check(self);
        for (name, hidden) in self.hidden.drain(outer..).rev() {
            match hidden {
                Some(id) => self.in_scope.insert(name, id),
                None => self.in_scope.remove(name),
            };
        }
        checked
    }

    /// The function that a call at `span` runs.
    pub fn callee(&mut self, declaration: usize, generics: Vec<Type>, span: Span) -> FunctionId {
        let origin = self.id.map(|caller| (span, caller));
        let function = self.instance(declaration, generics, origin);
        self.facts.calls.push((function, span));
        function
    }

    /// Checks a parameter's default. A graph's is worked out before its first update, and a rig's
    /// by its caller, which may have no joints.
    pub fn in_default<T>(&mut self, check: impl FnOnce(&mut Self) -> T) -> T {
        let own = self.kind;
        self.kind = match own {
            Kind::Graph => Kind::Constant,
            Kind::Rig => Kind::Node,
            other => other,
        };
        let checked = self.scope(check);
        self.kind = own;
        checked
    }

    /// Whether this body has state and a clock.
    pub fn lives(&self) -> bool {
        matches!(self.kind, Kind::Node | Kind::Rig | Kind::Graph)
    }

    /// Reports something that needs state or a clock, if this body has neither.
    pub fn needs_node(&mut self, span: Span, what: &str) -> Result<(), Expr> {
        let name = &self.name.text;
        let (message, help) = match (self.kind, self.form) {
            _ if self.lives() => return Ok(()),
            (Kind::Fn, Form::Function(_)) => (
                format!("`{name}` is a `fn`, so it cannot {what}"),
                format!("declare it as `node {name}`; a node lives from frame to frame"),
            ),
            (Kind::Constant, Form::Function(_)) => (
                format!("an input's default cannot {what}"),
                "it is worked out once, before the first update; do that in the graph's body"
                    .into(),
            ),
            (_, Form::Chooser(_)) => (
                format!("the chooser `{name}` cannot {what}"),
                "do that in the graph, and pass the chooser what it needs".into(),
            ),
            _ => (format!("`{name}` cannot {what}"), "do that in a node or a graph".into()),
        };
        Err(self.report_once(Diagnostic::new(codes::NEEDS_NODE, span, message).help(help)))
    }

    /// Reports a use of joints outside a rig.
    pub fn needs_rig(&mut self, span: Span, what: &str) -> Result<(), Expr> {
        if self.kind == Kind::Rig {
            return Ok(());
        }
        let (message, help) = match self.form {
            Form::Function(Function { kind: FunctionKind::Rig, .. }) => {
                (format!("a default cannot use {what}"), "do that in the rig's body")
            }
            _ => (
                format!("only a rig can use {what}"),
                "move this into a `rig`, and pipe the pose through it",
            ),
        };
        Err(self.report_once(Diagnostic::new(codes::NEEDS_RIG, span, message).help(help)))
    }

    fn report_once(&mut self, diagnostic: Diagnostic) -> Expr {
        if self.miscast.contains(&diagnostic.code) {
            return error(diagnostic.span);
        }
        self.miscast.push(diagnostic.code);
        self.report(diagnostic)
    }

    /// Notes something that a rig may not do, itself or through a call.
    pub fn does_logic(&mut self, span: Span, what: &'static str) {
        self.facts.logic.get_or_insert((span, what));
    }
}
