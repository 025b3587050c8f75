//! What Tab offers.

use posec_lang::hir::Role;
use posec_lang::syntax::{self, Kind};

use super::commands::{self, COMMANDS, Takes};
use super::entry::tokens;
use super::session::Session;

/// What any script can say, besides the words that start declarations.
const WORDS: &str = "true false if else match for in var keep output emit return break machine state \
    when over dt root origin entered bool int float angle transform trigger Clip Mask Pose Bone Chain";

#[derive(Debug, PartialEq)]
pub enum Completion {
    /// Each replaces the line from this byte on.
    Words(usize, Vec<String>),
    Path,
}

/// The names in a session's program.
#[derive(Default)]
pub struct Vocabulary {
    declared: Vec<String>,
    /// Clips and bones, which are written in quotes.
    quoted: Vec<String>,
    graphs: Vec<String>,
    pieces: Vec<String>,
    sockets: Vec<String>,
    montages: Vec<String>,
    sections: Vec<String>,
    inputs: Vec<String>,
    triggers: Vec<String>,
    outputs: Vec<String>,
    /// A name, and one that can follow it after a dot.
    members: Vec<(String, String)>,
}

impl Vocabulary {
    pub fn of(session: &Session) -> Self {
        let (program, assets) = (&session.checked.program, &session.checked.catalog.assets);
        let mut words = Self::default();
        for (_, declaration) in session.definitions.current().chain(commands::library()) {
            words.declared.extend(declaration.is_named().then(|| declaration.name.clone()));
            words.declared.extend_from_slice(&declaration.members);
        }
        words.declared.extend(program.skeletons.iter().map(|skeleton| skeleton.name.clone()));
        for asset in assets {
            words.quoted.extend(asset.clips.iter().map(|clip| clip.name.clone()));
            words.quoted.extend(asset.joints.iter().map(|joint| joint.name.clone()));
        }
        words.graphs = session.program.graphs().iter().map(|it| it.name().into()).collect();
        words.graphs.extend(session.program.assemblies().map(String::from));
        words.sockets =
            session.program.graphs().iter().flat_map(|it| it.sockets()).map(String::from).collect();
        let declared = program.montages.iter().filter(|montage| montage.role == Role::Declared);
        words.montages = declared.map(|montage| montage.name.clone()).collect();
        words.sections = program.sections.clone();
        for known in &program.enums {
            words.members.extend(known.variants.iter().map(|it| (known.name.clone(), it.clone())));
        }
        let Some(live) = &session.live else { return words };
        words.pieces = live.character().pieces().map(|piece| piece.1.into()).collect();
        let inputs = live.graph.inputs().len();
        for (index, field) in live.fields().enumerate() {
            let list = match field.ty.kind() {
                posec::TypeKind::Trigger => &mut words.triggers,
                _ if index < inputs => &mut words.inputs,
                _ => &mut words.outputs,
            };
            list.push(field.name.into());
            words.members.push(("hero".into(), field.name.into()));
        }
        let mut pending: Vec<_> = live.fields().map(|port| (port.name, port.ty)).collect();
        let mut seen = Vec::new();
        while let Some((name, ty)) = pending.pop() {
            words.members.extend(ty.fields().map(|part| (name.into(), part.name.into())));
            if !seen.contains(&ty.name()) {
                seen.push(ty.name());
                pending.extend(ty.fields().map(|part| (part.name, part.ty)));
            }
        }
        words
    }

    /// `line` ends at the cursor.
    pub fn complete(&self, line: &str) -> Completion {
        let start = word_start(line);
        let Some(command) = line.trim_start().strip_prefix(':') else {
            return self.in_code(line, &[], &[]);
        };
        let Some((name, rest)) = command.split_once(char::is_whitespace) else {
            let names: Vec<_> = COMMANDS.iter().map(|it| format!("{} ", it.name)).collect();
            return offer(line, start, names.iter().map(String::as_str));
        };
        let is_first = rest.trim_start().len() == line.len() - start;
        let known: &[String] = match commands::find(name).map(|command| command.takes) {
            Ok(Takes::Path) => return Completion::Path,
            Ok(Takes::Graph) if is_first => &self.graphs,
            Ok(Takes::Graph) if name == "attach" => &self.sockets,
            Ok(Takes::Piece) if is_first => &self.pieces,
            Ok(Takes::Name) if is_first => &self.declared,
            Ok(Takes::Montage) if is_first => &self.montages,
            Ok(Takes::Montage) if matches!(name, "jump" | "next") => &self.sections,
            Ok(Takes::Input) if is_first => &self.inputs,
            Ok(Takes::Trigger) if is_first => &self.triggers,
            Ok(Takes::Code(words)) if is_first => return self.in_code(line, words, &[]),
            Ok(Takes::Code(_) | Takes::Input | Takes::Trigger) => {
                return self.in_code(line, &[], &[]);
            }
            Ok(Takes::Rhai) => {
                return self.in_code(line, &["hero"], &[&self.montages, &self.triggers]);
            }
            _ => &[],
        };
        offer(line, start, known.iter().map(String::as_str))
    }

