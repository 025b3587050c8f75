//! What a host is told of windows: their payloads, and one close for each that opens.

use std::collections::BTreeSet;

use fastrand::Rng;
use posec::{Instance, Reloader, Window};
use posec_tests::{Editor, Play};

const BODY: &str = r#"asset dummy = "std:mannequin"
    skeleton body from dummy {
        socket blade = "hand_r"
        socket shield = "hand_l"
    }
    slot Body, Arms in Action
    slot Face
"#;

const FIGHT: &str = r#"
    window Hitbox(socket: Socket, damage: float)
    window Guard
    window Armour(level: int)
    montage swing in Body {
        fade in 0.1s, out 0.1s
        section windup = "Walk"[0s..0.3s] { during 0s..0.2s: Armour(1) }
        section strike = "Walk"[0.3s..0.6s] { during 0.05s..0.15s: Hitbox(blade, 30), during 0.1s..0.3s: Hitbox(shield, 5) }
        section recover = "Walk"[0.6s..0.9s] { during 0.1s..0.11s: Guard }
    }
    montage block in Arms {
        section raise = "Walk"[0s..0.2s] { during 0.1s..0.2s: Guard }
        section held = "Walk"[0.2s..0.5s] { during 0s..0.3s: Guard, during 0.1s..0.2s: Hitbox(blade, 30) } -> held
    }
    montage snarl in Face { section all = "Walk"[0s..0.5s] { during 0.1s..0.4s: Armour(2) } }
    clip pacing = "Walk" { during 0.2s..0.4s: Armour(3) }
    graph g(rate = -1.0) on body {
        if rate >= 0 { swing.set_rate(rate) }
        let pose = play(pacing) |> slot(Face) |> slot(Body) |> slot(Arms)
        output active = [pose.active(Hitbox), pose.active(Guard)]
        pose
    }"#;

/// Edits that can each be made and undone, whichever others have been.
const EDITS: [[&str; 2]; 7] = [
    ["during 0.05s..0.15s:", "during 0.16s..0.29s:"],
    [", during 0.1s..0.3s: Hitbox(shield, 5) }", " }  "],
    ["level: int", "level: float"],
    ["damage: float", "damage: int"],
    ["Armour", "Poise"],
    ["window Guard", "window Spare, Guard"],
    ["\"Walk\"[0s..0.5s]", "\"Walk\"[0s..0.45s]"],
];

const MONTAGES: [(&str, &[&str]); 3] = [
    ("swing", &["windup", "strike", "recover"]),
    ("block", &["raise", "held"]),
    ("snarl", &["all"]),
];

/// The windows that a host believes are open, from their changes alone.
#[derive(Default)]
struct Tally {
    open: BTreeSet<String>,
    opened: u32,
    closed: u32,
}

impl Tally {
    fn update(&mut self, hero: &mut Instance, dt: f32, context: &str) {
        let key = |window: Window| format!("{:?}", window.value());
        hero.update(dt);
        for change in hero.window_changes() {
            if change.is_open() {
                assert!(self.open.insert(key(change)), "{change:?} again, {context}");
                self.opened += 1;
            } else {
                assert!(self.open.remove(&key(change)), "{change:?} but was not open, {context}");
                self.closed += 1;
            }
        }
        let mut listed: Vec<_> = hero.windows().map(key).collect();
        listed.sort();
        assert!(listed.iter().eq(&self.open), "{listed:?} is not {:?}, {context}", self.open);
    }
}

fn command_at_random(hero: &mut Instance, rng: &mut Rng) {
    let (graph, (name, sections)) = (hero.graph(), rng.choice(MONTAGES).unwrap());
    let montage = graph.montage(name).unwrap();
    let section = graph.section(rng.choice(sections).unwrap()).unwrap();
    let rate = rng.choice([0.0, 0.01, 0.5, 1.0, 1.0, 3.0, 50.0]).unwrap();
    match rng.u8(..24) {
        0..3 => hero.start(montage),
        3 => hero.start_at_rate(montage, rate),
        4 => hero.start_at_time(montage, rng.f32()),
        5 => hero.set_rate(montage, rate),
        6 => hero.pause(montage),
        7 => hero.resume(montage),
        8 => hero.jump(montage, section),
        9 => hero.next(montage, section),
        10 => hero.set_montage_time(montage, rng.f32()),
        11 => hero.stop(montage),
        12 => hero.stop_over(montage, rng.f32()),
        13 => hero.set(graph.input("rate").unwrap(), if rng.u8(..3) == 0 { rate } else { -1.0 }),
        _ => {}
    }
}

/// Loads the fight again and again, each time with one edit made or undone.
fn versions(editor: &mut Editor, rng: &mut Rng) -> Vec<posec::Program> {
    let load = |reloader: &mut Reloader| reloader.load().unwrap_or_else(|error| panic!("{error}"));
    let mut is_made = [false; EDITS.len()];
    let mut order: Vec<_> = (0..EDITS.len()).chain(0..4).collect();
    rng.shuffle(&mut order);
    let mut versions = Vec::new();
    for index in order {
        let [old, new] = EDITS[index];
        editor.edit(&[if is_made[index] { (new, old) } else { (old, new) }]).unwrap();
        is_made[index] ^= true;
        versions.push(load(&mut editor.reloader));
    }
    versions
}

