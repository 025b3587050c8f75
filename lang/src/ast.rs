//! A file as the checker sees it: the syntax tree without its trivia and its sugar. What did not
//! parse is left out, or is an `Error` node, and has been reported.

use crate::{Import, Packing, Span};

#[derive(Debug, Default)]
pub struct File {
    pub items: Vec<Item>,
    /// The names of declarations too broken to keep. Their uses are not reported again.
    pub broken: Vec<Name>,
    /// Whether a `use` did not parse, so that any name might be declared.
    pub lost_use: bool,
    /// Its `private` declarations, in order.
    pub private: Vec<Span>,
}

/// An identifier, perhaps after its module and a dot; or the contents of a string.
#[derive(Clone, Debug, PartialEq)]
pub struct Name {
    pub text: String,
    pub span: Span,
}

#[derive(Debug)]
pub enum Item {
    /// `use "weapons.pose"` or `use "knight.pose" as knight`
    Use {
        path: Name,
        module: Option<Name>,
    },
    /// `asset fox = "Fox.glb" { unit 1cm }`
    Asset {
        name: Name,
        path: Name,
        import: Import,
        packing: Packing,
        skin: Skin,
    },
    Platform(Platform),
    Skeleton(Skeleton),
    Retarget(Retarget),
    Database(Database),
    Ragdoll(Ragdoll),
    /// `graph big_hero = hero on large`
    GraphOn {
        name: Name,
        graph: Name,
        on: Name,
    },
    Assembly(Assembly),
    Crowd(Crowd),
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
    /// `event Footstep(side: Side) { min_weight 30% }`
    Event {
        name: Name,
        fields: Vec<Param>,
        min_weight: Option<Expr>,
    },
    /// `window Invincible, Hitbox(damage: float)`
    Windows(Vec<(Name, Vec<Param>)>),
    /// `tune blend_time = 0.2s in 0s..1s`
    Tune(Binding, Option<Expr>),
    /// `slot Combo, Dodge in Action`
    Slots {
        names: Vec<Name>,
        group: Option<Name>,
    },
    Montage(Box<Montage>),
    Layers(Layers),
    /// `contract Operator { slot UpperBody, BodyDrag }`
    Contract {
        name: Name,
        demands: Vec<(Demand, Name)>,
    },
}

/// `platform mobile { half_rate, blends 0 }`
#[derive(Clone, Debug)]
pub struct Platform {
    pub name: Name,
    pub packing: Packing,
    /// The profiles that stand in for the default weights.
    pub weights: Vec<Name>,
    /// Caps on every crowd's.
    pub offsets: Option<u32>,
    pub on_demand: Option<u32>,
    pub blends: Option<u32>,
}

/// The other files of an asset's meshes.
#[derive(Clone, Debug, Default)]
pub struct Skin {
    /// `lod "hero.lod1.glb", "hero.lod2.glb"`
    pub levels: Vec<Name>,
    pub profiles: Vec<Profile>,
}

/// `weights on_legs = "skirt_on_legs.glb" when_copying`
#[derive(Clone, Debug)]
pub struct Profile {
    pub name: Name,
    /// For the first few levels, from zero.
    pub paths: Vec<Name>,
    pub when_copying: bool,
}

/// `crowd horde(dead = false) on operator { ... }`
#[derive(Debug)]
pub struct Crowd {
    /// A graph at rest, whose output [`PICKED`] is a state.
    pub picker: Function,
    pub states: Vec<SharedState>,
    /// `blends 16 over 0.2s`
    pub blends: Option<(Expr, Expr)>,
}

pub const PICKED: &str = "picked";

/// `state Idle = ["A", "B"] offsets 4` or `state Fall = "Fall" on_demand 8 then GetUp`
#[derive(Debug)]
pub struct SharedState {
    pub name: Name,
    pub clips: Expr,
    pub count: Option<Expr>,
    pub on_demand: bool,
    pub then: Option<Name>,
}

/// `lod 1 drops fingers` is a mask, whose name is this and the level.
pub const LOD: &str = "lod ";

/// What a contract can ask for, by the word that starts its line.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Demand {
    Slot,
    Machine,
    Input,
    Output,
    Member(MemberKind),
    /// Its name is the word itself.
    Flipbook,
}

