//! A diagnostic as text for a terminal: short whatever the file is like, and with nothing in it
//! that a terminal would obey.

use annotate_snippets::{
    Annotation, AnnotationKind, Group, Level, Message, Origin, Renderer, Snippet,
};

use crate::{Diagnostic, Severity, Sources, Span};

/// Characters of a line kept on each side of a span, and at each end of a long one.
const MARGIN: usize = 100;
/// Characters kept at each end of a long message or file name.
const MESSAGE_END: usize = 400;
/// Of a span with more lines than this, only the first is shown.
const MOST_LINES: usize = 12;
const MOST_NOTES: usize = 8;

/// The message, an excerpt for the span and for each note, and the advice. It does not end with
/// a newline.
pub fn render(diagnostic: &Diagnostic, sources: &Sources, color: bool) -> String {
    let level = match diagnostic.code.severity() {
        Severity::Error => Level::ERROR,
        Severity::Warning => Level::WARNING,
    };
    let title = level.clone().primary_title(message(&diagnostic.message)).id(diagnostic.code.0);
    let label = diagnostic.label.as_deref().map(message);
    let help = diagnostic.help.as_deref().map(|help| {
        let lines: Vec<_> = help.lines().take(MOST_LINES).map(message).collect();
        Level::HELP.message(lines.join("\n"))
    });
    let renderer = if color { Renderer::styled() } else { Renderer::plain() };
    // A file that could not be read has nothing to show.
    let source = sources.file(diagnostic.span.file);
    if source.text.is_empty() {
        let origin = Origin::path(message(&source.name));
        return renderer.render(&[Group::with_title(title).element(origin).elements(help)]);
    }
    let mut groups = Vec::new();
    let mut add = |title, level, span, label, footer: Option<Message<'static>>| {
        let (snippet, origin) = excerpt(span, label, sources);
        let mut group = Group::with_title(title);
        if let Some(origin) = origin {
            groups.push(group.element(origin));
            group = Group::with_level(level);
        }
        groups.push(group.element(snippet).elements(footer));
    };
    add(title, level, diagnostic.span, label, help);
    for (index, (span, note)) in diagnostic.notes.iter().take(MOST_NOTES).enumerate() {
        let more = diagnostic.notes.len() - index - 1;
        let rest = (index + 1 == MOST_NOTES && more > 0)
            .then(|| Level::NOTE.message(format!("and {more} more")));
        add(Level::NOTE.secondary_title(message(note)), Level::NOTE, *span, None, rest);
    }
    // Lines are cut already.
    renderer.term_width(usize::from(u16::MAX)).render(&groups)
}

/// The lines of a span. If the start of the first is cut, the snippet would miscount the column, so
/// the place is given apart.
fn excerpt(
    span: Span,
    label: Option<String>,
    sources: &Sources,
) -> (Snippet<'static, Annotation<'static>>, Option<Origin<'static>>) {
    let source = sources.file(span.file);
    let text = source.text.as_str();
    let start = text.floor_char_boundary(span.start as usize);
    let end = text.floor_char_boundary(span.end as usize).max(start);
    let (line, column) = source.position(start as u32);

    let inside = text[start..end].trim_end_matches(['\r', '\n']);
    let mut lines: Vec<_> = inside.lines().take(MOST_LINES + 1).collect();
    let mut after = text[start + inside.len()..].lines().next().unwrap_or_default();
    if lines.len() > MOST_LINES {
        lines.truncate(1);
        after = "";
    }
    let before = text[..start].rsplit('\n').next().unwrap_or_default();

    let mut shown = shorten(before, 0, MARGIN);
    let from = shown.len();
    shown += &lines.iter().map(|line| shorten(line, MARGIN, MARGIN)).collect::<Vec<_>>().join("\n");
    let annotation = AnnotationKind::Primary.span(from..shown.len()).label(label);
    shown += &shorten(after, MARGIN, 0);
    shown.push('\n');

    let is_cut = shown[..from].chars().count() + 1 != column as usize;
    let snippet = Snippet::source(shown).line_start(line as usize).annotation(annotation);
    let path = message(&source.name);
    if !is_cut {
        return (snippet.path(path), None);
    }
    (snippet, Some(Origin::path(path).line(line as usize).char_column(column as usize)))
}

fn message(text: &str) -> String {
    shorten(text, MESSAGE_END, MESSAGE_END).replace('\t', " ")
}

/// The first `head` and last `tail` characters of a line, made harmless.
fn shorten(line: &str, head: usize, tail: usize) -> String {
    if line.chars().nth(head + tail + 3).is_none() {
        return line.chars().map(harmless).collect();
    }
    let tail_bytes: usize = line.chars().rev().take(tail).map(char::len_utf8).sum();
    let tail = line[line.len() - tail_bytes..].chars();
    line.chars().take(head).chain("...".chars()).chain(tail).map(harmless).collect()
}

/// A stand-in for a character that would move the cursor, reorder the line or not show at all.
fn harmless(character: char) -> char {
    const CONTROL_PICTURES: u32 = 0x2400;
    match character {
        '\t' => character,
        ..' ' => char::from_u32(CONTROL_PICTURES + character as u32).unwrap_or('?'),
        '\u{7f}'..='\u{9f}'
        | '\u{ad}'
        | '\u{61c}'
        | '\u{200b}'..='\u{200f}'
        | '\u{2028}'..='\u{202e}'
        | '\u{2060}'..='\u{206f}'
        | '\u{feff}' => char::REPLACEMENT_CHARACTER,
        _ => character,
    }
}
