//! What externs answer to the logic in one update, as it is recorded or replayed.

use crate::code::Code;
use crate::externs::Extern;
use crate::schema::SchemaId;
use crate::state::apply::Writer;
use crate::state::capture::{Imager, Reader, Sink};
use crate::state::checksum::Digest;
use crate::state::{Image, Types};

/// It serves the one update that follows its being given to an instance.
#[derive(Clone)]
pub struct Tape {
    has_started: bool,
    pub mode: Mode,
}

#[derive(Clone)]
pub enum Mode {
    /// A node for each call, in order. It is named as the extern is, its hint is a digest of the arguments, and it has
    /// no words if the host gave no answer.
    Record(Image),
    /// For each of the graph's externs, the answers that are left, last first.
    Replay(Vec<Vec<Answer>>),
}

#[derive(Clone)]
pub struct Answer {
    arguments: u32,
    /// As the result lies in memory.
    words: Option<Vec<u32>>,
}

impl Tape {
    pub fn record() -> Box<Self> {
        Box::new(Self { has_started: false, mode: Mode::Record(Image::default()) })
    }

    /// The recorded answers that fit a graph's externs. `None` if there are none to replay.
    pub fn replay(code: &Code, recorded: &Image, types: &Types) -> Option<Box<Self>> {
        let answers = |Extern { name, result, .. }: &Extern| {
            let own = recorded
                .top()
                .children()
                .filter(|(node, _)| types.is_key(code, name, *result, node.key));
            let fitting = own.filter_map(|(node, found)| {
                let mut words = vec![0; code.schemas[*result].words as usize];
                let fits = !Writer::new(code, &mut words, types)
                    .value(name, *result, 0, found)
                    .contains(&0);
                (fits || node.words.is_none())
                    .then(|| Answer { arguments: node.hint, words: fits.then_some(words) })
            });
            let mut answers: Vec<_> = fitting.collect();
            answers.reverse();
            answers
        };
        let mode = || Mode::Replay(code.externs.iter().map(answers).collect());
        (!recorded.nodes.is_empty()).then(|| Box::new(Self { has_started: false, mode: mode() }))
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
        code: &Code,
        index: usize,
        words: &mut [u32],
        ask: impl FnOnce(&mut [u32]) -> bool,
    ) -> bool {
        let Extern { name, args, result, .. } = &code.externs[index];
        // One that gives nothing is called for what it does.
        if code.schemas[*result].words == 0 {
            return ask(words);
        }
        let (arguments, at) = (digest(code, *args, words), code.schemas[*args].words as usize);
        match &mut self.mode {
            Mode::Record(image) => {
                let is_answered = ask(words);
                let mut reader = Reader { code, words, sink: Imager::default() };
                reader.sink.open(name, code.schemas[*result].signature, arguments, is_answered);
                reader.value(*result, at);
                image.nodes.append(&mut reader.sink.image.nodes);
                is_answered
            }
            Mode::Replay(answers) => {
                let left = &mut answers[index];
                let Some(next) = left.iter().rposition(|it| it.arguments == arguments) else {
                    return ask(words);
                };
                let answer = left.remove(next).words;
                answer.map(|answer| words[at..][..answer.len()].copy_from_slice(&answer)).is_some()
            }
        }
    }
}

fn digest(code: &Code, schema: SchemaId, words: &[u32]) -> u32 {
    let mut reader = Reader { code, words, sink: Digest(1) };
    reader.value(schema, 0);
    (reader.sink.0 ^ reader.sink.0 >> 32) as u32
}
