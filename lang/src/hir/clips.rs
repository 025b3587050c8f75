//! Clips, what is written on them, and the montages made of them.

use super::{Amount, ClipId, CurveId, FunctionId, MontageFade, Role};
use crate::ast::Name;
use crate::{AssetId, AssetKind, Catalog, Packing, Span, StructId};

/// An asset's clip, as it is or as a declaration changes it. Times count from the start of its cut.
#[derive(Clone, Debug)]
pub struct Clip {
    pub name: String,
    pub span: Span,
    pub asset: AssetId,
    /// Its place among the asset's clips.
    pub take: u32,
    /// Where it starts and ends in that take.
    pub cut: Option<(f32, f32)>,
    /// The take's seconds in each of its own. They are negative if it is reversed.
    pub pace: f32,
    pub duration: f32,
    pub loops: bool,
    pub mirrored: bool,
    pub additive: Option<Reference>,
    pub root: Root,
    /// How far it goes, if the script says.
    pub distance: Option<f32>,
    /// Times and values, in order of time. In an additive clip, the values are what is added.
    pub curves: Vec<(CurveId, Vec<(f32, f32)>)>,
    /// In order of time.
    pub events: Vec<ClipEvent>,
    pub windows: Vec<ClipWindow>,
    /// Each one's time and name, and whether that is to be mirrored.
    pub markers: Vec<(f32, String, bool)>,
    /// The joints whose plants are markers too.
    pub feet: Vec<u32>,
    /// The feet whose contacts the script gives.
    pub planted: Vec<Planted>,
    /// The database that it is in, whose bones it must trace.
    pub database: Option<u32>,
    /// The index of the montage that it is a section of.
    pub montage: Option<u32>,
    /// Whether that section is a role of an interaction.
    pub is_role: bool,
    pub marks: Vec<Mark>,
    /// Whether it has curves alone.
    pub bodiless: bool,
    pub packing: Packing,
}

#[derive(Clone, Copy, Debug)]
pub struct ClipEvent {
    pub time: f32,
    pub kind: EventId,
    /// The constant that gives its payload, and whether the sides in that are to be swapped.
    pub payload: (FunctionId, bool),
}

#[derive(Clone, Debug)]
pub struct ClipWindow {
    pub start: f32,
    pub end: f32,
    /// An index into the program's windows.
    pub kind: u32,
    /// As an event's.
    pub payload: (FunctionId, bool),
    /// The bone or the socket that a warp brings to its target.
    pub by: Option<Name>,
}

/// A point that is to be measured, in a role's clip.
#[derive(Clone, Debug)]
pub struct Mark {
    pub time: f32,
    /// A bone or a socket, and some metres from that in its own space.
    pub point: Name,
    pub offset: [f32; 3],
}

/// When a foot is on the ground.
#[derive(Clone, Debug)]
pub struct Planted {
    /// A joint of the clip's own asset, and whether its twin is meant.
    pub foot: u32,
    pub mirrored: bool,
    /// Each time's start and end.
    pub times: Vec<(f32, f32)>,
    pub span: Span,
}

/// What becomes of a clip's travel.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Root {
    /// It stays in the joints.
    Kept,
    /// It is taken out of them.
    InPlace,
    /// It is taken out, and moves the character.
    Sent,
}

impl Clip {
    /// A take as its asset has it.
    pub(crate) fn plain(catalog: &Catalog, asset: AssetId, take: u32) -> Self {
        let info = &catalog.asset(asset).clips[take as usize];
        let bodiless = catalog.asset(asset).kind == AssetKind::Curves;
        let from = Reference { take, time: 0.0, mirrored: false, own: true, in_model: false };
        Self {
            name: info.name.clone(),
            span: catalog.asset(asset).span,
            asset,
            take,
            cut: None,
            pace: 1.0,
            duration: info.duration,
            loops: true,
            mirrored: false,
            additive: bodiless.then_some(from),
            root: Root::Kept,
            distance: None,
            curves: Vec::new(),
            events: Vec::new(),
            windows: Vec::new(),
            markers: Vec::new(),
            feet: Vec::new(),
            planted: Vec::new(),
            database: None,
            montage: None,
            is_role: false,
            marks: Vec::new(),
            bodiless,
            packing: catalog.asset(asset).packing,
        }
    }

    /// Cuts it, with all that is noted on it, to a span of its own time.
    pub(crate) fn narrow(&mut self, start: f32, end: f32) {
        // The notes of a clip that is itself a cut have been rounded.
        let rounding = 4.0 * f32::EPSILON * self.cut.map_or(0.0, |cut| cut.1) / self.pace.abs();
        let keeps = |time: &mut f32| {
            let at_an_end = [start, end].into_iter().find(|edge| (*time - edge).abs() <= rounding);
            *time = at_an_end.unwrap_or(*time) - start;
            (0.0..=end - start).contains(time)
        };
        self.events.retain_mut(|event| keeps(&mut event.time));
        self.markers.retain_mut(|marker| keeps(&mut marker.0));
        self.windows.retain_mut(|window| {
            (window.start, window.end) =
                (window.start.max(start) - start, window.end.min(end) - start);
            window.start + rounding < window.end
        });
        for time in self.planted.iter_mut().flat_map(|foot| &mut foot.times) {
            *time = (time.0 - start, time.1 - start);
        }
        self.distance =
            self.distance.map(|whole| whole * (end - start) / self.duration.max(f32::MIN_POSITIVE));
        let [from, to] = [start, end].map(|time| self.take_time(time));
        self.cut = Some((from.min(to), from.max(to)));
        self.duration = end - start;
        self.curves.iter_mut().flat_map(|curve| &mut curve.1).for_each(|key| key.0 -= start);
    }

