//! The studio's guards and its edits, without a browser. `tests/studio` tries the page.

use std::fs;
use std::io::{BufRead, BufReader, Read, Write};
use std::net::TcpStream;
use std::process::{Child, Command, Stdio};

use serde_json::{Value, json};
use tempfile::TempDir;
use tungstenite::client::IntoClientRequest;
use tungstenite::{Message, WebSocket};

const OUTSIDE: &str =
    "asset dummy = \"std:mannequin\"\nevent Step\nclip run = \"Run\" { at 0.1s: Step }\n";
const HERO: &str = "\u{feff}use \"../outside.pose\"\r\nfps 30\r\nwindow Open\r\ncurve Grip\r\n\
    clip walk = \"Walk\" {\r\n\tat 3f: Step // 左\r\n\tduring 100ms..0.5s: Open\r\n\tcurve Grip = [0f: 0, 9f: 50%]\r\n}\r\n\
    graph hero on dummy { blend(walk, run, 0.5) }\r\n";

struct Studio {
    folder: TempDir,
    server: Child,
    host: String,
    token: String,
}

impl Drop for Studio {
    fn drop(&mut self) {
        _ = (self.server.kill(), self.server.wait());
    }
}

impl Studio {
    fn new() -> Self {
        let folder = crate::project(&[
            ("outside.pose", OUTSIDE),
            ("game/hero.pose", HERO),
            ("game/notes.txt", "mine"),
        ]);
        Self::of(folder)
    }

    /// For a folder that has `game/hero.pose`.
    fn of(folder: TempDir) -> Self {
        let mut command = Command::new(env!("CARGO_BIN_EXE_posec"));
        command
            .current_dir(folder.path())
            .args(["studio", "game/hero.pose"])
            .stdout(Stdio::piped())
            .stderr(Stdio::null());
        let mut server = command.spawn().unwrap();
        let address =
            BufReader::new(server.stdout.take().unwrap()).lines().next().unwrap().unwrap();
        let ["http:", "", host, token, ""] = address.split('/').collect::<Vec<_>>()[..] else {
            panic!("{address}")
        };
        assert!(host.starts_with("127.0.0.1:") && token.len() == 32);
        Self { folder, server, host: host.into(), token: token.into() }
    }

    /// The status and the whole answer. `TOKEN` and `HOST` stand for the right ones.
    fn get(&self, target: &str, headers: &str) -> (u16, String) {
        let (mut stream, mut answer) = (TcpStream::connect(&self.host).unwrap(), String::new());
        let request = format!("GET {target} HTTP/1.1\r\n{headers}\r\n\r\n");
        stream
            .write_all(request.replace("TOKEN", &self.token).replace("HOST", &self.host).as_bytes())
            .unwrap();
        stream.read_to_string(&mut answer).unwrap();
        (answer[9..12].parse().unwrap(), answer)
    }

    fn page(&self) -> Page {
        let mut request =
            format!("ws://{}/{}/socket", self.host, self.token).into_client_request().unwrap();
        request.headers_mut().insert("Origin", format!("http://{}", self.host).parse().unwrap());
        let stream = TcpStream::connect(&self.host).unwrap();
        stream.set_read_timeout(Some(std::time::Duration::from_secs(60))).unwrap();
        Page(tungstenite::client(request, stream).unwrap().0)
    }

    fn text(&self) -> String {
        fs::read_to_string(self.folder.path().join("game/hero.pose")).unwrap()
    }
}

struct Page(WebSocket<TcpStream>);

impl Page {
    /// Sends a request, and gives the next message of some kind.
    fn ask(&mut self, request: Value, kind: &str) -> Value {
        self.0.send(Message::text(request.to_string())).unwrap();
        self.next(kind)
    }

    fn next(&mut self, kind: &str) -> Value {
        let read =
            || serde_json::from_str::<Value>(self.0.read().unwrap().to_text().unwrap()).unwrap();
        std::iter::repeat_with(read).find(|message| message["kind"] == kind).unwrap()
    }
}

fn edit(timeline: &Value, changes: &[(usize, usize, f64)]) -> Value {
    let change = |&(item, which, value): &(usize, usize, f64)| json!({"handle": timeline["sections"][0]["items"][item]["handles"][which], "value": value});
    json!({"op": "edit", "version": timeline["version"], "changes": changes.iter().map(change).collect::<Value>()})
}

