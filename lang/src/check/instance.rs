//! Turns declarations into functions: one each, or for a generic one, one for each set of types.

use rustc_hash::FxHashMap;

use super::body::{Body, Facts};
use super::declare::{Declaration, Form};
use super::signature::Signature;
use super::{Checker, codes};
use crate::hir::{self, Expr, ExprKind, FunctionId, Kind, LocalId};
use crate::limits::{CODE, DEPTH};
use crate::{Diagnostic, Span, Type, ast};

/// What each copy of a generic function counts for against the limit on code, besides its body.
const COPY_COST: u64 = 100;

pub(super) struct Instance {
    pub declaration: usize,
    generics: Vec<Type>,
    /// For a generic function, the call that first asked for these types, and its caller.
    origin: Option<(Span, FunctionId)>,
    /// Whether it is to be checked even if nothing calls it.
    pub wanted: bool,
    /// Once it has been checked.
    pub facts: Option<Facts>,
}

impl<'a> Checker<'a> {
    /// The function for a declaration whose signature is resolved. Its body is checked later.
    pub(super) fn instance(
        &mut self,
        declaration: usize,
        generics: Vec<Type>,
        origin: Option<(Span, FunctionId)>,
    ) -> FunctionId {
        let next = FunctionId(self.instances.len() as u32);
        let id = *self.instance_ids.entry((declaration, generics.clone())).or_insert(next);
        if id == next {
            let Declaration { name, kind, .. } = self.declarations[declaration];
            self.instances.push(Instance {
                declaration,
                generics,
                origin: None,
                wanted: false,
                facts: None,
            });
            self.program.functions.push(hir::Function {
                name: name.text.clone(),
                host_name: (!self.is_private(name.span)).then(|| self.host_name(name)),
                span: name.span,
                kind,
                params: Vec::new(),
                result: Type::Error,
                locals: 0,
                body: None,
                small: true,
            });
        }
        let instance = &mut self.instances[id.0 as usize];
        if instance.origin.is_none() && instance.facts.is_none() && !instance.generics.is_empty() {
            instance.origin = origin.filter(|origin| origin.1 != id);
        }
        id
    }

    /// Checks the wanted functions, and all that they call.
    pub(super) fn check_instances(&mut self) {
        let wanted = (0..).zip(&self.instances).filter(|(_, instance)| instance.wanted);
        let mut pending: Vec<FunctionId> = wanted.map(|(index, _)| FunctionId(index)).collect();
        pending.reverse();
        let mut copied = 0;
        while let Some(id) = pending.pop() {
            if self.instances[id.0 as usize].facts.is_some() {
                continue;
            }
            let first = self.diagnostics.len();
            let facts = if self.spirals(id) { Facts::default() } else { self.check_instance(id) };
            self.blame_caller(id, first);
            pending.extend(facts.calls.iter().map(|call| call.0));
            let instance = &mut self.instances[id.0 as usize];
            copied += if instance.generics.is_empty() { 0 } else { facts.size + COPY_COST };
            instance.facts = Some(facts);
            if let (true, Some((span, _))) = (copied > CODE, instance.origin) {
                let message = format!(
                    "generic functions grow past the limit of {} million operations",
                    CODE / 1_000_000
                );
                self.report(Diagnostic::new(codes::TOO_MUCH_CODE, span, message));
                return;
            }
        }
    }

    fn origins(&self, id: FunctionId) -> impl Iterator<Item = (Span, FunctionId)> {
        let origin = |id: FunctionId| self.instances[id.0 as usize].origin;
        std::iter::successors(origin(id), move |call| origin(call.1)).take(DEPTH as usize)
    }

    /// Reports a generic function that asks for itself with ever new types.
    fn spirals(&mut self, id: FunctionId) -> bool {
        let declaration = |id: FunctionId| self.instances[id.0 as usize].declaration;
        let spirals = self.origins(id).any(|call| declaration(call.1) == declaration(id));
        if let (true, Some((span, _))) = (spirals, self.instances[id.0 as usize].origin) {
            self.recursion(id, span);
        }
        spirals
    }

    /// Ties the mistakes in a generic function to the call whose types brought them out.
    fn blame_caller(&mut self, id: FunctionId, first: usize) {
        if first == self.diagnostics.len() {
            return;
        }
        let callees = std::iter::once(id).chain(self.origins(id).map(|call| call.1));
        let users =
            self.origins(id).zip(callees).find(|(call, _)| !self.sources.in_library(call.0));
        let Some(((call, _), called)) = users else { return };
        let types = self.instances[called.0 as usize].generics.iter().map(|ty| self.a(ty));
        let (function, types) = (self.program.function(called), super::listed(types, "and"));
        let name = &function.name;
        let mut found = self.diagnostics.split_off(first);
        if self.sources.in_library(function.span) {
            let Some(inner) = found.into_iter().find(Diagnostic::is_error) else { return };
            let message = format!("`{name}` cannot work with {types}");
            let diagnostic = Diagnostic::new(codes::NO_OVERLOAD, call, message)
                .note(inner.span, format!("in the library, {}", inner.message));
            self.diagnostics.push(Diagnostic { help: self.library_docs(name), ..diagnostic });
        } else {
            let note = format!("`{name}` is given {types} here");
            let elsewhere = found.iter_mut().filter(|inner| inner.span != call);
            elsewhere.for_each(|inner| inner.notes.push((call, note.clone())));
            self.diagnostics.append(&mut found);
        }
    }

