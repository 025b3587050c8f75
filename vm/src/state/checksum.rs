//! A digest of the logic's state.

use super::capture::{Reader, Sink};
use crate::Instance;

pub struct Digest(pub u64);

impl Sink for Digest {
    const LOGIC_ONLY: bool = true;

    fn open(&mut self, _: &str, _: u64, _: u32, is_live: bool) {
        self.word(is_live.into());
    }

    fn word(&mut self, word: u32) {
        self.0 = (self.0 ^ u64::from(word)).wrapping_mul(0x9e37_79b9_7f4a_7c15).rotate_left(29);
    }

    fn close(&mut self) {}
}

impl Instance {
    /// A digest of the logic's state, for finding a desync. Instances of one script, on one version of
    /// posec, agree if they have had the same inputs and steps, whether or not they are evaluated.
    pub fn checksum(&self) -> u64 {
        let mut reader = Reader { code: &self.code, words: &self.words, sink: Digest(1) };
        posec_kernels::with_standard_floats(|| {
            reader.hosts_part(&|_| true, &[]);
            reader.own_part();
        });
        reader.sink.0
    }
}
