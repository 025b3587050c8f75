//! A checked program: every name resolved, every expression typed, every conversion written out,
//! and a copy of each generic function for each set of types that it is used with.

mod bodies;
mod clips;
mod crowds;
mod fades;
mod walk;

use std::collections::BTreeMap;

pub use posec_package::tables::{Amount, MontageFade, Role, Tune, TuneKind};
use rustc_hash::FxHashMap;

pub use self::bodies::{
    Assembly, BoneOffset, COSTS, Database, Piece, Ragdoll, Retarget, Translation,
};
pub use self::clips::{
    Clip, ClipEvent, ClipWindow, Curve, Event, EventId, Mark, Montage, Planted, Reference, Root,
    Section, Slot, Window,
};
pub use self::crowds::{Crowd, SharedState, Skin};
pub use self::fades::{
    Blend, Diagram, Fade, Machine, Probe, ProbeKind, Profile, Steering, Transition,
};
pub use crate::ast::{Binary, BindingKind, MemberKind, Unary};
use crate::ast::{Demand, Name};
use crate::types::NAMED;
use crate::{AssetId, Catalog, EnumId, Primitive, Span, StructId, Type};

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct FunctionId(pub u32);

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct LocalId(pub u32);

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct ClipId(pub u32);

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct CurveId(pub u32);

#[derive(Debug, Default)]
pub struct Program {
    pub enums: Vec<Enum>,
    pub structs: Vec<Struct>,
    pub functions: Vec<Function>,
    /// Every asset's clips, then the declared ones.
    pub clips: Vec<Clip>,
    pub curves: Vec<Curve>,
    pub skeletons: Vec<Skeleton>,
    pub virtuals: Vec<Virtual>,
    pub retargets: Vec<Retarget>,
    /// A database's handle is one more than its index.
    pub databases: Vec<Database>,
    pub ragdolls: Vec<Ragdoll>,
    pub graphs: Vec<Graph>,
    pub assemblies: Vec<Assembly>,
    pub crowds: Vec<Crowd>,
    pub skins: Vec<Skin>,
    pub platforms: Vec<crate::ast::Platform>,
    pub events: Vec<Event>,
    /// The library's event for the end of a montage.
    pub ended: Option<EventId>,
    /// The library's node that turns a pose's expressions into morphs, if any asset has expressions.
    pub express: Option<FunctionId>,
    /// The library's node that aligns a role and holds its contacts, if any montage has roles.
    pub interact: Option<FunctionId>,
    pub windows: Vec<Window>,
    pub tunes: Vec<Tune>,
    /// The constants that give the values of montages' easings.
    pub easings: Vec<FunctionId>,
    pub slots: Vec<Slot>,
    /// A montage's handle is one more than its index.
    pub montages: Vec<Montage>,
    pub sections: Vec<String>,
    pub diagrams: Vec<Diagram>,
    /// By the span of each chooser's name. One too tangled to search is left out.
    pub tables: BTreeMap<Span, Table>,
    /// The name of each member that some layers give again, with that in its first declaration.
    pub overrides: Vec<(Span, Span)>,
    /// Whether anything fades, so that code can be muted.
    pub fades: bool,
    /// The names of the random choosers that remember their last draw.
    pub memories: Vec<String>,
    /// `knight.hero`, for each declaration that a host can also call by its bare name.
    pub long_names: Vec<String>,
}

impl Program {
    pub fn function(&self, id: FunctionId) -> &Function {
        &self.functions[id.0 as usize]
    }

    pub fn clip(&self, id: ClipId) -> &Clip {
        &self.clips[id.0 as usize]
    }

    /// The index of the retarget from one asset to another.
    pub fn retarget(&self, from: AssetId, to: AssetId) -> Option<usize> {
        self.retargets
            .iter()
            .position(|it| it.skeletons.map(|side| self.skeletons[side].asset) == [from, to])
    }

    /// The crowd whose members run a function to pick their states.
    pub fn crowd(&self, picker: FunctionId) -> Option<&Crowd> {
        self.crowds.iter().find(|crowd| crowd.name.span == self.function(picker).span)
    }

    /// A montage plays whole or not at all, so a section plays only where all the others do. A role plays by itself.
    pub fn plays_on(&self, clip: &Clip, asset: AssetId) -> bool {
        match clip.montage.filter(|_| !clip.is_role) {
            Some(index) => self.foreign_sources(&self.montages[index as usize], asset).is_empty(),
            None => clip.bodiless || self.reaches(clip.asset, asset),
        }
    }

    /// Those of a montage's sources that cannot play on an asset.
    pub fn foreign_sources(&self, montage: &Montage, asset: AssetId) -> Vec<(AssetId, Span)> {
        montage.sources.iter().copied().filter(|source| !self.reaches(source.0, asset)).collect()
    }

    fn reaches(&self, from: AssetId, to: AssetId) -> bool {
        from == to || self.retarget(from, to).is_some()
    }

