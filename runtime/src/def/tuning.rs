//! The values of a program's tunes, which all its instances share.

use std::sync::Arc;
use std::sync::atomic::{AtomicU32, Ordering};

use posec_package::tables::Tune;

#[derive(Default)]
pub struct Tuning {
    pub declared: Vec<Tune>,
    /// Each one's value, as it lies in a logic block.
    words: Box<[AtomicU32]>,
}

impl Tuning {
    /// For the next load of its program. A tune keeps its value, unless the edit has changed its default or put that value out of range.
    pub fn next(self: &Arc<Self>, declared: &[Tune]) -> Arc<Self> {
        if self.declared == declared {
            return self.clone();
        }
        let word = |new: &Tune| {
            let is_same = |old: &Tune| {
                (&old.name, old.kind, old.default) == (&new.name, new.kind, new.default)
            };
            let kept = self.declared.iter().position(is_same).map(|index| self.get(index));
            new.word(kept.filter(|&value| new.allows(value)).unwrap_or(new.default)).into()
        };
        Arc::new(Self { declared: declared.into(), words: declared.iter().map(word).collect() })
    }

    pub fn get(&self, index: usize) -> f64 {
        self.declared[index].value(self.word(index))
    }

    pub fn set(&self, index: usize, value: f64) {
        self.words[index].store(self.declared[index].word(value), Ordering::Relaxed);
    }

    #[inline]
    pub fn word(&self, index: usize) -> u32 {
        self.words[index].load(Ordering::Relaxed)
    }
}
