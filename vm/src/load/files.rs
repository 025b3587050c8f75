//! Reads a script, the scripts that it uses, and their assets.

use std::collections::{HashMap, HashSet, VecDeque};
use std::path::{Path, PathBuf};
use std::sync::{Arc, LazyLock};

use posec_assets::{Axis, ImportError, ResolveError, Settings, normalize, resolve};
use posec_lang::ast::{self, ExprKind, Item, Name};
use posec_lang::check::{check, quoted};
use posec_lang::{
    AssetId, Catalog, Code, Diagnostic, Import, Packing, Sources, Span, decode, hir, syntax,
};

use super::imported::Imported;
use super::{baked, codes};
use crate::Reloader;

const SCRIPT_BYTES: u64 = 256 << 20;

/// The library is parsed once, as the first files of every program.
static LIBRARY: LazyLock<(Sources, Vec<ast::File>)> = LazyLock::new(|| {
    let mut sources = Sources::default();
    let parse = |&(name, text): &(&str, &str)| {
        syntax::parse(sources.add(name.into(), text.into(), true), text).0
    };
    let trees = posec_stdlib::FILES.iter().map(parse).collect();
    (sources, trees)
});

#[derive(Default)]
pub struct Files {
    pub sources: Sources,
    /// The user's scripts.
    trees: Vec<ast::File>,
    pub catalog: Catalog,
    /// One for each in the catalog.
    pub assets: Vec<Arc<Imported>>,
    pub diagnostics: Vec<Diagnostic>,
    /// Whether some script could not be read, so that any name might be declared.
    incomplete: bool,
    /// By their paths, and what the script says of them as text. `None` for those that failed.
    imported: HashMap<(Vec<PathBuf>, String), Option<AssetId>>,
    /// The very start of the first script.
    pub start: Option<Span>,
    /// For a baked file, the platform that it was baked for.
    pub baked_for: Option<Option<String>>,
}

impl Files {
    pub fn read(reloader: &mut Reloader) -> Self {
        let path = &reloader.path.clone();
        let mut files = Self { sources: LIBRARY.0.clone(), ..Self::default() };
        let mut seen = HashSet::from([normalize(path)]);
        let mut pending = VecDeque::from([(path.to_owned(), None)]);
        while let Some((path, used_at)) = pending.pop_front() {
            let Some(tree) = files.script(reloader, &path, used_at) else { continue };
            files.incomplete |= tree.lost_use;
            for item in &tree.items {
                match item {
                    Item::Use(written) if is_model(&written.text) => {
                        let message = "`use` brings in a script, and this is an asset";
                        let help = format!("declare it: `asset hero = {}`", quoted(&written.text));
                        let refusal =
                            Diagnostic::new(codes::UNREADABLE_SCRIPT, written.span, message);
                        files.diagnostics.push(refusal.help(help));
                        files.incomplete = true;
                    }
                    Item::Use(written) => {
                        let used =
                            files.resolve(reloader, &path, written, codes::UNREADABLE_SCRIPT);
                        files.incomplete |= used.is_none();
                        let new =
                            used.into_iter().flatten().filter(|used| seen.insert(used.clone()));
                        pending.extend(new.map(|used| (used, Some(written.span))));
                    }
                    _ => named_asset(item)
                        .iter()
                        .for_each(|named| files.asset(reloader, &path, named)),
                }
            }
            files.trees.push(tree);
        }
        files
    }

    /// Checks the scripts, unless some could not be read.
    pub fn check(&mut self) -> hir::Program {
        if self.incomplete {
            return hir::Program::default();
        }
        let (own, library) =
            (self.trees.iter().map(|it| (true, it)), LIBRARY.1.iter().map(|it| (false, it)));
        let (program, found) =
            check(&own.chain(library).collect::<Vec<_>>(), &self.sources, &self.catalog);
        self.diagnostics.extend(found);
        program
    }

    fn parse(&mut self, name: String, text: String) -> ast::File {
        let file = self.sources.add(name, text, false);
        let (tree, diagnostics) = syntax::parse(file, &self.sources.file(file).text);
        self.diagnostics.extend(diagnostics);
        self.start.get_or_insert(Span { file, start: 0, end: 0 });
        tree
    }

    fn script(
        &mut self,
        reloader: &mut Reloader,
        path: &Path,
        used_at: Option<Span>,
    ) -> Option<ast::File> {
        let name = path.display().to_string();
        let loader = &*reloader.engine.loader;
        reloader.cache.saw_file(loader, path);
        let may_be_baked = used_at.is_none() && !has_extension(path, &["pose"]);
        let limit =
            if may_be_baked { reloader.engine.asset_limit.max(SCRIPT_BYTES) } else { SCRIPT_BYTES };
        let (code, outcome) = match loader.read(path, limit) {
            Ok(bytes) if baked::is_baked(&bytes) && used_at.is_none() => {
                let read = baked::read(&bytes, &reloader.engine);
                (codes::UNREADABLE_BAKE, read.map(|baked| self.take_baked(baked)).map(|()| None))
            }
            Ok(bytes) if bytes.len() as u64 > SCRIPT_BYTES => (
                codes::UNREADABLE_SCRIPT,
                Err("it is too large for a script, and is not baked".into()),
            ),
            bytes => {
                let text =
                    bytes.map_err(|error| error.to_string()).and_then(|bytes| decode(&bytes));
                (codes::UNREADABLE_SCRIPT, text.map(|text| Some(self.parse(name.clone(), text))))
            }
        };
        let message = match outcome {
            Ok(tree) => return tree,
            Err(cause) => format!("cannot read {name}: {cause}"),
        };
        let span = used_at.unwrap_or_else(|| Span {
            file: self.sources.add(name, String::new(), false),
            start: 0,
            end: 0,
        });
        self.diagnostics.push(Diagnostic::new(code, span, message));
        self.incomplete = true;
        None
    }

