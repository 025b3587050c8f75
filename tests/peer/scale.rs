//! How a batch of W2 scales, with threads and with numbers; shared poses; and W1 with many clips. ozz has no part in these.

use std::fmt::Write;
use std::process::Command;
use std::time::{Duration, Instant};

use crate::ours::{self, Sink, Way};
use crate::protocol::{Crowd, Result, STEP, Workload, receive, send};
use crate::scene::Subject;
use crate::server::Server;

/// The argument with which this program measures one batch each time it is asked, and prints its nanoseconds.
pub const ALONE: &str = "--alone";
const MANY: usize = 10_000;
const CLIPS: usize = 300;
const SPELL: Duration = Duration::from_secs(3);

/// Threads and processes take turns, as the machine's speed varies more than they differ.
const TURNS: usize = 41;
const TURN: Duration = Duration::from_millis(150);

fn crowd(subject: &Subject, count: usize, way: Way) -> Result<Box<dyn Crowd>> {
    let mut scene = subject.scene()?;
    scene.characters = scene.characters.iter().copied().cycle().take(count).collect();
    ours::crowd(subject, &scene, Workload::W2, way)
}

/// Nanoseconds for a character in the median frame of a spell.
fn median(count: usize, spell: Duration, mut step: impl FnMut()) -> f64 {
    let (start, mut times) = (Instant::now(), Vec::new());
    while start.elapsed() < spell {
        let frame = Instant::now();
        step();
        times.push(frame.elapsed());
    }
    times.sort();
    times[times.len() / 2].as_secs_f64() * 1e9 / count as f64
}

fn time(subject: &Subject, count: usize) -> Result<f64> {
    let mut crowd = crowd(subject, count, Way::Batch)?;
    Ok(median(count, SPELL, || crowd.step()))
}

pub fn alone(subject: &Subject) -> Result<()> {
    let mut crowd = crowd(subject, MANY, Way::Batch)?;
    while let Some(()) = receive(&mut std::io::stdin().lock())? {
        send(&mut std::io::stdout(), &median(MANY, TURN, || crowd.step()))?;
    }
    Ok(())
}

/// Nanoseconds for a character on two threads and in two processes, in the turn whose ratio is the middle one.
fn threads_and_processes(subject: &Subject) -> Result<[f64; 2]> {
    let start = || Server::start(Command::new(std::env::current_exe()?).arg(ALONE));
    let (mut both, mut turns) = ([start()?, start()?], Vec::new());
    let mut crowd = crowd(subject, 2 * MANY, Way::Threads)?;
    for _ in 0..TURNS {
        both.iter_mut().try_for_each(|it| it.tell(&()))?;
        let rate = 1.0 / both[0].answer::<f64>()? + 1.0 / both[1].answer::<f64>()?;
        turns.push([median(2 * MANY, TURN, || crowd.step()), 1.0 / rate]);
    }
    both.into_iter().try_for_each(Server::stop)?;
    turns.sort_by(|a, b| (a[0] / a[1]).total_cmp(&(b[0] / b[1])));
    Ok(turns[TURNS / 2])
}

pub fn report(subject: &Subject) -> Result<()> {
    let bytes = ours::graph(subject, ours::scripts(subject, Workload::W2)[0])?.instance_bytes();
    let [few, many] = [time(subject, MANY)?, time(subject, 10 * MANY)?];
    println!(
        "W2, of {bytes} bytes each, in the median frame: {few:.0} at 10,000, and {many:.0} at 100,000"
    );

    let pool = rayon::ThreadPoolBuilder::new().num_threads(2).build()?;
    let [threads, processes] =
        pool.install(|| threads_and_processes(subject).map_err(|error| error.to_string()))?;
    println!("W2 at 20,000: {threads:.0} on two threads, and {processes:.0} in two processes");

    sharing(subject)?;

    let mut script = String::from("use \"character.pose\"\n");
    for index in 0..CLIPS {
        let source = ["first", "second", "third"][index % 3];
        writeln!(script, "clip c{index} = {source}[{}ms..]", index / 3 + 1)?;
    }
    let all: Vec<_> = (0..CLIPS).map(|index| format!("c{index}")).collect();
    writeln!(
        script,
        "graph g(which = 0, start = 0s) on body {{ play([{}][which], start: start) }}",
        all.join(", ")
    )?;
    let graph = ours::graph(subject, ("many.pose", &script))?;
    let (which, start) = (graph.input("which")?, graph.input("start")?);
    let (mut instances, mut rng) = (vec![graph.spawn(); 1000], fastrand::Rng::with_seed(1));
    for instance in &mut instances {
        instance.set(which, rng.i32(0..CLIPS as i32));
        instance.set(start, rng.f32() * 3.0);
    }
    let mut sink = Sink::new(&graph, instances.len(), Way::Batch);
    println!(
        "W1 with {CLIPS} clips: {:.0}",
        median(1000, SPELL, || sink.step(&mut instances, |_, _| {}))
    );
    Ok(())
}

/// A `crowd`, one in a hundred of whose members picks another state in each frame.
fn sharing(subject: &Subject) -> Result<()> {
    let script = "use \"character.pose\"
        crowd horde on body {
            state A = first offsets 8
            state B = [second, third] offsets 4
            blends 16 over 0.2s
        }";
    let graph = ours::graph(subject, ("horde.pose", script))?;
    let (input, states) =
        (graph.input("state")?, [graph.variant("horde", "A")?, graph.variant("horde", "B")?]);
    for count in [200, 20_000] {
        let (mut crowd, mut rng) = (graph.crowd(graph.model_pose())?, fastrand::Rng::with_seed(1));
        let (mut members, mut poses): (Vec<_>, _) =
            ((0..count).map(|_| crowd.spawn()).collect(), 0);
        let each = median(count, SPELL, || {
            (0..count / 100)
                .for_each(|_| members[rng.usize(..count)].set(input, states[rng.usize(..2)]));
            crowd.update(STEP, &mut members);
            crowd.evaluate();
            poses = poses.max(crowd.poses().len());
        });
        println!("A crowd of {count} that shares up to {poses} poses: {each:.0}");
    }
    Ok(())
}
