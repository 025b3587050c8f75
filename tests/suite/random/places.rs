//! Fields, elements and swizzles, read and assigned to.

use super::generator::{Binding, Generator, Local};
use super::machine::{Code, Machine, Outcome};
use super::types::{NOTHING, Type, Value};

/// The way from a value to a part of it.
#[derive(Default)]
struct Path {
    text: String,
    /// Each index, and the length that it is clamped to.
    steps: Vec<(Code, usize)>,
    /// A last swizzle.
    lanes: Vec<usize>,
}

impl Path {
    fn indices(&self, machine: &mut Machine) -> Outcome<Vec<usize>> {
        let index = |(index, length): &(Code, usize)| {
            let asked = index.run(machine)?.int();
            let clamped = asked.clamp(0, *length as i32 - 1);
            machine.sound(asked == clamped);
            Ok(clamped as usize)
        };
        self.steps.iter().map(index).collect()
    }

    fn get(&self, whole: &Value, indices: &[usize]) -> Value {
        let part = indices.iter().fold(whole, |part, &index| &part.parts()[index]);
        match self.lanes[..] {
            [] => part.clone(),
            _ => Value::Parts(self.lanes.iter().map(|&lane| part.parts()[lane].clone()).collect()),
        }
    }

    fn set(&self, whole: &mut Value, indices: &[usize], new: Value) {
        let part = indices.iter().fold(whole, |part, &index| &mut part.parts_mut()[index]);
        if self.lanes.is_empty() {
            return *part = new;
        }
        for (&lane, float) in self.lanes.iter().zip(new.parts()) {
            part.parts_mut()[lane] = float.clone();
        }
    }
}

impl Generator {
    fn path(&mut self, from: &Type, to: &Type, depth: u32) -> Path {
        let (mut path, mut ty) = (Path::default(), from.clone());
        while ty != *to {
            let parts = ty.parts();
            if let (Type::Vector(lanes), Type::Vector(picked)) = (&ty, to) {
                path.lanes = (0..*lanes).collect();
                self.rng.shuffle(&mut path.lanes);
                path.lanes.truncate(*picked);
                path.text.push('.');
                path.text.extend(path.lanes.iter().map(|&lane| &"xyzw"[lane..=lane]));
                break;
            }
            let ways: Vec<_> = (0..parts.len()).filter(|&at| parts[at].reaches(to)).collect();
            let at = self.pick(&ways);
            let mut index = Code::literal(at.to_string(), Value::Int(at as i32));
            path.text += &match ty {
                Type::Vector(_) => format!(".{}", &"xyzw"[at..=at]),
                Type::Transform => [".position", ".rotation", ".scale"][at].into(),
                Type::Struct(..) => format!(".f{at}"),
                _ => {
                    if !self.one_in(3) {
                        index = self.sealed(&Type::Int, depth.saturating_sub(1));
                    }
                    format!("[{index}]")
                }
            };
            path.steps.push((index, parts.len()));
            ty = parts[at].clone();
        }
        path
    }

    /// A local that passes a test. The newer are the likelier.
    pub fn find_local(&mut self, test: impl Fn(&Local) -> bool) -> Option<Local> {
        let found: Vec<_> = self.scope.locals.iter().filter(|local| test(local)).collect();
        let at = (0..2).map(|_| self.rng.usize(..found.len().max(1))).max()?;
        found.get(at).map(|&local| local.clone())
    }

    /// A part of a local, which is read after its indices are worked out.
    pub fn read(&mut self, ty: &Type, depth: u32) -> Option<Code> {
        // With no depth left, an index cannot have an index of its own for ever.
        let direct = depth == 0 && self.one_in(2);
        let local =
            self.find_local(|local| if direct { local.ty == *ty } else { local.ty.reaches(ty) })?;
        let path = self.path(&local.ty, ty, depth);
        Some(Code::new(format!("v{}{}", local.id, path.text), move |machine| {
            let indices = path.indices(machine)?;
            Ok(path.get(&machine.locals[&local.id].borrow(), &indices))
        }))
    }

    /// A part of a value that has no name.
    pub fn part_of(&mut self, whole: Code, from: &Type, to: &Type, depth: u32) -> Code {
        let path = self.path(from, to, depth);
        Code::strict(&format!("({{ $ }}){}", path.text), vec![whole], move |machine, values| {
            Ok(path.get(&values[0], &path.indices(machine)?))
        })
    }

    pub fn assignment(&mut self, depth: u32) -> Option<Code> {
        let local = self.find_local(|local| local.binding != Binding::Let)?;
        Some(self.assignment_to(local, depth))
    }

    pub fn assignment_to(&mut self, local: Local, depth: u32) -> Code {
        let mut ty = local.ty.clone();
        while !ty.parts().is_empty() && !self.one_in(4) {
            ty = match ty {
                Type::Vector(3..) if self.one_in(2) => Type::Vector(2),
                _ => self.pick(&ty.parts()),
            };
        }
        let (path, value) = (self.path(&local.ty, &ty, depth), self.expr(&ty, depth));
        let adds = matches!(ty, Type::Int | Type::Float | Type::Vector(_)) && !self.one_in(3);
        let sign = adds.then(|| self.pick(&['+', '-']));
        let text = format!("v{}{} {}= {value}", local.id, path.text, String::from_iter(sign));
        Code::new(text, move |machine| {
            let (indices, cell) = (path.indices(machine)?, machine.locals[&local.id].clone());
            let old = path.get(&cell.borrow(), &indices);
            let value = value.run(machine)?;
            let new = sign.map_or(value.clone(), |sign| old.arithmetic(sign, &value));
            if local.binding == Binding::Var || machine.sound(new.is_finite()) {
                path.set(&mut cell.borrow_mut(), &indices, new);
            }
            Ok(NOTHING)
        })
    }
}
