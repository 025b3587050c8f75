//! From a script to a package, in stages: [`Files`] are read, a [`Checked`] script is made of them, and from that a
//! package is [`Built`]. That is then linked, to be played, or baked.

pub mod baked;
mod builder;
mod cache;
pub mod calls;
mod clips;
pub mod codes;
mod databases;
pub mod files;
mod fits;
mod footsteps;
pub mod graph;
mod imported;
mod origin;
mod packer;
mod payloads;
mod pitfalls;
mod program;
mod ragdolls;
mod reaches;
mod schemas;
mod script;
mod settings;
mod standard;
pub mod text;

use std::collections::BTreeSet;
use std::io;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use posec_assets::{Asset, normalize};
use posec_compiler::specialise::check_skeleton;
use posec_kernels::JointId;
use posec_lang::{AssetId, Diagnostic, Span};
use posec_runtime::link::LinkError;

use self::builder::{Builder, Built};
pub use self::cache::{Cache, Seen};
use self::files::Files;
use self::imported::Imported;
pub use self::origin::Origin;
use self::packer::Packer;
pub use self::script::{Script, ScriptReport};
pub use self::settings::Settings;
use crate::{Error, Program, Reloader, open};

/// A script that has been checked against its assets, with as much of it as its mistakes leave.
pub struct Checked {
    pub script: Script,
    /// One for each in its catalog.
    assets: Vec<Arc<Imported>>,
    pub found: Vec<Diagnostic>,
    /// The very start of the first script.
    start: Option<Span>,
    /// For a baked file, the platform that it was baked for.
    baked_for: Option<Option<String>>,
}

