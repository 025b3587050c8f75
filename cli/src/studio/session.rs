//! One tab's conversation: what the page asks, and reloading when a file is saved. `page/types.d.ts` has both sides' messages.

use std::io::{self, ErrorKind};
use std::net::TcpStream;
use std::time::{Duration, Instant};

use posec::{Diagnostic, Program, Reloader, internal};
use posec_lang::hir::ClipId;
use serde::Deserialize;
use serde_json::{Value, json};
use tungstenite::{Message, WebSocket};

use super::crowd::CrowdPreview;
use super::edits::{Change, Edits};
use super::project::Project;
use super::run::{Options, Run, World};
use super::{inputs, model, outline, timeline};
use crate::error::Error;
use crate::pieces;
use crate::script::{Play, diagnostics};

/// How often files are looked at.
const POLL: Duration = Duration::from_millis(15);

#[derive(Deserialize)]
#[serde(tag = "op", rename_all = "snake_case")]
enum Request {
    /// So many steps, with the stick as X and Z.
    Step {
        count: u8,
        stick: [f32; 2],
        jump: bool,
    },
    Seek {
        frame: u64,
    },
    Set {
        path: String,
        value: Value,
    },
    Fire {
        path: String,
        payload: String,
    },
    Montage {
        name: String,
        start: bool,
    },
    /// As `--attach` has it.
    Attach {
        text: String,
    },
    Detach {
        name: String,
    },
    Options(Options),
    Restart,
    /// With a count of zero, it goes back to one character.
    Crowd {
        count: usize,
        budget: f32,
    },
    Timeline {
        name: String,
    },
    Preview {
        clip: u32,
        time: f32,
    },
    Edit {
        version: u32,
        changes: Vec<Change>,
    },
    Undo {
        redo: bool,
    },
}

struct Session<'a> {
    project: &'a Project,
    play: &'a Play,
    world: World,
    reloader: Reloader,
    options: Options,
    /// The last that loaded, and what it is playing.
    program: Option<Program>,
    run: Option<Run>,
    crowd: Option<CrowdPreview>,
    /// The one that is open.
    timeline: Option<String>,
    edits: Edits,
    /// What the page is drawing.
    model: Value,
    /// The pieces that the page was last told of, and how many sections the model then had.
    pieces: (Value, usize),
    outbox: Vec<Value>,
}

pub fn serve(mut socket: WebSocket<TcpStream>, project: &Project, play: &Play) -> io::Result<()> {
    socket.get_ref().set_read_timeout(Some(POLL))?;
    let (options, world) = (Options::of(play), World::default());
    let reloader = world.engine(play).reloader(&project.script);
    let (program, run, crowd, timeline, edits, model, pieces, outbox) = Default::default();
    let mut session = Session {
        project,
        play,
        world,
        reloader,
        options,
        program,
        run,
        crowd,
        timeline,
        edits,
        model,
        pieces,
        outbox,
    };
    session.reload();
    let mut polled = Instant::now();
    loop {
        for message in session.outbox.drain(..) {
            socket.send(Message::text(message.to_string())).map_err(io::Error::other)?;
        }
        match socket.read() {
            Ok(Message::Text(text)) => {
                let request =
                    serde_json::from_str(&text).map_err(|cause| Error::Usage(cause.to_string()));
                if let Err(error) = request.and_then(|request| session.answer(request)) {
                    session.notify(&error);
                }
                session.outbox.push(json!({"kind": "done"}));
            }
            Ok(_) => {}
            Err(tungstenite::Error::Io(error))
                if matches!(error.kind(), ErrorKind::WouldBlock | ErrorKind::TimedOut) => {}
            Err(_) => return Ok(()),
        }
        if polled.elapsed() >= POLL {
            if session.reloader.changed() {
                session.reload();
            }
            polled = Instant::now();
        }
    }
}

