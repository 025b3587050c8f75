//! Finds a character's joints and morphs among a scene's entities, and writes to them.

use std::collections::HashSet;

use bevy_asset::Assets;
use bevy_ecs::prelude::*;
use bevy_log::warn;
use bevy_math::Quat;
use bevy_mesh::Mesh;
use bevy_mesh::morph::MorphWeights;
use bevy_transform::components::Transform;
use posec::{Graph, LocalPose};

use crate::Animator;
use crate::frame::Poses;

#[derive(Component, Default)]
pub struct Binding {
    pub is_current: bool,
    joints: Vec<Entity>,
    pub face: Option<Face>,
}

pub struct Face {
    pub pose: LocalPose,
    /// An entity, one of its morphs, and the curve for that.
    morphs: Vec<(Entity, usize, usize)>,
}

#[derive(Component)]
pub struct Joint {
    animator: Entity,
    index: usize,
}

pub fn to_bevy(it: &posec::Transform) -> Transform {
    Transform {
        translation: it.position.into(),
        rotation: Quat::from_array(it.rotation),
        scale: it.scale.into(),
    }
}

type Node<'a> = (Option<&'a Name>, Option<&'a Children>, Option<&'a MorphWeights>, Has<Animator>);

/// It looks again after a load, when a child is added, and when the scene is spawned anew.
pub fn bind(
    mut commands: Commands,
    mut animators: Query<(Entity, &Animator, &mut Binding, Ref<Children>)>,
    nodes: Query<Node>,
    meshes: Option<Res<Assets<Mesh>>>,
    mut logged: Local<HashSet<String>>,
) {
    for (entity, animator, mut binding, children) in &mut animators {
        let is_whole = binding.is_current
            && !children.is_changed()
            && binding.joints.first().is_some_and(|&it| nodes.contains(it));
        let Some(graph) = animator.instance().filter(|_| !is_whole).map(|it| it.graph()) else {
            continue;
        };
        let below = descendants(entity, &nodes);
        let found = find_joints(&graph, &below, &nodes);
        let missing: Vec<_> =
            graph.joints().zip(&found).filter(|it| it.1.is_none()).map(|it| it.0.0).collect();
        if let Some(first) = missing.first() {
            let warning = format!(
                "the scene lacks {} of the {} joints of `{}`, such as {first:?}",
                missing.len(),
                found.len(),
                graph.name()
            );
            if logged.insert(warning.clone()) {
                warn!("{warning}");
            }
        }
        for old in binding.joints.drain(..) {
            commands.entity(old).try_remove::<Joint>();
        }
        for (index, &joint) in
            found.iter().enumerate().filter_map(|(index, joint)| Some((index, joint.as_ref()?)))
        {
            commands.entity(joint).try_insert(Joint { animator: entity, index });
            binding.joints.push(joint);
        }

        let mut morphs = Vec::new();
        for &node in &below {
            let mesh =
                nodes.get(node).ok().and_then(|it| meshes.as_ref()?.get(it.2?.first_mesh()?));
            let names =
                mesh.and_then(|mesh| mesh.try_morph_target_names().ok()?).unwrap_or_default();
            morphs.extend(
                names
                    .iter()
                    .enumerate()
                    .filter_map(|(morph, name)| Some((node, morph, graph.curve(name).ok()?))),
            );
        }
        binding.face = (!morphs.is_empty()).then(|| Face { pose: graph.local_pose(), morphs });
        binding.is_current = true;
    }
}

/// The nearest first, without those that are another animator's.
fn descendants(top: Entity, nodes: &Query<Node>) -> Vec<Entity> {
    let (mut all, mut next) = (vec![top], 0);
    while let Some(&node) = all.get(next) {
        all.extend(children(node, nodes).filter(|&child| nodes.get(child).is_ok_and(|it| !it.3)));
        next += 1;
    }
    all.split_off(1)
}

fn children<'a>(node: Entity, nodes: &'a Query<Node>) -> impl Iterator<Item = Entity> + 'a {
    nodes.get(node).ok().and_then(|it| it.1).into_iter().flatten().copied()
}

/// posec calls a node without a name `node_7`, where Bevy has `GltfNode7`, and numbers the later ones of one name.
fn is_called(joint: &str, name: &str, is_exact: bool) -> bool {
    let numbered = joint.rsplit_once('_').filter(|it| it.1.parse::<u32>().is_ok());
    joint == name
        || numbered.is_some_and(|(stem, number)| {
            stem == "node" && name.strip_prefix("GltfNode") == Some(number)
                || !is_exact && stem == name
        })
}

/// A joint is looked for under its parent first.
fn find_joints(graph: &Graph, below: &[Entity], nodes: &Query<Node>) -> Vec<Option<Entity>> {
    let (mut found, mut taken) = (Vec::<Option<Entity>>::new(), HashSet::new());
    let fits = |node: Entity, joint: &str, is_exact| {
        nodes
            .get(node)
            .ok()
            .and_then(|it| it.0)
            .is_some_and(|name| is_called(joint, name, is_exact))
    };
    for (index, (name, parent)) in graph.joints().enumerate() {
        let parent = parent.and_then(|parent| found[parent]);
        let near = |is_exact| {
            children(parent?, nodes)
                .find(|&node| !taken.contains(&node) && fits(node, name, is_exact))
        };
        let far = || {
            // A scene can have its top node's name, so the one that has the joint's children is preferred.
            let child = graph.joints().find(|joint| joint.1 == Some(index));
            let is_childless = |&node: &Entity| {
                !children(node, nodes).any(|it| child.is_some_and(|child| fits(it, child.0, false)))
            };
            below
                .iter()
                .copied()
                .filter(|&node| !taken.contains(&node) && fits(node, name, true))
                .min_by_key(is_childless)
        };
        let node = near(true).or_else(|| near(false)).or_else(far);
        taken.extend(node);
        found.push(node);
    }
    found
}

pub fn write_joints(poses: Res<Poses>, mut joints: Query<(&Joint, &mut Transform)>) {
    joints.par_iter_mut().for_each(|(joint, mut transform)| {
        if let Some(pose) = poses.of(joint.animator).and_then(|joints| joints.get(joint.index)) {
            *transform = to_bevy(pose);
        }
    });
}

pub fn write_morphs(
    bindings: Query<&Binding, With<Animator>>,
    mut weights: Query<&mut MorphWeights>,
) {
    for Face { pose, morphs } in bindings.iter().filter_map(|binding| binding.face.as_ref()) {
        for &(entity, morph, curve) in morphs {
            if let Some(weight) = weights
                .get_mut(entity)
                .ok()
                .and_then(|it| it.into_inner().weights_mut().get_mut(morph))
            {
                *weight = pose.curves()[curve];
            }
        }
    }
}
