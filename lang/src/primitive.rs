//! What the library cannot write in the language, and so declares as `builtin fn`.

macro_rules! primitives {
    ($($variant:ident = $($name:literal)|*,)*) => {
        #[derive(Clone, Copy, Debug, PartialEq, Eq)]
        pub enum Primitive {
            $($variant,)*
        }

        impl Primitive {
            pub(crate) fn named(name: &str) -> Option<Self> {
                match name {
                    $($($name)|* => Some(Self::$variant),)*
                    _ => None,
                }
            }
        }
    };
}

primitives! {
    Vector = "vec2" | "vec3" | "quat",
    Transform = "transform",
    Int = "int",
    Float = "float",
    Abs = "abs",
    Min = "min",
    Max = "max",
    Floor = "floor",
    Ceil = "ceil",
    Sqrt = "sqrt",
    Sin = "sin",
    Cos = "cos",
    Tan = "tan",
    Asin = "_asin",
    Acos = "_acos",
    Atan2 = "atan2",
    Exp = "exp",
    Exp2 = "exp2",
    Log = "log",
    Log2 = "log2",
    Pow = "pow",
    Quotient = "_quotient",
    Remainder = "_remainder",
    Dot = "dot",
    IsFinite = "is_finite",
    Require = "require",
    Parent = "parent",
    Curve = "curve",
    FullBody = "_full_body",
    RestPose = "rest_pose",
    Sample = "sample",
    Mix = "mix",
    Layer = "layer",
    Add = "add",
}

impl Primitive {
    /// Whether it adds to the recipe, which only update may do.
    pub(crate) fn makes_pose(self) -> bool {
        matches!(self, Self::RestPose | Self::Sample | Self::Mix | Self::Layer | Self::Add)
    }
}
