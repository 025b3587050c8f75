//! Which files `use` which, and so whose names each can write.

use std::collections::BTreeMap;
use std::path::{Component, Path};
use std::sync::OnceLock;

use posec_package::normalize;
use rustc_hash::FxHashSet;

use crate::check::quoted;
use crate::{FileId, Sources};

#[derive(Clone, Debug, Default)]
pub struct Uses {
    all: Vec<Use>,
    /// For each file that is used without `as`, the files that use it so.
    users: BTreeMap<FileId, Users>,
    /// For each file, those that each of its `as` names stands for.
    modules: BTreeMap<FileId, BTreeMap<String, Vec<FileId>>>,
}

#[derive(Clone, Debug)]
pub struct Use {
    pub user: FileId,
    pub used: FileId,
    /// The name after `as`.
    pub module: Option<String>,
}

/// How a name comes to be known. The first that has a name hides the other.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Reach {
    /// It is declared in the file that is looked in.
    Own,
    /// It is declared in one which that file uses without `as`, directly or not.
    Used,
}

#[derive(Clone, Debug, Default)]
struct Users {
    direct: Vec<FileId>,
    /// With those that use it by way of others. It is worked out when it is first asked for.
    all: OnceLock<FxHashSet<FileId>>,
}

impl Uses {
    /// Every use must be added before [`reach`](Self::reach) is asked.
    pub fn add(&mut self, link: Use) {
        match &link.module {
            None => self.users.entry(link.used).or_default().direct.push(link.user),
            Some(name) => {
                let own = self.modules.entry(link.user).or_default();
                own.entry(name.clone()).or_default().push(link.used);
            }
        }
        self.all.push(link);
    }

    pub fn iter(&self) -> impl Iterator<Item = &Use> {
        self.all.iter()
    }

    /// The files that a name after `as` stands for, in some file.
    pub fn module(&self, from: FileId, name: &str) -> &[FileId] {
        self.modules.get(&from).and_then(|own| own.get(name)).map_or(&[], Vec::as_slice)
    }

    /// How a file knows the names that another declares: bare, or after `module.`.
    pub fn reach(&self, from: FileId, module: Option<&str>, to: FileId) -> Option<Reach> {
        if let Some(name) = module {
            return self.module(from, name).iter().filter_map(|&it| self.reach(it, None, to)).min();
        }
        let is_user = |users: &Users| users.all.get_or_init(|| self.all_users(to)).contains(&from);
        match from == to {
            true => Some(Reach::Own),
            false => self.users.get(&to).is_some_and(is_user).then_some(Reach::Used),
        }
    }

    fn all_users(&self, file: FileId) -> FxHashSet<FileId> {
        let (mut found, mut pending) = (FxHashSet::default(), vec![file]);
        while let Some(used) = pending.pop() {
            let users = self.users.get(&used).into_iter().flat_map(|users| &users.direct);
            pending.extend(users.filter(|&&user| found.insert(user)));
        }
        found
    }
}

impl Sources {
    /// The path, in quotes, by which one file uses another.
    pub fn use_path(&self, from: FileId, to: FileId) -> String {
        if self.file(to).is_standard() {
            return quoted(&self.file(to).name);
        }
        let [from, to] = [from, to].map(|it| normalize(Path::new(&self.file(it).name)));
        let folder = from.parent().unwrap_or(Path::new(""));
        let shared = folder.components().zip(to.components()).take_while(|it| it.0 == it.1).count();
        let up = folder.components().skip(shared).map(|_| Component::ParentDir);
        let steps = up.chain(to.components().skip(shared));
        let steps: Vec<_> = steps.map(|it| it.as_os_str().to_string_lossy()).collect();
        quoted(&steps.join("/"))
    }
}
