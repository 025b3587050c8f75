//! What a host evaluates into.

use std::fmt;
use std::sync::Arc;

use bytemuck::Zeroable;
use posec_kernels::{Binding, Matrix, Row, Transform};

use crate::code::{Body, Code};
use crate::evaluate::Kitchen;

/// Something that [`Instance::evaluate`](crate::Instance::evaluate) can fill: a [`LocalPose`], a
/// [`ModelPose`] or a [`Palette`]. One serves any instance of the same program and asset, and of its reloads
/// while the joints stay the same. Its curves keep their places.
pub trait Pose: Fill {}

/// The methods of [`Pose`], which no other crate can name.
pub trait Fill {
    fn fits(&self, code: &Code) -> bool;
    /// The matrices that [`fill`](Self::fill) writes first, if it writes any.
    fn rows(&self) -> &[Row];
    fn fill(&mut self, kitchen: &Kitchen, cooked: &[Row]);
}

/// What every kind of pose has.
#[derive(Clone)]
struct Common {
    body: Arc<Body>,
    curves: Box<[f32]>,
    curve_names: Arc<[String]>,
}

impl Common {
    fn new(code: &Code) -> Self {
        let Kitchen { curves, curve_names, .. } = &code.kitchen;
        Self {
            body: code.body.clone(),
            curves: curves.clone().into(),
            curve_names: curve_names.clone(),
        }
    }

    #[inline]
    fn fill(&mut self, kitchen: &Kitchen, cooked: &[Row]) {
        if self.curves.is_empty() {
            return;
        }
        if Arc::ptr_eq(&self.curve_names, &kitchen.curve_names) {
            return self.curves.copy_from_slice(kitchen.curves_of(cooked));
        }
        for (name, value) in kitchen.curve_names.iter().zip(kitchen.curves_of(cooked)) {
            if let Some(index) = self.curve_names.iter().position(|own| own == name) {
                self.curves[index] = *value;
            }
        }
    }
}

/// Each joint's transform relative to its parent.
#[derive(Clone)]
pub struct LocalPose {
    common: Common,
    transforms: Box<[Transform]>,
}

/// Each joint's matrix in model space.
#[derive(Clone)]
pub struct ModelPose {
    common: Common,
    /// A row is the size of a matrix, and starts a cache line.
    matrices: Box<[Row]>,
}

/// The matrices that skin a mesh: each of its joints' model matrix, times its inverse bind matrix.
#[derive(Clone)]
pub struct Palette {
    model: ModelPose,
    bindings: Box<[Binding]>,
    matrices: Box<[Row]>,
}

impl LocalPose {
    pub(crate) fn new(code: &Code) -> Self {
        let mut transforms: Box<[_]> = vec![Transform::IDENTITY; code.body.names.len()].into();
        let Kitchen { kernels, layout, .. } = &code.kitchen;
        kernels.local_transforms(layout, layout.rest(), &mut transforms);
        Self { common: Common::new(code), transforms }
    }

    /// In the order of [`Graph::joints`](crate::Graph::joints).
    pub fn transforms(&self) -> &[Transform] {
        &self.transforms
    }
}

impl ModelPose {
    pub(crate) fn new(code: &Code) -> Self {
        let mut matrices: Box<[_]> = vec![Row::zeroed(); code.body.names.len()].into();
        let Kitchen { kernels, layout, .. } = &code.kitchen;
        kernels.model_matrices(layout, layout.rest(), bytemuck::cast_slice_mut(&mut matrices));
        Self { common: Common::new(code), matrices }
    }

    /// In the order of [`Graph::joints`](crate::Graph::joints).
    pub fn matrices(&self) -> &[Matrix] {
        bytemuck::cast_slice(&self.matrices)
    }
}

impl Palette {
    pub(crate) fn new(code: &Code, bindings: Box<[Binding]>) -> Self {
        let matrices = vec![Row::zeroed(); bindings.len()].into();
        let mut palette = Self { model: ModelPose::new(code), bindings, matrices };
        palette.skin(&code.kitchen);
        palette
    }

    fn skin(&mut self, kitchen: &Kitchen) {
        kitchen.kernels.palette(
            self.model.matrices(),
            &self.bindings,
            bytemuck::cast_slice_mut(&mut self.matrices),
        );
    }

    /// In the order that the skin was given in.
    pub fn matrices(&self) -> &[Matrix] {
        bytemuck::cast_slice(&self.matrices)
    }
}

macro_rules! pose {
    ($name:ident, $($common:ident).+, |$pose:ident| $rows:expr, |$kitchen:ident, $cooked:ident| $fill:expr) => {
        impl $name {
            /// The value of each curve, at the index that [`Graph::curve`](crate::Graph::curve) gives.
            pub fn curves(&self) -> &[f32] {
                &self.$($common).+.curves
            }
        }

        impl Pose for $name {}

        impl Fill for $name {
            #[inline]
            fn fits(&self, code: &Code) -> bool {
                self.$($common).+.body.shape == code.body.shape
            }

            #[inline]
            #[allow(unused_variables)]
            fn rows(&self) -> &[Row] {
                let $pose = self;
                $rows
            }

            #[inline]
            fn fill(&mut self, $kitchen: &Kitchen, $cooked: &[Row]) {
                let $pose = self;
                $fill
            }
        }

        impl fmt::Debug for $name {
            fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
                f.debug_tuple(stringify!($name)).field(&self.$($common).+.body.name).finish()
            }
        }
    };
}

pose!(LocalPose, common, |pose| &[], |kitchen, cooked| {
    kitchen.kernels.local_transforms(&kitchen.layout, cooked, &mut pose.transforms);
    pose.common.fill(kitchen, cooked);
});
pose!(ModelPose, common, |pose| &pose.matrices, |kitchen, cooked| {
    kitchen.kernels.model_matrices(
        &kitchen.layout,
        cooked,
        bytemuck::cast_slice_mut(&mut pose.matrices),
    );
    pose.common.fill(kitchen, cooked);
});
pose!(Palette, model.common, |pose| &pose.model.matrices, |kitchen, cooked| {
    pose.model.fill(kitchen, cooked);
    pose.skin(kitchen);
});
