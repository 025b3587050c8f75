//! Compares a character's trace with the one that was saved.

use std::io;

use posec::DiskLoader;
use posec::internal::{self, LONGEST_SCRIPT};
use posec::rhai::Character;
use similar::TextDiff;

use super::{Outcome, SUFFIX, Stage, refusal};
use crate::error::message;
use crate::output::{Kind, Name, Output};

impl Stage {
    pub(super) fn snapshot(&mut self, hero: &Character, name: &str) -> Outcome<()> {
        if name.is_empty() || !name.chars().all(|c| c.is_alphanumeric() || "_-".contains(c)) {
            return Err(refusal("a snapshot's name is letters, digits, `_` and `-`"));
        }
        if !self.snapshots.insert(name.to_lowercase()) {
            return Err(refusal(format!("this file already has a snapshot named `{name}`")));
        }
        let now = self.actor(hero)?.trace.to_string();
        let stem = self.file.file_name().unwrap_or_default().to_string_lossy();
        let folder = self.file.with_file_name("snapshots");
        let path = folder.join(format!("{}.{name}.trace", stem.trim_end_matches(SUFFIX)));
        let shown = path.display();
        let saved = match internal::read_script(&DiskLoader::new(), &path, LONGEST_SCRIPT) {
            Ok(text) => Some(text.replace("\r\n", "\n")),
            Err(cause) if cause.kind() == io::ErrorKind::NotFound => None,
            Err(cause) => return Err(refusal(format!("cannot read {shown}: {cause}"))),
        };
        if saved.as_ref() == Some(&now) {
            return Ok(());
        }
        if self.accept {
            Output::claim(&path, Name::Derived, Kind::Trace, Vec::new)
                .and_then(|output| output.write(|file| file.write_all(now.as_bytes())))
                .map_err(refusal)?;
            message(format_args!("wrote {shown}"));
            return Ok(());
        }
        // The diff would show the lines of whatever file this is, or leads to.
        if saved.as_ref().is_some_and(|saved| !Kind::Trace.is_own(saved.as_bytes())) {
            return Err(refusal(format!(
                "{shown} is not a trace; move it, and `--update` writes one"
            )));
        }
        let verdict = if saved.is_some() { "differs" } else { "is missing" };
        let saved = saved.unwrap_or_default();
        let diff = TextDiff::from_lines(&saved, &now).unified_diff().to_string();
        Err(refusal(format!("{shown} {verdict}; `--update` accepts this:\n{}", diff.trim_end())))
    }
}
