//! Reads a script, the scripts that it uses, and their assets.

use std::collections::{HashMap, HashSet, VecDeque};
use std::io;
use std::path::{Path, PathBuf};
use std::sync::{Arc, LazyLock};

use posec_assets::{
    Axis, ImportError, Listings, ResolveError, Settings, has_extension, normalize, resolve_among,
};
use posec_lang::ast::{self, ExprKind, Item, Name};
use posec_lang::check::{check, quoted};
use posec_lang::{
    AssetId, Catalog, Code, Diagnostic, FileId, Import, Packing, Sources, Span, Use, hir, syntax,
};

use super::imported::Imported;
use super::text::script_text;
use super::{baked, codes};
use crate::reloader::LONGEST_SCRIPT;
use crate::{Engine, Reloader, open};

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
    /// The user's scripts, each with its path. For those of a baked file, that is where it would lie beside that file.
    trees: Vec<(PathBuf, ast::File)>,
    pub catalog: Catalog,
    /// One for each in the catalog.
    pub assets: Vec<Arc<Imported>>,
    pub diagnostics: Vec<Diagnostic>,
    /// Whether some script could not be read, so that any name might be declared.
    incomplete: bool,
    /// By their paths, and what the script says of them as text. `None` for those that failed.
    imported: HashMap<(Vec<PathBuf>, String), Option<AssetId>>,
    listings: Listings,
    /// The very start of the first script.
    pub start: Option<Span>,
    /// For a baked file, the platform that it was baked for.
    pub baked_for: Option<Option<String>>,
}

impl Files {
    /// `first` is what the reloader's own file holds.
    pub fn read(reloader: &mut Reloader, first: io::Result<Vec<u8>>) -> Self {
        let mut files = Self::read_scripts(reloader, first);
        if files.baked_for.is_none() {
            let trees = std::mem::take(&mut files.trees);
            for (path, tree) in &trees {
                for named in tree.items.iter().filter_map(named_asset) {
                    files.asset(reloader, path, &named);
                }
            }
            files.trees = trees;
        }
        files
    }

    fn new() -> Self {
        let catalog = Catalog { mirrored_name: posec_assets::mirrored_name, ..Catalog::default() };
        Self { sources: LIBRARY.0.clone(), catalog, ..Self::default() }
    }

    /// Those that the baked file at some path holds.
    pub fn of_baked(path: &Path, baked: baked::Contents) -> Self {
        let mut files = Self::new();
        files.take_baked(path, baked);
        files
    }

    fn read_scripts(reloader: &mut Reloader, first: io::Result<Vec<u8>>) -> Self {
        let (path, mut first, mut files) = (&reloader.path.clone(), Some(first), Self::new());
        let mut seen = HashSet::from([normalize(path)]);
        let mut pending = VecDeque::from([(path.to_owned(), None)]);
        let (mut ids, mut uses) = (HashMap::new(), Vec::new());
        while let Some((path, used_at)) = pending.pop_front() {
            let bytes = match standard_script(&path).filter(|_| used_at.is_some()) {
                Some(text) => Ok(text.into()),
                None => {
                    reloader.cache.saw_file(&*reloader.engine.loader, &path);
                    let read = || reloader.engine.loader.read(&path, LONGEST_SCRIPT);
                    first.take().unwrap_or_else(read)
                }
            };
            let Some(tree) = files.script(&reloader.engine, &path, bytes, used_at) else {
                continue;
            };
            files.incomplete |= tree.lost_use;
            for item in &tree.items {
                let Item::Use { path: written, module } = item else { continue };
                let used = files.used_scripts(reloader, &path, written);
                files.incomplete |= used.is_empty();
                uses.extend(
                    used.iter().map(|used| (written.span.file, used.clone(), module.clone())),
                );
                let new = used.into_iter().filter(|used| seen.insert(used.clone()));
                pending.extend(new.map(|used| (used, Some(written.span))));
            }
            ids.insert(normalize(&path), script_id(files.trees.len()));
            files.trees.push((path, tree));
        }
        for (user, used, module) in uses {
            if let Some(&used) = ids.get(&used) {
                files.sources.uses.add(Use { user, used, module: module.map(|it| it.text) });
            }
        }
        files
    }

    /// The `.pose` files that a `use` means. If there are none, that has been reported.
    fn used_scripts(
        &mut self,
        reloader: &mut Reloader,
        script: &Path,
        written: &Name,
    ) -> Vec<PathBuf> {
        let refuse = |message| Diagnostic::new(codes::UNREADABLE_SCRIPT, written.span, message);
        if is_model(&written.text) {
            let help = format!("declare it: `asset hero = {}`", quoted(&written.text));
            self.diagnostics
                .push(refuse("`use` brings in a script, and this is an asset").help(help));
            return Vec::new();
        }
        if standard_script(written.text.as_ref()).is_some() {
            return vec![written.text.clone().into()];
        }
        if written.text.starts_with("std:") {
            let known: Vec<_> = posec_stdlib::SCRIPTS.iter().map(|it| quoted(it.0)).collect();
            let help = format!("it has {}; the rest of it needs no `use`", known.join(", "));
            self.diagnostics.push(refuse("the library has no such script").help(help));
            return Vec::new();
        }
        let Some(mut used) = self.resolve(reloader, script, written, codes::UNREADABLE_SCRIPT)
        else {
            return Vec::new();
        };
        // A diagnostic shows lines of its file, so a script must not have any other kind read.
        used.retain(|path| has_extension(path, &["pose"]));
        if used.is_empty() {
            let help = "if it is a script, end its name with `.pose`";
            self.diagnostics.push(refuse("`use` reads only `.pose` files").help(help));
        }
        used
    }