    fn take_baked(&mut self, baked: baked::Contents) {
        let mut ids = vec![None; baked.assets.len()];
        for (script, (name, text)) in (0..).zip(baked.scripts) {
            let tree = self.parse(name, text);
            for named in tree.items.iter().filter_map(named_asset) {
                let span = named.path.span;
                let Some(&index) = baked.sites.get(&(script, span.start)) else {
                    let message = "the baked file lacks this asset: bake it again";
                    self.diagnostics.push(Diagnostic::new(codes::UNREADABLE_BAKE, span, message));
                    continue;
                };
                let id = *ids[index]
                    .get_or_insert_with(|| self.add(baked.assets[index].clone(), &named));
                self.catalog.paths.insert(span, id);
            }
            self.trees.push(tree);
        }
        self.baked_for = Some(baked.platform);
    }

    fn resolve(
        &mut self,
        reloader: &mut Reloader,
        script: &Path,
        written: &Name,
        code: Code,
    ) -> Option<Vec<PathBuf>> {
        let resolved = resolve(&*reloader.engine.loader, script, &written.text);
        reloader.cache.saw_search(
            script,
            &written.text,
            resolved.as_ref().ok().map(|it| &it.paths),
        );
        match resolved {
            Ok(resolved) => {
                if let Some(spelled) = resolved.respelled {
                    let message = "this path differs from the file's in letter case";
                    let diagnostic = Diagnostic::new(codes::LETTER_CASE, written.span, message);
                    let help = "it is found here, but may not be in a game's own archive";
                    self.diagnostics.push(diagnostic.suggest(Some(quoted(&spelled))).help(help));
                }
                Some(resolved.paths)
            }
            Err(error) => {
                let diagnostic = Diagnostic::new(code, written.span, error.to_string());
                self.diagnostics.push(match error {
                    ResolveError::NotFound { suggestion: Some(near), .. } => {
                        diagnostic.suggest(Some(quoted(&near)))
                    }
                    ResolveError::NotFound { .. } => {
                        diagnostic.help("a path starts from the folder of its script")
                    }
                    _ => diagnostic,
                });
                None
            }
        }
    }

    /// Files that several declarations name alike are one asset.
    fn asset(&mut self, reloader: &mut Reloader, script: &Path, named: &NamedAsset) {
        let Some(paths) = self.resolve(reloader, script, &named.path, codes::UNREADABLE_ASSET)
        else {
            return;
        };
        let key = (paths, format!("{:?}", (named.import, named.packing)));
        if !self.imported.contains_key(&key) {
            let id = self.import(reloader, &key.0, named);
            self.imported.insert(key.clone(), id);
        }
        self.catalog.paths.extend(self.imported[&key].map(|id| (named.path.span, id)));
    }

    fn import(
        &mut self,
        reloader: &mut Reloader,
        paths: &[PathBuf],
        named: &NamedAsset,
    ) -> Option<AssetId> {
        let (settings, span) = (settings(named.import), named.path.span);
        let imported = reloader.cache.import(&reloader.engine, paths, &settings);
        let imported = imported.map_err(|error| self.refuse_asset(span, &error)).ok()?;
        // A script could do nothing about a missing name.
        let warnings =
            imported.asset.warnings.iter().filter(|it| !it.contains(posec_assets::UNNAMED));
        self.diagnostics
            .extend(warnings.map(|warning| Diagnostic::new(codes::MENDED_ASSET, span, warning)));
        Some(self.add(imported, named))
    }

    /// A slip among an asset's options loses some of them, and then that is the mistake to show.
    fn refuse_asset(&mut self, path: Span, error: &ImportError) {
        let line = |at: Span| (at.file, self.sources.position(at).0);
        let is_slip = |it: &Diagnostic| {
            it.is_error() && it.span.start >= path.end && line(it.span) == line(path)
        };
        if !self.diagnostics.iter().any(is_slip) {
            self.diagnostics.push(Diagnostic::new(
                codes::UNREADABLE_ASSET,
                path,
                error.to_string(),
            ));
        }
    }

    fn add(&mut self, imported: Arc<Imported>, named: &NamedAsset) -> AssetId {
        self.catalog.assets.push(imported.info(
            named.name.text.clone(),
            named.path.span,
            named.packing,
        ));
        self.assets.push(imported);
        AssetId(self.assets.len() as u32 - 1)
    }
}

pub fn settings(Import { unit, up, facing, grid, fps }: Import) -> Settings {
    let [up, facing] =
        [up, facing].map(|axis| axis.map(|(index, negative)| Axis { index, negative }));
    Settings { unit, up, facing, grid, fps }
}

struct NamedAsset<'a> {
    name: &'a Name,
    path: Name,
    import: Import,
    packing: Packing,
}

fn named_asset(item: &Item) -> Option<NamedAsset<'_>> {
    let (name, path, (import, packing)) = match item {
        Item::Asset { name, path, import, packing, .. } => {
            (name, path.clone(), (*import, *packing))
        }
        Item::Skeleton(ast::Skeleton {
            name,
            from: ast::Expr { kind: ExprKind::Text(text), span },
            ..
        }) => (name, Name { text: text.clone(), span: *span }, Default::default()),
        _ => return None,
    };
    Some(NamedAsset { name, path, import, packing })
}

pub fn has_extension(path: &Path, any: &[&str]) -> bool {
    path.extension().is_some_and(|own| any.iter().any(|known| own.eq_ignore_ascii_case(known)))
}

fn is_model(path: &str) -> bool {
    has_extension(path.as_ref(), &["glb", "gltf", "bvh", "fbx"])
        || path.to_ascii_lowercase().starts_with("std:mannequin")
}
