//! Many characters in one call, with their matrices written straight into the host's buffer.

use std::any::Any;
use std::fmt;
use std::sync::Arc;

use posec_kernels::{Binding, Matrix};

use crate::code::Code;
use crate::{Error, Instance};

/// Runs many instances at once, from [`Graph::batch`](crate::Graph::batch) or
/// [`Graph::skin_batch`](crate::Graph::skin_batch). They can be in any states, and of any graphs that one
/// [`ModelPose`](crate::ModelPose) would serve.
///
/// The buffer has [`matrices`](Self::matrices) for each instance in turn. Each is a [`Matrix`](crate::Matrix) of four
/// columns, or else `[[f32; 4]; 3]`: its first three *rows*. An instance's are the same bits however the instances are
/// divided among calls or threads, so a host's own jobs can each take a chunk of both slices.
///
/// # Errors
/// Each method fails, and changes nothing, if the buffer has another length, or an instance is of another skeleton or
/// is a server's.
#[derive(Clone)]
pub struct Batch {
    code: Arc<Code>,
    skin: Option<Box<[Binding]>>,
}

impl fmt::Debug for Batch {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        f.debug_tuple("Batch").field(&self.code.body.name).finish()
    }
}

impl Batch {
    pub(crate) fn new(code: &Arc<Code>, skin: Option<Box<[Binding]>>) -> Self {
        Self { code: code.clone(), skin }
    }

    /// How many matrices each instance gets.
    pub fn matrices(&self) -> usize {
        self.skin.as_ref().map_or(self.code.body.names.len(), |skin| skin.len())
    }

    /// Updates each instance by `dt` seconds, and evaluates it, on this thread. `context` is for the externs of
    /// [`Engine::define_with`](crate::Engine::define_with), and can be `&()`.
    pub fn step<const N: usize>(
        &self,
        instances: &mut [Instance],
        dt: f32,
        out: &mut [[[f32; 4]; N]],
        context: &dyn Any,
    ) -> Result<(), Error> {
        self.check::<N>(instances, out.len())?;
        self.run(instances, Some(dt), out, context);
        Ok(())
    }

    /// As [`step`](Self::step), for instances that have been updated already.
    pub fn evaluate<const N: usize>(
        &self,
        instances: &mut [Instance],
        out: &mut [[[f32; 4]; N]],
        context: &dyn Any,
    ) -> Result<(), Error> {
        self.check::<N>(instances, out.len())?;
        self.run(instances, None, out, context);
        Ok(())
    }

    /// As [`step`](Self::step), on the current rayon pool.
    #[cfg(feature = "rayon")]
    pub fn par_step<const N: usize>(
        &self,
        instances: &mut [Instance],
        dt: f32,
        out: &mut [[[f32; 4]; N]],
        context: &(dyn Any + Sync),
    ) -> Result<(), Error> {
        use rayon::prelude::*;
        const CHUNK: usize = 64;
        self.check::<N>(instances, out.len())?;
        let chunks =
            instances.par_chunks_mut(CHUNK).zip(out.par_chunks_mut(CHUNK * self.matrices()));
        chunks.for_each(|(instances, out)| self.run(instances, Some(dt), out, context));
        Ok(())
    }

    fn check<const N: usize>(&self, instances: &[Instance], length: usize) -> Result<(), Error> {
        const { assert!(N == 3 || N == 4, "a matrix is four columns or three rows") };
        let (count, each) = (instances.len(), self.matrices());
        if count.checked_mul(each) != Some(length) {
            return Err(Error::lookup(format!(
                "{count} instances need {each} matrices each, but the buffer has {length} in all"
            )));
        }
        for (index, Instance { code, .. }) in instances.iter().enumerate() {
            if code.server || code.body.shape != self.code.body.shape {
                let why = if code.server {
                    "a server's, which has no pose"
                } else {
                    "of another skeleton"
                };
                return Err(Error::lookup(format!(
                    "instance {index} of the batch, a `{}`, is {why}",
                    code.name
                )));
            }
        }
        Ok(())
    }

    fn run<const N: usize>(
        &self,
        instances: &mut [Instance],
        dt: Option<f32>,
        out: &mut [[[f32; 4]; N]],
        context: &dyn Any,
    ) {
        let (joints, each) = (self.code.body.names.len(), self.matrices());
        let is_direct = N == 4 && self.skin.is_none();
        for (instance, out) in instances.iter_mut().zip(out.chunks_mut(each)) {
            if let Some(dt) = dt {
                instance.update_with(dt, context);
            }
            instance.cook(
                if is_direct { 0 } else { joints + each },
                context,
                |kitchen, cooked, spare| {
                    let out = out.as_flattened_mut();
                    if is_direct {
                        return kitchen.kernels.model_matrices(
                            &kitchen.layout,
                            cooked,
                            out.as_chunks_mut().0,
                        );
                    }
                    let (models, skinned) =
                        bytemuck::cast_slice_mut::<_, Matrix>(spare).split_at_mut(joints);
                    kitchen.kernels.model_matrices(&kitchen.layout, cooked, models);
                    let whole = match &self.skin {
                        Some(skin) if N == 4 => {
                            return kitchen.kernels.palette(models, skin, out.as_chunks_mut().0);
                        }
                        Some(skin) => {
                            kitchen.kernels.palette(models, skin, skinned);
                            skinned
                        }
                        None => models,
                    };
                    for (rows, matrix) in out.chunks_exact_mut(3).zip(whole) {
                        rows.copy_from_slice(
                            &glam::Mat4::from_cols_array_2d(matrix).transpose().to_cols_array_2d()
                                [..3],
                        );
                    }
                },
            );
        }
    }
}
