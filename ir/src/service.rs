//! What code can ask of the runtime.

/// A call out of the code. Its arguments and its result are in the scratch space.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum HostCall {
    /// An `extern fn`, by its place in the graph's list of them.
    Extern(u32),
    Service(Service),
    /// Shows a value to the debugger, by its place in the graph's list of such points.
    TracePoint(u32),
}

macro_rules! services {
    ($($variant:ident = $number:literal $name:literal,)*) => {
        /// A primitive that the runtime supplies as a graph runs. Baked files hold these numbers, so none may change.
        #[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
        #[repr(u32)]
        pub enum Service {
            $($variant = $number,)*
        }

        impl Service {
            pub const ALL: &[Self] = &[$(Self::$variant),*];

            pub fn numbered(number: u32) -> Option<Self> {
                match number {
                    $($number => Some(Self::$variant),)*
                    _ => None,
                }
            }

            /// By the name of its `builtin fn` in the library.
            pub fn named(name: &str) -> Option<Self> {
                match name {
                    $($name => Some(Self::$variant),)*
                    _ => None,
                }
            }
        }
    };
}

services! {
    Curve = 0 "_pose_curve",
    RootMotion = 1 "_pose_get_root_motion",
    Remaining = 2 "_pose_get_remaining",
    Fired = 3 "_pose_fired",
    Active = 4 "_pose_active",
    TimeLeft = 5 "_pose_time_left",
    TravelLeft = 6 "_pose_travel_left",
    Distance = 7 "_clip_get_distance",
    DistanceAt = 8 "_clip_distance_at",
    TimeAtDistance = 9 "_clip_time_at_distance",
    Advance = 10 "_advance",
    Start = 11 "_start",
    Stop = 12 "_stop",
    JumpTo = 13 "_jump_to",
    Next = 14 "_next",
    Random = 15 "_random",
    Recall = 16 "_recall",
    Remember = 17 "_remember",
    Search = 18 "_search",
    Explain = 19 "_explain",
    Footstep = 27 "_forecast_foot",
    TurnAt = 28 "_clip_turn_at",
    Phase = 29 "_sync_get_phase",
    MarkersAt = 30 "_clip_markers_at",
    TimeAtMarkers = 31 "_clip_time_at_markers",
    SetRate = 32 "_set_rate",
    SetTime = 33 "_set_time",
    Pause = 34 "_pause",
    Time = 35 "_montage_get_time",
    Play = 36 "_play",
    InSlot = 37 "_slot_get_montage",
    Reach = 38 "_pose_reach",
    // The compiler alone calls these.
    Payload = 39 "_payload",
    Emit = 20 "_emit",
    StartFade = 21 "_start_fade",
    MayEnter = 22 "_may_enter",
    PlaysAt = 23 "_plays_at",
    Switch = 24 "_switch",
    AdvanceFade = 25 "_advance_fade",
    MixFade = 26 "_mix_fade",
}
