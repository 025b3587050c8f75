//! A graph's words as Rhai's values, and back.

use std::array::from_fn;

use posec_kernels::Transform;
use rhai::{Array, Dynamic, FLOAT, INT, Map};

use super::vectors::{Lanes, type_name};
use super::{Outcome, refusal};
use crate::data::{Form, Words};
use crate::internal::handle_name;
use crate::schema::{Kind, SchemaId};
use crate::{Error, Graph};

/// By its shortest digits, so that an input set to 1.4 reads back as 1.4.
pub fn float(value: f32) -> FLOAT {
    value.to_string().parse().unwrap_or(FLOAT::NAN)
}

/// A float, or an int as one.
pub fn number(value: &Dynamic) -> Option<f32> {
    value.as_float().map(|value| value as f32).or(value.as_int().map(|value| value as f32)).ok()
}

fn lanes(value: &Dynamic) -> Option<Vec<f32>> {
    fn of<const N: usize>(value: &Dynamic) -> Option<Vec<f32>> {
        value.read_lock::<Lanes<N>>().map(|lanes| lanes.0.into())
    }
    of::<2>(value).or_else(|| of::<3>(value)).or_else(|| of::<4>(value))
}

/// How far apart two numbers are, or two vectors of one size.
pub fn distance(a: &Dynamic, b: &Dynamic) -> Option<f32> {
    let [a, b] = [a, b].map(|value| lanes(value).or_else(|| Some(vec![number(value)?])));
    let (a, b) = a.zip(b).filter(|(a, b)| a.len() == b.len())?;
    Some(a.iter().zip(b).map(|(a, b)| (a - b) * (a - b)).sum::<f32>().sqrt())
}

pub fn transform(Transform { position, rotation, scale }: Transform) -> Map {
    Map::from([
        ("position".into(), Dynamic::from(Lanes(position))),
        ("rotation".into(), Dynamic::from(Lanes(rotation))),
        ("scale".into(), Dynamic::from(Lanes(scale))),
    ])
}

pub fn read(graph: &Graph, id: SchemaId, words: &[u32]) -> Dynamic {
    fn vector<const N: usize>(words: &[u32]) -> Dynamic {
        Dynamic::from(Lanes::<N>(from_fn(|lane| f32::from_bits(words[lane]))))
    }
    let schemas = &graph.0.schemas;
    let parts = (0..schemas[id].parts()).map(|index| {
        let (offset, part) = schemas.part(id, index);
        read(graph, part, &words[offset as usize..])
    });
    let name = |name: Option<&str>| name.map_or(Dynamic::UNIT, Into::into);
    match &schemas[id].kind {
        Kind::Bool | Kind::Trigger(_) => (words[0] != 0).into(),
        Kind::Int => INT::from(words[0] as i32).into(),
        Kind::Float => float(f32::from_bits(words[0])).into(),
        Kind::Enum(_, variants) => name(variants.get(words[0] as usize).map(String::as_str)),
        kind @ (Kind::Clip | Kind::Mask | Kind::Montage | Kind::Section) => {
            name(handle_name(graph, kind, words[0]))
        }
        Kind::Vector(lanes) if lanes.len() == 2 => vector::<2>(words),
        Kind::Vector(lanes) if lanes.len() == 3 => vector::<3>(words),
        Kind::Vector(_) => vector::<4>(words),
        Kind::Array(..) => parts.collect::<Array>().into(),
        Kind::Transform(fields) | Kind::Struct(fields) => {
            fields.iter().map(|field| field.name.as_str().into()).zip(parts).collect::<Map>().into()
        }
    }
}

