//! Written types, and the signatures of declarations. Each is resolved when first needed.

use std::rc::Rc;
use std::sync::Arc;

use posec_ir::layout::fade_shape::EASING_INTERVALS;

use super::body::Body;
use super::declare::{Declaration, Form};
use super::{Checker, Extent, codes, foreign_syntax};
use crate::ast::{self, MemberKind, Name, TypeKind};
use crate::hir::Kind;
use crate::limits::{DEPTH, STATE_BYTES};
use crate::types::NAMED;
use crate::{Diagnostic, Span, Type, deeper};

pub(super) struct Signature {
    pub params: Vec<Type>,
    pub result: Type,
}

pub(super) enum Resolution {
    Unseen,
    Started,
    Done(Rc<Signature>),
}

/// Somewhere that a value is held for longer than an expression.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum Holder {
    Let,
    Var,
    Keep,
    Field,
    Datum,
    Input,
    Output,
    Extern,
}

impl Checker<'_> {
    /// `None` if the declaration depends on itself, which is reported at `used`.
    pub(super) fn signature(&mut self, index: usize, used: Span) -> Option<Rc<Signature>> {
        let declaration = &mut self.declarations[index];
        let name = &declaration.name.text;
        let refusal = match &declaration.signature {
            Resolution::Done(signature) => return Some(signature.clone()),
            Resolution::Started => Diagnostic::new(
                codes::RECURSION,
                used,
                format!("`{name}` is defined by way of itself"),
            ),
            Resolution::Unseen if self.waiting >= DEPTH => {
                let message = format!("declarations depend on one another more than {DEPTH} deep");
                Diagnostic::new(codes::TOO_DEEP, used, message)
            }
            Resolution::Unseen => {
                declaration.signature = Resolution::Started;
                self.waiting += 1;
                let signature = Rc::new(deeper(|| self.resolve_signature(index)));
                self.waiting -= 1;
                self.declarations[index].signature = Resolution::Done(signature.clone());
                return Some(signature);
            }
        };
        self.report(refusal);
        None
    }

    fn resolve_signature(&mut self, index: usize) -> Signature {
        let Declaration { name, kind, form, .. } = self.declarations[index];
        self.forbid_repeats(form.params().iter().map(|param| &param.name));
        self.forbid_repeats(form.generics().iter());
        let generics = (0..form.generics().len() as u32).map(Type::Generic).collect();
        let events = self.program.events.iter().map(|it| it.payload);
        let mut payloads = events.chain(self.program.windows.iter().map(|it| it.payload));
        let is_payload = matches!(form, Form::Struct(id, _) if payloads.any(|it| it == id));
        let mut body = Body::new(self, index, generics, None);
        let mut params = Vec::new();
        body.reserve_params();
        for (index, param) in form.params().iter().enumerate() {
            let ty = body
                .in_default(|body| body.binding_type(param.ty.as_ref(), param.default.as_ref()));
            let ty = if is_payload { ty.in_payload() } else { ty };
            body.bind_param(index, ty.clone());
            params.push(ty);
        }
        let result = match form {
            Form::Function(_) if kind == Kind::Graph => Type::Pose,
            Form::Function(function) | Form::Dispatch(function) => {
                function.result.as_ref().map_or(Type::Nothing, |result| body.written_type(result))
            }
            Form::Chooser(chooser) => body.written_type(&chooser.result),
            Form::Struct(id, _) | Form::Payload(id, _) => Type::Struct(id),
            Form::Constant(binding) => body.binding_type(binding.ty.as_ref(), Some(&binding.value)),
            Form::Member(member) => member_type(member.kind),
            Form::Easing(_) => Type::array(Type::Float, Some(EASING_INTERVALS + 1)),
            Form::Profile(_) => Type::Mask,
            Form::Datum(_, Some(first)) => {
                body.signature(first, name.span).map_or(Type::Error, |first| first.result.clone())
            }
            Form::Datum(datum, None) => {
                let ty = body.binding_type(datum.ty.as_ref(), datum.default.as_ref());
                if body.can_hold(Holder::Datum, &ty, name.span) { ty } else { Type::Error }
            }
            Form::Bare => Type::Nothing,
        };
        let mut signature = Signature { params, result };
        self.vet_params(kind, form, &mut signature.params);
        match form {
            Form::Function(function) => self.vet_function(kind, function, &mut signature.result),
            Form::Struct(id, fields) => {
                let mut extent = Extent::default();
                for field in &signature.params {
                    let inner = self.extent(field);
                    extent.words += inner.words;
                    extent.depth = extent.depth.max(inner.depth + 1);
                }
                if !self.vet_extent(extent, name.span) {
                    signature.params.fill(Type::Error);
                    extent = Extent::default();
                }
                self.structs[id.0 as usize].1 = extent;
                let names = fields.iter().map(|field| field.name.text.clone());
                self.program.structs[id.0 as usize].fields =
                    names.zip(signature.params.clone()).collect();
            }
            _ => {}
        }
        signature
    }

    fn vet_params(&mut self, kind: Kind, form: Form, types: &mut [Type]) {
        let holder = match (kind, form) {
            (Kind::Graph, _) => Some(Holder::Input),
            (Kind::Extern, _) => Some(Holder::Extern),
            (_, Form::Struct(..)) => Some(Holder::Field),
            _ => None,
        };
        for (param, ty) in form.params().iter().zip(types) {
            let span = param.ty.as_ref().map_or(param.name.span, |ty| ty.span);
            if holder.is_some_and(|holder| !self.can_hold(holder, ty, span)) {
                *ty = Type::Error;
            } else if kind == Kind::Graph && matches!(&*param.name.text, "lod" | "dt") {
                let message = format!("this hides the `{}` that the host gives", param.name.text);
                self.report(
                    Diagnostic::new(codes::HIDDEN_BY_INPUT, param.name.span, message)
                        .help("a graph can read that with no input: remove this one, or rename it"),
                );
            } else if kind == Kind::Rig && param.name.text == "weight" {
                let message = "every rig has a `weight` already; give this parameter another name";
                self.bad_declaration(param.name.span, message);
            } else if kind == Kind::Rig
                && *ty != Type::Pose
                && ty.find(&|ty| *ty == Type::Pose).is_some()
            {
                self.bad_declaration(span, "a rig takes each `Pose` as a parameter of its own");
            }
        }
    }

    fn vet_function(&mut self, kind: Kind, function: &ast::Function, result: &mut Type) {
        if let (Kind::Extern, Some(generic)) = (kind, function.generics.first()) {
            self.bad_declaration(
                generic.span,
                "an `extern fn` cannot be generic, because the host must know its types",
            );
        }
        let Some(written) = &function.result else { return };
        match kind {
            Kind::Rig => {
                self.bad_declaration(
                    written.span,
                    "a rig edits its pose, and has no result to declare",
                );
                *result = Type::Nothing;
            }
            Kind::Extern if !self.can_hold(Holder::Extern, result, written.span) => {
                *result = Type::Error
            }
            _ => {}
        }
    }

    /// Reports a type that cannot be held in some way.
    pub(super) fn can_hold(&mut self, holder: Holder, ty: &Type, span: Span) -> bool {
        let inner = match (holder, ty) {
            (Holder::Input, Type::Trigger(payload)) => payload,
            _ => ty,
        };
        let whole = ty;
        let sized = !matches!(holder, Holder::Var | Holder::Keep | Holder::Datum);
        let unfit = |ty: &Type| match ty {
            Type::Pose if holder == Holder::Input && *whole == Type::Pose => false,
            Type::Pose | Type::Sync | Type::Trigger(_) => holder != Holder::Var,
            Type::Array(_, None) => sized,
            Type::Nothing => inner == ty && !matches!(holder, Holder::Input | Holder::Extern),
            _ => false,
        };
        let Some(part) = inner.compile_time_part().or_else(|| inner.find(&unfit)) else {
            return true;
        };
        let refusal = match holder {
            Holder::Let => "a `let` cannot name",
            Holder::Var => "a `var` cannot hold",
            Holder::Keep => "a `keep` cannot hold",
            Holder::Field => "a struct cannot hold",
            Holder::Datum => "layers cannot give",
            Holder::Input => "an input cannot be",
            Holder::Output => "an output cannot be",
            Holder::Extern => "an `extern fn` cannot take or give",
        };
        let why = match part {
            Type::Pose if holder == Holder::Input => "each `Pose` must be an input of its own",
            Type::Pose => {
                "a pose lasts one update, and stays within the graph; hold its `Clip` instead"
            }
            Type::Sync => {
                "a sync group is made anew in each update, by `sync()` or `stride(speed)`"
            }
            Type::Trigger(_) => "a trigger lasts one update; hold a `bool`, or its `.value`",
            Type::Array(..) => "this array needs a length, as in `[float; 4]`",
            Type::Nothing => {
                "a function gives a value only if it declares one with `->`, and an `if` only with an `else`"
            }
            _ => {
                "it must be known when compiling; name it with `let`, or pass it to a node or a rig"
            }
        };
        let message = match part {
            Type::Nothing => "this gives no value".into(),
            _ => format!("{refusal} {}", self.a(part)),
        };
        self.report(Diagnostic::new(codes::CANNOT_STORE, span, message).help(why));
        false
    }

    /// The least memory that a type takes, and how deeply it nests.
    fn extent(&self, ty: &Type) -> Extent {
        let around = |inner: Extent, words| Extent { words, depth: inner.depth + 1 };
        match ty {
            Type::Struct(id) => self.structs[id.0 as usize].1,
            Type::Array(element, length) => {
                let inner = self.extent(element);
                around(inner, inner.words.max(1).saturating_mul(length.unwrap_or(1).into()))
            }
            Type::Entry(_, inner) | Type::Trigger(inner) => {
                let inner = self.extent(inner);
                around(inner, inner.words + 1)
            }
            _ => Extent { words: 1, depth: 0 },
        }
    }

    fn vet_extent(&mut self, extent: Extent, span: Span) -> bool {
        let refusal = if extent.depth > DEPTH {
            Diagnostic::new(
                codes::TOO_DEEP,
                span,
                format!("this type nests more than {DEPTH} deep"),
            )
        } else if extent.words > STATE_BYTES / 4 {
            let message =
                format!("this value is larger than the limit of {} MiB", STATE_BYTES >> 20);
            Diagnostic::new(codes::TOO_MUCH_STATE, span, message)
        } else {
            return true;
        };
        self.report(refusal);
        false
    }

    /// An array type, unless it is past a limit.
    pub(super) fn array_type(&mut self, element: Type, length: Option<u32>, span: Span) -> Type {
        let ty = Type::array(element, length);
        if self.vet_extent(self.extent(&ty), span) { ty } else { Type::Error }
    }
}

