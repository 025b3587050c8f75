//! Text files as tools and people save them: any line ends, and either decimal mark.

use std::borrow::Cow;

use crate::encoding::{self, NotText};

/// A file's text, without the zeros or the end-of-file mark that some tools pad it with.
pub(crate) fn unpadded(bytes: &[u8]) -> Result<Cow<'_, str>, NotText> {
    let mut text = encoding::decode(bytes)?;
    let length = text.trim_end_matches(['\0', '\x1a']).len();
    match &mut text {
        Cow::Borrowed(text) => *text = &text[..length],
        Cow::Owned(text) => text.truncate(length),
    }
    Ok(text)
}

/// The lines that are not blank, trimmed of nothing but their ends, each with its number from 1.
pub(crate) fn lines(text: &str) -> impl Iterator<Item = (usize, &str)> + Clone {
    let ended = text.split('\n').flat_map(|line| line.trim_end_matches('\r').split('\r'));
    (1..).zip(ended).filter(|(_, line)| !line.trim_start().is_empty())
}

/// Whether it may stand between or around the cells of a table, as any spreadsheet saves one.
pub(crate) fn is_gap(letter: char) -> bool {
    letter.is_whitespace() || matches!(letter, ',' | ';' | '"')
}

/// A number that an `f32` can hold, with a decimal point or comma.
pub(crate) fn number(text: &str) -> Option<f64> {
    match leading_decimal(text.as_bytes()) {
        Some((number, length)) if length == text.len() => Some(number),
        _ => {
            let number: f64 = text.replace(',', ".").replace('\u{2212}', "-").parse().ok()?;
            (number as f32).is_finite().then_some(number)
        }
    }
}

/// The plain decimal that `bytes` start with, and its length. Up to 15 digits are exact in an
/// `f64`, so one division rounds them as a full parser would.
#[inline]
pub(crate) fn leading_decimal(bytes: &[u8]) -> Option<(f64, usize)> {
    const POWERS: [f64; 16] =
        [1e0, 1e1, 1e2, 1e3, 1e4, 1e5, 1e6, 1e7, 1e8, 1e9, 1e10, 1e11, 1e12, 1e13, 1e14, 1e15];
    let mut digits = 0_i64;
    let mut read_digits = |mut at: usize| {
        while let Some(digit @ b'0'..=b'9') = bytes.get(at) {
            digits = digits.wrapping_mul(10).wrapping_add(i64::from(digit - b'0'));
            at += 1;
        }
        at
    };
    let sign = usize::from(bytes.first() == Some(&b'-'));
    let point = read_digits(sign);
    let end = if bytes.get(point) == Some(&b'.') { read_digits(point + 1) } else { point };
    let places = end.saturating_sub(point + 1);
    (1..POWERS.len()).contains(&(point - sign + places)).then(|| {
        let size = digits as f64 / POWERS[places];
        (if sign == 1 { -size } else { size }, end)
    })
}

/// Some of a file's text for a message: in quotes, and cut short if it is long.
pub(crate) fn quoted(text: &str) -> String {
    const SHOWN: usize = 40;
    let printable = |letter: char| if letter.is_control() { ' ' } else { letter };
    let shown: String = text.chars().take(SHOWN).map(printable).collect();
    format!("\"{shown}{}\"", if text.chars().nth(SHOWN).is_some() { "…" } else { "" })
}

/// Parses JSON that should be `what`, once there is room for a value of `size` bytes at each brace.
#[cfg(any(feature = "faces", feature = "sprites"))]
pub(crate) fn json<T: serde::de::DeserializeOwned>(
    text: &str,
    what: &str,
    size: usize,
    budget: &mut super::Budget,
) -> Result<T, super::Cause> {
    budget.reserve_each(text.bytes().filter(|byte| matches!(byte, b'{' | b'[')).count(), size)?;
    serde_json::from_str(text).map_err(|error| match error.is_eof() {
        true => super::Cause::at(error.line(), "the file is truncated"),
        false => super::Cause::Invalid(format!("the file is not {what}: {error}")),
    })
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_quick_path_rounds_as_the_standard_parser_does() {
        let mut rng = fastrand::Rng::with_seed(3);
        for _ in 0..20_000 {
            let size = (rng.f64() - 0.5) * 10_f64.powi(rng.i32(-3..12));
            let text = format!("{size:.*}", rng.usize(..18));
            assert_eq!(number(&text), text.parse().ok(), "{text}");
        }
        assert_eq!([".5", "+5.", "0,5", "5E-1"].map(number), [0.5, 5.0, 0.5, 0.5].map(Some));
        assert_eq!(["", "-", ".", "1.2.3", "nan", "inf", "1e39", "1,0.5"].map(number), [None; 8]);
    }

    #[test]
    fn every_line_end_counts_once() {
        let found: Vec<_> = lines("a\r\nb\r\rc\n \nd\r\r\ne").collect();
        assert_eq!(found, [(1, "a"), (2, "b"), (4, "c"), (6, "d"), (7, "e")]);
    }
}