    /// What the library says of its functions of some name.
    fn library_docs(&self, name: &str) -> Option<String> {
        self.library_functions(name)?.into_iter().find_map(|index| {
            let Form::Function(function) = self.declarations[index].form else { return None };
            (!function.docs.is_empty()).then(|| format!("`{name}`: {}", function.docs))
        })
    }

    fn check_instance(&mut self, id: FunctionId) -> Facts {
        // `keep time = 0` is a float if a float is later assigned to it, and that may widen others.
        const MOST_PASSES: u32 = 8;
        let Instance { declaration, ref generics, .. } = self.instances[id.0 as usize];
        let generics = generics.clone();
        let Some(signature) = self.signature(declaration, self.program.function(id).span) else {
            return Facts::default();
        };
        let mut widened = FxHashMap::default();
        let mut passes = 0;
        loop {
            let (first, known) = (self.diagnostics.len(), widened.len());
            let mut body = Body::new(self, declaration, generics.clone(), Some(id));
            body.widened = widened;
            body.check_function(id, &signature);
            let Body { facts, widened: found, .. } = body;
            passes += 1;
            if found.len() == known || passes == MOST_PASSES {
                return facts;
            }
            widened = found;
            let span = self.program.function(id).span;
            let own = self.declarations[declaration].form.span(span);
            let later = self.diagnostics.split_off(first).into_iter();
            self.diagnostics.extend(later.filter(|found| !own.contains(found.span)));
        }
    }
}

impl Form<'_> {
    /// From a declaration's name to its end.
    fn span(self, name: Span) -> Span {
        match self {
            Form::Function(ast::Function { body: Some(last), .. })
            | Form::Constant(ast::Binding { value: last, .. })
            | Form::Member(ast::Member { value: last, .. }) => name.to(last.span),
            Form::Chooser(chooser) => {
                chooser.rows.last().map_or(name, |row| name.to(row.value.span))
            }
            _ => name,
        }
    }
}

impl Body<'_, '_> {
    fn check_function(&mut self, id: FunctionId, signature: &Signature) {
        let span = self.program.function(id).span;
        let result = signature.result.substitute(&self.generics);
        let mut params = Vec::new();
        let mut values = Vec::new();
        self.reserve_params();
        for ((index, param), ty) in (0..).zip(self.form.params()).zip(&signature.params) {
            let ty = ty.substitute(&self.generics);
            let default = match &param.default {
                Some(default) => Some(self.in_default(|body| body.expect(default, &ty))),
                None => (self.kind == Kind::Graph).then(|| self.blank(&ty, param.name.span)),
            };
            self.bind_param(index as usize, ty.clone());
            let kind = ExprKind::Local(LocalId(index));
            values.push(Expr { kind, ty: ty.clone(), span: param.name.span });
            params.push(hir::Param { name: param.name.text.clone(), ty, default });
        }
        self.result = Some(result.clone());
        let body = match self.form {
            Form::Function(function) => {
                function.body.as_ref().map(|body| self.function_body(body, &result))
            }
            Form::Chooser(chooser) => Some(self.chooser(chooser, values, &result, span)),
            Form::Struct(..) => {
                Some(Expr { kind: ExprKind::Parts(values), ty: result.clone(), span })
            }
            Form::Member(ast::Member { space: Some(_), .. }) => {
                let joint = self.virtuals.get(&span).cloned();
                Some(Expr {
                    kind: joint.map_or(ExprKind::Error, ExprKind::Bone),
                    ty: Type::Bone,
                    span,
                })
            }
            Form::Constant(ast::Binding { value, .. })
            | Form::Member(ast::Member { value, .. }) => Some(self.expect(value, &result)),
            Form::Payload(event, written) => Some(self.payload(event, written)),
            Form::Easing(easing) => Some(self.easing_values(easing)),
            Form::Profile(mask) => Some(self.expect(mask, &result)),
            Form::Datum(datum, _) => {
                datum.default.as_ref().map(|value| self.expect(value, &result))
            }
            Form::Dispatch(_) => Some(self.dispatch(&values, &result, span)),
            Form::Bare => None,
        };
        let locals = self.locals.len() as u32;
        let function = &mut self.program.functions[id.0 as usize];
        (function.params, function.result, function.locals, function.body) =
            (params, result, locals, body);
    }

    /// The value of an input that has no default: zero, or a struct's own defaults.
    fn blank(&mut self, ty: &Type, span: Span) -> Expr {
        let kind = match ty {
            Type::Struct(id) if self.facts.size < CODE => {
                let declaration = self.structs[id.0 as usize].0;
                let fields = self.program.structure(*id).fields.clone();
                let written = self.declarations[declaration].form.params();
                let args = written.iter().zip(&fields);
                let args = args
                    .map(|(field, (_, ty))| field.default.is_none().then(|| self.blank(ty, span)));
                let args = args.collect();
                ExprKind::Call(self.callee(declaration, Vec::new(), span), args)
            }
            _ => ExprKind::Zero,
        };
        self.facts.size += 1;
        Expr { kind, ty: ty.clone(), span }
    }
}
