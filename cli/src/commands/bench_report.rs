//! What `posec bench` prints.

use std::collections::BTreeMap;
use std::io::{self, Write};

use posec::internal::Share;
use serde::Serialize;

use super::column_width;

/// A table shows so many rows, and so many characters of a line of source.
const ROWS: usize = 12;
const EXCERPT: usize = 56;

#[derive(Serialize)]
pub struct Report<'a> {
    graph: &'a str,
    characters: usize,
    joints: usize,
    bytes: usize,
    /// The most that were evaluated in a frame.
    poses: usize,
    #[serde(flatten)]
    cost: Cost,
    /// For each character that has a ragdoll. It is not part of that cost.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub physics_ns: Option<f64>,
    samples: u32,
    nodes: Vec<Row<'a>>,
    rigs: Vec<Row<'a>>,
    lines: Vec<Row<'a>>,
}

/// For each character.
#[derive(Clone, Copy, Default, Serialize)]
struct Cost {
    update_ns: f64,
    evaluate_ns: f64,
}

impl Cost {
    fn total(self) -> f64 {
        self.update_ns + self.evaluate_ns
    }
}

#[derive(Serialize)]
struct Row<'a> {
    #[serde(flatten)]
    place: Place<'a>,
    #[serde(flatten)]
    cost: Cost,
}

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Serialize)]
#[serde(untagged)]
enum Place<'a> {
    Named { name: &'a str },
    Line { file: &'a str, line: u32, text: &'a str },
}

impl<'a> Report<'a> {
    /// Each phase's nanoseconds are divided as its samples are.
    pub fn new(
        graph: &'a str,
        [characters, joints, bytes, poses]: [usize; 4],
        times: [f64; 2],
        shares: &'a [Share],
    ) -> Self {
        let totals =
            [0, 1].map(|phase| shares.iter().map(|share| share.samples[phase]).sum::<u32>());
        let table = |place: &dyn Fn(&'a Share) -> Option<Place<'a>>| {
            let mut sums = BTreeMap::<_, Cost>::new();
            for (share, place) in shares.iter().filter_map(|share| Some((share, place(share)?))) {
                let part = |phase: usize| {
                    times[phase] * f64::from(share.samples[phase]) / f64::from(totals[phase].max(1))
                };
                let sum = sums.entry(place).or_default();
                *sum = Cost {
                    update_ns: sum.update_ns + part(0),
                    evaluate_ns: sum.evaluate_ns + part(1),
                };
            }
            let mut rows: Vec<_> =
                sums.into_iter().map(|(place, cost)| Row { place, cost }).collect();
            rows.retain(|row| row.cost.total() > 0.0);
            rows.sort_by(|a, b| b.cost.total().total_cmp(&a.cost.total()));
            rows
        };
        Self {
            graph,
            characters,
            joints,
            bytes,
            poses,
            cost: Cost { update_ns: times[0], evaluate_ns: times[1] },
            physics_ns: None,
            samples: totals[0] + totals[1],
            nodes: table(&|share| (!share.is_rig).then_some(Place::Named { name: &share.name })),
            rigs: table(&|share| share.is_rig.then_some(Place::Named { name: &share.name })),
            lines: table(&|share| {
                share.line.as_ref().map(|(file, line, text)| Place::Line {
                    file,
                    line: *line,
                    text,
                })
            }),
        }
    }

    pub fn write(&self, out: &mut dyn Write) -> io::Result<()> {
        let Self { graph, characters, joints, bytes, poses, cost, .. } = self;
        let Cost { update_ns, evaluate_ns } = cost;
        writeln!(out, "{graph}: {joints} joints, {bytes} bytes a character")?;
        writeln!(
            out,
            "each character: {:.0} ns ({update_ns:.0} to update, {evaluate_ns:.0} to evaluate)",
            cost.total()
        )?;
        let shared = if poses == characters {
            String::new()
        } else {
            format!(", sharing up to {poses} poses")
        };
        writeln!(
            out,
            "{characters} of them: {:.3} ms a frame on one thread{shared}",
            cost.total() * *characters as f64 / 1e6
        )?;
        if let Some(physics) = self.physics_ns {
            writeln!(
                out,
                "physics adds {physics:.0} ns for each, with the pose that its ragdoll follows"
            )?;
        }
        for (heading, rows) in [("Node", &self.nodes), ("Rig", &self.rigs), ("Line", &self.lines)] {
            let cells = |row: &Row| match row.place {
                Place::Named { name } => (name.to_owned(), String::new()),
                Place::Line { file, line, text } => {
                    let file = file.rsplit(['/', '\\']).next().unwrap_or(file);
                    let shown =
                        text.chars().map(|it| if it.is_control() { ' ' } else { it }).take(EXCERPT);
                    let rest = text.chars().nth(EXCERPT).map(|_| '…');
                    (format!("{file}:{line}"), "  ".chars().chain(shown).chain(rest).collect())
                }
            };
            let shown: Vec<_> = rows.iter().take(ROWS).map(|row| (cells(row), row.cost)).collect();
            let width = column_width(heading, shown.iter().map(|row| &*row.0.0));
            if !shown.is_empty() {
                writeln!(out, "\n{heading:width$}  Update ns  Evaluate ns  Share")?;
            }
            for ((name, text), own) in shown {
                let share = 100.0 * own.total() / cost.total();
                writeln!(
                    out,
                    "{name:width$}  {:9.0}  {:11.0}  {share:4.0}%{text}",
                    own.update_ns, own.evaluate_ns
                )?;
            }
            if rows.len() > ROWS {
                writeln!(out, "and {} more, which --json lists", rows.len() - ROWS)?;
            }
        }
        Ok(())
    }
}