#[test]
fn each_window_that_opens_closes_exactly_once() {
    let mut editor = Editor::new(&format!("{BODY}{FIGHT}"));
    let versions = versions(&mut editor, &mut Rng::with_seed(0));
    let bare = format!("{BODY}graph g on body {{ rest_pose() }}");
    std::fs::write(editor.path(posec_tests::SCRIPT), bare).unwrap();
    let bare = editor.reloader.load().unwrap();

    let (mut opened, mut open_at_reloads) = (0, 0);
    for seed in 0..40 {
        let (mut rng, mut tally) = (Rng::with_seed(seed), Tally::default());
        let mut hero = versions[0].graphs()[0].spawn();
        for update in 0..300 {
            let context = format!("with seed {seed} in update {update}");
            for _ in 0..rng.u8(..3) {
                command_at_random(&mut hero, &mut rng);
                if rng.u8(..20) == 0 {
                    open_at_reloads += tally.open.len();
                    hero.reload(rng.choice(&versions).unwrap()).unwrap();
                }
            }
            let steps = [0.0, 1e-6, 1e-3, 1.0 / 60.0, 1.0 / 60.0, 0.05, 0.05, 0.1, 0.35, 2.5];
            tally.update(&mut hero, rng.choice(steps).unwrap(), &context);
            let listed = ["Hitbox", "Guard"].map(|name| hero.windows().any(|it| it.name() == name));
            let active = hero.get(hero.graph().output::<[bool; 2]>("active").unwrap());
            assert_eq!(Some(listed), active, "the host and the graph differ {context}");
        }
        hero.reload(&bare).unwrap();
        tally.update(&mut hero, 0.0, &format!("at the end of seed {seed}"));
        assert_eq!(tally.opened, tally.closed, "with seed {seed}");
        opened += tally.opened;
    }
    assert!(opened > 2000 && open_at_reloads > 200, "{opened} and {open_at_reloads}");
}

/// After an update, each hitbox that has changed: whether it opened, its socket and its damage.
fn hitboxes(hero: &mut Instance, dt: f32) -> Vec<(bool, &'static str, f32)> {
    let kind = hero.graph().window::<(&str, f32)>("Hitbox").unwrap();
    hero.update(dt);
    let change =
        |it: Window| it.payload(kind).map(|(socket, damage)| (it.is_open(), socket, damage));
    hero.window_changes().filter_map(change).collect()
}

fn swinging() -> Editor {
    let mut editor = Editor::new(&format!("{BODY}{FIGHT}"));
    editor.hero.start(editor.hero.graph().montage("swing").unwrap());
    editor
}

#[test]
fn a_hitbox_opens_and_closes_with_its_socket_and_damage() {
    let hero = &mut swinging().hero;
    // The blade is out from 0.35s to 0.45s, and the shield from 0.4s to 0.6s.
    assert_eq!(hitboxes(hero, 0.33), []);
    assert_eq!(hitboxes(hero, 0.04), [(true, "blade", 30.0)]);
    assert_eq!(hitboxes(hero, 0.05), [(true, "shield", 5.0)]);
    assert_eq!(hitboxes(hero, 0.05), [(false, "blade", 30.0)]);
    hero.pause(hero.graph().montage("swing").unwrap());
    assert_eq!(hitboxes(hero, 5.0), []);
    hero.start(hero.graph().montage("block").unwrap());
    assert_eq!(hitboxes(hero, 0.01), [(false, "shield", 5.0)]);
}

#[test]
fn a_step_longer_than_the_montage_opens_its_hitboxes_for_one_update() {
    let hero = &mut swinging().hero;
    assert_eq!(hitboxes(hero, 2.0), [(true, "blade", 30.0), (true, "shield", 5.0)]);
    assert_eq!(hitboxes(hero, 0.0), [(false, "blade", 30.0), (false, "shield", 5.0)]);
}

#[test]
fn a_reload_keeps_a_window_open_unless_it_changes_its_payload() {
    let mut editor = swinging();
    assert_eq!(hitboxes(&mut editor.hero, 0.37), [(true, "blade", 30.0)]);
    editor.edit(&[("window Hitbox", "window First\nwindow Hitbox")]).unwrap();
    assert_eq!(hitboxes(&mut editor.hero, 0.01), []);
    editor.edit(&[("blade, 30", "blade, 40")]).unwrap();
    assert_eq!(hitboxes(&mut editor.hero, 0.01), [(false, "blade", 30.0), (true, "blade", 40.0)]);
}

#[test]
fn a_graph_reads_the_payloads_of_events_and_windows() {
    let mut play = Play::new(&format!(
        r#"{BODY}
        event Hit(damage: float, combo: int)
        window Hitbox(socket: Socket, damage: float)
        clip c = "Walk" {{ at 0.15s: Hit(12, 2), during 0.25s..0.35s: Hitbox(shield, 30) }}
        graph g on body {{
            let pose = play(c)
            let hit = pose.payload(Hit)
            output read = vec3(hit.damage, hit.combo, pose.payload(Hitbox).damage)
            pose
        }}"#
    ));
    for expected in [[0.0; 3], [12.0, 2.0, 0.0], [0.0, 0.0, 30.0], [0.0; 3]] {
        crate::stick::assert_near(play.update(0.1).get::<[f32; 3]>("read"), expected, 0.0);
    }
}
