//! The searches that `match_motion` asks for: for the frame that best goes on from a pose along a trajectory. The pose is
//! that of the frame that is playing, so a search needs no joints, and a server can make it.
//!
//! The words here follow its `_Asked` and its `_Found`.

use std::ops::Range;

use posec_ir::layout::VECTOR;
use posec_ir::layout::scratch::DT;
use posec_kernels::search::Nearest;
use posec_package::database::{self, Database, Entry, Features, scaled};

use crate::def::{GraphDef, SearchReport};
use crate::recipe::words_within;

/// In seconds from what is playing. A winner this near is not worth a jump, and going back to one would play the same step
/// over and over.
const NEARBY: Range<f32> = -0.6..0.2;

/// The share of the cost of carrying on that a jump must save, beyond the bias. When no clip fits, many are a little better.
const LEAST_SAVING: f32 = 0.15;

/// The frames on each side of the cheapest that are tried for a better footing.
const NEIGHBOURS: usize = 8;

/// What a misstep costs: this much, and this share of the frame's other costs, so that it still counts when no clip fits.
const FOOTING: [f32; 2] = [1.5, 0.45];

/// The points of the library's `Trajectory`.
const SAMPLES: usize = 9;

/// The words of a question: six numbers, and then its trajectory's positions and facings.
const ASKED_WORDS: u32 = 6 + 2 * SAMPLES as u32 * VECTOR;

/// Where a question and its tags lie in the scratch space.
pub struct Query {
    asked: Range<usize>,
    tags: Range<usize>,
}

impl Query {
    /// `None` unless both lie within it. `count` is of tags.
    pub fn new(scratch: &[u32], asked: u32, tags: u32, count: u32) -> Option<Self> {
        Some(Self {
            asked: words_within(scratch, asked, ASKED_WORDS)?,
            tags: words_within(scratch, tags, count.checked_mul(2)?)?,
        })
    }
}

/// A frame to jump to, with the cost of its features and that of its misstep.
#[derive(Clone, Copy)]
struct Choice {
    clip: u32,
    time: f32,
    cost: f32,
    footing: f32,
}

struct Search<'a> {
    graph: &'a GraphDef,
    database: &'a Database,
    tags: &'a [[u32; 2]],
    query: Features,
    /// The clip and the time that are playing, and their cost if they can go on.
    playing: (u32, f32),
    staying: Option<f32>,
    bias: f32,
}

impl<'a> Search<'a> {
    fn new(graph: &'a GraphDef, scratch: &'a [u32], query: &Query) -> Option<Self> {
        let (asked, tags) = (&scratch[query.asked.clone()], &scratch[query.tags.clone()]);
        let (tags, float) = (tags.as_chunks::<2>().0, |at: usize| f32::from_bits(asked[at]));
        let (database, from, clip, time, bias) =
            (graph.database(asked[0])?, asked[1], asked[2], float(3), float(4));

        let mut row = [0.0; _];
        let (size, ahead) = (database.means.len(), database.groups()[4].range.start);
        let is_alike =
            |it: &&Database| (&it.joints, it.history) == (&database.joints, database.history);
        let pose = graph.database(from).filter(is_alike).and_then(|from| from.frame(clip, time));
        row[..ahead].copy_from_slice(&pose.map_or(&database.means[..], |pose| pose.0)[..ahead]);
        let (duration, span) = (f64::from(float(5)).max(1e-3), f64::from(database.span));
        let point = |share: f64| {
            let along = span * share / duration * (SAMPLES - 1) as f64;
            let before = (along as usize).min(SAMPLES - 2);
            // Past its end, a trajectory goes on at its last velocity, and faces as it last did.
            [(0, along - before as f64), (SAMPLES, (along - before as f64).min(1.0))].map(
                |(first, share)| {
                    [0, 2].map(|axis| {
                        let [a, b] = [0, 1].map(|next| {
                            f64::from(float(6 + (first + before + next) * VECTOR as usize + axis))
                        });
                        a + (b - a) * share
                    })
                },
            )
        };
        row[ahead..]
            .iter_mut()
            .zip(database::ahead(span, point))
            .for_each(|(out, value)| *out = value.clamp(-1e6, 1e6));
        let row: Features = row;
        let query = scaled(&row[..size], &database.means, &database.scales);

        let end = time + f32::from_bits(scratch[DT as usize]);
        let lasts = |entry: &Entry| time < entry.until() && (entry.loops || end <= entry.duration);
        let has_time = database.clips.get(&clip).is_some_and(lasts);
        let is_allowed = |frame: &(_, u32)| {
            has_time && database.filter(tags).is_some_and(|it| it.allows(frame.1))
        };
        let staying = database
            .frame(clip, time)
            .filter(is_allowed)
            .map(|it| database.costs(&query, it.0).iter().sum());
        Some(Self {
            graph,
            database,
            tags,
            query,
            playing: (clip, time),
            staying,
            bias: bias.max(0.0) + LEAST_SAVING * staying.unwrap_or(0.0),
        })
    }

