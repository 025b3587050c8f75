//! What the library cannot write in the language, and so declares as `builtin fn`.

pub use posec_ir::Service;

macro_rules! primitives {
    ($($variant:ident = $($name:literal)|*,)*) => {
        #[derive(Clone, Copy, Debug, PartialEq, Eq)]
        pub enum Primitive {
            $($variant,)*
            Service(Service),
            Avatar(AvatarPart),
        }

        impl Primitive {
            pub(crate) fn named(name: &str) -> Option<Self> {
                match name {
                    $($($name)|* => Some(Self::$variant),)*
                    _ => (Service::named(name).map(Self::Service))
                        .or_else(|| AvatarPart::named(name).map(Self::Avatar)),
                }
            }
        }
    };
}

primitives! {
    Vector = "vec2" | "vec3" | "quat",
    Parts = "transform" | "hit_when",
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
    Known = "_known",
    Parent = "parent",
    IsBelow = "is_below",
    BonesBelow = "bones_below",
    BonesBetween = "bones_between",
    Curve = "curve",
    FullBody = "_full_body",
    RestPose = "rest_pose",
    Sample = "sample",
    Bounce = "_bounce",
    Mix = "mix",
    Layer = "layer",
    Add = "add",
    WithCurve = "with_curve",
    WithRootMotion = "_with_root_motion",
    AddRootMotion = "_add_root_motion",
    Inertialize = "inertialize",
    Jump = "_jump",
    Hold = "_hold",
    Changed = "_changed",
    IsCopy = "_is_copy",
    Slot = "slot",
    NoSync = "_no_sync" | "_no_clip" | "_no_montage",
    NewSync = "_new_sync",
    SampleInStep = "_sample_in_step",
    Join = "_join",
    Playing = "_montage_get_playing",
    Section = "_montage_get_section",
    MontageWeight = "_montage_get_weight",
    Muted = "_muted",
    Smoothed = "_smoothed",
    Physical = "_physical",
    Tick = "_tick",
    Strike = "_strike",
    Blank = "_no_hit",
    RagdollState = "_state_of",
    Alignment = "_alignment",
    RoleWeight = "role_weight",
    RoleClip = "_role_clip",
    IsLimp = "_is_limp",
    ContactHands = "_contact_hands",
    ContactGoal = "_contact_goal",
    ContactLimbs = "_contact_limbs",
    StandingLegs = "_standing_legs",
    Hips = "_hips",
}

/// Something that the graph's asset says of itself, if it is a VRM. Each is known when compiling.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum AvatarPart {
    Expressions,
    BoundMorphs,
    GazeCurves,
    GazeOrigin,
    GazingEyes,
    GazingExpressions,
    Constraints,
    SpringAnchors,
    SpringBones,
    SpringLinks,
    SpringColliders,
    ColliderLists,
    MostColliders,
}

impl AvatarPart {
    fn named(name: &str) -> Option<Self> {
        Some(match name {
            "_expressions" => Self::Expressions,
            "_bound_morphs" => Self::BoundMorphs,
            "_gaze_curves" => Self::GazeCurves,
            "_gaze_origin" => Self::GazeOrigin,
            "_gazing_eyes" => Self::GazingEyes,
            "_gazing_expressions" => Self::GazingExpressions,
            "_node_constraints" => Self::Constraints,
            "_spring_anchors" => Self::SpringAnchors,
            "_spring_bones" => Self::SpringBones,
            "_spring_links" => Self::SpringLinks,
            "_spring_colliders" => Self::SpringColliders,
            "_collider_lists" => Self::ColliderLists,
            "_most_colliders" => Self::MostColliders,
            _ => return None,
        })
    }
}

impl Primitive {
    /// What it does that only update may, if anything.
    pub(crate) fn logic(self) -> Option<&'static str> {
        use self::Service::{Distance, DistanceAt, Random, Recall, Remember, TimeAtDistance};
        use self::Service::{Footstep, MarkersAt, Phase, TimeAtMarkers, TurnAt};
        use Primitive::*;
        match self {
            RestPose | Sample | Mix | Layer | Add | WithCurve | WithRootMotion | AddRootMotion
            | Inertialize | Jump | Hold => Some("make a pose"),
            Smoothed | Physical | Strike | Slot | Bounce | NewSync | SampleInStep | Join => {
                Some("make a pose")
            }
            Service(Distance | DistanceAt | TimeAtDistance) => None,
            Service(Footstep | TurnAt | Phase | MarkersAt | TimeAtMarkers) => None,
            Service(Random | Recall | Remember) => Some("draw a random number"),
            Service(self::Service::Search | self::Service::Explain) => Some("make a pose"),
            Service(_) | Muted => Some("control a montage, or ask a pose what happened"),
            _ => None,
        }
    }
}
