//! Works out typed expressions. Each becomes the body of a small graph, whose inputs are the live
//! character's inputs and outputs, and which is compiled, updated once by no time, and read.

use posec::internal::{self, Checked, Port};
use posec::{Graph, Instance, TypeKind, Value};
use posec_lang::check::quoted;
use posec_lang::hir::{self, ExprKind};
use posec_lang::{FileId, Type, syntax};

use super::compile::{vet, warnings};
use super::console::{Console, Outcome, refuse};
use super::definitions::{Assembly, MANNEQUIN};
use super::entry::words;
use super::session::Session;
use crate::driver::faults;

const GRAPH: &str = "_repl";
/// What the typed text's value is called, and the output that is read.
const IT: &str = "_repl_it";
const RESULT: &str = "_repl_result";
/// A function from a bone to its index.
const JOINT: &str = "_repl_joint";

/// Typed text, and the generated text that makes it give a value to `IT`.
pub struct Query<'a> {
    before: String,
    typed: &'a str,
    after: String,
}

impl<'a> Query<'a> {
    /// An expression, perhaps of a type that its place wants.
    pub fn expression(typed: &'a str, want: Option<&str>) -> Outcome<Self> {
        vet("let it = ", typed, "")?;
        Ok(Self { before: format!("let {IT}{} = ", annotation(want)), typed, after: String::new() })
    }

    /// An input's value after an assignment to it.
    pub fn assignment(typed: &'a str, input: &str, ty: &str) -> Outcome<Self> {
        vet("fn f() {\n", typed, "\n}")?;
        let before = format!("var {input}{} = {input}\n", annotation(Some(ty)));
        Ok(Self { before, typed, after: format!("\nlet {IT} = {input}") })
    }
}

/// The type of a keyed array cannot be written with its length.
fn annotation(ty: Option<&str>) -> String {
    ty.filter(|ty| !ty.contains(':')).map_or(String::new(), |ty| format!(": {ty}"))
}

/// A query's graph, after its update.
pub struct Probe {
    pub graph: Graph,
    pub instance: Instance,
}

impl Probe {
    fn result(&self) -> Port<'_> {
        internal::output_ports(&self.graph)
            .find(|output| output.name == RESULT)
            .expect("the graph has this output")
    }

    /// Gives the result to an input of another instance of the same program and skeleton.
    pub fn store(&self, to: &mut Instance, port: Port) -> Outcome {
        copy(&self.instance, self.result(), to, port)
    }
}

impl Session {
    /// An expression's type, and the program that it is a type of.
    pub fn type_of(&mut self, query: &Query) -> Outcome<(Type, Checked)> {
        let assembly = self.assemble(query, true, "rest_pose()");
        let checked = self.compiler.check(&assembly)?;
        let graph = checked.program.functions.iter().find(|function| function.name == GRAPH);
        let body = graph.and_then(|graph| graph.body.as_ref()).map(|body| &body.kind);
        let Some(ExprKind::Block(statements)) = body else { return refuse("this gives no value") };
        let bound = statements.iter().rev().find_map(|statement| match &statement.kind {
            ExprKind::Bind(_, _, value) => Some(value.ty.clone()),
            _ => None,
        });
        match bound {
            None | Some(Type::Never) => refuse("this gives no value"),
            Some(ty) => Ok((ty, checked)),
        }
    }

    /// An expression's value, as a script would write it.
    pub fn evaluate(&mut self, query: &Query, console: &mut Console) -> Outcome<String> {
        let (ty, Checked { program, .. }) = self.type_of(query)?;
        let element = match &ty {
            Type::Chain => Some(&Type::Bone),
            Type::Array(element, _) => Some(&**element),
            _ => None,
        };
        Ok(match (&ty, element) {
            (Type::Pose, _) => {
                let clips = super::commands::weights(&self.pose(query, console)?.instance);
                let clips = if clips.is_empty() { "at rest".into() } else { clips.join(", ") };
                format!("Pose: {clips}")
            }
            (Type::Bone, _) => self.bones(query, &format!("[{IT}]"), 1, console)?.concat(),
            (_, Some(Type::Bone)) => {
                let length = self.length(query)?;
                match (&ty, &self.bones(query, IT, length, console)?[..]) {
                    (Type::Chain, [first, .., last] | [first @ last]) => format!("{first}..{last}"),
                    (_, bones) => format!("[{}]", bones.join(", ")),
                }
            }
            (Type::Array(_, None), Some(element)) if is_plain(element) => {
                let sized = Type::array(element.clone(), Some(self.length(query)?));
                let want = annotation(Some(&program.type_name(&sized)));
                let probe = self.run(query, &format!("output {RESULT}{want} = {IT}"), console)?;
                self.show(&probe.instance, probe.result())
            }
            _ if is_plain(&ty) || matches!(ty, Type::Trigger(_)) => {
                let probe = self.output(query, console)?;
                self.show(&probe.instance, probe.result())
            }
            _ => describe(query, &program, &ty),
        })
    }

