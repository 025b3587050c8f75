//! Seeded random scripts of machines, fades, blends and montages, over clips that speed up, slow down and turn.

use std::fmt::Write;

use fastrand::Rng;
use posec::Transform;
use posec_tests::gltf;

use crate::stick::{at, turned, yaw};

pub const FLAGS: usize = 3;
pub const TRIGGERS: usize = 4;
pub const MONTAGES: usize = 3;
const TAKES: [&str; 4] = ["Steady", "Surge", "Arc", "Weave"];
const TAKE_FRAMES: u32 = 60;

/// Each take lasts two seconds.
pub fn asset() -> String {
    let path = |speed: fn(f32) -> f32, heading: fn(f32) -> f32| {
        let mut place = glam::Vec3::ZERO;
        let key = |frame: u32| {
            let (time, from) = (frame as f32 / 30.0, place);
            place += yaw(heading(time + 1.0 / 60.0)) * glam::Vec3::Z * speed(time) / 30.0;
            (time, turned(at(from.x, 0.0, from.z), yaw(heading(time))))
        };
        (0..=TAKE_FRAMES).map(key).collect::<Vec<_>>()
    };
    let paths = [
        path(|_| 1.5, |_| 0.0),
        path(|time| 2.0 + 1.8 * (5.0 * time).sin(), |_| 0.0),
        path(|_| 1.0, |time| 60.0 * time),
        path(|time| 1.0 + time, |time| 25.0 * (4.0 * time).sin()),
    ];
    let tracks = paths.each_ref().map(|keys| [(0, &keys[..])]);
    let clips: Vec<_> =
        TAKES.iter().zip(&tracks).map(|(&name, tracks)| (name, &tracks[..])).collect();
    let joints = [
        ("root", None, Transform::IDENTITY),
        ("hips", Some(0), at(0.0, 1.0, 0.0)),
        ("spine", Some(1), at(0.0, 0.2, 0.0)),
        ("foot_l", Some(1), at(0.1, -1.0, 0.0)),
        ("foot_r", Some(1), at(-0.1, -1.0, 0.0)),
    ];
    gltf(&joints, &clips)
}

/// Where a script's clips come from: an asset named `body`, takes of at least two seconds, and a bone above the hips.
pub struct Source<'a> {
    pub asset: &'a str,
    pub takes: &'a [&'a str],
    pub spine: &'a str,
}

pub const SYNTHETIC: Source =
    Source { asset: "asset body = \"body.gltf\"", takes: &TAKES, spine: "spine" };

pub struct Writer<'a> {
    rng: Rng,
    source: &'a Source<'a>,
    declarations: String,
    /// Names each clip, machine, event and transition apart.
    count: u32,
}