/// A map leaves alone the fields that it lacks. After an error, some words may have been written.
pub fn write(
    graph: &Graph,
    path: &str,
    id: SchemaId,
    value: &Dynamic,
    words: &mut [u32],
) -> Outcome<()> {
    let (schemas, value) = (&graph.0.schemas, value.flatten_clone());
    let (schema, place) = (&schemas[id], Place { form: Form { code: &graph.0, id }, path });
    let wrong = |wanted: &str| {
        let given = lanes(&value).map_or(value.type_name(), |lanes| type_name(lanes.len()));
        let given = match given {
            "f32" | "f64" => "float",
            "i32" | "i64" => "int",
            other => other.rsplit("::").next().unwrap_or(other),
        };
        refusal(format!(
            "`{path}` has the type `{}`, and was given `{given}`; give it {wanted}",
            schema.name
        ))
    };
    let name = || value.clone().into_string().map_err(|_| wrong("a name, in quotes"));
    let part = |index: usize, path: String, value: &Dynamic, words: &mut [u32]| {
        let (offset, part) = schemas.part(id, index as u32);
        write(graph, &path, part, value, &mut words[offset as usize..])
    };
    match &schema.kind {
        Kind::Trigger(_) => Err(refusal(format!("`{path}` is a trigger; call `fire(\"{path}\")`"))),
        Kind::Bool => place.put(value.as_bool().map_err(|_| wrong("`true` or `false`"))?, words),
        Kind::Int => {
            let whole = value.as_int().ok().and_then(|whole| i32::try_from(whole).ok());
            place.put(whole.ok_or_else(|| wrong("a whole number that fits in 32 bits"))?, words)
        }
        Kind::Float => place.put(number(&value).ok_or_else(|| wrong("a number"))?, words),
        // A handle that is none reads as `()`, and must survive a change to its neighbour.
        Kind::Clip | Kind::Mask | Kind::Montage | Kind::Section
            if value.is_unit() && read(graph, id, words).is_unit() =>
        {
            Ok(())
        }
        Kind::Enum(owner, _) => {
            let owner = &graph.0.program.enums[owner.0 as usize].name;
            place.put(graph.variant(owner, &name()?).map_err(refusal)?, words)
        }
        Kind::Clip => place.put(graph.clip(&name()?).map_err(refusal)?, words),
        Kind::Mask => place.put(graph.mask(&name()?).map_err(refusal)?, words),
        Kind::Montage => place.put(graph.montage(&name()?).map_err(refusal)?, words),
        Kind::Section => place.put(graph.section(&name()?).map_err(refusal)?, words),
        Kind::Vector(fields) => {
            let lanes = lanes(&value).filter(|lanes| lanes.len() == fields.len());
            let lanes = lanes.ok_or_else(|| wrong(&format!("a `{}(...)`", schema.name)))?;
            lanes.iter().enumerate().try_for_each(|(at, &lane)| place.put(lane, &mut words[at..]))
        }
        Kind::Array(_, length) => {
            let array = value.read_lock::<Array>().filter(|array| array.len() == *length as usize);
            let array = array.ok_or_else(|| wrong(&format!("an array of {length}")))?;
            array
                .iter()
                .enumerate()
                .try_for_each(|(at, it)| part(at, format!("{path}[{at}]"), it, words))
        }
        Kind::Transform(fields) | Kind::Struct(fields) => {
            let map = value.read_lock::<Map>().ok_or_else(|| wrong("a map, `#{ ... }`"))?;
            let names = || fields.iter().map(|field| field.name.as_str());
            map.iter().try_for_each(|(key, value)| {
                let index = names().position(|name| name == key.as_str());
                let unknown = || refusal(Error::unknown(path, "field", key, names()));
                part(index.ok_or_else(unknown)?, format!("{path}.{key}"), value, words)
            })
        }
    }
}

struct Place<'a> {
    form: Form<'a>,
    path: &'a str,
}

impl Place<'_> {
    fn put(&self, value: impl Words, words: &mut [u32]) -> Outcome<()> {
        if !value.is_sound(self.form) {
            let cause = "NaN, infinity, or a clip that this graph cannot play";
            return Err(refusal(format!("`{}` was given {cause}", self.path)));
        }
        value.write(self.form, words);
        Ok(())
    }
}
