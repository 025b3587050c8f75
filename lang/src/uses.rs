//! Which files `use` which.

use std::collections::BTreeMap;
use std::sync::OnceLock;

use rustc_hash::FxHashSet;

use crate::FileId;

/// For each file that is used, the files that use it.
#[derive(Clone, Debug, Default)]
pub struct Uses(BTreeMap<FileId, Users>);

#[derive(Clone, Debug, Default)]
struct Users {
    direct: Vec<FileId>,
    /// With those that use it by way of others. Few files are ever asked about, so it is worked out then.
    all: OnceLock<FxHashSet<FileId>>,
}

impl Uses {
    /// Every use must be added before [`reaches`](Self::reaches) is asked.
    pub fn add(&mut self, user: FileId, used: FileId) {
        self.0.entry(used).or_default().direct.push(user);
    }

    /// Each file that uses another, and that other.
    pub fn iter(&self) -> impl Iterator<Item = (FileId, FileId)> {
        self.0.iter().flat_map(|(&used, users)| users.direct.iter().map(move |&user| (user, used)))
    }

    /// Whether a file is another, or uses it, directly or not.
    pub fn reaches(&self, from: FileId, to: FileId) -> bool {
        let is_user = |users: &Users| users.all.get_or_init(|| self.all_users(to)).contains(&from);
        from == to || self.0.get(&to).is_some_and(is_user)
    }

    fn all_users(&self, file: FileId) -> FxHashSet<FileId> {
        let (mut found, mut pending) = (FxHashSet::default(), vec![file]);
        while let Some(used) = pending.pop() {
            let users = self.0.get(&used).into_iter().flat_map(|users| &users.direct);
            pending.extend(users.filter(|&&user| found.insert(user)));
        }
        found
    }
}