impl<'a> Writer<'a> {
    pub fn script(seed: u64, source: &'a Source<'a>) -> String {
        let mut writer =
            Self { rng: Rng::with_seed(seed), source, declarations: String::new(), count: 0 };
        let pose = writer.machine(2);
        (0..MONTAGES).for_each(|index| writer.montage(index));
        let flags = (0..FLAGS).map(|index| format!("flag{index}: bool, "));
        let inputs: String =
            flags.chain((0..TRIGGERS).map(|index| format!("go{index}: trigger, "))).collect();
        let Source { asset, spine, .. } = source;
        format!(
            "fps 30\n{asset}\nslot Whole, Upper
            event Mark(id: int)\nevent Heavy(id: int) {{ min_weight 43% }}\nevent Cue\nevent Step\nevent Took(id: int)\nwindow Open
            {}
            graph g({inputs}x = 0.3, rate = 1.0) on body {{
                if go0 && flag0 {{ montage0.start() }}
                if go1 && flag1 {{ montage0.stop() }}
                let group = sync(rate)
                let base = {pose}
                base |> slot(Whole) |> layer(base |> slot(Upper), mask: \"{spine}\"..)
            }}",
            writer.declarations
        )
    }

    fn id(&mut self) -> u32 {
        self.count += 1;
        self.count
    }

    fn pick<'p>(&mut self, choices: &[&'p str]) -> &'p str {
        choices[self.rng.usize(..choices.len())]
    }

    /// A cut of a take, with its notes in braces. Some events lie on its very ends.
    fn cut(&mut self, options: &str) -> String {
        let (take, frames) = (self.pick(self.source.takes), self.rng.u32(15..40));
        let start = self.rng.u32(0..=TAKE_FRAMES - frames);
        let mut notes = format!(
            "root_motion{options}, at {}f: Cue, during 2f..{}f: Open",
            self.rng.u32(3..frames - 1),
            self.rng.u32(5..12)
        );
        for _ in 0..self.rng.u32(1..4) {
            let frame =
                [0, frames, self.rng.u32(..frames), self.rng.u32(..frames)][self.rng.usize(..4)];
            let event = self.pick(&["Mark", "Mark", "Heavy"]);
            write!(notes, ", at {frame}f: {event}({})", self.id()).unwrap();
        }
        format!("\"{take}\"[{start}f..{}f] {{ {notes} }}", start + frames)
    }

    fn declare(&mut self, clip: &str) -> String {
        let name = format!("clip{}", self.id());
        writeln!(self.declarations, "clip {name} = {clip}").unwrap();
        name
    }

    fn clip(&mut self, options: &str) -> String {
        let cut = self.cut(options);
        self.declare(&cut)
    }

    /// A loop with uneven markers, and a `Step` near each.
    fn gait(&mut self) -> String {
        let (take, frames) = (self.pick(self.source.takes), self.rng.u32(20..40));
        let [left, right] = [self.rng.u32(0..4), frames / 2 + self.rng.u32(0..4)];
        let [a, b] = [left, right].map(|frame| frame + self.rng.u32(0..3));
        let (frame, id) = (self.rng.u32(..frames), self.id());
        self.declare(&format!(
            "\"{take}\"[0f..{frames}f] {{ root_motion, at {a}f: Step, at {b}f: Step, at {frame}f: Mark({id})
            marker left at {left}f, right at {right}f }}"
        ))
    }

    fn over(&mut self) -> String {
        let easing = self.pick(&[
            "",
            "",
            "smooth",
            "ease_in",
            "inertial",
            "inertial",
            "[0: 0, 0.25: 0.7, 1: 1]",
        ]);
        format!("over {} {easing}", self.pick(&["0s", "0.07s", "0.1s", "0.2s", "0.33s"]))
    }

    fn pose(&mut self, depth: u32) -> String {
        match self.rng.u32(..if depth == 0 { 6 } else { 10 }) {
            0 => self.clip(""),
            1 => format!("play({}, rate: rate)", self.clip("")),
            2 => format!("blend1d(x, [0: {}, 1: {}])", self.gait(), self.gait()),
            3 => format!("play({}, sync: group)", self.gait()),
            4 => format!("ping_pong({})", self.clip("")),
            5 => format!("play({}, rate: -1)", self.clip("")),
            6 => format!("blend({}, {}, x)", self.pose(depth - 1), self.pose(depth - 1)),
            7 => self.machine(depth - 1),
            _ => {
                let (flag, over) = (self.rng.usize(..FLAGS), self.over());
                format!(
                    "if flag{flag} {over} {{\n{}\n}} else {{\n{}\n}}",
                    self.pose(depth - 1),
                    self.pose(depth - 1)
                )
            }
        }
    }

    /// A state's pose, and conditions that come true in it with time.
    fn state(&mut self, depth: u32) -> (String, &'static [&'static str]) {
        const OF_A_CLIP: &[&str] = &[
            "done",
            "done",
            "done",
            "done && flag0",
            "fired(Cue)",
            "remaining < 0.11s",
            "!active(Open) && elapsed > 0.1s",
        ];
        match self.rng.u32(..8) {
            0..3 => (self.clip(", once"), OF_A_CLIP),
            3 => (format!("play({}, rate: rate)", self.clip(", once")), OF_A_CLIP),
            4 => (
                format!("blend1d(x, [0: {}, 1: {}])", self.clip(", once"), self.clip(", once")),
                &["done"],
            ),
            5 => (
                format!("blend1d(x, [0: {}, 1: {}])", self.gait(), self.gait()),
                &["done && flag2", "elapsed > 0.9s"],
            ),
            _ => (
                self.pose(depth),
                &["elapsed > 0.37s", "elapsed >= 0.5s && flag1", "0.81s < elapsed"],
            ),
        }
    }

    fn machine(&mut self, depth: u32) -> String {
        let (mut text, count) = (format!("machine machine{} {{\n", self.id()), self.rng.u32(2..5));
        for state in 0..count {
            let (pose, conditions) = self.state(depth);
            writeln!(text, "state s{state} = {pose}").unwrap();
            let by_trigger = (format!("go{}", self.rng.usize(..TRIGGERS)), (state + 1) % count);
            let by_time = (self.pick(conditions).to_owned(), self.rng.u32(..count));
            for (condition, to) in [by_trigger, by_time] {
                let (over, id) = (self.over(), self.id());
                let command = self.pick(&["", "", "", "", "", "\nmontage1.start()"]);
                writeln!(
                    text,
                    "s{state} -> s{to} when {condition} {over} do {{ emit Took({id}){command} }}"
                )
                .unwrap();
            }
        }
        text + "}"
    }

    fn montage(&mut self, index: usize) {
        let [fade_in, fade_out] = [(); 2].map(|()| self.pick(&["0s", "0.1s", "0.2s", "0.3s"]));
        let (slot, rate) = (self.pick(&["Whole", "Whole", "Upper"]), self.pick(&["1", "1.3"]));
        let [a, b] = [(); 2].map(|()| self.cut(""));
        let body = format!(
            "fade in {fade_in}, out {fade_out}\nrate {rate}\nsection a = {a}\nsection b = {b}"
        );
        writeln!(self.declarations, "montage montage{index} in {slot} {{\n{body}\n}}").unwrap();
    }
}
