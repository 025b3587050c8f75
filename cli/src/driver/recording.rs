//! A recording of a whole scene: one of each character, when each character and each box came, and its interactions.

use clap::ValueEnum;
use posec::Recording;
use posec::internal::{MOST_BOXES, MOST_CHARACTERS, Running, Scene};
use posec_assets::{Block, Terrain};
use posec_package::envelope::{Envelope, EnvelopeError, encode};
use serde::{Deserialize, Serialize};

use crate::ground::Ground;

#[derive(Default)]
pub struct SceneRecording {
    pub ground: Option<Ground>,
    /// The hero's comes first.
    pub(super) tracks: Vec<Track<Recording>>,
    /// Each with the first frame that has it.
    pub(super) blocks: Vec<(usize, Block)>,
    /// The interactions that are running, from each frame at which those change.
    pub(super) interactions: Vec<(usize, Vec<Running>)>,
}

/// One character's share.
#[derive(Serialize, Deserialize)]
pub(super) struct Track<T> {
    pub name: String,
    /// The graph or the assembly that it is.
    pub graph: String,
    /// The frame of its first update.
    pub first: usize,
    pub recording: T,
}

#[derive(Serialize, Deserialize)]
struct Stored {
    ground: Option<Ground>,
    tracks: Vec<Track<Vec<u8>>>,
    /// Each one's frame, centre, size and yaw.
    blocks: Vec<(usize, [f32; 3], [f32; 3], f32)>,
    interactions: Vec<(usize, Vec<Running>)>,
}

impl<T> Track<T> {
    fn with<U>(&self, recording: U) -> Track<U> {
        Track { name: self.name.clone(), graph: self.graph.clone(), first: self.first, recording }
    }
}

impl SceneRecording {
    /// How many updates it has.
    pub fn len(&self) -> usize {
        self.tracks.first().map_or(0, |hero| hero.recording.len())
    }

    pub fn into_hero(self) -> Recording {
        self.tracks.into_iter().next().map(|hero| hero.recording).unwrap_or_default()
    }

    /// Before the characters' updates, notes what the scene has gained.
    pub(super) fn note_scene(&mut self, scene: &Scene) {
        let (first, scenery) = (self.len(), scene.scenery.open().clone());
        for (name, character) in scene.cast().into_iter().skip(self.tracks.len()) {
            let graph = character.with(|it| it.name().into());
            self.tracks.push(Track { name, graph, first, recording: Recording::new() });
        }
        let known = self.blocks.len();
        self.blocks.extend(scenery.blocks.iter().skip(known).map(|&block| (first, block)));
        let interactions = scene.interactions();
        if self.interactions.last().map_or(&[][..], |last| &last.1) != interactions {
            self.interactions.push((first, interactions));
        }
        // Any ground but the level floor that a box brings with it was there from the start.
        if let Some(ground) = scenery.ground.filter(|_| first == 0) {
            let mut all = Ground::value_variants().iter().copied();
            self.ground = all.find(|&it| Terrain::from(it) == ground.terrain);
        }
    }

    pub(super) fn track(&mut self, index: usize) -> &mut Recording {
        &mut self.tracks[index].recording
    }

    /// Notes what has been done to the characters since their updates.
    pub(super) fn note_late(&mut self, scene: &Scene) {
        for (track, character) in self.tracks.iter_mut().zip(scene.characters()) {
            character.with(|it| track.recording.note_late(it));
        }
    }

    /// A lone character's are those of its own [`Recording`], which a game can read.
    pub fn to_bytes(&self) -> Vec<u8> {
        match (&self.tracks[..], &self.blocks[..]) {
            ([], _) => return Recording::new().to_bytes(),
            ([hero], []) if self.interactions.is_empty() => return hero.recording.to_bytes(),
            _ => {}
        }
        let block =
            |&(frame, it): &(usize, Block)| (frame, it.centre.into(), it.size.into(), it.yaw);
        let stored = Stored {
            ground: self.ground,
            tracks: self.tracks.iter().map(|it| it.with(it.recording.to_bytes())).collect(),
            blocks: self.blocks.iter().map(block).collect(),
            interactions: self.interactions.clone(),
        };
        Envelope::SCENE.seal(|head| encode(&stored, head))
    }

    pub fn from_bytes(bytes: &[u8]) -> Result<Self, String> {
        if Envelope::SCENE.marks(bytes) {
            return Self::open(bytes).map_err(|error| error.to_string());
        }
        let recording = Recording::from_bytes(bytes).map_err(|error| error.to_string())?;
        let hero = Track { name: String::new(), graph: String::new(), first: 0, recording };
        Ok(Self { tracks: vec![hero], ..Self::default() })
    }

    fn open(bytes: &[u8]) -> Result<Self, EnvelopeError> {
        let envelope = Envelope::SCENE;
        let Stored { ground, tracks, blocks, interactions } =
            envelope.decode(envelope.open(bytes)?.1)?;
        let track = |it: &Track<Vec<u8>>| Some(it.with(Recording::from_bytes(&it.recording).ok()?));
        let block = |(frame, centre, size, yaw): (usize, [f32; 3], [f32; 3], f32)| {
            Some((frame, Block::new(centre.into(), size.into(), yaw).ok()?))
        };
        let whole = || {
            let tracks = tracks.iter().map(track).collect::<Option<_>>()?;
            Some(Self {
                ground,
                tracks,
                interactions,
                blocks: blocks.into_iter().map(block).collect::<Option<_>>()?,
            })
        };
        whole().filter(Self::is_sound).ok_or(envelope.damaged())
    }

    /// Whether characters come in order and stay to the end, and a scene can hold it all.
    fn is_sound(&self) -> bool {
        let stays =
            |it: &Track<Recording>| self.len().checked_sub(it.first) == Some(it.recording.len());
        (1..=MOST_CHARACTERS).contains(&self.tracks.len())
            && self.blocks.len() <= MOST_BOXES
            && self.tracks.is_sorted_by_key(|it| it.first)
            && self.interactions.is_sorted_by_key(|it| it.0)
            && self.tracks.iter().all(stays)
    }
}
