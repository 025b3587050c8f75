//! Machines and fading branches, which are one construct with two ways to steer it.

use super::{Expr, LocalId};
use crate::{Span, Type};

/// Poses of which one is current, while those before it fade out.
#[derive(Clone, Debug)]
pub struct Fade {
    pub branches: Vec<Expr>,
    /// Each gives the current branch's weight from `progress`, which goes from 0 to 1.
    pub easings: Vec<Expr>,
    pub progress: LocalId,
    pub profiles: Vec<Profile>,
    pub steering: Steering,
}

/// The joints that go faster than the rest, in the fades that have one easing.
#[derive(Clone, Debug)]
pub struct Profile {
    pub easing: u32,
    pub mask: Expr,
    /// How many times as fast.
    pub times: f32,
}

#[derive(Clone, Debug)]
pub enum Steering {
    /// An int says which branch is current.
    Select(Box<Expr>, Box<Blend>),
    Machine(Box<Machine>),
}

/// How one branch takes over from another.
#[derive(Clone, Debug)]
pub struct Blend {
    pub time: Expr,
    /// Without one, it is linear.
    pub easing: Option<u32>,
    pub inertial: bool,
}

#[derive(Clone, Debug)]
pub struct Machine {
    /// An index into the program's diagrams.
    pub id: u32,
    /// The machine itself, for `is` and `.weight`.
    pub local: LocalId,
    pub elapsed: LocalId,
    /// In a condition, how long its transition lasts.
    pub lasts: LocalId,
    /// In a probe, the current state's pose.
    pub pose: LocalId,
    /// The `keep`s of states that transitions name.
    pub kept: Vec<(LocalId, String, Type)>,
    pub probes: Vec<Probe>,
    /// Of a transition that has none of its own.
    pub blend: Blend,
    pub transitions: Vec<Transition>,
}

/// Something that a condition asks of the current state's pose. At the start of an update, it has the last one's answer.
#[derive(Clone, Debug)]
pub struct Probe {
    /// As it is written.
    pub name: String,
    pub kind: ProbeKind,
    pub local: LocalId,
    /// Its value on entering a state.
    pub first: Expr,
    pub update: Expr,
    /// For each state, whether a way out of it asks.
    pub states: Vec<bool>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum ProbeKind {
    /// The seconds left of the first pass, which `done` compares with the transition's length.
    Done,
    Remaining,
    /// `fired` or `active`.
    Note,
    HasRun,
}

/// States are numbered from zero, and conduits after them.
#[derive(Clone, Debug)]
pub struct Transition {
    /// Its place among its diagram's arrows.
    pub index: u32,
    pub from: Vec<u32>,
    /// The states that it leaves only through `any` or an alias, and so does not lead back to.
    pub indirect: Vec<u32>,
    pub to: u32,
    pub when: Option<Expr>,
    pub blend: Option<Blend>,
    pub action: Option<Expr>,
}

/// A machine as a person sees it.
#[derive(Clone, Debug)]
pub struct Diagram {
    pub name: String,
    /// Its file and its line.
    pub place: (String, u32),
    pub states: Vec<String>,
    pub conduits: Vec<String>,
    /// From, to, and what is written after them.
    pub arrows: Vec<(Vec<u32>, u32, String)>,
    /// For each arrow, its line, and the states that it leaves as they are written.
    pub sources: Vec<(u32, String)>,
    /// Where its name is written, each of its nodes, and each arrow.
    pub spans: (Span, Vec<Span>, Vec<Span>),
}

impl Diagram {
    /// The states and then the conduits, as arrows number them.
    pub fn nodes(&self) -> impl Iterator<Item = &str> {
        self.states.iter().chain(&self.conduits).map(String::as_str)
    }
}
