//! Reads the joints of a BVH file, and what each number of a frame means.

use posec_kernels::{JointId, MAX_JOINTS, Transform};

use super::words::{Lines, Words};
use crate::asset::{Joint, Skeleton};
use crate::import::{Cause, text};
use crate::names::make_unique;

/// A position, a rotation and a scale.
const MAX_CHANNELS: usize = 9;

#[derive(Clone, Copy, PartialEq)]
pub(super) enum Property {
    Position,
    Rotation,
    Scale,
}

/// One number of a frame.
#[derive(Clone, Copy)]
pub(super) struct Channel {
    pub property: Property,
    pub axis: usize,
}

/// A joint's channels. A frame has these groups in the order that the file declares them.
pub(super) struct Group {
    pub joint: JointId,
    pub channels: Vec<Channel>,
}

/// Reads up to the word `MOTION`.
pub(super) fn read<'a>(
    words: &mut Words<'a, impl Lines<'a>>,
    warnings: &mut Vec<String>,
) -> Result<(Skeleton, Vec<Group>), Cause> {
    // Until this is read, the file could be anything that a link leads to, and so it is not quoted.
    words.one_of(&["HIERARCHY"]).map_err(|_| words.error("a BVH file starts with `HIERARCHY`"))?;
    let (mut joints, mut groups) = (Vec::<Joint>::new(), Vec::new());
    let mut has_channels = Vec::new();
    let mut open: Option<JointId> = None;
    loop {
        let keyword = words.one_of(match open {
            None if joints.is_empty() => &["ROOT"],
            None => &["ROOT", "MOTION"],
            Some(_) => &["OFFSET", "CHANNELS", "JOINT", "End", "}"],
        })?;
        match (keyword, open) {
            ("ROOT" | "JOINT", parent) => {
                if joints.len() == MAX_JOINTS {
                    return Err(
                        words.error(format!("this joint is past the limit of {MAX_JOINTS}"))
                    );
                }
                open = Some(JointId(joints.len() as u16));
                joints.push(Joint {
                    name: words.name().to_owned(),
                    parent,
                    rest: Transform::IDENTITY,
                });
                has_channels.push(false);
                words.one_of(&["{"])?;
            }
            (_, None) => break,
            ("OFFSET", Some(joint)) => joints[joint.index()].rest.position = offset(words)?,
            ("CHANNELS", Some(joint)) => {
                if std::mem::replace(&mut has_channels[joint.index()], true) {
                    return Err(words.error("this joint has `CHANNELS` twice"));
                }
                groups.push(Group { joint, channels: channels(words)? });
            }
            ("End", _) => end_site(words)?,
            (_, Some(joint)) => open = joints[joint.index()].parent,
        }
    }
    let items = joints.iter().enumerate().map(|(i, joint)| (&*joint.name, format!("joint_{i}")));
    let names = make_unique("joint", &items.collect::<Vec<_>>(), warnings);
    joints.iter_mut().zip(names).for_each(|(joint, name)| joint.name = name);
    groups.retain(|group| !group.channels.is_empty());
    Ok((Skeleton { joints }, groups))
}

fn offset<'a>(words: &mut Words<'a, impl Lines<'a>>) -> Result<[f32; 3], Cause> {
    let mut number = || words.parse("a number", text::number).map(|number| number as f32);
    Ok([number()?, number()?, number()?])
}

fn channels<'a>(words: &mut Words<'a, impl Lines<'a>>) -> Result<Vec<Channel>, Cause> {
    let count = words.parse(&format!("a count of channels, from 0 to {MAX_CHANNELS}"), |word| {
        word.parse().ok().filter(|&count: &usize| count <= MAX_CHANNELS)
    })?;
    let channel = |word: &str| {
        let word = word.to_ascii_lowercase();
        let (axis, property) = word.split_at_checked(1)?;
        let property = match property {
            "position" => Property::Position,
            "rotation" => Property::Rotation,
            "scale" => Property::Scale,
            _ => return None,
        };
        Some(Channel { property, axis: "xyz".find(axis)? })
    };
    (0..count).map(|_| words.parse("a channel such as `Xrotation`", channel)).collect()
}

/// The tip of a bone, which is not a joint.
fn end_site<'a>(words: &mut Words<'a, impl Lines<'a>>) -> Result<(), Cause> {
    words.name();
    words.one_of(&["{"])?;
    while words.one_of(&["OFFSET", "}"])? == "OFFSET" {
        offset(words)?;
    }
    Ok(())
}
