//! A character's montages and slots in Rhai.

use rhai::{Dynamic, Engine, Map};

use super::values::{amount, float};
use super::{Character, Outcome, refusal};
use crate::{Error, Instance, Montage, Playback, Section};

fn rate(value: &Dynamic) -> Outcome<f32> {
    Ok(amount(value).ok_or("a montage's rate is a number, zero or more")?)
}

fn seconds(value: &Dynamic) -> Outcome<f32> {
    Ok(amount(value).ok_or("a montage's time is a number of seconds, zero or more")?)
}

/// Some named amounts, in order, each with its default.
fn options<const N: usize>(call: &str, given: &Map, known: [(&str, f32); N]) -> Outcome<[f32; N]> {
    let mut values = known.map(|it| it.1);
    for (name, value) in given {
        let unknown = || refusal(Error::unknown(call, "option", name, known.iter().map(|it| it.0)));
        let index = known.iter().position(|it| it.0 == name.as_str()).ok_or_else(unknown)?;
        values[index] = if name == "rate" { rate(value)? } else { seconds(value)? };
    }
    Ok(values)
}

impl Character {
    /// Lends a montage. A slot's name stands for the one that is playing in it, and if none is, nothing is done.
    fn montage<T: Default>(
        self,
        name: &str,
        act: impl FnOnce(&mut Instance, Montage) -> T,
    ) -> Outcome<T> {
        self.open(|graph, instance| {
            let in_slot =
                |unknown| graph.slot(name).map(|it| instance.playing_in(it)).map_err(|_| unknown);
            let montage = graph.montage(name).map(Some).or_else(in_slot).map_err(refusal)?;
            Ok(montage.map(|montage| act(instance, montage)).unwrap_or_default())
        })
    }

    fn start(self, name: &str, [rate, time]: [f32; 2]) -> Outcome<()> {
        self.open(|graph, instance| {
            let montage = graph.montage(name).map_err(|unknown| match graph.slot(name) {
                Ok(_) => refusal(format!(
                    "`{name}` is a slot; start one of its montages, or `play` a clip in it"
                )),
                Err(_) => refusal(unknown),
            })?;
            instance.start_at_rate(montage, rate);
            if time > 0.0 {
                instance.set_montage_time(montage, time);
            }
            Ok(())
        })
    }

    fn steer(
        self,
        montage: &str,
        section: &str,
        act: fn(&mut Instance, Montage, Section),
    ) -> Outcome<()> {
        let section = self.open(|graph, _| graph.section(section).map_err(refusal))?;
        self.montage(montage, |instance, montage| act(instance, montage, section))
    }

    fn give(self, montage: &str, amount: f32, act: fn(&mut Instance, Montage, f32)) -> Outcome<()> {
        self.montage(montage, |instance, montage| act(instance, montage, amount))
    }

    fn section(self, montage: &str) -> Outcome<Dynamic> {
        self.montage(montage, |instance, montage| {
            let graph = instance.graph();
            let playing =
                instance.montages().find(|it| graph.montage(it.0).is_ok_and(|it| it == montage));
            playing.map_or(Dynamic::UNIT, |(_, section)| section.into())
        })
    }

    fn time(self, montage: &str) -> Outcome<Dynamic> {
        let time = self.montage(montage, |instance, montage| instance.montage_time(montage))?;
        Ok(float(time.unwrap_or(0.0)).into())
    }

    fn play(self, slot: &str, clip: &str, given: Map) -> Outcome<()> {
        let Playback { rate, fade_in, fade_out } = Playback::default();
        let known = [("rate", rate), ("fade_in", fade_in), ("fade_out", fade_out)];
        let [rate, fade_in, fade_out] = options("play", &given, known)?;
        self.open(|graph, instance| {
            let (slot, clip) =
                (graph.slot(slot).map_err(refusal)?, graph.clip(clip).map_err(refusal)?);
            instance
                .play_with(slot, clip, Playback { rate, fade_in, fade_out })
                .map(drop)
                .map_err(refusal)
        })
    }
}

pub fn register(engine: &mut Engine) {
    let start = |it: Character, name: &str, how: Dynamic| match how.as_map_ref() {
        Ok(given) => it.start(name, options("start", &given, [("rate", 1.0), ("time", 0.0)])?),
        Err(_) => it.start(name, [rate(&how)?, 0.0]),
    };
    engine
        .register_fn("start", |it: Character, name: &str| it.start(name, [1.0, 0.0]))
        .register_fn("start", start)
        .register_fn("stop", |it: Character, name: &str| it.montage(name, Instance::stop))
        .register_fn("stop", |it: Character, name: &str, fade: Dynamic| {
            it.give(name, seconds(&fade)?, Instance::stop_over)
        })
        .register_fn("pause", |it: Character, name: &str| it.montage(name, Instance::pause))
        .register_fn("resume", |it: Character, name: &str| it.montage(name, Instance::resume))
        .register_fn("set_rate", |it: Character, name: &str, to: Dynamic| {
            it.give(name, rate(&to)?, Instance::set_rate)
        })
        .register_fn("set_time", |it: Character, name: &str, to: Dynamic| {
            it.give(name, seconds(&to)?, Instance::set_montage_time)
        })
        .register_fn("time", Character::time)
        .register_fn("jump", |it: Character, of: &str, to: &str| it.steer(of, to, Instance::jump))
        .register_fn("next", |it: Character, of: &str, to: &str| it.steer(of, to, Instance::next))
        .register_fn("playing", |it: Character, name: &str| it.montage(name, |it, m| it.playing(m)))
        .register_fn("section", Character::section)
        .register_fn("play", |it: Character, slot: &str, clip: &str| {
            it.play(slot, clip, Map::new())
        })
        .register_fn("play", Character::play);
}
