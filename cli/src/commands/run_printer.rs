//! Evaluates, measures and prints the characters of `posec run`.

use std::collections::HashMap;
use std::io::{self, Write};

use posec::internal::{self, MotionJudge};
use posec::{Graph, Instance, ModelPose, Piece, Trace, Transform};
use posec_assets::judge::Verdict;
use posec_assets::{Slide, Surface, decompose};
use posec_kernels::JointId;
use serde_json::json;

use super::run::Args;
use super::run_report::{Report, write_slides};
use super::write_json;
use crate::driver::{Driver, faults};
use crate::error::Error;
use crate::ground::on_ground;
use crate::motion;
use crate::pieces::{self, listed};

/// What a watched run has said of each character, by its name. The hero's is empty.
pub type Traces = HashMap<String, Trace>;

/// It serves one load of the script.
pub struct Printer<'a> {
    args: &'a Args,
    graph: Graph,
    pose: ModelPose,
    /// Those that were named. They are found anew in each frame, as pieces come and go.
    bones: Vec<&'a str>,
    sockets: Vec<&'a str>,
    slide: Option<Slide>,
    judge: Option<MotionJudge>,
}

impl<'a> Printer<'a> {
    pub fn new(args: &'a Args, character: &Instance) -> Result<Self, Error> {
        let graph = character.graph();
        // A scenario or a recording may attach a prop later.
        let is_to_come = |name: &str| {
            let (piece, bone) = name.split_once('.').unwrap_or_default();
            let prop = graph.sibling(piece.split('#').next().unwrap_or_default());
            args.play.is_driven() && prop.is_ok_and(|prop| prop.joint(bone).is_ok())
        };
        let find =
            |name| if is_to_come(name) { Ok(()) } else { pieces::bone(character, name).map(drop) };
        let list = args.bones.as_deref().filter(|list| *list != "all");
        let bones = listed("--bones", list, find)?.into_iter().map(|it| it.0).collect();
        let slide =
            args.foot_slide.as_ref().map(|feet| slide(&graph, feet.as_deref())).transpose()?;
        let list = args.sockets.as_deref().filter(|list| *list != "all");
        let find = |name| pieces::expect_socket(character, name);
        let sockets = listed("--sockets", list, find)?.into_iter().map(|it| it.0).collect();
        let judge = (args.motion || slide.is_some()).then(|| MotionJudge::new(character)).flatten();
        if args.motion && judge.is_none() {
            return Err(Error::Usage(format!("--motion: {}", motion::NO_LEGS)));
        }
        Ok(Self { args, pose: graph.model_pose(), graph, bones, sockets, slide, judge })
    }

    /// The bones to print, by name.
    fn places(&self, character: &Instance, pose: &ModelPose) -> Vec<(String, Transform)> {
        let place = |(piece, joint): (Piece, usize)| {
            decompose(&pieces::pose(character, piece, pose).matrices()[joint])
        };
        let named = |&name: &&str| Some((name.into(), place(pieces::bone(character, name).ok()?)));
        let mut places: Vec<_> = self.bones.iter().filter_map(named).collect();
        if self.args.bones.as_deref() == Some("all") {
            for (piece, _, own) in pieces::all(character) {
                let (graph, prefix) = (own.graph(), pieces::prefix(character, piece));
                let all = graph.joints().enumerate();
                places.extend(all.map(|(at, it)| (prefix.clone() + it.0, place((piece, at)))));
            }
        }
        places
    }

    /// The sockets to print, by name.
    fn sockets(&self, character: &Instance, pose: &ModelPose) -> Vec<(String, Transform)> {
        let mut names: Vec<String> = self.sockets.iter().map(|&name| name.into()).collect();
        if self.args.sockets.as_deref() == Some("all") {
            names = pieces::sockets(character);
        }
        let place = |name: String| {
            let place = decompose(&pieces::socket(character, &name, pose)?);
            Some((name, place))
        };
        names.into_iter().filter_map(place).collect()
    }