    /// Those of its events, and of its windows.
    pub fn payloads(&self) -> impl Iterator<Item = (FunctionId, bool)> {
        self.events.iter().map(|it| it.payload).chain(self.windows.iter().map(|it| it.payload))
    }

    /// Where one of its own times lies in its take.
    pub fn take_time(&self, time: f32) -> f32 {
        let (start, end) = self.cut.unwrap_or((0.0, self.duration * self.pace.abs()));
        if self.pace > 0.0 { start + time * self.pace } else { (end + time * self.pace).max(start) }
    }

    /// Makes it play so many times as fast, with all that is noted on it. At a negative rate it plays backwards.
    pub(crate) fn retime(&mut self, rate: f32) {
        let whole = self.duration;
        self.cut.get_or_insert((0.0, whole));
        (self.pace, self.duration) = (self.pace * rate, whole / rate.abs());
        let moved = |time: f32| if rate < 0.0 { (time - whole) / rate + 0.0 } else { time / rate };
        let range = |a: f32, b: f32| (moved(a).min(moved(b)), moved(a).max(moved(b)));
        self.events.iter_mut().for_each(|event| event.time = moved(event.time));
        self.markers.iter_mut().for_each(|marker| marker.0 = moved(marker.0));
        self.windows.iter_mut().for_each(|it| (it.start, it.end) = range(it.start, it.end));
        for time in self.planted.iter_mut().flat_map(|foot| &mut foot.times) {
            *time = range(time.0, time.1);
        }
        self.curves.iter_mut().flat_map(|curve| &mut curve.1).for_each(|key| key.0 = moved(key.0));
        if rate < 0.0 {
            self.events.reverse();
            self.planted.iter_mut().for_each(|foot| foot.times.reverse());
            self.curves.iter_mut().for_each(|curve| curve.1.reverse());
        }
    }

    /// Cuts from an uncut loop the time before its first key, in which it would stall on every lap.
    pub(crate) fn start_at_first_key(&mut self, catalog: &Catalog) {
        let start = catalog.asset(self.asset).clips[self.take as usize].first_key;
        if start > 0.0 && self.loops && self.cut.is_none() {
            self.events.iter_mut().for_each(|event| event.time = event.time.max(start));
            self.markers.iter_mut().for_each(|marker| marker.0 = marker.0.max(start));
            let distance = self.distance;
            self.narrow(start, self.duration);
            self.distance = distance;
        }
    }

    /// Undoes [`start_at_first_key`](Self::start_at_first_key) on an asset's own clip, so that a script's times are the file's.
    pub(crate) fn whole(self, catalog: &Catalog) -> Self {
        let is_declared = self.span != catalog.asset(self.asset).span;
        if is_declared { self } else { Self::plain(catalog, self.asset, self.take) }
    }

    /// 0 for a full pose, 1 for an additive one, and 2 for one that is additive in model space.
    pub fn kind(&self) -> u32 {
        self.additive.map_or(0, |from| 1 + u32::from(from.in_model))
    }
}

/// The pose that an additive clip is measured from: a moment of a take of the same asset.
#[derive(Clone, Copy, Debug)]
pub struct Reference {
    pub take: u32,
    pub time: f32,
    pub mirrored: bool,
    /// Whether it is a moment of the clip itself.
    pub own: bool,
    pub in_model: bool,
}

#[derive(Clone, Debug)]
pub struct Curve {
    pub name: String,
    /// Its value in clips that lack it, if the script gives one.
    pub default: Option<f32>,
    /// Whether it takes the heaviest pose's value, and never blends.
    pub stepped: bool,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct EventId(pub u32);

#[derive(Clone, Debug)]
pub struct Event {
    pub name: String,
    pub span: Span,
    pub payload: StructId,
    /// A clip lighter than this does not send it.
    pub min_weight: f32,
}

#[derive(Clone, Debug)]
pub struct Window {
    pub name: String,
    pub payload: StructId,
}

#[derive(Clone, Debug)]
pub struct Slot {
    pub name: String,
    /// One montage at a time plays among the slots that share this number.
    pub group: u32,
}

#[derive(Clone, Debug)]
pub struct Montage {
    pub name: String,
    pub role: Role,
    pub slot: u32,
    /// In and out.
    pub fades: [MontageFade; 2],
    /// For each fade, the constant that gives the mask of the joints that go faster, and how many times as fast.
    pub profiles: [Option<(FunctionId, f32)>; 2],
    pub rate: Amount,
    /// At least one, unless it is a slot's player. Their clips are of one kind.
    pub sections: Vec<Section>,
    /// The handles of its tracks in other slots.
    pub tracks: Vec<u32>,
    /// Each asset whose joints some section moves, and where the first such section names its clip.
    pub sources: Vec<(AssetId, Span)>,
    /// Its roles, if it is an interaction.
    pub cast: Option<posec_package::tables::Cast>,
}

#[derive(Clone, Debug)]
pub struct Section {
    /// Its handle: one more than an index into the program's names of sections.
    pub name: u32,
    pub clip: ClipId,
    /// The index of the section that follows.
    pub next: Option<u32>,
}
