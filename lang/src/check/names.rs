//! The namespaces, and adding to them without a clash.

use rustc_hash::{FxHashMap, FxHashSet};

use super::annotations::Handle;
use super::declare::{Declaration, Form};
use super::signature::Resolution;
use super::{Checker, codes};
use crate::ast::{self, MemberKind, Name};
use crate::hir::{self, ClipId, CurveId, Kind};
use crate::{AssetId, Diagnostic, EnumId, Span, Type};

/// Each name's declarations, in every file, with where they are.
pub(super) type Namespace<T> = FxHashMap<String, Vec<(Span, T)>>;

/// The names of the scripts, or of the library.
#[derive(Default)]
pub(super) struct Names {
    pub types: Namespace<Type>,
    /// Indices of declarations. A file has several of one name if their parameters differ.
    pub functions: Namespace<usize>,
    /// Variants and members of skeletons may share a name with anything.
    pub values: Namespace<Global>,
    /// Assets and skeletons, as indices into the program's skeletons. One that is still to be declared, or is broken, has none.
    pub skeletons: Namespace<Option<usize>>,
    pub contracts: Namespace<Vec<(ast::Demand, Name)>>,
    /// Graphs, crowds and assemblies, by where their names are.
    pub graphs: Namespace<Span>,
    /// Interfaces and layers, as indices into the checker's.
    pub layers: Namespace<usize>,
    /// `clip` and `clips` declarations, by where their names are, before they have values.
    pub clips: Namespace<Span>,
}

#[derive(Clone, Copy, PartialEq)]
pub(super) enum Global {
    Constant(usize),
    Tune(u32),
    Clip(ClipId),
    Curve(CurveId),
    Variant(EnumId, u32),
    Member(MemberKind),
    Handle(Handle, u32),
    /// An index into the sets of clips.
    Clips(usize),
    /// Layers that leave something for a child to give.
    Incomplete(usize),
}

impl Global {
    /// Whether no place could tell the two apart by type, if they had one name.
    pub fn rivals(self, other: Self) -> bool {
        let class = |global| match global {
            Self::Constant(_) | Self::Tune(_) | Self::Clip(_) | Self::Clips(_) | Self::Curve(_) => {
                Some(None)
            }
            Self::Handle(kind, _) if kind != Handle::Section => Some(Some(kind)),
            _ => None,
        };
        class(self).is_some() && class(self) == class(other)
    }
}

impl<'a> Checker<'a> {
    /// Whether two declarations are of one module.
    pub(super) fn are_together(&self, a: Span, b: Span) -> bool {
        a.file == b.file || self.sources.in_library(a) && self.sources.in_library(b)
    }

    /// Adds a name to a namespace, unless its module has it there already. False if so.
    pub(super) fn add_name<T>(
        &mut self,
        name: &Name,
        meaning: T,
        namespace: impl Fn(&mut Names) -> &mut Namespace<T>,
    ) -> bool {
        let in_library = self.sources.in_library(name.span);
        let all = namespace(self.names_at(name.span)).entry(name.text.clone()).or_default();
        let first = all.iter().map(|it| it.0).find(|it| in_library || it.file == name.span.file);
        match first {
            Some(first) => self.duplicate(name, first),
            None => all.push((name.span, meaning)),
        }
        first.is_none()
    }

    pub(super) fn names_at(&mut self, span: Span) -> &mut Names {
        &mut self.names[usize::from(self.sources.in_library(span))]
    }

    pub(super) fn add_declaration(&mut self, name: &'a Name, kind: Kind, form: Form<'a>) -> usize {
        self.declarations.push(Declaration {
            name,
            kind,
            form,
            signature: Resolution::Unseen,
            owner: None,
        });
        self.declarations.len() - 1
    }

    pub(super) fn add_function(&mut self, name: &'a Name, kind: Kind, form: Form<'a>) {
        let index = self.add_declaration(name, kind, form);
        self.names_at(name.span)
            .functions
            .entry(name.text.clone())
            .or_default()
            .push((name.span, index));
    }

    pub(super) fn add_type(&mut self, name: &Name, ty: Type) {
        self.add_name(name, ty, |it| &mut it.types);
    }

    pub(super) fn add_value(&mut self, name: &Name, global: Global) {
        let in_library = self.sources.in_library(name.span);
        let meanings = self.names_at(name.span).values.entry(name.text.clone()).or_default();
        let mut own = meanings.iter().filter(|it| in_library || it.0.file == name.span.file);
        if let Some(&(first, _)) = own.clone().find(|it| it.1.rivals(global)) {
            self.duplicate(name, first);
        } else if own.all(|known| known.1 != global) {
            meanings.push((name.span, global));
        }
    }

    /// Gives a skeleton's name, which has been added, its meaning.
    pub(super) fn add_skeleton(&mut self, name: &'a Name, asset: Option<AssetId>) -> Option<usize> {
        let index = self.program.skeletons.len();
        let named = self.names[0].skeletons.get_mut(&name.text)?;
        let own = named.iter_mut().find(|it| it.0 == name.span)?;
        let Some(asset) = asset else {
            self.broken.insert(&name.text);
            return None;
        };
        own.1 = Some(index);
        let (file, name, members) = (name.span.file, self.host_name(name), FxHashMap::default());
        self.program.skeletons.push(hir::Skeleton {
            name,
            file,
            asset,
            family: index,
            members,
            spare_clips: Vec::new(),
        });
        Some(index)
    }

    pub(super) fn forbid_repeats<'n>(&mut self, names: impl Iterator<Item = &'n Name>) {
        let mut first = FxHashMap::default();
        let mut reported = FxHashSet::default();
        for name in names {
            let span = *first.entry(&name.text).or_insert(name.span);
            if span != name.span && reported.insert(&name.text) {
                self.duplicate(name, span);
            }
        }
    }

    pub(super) fn duplicate(&mut self, name: &Name, first: Span) {
        let message = format!("`{}` is declared twice", name.text);
        let label = match name.text.starts_with(ast::LOD) {
            true => "list all that a level drops in one line",
            // The lowering gives what it makes up the span of the crowd's name.
            false if name.text == "state" && self.sources.text(name.span) != "state" => {
                "a crowd with no `pick` has this input already"
            }
            false => "give this one another name",
        };
        let diagnostic = Diagnostic::new(codes::DUPLICATE, name.span, message);
        self.report(diagnostic.label(label).note(first, "first declared here"));
    }

    pub(super) fn bad_declaration(&mut self, span: Span, message: impl Into<String>) {
        self.report(Diagnostic::new(codes::BAD_DECLARATION, span, message));
    }
}
