//! Rust values as a graph's words, and back.

use posec_kernels::Transform;
use posec_lang::EnumId;

use crate::code::Code;
use crate::schema::{Kind, Schema, SchemaId};

/// A Rust type that stands for one of the language's.
///
/// | Script | Rust |
/// |---|---|
/// | `bool`, `int` | `bool`, `i32` |
/// | `float`, `angle` | `f32`; an angle is in radians |
/// | `vec2`, `vec3`, `quat` | `[f32; 2]`, `[f32; 3]`, `[f32; 4]` |
/// | `transform` | [`Transform`] |
/// | an enum, `Clip`, `Mask` | [`Variant`], [`Clip`], [`Mask`] |
/// | an interface, `Montage`, `Section` | [`Variant`], [`Montage`], [`Section`] |
/// | `[T; N]` | `[T; N]` |
/// | a struct of up to 12 fields | a tuple of them, in order |
pub trait Data: Words + 'static {}

/// The methods of [`Data`], which no other crate can name.
pub trait Words: Sized {
    /// Whether it is one word, and needs no `Form` to be read or written.
    const BARE: bool = false;
    fn fits(form: Form) -> bool;
    /// Whether it is finite, and any handle in it is this graph's own.
    fn is_sound(&self, _: Form) -> bool {
        true
    }
    fn write(&self, form: Form, words: &mut [u32]);
    fn read(form: Form, words: &[u32]) -> Self;
}

/// A type, in the graph that has it.
#[derive(Clone, Copy)]
pub struct Form<'a> {
    pub(crate) code: &'a Code,
    pub(crate) id: SchemaId,
}

impl<'a> Form<'a> {
    fn schema(self) -> &'a Schema {
        &self.code.schemas[self.id]
    }

    fn part(self, index: usize) -> (usize, Self) {
        let (offset, id) = self.code.schemas.part(self.id, index as u32);
        (offset as usize, Self { id, ..self })
    }

    /// The form of an array's or a vector's elements, and the words that each takes.
    #[inline]
    fn elements<T: Words>(self) -> (Self, usize) {
        if T::BARE {
            return (self, 1);
        }
        let (_, element) = self.part(0);
        (element, element.schema().words as usize)
    }

    fn write_part(self, index: usize, value: &impl Words, words: &mut [u32]) {
        let (offset, form) = self.part(index);
        value.write(form, &mut words[offset..]);
    }

    fn read_part<T: Words>(self, index: usize, words: &[u32]) -> T {
        let (offset, form) = self.part(index);
        T::read(form, &words[offset..])
    }
}

/// A clip, from [`Graph::clip`](crate::Graph::clip).
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Clip {
    pub(crate) program: u32,
    pub(crate) handle: u32,
}

/// A mask, from [`Graph::mask`](crate::Graph::mask).
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Mask {
    pub(crate) graph: u32,
    pub(crate) handle: u32,
}

/// A montage, from [`Graph::montage`](crate::Graph::montage).
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Montage {
    pub(crate) program: u32,
    pub(crate) handle: u32,
}

/// A section's name, from [`Graph::section`](crate::Graph::section).
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Section {
    pub(crate) program: u32,
    pub(crate) handle: u32,
}

/// A variant of an enum, from [`Graph::variant`](crate::Graph::variant).
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Variant {
    pub(crate) program: u32,
    pub(crate) owner: EnumId,
    pub(crate) index: u32,
}

/// A type that is one word.
macro_rules! word {
    ($ty:ty, $kind:pat, |$value:ident, $form:ident| $sound:expr, $write:expr, |$word:ident| $read:expr) => {
        impl Data for $ty {}

        #[allow(unused_variables)]
        impl Words for $ty {
            const BARE: bool = size_of::<$ty>() <= size_of::<u32>();

            fn fits(form: Form) -> bool {
                matches!(form.schema().kind, $kind)
            }

            #[inline]
            fn is_sound(&self, $form: Form) -> bool {
                let $value = *self;
                $sound
            }

            #[inline]
            fn write(&self, _: Form, words: &mut [u32]) {
                let $value = *self;
                words[0] = $write;
            }

            #[inline]
            fn read($form: Form, words: &[u32]) -> Self {
                let $word = words[0];
                $read
            }
        }
    };
}

