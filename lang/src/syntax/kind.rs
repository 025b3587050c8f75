//! The kinds of token and of node.

use logos::Logos;

use super::lexer;

macro_rules! kinds {
    ($($(#[$attribute:meta])* $name:ident,)*) => {
        /// What a token or a node is. A token that was misspelt has the kind that was meant.
        #[derive(Logos, Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
        #[logos(extras = lexer::State)]
        #[repr(u16)]
        pub enum Kind {
            $($(#[$attribute])* $name,)*
        }

        const ALL: &[Kind] = &[$(Kind::$name),*];
    };
}

// Tokens that may be long end in a callback: a generated matcher recurses in a debug build.
kinds! {
    #[regex(r"[ \t\r\n]+")] Whitespace,
    #[token("//", lexer::rest_of_line)]
    #[token("#", lexer::rest_of_line)]
    #[token("/*", lexer::block_comment)]
    Comment,

    #[regex("[a-zA-Z_][a-zA-Z0-9_]*", lexer::word)]
    #[regex(r"[^\x00-\x7f]", lexer::beyond_ascii)]
    Ident,
    /// A name, where it is declared.
    Declared,
    /// A word that is special only in its place, such as `clip` or `from`.
    Keyword,
    #[regex(r"\.?[0-9]", lexer::number)] Number,
    #[regex("[\"'`]", lexer::string)] String,

    Let, Var, Keep, Output, If, Else, Match, For, In, Break, Return, True, False,

    #[token("(")] OpenParen,
    #[token(")")] CloseParen,
    #[token("[")] OpenBracket,
    #[token("]")] CloseBracket,
    #[token("{")] OpenBrace,
    #[token("}")] CloseBrace,
    #[token(",")] Comma,
    #[token(":")] Colon,
    #[token(";")] Semicolon,
    #[token(".")] Dot,
    #[token("..")] DotDot,
    #[token("->")] Arrow,
    #[token("=>")] FatArrow,
    #[token("|")] Bar,
    #[token("|>")] PipeInto,
    #[token("=")] Equals,
    #[token("+=")] PlusEquals,
    #[token("-=")] MinusEquals,
    #[token("*=")] StarEquals,
    #[token("/=")] SlashEquals,
    #[token("+")] Plus,
    #[token("-")] Minus,
    #[token("*")] Star,
    #[token("/")] Slash,
    #[token("!")] Bang,
    #[token("&&")] And,
    #[token("||")] Or,
    #[token("==")] Equal,
    #[token("!=")] NotEqual,
    #[token("<")] Less,
    #[token("<=")] LessEqual,
    #[token(">")] Greater,
    #[token(">=")] GreaterEqual,

    // Tokens of other languages, known in order to give advice.
    #[token("%")] Percent,
    #[token("**")] #[token("^")] Power,
    #[token("?")] Question,
    #[token("++")] PlusPlus,
    #[token("..=")] DotDotEquals,
    #[regex(r"&|::|:=|===|!==|<>|=<|\.\.\.")] Misspelt,

    /// Text that is no token. It has been reported.
    Invalid,
    /// A closing bracket that closes nothing.
    Stray,
    /// Where a closing bracket should have been. It is not in the tree, nor are the next two.
    Missing,
    LineEnd,
    FileEnd,

    // Nodes. A name or a literal is a bare token, even as an expression.
    File,
    /// What did not parse.
    Error,
    Fps, Use, Asset, Skeleton, Clip, Curve, Enum, Struct, Chooser, RandomChooser, BestChooser,
    Clips, Event, Windows, Tune, Slots, Montage, Interface, Layers, Contract, Platform,
    Retarget, Database, GraphOn, Assembly, Crowd, Ragdoll,
    Fn, Node, Rig, Graph, Extern, Builtin,
    /// Braces round anything but statements.
    Entries,
    Bone, Chain, Mask, Socket, Virtual, Lod,
    Once, Reverse, Additive, RootMotion, InPlace, Distance, Markers, Marker, MarkersFrom, At, During, Planted,
    Role, Share, Contact, Align, Loop,
    Body, Mass, Radius, From, To, Twist, Bend, Swing, Without, Overlap, Collide,
    MinWeight, Section, Track, Fade, FadeIn, FadeOut, Rate, Contracts, Demand,
    Unit, Up, Facing, Grid, AllKeys, TakeRange, Compress, SampleRate, HalfRate, FullRate,
    Translation, Rest, AtTime, NoIk, BoneOffsets, Bones, History, Trajectory, Costs, Mirror, Parts, Prop,
    Levels, Weights, Offsets, OnDemand, Blends, Pick,
    State, Alias, Conduit, Transition, Sources, When, Over,
    /// `faster upper by 3`, after a fade's time.
    Faster,

    Generics, Params, Param, Row, Pattern, NoRepeat,
    /// `weight 3` or `score x`, after a row.
    Rank,
    /// `knight.body`, where only a name can stand.
    Path,
    NamedType, ArrayType, KeyedType,
    Block, Binding, Assign, ForLoop, Emit,
    /// `name: value` in a call, or `key: value` in an array.
    Pair,
    Paren, Field, Index, Call, Pipe, Unary, Binary, Range, Array, Repeat, Comprehension,
    IfElse, Ternary, MatchOn, Jump, Machine, Is,
}

impl Kind {
    pub(super) fn from_raw(raw: rowan::SyntaxKind) -> Kind {
        ALL[usize::from(raw.0)]
    }

    pub(super) fn raw(self) -> rowan::SyntaxKind {
        rowan::SyntaxKind(self as u16)
    }

    pub fn is_trivia(self) -> bool {
        matches!(self, Kind::Whitespace | Kind::Comment)
    }

    pub(super) fn is_reserved(self) -> bool {
        (Kind::Let..=Kind::False).contains(&self)
    }

    pub(super) fn is_literal(self) -> bool {
        matches!(self, Kind::Number | Kind::String | Kind::True | Kind::False)
    }

    pub fn is_type(self) -> bool {
        (Kind::NamedType..=Kind::KeyedType).contains(&self)
    }

    /// Whether a node counts towards the limit on chained operators.
    pub(super) fn is_operation(self) -> bool {
        self >= Kind::Paren
    }

    pub fn opens(self) -> bool {
        matches!(self, Kind::OpenParen | Kind::OpenBracket | Kind::OpenBrace)
    }

    /// Whether it ends what is inside a pair of brackets, or the file.
    pub fn closes(self) -> bool {
        use Kind::*;
        matches!(self, CloseParen | CloseBracket | CloseBrace | Missing | FileEnd)
    }

    /// How a punctuation mark that a message may ask for is written.
    pub(super) fn spelling(self) -> &'static str {
        match self {
            Kind::CloseParen => ")",
            Kind::CloseBracket => "]",
            Kind::CloseBrace => "}",
            Kind::Comma => ",",
            Kind::Colon => ":",
            Kind::Semicolon => ";",
            Kind::Dot => ".",
            Kind::DotDot => "..",
            Kind::Arrow => "->",
            Kind::FatArrow => "=>",
            Kind::Bar => "|",
            Kind::Equals => "=",
            Kind::Minus => "-",
            Kind::Star => "*",
            Kind::Slash => "/",
            Kind::Bang => "!",
            Kind::And => "&&",
            Kind::Or => "||",
            Kind::Equal => "==",
            Kind::NotEqual => "!=",
            Kind::LessEqual => "<=",
            Kind::GreaterEqual => ">=",
            _ => "",
        }
    }
}
