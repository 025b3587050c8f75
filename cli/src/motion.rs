//! What the judge of motion has found, as JSON and for a person. `posec run --motion` and tests share it.

use std::io::{self, Write};

use posec::Graph;
use posec::internal::MotionJudge;
use posec_assets::judge::{Footing, Measure, Reading, Tally, Verdict};
use posec_kernels::JointId;
use serde_json::{Value, json};

use crate::values::number;

pub const NO_LEGS: &str =
    "no legs were found; `posec inspect` shows what posec makes of the skeleton";

fn name(graph: &Graph, joint: JointId) -> &str {
    graph.joints().nth(joint.index()).map_or("", |joint| joint.0)
}

fn short(value: f64) -> Value {
    number(value as f32)
}

fn reading_json(graph: &Graph, reading: Reading) -> Value {
    let Reading { value, limit, joint, frame } = reading;
    json!({ "value": short(value), "limit": short(limit), "joint": name(graph, joint), "frame": frame })
}

pub fn frame_json(judge: &MotionJudge, verdict: &Verdict) -> Value {
    let graph = judge.graph();
    let Footing { is_level, is_running, is_airborne } = verdict.footing;
    let mut all = json!({
        "level": is_level, "running": is_running, "airborne": is_airborne, "surge": verdict.surge.map(short),
    });
    for (measure, reading) in Measure::ALL.into_iter().zip(verdict.readings) {
        all[measure.name()] = reading.map(|reading| reading_json(graph, reading)).into();
    }
    for foot in &verdict.feet {
        all["feet"][name(graph, foot.toe)] =
            json!({ "planted": foot.is_planted, "gap": short(foot.gap) });
    }
    all
}

pub fn summary_json(judge: &MotionJudge) -> Value {
    let (graph, summary) = (judge.graph(), judge.summary());
    let (surge, frame) = summary.surge.unzip();
    let mut all = json!({
        "frames": summary.frames, "leg": short(judge.legs().length),
        "within": summary.share_within(summary.over), "multiple": short(summary.multiple()),
        "surge": { "worst": short(surge.unwrap_or(0.0)), "frame": frame },
    });
    for (measure, Tally { worst, furthest_over, measured, over }) in
        Measure::ALL.into_iter().zip(summary.tallies)
    {
        all[measure.name()] = json!({
            "worst": short(worst.map_or(0.0, |it| it.value)),
            "limit": worst.map(|it| short(it.limit)),
            "frame": worst.map(|it| it.frame),
            "joint": worst.map(|it| name(graph, it.joint)),
            "measured": measured,
            "within": summary.share_within(over),
            "multiple": short(furthest_over.map_or(0.0, |it| it.multiple())),
            "multiple_frame": furthest_over.map(|it| it.frame),
        });
    }
    all
}

pub fn write_summary(out: &mut dyn Write, judge: &MotionJudge) -> io::Result<()> {
    let (graph, summary, legs) = (judge.graph(), judge.summary(), judge.legs());
    // It is rounded down, so that only a run with no frame over a limit shows 100%.
    let percent = |over| (summary.share_within(over) * 1e4 + 1e-9).floor() / 100.0;
    let worst = summary.tallies.iter().filter_map(|tally| tally.worst);
    let width =
        worst.map(|it| name(graph, it.joint).chars().count()).fold("joint".len(), usize::max);
    let (frames, count, length) = (summary.frames, legs.legs.len(), legs.length);
    writeln!(out, "{frames} frames, on {count} legs of {length:.2} m")?;
    writeln!(
        out,
        "            worst     limit   frame  {:width$}   within  worst multiple",
        "joint"
    )?;
    for (measure, tally) in Measure::ALL.into_iter().zip(summary.tallies) {
        let Some((Reading { value, limit, joint, frame }, over)) =
            tally.worst.zip(tally.furthest_over)
        else {
            writeln!(out, "{:6}  not measured in any frame", measure.name())?;
            continue;
        };
        writeln!(
            out,
            "{:6} {:7.2} cm {:6.2} cm {frame:7}  {:width$}  {:6.2}%  {:.2} in frame {}",
            measure.name(),
            value * 100.0,
            limit * 100.0,
            name(graph, joint),
            percent(tally.over),
            over.multiple(),
            over.frame
        )?;
    }
    if let Some((surge, frame)) = summary.surge {
        writeln!(out, "surge  {surge:7.2} m/s²         {frame:7}")?;
    }
    let (within, multiple) = (percent(summary.over), summary.multiple());
    writeln!(
        out,
        "{within:.2}% of frames are within every limit, and the worst is {multiple:.2} times its limit"
    )
}
