//! The lossless tree to the `ast`. The parser leaves every node whole but for `Error` nodes, so
//! this reads a node's parts by position. It works on the green tree, which allocates no cursors.

mod assets;
mod bodies;
mod clips;
mod crowds;
mod declarations;
mod expressions;
mod layers;
mod machines;
mod numbers;
mod ragdolls;

use rowan::{GreenNodeData, NodeOrToken};

pub(super) use numbers::is_unit;

use super::{Kind, Report, Tree, lexer};
use crate::{Span, ast};
use numbers::Rate;

/// A node or a token, and where it is.
#[derive(Clone, Copy)]
struct Part<'a> {
    kind: Kind,
    span: Span,
    node: Option<&'a GreenNodeData>,
}

impl<'a> Part<'a> {
    fn children(self) -> impl Iterator<Item = Part<'a>> {
        let mut children = self.node.map(GreenNodeData::children);
        let mut span = Span { end: self.span.start, ..self.span };
        std::iter::from_fn(move || {
            let (kind, length, node) = match children.as_mut()?.next()? {
                NodeOrToken::Node(node) => (node.kind(), node.text_len(), Some(node)),
                NodeOrToken::Token(token) => (token.kind(), token.text_len(), None),
            };
            span = Span { start: span.end, end: span.end + u32::from(length), ..span };
            Some(Part { kind: Kind::from_raw(kind), span, node })
        })
    }

    fn parts(self) -> impl Iterator<Item = Part<'a>> {
        self.children().filter(|part| !part.kind.is_trivia())
    }

    fn is_value(&self) -> bool {
        let is_name = matches!(self.kind, Kind::Ident | Kind::Declared);
        (self.node.is_some() || is_name || self.kind.is_literal()) && self.kind != Kind::Fps
    }

    /// The nodes, names and literals: all but punctuation, keywords and `fps`.
    fn values(self) -> impl Iterator<Item = Part<'a>> {
        self.children().filter(Part::is_value)
    }

    /// Whether it names something that is declared elsewhere.
    fn is_reference(&self) -> bool {
        matches!(self.kind, Kind::Ident | Kind::Path)
    }

    fn find(self, kind: Kind) -> Option<Part<'a>> {
        self.children().find(|part| part.kind == kind)
    }
}

struct Lowering<'a> {
    text: &'a str,
    rate: Rate,
    /// One `fps` mends every count of frames, so only the first without one is reported.
    fps_missed: bool,
    broken: Vec<ast::Name>,
    /// The names after `as`.
    modules: Vec<&'a str>,
    report: &'a mut Report,
}

pub(super) fn file(tree: &Tree, text: &str, report: &mut Report) -> ast::File {
    let span = report.span(0, tree.green().text_len().into());
    let root = Part { kind: Kind::File, span, node: Some(tree.green()) };
    let (broken, modules) = Default::default();
    let mut lowering =
        Lowering { text, rate: Rate::Unset, fps_missed: false, broken, modules, report };
    let uses = root.values().filter(|part| part.kind == Kind::Use);
    lowering.modules =
        uses.filter_map(|it| Some(lowering.text(it.find(Kind::Declared)?))).collect();
    let is_private =
        |part: &Part| part.parts().next().is_some_and(|it| lowering.text(it) == "private");
    let private = root.values().filter(is_private).map(|part| part.span).collect();
    let items = lowering.with_fps_of(root, |lowering| lowering.documented(root, Lowering::item));
    let lost_use = root.values().any(|part| lowering.is_lost_use(part));
    ast::File { items, broken: lowering.broken, lost_use, private }
}

impl<'a> Lowering<'a> {
    fn text(&self, part: Part) -> &'a str {
        &self.text[part.span.start as usize..part.span.end as usize]
    }

    fn name(&self, part: Part) -> ast::Name {
        let text = match part.kind {
            Kind::String => lexer::contents(self.text(part)),
            Kind::Path => part.parts().map(|word| self.text(word)).collect(),
            _ => self.text(part).to_owned(),
        };
        ast::Name { text, span: part.span }
    }

    fn names(&self, list: Part) -> Vec<ast::Name> {
        list.values().map(|name| self.name(name)).collect()
    }

    /// Whether something that did not parse was meant to bring in a file.
    fn is_lost_use(&self, part: Part) -> bool {
        let line = self.text(part).lines().next().unwrap_or_default();
        let word = line.split(|letter: char| !letter.is_alphanumeric() && letter != '_').next();
        part.kind == Kind::Error
            && (matches!(word, Some("use" | "import" | "include" | "from"))
                || line.contains(".pose\""))
    }

    /// Leaves a node out, and notes the names that it would have declared.
    fn discard(&mut self, part: Part) {
        let mut pending = vec![part];
        let first = self.broken.len();
        while let Some(part) = pending.pop() {
            match part.kind {
                Kind::Declared => self.broken.push(self.name(part)),
                Kind::Block => {}
                _ => pending.extend(part.values()),
            }
        }
        self.broken[first..].reverse();
    }

    /// Lowers each entry of a pair of braces, and discards those that give nothing.
    fn entries<T>(
        &mut self,
        braces: Part,
        mut lower: impl FnMut(&mut Self, Part) -> Option<T>,
    ) -> Vec<T> {
        let kept = braces.values().filter_map(|part| {
            let entry = if part.kind == Kind::Error { None } else { lower(self, part) };
            if entry.is_none() {
                self.discard(part);
            }
            entry
        });
        kept.collect()
    }
}
