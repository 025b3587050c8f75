//! A character in the studio, and its recent past, from any moment of which it can go on.

use std::collections::VecDeque;
use std::path::Path;
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};

use clap::ValueEnum;
use posec::{Assembly, Engine, Graph, Instance, Piece, Program, internal};
use posec_assets::Terrain;
use posec_lang::hir::ClipId;
use serde::{Deserialize, Serialize};
use serde_json::{Value, json};

use super::project::Project;
use super::steering::Steering;
use super::{model, outline};
use crate::driver::Driver;
use crate::error::Error;
use crate::ground::Ground;
use crate::pieces;
use crate::render_model::{ModelFrame, RenderModel};
use crate::script::Play;

pub const STEP: f32 = 1.0 / 60.0;
const MOST_LINES: usize = 4096;
const MOST_LOGGED: usize = 200;

#[derive(Clone, Deserialize, Serialize)]
#[serde(rename_all = "camelCase")]
pub struct Options {
    pub graph: Option<String>,
    pub ground: String,
    lod: u8,
    weights: Option<String>,
    copy_only: bool,
    /// The piece that the controls and the panels are about, unless that is the base.
    pub piece: Option<String>,
}

impl Options {
    pub fn of(play: &Play) -> Self {
        let ground = play
            .likely_ground()
            .and_then(|ground| ground.to_possible_value())
            .map_or("flat".into(), |it| it.get_name().into());
        Self {
            graph: play.graph.clone(),
            ground,
            lod: play.lod.unwrap_or(0),
            weights: None,
            copy_only: false,
            piece: None,
        }
    }

    fn ground(&self) -> Ground {
        Ground::from_str(&self.ground, true).unwrap_or(Ground::Flat)
    }

    pub fn terrain(&self) -> Terrain {
        self.ground().into()
    }
}

/// What a script's externs reach: the lines that it draws.
#[derive(Clone, Default)]
pub struct World(Arc<Mutex<Vec<Line>>>);

/// Two ends and a colour.
type Line = [[f32; 3]; 3];

impl World {
    fn open(&self) -> MutexGuard<'_, Vec<Line>> {
        self.0.lock().unwrap_or_else(PoisonError::into_inner)
    }

    pub fn engine(&self, play: &Play) -> Engine {
        let (canvas, mut play) = (self.clone(), play.clone());
        // The page can choose a ground at any time, so traces are always answered.
        play.ground.get_or_insert(Ground::Flat);
        internal::previewing(internal::observed(play.engine())).define(
            "debug_line",
            move |(from, to, color): ([f32; 3], [f32; 3], [f32; 3])| {
                let lines = &mut *canvas.open();
                lines.extend((lines.len() < MOST_LINES).then_some([from, to, color]));
            },
        )
    }
}

/// What the history keeps of one update, beside the character.
pub struct Note {
    steering: Steering,
    picture: Picture,
    /// The piece that was selected, and the transitions that it tried.
    tried: (Option<String>, Value),
}

struct Picture {
    pieces: ModelFrame,
    lines: Vec<Line>,
}

pub struct Run {
    /// The base's.
    pub graph: Graph,
    pub driver: Driver<Note>,
    pub model: RenderModel,
    pub steering: Steering,
    options: Options,
    world: World,
    /// The one that the driver is at. Those after it are dropped by the next step.
    frame: u64,
    /// Events and changes of state, each with its frame.
    log: VecDeque<(u64, Value)>,
}

impl Run {
    pub fn new(
        play: &Play,
        program: &Program,
        path: &Path,
        options: &Options,
        world: &World,
    ) -> Result<Self, Error> {
        let mut play = play.clone();
        (play.graph, play.lod) = (options.graph.clone(), Some(options.lod));
        play.ground = Some(options.ground());
        let mut driver = play.start(program, path)?;
        driver.character.copy_only(Piece::BASE, options.copy_only);
        let model = RenderModel::with_crowd(&mut driver, options.weights.as_deref())?;
        let (graph, options, world) = (driver.character.graph(), options.clone(), world.clone());
        let (steering, log) = (Steering::new(&graph), VecDeque::new());
        Ok(Self { graph, driver, model, steering, options, world, frame: 0, log })
    }