pub(super) fn member_type(kind: MemberKind) -> Type {
    match kind {
        MemberKind::Bone => Type::Bone,
        MemberKind::Chain => Type::Chain,
        MemberKind::Mask => Type::Mask,
        MemberKind::Socket => Type::Socket,
    }
}

impl<'a> Body<'_, 'a> {
    /// The type that is written, or else that of the value.
    fn binding_type(&mut self, ty: Option<&'a ast::Type>, value: Option<&'a ast::Expr>) -> Type {
        match (ty, value) {
            (Some(ty), _) => self.written_type(ty),
            (None, Some(value)) => self.value(value).ty,
            (None, None) => Type::Error,
        }
    }

    pub(super) fn written_type(&mut self, ty: &'a ast::Type) -> Type {
        deeper(|| match &ty.kind {
            TypeKind::Error => Type::Error,
            TypeKind::Named(name, payload) => {
                let payload = payload.as_ref().map(|payload| self.written_type(payload));
                match (self.named_type(name), payload) {
                    (named, None) => named,
                    (Type::Trigger(_), Some(payload)) => Type::Trigger(Arc::new(payload)),
                    (Type::Error, _) => Type::Error,
                    (named, Some(_)) => {
                        self.bad_declaration(
                            ty.span,
                            "only `trigger` takes a type in angle brackets",
                        );
                        named
                    }
                }
            }
            TypeKind::Array(element, None) => {
                let element = self.written_type(element);
                self.array_type(element, None, ty.span)
            }
            TypeKind::Array(element, Some(length)) => {
                let element = self.written_type(element);
                let length = self.expect(length, &Type::Int);
                match self.known_number(&length).and_then(|count| self.length(count, length.span)) {
                    Some(length) => self.array_type(element, Some(length), ty.span),
                    None => Type::Error,
                }
            }
            TypeKind::Keyed(key, value) => {
                let (key_type, value) = (self.written_type(key), self.written_type(value));
                let entry = self.entry_type(key_type, value, key.span);
                self.array_type(entry, None, ty.span)
            }
        })
    }

    pub(super) fn entry_type(&mut self, key: Type, value: Type, span: Span) -> Type {
        if matches!(key, Type::Array(..) | Type::Entry(..) | Type::Trigger(_)) {
            let message = format!("{} cannot be a key", self.a(&key));
            return self.report(Diagnostic::new(codes::CANNOT_STORE, span, message)).ty;
        }
        Type::entry(key, value)
    }

    pub(super) fn length(&mut self, count: f64, span: Span) -> Option<u32> {
        if count < 1.0 {
            let message = format!("an array needs at least one element, not {count}");
            self.report(Diagnostic::new(codes::MISMATCH, span, message));
        }
        (count >= 1.0).then_some(count as u32)
    }

    fn named_type(&mut self, name: &Name) -> Type {
        let text = name.text.as_str();
        let generics = self.form.generics();
        if let Some(index) = generics.iter().position(|generic| generic.text == text) {
            return self.generics[index].clone();
        }
        if let Some(layers) = self.owner.filter(|_| text == "Self") {
            return Type::Enum(self.layers[layers].interface);
        }
        match self.resolve(text, name.span, |it| &it.types) {
            Some(Type::Struct(id)) => {
                let declaration = self.structs[id.0 as usize].0;
                return self
                    .signature(declaration, name.span)
                    .map_or(Type::Error, |_| Type::Struct(id));
            }
            Some(ty) => return ty,
            None if text == "trigger" => return Type::Trigger(Arc::new(Type::Nothing)),
            None if text == "Text" && self.sources.in_library(name.span) => return Type::Text,
            None if self.is_broken(text) => return Type::Error,
            None => {}
        }
        if let Some((_, ty)) = NAMED.iter().find(|named| named.0 == text) {
            return ty.clone();
        }
        let message = format!("there is no type named `{text}`");
        let diagnostic = Diagnostic::new(codes::UNKNOWN_TYPE, name.span, message);
        let diagnostic =
            match foreign_syntax::advice(foreign_syntax::TYPES, text) {
                Some(advice) => advice.given(diagnostic),
                None => {
                    let declared = self.visible((text, name.span), |names| &names.types);
                    let built_in = NAMED.iter().map(|named| named.0).chain(["trigger"]);
                    let known: Vec<&str> = built_in.collect();
                    diagnostic.suggest(self.nearest(
                        text,
                        known.into_iter().chain(declared.iter().map(String::as_str)),
                    ))
                }
            };
        self.report(diagnostic).ty
    }
}
