//! `posec bench`: what a character costs, and where that goes.

use std::io::Write;
use std::path::PathBuf;
use std::time::{Duration, Instant};

use clap::value_parser;
use posec::internal::{Scenery, Share};
use posec::{Engine, Instance, Member, Program, Recording, internal};

use super::bench_report::Report;
use crate::driver::{ScenePhysics, SceneRecording};
use crate::error::Error;
use crate::performance::Performance;
use crate::pieces;
use crate::script::{Play, load, parse_fps};

/// The most bytes that the characters and their matrices may take.
const MOST_BYTES: usize = 4 << 30;
/// About how many bytes a world of physics takes with its ragdoll, and for each obstacle.
const WORLD_BYTES: [usize; 2] = [128 << 10, 1 << 10];

#[derive(clap::Args)]
pub struct Args {
    /// A `.pose` file
    file: PathBuf,
    #[command(flatten)]
    play: Play,
    /// How many characters run at once, each at its own moment of the run
    #[arg(long, value_name = "N", default_value_t = 1000, value_parser = value_parser!(u32).range(1..=1_000_000))]
    characters: u32,
    /// How long the run is, which they repeat [default: 2 seconds, or all of a recording]
    #[arg(long, value_name = "N", value_parser = value_parser!(u32).range(1..=100_000))]
    frames: Option<u32>,
    /// Frames a second, from 1 to 1000
    #[arg(long, value_name = "N", default_value_t = 60.0, value_parser = parse_fps, conflicts_with = "replay")]
    fps: f64,
    /// For how many seconds to measure, and then to profile
    #[arg(long, value_name = "SECONDS", default_value = "1.5", value_parser = parse_seconds)]
    seconds: Duration,
    /// Print one object of JSON
    #[arg(long)]
    json: bool,
}

fn parse_seconds(text: &str) -> Result<Duration, &'static str> {
    let seconds = text.parse().ok().filter(|seconds| (0.01..=3600.0).contains(seconds));
    seconds.map(Duration::from_secs_f64).ok_or("it must be a number from 0.01 to 3600")
}

/// A recording that many characters follow, each from its own frame.
struct Run {
    /// As the run left it. The program is kept for the props that the run attaches.
    character: Instance,
    program: Program,
    recording: Recording,
    frame: usize,
    scenery: Scenery,
    /// If the character has a ragdoll, how many obstacles were near it when the run ended.
    obstacles: Option<usize>,
}

impl Run {
    fn new(args: &Args, engine: Engine, is_quiet: bool) -> Result<Self, Error> {
        let program = if is_quiet { engine.load(&args.file)? } else { load(engine, &args.file)? };
        let mut show = Performance::new(&args.play, &program, &args.file, args.frames, args.fps)?;
        show.driver.simulation.recording = Some(SceneRecording::default());
        (0..show.frames.max(1)).try_for_each(|_| show.step())?;
        if !is_quiet {
            show.show_faults();
        }
        let (scenery, physics) = (show.driver.scenery(), &show.driver.simulation.physics);
        let obstacles =
            show.driver.character.ragdoll().and(physics.as_ref()).map(|it| it.obstacles());
        let mut recording = show.driver.simulation.recording.unwrap_or_default().into_hero();
        internal::forget_answers(&mut recording);
        Ok(Self {
            character: show.driver.character,
            program,
            recording,
            frame: 0,
            scenery,
            obstacles,
        })
    }

    /// Neighbours are far apart in the run, as they would be in a game.
    fn start_of(&self, character: usize) -> usize {
        ((character as f64 * 0.618_034).fract() * self.recording.len() as f64) as usize
    }

    /// Each character has a world of its own, as all stand in one place.
    fn simulate(&self, physics: &mut ScenePhysics, character: &mut Instance, dt: f32) {
        let ground = self.scenery.ground.map(|it| it.terrain.at(character.time()));
        physics.step(
            &mut [character],
            &Scenery { ground, ..self.scenery.clone() },
            (dt, false),
            &(),
        );
    }

    fn cast(&self, count: usize) -> Result<Vec<Instance>, Error> {
        let mut physics = self.obstacles.map(|_| ScenePhysics::default());
        let mut leader = crate::script::spawn(&self.program, self.character.name())?;
        let mut pose = leader.graph().model_pose();
        let mut order: Vec<_> = (0..count).map(|index| (self.start_of(index), index)).collect();
        order.sort_unstable();
        let (mut all, mut played) = (vec![leader.clone(); count], 0);
        for (start, index) in order {
            for frame in std::mem::replace(&mut played, start)..start {
                let dt = self.recording.cue(frame, &mut leader)?;
                leader.update(dt);
                physics.iter_mut().for_each(|physics| self.simulate(physics, &mut leader, dt));
                leader.evaluate(&mut pose);
            }
            all[index].clone_from(&leader);
        }
        Ok(all)
    }