    /// Takes over from a run of an earlier load, or with other meshes, if that was of a graph of the same name.
    pub fn carry_on(&mut self, mut last: Self) {
        if last.graph.name() != self.graph.name() {
            return;
        }
        // A scenario holds the character itself, so it is that one which goes on, if it can follow the edit.
        let Driver { program, character, .. } = &self.driver;
        let is_same = last.driver.character.name() == character.name();
        if !is_same || last.graph != self.graph && last.driver.reload(program).is_err() {
            last.driver.replace(program, character.clone());
        }
        (self.driver, self.frame, self.log) = (last.driver, last.frame, last.log);
        self.driver.show_ground();
        self.steering.resume(&last.steering);
        self.apply_options();
        // A piece that cannot be drawn fails again in the next frame, which reports it.
        _ = self.model.include(&mut self.driver);
    }

    fn apply_options(&mut self) {
        self.driver.character.set_lod(self.options.lod);
        self.driver.character.copy_only(Piece::BASE, self.options.copy_only);
    }

    /// The piece that the controls and the panels are about.
    pub fn selected<'a>(&self, character: &'a Instance) -> &'a Instance {
        let piece = pieces::or_base(character, self.options.piece.as_deref());
        character.piece(piece).unwrap_or(character)
    }

    /// Changes the selected piece. An `input` that it takes from the base is refused.
    pub fn control(
        &mut self,
        input: Option<&str>,
        act: impl FnOnce(&mut Instance) -> Result<(), posec::Error>,
    ) -> Result<(), Error> {
        let character = &mut self.driver.character;
        let piece = pieces::or_base(character, self.options.piece.as_deref());
        let own = input.map_or(Ok(()), |path| pieces::expect_own_input(character, piece, path));
        own.map_err(Error::Usage)?;
        Ok(character.piece_mut(piece).map_or(Ok(()), act)?)
    }

    pub fn attach(&mut self, text: &str) -> Result<(), Error> {
        let Driver { program, character, .. } = &mut self.driver;
        let piece = pieces::attach(program, character, text).map_err(Error::Usage)?;
        self.apply_options();
        self.model.include(&mut self.driver).inspect_err(|_| self.driver.character.remove(piece))
    }

    fn note(&self) -> Option<(&Instance, &Note)> {
        self.driver.history.get(self.frame).map(|moment| (&moment.character, &moment.note.tool))
    }

    pub fn seek(&mut self, frame: u64) -> Result<(), Error> {
        let Some(span) = self.driver.history.span() else { return Ok(()) };
        let frame = frame.clamp(*span.start(), *span.end());
        self.driver.seek(frame)?;
        self.frame = frame;
        if let Some(moment) = self.driver.history.get(frame) {
            self.steering.resume(&moment.note.tool.steering);
        }
        self.apply_options();
        self.model.include(&mut self.driver)
    }

    pub fn step(&mut self, project: &Project, stick: [f32; 2], jump: bool) -> Result<(), Error> {
        let is_rewound = !self.driver.history.forget_from(self.frame + 1).is_empty();
        // A scenario cannot go back, nor share the controls.
        if is_rewound || stick != [0.0; 2] || jump {
            self.driver.release();
        }
        while self.log.pop_back_if(|later| later.0 > self.frame).is_some() {}

        let scenery = self.driver.scenery();
        self.steering.steer(&mut self.driver.character, stick, jump, &scenery);
        self.driver.character.clear_faults();
        // Not the driver's, which lists none between a reload and its next update.
        let before = self.states();
        let mut tried = (self.options.piece.clone(), Value::Null);
        let hero = self.driver.hero.clone();
        self.driver.update_by(STEP, |_, step| {
            tried.1 = hero.with(|it| outline::tried(it, pieces::or_base(it, tried.0.as_deref())));
            self.world.open().clear();
            step();
        })?;
        let pieces = self.model.evaluate(&mut self.driver)?;
        let picture = Picture { pieces, lines: std::mem::take(&mut *self.world.open()) };

        self.frame += 1;
        let mut all = outline::news(project, &self.driver.character, "", &before);
        for (name, other) in self.driver.others() {
            all.extend(other.with(|it| outline::news(project, it, &format!("{name}: "), &before)));
        }
        for news in all {
            // A fault that goes on is logged once.
            if news["kind"] != "fault"
                || self.log.iter().rev().take(MOST_LOGGED / 10).all(|known| known.1 != news)
            {
                self.log.push_back((self.frame, news));
            }
        }
        let bytes = picture.pieces.memory_bytes() + size_of_val(&*picture.lines);
        let note = Note { steering: self.steering.clone(), picture, tried };
        self.driver.remember(self.frame, note, bytes);
        let first = self.span()[0];
        while self.log.pop_front_if(|old| old.0 < first).is_some() {}
        Ok(())
    }

    /// The state of each machine of each character, at the frame that it is at.
    fn states(&self) -> Vec<(String, String)> {
        let Some(moment) = self.driver.history.get(self.frame) else { return Vec::new() };
        let others = moment.note.scene.others.iter().map(|it| (format!("{}: ", it.0), &it.2));
        let mut all = Vec::new();
        for (whose, character) in [(String::new(), &moment.character)].into_iter().chain(others) {
            let states = pieces::states(character);
            all.extend(states.map(|(machine, state)| (format!("{whose}{machine}"), state.into())));
        }
        all
    }

    /// The first and the last frame that it can go to.
    fn span(&self) -> [u64; 2] {
        self.driver.history.span().map_or([self.frame; 2], |span| [*span.start(), *span.end()])
    }

    fn describe(&self, project: &Project, character: &Instance, picture: &Picture) -> Value {
        let mut frame = self.pose(picture, character.root().position, character.time());
        let told = self.log.partition_point(|entry| entry.0 <= self.frame);
        let log = self
            .log
            .range(told.saturating_sub(MOST_LOGGED)..self.log.len().min(told + MOST_LOGGED));
        let tried = self.note().map(|it| &it.1.tried).filter(|it| it.0 == self.options.piece);
        frame["boxes"] = model::boxes(&self.driver.scenery()).into();
        frame["state"] = outline::state(project, self.selected(character));
        frame["run"] = json!({
            "frame": self.frame, "span": self.span(), "tried": tried.map(|it| &it.1), "log": log.collect::<Vec<_>>(),
            "driven": self.driver.is_driven(),
        });
        frame
    }

    fn pose(&self, Picture { pieces, lines }: &Picture, root: [f32; 3], time: f64) -> Value {
        let surface = self.options.terrain().at(time);
        let (joints, look) = self.model.joints(pieces);
        json!({
            "kind": "frame", "joints": model::rows(&joints), "morphs": look.morphs, "cell": look.cell,
            "lines": model::packed(lines), "boxes": "", "root": root, "floor": surface.height(root),
            "ground": surface.origin.extend(surface.yaw).to_array(),
        })
    }

    /// The moment that it is at, as it was; or if that cannot be drawn on the present skeleton, as it would be now.
    pub fn frame(&mut self, project: &Project) -> Result<Value, Error> {
        let joints = |character: &Instance| character.graph().joints().len();
        match self.note().filter(|it| joints(it.0) == joints(&self.driver.character)) {
            Some((character, note)) => Ok(self.describe(project, character, &note.picture)),
            None => self.trial(project),
        }
    }

    /// That moment as it would be with the script and the inputs as they are now. It changes nothing.
    pub fn trial(&mut self, project: &Project) -> Result<Value, Error> {
        self.world.open().clear();
        let mut trial = self.driver.trial()?;
        let pieces = self.model.evaluate(&mut trial)?;
        let lines = std::mem::take(&mut *self.world.open());
        Ok(self.describe(project, &trial.character, &Picture { pieces, lines }))
    }

    pub fn preview(&mut self, clip: ClipId, time: f32) -> Result<Option<Value>, Error> {
        if !(internal::previewable(&self.graph, clip.0) && time.is_finite()) {
            return Ok(None);
        }
        let mut dressed = Assembly::new(self.driver.character.clone());
        *dressed.base() = internal::preview(&self.graph, clip.0, time);
        let mut character = Instance::from(dressed);
        character.copy_only(Piece::BASE, true);
        let pieces = self.model.evaluate_alone(&mut character)?;
        Ok(Some(self.pose(&Picture { pieces, lines: Vec::new() }, [0.0; 3], 0.0)))
    }
}
