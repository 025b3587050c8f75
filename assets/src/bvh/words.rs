//! Splits the head of a BVH file into words, and knows which line each is on.

use crate::import::{Cause, text};

/// Each is a word even with no space around it.
const MARKS: [char; 3] = ['{', '}', ':'];

pub(super) trait Lines<'a>: Iterator<Item = (usize, &'a str)> + Clone {}

impl<'a, L: Iterator<Item = (usize, &'a str)> + Clone> Lines<'a> for L {}

pub(super) struct Words<'a, L> {
    lines: L,
    /// The number of the current line, and what is left of it.
    line: usize,
    rest: &'a str,
}

impl<'a, L: Lines<'a>> Words<'a, L> {
    pub fn new(lines: L) -> Self {
        Self { lines, line: 1, rest: "" }
    }

    /// The next word, which should be `wanted`.
    pub fn word(&mut self, wanted: &str) -> Result<&'a str, Cause> {
        if self.rest.is_empty() {
            let ended = || format!("the file is truncated: it ends where {wanted} should be");
            let (line, text) = self.lines.next().ok_or_else(|| Cause::at(self.line, ended()))?;
            (self.line, self.rest) = (line, text.trim());
        }
        let end = self.rest.find(|letter: char| letter.is_whitespace() || MARKS.contains(&letter));
        Ok(self.take(end.map_or(self.rest.len(), |end| end.max(1))))
    }

    /// The rest of the line up to any opening brace, which may have spaces in it.
    pub fn name(&mut self) -> &'a str {
        self.take(self.rest.find('{').unwrap_or(self.rest.len())).trim_end()
    }

    fn take(&mut self, length: usize) -> &'a str {
        let (taken, rest) = self.rest.split_at(length);
        self.rest = rest.trim_start();
        taken
    }

    /// What `parse` makes of the next word, which should be `wanted`.
    pub fn parse<T>(
        &mut self,
        wanted: &str,
        parse: impl FnOnce(&str) -> Option<T>,
    ) -> Result<T, Cause> {
        let word = self.word(wanted)?;
        parse(word).ok_or_else(|| {
            let cut = self.rest.is_empty() && self.lines.clone().next().is_none();
            let preface = if cut { "the file is truncated: " } else { "" };
            self.error(format!("{preface}expected {wanted}, but found {}", text::quoted(word)))
        })
    }

    /// Which of some keywords is next, in any letter case.
    pub fn one_of(&mut self, keywords: &[&'static str]) -> Result<&'static str, Cause> {
        let quoted: Vec<_> = keywords.iter().map(|keyword| format!("`{keyword}`")).collect();
        self.parse(&quoted.join(" or "), |word| {
            keywords.iter().copied().find(|keyword| keyword.eq_ignore_ascii_case(word))
        })
    }

    /// Passes over a colon, if one is next on this line.
    pub fn skip_colon(&mut self) {
        self.take(usize::from(self.rest.starts_with(':')));
    }

    pub fn error(&self, problem: impl Into<String>) -> Cause {
        Cause::at(self.line, problem)
    }

    /// All that has not been read.
    pub fn into_lines(self) -> impl Lines<'a> {
        Some((self.line, self.rest))
            .filter(|(_, rest)| !rest.is_empty())
            .into_iter()
            .chain(self.lines)
    }
}
