//! Bakes a program, and reports on its clips.

use std::collections::HashSet;
use std::path::{Path, PathBuf};
use std::sync::{Arc, Mutex, PoisonError};

use posec_lang::{AssetInfo, AssetKind};
use posec_package::envelope::encode;
use posec_runtime::inspect;

use super::source::{KINDS, Source, SourceAsset, SourceAvatar, SourceClip};
use crate::build::builder::Built;
use crate::build::clips::BuiltClip;
use crate::build::files::Files;
use crate::build::imported::Imported;
use crate::build::{Checked, Script, Settings, Wanted};
use crate::{Engine, Error, Program, Reloader};

/// A baked file and its code, from [`Engine::bake_with_rust`].
#[non_exhaustive]
pub struct Baked {
    /// The file, for [`Engine::load`].
    pub bytes: Vec<u8>,
    /// A Rust module that defines `CODE`, for [`Engine::link`].
    pub rust: String,
    /// Every file that it was made from, and each folder that a wildcard searched, for `cargo::rerun-if-changed`.
    pub inputs: Vec<PathBuf>,
}

pub struct Bake {
    pub program: Program,
    pub bytes: Vec<u8>,
    pub clips: Vec<BakedClip>,
    pub inputs: Vec<PathBuf>,
}

pub struct BakedClip {
    pub asset: String,
    pub name: String,
    /// A clip of curves alone has none.
    pub codec: Option<String>,
    pub frames: usize,
    pub raw_bytes: usize,
    pub bytes: usize,
    /// These two are in metres.
    pub error: f32,
    pub bound: f32,
    pub raw_curve_bytes: usize,
    pub curve_bytes: usize,
    /// Whether its joints were taken from the earlier bake.
    pub reused: bool,
}

/// Bakes a script, or an older baked file. A clip that has not changed since the `earlier` bake is taken from that.
pub fn bake(engine: &Engine, path: &Path, earlier: Vec<u8>) -> Result<Bake, Error> {
    let build = Settings { packs_in_background: false, ..engine.build.clone() };
    let mut reloader = Engine { server: false, build, ..engine.clone() }.reloader(path);
    let known = super::read(&earlier, &reloader.engine).map(|it| it.joints).unwrap_or_default();
    drop(earlier);
    let reusable = known.iter().map(|joints| joints.digest).collect();
    reloader.cache.joints = Mutex::new(known.into_iter().map(|it| (it.digest, it)).collect());
    let bake = posec_kernels::with_standard_floats(|| {
        posec_lang::deeper(|| run_stages(&mut reloader, &reusable))
    });
    // Freeing thousands of clips' keys takes as long as reading them, and nothing need wait for it.
    let _ = std::thread::Builder::new().spawn(move || drop(reloader));
    bake
}

fn run_stages(reloader: &mut Reloader, reusable: &HashSet<u128>) -> Result<Bake, Error> {
    let bytes = reloader.read();
    let mut checked = Checked::new(Files::read(reloader, bytes), &reloader.engine.build);
    let mut built = checked.build(reloader, Wanted::AllOrClips)?;
    let source = source(&checked, &built);
    let names = source.scripts.iter().map(|script| script.0.clone());
    built.package.lines.files.splice(posec_stdlib::FILES.len().., names);
    let bytes = built.package.bake(&encode(&source, Vec::new()));
    let mut reported = HashSet::new();
    built.clips.retain(|clip| reported.insert((clip.id, clip.owner)));
    built.clips.sort_by_key(|clip| clip.id);
    let clips = built.clips.iter().map(|clip| report(&checked.script, clip, reusable)).collect();
    Ok(Bake {
        program: checked.link(reloader, built)?,
        bytes,
        clips,
        inputs: reloader.cache.inputs(),
    })
}

/// A program's code, as a Rust module.
pub fn rust(program: &Program) -> String {
    let modules = || program.graphs().iter().flat_map(inspect::modules).collect::<Vec<_>>();
    posec_kernels::with_standard_floats(|| posec_compiler::rust::emit(&modules()))
}

