//! Picks the clips that a new project stands, walks and runs with, and names the others.

use std::collections::HashSet;
use std::fmt::Write as _;

use posec_assets::mannequin::mannequin;
use posec_assets::{Asset, Gait, Surveyor, has_word};
use posec_lang::check::quoted;
use posec_lang::syntax::{Kind, tokens};

use super::MANNEQUIN;

pub const STILL: &str = "// It does not walk yet: no clip is called walk or run. Play yours in `moving`,\n// or declare its chains and `retarget` the mannequin's clips.\n";

pub const ON_THE_SPOT: &str = "// It walks on the spot, as its feet do not show how far it goes. Move it from your game,\n// or give each clip its travel, as in `{ root_motion, distance 1.4m }`.\n";

/// The clips that it looks for: each one's name here, the words that a take's name may have, and the usual speed.
const GAITS: [(&str, &[&str], f32); 3] = [
    ("idle", &["idle", "stand", "standing", "survey"], 0.0),
    ("walk", &["walk", "walking"], 1.4),
    ("run", &["run", "running", "jog", "jogging", "sprint", "dash"], 3.5),
];

/// The names that the script has for other things.
const TAKEN: [&str; 22] = [
    "body",
    "stick",
    "facing",
    "jump",
    "roam",
    "stand_in",
    "idle",
    "walk",
    "run",
    "character",
    "dummy",
    "hero",
    "speed",
    "pace",
    "legs",
    "standing",
    "moving",
    "damp",
    "stride",
    "sync",
    "play",
    "blend1d",
];

/// An asset with more clips than this is not searched for a walk that has no such name.
const FEW_CLIPS: usize = 3;
/// The most files that get a declaration.
const MOST_NAMED: usize = 100;

/// A clip to play.
#[derive(Clone)]
struct Take {
    /// As the script writes it.
    written: String,
    /// Its index, if it is the whole of one of the character's own.
    own: Option<usize>,
    /// Zero if it cannot be measured.
    speed: f32,
    /// The times at which its feet land, as an option. It is empty if they do not take turns.
    markers: String,
}

pub struct Gaits<'a> {
    asset: &'a Asset,
    /// In the order of [`GAITS`].
    takes: [Option<Take>; 3],
    /// Whether the clips that it does not play get names too.
    names_others: bool,
}

impl Take {
    fn whole(asset: &Asset, clip: usize, speed: f32) -> Self {
        let written = format!("character.{}", quoted(&asset.clips[clip].name));
        Self { written, own: Some(clip), speed, markers: String::new() }
    }

    /// `None` unless the clip, or one stride of it, loops straight ahead.
    fn forward(asset: &Asset, surveyor: &Surveyor, clip: usize) -> Option<Self> {
        let (cut, gait) = surveyor.forward_loop(&asset.clips[clip])?;
        let mut take = Self::whole(asset, clip, gait.speed);
        if let Some((from, to)) = cut {
            _ = write!(take.written, "[{from:.3}s..{to:.3}s]");
            take.own = None;
        }
        let (whole, zero) = (
            (asset.clips[clip].first_key(), asset.clips[clip].duration),
            cut.map_or(0.0, |cut| cut.0),
        );
        Some(Self { markers: markers(asset, &gait, cut.unwrap_or(whole), zero), ..take })
    }
}

/// `, marker left at 0s, right at 0.5s`, in times from `zero`. Clips with those blend in step, whichever foot each starts on.
fn markers(asset: &Asset, gait: &Gait, (start, end): (f32, f32), zero: f32) -> String {
    let mut landings = Vec::new();
    for (foot, spans) in &gait.contacts {
        let is_left = has_word(&asset.skeleton.joints[foot.index()].name, &["l", "left"]);
        let is_down_at_seam =
            spans.len() > 1 && spans[0][0] <= start && spans[spans.len() - 1][1] > end - 1e-3;
        landings.extend(
            spans.iter().skip(is_down_at_seam.into()).map(|span| (span[0] - zero, is_left)),
        );
    }
    landings.sort_by(|a, b| a.0.total_cmp(&b.0));
    let alternate =
        landings.len() % 2 == 0 && landings.windows(2).all(|pair| pair[0].1 != pair[1].1);
    let marker = |&(time, is_left): &(f32, bool)| {
        format!("{} at {time:.2}s", if is_left { "left" } else { "right" })
    };
    let markers: Vec<String> = landings.iter().filter(|_| alternate).map(marker).collect();
    if markers.is_empty() { String::new() } else { format!(", marker {}", markers.join(", ")) }
}

