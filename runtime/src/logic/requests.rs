//! What each service is asked. Its arguments are words of the scratch space, and are named and checked here.

use std::ops::Range;

use posec_ir::Service;
use posec_ir::layout::{logic, scratch, sync};
use posec_kernels::JointId;
use posec_package::tables::{EventId, Leg};

use super::fade::{Change, Entry, Fade};
use super::montage::{Command, Play, is_amount};
use super::sync::Advance;
use crate::def::GraphDef;
use crate::matching::Query;
use crate::recipe::{Recipe, words_within};

/// Each offset in one lies within its space, and each index within its table. A handle may still be of nothing.
pub enum Request<'a> {
    Question {
        pose: u32,
        question: Question,
    },
    Measure {
        clip: u32,
        measure: Measure,
    },
    /// Of the pose that the running rig edits.
    Footstep {
        pose: u32,
        leg: Leg,
        within: f32,
    },
    Advance(Advance),
    /// Zero is no group.
    Phase {
        group: u32,
    },
    Command {
        montage: u32,
        command: Command,
    },
    Play {
        slot: u32,
        play: Play,
    },
    InSlot {
        slot: u32,
    },
    Time {
        montage: u32,
    },
    PlaysAt {
        montage: u32,
        moment: f32,
    },
    Search(Query),
    Explain(Query),
    Random,
    /// A random chooser's last draw, which lies at some word of the logic block.
    Recall {
        at: usize,
    },
    Remember {
        at: usize,
        draw: u32,
    },
    /// Its payload is some words of the scratch space.
    Emit {
        event: EventId,
        payload: Range<usize>,
    },
    Fade {
        fade: Fade<'a>,
        order: FadeOrder,
    },
}

/// What a script asks of a pose.
pub enum Question {
    Curve {
        index: u32,
    },
    RootMotion,
    Remaining,
    Fired {
        event: u32,
    },
    Active {
        window: u32,
    },
    TimeLeft {
        window: u32,
    },
    TravelLeft {
        window: u32,
    },
    Reach {
        window: u32,
    },
    /// That of an event or a window, which goes to some words of the scratch space.
    Payload {
        index: u32,
        is_window: bool,
        to: Range<usize>,
    },
}

/// What a script asks of a clip's path, or of its markers.
pub enum Measure {
    Distance,
    DistanceAt { time: f32 },
    TimeAt { distance: f32 },
    TurnAt { time: f32 },
    MarkersAt { time: f32 },
    TimeAtMarkers { count: f32 },
}

pub enum FadeOrder {
    Start {
        branch: u32,
    },
    MayEnter(Entry),
    Switch(Change),
    Advance {
        moment: f32,
    },
    /// Fills in the record that starts at some word.
    Mix {
        at: u32,
    },
}

/// A service has room for this many arguments.
const ARGUMENTS: usize = (scratch::HEADER - scratch::SERVICE) as usize;

