//! A script that has been checked, and its diagnostics as a host sees them.

use std::collections::HashSet;
use std::fmt;
use std::sync::Arc;

use posec_compiler::specialise::Input;
use posec_lang::{Catalog, Sources, hir};
use posec_runtime::error::{Report, diagnostic};

use super::standard::in_users_script;
use crate::{Diagnostic, Error};

/// A checked program, with its text and what it knows of its assets.
pub struct Script {
    pub sources: Arc<Sources>,
    pub catalog: Catalog,
    pub program: hir::Program,
    /// Whether its code is to report to a debugger, and to a profiler.
    pub observes: bool,
    pub profiles: bool,
}

impl Script {
    /// What the specialiser works from.
    pub fn input(&self) -> Input<'_> {
        let Self { sources, catalog, program, observes, profiles } = self;
        Input { program, sources, catalog, observes: *observes, profiles: *profiles }
    }

    pub fn file_names(&self) -> Vec<String> {
        self.sources.files().iter().map(|file| file.name.clone()).collect()
    }

    /// Each once, in order of place.
    pub fn diagnostics(&self, found: Vec<posec_lang::Diagnostic>) -> Vec<Diagnostic> {
        let mut found: Vec<_> =
            found.into_iter().map(|it| in_users_script(it, &self.sources, None)).collect();
        let mut seen = HashSet::new();
        found.retain(|found| seen.insert((found.code, found.span, found.message.clone())));
        found.sort_by_key(|found| (found.span.file, found.span.start));
        let report = |inner| diagnostic(ScriptReport { inner, sources: self.sources.clone() });
        found.into_iter().map(report).collect()
    }

    pub fn error(&self, found: posec_lang::Diagnostic) -> Error {
        Error::script(self.diagnostics(vec![found]))
    }
}

/// A diagnostic that prints with an excerpt of its script.
pub struct ScriptReport {
    pub inner: posec_lang::Diagnostic,
    pub sources: Arc<Sources>,
}

impl Report for ScriptReport {
    fn code(&self) -> &str {
        self.inner.code.0
    }

    fn message(&self) -> &str {
        &self.inner.message
    }

    fn file(&self) -> &str {
        &self.sources.file(self.inner.span.file).name
    }

    fn position(&self) -> (u32, u32) {
        self.sources.position(self.inner.span)
    }
}

impl fmt::Display for ScriptReport {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        f.write_str(&posec_lang::render(&self.inner, &self.sources, false))
    }
}