    /// What a host calls an asset: the name that a script first gives it, with its module if another has that too.
    pub fn asset_name<'a>(&'a self, catalog: &'a Catalog, asset: AssetId) -> &'a str {
        let own = &catalog.asset(asset).name;
        let mut names = self.skeletons.iter().filter(|it| it.asset == asset).map(|it| &it.name);
        names.find(|name| bare_name(name) == own).unwrap_or(own)
    }

    pub fn enumeration(&self, id: EnumId) -> &Enum {
        &self.enums[id.0 as usize]
    }

    pub fn structure(&self, id: StructId) -> &Struct {
        &self.structs[id.0 as usize]
    }

    /// A type as a script writes it.
    pub fn type_name(&self, ty: &Type) -> String {
        let name = |ty| self.type_name(ty);
        match ty {
            Type::Enum(id) => self.enumeration(*id).name.clone(),
            Type::Struct(id) => self.structure(*id).name.clone(),
            Type::Array(element, Some(length)) if !matches!(**element, Type::Entry(..)) => {
                format!("[{}; {length}]", name(element))
            }
            Type::Array(element, _) => format!("[{}]", name(element)),
            Type::Entry(key, value) => format!("{}: {}", name(key), name(value)),
            Type::Trigger(payload) if **payload == Type::Nothing => "trigger".into(),
            Type::Trigger(payload) => format!("trigger<{}>", name(payload)),
            Type::Loose(Some(guess)) => name(guess),
            Type::Nothing | Type::Never => "nothing".into(),
            Type::Text => "Text".into(),
            Type::Machine(_) => "machine".into(),
            Type::Generic(_) => "T".into(),
            _ => NAMED.iter().find(|named| named.1 == *ty).map_or("_", |named| named.0).into(),
        }
    }
}

/// A host's name for a declaration, without any module.
pub fn bare_name(name: &str) -> &str {
    name.rsplit('.').next().unwrap_or(name)
}

#[derive(Clone, Debug)]
pub struct Enum {
    pub name: String,
    pub span: Span,
    pub variants: Vec<String>,
    /// For an interface, each of its layers that can only be extended, and what that lacks.
    pub incomplete: Vec<(String, String)>,
}

#[derive(Debug)]
pub struct Struct {
    pub name: String,
    pub span: Span,
    pub fields: Vec<(String, Type)>,
}

#[derive(Debug)]
pub struct Skeleton {
    pub name: String,
    pub file: crate::FileId,
    pub asset: AssetId,
    /// The first of the skeletons that it is `like`, or itself.
    pub family: usize,
    pub members: FxHashMap<(MemberKind, String), FunctionId>,
    /// The clips that a graph on it holds if it has a slot, so that a host can play them there.
    pub spare_clips: Vec<ClipId>,
}

/// A joint that is added to an asset's, to record one of those in the space of another.
#[derive(Debug)]
pub struct Virtual {
    /// No other joint of its asset has it.
    pub name: String,
    pub asset: AssetId,
    pub bone: u32,
    /// Its parent, or `None` for model space.
    pub space: Option<u32>,
}

#[derive(Debug)]
pub struct Graph {
    pub name: Name,
    /// Each of its parameters has a default.
    pub function: FunctionId,
    /// An index into the program's skeletons.
    pub skeleton: usize,
    pub outputs: Vec<(String, Type)>,
    pub promises: Vec<Promise>,
}

/// A chooser as a person sees it.
#[derive(Clone, Debug)]
pub struct Table {
    pub name: String,
    pub columns: Vec<String>,
    /// Each one's text, and whether it can win.
    pub rows: Vec<(String, bool)>,
    /// The inputs that reach `else`, as the cells of rows, which may overlap; and whether that is all.
    pub otherwise: Vec<Vec<String>>,
    pub is_whole: bool,
}

/// One thing that a contract demands.
#[derive(Clone, Debug)]
pub struct Promise {
    /// Where the graph or the skeleton names it.
    pub contract: Name,
    pub kind: Demand,
    pub name: Name,
}

