//! What goes between two tokens.

use crate::syntax::{Kind, SyntaxToken};

fn within(token: &SyntaxToken) -> Kind {
    token.parent().map_or(Kind::File, |parent| parent.kind())
}

/// Whether a space parts two tokens on one line.
pub fn is_spaced(last: &SyntaxToken, next: &SyntaxToken) -> bool {
    use Kind::*;
    let is_in = |token: &SyntaxToken, range: &SyntaxToken| {
        token.parent_ancestors().any(|it| Some(it) == range.parent())
    };
    let is_angled = |token: &SyntaxToken| matches!(within(token), Generics | NamedType);
    match (last.kind(), next.kind()) {
        (OpenBrace, CloseBrace) | (OpenParen | OpenBracket, _) => false,
        (_, CloseParen | CloseBracket | Comma | Colon | Semicolon) | (Dot, _) | (_, Dot) => false,
        (Less, _) if is_angled(last) => false,
        (_, Less | Greater) if is_angled(next) => false,
        (Minus, Minus) => true,
        (Minus | Plus | Bang, _) if within(last) != Binary => false,
        (DotDot, _) => !is_in(next, last),
        (_, DotDot) => !is_in(last, next),
        (_, OpenParen) => within(next) == Paren,
        (_, OpenBracket) => within(next) != Index,
        _ => true,
    }
}

/// Whether a line that starts with `next` goes on with the statement, the entry or the item before it.
pub fn continues(last: Option<&SyntaxToken>, next: &SyntaxToken) -> bool {
    use Kind::*;
    let Some(last) = last.filter(|last| !last.kind().opens()) else { return false };
    if matches!(next.kind(), OpenBrace | Else) && within(next) != Row && last.kind() != FatArrow {
        return false;
    }
    let start = next.text_range().start();
    let holder = next
        .parent_ancestors()
        .find(|node| node.text_range().start() < start)
        .map_or(File, |node| node.kind());
    let is_listed = matches!(holder, Call | Params | Array | Paren | Index);
    !(matches!(holder, File | Block | Entries) || is_listed && last.kind() == Comma)
}
