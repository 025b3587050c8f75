//! What was done to the character around an update, kept by name to be done again after a rewind.

use posec::internal::{Changes, SceneMoment};
use posec::{Instance, Piece};

pub enum Cue {
    Changes(Changes),
    /// The command, and not what it changed, so that it follows an edit of the montage.
    Montage {
        piece: Option<String>,
        montage: String,
        control: Control,
    },
}

pub enum Control {
    /// At a rate.
    Start(f32),
    Stop,
    /// These two name a section.
    Jump(String),
    Next(String),
}

impl Control {
    /// To a piece, or without one, to the base. If it fails, nothing changes.
    pub fn apply(
        &self,
        piece: Option<&str>,
        montage: &str,
        character: &mut Instance,
    ) -> Result<(), String> {
        let piece = piece.map_or(Ok(Piece::BASE), |name| character.find_piece(name));
        let piece = piece.map_err(|error| error.to_string())?;
        let Some(instance) = character.piece_mut(piece) else { return Ok(()) };
        let (graph, mut tried) = (instance.graph(), instance.clone());
        let montage = graph.montage(montage).map_err(|error| error.to_string())?;
        let section = |name: &str| graph.section(name).map_err(|error| error.to_string());
        let act = |instance: &mut Instance| {
            match self {
                Self::Start(rate) => instance.start_at_rate(montage, *rate),
                Self::Stop => instance.stop(montage),
                Self::Jump(to) => instance.jump(montage, section(to)?),
                Self::Next(to) => instance.next(montage, section(to)?),
            }
            Ok(())
        };
        tried.clear_faults();
        act(&mut tried)?;
        let fault = tried.faults().next().map(|fault| fault.message().to_string());
        fault.map_or_else(|| act(instance), Err)
    }
}

impl Cue {
    pub fn between(before: &Instance, after: &Instance) -> Option<Self> {
        Changes::between(before, after).map(Self::Changes)
    }

    /// Does it again, and names what no longer fits the graph.
    pub fn give(&self, instance: &mut Instance) -> Vec<String> {
        match self {
            Self::Changes(changes) => changes.give(instance),
            Self::Montage { piece, montage, control } => {
                let refusal = control.apply(piece.as_deref(), montage, instance).err();
                Vec::from_iter(refusal.map(|_| montage.clone()))
            }
        }
    }
}

/// The cues of one update.
#[derive(Default)]
pub struct Cues {
    /// What Rhai's timers and `update` did.
    pub before: Option<Cue>,
    /// The rest of the scene as they left it, if there was any.
    pub scene: Option<SceneMoment>,
    /// What its `on_event` and waits did, and then the commands given until the next update.
    pub after: Vec<Cue>,
}

impl Cues {
    pub fn is_empty(&self) -> bool {
        self.before.is_none() && self.after.is_empty()
    }
}
