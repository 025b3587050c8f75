//! Clips, what is written on them, and the montages made of them.

use super::{ClipId, CurveId, FunctionId};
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
    /// Each one's start, end and index.
    pub windows: Vec<(f32, f32, u32)>,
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
            bodiless,
            packing: catalog.asset(asset).packing,
        }
    }

    /// Cuts it, with all that is noted on it, to a span of its own time.
    pub(crate) fn narrow(&mut self, start: f32, end: f32) {
        // The notes of a clip that is itself a cut have been rounded.
        let rounding = 4.0 * f32::EPSILON * self.cut.map_or(0.0, |cut| cut.1);
        let keeps = |time: &mut f32| {
            let at_an_end = [start, end].into_iter().find(|edge| (*time - edge).abs() <= rounding);
            *time = at_an_end.unwrap_or(*time) - start;
            (0.0..=end - start).contains(time)
        };
        self.events.retain_mut(|event| keeps(&mut event.time));
        self.markers.retain_mut(|marker| keeps(&mut marker.0));
        self.windows.retain_mut(|window| {
            (window.0, window.1) = (window.0.max(start) - start, window.1.min(end) - start);
            window.0 + rounding < window.1
        });
        for time in self.planted.iter_mut().flat_map(|foot| &mut foot.times) {
            *time = (time.0 - start, time.1 - start);
        }
        self.distance =
            self.distance.map(|whole| whole * (end - start) / self.duration.max(f32::MIN_POSITIVE));
        let offset = self.cut.map_or(0.0, |cut| cut.0);
        self.cut = Some((offset + start, offset + end));
        self.duration = end - start;
        self.curves.iter_mut().flat_map(|curve| &mut curve.1).for_each(|key| key.0 -= start);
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
pub struct Slot {
    pub name: String,
    /// One montage at a time plays among the slots that share this number.
    pub group: u32,
}

#[derive(Clone, Debug)]
pub struct Montage {
    pub name: String,
    pub slot: u32,
    pub fade_in: f32,
    pub fade_out: f32,
    pub rate: f32,
    /// At least one. Their clips are of one kind.
    pub sections: Vec<Section>,
    /// Each asset whose joints some section moves, and where the first such section names its clip.
    pub sources: Vec<(AssetId, Span)>,
}

#[derive(Clone, Debug)]
pub struct Section {
    /// Its handle: one more than an index into the program's names of sections.
    pub name: u32,
    pub clip: ClipId,
    /// The index of the section that follows.
    pub next: Option<u32>,
}
