//! What posec's own command line and tests need, beyond the public API. It may change in any release.

use posec_assets::Asset;
pub use posec_compiler::{BackendError, Stage, emit, ir::Module};

pub use crate::evaluate::pose_layout;
pub use crate::graph::Port;
pub use crate::load::codes;
pub use crate::schema::{Field, Kind, Schema, SchemaId, Schemas};
use crate::{Diagnostic, Engine, Error, Graph, Instance};

/// Makes graphs keep their asset and their IR.
pub fn inspectable(engine: Engine) -> Engine {
    Engine { inspectable: true, ..engine }
}

/// `None` unless the engine was [`inspectable`].
pub fn inspect(graph: &Graph) -> Option<(&Asset, &Module)> {
    graph.0.inspected.as_ref().map(|(asset, module)| (&**asset, module))
}

pub fn render(diagnostic: &Diagnostic, color: bool) -> String {
    posec_lang::render(&diagnostic.inner, &diagnostic.sources, color)
}

/// The advice that goes with a diagnostic, and the text that would mend it.
pub fn advice(diagnostic: &Diagnostic) -> (Option<&str>, Option<&str>) {
    (diagnostic.inner.help.as_deref(), diagnostic.inner.fix.as_deref())
}

pub fn schemas(graph: &Graph) -> &Schemas {
    &graph.0.schemas
}

pub fn outputs(graph: &Graph) -> &[Field] {
    &graph.0.outputs
}

pub fn input(graph: &Graph, path: &str) -> Result<Port, Error> {
    graph.0.port("input", &graph.0.inputs, path)
}

pub fn curves(graph: &Graph) -> impl Iterator<Item = &str> {
    graph.0.program.curves.iter().map(|curve| curve.name.as_str())
}

/// The name that a clip's or a mask's handle has.
pub fn handle_name<'a>(graph: &'a Graph, kind: &Kind, handle: u32) -> Option<&'a str> {
    let known = if matches!(kind, Kind::Clip) { &graph.0.body.clips } else { &graph.0.masks };
    known.iter().find(|known| known.1 == handle).map(|known| known.0.as_str())
}

/// An instance's logic block.
pub fn logic(instance: &Instance) -> &[u32] {
    &instance.words[..instance.code.logic_words]
}