    fn bound(&self) -> f32 {
        self.staying.map_or(f32::MAX, |cost| cost - self.bias)
    }

    /// The cheapest frame that costs less than `bound`, or whichever of its neighbours costs least with its footing.
    fn best(&self, bound: f32) -> Option<Choice> {
        let Database { index, points, clips, .. } = self.database;
        let (query, filter) = (index.query(&self.query), self.database.filter(self.tags)?);
        let Nearest { point, .. } =
            self.graph.resources.kernels.nearest(index, &query, filter, bound);
        let point = point? as usize;
        let (clip, mut best) = (points[point].0, None::<Choice>);
        let around = (1..=NEIGHBOURS).flat_map(|far| [point.wrapping_sub(far), point + far]);
        let frames = [point].into_iter().chain(around).filter_map(|at| points.get(at));
        for time in frames.filter(|it| it.0 == clip).map(|it| clips[&clip].time(it.1)) {
            let least = best.map_or(bound, |it| it.cost + it.footing);
            let Some((row, tags)) = self.database.frame(clip, time) else { continue };
            let cost: f32 = self.database.costs(&self.query, row).iter().sum();
            if filter.allows(tags) && cost < least {
                let misstep = self.database.misstep(self.playing, (clip, time)).unwrap_or(0.0);
                let footing = misstep * (FOOTING[0] + FOOTING[1] * cost);
                best = (cost + footing < least)
                    .then_some(Choice { clip, time, cost, footing })
                    .or(best);
            }
        }
        best
    }

    /// Where to jump to, if anywhere.
    fn winner(&self) -> Option<(u32, f32)> {
        let is_nearby = |&(clip, time): &(u32, f32)| {
            let Some(entry) = self.database.clips.get(&clip).filter(|_| clip == self.playing.0)
            else {
                return false;
            };
            let laps: &[f32] = if entry.loops { &[-1.0, 0.0, 1.0] } else { &[0.0] };
            let is_near =
                |lap: &f32| NEARBY.contains(&(time - self.playing.1 + lap * entry.duration));
            self.staying.is_some() && laps.iter().any(is_near)
        };
        self.best(self.bound()).map(|it| (it.clip, it.time)).filter(|winner| !is_nearby(winner))
    }
}

/// Whether there is a frame to play, and whether that is a jump; then its clip, its time, whether that loops, and the time
/// by which it must be left; then how far the jump would drag a planted foot, along X and Z.
pub fn search(graph: &GraphDef, scratch: &[u32], query: &Query) -> [u32; 8] {
    let Some(search) = Search::new(graph, scratch, query) else { return [0; 8] };
    match search.winner() {
        Some((clip, time)) => {
            let entry = search.database.clips[&clip];
            let moves = graph.resources.clip(clip).is_some_and(|it| it.metadata.sends);
            let drag = search.database.drag(search.playing, (clip, time)).filter(|_| moves);
            let [x, z] = drag.unwrap_or_default().map(f32::to_bits);
            [1, 1, clip, time.to_bits(), entry.loops.into(), entry.until().to_bits(), x, z]
        }
        None => [search.staying.is_some().into(), 0, 0, 0, 0, 0, 0, 0],
    }
}

#[cold]
pub fn explain(graph: &GraphDef, scratch: &[u32], query: &Query) -> Option<SearchReport> {
    let search = Search::new(graph, scratch, query)?;
    let (database, program) = (search.database, &graph.program);
    let priced = |(clip, time): (u32, f32), footing: f32| {
        let name = program.clips.get(clip.checked_sub(1)? as usize)?.name.clone();
        let costs = database.costs(&search.query, database.frame(clip, time)?.0);
        Some((name, time, std::array::from_fn(|at| costs.get(at).copied().unwrap_or(footing))))
    };
    Some(SearchReport {
        database: program.databases[scratch[query.asked.start] as usize - 1].clone(),
        frames: database.frames(),
        groups: std::array::from_fn(|at| database.groups().get(at).map_or("footing", |it| it.name)),
        best: search.best(f32::MAX).and_then(|it| priced((it.clip, it.time), it.footing)),
        playing: search.staying.and_then(|_| priced(search.playing, 0.0)),
        bias: search.bias,
        jumps: search.winner().is_some(),
        query: search.query[..database.means.len()].to_vec(),
        bound: search.bound(),
    })
}
