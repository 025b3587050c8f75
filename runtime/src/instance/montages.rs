//! What a host tells an instance's montages and slots, and asks of them. A command takes effect at the start of the next update.

use posec_kernels::with_standard_floats;

use crate::def::keys::Key;
use crate::fault::Misuse;
use crate::logic::montage::{self, Command, Play, Track, tracks};
use crate::{Clip, Error, Instance, Montage, Section, Slot};

/// How [`Instance::play_with`] plays a clip.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Playback {
    /// 1 by default.
    pub rate: f32,
    /// In seconds: 0.2 by default.
    pub fade_in: f32,
    /// Likewise.
    pub fade_out: f32,
}

impl Default for Playback {
    fn default() -> Self {
        Self { rate: 1.0, fade_in: 0.2, fade_out: 0.2 }
    }
}

fn is_amount(amount: f32) -> bool {
    with_standard_floats(|| montage::is_amount(amount))
}

impl Instance {
    /// Starts a montage from its first section, and interrupts any other in its group. The next
    /// update plays its first step.
    pub fn start(&mut self, montage: Montage) {
        self.start_at_rate(montage, 1.0);
    }

    /// As [`start`](Self::start), at a multiple of its own rate. Here and below, a rate or a time that is negative or not
    /// finite does nothing, and is a fault.
    pub fn start_at_rate(&mut self, montage: Montage, rate: f32) {
        self.command_by(montage, (rate, Misuse::Rate), Command::Start);
    }

    /// As [`start`](Self::start), from some [time](Self::montage_time). It sends none of the events before that.
    pub fn start_at_time(&mut self, montage: Montage, time: f32) {
        if is_amount(time) {
            self.start(montage);
        }
        self.set_montage_time(montage, time);
    }

    /// Fades a montage out, if it is playing.
    pub fn stop(&mut self, montage: Montage) {
        self.command(montage, None, |_| Command::Stop(None));
    }

    /// As [`stop`](Self::stop), over some seconds in place of its own fade out's.
    pub fn stop_over(&mut self, montage: Montage, seconds: f32) {
        self.command_by(montage, (seconds, Misuse::Time), |it| Command::Stop(Some(it)));
    }

    /// Has a playing montage go on at a multiple of its own rate. Its fades slow down with it.
    pub fn set_rate(&mut self, montage: Montage, rate: f32) {
        self.command_by(montage, (rate, Misuse::Rate), Command::SetRate);
    }

    /// Holds a playing montage where it is, with its weight and its windows.
    pub fn pause(&mut self, montage: Montage) {
        self.command(montage, None, |_| Command::Pause(true));
    }

    /// Lets a paused montage go on, at its rate.
    pub fn resume(&mut self, montage: Montage) {
        self.command(montage, None, |_| Command::Pause(false));
    }

    /// How far a playing montage has got, in its own seconds, with its sections laid end to end as they are written.
    pub fn montage_time(&self, montage: Montage) -> Option<f32> {
        with_standard_floats(|| self.track(montage.0)?.time(&self.words))
    }

    /// Sends a playing montage to some [time](Self::montage_time), past any events on the way.
    pub fn set_montage_time(&mut self, montage: Montage, time: f32) {
        self.command_by(montage, (time, Misuse::Time), Command::SetTime);
    }

    /// Sends a playing montage to the start of one of its sections.
    pub fn jump(&mut self, montage: Montage, section: Section) {
        self.command(montage, Some(section), Command::Jump);
    }

    /// Says which section is to follow the one that is playing, this once.
    pub fn next(&mut self, montage: Montage, section: Section) {
        self.command(montage, Some(section), Command::Next);
    }

    /// Plays a clip once in a slot, as a montage of one section would. Gives that montage, which serves until it has ended.
    ///
    /// # Errors
    /// If either is of another program, or if the graph lacks the clip. It has those that it names, and those that its scripts declare.
    pub fn play(&mut self, slot: Slot, clip: Clip) -> Result<Montage, Error> {
        self.play_with(slot, clip, Playback::default())
    }

