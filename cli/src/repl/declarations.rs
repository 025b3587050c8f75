//! The declarations in a script's text: their names, and where each lies.

use std::ops::Range;

use posec_lang::FileId;
use posec_lang::syntax::{self, Kind, SyntaxNode};

/// A text, with its declarations found.
pub struct Script {
    /// As messages show it.
    pub name: String,
    pub text: String,
    pub declarations: Vec<Declaration>,
    pub parses: bool,
}

/// One name. `slot A, B` is two declarations with one `whole`.
#[derive(Clone)]
pub struct Declaration {
    pub kind: Kind,
    pub name: String,
    pub at: Range<usize>,
    /// With the `///` lines above it.
    pub whole: Range<usize>,
    /// Where a function's body starts; for anything else, its end.
    body: usize,
    /// The types of its parameters, or where one has none its default, without spaces.
    params: String,
    /// The names in its braces: variants, members and sections.
    pub members: Vec<String>,
    pub is_private: bool,
}

impl Script {
    pub fn new(name: &str, text: String) -> Self {
        let (tree, mistakes) = syntax::parse_lossless(FileId(0), &text);
        let declarations = tree.root().children().flat_map(|node| declared(&node, &text)).collect();
        Self { name: name.into(), text, declarations, parses: mistakes.is_empty() }
    }

    pub fn source(&self, declaration: &Declaration) -> &str {
        &self.text[declaration.whole.clone()]
    }

    /// A declaration with its docs, but without a function's body.
    pub fn summary(&self, declaration: &Declaration) -> &str {
        self.text[declaration.whole.start..declaration.body].trim_end()
    }

    /// The text with spaces in place of some declarations, so that all else stays where it was.
    pub fn without(&self, gone: &[usize]) -> String {
        let mut bytes = self.text.clone().into_bytes();
        for &index in gone {
            let Declaration { at, whole, .. } = &self.declarations[index];
            let stays =
                |other: &usize| self.declarations[*other].whole == *whole && !gone.contains(other);
            // One name of several goes with a comma.
            let range = if (index..self.declarations.len()).any(|later| stays(&later)) {
                at.start..self.declarations[index + 1].at.start
            } else if (0..index).any(|earlier| stays(&earlier)) {
                self.declarations[index - 1].at.end..at.end
            } else {
                whole.clone()
            };
            bytes[range].iter_mut().filter(|byte| **byte != b'\n').for_each(|byte| *byte = b' ');
        }
        String::from_utf8_lossy(&bytes).into_owned()
    }
}

impl Declaration {
    /// Whether the two have one name in one namespace.
    pub fn rivals(&self, other: &Self) -> bool {
        self.name == other.name && namespaces(self.kind) & namespaces(other.kind) != 0
    }

    /// Which of some declarations this one takes the place of. Among overloads, it is the one with
    /// the same parameters, if any is.
    pub fn replaces<'a, T>(&self, known: impl Iterator<Item = (T, &'a Self)>) -> Option<T> {
        let mut rivals: Vec<_> = known.filter(|known| self.rivals(known.1)).collect();
        if rivals.len() > 1 {
            rivals.retain(|rival| rival.1.params == self.params);
        }
        rivals.pop().map(|rival| rival.0)
    }

    pub fn is_function(&self) -> bool {
        namespaces(self.kind) == FUNCTIONS
    }

    /// Whether a script can write its name.
    pub fn is_named(&self) -> bool {
        !matches!(self.kind, Kind::Use | Kind::Fps | Kind::Retarget)
    }
}

const FUNCTIONS: u16 = 1;
const TYPES: u16 = 2;

/// A bit for each namespace that a kind of declaration takes a name in.
fn namespaces(kind: Kind) -> u16 {
    use Kind::*;
    match kind {
        Fn | Node | Rig | Graph | GraphOn | Assembly | Extern | Builtin => FUNCTIONS,
        Chooser | RandomChooser | BestChooser => FUNCTIONS,
        Struct | Event => FUNCTIONS | TYPES,
        Enum | Interface | Layers => TYPES,
        Binding | Tune | Clip | Clips | Curve => 1 << 2,
        Asset | Skeleton => 1 << 3,
        Windows => 1 << 4,
        Slots => 1 << 5,
        Montage => 1 << 6,
        Contract => 1 << 7,
        Database => 1 << 8,
        Retarget => 1 << 9,
        Ragdoll => 1 << 10,
        _ => 1 << 11,
    }
}

fn declared(node: &SyntaxNode, text: &str) -> Vec<Declaration> {
    let (kind, range) = (node.kind(), Range::<usize>::from(node.text_range()));
    let naming = match kind {
        Kind::Error => return Vec::new(),
        Kind::Use => Kind::String,
        Kind::Fps => Kind::Keyword,
        _ => Kind::Declared,
    };
    let part = |kind| node.children().filter(move |child| child.kind() == kind);
    let params = part(Kind::Params).flat_map(|params| params.children()).map(|param| {
        let written = param.to_string();
        let typed = written.split('=').next().and_then(|before| before.split_once(':'));
        let (_, ty) = typed.or_else(|| written.split_once('=')).unwrap_or_default();
        ty.split_whitespace().chain([","]).collect::<String>()
    });
    let entries = part(Kind::Entries).flat_map(|entries| entries.children().chain([entries]));
    let first = Declaration {
        kind,
        name: String::new(),
        at: 0..0,
        whole: docs_start(text, range.start)..range.end,
        body: part(Kind::Block).next().map_or(range.end, |body| body.text_range().start().into()),
        params: params.collect(),
        is_private: node.first_token().is_some_and(|it| it.text() == "private"),
        members: entries
            .flat_map(|entry| children(&entry, Kind::Declared))
            .map(|at| text[at].to_owned())
            .collect(),
    };
    let named =
        |at: Range<usize>| Declaration { name: text[at.clone()].into(), at, ..first.clone() };
    let mut ends = [Kind::Ident, Kind::Path].map(|kind| children(node, kind)).concat();
    ends.sort_by_key(|it| it.start);
    if let (Kind::Retarget, [from, to]) = (kind, &ends[..]) {
        let name = format!("{} -> {}", &text[from.clone()], &text[to.clone()]);
        return vec![Declaration { name, at: from.start..to.end, ..first }];
    }
    children(node, naming).into_iter().map(named).collect()
}

fn children(node: &SyntaxNode, kind: Kind) -> Vec<Range<usize>> {
    let found = node.children_with_tokens().filter(|child| child.kind() == kind);
    found.map(|child| child.text_range().into()).collect()
}

fn docs_start(text: &str, declaration: usize) -> usize {
    let mut lines = text[..declaration].split('\n').rev();
    let indent = lines.next().unwrap_or_default();
    let (mut start, mut line_start) = (declaration, declaration - indent.len());
    let comments = lines.take_while(|line| line.trim_start().starts_with("//"));
    for line in comments.filter(|_| indent.trim().is_empty()) {
        line_start -= line.len() + 1;
        if line.trim_start().starts_with("///") {
            start = line_start;
        }
    }
    start
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn one_name_of_several_goes_with_its_comma() {
        let script = Script::new("", "slot A, B, C in G".into());
        let left = |gone| script.without(gone).split_whitespace().collect::<Vec<_>>().join(" ");
        assert_eq!(left(&[0]), "slot B, C in G");
        assert_eq!(left(&[1]), "slot A, C in G");
        assert_eq!(left(&[1, 2]), "slot A in G");
        assert_eq!(left(&[0, 2]), "slot B in G");
        assert_eq!(left(&[0, 1, 2]), "");
    }
}
