//! What is wrong with a script, where, and what to do about it, as data.

use crate::Span;

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Severity {
    Error,
    Warning,
}

/// A kind of mistake: `E` for an error or `W` for a warning, then four digits.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Code(pub &'static str);

impl Code {
    pub fn severity(self) -> Severity {
        if self.0.starts_with('W') { Severity::Warning } else { Severity::Error }
    }
}

/// Declares a stage's codes, and `ALL`, which lets a test demand a snapshot of each.
#[macro_export]
macro_rules! codes {
    ($($name:ident = $id:literal,)*) => {
        $(pub const $name: $crate::Code = $crate::Code($id);)*
        pub const ALL: &[$crate::Code] = &[$($name),*];
    };
}

#[derive(Clone, Debug, PartialEq)]
pub struct Diagnostic {
    pub code: Code,
    pub message: String,
    pub span: Span,
    /// Written under the span.
    pub label: Option<String>,
    /// Other places that explain it.
    pub notes: Vec<(Span, String)>,
    /// Advice, written after the excerpt.
    pub help: Option<String>,
    /// Text that mends the mistake when it replaces the span.
    pub fix: Option<String>,
    /// A `use` line that mends it, when it is added to the span's file.
    pub import: Option<String>,
}

impl Diagnostic {
    pub fn new(code: Code, span: Span, message: impl Into<String>) -> Self {
        let message = message.into();
        Self {
            code,
            message,
            span,
            label: None,
            notes: Vec::new(),
            help: None,
            fix: None,
            import: None,
        }
    }

    pub fn label(self, label: impl Into<String>) -> Self {
        Self { label: Some(label.into()), ..self }
    }

    pub fn note(mut self, span: Span, note: impl Into<String>) -> Self {
        self.notes.push((span, note.into()));
        self
    }

    pub fn help(self, help: impl Into<String>) -> Self {
        Self { help: Some(help.into()), ..self }
    }

    /// Offers a replacement for the span, if there is one.
    pub fn suggest(self, fix: Option<String>) -> Self {
        let Some(fix) = fix else { return self };
        Self { label: Some(offer(&fix)), fix: Some(fix), ..self }
    }

    pub fn is_error(&self) -> bool {
        self.code.severity() == Severity::Error
    }
}

/// The question that offers a fix.
pub fn offer(fix: &str) -> String {
    let is_string = fix.starts_with('"') && fix.ends_with('"');
    if is_string { format!("did you mean {fix}?") } else { format!("did you mean `{fix}`?") }
}