    /// An input or an output, as a script would write it. A trigger is whether it has fired.
    pub fn show(&self, instance: &Instance, field: Port) -> String {
        let words = field.words(instance);
        match (field.ty.kind(), field.value(instance)) {
            (TypeKind::Trigger, _) => (words[0] != 0).to_string(),
            (TypeKind::Mask, Value::None) if words[0] == 0 => "full_body".into(),
            (TypeKind::Mask, Value::None) => "a mask with no name".into(),
            (_, value) => self.written(value).to_string(),
        }
    }

    /// A value with the names that this program's scripts would use.
    pub fn written(&self, value: Value) -> Value {
        let is_declared = |name: &str| {
            self.definitions
                .current()
                .any(|(_, it)| it.kind == syntax::Kind::Clip && it.name == name)
        };
        match value {
            Value::Text(name) if is_declared(&name) => Value::Name(name),
            Value::Float(value) if is_extreme(value) => Value::Name(format!("{value:e}")),
            Value::Vector(lanes) if lanes.iter().any(|lane| is_extreme(*lane)) => {
                let name = ["vec2", "vec3", "quat"][lanes.len() - 2];
                let lane = |lane| (String::new(), self.written(Value::Float(lane)));
                Value::Record(name.into(), lanes.into_iter().map(lane).collect())
            }
            Value::Array(all) => Value::Array(all.into_iter().map(|it| self.written(it)).collect()),
            Value::Record(name, fields) => {
                let fields = fields.into_iter().map(|(name, field)| (name, self.written(field)));
                let fields: Vec<_> = fields.collect();
                match &fields[..] {
                    [(_, key), (_, value)] if name.contains(':') => {
                        Value::Name(format!("{key}: {value}"))
                    }
                    _ => Value::Record(name, fields),
                }
            }
            value => value,
        }
    }

    /// Runs a query whose value an output can hold.
    pub fn output(&mut self, query: &Query, console: &mut Console) -> Outcome<Probe> {
        self.run(query, &format!("output {RESULT} = {IT}"), console)
    }

    /// Runs a query whose value is a pose. An additive one is put on the rest pose.
    pub fn pose(&mut self, query: &Query, console: &mut Console) -> Outcome<Probe> {
        let run = |session: &mut Self, pose: &str| session.play(query, pose);
        let (probe, remarks) = run(self, IT)
            .or_else(|error| run(self, &format!("add(rest_pose(), {IT})")).map_err(|_| error))?;
        remarks.iter().try_for_each(|remark| console.warn(remark))?;
        Ok(probe)
    }

    fn length(&mut self, query: &Query) -> Outcome<u32> {
        let ending = format!("output {RESULT} = {IT}.len\nrest_pose()");
        let probe = self.play(query, &ending)?.0;
        Ok(probe.result().words(&probe.instance)[0])
    }

    /// A bone exists only when compiling, so the compiler is made to look up its index.
    fn bones(
        &mut self,
        query: &Query,
        list: &str,
        length: u32,
        console: &mut Console,
    ) -> Outcome<Vec<String>> {
        let blank = self.play(query, "rest_pose()")?.0;
        let names: Vec<_> = blank.graph.joints().map(|joint| quoted(joint.0)).collect();
        let test = |(index, name)| format!("if bone == {name} {{ return {index} }}\n");
        let tests: String = names.iter().enumerate().map(test).collect();
        let ending = format!(
            "output {RESULT}: [int; {length}] = [{JOINT}(bone) for bone in {list}]\nrest_pose()\n}}\n\
             fn {JOINT}(bone: Bone) -> int {{\n{tests}-1"
        );
        let (probe, remarks) = self.play(query, &ending)?;
        remarks.iter().try_for_each(|remark| console.warn(remark))?;
        let indices = probe.result().words(&probe.instance);
        let name = |&index: &u32| names.get(index as usize).map_or("origin", |name| name).into();
        Ok(indices[..length as usize].iter().map(name).collect())
    }

    fn run(&mut self, query: &Query, output: &str, console: &mut Console) -> Outcome<Probe> {
        let (probe, remarks) = self.play(query, &format!("{output}\nrest_pose()"))?;
        remarks.iter().try_for_each(|remark| console.warn(remark))?;
        Ok(probe)
    }

