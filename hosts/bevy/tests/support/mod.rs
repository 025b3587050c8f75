//! Bevy without a window.

use std::path::Path;
use std::time::{Duration, Instant};

use bevy::animation::{AnimatedBy, AnimationTargetId};
use bevy::gltf::{
    GltfMaterialExtras, GltfMaterialName, GltfMeshExtras, GltfMeshName, GltfSceneExtras,
    GltfSceneName,
};
use bevy::mesh::morph::MeshMorphWeights;
use bevy::mesh::skinning::SkinnedMesh;
use bevy::prelude::*;
use bevy::time::TimeUpdateStrategy;
use bevy_camera::primitives::Aabb;
use bevy_camera::visibility::{
    DynamicSkinnedMeshBounds, InheritedVisibility, ViewVisibility, Visibility, VisibilityClass,
};
use bevy_posec::PosecPlugin;

pub const STEP: f32 = 1.0 / 60.0;

pub fn app(folder: &Path, plugin: PosecPlugin) -> App {
    let assets = AssetPlugin {
        file_path: folder.to_string_lossy().into(),
        watch_for_changes_override: Some(true),
        ..default()
    };
    let mut app = App::new();
    app.add_plugins((DefaultPlugins.set(assets).disable::<bevy::log::LogPlugin>(), plugin));
    app.insert_resource(TimeUpdateStrategy::ManualDuration(Duration::from_secs_f32(STEP)));
    // A scene is spawned by reflection, and the plugins that would register these draw too.
    macro_rules! register {
        ($($type:ty),*) => { $(app.register_type::<$type>();)* };
    }
    register!(
        Transform,
        GlobalTransform,
        TransformTreeChanged,
        Name,
        Children,
        ChildOf,
        Visibility,
        InheritedVisibility,
        ViewVisibility
    );
    register!(
        Mesh3d,
        SkinnedMesh,
        MorphWeights,
        MeshMorphWeights,
        Aabb,
        VisibilityClass,
        DynamicSkinnedMeshBounds
    );
    register!(
        GltfSceneName,
        GltfMeshName,
        GltfMaterialName,
        GltfExtras,
        GltfMeshExtras,
        GltfMaterialExtras,
        GltfSceneExtras
    );
    register!(AnimationPlayer, AnimationTargetId, AnimatedBy);
    app.finish();
    app.cleanup();
    app
}

/// Runs frames until something is so.
#[track_caller]
pub fn until(app: &mut App, mut is_so: impl FnMut(&mut World) -> bool) {
    let start = Instant::now();
    while !is_so(app.world_mut()) {
        assert!(start.elapsed() < Duration::from_secs(60), "it never came about");
        app.update();
        std::thread::sleep(Duration::from_millis(2));
    }
}