/// The sets of clips to try, each from the best to the worst.
pub struct Choices<'a> {
    /// For `std:locomotion`, which has the mannequin's for any that is missing.
    pub for_a_biped: Vec<Gaits<'a>>,
    /// Its own clips where they loop well and the mannequin's for the rest, and then whatever it has.
    pub for_any_body: Vec<Gaits<'a>>,
}

pub fn choices(asset: &Asset) -> Choices<'_> {
    let surveyor = Surveyor::new(asset);
    let forward = |clip: usize| Take::forward(asset, &surveyor, clip);
    let whole = |clip: usize| {
        Take::whole(
            asset,
            clip,
            surveyor.survey(&asset.clips[clip]).gait.map_or(0.0, |gait| gait.speed),
        )
    };
    let named = GAITS.map(|gait| named(asset, gait.1));
    let idle =
        named[0].iter().copied().find(|&clip| surveyor.loops_on_the_spot(&asset.clips[clip]));
    let [mut walk, mut run] = [1, 2].map(|gait| named[gait].iter().copied().find_map(forward));
    if walk.is_none() && run.is_none() && asset.clips.len() <= FEW_CLIPS {
        walk = (0..asset.clips.len()).find_map(forward);
    }
    run.take_if(|run| walk.as_ref().is_some_and(|walk| run.speed < 1.1 * walk.speed));
    let (has_walk, moves) = (walk.is_some(), walk.is_some() || run.is_some());
    let own = [idle.map(whole), walk, run];

    let dummy = mannequin();
    let borrowed = |gait: usize| {
        let name = ["Idle", "Walk", "Run"][gait];
        let clip = dummy.clips.iter().position(|clip| clip.name == name)?;
        let take = Take::forward(&dummy, &Surveyor::new(&dummy), clip)
            .unwrap_or(Take::whole(&dummy, clip, 0.0));
        Some(Take { written: format!("dummy.\"{name}\""), own: None, ..take })
    };
    let mixed = [0, 1, 2]
        .map(|gait| own[gait].clone().or_else(|| borrowed(gait).filter(|_| gait < 2 || !has_walk)));
    let by_name =
        |gait: usize| named[gait].first().filter(|_| gait == 0 || !moves).map(|&clip| whole(clip));
    let mut any = [0, 1, 2].map(|gait| own[gait].clone().or_else(|| by_name(gait)));
    any[0] = any[0].take().or_else(|| (!asset.clips.is_empty()).then(|| whole(0)));
    let choice = |takes: [Option<Take>; 3]| {
        [true, false].map(|names_others| Gaits { asset, takes: takes.clone(), names_others })
    };
    // A start or a stop can join a cycle only if it is known when each foot lands.
    let mut stepping = own;
    for take in &mut stepping[1..] {
        take.take_if(|take| take.markers.is_empty());
    }
    Choices {
        for_a_biped: choice(stepping).into(),
        for_any_body: [mixed, any].into_iter().flat_map(choice).collect(),
    }
}

/// For each file, its longest clip that has keys. Mixamo puts an empty take beside each real one.
fn main_clips(asset: &Asset) -> Vec<usize> {
    let clips: Vec<usize> = (0..asset.clip_files.len()).collect();
    let files = clips.chunk_by(|&a, &b| asset.clip_files[a] == asset.clip_files[b]);
    let length = |clip: usize| (asset.clips[clip].tracks.len() > 1, asset.clips[clip].duration);
    let longest = |a: &usize, b: &usize| {
        length(*a).partial_cmp(&length(*b)).unwrap_or(std::cmp::Ordering::Equal)
    };
    files
        .filter(|clips| clips.len() <= 2)
        .filter_map(|it| it.iter().copied().max_by(longest))
        .collect()
}

/// The clips whose own name or whose file's has one of some words, with the plainest name first.
fn named(asset: &Asset, words: &[&str]) -> Vec<usize> {
    let own =
        asset.clips.iter().map(|clip| clip.name.rsplit('/').next().unwrap_or_default()).enumerate();
    let names =
        own.chain(main_clips(asset).into_iter().map(|clip| (clip, &*asset.clip_files[clip])));
    let rank = |(clip, name): (usize, &str)| {
        let word = words.iter().position(|word| has_word(name, &[word]))?;
        Some(((!name.eq_ignore_ascii_case(words[word]), word, name.len()), clip))
    };
    let mut ranked: Vec<_> = names.filter_map(rank).collect();
    ranked.sort_unstable();
    ranked.into_iter().map(|it| it.1).collect()
}