/// `montage reload in UpperBody { ... }`
#[derive(Debug)]
pub struct Montage {
    pub name: Name,
    pub slot: Name,
    /// `fade in 0.1s smooth, out 0.2s`; either may be left out.
    pub fades: [Option<Over>; 2],
    /// `rate 1.5`
    pub rate: Option<Expr>,
    /// `section shell = "Reload_Shell" { at 12f: ShellIn } -> shell`, as a clip and the name after
    /// the arrow, which may be `stop`.
    pub sections: Vec<(Clip, Option<Name>)>,
    /// `track Legs = "Lunge"`, as a clip that has the name of its slot.
    pub tracks: Vec<Clip>,
    pub cast: Cast,
}

/// The lines that make a montage an interaction.
#[derive(Debug, Default)]
pub struct Cast {
    pub roles: Vec<Role>,
    /// The three parts of `contact attacker."hand_r" on victim.belt during 10f..30f`.
    pub contacts: Vec<[Expr; 3]>,
    /// `align by 12f`
    pub align_by: Option<Expr>,
    pub loops: Option<Span>,
}

/// `role victim = "TakenDown" at vec3(0, 0, 1) facing 180deg share 30%`
#[derive(Debug)]
pub struct Role {
    pub name: Name,
    /// The index of its clip among the montage's sections. A door or a ledge has none.
    pub section: Option<usize>,
    pub at: Option<Expr>,
    pub facing: Option<Expr>,
    pub share: Option<Expr>,
}

/// `ragdoll doll from body { ... }`
#[derive(Debug)]
pub struct Ragdoll {
    pub name: Name,
    pub from: Name,
    pub mass: Option<Expr>,
    pub bodies: Vec<RagdollBody>,
    pub without: Vec<Expr>,
    /// Each `overlap` or `collide` line, its bones, and whether they collide.
    pub pairs: Vec<(Span, Vec<Expr>, bool)>,
}

/// `body "calf_l" { mass 3, bend 0deg..140deg }`
#[derive(Debug)]
pub struct RagdollBody {
    pub bone: Expr,
    pub mass: Option<Expr>,
    pub radius: Option<Expr>,
    /// `from` and `to`.
    pub ends: [Option<Expr>; 2],
    /// `twist`, `bend` and `swing`.
    pub ranges: [Option<Expr>; 3],
}

/// `interface Weapon { ... }`, `layers Gun: Weapon { ... }` or `layers Rifle extends Gun { ... }`
#[derive(Debug)]
pub struct Layers {
    pub name: Name,
    pub parent: Parent,
    /// `let carry: Clip`, `let carry = "Idle"` or both, with `true`; or `carry = "Idle"`, with `false`.
    pub data: Vec<(bool, Param)>,
    /// Nodes and `fn`s, which in an interface need no body. Each is given a last parameter
    /// `self: Self`, both names having the span of the function's name.
    pub functions: Vec<Function>,
}

#[derive(Debug)]
pub enum Parent {
    /// It is an interface.
    None,
    Implements(Name),
    Extends(Name),
}

/// `skeleton operator from knight { ... }`
#[derive(Debug)]
pub struct Skeleton {
    pub name: Name,
    /// `skeleton operator: Biped, Armed from knight`
    pub contracts: Vec<Name>,
    /// An asset's name, or a path as a string.
    pub from: Expr,
    /// The skeleton whose members it has too.
    pub like: Option<Name>,
    pub members: Vec<Member>,
}

/// `retarget operator -> large { ... }`
#[derive(Debug)]
pub struct Retarget {
    pub from: Name,
    pub to: Name,
    /// The entries of `translation orient_and_scale, "root": animation`.
    pub translation: Vec<(Option<Expr>, Name)>,
    /// `rest "Stand" at 1s`
    pub rests: Vec<(Expr, Option<Expr>)>,
    /// The entries of `offset "head": euler(pitch: 5deg)`.
    pub offsets: Vec<(Expr, Expr)>,
    /// `at load` or `at run_time`
    pub at_load: Option<bool>,
    pub no_ik: Option<Span>,
}

/// `database roaming from loco { ... }`
#[derive(Debug)]
pub struct Database {
    pub name: Name,
    pub sources: Vec<Expr>,
    pub bones: Vec<Expr>,
    pub history: Option<Expr>,
    pub trajectory: Option<Expr>,
    pub costs: Vec<(Name, Expr)>,
    pub mirror: bool,
}

/// `assembly ranger = hero { part cape, prop sword at grip }`
#[derive(Debug)]
pub struct Assembly {
    pub name: Name,
    pub base: Name,
    /// Each graph, and for a prop, how it is held.
    pub pieces: Vec<(Name, Option<Hold>)>,
}

/// The socket that a prop is at, and perhaps its own that it is held `by`.
pub type Hold = (Name, Option<Name>);