#[test]
fn a_wrong_token_host_or_origin_is_refused() {
    let studio = Studio::new();
    assert_ne!(studio.token, Studio::new().token);
    let (status, page) = studio.get("/TOKEN/", "Host: HOST\r\nOrigin: http://HOST");
    assert!(status == 200 && page.contains("Content-Security-Policy: default-src 'self'"));

    let near = format!("/{}x/", &studio.token[1..]);
    for target in
        ["/", "/main.js", "/socket", "/source?file=hero.pose", "/TOKEN0/", "/TOKEN", &near]
    {
        assert_eq!(studio.get(target, "Host: HOST").0, 403, "{target}");
    }
    let upgrade =
        "Upgrade: websocket\r\nConnection: Upgrade\r\nSec-WebSocket-Key: AAAAAAAAAAAAAAAAAAAAAA==";
    for target in ["/TOKEN/", "/TOKEN/source?file=hero.pose", "/TOKEN/socket"] {
        for headers in [
            "Origin: http://HOST",
            "Host: other.example\r\nOrigin: http://other.example",
            "Host: HOST0\r\nOrigin: http://HOST",
            "Host: HOST\r\nHost: other.example\r\nOrigin: http://HOST",
            "Host: HOST\r\nOrigin: http://other.example",
            "Host: HOST\r\nOrigin: http://HOST.other.example",
            "Host: HOST\r\nOrigin: null",
        ] {
            assert_eq!(
                studio.get(target, &format!("{headers}\r\n{upgrade}")).0,
                403,
                "{target} with {headers}"
            );
        }
    }
    assert_eq!(studio.get("/TOKEN/socket", &format!("Host: HOST\r\n{upgrade}")).0, 403);
    assert_eq!(studio.get("no such thing", "").0, 400);
}

#[test]
fn only_the_project_s_scripts_are_served() {
    let studio = Studio::new();
    let outside = studio.folder.path().join("outside.pose");
    #[cfg(unix)]
    std::os::unix::fs::symlink(&outside, studio.folder.path().join("game/link.pose")).unwrap();
    assert!(studio.get("/TOKEN/source?file=hero.pose", "Host: HOST").1.contains("graph hero"));

    let absolute = percent_encoding::utf8_percent_encode(
        outside.to_str().unwrap(),
        percent_encoding::NON_ALPHANUMERIC,
    )
    .to_string();
    for file in
        ["../outside.pose", "%2E%2E%2Foutside.pose", &absolute, "link.pose", "notes.txt", "", "%00"]
    {
        assert_eq!(
            studio.get(&format!("/TOKEN/source?file={file}"), "Host: HOST").0,
            403,
            "{file}"
        );
    }
    assert_eq!(studio.get("/TOKEN/../outside.pose", "Host: HOST").0, 404);
    let timeline = studio.page().ask(json!({"op": "timeline", "name": "run"}), "timeline");
    assert_eq!(timeline["sections"][0]["items"][0]["handles"], json!([null]));
}

#[test]
fn a_drag_rewrites_only_its_numbers_in_their_own_units_and_can_be_undone() {
    let studio = Studio::new();
    let mut page = studio.page();
    let timeline = page.ask(json!({"op": "timeline", "name": "walk"}), "timeline");
    page.ask(
        edit(
            &timeline,
            &[(0, 0, 10.0 / 30.0), (1, 0, 0.2), (1, 1, 0.6), (3, 0, 0.5), (3, 1, 0.75)],
        ),
        "timeline",
    );
    let moved = HERO
        .replace("3f:", "10f:")
        .replace("100ms..0.5s", "200ms..0.6s")
        .replace("9f: 50%", "15f: 75%");
    assert_eq!(studio.text(), moved);

    page.ask(json!({"op": "undo", "redo": false}), "timeline");
    assert_eq!(studio.text(), HERO);
    page.ask(json!({"op": "undo", "redo": true}), "timeline");
    assert_eq!(studio.text(), moved);
}

