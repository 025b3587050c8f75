//! Many characters in one call, with their joints written straight into the host's buffer.

mod joint;
mod physics;
mod quad;

use std::any::Any;
use std::fmt;
use std::sync::Arc;

use posec_kernels::{Binding, Matrix, Palette, prefetch};

pub use self::joint::Joint;
use self::quad::Quads;
use crate::def::{GraphDef, Needs, WideRig};
use crate::evaluate::Workspace;
use crate::{Error, Graph, Instance};

/// So many words of an instance are fetched while those before it run.
const PREFETCHED: usize = 1024;

/// A buffer of so many bytes would not stay in the caches, and is written past them.
const STREAMED: usize = 8 << 20;

/// Runs many instances at once, from [`Graph::batch`](crate::Graph::batch) or
/// [`Graph::skin_batch`](crate::Graph::skin_batch). They can be in any states, and of any graphs that one
/// [`ModelPose`](crate::ModelPose) would serve.
///
/// The buffer has [`joints`](Self::joints) for each instance in turn, each some kind of [`Joint`]. An instance's are the same bits however the instances are
/// divided among calls or threads, so a host's own jobs can each take a chunk of both slices. Parts and props
/// run with their base, and keep [their own poses](Instance::piece_pose).
///
/// # Errors
/// Each method fails, and changes nothing, if the buffer has another length, if an instance is of another skeleton or
/// is a server's, or if a skin is asked for transforms.
#[derive(Clone)]
pub struct Batch {
    graph: Arc<GraphDef>,
    skin: Option<Palette>,
}

/// Some instances, with their parts of the host's buffers.
struct Work<'a, J> {
    instances: &'a mut [Instance],
    joints: &'a mut [J],
    /// It is empty if they are not wanted.
    curves: &'a mut [f32],
    /// Whether the joints are written past the caches.
    streams: bool,
}

impl fmt::Debug for Batch {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        f.debug_tuple("Batch").field(&self.graph.skeleton.name).finish()
    }
}

impl Graph {
    /// Runs many instances at once, and gives each one's matrices as a [`ModelPose`](crate::ModelPose) has them.
    pub fn batch(&self) -> Batch {
        Batch::new(&self.0, None)
    }

    /// As [`batch`](Self::batch), with the matrices of a [`palette`](Self::palette).
    ///
    /// # Errors
    /// If the skeleton lacks one of the skin's joints, or there are none.
    pub fn skin_batch<'a>(
        &self,
        skin: impl IntoIterator<Item = (&'a str, Matrix)>,
    ) -> Result<Batch, Error> {
        let skin = Some(self.bindings(skin)?).filter(|skin| !skin.is_empty());
        let skin = skin.ok_or_else(|| Error::lookup("a batch's skin needs a joint".into()))?;
        Ok(Batch::new(&self.0, Some(skin)))
    }
}

impl Batch {
    fn new(graph: &Arc<GraphDef>, skin: Option<Box<[Binding]>>) -> Self {
        graph.code.widen_rigs();
        Self {
            graph: graph.clone(),
            skin: skin.map(|skin| Palette::new(&graph.resources.layout, skin)),
        }
    }

    /// How many items of the buffer each instance gets.
    pub fn joints(&self) -> usize {
        self.skin.as_ref().map_or(self.graph.skeleton.names.len(), Palette::matrices)
    }

    /// How many curves each instance gets, in the order of [`Graph::curves`].
    pub fn curves(&self) -> usize {
        self.graph.resources.curves.len()
    }

    /// Updates each instance by `dt` seconds, and evaluates it, on this thread. `context` is for the externs of
    /// `Engine::define_with`, and can be `&()`.
    pub fn step<J: Joint>(
        &self,
        instances: &mut [Instance],
        dt: f32,
        out: &mut [J],
        context: &dyn Any,
    ) -> Result<(), Error> {
        self.checked(instances, out, None).map(|part| self.run(part, Some(dt), context))
    }

    /// As [`step`](Self::step), and writes each instance's [curves](Self::curves) in turn.
    pub fn step_with_curves<J: Joint>(
        &self,
        instances: &mut [Instance],
        dt: f32,
        out: &mut [J],
        curves: &mut [f32],
        context: &dyn Any,
    ) -> Result<(), Error> {
        self.checked(instances, out, Some(curves)).map(|part| self.run(part, Some(dt), context))
    }

    /// As [`step`](Self::step), for instances that have been updated already.
    pub fn evaluate<J: Joint>(
        &self,
        instances: &mut [Instance],
        out: &mut [J],
        context: &dyn Any,
    ) -> Result<(), Error> {
        self.checked(instances, out, None).map(|part| self.run(part, None, context))
    }

    /// As [`step_with_curves`](Self::step_with_curves), for instances that have been updated already.
    pub fn evaluate_with_curves<J: Joint>(
        &self,
        instances: &mut [Instance],
        out: &mut [J],
        curves: &mut [f32],
        context: &dyn Any,
    ) -> Result<(), Error> {
        self.checked(instances, out, Some(curves)).map(|part| self.run(part, None, context))
    }

    /// As [`step`](Self::step), on the current rayon pool.
    #[cfg(feature = "rayon")]
    pub fn par_step<J: Joint>(
        &self,
        instances: &mut [Instance],
        dt: f32,
        out: &mut [J],
        context: &(dyn Any + Sync),
    ) -> Result<(), Error> {
        self.checked(instances, out, None).map(|whole| self.run_in_parallel(whole, dt, context))
    }