/// `chain LeftLeg = "thigh_l".."foot_l"`
#[derive(Debug)]
pub struct Member {
    pub kind: MemberKind,
    pub name: Name,
    pub value: Expr,
    /// What follows `in`, in `virtual grip = "hand_l" in "hand_r"`.
    pub space: Option<Expr>,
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
    /// Whether it is `clips`, whose source is a wildcard.
    pub many: bool,
    pub source: Expr,
    pub options: Vec<(Span, ClipOption)>,
    pub packing: Packing,
}

#[derive(Debug)]
pub enum ClipOption {
    Once,
    /// `rate 1.5`
    Rate(Expr),
    Reverse,
    /// `additive`, `additive from 0f`, `additive from "Aim"` or `additive from "Aim" at 0f`
    Additive {
        from: Option<Expr>,
        at: Option<Expr>,
        /// Whether `in model` follows.
        in_model: bool,
    },
    /// `curve Grip = [0f: 0, 20f: 1]`
    Curve {
        name: Name,
        keys: Expr,
    },
    RootMotion,
    InPlace,
    /// `distance 1.4m`
    Distance(Expr),
    /// One of `marker left at 0f, right at 16f`
    Marker {
        name: Name,
        at: Expr,
    },
    /// `markers from "foot_l", "foot_r"`
    MarkersFrom(Vec<Expr>),
    /// `at 0f: Footstep(Left)`
    Event {
        at: Expr,
        event: Expr,
    },
    /// `during 0f..9f: Hitbox(30)` or `during 0f..9f: Reach by blade`
    Window {
        during: Expr,
        window: Expr,
        by: Option<Expr>,
    },
    /// `planted "foot_l": [0f..4f, 16f..]`
    Planted {
        foot: Expr,
        during: Expr,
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
    /// `graph assassin(...): Operator, Other on operator`
    pub contracts: Vec<Name>,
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
    pub pick: Pick,
    pub name: Name,
    pub docs: String,
    pub params: Vec<Param>,
    pub result: Type,
    pub rows: Vec<Row>,
    /// Whether a row was left out because it did not parse, so that gaps prove nothing.
    pub damaged: bool,
}

/// How a chooser picks among the rows that match.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Pick {
    First,
    /// `random chooser`; a line `no_repeat` among its rows sets the flag.
    Random {
        no_repeat: bool,
    },
    /// `best chooser`
    Best,
}

/// A row of a chooser, or an arm of a `match`.
#[derive(Debug)]
pub struct Row {
    /// Empty for `else`.
    pub cells: Vec<Pattern>,
    /// Of the cells, or of the `else`.
    pub span: Span,
    pub value: Expr,
    /// What follows `weight` in a random chooser, or `score` in a best one.
    pub rank: Option<Expr>,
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
    /// `idle`, or after a module's name, `knight.idle`.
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
    /// The rest pose, which a script does not write so.
    Rest,
    /// An `If` or a `Match`, with the `over` written before its first brace.
    Fading(Box<Expr>, Box<Over>),
    Machine(Box<Machine>),
    /// `locomotion is stop`; it binds as a comparison does.
    Is(Box<Expr>, Name),
    /// The statement `emit Landed` or `emit Footstep(Left)`
    Emit(Box<Expr>),
}

/// `over 0.2s`, then perhaps an easing.
#[derive(Debug)]
pub struct Over {
    pub time: Expr,
    /// A `Name`, such as `inertial` or `smooth`; or an `Array`, such as `[0: 0, 0.3: 0.8, 1: 1]`.
    pub easing: Option<Expr>,
    /// `faster upper by 3`
    pub faster: Option<(Expr, Option<Expr>)>,
}

/// `machine locomotion over 0.2s { ... }`
#[derive(Debug)]
pub struct Machine {
    pub name: Name,
    pub over: Option<Over>,
    /// `state idle = "Idle"` or `state stop { ... }`
    pub states: Vec<(Name, Expr)>,
    /// `alias grounded = idle | cycle`
    pub aliases: Vec<(Name, Vec<Name>)>,
    /// `conduit takeoff, landing`
    pub conduits: Vec<Name>,
    pub transitions: Vec<Transition>,
    /// Whether a line was left out because it did not parse.
    pub damaged: bool,
}

/// `idle | stop -> cycle when moving over 0.1s inertial do { ... }`
#[derive(Debug)]
pub struct Transition {
    /// States, aliases, conduits or `any`.
    pub from: Vec<Name>,
    pub to: Name,
    pub when: Option<Expr>,
    pub over: Option<Over>,
    /// A block.
    pub action: Option<Expr>,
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
