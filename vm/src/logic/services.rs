//! Answers the library's `builtin` services. Each finds its arguments as words, and leaves its result
//! in their place.

use posec_compiler::layout::{VECTOR, logic, scratch};
use posec_kernels::Transform;
use posec_lang::Service;

use super::montage::Track;
use super::queries::Asked;
use super::{Recipe, double, set_double, sync, transform};
use crate::externs::Callbacks;
use crate::fault::Misuse;
use crate::{explain, matching};

pub fn serve(host: &mut Callbacks, service: Service, scratch: &mut [u32], logic: &mut [u32]) {
    let (code, dt) = (host.code, f32::from_bits(scratch[scratch::DT as usize]));
    if matches!(service, Service::Search | Service::Explain) {
        let args = [0, 1, 2].map(|at| scratch[scratch::SERVICE as usize + at]);
        if service == Service::Explain {
            return explain::search(host, scratch, args);
        }
        let found = matching::search(code, scratch, args);
        return scratch[scratch::SERVICE as usize..][..found.len()].copy_from_slice(&found);
    }
    let words = &mut scratch[scratch::SERVICE as usize..];
    let (first, second, number) = (words[0], words[1], f32::from_bits(words[1]));
    let asked = Asked { code, recipe: Recipe(logic), pose: first, dt };
    let measure = |ask: &dyn Fn(&posec_assets::Travel) -> f64| {
        (code.notes(first).and_then(|clip| clip.travel.as_ref()).map_or(0.0, ask) as f32).to_bits()
    };
    words[0] = match service {
        Service::Curve => asked.curve(second).to_bits(),
        Service::RootMotion => return write(words, transform(asked.root_motion())),
        Service::Remaining => asked.remaining().to_bits(),
        Service::Fired => asked.fired(second).into(),
        Service::Active => asked.window(second).is_some().into(),
        Service::TimeLeft => asked.time_left(second).to_bits(),
        Service::TravelLeft => return write(words, transform(asked.travel_left(second))),
        Service::Distance => measure(&|travel| travel.distance()),
        Service::DistanceAt => measure(&|travel| travel.distance_at(number.into())),
        Service::TimeAtDistance => measure(&|travel| travel.time_at_distance(number.into())),
        Service::Advance => return sync::advance(code, logic, first, number, words[2] != 0, dt),
        Service::Start | Service::Stop | Service::JumpTo | Service::Next => {
            match (Track::new(code, first), service) {
                (None, _) if first == 0 => {}
                (None, _) => host.faults.misuse(Misuse::ForeignMontage, 0),
                (Some(track), Service::Start) => track.start(logic, number),
                (Some(track), Service::Stop) => track.stop(logic),
                (Some(track), _) if track.go_to(logic, second, service == Service::JumpTo) => {}
                (Some(_), _) => host.faults.misuse(Misuse::Section, first),
            }
            return;
        }
        Service::Search | Service::Explain => return,
        Service::Random => random(logic).to_bits(),
        Service::Recall => logic[(logic::HEADER + first) as usize],
        Service::Remember => return logic[(logic::HEADER + first) as usize] = second,
    };
}

fn write(words: &mut [u32], Transform { position, rotation, scale }: Transform) {
    for (words, part) in words.chunks_mut(VECTOR as usize).zip([&position[..], &rotation, &scale]) {
        words.fill(0);
        words.iter_mut().zip(part).for_each(|(word, lane)| *word = lane.to_bits());
    }
}

pub fn seed(logic: &mut [u32], seed: u64) {
    set_double(logic, logic::RANDOM, f64::from_bits(seed));
}

/// From 0 up to 1, by SplitMix64.
fn random(logic: &mut [u32]) -> f32 {
    let state = double(logic, logic::RANDOM).to_bits().wrapping_add(0x9e37_79b9_7f4a_7c15);
    seed(logic, state);
    let mixed = (state ^ state >> 30).wrapping_mul(0xbf58_476d_1ce4_e5b9);
    let mixed = (mixed ^ mixed >> 27).wrapping_mul(0x94d0_49bb_1331_11eb);
    ((mixed ^ mixed >> 31) >> 40) as f32 / (1 << 24) as f32
}