    fn measure(&mut self, instance: &Instance, surface: Surface) -> Option<Verdict> {
        let verdict = self.judge.as_mut().map(|it| it.observe(instance, &self.pose, &surface));
        if let Some(slide) = &mut self.slide {
            verdict.iter().for_each(|verdict| slide.note_swings(verdict));
            slide.observe(&on_ground(instance, &self.pose, &surface), surface.terrain);
        }
        verdict.filter(|_| self.args.motion)
    }

    /// `name` is the character's in the scene, unless it is the hero.
    fn report<'b>(
        &'b self,
        name: Option<&'b str>,
        instance: &'b Instance,
        pose: &'b ModelPose,
    ) -> Report<'b> {
        Report {
            name,
            instance,
            pose: (!self.args.no_pose).then_some(pose),
            bones: self.places(instance, pose),
            sockets: self.args.sockets.as_ref().map(|_| self.sockets(instance, pose)),
            slide: self.slide.as_ref().filter(|_| name.is_none()),
        }
    }

    pub fn print(
        &mut self,
        out: &mut dyn Write,
        driver: &mut Driver,
        traces: &mut Traces,
        frame: u64,
        is_last: bool,
    ) -> io::Result<()> {
        let (args, time, others) = (self.args, driver.time(), driver.others());
        let evaluate = |instance: &mut Instance, pose: &mut ModelPose| {
            if !args.no_pose {
                instance.evaluate(pose);
            }
        };
        evaluate(&mut driver.character, &mut self.pose);
        let verdict = self.measure(&driver.character, driver.scenery().ground.unwrap_or_default());
        let mut line = json!({ "frame": frame, "time": time });
        let has_places = args.bones.is_some() || args.sockets.is_some();
        let has_faults = faults(&driver.character).next().is_some()
            || others.iter().any(|other| other.1.with(|it| faults(it).next().is_some()));
        let mut tell = |report: Report| {
            if args.json {
                report.add_json(&mut line);
            } else if args.watch && !has_places {
                // A line for every update would scroll an edit's errors away.
                let trace = traces.entry(report.name.unwrap_or_default().into()).or_default();
                report.write_news(out, trace, time)?;
            } else if !args.motion || has_places || has_faults {
                report.write_for_person(out, frame, time)?;
            }
            io::Result::Ok(())
        };
        tell(self.report(None, &driver.character, &self.pose))?;
        driver.character.clear_faults();
        for (name, other) in &others {
            other.with(|instance| {
                let mut pose = instance.graph().model_pose();
                evaluate(instance, &mut pose);
                tell(self.report(Some(name), instance, &pose)).map(|()| instance.clear_faults())
            })?;
        }
        if let Some((verdict, judge)) = verdict.zip(self.judge.as_ref()).filter(|_| args.json) {
            line["motion"] = motion::frame_json(judge, &verdict);
            if is_last {
                line["motion"]["summary"] = motion::summary_json(judge);
            }
        }
        if args.json { write_json(out, &line) } else { Ok(()) }
    }

    /// Sums up a run's measures, for a person.
    pub fn conclude(&self, out: &mut dyn Write) -> io::Result<()> {
        if let Some(slide) = self.slide.as_ref().filter(|_| !self.args.json) {
            write_slides(out, &self.graph, slide)?;
        }
        let judge = self.judge.as_ref().filter(|_| self.args.motion && !self.args.json);
        judge.map_or(Ok(()), |judge| motion::write_summary(out, judge))
    }
}

fn slide(graph: &Graph, feet: Option<&str>) -> Result<Slide, Error> {
    let (asset, _) = internal::inspect(graph).expect("the command line's engine keeps assets");
    let feet = match feet {
        Some("all") => graph.joints().map(|joint| joint.0).zip(0..).collect(),
        _ => listed("--foot-slide", feet, |name| graph.joint(name))?,
    };
    if let Some((name, _)) = feet.iter().find(|foot| foot.1 >= asset.skeleton.joints.len()) {
        return Err(Error::Usage(format!("--foot-slide: `{name}` is a virtual bone")));
    }
    let slide =
        Slide::new(asset, &feet.iter().map(|foot| JointId(foot.1 as u16)).collect::<Vec<_>>());
    let none =
        || Error::Usage("no feet were found; name them, as in --foot-slide=left,right".into());
    if slide.feet.is_empty() { Err(none()) } else { Ok(slide) }
}