fn report(script: &Script, clip: &BuiltClip, reusable: &HashSet<u128>) -> BakedClip {
    let (owner, packed) = (script.catalog.asset(clip.owner), &clip.packed);
    // A flipbook's one joint only stands in for a skeleton.
    let joints = packed.joints.as_ref().filter(|_| owner.kind == AssetKind::Body);
    let compressed = joints.and_then(|joints| joints.packed());
    BakedClip {
        asset: owner.name.clone(),
        name: script.program.clip(clip.id).name.clone(),
        codec: compressed.map(|it| it.joints.name().into()),
        frames: compressed.map_or(0, |it| it.joints.timing().frames()),
        raw_bytes: compressed.map_or(0, |it| it.raw_bytes),
        bytes: compressed.map_or(0, |it| it.joints.bytes()),
        error: compressed.map_or(0.0, |it| it.error),
        bound: clip.bound,
        raw_curve_bytes: packed.raw_curve_bytes,
        curve_bytes: packed.data.curves.iter().map(|curve| curve.1.bytes()).sum(),
        reused: packed.joints.as_ref().is_some_and(|joints| reusable.contains(&joints.digest)),
    }
}

fn source(checked: &Checked, built: &Built) -> Source {
    let Script { program, catalog, sources, .. } = &checked.script;
    let mut assets: Vec<_> = checked.assets.iter().zip(&catalog.assets).map(source_asset).collect();
    for (skeleton, moment) in
        program.retargets.iter().flat_map(|it| it.skeletons.into_iter().zip(it.rests))
    {
        let asset = program.skeletons[skeleton].asset.0 as usize;
        assets[asset]
            .stills
            .extend(moment.and_then(|it| Some((it, checked.assets[asset].still(it)?))));
    }
    for (content, BuiltClip { id, baked_as, packed, .. }) in (0..).zip(&built.clips) {
        assets[program.clip(*id).asset.0 as usize].clips.push(SourceClip {
            baked_as: baked_as.clone(),
            content,
            plants: packed.plants.clone(),
            raw_curve_bytes: packed.raw_curve_bytes as u64,
            paths: packed.paths.clone(),
        });
    }
    // The user's scripts follow the library's.
    let first = posec_stdlib::FILES.len() as u32;
    let sites =
        catalog.paths.iter().map(|(span, asset)| (span.file.0 - first, span.start, asset.0));
    let mut sites: Vec<_> = sites.collect();
    sites.sort_unstable();
    Source {
        platform: built.package.platform.clone(),
        scripts: scripts(&sources.files()[first as usize..]),
        uses: sources
            .uses
            .iter()
            .map(|it| (it.user.0 - first, it.used.0 - first, it.module.clone()))
            .collect(),
        sites,
        assets,
    }
}

/// A script is named from the first one's folder, so that the file does not depend on where it was baked.
fn scripts(own: &[Arc<posec_lang::Source>]) -> Vec<(String, String)> {
    let folder =
        own.first().and_then(|main| Path::new(&*main.name).parent()).unwrap_or(Path::new(""));
    let script = |source: &Arc<posec_lang::Source>| {
        let path = Path::new(&*source.name);
        let within = path.strip_prefix(folder).ok().filter(|name| name.is_relative());
        let name = within.or(path.file_name().map(Path::new)).unwrap_or(path);
        (name.display().to_string(), source.text.to_string())
    };
    own.iter().map(script).collect()
}

fn source_asset((imported, info): (&Arc<Imported>, &AssetInfo)) -> SourceAsset {
    SourceAsset {
        kind: KINDS.iter().position(|&kind| kind == info.kind).unwrap_or(0) as u8,
        real_joints: info.real_joints as u32,
        hips: imported.hips as u32,
        takes: info.clips.iter().map(|it| (it.name.clone(), it.duration, it.scaled)).collect(),
        curves: info.curves.clone(),
        morphs: info.morphs.clone(),
        clips: Vec::new(),
        stills: Vec::new(),
        avatar: SourceAvatar::new(&imported.asset.avatar),
        first_keys: info.clips.iter().map(|take| take.first_key).collect(),
        is_estimated: imported.asset.rest_source.is_estimated(),
        ragdolls: imported.ragdolls.lock().unwrap_or_else(PoisonError::into_inner).clone(),
    }
}
