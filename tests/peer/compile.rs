//! Times a script's way from text to machine code. It calls the stages that `Engine::load` does, since that would
//! also import the asset and pack its clips.

use std::time::{Duration, Instant};

use posec::internal::pose_layout;
use posec_assets::{Asset, needs_scale};
use posec_compiler::specialise::{Input, Subject, check_skeleton, specialise};
use posec_ir::{Bounds, Compiler, Verified};
use posec_jit::Jit;
use posec_lang::ast::Item;
use posec_lang::check::check;
use posec_lang::{
    AssetId, AssetInfo, Catalog, ClipInfo, FileId, JointInfo, Sources, Span, Use, syntax,
};

use crate::protocol::Result;

/// Lexes, parses and checks some scripts and the library, then specialises and compiles the first graph.
pub fn time(scripts: &[(&str, &str)], asset: &Asset) -> Result<Duration> {
    let start = Instant::now();
    let (mut sources, mut trees, mut found) = (Sources::default(), Vec::new(), Vec::new());
    for (index, &(name, text)) in scripts.iter().chain(posec_stdlib::FILES).enumerate() {
        let own = index < scripts.len();
        let user = sources.add(name.into(), text.into(), !own);
        let (tree, diagnostics) = syntax::parse(user, text);
        for item in &tree.items {
            if let Item::Use { path, module } = item {
                let used = scripts
                    .iter()
                    .position(|it| it.0 == path.text)
                    .ok_or("a used script is not given")?;
                let module = module.as_ref().map(|it| it.text.clone());
                sources.uses.add(Use { user, used: FileId(used as u32), module });
            }
        }
        trees.push((own, tree));
        found.extend(diagnostics);
    }
    let parsing = start.elapsed();

    let path = trees.iter().flat_map(|(_, tree)| &tree.items).find_map(|item| match item {
        Item::Asset { path, .. } => Some(path.span),
        _ => None,
    });
    let catalog = catalog(asset, path.ok_or("the scripts name no asset")?);
    let layouts = [asset.skeleton.layout(false)?, asset.skeleton.layout(true)?];

    let start = Instant::now();
    let trees: Vec<_> = trees.iter().map(|(own, tree)| (*own, tree)).collect();
    let (program, diagnostics) = check(&trees, &sources, &catalog);
    if let Some(first) = found.iter().chain(&diagnostics).next() {
        return Err(posec_lang::render(first, &sources, false).into());
    }
    let input = Input {
        program: &program,
        sources: &sources,
        catalog: &catalog,
        observes: false,
        profiles: false,
    };
    if let Some(first) = program.skeletons.iter().flat_map(|it| check_skeleton(input, it)).next() {
        return Err(posec_lang::render(&first, &sources, false).into());
    }
    let lay_out = |scaled| pose_layout(&layouts[usize::from(scaled)], program.curves.len());
    let compiled = specialise(input, Subject::Graph(&program.graphs[0]), &lay_out)
        .map_err(|error| posec_lang::render(&error, &sources, false))?;
    let bounds = Bounds { externs: compiled.externs.len() as u32, trace_points: 0 };
    let _code = Jit::new()?.compile(&Verified::new(compiled.module, bounds)?)?;
    Ok(parsing + start.elapsed())
}

fn catalog(Asset { skeleton, clips, .. }: &Asset, span: Span) -> Catalog {
    let joints = skeleton.joints.iter().map(|joint| JointInfo {
        name: joint.name.clone(),
        parent: joint.parent.map(|parent| parent.0.into()),
        position: joint.rest.position,
        rotation: joint.rest.rotation,
        scale: joint.rest.scale,
    });
    let clips = clips.iter().map(|clip| ClipInfo {
        name: clip.name.clone(),
        duration: clip.duration,
        first_key: clip.first_key(),
        scaled: needs_scale(skeleton, [clip]),
    });
    let asset = AssetInfo {
        name: "the character".into(),
        span,
        joints: joints.collect(),
        real_joints: skeleton.joints.len(),
        clips: clips.collect(),
        scaled: needs_scale(skeleton, []),
        kind: posec_lang::AssetKind::Body,
        curves: Vec::new(),
        morphs: Vec::new(),
        avatar: Default::default(),
        packing: Default::default(),
        chains: Vec::new(),
    };
    Catalog {
        assets: vec![asset],
        paths: [(span, AssetId(0))].into_iter().collect(),
        ..Catalog::default()
    }
}
