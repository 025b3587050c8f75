//! Calls: their arguments, small functions copied into their callers, constants and externs.

use posec_lang::check::codes as checks;
use posec_lang::hir::{Expr, FunctionId, Kind, LocalId};
use posec_lang::limits::DEPTH;
use posec_lang::{Primitive, Span, Type};
use posec_package::tables::cells;

use super::value::{Shape, Value, Word};
use super::variables::Slot;
use super::{Extern, Halt, Specialiser, Step, codes};
use crate::ir::{Address, HostCall, Inst, Space, Val};

/// Allocating registers takes time that grows as the square of a function's size. So one with this
/// many instructions calls even a small function, if a copy of that has taken more than [`BULKY`].
const CROWDED: usize = 20_000;
const BULKY: usize = 24;

/// A call that is being run.
pub struct Frame {
    pub function: FunctionId,
    pub locals: Vec<Slot>,
    /// The joins that `return` and `break` leave for.
    pub exit: usize,
    pub loop_exit: usize,
    /// In the right side of `&&` or `||`, what `entered` is outside it.
    pub entered: Option<Val>,
    /// The `keep`s that a machine has placed, so that its transitions can see them.
    pub placed: Vec<LocalId>,
    /// In the library, the user's call that led here.
    pub blame: Option<Blame>,
}

#[derive(Clone, Copy)]
pub struct Blame {
    pub span: Span,
    /// The same for faults. Code that several calls share is told it as it runs.
    pub site: Val,
}

