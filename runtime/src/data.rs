//! Rust values as a graph's words, and back.

use posec_kernels::Transform;
use posec_package::content::is_finite;
use posec_package::tables::{Kind, Schema};

use crate::def::Form;
use crate::def::keys::Key;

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
/// | `Database` | [`Database`] |
/// | in a payload, `Bone`, `Socket`, `Text` | `&'static str`, which is empty for none |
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

impl<'a> Form<'a> {
    fn schema(self) -> &'a Schema {
        &self.graph.schemas[self.id]
    }

    #[inline]
    fn word(self, key: Key) -> Option<u32> {
        self.graph.program.word(self.graph.keys(&self.schema().kind)?, key)
    }

    fn part(self, index: usize) -> (usize, Self) {
        let (offset, id) = self.graph.schemas.part(self.id, index as u32);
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

/// A handle, which a graph holds as one word.
macro_rules! handle {
    ($(#[$docs:meta])* $name:ident, $kind:pat) => {
        $(#[$docs])*
        #[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
        pub struct $name(pub(crate) Key);

        impl Data for $name {}

        impl Words for $name {
            fn fits(form: Form) -> bool {
                matches!(form.schema().kind, $kind)
            }

            #[inline]
            fn is_sound(&self, form: Form) -> bool {
                form.word(self.0).is_some_and(|word| form.graph.has(&form.schema().kind, word))
            }

            #[inline]
            fn write(&self, form: Form, words: &mut [u32]) {
                words[0] = form.word(self.0).unwrap_or(0);
            }

            #[inline]
            fn read(form: Form, words: &[u32]) -> Self {
                let name = form.graph.keys(&form.schema().kind).map_or(0, |keys| keys.name(words[0]));
                Self(Key { lineage: form.graph.program.lineage, name })
            }
        }
    };
}

handle! {
    /// A clip, from [`Graph::clip`](crate::Graph::clip).
    Clip, Kind::Clip
}
handle! {
    /// A mask, from [`Graph::mask`](crate::Graph::mask).
    Mask, Kind::Mask
}
handle! {
    /// A montage, from [`Graph::montage`](crate::Graph::montage).
    Montage, Kind::Montage
}
handle! {
    /// A section's name, from [`Graph::section`](crate::Graph::section).
    Section, Kind::Section
}
handle! {
    /// A database, from [`Graph::database`](crate::Graph::database).
    Database, Kind::Database
}
handle! {
    /// A variant of an enum, from [`Graph::variant`](crate::Graph::variant).
    Variant, Kind::Enum(..)
}

/// A slot, from [`Graph::slot`](crate::Graph::slot).
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Slot(pub(crate) Key);

impl Data for &'static str {}

impl Words for &str {
    fn fits(form: Form) -> bool {
        matches!(form.schema().kind, Kind::Label)
    }

    fn is_sound(&self, form: Form) -> bool {
        self.is_empty() || form.graph.labels.contains(self)
    }

    fn write(&self, form: Form, words: &mut [u32]) {
        words[0] = form.graph.labels.iter().position(|it| it == self).map_or(0, |it| it as u32 + 1);
    }

    fn read(form: Form, words: &[u32]) -> Self {
        form.graph.labels.get(words[0].wrapping_sub(1) as usize).copied().unwrap_or_default()
    }
}

/// A type that is one word.
macro_rules! word {
    ($ty:ty, $kind:pat, |$value:ident, $form:ident| $sound:expr, $write:expr, |$word:ident| $read:expr) => {
        impl Data for $ty {}

        #[allow(unused_variables)]
        impl Words for $ty {
            const BARE: bool = true;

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
