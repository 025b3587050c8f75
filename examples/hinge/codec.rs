//! A codec for bodies whose knees and elbows are hinges.
//!
//! A hinge is stored as its axis, once, and in each frame as 14 bits: the part of its quaternion along that axis. The scale of
//! those bits is fixed, so there is no range to store. Any other rotation takes 16 bits a component, a position that moves
//! takes floats, and what never moves is stored once.

use glam::{Quat, Vec3, Vec4};
use posec::{Codec, Frames, Transform};

pub struct Hinges;

/// A joint's header is its flags, its first transform, and a hinge's axis.
const HEADER: usize = 1 + 4 * (10 + 3);
const HINGE: u8 = 1;
const TURNS: u8 = 2;
const MOVES: u8 = 4;

/// Two's complement in 14 bits.
pub fn to_bits(component: f32) -> u32 {
    (component * 16383.0 / 4.0).round() as i32 as u32 % 16384
}

/// The rotation about a unit axis whose quaternion has those bits along it.
pub fn from_bits(axis: Vec3, bits: u32) -> Quat {
    let signed = if bits >= 8192 { bits as f32 - 16384.0 } else { bits as f32 };
    // Rounding can take a half turn a little past one.
    let component = (signed * 4.0 / 16383.0).clamp(-1.0, 1.0);
    Quat::from_vec4((axis * component).extend((1.0 - component * component).sqrt()))
}

/// The vector part of the quaternion whose `w` is not negative.
fn bend(transform: &Transform) -> Vec3 {
    Vec4::from(transform.rotation).truncate() * transform.rotation[3].signum()
}

fn width(flags: u8) -> usize {
    [(HINGE, 14), (TURNS, 4 * 16), (MOVES, 3 * 32)]
        .iter()
        .filter(|it| flags & it.0 != 0)
        .map(|it| it.1)
        .sum()
}

impl Codec for Hinges {
    fn name(&self) -> &str {
        "hinge"
    }

    fn encode(&self, frames: &Frames, bound: f32) -> Option<Vec<u8>> {
        let (mut bytes, mut joints) = (Vec::new(), Vec::new());
        for (joint, first) in frames.iter().next()?.iter().enumerate() {
            let keys = frames.iter().map(|frame| &frame[joint]);
            let furthest =
                keys.clone().map(bend).max_by(|a, b| a.length().total_cmp(&b.length()))?;
            let axis = furthest.normalize_or(Vec3::X);
            // posec measures the result, so this need only be a good guess.
            let is_hinge = keys.clone().all(|key| bend(key).cross(axis).length() < bound / 10.0);
            let turns = keys.clone().any(|key| key.rotation != first.rotation);
            let moves = keys.clone().any(|key| key.position != first.position);
            let flags =
                u8::from(turns) * if is_hinge { HINGE } else { TURNS } + u8::from(moves) * MOVES;
            let floats =
                [&first.position[..], &first.rotation, &first.scale, &axis.to_array()].concat();
            bytes.push(flags);
            bytes.extend(floats.into_iter().flat_map(f32::to_le_bytes));
            joints.push((flags, axis));
        }
        let mut at = 8 * bytes.len();
        let mut put = |value: u32, bits: usize| {
            bytes.resize(at / 8 + 8, 0);
            let shifted = (u64::from(value) << (at % 8)).to_le_bytes();
            bytes[at / 8..].iter_mut().zip(shifted).for_each(|(byte, more)| *byte |= more);
            at += bits;
        };
        for (key, &(flags, axis)) in frames.iter().flat_map(|frame| frame.iter().zip(&joints)) {
            if flags & HINGE != 0 {
                put(to_bits(bend(key).dot(axis)), 14);
            } else if flags & TURNS != 0 {
                key.rotation
                    .iter()
                    .for_each(|it| put(((it * 32767.0).round() as i16 as u16).into(), 16));
            }
            if flags & MOVES != 0 {
                key.position.iter().for_each(|it| put(it.to_bits(), 32));
            }
        }
        Some(bytes)
    }

    fn decode(&self, bytes: &[u8], frame: usize, pose: &mut [Transform]) {
        let headers = bytes.chunks_exact(HEADER).take(pose.len());
        let mut at =
            8 * HEADER * pose.len() + frame * headers.clone().map(|it| width(it[0])).sum::<usize>();
        let mut take = |bits: usize| {
            let word = bytes
                .get(at / 8..)
                .and_then(<[u8]>::first_chunk)
                .map_or(0, |&it| u64::from_le_bytes(it));
            let value = (word >> (at % 8)) % (1 << bits);
            at += bits;
            value as u32
        };
        for (joint, header) in pose.iter_mut().zip(headers) {
            let float = |index: usize| f32::from_le_bytes(header[1..].as_chunks().0[index]);
            let (position, rotation, scale) =
                ([0, 1, 2].map(float), [3, 4, 5, 6].map(float), [7, 8, 9].map(float));
            *joint = Transform { position, rotation, scale };
            if header[0] & HINGE != 0 {
                joint.rotation = from_bits([10, 11, 12].map(float).into(), take(14)).into();
            } else if header[0] & TURNS != 0 {
                joint.rotation =
                    Vec4::from([(); 4].map(|()| take(16) as i16 as f32)).normalize().into();
            }
            if header[0] & MOVES != 0 {
                joint.position = [(); 3].map(|()| f32::from_bits(take(32)));
            }
        }
    }
}
