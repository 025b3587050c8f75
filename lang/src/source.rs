//! The text of a program's files, and places in it.

use std::sync::Arc;

use crate::Uses;

/// A file's place in its [`Sources`].
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct FileId(pub u32);

/// A half-open range of bytes in a file.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Span {
    pub file: FileId,
    pub start: u32,
    pub end: u32,
}

impl Span {
    /// From the start of this span to the end of another.
    pub fn to(self, last: Span) -> Span {
        Span { end: last.end, ..self }
    }

    pub fn contains(self, inner: Span) -> bool {
        self.file == inner.file && self.start <= inner.start && inner.end <= self.end
    }
}

/// One file.
#[derive(Debug)]
pub struct Source {
    /// As messages show it.
    pub name: String,
    pub text: String,
    /// Whether it is part of the standard library.
    pub library: bool,
    line_starts: Vec<u32>,
}

impl Source {
    /// Whether it comes with posec: the library, or a script such as `std:locomotion`, which is checked as a user's is.
    pub fn is_standard(&self) -> bool {
        self.library || self.name.starts_with("std:") && !self.name.ends_with(".pose")
    }

    /// The line that a byte is on, counted from 0, and where that starts.
    pub fn line_of(&self, offset: u32) -> (usize, u32) {
        let line = self.line_starts.partition_point(|&start| start <= offset) - 1;
        (line, self.line_starts[line])
    }

    /// The line and column of a byte, counted from 1. A column is a character.
    pub fn position(&self, offset: u32) -> (u32, u32) {
        let (line, start) = self.line_of(offset);
        (line as u32 + 1, self.text[start as usize..offset as usize].chars().count() as u32 + 1)
    }
}

/// Every file of a program.
#[derive(Clone, Debug, Default)]
pub struct Sources {
    files: Vec<Arc<Source>>,
    pub uses: Uses,
}

impl Sources {
    pub fn add(&mut self, name: String, text: String, library: bool) -> FileId {
        let breaks = text.match_indices('\n').map(|(at, _)| at as u32 + 1);
        let line_starts = std::iter::once(0).chain(breaks).collect();
        self.files.push(Arc::new(Source { name, text, library, line_starts }));
        FileId(self.files.len() as u32 - 1)
    }

    pub fn file(&self, file: FileId) -> &Source {
        &self.files[file.0 as usize]
    }

    pub fn files(&self) -> &[Arc<Source>] {
        &self.files
    }

    pub fn text(&self, span: Span) -> &str {
        &self.file(span.file).text[span.start as usize..span.end as usize]
    }

    /// The line and column where a span starts.
    pub fn position(&self, span: Span) -> (u32, u32) {
        self.file(span.file).position(span.start)
    }

    pub fn in_library(&self, span: Span) -> bool {
        self.file(span.file).library
    }
}
