//! What a release has promised to a game. It stops compiling if any of that changes, and it may only gain lines.

use std::any::Any;
use std::fmt::{Debug, Display};

use bevy::prelude::*;
use bevy_posec::posec::{Engine, Error, Instance, Program};
use bevy_posec::{Animator, ExternContext, Inputs, PoseEvent, PosecPlugin, PosecSystems, Script};

const _: fn(Engine) -> PosecPlugin = PosecPlugin::new;
const _: fn(Box<dyn Any + Send + Sync>) -> ExternContext = ExternContext;
const _: PosecSystems = PosecSystems;

const _: fn(Handle<Script>) -> Animator = Animator::new;
const _: fn(Animator, String) -> Animator = Animator::graph;
const _: fn(Animator, bool) -> Animator = Animator::root_motion;
const _: fn(&Animator) -> Option<&Instance> = Animator::instance;
const _: fn(&mut Animator) -> Option<&mut Instance> = Animator::instance_mut;
const _: fn(&Animator, &str) -> Option<f32> = Animator::output;

const _: fn(&mut Inputs, &'static str, f32) = Inputs::set;
const _: fn(&mut Inputs, &'static str, f32) = Inputs::fire;
const _: fn(&mut Inputs, &'static str, &'static str, &'static str) = Inputs::choose;
const _: [fn(&mut Inputs, &'static str); 2] = [Inputs::start, Inputs::stop];

const _: fn(&PoseEvent) -> Entity = PoseEvent::entity;
const _: fn(&PoseEvent) -> &str = PoseEvent::name;
const _: fn(&PoseEvent) -> f32 = PoseEvent::weight;
const _: fn(&PoseEvent) -> Result<(f32,), Error> = PoseEvent::payload;

const _: fn(&Script) -> Option<&Program> = Script::program;
const _: fn(&Script) -> Option<&Error> = Script::error;

const _: fn() =
    traits::<PosecPlugin, PosecSystems, ExternContext, Animator, Inputs, PoseEvent, Script>;

fn traits<
    P: Plugin + Default + Debug,
    S: SystemSet + Copy + Eq,
    X: Resource,
    A: Component,
    I: Component + Default,
    E: Message + Clone + Debug + Display,
    F: Asset + Clone + Debug,
>() {
}
