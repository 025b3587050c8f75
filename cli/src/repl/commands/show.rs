//! The commands that show the live character.

use clap::ValueEnum;
use posec::Instance;
use posec::internal::{self, Attempt, Checked, ClipWeight, SearchReport, Tried};
use posec_lang::syntax::Kind;

use super::{first_word, source};
use crate::driver;
use crate::render::{self, Colors, Frame, View};
use crate::render_model::RenderModel;
use crate::repl::console::{Console, Outcome, refuse};
use crate::repl::entry::tokens;
use crate::repl::live::Live;
use crate::repl::probe::Query;
use crate::repl::session::Session;

pub const VIEWS: [&str; 4] = ["side", "front", "angle", "face"];

pub fn inputs(session: &mut Session, _: &str, console: &mut Console) -> Outcome {
    let graph = session.live()?.graph.clone();
    console.results(fields(session, internal::input_ports(&graph)), "it has no inputs")
}

pub fn outputs(session: &mut Session, _: &str, console: &mut Console) -> Outcome {
    let graph = session.live()?.graph.clone();
    console.results(fields(session, internal::output_ports(&graph)), "it has no outputs")
}

fn fields<'a>(session: &Session, fields: impl Iterator<Item = internal::Port<'a>>) -> Vec<String> {
    let Some(live) = &session.live else { return Vec::new() };
    let line = |field: internal::Port| {
        let ty = field.ty;
        format!("{}: {ty} = {}", field.name, session.show(live.instance(), field))
    };
    fields.map(line).collect()
}

/// What to say when there is nothing to show of an update.
fn nothing<'a>(live: &Live, otherwise: &'a str) -> &'a str {
    if live.frame == 0 { "nothing has run yet; `:step` runs a frame" } else { otherwise }
}

pub fn events(session: &mut Session, _: &str, console: &mut Console) -> Outcome {
    let live = session.live()?;
    console.results(live.events.clone(), nothing(live, "there were no events"))
}

pub fn faults(session: &mut Session, _: &str, console: &mut Console) -> Outcome {
    session.live()?;
    let faults = session.live.iter().flat_map(|live| driver::faults(live.character()));
    let describe = |fault: &posec::Fault| session.assembly.describe(fault);
    let others = session.live.iter().flat_map(|live| live.other_faults(describe));
    console.results(faults.map(|fault| describe(&fault)).chain(others), "there are no faults")
}

pub fn clips(session: &mut Session, _: &str, console: &mut Console) -> Outcome {
    let live = session.live()?;
    console.results(weights(live.last_run()), nothing(live, "no clip has weight"))
}

pub fn weights(instance: &Instance) -> Vec<String> {
    let all = instance.graph().joints().count();
    let line = |ClipWeight { name, weight, least, bones, time, .. }| {
        let [least, most] = [least, weight].map(percent);
        let share = if least == most { most } else { format!("{least} to {most}") };
        let part = if bones < all { format!(" on {bones} of {all} bones") } else { String::new() };
        format!("{name} {share}{part} at {time:.3}s")
    };
    internal::weights(instance).into_iter().map(line).collect()
}

fn percent(weight: f32) -> String {
    format!("{}%", (weight * 1000.0).round() / 10.0)
}

pub fn states(session: &mut Session, _: &str, console: &mut Console) -> Outcome {
    let Checked { program, .. } = &session.checked;
    let montages: Vec<_> = program.montages.iter().map(|montage| montage.name.clone()).collect();
    let sections = program.sections.clone();
    let live = session.live()?;
    let mut fades = internal::state_weights(live.last_run());
    let machines = live.last_run().states().map(|(machine, state)| {
        // Two machines can have one name.
        let own = fades.iter().position(|fade| fade.0 == machine).map(|at| fades.remove(at).1);
        let shares =
            own.iter().flatten().map(|(name, share)| format!("{name} {}", percent(*share)));
        match &shares.collect::<Vec<_>>()[..] {
            [] | [_] => format!("{machine} is {state}"),
            shares => format!("{machine} is {state} ({})", shares.join(", ")),
        }
    });
    let playing = montages.iter().filter_map(|montage| {
        let section = live.instance().section(live.graph.montage(montage).ok()?)?;
        let name = sections.iter().find(|name| live.graph.section(name).ok() == Some(section))?;
        Some(format!("{montage} plays {name}"))
    });
    console.results(machines.chain(playing), nothing(live, "no machine or montage is running"))
}

pub fn keeps(session: &mut Session, part: &str, console: &mut Console) -> Outcome {
    let none = nothing(session.live()?, "no such `keep` ran in the last frame");
    let lines = session.live.iter().flat_map(|live| {
        let keeps = internal::keeps(live.instance()).into_iter();
        keeps.filter(|keep| keep.path.contains(part)).map(|keep| {
            let value = keep.value.clone();
            format!("{} = {}", keep.path, session.written(value))
        })
    });
    console.results(lines, none)
}

