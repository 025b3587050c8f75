//! Reaching into things: fields, components, elements and joints.

use super::body::Body;
use super::overload::Argument;
use super::{codes, error, foreign_syntax, listed, quoted};
use crate::ast::{self, ExprKind as Ast, Name};
use crate::hir::{Expr, ExprKind, Property, Space};
use crate::{Diagnostic, Span, TRANSFORM_FIELDS, Type};

pub(super) fn space(name: &str) -> Option<Space> {
    Some(match name {
        "local" => Space::Local,
        "model" => Space::Model,
        "world" => Space::World,
        "bind_local" => Space::BindLocal,
        "bind_model" => Space::BindModel,
        _ => return None,
    })
}

enum Access {
    Part(u32),
    Property(Property),
    Lane,
}

impl<'a> Body<'_, 'a> {
    pub(super) fn field(&mut self, base: &'a ast::Expr, name: &Name, span: Span) -> Expr {
        if let Ast::Name(state) = &base.kind
            && let Some(keep) = self.state_keep(state, name, span)
        {
            return keep;
        }
        if let Ast::Name(owner) = &base.kind
            && !self.in_scope.contains_key(owner.as_str())
            && let Some(found) = self.qualified((owner, base.span), name, span)
        {
            return found;
        }
        let base = self.receiver(base, &name.text);
        self.member_of(base, name, span)
    }

    pub(super) fn member_of(&mut self, base: Expr, name: &Name, span: Span) -> Expr {
        let base = Box::new(base);
        if base.ty.is_error() {
            return error(span);
        }
        if let Some(layers) = self.layers_of(&base) {
            return self.datum(layers, *base, name, span);
        }
        if let Some(function) = self.library_member(&base.ty, &format!("get_{}", name.text)) {
            return Expr {
                span,
                ..self.call_library(&function, vec![Argument::placed(*base)], name.span, span)
            };
        }
        if let Some((lanes, ty)) = swizzle(&base.ty, &name.text) {
            return Expr { kind: ExprKind::Swizzle(base, lanes), ty, span };
        }
        let fields = self.fields(&base.ty);
        match fields.iter().find(|field| field.0 == name.text) {
            Some((_, ty, Access::Part(index))) => {
                return Expr { kind: ExprKind::Field(base, *index), ty: ty.clone(), span };
            }
            Some((_, ty, Access::Property(property))) => {
                return Expr { kind: ExprKind::Property(base, *property), ty: ty.clone(), span };
            }
            Some((_, _, Access::Lane)) | None => {}
        }
        let message = format!("{} has no `{}`", self.a(&base.ty), name.text);
        let diagnostic = Diagnostic::new(codes::UNKNOWN_FIELD, name.span, message);
        let diagnostic = self.advise_on_field(diagnostic, &base, name);
        self.report(diagnostic)
    }

    fn advise_on_field(&self, diagnostic: Diagnostic, base: &Expr, name: &Name) -> Diagnostic {
        let (name, owner) = (&name.text, self.rewritable(base).unwrap_or("..."));
        let has = |ty: &Type| self.fields(ty).iter().any(|field| field.0 == name);
        if let Some(advice) = foreign_syntax::advice(foreign_syntax::fields(&base.ty), name) {
            return advice.given(diagnostic);
        }
        match &base.ty {
            Type::Bone | Type::Socket => {
                return diagnostic
                    .help(format!("a rig reads a joint in some space: `model[{owner}]`"));
            }
            Type::Trigger(payload) if has(payload) => {
                return diagnostic.suggest(Some(format!("value.{name}")));
            }
            Type::Trigger(payload) if **payload == Type::Nothing => {
                return diagnostic.help(
                    "a trigger is tested like a `bool`; a `trigger<float>` also has a `value`",
                );
            }
            Type::Transform if has(&Type::Vec3) => {
                return diagnostic.suggest(Some(format!("position.{name}")));
            }
            ty if self.library_member(ty, name).is_some() => {
                return diagnostic.help(format!("call it: `.{name}(...)`"));
            }
            Type::Machine(_) => {
                return diagnostic.help("ask a machine `is state`, or `.weight(state)`");
            }
            Type::Pose if has(&Type::Clip) => return diagnostic.help("ask the clip that it plays"),
            _ => {}
        }
        if matches!(base.ty, Type::Montage | Type::Slot | Type::Ragdoll)
            || base.ty == Type::Clip && self.family(name, base.span).is_none()
        {
            return self.advise_on_members(diagnostic, &base.ty, name);
        }
        let fields = self.fields(&base.ty);
        match self.nearest(name, fields.iter().map(|field| field.0)) {
            None if self.family(name, base.span).is_some() => {
                diagnostic.help(format!("call it: `{name}({owner})`"))
            }
            None if !fields.is_empty() => {
                let names = fields.iter().map(|field| format!("`{}`", field.0));
                diagnostic.help(format!("it has {}", listed(names, "and")))
            }
            fix => diagnostic.suggest(fix),
        }
    }

    /// Lists the fields of a type, and all that the library gives it.
    fn advise_on_members(&self, diagnostic: Diagnostic, ty: &Type, name: &str) -> Diagnostic {
        let prefix = format!("_{}_", self.program.type_name(ty).to_lowercase());
        let members = self.names[1].functions.keys().filter_map(|it| it.strip_prefix(&prefix));
        let mut members: Vec<_> = members.map(|it| it.trim_start_matches("get_")).collect();
        members.extend(self.fields(ty).iter().map(|field| field.0));
        members.sort_unstable();
        let all = members.iter().map(|member| format!("`{member}`")).collect::<Vec<_>>().join(", ");
        match (ty, name) {
            (Type::Montage, "play") => {
                diagnostic.suggest(Some("start".into())).help(format!("it has {all}"))
            }
            (Type::Slot, _) if self.library_member(&Type::Montage, name).is_some() => {
                let help = format!(
                    "ask a montage; the one that is playing here is `.montage`. A slot has {all}"
                );
                diagnostic.help(help)
            }
            _ => diagnostic.suggest(self.nearest(name, members)).help(format!("it has {all}")),
        }
    }

    pub(super) fn unknown_method(&mut self, receiver: &Expr, name: &Name) -> Expr {
        let message = format!("{} has no method `{}`", self.a(&receiver.ty), name.text);
        let diagnostic = Diagnostic::new(codes::UNKNOWN_FIELD, name.span, message);
        let is_property =
            self.library_member(&receiver.ty, &format!("get_{}", name.text)).is_some();
        let help =
            if is_property || self.fields(&receiver.ty).iter().any(|field| field.0 == name.text) {
                format!("leave out the brackets: `.{}`", name.text)
            } else if matches!(receiver.ty, Type::Montage | Type::Slot | Type::Ragdoll)
                || receiver.ty == Type::Clip && self.family(&name.text, name.span).is_none()
            {
                let diagnostic = self.advise_on_members(diagnostic, &receiver.ty, &name.text);
                return self.report(diagnostic);
            } else if self.family(&name.text, name.span).is_some() {
                format!("to pass it to the function, write `|> {}(...)`", name.text)
            } else if matches!(receiver.ty, Type::Array(..)) {
                "an array's length is fixed; build one with `[value for i in 0..4]`".into()
            } else {
                "values have no methods; pass it to a function instead".into()
            };
        self.report(diagnostic.help(help))
    }

    /// `Side.Left`; or `knight.Walk`, which wants quotes.
    fn qualified(&mut self, (owner, at): (&str, Span), name: &Name, span: Span) -> Option<Expr> {
        if let Some(Type::Enum(id)) = self.declared_type(owner, at) {
            self.resolve(owner, at, |it| &it.types);
            let variants = &self.program.enumeration(id).variants;
            if let Some(index) = variants.iter().position(|variant| *variant == name.text) {
                return Some(Expr { kind: ExprKind::Int(index as i32), ty: Type::Enum(id), span });
            }
            let fix = self.nearest(&name.text, variants.iter().map(String::as_str));
            let message = format!("`{owner}` has no variant `{}`", name.text);
            let help = fix.is_none().then(|| self.name_a_variant(id));
            let diagnostic = Diagnostic::new(codes::UNKNOWN_FIELD, name.span, message).suggest(fix);
            return Some(self.report(Diagnostic { help, ..diagnostic }));
        }
        let is_asset = self.knows(owner, at, |it| &it.skeletons) && !self.is_value(owner, span);
        is_asset.then(|| {
            let diagnostic = Diagnostic::new(
                codes::UNKNOWN_FIELD,
                name.span,
                "an asset's clip is named in quotes",
            );
            self.report(diagnostic.suggest(Some(quoted(&name.text))))
        })
    }

    fn fields(&self, ty: &Type) -> Vec<(&str, Type, Access)> {
        let parts = |fields: Vec<(_, Type)>| {
            (0..).zip(fields).map(|(index, (name, ty))| (name, ty, Access::Part(index))).collect()
        };
        match ty {
            Type::Struct(id) => parts(
                self.program
                    .structure(*id)
                    .fields
                    .iter()
                    .map(|field| (&*field.0, field.1.clone()))
                    .collect(),
            ),
            Type::Transform => parts(TRANSFORM_FIELDS.to_vec()),
            Type::Entry(key, value) => {
                parts(vec![("key", (**key).clone()), ("value", (**value).clone())])
            }
            Type::Trigger(payload) if **payload != Type::Nothing => {
                vec![("value", (**payload).clone(), Access::Part(1))]
            }
            Type::Array(..) | Type::Chain => {
                vec![("len", Type::Int, Access::Property(Property::Len))]
            }
            Type::Clip => vec![
                ("duration", Type::Float, Access::Property(Property::Duration)),
                ("loops", Type::Bool, Access::Property(Property::Loops)),
            ],
            _ => {
                let lanes = ["x", "y", "z", "w"].into_iter().take(ty.lanes().unwrap_or(0).into());
                lanes.map(|name| (name, Type::Float, Access::Lane)).collect()
            }
        }
    }

    pub(super) fn index(&mut self, base: &'a ast::Expr, index: &'a ast::Expr, span: Span) -> Expr {
        let joints = match &base.kind {
            Ast::Name(name) if !self.is_value(name, span) => space(name).map(|space| (None, space)),
            Ast::Field(pose, name) => match space(&name.text) {
                Some(space) if self.is_pose(pose) => Some((Some(&**pose), space)),
                _ => None,
            },
            _ => None,
        };
        if let Some((pose, space)) = joints {
            return self.joint(pose, space, index, base.span, span);
        }
        let base = self.value(base);
        let (ty, length) = match &base.ty {
            Type::Array(element, length) => ((**element).clone(), *length),
            Type::Chain => (Type::Bone, None),
            Type::Error => return error(span),
            other => {
                let message = format!("{} has no elements", self.a(other));
                let diagnostic = Diagnostic::new(codes::NOT_A_LIST, span, message);
                return self.report(match other {
                    Type::Clip => diagnostic
                        .help("cut a clip where it is declared: `clip part = \"Walk\"[0s..1s]`"),
                    _ if other.lanes().is_some() => diagnostic.help("name a component: `.x`"),
                    _ => diagnostic,
                });
            }
        };
        let index = self.expect(index, &Type::Int);
        if let ExprKind::Int(at) = index.kind
            && (at < 0 || length.is_some_and(|length| at as u32 >= length))
        {
            let diagnostic = Diagnostic::new(
                codes::INDEX_OUT_OF_RANGE,
                index.span,
                format!("there is no element {at}"),
            );
            let from_end = self.rewritable(&base).filter(|_| at < 0);
            let fix = from_end.map(|list| format!("{list}.len - {}", at.unsigned_abs()));
            self.report(diagnostic.suggest(fix).help(
                "elements count from 0 to `.len - 1`; the nearest is used, and that is a fault",
            ));
        }
        Expr { kind: ExprKind::Index(Box::new(base), Box::new(index)), ty, span }
    }

    /// Whether `x.model` means joints, and not a struct's field of that name.
    fn is_pose(&self, expr: &ast::Expr) -> bool {
        let Ast::Name(name) = &expr.kind else { return false };
        let local = self.in_scope.get(name.as_str());
        local.is_some_and(|id| self.locals[id.0 as usize].ty == Type::Pose)
    }

    fn joint(
        &mut self,
        pose: Option<&'a ast::Expr>,
        space: Space,
        bone: &'a ast::Expr,
        word: Span,
        span: Span,
    ) -> Expr {
        let fixed = matches!(space, Space::BindLocal | Space::BindModel);
        if !fixed && let Err(error) = self.needs_rig(word, "joints") {
            return error;
        }
        let pose = pose.map(|pose| Box::new(self.value(pose)));
        let bone = self.expr(bone);
        let is_socket =
            bone.ty == Type::Socket && !matches!(space, Space::Local | Space::BindLocal);
        let bone = Box::new(self.coerce(bone, if is_socket { &Type::Socket } else { &Type::Bone }));
        Expr { kind: ExprKind::Joint { pose, space, bone }, ty: Type::Transform, span }
    }
}

/// The components that a name like `x` or `zyx` picks, and the type that they make.
fn swizzle(of: &Type, name: &str) -> Option<(Vec<u8>, Type)> {
    let letters = &b"xyzw"[..of.lanes()?.into()];
    let ty = [Type::Float, Type::Vec2, Type::Vec3].get(name.len().checked_sub(1)?)?.clone();
    let lanes =
        name.bytes().map(|letter| Some(letters.iter().position(|&known| known == letter)? as u8));
    Some((lanes.collect::<Option<_>>()?, ty))
}
