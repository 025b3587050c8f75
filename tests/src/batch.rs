//! Holds a batch to what each of its instances does alone.

use posec::{Instance, Matrix};

/// Steps some instances of one graph both ways. Every bit of every matrix, and every fault, must be the same.
#[track_caller]
pub fn assert_batch_matches(instances: &mut [Instance], dt: f32) {
    let (graph, mut alone) = (instances[0].graph(), instances.to_vec());
    let (batch, mut pose) = (graph.batch(), graph.model_pose());
    let mut out = vec![Matrix::default(); instances.len() * batch.matrices()];
    batch.step(instances, dt, &mut out, &()).unwrap();
    let bits = |matrices: &[Matrix]| {
        let floats = matrices.as_flattened().as_flattened().iter();
        floats.map(|it| if it.is_nan() { u32::MAX } else { it.to_bits() }).collect::<Vec<_>>()
    };
    let faults =
        |instance: &Instance| instance.faults().map(|it| it.to_string()).collect::<Vec<_>>();
    for (index, (alone, found)) in alone.iter_mut().zip(out.chunks(batch.matrices())).enumerate() {
        alone.update(dt);
        alone.evaluate(&mut pose);
        assert!(
            bits(found) == bits(pose.matrices()),
            "instance {index} has other joints in a batch"
        );
        assert_eq!(faults(&instances[index]), faults(alone), "of instance {index}");
    }
}
