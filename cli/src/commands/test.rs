//! `posec test`: finds animators' tests, runs them, and says which failed.

use std::fs;
use std::io::{self, Write};
use std::path::{Path, PathBuf};
use std::rc::Rc;

use posec::internal::{Coverage, Tally};

use crate::error::Error;
use crate::testing::{SUFFIX, Suite};

#[derive(clap::Args)]
pub struct Args {
    /// Rhai files, or folders to search for `.test.rhai` files
    #[arg(default_value = ".", value_name = "PATH")]
    paths: Vec<PathBuf>,
    /// Write each snapshot that is missing or differs
    #[arg(long)]
    update: bool,
    /// List the states that no test visits, and the transitions that none takes
    #[arg(long)]
    coverage: bool,
}

pub fn run(args: &Args, out: &mut dyn Write) -> Result<(), Error> {
    let mut files = Vec::new();
    for path in &args.paths {
        let found = files.len();
        if path.is_dir() {
            search(path, &mut files)?;
        } else {
            files.push(path.clone());
        }
        if files.len() == found {
            return Err(Error::Files(format!("{} has no `{SUFFIX}` files", path.display())));
        }
    }
    let (mut passed, mut failed) = (0, 0);
    let mut report = |name: String, result: Result<(), Error>| {
        *if result.is_ok() { &mut passed } else { &mut failed } += 1;
        // The verdict matters more than the words: a closed pipe must not turn failure into success.
        let _ = match result {
            Ok(()) => writeln!(out, "ok      {name}"),
            Err(error) => {
                writeln!(out, "FAILED  {name}\n    {}", error.to_string().replace('\n', "\n    "))
            }
        };
        let _ = out.flush();
    };
    let coverage = args.coverage.then(Rc::<Coverage>::default);
    for file in &files {
        match Suite::open(file, args.update, coverage.clone()) {
            Ok(mut suite) => suite.tests().iter().for_each(|test| {
                report(format!("{} {test}", file.display()), suite.run(test));
            }),
            Err(error) => report(file.display().to_string(), Err(error)),
        }
    }
    let summary = coverage
        .map_or(Ok(()), |coverage| write_coverage(&coverage.tallies(), out))
        .and_then(|()| writeln!(out, "{passed} passed, {failed} failed"));
    if failed > 0 { Err(Error::Reported) } else { Ok(summary?) }
}

fn write_coverage(tallies: &[Tally], out: &mut dyn Write) -> io::Result<()> {
    let counts = |tallies: &[Tally]| {
        let count = |seen: fn(&Tally) -> &Vec<bool>| {
            let all = tallies.iter().flat_map(seen);
            format!("{} of {}", all.clone().filter(|&&seen| seen).count(), all.count())
        };
        format!("{} states, {} transitions", count(|it| &it.states), count(|it| &it.arrows))
    };
    for tally in tallies {
        let Tally { diagram, states, arrows } = tally;
        let (file, line) = &diagram.place;
        writeln!(out, "{file}:{line} {}: {}", diagram.name, counts(std::slice::from_ref(tally)))?;
        for (state, _) in diagram.states.iter().zip(states).filter(|it| !it.1) {
            writeln!(out, "    never in {state}")?;
        }
        let names: Vec<_> = diagram.nodes().collect();
        let written = diagram.arrows.iter().zip(&diagram.sources);
        for (((_, to, condition), (line, from)), _) in written.zip(arrows).filter(|it| !it.1) {
            let (to, when) =
                (names[*to as usize], if condition.is_empty() { "" } else { " when " });
            writeln!(out, "    never {from} -> {to}{when}{condition} (line {line})")?;
        }
    }
    writeln!(out, "coverage: {}", counts(tallies))
}

/// In order of name. It enters no link, hidden folder or `target`.
fn search(folder: &Path, files: &mut Vec<PathBuf>) -> Result<(), Error> {
    let unreadable = |cause| Error::Files(format!("cannot read {}: {cause}", folder.display()));
    let entries = fs::read_dir(folder).and_then(Iterator::collect::<Result<Vec<_>, _>>);
    let mut entries = entries.map_err(unreadable)?;
    entries.sort_by_key(fs::DirEntry::file_name);
    for entry in entries {
        let name = entry.file_name().to_string_lossy().into_owned();
        if name.starts_with('.') || name == "target" {
            continue;
        }
        if entry.file_type().map_err(unreadable)?.is_dir() {
            search(&entry.path(), files)?;
        } else if name.ends_with(SUFFIX) {
            files.push(entry.path());
        }
    }
    Ok(())
}
