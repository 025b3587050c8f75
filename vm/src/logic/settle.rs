//! The end of an update: the final weights give its root motion, its events, the members of its
//! sync groups, and the inertializers that its jumps reach.

use posec_assets::Stride;
use posec_compiler::layout::{logic, record, sample, sync};
use posec_kernels::Transform;

use super::queries::add_travel;
use super::weigh::Listed;
use super::{Recipe, Scales, Span, double, set_double};
use crate::fault::Misuse;
use crate::instance::{Parts, write_root};

/// The most events that clips can send in one update.
pub const MOST_EVENTS: u64 = 65_536;

pub fn transform(Stride { position, yaw }: Stride) -> Transform {
    let (sin, cos) = if yaw == 0.0 { (0.0, 1.0) } else { libm::sincos(yaw / 2.0) };
    Transform {
        position: position.map(|x| x as f32),
        rotation: [0.0, sin as f32, 0.0, cos as f32],
        ..Transform::IDENTITY
    }
}

pub fn settle(Parts { logic, host, .. }: &mut Parts) {
    let code = host.code;
    let (mut motion, mut events) = (Stride::default(), 0u64);
    Scales::with(code, |scales| {
        // The logic block is read while it is weighed, so what is to be written waits in `listed`.
        let (recipe, mut listed) = (Recipe(logic), std::mem::take(&mut scales.listed));
        scales.weigh(code, recipe, logic[logic::POSE as usize], None, |at, share| {
            if code.travels {
                add_travel(code, recipe, at, share, &mut motion);
            }
            if at != record::REST && recipe.kind(at) == record::SAMPLE && share.weight() > 0.0 {
                let mut crossed = 0u64;
                if code.eventful {
                    Span::each(code, recipe, at, |span| {
                        crossed = crossed.saturating_add(span.crossings().count)
                    });
                }
                events = events.saturating_add(crossed);
                listed.push(Listed {
                    at,
                    weight: share.weight().min(1.0),
                    has_events: crossed > 0,
                    group: recipe
                        .is(at, sample::SHARED)
                        .then(|| recipe.word(at, record::SAMPLE_SOURCE)),
                    carries: share.travel > 0.0,
                });
            }
        });
        logic[logic::EVENTFUL as usize] = 0;
        listed.iter().for_each(|&sample| list(logic, sample, &listed));
        listed.clear();
        scales.listed = listed;
        if std::mem::take(&mut logic[logic::JUMPED as usize]) != 0 {
            pass_jumps_on(scales, logic);
        }
    });
    if events > MOST_EVENTS {
        host.faults.count(
            Misuse::Events as i32,
            0,
            u32::try_from(events - MOST_EVENTS).unwrap_or(u32::MAX),
        );
    }
    if code.travels && !move_root(logic, motion) {
        host.faults.misuse(Misuse::Motion, 0);
    }
}

/// Puts a sample on the lists that want it. In a sync group, a layer or an additive follows the
/// clips that carry the character, and sets the pace only if there are none.
fn list(
    logic: &mut [u32],
    Listed { at, weight, has_events, group, carries }: Listed,
    all: &[Listed],
) {
    let leads = |_: &u32| carries || !all.iter().any(|other| other.carries && other.group == group);
    let lists = [
        (group.filter(leads).map(|group| group + sync::MEMBERS), record::SAMPLE_MEMBER),
        (has_events.then_some(logic::EVENTFUL), record::SAMPLE_EVENTFUL),
    ];
    for (head, link) in lists.into_iter().filter_map(|(head, link)| Some((head?, link))) {
        logic[(at + record::SAMPLE_WEIGHT) as usize] = weight.to_bits();
        logic[(at + link) as usize] = std::mem::replace(&mut logic[head as usize], at);
    }
}

/// Carries each jump up the recipe to the first inertializer on each way.
fn pass_jumps_on(Scales { visited, jumps, .. }: &mut Scales, logic: &mut [u32]) {
    for &at in visited.iter().rev() {
        let recipe = Recipe(logic);
        let within = |field| jumps[recipe.word(at, field) as usize];
        let seconds = match recipe.kind(at) {
            record::SAMPLE => 0.0,
            record::MIX => {
                recipe.entries(at).map(|(pose, _)| jumps[pose as usize]).fold(0.0, f32::max)
            }
            record::LAYER | record::ADD => within(record::BASE).max(within(record::LAYER_TOP)),
            record::NOTE if recipe.number(at) as u32 == record::JUMP => {
                within(record::BASE).max(recipe.float(at, record::NOTE_VALUES))
            }
            _ => within(record::BASE),
        };
        if recipe.kind(at) != record::INERTIA {
            jumps[at as usize] = seconds;
        } else if seconds > 0.0 {
            logic[(at + record::INERTIA_TICK) as usize] = logic[logic::TICK as usize];
            logic[(at + record::INERTIA_SECONDS) as usize] = seconds.to_bits();
        }
    }
    visited.iter().for_each(|&at| jumps[at as usize] = 0.0);
}

/// Notes this update's root motion, and follows it unless the host places the root. False if it is
/// not finite, and then there is none.
fn move_root(logic: &mut [u32], motion: Stride) -> bool {
    let parts = |Stride { position: [x, y, z], yaw }| [x, y, z, yaw];
    let [x, y, z, yaw] = [0, 2, 4, 6].map(|at| double(logic, logic::TRAVELLED + at));
    let travelled = Stride { position: [x, y, z], yaw }.then(motion);
    let is_finite =
        parts(motion).into_iter().chain(parts(travelled)).all(|part| (part as f32).is_finite());
    let words = parts(motion).map(|part| if is_finite { (part as f32).to_bits() } else { 0 });
    logic[logic::MOTION as usize..][..4].copy_from_slice(&words);
    if is_finite && logic[logic::ROOT_SET as usize] == 0 {
        (0..)
            .step_by(2)
            .zip(parts(travelled))
            .for_each(|(at, part)| set_double(logic, logic::TRAVELLED + at, part));
        write_root(logic, transform(travelled));
    }
    is_finite
}
