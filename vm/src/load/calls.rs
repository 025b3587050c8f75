//! A script's functions and choosers, compiled on demand for a caller outside any graph.

use std::ops::RangeInclusive;
use std::sync::Arc;

use posec_compiler::specialise::{Subject, specialise};
use posec_lang::hir::{Function, FunctionId, Kind};
use posec_lang::{Diagnostic as Found, Type};

use super::codes;
use super::link::{Fittings, assemble};
use crate::code::Shared;
use crate::evaluate::{Kitchen, pose_layout};
use crate::{Diagnostic, Error, Graph};

/// The script's own functions of plain values and handles, with how many arguments each can take.
fn callable(
    program: &Shared,
) -> impl Iterator<Item = (FunctionId, &Function, RangeInclusive<usize>)> + Clone {
    (0..).map(FunctionId).zip(&program.functions).filter_map(|(id, function)| {
        let is_inner = |ty: &Type| matches!(ty, Type::Pose | Type::Sync | Type::Trigger(_));
        let crosses = |ty: &Type| ty.compile_time_part().or(ty.find(&is_inner)).is_none();
        let is_given =
            |ty: &Type| crosses(ty) && ty.find(&|ty| matches!(ty, Type::Array(_, None))).is_none();
        let least = function
            .params
            .iter()
            .rposition(|param| param.default.is_none())
            .map_or(0, |last| last + 1);
        let most = function.params.iter().take_while(|param| is_given(&param.ty)).count();
        let is_own = function.kind == Kind::Fn
            && function.body.is_some()
            && !program.sources.in_library(function.span);
        (is_own && crosses(&function.result) && least <= most).then_some((
            id,
            function,
            least..=most,
        ))
    })
}

/// What [`functions`] can find, with how many arguments each takes.
pub fn function_names(graph: &Graph) -> Vec<(String, RangeInclusive<usize>)> {
    callable(&graph.0.program)
        .map(|(_, function, counts)| (function.name.clone(), counts))
        .collect()
}

/// Each function or chooser of some name that takes so many arguments, as a graph on this one's skeleton.
/// Its inputs are those arguments, and after an update its one output is the result.
pub fn functions(graph: &Graph, name: &str, arguments: usize) -> Result<Vec<Graph>, Error> {
    let (code, program) = (&graph.0, &graph.0.program);
    let named = callable(program).filter(|(_, function, _)| function.name == name);
    if named.clone().next().is_none() {
        let known = callable(program).map(|(_, function, _)| function.name.as_str());
        return Err(Error::unknown(&code.name, "function", name, known));
    }
    let link = |(function, Function { span, .. }, _): (_, &Function, _)| {
        let subject = Subject::Call { function, arguments, skeleton: code.skeleton };
        let lay_out = |_| pose_layout(&code.kitchen.layout, program.curves.len());
        let compiled = specialise(program.input(), subject, &lay_out)?;
        if compiled.measures {
            let message =
                format!("`{name}` asks how far a clip travels, so only a graph can call it");
            return Err(Box::new(Found::new(codes::NO_MACHINE_CODE, *span, message)));
        }
        let kitchen = Kitchen { clips: Vec::new(), masks: Vec::new(), ..code.kitchen.clone() };
        let fittings = Fittings {
            body: code.body.clone(),
            kitchen,
            databases: Vec::new(),
            hips: 0,
            server: true,
            asset: None,
        };
        assemble(program, subject, compiled, fittings, &Default::default())
            .map(|code| Graph(Arc::new(code)))
    };
    let linked: Result<Vec<_>, _> = posec_kernels::with_standard_floats(|| {
        named.filter(|(.., counts)| counts.contains(&arguments)).map(link).collect()
    });
    match linked {
        Ok(graphs) if graphs.is_empty() => {
            Err(Error::lookup(format!("`{name}` does not take {arguments} arguments")))
        }
        Ok(graphs) => Ok(graphs),
        Err(found) => {
            Err(Error::script(vec![Diagnostic { inner: *found, sources: program.sources.clone() }]))
        }
    }
}
