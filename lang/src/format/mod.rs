//! The one style. A line's end can end a statement, so the author's line breaks stay; all other space is decided here.

mod columns;
mod spacing;

use rowan::{TextSize, WalkEvent};

use self::columns::{Line, Row};
use crate::syntax::{Kind, SyntaxToken, Tree, codes, parse_lossless};
use crate::{Diagnostic, FileId, Span};

/// A script in the one style, with the line endings that its first line has.
///
/// # Errors
/// With the mistakes in its syntax, if it has any.
pub fn format(file: FileId, text: &str) -> Result<String, Vec<Diagnostic>> {
    let (tree, mistakes) = parse_lossless(file, text);
    if !mistakes.is_empty() {
        return Err(mistakes);
    }
    crate::deeper(|| {
        let ending = if text.split('\n').next().is_some_and(|line| line.ends_with('\r')) {
            "\r\n"
        } else {
            "\n"
        };
        let styled = columns::join(lines(&tree), ending);
        let (again, mistakes) = parse_lossless(file, &styled);
        if mistakes.is_empty() && outline(&again).eq(outline(&tree)) {
            return Ok(styled);
        }
        let message = "this file's meaning depends on its spacing, so it is left as it is";
        Err(vec![Diagnostic::new(codes::UNFORMATTABLE, Span { file, start: 0, end: 0 }, message)])
    })
}

/// All of a tree but its space.
fn outline(tree: &Tree) -> impl Iterator<Item = (Kind, Option<String>)> {
    tree.root().preorder_with_tokens().filter_map(|event| match event {
        WalkEvent::Enter(part) if part.kind() != Kind::Whitespace => {
            Some((part.kind(), part.as_token().map(|token| token.text().trim_end().to_owned())))
        }
        WalkEvent::Leave(part) => part.into_node().map(|node| (node.kind(), None)),
        WalkEvent::Enter(_) => None,
    })
}

#[derive(Default)]
struct Layout {
    lines: Vec<Line>,
    /// Where each line of code starts in the text, and its depth.
    starts: Vec<(TextSize, usize)>,
    /// The depth of the line that each open bracket belongs to.
    open: Vec<usize>,
    /// The last token that was not a comment.
    last: Option<SyntaxToken>,
}

fn lines(tree: &Tree) -> Vec<Line> {
    let (mut layout, mut breaks) = (Layout::default(), 1);
    for token in tree.tokens() {
        if token.kind() == Kind::Whitespace {
            breaks += token.text().matches('\n').count();
            continue;
        }
        match std::mem::take(&mut breaks) {
            0 => layout.add(&token, false),
            count => {
                layout.start_line(&token, count > 1);
                layout.add(&token, true);
            }
        }
    }
    layout.lines
}

impl Layout {
    fn start_line(&mut self, token: &SyntaxToken, follows_gap: bool) {
        let is_first_inside = self.lines.last().is_none_or(|line| line.opens);
        if follows_gap && !is_first_inside && !token.kind().closes() {
            self.lines.push(Line::default());
        }
        let mut depth = self.open.last().map_or(0, |depth| depth + 1);
        if token.kind() != Kind::Comment {
            let own = match token.kind() {
                kind if kind.closes() => depth.saturating_sub(1),
                _ if spacing::continues(self.last.as_ref(), token) => depth + 1,
                _ => depth,
            };
            self.starts.push((token.text_range().start(), own));
            // Comments go with the code that follows them.
            let comments = self.lines.iter_mut().rev().take_while(|line| line.code.is_empty());
            comments.for_each(|line| line.depth = depth.max(own));
            depth = own;
        }
        self.lines.push(Line { depth, ..Line::default() });
    }

    fn add(&mut self, token: &SyntaxToken, is_first: bool) {
        let Some(line) = self.lines.last_mut() else { return };
        if token.kind() == Kind::Comment {
            return line.comment = token.text().trim_end().into();
        }
        let is_spaced =
            !is_first && self.last.as_ref().is_some_and(|last| spacing::is_spaced(last, token));
        Row::note(line, token, is_first, is_spaced);
        line.code.extend(is_spaced.then_some(' '));
        line.code += token.text();
        line.opens = token.kind().opens();
        if token.kind().closes() {
            self.open.pop();
        } else if line.opens {
            // A block belongs to the line that its heading starts on.
            let owner = token
                .parent()
                .and_then(|block| block.parent())
                .filter(|owner| owner.kind() != Kind::Block);
            let from = owner
                .filter(|_| token.kind() == Kind::OpenBrace)
                .map_or(token.text_range(), |it| it.text_range());
            let line = self.starts.partition_point(|start| start.0 <= from.start());
            self.open.push(self.starts[line - 1].1);
        }
        self.last = Some(token.clone());
    }
}
