//! The commands that change the live character.

use posec::internal::{self, Port, RhaiConsole};
use posec::{Graph, Instance};
use posec_lang::syntax;

use super::first_word;
use crate::driver::{Driver, faults};
use crate::pieces;
use crate::repl::console::{Console, Outcome, refuse};
use crate::repl::cue::Control;
use crate::repl::entry::{Entry, classify, tokens};
use crate::repl::live::Live;
use crate::repl::probe::Query;
use crate::repl::session::Session;

/// Of one step, so that a slip in a pipe does not run for hours.
const MOST_FRAMES: usize = 100_000;
/// Of what happened during a step.
const MOST_LINES: usize = 20;

pub fn spawn(session: &mut Session, character: Instance, console: &mut Console) -> Outcome {
    console.note(format_args!("spawned {}", character.name()))?;
    // Rhai's `hero` goes on to stand for the new character.
    let mut driver = match &session.rhai {
        Some(rhai) => Driver::in_scene(&session.program, character, &rhai.scene),
        None => Driver::new(&session.program, character),
    };
    driver.stand_on(None, &session.compiler.traced);
    session.live = Some(Live::new(driver));
    Ok(())
}

pub fn respawn(session: &mut Session, name: &str, console: &mut Console) -> Outcome {
    let name = if name.is_empty() { session.live()?.character().name() } else { name }.to_owned();
    let character = crate::script::spawn(&session.program, &name)?;
    spawn(session, character, console)
}

pub fn attach(session: &mut Session, text: &str, console: &mut Console) -> Outcome {
    let (program, live) = (session.program.clone(), session.live()?);
    let piece = live.change(|it| pieces::attach(&program, it, text).or_else(refuse))?;
    console.note(format_args!("attached {}", pieces::name(live.character(), piece).unwrap_or(text)))
}

pub fn detach(session: &mut Session, name: &str, console: &mut Console) -> Outcome {
    session.live()?.change(|character| pieces::detach(character, name).or_else(refuse))?;
    console.note(format_args!("detached {name}"))
}

/// Selects a piece, or lists them.
pub fn piece(session: &mut Session, name: &str, console: &mut Console) -> Outcome {
    let live = session.live()?;
    if !name.is_empty() {
        live.select(name)?;
        return console.note(format_args!("commands and expressions are now about {name}"));
    }
    let whole = live.character();
    whole.pieces().try_for_each(|(piece, name)| {
        let mark = if piece == live.piece() { " (selected)" } else { "" };
        console.result(format_args!("{name}: {}{mark}", pieces::role(whole, piece)))
    })
}

/// A whole input.
pub fn input<'a>(graph: &'a Graph, name: &str) -> Outcome<Port<'a>> {
    graph.input_type(name)?;
    let found = internal::input_ports(graph).find(|input| input.name == name);
    found.map_or_else(|| refuse(format!("`{name}` is only part of an input")), Ok)
}

pub fn set(session: &mut Session, text: &str, console: &mut Console) -> Outcome {
    let (path, value) = first_word(text);
    let entry = match classify(text) {
        Entry::Assignment(_) => text.into(),
        _ => format!("{path} = {value}"),
    };
    session.live()?;
    match classify(&entry) {
        Entry::Assignment(name) => session.assign(name, &entry, console),
        _ => refuse("write it as `:set INPUT VALUE`"),
    }
}

pub fn fire(session: &mut Session, text: &str, console: &mut Console) -> Outcome {
    let Some((syntax::Kind::Ident, at)) = tokens(text).next() else {
        return refuse("write it as `:fire TRIGGER [PAYLOAD]`");
    };
    let (name, payload) = (&text[at.clone()], text[at.end..].trim());
    let graph = session.live()?.graph.clone();
    let trigger = input(&graph, name)?;
    if trigger.ty.kind() != posec::TypeKind::Trigger {
        return refuse(format!("`{name}` is not a trigger; write `{name} = VALUE`"));
    }
    let probe = match (trigger.ty.payload(), tokens(payload).next().is_some()) {
        (Some(ty), false) => return refuse(format!("`{name}` needs a payload of type `{ty}`")),
        (None, true) => return refuse(format!("`{name}` takes no payload")),
        (None, false) => None,
        (Some(ty), true) => {
            let query = Query::expression(payload, Some(ty.name()))?;
            session.type_of(&query)?;
            Some(session.output(&query, console)?)
        }
    };
    session.live()?.set(name, |instance| {
        probe.iter().try_for_each(|it| it.store(instance, trigger))?;
        trigger.fire(instance);
        Ok(())
    })
}

pub fn start(session: &mut Session, text: &str, _: &mut Console) -> Outcome {
    let ((name, rate), live) = (first_word(text), session.live()?);
    live.graph.montage(name)?;
    let rate = if rate.is_empty() { Some(1.0) } else { rate.parse().ok() };
    let Some(rate) = rate.filter(|rate| (0.0..=f32::MAX).contains(rate)) else {
        return refuse("a montage's rate is a number, zero or more");
    };
    live.control(name, Control::Start(rate))
}

pub fn stop(session: &mut Session, name: &str, _: &mut Console) -> Outcome {
    session.live()?.control(name, Control::Stop)
}

