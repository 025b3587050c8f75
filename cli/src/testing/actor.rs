//! A character in a test, with its trace, and its measures if it is on test ground.

use posec::internal::MotionJudge;
use posec::rhai::Character;
use posec::{ModelPose, Trace};
use posec_assets::Surface;
use posec_assets::judge::Verdict;
use rhai::{Dynamic, FLOAT};
use serde_json::Value;

use super::{Outcome, refusal};
use crate::motion;

pub struct Actor {
    pub character: Character,
    pub trace: Trace,
    standing: Option<Standing>,
}

/// What a character on test ground has.
struct Standing {
    pose: ModelPose,
    /// `None` if it has no legs.
    judge: Option<MotionJudge>,
    last: Option<Verdict>,
}

impl Actor {
    pub fn new(character: Character, is_judged: bool) -> Self {
        let standing = is_judged.then(|| {
            let (pose, judge) =
                character.with(|it| (it.graph().model_pose(), MotionJudge::new(it)));
            Standing { pose, judge, last: None }
        });
        Self { character, trace: Trace::new(), standing }
    }

    /// Call it after each update, with the ground as that left it.
    pub fn observe(&mut self, ground: &Surface) {
        self.character.with(|instance| {
            if let Some(Standing { pose, judge, last }) = &mut self.standing {
                instance.evaluate(pose);
                *last = judge.as_mut().map(|it| it.observe(instance, pose, ground));
            }
            self.trace.record(instance);
        });
    }

    fn judge(&mut self) -> Outcome<(&mut MotionJudge, Option<&Verdict>)> {
        let advice =
            r#"motion is judged on test ground; load the character with `load_on("flat", file)`"#;
        let standing = self.standing.as_mut().ok_or(advice)?;
        Ok((standing.judge.as_mut().ok_or(motion::NO_LEGS)?, standing.last.as_ref()))
    }

    /// The measures of the run so far.
    pub fn motion(&mut self) -> Outcome<Dynamic> {
        Ok(to_rhai(motion::summary_json(self.judge()?.0)))
    }

    /// Those of the last update.
    pub fn last_motion(&mut self) -> Outcome<Dynamic> {
        let (judge, last) = self.judge()?;
        Ok(to_rhai(motion::frame_json(judge, last.ok_or("the character has not been updated")?)))
    }

    pub fn reset_motion(&mut self) -> Outcome<()> {
        self.judge().map(|(judge, _)| judge.reset_summary())
    }

    /// Fails unless a share of the frames is `within` every limit, and none passes a `multiple` of one.
    pub fn assert_motion(&mut self, within: f32, multiple: f32) -> Outcome<()> {
        let (judge, _) = self.judge()?;
        let summary = judge.summary();
        if summary.frames == 0 {
            return Err(refusal("no update has been judged yet"));
        }
        if summary.share_within(summary.over) as f32 >= within
            && summary.multiple() as f32 <= multiple
        {
            return Ok(());
        }
        let mut table = Vec::new();
        motion::write_summary(&mut table, judge).map_err(refusal)?;
        Err(refusal(format!(
            "the motion is past its limits:\n{}",
            String::from_utf8_lossy(&table).trim_end()
        )))
    }
}

fn to_rhai(value: Value) -> Dynamic {
    match value {
        Value::Null => Dynamic::UNIT,
        Value::Bool(value) => value.into(),
        Value::Number(number) => match number.as_i64() {
            Some(whole) => whole.into(),
            None => (number.as_f64().unwrap_or_default() as FLOAT).into(),
        },
        Value::String(text) => text.into(),
        Value::Array(all) => Dynamic::from_array(all.into_iter().map(to_rhai).collect()),
        Value::Object(all) => Dynamic::from_map(
            all.into_iter().map(|(name, it)| (name.into(), to_rhai(it))).collect(),
        ),
    }
}
