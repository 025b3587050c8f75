//! Holds a batch to what each of its instances does alone.

use posec::{Instance, Matrix, Transform};

/// Steps some instances of one graph both ways. Every bit of every matrix, and every fault, must be the same.
#[track_caller]
pub fn assert_batch_matches(instances: &mut [Instance], dt: f32) {
    let (graph, mut alone) = (instances[0].graph(), instances.to_vec());
    let (batch, mut pose) = (graph.batch(), graph.model_pose());
    let (mut twins, mut local) = (instances.to_vec(), graph.local_pose());
    let mut transforms = vec![Transform::IDENTITY; instances.len() * batch.joints()];
    batch.step(&mut twins, dt, &mut transforms, &()).unwrap();
    for (mut alone, found) in instances.iter().cloned().zip(transforms.chunks(batch.joints())) {
        alone.update(dt);
        alone.evaluate(&mut local);
        assert_eq!(format!("{found:?}"), format!("{:?}", local.transforms()));
    }
    let mut out = vec![Matrix::default(); instances.len() * batch.joints()];
    batch.step(instances, dt, &mut out, &()).unwrap();
    let bits = |matrices: &[Matrix]| {
        let floats = matrices.as_flattened().as_flattened().iter();
        floats.map(|it| if it.is_nan() { u32::MAX } else { it.to_bits() }).collect::<Vec<_>>()
    };
    let faults =
        |instance: &Instance| instance.faults().map(|it| it.to_string()).collect::<Vec<_>>();
    for (index, (alone, found)) in alone.iter_mut().zip(out.chunks(batch.joints())).enumerate() {
        alone.update(dt);
        alone.evaluate(&mut pose);
        assert!(
            bits(found) == bits(pose.matrices()),
            "instance {index} has other joints in a batch"
        );
        assert_eq!(faults(&instances[index]), faults(alone), "of instance {index}");
    }
}