    /// As [`step_with_curves`](Self::step_with_curves), on the current rayon pool.
    #[cfg(feature = "rayon")]
    pub fn par_step_with_curves<J: Joint>(
        &self,
        instances: &mut [Instance],
        dt: f32,
        out: &mut [J],
        curves: &mut [f32],
        context: &(dyn Any + Sync),
    ) -> Result<(), Error> {
        self.checked(instances, out, Some(curves))
            .map(|whole| self.run_in_parallel(whole, dt, context))
    }

    #[cfg(feature = "rayon")]
    fn run_in_parallel<J: Joint>(&self, whole: Work<J>, dt: f32, context: &(dyn Any + Sync)) {
        use rayon::iter::{ParallelIterator, split};
        const CHUNK: usize = 64;
        let halve = |work| {
            let Work { instances, joints, curves, streams } = work;
            let count = (instances.len() / 2).next_multiple_of(CHUNK);
            if instances.len() <= CHUNK {
                return (Work { instances, joints, curves, streams }, None);
            }
            let (instances, joints) =
                (instances.split_at_mut(count), joints.split_at_mut(count * self.joints()));
            let curves = curves.split_at_mut(curves.len().min(count * self.curves()));
            let first =
                Work { instances: instances.0, joints: joints.0, curves: curves.0, streams };
            (
                first,
                Some(Work { instances: instances.1, joints: joints.1, curves: curves.1, streams }),
            )
        };
        split(whole, halve).for_each(|work| self.run(work, Some(dt), context));
    }

    fn checked<'a, J: Joint>(
        &self,
        instances: &'a mut [Instance],
        joints: &'a mut [J],
        curves: Option<&'a mut [f32]>,
    ) -> Result<Work<'a, J>, Error> {
        self.check::<J>(instances, joints.len())?;
        let (count, each) = (instances.len(), self.curves());
        if let Some(length) = curves.as_ref().map(|it| it.len()).filter(|&it| it != count * each) {
            let message = format!(
                "{count} instances need {each} curves each, but their buffer has {length} in all"
            );
            return Err(Error::lookup(message));
        }
        let streams = size_of_val(joints) >= STREAMED;
        Ok(Work { instances, joints, curves: curves.unwrap_or_default(), streams })
    }

    fn check<J: Joint>(&self, instances: &[Instance], length: usize) -> Result<(), Error> {
        if J::IS_LOCAL && self.skin.is_some() {
            return Err(Error::lookup("a skin's batch writes matrices, and not transforms".into()));
        }
        let (count, each) = (instances.len(), self.joints());
        if count.checked_mul(each) != Some(length) {
            return Err(Error::lookup(format!(
                "{count} instances need {each} joints each, but the buffer has {length} in all"
            )));
        }
        for (index, Instance { graph, .. }) in instances.iter().enumerate() {
            if graph.server || graph.skeleton.shape != self.graph.skeleton.shape {
                let why = if graph.server {
                    "a server's, which has no pose"
                } else {
                    "of another skeleton"
                };
                return Err(Error::lookup(format!(
                    "instance {index} of the batch, a `{}`, is {why}",
                    graph.name
                )));
            }
        }
        Ok(())
    }

    fn run<J: Joint>(&self, work: Work<J>, dt: Option<f32>, context: &dyn Any) {
        let (mut waiting, mut quads) = (work.instances, Quads::new(context));
        let mut write = J::writer(work.joints, self.skin.as_ref(), work.streams);
        let mut curves = work.curves.chunks_exact_mut(self.curves().max(1));
        while let Some(first) = waiting.first() {
            // Those whose poses lie alike go to model space together, a lane each.
            let shape =
                |it: &Instance| (it.graph.resources.stride, it.graph.resources.layout.scaled());
            let (lanes, stride) =
                (first.graph.resources.kernels.lanes(), first.graph.resources.stride);
            let count = waiting
                .iter()
                .take(lanes)
                .take_while(|it| Arc::ptr_eq(&it.graph, &first.graph) || shape(it) == shape(first))
                .count();
            let (group, later) = waiting.split_at_mut(count);
            let mut needs =
                group.iter().fold(Needs::default(), |needs, it| needs.max(it.graph.needs()));
            needs.rows =
                lanes * stride + needs.rows.max(self.graph.skeleton.names.len() + self.joints());
            let wide_rigs = self.graph.code.wide_rigs().iter().flatten();
            needs.scratch = wide_rigs.map(WideRig::scratch_words).fold(needs.scratch, usize::max);
            let has_pieces = group.iter().any(|it| it.attachments.is_some());
            if has_pieces && dt.is_some() {
                group.iter_mut().for_each(Instance::share_inputs);
            }
            Workspace::with(needs, |workspace| {
                for (index, instance) in group.iter_mut().enumerate() {
                    if let Some(next) = later.get(index) {
                        prefetch(&next.words[..next.graph.logic_words.min(PREFETCHED)]);
                    }
                    if let Some(dt) = dt {
                        instance.run_update(workspace, dt, context);
                    }
                }
                quads.evaluate(group, workspace);
                let poses = group.iter().zip(workspace.poses.chunks(stride));
                for ((instance, pose), out) in poses.zip(&mut curves) {
                    let own = &self.graph.resources;
                    out.copy_from_slice(&own.curves);
                    instance.graph.resources.copy_curves(pose, &own.curve_names, out);
                }
                write(&group[0].graph.resources, &mut workspace.poses, count);
            });
            if has_pieces {
                for instance in group {
                    dt.into_iter().for_each(|dt| instance.update_pieces(None, dt, context));
                    instance.evaluate_pieces(None, context);
                }
            }
            waiting = later;
        }
    }
}
