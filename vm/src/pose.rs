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
    /// The digest of the joints that it was made for.
    fn joints(&self) -> u64;
    /// Is told whose pose comes next, and of which update.
    #[inline]
    fn prepare(&mut self, _: &Arc<Code>, _tick: u32) {}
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

    pub(crate) fn body(&self) -> &Body {
        &self.common.body
    }

    /// Sets another graph's curves to its own, by name.
    pub(crate) fn give_curves(&self, kitchen: &Kitchen, curves: &mut [f32]) {
        let Common { curves: own, curve_names, .. } = &self.common;
        if Arc::ptr_eq(curve_names, &kitchen.curve_names) {
            return curves.copy_from_slice(own);
        }
        for ((value, name), default) in
            curves.iter_mut().zip(&*kitchen.curve_names).zip(&kitchen.curves)
        {
            *value = curve_names
                .iter()
                .position(|own| own.eq_ignore_ascii_case(name))
                .map_or(*default, |at| own[at]);
        }
    }
}

/// The pose of an assembly's base.
#[derive(Clone)]
pub struct Both {
    pub local: LocalPose,
    pub model: ModelPose,
}

impl Both {
    pub fn new(code: &Code) -> Self {
        Self { local: LocalPose::new(code), model: ModelPose::new(code) }
    }
}

impl Pose for Both {}

impl Fill for Both {
    fn fits(&self, code: &Code) -> bool {
        self.model.fits(code)
    }

    fn joints(&self) -> u64 {
        self.model.joints()
    }

    fn rows(&self) -> &[Row] {
        self.model.rows()
    }

    fn fill(&mut self, kitchen: &Kitchen, cooked: &[Row]) {
        self.model.fill(kitchen, cooked);
        self.local.fill(kitchen, cooked);
    }
}

impl ModelPose {
    /// Whether a graph's own would have the same joints and curves.
    pub(crate) fn is_made_as(&self, code: &Code) -> bool {
        self.fits(code) && self.common.curve_names == code.kitchen.curve_names
    }

    pub(crate) fn move_by(&mut self, by: glam::Mat4) {
        for matrix in bytemuck::cast_slice_mut::<_, Matrix>(&mut self.matrices) {
            *matrix = (by * glam::Mat4::from_cols_array_2d(matrix)).to_cols_array_2d();
        }
    }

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

            fn joints(&self) -> u64 {
                self.$($common).+.body.joints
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