/// A name for a file's clip: `Ch36@Fast Run` gives `fast_run`.
fn identifier(file: &str) -> String {
    let words =
        file.rsplit('@').next().unwrap_or(file).split(|it: char| !it.is_ascii_alphanumeric());
    let name =
        words.filter(|word| !word.is_empty()).collect::<Vec<_>>().join("_").to_ascii_lowercase();
    let is_name = matches!(tokens(&name)[..], [(Kind::Ident, _)]);
    if is_name { name } else { format!("clip_{name}") }
}

impl Gaits<'_> {
    /// Each gait that moves, with its name and its usual speed.
    fn strides(&self) -> impl Iterator<Item = (&str, f32, &Take)> {
        let gaits = GAITS.iter().zip(&self.takes).skip(1);
        gaits.filter_map(|(&(name, _, usual), take)| Some((name, usual, take.as_ref()?)))
    }

    fn travels(&self) -> bool {
        self.strides().all(|(.., take)| take.speed > 0.0)
    }

    pub fn declarations(&self) -> String {
        let mut text = String::from("\n");
        if self.takes.iter().flatten().any(|take| take.written.starts_with("dummy")) {
            text += "// It borrows the clips that it lacks from the mannequin.\n";
            _ = writeln!(text, "asset dummy = \"{MANNEQUIN}\"\nretarget dummy -> character\n");
        }
        if let Some(idle) = &self.takes[0] {
            _ = writeln!(text, "clip idle = {} {{ in_place }}", idle.written);
        }
        let is_in_step = self.strides().filter(|(.., take)| !take.markers.is_empty()).count() == 2;
        for (name, _, Take { written, markers, .. }) in self.strides() {
            let markers = if is_in_step { markers } else { "" };
            let options =
                if self.travels() { format!(" {{ root_motion{markers} }}") } else { String::new() };
            _ = writeln!(text, "clip {name} = {written}{options}");
        }
        if self.strides().next().is_none() {
            text += STILL;
        } else if !self.travels() {
            text += ON_THE_SPOT;
        }
        if self.names_others {
            self.name_others(&mut text);
        }
        text
    }

    /// Its clips, and the layers that give them to `std:locomotion`.
    pub fn layers(&self) -> String {
        let mut text = String::from(
            "\n// The mannequin's clips stand in for any that these layers do not give.\n",
        );
        let mut members = Vec::new();
        for ((gait, take), member) in
            GAITS.iter().zip(&self.takes).zip(["standing", "walking", "running"])
        {
            if let Some(Take { written, markers, .. }) = take {
                _ = writeln!(text, "clip {} = {written} {{ in_place{markers} }}", gait.0);
                members.push(format!(" {member} = {}", gait.0));
            }
        }
        let end = if members.is_empty() { "" } else { " " };
        _ = writeln!(text, "layers Hero: Gaits {{{}{end}}}", members.join(","));
        if self.names_others {
            self.name_others(&mut text);
        }
        text
    }

    fn name_others(&self, text: &mut String) {
        let mut names: HashSet<String> = TAKEN.map(String::from).into();
        let is_other = |&clip: &usize| {
            self.asset.clips[clip].duration > 0.1
                && self.takes.iter().flatten().all(|take| take.own != Some(clip))
        };
        for (count, clip) in
            main_clips(self.asset).into_iter().filter(is_other).take(MOST_NAMED).enumerate()
        {
            let stem = identifier(&self.asset.clip_files[clip]);
            let mut numbered =
                [stem.clone()].into_iter().chain((2..).map(|it| format!("{stem}_{it}")));
            let name = numbered.find(|name| names.insert(name.clone())).unwrap_or_default();
            let heading =
                if count == 0 { "\n// Its other clips, named after their files.\n" } else { "" };
            _ = writeln!(
                text,
                "{heading}clip {name} = {}",
                Take::whole(self.asset, clip, 0.0).written
            );
        }
    }

    pub fn standing(&self) -> &'static str {
        if self.takes[0].is_some() { "idle" } else { "rest_pose()" }
    }

    /// The pose while it moves. A clip's speed goes with the length of the legs, so each key is measured.
    pub fn moving(&self) -> String {
        let key = |(name, usual, _): (&str, f32, _)| match self.travels() {
            true => format!("{name}.distance / {name}.duration: {name}"),
            false => format!("{usual}: {name}"),
        };
        let keys: Vec<String> = self.strides().map(key).collect();
        let sync = if self.travels() { "stride(pace)" } else { "sync()" };
        match self.strides().collect::<Vec<_>>()[..] {
            [] => self.standing().into(),
            [(name, ..)] => format!("play({name}, sync: {sync})"),
            _ => format!("blend1d(pace, [{}], sync: {sync})", keys.join(", ")),
        }
    }
}
