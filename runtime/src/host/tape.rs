//! What externs answer to the logic in one update, as it is recorded or replayed.

use posec_package::tables::SchemaId;

use crate::def::{Extern, GraphDef};
use crate::state::apply::Writer;
use crate::state::capture::{Imager, Reader, Sink};
use crate::state::checksum::Digest;
use crate::state::{Image, Types};

/// It serves the one update that follows its being given to an instance.
#[derive(Clone, Default)]
pub struct Tape {
    has_started: bool,
    /// Whether no call is answered, nor put to the host.
    is_silent: bool,
    /// In a replay: for each of the graph's externs, the answers that are left, last first.
    answers: Vec<Vec<Answer>>,
    /// If it is recording: a node for each call, in order. A node is named as the extern is, its hint is a digest of the
    /// arguments, and it has no words if there was no answer.
    pub recorded: Option<Image>,
}

#[derive(Clone)]
struct Answer {
    arguments: u32,
    /// As the result lies in memory.
    words: Option<Vec<u32>>,
}

impl Tape {
    /// Has an instance's next update recorded, even if that is itself a replay.
    pub fn record(tape: &mut Option<Box<Self>>) {
        tape.take_if(|tape| tape.has_started);
        tape.get_or_insert_default().recorded = Some(Image::default());
    }

    /// One under which every extern falls back on its body.
    pub fn silent() -> Box<Self> {
        Box::new(Self { is_silent: true, ..Self::default() })
    }

    /// The recorded answers that fit a graph's externs. `None` if there are none to replay.
    pub fn replay(graph: &GraphDef, recorded: &Image, types: &Types) -> Option<Box<Self>> {
        let answers = |Extern { name, result, .. }: &Extern| {
            let own = recorded
                .top()
                .children()
                .filter(|(node, _)| types.is_key(graph, name, *result, node.key));
            let fitting = own.filter_map(|(node, found)| {
                let mut words = vec![0; graph.schemas[*result].words as usize];
                let fits = !Writer::new(graph, &mut words, types)
                    .value(name, *result, 0, found)
                    .contains(&0);
                (fits || node.words.is_none())
                    .then(|| Answer { arguments: node.hint, words: fits.then_some(words) })
            });
            let mut answers: Vec<_> = fitting.collect();
            answers.reverse();
            answers
        };
        let tape =
            || Self { answers: graph.externs.iter().map(answers).collect(), ..Self::default() };
        (!recorded.nodes.is_empty()).then(|| Box::new(tape()))
    }

    /// Called as an update starts. It drops a tape that an earlier one has used.
    #[cold]
    pub fn start(tape: &mut Option<Box<Self>>) {
        tape.take_if(|tape| std::mem::replace(&mut tape.has_started, true));
    }

    /// Tells whether a call was answered. `words` has its arguments, and then room for its result. `ask` puts it to the
    /// host, which a replay does only for a call that was not recorded, as after an edit.
    #[cold]
    pub fn call(
        &mut self,
        graph: &GraphDef,
        index: usize,
        words: &mut [u32],
        ask: impl FnOnce(&mut [u32]) -> bool,
    ) -> bool {
        let Extern { name, args, result, .. } = &graph.externs[index];
        if self.is_silent {
            return false;
        }
        // One that gives nothing is called for what it does.
        if graph.schemas[*result].words == 0 {
            return ask(words);
        }
        let (arguments, at) = (digest(graph, *args, words), graph.schemas[*args].words as usize);
        let replayed = self.answers.get_mut(index).and_then(|left| {
            Some(left.remove(left.iter().rposition(|it| it.arguments == arguments)?).words)
        });
        let is_answered = match replayed {
            Some(answer) => answer.map(|it| words[at..][..it.len()].copy_from_slice(&it)).is_some(),
            None => ask(words),
        };
        if let Some(image) = &mut self.recorded {
            let mut reader = Reader { graph, words, sink: Imager::default() };
            reader.sink.open(name, graph.schemas[*result].signature, arguments, is_answered);
            reader.value(*result, at);
            image.nodes.append(&mut reader.sink.image.nodes);
        }
        is_answered
    }
}

fn digest(graph: &GraphDef, schema: SchemaId, words: &[u32]) -> u32 {
    let mut reader = Reader { graph, words, sink: Digest(1) };
    reader.value(schema, 0);
    (reader.sink.0 ^ reader.sink.0 >> 32) as u32
}
