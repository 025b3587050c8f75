//! `posec render`: pictures of a character in motion.

use std::borrow::Cow;
use std::sync::{Arc, Mutex, PoisonError};

use glam::{Mat4, Vec3};
use posec_assets::{Asset, Clip, Surface};
use posec_package::ragdoll::Edits;

pub use super::render_flags::Args;
use super::render_flags::USUAL_ON_SHEET;
use crate::asset;
use crate::error::Error;
use crate::look::Wiring;
use crate::output::{self, Name, Output};
use crate::performance::Performance;
use crate::pieces::{self, listed};
use crate::render::{
    ContactSheet, Format, Frame, Line, Schedule, Trails, TrailsAt, View, posed_capsules, render,
};
use crate::render_model::RenderModel;
use crate::script::{is_script, load};

/// How many debug lines one frame shows.
const MOST_LINES: usize = 4096;

pub fn run(args: &Args) -> Result<(), Error> {
    let format = Format::of(&args.output)?;
    let inputs = || {
        if is_script(&args.file) { args.play.inputs(&args.file) } else { asset::files(&args.file) }
    };
    let output = Output::claim(&args.output, Name::Typed, output::Kind::Picture, inputs)?;
    match (is_script(&args.file), args.clip.is_some(), args.play.is_given() || args.weights.is_some() || args.copy_only) {
        (true, true, _) => {
            Err(Error::Usage("--clip is for an asset; a script plays its graph".into()))
        }
        (false, _, true) => Err(Error::Usage(
            "--graph, --attach, --set, --start, --script, --replay, --seed, --ground, --lod, --platform, --weights, --copy-only and --interpret are for a `.pose` script"
                .into(),
        )),
        (true, ..) => args.import.refuse_for_script().and_then(|()| render_graph(args, format, output)),
        (false, ..) => render_asset(args, format, output),
    }
}

fn render_graph(args: &Args, format: Format, output: Output) -> Result<(), Error> {
    let lines = Arc::new(Mutex::new(Vec::new()));
    let drawn = lines.clone();
    let engine =
        args.play.engine().define("debug_line", move |line: ([f32; 3], [f32; 3], [f32; 3])| {
            let mut drawn = drawn.lock().unwrap_or_else(PoisonError::into_inner);
            if drawn.len() < MOST_LINES {
                drawn.push(Line { ends: [line.0.into(), line.1.into()], color: line.2.into() });
            }
        });
    let take_lines = || std::mem::take(&mut *lines.lock().unwrap_or_else(PoisonError::into_inner));
    let program = load(engine, &args.file)?;
    let mut show = Performance::new(&args.play, &program, &args.file, args.frames, args.fps)?;
    let skipped = args.skipped(show.fps)?;
    show.start_after(skipped, args.frames.is_some())?;
    let schedule = args.schedule(format, show.frames, show.fps)?;
    let find = |name| pieces::bone(&show.driver.character, name);
    let trailed = listed("--trails", args.trails.as_deref(), find)?;
    let (mut trails, lead) = args.trails(trailed.len(), show.frames, show.fps)?;
    let character = &mut show.driver.character;
    if args.copy_only
        && character.pieces().count() == 1
        && character.name() == character.graph().name()
    {
        return Err(Error::Usage(format!(
            "--copy-only is for an assembly, and `{}` is a graph",
            character.name()
        )));
    } else if args.copy_only {
        character.copy_only(posec::Piece::BASE, true);
    }
    let mut model = RenderModel::with_crowd(&mut show.driver, args.weights.as_deref())?;
    model.shows_ragdolls = args.ragdoll;
    args.cast(&model.asset)?;
    let (mut played, mut posed, mut moments) = (0, Default::default(), Vec::new());
    for shown in schedule.shown() {
        // Rigs have state too, so every frame is evaluated, shown or not.
        while played <= skipped + shown {
            take_lines();
            show.step()?;
            posed = model.evaluate(&mut show.driver)?;
            let character = &show.driver.character;
            if played >= skipped - lead {
                let places = trailed.iter().map(|joint| model.place(character, joint.0));
                trails.note(places, &show.driver.scenery().ground.unwrap_or_default());
            }
            played += 1;
        }
        let frame = Frame { lines: take_lines(), ..Frame::of(&show.driver) };
        moments.push((frame, posed.clone(), model.curves().to_vec()));
    }
    if args.ragdoll && moments.iter().all(|moment| moment.1.capsules.is_empty()) {
        return Err(Error::Usage(
            "--ragdoll: no graph that is drawn uses a ragdoll; give its asset to see the one that posec would make".into(),
        ));
    }
    // The model is whole only now, since a scenario may attach a prop at any time.
    let (cast, view) = args.cast(&model.asset)?;
    let wiring = Wiring::new(&cast, show.driver.character.graph().curves());
    let frames = moments.into_iter().map(|(frame, posed, curves)| {
        let ((joints, look), bare) = match cast {
            Cow::Owned(_) => ((at_rest(&cast).joints, wiring.look(&curves)), Vec::new()),
            Cow::Borrowed(_) => (model.joints(&posed), model.bare()),
        };
        Frame { joints, look, bare, capsules: posed.capsules, ..frame }
    });
    let frames = with_trails(frames, trails, lead, &schedule);
    show.show_faults();
    render(&cast, &frames, &schedule, view.unwrap_or(View::Angle), args.shot, output)
}

