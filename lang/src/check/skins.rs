//! The mesh levels and weight profiles of assets. Their files are not read here, but when a host asks for them.

use super::{Checker, codes};
use crate::ast::{self, Name};
use crate::limits::MOST_LOD;
use crate::{AssetId, Diagnostic, Import, Span, hir};

impl<'a> Checker<'a> {
    pub(super) fn declare_skin(
        &mut self,
        asset: Option<AssetId>,
        path: &Name,
        import: Import,
        skin: &'a ast::Skin,
    ) {
        let ast::Skin { levels, profiles } = skin;
        self.forbid_repeats(profiles.iter().map(|profile| &profile.name));
        if let Some(extra) = levels.get(MOST_LOD as usize) {
            self.bad_skin(
                extra.span,
                format!("an asset can have up to {MOST_LOD} levels besides its own"),
            );
        }
        let paths = levels.iter().chain(profiles.iter().flat_map(|profile| &profile.paths));
        for wild in paths.filter(|path| path.text.contains('*')) {
            self.bad_skin(wild.span, "each level is one file, so list them with no `*`".into());
        }
        for extra in profiles.iter().filter_map(|profile| profile.paths.get(1 + levels.len())) {
            let message = format!(
                "these weights are for level {}, which the asset's `lod` lacks",
                1 + levels.len()
            );
            self.bad_skin(extra.span, message);
        }
        if let Some(second) = profiles.iter().filter(|profile| profile.when_copying).nth(1) {
            self.bad_skin(
                second.name.span,
                "only one of an asset's `weights` can be `when_copying`".into(),
            );
        }
        let Some(asset) = asset else { return };
        let is_plain = |skin: &hir::Skin| skin.levels.len() == 1 && skin.profiles.is_empty();
        let levels = [path].into_iter().chain(levels).cloned().collect();
        let skin = hir::Skin { asset, import, levels, profiles: profiles.clone() };
        match self.program.skins.iter_mut().find(|known| known.asset == asset) {
            None => self.program.skins.push(skin),
            Some(known) if is_plain(known) => *known = skin,
            Some(_) if is_plain(&skin) => {}
            Some(_) => self.bad_skin(
                path.span,
                "another `asset` gives this file its `lod` or `weights`".into(),
            ),
        }
    }

    pub(super) fn check_platforms_weights(&mut self) {
        let known = || {
            self.program
                .skins
                .iter()
                .flat_map(|skin| &skin.profiles)
                .map(|it| it.name.text.as_str())
        };
        let wanted = self.program.platforms.iter().flat_map(|platform| &platform.weights);
        let unknown =
            wanted.filter(|name| !self.missing_assets && known().all(|known| known != name.text));
        let refusal = |name: &Name| {
            Diagnostic::new(
                codes::BAD_SKIN,
                name.span,
                format!("no asset has `weights {}`", name.text),
            )
            .suggest(self.nearest(&name.text, known()))
        };
        self.diagnostics.extend(unknown.map(refusal).collect::<Vec<_>>());
    }

    fn bad_skin(&mut self, span: Span, message: String) {
        self.report(Diagnostic::new(codes::BAD_SKIN, span, message));
    }
}
