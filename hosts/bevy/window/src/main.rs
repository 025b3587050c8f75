//! Any script on its character, with a ramp to walk up: `cargo run -p window -- SCRIPT SCENE [MONTAGE]`.
//! W walks, Shift and W run, A and D turn, and Space starts the montage. Saving the script reloads it.

use std::path::PathBuf;

use bevy::core_pipeline::tonemapping::Tonemapping;
use bevy::log::{DEFAULT_FILTER, LogPlugin};
use bevy::prelude::*;
use bevy_posec::{Animator, Inputs, PoseEvent, PosecPlugin, posec};

/// The ground is level up to this Z, and then rises.
const FOOT: f32 = 1.0;
const GRADE: f32 = 0.25;

#[derive(Resource)]
struct Cast {
    script: PathBuf,
    scene: PathBuf,
    montage: Option<&'static str>,
}

fn main() -> Result<AppExit, Box<dyn std::error::Error>> {
    let mut words = std::env::args().skip(1);
    let (Some(script), Some(scene)) = (words.next(), words.next()) else {
        return Err(
            "give a .pose script, a glTF file, and if you like the name of a montage".into()
        );
    };
    let find = |path: &str| {
        PathBuf::from(path).canonicalize().map_err(|cause| format!("cannot read {path}: {cause}"))
    };
    let (script, scene) = (find(&script)?, find(&scene)?);
    // Bevy's asset folder is the nearest that holds both.
    let folder = script
        .ancestors()
        .skip(1)
        .find(|folder| scene.starts_with(folder))
        .ok_or("the files are on different drives")?;
    let montage = words.next().map(|name| &*name.leak());
    let cast = Cast {
        script: script.strip_prefix(folder)?.into(),
        scene: scene.strip_prefix(folder)?.into(),
        montage,
    };

    let engine =
        posec::Engine::new().define("trace_ground", |([x, y, z], depth): ([f32; 3], f32)| {
            let normal = Vec3::new(0.0, 1.0, if z > FOOT { -GRADE } else { 0.0 }).normalize();
            (
                (0.0..=depth).contains(&(y - height(z))),
                [x, height(z), z],
                normal.to_array(),
                [0.0; 3],
            )
        });
    let assets = AssetPlugin { file_path: folder.to_string_lossy().into(), ..default() };
    let log = LogPlugin { filter: format!("{DEFAULT_FILTER},cranelift_jit=warn"), ..default() };
    let mut app = App::new();
    app.add_plugins((DefaultPlugins.set(assets).set(log), PosecPlugin::new(engine)))
        .insert_resource(cast);
    Ok(app.add_systems(Startup, spawn).add_systems(Update, (steer, follow, listen).chain()).run())
}

fn height(z: f32) -> f32 {
    (z - FOOT).max(0.0) * GRADE
}

fn spawn(mut commands: Commands, cast: Res<Cast>, assets: Res<AssetServer>) {
    let scene = assets.load(GltfAssetLabel::Scene(0).from_asset(cast.scene.clone()));
    commands.spawn((
        WorldAssetRoot(scene),
        Animator::new(assets.load(cast.script.clone())).root_motion(false),
    ));

    let tile = assets.add(Mesh::from(Plane3d::default().mesh().size(40.0, 1.0)));
    let shades = [0.3, 0.38]
        .map(|shade| assets.add(StandardMaterial::from(Color::srgb(shade, shade + 0.1, shade))));
    for (row, shade) in (-20..60).zip(shades.iter().cycle()) {
        let z = row as f32 + 0.5;
        let tilt = if z > FOOT { GRADE.atan() } else { 0.0 };
        let place =
            Transform::from_xyz(0.0, height(z), z).with_rotation(Quat::from_rotation_x(-tilt));
        commands.spawn((
            Mesh3d(tile.clone()),
            MeshMaterial3d(shade.clone()),
            place.with_scale(Vec3::new(1.0, 1.0, 1.0 / tilt.cos())),
        ));
    }
    let sun = DirectionalLight { shadow_maps_enabled: true, illuminance: 3000.0, ..default() };
    commands.spawn((sun, Transform::from_xyz(3.0, 5.0, 2.0).looking_at(Vec3::ZERO, Vec3::Y)));
    commands.spawn((Camera3d::default(), Tonemapping::None));
}

/// The game carries the character, and tells its graph how fast.
fn steer(
    hero: Single<(&mut Inputs, &mut Transform)>,
    keys: Res<ButtonInput<KeyCode>>,
    time: Res<Time>,
    cast: Res<Cast>,
    mut speed: Local<f32>,
) {
    let (mut inputs, mut transform) = hero.into_inner();
    let (held, dt) = (|key| f32::from(keys.pressed(key)), time.delta_secs());
    speed.smooth_nudge(&(held(KeyCode::KeyW) * (1.4 + 2.1 * held(KeyCode::ShiftLeft))), 6.0, dt);
    transform.rotate_y((held(KeyCode::KeyA) - held(KeyCode::KeyD)) * 2.5 * dt);
    // A glTF character faces +Z.
    let place = transform.translation + transform.local_z() * *speed * dt;
    transform.translation = place.with_y(height(place.z));

    inputs.set("speed", *speed);
    if let Some(montage) = cast.montage.filter(|_| keys.just_pressed(KeyCode::Space)) {
        inputs.start(montage);
    }
}

fn follow(
    hero: Single<&Transform, With<Animator>>,
    mut camera: Single<&mut Transform, (With<Camera>, Without<Animator>)>,
) {
    let chest = hero.translation + Vec3::Y;
    **camera =
        Transform::from_translation(chest + Vec3::new(4.0, 0.6, 1.0)).looking_at(chest, Vec3::Y);
}

fn listen(mut events: MessageReader<PoseEvent>) {
    events.read().for_each(|event| info!("{event}"));
}