    /// Checks the scripts, unless some could not be read.
    pub fn check(&mut self) -> hir::Program {
        if self.incomplete {
            return hir::Program::default();
        }
        let (own, library) =
            (self.trees.iter().map(|it| (true, &it.1)), LIBRARY.1.iter().map(|it| (false, it)));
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
        engine: &Engine,
        path: &Path,
        bytes: io::Result<Vec<u8>>,
        used_at: Option<Span>,
    ) -> Option<ast::File> {
        let name = path.display().to_string();
        let (code, outcome) = match bytes {
            Ok(bytes)
                if used_at.is_none()
                    && (baked::is_baked(&bytes) || has_extension(path, &["baked"])) =>
            {
                let read = baked::read(&bytes, engine).map_err(open::cause);
                (
                    codes::UNREADABLE_BAKE,
                    read.map(|baked| self.take_baked(path, baked)).map(|()| None),
                )
            }
            Ok(bytes) if bytes.len() as u64 > LONGEST_SCRIPT => (
                codes::UNREADABLE_SCRIPT,
                Err("it is too large for a script, and is not baked".into()),
            ),
            bytes => {
                let text = bytes.and_then(|bytes| script_text(&bytes)).map_err(|it| it.to_string());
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

    fn take_baked(&mut self, path: &Path, baked: baked::Contents) {
        let mut ids = vec![None; baked.assets.len()];
        for (script, (name, text)) in (0..).zip(baked.scripts) {
            let beside = path.with_file_name(&name);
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
            self.trees.push((beside, tree));
        }
        for (user, used, module) in baked.uses {
            let [user, used] = [user, used].map(|script| script_id(script as usize));
            self.sources.uses.add(Use { user, used, module });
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
        let resolved =
            resolve_among(&*reloader.engine.loader, &mut self.listings, script, &written.text);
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

    /// A typo among an asset's options loses some of them, and then that is the mistake to show.
    fn refuse_asset(&mut self, path: Span, error: &ImportError) {
        let line = |at: Span| (at.file, self.sources.position(at).0);
        let is_typo = |it: &Diagnostic| {
            it.is_error() && it.span.start >= path.end && line(it.span) == line(path)
        };
        if !self.diagnostics.iter().any(is_typo) {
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

fn standard_script(path: &Path) -> Option<&'static str> {
    posec_stdlib::SCRIPTS.iter().find(|script| Path::new(script.0) == path).map(|script| script.1)
}

/// The user's scripts follow the library's.
fn script_id(index: usize) -> FileId {
    FileId((posec_stdlib::FILES.len() + index) as u32)
}

/// A script or a baked file, the scripts that it uses, and every file that those name, whether or not a load reads it.
/// No asset is opened.
pub fn named_files(path: &Path) -> Vec<PathBuf> {
    // A server leaves a baked file's clips alone, and so needs no codec.
    let mut reloader = Engine::new().server(true).reloader(path);
    let mut files = posec_lang::deeper(|| {
        let first = reloader.read();
        Files::read_scripts(&mut reloader, first)
    });
    let mut named = vec![path.to_owned()];
    for (script, tree) in &files.trees {
        let skins = tree.items.iter().flat_map(|item| match item {
            Item::Asset { skin, .. } => Some(skin),
            _ => None,
        });
        let meshes = skins.flat_map(|skin| {
            skin.levels.iter().chain(skin.profiles.iter().flat_map(|profile| &profile.paths))
        });
        let assets = tree.items.iter().filter_map(named_asset).map(|named| named.path);
        let found = assets.chain(meshes.cloned()).flat_map(|written| {
            resolve_among(&*reloader.engine.loader, &mut files.listings, script, &written.text)
        });
        named.extend(found.flat_map(|resolved| resolved.paths).chain([script.clone()]));
    }
    named
}

pub fn settings(Import { unit, up, facing, grid, fps, all_keys }: Import) -> Settings {
    let [up, facing] =
        [up, facing].map(|axis| axis.map(|(index, negative)| Axis { index, negative }));
    Settings { unit, up, facing, grid, fps, all_keys, standardise: true }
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

fn is_model(path: &str) -> bool {
    has_extension(path.as_ref(), posec_assets::MODELS)
        || path.to_ascii_lowercase().starts_with("std:mannequin")
}
