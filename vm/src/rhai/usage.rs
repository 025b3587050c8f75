//! How each of posec's calls is written, and which scripts have it.

use super::advice::Role;

const EVERYWHERE: &[&str] = &[
    r#"hero.fire("trigger")"#,
    r#"hero.fire("trigger", payload)"#,
    r#"hero.start("montage")"#,
    r#"hero.start("montage", rate)"#,
    r#"hero.start("montage", #{ rate: 1, time: seconds })"#,
    r#"hero.stop("montage")"#,
    r#"hero.stop("montage", seconds)"#,
    r#"hero.pause("montage")"#,
    r#"hero.resume("montage")"#,
    r#"hero.set_rate("montage", rate)"#,
    r#"hero.time("montage")"#,
    r#"hero.set_time("montage", seconds)"#,
    r#"hero.play("slot", "clip")"#,
    r#"hero.play("slot", "clip", #{ rate: 1, fade_in: seconds, fade_out: seconds })"#,
    r#"hero.tune("name")"#,
    r#"hero.tune("name", value)"#,
    "hero.windows()",
    "hero.window_changes()",
    r#"hero.jump("montage", "section")"#,
    r#"hero.next("montage", "section")"#,
    r#"hero.playing("montage")"#,
    r#"hero.section("montage")"#,
    r#"hero.state("machine")"#,
    "hero.states()",
    "hero.events()",
    r#"hero.output("name")"#,
    "hero.root()",
    "hero.root_motion()",
    "hero.set_root(vec3, quat)",
    "hero.place(vec3, yaw)",
    r#"hero.bone("name")"#,
    r#"hero.socket("name")"#,
    r#"hero.world("name")"#,
    r#"hero.curve("name")"#,
    "hero.pieces()",
    r#"hero.piece("name")"#,
    r#"hero.wear("part")"#,
    r#"hero.attach("prop", "socket")"#,
    r#"hero.attach("prop", "socket", "grip")"#,
    r#"hero.detach("piece")"#,
    "hero.seed(int)",
    r#"hero.invoke("module.function", [arguments])"#,
    r#"add_character("graph")"#,
    r#"add_character("graph", "name")"#,
    r#"add_character("graph", vec3, yaw)"#,
    r#"add_character("graph", vec3, yaw, "name")"#,
    "add_box(centre, size)",
    "add_box(centre, size, yaw)",
    "add_ledge(position, yaw, height, depth)",
    r#"interact("montage", [hero, other])"#,
    r#"interact("montage", #{ role: hero, other_role: place })"#,
    "vec2(x, y)",
    "vec3(x, y, z)",
    "quat(x, y, z, w)",
    "euler(yaw, pitch, roll)",
    "dot(vector, vector)",
    "cross(vec3, vec3)",
    "length(vector)",
    "normalize(vector)",
    "inverse(quat)",
    "random_source(seed)",
    "dice.float()",
    "dice.float(from, to)",
    "dice.int(from, to)",
    "dice.direction()",
    "print(value)",
];

const IN_SCENARIOS: &[&str] = &[
    "after(seconds, || ...)",
    "every(seconds, || ...)",
    r#"wait_for("Event", hero, |event| ...)"#,
];

/// The command line registers these.
const IN_TESTS: &[&str] = &[
    r#"load("file.pose")"#,
    r#"load("file.pose", "graph")"#,
    r#"load_on("ground", "file.pose")"#,
    r#"load_on("ground", "file.pose", "graph")"#,
    "hero.add_character(character)",
    r#"hero.add_character(character, "name")"#,
    "hero.motion()",
    "hero.last_motion()",
    "hero.reset_motion()",
    "hero.assert_motion()",
    "hero.assert_motion(share, multiple)",
    "hero.step()",
    "hero.step(dt)",
    "hero.run(seconds)",
    "hero.run(seconds, fps)",
    r#"hero.run_until("Event", seconds)"#,
    r#"hero.drive("file.rhai")"#,
    "hero.trace()",
    r#"hero.snapshot("name")"#,
    "assert(bool)",
    r#"assert(bool, "message")"#,
    "assert_eq(found, wanted)",
    "assert_near(found, wanted, distance)",
];

/// Each way to call each function that such a script has.
pub fn usages(role: Role) -> impl Iterator<Item = &'static str> {
    let own = match role {
        Role::Scenario => IN_SCENARIOS,
        Role::Test => IN_TESTS,
    };
    EVERYWHERE.iter().chain(own).copied()
}

/// The function that a usage calls.
pub fn name(usage: &str) -> &str {
    usage
        .trim_start_matches("hero.")
        .trim_start_matches("dice.")
        .split('(')
        .next()
        .unwrap_or_default()
}

/// Advice on how a function is called, if it is among some usages.
pub fn how<'a>(function: &str, usages: impl Iterator<Item = &'a str>) -> Option<String> {
    let own: Vec<_> = usages.filter(|usage| name(usage) == function).collect();
    (!own.is_empty()).then(|| format!("call it as `{}`", own.join("` or `")))
}