    /// As [`play`](Self::play), at some rate and with some fades.
    ///
    /// # Errors
    /// The same; or if one of those is negative or not finite.
    pub fn play_with(
        &mut self,
        slot: Slot,
        clip: Clip,
        playback: Playback,
    ) -> Result<Montage, Error> {
        let (graph, Playback { rate, fade_in, fade_out }) = (&*self.graph, playback);
        let player =
            self.track(slot.0).and_then(|it| Track::free_in(graph, &self.words, it.slot()));
        let Some((player, clip)) = player.zip(graph.program.word(&graph.program.clip_keys, clip.0))
        else {
            return Err(Error::lookup(format!(
                "this slot or this clip is not of the program of `{}`",
                graph.name
            )));
        };
        if !graph.logic.clips.contains(&clip) {
            let name =
                graph.program.clips.get((clip as usize).wrapping_sub(1)).map_or("", |it| &it.name);
            return Err(Error::lookup(format!(
                "`{}` was built without \"{name}\"; to play that in a slot, declare it in the script with `clip` or `clips`",
                graph.name
            )));
        }
        if ![rate, fade_in, fade_out].into_iter().all(is_amount) {
            return Err(Error::lookup(
                "a clip's rate and fades cannot be negative, NaN or infinite".into(),
            ));
        }
        let montage = self.handle_of(player);
        self.command(montage, None, |_| {
            Command::Play(Play { clip, rate, fades: [fade_in, fade_out] })
        });
        Ok(montage)
    }

    /// Whether a montage has been started, and has neither ended nor been interrupted.
    pub fn playing(&self, montage: Montage) -> bool {
        self.track(montage.0).is_some_and(|track| track.is_playing(&self.words))
    }

    /// The montage that is playing in a slot.
    pub fn playing_in(&self, slot: Slot) -> Option<Montage> {
        Track::in_slot(&self.graph, &self.words, self.track(slot.0)?.slot())
            .map(|it| self.handle_of(it))
    }

    /// The section that a montage is playing.
    pub fn section(&self, montage: Montage) -> Option<Section> {
        let (program, section) = (&self.graph.program, self.track(montage.0)?.section(&self.words));
        (section != 0).then(|| Section(program.key(&program.section_keys, section)))
    }

    /// Each montage that is playing, with its section, by name. A clip that is played in the slot `Body` is the
    /// section of `Body.clip` or of `Body.clip2`.
    pub fn montages(&self) -> impl Iterator<Item = (&str, &str)> {
        let playing = tracks(&self.graph).filter(|track| track.is_playing(&self.words));
        playing.filter_map(|track| Some((track.name(), track.part_name(&self.words)?)))
    }

    pub(crate) fn track(&self, key: Key) -> Option<Track<'_>> {
        let program = &self.graph.program;
        Track::new(&self.graph, program.word(&program.montage_keys, key)?)
    }

    fn handle_of(&self, track: Track) -> Montage {
        Montage(self.graph.program.key(&self.graph.program.montage_keys, track.handle))
    }

    /// For a command that takes a rate or a time, with the fault if that is out of range.
    fn command_by(
        &mut self,
        montage: Montage,
        (amount, misuse): (f32, Misuse),
        command: impl FnOnce(f32) -> Command,
    ) {
        match is_amount(amount) {
            true => self.command(montage, None, |_| command(amount)),
            false => self.misuse(misuse, 0),
        }
    }

    /// `command` is given the section's handle.
    pub(crate) fn command(
        &mut self,
        montage: Montage,
        section: Option<Section>,
        command: impl FnOnce(u32) -> Command,
    ) {
        // A montage's rate and fades may be tunes, which must be those of the update that the command belongs to.
        if !self.keeps_tunes {
            self.take_tunes();
        }
        let program = &self.graph.program;
        let is_own = section.is_none_or(|section| section.0.lineage == program.lineage);
        let handle = program.word(&program.montage_keys, montage.0).filter(|_| is_own);
        let section = section.and_then(|section| program.word(&program.section_keys, section.0));
        let track = handle.and_then(|handle| Track::new(&self.graph, handle));
        let command = command(section.unwrap_or(0));
        let obey = |track: Track| (track.handle, track.command(&mut self.words, command, None));
        match with_standard_floats(|| track.map(obey)) {
            None if handle == Some(0) => {}
            None => self.misuse(Misuse::ForeignMontage, 0),
            Some((handle, false)) => self.misuse(Misuse::Section, handle),
            Some((_, true)) => {}
        }
    }
}
