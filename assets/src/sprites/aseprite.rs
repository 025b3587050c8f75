//! Reads the JSON that Aseprite exports beside a sprite sheet, and the picture that it names.

use std::collections::{BTreeMap, BTreeSet};
use std::{array, fmt};

use serde::Deserialize;
use serde::de::{self, Deserializer};

use super::{ALL, USUAL_FPS, clip, picture};
use crate::asset::{Asset, Cell, Clip, Kind, Sheet};
use crate::import::{Budget, Cause, File, MAX_CELLS, MAX_CLIPS, inside_folder, text, without_body};
use crate::names::make_unique;

#[derive(Deserialize)]
struct Document {
    #[serde(deserialize_with = "frames")]
    frames: Vec<Frame>,
    #[serde(default)]
    meta: Meta,
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase", expecting = "a frame")]
struct Frame {
    frame: Area,
    #[serde(default)]
    rotated: bool,
    /// The part of the whole frame that was not trimmed away.
    sprite_source_size: Option<Area>,
    source_size: Option<Area>,
    /// In milliseconds.
    duration: Option<f64>,
}

#[derive(Clone, Copy, Deserialize)]
#[serde(expecting = "a rectangle")]
struct Area {
    #[serde(default)]
    x: u32,
    #[serde(default)]
    y: u32,
    w: u32,
    h: u32,
}

#[derive(Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
struct Meta {
    image: Option<String>,
    frame_tags: Vec<Tag>,
}

#[derive(Deserialize)]
#[serde(expecting = "a tag")]
struct Tag {
    #[serde(default)]
    name: String,
    from: usize,
    to: usize,
    #[serde(default)]
    direction: Direction,
}

#[derive(Clone, Copy, Default, Deserialize)]
#[serde(rename_all = "snake_case")]
enum Direction {
    #[default]
    Forward,
    Reverse,
    Pingpong,
    PingpongReverse,
}

/// The frames of the array form, or those of the hash form.
fn frames<'de, D: Deserializer<'de>>(deserializer: D) -> Result<Vec<Frame>, D::Error> {
    struct Either;

    impl<'de> de::Visitor<'de> for Either {
        type Value = Vec<Frame>;

        fn expecting(&self, f: &mut fmt::Formatter) -> fmt::Result {
            f.write_str("an array or a hash of frames")
        }

        fn visit_seq<A: de::SeqAccess<'de>>(self, mut array: A) -> Result<Vec<Frame>, A::Error> {
            std::iter::from_fn(|| array.next_element().transpose()).collect()
        }

        fn visit_map<A: de::MapAccess<'de>>(self, mut hash: A) -> Result<Vec<Frame>, A::Error> {
            let entries = std::iter::from_fn(|| hash.next_entry().transpose());
            entries.collect::<Result<_, _>>().map(in_order)
        }
    }
    deserializer.deserialize_any(Either)
}

/// A hash's frames as they are written, or by number if their names differ only in that: a tool
/// that sorts keys puts frame 10 before frame 2.
fn in_order(named: Vec<(String, Frame)>) -> Vec<Frame> {
    fn split(name: &str) -> Option<([&str; 2], u64)> {
        let digit = |letter: char| letter.is_ascii_digit();
        let (head, tail) = name.split_at(name.rfind(digit)? + 1);
        let (head, number) = head.split_at(head.trim_end_matches(digit).len());
        Some(([head, tail], number.parse().ok()?))
    }
    let (names, frames): (Vec<_>, Vec<_>) = named.into_iter().unzip();
    let pattern = names.first().and_then(|name| split(name)).map(|(pattern, _)| pattern);
    let number = |name: &String| split(name).filter(|it| Some(it.0) == pattern).map(|it| it.1);
    let numbers: BTreeSet<u64> = names.iter().filter_map(number).collect();
    if numbers.len() < frames.len() {
        return frames;
    }
    BTreeMap::from_iter(names.iter().map(number).zip(frames)).into_values().collect()
}

impl Meta {
    fn picture(self, file: &File) -> String {
        self.image.unwrap_or_else(|| format!("{}.png", file.stem()))
    }
}

pub(crate) fn side_files(file: &File) -> Option<Vec<String>> {
    let document: Document = serde_json::from_str(&text::unpadded(file.bytes).ok()?).ok()?;
    Some(vec![document.meta.picture(file)])
}

