//! Statements that tell the host what a program holds as it runs. Few of a random program's values
//! reach its outputs, so without these most mistakes would go unseen.

use super::generator::{Binding, Generator, Kind};
use super::machine::Code;
use super::types::{NOTHING, Type, Value};

/// Each struct and array adds a `digest` of its own.
pub const DECLARATIONS: &str = "extern fn note(x: int) -> int
fn digest(x: int) -> int { x }
fn digest(x: bool) -> int { int(x) }
fn digest(x: float) -> int { int(x * 64) }
fn digest(x: Side) -> int { match x { A => 0, B => 1, C => 2 } }
fn digest(x: vec2) -> int { hash([digest(x.x), digest(x.y)]) }
fn digest(x: vec3) -> int { hash([digest(x.xy), digest(x.z)]) }
fn digest(x: quat) -> int { hash([digest(x.xyz), digest(x.w)]) }
fn digest(x: transform) -> int { hash([digest(x.position), digest(x.rotation), digest(x.scale)]) }
fn hash(x: [int]) -> int {
    var sum = 0
    for part in x { sum = sum * 31 + part }
    sum
}
";

pub fn digest(value: &Value) -> i32 {
    match value {
        Value::Int(int) => *int,
        Value::Float(float) => (float * 64.0) as i32,
        _ => value.parts().iter().fold(0, |sum, it| sum.wrapping_mul(31).wrapping_add(digest(it))),
    }
}

fn note(value: Code) -> Code {
    Code::strict("let _ = note(digest($))", vec![value], |machine, values| {
        machine.asked_host = true;
        machine.notes.push(digest(&values[0]));
        Ok(NOTHING)
    })
}

impl Generator {
    fn declare_digest(&mut self, ty: &Type) {
        let parts = match ty {
            Type::Struct(_, fields) => {
                (0..fields.len()).map(|at| format!("digest(x.f{at}), ")).collect()
            }
            Type::Array(..) => String::from("digest(part) for part in x"),
            _ => return,
        };
        let name = match ty {
            Type::Array(element, _) => format!("[{element}]"),
            _ => ty.to_string(),
        };
        let function = format!("fn digest(x: {name}) -> int {{ hash([{parts}]) }}\n");
        if !self.text.contains(&function) {
            self.text += &function;
            ty.parts().iter().for_each(|part| self.declare_digest(part));
        }
    }

    /// Notes some of the locals from `first` on, a count of the frames in a row that it has run, or
    /// a joint.
    pub fn probes(&mut self, first: usize) -> Vec<Code> {
        // Some functions are left free to fold.
        if self.scope.kind == Kind::Fn && self.one_in(2) {
            return Vec::new();
        }
        let mut values = Vec::new();
        for local in self.scope.locals.clone().split_off(first) {
            if local.ty.is_plain() && self.affords(local.ty.size()) && !self.one_in(4) {
                self.work += self.scope.turns * local.ty.size();
                self.declare_digest(&local.ty);
                values.push(local.read());
            }
        }
        if self.scope.kind != Kind::Fn && self.one_in(2) {
            values.push(self.counter());
        }
        if self.scope.kind == Kind::Rig {
            values.extend(self.joint_read(&Type::Vector(3), 0));
        }
        values.into_iter().map(note).collect()
    }

    fn counter(&mut self) -> Code {
        let id = self.id();
        Code::new(format!("{{\nkeep v{id} = 0\nv{id} += 1\nv{id}\n}}"), move |machine| {
            let count = machine.kept(id, |_| Ok(Value::Int(0)))?;
            count.replace_with(|count| Value::Int(count.int() + 1));
            Ok(count.borrow().clone())
        })
    }

    /// Names a variable's value, changes the variable, and notes both.
    pub fn copy_and_change(&mut self, depth: u32) -> Option<Code> {
        let local =
            self.find_local(|local| local.binding != Binding::Let && local.ty.size() > 1)?;
        (local.ty.is_plain() && self.affords(3 * local.ty.size())).then(|| {
            self.work += self.scope.turns * 3 * local.ty.size();
            self.declare_digest(&local.ty);
            self.scoped(|this| {
                let copy = this.variable(local.ty.clone(), local.read());
                let copied = this.scope.locals[this.scope.locals.len() - 1].read();
                let change = this.assignment_to(local.clone(), depth);
                Self::braces(vec![copy, change, note(copied), note(local.read())])
            })
        })
    }
}
