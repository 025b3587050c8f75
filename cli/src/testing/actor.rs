//! A character in a test, with its trace, and its ground and its measures if it has those.

use posec::internal::{self, MotionJudge};
use posec::{ModelPose, Trace};
use posec_assets::Terrain;
use posec_assets::judge::Verdict;
use rhai::{Dynamic, FLOAT};
use serde_json::Value;

use super::{Outcome, refusal};
use crate::driver::Driver;
use crate::ground::TracedSurface;
use crate::motion;

/// The test's script holds the character, and lends it to the driver for each step.
pub struct Actor {
    pub driver: Driver,
    pub trace: Trace,
    standing: Option<Standing>,
}

/// What a character on test ground has.
struct Standing {
    terrain: Terrain,
    pose: ModelPose,
    /// `None` if it has no legs.
    judge: Option<MotionJudge>,
    last: Option<Verdict>,
}

impl Actor {
    /// `traced` is what the traces of every character on test ground hit.
    pub fn new(mut driver: Driver, terrain: Option<Terrain>, traced: &TracedSurface) -> Self {
        let standing = terrain.map(|terrain| {
            driver.stand_on(terrain, traced);
            // Another character may have been stepped since this one was.
            let traced = traced.clone();
            internal::before_evaluate(&driver.hero, move |it| {
                traced.set(Some(terrain.at(it.time())))
            });
            let (pose, judge) =
                (driver.character.graph().model_pose(), MotionJudge::new(&driver.character));
            Standing { terrain, pose, judge, last: None }
        });
        Self { driver, trace: Trace::new(), standing }
    }

    pub fn with_driver<T>(&mut self, act: impl FnOnce(&mut Driver) -> T) -> T {
        self.exchange();
        let outcome = act(&mut self.driver);
        self.exchange();
        outcome
    }

    fn exchange(&mut self) {
        internal::exchange(&self.driver.hero, &mut self.driver.character);
    }

    pub fn step(&mut self, dt: f32) -> Outcome<()> {
        self.with_driver(|driver| driver.update(dt)).map_err(refusal)?;
        self.driver.hero.with(|instance| {
            if let Some(Standing { terrain, pose, judge, last }) = &mut self.standing {
                instance.evaluate(pose);
                *last = judge
                    .as_mut()
                    .map(|it| it.observe(instance, pose, &terrain.at(instance.time())));
            }
            self.trace.record(instance);
        });
        Ok(())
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