word!(bool, Kind::Bool, |value, form| true, value.into(), |word| word != 0);
word!(i32, Kind::Int, |value, form| true, value as u32, |word| word as i32);
word!(f32, Kind::Float, |value, form| value.is_finite(), value.to_bits(), |word| f32::from_bits(
    word
));
word!(
    Clip,
    Kind::Clip,
    |clip, form| clip.program == form.code.program.id && form.code.can_play(clip.handle),
    clip.handle,
    |handle| Clip { program: form.code.program.id, handle }
);
word!(Mask, Kind::Mask, |mask, form| mask.graph == form.code.id, mask.handle, |handle| Mask {
    graph: form.code.id,
    handle
});
word!(
    Variant,
    Kind::Enum(..),
    |variant, form| variant == Variant::read(form, &[variant.index]),
    variant.index,
    |index| {
        let owner =
            if let Kind::Enum(owner, _) = form.schema().kind { owner } else { EnumId(u32::MAX) };
        Variant { program: form.code.program.id, owner, index }
    }
);

word!(
    Montage,
    Kind::Montage,
    |montage, form| montage.program == form.code.program.id,
    montage.handle,
    |handle| Montage { program: form.code.program.id, handle }
);
word!(
    Section,
    Kind::Section,
    |section, form| section.program == form.code.program.id,
    section.handle,
    |handle| Section { program: form.code.program.id, handle }
);

impl<T: Data, const N: usize> Data for [T; N] {}

impl<T: Words, const N: usize> Words for [T; N] {
    fn fits(form: Form) -> bool {
        let schema = form.schema();
        matches!(schema.kind, Kind::Array(..) | Kind::Vector(_))
            && schema.parts() as usize == N
            && T::fits(form.part(0).1)
    }

    #[inline]
    fn is_sound(&self, form: Form) -> bool {
        let (element, _) = form.elements::<T>();
        self.iter().all(|value| value.is_sound(element))
    }

    #[inline]
    fn write(&self, form: Form, words: &mut [u32]) {
        let (element, stride) = form.elements::<T>();
        for (index, value) in self.iter().enumerate() {
            value.write(element, &mut words[index * stride..]);
        }
    }

    #[inline]
    fn read(form: Form, words: &[u32]) -> Self {
        let (element, stride) = form.elements::<T>();
        std::array::from_fn(|index| T::read(element, &words[index * stride..]))
    }
}

impl Data for Transform {}

impl Words for Transform {
    fn fits(form: Form) -> bool {
        matches!(form.schema().kind, Kind::Transform(_))
    }

    fn is_sound(&self, _: Form) -> bool {
        is_finite(self)
    }

    fn write(&self, form: Form, words: &mut [u32]) {
        (self.position, self.rotation, self.scale).write(form, words);
    }

    fn read(form: Form, words: &[u32]) -> Self {
        let (position, rotation, scale) = Words::read(form, words);
        Transform { position, rotation, scale }
    }
}

fn is_finite(transform: &Transform) -> bool {
    transform
        .position
        .iter()
        .chain(&transform.rotation)
        .chain(&transform.scale)
        .all(|x| x.is_finite())
}

macro_rules! tuples {
    ($(($($part:ident $index:tt),*))*) => {$(
        impl<$($part: Data),*> Data for ($($part,)*) {}

        #[allow(unused_variables, clippy::unused_unit)]
        impl<$($part: Words),*> Words for ($($part,)*) {
            fn fits(form: Form) -> bool {
                let count = <[u32]>::len(&[$($index),*]);
                matches!(&form.schema().kind, Kind::Struct(fields) if fields.len() == count)
                    $(&& $part::fits(form.part($index).1))*
            }

            fn is_sound(&self, form: Form) -> bool {
                true $(&& self.$index.is_sound(form.part($index).1))*
            }

            fn write(&self, form: Form, words: &mut [u32]) {
                $(form.write_part($index, &self.$index, words);)*
            }

            fn read(form: Form, words: &[u32]) -> Self {
                ($(form.read_part::<$part>($index, words),)*)
            }
        }
    )*};
}

tuples! {
    ()
    (A 0)
    (A 0, B 1)
    (A 0, B 1, C 2)
    (A 0, B 1, C 2, D 3)
    (A 0, B 1, C 2, D 3, E 4)
    (A 0, B 1, C 2, D 3, E 4, F 5)
    (A 0, B 1, C 2, D 3, E 4, F 5, G 6)
    (A 0, B 1, C 2, D 3, E 4, F 5, G 6, H 7)
    (A 0, B 1, C 2, D 3, E 4, F 5, G 6, H 7, I 8)
    (A 0, B 1, C 2, D 3, E 4, F 5, G 6, H 7, I 8, J 9)
    (A 0, B 1, C 2, D 3, E 4, F 5, G 6, H 7, I 8, J 9, K 10)
    (A 0, B 1, C 2, D 3, E 4, F 5, G 6, H 7, I 8, J 9, K 10, L 11)
}
