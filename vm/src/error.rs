//! What goes wrong before a graph runs.

use std::fmt;
use std::sync::Arc;

use posec_lang::{Sources, suggest};

/// A script that does not compile, or a name or type that a program does not have. It prints as a
/// message for a person.
#[derive(Clone)]
pub struct Error(Cause);

#[derive(Clone)]
enum Cause {
    Script(Vec<Diagnostic>),
    Lookup(String),
}

impl Error {
    /// The errors and warnings of a script that did not compile. For any other error, none.
    pub fn diagnostics(&self) -> &[Diagnostic] {
        match &self.0 {
            Cause::Script(diagnostics) => diagnostics,
            Cause::Lookup(_) => &[],
        }
    }

    pub(crate) fn script(diagnostics: Vec<Diagnostic>) -> Self {
        Self(Cause::Script(diagnostics))
    }

    pub(crate) fn lookup(message: String) -> Self {
        Self(Cause::Lookup(message))
    }

    /// `owner` has no `what` of some name, among those that it has.
    pub(crate) fn unknown<'a>(
        owner: &str,
        what: &str,
        name: &str,
        known: impl Iterator<Item = &'a str> + Clone,
    ) -> Self {
        const LISTED: usize = 12;
        let advice = match suggest::nearest(name, known.clone()) {
            Some(near) => format!("; did you mean `{near}`?"),
            None if (1..=LISTED).contains(&known.clone().count()) => {
                format!("; it has `{}`", known.collect::<Vec<_>>().join("`, `"))
            }
            None => String::new(),
        };
        Self::lookup(format!("`{owner}` has no {what} named `{name}`{advice}"))
    }
}

impl fmt::Display for Error {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        match &self.0 {
            Cause::Script(diagnostics) => f.write_str(
                &diagnostics.iter().map(Diagnostic::to_string).collect::<Vec<_>>().join("\n\n"),
            ),
            Cause::Lookup(message) => f.write_str(message),
        }
    }
}

/// The same as `Display`, so that `unwrap`, and `?` in `main`, show the excerpts.
impl fmt::Debug for Error {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        fmt::Display::fmt(self, f)
    }
}

impl std::error::Error for Error {}

/// An error or a warning about a place in a script. It prints with an excerpt.
#[derive(Clone)]
pub struct Diagnostic {
    pub(crate) inner: posec_lang::Diagnostic,
    pub(crate) sources: Arc<Sources>,
}

impl Diagnostic {
    /// Whether it stops the script from loading. If not, it is a warning.
    pub fn is_error(&self) -> bool {
        self.inner.is_error()
    }

    /// The kind of mistake, such as `E0301`.
    pub fn code(&self) -> &str {
        self.inner.code.0
    }

    /// What is wrong, in a line.
    pub fn message(&self) -> &str {
        &self.inner.message
    }

    /// The script's path.
    pub fn file(&self) -> &str {
        &self.sources.file(self.inner.span.file).name
    }

    /// Counted from 1.
    pub fn line(&self) -> u32 {
        self.sources.position(self.inner.span).0
    }

    /// In characters, counted from 1.
    pub fn column(&self) -> u32 {
        self.sources.position(self.inner.span).1
    }
}

impl fmt::Display for Diagnostic {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        f.write_str(&posec_lang::render(&self.inner, &self.sources, false))
    }
}

impl fmt::Debug for Diagnostic {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        fmt::Display::fmt(self, f)
    }
}