#[test]
fn an_edit_made_elsewhere_is_never_overwritten() {
    let studio = Studio::new();
    let mut page = studio.page();
    let stale = page.ask(json!({"op": "timeline", "name": "walk"}), "timeline");
    let current = page.ask(edit(&stale, &[(0, 0, 0.2)]), "timeline");
    assert!(
        page.ask(edit(&stale, &[(0, 0, 0.4)]), "notice")["text"]
            .as_str()
            .unwrap()
            .contains("nothing was written")
    );
    page.next("done");

    // It does not load, so the page still has the handles of the last text that did.
    let theirs = format!("graph (\r\n{}", studio.text());
    fs::write(studio.folder.path().join("game/hero.pose"), &theirs).unwrap();
    assert_eq!(page.next("problems")["problems"][0]["place"]["file"], "hero.pose");
    let fresh = page.ask(json!({"op": "timeline", "name": "walk"}), "timeline");
    assert_eq!(fresh["sections"], current["sections"]);
    for request in [edit(&fresh, &[(0, 0, 0.4)]), json!({"op": "undo", "redo": false})] {
        assert!(page.ask(request, "notice")["text"].as_str().unwrap().contains("edited elsewhere"));
    }
    assert_eq!(studio.text(), theirs);
}

#[test]
fn going_on_from_a_rewind_gives_the_same_poses_and_bad_requests_change_nothing() {
    let studio = Studio::new();
    let mut page = studio.page();
    page.next("problems");
    let step = |count: u8| json!({"op": "step", "count": count, "stick": [0, 0], "jump": false});
    let [early, late] = [10, 20].map(|count| page.ask(step(count), "frame"));
    assert_ne!(early["joints"], late["joints"]);
    assert_eq!(page.ask(json!({"op": "seek", "frame": 10}), "frame")["joints"], early["joints"]);
    for bad in [
        json!(3),
        json!({"op": "set", "path": "none", "value": 1}),
        json!({"op": "montage", "name": "", "start": true}),
    ] {
        page.ask(bad, "notice");
    }
    page.ask(json!({"op": "preview", "clip": 4_000_000, "time": 0}), "done");
    assert_eq!(page.ask(step(20), "frame"), late);
}

#[test]
fn a_moving_floor_is_rewound_with_its_rider() {
    let studio = Studio::new();
    let mut page = studio.page();
    let mut options = page.next("program")["options"].clone();
    (options["op"], options["ground"]) = ("options".into(), "platform".into());
    page.ask(options, "program");
    page.next("done");
    let step = |count: u8| json!({"op": "step", "count": count, "stick": [0, 0], "jump": false});
    let first = page.ask(step(120), "frame");
    // After 2 s the platform is at its highest.
    for height in [&first["root"][1], &first["floor"], &first["ground"][1]] {
        assert!((height.as_f64().unwrap() - 0.5).abs() < 1e-4, "{height}");
    }
    let earlier = page.ask(json!({"op": "seek", "frame": 60}), "frame");
    assert!((earlier["floor"].as_f64().unwrap() - 0.25).abs() < 1e-4);
    let again = page.ask(step(60), "frame");
    assert!(["root", "ground", "joints"].iter().all(|field| again[field] == first[field]));
}

#[test]
fn a_new_project_follows_the_stick_at_its_speed_and_jumps() {
    let folder = crate::project(&[]);
    crate::support::posec(folder.path(), "new game");
    let studio = Studio::of(folder);
    let mut page = studio.page();
    assert_eq!(page.next("program")["steered"], json!(["stick", "jump"]));
    page.next("problems");
    let mut step = |count: u8, x: f32, jump: bool| {
        let frame =
            page.ask(json!({"op": "step", "count": count, "stick": [x, 0], "jump": jump}), "frame");
        [0, 1, 2].map(|axis| frame["root"][axis].as_f64().unwrap())
    };
    let [from, to] = [step(90, 1.0, false), step(60, 1.0, false)];
    assert!((to[0] - from[0] - 3.5).abs() < 0.01 && to[2].abs() < 0.01, "{from:?} {to:?}");
    let [stopped, still] = [step(120, 0.0, false), step(30, 0.0, false)];
    assert_eq!(stopped, still);
    assert!(step(25, 0.0, true)[1] > 0.5);

    let (status, source) = studio.get("/TOKEN/source?file=std%3Alocomotion", "Host: HOST");
    assert!(status == 200 && source.contains("node roam("));
}
