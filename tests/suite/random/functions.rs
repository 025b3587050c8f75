//! Random functions, nodes, choosers and rigs, and calls of them.

use std::rc::Rc;

use super::generator::{Binding, Generator, Kind, Local, catch_return, gaps};
use super::machine::{Code, Machine, Outcome};
use super::types::{Type, Value};

pub struct Function {
    pub kind: Kind,
    name: String,
    /// Each with its default, if it has one.
    params: Vec<(Local, Option<Code>)>,
    result: Type,
    pub body: Code,
    is_extern: bool,
    work: usize,
}

/// The arguments of a call that are given, and how they are written.
pub struct Arguments {
    pub template: String,
    pub values: Vec<Code>,
    /// For each parameter, whether it is given.
    pub given: Vec<bool>,
}

impl Function {
    pub fn bind(&self, machine: &mut Machine, given: &[bool], values: &[Value]) -> Outcome<()> {
        let mut values = values.iter().cloned();
        for ((param, default), given) in self.params.iter().zip(given) {
            let value = match default {
                Some(default) if !given => default.run(machine)?,
                _ => values.next().expect("an argument"),
            };
            machine.bind(param.id, value);
        }
        machine.asked_host |= self.is_extern;
        Ok(())
    }
}

impl Generator {
    pub fn function(&mut self) {
        let (word, kind) = self.pick(&[
            ("fn", Kind::Fn),
            ("fn", Kind::Fn),
            ("chooser", Kind::Fn),
            ("extern fn", Kind::Fn),
            ("node", Kind::Node),
            ("node", Kind::Logic),
            ("node", Kind::Logic),
            ("rig", Kind::Rig),
            ("rig", Kind::Rig),
        ]);
        self.begin(Kind::Fn);
        let (name, is_extern) = (format!("f{}", self.id()), word == "extern fn");
        let (mut params, mut written, mut generics) = (Vec::new(), Vec::new(), "");
        for at in 0..self.rng.usize(1..4) {
            let ty = match (word, kind, self.rng.u32(..6)) {
                ("chooser", ..) => self.column(),
                (_, Kind::Rig, 0 | 1) => Type::Bone,
                (_, Kind::Rig | Kind::Logic, 2) => Type::Pose,
                _ => self.plain_type(),
            };
            let is_open = ty.is_plain() && !is_extern && word != "chooser";
            let default = (at > 0 && is_open && self.one_in(3)).then(|| self.expr(&ty, 1));
            let shown = match &ty {
                _ if is_open && at == 0 && self.one_in(4) => {
                    generics = "<T>";
                    "T".into()
                }
                Type::Array(element, _) if is_open && self.one_in(2) => format!("[{element}]"),
                _ => ty.to_string(),
            };
            let param = self.local(ty, Binding::Let);
            let value = default.as_ref().map_or(String::new(), |default| format!(" = {default}"));
            written.push(format!("v{}: {shown}{value}", param.id));
            params.push((param, default));
        }
        self.scope.kind = kind;
        let result = if kind == Kind::Rig { Type::Nothing } else { self.any_type() };
        let depth = self.rng.u32(1..4);
        let body = if word == "chooser" {
            let subjects = params.iter().map(|(param, _)| (param.ty.clone(), param.read()));
            self.table(subjects.collect(), &result, depth - 1)
        } else {
            self.scope.result = Some(result.clone());
            let mut lines: Vec<_> = self.one_in(2).then(Self::padding).into_iter().collect();
            lines.extend((0..self.rng.u32(..4)).map(|_| self.statement(depth)));
            lines.extend(self.probes(0));
            lines.push(match kind {
                Kind::Rig => self.rig_statement(depth),
                _ => self.expr(&result, depth),
            });
            catch_return(Self::braces(lines))
        };
        let arrow = if kind == Kind::Rig { "" } else { "-> " };
        self.text +=
            &format!("{word} {name}{generics}({}) {arrow}{result} {body}\n", written.join(", "));
        let work = self.work;
        self.functions.push(Rc::new(Function {
            kind,
            name,
            params,
            result,
            body,
            is_extern,
            work,
        }));
    }

    /// A function with some result that may be called here. A rig's is nothing.
    pub fn find_function(&mut self, result: &Type) -> Option<Rc<Function>> {
        let has_pose = self.scope.locals.iter().any(|local| local.ty == Type::Pose);
        let allowed = |function: &Function| match (self.scope.kind, function.kind) {
            (_, Kind::Fn) | (Kind::Logic, _) | (Kind::Node | Kind::Rig, Kind::Node) => true,
            (Kind::Rig, Kind::Rig) => {
                has_pose || function.params.iter().all(|param| param.0.ty != Type::Pose)
            }
            _ => false,
        };
        let fits = |function: &&Rc<Function>| {
            function.result.reaches(result) && allowed(function) && self.affords(function.work)
        };
        let found: Vec<_> = self.functions.iter().filter(fits).cloned().collect();
        self.rng.choice(found)
    }

    /// `first` comes before the arguments, and so does the function's name.
    pub fn arguments(&mut self, function: &Function, first: &str, depth: u32) -> Arguments {
        self.work += self.scope.turns * function.work;
        let (mut written, mut values, mut given) = (Vec::new(), Vec::new(), Vec::new());
        for (param, default) in &function.params {
            given.push(default.is_none() || self.one_in(2));
            if given.last() == Some(&true) {
                let is_named = given.contains(&false);
                written.push(if is_named { format!("v{}: $", param.id) } else { "$".into() });
                let is_built = self.one_in(4);
                values.push(match is_built {
                    true => self.build(&param.ty, 0),
                    false => self.expr(&param.ty, depth),
                });
            }
        }
        let template = format!("{}({first}{}", function.name, written.join(", "));
        Arguments { template, values, given }
    }

    fn call(&mut self, function: Rc<Function>, depth: u32) -> Code {
        let (Arguments { template, values, given }, site) =
            (self.arguments(&function, "", depth), self.id());
        Code::strict(&format!("{template})"), values, move |machine, values| {
            function.bind(machine, &given, &values)?;
            machine.inside(&[site], |machine| function.body.run(machine))
        })
    }

    pub fn any_call(&mut self, ty: &Type, depth: u32) -> Option<Code> {
        if *ty == Type::Pose && self.scope.kind == Kind::Logic && self.one_in(2) {
            let (rig, base) = (self.find_function(&Type::Nothing)?, self.expr(ty, depth));
            return Some(self.rig_call(rig, Some(base), depth));
        }
        let function = self.find_function(ty)?;
        let (result, call) = (function.result.clone(), self.call(function, depth));
        Some(if result == *ty { call } else { self.part_of(call, &result, ty, depth) })
    }

    /// Names the result of a call; or those of so many that the last must share their code.
    pub fn call_statement(&mut self, function: Rc<Function>, depth: u32) -> Code {
        let ty = function.result.clone();
        if !(self.affords(function.work * 24) && self.one_in(4)) {
            let call = self.call(function, depth);
            return self.variable(ty, call);
        }
        let calls = (0..24).map(|_| self.call(function.clone(), 0)).collect();
        let all = Code::pure(&format!("[{}]", gaps(24, ", ")), calls, |v| Value::Parts(v.to_vec()));
        self.variable(ty.array(24), all)
    }
}