/// Which of a script's graphs to build.
#[derive(Clone, Copy)]
pub enum Wanted<'a> {
    All,
    /// The same, or if it has none, all its clips.
    AllOrClips,
    Only(&'a str),
    /// Those that are not declared in some files.
    Outside(&'a BTreeSet<PathBuf>),
}

/// Loads a new version of a reloader's script. `bytes` are those of its own file.
pub fn load(reloader: &mut Reloader, bytes: io::Result<Vec<u8>>) -> Result<Program, Error> {
    reloader.cache.swap_seen(Default::default());
    let mut checked = Checked::new(Files::read(reloader, bytes), &reloader.engine.build);
    let (built, assets) = (checked.build(reloader, Wanted::All)?, checked.assets.clone());
    let program = checked.link(reloader, built)?;
    reloader.cache.keep_only(&assets);
    Ok(program)
}

impl Checked {
    fn new(mut files: Files, settings: &Settings) -> Self {
        let mut program = files.check();
        clips::add_spares(&mut program, &files);
        let Files { sources, mut catalog, assets, mut diagnostics, start, baked_for, .. } = files;
        for ((id, info), imported) in (0..).map(AssetId).zip(&mut catalog.assets).zip(&assets) {
            let skeleton = imported.asset.skeleton.with_virtuals(&clips::virtuals(&program, id));
            info.joints
                .extend(skeleton.joints[info.real_joints..].iter().map(imported::joint_info));
            if program.interact.is_some() {
                let chains = imported.asset.anatomy().chains.into_iter();
                let indices = |joints: &[JointId]| joints.iter().map(|it| it.0.into()).collect();
                info.chains = chains.map(|chain| (chain.name, indices(&chain.joints))).collect();
            }
        }
        let Settings { observes, profiles, .. } = *settings;
        let script = Script { sources: Arc::new(sources), catalog, program, observes, profiles };
        if baked_for.is_none() && !diagnostics.iter().any(Diagnostic::is_error) {
            let hips: Vec<_> = assets.iter().map(|imported| imported.hips).collect();
            diagnostics.extend(pitfalls::of_checked(&script, &hips));
        }
        Self { script, assets, found: diagnostics, start, baked_for }
    }

    /// Checks a reloader's script for a tool's trial, which is not a new version of it.
    pub fn trial(reloader: &mut Reloader) -> (Self, Seen) {
        let (last_seen, bytes) = (reloader.cache.swap_seen(Default::default()), reloader.read());
        let files = Files::read(reloader, bytes);
        (Self::new(files, &reloader.engine.build), reloader.cache.swap_seen(last_seen))
    }

    pub fn assets(&self) -> Vec<Arc<Asset>> {
        self.assets.iter().map(|imported| imported.asset.clone()).collect()
    }

    /// Fails with all that has been found, if any of that is an error.
    fn expect_sound(&self) -> Result<(), Error> {
        match self.found.iter().any(Diagnostic::is_error) {
            true => Err(Error::script(self.script.diagnostics(self.found.clone()))),
            false => Ok(()),
        }
    }

    /// It adds to what has been found.
    pub fn build(&mut self, reloader: &Reloader, wanted: Wanted) -> Result<Built, Error> {
        let (script, program, engine) = (&self.script, &self.script.program, &reloader.engine);
        self.expect_sound()?;
        let with_members = program.skeletons.iter().filter(|skeleton| !skeleton.members.is_empty());
        self.found.extend(with_members.flat_map(|it| check_skeleton(script.input(), it)));
        self.expect_sound()?;
        let seeks_pitfalls = self.baked_for.is_none();
        if seeks_pitfalls {
            self.found.extend(pitfalls::wrong_chains(script));
            self.expect_sound()?;
        }
        let mut fits = Vec::new();
        for declared in &program.retargets {
            match fits::fit(script, &self.assets, declared, &mut self.found) {
                Ok(fit) => fits.push(fit),
                Err(error) => self.found.push(*error),
            }
        }
        for declared in &program.ragdolls {
            let made = ragdolls::ragdoll(script, &self.assets, declared, declared.skeleton);
            self.found.extend(made.err().map(|error| *error));
        }
        self.expect_sound()?;

        self.found.extend(self.platform_warning(engine.platform.as_deref()));
        let platform =
            program.platforms.iter().find(|it| Some(&it.name.text) == engine.platform.as_ref());
        let packing = platform.map(|platform| platform.packing).unwrap_or_default();
        let packer = Packer::new(engine, packing, &reloader.cache.joints);
        let mut builder = Builder::new(engine, script, &self.assets, &fits, packer);
        for graph in &program.graphs {
            let file = Path::new(&script.sources.file(graph.name.span.file).name);
            let is_wanted = match wanted {
                Wanted::Only(name) => name == graph.name.text,
                Wanted::Outside(files) => !files.contains(&normalize(file)),
                Wanted::All | Wanted::AllOrClips => true,
            };
            if is_wanted {
                match builder.add_graph(graph) {
                    Ok(pitfalls) if seeks_pitfalls => self.found.extend(pitfalls),
                    Ok(_) => {}
                    Err(error) => {
                        let cause = Some(graph.name.span);
                        self.found.push(standard::in_users_script(*error, &script.sources, cause));
                    }
                }
            }
        }
        if matches!(wanted, Wanted::AllOrClips) && program.graphs.is_empty() {
            self.found.extend(builder.add_all_clips().err().map(|error| *error));
        }
        let built =
            builder.finish(self.baked_for.clone().unwrap_or_else(|| engine.platform.clone()));
        self.expect_sound().map(|()| built)
    }

    fn platform_warning(&self, name: Option<&str>) -> Option<Diagnostic> {
        let declared = self.script.program.platforms.iter().map(|platform| &*platform.name.text);
        let baked_for = self.baked_for.as_ref().map(Option::as_deref);
        let (message, help) = open::platform_warning(name, declared, baked_for)?;
        let warning = Diagnostic::new(codes::UNKNOWN_PLATFORM, self.start?, message);
        Some(help.into_iter().fold(warning, Diagnostic::help))
    }

    /// Makes a program of what was built from it.
    pub fn link(self, reloader: &Reloader, built: Built) -> Result<Program, Error> {
        let assets = if reloader.engine.build.inspectable { self.assets() } else { Vec::new() };
        let (script, start) = (Arc::new(self.script), self.start);
        let warnings = script.diagnostics(self.found.clone());
        let origin = Origin::of_script(reloader, script.clone(), assets, built.graphs);
        reloader.link(built.package, warnings, Some(origin.clone())).map_err(|error| {
            let found = match (error, start) {
                (LinkError::Extern(misfit), _) => {
                    let span = origin.graphs[misfit.graph].externs[misfit.index];
                    Diagnostic::new(codes::WRONG_EXTERN, span, misfit.message)
                        .help(open::EXTERN_HELP)
                }
                (error, Some(start)) => Diagnostic::new(
                    codes::NO_MACHINE_CODE,
                    start,
                    format!("this program cannot be run: {error}"),
                ),
                (error, None) => return Error::lookup(error.to_string()),
            };
            Error::script(script.diagnostics([self.found, vec![found]].concat()))
        })
    }
}