    /// Gives a query's warnings and faults too.
    fn play(&mut self, query: &Query, ending: &str) -> Outcome<(Probe, Vec<String>)> {
        let assembly = self.assemble(query, false, ending);
        let program = self.compiler.load_only(&assembly, GRAPH)?;
        let graph = program.graph(GRAPH)?;
        let mut instance = graph.spawn();
        if let Some(live) = &self.live {
            for input in internal::input_ports(&graph) {
                let own = live.fields().find(|own| own.name == input.name);
                own.map_or(Ok(()), |own| copy(live.instance(), own, &mut instance, input))?;
            }
            instance.set_root(live.instance().root());
            internal::copy_montages(live.instance(), &mut instance);
        }
        // Or `random()` would give one number for ever.
        self.probes += 1;
        instance.seed(self.probes);
        instance.update(0.0);
        if instance.faults().any(|fault| fault.message().contains(RESULT)) {
            return refuse("the value is NaN or infinite, or has a part that is");
        }
        let mut remarks = warnings(&program, &assembly, Some(1));
        remarks.extend(faults(&instance).map(|it| format!("fault: {}", assembly.describe(&it))));
        Ok((Probe { graph, instance }, remarks))
    }

    /// With every input, a misspelt one gets a suggestion; with only those named, it compiles faster.
    fn assemble(&self, query: &Query, every_input: bool, ending: &str) -> Assembly {
        let named: Vec<&str> = words(query.typed).collect();
        let inputs = self.live.iter().flat_map(|live| {
            let wanted = live.fields().filter(|it| every_input || named.contains(&it.name));
            wanted.map(|field| match annotation(Some(field.ty.name())) {
                ty if ty.is_empty() => {
                    let value = self.written(field.value(live.instance()));
                    format!("{} = {value:.1}", field.name)
                }
                ty => format!("{}{ty}", field.name),
            })
        });
        let inputs = inputs.collect::<Vec<_>>().join(", ");
        let mut assembly = self.definitions.assemble();
        assembly.ensure_asset();
        let on =
            self.skeleton().map_or(MANNEQUIN.into(), |it| self.name_skeleton(it, &mut assembly));
        assembly.write(&format!("\n\ngraph {GRAPH}({inputs}) on {on} {{\n{}", query.before));
        assembly.quote(query.typed);
        assembly.write(&format!("\n{}\n{ending}\n}}\n", query.after));
        assembly
    }

    /// How the loaded file can name a skeleton. One of another file's may be hidden there, or known only after `as`.
    fn name_skeleton(&self, skeleton: &hir::Skeleton, assembly: &mut Assembly) -> String {
        let (sources, bare) = (&self.checked.sources, hir::bare_name(&skeleton.name));
        let loaded = sources.files().iter().position(|file| !file.is_standard());
        match loaded.map(|index| FileId(index as u32)).filter(|&it| it != skeleton.file) {
            Some(loaded) => {
                assembly.write(&format!(
                    "\nuse {} as {GRAPH}_file",
                    sources.use_path(loaded, skeleton.file)
                ));
                format!("{GRAPH}_file.{bare}")
            }
            None => bare.into(),
        }
    }

    /// The live character's, or else the last that is declared.
    pub fn skeleton(&self) -> Option<&hir::Skeleton> {
        let program = &self.checked.program;
        let name = self.live.as_ref().map(|live| live.graph.name());
        let graph = program.graphs.iter().find(|it| Some(&*it.name.text) == name);
        graph.map(|graph| &program.skeletons[graph.skeleton]).or(program.skeletons.last())
    }
}

/// Written in full, it would be hard to read; or it would be read as an `int` that is too large.
fn is_extreme(value: f32) -> bool {
    value != 0.0 && !(1e-5..1e9).contains(&value.abs())
}

/// Whether an output can hold it.
pub fn is_plain(ty: &Type) -> bool {
    let is_fleeting = |ty: &Type| matches!(ty, Type::Pose | Type::Sync | Type::Array(_, None));
    ty.compile_time_part().is_none() && ty.find(&is_fleeting).is_none()
}

/// For a value that has no other written form than the one that was typed.
fn describe(query: &Query, program: &hir::Program, ty: &Type) -> String {
    let text = query.typed.split_whitespace().collect::<Vec<_>>().join(" ");
    let when = if ty.compile_time_part().is_some() { ", known when compiling" } else { "" };
    format!("{text}: {}{when}", program.type_name(ty))
}

fn copy(from: &Instance, field: Port, to: &mut Instance, port: Port) -> Outcome {
    match field.copy(from, port, to) {
        true => Ok(()),
        false => refuse("only a mask that the skeleton names can pass to or from the character"),
    }
}
