//! Imports files from memory, and looks into what comes out.

use std::fmt::Debug;

use glam::{Mat4, Vec3};
use posec_assets::{
    Asset, Clip, Kind, MemoryLoader, Options, Settings, import_all, needs_scale, pack,
};

/// Low enough that a test which reaches it is quick.
pub const LIMIT: u64 = 16 << 20;

/// Imports a file that has the sample sheet's picture beside it. An error is what follows its name.
pub fn load_with(name: &str, bytes: impl AsRef<[u8]>, settings: Settings) -> Result<Asset, String> {
    let loader = MemoryLoader::new().with("pilot.png", crate::sprites::picture(8, 4));
    import_all(&loader.with(name, bytes.as_ref()), &[name], LIMIT, &settings).map_err(|error| {
        error.to_string().strip_prefix(&format!("{name}: ")).expect("it is named").to_owned()
    })
}

pub fn load(name: &str, bytes: impl AsRef<[u8]>) -> Result<Asset, String> {
    load_with(name, bytes, Settings::default())
}

/// `text` with the first `from` replaced, which must be there.
#[track_caller]
pub fn edited(text: &str, from: &str, to: &str) -> String {
    assert!(text.contains(from), "there is no {from:?}");
    text.replacen(from, to, 1)
}

/// The error of each edit of a sample, a line each.
pub fn errors(name: &str, text: &str, edits: &[(&str, &str)]) -> String {
    let error =
        |&(from, to): &(&str, &str)| load(name, edited(text, from, to)).map(drop).expect_err(to);
    edits.iter().map(error).collect::<Vec<_>>().join("\n")
}

#[track_caller]
pub fn assert_same(actual: &impl Debug, expected: &impl Debug) {
    assert_eq!(format!("{actual:?}"), format!("{expected:?}"));
}

/// Asserts that line ends, encodings, byte order marks and blank lines change nothing, and that no encoding is guessed.
#[track_caller]
pub fn assert_reads_the_same_however_saved(name: &str, text: &str) {
    let expected = load(name, text).unwrap();
    let spaced = format!("\n \n{}\n", text.replace('\n', " \n\t\n\n"));
    let ended = [text, text.trim_end(), &spaced]
        .into_iter()
        .flat_map(|text| ["\n", "\r\n", "\r"].map(|end| text.replace('\n', end)));
    for text in ended.flat_map(|text| [format!("\u{feff}{text}"), text]) {
        let utf16 =
            |unit: fn(u16) -> [u8; 2]| text.encode_utf16().flat_map(unit).collect::<Vec<_>>();
        assert_same(&load(name, text.as_str()).unwrap(), &expected);
        for bytes in [u16::to_le_bytes, u16::to_be_bytes].map(utf16) {
            match text.starts_with('\u{feff}') {
                true => assert_same(&load(name, bytes).unwrap(), &expected),
                false => {
                    assert_not_text(name, &bytes, 1 + usize::from(b"\r\n".contains(&bytes[0])))
                }
            }
        }
    }
    assert_not_text(name, &[text.as_bytes(), b"caf\xe9"].concat(), text.split('\n').count());
    // The contents tell the format.
    let renamed = load(&format!("{}.txt", name.split_once('.').unwrap().0), text);
    assert_same(&renamed.unwrap(), &expected);
}

#[track_caller]
fn assert_not_text(name: &str, bytes: &[u8], line: usize) {
    let error = load(name, bytes).unwrap_err().to_string();
    let advice = format!("at line {line}; save the file as UTF-8");
    assert!(error.ends_with(&advice), "{error}");
}

pub fn names(asset: &Asset) -> Vec<&str> {
    asset.skeleton.joints.iter().map(|joint| joint.name.as_str()).collect()
}

pub fn clip_names(asset: &Asset) -> Vec<&str> {
    asset.clips.iter().map(|clip| clip.name.as_str()).collect()
}

/// Where a joint is in model space, at a time in a clip.
pub fn position(asset: &Asset, clip: usize, time: f32, joint: &str) -> Vec3 {
    let skeleton = &asset.skeleton;
    let model = skeleton.model_matrices(&asset.clips[clip].sample(skeleton, time));
    Vec3::from_slice(&model[skeleton.find(joint).unwrap().index()][3])
}

#[track_caller]
pub fn assert_at(asset: &Asset, clip: usize, time: f32, joint: &str, expected: [f32; 3]) {
    let actual = position(asset, clip, time, joint);
    assert!(actual.abs_diff_eq(expected.into(), 1e-5), "{joint} is at {actual}, not {expected:?}");
}

