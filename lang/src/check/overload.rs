//! Matches arguments to parameters, infers type parameters, and picks among functions of one name:
//! a plain one before a generic one, then the nearest fit, then the first declared.

use super::body::Body;
use super::{codes, listed};
use crate::ast::Name;
use crate::hir::{Expr, Kind};
use crate::{Diagnostic, Span, Type};

pub(super) struct Argument<'a> {
    pub name: Option<&'a Name>,
    pub value: Expr,
}

impl Argument<'_> {
    pub fn placed(value: Expr) -> Self {
        Self { name: None, value }
    }
}

/// The library declares `pose.curve(c)` as `_pose_curve(pose, c)`. This is the name that a script uses.
pub(super) fn shown(name: &str) -> &str {
    ["_pose_", "_clip_", "_montage_"]
        .iter()
        .find_map(|owner| name.strip_prefix(owner))
        .unwrap_or(name)
}

pub(super) struct Chosen {
    pub declaration: usize,
    pub generics: Vec<Type>,
    /// One for each parameter. A rig's implicit pose is first, and its weight last.
    pub args: Vec<Option<Expr>>,
    pub result: Type,
}

struct Param<'a> {
    name: &'a str,
    ty: Type,
    optional: bool,
}

/// A function whose parameters the arguments fill.
struct Candidate<'a> {
    declaration: usize,
    generics: Vec<Type>,
    params: Vec<Param<'a>>,
    /// The parameter that each argument goes to.
    places: Vec<usize>,
    result: Type,
}

