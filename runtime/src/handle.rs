//! The handles that a host looks up in a graph once, and how each finds its value again after a reload.

use std::any::type_name;
use std::fmt;
use std::marker::PhantomData;

use posec_package::digest;
use posec_package::tables::{Field, Kind, Schema, SchemaId};

use crate::data::Data;
use crate::def::{Form, GraphDef, keys};
use crate::error::Error;

/// Where a value lies in the instances of one graph.
#[derive(Clone, Copy, Debug)]
pub struct Port {
    pub(crate) graph: u32,
    /// Which input or output it is, or is part of.
    pub(crate) index: u32,
    pub(crate) offset: u32,
    /// Its type.
    pub schema: SchemaId,
}

/// A port, with all that is needed to find it again after a reload.
#[derive(Clone, Copy)]
pub struct Tie {
    port: Port,
    path: &'static str,
    /// A digest of its program's lineage, its graph's name and its type.
    family: u64,
}

/// What a name is looked up among.
#[derive(Clone, Copy)]
pub enum Among {
    Inputs,
    Outputs,
    Triggers,
    Events,
    Windows,
}

impl Tie {
    /// `None` if it is not of this graph, or a reload has taken it away or changed its type.
    #[inline]
    pub fn port(&self, graph: &GraphDef, among: Among) -> Option<Port> {
        if self.port.graph == graph.id { Some(self.port) } else { self.find_again(graph, among) }
    }

    #[cold]
    fn find_again(&self, graph: &GraphDef, among: Among) -> Option<Port> {
        graph.find(among, self.path).ok().filter(|port| graph.family(port.schema) == self.family)
    }
}

macro_rules! handle {
    ($(#[$docs:meta])* $name:ident<T $(= $default:ty)?>) => {
        $(#[$docs])*
        pub struct $name<T $(= $default)?>(pub(crate) Tie, pub(crate) PhantomData<fn(T) -> T>);

        impl<T> Clone for $name<T> {
            fn clone(&self) -> Self {
                *self
            }
        }

        impl<T> Copy for $name<T> {}

        impl<T> fmt::Debug for $name<T> {
            fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
                write!(f, "{}<{}>", stringify!($name), type_name::<T>())
            }
        }
    };
}

handle! {
    /// An input of a graph, for [`Instance::set`](crate::Instance::set).
    Input<T>
}
handle! {
    /// An output of a graph, for [`Instance::get`](crate::Instance::get).
    Output<T>
}
handle! {
    /// A trigger among a graph's inputs, for [`Instance::fire`](crate::Instance::fire). `T` is its payload.
    Trigger<T = ()>
}

handle! {
    /// A kind of event, for [`Event::payload`](crate::Event::payload). `T` is a tuple of its fields.
    EventKind<T = ()>
}

handle! {
    /// A kind of window, for [`Window::payload`](crate::Window::payload). `T` is a tuple of its fields.
    WindowKind<T = ()>
}

impl GraphDef {
    pub(crate) fn tie<T: Data>(&self, among: Among, name: &str) -> Result<Tie, Error> {
        let port = self.find(among, name)?;
        let part = if matches!(among, Among::Triggers) { ".value" } else { "" };
        self.expect::<T>(&format!("{name}{part}"), port.schema)?;
        Ok(Tie { port, path: keys::intern(name), family: self.family(port.schema) })
    }

    fn family(&self, schema: SchemaId) -> u64 {
        let graph = digest::join(self.program.lineage.into(), digest::of(&self.name));
        digest::join(graph, self.schemas[schema].signature)
    }

    fn find(&self, among: Among, name: &str) -> Result<Port, Error> {
        match among {
            Among::Inputs => self.port("input", &self.inputs, name),
            Among::Outputs => self.port("output", &self.outputs, name),
            Among::Triggers => {
                let port = self.port("input", &self.inputs, name)?;
                match &self.schemas[port.schema] {
                    Schema { kind: Kind::Trigger(parts), .. } => {
                        Ok(Port { schema: parts[1].schema, ..port })
                    }
                    Schema { name: ty, .. } => Err(Error::lookup(format!(
                        "`{name}` has the type `{ty}`, and is not a trigger"
                    ))),
                }
            }
            Among::Events => {
                let names = self.program.events.iter().map(|event| &*event.name);
                let index = position(&self.name, "event", names, self.program.short(name))?;
                Ok(self.payload_port(index, &self.event_schemas))
            }
            Among::Windows => {
                let names = self.program.windows.iter().map(String::as_str);
                let index = position(&self.name, "window", names, self.program.short(name))?;
                Ok(self.payload_port(index, &self.window_schemas))
            }
        }
    }

    fn payload_port(&self, index: usize, schemas: &[SchemaId]) -> Port {
        Port { graph: self.id, index: index as u32, offset: 0, schema: schemas[index] }
    }

    /// Follows a path such as `targets[2].y`.
    pub fn port(&self, what: &str, fields: &[Field], path: &str) -> Result<Port, Error> {
        if what == "input" && self.pose_inputs.iter().any(|pose| pose.0 == path) {
            return Err(Error::lookup(format!(
                "`{path}` is a `Pose`, which only another instance can give"
            )));
        }
        let mut steps = path.split(['.', '[']);
        let mut end = steps.next().map_or(0, str::len);
        let index =
            position(&self.name, what, fields.iter().map(|field| &*field.name), &path[..end])?;
        let mut port = Port {
            graph: self.id,
            index: index as u32,
            offset: fields[index].offset,
            schema: fields[index].schema,
        };
        for step in steps {
            let (whole, schema) = (&path[..end], &self.schemas[port.schema]);
            let part = match schema.kind {
                Kind::Array(_, length) => {
                    let index = step.strip_suffix(']').and_then(|digits| digits.parse().ok());
                    let range =
                        || format!("`{whole}` has the elements `[0]` to `[{}]`", length - 1);
                    index.filter(|&index| index < length).ok_or_else(|| Error::lookup(range()))?
                }
                _ => position(
                    whole,
                    "field",
                    schema.fields().iter().map(|field| &*field.name),
                    step,
                )? as u32,
            };
            let (offset, schema) = self.schemas.part(port.schema, part);
            port = Port { offset: port.offset + offset, schema, ..port };
            end += 1 + step.len();
        }
        Ok(port)
    }

    fn expect<T: Data>(&self, name: &str, id: SchemaId) -> Result<(), Error> {
        if T::fits(Form { graph: self, id }) {
            return Ok(());
        }
        let schema = &self.schemas[id];
        let advice = if matches!(schema.kind, Kind::Trigger(_)) {
            "; ask for it with `Graph::trigger`"
        } else {
            ""
        };
        Err(Error::lookup(format!(
            "`{name}` has the type `{}`, which is not a `{}`{advice}",
            schema.name,
            type_name::<T>()
        )))
    }
}

pub fn position<'a>(
    owner: &str,
    what: &str,
    known: impl Iterator<Item = &'a str> + Clone,
    name: &str,
) -> Result<usize, Error> {
    known
        .clone()
        .position(|known| known == name)
        .ok_or_else(|| Error::unknown(owner, what, name, known))
}