impl Specialiser<'_> {
    pub(super) fn frame(&self) -> &Frame {
        &self.frames[self.frames.len() - 1]
    }

    pub(super) fn frame_mut(&mut self) -> &mut Frame {
        let last = self.frames.len() - 1;
        &mut self.frames[last]
    }

    /// Who answers for a function that is called at `span`.
    pub(super) fn blame(&mut self, id: FunctionId, span: Span) -> Option<Blame> {
        if !self.sources.in_library(self.program.function(id).span) {
            return None;
        }
        let inherited = self
            .frames
            .last()
            .and_then(|frame| frame.blame)
            .filter(|_| self.sources.in_library(span));
        inherited.or_else(|| Some(Blame { span, site: self.site(span) }))
    }

    /// Runs code among the locals of a function.
    pub(super) fn framed<T>(
        &mut self,
        id: FunctionId,
        blame: Option<Blame>,
        code: impl FnOnce(&mut Self) -> Step<T>,
    ) -> Step<T> {
        let function = self.program.function(id);
        self.spend(u64::from(function.locals) / 8, function.span)?;
        let locals = vec![Slot::Value(Value::nothing()); function.locals as usize];
        self.frames.push(Frame {
            function: id,
            locals,
            exit: 0,
            loop_exit: 0,
            entered: None,
            placed: Vec::new(),
            blame,
        });
        let result = code(self);
        self.frames.pop();
        result
    }

    /// The body of the function whose frame is the last.
    pub(super) fn body(&mut self, id: FunctionId) -> Step {
        let function = self.program.function(id);
        let Some(body) = &function.body else { return Ok(Value::nothing()) };
        self.joined(&function.result, function.span, |this, exit| {
            this.frame_mut().exit = exit;
            this.expr(body)
        })
    }

    pub(super) fn inline(
        &mut self,
        id: FunctionId,
        args: Vec<Value>,
        blame: Option<Blame>,
    ) -> Step {
        self.framed(id, blame, |this| {
            this.frame_mut()
                .locals
                .iter_mut()
                .zip(args)
                .for_each(|(slot, arg)| *slot = Slot::Value(arg));
            this.body(id)
        })
    }

    pub(super) fn given(&mut self, args: &[Option<Expr>]) -> Step<Vec<Option<Value>>> {
        args.iter().map(|arg| arg.as_ref().map(|arg| self.expr(arg)).transpose()).collect()
    }

    /// Fills the gaps among some arguments with their defaults.
    pub(super) fn completed(
        &mut self,
        id: FunctionId,
        given: Vec<Option<Value>>,
        blame: Option<Blame>,
    ) -> Step<Vec<Value>> {
        if given.iter().all(Option::is_some) {
            return Ok(given.into_iter().flatten().collect());
        }
        let params = &self.program.function(id).params;
        self.framed(id, blame, |this| {
            let args = given.into_iter().zip(params).enumerate().map(|(index, (arg, param))| {
                let value = match (arg, &param.default) {
                    (None, Some(default)) => this.expr(default)?,
                    (arg, _) => arg.unwrap_or(Value::nothing()),
                };
                this.frame_mut().locals[index] = Slot::Value(value.clone());
                Ok(value)
            });
            args.collect()
        })
    }

    pub(super) fn call(&mut self, id: FunctionId, args: &[Option<Expr>], span: Span) -> Step {
        let function = self.program.function(id);
        let (given, written) = (self.given(args)?, args);
        let blame = self.blame(id, span);
        let args = self.completed(id, given, blame)?;
        let smooth = function.result == Type::Pose
            && function.params.iter().zip(&args).all(|(param, arg)| self.is_smooth(&param.ty, arg));
        self.made_from(smooth, |this| match function.kind {
            Kind::Builtin(Primitive::Mix) => {
                let order = this.mix_order(written[0].as_ref(), args[0].len());
                this.mix(&args[0], &order, span)
            }
            Kind::Builtin(primitive) => this.primitive(primitive, function, &args, span),
            Kind::Extern => this.ask_host(id, args, span),
            _ => this
                .named((&function.name, Some(span)), cells::Kind::Call, |this| {
                    this.run(id, args, blame, span)
                })
                .map_err(|halt| this.traced(halt, id, span)),
        })
    }

    /// Shows the call of a user's function beside a mistake in it, which its arguments may have caused.
    pub(super) fn traced(&self, mut halt: Halt, id: FunctionId, call: Span) -> Halt {
        const MOST_CALLS: usize = 3;
        let function = self.program.function(id);
        if let Halt::Error(found) | Halt::Unknown(found) = &mut halt
            && !self.sources.in_library(function.span)
            && !function.params.is_empty()
            && found.span != call
            && found.notes.len() < MOST_CALLS
        {
            found.notes.push((call, format!("`{}` is called here", function.name)));
        }
        halt
    }

    /// Runs the body of a function, here or by a call.
    pub(super) fn run(
        &mut self,
        id: FunctionId,
        args: Vec<Value>,
        blame: Option<Blame>,
        span: Span,
    ) -> Step {
        let (function, before) = (self.program.function(id), self.unit.b.len());
        let may_fold = || function.kind == Kind::Fn && args.iter().all(Value::is_constant);
        let crowds = before > CROWDED && self.bulky.contains(&id) && !may_fold();
        if function.small && !crowds {
            let value = self.inline(id, args, blame)?;
            if self.unit.b.len() > before + BULKY {
                self.bulky.insert(id);
            }
            return Ok(value);
        }
        let outline = self.outline(id, &args, blame, span)?;
        self.call_outline(&outline, &args, blame, span)
    }

    /// A top-level `let`, or a member of the skeleton.
    pub(super) fn constant(&mut self, id: FunctionId, span: Span) -> Step {
        let function = self.program.function(id);
        match self.constants.get(&id) {
            Some(Some(value)) => return Ok(value.clone()),
            Some(None) => {
                return self.error(
                    checks::RECURSION,
                    span,
                    format!("`{}` is defined by way of itself", function.name),
                );
            }
            // The checker cannot follow a skeleton's members, which each graph looks up anew.
            None if self.frames.len() > 2 * DEPTH as usize => {
                let message = format!("declarations depend on one another more than {DEPTH} deep");
                return self.error(checks::TOO_DEEP, span, message);
            }
            None => self.constants.insert(id, None),
        };
        let (start, mark) = (self.checkpoint(), self.unit.b.mark());
        let outer = (std::mem::replace(&mut self.folding, true), std::mem::take(&mut self.hedged));
        let blame = self.blame(id, span);
        let value = self.inline(id, Vec::new(), blame);
        (self.folding, self.hedged) = outer;
        let value = match value {
            // What follows from asking the host is not the mistake.
            Err(Halt::Unknown(_)) if self.unit.b.acted_since(mark) => Value::nothing(),
            Err(Halt::Unknown(diagnostic)) => return Err(Halt::Error(diagnostic)),
            value => value?,
        };
        if !value.is_constant() || self.unit.b.acted_since(mark) {
            let message = format!("`{}` cannot be worked out when compiling", function.name);
            let help = "it reads a `tune`, calls an `extern fn`, or has a fault such as a division by zero; to work it out as the graph runs, make it a `fn`";
            return Err(self
                .diagnostic(codes::NOT_KNOWN, function.span, message)
                .help(help)
                .into());
        }
        self.roll_back(&start);
        self.constants.insert(id, Some(value.clone()));
        Ok(value)
    }

    fn ask_host(&mut self, id: FunctionId, args: Vec<Value>, span: Span) -> Step {
        let function = self.program.function(id);
        // One that gives a value is always asked, so that no host can change what counts as a constant.
        let only_tells =
            function.result == Type::Nothing && function.body.is_some() && !self.folding;
        let types = function.params.iter().map(|param| &param.ty).chain([&function.result]);
        let shapes = types.map(|ty| Shape::of_type(self.program, ty));
        let shape = Shape::Parts(std::iter::once(Shape::Word(Word::Int)).chain(shapes).collect());
        let index = match self.extern_ids.get(&id) {
            Some(&index) => index,
            None => {
                let offset = self.temporary(shape.clone(), span)?.address.offset;
                let supplied_at = only_tells.then_some(self.out.tables.len() as u32);
                self.out.tables.extend(only_tells.then_some(0));
                self.out.externs.push(Extern { function: id, offset, supplied_at });
                self.allow_any_handle(&function.result);
                *self.extern_ids.entry(id).or_insert(self.out.externs.len() as u32 - 1)
            }
        };
        let Extern { offset, supplied_at, .. } = self.out.externs[index as usize];
        let address = Address::at(Space::Scratch, offset);
        let places: Vec<_> = super::value::Place { address, shape }.parts().collect();
        let ask = |this: &mut Self| {
            for (place, arg) in places[1..].iter().zip(&args) {
                this.store(place, arg, span)?;
            }
            this.unit.b.push(Inst::Host(HostCall::Extern(index)));
            Ok(this.view(&places[0]))
        };
        let supplied = supplied_at.map_or(Val::Int(1), |at| {
            self.unit.b.load(crate::ir::Type::Int, Address::at(Space::Tables, at))
        });
        let unasked = |_: &mut Self| Ok(Value::Word(Val::Int(0)));
        let answered = self.branch((&Type::Bool, span), supplied, [true, false], ask, unasked)?;
        let (answered, result) = (answered.word(), &places[args.len() + 1]);
        let fall_back = |this: &mut Self| {
            if function.body.is_some() {
                return this.run(id, args, None, span);
            }
            this.fault(span, &format!("the host gave no answer for `{}`", function.name));
            this.blank(&result.shape, span)
        };
        self.branch(
            (&function.result, span),
            answered,
            [false; 2],
            |this| this.load(result, span),
            fall_back,
        )
    }

    /// Readies every clip that the host could hand over, if a type has room for one.
    pub(super) fn allow_any_handle(&mut self, ty: &Type) {
        let mut seen = rustc_hash::FxHashSet::default();
        let mut pending = vec![ty.clone()];
        while let Some(ty) = pending.pop() {
            match &ty {
                _ if !seen.insert(ty.clone()) => {}
                Type::Clip => self.use_every_clip(),
                Type::Database => self.use_every_database(),
                Type::Array(element, _) => pending.push((**element).clone()),
                _ => pending.extend(crate::layout::parts(self.program, &ty).unwrap_or_default()),
            }
        }
    }
}
