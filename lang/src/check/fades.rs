//! `if … over` and `match … over`, and the blends that they share with machines.

use posec_ir::layout::fade_shape::EASING_INTERVALS;

use super::body::Body;
use super::overload::Argument;
use super::{codes, error};
use crate::ast::{self, ExprKind as Ast};
use crate::hir::{Blend, Expr, ExprKind, Fade, LocalId, Profile, Steering};
use crate::{Diagnostic, Span, Type};

/// The easings of one fade, as they are gathered.
pub(super) struct Easings {
    progress: LocalId,
    all: Vec<Expr>,
    profiles: Vec<Profile>,
}

impl Easings {
    pub fn into_fade(self, branches: Vec<Expr>, steering: Steering) -> Fade {
        let Self { progress, all: easings, profiles } = self;
        Fade { branches, easings, progress, profiles, steering }
    }
}

/// How many times as fast a profile's joints go unless it says, and at most.
const USUAL_TIMES: f32 = 2.0;
const MOST_TIMES: f32 = 100.0;

impl ast::Over {
    pub(super) fn is_inertial(&self) -> bool {
        self.says("inertial")
    }

    fn says(&self, word: &str) -> bool {
        matches!(&self.easing, Some(ast::Expr { kind: Ast::Name(name), .. }) if name == word)
    }

    /// Its easing, unless that is a straight line.
    pub(super) fn curve(&self) -> Option<&ast::Expr> {
        self.easing.as_ref().filter(|_| !self.is_inertial() && !self.says("linear"))
    }
}

pub(super) fn int(value: usize, span: Span) -> Expr {
    Expr { kind: ExprKind::Int(value as i32), ty: Type::Int, span }
}

