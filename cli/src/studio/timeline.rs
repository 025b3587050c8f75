//! A clip or a montage as tracks. What is written as a plain number in the clip's own braces gets a handle, by which it can be moved.

use posec::{Graph, internal};
use posec_lang::hir::{Clip, ClipId, Program};
use posec_lang::syntax::{Kind, SyntaxNode, SyntaxToken, parse_lossless};
use posec_lang::{Sources, Span};
use serde_json::{Value, json};

use super::edits::{Edits, Handle};
use super::project::Project;

/// For a clip whose script counts no frames.
const USUAL_FPS: f64 = 30.0;

pub fn timeline(project: &Project, graph: &Graph, name: &str, edits: &mut Edits) -> Value {
    let Ok((program, sources)) = internal::checked(graph) else { return Value::Null };
    let sections: Vec<(&str, ClipId, Option<u32>)> =
        match program.montages.iter().find(|montage| montage.name == name) {
            Some(montage) => montage
                .sections
                .iter()
                .map(|it| (&*program.sections[it.name as usize - 1], it.clip, it.next))
                .collect(),
            None => {
                let all = (0..)
                    .map(ClipId)
                    .zip(&program.clips)
                    .filter(|it| it.1.name == name && internal::previewable(graph, it.0.0));
                all.last()
                    .map(|(id, clip)| (&*clip.name, id, clip.loops.then_some(0)))
                    .into_iter()
                    .collect()
            }
        };
    let (version, mut fps) = (edits.start(), None);
    let section = |&(name, id, next): &(&str, ClipId, Option<u32>)| {
        let clip = program.clip(id);
        let tree = parse_lossless(clip.span.file, &sources.file(clip.span.file).text).0;
        let declared = tree
            .root()
            .token_at_offset(clip.span.start.into())
            .right_biased()
            .and_then(|name| name.parent());
        let braces =
            declared.as_ref().and_then(|it| it.children().find(|it| it.kind() == Kind::Entries));
        let rate = braces.as_ref().or(declared.as_ref()).and_then(frame_rate);
        fps = fps.or(rate);
        let items =
            Items { project, program, sources, clip, braces, rate, edits, taken: Vec::new() }
                .all(internal::markers(graph, id.0));
        json!({"name": name, "clip": id.0, "duration": clip.duration, "next": next, "place": project.place(sources, clip.span), "items": items})
    };
    let sections: Value = sections.iter().map(section).collect();
    json!({"kind": "timeline", "name": name, "version": version, "fps": fps.unwrap_or(USUAL_FPS), "sections": sections, "history": edits.counts()})
}

/// That of the innermost braces that give one, or of the file.
fn frame_rate(node: &SyntaxNode) -> Option<f64> {
    let line = node
        .ancestors()
        .find_map(|scope| scope.children().find(|line| line.kind() == Kind::Fps))?;
    line.last_token()?.text().parse().ok()
}

struct Items<'a> {
    project: &'a Project,
    program: &'a Program,
    sources: &'a Sources,
    clip: &'a Clip,
    braces: Option<SyntaxNode>,
    rate: Option<f64>,
    edits: &'a mut Edits,
    /// The numbers that have handles already.
    taken: Vec<Span>,
}