#[track_caller]
pub fn curve(clip: &Clip, name: &str, time: f32) -> f32 {
    clip.curves.iter().find(|curve| curve.name == name).unwrap().keys.sample(time)[0]
}

/// Every mesh's vertices, morphed and then skinned, at a time in a clip.
pub fn skinned(asset: &Asset, clip: &Clip, time: f32) -> Vec<Vec3> {
    let model = asset.skeleton.model_matrices(&clip.sample(&asset.skeleton, time));
    let mut placed = Vec::new();
    for mesh in &asset.meshes {
        let mut shape: Vec<Vec3> = mesh.positions.iter().copied().map(Vec3::from).collect();
        for morph in &mesh.morphs {
            let curve = clip.curves.iter().find(|curve| curve.name == morph.name);
            let weight = curve.map_or(morph.rest, |curve| curve.keys.sample(time)[0]);
            for &(vertex, offset, _) in &morph.moves {
                shape[vertex as usize] += Vec3::from(offset) * weight;
            }
        }
        for ((&point, influences), weights) in shape.iter().zip(&mesh.influences).zip(&mesh.weights)
        {
            let pull = |(&index, &weight): (&u16, &f32)| {
                let binding = &mesh.bindings[usize::from(index)];
                let joint = binding.joint.map(|id| Mat4::from_cols_array_2d(&model[id.index()]));
                let bind = Mat4::from_cols_array_2d(&binding.inverse_bind);
                (joint.unwrap_or_default() * bind).transform_point3(point) * weight
            };
            placed.push(influences.iter().zip(weights).map(pull).sum());
        }
    }
    placed
}

/// How far the loneliest point of either set is from the other set.
pub fn gap(a: &[Vec3], b: &[Vec3]) -> f32 {
    let nearest = |point: &Vec3, set: &[Vec3]| {
        set.iter().map(|it| it.distance(*point)).fold(f32::MAX, f32::min)
    };
    let gaps =
        a.iter().map(|point| nearest(point, b)).chain(b.iter().map(|point| nearest(point, a)));
    gaps.fold(0.0, f32::max)
}

/// Uses every part of an asset, and asserts what its types promise.
pub fn exercise(asset: &Asset) {
    let skeleton = &asset.skeleton;
    let layout = skeleton.layout(needs_scale(skeleton, &asset.clips)).unwrap();
    for clip in &asset.clips {
        let pose = clip.sample(skeleton, clip.duration / 3.0);
        assert!(pose.iter().flat_map(|joint| joint.rotation).all(|x| x.abs() <= 1.0));
        assert!(clip.duration >= 0.0);
        let rotations =
            clip.tracks.iter().filter_map(|track| Some(&track.rotation.as_ref()?.times));
        for times in rotations.chain(clip.curves.iter().map(|curve| &curve.keys.times)) {
            assert!(!times.is_empty() && times.is_sorted());
        }
        skinned(asset, clip, clip.duration / 3.0);
        clip.measure(skeleton, asset.hips());
        for additive in [None, Some((clip, 0.8))] {
            if let Ok(packed) =
                pack(skeleton, &layout, clip, &Options { additive, ..Options::default() })
            {
                assert!(packed.bytes() < 10 << 20);
            }
        }
    }
    for mesh in &asset.meshes {
        let count = mesh.positions.len();
        assert_eq!([mesh.normals.len(), mesh.influences.len(), mesh.weights.len()], [count; 3]);
        assert!(mesh.triangles.as_flattened().iter().all(|&vertex| (vertex as usize) < count));
        assert!(
            mesh.influences.as_flattened().iter().all(|&i| usize::from(i) < mesh.bindings.len())
        );
        assert!(
            mesh.weights.iter().all(|weights| (weights.iter().sum::<f32>() - 1.0).abs() < 1e-5)
        );
    }
    if let Kind::Flipbook(sheet) = &asset.kind {
        let size = [sheet.width, sheet.pixels.len() as u32 / sheet.width];
        assert!(
            sheet.cells.iter().all(|cell| (0..2).all(|i| cell.at[i] + cell.size[i] <= size[i]))
        );
        let mut shown = asset.clips.iter().flat_map(|clip| &clip.curves[0].keys.values);
        assert!(shown.all(|&[cell]| (cell as usize) < sheet.cells.len()));
    }
}
