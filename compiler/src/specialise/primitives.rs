//! The functions that the library declares as `builtin`.

use posec_lang::hir::{Clip, ClipId, Function};
use posec_lang::{Primitive, Span};

use super::value::{Shape, Value};
use super::{Specialiser, Step, codes};
use crate::ir::{self, Binary, Compare, Math, Op, Unary, Val};
use crate::layout::{FULL_BODY, clip_handle, player, record};

impl Specialiser<'_> {
    pub(super) fn primitive(
        &mut self,
        primitive: Primitive,
        function: &Function,
        args: &[Value],
        span: Span,
    ) -> Step {
        let b = &mut self.unit.b;
        let arg = |index: usize| args[index].word();
        let lanes = function.params.first().and_then(|param| param.ty.lanes()).unwrap_or(1);
        let math = |b: &mut ir::Builder, math| b.op(Op::Math(math, arg(0), arg(args.len() - 1)));
        let word = match primitive {
            Primitive::Vector if args.len() == 1 => b.splat(arg(0)),
            Primitive::Vector if lanes > 1 => b.op(Op::Insert(arg(0), lanes, arg(1))),
            Primitive::Vector => b.gather(&args.iter().map(Value::word).collect::<Vec<_>>()),
            Primitive::Parts => return Ok(args.iter().cloned().collect()),
            Primitive::Int if arg(0).ty() == ir::Type::Float => b.unary(Unary::ToInt, arg(0)),
            Primitive::Float if arg(0).ty() == ir::Type::Int => b.unary(Unary::ToFloat, arg(0)),
            Primitive::Int | Primitive::Float => arg(0),
            Primitive::Abs => b.unary(Unary::Abs, arg(0)),
            Primitive::Floor => b.unary(Unary::Floor, arg(0)),
            Primitive::Ceil => b.unary(Unary::Ceil, arg(0)),
            Primitive::Sqrt => b.unary(Unary::Sqrt, arg(0)),
            Primitive::Min => b.binary(Binary::Min, arg(0), arg(1)),
            Primitive::Max => b.binary(Binary::Max, arg(0), arg(1)),
            Primitive::Sin => math(b, Math::Sin),
            Primitive::Cos => math(b, Math::Cos),
            Primitive::Tan => math(b, Math::Tan),
            Primitive::Asin => math(b, Math::Asin),
            Primitive::Acos => math(b, Math::Acos),
            Primitive::Atan2 => math(b, Math::Atan2),
            Primitive::Exp => math(b, Math::Exp),
            Primitive::Exp2 => math(b, Math::Exp2),
            Primitive::Log => math(b, Math::Log),
            Primitive::Log2 => math(b, Math::Log2),
            Primitive::Pow => math(b, Math::Pow),
            Primitive::Remainder => math(b, Math::Remainder),
            Primitive::Dot => b.dot(arg(0), arg(1), lanes),
            Primitive::IsFinite => b.op(Op::Finite(arg(0), lanes)),
            Primitive::Quotient => {
                let (quotient, sound) =
                    (b.divide(arg(0), arg(1)), b.compare(Compare::NotEqual, arg(1), Val::Int(0)));
                self.sound_or(span, sound, quotient, Val::Int(0), "an int was divided by zero")?
            }
            Primitive::Require => return self.require(arg(0), &args[1], span),
            Primitive::Known if arg(0).is_constant() => return Ok(Value::nothing()),
            Primitive::Known => return self.unknown(span, args[1].text()),
            Primitive::Parent => {
                return Ok(Value::Bone(
                    args[0].bone().and_then(|joint| self.asset.joints[joint as usize].parent),
                ));
            }
            Primitive::IsBelow => Val::Int(self.holds(args[1].bone(), args[0].bone()).into()),
            Primitive::BonesBelow => return self.bones_below(args[0].bone(), span),
            Primitive::BonesBetween => {
                return self.bones_between(args[0].bone(), args[1].parts(), span);
            }
            Primitive::Avatar(part) => return self.avatar_part(part, span),
            Primitive::FullBody => Val::Int(FULL_BODY as i32),
            Primitive::RestPose => {
                return Ok(super::recipe::pose(Val::Int(record::REST as i32), Val::Int(0)));
            }
            Primitive::Sample => return self.sample([0, 1, 2, 3, 4].map(arg), span),
            Primitive::Bounce => return self.bounce([0, 1, 2, 3, 4].map(arg), span),
            Primitive::SampleInStep => return self.sample_in_step([0, 1, 2, 3].map(arg), span),
            Primitive::NoSync => Val::Int(0),
            Primitive::NewSync => self.new_sync(span)?,
            Primitive::Join => {
                self.join_sync(arg(0), args[1].parts()[0].word(), arg(2));
                return Ok(Value::nothing());
            }
            Primitive::WithCurve => {
                let Value::Curve(curve) = args[1] else {
                    unreachable!("{:?} is not a curve", args[1])
                };
                return self.note(&args[0], record::CURVE + curve.0, &[arg(2)], span);
            }
            Primitive::WithRootMotion => {
                self.out.moves = true;
                let values = [arg(1), arg(2), arg(3), arg(4), self.dt()];
                return self.note(&args[0], record::MOTION, &values, span);
            }
            Primitive::AddRootMotion => {
                let dt = self.dt();
                let step = self.unit.b.unary(Unary::Negate, dt);
                let values = [arg(1), Val::float(0.0), arg(2), arg(3), step];
                return self.note(&args[0], record::MOTION, &values, span);
            }
            Primitive::Inertialize => return self.inertialize(&args[0], span),
            Primitive::Jump => {
                let moment = self.dt();
                return self.jump(&args[0], [arg(1), arg(2), moment, Val::float(0.0)], span);
            }
            Primitive::Hold => return self.held(&args[0], span),
            Primitive::Changed => self.changed(arg(0), &function.params[0].ty, span)?,
            Primitive::IsCopy => self.is_copy(arg(0), arg(1), span)?,
            Primitive::Slot => return self.slot_pose(args, span),
            Primitive::Playing => self.is_playing(arg(0)),
            Primitive::Section => self.told(arg(0), player::SECTION),
            Primitive::MontageWeight => self.published(arg(0), player::WEIGHT, ir::Type::Float),
            Primitive::Muted => self.muted(),
            Primitive::Smoothed => return self.smoothed(args[0].clone(), span),
            Primitive::Physical => return self.physical(args, span),
            Primitive::Blank => {
                return self.blank(&Shape::of_type(self.program, &function.result), span);
            }
            Primitive::Tick => self.tick(),
            Primitive::Strike => return self.strike([0, 1, 2].map(arg), span),
            Primitive::RagdollState => return self.ragdoll_state(arg(0), &function.result, span),
            Primitive::Alignment => return self.alignment(&function.result, span),
            Primitive::RoleWeight => self.heaviest_role().0,
            Primitive::RoleClip => {
                return Ok(super::recipe::pose(self.heaviest_role().1, Val::Int(0)));
            }
            Primitive::IsLimp => self.is_limp(),
            Primitive::ContactHands => return Ok(self.contact_hands()),
            Primitive::ContactGoal => return self.contact_goal(arg(0), span),
            Primitive::ContactLimbs => return Ok(self.contact_limbs()),
            Primitive::StandingLegs => return self.standing_legs(span),
            Primitive::Hips => return Ok(Value::Bone(self.hips(span)?)),
            Primitive::Service(service) => return self.service(service, function, args, span),
            Primitive::Mix => {
                unreachable!("a mix is made by its call, which knows how it is written")
            }
            Primitive::Layer => return self.overlay(record::LAYER, args, span),
            Primitive::Add => return self.overlay(record::ADD, args, span),
            Primitive::Curve => unreachable!("the checker gives `curve` an expression of its own"),
        };
        Ok(word.into())
    }

    /// Whether a handle is of a database's own copy of a clip, or of that copy's mirror.
    fn is_copy(&mut self, handle: Val, original: Val, span: Span) -> Step<Val> {
        let Val::Int(original) = original else { return self.unknown(span, "this clip") };
        let source = |clip: &Clip| (clip.asset, clip.take, clip.cut, clip.pace);
        let (clips, b) = (&self.program.clips, &mut self.unit.b);
        let wanted = (original as usize).checked_sub(1).and_then(|at| clips.get(at)).map(source);
        let mut found = Val::Int(0);
        for (id, clip) in (0..).map(ClipId).zip(clips) {
            if clip.database.is_some() && Some(source(clip)) == wanted {
                let is_it = b.compare(Compare::Equal, handle, Val::Int(clip_handle(id) as i32));
                found = b.binary(Binary::Or, found, is_it);
            }
        }
        Ok(found)
    }

    fn require(&mut self, holds: Val, message: &Value, span: Span) -> Step {
        let message = message.text();
        let key = (span, self.frame().blame.map(|blame| blame.span));
        if !holds.is_constant() && !self.unprovable.contains(&key) {
            if self.hedged > 0 {
                return self.unknown(span, "this condition");
            }
            self.unprovable.insert(key);
        }
        self.demand(holds, span, message)?;
        Ok(Value::nothing())
    }

    /// An error if something is known not to hold, and a fault whenever it turns out not to.
    pub(super) fn demand(&mut self, holds: Val, span: Span, message: &str) -> Step<()> {
        if holds == Val::Int(0) {
            return self.error(codes::REQUIREMENT, span, message);
        }
        let fails = self.unit.b.not(holds);
        self.fault_if(fails, span, message)
    }
}
