//! Random uses of joints and curves. The reference follows positions, which are plain sums while no
//! joint turns.

use std::rc::Rc;

use glam::Vec3;

use super::functions::{Arguments, Function};
use super::generator::Generator;
use super::machine::{CURVE, Code, JOINTS, Joints, Machine, Outcome, ROOT, Recipe, Stop};
use super::types::{NOTHING, Type, Value};

const SPACES: [&str; 5] = ["local", "model", "world", "bind_local", "bind_model"];

fn position(joints: &Joints, space: &str, joint: usize) -> Vec3 {
    match space {
        "local" => joints.0[joint],
        "model" => joints.model(Some(joint)),
        "world" => ROOT + joints.model(Some(joint)),
        _ => position(&Joints::rest(), &space["bind_".len()..], joint),
    }
}

/// Stores a position or the curve, unless it is not finite.
fn write(machine: &mut Machine, at: usize, value: Vec3) -> Outcome {
    if machine.sound(value.is_finite()) {
        // Near the largest float, even turning by nothing overflows.
        if value.abs().max_element() > 1e30 {
            return Err(Stop::Unmodelled);
        }
        machine.joints.0[at] = value;
    }
    Ok(NOTHING)
}

fn run(machine: &mut Machine, rig: &Function, weight: f32) -> Outcome {
    let before = machine.joints;
    rig.body.run(machine)?;
    if weight < 1.0 {
        for (after, before) in machine.joints.0.iter_mut().zip(before.0) {
            *after = before + (*after - before) * weight;
        }
    }
    Ok(NOTHING)
}

impl Generator {
    pub fn joint_read(&mut self, ty: &Type, depth: u32) -> Option<Code> {
        let other = self.find_local(|local| local.ty == Type::Pose).filter(|_| self.one_in(2));
        let owner = other.as_ref().map_or(String::new(), |other| format!("v{}.", other.id));
        let space = self.pick(if other.is_some() { &SPACES[..3] } else { &SPACES });
        let joints = move |machine: &mut Machine| match &other {
            Some(other) => other.read().run(machine).and_then(|pose| machine.cook(&pose)),
            None => Ok(machine.joints),
        };
        if *ty == Type::Float && self.one_in(4) {
            return Some(Code::new(format!("{owner}curve(Grip)"), move |machine| {
                Ok(Value::Float(joints(machine)?.0[CURVE].x))
            }));
        }
        let (template, bone) = (format!("{owner}{space}[$]"), vec![self.expr(&Type::Bone, 0)]);
        let (whole, from) = match self.modelled {
            false => (Code::unmodelled(&template, bone), Type::Transform),
            true => {
                let read = move |machine: &mut Machine, bone: Vec<Value>| {
                    Ok(position(&joints(machine)?, space, bone[0].int() as usize).to_array().into())
                };
                (Code::strict(&format!("{template}.position"), bone, read), Type::Vector(3))
            }
        };
        from.reaches(ty).then(|| self.part_of(whole, &from, ty, depth))
    }

    pub fn rig_statement(&mut self, depth: u32) -> Code {
        let (space, bone) = (self.pick(&SPACES[..3]), self.expr(&Type::Bone, 0));
        match (self.rng.u32(..8), self.find_function(&Type::Nothing)) {
            (0..3, Some(rig)) => self.rig_call(rig, None, depth.saturating_sub(1)),
            (3, _) => {
                let value = self.expr(&Type::Float, depth);
                Code::strict("curve(Grip) = $", vec![value], |machine, values| {
                    write(machine, CURVE, Vec3::splat(values[0].float()))
                })
            }
            (4..7, _) if !self.modelled => {
                let (part, ty) = self.pick(&[
                    (" =", Type::Transform),
                    (".rotation =", Type::Vector(4)),
                    (".rotation *=", Type::Vector(4)),
                    (".scale =", Type::Vector(3)),
                    (".position.zx +=", Type::Vector(2)),
                ]);
                Code::unmodelled(&format!("{space}[$]{part} $"), vec![bone, self.expr(&ty, depth)])
            }
            _ => {
                let operands = vec![bone, self.expr(&Type::Vector(3), depth)];
                Code::strict(&format!("{space}[$].position = $"), operands, move |machine, v| {
                    let joint = v[0].int() as usize;
                    let value = Vec3::from(std::array::from_fn(|at| v[1].parts()[at].float()));
                    let parent = machine.joints.model(JOINTS[joint].0);
                    let local = match space {
                        "local" => value,
                        "model" => value - parent,
                        _ => value - ROOT - parent,
                    };
                    write(machine, joint, local)
                })
            }
        }
    }

    /// A rig as a statement of another, or with a `base`, as a step of a recipe.
    pub fn rig_call(&mut self, rig: Rc<Function>, base: Option<Code>, depth: u32) -> Code {
        let (is_step, site) = (base.is_some(), self.id());
        let Arguments { template, values, given } =
            self.arguments(&rig, if is_step { "$, " } else { "" }, depth);
        let (template, weight) = match self.one_in(2) {
            true => (template + ")$", Code::literal(String::new(), Value::Float(1.0))),
            false => (template + ", weight: $)", self.expr(&Type::Float, depth)),
        };
        let operands = base.into_iter().chain(values).chain([weight]).collect();
        Code::strict(&template, operands, move |machine, mut values| {
            let weight = values.pop().expect("a weight");
            let weight = machine.finite_or_blank(weight, &Type::Float).float().clamp(0.0, 1.0);
            if !is_step {
                rig.bind(machine, &given, &values)?;
                return match weight > 0.0 {
                    true => machine.inside(&[site], |machine| run(machine, &rig, weight)),
                    false => Ok(NOTHING),
                };
            }
            // Its state belongs to this call, and to the update in which the call last began.
            let birth = machine.kept(site, |machine| Ok(Value::Int(machine.updates)))?;
            let path = [&machine.path[..], &[site, birth.borrow().int() as usize]].concat();
            let (base, rig, given) = (values.remove(0), rig.clone(), given.clone());
            if weight == 0.0 {
                return Ok(base);
            }
            Ok(Recipe::pose(move |machine| {
                for other in values.iter().filter(|value| matches!(value, Value::Pose(_))) {
                    machine.cook(other)?;
                }
                machine.joints = machine.cook(&base)?;
                rig.bind(machine, &given, &values)?;
                machine.inside(&path, |machine| run(machine, &rig, weight))?;
                Ok(machine.joints)
            }))
        })
    }
}
