//! Random expressions of each type.

use super::generator::{Generator, Kind, gaps};
use super::machine::{Code, JOINTS, Joints, Machine, Recipe};
use super::types::{Type, Value};

pub const INTS: [i32; 12] = [0, 0, 1, 1, 2, 2, 3, -1, -7, 40, i32::MAX, i32::MIN];
pub const FLOATS: [f32; 10] = [0.0, 0.0, 1.0, 0.5, 0.25, -1.5, 2.0, 0.1, 7.0, 1e20];

/// A library's function or an operator: how it is written, and the types of its operands.
type Form = (&'static str, &'static [Type]);

const VEC3: Type = Type::Vector(3);
const QUAT: Type = Type::Vector(4);

impl Generator {
    pub fn expr(&mut self, ty: &Type, depth: u32) -> Code {
        self.work += self.scope.turns * (1 + ty.size() / 8);
        let depth = if self.affords(0) { depth } else { 0 };
        if depth == 0 || *ty == Type::Bone {
            let named = if self.one_in(4) { None } else { self.read(ty, 0) };
            return named.unwrap_or_else(|| self.build(ty, 0));
        }
        let inner = depth - 1;
        let code = match self.rng.u32(..20) {
            0..4 => self.read(ty, depth),
            4..7 => self.any_call(ty, inner),
            7 | 8 => Some(Code::pure("($)", vec![self.choice(ty, inner)], |v| v[0].clone())),
            9 => Some(Code::pure("($)", vec![self.matching(ty, inner)], |v| v[0].clone())),
            10 => Some(Code::pure("($)", vec![self.block(ty, inner, false)], |v| v[0].clone())),
            11 => {
                let from = if self.one_in(2) { ty.clone().array(2) } else { self.plain_type() };
                from.reaches(ty).then(|| {
                    let whole = self.expr(&from, inner);
                    self.part_of(whole, &from, ty, inner)
                })
            }
            12..15 if self.scope.kind == Kind::Rig => self.joint_read(ty, inner),
            12..17 if !self.modelled => self.unmodelled(ty, inner),
            19 => Some(self.expr(ty, 0)),
            _ => None,
        };
        code.or_else(|| self.operation(ty, inner)).unwrap_or_else(|| self.build(ty, inner))
    }

    pub fn exprs(&mut self, types: &[Type], depth: u32) -> Vec<Code> {
        types.iter().map(|ty| self.expr(ty, depth)).collect()
    }

    /// A literal, or a value made from its parts.
    pub fn build(&mut self, ty: &Type, depth: u32) -> Code {
        let template = match ty {
            Type::Int => {
                let int = self.pick(&INTS);
                return Code::literal(int.to_string(), Value::Int(int));
            }
            Type::Float => {
                let float = self.pick(&FLOATS);
                return Code::literal(format!("{float:?}"), Value::Float(float));
            }
            Type::Bool => {
                let truth = self.rng.bool();
                return Code::literal(truth.to_string(), truth.into());
            }
            Type::Enum => {
                let at = self.rng.usize(..3);
                return Code::literal(format!("Side.{}", &"ABC"[at..=at]), Value::Int(at as i32));
            }
            Type::Bone => {
                let joint = self.rng.usize(..JOINTS.len());
                return Code::literal(format!("\"j{joint}\""), Value::Int(joint as i32));
            }
            Type::Pose if self.scope.kind == Kind::Rig => {
                return self.find_local(|local| local.ty == *ty).expect("a pose at hand").read();
            }
            Type::Pose if !self.modelled => return Code::unmodelled("play(\"Turn\")", Vec::new()),
            Type::Pose => {
                return Code::literal("rest_pose()".into(), Recipe::pose(|_| Ok(Joints::rest())));
            }
            Type::Array(element, length) => match self.rng.u32(..5) {
                0..3 if self.affords(length * (4 + element.size())) => {
                    return self.comprehension(element, *length, depth);
                }
                _ if *length > 5 || self.one_in(4) => {
                    let (value, length) = (self.expr(element, depth), *length);
                    return Code::strict(&format!("[$; {length}]"), vec![value], move |_, v| {
                        Ok(Value::Parts(vec![v[0].clone(); length]))
                    });
                }
                _ => format!("[{}]", gaps(*length, ", ")),
            },
            _ => format!("{ty}({})", gaps(ty.parts().len(), ", ")),
        };
        let parts = self.exprs(&ty.parts(), depth.min(1));
        Code::pure(&template, parts, |parts| Value::Parts(parts.to_vec()))
    }

