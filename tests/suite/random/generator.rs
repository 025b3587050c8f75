//! What is known while a random program is written, and the program as a whole.

use std::collections::HashMap;
use std::rc::Rc;

use fastrand::Rng;

use super::functions::Function;
use super::machine::{Code, Machine, Stop};
use super::types::{Type, Value};

/// Roughly, the most steps that one run of a function may take.
pub const WORK: usize = 6000;

const PRELUDE: &str = "asset body = \"body.gltf\"
clip nudge = body.\"Turn\" { additive from 0s }
curve Grip
enum Side { A, B, C }
extern fn triple(x: int) -> int
";

/// What a body may do.
#[derive(Clone, Copy, Default, PartialEq)]
pub enum Kind {
    #[default]
    Fn,
    /// A node that either phase can call.
    Node,
    /// A graph, or a node that outputs and makes poses.
    Logic,
    Rig,
}

#[derive(Clone, Copy, PartialEq)]
pub enum Binding {
    Let,
    Var,
    Keep,
}

#[derive(Clone)]
pub struct Local {
    pub id: usize,
    pub ty: Type,
    pub binding: Binding,
}

#[derive(Clone, Default)]
pub struct Scope {
    pub kind: Kind,
    pub locals: Vec<Local>,
    /// `None` where there can be no `return`.
    pub result: Option<Type>,
    pub can_break: bool,
    /// How often the code runs for each run of its function.
    pub turns: usize,
}

pub struct Generator {
    pub rng: Rng,
    /// Whether to keep to what the reference models.
    pub modelled: bool,
    pub scope: Scope,
    pub functions: Vec<Rc<Function>>,
    pub outputs: HashMap<usize, Type>,
    pub text: String,
    /// The steps of the function being written.
    pub work: usize,
    /// A few types, so that a value of the one that is wanted is often at hand.
    types: Vec<Type>,
    constants: Vec<(Local, Value)>,
    ids: usize,
}

pub struct Program {
    pub text: String,
    pub modelled: bool,
    pub inputs: Vec<Local>,
    pub outputs: HashMap<usize, Type>,
    pub body: Code,
    /// With the constants in place.
    pub machine: Machine,
}

pub fn program(seed: u64) -> Program {
    let mut generator = Generator {
        rng: Rng::with_seed(seed),
        modelled: !seed.is_multiple_of(4),
        scope: Scope::default(),
        functions: Vec::new(),
        outputs: HashMap::new(),
        text: [PRELUDE, super::probes::DECLARATIONS].concat(),
        work: 0,
        types: vec![Type::Int, Type::Int, Type::Float, Type::Bool],
        constants: Vec::new(),
        ids: 0,
    };
    (0..generator.rng.usize(1..6)).for_each(|_| generator.declare_type());
    for _ in 0..generator.rng.usize(0..7) {
        if generator.one_in(6) { generator.constant() } else { generator.function() }
    }
    generator.graph()
}

impl Generator {
    /// A number for a name or a site.
    pub fn id(&mut self) -> usize {
        self.ids += 1;
        self.ids
    }

    pub fn one_in(&mut self, count: u32) -> bool {
        self.rng.u32(..count) == 0
    }

    pub fn pick<T: Clone>(&mut self, options: &[T]) -> T {
        options[self.rng.usize(..options.len())].clone()
    }

    pub fn plain_type(&mut self) -> Type {
        self.types[self.rng.usize(..self.types.len())].clone()
    }

    /// Any type that a variable may have here.
    pub fn any_type(&mut self) -> Type {
        match self.rng.u32(..16) {
            0..3 if self.scope.kind == Kind::Logic => Type::Pose,
            3 if self.scope.kind == Kind::Logic => Type::Pose.array(2),
            _ => self.plain_type(),
        }
    }

    pub fn local(&mut self, ty: Type, binding: Binding) -> Local {
        let local = Local { id: self.id(), ty, binding };
        self.scope.locals.push(local.clone());
        local
    }

    pub fn affords(&self, work: usize) -> bool {
        self.work + self.scope.turns * work < WORK
    }

    pub fn scoped<T>(&mut self, write: impl FnOnce(&mut Self) -> T) -> T {
        let outer = self.scope.clone();
        let written = write(self);
        self.scope = outer;
        written
    }

    /// Code that nothing jumps out of.
    pub fn sealed(&mut self, ty: &Type, depth: u32) -> Code {
        self.scoped(|this| {
            (this.scope.result, this.scope.can_break) = (None, false);
            this.expr(ty, depth)
        })
    }

