//! What goes wrong before a graph runs.

use std::any::Any;
use std::fmt;
use std::sync::Arc;

use posec_package::nearest;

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

    #[doc(hidden)]
    pub fn script(diagnostics: Vec<Diagnostic>) -> Self {
        Self(Cause::Script(diagnostics))
    }

    #[doc(hidden)]
    pub fn lookup(message: String) -> Self {
        Self(Cause::Lookup(message))
    }

    /// `owner` has no `what` of some name, among those that it has.
    #[doc(hidden)]
    pub fn unknown<'a>(
        owner: &str,
        what: &str,
        name: &str,
        known: impl Iterator<Item = &'a str> + Clone,
    ) -> Self {
        const LISTED: usize = 12;
        let meant: Vec<_> = known.clone().filter(|it| is_long_for(it, name)).take(LISTED).collect();
        if meant.len() > 1 {
            let meant = meant.join("` or `");
            return Self::lookup(format!(
                "`{owner}` has more than one {what} named `{name}`; say `{meant}`"
            ));
        }
        let advice = match nearest(name, known.clone()) {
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
pub struct Diagnostic(Arc<dyn Report>);

/// What is behind a [`Diagnostic`]. The tools' own kind holds the script's text, and prints with an excerpt of it.
pub trait Report: Any + fmt::Display + Send + Sync {
    fn code(&self) -> &str;
    fn message(&self) -> &str;
    fn file(&self) -> &str;
    /// The line and the column.
    fn position(&self) -> (u32, u32);
}

/// A report on a baked file, whose scripts are not at hand.
pub struct PlainReport {
    pub code: &'static str,
    pub message: String,
    pub help: Option<String>,
    pub file: String,
    /// Unless it is about the whole file.
    pub position: Option<(u32, u32)>,
}

impl Report for PlainReport {
    fn code(&self) -> &str {
        self.code
    }

    fn message(&self) -> &str {
        &self.message
    }

    fn file(&self) -> &str {
        &self.file
    }

    fn position(&self) -> (u32, u32) {
        self.position.unwrap_or((1, 1))
    }
}

impl fmt::Display for PlainReport {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        let severity = if is_error(self.code) { "error" } else { "warning" };
        write!(f, "{severity}[{}]: {}\n --> {}", self.code, self.message, self.file)?;
        self.position.iter().try_for_each(|(line, column)| write!(f, ":{line}:{column}"))?;
        self.help.iter().try_for_each(|help| write!(f, "\n  = help: {help}"))
    }
}

fn is_error(code: &str) -> bool {
    code.starts_with('E')
}

/// Makes a diagnostic of a report.
pub fn diagnostic(report: impl Report) -> Diagnostic {
    Diagnostic(Arc::new(report))
}

/// The report behind a diagnostic, if it is of some kind.
pub fn report_of<R: Report>(diagnostic: &Diagnostic) -> Option<&R> {
    (&*diagnostic.0 as &dyn Any).downcast_ref()
}

impl Diagnostic {
    /// Whether it stops the script from loading. If not, it is a warning.
    pub fn is_error(&self) -> bool {
        is_error(self.code())
    }

    /// The kind of mistake, such as `E0301`.
    pub fn code(&self) -> &str {
        self.0.code()
    }

    /// What is wrong, in a line.
    pub fn message(&self) -> &str {
        self.0.message()
    }

    /// The script's path.
    pub fn file(&self) -> &str {
        self.0.file()
    }

    /// Counted from 1.
    pub fn line(&self) -> u32 {
        self.0.position().0
    }

    /// In characters, counted from 1.
    pub fn column(&self) -> u32 {
        self.0.position().1
    }
}

impl fmt::Display for Diagnostic {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        self.0.fmt(f)
    }
}

impl fmt::Debug for Diagnostic {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        fmt::Display::fmt(self, f)
    }
}

/// Whether a name is some bare one with a module before it.
pub fn is_long_for(long: &str, bare: &str) -> bool {
    long.split_once('.').is_some_and(|it| it.1 == bare)
}
