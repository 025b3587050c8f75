//! `posec fmt`: puts scripts in the one style.

use std::io::{self, Read, Write};
use std::path::{Path, PathBuf};

use posec::internal::LONGEST_SCRIPT;
use posec_lang::Sources;

use crate::error::{Error, message};
use crate::script::{has_color, is_script};
use crate::text::{Text, scripts_in};

#[derive(clap::Args)]
pub struct Args {
    /// Scripts, or folders to look for them in; `-` formats standard input to standard output
    #[arg(value_name = "PATH", default_value = ".")]
    paths: Vec<PathBuf>,
    /// Change nothing, show what would change, and fail if anything would
    #[arg(long)]
    check: bool,
}

pub fn run(args: &Args, out: &mut dyn Write) -> Result<(), Error> {
    let mut is_sound = true;
    for path in &args.paths {
        let files = if path.is_dir() { scripts_in(path, usize::MAX) } else { vec![path.clone()] };
        if files.is_empty() {
            message(format_args!("warning: {} has no `.pose` files", path.display()));
        }
        for file in files {
            match format(&file, args.check, out) {
                Err(error @ (Error::Output(_) | Error::Usage(_))) => return Err(error),
                done => is_sound &= done.inspect_err(Error::show).is_ok(),
            }
        }
    }
    if is_sound { Ok(()) } else { Err(Error::Reported) }
}

fn format(path: &Path, only_checks: bool, out: &mut dyn Write) -> Result<(), Error> {
    let (is_piped, name) = (path == Path::new("-"), path.display().to_string());
    let file = if is_piped {
        let mut bytes = Vec::new();
        io::stdin().take(LONGEST_SCRIPT + 1).read_to_end(&mut bytes).and_then(|_| Text::of(bytes))
    } else if is_script(path) {
        Text::read(path)
    } else {
        return Err(Error::Usage(format!("{name} is not a `.pose` script, nor a folder")));
    };
    let file = file.map_err(|cause| Error::Files(format!("cannot read {name}: {cause}")))?;
    let mut sources = Sources::default();
    let styled =
        posec_lang::format(sources.add(name.clone(), file.text.clone(), false), &file.text)
            .map_err(|mistakes| {
                let color = has_color(io::stderr());
                mistakes.iter().for_each(|it| {
                    message(format_args!("{}\n", posec_lang::render(it, &sources, color)))
                });
                Error::Reported
            })?;
    if only_checks && styled != file.text {
        write!(
            out,
            "{}",
            similar::TextDiff::from_lines(&file.text, &styled).unified_diff().header(&name, &name)
        )?;
        return Err(Error::Reported);
    } else if is_piped && !only_checks {
        out.write_all(styled.as_bytes())?;
    } else if styled != file.text {
        file.replace(path, &styled)?;
        message(format_args!("formatted {name}"));
    }
    Ok(())
}