pub(crate) fn import(file: &File, budget: &mut Budget) -> Result<Asset, Cause> {
    let text = text::unpadded(file.bytes)?;
    let Document { frames, meta } =
        text::json(&text, "an Aseprite sheet", size_of::<Frame>(), budget)?;
    match frames.len() {
        0 => return Err(Cause::Invalid("the sheet has no frames".to_owned())),
        count if count > MAX_CELLS => return Err(Cause::TooManyCells(count as u64)),
        _ => {}
    }
    let mut warnings = Vec::new();
    let clips = clips(&frames, &meta.frame_tags, file.settings.fps, budget, &mut warnings)?;

    let name = meta.picture(file);
    let path = inside_folder(&name).ok_or_else(|| {
        let advice = "put it beside this file, and write only its name after \"image\"";
        Cause::Invalid(format!(
            "its picture is at \"{name}\", outside the asset's folder: {advice}"
        ))
    })?;
    let picture = (file.read_beside(&path, budget))
        .and_then(|bytes| picture::decode(&bytes, budget))
        .map_err(|cause| file.blame(&path, cause))?;
    let cells = frames.iter().enumerate().map(|(index, frame)| {
        frame
            .cell(picture.size)
            .map_err(|problem| Cause::Invalid(format!("frame {index} {problem}")))
    });
    let cells = cells.collect::<Result<_, _>>()?;
    let sheet = Sheet { width: picture.size[0], pixels: picture.pixels, cells };
    Ok(without_body(Kind::Flipbook(sheet), clips, warnings))
}

fn clips(
    frames: &[Frame],
    tags: &[Tag],
    fps: Option<f32>,
    budget: &mut Budget,
    warnings: &mut Vec<String>,
) -> Result<Vec<Clip>, Cause> {
    if tags.len() >= MAX_CLIPS {
        return Err(Cause::TooManyClips(tags.len() + 1));
    }
    let seconds = |frame: usize| match (fps, frames[frame].duration) {
        (None, Some(milliseconds)) => milliseconds / 1000.0,
        _ => 1.0 / f64::from(fps.unwrap_or(USUAL_FPS)),
    };
    if let Some(frame) = (0..frames.len()).find(|&frame| seconds(frame) <= 0.0) {
        return Err(Cause::Invalid(format!("frame {frame} needs a duration above zero")));
    }
    // A tag has first claim on its name.
    let items = tags.iter().enumerate().map(|(i, tag)| (&*tag.name, format!("tag_{i}")));
    let items: Vec<_> = items.chain([(ALL, String::new())]).collect();
    let mut names = make_unique("clip", &items, warnings);

    let mut clips = vec![clip(names.remove(tags.len()), 0..frames.len(), seconds, budget)?];
    for (&Tag { from, to, direction, .. }, name) in tags.iter().zip(names) {
        if from > to || to >= frames.len() {
            let known = format!("the frames are 0 to {}", frames.len() - 1);
            let problem = format!("tag \"{name}\" runs from frame {from} to {to}, but {known}");
            return Err(Cause::Invalid(problem));
        }
        let span = to - from;
        // On the way back neither end is shown again, so that the clip loops evenly.
        let count = match direction {
            Direction::Forward | Direction::Reverse => span + 1,
            Direction::Pingpong | Direction::PingpongReverse => (2 * span).max(1),
        };
        let cell = |step: usize| match direction {
            Direction::Forward | Direction::Pingpong => to - step.abs_diff(span),
            Direction::Reverse | Direction::PingpongReverse => from + step.abs_diff(span),
        };
        clips.push(clip(name, (0..count).map(cell), seconds, budget)?);
    }
    Ok(clips)
}

impl Frame {
    /// An error completes a sentence about the frame.
    fn cell(&self, picture: [u32; 2]) -> Result<Cell, String> {
        if self.rotated {
            return Err("is rotated in the sheet: export it without rotation".to_owned());
        }
        let fits = |at: [u32; 2], size: [u32; 2], room: [u32; 2]| {
            (0..2).all(|i| at[i].checked_add(size[i]).is_some_and(|end| end <= room[i]))
        };
        let (at, padded) = ([self.frame.x, self.frame.y], [self.frame.w, self.frame.h]);
        if !fits(at, padded, picture) {
            let [width, height] = picture;
            return Err(format!("is not within the picture, which is {width} by {height} pixels"));
        }
        let kept = self.sprite_source_size.unwrap_or(Area { x: 0, y: 0, ..self.frame });
        let (offset, size) = ([kept.x, kept.y], [kept.w.min(padded[0]), kept.h.min(padded[1])]);
        let whole = self.source_size.map_or(size, |whole| [whole.w, whole.h]);
        if !fits(offset, size, whole) || whole.contains(&0) {
            return Err("is not within its own `sourceSize`".to_owned());
        }
        // Inner padding makes a frame larger than what it holds, by as much on each side.
        let at = array::from_fn(|i| at[i] + (padded[i] - size[i]) / 2);
        Ok(Cell { at, size, offset, whole })
    }
}