    pub fn begin(&mut self, kind: Kind) {
        let locals = self.constants.iter().map(|constant| constant.0.clone()).collect();
        (self.scope, self.work) = (Scope { kind, locals, turns: 1, ..Scope::default() }, 0);
    }

    fn declare_type(&mut self) {
        let ty = match self.rng.u32(..10) {
            0 => Type::Enum,
            1 => Type::Vector(self.rng.usize(2..=4)),
            2 => Type::Transform,
            3..6 => {
                let fields: Rc<[Type]> = (0..self.rng.u32(1..4)).map(|_| self.newer()).collect();
                let written = fields.iter().enumerate().map(|(at, ty)| format!("f{at}: {ty}"));
                let (written, id) = (written.collect::<Vec<_>>().join(", "), self.id());
                self.text += &format!("struct S{id} {{ {written} }}\n");
                Type::Struct(id, fields)
            }
            _ => {
                let (element, length) = (self.newer(), self.pick(&[1, 2, 3, 3, 5, 34, 66, 66]));
                let length = if element.size() * length > 700 { 2 } else { length };
                element.array(length)
            }
        };
        self.types.push(ty);
    }

    /// Often the last type, so that types nest.
    fn newer(&mut self) -> Type {
        if self.one_in(2) { self.types[self.types.len() - 1].clone() } else { self.plain_type() }
    }

    fn machine(&self) -> Machine {
        let mut machine = Machine::default();
        self.constants.iter().for_each(|(local, value)| machine.bind(local.id, value.clone()));
        machine
    }

    /// A top-level `let`, if the one that comes up can be worked out when compiling.
    fn constant(&mut self) {
        self.begin(Kind::Fn);
        let (ty, mut machine) = (self.plain_type(), self.machine());
        let code = self.expr(&ty, 2);
        if let (Ok(value), 0, false) = (code.run(&mut machine), machine.faults, machine.asked_host)
        {
            let local = self.local(ty, Binding::Let);
            self.text += &format!("let v{}: {} = {code}\n", local.id, local.ty);
            self.constants.push((local, value));
        }
    }

    fn graph(mut self) -> Program {
        self.begin(Kind::Logic);
        let types = [Type::Int, Type::Int, Type::Float, Type::Bool, Type::Bool, Type::Int.array(3)];
        let inputs = types.map(|ty| self.local(ty, Binding::Let)).to_vec();
        let params: Vec<_> =
            inputs.iter().map(|input| format!("v{}: {}", input.id, input.ty)).collect();
        self.scope.result = Some(Type::Pose);
        let (first, depth) = (self.scope.locals.len(), self.rng.u32(1..4));
        let mut lines: Vec<_> = (0..self.rng.u32(1..6)).map(|_| self.statement(depth)).collect();
        let mut pose = self.expr(&Type::Pose, 1);
        for function in self.functions.clone() {
            match function.kind {
                Kind::Rig if self.one_in(2) => pose = self.rig_call(function, Some(pose), 1),
                Kind::Rig => {
                    let local = self.variable(Type::Pose, pose);
                    pose = self.scope.locals[self.scope.locals.len() - 1].read();
                    lines.push(local);
                    let edited = self.rig_call(function, Some(pose.clone()), 1);
                    let [yes, no] = [edited, pose].map(|pose| Self::braces(vec![pose]));
                    pose = Self::either(inputs[3].read(), yes, Some(no));
                }
                _ => lines.push(self.call_statement(function, 1)),
            }
        }
        for local in self.scope.locals.split_off(first) {
            if local.ty.is_plain() {
                lines.push(self.output(&local.ty, local.read()));
            }
        }
        lines.push(pose);
        let body = catch_return(Self::braces(lines));
        Program {
            text: format!("{}graph main({}) on body {body}\n", self.text, params.join(", ")),
            modelled: self.modelled,
            machine: self.machine(),
            inputs,
            outputs: self.outputs,
            body,
        }
    }
}

impl Local {
    pub fn read(&self) -> Code {
        let id = self.id;
        Code::new(format!("v{id}"), move |machine| Ok(machine.locals[&id].borrow().clone()))
    }
}

pub fn catch_return(body: Code) -> Code {
    Code::new(body.text.clone(), move |machine| match body.run(machine) {
        Err(Stop::Return(value)) => Ok(value),
        other => other,
    })
}

/// A template for so many operands.
pub fn gaps(count: usize, between: &str) -> String {
    vec!["$"; count].join(between)
}
