//! Imports a wildcard's files on several threads, ahead of their turn.
//!
//! Each thread has a share of the limit, and only successes are kept. A file that fails here is
//! imported again in its turn, so results and errors do not depend on the threads.

use std::path::Path;
use std::sync::atomic::{AtomicUsize, Ordering::Relaxed};
use std::{panic, thread};

use super::{Budget, Cause};
use crate::asset::Asset;

/// More would leave each too small a share of the limit.
const MAX_THREADS: usize = 8;

/// An asset, with its thread's budget before and after it was imported.
pub(super) struct Early {
    asset: Asset,
    before: Budget,
    after: Budget,
}

impl Early {
    /// The asset, unless `budget` might not have allowed it.
    pub fn accept(self, budget: &mut Budget) -> Option<Asset> {
        budget.repeat(&self.before, &self.after).then_some(self.asset)
    }
}

/// For each path, its asset if a thread got that far.
pub(super) fn import(
    paths: &[&Path],
    limit: u64,
    read: &(impl Fn(&Path, &mut Budget) -> Result<Asset, Cause> + Sync),
) -> Vec<Option<Early>> {
    let mut results: Vec<_> = paths.iter().map(|_| None).collect();
    let threads = match paths.len().min(MAX_THREADS) {
        0 | 1 => 1,
        most => thread::available_parallelism().map_or(1, |cores| most.min(cores.get())),
    };
    if threads == 1 {
        return results;
    }
    let next = AtomicUsize::new(0);
    let work = || {
        let mut budget = Budget::new(limit / threads as u64);
        let mut done = Vec::new();
        loop {
            let index = next.fetch_add(1, Relaxed);
            let Some(path) = paths.get(index) else { return done };
            let before = budget.clone();
            match read(path, &mut budget) {
                Ok(asset) => done.push((index, Early { asset, before, after: budget.clone() })),
                Err(_) => next.store(paths.len(), Relaxed),
            }
        }
    };
    thread::scope(|scope| {
        let spawn = |_| thread::Builder::new().spawn_scoped(scope, work).ok();
        let helpers: Vec<_> = (1..threads).filter_map(spawn).collect();
        let mut done = work();
        for helper in helpers {
            done.extend(helper.join().unwrap_or_else(|payload| panic::resume_unwind(payload)));
        }
        for (index, early) in done {
            results[index] = Some(early);
        }
    });
    results
}
