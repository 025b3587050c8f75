//! The lossless syntax tree, and how the parser builds it.

use rowan::{GreenNode, GreenNodeData, GreenToken, NodeOrToken};

use super::Kind;

/// The language, as `rowan` knows it.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub enum Pose {}

impl rowan::Language for Pose {
    type Kind = Kind;

    fn kind_from_raw(raw: rowan::SyntaxKind) -> Kind {
        Kind::from_raw(raw)
    }

    fn kind_to_raw(kind: Kind) -> rowan::SyntaxKind {
        kind.raw()
    }
}

pub type SyntaxNode = rowan::SyntaxNode<Pose>;
pub type SyntaxToken = rowan::SyntaxToken<Pose>;

/// A file's tokens, comments and whitespace. Only the root starts or ends with trivia.
pub struct Tree(GreenNode);

impl Tree {
    pub fn root(&self) -> SyntaxNode {
        SyntaxNode::new_root(self.0.clone())
    }

    /// Every token in order, with space and comments.
    pub fn tokens(&self) -> impl Iterator<Item = SyntaxToken> {
        self.root().descendants_with_tokens().filter_map(NodeOrToken::into_token)
    }

    pub(super) fn green(&self) -> &GreenNodeData {
        &self.0
    }
}

impl Drop for Tree {
    /// A node drops its children by recursion, unless something else holds them.
    fn drop(&mut self) {
        let mut held = vec![std::mem::replace(&mut self.0, GreenNode::new(Kind::File.raw(), []))];
        while let Some(node) = held.pop() {
            held.extend(node.children().filter_map(NodeOrToken::into_node).map(ToOwned::to_owned));
        }
    }
}

/// Where a node will start. It can be used again, to wrap that node in another, or not at all.
#[derive(Clone, Copy)]
pub(super) struct Mark(usize);

/// Builds a tree from the leaves up.
pub(super) struct Builder {
    /// What has no parent yet.
    loose: Vec<NodeOrToken<GreenNode, GreenToken>>,
    /// For each of those, the most operations on a path down from it.
    heights: Vec<u16>,
    /// Tokens to share, by a weak hash. Most tokens repeat, and a miss costs only an allocation.
    recent: Vec<Option<GreenToken>>,
}

const RECENT_BITS: u32 = 10;

impl Builder {
    pub fn new() -> Self {
        Self { loose: Vec::new(), heights: Vec::new(), recent: vec![None; 1 << RECENT_BITS] }
    }

    pub fn mark(&self) -> Mark {
        Mark(self.loose.len())
    }

    pub fn token(&mut self, kind: Kind, text: &str) {
        let bytes = text.as_bytes();
        let (Some(&first), Some(&last)) = (bytes.first(), bytes.last()) else { return };
        let key = u32::from_le_bytes([first, last, bytes.len() as u8, kind as u8]);
        let slot = &mut self.recent[(key.wrapping_mul(0x9e37_79b1) >> (32 - RECENT_BITS)) as usize];
        let token = match slot {
            Some(token) if token.kind() == kind.raw() && token.text() == text => token,
            _ => slot.insert(GreenToken::new(kind.raw(), text)),
        };
        self.loose.push(token.clone().into());
        self.heights.push(0);
    }

    /// Makes a node of all since the mark but its leading trivia, and returns its height.
    pub fn node(&mut self, Mark(from): Mark, kind: Kind) -> u16 {
        let since = self.loose[from..].iter();
        let from = from + since.take_while(|it| Kind::from_raw(it.kind()).is_trivia()).count();
        let height = self.heights.drain(from..).max().unwrap_or(0) + u16::from(kind.is_operation());
        let node = GreenNode::new(kind.raw(), self.loose.drain(from..));
        self.loose.push(node.into());
        self.heights.push(height);
        height
    }

    pub fn finish(self) -> Tree {
        Tree(GreenNode::new(Kind::File.raw(), self.loose))
    }
}