pub fn why(session: &mut Session, _: &str, console: &mut Console) -> Outcome {
    let dt = session.dt();
    let live = session.live()?;
    let (attempts, searches) = internal::why_piece(live.character(), live.piece(), dt);
    let mut lines = Vec::new();
    for Attempt { machine, state, transitions } in attempts {
        let closed = if transitions.is_empty() { ", and has no way out" } else { "" };
        lines.push(format!("{machine} is {state}{closed}"));
        for (index, tried) in transitions.iter().enumerate() {
            let Tried { to, conduits, condition, holds, values } = tried;
            // A conduit is entered only if one of its exits, which follow it, is taken.
            let exits = transitions[index + 1..].iter().take_while(|it| it.conduits > *conduits);
            let verdict = match (holds, exits.last()) {
                (false, _) => "no",
                (true, Some(exit)) if !exit.holds => "holds, but no exit does",
                (true, _) => "fires",
            };
            let indent = "  ".repeat(1 + *conduits as usize);
            let when = if condition.is_empty() { "" } else { " when " };
            lines.push(format!("{indent}-> {to}{when}{condition}: {verdict}"));
            lines.extend(values.iter().map(|(text, value)| {
                let value = session.written(value.clone());
                format!("{indent}     {text} is {value}")
            }));
        }
    }
    lines.extend(searches.iter().flat_map(search_lines));
    console.results(lines, "no machine is running")
}

/// The costs of the best frame of a search, beside those of carrying on.
fn search_lines(
    SearchReport { database, frames, groups, best, playing, bias, jumps, .. }: &SearchReport,
) -> Vec<String> {
    let verdict = match (best, playing) {
        (None, _) => "found no frame with its tags".into(),
        (_, None) => "jumped, as there was nothing to carry on with".into(),
        _ if *jumps => format!("jumped, as the best saves more than the bias of {bias}"),
        _ => {
            format!("carried on, as the best is near in time or saves less than the bias of {bias}")
        }
    };
    let mut lines = vec![format!("{database} searched {frames} frames, and {verdict}")];
    let frames =
        [("best", best), ("playing", playing)].map(|(role, frame)| Some((role, frame.as_ref()?)));
    let frames = || frames.iter().flatten();
    lines.extend(frames().map(|(role, (clip, time, _))| format!("  {role}: {clip} at {time:.3}s")));
    if frames().next().is_some() {
        let row = |name: &str, cell: &dyn Fn(&str, &[f32]) -> String| {
            frames().fold(format!("  {name:14}"), |row, (role, frame)| {
                format!("{row}{:>9}", cell(role, &frame.2))
            })
        };
        lines.push(row("cost", &|role, _| role.into()));
        lines.extend(
            groups
                .iter()
                .enumerate()
                .map(|(at, name)| row(name, &|_, costs| format!("{:.3}", costs[at]))),
        );
        lines.push(row("in all", &|_, costs| format!("{:.3}", costs.iter().sum::<f32>())));
    }
    lines
}

/// Advice for a first word that is no view, and starts no expression.
fn unknown_view(session: &Session, word: &str) -> Option<String> {
    let fields = session.live.iter().flat_map(Live::fields).map(|field| field.name);
    let known: Vec<_> = source::names(session).chain(fields).chain(VIEWS).collect();
    if !tokens(word).map(|token| token.0).eq([Kind::Ident]) || known.contains(&word) {
        return None;
    }
    let mut advice = format!("there is no view or pose named `{word}`");
    advice += &format!("; the views are `{}`", VIEWS.join("`, `"));
    Some(advice + posec_package::did_you_mean(word, known).as_str())
}

pub fn draw(session: &mut Session, text: &str, console: &mut Console) -> Outcome {
    let (word, rest) = first_word(text);
    let (view, text) = View::from_str(word, false).map_or((View::Angle, text), |view| (view, rest));
    // Evaluating a copy leaves the rigs' state alone.
    let mut scene = None;
    let mut instance = match text {
        "" => {
            let live = session.live()?;
            if live.frame == 0 {
                console.note("this is the rest pose; `:step` runs a frame")?;
            }
            scene = (!live.driver.scene().save().is_bare()).then(|| live.driver.copy());
            live.character().clone()
        }
        _ => {
            let query = Query::expression(text, Some("Pose"))
                .and_then(|query| session.type_of(&query).map(|_| query))
                .or_else(|failure| unknown_view(session, word).map_or(Err(failure), refuse))?;
            session.pose(&query, console)?.instance
        }
    };
    let mut model = RenderModel::new(&instance, None).or_else(refuse)?.tinted();
    let (posed, frame) = match &mut scene {
        Some(driver) => (model.evaluate(driver), Frame::of(driver)),
        None => (model.evaluate_alone(&mut instance), Frame::default()),
    };
    let posed = posed.or_else(refuse)?;
    let colors = match std::env::var("COLORTERM").as_deref() {
        _ if !console.color => Colors::None,
        Ok("truecolor" | "24bit") => Colors::True,
        _ => Colors::Indexed,
    };
    // The entry and the next prompt stay in view.
    let (columns, rows) = console.size;
    let size = (columns.clamp(8, 400) - 1, rows.saturating_sub(2).clamp(8, 48));
    let (joints, look) = model.joints(&posed);
    let frame = Frame { joints, look, bare: model.bare(), ..frame };
    console.result(render::draw(&model.asset, frame, view, size, colors))
}
