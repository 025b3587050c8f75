//! Reads a script, the scripts that it uses, and their assets.

use std::collections::{HashMap, HashSet, VecDeque};
use std::path::{Path, PathBuf};
use std::sync::{Arc, LazyLock};

use posec_assets::{ResolveError, normalize, resolve};
use posec_lang::ast::{self, ExprKind, Item, Name};
use posec_lang::check::{check, quoted};
use posec_lang::{
    AssetId, AssetInfo, Catalog, Code, Diagnostic, Sources, Span, decode, hir, syntax,
};

use super::cache::Imported;
use super::codes;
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
    /// `None` for those that failed.
    imported: HashMap<Vec<PathBuf>, Option<AssetId>>,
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
                    Item::Asset { name, path: written } => {
                        files.asset(reloader, &path, name, written)
                    }
                    Item::Skeleton(ast::Skeleton {
                        name,
                        from: ast::Expr { kind: ExprKind::Text(text), span },
                        ..
                    }) => {
                        files.asset(
                            reloader,
                            &path,
                            name,
                            &Name { text: text.clone(), span: *span },
                        );
                    }
                    _ => {}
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
        let bytes = loader.read(path, SCRIPT_BYTES).map_err(|error| error.to_string());
        let cause = match bytes.and_then(|bytes| decode(&bytes)) {
            Ok(text) => return Some(self.parse(name, text)),
            Err(cause) => cause,
        };
        let message = format!("cannot read {name}: {cause}");
        let span = used_at.unwrap_or_else(|| Span {
            file: self.sources.add(name, String::new(), false),
            start: 0,
            end: 0,
        });
        self.diagnostics.push(Diagnostic::new(codes::UNREADABLE_SCRIPT, span, message));
        self.incomplete = true;
        None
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

    /// Files that several declarations name are one asset.
    fn asset(&mut self, reloader: &mut Reloader, script: &Path, name: &Name, written: &Name) {
        let Some(paths) = self.resolve(reloader, script, written, codes::UNREADABLE_ASSET) else {
            return;
        };
        if !self.imported.contains_key(&paths) {
            let id = self.import(reloader, &paths, name, written.span);
            self.imported.insert(paths.clone(), id);
        }
        self.catalog.paths.extend(self.imported[&paths].map(|id| (written.span, id)));
    }

    fn import(
        &mut self,
        reloader: &mut Reloader,
        paths: &[PathBuf],
        name: &Name,
        span: Span,
    ) -> Option<AssetId> {
        let Reloader { engine, cache, .. } = reloader;
        let imported = cache
            .import(&*engine.loader, paths, engine.asset_limit)
            .map_err(|error| {
                self.diagnostics.push(Diagnostic::new(
                    codes::UNREADABLE_ASSET,
                    span,
                    error.to_string(),
                ))
            })
            .ok()?;
        self.diagnostics.extend(
            imported
                .asset
                .warnings
                .iter()
                .map(|warning| Diagnostic::new(codes::MENDED_ASSET, span, warning)),
        );
        self.catalog.assets.push(AssetInfo {
            name: name.text.clone(),
            span,
            joints: imported.joints.clone(),
            real_joints: imported.joints.len(),
            clips: imported.clips.clone(),
            scaled: imported.scaled,
        });
        self.assets.push(imported);
        Some(AssetId(self.assets.len() as u32 - 1))
    }
}

fn is_model(path: &str) -> bool {
    let path = path.to_lowercase();
    path.ends_with(".glb") || path.ends_with(".gltf") || path == "std:mannequin"
}