impl<'a> Request<'a> {
    /// `None` for arguments that no script's code would give.
    #[inline(always)]
    pub fn decode(
        graph: &'a GraphDef,
        service: Service,
        scratch: &[u32],
        logic: &[u32],
    ) -> Option<Self> {
        let args: &[u32; ARGUMENTS] = scratch.get(scratch::SERVICE as usize..)?.first_chunk()?;
        let (&[first, second, third, ..], float) = (args, f32::from_bits);
        let ask = |question| Self::Question { pose: Recipe(logic).pose(first), question };
        let amount = |word| Some(float(word)).filter(|&it| is_amount(it));
        let measure = |measure| Self::Measure { clip: first, measure };
        let command = |command| Self::Command { montage: first, command };
        let query = || Query::new(scratch, first, second, third);
        let memory = || {
            ((first as usize) < graph.program.memories.len())
                .then(|| (logic::HEADER + first) as usize)
        };
        Some(match service {
            Service::Curve if second as usize >= graph.resources.curves.len() => return None,
            Service::Curve => ask(Question::Curve { index: second }),
            Service::RootMotion => ask(Question::RootMotion),
            Service::Remaining => ask(Question::Remaining),
            Service::Fired => ask(Question::Fired { event: second }),
            Service::Active => ask(Question::Active { window: second }),
            Service::TimeLeft => ask(Question::TimeLeft { window: second }),
            Service::TravelLeft => ask(Question::TravelLeft { window: second }),
            Service::Distance => measure(Measure::Distance),
            Service::DistanceAt => measure(Measure::DistanceAt { time: float(second) }),
            Service::TimeAtDistance => measure(Measure::TimeAt { distance: float(second) }),
            Service::TurnAt => measure(Measure::TurnAt { time: float(second) }),
            Service::MarkersAt => measure(Measure::MarkersAt { time: float(second) }),
            Service::TimeAtMarkers => measure(Measure::TimeAtMarkers { count: float(second) }),
            Service::Phase => Self::Phase { group: first },
            Service::Footstep => {
                let rig = Recipe(logic).rig_call(scratch[scratch::RECORD as usize]);
                let [top, foot] = [first, second].map(|joint| JointId(joint as u16));
                let (pose, leg) = (Recipe(logic).pose(rig.base), Leg { top, foot });
                Self::Footstep { pose, leg, within: float(third) }
            }
            Service::Advance => {
                let &[group, rate, strides, is_shared, start, ..] = args;
                words_within(logic, group, sync::WORDS)?;
                let (rate, strides, is_shared) = (float(rate), strides != 0, is_shared != 0);
                Self::Advance(Advance { group, rate, strides, is_shared, start: float(start) })
            }
            Service::Start => command(Command::Start(float(second))),
            Service::Stop => command(Command::Stop(amount(second))),
            Service::SetRate => command(Command::SetRate(amount(second)?)),
            Service::SetTime => command(Command::SetTime(amount(second)?)),
            Service::Pause => command(Command::Pause(second != 0)),
            Service::Time => Self::Time { montage: first },
            Service::InSlot => Self::InSlot { slot: first },
            Service::Play => {
                let fades = [amount(args[3])?, amount(args[4])?];
                Self::Play { slot: first, play: Play { clip: second, rate: amount(third)?, fades } }
            }
            Service::Reach => ask(Question::Reach { window: second }),
            Service::Payload => {
                let schemas = if third != 0 { &graph.window_schemas } else { &graph.event_schemas };
                let to = words_within(
                    scratch,
                    args[3],
                    graph.schemas[*schemas.get(second as usize)?].words,
                )?;
                ask(Question::Payload { index: second, is_window: third != 0, to })
            }
            Service::JumpTo => command(Command::Jump(second)),
            Service::Next => command(Command::Next(second)),
            Service::PlaysAt => Self::PlaysAt { montage: first, moment: float(second) },
            Service::Search => Self::Search(query()?),
            Service::Explain => Self::Explain(query()?),
            Service::Random => Self::Random,
            Service::Recall => Self::Recall { at: memory()? },
            Service::Remember => Self::Remember { at: memory()?, draw: second },
            Service::Emit => {
                let &[event, payload, words, ..] = args;
                let schema = *graph.event_schemas.get(event as usize)?;
                (graph.schemas[schema].words == words).then_some(())?;
                Self::Emit {
                    event: EventId(event),
                    payload: words_within(scratch, payload, words)?,
                }
            }
            Service::StartFade => {
                Self::of_fade(graph, logic, args, FadeOrder::Start { branch: third })?
            }
            Service::MayEnter => {
                let &[_, _, to, tail, is_new, moment, ..] = args;
                let (is_done, is_new) = (float(tail) > 0.0, is_new != 0);
                let entry = Entry { to, moment: float(moment), is_done, is_new };
                Self::of_fade(graph, logic, args, FadeOrder::MayEnter(entry))?
            }
            Service::Switch => {
                let &[_, _, to, lasts, easing, is_inertial, tail, moment, has_run, ..] = args;
                let [lasts, tail, moment] = [lasts, tail, moment].map(float);
                let (is_inertial, has_run) = (is_inertial != 0, has_run != 0);
                let change = Change { to, lasts, easing, is_inertial, tail, moment, has_run };
                Self::of_fade(graph, logic, args, FadeOrder::Switch(change))?
            }
            Service::AdvanceFade => {
                Self::of_fade(graph, logic, args, FadeOrder::Advance { moment: float(third) })?
            }
            Service::MixFade => Self::of_fade(graph, logic, args, FadeOrder::Mix { at: third })?,
        })
    }

    /// The first two arguments are where a fade's state lies, and where its shape does.
    #[inline(always)]
    fn of_fade(
        graph: &'a GraphDef,
        logic: &[u32],
        &[state, shape, ..]: &[u32; ARGUMENTS],
        order: FadeOrder,
    ) -> Option<Self> {
        let fade = Fade::new(graph, logic, state, shape)?;
        let fits = match order {
            FadeOrder::Start { branch: to }
            | FadeOrder::MayEnter(Entry { to, .. })
            | FadeOrder::Switch(Change { to, .. }) => to < fade.count,
            FadeOrder::Advance { .. } => true,
            FadeOrder::Mix { at } => fade.fits_mix(logic, at),
        };
        fits.then_some(Self::Fade { fade, order })
    }
}