impl Session<'_> {
    fn notify(&mut self, error: &Error) {
        let text = if matches!(error, Error::Reported) {
            "That failed; the terminal says why.".into()
        } else {
            error.to_string()
        };
        self.outbox.push(json!({"kind": "notice", "text": self.project.shorten(&text)}));
    }

    fn reload(&mut self) {
        let loaded = self.reloader.load();
        let problem = |found: &Diagnostic| {
            let place = self.project.line(found.file(), found.line());
            json!({"error": found.is_error(), "text": self.project.shorten(&found.to_string()), "place": place})
        };
        let mut problems: Vec<Value> = diagnostics(&loaded).iter().map(problem).collect();
        if let Ok(program) = loaded {
            // A graph that was picked in the page, and has since been renamed, gives way to the first.
            let is_there = |name: &String| {
                program.graph(name).is_ok() || program.assemblies().any(|it| it == name)
            };
            self.options.graph.take_if(|name| self.program.is_some() && !is_there(name));
            if let Err(error) = self.adopt(program, true) {
                problems.push(json!({"error": true, "text": error.to_string(), "place": null}));
            }
        }
        self.outbox.push(json!({"kind": "problems", "problems": problems}));
    }

    /// Plays a program with the options as they are. After an error, all is as it was.
    fn adopt(&mut self, program: Program, goes_on: bool) -> Result<(), Error> {
        let mut next =
            Run::new(self.play, &program, &self.project.script, &self.options, &self.world)?;
        if let Some(last) = self.run.take().filter(|_| goes_on) {
            next.carry_on(last);
        }
        self.crowd = self
            .crowd
            .take()
            .map(|crowd| CrowdPreview::new(&next, crowd.count, crowd.seconds))
            .transpose()?;
        (self.program, self.run) = (Some(program), Some(next));
        self.pieces = Default::default();
        self.show_pieces();
        self.show_timeline();
        self.show_trial()
    }

    /// Tells the page of the program and the model, if pieces have come or gone since it was last told.
    fn show_pieces(&mut self) {
        let Some(run) = &self.run else { return };
        let now = (outline::pieces(&run.driver.character), run.model.sections.len());
        if now != self.pieces {
            self.pieces = now;
            self.outbox.push(outline::program(self.project, run, &self.options));
            self.show_model();
        }
    }

    fn show_model(&mut self) {
        let Some(run) = &self.run else { return };
        let asset = self.crowd.as_ref().and_then(CrowdPreview::asset).unwrap_or(&run.model.asset);
        let mut model = model::model(asset, self.options.terrain());
        model["hasBare"] = (!run.model.bare().is_empty()).into();
        model["isScene"] = run.model.sections.iter().any(|it| it.character > 0).into();
        if model != self.model {
            self.outbox.push(model.clone());
            self.model = model;
        }
    }

    fn show_trial(&mut self) -> Result<(), Error> {
        let run = self.run.as_mut().filter(|_| self.crowd.is_none());
        let frame = run.map(|run| run.trial(self.project)).transpose()?;
        self.show_pieces();
        self.outbox.extend(frame);
        Ok(())
    }

    /// Gives the crowd view the character's pieces, and shows them.
    fn dress_crowd(&mut self) -> Result<(), Error> {
        if let Some((run, crowd)) = self.run.as_ref().zip(self.crowd.as_mut()) {
            *crowd = CrowdPreview::new(run, crowd.count, crowd.seconds)?;
        }
        self.show_trial()
    }

    fn show_timeline(&mut self) {
        let open = self.run.as_ref().zip(self.timeline.as_ref());
        self.outbox.extend(open.map(|(run, name)| {
            timeline::timeline(self.project, &run.graph, name, &mut self.edits)
        }));
    }

    fn answer(&mut self, request: Request) -> Result<(), Error> {
        let (Some(program), Some(run)) = (self.program.clone(), &mut self.run) else {
            return Ok(());
        };
        match request {
            Request::Step { count, stick, jump } => {
                let mut crowd = None;
                for step in 0..count.min(if self.crowd.is_some() { 1 } else { u8::MAX }) {
                    crowd = self.crowd.as_mut().map(|crowd| crowd.step(run)).transpose()?;
                    run.step(self.project, stick, jump && step == 0)?;
                }
                let frame = run.frame(self.project)?;
                self.show_pieces();
                self.outbox.extend([Some(frame), crowd].into_iter().flatten());
            }
            Request::Seek { frame } => {
                let frame = run.seek(frame).and_then(|()| run.frame(self.project))?;
                self.show_pieces();
                self.outbox.push(frame);
            }
            Request::Set { path, value } => {
                run.control(Some(&path), |it| it.set_value(&path, &inputs::from_json(&value)))?;
                self.show_trial()?;
            }
            Request::Fire { path, payload } => {
                let payload = if payload.is_empty() {
                    posec::Value::Bool(true)
                } else {
                    internal::parse_value(&payload)?
                };
                run.control(Some(&path), |it| it.set_value(&path, &payload))?;
            }
            Request::Montage { name, start } => run.control(None, |it| {
                let montage = it.graph().montage(&name);
                montage.map(|montage| if start { it.start(montage) } else { it.stop(montage) })
            })?,
            Request::Attach { text } => {
                run.attach(&text)?;
                self.dress_crowd()?;
            }
            Request::Detach { name } => {
                pieces::detach(&mut run.driver.character, &name).map_err(Error::Usage)?;
                self.dress_crowd()?;
            }
            Request::Options(options) => {
                let goes_on = (&options.graph, &options.ground)
                    == (&self.options.graph, &self.options.ground);
                let before = std::mem::replace(&mut self.options, options);
                self.adopt(program, goes_on).inspect_err(|_| self.options = before)?;
            }
            Request::Restart => self.adopt(program, false)?,
            Request::Crowd { count, budget } => {
                self.crowd =
                    (count > 0).then(|| CrowdPreview::new(run, count, budget)).transpose()?;
                self.show_model();
                self.show_trial()?;
            }
            Request::Timeline { name } => {
                self.timeline = Some(name);
                self.show_timeline();
            }
            Request::Preview { clip, time } => self.outbox.extend(run.preview(ClipId(clip), time)?),
            Request::Edit { version, changes } => {
                let applied = self.edits.apply(self.project, version, &changes);
                applied.inspect_err(|_| self.show_timeline())?;
            }
            Request::Undo { redo } => self.edits.undo(self.project, redo)?,
        }
        Ok(())
    }
}
