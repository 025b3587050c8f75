//! Turns the timecodes of a take into seconds from its start.

use crate::import::{Cause, text};

/// The rates that a timecode may count in.
const RATES: [u32; 9] = [24, 25, 30, 48, 50, 60, 100, 120, 240];

/// What Live Link Face records at unless it is told otherwise.
const USUAL_RATE: u32 = 60;

/// In seconds.
const DAY: u32 = 24 * 60 * 60;

/// Hours, minutes, seconds and frames: `14:03:52:28.207`.
pub(super) struct Timecode {
    line: usize,
    /// Since midnight.
    second: u32,
    /// Within that second, perhaps with a fraction.
    frame: f64,
    /// Written with a semicolon: NTSC's count, which skips frame numbers to keep up with the clock.
    skips: bool,
}

impl Timecode {
    pub fn parse(line: usize, cell: &str) -> Result<Self, Cause> {
        let parse = || {
            let mut parts = cell.splitn(4, [':', ';']);
            let mut part = |end| parts.next()?.parse::<u32>().ok().filter(|&part| part < end);
            let second = (part(24)? * 60 + part(60)?) * 60 + part(60)?;
            let frame = text::number(parts.next()?).filter(|frame| *frame >= 0.0)?;
            Some(Self { line, second, frame, skips: cell.contains(';') })
        };
        parse().ok_or_else(|| {
            let found = text::quoted(cell);
            Cause::at(
                line,
                format!("expected a timecode such as 14:03:52:28.207, but found {found}"),
            )
        })
    }

    /// The frames since the take's first midnight, at `base` to the second.
    fn count(&self, days: f64, base: f64) -> f64 {
        let second = days * f64::from(DAY) + f64::from(self.second);
        let minutes = (second / 60.0).floor();
        let skipping = if self.skips { minutes - (minutes / 10.0).floor() } else { 0.0 };
        second * base - skipping * (base / 15.0).round() + self.frame
    }
}

/// The lowest rate that has every frame, if the take passes a whole second and so shows it.
fn infer_rate(timecodes: &[Timecode]) -> u32 {
    let highest = timecodes.iter().map(|timecode| timecode.frame).fold(0.0, f64::max);
    let shown = timecodes.windows(2).any(|pair| pair[0].second != pair[1].second);
    let fits = |&rate: &u32| f64::from(rate) > highest && (shown || rate >= USUAL_RATE);
    RATES.into_iter().find(fits).unwrap_or(RATES[RATES.len() - 1])
}

/// The time of each of `timecodes`, of which there is at least one.
pub(super) fn seconds(timecodes: &[Timecode], fps: Option<f32>) -> Result<Vec<f32>, Cause> {
    let base = fps.map_or_else(|| infer_rate(timecodes).into(), |fps| f64::from(fps).ceil());
    let rate = fps.map_or(if timecodes[0].skips { base / 1.001 } else { base }, f64::from);

    let mut counts: Vec<f64> = Vec::with_capacity(timecodes.len());
    let (mut days, mut last_second) = (0.0, timecodes[0].second);
    for timecode in timecodes {
        if timecode.frame >= base {
            let frame = timecode.frame.floor();
            let problem =
                format!("a second has no frame {frame} at {base} fps: give the right `fps`");
            return Err(Cause::at(timecode.line, problem));
        }
        if timecode.second + DAY / 2 < last_second {
            days += 1.0;
        }
        last_second = timecode.second;
        let count = timecode.count(days, base);
        if counts.last().is_some_and(|&last| count < last) {
            return Err(Cause::at(
                timecode.line,
                "this timecode is earlier than the one before it",
            ));
        }
        counts.push(count);
    }

    // A camera may be faster than its timecode, so rows that have the same one share that frame.
    let mut times = Vec::with_capacity(counts.len());
    for run in counts.chunk_by(|a, b| a == b) {
        let span = counts.get(times.len() + run.len()).map_or(1.0, |next| (next - run[0]).min(1.0));
        let frame = |row: usize| run[0] - counts[0] + span * row as f64 / run.len() as f64;
        times.extend((0..run.len()).map(|row| (frame(row) / rate) as f32));
    }
    Ok(times)
}