impl Items<'_> {
    fn all(mut self, found_markers: Vec<f32>) -> Vec<Value> {
        let (program, clip, mut items) = (self.program, self.clip, Vec::new());
        for &posec_lang::hir::ClipEvent { time, kind: event, .. } in &clip.events {
            let name = &program.events[event.0 as usize].name;
            let (line, [handle]) = self.find(Kind::At, name, [time]);
            let label = line
                .as_ref()
                .and_then(|line| Some(line.to_string().split_once(':')?.1.trim().to_owned()));
            items.push(json!({"kind": "event", "name": name, "label": label, "time": time, "handles": [handle], "place": self.place(line)}));
        }
        for &posec_lang::hir::ClipWindow { start, end, kind, .. } in &clip.windows {
            let name = &program.windows[kind as usize].name;
            let (line, handles) = self.find(Kind::During, name, [start, end]);
            items.push(json!({"kind": "window", "name": name, "time": start, "end": end, "handles": handles, "place": self.place(line)}));
        }
        let found =
            found_markers.into_iter().filter(|_| clip.markers.is_empty() && !clip.feet.is_empty());
        for (time, name) in
            clip.markers.iter().map(|it| (it.0, &*it.1)).chain(found.map(|time| (time, "foot")))
        {
            let (line, [handle]) = self.find(Kind::Marker, name, [time]);
            items.push(json!({"kind": "marker", "name": "markers", "label": name, "time": time, "handles": [handle], "place": self.place(line)}));
        }
        for (curve, &(time, value)) in
            clip.curves.iter().flat_map(|(curve, keys)| keys.iter().map(move |key| (curve, key)))
        {
            let name = &program.curves[curve.0 as usize].name;
            let (line, handles) = self.find(Kind::Pair, name, [time, value]);
            items.push(json!({"kind": "curve", "name": name, "time": time, "value": value, "handles": handles, "place": self.place(line)}));
        }
        items
    }

    fn place(&self, line: Option<SyntaxNode>) -> Value {
        let start = line.map_or(self.clip.span.start, |line| line.text_range().start().into());
        self.project.place(self.sources, Span { start, end: start, ..self.clip.span })
    }

    /// The line of some kind that has a name and gives some values, and a handle for each of those that it writes out.
    fn find<const N: usize>(
        &mut self,
        kind: Kind,
        name: &str,
        values: [f32; N],
    ) -> (Option<SyntaxNode>, [Option<usize>; N]) {
        let has_name = |line: &SyntaxNode| {
            let named =
                line.ancestors().find(|it| it.kind() != Kind::Pair && it.kind() != Kind::Array);
            let named = named.filter(|it| kind != Kind::Pair || it.kind() == Kind::Curve);
            named
                .iter()
                .flat_map(|it| it.descendants_with_tokens())
                .any(|it| it.as_token().is_some_and(|it| it.text().eq_ignore_ascii_case(name)))
        };
        let lines = self
            .braces
            .iter()
            .flat_map(SyntaxNode::descendants)
            .filter(|line| line.kind() == kind && has_name(line));
        let found = lines.map(|line| (self.numbers::<N>(&line), line)).find(|(numbers, _)| {
            let fits = |(number, &value): (&Option<Handle>, &f32)| {
                number.as_ref().is_none_or(|it| {
                    (it.value - f64::from(value)).abs() < 1e-4 && !self.taken.contains(&it.span)
                })
            };
            numbers.iter().any(Option::is_some) && numbers.iter().zip(&values).all(fits)
        });
        let Some((numbers, line)) = found else { return (None, [None; N]) };
        self.taken.extend(numbers.iter().flatten().map(|number| number.span));
        (Some(line), numbers.map(|number| self.edits.offer(self.project, self.sources, number?)))
    }

    /// The plain numbers of a line, before and after its `..` or its `:`.
    fn numbers<const N: usize>(&self, line: &SyntaxNode) -> [Option<Handle>; N] {
        let (holder, divider) = match line.kind() {
            Kind::During => (line.children().find(|it| it.kind() == Kind::Range), Kind::DotDot),
            _ => (Some(line.clone()), Kind::Colon),
        };
        let tokens = holder
            .iter()
            .flat_map(|it| it.descendants_with_tokens())
            .filter_map(|it| it.into_token());
        let tokens = tokens
            .filter(|it| !it.kind().is_trivia() && it.kind() != Kind::Keyword)
            .skip(usize::from(line.kind() == Kind::Marker));
        let tokens: Vec<SyntaxToken> = tokens.collect();
        let mut sides = tokens.split(|token| token.kind() == divider);
        [(); N].map(|()| {
            let (first, sign, number) = match sides.next()? {
                [number] => (number, 1.0, number),
                [minus, number] if minus.kind() == Kind::Minus => (minus, -1.0, number),
                _ => return None,
            };
            let span = Span {
                start: first.text_range().start().into(),
                end: number.text_range().end().into(),
                ..self.clip.span
            };
            Handle::new(span, number.text(), sign, self.rate)
        })
    }
}
