//! Loads assembled text, and words its diagnostics in terms of what was written.

use std::collections::HashMap;
use std::ffi::OsString;
use std::io;
use std::path::Path;
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};

use posec::internal::{self, Checked};
use posec::{Diagnostic, DiskLoader, Loader, Program, Reloader};
use posec_lang::{FileId, Sources, Span, syntax};

use super::console::{Failure, Outcome};
use super::definitions::{Assembly, TYPED};
use crate::ground::TracedScenery;
use crate::script::{engine, has_color};

/// Serves some scripts from memory, and all else from disk.
#[derive(Clone, Default)]
struct Overlay(Arc<Mutex<HashMap<String, String>>>);

impl Overlay {
    fn texts(&self) -> MutexGuard<'_, HashMap<String, String>> {
        self.0.lock().unwrap_or_else(PoisonError::into_inner)
    }
}

impl Loader for Overlay {
    fn read(&self, path: &Path, limit: u64) -> io::Result<Vec<u8>> {
        let text = self.texts().get(&path.display().to_string()).cloned();
        text.map_or_else(|| DiskLoader::new().read(path, limit), |text| Ok(text.into_bytes()))
    }

    fn list(&self, folder: &Path) -> io::Result<Vec<OsString>> {
        DiskLoader::new().list(folder)
    }

    fn stamp(&self, path: &Path) -> Option<u64> {
        DiskLoader::new().stamp(path)
    }
}

/// It keeps assets and packed clips from one load to the next.
pub struct Compiler {
    overlay: Overlay,
    reloader: Reloader,
    /// What its programs' traces hit.
    pub traced: TracedScenery,
}

impl Compiler {
    pub fn new(path: &Path) -> Self {
        let (overlay, traced) = (Overlay::default(), TracedScenery::default());
        let engine = traced.answer(internal::observed(engine())).loader(overlay.clone());
        Self { overlay, reloader: engine.reloader(path), traced }
    }

    /// Names and types, with no code.
    pub fn check(&mut self, assembly: &Assembly) -> Outcome<Checked> {
        self.run(assembly, internal::check_only)
    }

    pub fn load(&mut self, assembly: &Assembly) -> Outcome<Program> {
        self.run(assembly, Reloader::load)
    }

    pub fn load_only(&mut self, assembly: &Assembly, graph: &str) -> Outcome<Program> {
        self.run(assembly, |reloader| internal::load_only(reloader, graph))
    }

    fn run<T>(
        &mut self,
        assembly: &Assembly,
        stage: impl FnOnce(&mut Reloader) -> Result<T, posec::Error>,
    ) -> Outcome<T> {
        *self.overlay.texts() = assembly.files();
        stage(&mut self.reloader).map_err(|error| {
            let errors = error.diagnostics().iter().filter(|found| found.is_error());
            match errors.map(|found| render(found, assembly)).collect::<Vec<_>>() {
                errors if errors.is_empty() => error.into(),
                errors => Failure::Script(errors.join("\n\n")),
            }
        })
    }
}

/// The warnings about the last so many typed texts; or with `None`, all of them.
pub fn warnings(program: &Program, assembly: &Assembly, recent: Option<usize>) -> Vec<String> {
    let is_new = |found: &&Diagnostic| {
        let Some((found, compiled)) = internal::unwrap(found) else { return true };
        recent.is_none_or(|count| assembly.is_recent(found.span, compiled, count))
    };
    program.warnings().iter().filter(is_new).map(|found| render(found, assembly)).collect()
}

fn render(diagnostic: &Diagnostic, assembly: &Assembly) -> String {
    let Some((diagnostic, compiled)) = internal::unwrap(diagnostic) else {
        return diagnostic.to_string();
    };
    let (mut diagnostic, mut shown) = (diagnostic.clone(), Sources::default());
    diagnostic.notes.retain_mut(|(span, _)| {
        assembly.original(*span, compiled, &mut shown).map(|original| *span = original).is_some()
    });
    diagnostic.span =
        assembly.original(diagnostic.span, compiled, &mut shown).unwrap_or_else(|| {
            diagnostic.label = None;
            assembly.last(&mut shown)
        });
    posec_lang::render(&diagnostic, &shown, has_color(io::stderr()))
}

/// Parses typed text by itself, between two generated texts, so that a mistake in it cannot spill
/// into the rest of the program.
pub fn vet(before: &str, typed: &str, after: &str) -> Outcome {
    let mut shown = Sources::default();
    let file = shown.add(TYPED.into(), typed.into(), false);
    let within = |at: u32| at.saturating_sub(before.len() as u32).min(typed.len() as u32);
    let place = |span: Span| Span { file, start: within(span.start), end: within(span.end) };
    let (_, mut mistakes) = syntax::parse_lossless(FileId(0), &format!("{before}{typed}{after}"));
    if mistakes.is_empty() {
        return Ok(());
    }
    let rendered = mistakes.iter_mut().map(|mistake| {
        mistake.span = place(mistake.span);
        mistake.notes.iter_mut().for_each(|note| note.0 = place(note.0));
        posec_lang::render(mistake, &shown, has_color(io::stderr()))
    });
    Err(Failure::Script(rendered.collect::<Vec<_>>().join("\n\n")))
}
