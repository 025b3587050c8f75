//! `posec explain`: what a diagnostic's code means.

use std::io::Write;

use crate::error::Error;

const EXPLANATIONS: &str = include_str!("explanations.md");

#[derive(clap::Args)]
pub struct Args {
    /// Such as E0301 or W0602 [default: list them all]
    code: Option<String>,
}

/// Each code, its title, and the rest.
fn entries() -> impl Iterator<Item = (&'static str, &'static str, &'static str)> {
    EXPLANATIONS.split("\n## ").skip(1).filter_map(|entry| {
        let (heading, text) = entry.split_once('\n')?;
        heading.split_once(": ").map(|(code, title)| (code, title.trim(), text.trim()))
    })
}

pub fn run(args: &Args, out: &mut dyn Write) -> Result<(), Error> {
    let Some(asked) = &args.code else {
        return Ok(entries().try_for_each(|(code, title, _)| writeln!(out, "{code}  {title}"))?);
    };
    // The letter and the leading zero can be left out.
    let wanted = asked.trim_matches(['[', ']']).to_uppercase();
    let is_meant = |code: &str| code == wanted || code[1..] == format!("{wanted:0>4}");
    let found: Vec<_> = entries().filter(|entry| is_meant(entry.0)).collect();
    if found.is_empty() {
        return Err(Error::Usage(format!(
            "no diagnostic has the code `{asked}`; `posec explain` lists them"
        )));
    }
    let texts = found.iter().map(|(code, title, text)| format!("{code}: {title}\n\n{text}\n"));
    Ok(write!(out, "{}", texts.collect::<Vec<_>>().join("\n"))?)
}