fn render_asset(args: &Args, format: Format, output: Output) -> Result<(), Error> {
    let asset = asset::open(&args.file, &args.import)?;
    let (cast, view) = args.cast(&asset)?;
    let clip =
        args.clip.as_ref().map(|name| asset::find_clip(&asset, &args.file, name)).transpose()?;
    let ragdoll = args.ragdoll.then(|| posec_assets::ragdoll(&asset, &[], &Edits::default()));
    let refusal = |cause| Error::Files(format!("--ragdoll: {}: {cause}", args.file.display()));
    let ragdoll = ragdoll.transpose().map_err(refusal)?.unwrap_or_default();
    let with_bodies = |frame: Frame| Frame {
        capsules: posed_capsules(&ragdoll, &frame.joints, Mat4::IDENTITY),
        ..frame
    };
    let mut morphs = cast.meshes.iter().flat_map(|mesh| &mesh.morphs);
    let curves = || asset.clips.iter().flat_map(|clip| &clip.curves);
    if matches!(cast, Cow::Owned(_))
        && !morphs.any(|morph| curves().any(|it| it.name.eq_ignore_ascii_case(&morph.name)))
    {
        crate::error::message(format_args!(
            "warning: no curve is named after one of the mannequin's morphs, so its face is still; a script can map them with `drive_curve`"
        ));
    }
    if clip.is_none() && format == Format::Strip && !asset.clips.is_empty() {
        if args.frames.is_some() {
            let advice = "a contact sheet shows all of every clip; give --frames with --clip";
            return Err(Error::Usage(advice.into()));
        }
        if args.from.is_some() || args.trails.is_some() {
            let advice =
                "a contact sheet shows all of every clip; give --from and --trails with --clip";
            return Err(Error::Usage(advice.into()));
        }
        let sheet = ContactSheet {
            shot: args.shot,
            clips: &asset.clips,
            views: if view.is_some() { view.as_slice() } else { &[View::Side, View::Front] },
            size: args.size.unwrap_or(USUAL_ON_SHEET.0),
            cells: args.cells.unwrap_or(USUAL_ON_SHEET.1),
        };
        return sheet.render(&cast, |clip, time| with_bodies(play(&cast, clip, time)), output);
    }
    let whole_clip = (f64::from(clip.map_or(0.0, |clip| clip.duration)) * args.fps).round() as u32;
    let (count, skipped) = (args.frames.unwrap_or(whole_clip.max(1)), args.skipped(args.fps)?);
    let schedule = args.schedule(format, count, args.fps)?;
    let pose = |frame: u32| match (clip, f64::from(frame) / args.fps) {
        (Some(clip), time) => with_bodies(play(&cast, clip, time)),
        (None, time) => with_bodies(Frame { time, ..at_rest(&cast) }),
    };
    let names = || cast.skeleton.joints.iter().map(|joint| &*joint.name);
    let unknown =
        |name| posec::Error::unknown(&args.file.display().to_string(), "bone", name, names());
    let find = |name| cast.skeleton.find(name).ok_or_else(|| unknown(name));
    let trailed = listed("--trails", args.trails.as_deref(), find)?;
    let (mut trails, lead) = args.trails(trailed.len(), count, args.fps)?;
    for frame in (skipped - lead..skipped + count).take_while(|_| !trailed.is_empty()).map(pose) {
        let places =
            trailed.iter().map(|joint| Vec3::from_slice(&frame.joints[joint.1.index()][3]));
        trails.note(places, &Surface::default());
    }
    let frames =
        with_trails(schedule.shown().map(|shown| pose(skipped + shown)), trails, lead, &schedule);
    render(&cast, &frames, &schedule, view.unwrap_or(View::Angle), args.shot, output)
}

/// `frames` are the schedule's, and the trails start `lead` frames before its first.
fn with_trails(
    frames: impl Iterator<Item = Frame>,
    trails: Trails,
    lead: u32,
    schedule: &Schedule,
) -> Vec<Frame> {
    let trails = Arc::new(trails);
    let at = |shown: u32| Some(TrailsAt { trails: trails.clone(), frame: (lead + shown) as usize });
    frames
        .zip(schedule.shown())
        .map(|(frame, shown)| Frame { trails: at(shown), ..frame })
        .collect()
}

fn at_rest(asset: &Asset) -> Frame {
    Frame { joints: asset.skeleton.model_matrices(&asset.skeleton.rest_pose()), ..Frame::default() }
}

/// The looping clip at `time`, from its keys as they were imported.
fn play(asset: &Asset, clip: &Clip, time: f64) -> Frame {
    let within = if clip.duration > 0.0 { (time % f64::from(clip.duration)) as f32 } else { 0.0 };
    let values: Vec<f32> = clip.curves.iter().map(|curve| curve.keys.sample(within)[0]).collect();
    Frame {
        time,
        joints: asset.skeleton.model_matrices(&clip.sample(&asset.skeleton, within)),
        look: Wiring::new(asset, clip.curves.iter().map(|curve| &*curve.name)).look(&values),
        ..Frame::default()
    }
}
