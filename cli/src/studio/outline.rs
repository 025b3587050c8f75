//! What the panels show of a program, and of an instance at one moment.

use std::collections::BTreeSet;

use posec::internal::{self, Attempt, Tried};
use posec::{Graph, Instance, Piece};
use posec_lang::hir::{ClipId, Diagram, Role};
use serde_json::{Map, Value, json};

use super::inputs;
use super::project::Project;
use super::run::{Options, Run, STEP};
use crate::driver::faults;
use crate::pieces;
use crate::values::to_json;

const MOST_KEEPS: usize = 2000;
const MOST_EVENTS: usize = 20;

/// Each piece's name, and what it is to the character.
pub fn pieces(character: &Instance) -> Value {
    let piece = |(piece, name)| json!({"name": name, "role": pieces::role(character, piece)});
    character.pieces().map(piece).collect()
}

/// The graphs that can be attached, and the sockets and then the bones that can hold a prop.
fn attachable(run: &Run) -> (Value, Vec<String>) {
    let others =
        run.driver.program.graphs().iter().filter(|it| **it != run.graph && !it.is_crowd());
    let offer = |it: &Graph| json!({"name": it.name(), "isPart": it.pose_inputs().len() > 0});
    let graphs: Vec<_> = pieces::all(&run.driver.character).map(|it| it.2.graph()).collect();
    let bones = graphs.iter().flat_map(Graph::joints).map(|joint| joint.0);
    let mut seen = BTreeSet::new();
    let sockets = graphs.iter().flat_map(Graph::sockets).chain(bones).filter(|it| seen.insert(*it));
    (others.map(offer).collect(), sockets.map(String::from).collect())
}

pub fn program(project: &Project, run: &Run, options: &Options) -> Value {
    let (graph, program, character) = (&run.graph, &run.driver.program, &run.driver.character);
    let Ok((checked, sources)) = internal::checked(graph) else { return Value::Null };
    let diagram = |Diagram { name, states, arrows, spans, .. }: &Diagram, names: Vec<&str>| {
        let node = |(index, (name, &span)): (usize, (&str, _))| json!({"name": name, "conduit": index >= states.len(), "place": project.place(sources, span)});
        let arrow = |((from, to, when), &span): (&(Vec<u32>, u32, String), _)| json!({"from": from, "to": to, "when": when, "place": project.place(sources, span)});
        json!({
            "name": name,
            "place": project.place(sources, spans.0),
            "nodes": names.into_iter().zip(&spans.1).enumerate().map(node).collect::<Value>(),
            "arrows": arrows.iter().zip(&spans.2).map(arrow).collect::<Value>(),
        })
    };
    let skins: Vec<_> = pieces::all(character).map(|it| it.2.graph().skin()).collect();
    let (piece, selected) =
        (pieces::or_base(character, options.piece.as_deref()), run.selected(character).graph());
    let (attachable, sockets) = attachable(run);
    let montages = checked.montages.iter().filter(|it| {
        it.role == Role::Declared && internal::previewable(&selected, it.sections[0].clip.0)
    });
    let sections: BTreeSet<ClipId> =
        checked.montages.iter().flat_map(|it| &it.sections).map(|it| it.clip).collect();
    let clips = (0..)
        .map(ClipId)
        .zip(&checked.clips)
        .filter(|it| internal::previewable(graph, it.0.0) && !sections.contains(&it.0));
    let mut clips: Vec<_> = clips
        .map(|(_, clip)| {
            let is_bare =
                clip.events.is_empty() && clip.windows.is_empty() && clip.curves.is_empty();
            let is_take = !sources.file(clip.span.file).text[clip.span.start as usize..]
                .starts_with(&clip.name);
            ((is_bare, is_take), &clip.name)
        })
        .collect();
    clips.sort_by_key(|clip| clip.0);
    json!({
        "kind": "program",
        "file": project.name(&project.script.to_string_lossy()),
        "files": sources.files().iter().filter(|file| !file.library).map(|file| project.name(&file.name)).collect::<Value>(),
        "graphs": program.assemblies().chain(program.graphs().iter().map(|it| it.name())).collect::<Value>(),
        "options": options,
        "pieces": pieces(character),
        "attachable": attachable,
        "sockets": sockets,
        "isCrowd": graph.is_crowd(),
        "levels": skins.iter().map(|skin| skin.levels().count()).max(),
        "profiles": skins.iter().flat_map(posec::Skin::profiles).collect::<BTreeSet<_>>(),
        "controls": inputs::controls(&selected, |path| !character.is_shared(piece, path)),
        "steered": run.steering.paths().collect::<Value>(),
        "montages": montages.map(|it| &*it.name).collect::<Value>(),
        "clips": clips.into_iter().map(|clip| &**clip.1).collect::<Value>(),
        "diagrams": checked.diagrams.iter().map(|it| diagram(it, it.nodes().collect())).collect::<Value>(),
    })
}