pub fn jump(session: &mut Session, text: &str, _: &mut Console) -> Outcome {
    steer(session, text, Control::Jump)
}

pub fn next(session: &mut Session, text: &str, _: &mut Console) -> Outcome {
    steer(session, text, Control::Next)
}

fn steer(session: &mut Session, text: &str, control: fn(String) -> Control) -> Outcome {
    let ((name, to), live) = (first_word(text), session.live()?);
    let (montage, _) = (live.graph.montage(name)?, live.graph.section(to)?);
    if !live.instance().playing(montage) {
        return refuse(format!("`{name}` is not playing; `:start {name}` starts it"));
    }
    live.control(name, control(to.into()))
}

pub fn step(session: &mut Session, amount: &str, console: &mut Console) -> Outcome {
    let (frames, dt) = (frames(amount, session.fps)?, session.dt());
    let (mut rhai, mut happened) = (session.rhai.take(), Vec::new());
    let live = session.live()?;
    let place = |it: &posec::Fault| (it.piece(), it.line(), it.column(), it.message());
    let known_faults: Vec<_> = faults(live.character()).map(|it| place(&it)).collect();
    let mut states = live.states();
    live.events.clear();
    let outcome = (0..frames).take_while(|_| !console.interrupt.is_raised()).try_for_each(|_| {
        let known_events = live.events.len();
        let outcome = live.update(dt, rhai.as_mut());
        let before = std::mem::replace(&mut states, live.states());
        let changes = states.iter().filter(|state| !before.contains(state));
        happened.extend(changes.map(|state| format!("frame {}: {state}", live.frame)));
        happened.extend_from_slice(&live.events[known_events..]);
        outcome
    });
    let left_out = std::mem::take(&mut live.left_out);
    session.rhai = rhai;
    happened.iter().take(MOST_LINES).try_for_each(|line| console.note(line))?;
    if happened.len() > MOST_LINES {
        console.note(format_args!("and {} more", happened.len() - MOST_LINES))?;
    }
    let all = session.live.iter().flat_map(|live| faults(live.character()));
    for fault in all.filter(|fault| !known_faults.contains(&place(fault))) {
        console.warn(format_args!("fault: {}", session.assembly.describe(&fault)))?;
    }
    for name in left_out {
        console.warn(format_args!(
            "warning: what `{name}` was given no longer fits, and was left out"
        ))?;
    }
    if console.interrupt.is_raised() {
        console.note("stopped by Ctrl-C")?;
    }
    tell_time(session, console).and(outcome)
}

pub fn rewind(session: &mut Session, amount: &str, console: &mut Console) -> Outcome {
    let frames = frames(amount, session.fps)?;
    session.live()?.rewind(frames)?;
    tell_time(session, console)?;
    if session.live()?.has_cues_ahead() {
        console.note("`:step` gives the later inputs again, until you give a new one")?;
    }
    Ok(())
}

fn tell_time(session: &mut Session, console: &mut Console) -> Outcome {
    let frame = session.live()?.frame;
    console.note(format_args!("at frame {frame}, {:.3}s", frame as f64 / session.fps))
}

/// A count of frames, or a time rounded to the nearest.
fn frames(amount: &str, fps: f64) -> Outcome<usize> {
    let timed = |unit, seconds: f64| {
        let time = amount.strip_suffix(unit)?.parse::<f64>().ok().filter(|time| *time > 0.0)?;
        Some(((time * seconds * fps).round() as usize).max(1))
    };
    let counted = if amount.is_empty() {
        Some(1)
    } else {
        amount.strip_suffix('f').unwrap_or(amount).parse().ok()
    };
    match counted.or_else(|| timed("ms", 1e-3)).or_else(|| timed("s", 1.0)) {
        Some(frames @ 1..=MOST_FRAMES) => Ok(frames),
        Some(0) | None => {
            refuse("give a count of frames or a time, such as 30, 30f, 0.5s or 200ms")
        }
        Some(_) => refuse("that is past the limit of 100,000 frames at once"),
    }
}

pub fn rhai(session: &mut Session, code: &str, console: &mut Console) -> Outcome {
    session.live()?;
    let Session { live: Some(live), rhai, .. } = session else { return Ok(()) };
    let rhai = rhai.get_or_insert_with(|| RhaiConsole::new(live.driver.scene()));
    live.run(rhai, code)?.map_or(Ok(()), |value| console.result(value))
}

pub fn tune(session: &mut Session, text: &str, console: &mut Console) -> Outcome {
    let (name, value) = text.split_once('=').unwrap_or_else(|| first_word(text));
    let graph = &session.live()?.graph;
    let tunes =
        if name.is_empty() { graph.tunes().collect() } else { vec![graph.tune(name.trim())?] };
    if tunes.is_empty() {
        return refuse("there are no tunes; declare one as `tune blend_time = 0.2s in 0s..1s`");
    }
    for tune in tunes {
        if !value.trim().is_empty() {
            crate::values::set_tune(&tune, value.trim())?;
        }
        let range =
            tune.range().map_or(String::new(), |[least, most]| format!(" in {least}..{most}"));
        console.result(format_args!("{} = {}{range}", tune.name(), tune.value()))?;
    }
    Ok(())
}