impl<'a> Body<'_, 'a> {
    /// Starts on a fade, which only update can have.
    pub(super) fn easings(&mut self, span: Span, what: &str) -> Result<Easings, Expr> {
        self.needs_node(span, what)?;
        self.does_logic(span, "make a pose");
        self.program.fades = true;
        // A fade is far more code than its text.
        self.facts.size += 100;
        Ok(Easings {
            progress: self.temporary(Type::Float, span),
            all: Vec::new(),
            profiles: Vec::new(),
        })
    }

    /// A pose that runs on while it fades, so nothing can jump out of it.
    pub(super) fn fading_pose(&mut self, pose: &'a ast::Expr) -> Expr {
        self.sealed(|body| body.expect(pose, &Type::Pose))
    }

    pub(super) fn blend(&mut self, over: &'a ast::Over, easings: &mut Easings) -> Blend {
        let time = self.sealed(|body| body.expect(&over.time, &Type::Float));
        if self.number(&time).is_some_and(|seconds| seconds < 0.0) {
            self.report(Diagnostic::new(
                codes::MISMATCH,
                time.span,
                "a fade cannot last a negative time",
            ));
        }
        let eased = match over.curve() {
            Some(easing) => Some(self.sealed(|body| body.easing(easing, easings.progress))),
            // A profile is known by its easing.
            None => over.faster.as_ref().map(|_| self.local(easings.progress, time.span)),
        };
        let easing = eased.map(|eased| {
            easings.all.push(self.coerce(eased, &Type::Float));
            easings.all.len() as u32 - 1
        });
        if let Some((easing, (mask, times))) = easing.zip(over.faster.as_ref()) {
            let mask = self.sealed(|body| body.expect(mask, &Type::Mask));
            easings.profiles.push(Profile {
                easing,
                mask,
                times: self.times_as_fast(times.as_ref()),
            });
        }
        Blend { time, easing, inertial: over.is_inertial() }
    }

    /// What follows `by`, in a profile.
    pub(super) fn times_as_fast(&mut self, written: Option<&'a ast::Expr>) -> f32 {
        let Some(written) = written else { return USUAL_TIMES };
        let times = self.float(written).unwrap_or(USUAL_TIMES);
        if !(1.0..=MOST_TIMES).contains(&times) {
            let message =
                "a mask's bones go from 1 to 100 times as fast; to slow some, mask the others";
            self.bad_declaration(written.span, message);
        }
        times
    }

    /// An array of an easing's weights, at even steps of progress.
    pub(super) fn easing_values(&mut self, easing: &'a ast::Expr) -> Expr {
        let (span, progress) = (easing.span, self.temporary(Type::Float, easing.span));
        let eased = self.easing(easing, progress);
        let eased = self.coerce(eased, &Type::Float);
        let float = |kind| Expr { kind, ty: Type::Float, span };
        let value = |point: u32| {
            let share = float(ExprKind::Float(point as f32 / EASING_INTERVALS as f32));
            let kind = ExprKind::Bind(ast::BindingKind::Let, progress, Box::new(share));
            float(ExprKind::Block(vec![Expr { kind, ty: Type::Nothing, span }, eased.clone()]))
        };
        let kind = ExprKind::Parts((0..=EASING_INTERVALS).map(value).collect());
        Expr { kind, ty: Type::array(Type::Float, Some(EASING_INTERVALS + 1)), span }
    }

    /// A function of one float, or a curve.
    fn easing(&mut self, easing: &'a ast::Expr, progress: LocalId) -> Expr {
        let span = easing.span;
        let mut args = vec![Argument::placed(self.local(progress, span))];
        if let Ast::Name(name) = &easing.kind {
            if let Some(family) = self.family(name, span).filter(|_| !self.is_curve(name, span)) {
                return self.call_family(&family, args, span, span);
            }
            if !self.is_value(name, span) && !self.is_broken(name.as_str()) {
                let known = ["inertial", "linear", "smooth", "ease_in", "ease_out", "ease_in_out"];
                let diagnostic = Diagnostic::new(
                    codes::UNKNOWN_FUNCTION,
                    span,
                    format!("there is no easing named `{name}`"),
                );
                let help = format!(
                    "write `{}`, a `fn` of one float, or a curve such as `[0: 0, 0.3: 0.8, 1: 1]`",
                    known.join("`, `")
                );
                let fix = self.nearest(name, known);
                return self.report(diagnostic.suggest(fix).help(help));
            }
        }
        let curve = self.expr(easing);
        if !matches!(curve.ty, Type::Array(..) | Type::Error) {
            let message = format!("expected an easing, but found {}", self.a(&curve.ty));
            let help = "write `smooth`, `inertial`, or a curve such as `[0: 0, 0.3: 0.8, 1: 1]`";
            return self.report(Diagnostic::new(codes::MISMATCH, span, message).help(help));
        }
        args.push(Argument::placed(curve));
        self.call_library("ease", args, span, span)
    }

    fn is_curve(&mut self, name: &str, span: Span) -> bool {
        self.is_value(name, span) && matches!(self.name(name, span).ty, Type::Array(..))
    }

    pub(super) fn fading(
        &mut self,
        choice: &'a ast::Expr,
        over: &'a ast::Over,
        span: Span,
    ) -> Expr {
        let mut easings = match self.easings(over.time.span, "fade") {
            Ok(easings) => easings,
            Err(error) => return error,
        };
        let mut branches = Vec::new();
        let selector = match &choice.kind {
            Ast::Match { subject, arms, damaged } => {
                let subject = self.value(subject);
                let head = Span { end: subject.span.end, ..span };
                let table = self.rows(vec![subject], arms, *damaged, head, |body, value| {
                    branches.push(body.fading_pose(value));
                    int(branches.len() - 1, value.span)
                });
                self.coerce(table, &Type::Int)
            }
            _ => self.selector(choice, &mut branches),
        };
        let blend = self.blend(over, &mut easings);
        if selector.ty.is_error() {
            return error(span);
        }
        let steering = Steering::Select(Box::new(selector), Box::new(blend));
        let fade = easings.into_fade(branches, steering);
        Expr { kind: ExprKind::Fade(Box::new(fade)), ty: Type::Pose, span }
    }

    /// The index of the branch that a chain of `if`s takes.
    fn selector(&mut self, choice: &'a ast::Expr, branches: &mut Vec<Expr>) -> Expr {
        let span = choice.span;
        match &choice.kind {
            Ast::If(condition, yes, Some(no)) => {
                let condition = self.scope(|body| body.expect(condition, &Type::Bool));
                branches.push(self.fading_pose(yes));
                let yes = int(branches.len() - 1, span);
                let no = crate::deeper(|| self.selector(no, branches));
                let ty = no.ty.clone();
                Expr {
                    kind: ExprKind::If(Box::new(condition), Box::new(yes), Some(Box::new(no))),
                    ty,
                    span,
                }
            }
            Ast::If(..) => self.report(Diagnostic::new(
                codes::MISMATCH,
                span,
                "an `if` that fades needs an `else` to fade from",
            )),
            _ => {
                branches.push(self.fading_pose(choice));
                int(branches.len() - 1, span)
            }
        }
    }
}