    /// Sets everyone's inputs for the next frame, and gives its step.
    fn cue<'a>(
        &mut self,
        all: impl Iterator<Item = &'a mut Instance>,
    ) -> Result<f32, posec::Error> {
        let mut dt = 0.0;
        for (index, instance) in all.enumerate() {
            dt = self
                .recording
                .cue((self.start_of(index) + self.frame) % self.recording.len(), instance)?;
        }
        self.frame += 1;
        Ok(dt)
    }
}

pub fn run(args: &Args, out: &mut dyn Write) -> Result<(), Error> {
    // A game would use the widest vectors that the CPU has.
    let engine = || args.play.engine().repeatable_physics(false);
    let (mut run, count) = (Run::new(args, engine(), false)?, args.characters as usize);
    let graph = run.character.graph();
    let name = run.character.name().to_owned();
    let all_joints = pieces::all(&run.character).map(|it| it.2.graph().joints().len()).sum();
    let (joints, is_crowd) = (graph.joints().len(), graph.is_crowd());
    let bytes = run.character.memory_bytes()
        + if is_crowd { size_of::<Member>() - size_of::<Instance>() } else { 0 };
    let world = run.obstacles.map_or(0, |count| WORLD_BYTES[0] + count * WORLD_BYTES[1]);
    let matrices = if is_crowd { 0 } else { joints * size_of::<posec::Matrix>() };
    let most = MOST_BYTES / (bytes + matrices + world);
    if count > most {
        return Err(Error::Usage(format!(
            "--characters {count}: up to {most} of `{name}` fit in 4 GiB"
        )));
    }
    let (mut all, mut poses) = (run.cast(count)?, count);
    let [update, physics, evaluate] = if is_crowd {
        let mut crowd = graph.crowd(graph.model_pose())?;
        let mut members: Vec<Member> = all.iter().map(|_| crowd.spawn()).collect();
        members.iter_mut().zip(all).for_each(|(member, instance)| **member = instance);
        // A member's pieces are posed only by an evaluate of its own.
        let with_pieces = if run.character.pieces().count() > 1 { count } else { 0 };
        let mut own_pose = graph.model_pose();
        poses = 0;
        medians(args.seconds, || {
            let dt = run.cue(members.iter_mut().map(|member| &mut **member))?;
            let update = timed(|| crowd.update(dt, &mut members)).0;
            let (evaluate, ()) = timed(|| {
                crowd.evaluate();
                let dressed = members[..with_pieces].iter_mut();
                dressed.for_each(|member| member.evaluate(&mut own_pose));
            });
            poses = poses.max(crowd.poses().len());
            Ok([update, 0.0, evaluate])
        })?
    } else {
        let (batch, mut matrices) = (graph.batch(), vec![posec::Matrix::default(); count * joints]);
        let mut worlds = vec![ScenePhysics::default(); run.obstacles.map_or(0, |_| count)];
        medians(args.seconds, || {
            let dt = run.cue(all.iter_mut())?;
            let update = timed(|| all.iter_mut().for_each(|instance| instance.update(dt))).0;
            let dolls = worlds.iter_mut().zip(&mut all);
            let physics = timed(|| dolls.for_each(|(world, it)| run.simulate(world, it, dt))).0;
            let (evaluate, done) = timed(|| batch.evaluate(&mut all, &mut matrices, &()));
            done.map(|()| [update, physics, evaluate])
        })?
    };

    let mut run = Run::new(args, internal::profiled(engine()), true)?;
    let (mut pose, mut all) = (run.character.graph().model_pose(), run.cast(count.min(1000))?);
    let start = Instant::now();
    let mut shares = internal::profile(&mut all, &mut pose, |all| {
        run.cue(all.iter_mut()).ok().filter(|_| run.frame == 1 || start.elapsed() < args.seconds)
    });
    shares.extend(is_crowd.then(|| Share {
        name: "(shared poses)".into(),
        is_rig: false,
        line: None,
        samples: [0, 1],
    }));
    let each = |seconds: f64| 1e9 * seconds / count as f64;
    let mut report = Report::new(
        &name,
        [count, all_joints, bytes, poses],
        [update, evaluate].map(each),
        &shares,
    );
    report.physics_ns = run.obstacles.map(|_| each(physics));
    Ok(if args.json { super::write_json(out, &report) } else { report.write(out) }?)
}

fn timed<T>(act: impl FnOnce() -> T) -> (f64, T) {
    let (start, done) = (Instant::now(), act());
    (start.elapsed().as_secs_f64(), done)
}

/// Runs frames for some time, and gives the middle one of each phase's seconds.
fn medians(
    time: Duration,
    mut frame: impl FnMut() -> Result<[f64; 3], posec::Error>,
) -> Result<[f64; 3], Error> {
    const FRAMES: std::ops::Range<usize> = 3..100_000;
    let (start, mut times) = (Instant::now(), Vec::new());
    while times.len() < FRAMES.start || times.len() < FRAMES.end && start.elapsed() < time {
        times.push(frame()?);
    }
    Ok([0, 1, 2].map(|phase| {
        times.sort_by(|a, b| a[phase].total_cmp(&b[phase]));
        times[times.len() / 2][phase]
    }))
}