    fn in_code(&self, line: &str, words: &[&str], quoted: &[&Vec<String>]) -> Completion {
        if let Some((Kind::Invalid, at)) = tokens(line).last()
            && line[at.clone()].starts_with('"')
        {
            let names = self.quoted.iter().chain(quoted.iter().copied().flatten());
            let names: Vec<_> = names.map(|name| name.replace('"', "\"\"") + "\"").collect();
            return offer(line, at.start + 1, names.iter().map(String::as_str));
        }
        let start = word_start(line);
        if let Some(before) = line[..start].strip_suffix('.').filter(|it| !it.ends_with('.')) {
            let owner = &before[word_start(before)..];
            let members = self.members.iter().filter(|member| member.0 == owner);
            return offer(line, start, members.map(|member| member.1.as_str()));
        }
        let own = [&self.declared, &self.inputs, &self.triggers, &self.outputs];
        let own = own.into_iter().flatten().map(String::as_str);
        let fixed = WORDS.split_whitespace().chain(syntax::declaration_words());
        offer(line, start, own.chain(words.iter().copied()).chain(fixed.map(|word| word as &str)))
    }
}

fn word_start(line: &str) -> usize {
    line.trim_end_matches(|it: char| it.is_alphanumeric() || it == '_').len()
}

fn offer<'a>(line: &str, start: usize, known: impl Iterator<Item = &'a str>) -> Completion {
    let mut fitting: Vec<_> = known.filter(|word| word.starts_with(&line[start..])).collect();
    fitting.sort_unstable();
    fitting.dedup();
    Completion::Words(start, fitting.into_iter().map(String::from).collect())
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::repl::{Console, Manner};

    #[test]
    fn tab_offers_what_fits_the_place() {
        let (mut session, mut out) = (Session::new(60.0).unwrap(), Vec::new());
        let mut console = Console::new(&mut out, Manner::Pipe);
        session.load("../examples/fighter.pose".as_ref(), &mut console).unwrap();
        let words = Vocabulary::of(&session);
        let finished = |line: &str| match words.complete(line) {
            Completion::Words(start, words) => {
                words.iter().map(|word| format!("{}{word}", &line[..start])).collect::<Vec<_>>()
            }
            Completion::Path => vec!["a path".into()],
        };
        let cases: &[(&str, &[&str])] = &[
            (":re", &[":reload ", ":rewind "]),
            (":ste", &[":step "]),
            (":load ex", &["a path"]),
            (":spawn ", &[":spawn fighter"]),
            (":set s", &[":set speed", ":set stance"]),
            (":set stance Arm", &[":set stance Armed"]),
            (":fire ", &[":fire hit"]),
            (":start ", &[":start stagger"]),
            (":jump stagger ", &[":jump stagger reel"]),
            (":doc two_b", &[":doc two_bone_ik"]),
            (":draw fro", &[":draw front"]),
            (":rhai hero.spe", &[":rhai hero.speed"]),
            (":rhai hero.start(\"sta", &[":rhai hero.start(\"stagger\""]),
            ("é + reeli", &["é + reeling"]),
            ("Side.", &["Side.Left", "Side.Right"]),
            ("play(\"Fli", &["play(\"Flinch\""]),
            ("\"head\"..\"foot_", &["\"head\"..\"foot_l\"", "\"head\"..\"foot_r\""]),
            ("_shar", &[]),
        ];
        for (line, expected) in cases {
            assert_eq!(finished(line), *expected);
        }
    }
}