    fn operation(&mut self, ty: &Type, depth: u32) -> Option<Code> {
        use Type::{Bool, Float, Int, Vector};
        let (choice, sign) = (self.rng.u32(..12), self.pick(&['+', '-', '*']));
        let mut pure = |template, types: &[Type], run| {
            Some(Code::pure(template, self.exprs(types, depth), run))
        };
        match (ty, choice) {
            (Int, 0) => pure("(-($))", &[Int], |v| Value::Int(v[0].int().wrapping_neg())),
            (Int, 1) => pure("int($)", &[Float], |v| Value::Int(v[0].float() as i32)),
            (Int, 2) => pure("int($)", &[Bool], |v| v[0].clone()),
            (Int, 3) => pure("min($, $)", &[Int, Int], |v| Value::Int(v[0].int().min(v[1].int()))),
            (Int, 4) => Some(Code::strict("div($, $)", self.exprs(&[Int, Int], depth), |m, v| {
                Ok(Value::Int(divide(m, &v).0))
            })),
            (Int, 5) => Some(Code::strict("mod($, $)", self.exprs(&[Int, Int], depth), |m, v| {
                Ok(Value::Int(divide(m, &v).1))
            })),
            (Int, 6) => Some(Code::strict("triple($)", self.exprs(&[Int], depth), |m, v| {
                m.asked_host = true;
                Ok(Value::Int(v[0].int().wrapping_mul(3)))
            })),
            (Float, 0) => pure("(-($))", &[Float], |v| Value::Float(-v[0].float())),
            (Float, 1) => pure("($ / $)", &[Int, Int], |v| {
                Value::Float(v[0].int() as f32 / v[1].int() as f32)
            }),
            // The language does not promise the sign of a zero, so it must not decide an infinity's.
            (Float, 2 | 3) => pure("($ / abs($))", &[Float, Float], |v| {
                Value::Float(v[0].float() / v[1].float().abs())
            }),
            (Bool, 0) => pure("(!$)", &[Bool], |v| (v[0].int() == 0).into()),
            (Bool, 1) => pure("($ < $)", &[Float, Float], |v| (v[0].float() < v[1].float()).into()),
            (Bool, 2) => {
                pure("($ >= $)", &[Float, Float], |v| (v[0].float() >= v[1].float()).into())
            }
            (Bool, 3) => pure("($ > $)", &[Int, Int], |v| (v[0].int() > v[1].int()).into()),
            (Bool, 4) => pure("($ <= $)", &[Int, Int], |v| (v[0].int() <= v[1].int()).into()),
            (Bool, 5 | 6) => {
                let (ty, equal) = (self.plain_type(), choice == 5);
                let template = if equal { "($ == $)" } else { "($ != $)" };
                Some(Code::strict(template, self.exprs(&[ty.clone(), ty], depth), move |_, v| {
                    Ok(((v[0] == v[1]) == equal).into())
                }))
            }
            (Bool, 7 | 8) if self.scope.kind != Kind::Fn => {
                let site = self.id();
                Some(Code::new("entered".into(), move |machine| {
                    Ok(machine.kept(site, |_| Ok(true.into()))?.replace(false.into()))
                }))
            }
            (Bool, _) => {
                let (left, right) = (self.expr(ty, depth), self.expr(ty, depth));
                let (sign, decisive) = self.pick(&[("&&", false), ("||", true)]);
                Some(Code::new(format!("({left} {sign} {right})"), move |machine| {
                    let left = left.run(machine)?;
                    if left == decisive.into() { Ok(left) } else { right.run(machine) }
                }))
            }
            (Vector(4), _) | (Vector(_), 0..6) => None,
            (Int | Float | Vector(_), _) => {
                let operands = self.exprs(&[ty.clone(), ty.clone()], depth);
                Some(Code::strict(&format!("($ {sign} $)"), operands, move |_, v| {
                    Ok(v[0].arithmetic(sign, &v[1]))
                }))
            }
            _ => None,
        }
    }

    /// What only the two back ends can be compared on.
    fn unmodelled(&mut self, ty: &Type, depth: u32) -> Option<Code> {
        use Type::{Bool, Float, Pose, Transform};
        let forms: &[Form] = match ty {
            Float => &[
                ("($ / $)", &[Float, Float]),
                ("sin($ * 1rad)", &[Float]),
                ("sqrt($)", &[Float]),
                ("pow($, $)", &[Float, Float]),
                ("mod($, $)", &[Float, Float]),
                ("max($, $)", &[Float, Float]),
                ("length($)", &[VEC3]),
                ("dot($, $)", &[QUAT, QUAT]),
            ],
            Type::Vector(3) => &[
                ("($ * $)", &[QUAT, VEC3]),
                ("($ * $)", &[Transform, VEC3]),
                ("($ / $)", &[VEC3, Float]),
                ("cross($, $)", &[VEC3, VEC3]),
                ("normalize($)", &[VEC3]),
            ],
            Type::Vector(4) => &[
                ("($ * $)", &[QUAT, QUAT]),
                ("rotation_between($, $)", &[VEC3, VEC3]),
                ("slerp($, $, $)", &[QUAT, QUAT, Float]),
            ],
            Transform => &[("($ * $)", &[Transform, Transform]), ("inverse($)", &[Transform])],
            Pose if self.scope.kind == Kind::Logic => &[
                ("play(\"Slide\", rate: $, restart: $)", &[Float, Bool]),
                ("mix([$: $, $: $, 1: $])", &[Float, Pose, Float, Pose, Pose]),
                ("blend1d($, [0: \"Turn\", 2: \"Slide\"])", &[Float]),
                ("layer($, $, weight: $)", &[Pose, Pose, Float]),
                ("add($, nudge, weight: $)", &[Pose, Float]),
                ("aim($, \"j1\", $, weight: $)", &[Pose, VEC3, Float]),
                ("two_bone_ik($, \"j1\"..\"j3\", $)", &[Pose, VEC3]),
            ],
            _ => return None,
        };
        let (template, types) = self.pick(forms);
        let code = Code::unmodelled(template, self.exprs(types, depth));
        let damps = self.scope.kind != Kind::Fn && *ty != Pose && self.one_in(4);
        Some(if damps { Code::unmodelled("damp($)", vec![code]) } else { code })
    }
}

/// The quotient, rounded down, and what is left.
fn divide(machine: &mut Machine, operands: &[Value]) -> (i32, i32) {
    let [a, b] = [0, 1].map(|at| i64::from(operands[at].int()));
    if !machine.sound(b != 0) {
        return (0, 0);
    }
    let quotient = (a * b.signum()).div_euclid(b.abs());
    (quotient as i32, (a - quotient * b) as i32)
}