/// The transitions that a piece will try in the next update.
pub fn tried(character: &Instance, piece: Piece) -> Value {
    let way = |Tried { to, conduits, condition, holds, values }: Tried| {
        let read = |(text, value): (String, posec::Value)| json!([text, format!("{value:.2}")]);
        json!({"to": to, "depth": conduits, "when": condition, "holds": holds, "values": values.into_iter().map(read).collect::<Value>()})
    };
    let attempt = |Attempt { machine, state, transitions }| json!({"machine": machine, "from": state, "ways": transitions.into_iter().map(way).collect::<Value>()});
    internal::why_piece(character, piece, STEP).0.into_iter().map(attempt).collect()
}

pub fn state(project: &Project, instance: &Instance) -> Value {
    let graph = instance.graph();
    let Ok((checked, sources)) = internal::checked(&graph) else { return Default::default() };
    let current: Vec<_> = instance.states().collect();
    let machine = |(path, weights): (String, Vec<(&str, f32)>)| {
        let state = current.iter().find(|it| it.0 == path).map(|it| it.1);
        json!({"path": path, "state": state, "weights": weights})
    };
    let clip = |it: internal::ClipWeight| {
        let clip = &checked.clips[it.index as usize];
        let place = project.place(sources, clip.span);
        json!({"name": it.name, "weight": it.weight, "bones": it.bones, "time": it.time, "duration": clip.duration, "place": place})
    };
    let keep = |it: internal::Keep| json!([it.path, format!("{:.3}", it.value)]);
    let input = |(path, _): (String, _)| (path.clone(), to_json(&inputs::value(instance, &path)));
    let playing = checked
        .montages
        .iter()
        .filter(|it| graph.montage(&it.name).is_ok_and(|it| instance.playing(it)));
    json!({
        "inputs": inputs::leaves(&graph).into_iter().map(input).collect::<Map<_, _>>(),
        "outputs": instance.output_values().map(|(name, value)| json!([name, format!("{value:.3}")])).collect::<Value>(),
        "machines": internal::state_weights(instance).into_iter().map(machine).collect::<Value>(),
        "clips": internal::weights(instance).into_iter().map(clip).collect::<Value>(),
        "keeps": internal::keeps(instance).into_iter().take(MOST_KEEPS).map(keep).collect::<Value>(),
        "playing": playing.map(|it| &*it.name).collect::<Value>(),
        "bones": graph.joints().len(),
    })
}

/// A character's changes of state in an update, its events and its faults. `whose` goes before each, and each of the machines `before`.
pub fn news(
    project: &Project,
    instance: &Instance,
    whose: &str,
    before: &[(String, String)],
) -> Vec<Value> {
    let graph = instance.graph();
    let Ok((checked, sources)) = internal::checked(&graph) else { return Default::default() };
    let entered = pieces::states(instance).filter(|now| !before.iter().any(|it| (it.0.strip_prefix(whose), &*it.1) == (Some(&*now.0), now.1))).map(|(machine, state)| {
        let diagrams = checked.diagrams.iter().filter(|it| machine.rsplit('.').next() == Some(&it.name));
        let span = diagrams.flat_map(|it| it.nodes().zip(&it.spans.1)).find(|node| node.0 == state);
        json!({"kind": "state", "text": format!("{whose}{machine} → {state}"), "place": span.map(|it| project.place(sources, *it.1))})
    });
    let events = instance.events().take(MOST_EVENTS).map(|event| {
        let place = checked
            .events
            .iter()
            .find(|it| it.name == event.name())
            .map(|it| project.place(sources, it.span));
        let text =
            format!("{whose}{}{:.2}", pieces::prefix(instance, event.piece()), event.value());
        json!({"kind": "event", "text": text, "weight": event.weight(), "place": place})
    });
    let faults = faults(instance).map(|it| json!({"kind": "fault", "text": format!("{whose}{}", it.message()), "place": project.line(it.file(), it.line())}));
    entered.chain(events).chain(faults).collect()
}
