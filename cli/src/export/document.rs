//! A glTF file as it is built: its lists of objects, its one buffer, and the two ways to save them.

use std::io::{self, Write};
use std::path::Path;

use base64::prelude::{BASE64_STANDARD, Engine};
use serde_json::{Value, json};

use crate::error::Error;
use crate::output::SOFTWARE;

#[derive(Clone, Copy)]
pub enum Container {
    /// GLB.
    Binary,
    /// JSON, with the buffer in a data URI.
    Text,
}

impl Container {
    pub fn of(path: &Path) -> Result<Self, Error> {
        match path.extension() {
            Some(extension) if extension.eq_ignore_ascii_case("glb") => Ok(Self::Binary),
            Some(extension) if extension.eq_ignore_ascii_case("gltf") => Ok(Self::Text),
            _ => Err(Error::Usage(format!("{} must end in .glb or .gltf", path.display()))),
        }
    }
}

/// What a graphics card would use some data for, as glTF numbers it.
#[derive(Clone, Copy)]
pub enum Target {
    Vertices = 34962,
    Indices = 34963,
}

/// A number that an accessor can hold.
pub trait Component: Copy {
    /// Its `componentType`.
    const TYPE: u32;
    fn put(self, buffer: &mut Vec<u8>);
}

macro_rules! component {
    ($($number:ty = $code:literal),*) => {$(
        impl Component for $number {
            const TYPE: u32 = $code;

            fn put(self, buffer: &mut Vec<u8>) {
                buffer.extend(self.to_le_bytes());
            }
        }
    )*};
}

component!(i8 = 5120, u8 = 5121, i16 = 5122, u16 = 5123, u32 = 5125, f32 = 5126);

pub struct Document {
    pub json: Value,
    /// Always a multiple of four bytes long.
    buffer: Vec<u8>,
}

impl Document {
    pub fn new() -> Self {
        Self::from_json(json!({"scene": 0}))
    }

    /// `rest` must be an object, with no buffers, views or accessors.
    pub fn from_json(mut rest: Value) -> Self {
        // The generator comes first in the file, where it tells that posec made it.
        let mut json = json!({"asset": {"version": "2.0", "generator": SOFTWARE}});
        let fields = |object: Value| {
            if let Value::Object(fields) = object { fields } else { Default::default() }
        };
        for (key, value) in
            fields(rest["asset"].take()).into_iter().filter(|it| it.0 != "generator")
        {
            json["asset"][key] = value;
        }
        for (key, value) in fields(rest).into_iter().filter(|it| it.0 != "asset") {
            json[key] = value;
        }
        Self { json, buffer: Vec::new() }
    }

    /// Adds an object to one of the file's lists, such as `nodes`, and gives its index.
    pub fn add(&mut self, list: &str, object: Value) -> usize {
        push(&mut self.json[list], object)
    }

    /// Makes one node a child of another.
    pub fn adopt(&mut self, parent: usize, child: usize) {
        push(&mut self.json["nodes"][parent]["children"], child.into());
    }

    /// Adds a buffer view.
    pub fn view<T: Component>(&mut self, numbers: &[T], target: Option<Target>) -> usize {
        let start = self.buffer.len();
        numbers.iter().for_each(|number| number.put(&mut self.buffer));
        let mut view =
            json!({"buffer": 0, "byteOffset": start, "byteLength": self.buffer.len() - start});
        if let Some(target) = target {
            view["target"] = (target as u32).into();
        }
        self.buffer.resize(self.buffer.len().next_multiple_of(4), 0);
        self.add("bufferViews", view)
    }

    /// Adds an accessor of scalars, of vectors or, with 16 components, of matrices.
    pub fn accessor<T: Component, const N: usize>(
        &mut self,
        elements: &[[T; N]],
        target: Option<Target>,
    ) -> usize {
        let kind = match N {
            1 => "SCALAR".into(),
            16 => "MAT4".into(),
            _ => format!("VEC{N}"),
        };
        let (view, count) = (self.view(elements.as_flattened(), target), elements.len());
        self.add(
            "accessors",
            json!({"bufferView": view, "componentType": T::TYPE, "count": count, "type": kind}),
        )
    }

    /// States an accessor's least and greatest values, as positions and key times must. Gives it back.
    pub fn bounded<const N: usize>(&mut self, accessor: usize, elements: &[[f32; N]]) -> usize {
        let extreme = |pick: fn(f32, f32) -> f32| -> Value {
            (0..N).map(|part| elements.iter().map(|it| it[part]).reduce(pick)).collect()
        };
        let object = &mut self.json["accessors"][accessor];
        (object["min"], object["max"]) = (extreme(f32::min), extreme(f32::max));
        accessor
    }

    pub fn write(self, container: Container, out: &mut dyn Write) -> io::Result<()> {
        let Self { mut json, buffer } = self;
        json["buffers"] = json!([{"byteLength": buffer.len()}]);
        if let Container::Text = container {
            let mut uri = String::from("data:application/octet-stream;base64,");
            BASE64_STANDARD.encode_string(buffer, &mut uri);
            json["buffers"][0]["uri"] = uri.into();
            serde_json::to_writer(&mut *out, &json)?;
            return writeln!(out);
        }
        let mut text = serde_json::to_vec(&json)?;
        text.resize(text.len().next_multiple_of(4), b' ');
        let word = |number: usize| {
            let word = u32::try_from(number).map(u32::to_le_bytes);
            word.map_err(|_| io::Error::other("a GLB file holds at most 4 GiB"))
        };
        out.write_all(
            &[*b"glTF", word(2)?, word(12 + 8 + text.len() + 8 + buffer.len())?].concat(),
        )?;
        [(b"JSON", text), (b"BIN\0", buffer)].iter().try_for_each(|(kind, chunk)| {
            out.write_all(&[word(chunk.len())?, **kind].concat())?;
            out.write_all(chunk)
        })
    }
}

/// glTF allows no empty list, so each is made with its first item. Gives the item's index.
fn push(list: &mut Value, item: Value) -> usize {
    let Value::Array(items) = list else {
        *list = Value::Array(vec![item]);
        return 0;
    };
    items.push(item);
    items.len() - 1
}
