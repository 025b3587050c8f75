//! An instance's gameplay: its events, root motion and states.

use posec_ir::layout::{list, logic, machine};
use posec_kernels::{Transform, with_standard_floats};

use crate::event::Payload;
use crate::logic::travel::stride;
use crate::logic::{seed, transform};
use crate::recipe::Recipe;
use crate::{Event, Instance, Piece};

impl Instance {
    /// The events of the last update: its own in order of time, and then those of each part and prop.
    pub fn events(&self) -> impl Iterator<Item = Event<'_>> {
        let pieces = self.attached().iter().flat_map(|it| it.instance.own_events(it.piece));
        self.own_events(Piece::BASE).chain(pieces)
    }

    fn own_events(&self, piece: Piece) -> impl Iterator<Item = Event<'_>> {
        let graph = &self.graph;
        let gone = self.ended_by_reload(1).iter().zip(graph.program.ended.into_iter().cycle());
        let gone = gone.map(move |(&handle, id)| Event {
            graph,
            piece,
            id,
            weight: 1.0,
            payload: Payload::Ended([handle, 1]),
        });
        let logged = self.events.iter().flat_map(move |log| log.iter(graph));
        gone.chain(logged.map(move |(entry, words)| Event {
            graph,
            piece,
            id: entry.event,
            weight: entry.weight,
            payload: Payload::Words(words),
        }))
    }

    /// How the last update moved the character, in the frame that it started from: a move, and a
    /// turn about Y.
    pub fn root_motion(&self) -> Transform {
        let parts = [0, 1, 2, 3].map(|part| Recipe(&self.words).float(logic::MOTION, part));
        with_standard_floats(|| transform(stride(parts)))
    }

    /// Each machine that ran in the last update and was not fading out, with its state. A nested
    /// machine's name is its path, `outer.inner`. This is for tools, and allocates.
    pub fn states(&self) -> impl Iterator<Item = (String, &str)> {
        let (recipe, mut path) = (Recipe(&self.words[..self.graph.logic_words]), Vec::new());
        recipe.list(logic::MACHINES, list::NEXT).filter_map(move |at| {
            let [diagram, state, depth] = [machine::DIAGRAM, machine::STATE, machine::DEPTH]
                .map(|field| recipe.word(at, field) as usize);
            let diagram = self.graph.program.machines.get(diagram)?;
            path.truncate(depth);
            path.push(diagram.name.as_str());
            Some((path.join("."), diagram.states.get(state)?.as_str()))
        })
    }

    /// Seeds the generator that `random()` and random choosers draw from, and those of its pieces. Each starts at zero.
    pub fn seed(&mut self, value: u64) {
        seed(&mut self.words, value);
        self.attached_mut().iter_mut().for_each(|it| it.instance.seed(value));
    }
}
