//! A file as the checker sees it: the syntax tree without its trivia and its sugar. What did not
//! parse is left out, or is an `Error` node, and has been reported.

use crate::Span;

#[derive(Debug, Default)]
pub struct File {
    pub items: Vec<Item>,
    /// The names of declarations too broken to keep. Their uses are not reported again.
    pub broken: Vec<Name>,
    /// Whether a `use` did not parse, so that any name might be declared.
    pub lost_use: bool,
}

/// An identifier, or the contents of a string.
#[derive(Clone, Debug, PartialEq)]
pub struct Name {
    pub text: String,
    pub span: Span,
}

#[derive(Debug)]
pub enum Item {
    /// `use "weapons.pose"`
    Use(Name),
    /// `asset fox = "Fox.glb"`
    Asset {
        name: Name,
        path: Name,
    },
    Skeleton(Skeleton),
    Clip(Clip),
    /// `curve Grip = 1`
    Curve {
        name: Name,
        default: Option<Expr>,
    },
    Enum {
        name: Name,
        variants: Vec<Name>,
    },
    Struct {
        name: Name,
        fields: Vec<Param>,
    },
    /// A `let` outside any function.
    Constant(Binding),
    Function(Function),
    Chooser(Chooser),
}

/// `skeleton operator from knight { ... }`
#[derive(Debug)]
pub struct Skeleton {
    pub name: Name,
    /// An asset's name, or a path as a string.
    pub from: Expr,
    pub members: Vec<Member>,
}

/// `chain LeftLeg = "thigh_l".."foot_l"`
#[derive(Debug)]
pub struct Member {
    pub kind: MemberKind,
    pub name: Name,
    pub value: Expr,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum MemberKind {
    Bone,
    Chain,
    Mask,
    Socket,
}

/// `clip roll = knight."Roll"[4f..31f] { once }`
#[derive(Debug)]
pub struct Clip {
    pub name: Name,
    pub source: Expr,
    pub options: Vec<(Span, ClipOption)>,
}

#[derive(Debug)]
pub enum ClipOption {
    Once,
    /// `additive`, `additive from 0f`, `additive from "Aim"` or `additive from "Aim" at 0f`
    Additive {
        from: Option<Expr>,
        at: Option<Expr>,
    },
    /// `curve Grip = [0f: 0, 20f: 1]`
    Curve {
        name: Name,
        keys: Expr,
    },
}

#[derive(Debug)]
pub struct Function {
    pub kind: FunctionKind,
    pub name: Name,
    /// The `///` lines above it, without their slashes.
    pub docs: String,
    pub generics: Vec<Name>,
    pub params: Vec<Param>,
    pub result: Option<Type>,
    /// For a graph, the skeleton or asset after `on`.
    pub on: Option<Name>,
    /// A block. A `Builtin` has none, and an `Extern` need not.
    pub body: Option<Expr>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum FunctionKind {
    Fn,
    Node,
    Rig,
    Graph,
    /// `extern fn`
    Extern,
    /// `builtin fn`, by which the library declares a primitive.
    Builtin,
}

/// A parameter or a struct's field. It has a type, a default or both.
#[derive(Debug)]
pub struct Param {
    pub name: Name,
    pub ty: Option<Type>,
    pub default: Option<Expr>,
}

#[derive(Debug)]
pub struct Chooser {
    pub name: Name,
    pub docs: String,
    pub params: Vec<Param>,
    pub result: Type,
    pub rows: Vec<Row>,
    /// Whether a row was left out because it did not parse, so that gaps prove nothing.
    pub damaged: bool,
}

/// A row of a chooser, or an arm of a `match`.
#[derive(Debug)]
pub struct Row {
    /// Empty for `else`.
    pub cells: Vec<Pattern>,
    /// Of the cells, or of the `else`.
    pub span: Span,
    pub value: Expr,
}

#[derive(Debug)]
pub struct Pattern {
    /// The values and ranges between the bars of `a | 2..5`. Empty for `_`.
    pub options: Vec<Expr>,
    pub span: Span,
}

#[derive(Debug)]
pub struct Type {
    pub kind: TypeKind,
    pub span: Span,
}

#[derive(Debug)]
pub enum TypeKind {
    Error,
    /// `float`, or `trigger<Hit>`
    Named(Name, Option<Box<Type>>),
    /// `[T; N]`, or `[T]`
    Array(Box<Type>, Option<Box<Expr>>),
    /// `[K: T]`
    Keyed(Box<Type>, Box<Type>),
}

/// What follows `let`, `var`, `keep` or `output`.
#[derive(Debug)]
pub struct Binding {
    pub name: Name,
    pub ty: Option<Type>,
    pub value: Expr,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum BindingKind {
    Let,
    Var,
    Keep,
    Output,
}

#[derive(Debug)]
pub enum Statement {
    Bind(BindingKind, Binding),
    /// `a = b`, or with an operator, `a += b`
    Assign {
        target: Expr,
        operator: Option<Binary>,
        value: Expr,
    },
    For {
        name: Name,
        over: Expr,
        body: Expr,
    },
    Expr(Expr),
}

#[derive(Debug)]
pub struct Expr {
    pub kind: ExprKind,
    pub span: Span,
}

#[derive(Debug)]
pub enum ExprKind {
    Error,
    Bool(bool),
    /// Whole, with no unit. A minus sign straight before a number is part of it.
    Int(i32),
    /// In seconds, metres or radians, and finite as an `f32`.
    Float(f64, Option<Quantity>),
    Text(String),
    Name(String),
    /// `a.b`
    Field(Box<Expr>, Name),
    /// `knight."Walk"`
    Quoted(Box<Expr>, Name),
    Index(Box<Expr>, Box<Expr>),
    /// `x |> f(a)` and `x |> f` are calls with `x` first.
    Call(Box<Expr>, Vec<Argument>),
    Unary(Unary, Box<Expr>),
    Binary(Binary, Box<Expr>, Box<Expr>),
    /// `a..b`, `a..` or `..b`
    Range(Option<Box<Expr>>, Option<Box<Expr>>),
    /// `[a, b]` or `[k: a, l: b]`. A mask may mix the two.
    Array(Vec<Element>),
    /// `[value; count]`
    Repeat(Box<Expr>, Box<Expr>),
    /// `[x * 2 for x in xs]` or `[key: value for x in xs]`
    Comprehension {
        element: Box<Element>,
        name: Name,
        over: Box<Expr>,
    },
    /// The condition, a block, and a block or another `If`.
    If(Box<Expr>, Box<Expr>, Option<Box<Expr>>),
    Match {
        subject: Box<Expr>,
        arms: Vec<Row>,
        damaged: bool,
    },
    /// A statement that did not parse is an `Error` expression.
    Block(Vec<Statement>),
    Return(Option<Box<Expr>>),
    Break,
}

/// What a number's unit measures.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Quantity {
    Time,
    Length,
    Angle,
    Ratio,
}

#[derive(Debug)]
pub struct Argument {
    pub name: Option<Name>,
    pub value: Expr,
}

#[derive(Debug)]
pub struct Element {
    pub key: Option<Expr>,
    pub value: Expr,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Unary {
    Negate,
    Not,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Binary {
    Add,
    Subtract,
    Multiply,
    Divide,
    Equal,
    NotEqual,
    Less,
    LessEqual,
    Greater,
    GreaterEqual,
    And,
    Or,
}
