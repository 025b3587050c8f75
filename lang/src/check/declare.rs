//! Gathers what the files declare, so that order never matters.

use super::annotations::Handle;
use super::body::Body;
use super::names::Global;
use super::signature::Resolution;
use super::{Checker, Extent, codes};
use crate::ast::{self, FunctionKind, Item, Name};
use crate::hir::{self, FunctionId, Kind};
use crate::{Diagnostic, EnumId, Primitive, StructId, Type};

/// Anything that becomes a function.
pub(super) struct Declaration<'a> {
    pub name: &'a Name,
    pub kind: Kind,
    pub form: Form<'a>,
    pub signature: Resolution,
    /// The layers that it is part of.
    pub owner: Option<usize>,
}

#[derive(Clone, Copy)]
pub(super) enum Form<'a> {
    Function(&'a ast::Function),
    Chooser(&'a ast::Chooser),
    Struct(StructId, &'a [ast::Param]),
    Constant(&'a ast::Binding),
    Member(&'a ast::Member),
    /// The payload of an event or a window on a clip.
    Payload(StructId, &'a ast::Expr),
    /// The values of a montage's easing, and the mask of its blend profile.
    Easing(&'a ast::Expr),
    Profile(&'a ast::Expr),
    /// A value of some layers, and the declaration above that gives its type.
    Datum(&'a ast::Param, Option<usize>),
    /// What calls a function of whichever layers are linked.
    Dispatch(&'a ast::Function),
    /// The expressions of a clip or a curve.
    Bare,
}

impl<'a> Form<'a> {
    pub fn params(self) -> &'a [ast::Param] {
        match self {
            Form::Function(function) | Form::Dispatch(function) => &function.params,
            Form::Chooser(chooser) => &chooser.params,
            Form::Struct(_, fields) => fields,
            _ => &[],
        }
    }

    pub fn generics(self) -> &'a [Name] {
        if let Form::Function(function) = self { &function.generics } else { &[] }
    }
}

impl<'a> Checker<'a> {
    /// Each file comes with whether all of it is to be checked, used or not.
    pub(super) fn declare(&mut self, files: &[(bool, &'a ast::File)]) {
        let items = || files.iter().flat_map(|(_, file)| &file.items);
        let mut wanted = Vec::new();
        self.private.extend(files.iter().flat_map(|(_, file)| &file.private));
        self.name_for_hosts(items());
        for &(whole, file) in files {
            self.broken.extend(file.broken.iter().map(|name| name.text.as_str()));
            let first = self.declarations.len();
            file.items.iter().for_each(|item| self.declare_item(item));
            wanted.extend((first..self.declarations.len()).filter(|_| whole));
        }
        let first = self.declarations.len();
        self.name_slots_and_montages(items());
        self.declare_tunes(items());
        self.declare_layers(
            items()
                .filter_map(
                    |item| if let Item::Layers(layers) = item { Some(layers) } else { None },
                )
                .collect(),
        );
        wanted.extend(first..self.declarations.len());
        self.declare_skeletons(items());
        self.forbid_repeats(items().filter_map(|item| match item {
            Item::Platform(platform) => Some(&platform.name),
            _ => None,
        }));
        self.check_platforms_weights();
        self.declare_curves(items());
        self.declare_clips(items());
        let (mut events, mut montages, mut databases, mut ragdolls) = (0.., 0.., 0.., 0..);
        for item in items() {
            match item {
                Item::Event { name, min_weight, .. } => {
                    let event = events.next().unwrap_or(0);
                    wanted.push(self.structs[self.program.events[event].payload.0 as usize].0);
                    min_weight
                        .iter()
                        .for_each(|weight| Body::outside(self, name).min_weight(event, weight));
                }
                Item::Retarget(retarget) => {
                    _ = Body::outside(self, &retarget.from).retarget(retarget)
                }
                Item::Database(database) => Body::outside(self, &database.name)
                    .database(databases.next().unwrap_or(0), database),
                Item::Ragdoll(ragdoll) => {
                    _ = Body::outside(self, &ragdoll.name)
                        .ragdoll(ragdolls.next().unwrap_or(0), ragdoll)
                }
                Item::Crowd(crowd) => Body::outside(self, &crowd.picker.name).crowd(crowd),
                Item::Montage(montage) => {
                    self.declare_montage(montages.next().unwrap_or(0), montage)
                }
                _ => {}
            }
        }
        for declaration in wanted {
            self.require(declaration);
        }
        self.declare_graphs_on(items());
    }

    fn declare_item(&mut self, item: &'a Item) {
        match item {
            Item::Asset { name, path, import, skin, .. } => {
                let asset = self.catalog.paths.get(&path.span).copied();
                self.missing_assets |= asset.is_none();
                self.add_name(name, None, |it| &mut it.skeletons);
                self.add_skeleton(name, asset);
                self.declare_skin(asset, path, *import, skin);
            }
            Item::Platform(platform) => self.program.platforms.push(platform.clone()),
            Item::Enum { name, variants } => {
                if variants.is_empty() {
                    self.bad_declaration(name.span, "an enum needs at least one variant");
                }
                self.declare_enum(name, variants.iter());
            }
            Item::Crowd(ast::Crowd { picker, states, .. }) => {
                self.declare_enum(&picker.name, states.iter().map(|state| &state.name));
                self.add_function(&picker.name, Kind::Graph, Form::Function(picker));
                self.add_name(&picker.name, picker.name.span, |it| &mut it.graphs);
            }
            Item::Struct { name, fields } | Item::Event { name, fields, .. } => {
                let id = self.add_struct(name);
                self.add_type(name, Type::Struct(id));
                self.add_function(name, Kind::Fn, Form::Struct(id, fields));
                if matches!(item, Item::Event { .. }) {
                    self.declare_event(name, id);
                }
            }
            Item::Constant(binding) => {
                let index =
                    self.add_declaration(&binding.name, Kind::Constant, Form::Constant(binding));
                self.add_value(&binding.name, Global::Constant(index));
            }
            Item::Function(function) => match self.kind_of(function) {
                Some(kind) => {
                    self.add_function(&function.name, kind, Form::Function(function));
                    if kind == Kind::Graph {
                        self.add_name(&function.name, function.name.span, |it| &mut it.graphs);
                    }
                }
                None => {
                    self.broken.insert(&function.name.text);
                    let message =
                        "only the library has `builtin` functions; a host supplies an `extern fn`";
                    self.bad_declaration(function.name.span, message);
                }
            },
            Item::Chooser(chooser) => {
                // Its rows may play clips, and a player has state.
                let plays = self.sources.text(chooser.result.span) == "Pose";
                let draws = matches!(chooser.pick, ast::Pick::Random { .. });
                let kind = if plays || draws { Kind::Node } else { Kind::Fn };
                self.add_function(&chooser.name, kind, Form::Chooser(chooser))
            }
            Item::Windows(windows) => {
                for (name, fields) in windows {
                    let (index, payload) = (self.program.windows.len(), self.add_struct(name));
                    self.add_declaration(name, Kind::Fn, Form::Struct(payload, fields));
                    self.add_value(name, Global::Handle(Handle::Window, index as u32));
                    self.program.windows.push(hir::Window { name: self.host_name(name), payload });
                }
            }
            Item::Tune(tune, _) => self.name_tune(&tune.name),
            Item::Contract { name, demands } => {
                self.add_name(name, demands.clone(), |it| &mut it.contracts);
                // So a file can name them and be checked, with no skeleton at hand.
                for (demand, name) in demands {
                    if let ast::Demand::Member(kind) = demand {
                        self.add_value(name, Global::Member(*kind));
                    }
                }
            }
            Item::Database(database) => self.name_database(&database.name),
            Item::Ragdoll(ragdoll) => self.name_ragdoll(&ragdoll.name),
            Item::Slots { .. } | Item::Montage(_) | Item::Layers(_) => {}
            Item::GraphOn { name, .. } | Item::Assembly(ast::Assembly { name, .. }) => {
                self.add_name(name, name.span, |it| &mut it.graphs);
            }
            Item::Skeleton(it) => _ = self.add_name(&it.name, None, |it| &mut it.skeletons),
            Item::Clip(ast::Clip { name, .. }) => self.names[0]
                .clips
                .entry(name.text.clone())
                .or_default()
                .push((name.span, name.span)),
            Item::Use { .. } | Item::Retarget(_) | Item::Curve { .. } => {}
        }
    }

    /// Its constructor is to be the next declaration.
    fn add_struct(&mut self, name: &Name) -> StructId {
        self.structs.push((self.declarations.len(), Extent::default()));
        let (name, span) = (self.host_name(name), name.span);
        self.program.structs.push(hir::Struct { name, span, fields: Vec::new() });
        StructId(self.program.structs.len() as u32 - 1)
    }

    fn declare_enum(&mut self, name: &Name, variants: impl Iterator<Item = &'a Name> + Clone) {
        let id = EnumId(self.program.enums.len() as u32);
        self.add_type(name, Type::Enum(id));
        self.forbid_repeats(variants.clone());
        for (index, variant) in (0..).zip(variants.clone()) {
            self.add_value(variant, Global::Variant(id, index));
        }
        let variants = variants.map(|variant| variant.text.clone()).collect();
        self.program.enums.push(hir::Enum {
            name: self.host_name(name),
            span: name.span,
            variants,
            incomplete: Vec::new(),
        });
    }

    fn kind_of(&self, function: &ast::Function) -> Option<Kind> {
        Some(match function.kind {
            FunctionKind::Fn => Kind::Fn,
            FunctionKind::Node => Kind::Node,
            FunctionKind::Rig => Kind::Rig,
            FunctionKind::Graph => Kind::Graph,
            FunctionKind::Extern => Kind::Extern,
            FunctionKind::Builtin if !self.sources.in_library(function.name.span) => return None,
            FunctionKind::Builtin => Kind::Builtin(Primitive::named(&function.name.text)?),
        })
    }

    /// Makes sure that a declaration is checked, as far as it can be with no call to it.
    pub(super) fn require(&mut self, declaration: usize) -> Option<FunctionId> {
        let Declaration { name, form, kind, owner, .. } = self.declarations[declaration];
        self.signature(declaration, name.span)?;
        match owner {
            Some(layers) => self.check_override(declaration, layers),
            None => self.forbid_twin(declaration),
        }
        if !form.generics().is_empty() {
            return None;
        }
        let function = self.instance(declaration, Vec::new(), None);
        self.instances[function.0 as usize].wanted = true;
        if let (Kind::Graph, Form::Function(graph)) = (kind, form) {
            let skeleton = self.skeleton_of(graph)?;
            let promises = self.promises(&graph.contracts);
            self.program.graphs.push(hir::Graph {
                name: Name { text: self.host_name(name), span: name.span },
                function,
                skeleton,
                outputs: Vec::new(),
                promises,
            });
        }
        Some(function)
    }

    /// A function of the library that the compiler calls by itself.
    pub(super) fn require_from_library(&mut self, name: &str) -> Option<FunctionId> {
        let declaration = self.library_functions(name)?[0];
        self.require(declaration)
    }

    fn skeleton_of(&mut self, graph: &ast::Function) -> Option<usize> {
        if let Some(on) = &graph.on {
            let found = self.skeleton_named(&on.text, on.span);
            // Unless the name is a slip for another, the graph's clips and bones are not to be had.
            let is_slip = found.is_none()
                && !self.is_broken(&on.text)
                && self.nearest_visible(&on.text, on.span, |it| &it.skeletons).is_some();
            self.missing_assets |= found.is_none() && !is_slip;
            return found;
        }
        let example = self.program.skeletons.last().map_or("hero", |last| &last.name);
        let message = format!("`{}` does not say what it animates", graph.name.text);
        let help = format!("name an asset or a skeleton before the body: `on {example}`");
        self.report(Diagnostic::new(codes::BAD_DECLARATION, graph.name.span, message).help(help));
        None
    }

    /// Two functions may share a name if a call can tell them apart. A host finds graphs and
    /// externs by name alone.
    fn forbid_twin(&mut self, declaration: usize) {
        const MOST_OVERLOADS: usize = 64;
        let Declaration { name, kind, form, .. } = self.declarations[declaration];
        let is_of_window = |id| self.program.windows.iter().any(|it| it.payload == id);
        if kind == Kind::Constant || matches!(form, Form::Struct(id, _) if is_of_window(id)) {
            return;
        }
        let family =
            &self.names[usize::from(self.sources.in_library(name.span))].functions[&name.text];
        let earlier: Vec<usize> = family
            .iter()
            .filter(|it| self.are_together(it.0, name.span))
            .map(|it| it.1)
            .take_while(|&other| other < declaration)
            .take(MOST_OVERLOADS)
            .collect();
        for (count, other) in (1..).zip(earlier) {
            let mut params =
                |index| self.signature(index, name.span).map(|found| found.params.clone());
            let alike = params(other) == params(declaration);
            let other = &self.declarations[other];
            let hosted =
                [kind, other.kind].iter().any(|kind| matches!(kind, Kind::Graph | Kind::Extern));
            if alike || hosted || count == MOST_OVERLOADS {
                return self.duplicate(name, other.name.span);
            }
        }
    }
}