#[derive(Debug)]
pub struct Function {
    pub name: String,
    /// What Rhai calls it. It cannot call a private one.
    pub host_name: Option<String>,
    pub span: Span,
    pub kind: Kind,
    /// They are the first locals.
    pub params: Vec<Param>,
    pub result: Type,
    pub locals: u32,
    pub body: Option<Expr>,
    /// Whether its body is short enough to copy into each caller, with the short ones it calls.
    pub small: bool,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Kind {
    /// Choosers and the constructors of structs too.
    Fn,
    Node,
    Rig,
    Graph,
    Extern,
    Builtin(Primitive),
    /// A top-level `let`, or a member of a skeleton.
    Constant,
}

#[derive(Debug)]
pub struct Param {
    pub name: String,
    pub ty: Type,
    /// It may use the parameters before it.
    pub default: Option<Expr>,
}

#[derive(Clone, Debug)]
pub struct Expr {
    pub kind: ExprKind,
    pub ty: Type,
    pub span: Span,
}

#[derive(Clone, Debug)]
pub enum ExprKind {
    Error,
    /// Also a `bool`, an enum's variant, and an event, a window, a slot, a montage or a section.
    Int(i32),
    Float(f32),
    /// Zero, or the identity.
    Zero,
    Text(String),
    Clip(ClipId),
    /// A quoted name that several assets have. It is the graph's own skeleton's, or else one of those that are nearest to its file.
    Takes(Vec<ClipId>, Vec<ClipId>),
    Curve(CurveId),
    /// Looked up in each graph's skeleton, as a `Member` is.
    Bone(String),
    Member(MemberKind, String),
    Context(Context),
    Local(LocalId),
    Constant(FunctionId),
    /// An array, an entry, a struct or a trigger, from its parts.
    Parts(Vec<Expr>),
    Repeat(Box<Expr>, Box<Expr>),
    /// A part of a struct, a transform, an entry or a trigger.
    Field(Box<Expr>, u32),
    /// Components of a vector.
    Swizzle(Box<Expr>, Vec<u8>),
    Property(Box<Expr>, Property),
    Index(Box<Expr>, Box<Expr>),
    /// From an int to a float, a bone to a socket, a bool to a trigger, a bone or an array to a
    /// chain, an array to one of a length, or a bone, a socket or a text to its label.
    Convert(Box<Expr>),
    Unary(Unary, Box<Expr>),
    Binary(Binary, Box<Expr>, Box<Expr>),
    /// Two bones, when its type is `Chain`.
    Range(Option<Box<Expr>>, Option<Box<Expr>>),
    Mask(Vec<MaskEntry>),
    /// A missing argument takes its default.
    Call(FunctionId, Vec<Option<Expr>>),
    Rig(Box<RigCall>),
    /// `model[bone]` and its kin, in the rig's own pose or another.
    Joint {
        pose: Option<Box<Expr>>,
        space: Space,
        bone: Box<Expr>,
    },
    /// `curve(c)`, in the rig's own pose or another.
    CurveValue {
        pose: Option<Box<Expr>>,
        curve: Box<Expr>,
    },
    If(Box<Expr>, Box<Expr>, Option<Box<Expr>>),
    /// The first row that matches. The last matches whatever is left.
    Match(Vec<Expr>, Vec<Row>),
    /// Its value is its last expression's.
    Block(Vec<Expr>),
    Bind(BindingKind, LocalId, Box<Expr>),
    /// Publishes a value, and is that value.
    Output(String, Box<Expr>),
    /// For `+=` and its kin, `old` holds the target's value while the new one is worked out.
    Assign {
        target: Box<Expr>,
        old: Option<LocalId>,
        value: Box<Expr>,
    },
    Loop(Box<Loop>),
    Return(Box<Expr>),
    Break,
    Fade(Box<Fade>),
    /// Whether a machine is in a state, or that state's weight.
    Standing {
        machine: Box<Expr>,
        state: u32,
        weighs: bool,
    },
    /// With its payload.
    Emit(EventId, Box<Expr>),
    /// That of the event of some index which a pose last fired, or of its window.
    Payload {
        pose: Box<Expr>,
        index: u32,
        is_window: bool,
    },
    /// The second, whose state starts afresh if the first holds.
    Restart(Box<Expr>, Box<Expr>),
    /// The meanings of a name that has several. Found only while checking.
    Choice(Vec<Expr>),
}

/// What a body can read without declaring it.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Context {
    Dt,
    Entered,
    Root,
    Lod,
    Origin,
    /// With its index.
    Tune(u32),
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Property {
    /// Of an array or a chain.
    Len,
    Duration,
    Loops,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Space {
    Local,
    Model,
    World,
    BindLocal,
    BindModel,
}

#[derive(Clone, Debug)]
pub struct MaskEntry {
    /// A `Bone` or a `Chain`.
    pub bones: Expr,
    /// Whether all below the bone count too.
    pub below: bool,
    pub weight: Option<Expr>,
}

#[derive(Clone, Debug)]
pub struct RigCall {
    pub rig: FunctionId,
    /// The pose to edit. In a rig there is none: the edit goes on in the caller's pose.
    pub pose: Option<Expr>,
    pub weight: Option<Expr>,
    pub args: Vec<Option<Expr>>,
}

/// A `for`; or, if it collects its body's values, a comprehension.
#[derive(Clone, Debug)]
pub struct Loop {
    pub local: LocalId,
    /// An array, a chain, or a `Range` of two ints.
    pub over: Expr,
    pub body: Expr,
    pub collects: bool,
    /// The locals that the body assigns to.
    pub assigned: Vec<LocalId>,
}

#[derive(Clone, Debug)]
pub struct Row {
    /// For each column, the tests of which one must pass. An empty list passes anything.
    pub cells: Vec<Vec<Test>>,
    pub value: Expr,
}

/// Bounds are exact values of the column's type, with a `bool` or a variant as its number.
#[derive(Clone, Copy, Debug)]
pub enum Test {
    Equal(f64),
    /// Half-open.
    Range(Option<f64>, Option<f64>),
}
