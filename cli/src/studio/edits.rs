//! Rewrites single numbers in a script, with undo. A file is written only while it is just as it was when those numbers were read.

use std::path::{Path, PathBuf};
use std::sync::Arc;

use posec_lang::{Source, Sources, Span};
use serde::Deserialize;

use super::project::Project;
use crate::error::Error;
use crate::text::Text;

const MOST_UNDONE: usize = 200;

/// A number in a script, which keeps its unit when it is moved.
pub struct Handle {
    pub span: Span,
    pub value: f64,
    unit: &'static str,
    /// How many of its unit make one, and the decimals that are kept.
    scale: f64,
    decimals: usize,
}

impl Handle {
    pub fn new(span: Span, text: &str, sign: f64, fps: Option<f64>) -> Option<Self> {
        let units = [
            ("ms", Some(1e3), 0),
            ("s", Some(1.0), 3),
            ("f", fps, 0),
            ("%", Some(100.0), 0),
            ("", Some(1.0), 3),
        ];
        let (unit, scale, decimals) = units.into_iter().find(|unit| text.ends_with(unit.0))?;
        let count: f64 = text.strip_suffix(unit)?.parse().ok()?;
        Some(Self { span, value: sign * count / scale?, unit, scale: scale?, decimals })
    }

    fn spell(&self, value: f64) -> String {
        let steps = 10f64.powi(self.decimals as i32);
        // A time is rounded down, but for a hair, so that the end of a clip stays within it.
        format!("{}{}", (value * self.scale * steps + 1e-3).floor() / steps + 0.0, self.unit)
    }
}

#[derive(Deserialize)]
pub struct Change {
    handle: usize,
    value: f64,
}

/// A file, and its text before and after.
type Step = (PathBuf, [String; 2]);

#[derive(Default)]
pub struct Edits {
    /// Of the timeline that the handles are for.
    version: u32,
    handles: Vec<(Handle, Arc<Source>)>,
    /// What can be undone, and redone.
    stacks: [Vec<Step>; 2],
}

impl Edits {
    /// Drops all handles, and gives the version of the next.
    pub fn start(&mut self) -> u32 {
        self.handles.clear();
        self.version += 1;
        self.version
    }

    /// `None` if its file is not the project's.
    pub fn offer(&mut self, project: &Project, sources: &Sources, handle: Handle) -> Option<usize> {
        let source = sources.files()[handle.span.file.0 as usize].clone();
        project.own(source.name.as_ref())?;
        self.handles.push((handle, source));
        Some(self.handles.len() - 1)
    }

    pub fn counts(&self) -> [usize; 2] {
        self.stacks.each_ref().map(Vec::len)
    }

    pub fn apply(
        &mut self,
        project: &Project,
        version: u32,
        changes: &[Change],
    ) -> Result<(), Error> {
        let find = |change: &Change| {
            Some((
                self.handles.get(change.handle).filter(|_| version == self.version)?,
                change.value,
            ))
        };
        let found: Option<Vec<_>> = changes.iter().map(find).collect();
        let mut found = found.ok_or_else(|| {
            Error::Files("The script changed during that drag, so nothing was written.".into())
        })?;
        found.sort_by_key(|((handle, _), _)| std::cmp::Reverse(handle.span));
        found.dedup_by_key(|((handle, _), _)| handle.span);
        let Some(&((_, source), _)) = found.first() else { return Ok(()) };
        let mut text = source.text.clone();
        for ((handle, _), value) in found.into_iter().filter(|it| Arc::ptr_eq(&it.0.1, source)) {
            text.replace_range(
                handle.span.start as usize..handle.span.end as usize,
                &handle.spell(value),
            );
        }
        if text != source.text {
            swap(project, source.name.as_ref(), &source.text, &text)?;
            let [done, undone] = &mut self.stacks;
            done.drain(..done.len().saturating_sub(MOST_UNDONE - 1));
            done.push((source.name.clone().into(), [source.text.clone(), text]));
            undone.clear();
        }
        Ok(())
    }

    pub fn undo(&mut self, project: &Project, redo: bool) -> Result<(), Error> {
        let (from, to) = (usize::from(redo), usize::from(!redo));
        if let Some((path, texts)) = self.stacks[from].last() {
            swap(project, path, &texts[to], &texts[from])?;
            let step = self.stacks[from].pop();
            self.stacks[to].extend(step);
        }
        Ok(())
    }
}

fn swap(project: &Project, path: &Path, old: &str, new: &str) -> Result<(), Error> {
    let name = project.name(&path.to_string_lossy());
    let path = project
        .own(path)
        .ok_or_else(|| Error::Files(format!("{name} is not one of this project's scripts.")))?;
    let file =
        Text::read(&path).map_err(|cause| Error::Files(format!("Cannot read {name}: {cause}")))?;
    if file.text != old {
        return Err(Error::Files(format!(
            "{name} has been edited elsewhere, so it is left as it is."
        )));
    }
    file.replace(&path, new)
}
