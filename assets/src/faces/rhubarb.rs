//! Reads the mouth cues that Rhubarb Lip Sync writes as TSV, JSON or XML.

use serde::Deserialize;
use xmlparser::{ElementEnd, Token, Tokenizer};

use super::visemes::{self, Cue, FADE, Shape};
use crate::asset::{Asset, Clip, Kind};
use crate::import::text::is_gap;
use crate::import::{Budget, Cause, File, text, without_body};

/// The bytes of a cue, with a rest before it and the keys of both.
const CUE_SIZE: usize = 3 * size_of::<Cue>() + 64;

pub(crate) fn import(file: &File, budget: &mut Budget) -> Result<Asset, Cause> {
    let text = text::unpadded(file.bytes)?;
    let cues = match text.trim_start().bytes().next() {
        Some(b'{') => json(&text, budget)?,
        Some(b'<') => xml(&text, budget)?,
        _ => tsv(&text, budget)?,
    };
    let last = cues.last().ok_or_else(|| Cause::Invalid("it has no mouth cues".to_owned()))?;
    let (name, duration) = (file.stem(), last.end as f32);
    let clip = Clip { name, duration, tracks: Vec::new(), curves: visemes::curves(&cues) };
    Ok(without_body(Kind::Curves, vec![clip], Vec::new()))
}

fn check(cue: &Cue, before: &[Cue]) -> Result<(), String> {
    let (Cue { start, end, .. }, earliest) = (*cue, before.last().map_or(0.0, |last| last.start));
    if start < earliest {
        Err(format!("the cues are out of order: {earliest} s, then {start} s"))
    } else if end < start {
        Err(format!("the cue at {start} s ends before it starts"))
    } else {
        Ok(())
    }
}

fn seconds(cell: &str) -> Result<f64, String> {
    let problem = || format!("expected a time in seconds, but found {}", text::quoted(cell));
    text::number(cell.trim()).ok_or_else(problem)
}

/// A line is a time and a shape. The last one shuts the mouth, and only marks the end.
fn tsv(text: &str, budget: &mut Budget) -> Result<Vec<Cue>, Cause> {
    let mut cues: Vec<Cue> = Vec::new();
    for (line, row) in text::lines(text) {
        let row = row.trim_matches(is_gap);
        if row.is_empty() {
            continue;
        }
        // Until a row starts with a time, the file could be anything that a link leads to, and so it is not quoted.
        if cues.is_empty() && row.split(is_gap).next().and_then(text::number).is_none() {
            return Err(Cause::at(
                line,
                "expected a time in seconds and a mouth shape, with no heading",
            ));
        }
        let read = || {
            let problem =
                || format!("expected a time and a shape, but found {}", text::quoted(row));
            let (time, shape) = row.rsplit_once(is_gap).ok_or_else(problem)?;
            let start = seconds(time.trim_end_matches(is_gap))?;
            let cue = Cue { start, end: start, shape: Shape::parse(shape)? };
            check(&cue, &cues).map(|()| cue)
        };
        let cue = read().map_err(|problem| Cause::at(line, problem))?;
        budget.reserve_each(1, CUE_SIZE)?;
        if let Some(last) = cues.last_mut() {
            last.end = cue.start;
        }
        cues.push(cue);
    }
    // A list that was written by hand may end on any shape, which then needs time to show.
    if let Some(last) = cues.last_mut()
        && !matches!(last.shape, Shape::IDLE | Shape::CLOSED)
    {
        last.end += FADE;
    }
    Ok(cues)
}

fn json(text: &str, budget: &mut Budget) -> Result<Vec<Cue>, Cause> {
    #[derive(Deserialize)]
    #[serde(rename_all = "camelCase")]
    struct Document {
        mouth_cues: Vec<Cue>,
    }
    let Document { mouth_cues } = text::json(text, "a list of Rhubarb cues", CUE_SIZE, budget)?;
    for (index, cue) in mouth_cues.iter().enumerate() {
        let blame = |problem| Cause::Invalid(format!("cue {index}: {problem}"));
        check(cue, &mouth_cues[..index]).map_err(blame)?;
    }
    Ok(mouth_cues)
}

/// Each cue is `<mouthCue start="0.00" end="0.05">X</mouthCue>`.
fn xml(text: &str, budget: &mut Budget) -> Result<Vec<Cue>, Cause> {
    let body = text.trim_start();
    let line_at = |offset: usize| {
        let before = &text[..text.ceil_char_boundary(text.len() - body.len() + offset + 1)];
        text::lines(before).last().map_or(1, |(line, _)| line)
    };
    let mut cues = Vec::new();
    let mut depth = 0_usize;
    // The start, end and shape of the cue that is open.
    let mut open: Option<[&str; 3]> = None;
    for token in Tokenizer::from(body) {
        let invalid = |error| Cause::Invalid(format!("the file is not valid XML: {error}"));
        match (token.map_err(invalid)?, &mut open) {
            (Token::ElementStart { local, .. }, _) => {
                depth += 1;
                open = local.eq_ignore_ascii_case("mouthCue").then_some([""; 3]);
            }
            (Token::Attribute { local, value, .. }, Some([start, end, _])) => match &*local {
                "start" => *start = value.as_str(),
                "end" => *end = value.as_str(),
                _ => {}
            },
            (Token::Text { text } | Token::Cdata { text, .. }, Some([.., shape]))
                if !text.trim().is_empty() =>
            {
                *shape = text.as_str();
            }
            (Token::ElementEnd { end: ElementEnd::Close(..) | ElementEnd::Empty, span }, _) => {
                depth = depth.saturating_sub(1);
                let Some([start, end, shape]) = open.take() else { continue };
                let read = || {
                    let (start, end) = (seconds(start)?, seconds(end)?);
                    let cue = Cue { start, end, shape: Shape::parse(shape)? };
                    check(&cue, &cues).map(|()| cue)
                };
                let cue = read().map_err(|problem| Cause::at(line_at(span.start()), problem))?;
                budget.reserve_each(1, CUE_SIZE)?;
                cues.push(cue);
            }
            _ => {}
        }
    }
    match depth {
        0 => Ok(cues),
        _ => Err(Cause::at(line_at(body.len()), "the file is truncated")),
    }
}
