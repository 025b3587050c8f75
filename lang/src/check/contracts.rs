//! Contracts: what a graph or a skeleton must have. Only the specialiser knows which slots and
//! machines a graph really has, so it checks those.

use super::{Checker, codes};
use crate::Diagnostic;
use crate::ast::{self, Demand, Name};
use crate::hir::Promise;

impl Checker<'_> {
    /// All that some contracts demand.
    pub(super) fn promises(&mut self, contracts: &[Name]) -> Vec<Promise> {
        let mut promises = Vec::new();
        for contract in contracts {
            if let Some(demands) = self.demands_of(contract) {
                let promise = |(kind, name): &(Demand, Name)| Promise {
                    contract: contract.clone(),
                    kind: *kind,
                    name: name.clone(),
                };
                promises.extend(demands.iter().map(promise));
            } else if !self.is_broken(&contract.text) {
                let fix = self.nearest_visible(&contract.text, contract.span, |it| &it.contracts);
                let message = format!("there is no contract named `{}`", contract.text);
                self.report(
                    Diagnostic::new(codes::UNKNOWN_NAME, contract.span, message).suggest(fix),
                );
            }
        }
        promises
    }

    pub(super) fn hold_skeleton_to_contracts(
        &mut self,
        skeleton: &ast::Skeleton,
        index: Option<usize>,
    ) {
        for promise in self.promises(&skeleton.contracts) {
            let is_kept = index.is_none_or(|index| {
                let mut members = self.program.skeletons[index].members.keys();
                members.any(|(kind, name)| {
                    Demand::Member(*kind) == promise.kind && *name == promise.name.text
                })
            });
            if !is_kept && !self.is_broken(&promise.name.text) {
                let mut diagnostic = promise.broken_by(&skeleton.name.text);
                if !matches!(promise.kind, Demand::Member(_)) {
                    diagnostic.help = Some("only a graph can have that".into());
                } else if self.sources.in_library(promise.name.span) {
                    diagnostic.help =
                        Some("`posec inspect` prints the chains that it finds in an asset".into());
                }
                self.report(diagnostic);
            }
        }
    }
}

impl Promise {
    pub fn broken_by(&self, owner: &str) -> Diagnostic {
        let word = match self.kind {
            Demand::Member(kind) => format!("{kind:?}"),
            other => format!("{other:?}"),
        };
        let (word, name, contract) = (word.to_lowercase(), &self.name.text, &self.contract.text);
        let lack = match self.kind {
            Demand::Flipbook => "is not a flipbook".into(),
            _ => format!("lacks the {word} `{name}`"),
        };
        let message = format!("`{owner}` {lack}, which the contract `{contract}` demands");
        let diagnostic = Diagnostic::new(codes::BROKEN_CONTRACT, self.contract.span, message)
            .note(self.name.span, "demanded here");
        match self.kind {
            Demand::Slot => {
                diagnostic.help(format!("pipe the graph's pose through `slot({name})`"))
            }
            Demand::Flipbook => diagnostic.help("it must be `on` a sprite sheet"),
            _ => diagnostic,
        }
    }
}
