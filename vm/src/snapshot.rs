//! Copies of an instance's state, for rollback and prediction.

use std::fmt;

use crate::{Error, Instance, fault};

/// All of an instance's state at one moment, but for its faults. It fits any instance of the same
/// [`Graph`](crate::Graph).
#[derive(Clone)]
pub struct Snapshot {
    graph: u32,
    words: Vec<u32>,
}

impl fmt::Debug for Snapshot {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        write!(f, "Snapshot({} bytes)", size_of_val(&self.words[..]))
    }
}

impl Instance {
    fn state(&self) -> &[u32] {
        &self.words[..self.words.len() - fault::WORDS]
    }

    /// A new copy of its state. [`save`](Self::save) fills an old one, without allocating.
    pub fn snapshot(&self) -> Snapshot {
        Snapshot { graph: self.code.id, words: self.state().to_vec() }
    }

    /// Overwrites a snapshot with its state. This allocates only if that was of a smaller graph.
    pub fn save(&self, snapshot: &mut Snapshot) {
        snapshot.graph = self.code.id;
        self.state().clone_into(&mut snapshot.words);
    }

    /// Goes back to a snapshot, with its inputs, and that update's outputs and events.
    ///
    /// # Errors
    /// If it is of another graph, or of another load of this one. Then nothing changes.
    pub fn restore(&mut self, snapshot: &Snapshot) -> Result<(), Error> {
        if snapshot.graph != self.code.id {
            return Err(Error::lookup(format!(
                "this snapshot is not of this load of `{}`",
                self.code.name
            )));
        }
        self.words[..snapshot.words.len()].copy_from_slice(&snapshot.words);
        Ok(())
    }

    /// A digest of the logic's state, for finding a desync. Instances of one script, on one version of
    /// posec, agree if they have had the same inputs and steps, whether or not they are evaluated.
    pub fn checksum(&self) -> u64 {
        // CPUs differ in the sign of the NaN that they make, and a rig's recorded argument may be one.
        const NAN: u32 = 0x7fc0_0000;
        self.words[..self.code.logic_words].iter().fold(
            0xcbf2_9ce4_8422_2325,
            |digest: u64, &word| {
                let word = if word == NAN | 1 << 31 { NAN } else { word };
                (digest ^ u64::from(word)).wrapping_mul(0x9e37_79b9_7f4a_7c15).rotate_left(29)
            },
        )
    }
}