impl<'a> Body<'_, 'a> {
    pub(super) fn choose(
        &mut self,
        family: &[usize],
        args: Vec<Argument>,
        at: Span,
    ) -> Option<Chosen> {
        let mut candidates = Vec::new();
        let mut refusals = Vec::new();
        for &declaration in family {
            let signature = self.signature(declaration, at)?;
            match self.candidate(declaration, &signature.params, &signature.result, &args, at) {
                Ok(candidate) => candidates.push(candidate),
                Err(refusal) => refusals.push(*refusal),
            }
        }
        let failed = args.iter().any(|arg| arg.value.ty.is_error());
        let best = match candidates.len() {
            1 => Some(0),
            _ if failed => return None,
            _ => self.best(&candidates, &args),
        };
        let Some(best) = best else {
            let alike = refusals.windows(2).all(|pair| pair[0].message == pair[1].message);
            let refusal = match refusals.into_iter().min_by_key(|refusal| refusal.fix.is_none()) {
                Some(refusal) if alike && candidates.is_empty() => refusal,
                _ => self.no_overload(family, &args, at),
            };
            let refusal = self.note_hiding(refusal.help(self.usage(family)), family);
            self.report(refusal);
            return None;
        };
        if self.is_in_doubt(&candidates, best, &args, at) {
            return None;
        }
        let Candidate { declaration, generics, params, places, result } =
            candidates.swap_remove(best);
        let mut placed: Vec<Option<Expr>> = params.iter().map(|_| None).collect();
        // One argument too few or out of order makes all after it misfit, and that is one mistake.
        let mut misfit = false;
        for (arg, place) in args.into_iter().zip(places) {
            let (param, span) = (&params[place], arg.value.span);
            let fits = self.cost(&arg.value, &param.ty).is_some();
            if !fits && misfit && arg.name.is_none() {
                continue;
            }
            let known = self.diagnostics.len();
            let value = placed[place].insert(self.coerce(arg.value, &param.ty));
            misfit |= !fits && value.ty.is_error();
            if !fits && self.diagnostics.len() == known + 1 && self.diagnostics[known].span == span
            {
                let mut found = self.diagnostics.remove(known);
                if arg.name.is_none() {
                    found.label.get_or_insert(format!("this is taken as `{}`", param.name));
                }
                found.help.get_or_insert_with(|| self.usage(&[declaration]));
                let found = self.note_hiding(found, family);
                self.report(found);
            }
        }
        if misfit {
            return None;
        }
        let unknown = generics
            .iter()
            .any(|ty| ty.is_error() || ty.find(&|ty| matches!(ty, Type::Loose(_))).is_some());
        let failed = placed.iter().flatten().any(|arg| arg.ty.is_error());
        (!unknown && (generics.is_empty() || !failed)).then_some(Chosen {
            declaration,
            generics,
            args: placed,
            result,
        })
    }

    /// The candidate that fits best. If none fits, the one that the most arguments fit, when that is
    /// plain, so that the error can point at the argument that is wrong.
    fn best(&self, candidates: &[Candidate], args: &[Argument]) -> Option<usize> {
        let ranks: Vec<_> = candidates.iter().map(|it| self.misfit(it, args)).collect();
        let (best, rank) = ranks.iter().enumerate().min_by_key(|(_, rank)| **rank)?;
        let is_plain =
            rank.0 < args.len() && ranks.iter().filter(|other| *other == rank).count() == 1;
        (rank.0 == 0 || is_plain).then_some(best)
    }

    /// How many arguments do not fit a function, whether it is generic, and how far the rest are from its types.
    fn misfit(&self, candidate: &Candidate, args: &[Argument]) -> (usize, bool, u32) {
        let wants = candidate.places.iter().map(|&place| &candidate.params[place].ty);
        let costs: Vec<_> =
            args.iter().zip(wants).map(|(arg, want)| self.cost(&arg.value, want)).collect();
        let misfits = costs.iter().filter(|cost| cost.is_none()).count();
        (misfits, !candidate.generics.is_empty(), costs.into_iter().flatten().sum())
    }

    pub(super) fn takes_all(&mut self, declaration: usize, args: &[Argument], at: Span) -> bool {
        let Some(signature) = self.signature(declaration, at) else { return true };
        let found = self.candidate(declaration, &signature.params, &signature.result, args, at);
        found.is_ok_and(|it| self.misfit(&it, args).0 == 0)
    }

    /// Reports a call that functions in two files fit equally well.
    fn is_in_doubt(&mut self, all: &[Candidate], best: usize, args: &[Argument], at: Span) -> bool {
        if all.len() < 2 {
            return false;
        }
        let equals = all.iter().filter(|it| self.misfit(it, args) == self.misfit(&all[best], args));
        let places: Vec<_> = equals.map(|it| self.declarations[it.declaration].name.span).collect();
        let name = self.sources.text(at);
        self.forbid_doubt(name, at, places.into_iter())
    }

    fn params(&self, declaration: usize, types: &[Type]) -> Vec<Param<'a>> {
        let declaration = &self.declarations[declaration];
        let written = declaration.form.params().iter().zip(types);
        let mut params: Vec<_> = written
            .map(|(param, ty)| Param {
                name: &param.name.text,
                ty: ty.clone(),
                optional: param.default.is_some(),
            })
            .collect();
        if declaration.kind == Kind::Rig {
            if self.kind != Kind::Rig {
                params.insert(0, Param { name: "", ty: Type::Pose, optional: false });
            }
            params.push(Param { name: "weight", ty: Type::Float, optional: true });
        }
        params
    }

    fn candidate(
        &self,
        declaration: usize,
        types: &[Type],
        result: &Type,
        args: &[Argument],
        at: Span,
    ) -> Result<Candidate<'a>, Box<Diagnostic>> {
        let mut params = self.params(declaration, types);
        let places = self.places(declaration, &params, args, at)?;
        let names = self.declarations[declaration].form.generics();
        let mut generics = vec![Type::Never; names.len()];
        for (arg, &place) in args.iter().zip(&places) {
            infer(&params[place].ty, &arg.value.ty, &mut generics);
        }
        if let Some(unknown) = generics.iter().position(|ty| *ty == Type::Never) {
            let message =
                format!("the arguments do not say what type `{}` is", names[unknown].text);
            return Err(Box::new(Diagnostic::new(codes::CANNOT_INFER, at, message)));
        }
        let generics: Vec<Type> = generics.iter().map(Type::firm).collect();
        params.iter_mut().for_each(|param| param.ty = param.ty.substitute(&generics));
        Ok(Candidate {
            declaration,
            result: result.substitute(&generics),
            generics,
            params,
            places,
        })
    }

    fn places(
        &self,
        declaration: usize,
        params: &[Param],
        args: &[Argument],
        at: Span,
    ) -> Result<Vec<usize>, Box<Diagnostic>> {
        let function = shown(&self.declarations[declaration].name.text);
        let is_rig = self.declarations[declaration].kind == Kind::Rig;
        let refuse = |span, message: String, fix| {
            Err(Box::new(Diagnostic::new(codes::BAD_ARGUMENTS, span, message).suggest(fix)))
        };
        let first = args.first().filter(|first| first.name.is_none()).map(|first| &first.value);
        if is_rig && self.kind != Kind::Rig {
            let is_pose = |first: &Expr| {
                first.ty.firm() != Type::Bone && self.cost(first, &Type::Pose).is_some()
            };
            if !first.is_some_and(is_pose) {
                let message =
                    format!("the rig `{function}` needs a pose to edit: `pose |> {function}(...)`");
                return refuse(at, message, None);
            }
        } else if let Some(pose) = first.filter(|first| is_rig && first.ty == Type::Pose)
            && params[0].ty != Type::Pose
        {
            let message = format!("here `{function}` edits this rig's own pose, so leave this out");
            return refuse(pose.span, message, None);
        }
        let positional = params.len() - usize::from(is_rig);
        let mut filled = vec![false; params.len()];
        let mut places = Vec::new();
        for (index, arg) in args.iter().enumerate() {
            let place = match arg.name {
                None if index < positional => index,
                None if is_rig && index == positional && arg.value.ty.is_number() => {
                    let message = "a rig's weight is given by name: `weight: ...`";
                    return refuse(arg.value.span, message.into(), None);
                }
                None => {
                    return refuse(
                        arg.value.span,
                        format!("`{function}` has no place for this argument"),
                        None,
                    );
                }
                Some(name) => match params.iter().position(|param| param.name == name.text) {
                    Some(place) if !filled[place] => place,
                    Some(_) => {
                        return refuse(name.span, format!("`{}` is given twice", name.text), None);
                    }
                    None => {
                        let fix = self.nearest(&name.text, params.iter().map(|param| param.name));
                        return refuse(
                            name.span,
                            format!("`{function}` has no parameter `{}`", name.text),
                            fix,
                        );
                    }
                },
            };
            filled[place] = true;
            places.push(place);
        }
        let missing: Vec<_> = params
            .iter()
            .zip(filled)
            .filter(|(param, filled)| !filled && !param.optional)
            .collect();
        if missing.is_empty() {
            return Ok(places);
        }
        let names = listed(missing.iter().map(|(param, _)| format!("`{}`", param.name)), "and");
        refuse(at, format!("`{function}` needs a value for {names}"), None)
    }

    fn usage(&self, family: &[usize]) -> String {
        match family {
            [only] => format!("it is declared as `{}`", self.heading(*only)),
            _ => {
                let headings = family.iter().map(|&each| format!("\n  {}", self.heading(each)));
                format!("it is declared as:{}", headings.collect::<String>())
            }
        }
    }

    /// A call that does not fit a script's function may be meant for the library's of that name, or the other way round.
    fn note_hiding(&self, diagnostic: Diagnostic, family: &[usize]) -> Diagnostic {
        let name = self.declarations[family[0]].name;
        let tiers = self.tiers(&name.text, diagnostic.span, |it| &it.functions);
        let unused = tiers.unseen.iter().find(|it| !self.is_private(it.0));
        if let Some(&(_, unused)) = unused.filter(|_| self.sources.in_library(name.span)) {
            let note =
                format!("to call this one, `use` its file: the library has a `{}` too", name.text);
            let declared = self.declarations[unused].name.span;
            let import =
                Some(format!("use {}", self.sources.use_path(diagnostic.span.file, declared.file)));
            return Diagnostic { import, ..diagnostic.note(declared, note) };
        }
        if self.sources.in_library(name.span) || tiers.library.is_empty() {
            return diagnostic;
        }
        let note = format!("this hides the library's `{}`; to use both, rename it", name.text);
        diagnostic.note(name.span, note)
    }

    /// A function's name and parameters, as they are written.
    fn heading(&self, declaration: usize) -> String {
        let declaration = &self.declarations[declaration];
        let name = shown(&declaration.name.text);
        let params =
            declaration.form.params().iter().skip(usize::from(name != declaration.name.text));
        let params = params.filter(|param| param.name.span != declaration.name.span).map(|param| {
            let last = param
                .default
                .as_ref()
                .map(|default| default.span)
                .or(param.ty.as_ref().map(|ty| ty.span));
            self.sources.text(param.name.span.to(last.unwrap_or(param.name.span)))
        });
        format!("{name}({})", params.collect::<Vec<_>>().join(", "))
    }

    fn no_overload(&self, family: &[usize], args: &[Argument], at: Span) -> Diagnostic {
        let given = args.iter().map(|arg| match arg.name {
            Some(name) => format!("{} as `{}`", self.describe(&arg.value), name.text),
            None => self.describe(&arg.value),
        });
        let given = if args.is_empty() { "no arguments".into() } else { listed(given, "and") };
        let message =
            format!("no `{}` takes {given}", shown(&self.declarations[family[0]].name.text));
        Diagnostic::new(codes::NO_OVERLOAD, at, message)
    }
}

fn infer(pattern: &Type, found: &Type, generics: &mut [Type]) {
    match (pattern, found) {
        (Type::Generic(index), _) => {
            generics[*index as usize] = generics[*index as usize].join(found)
        }
        (Type::Array(pattern, _), Type::Array(found, _))
        | (Type::Trigger(pattern), Type::Trigger(found)) => {
            infer(pattern, found, generics);
        }
        (Type::Entry(key, value), Type::Entry(found_key, found_value)) => {
            infer(key, found_key, generics);
            infer(value, found_value, generics);
        }
        (Type::Array(pattern, _), Type::Error) => infer(pattern, found, generics),
        _ => {}
    }
}
