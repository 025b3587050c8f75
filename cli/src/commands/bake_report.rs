//! What `posec bake --report` prints.

use std::io::{self, Write};

use posec::internal::{BakedClip, widen};
use serde_json::json;

use super::{column_width, write_json};

pub fn write(out: &mut dyn Write, clips: &[BakedClip], as_json: bool) -> io::Result<()> {
    let sum = |part: fn(&BakedClip) -> usize| clips.iter().map(part).sum::<usize>();
    let (raw_bytes, bytes) = (sum(|clip| clip.raw_bytes), sum(|clip| clip.bytes));
    let (raw_curve_bytes, curve_bytes) =
        (sum(|clip| clip.raw_curve_bytes), sum(|clip| clip.curve_bytes));
    if as_json {
        let clip = |clip: &BakedClip| {
            json!({
                "asset": clip.asset, "name": clip.name, "codec": clip.codec, "frames": clip.frames,
                "raw_bytes": clip.raw_bytes, "bytes": clip.bytes,
                "error": widen(clip.error), "bound": widen(clip.bound),
                "raw_curve_bytes": clip.raw_curve_bytes, "curve_bytes": clip.curve_bytes,
            })
        };
        let report = json!({
            "clips": clips.iter().map(clip).collect::<Vec<_>>(),
            "raw_bytes": raw_bytes, "bytes": bytes,
            "raw_curve_bytes": raw_curve_bytes, "curve_bytes": curve_bytes,
        });
        return write_json(out, &report);
    }

    let several = clips.iter().any(|clip| clip.asset != clips[0].asset);
    let name = |clip: &BakedClip| {
        let name = clip.name.escape_debug();
        if several { format!("{}.{name}", clip.asset) } else { name.to_string() }
    };
    let names: Vec<_> = clips.iter().map(name).collect();
    let width = column_width("clip", names.iter().map(String::as_str));
    let saved =
        |raw: usize, bytes: usize| format!("{:.1}%", 100.0 - 100.0 * bytes as f64 / raw as f64);
    writeln!(
        out,
        "{:width$}  codec  frames  raw bytes      bytes    saved  error mm  bound mm  curve bytes",
        "clip"
    )?;
    for (clip, name) in clips.iter().zip(&names) {
        let BakedClip { frames, raw_bytes, bytes, .. } = *clip;
        let joints = clip.codec.as_ref().map(|codec| {
            let (saved, error, bound) =
                (saved(raw_bytes, bytes), clip.error * 1e3, clip.bound * 1e3);
            format!(
                "{codec:5} {frames:7} {raw_bytes:10} {bytes:10} {saved:>8} {error:9.3} {bound:9.3}"
            )
        });
        let curves =
            Some(clip.curve_bytes).filter(|&bytes| bytes > 0).map(|bytes| bytes.to_string());
        let line = format!(
            "{name:width$}  {:64} {:>12}",
            joints.unwrap_or_default(),
            curves.unwrap_or_default()
        );
        writeln!(out, "{}", line.trim_end())?;
    }
    if raw_bytes > 0 {
        writeln!(
            out,
            "\nJoints: {bytes} bytes of {raw_bytes}, so {} saved",
            saved(raw_bytes, bytes)
        )?;
    }
    let over = clips.iter().filter(|clip| clip.error > clip.bound).count();
    if over > 0 {
        writeln!(
            out,
            "Over their bound: {over} of {} clips. Either `sample_rate` or `half_rate` dropped frames that they need, or the \
             bound is finer than 32-bit floats can hold.",
            clips.len()
        )?;
    }
    if curve_bytes > 0 {
        let ratio = raw_curve_bytes as f64 / curve_bytes as f64;
        writeln!(out, "Curves: {curve_bytes} bytes of {raw_curve_bytes}, or {ratio:.1} to 1")?;
    }
    Ok(())
}
