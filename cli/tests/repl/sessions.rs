//! Transcripts of whole sessions.

use insta::assert_snapshot;

use super::Sitting;

fn guard(lines: &str) -> String {
    Sitting::on(Some("guard.pose")).enter(lines).end()
}

#[test]
fn values() {
    let lines = r#"
7 / 2
6f
90deg / 4
twice(target)
if speed > 1 {
    Heavy
} else {
    Light
}
[i * i for i in 0..4]
[bone == hips for bone in "pelvis".."spine_02"]
hit
hit.value
hips
origin
LeftLeg
[hips, "head"]
grip
Open
sync()
"Walk"
walk
play(walk, start: 0.25s) |> blend("Run", 25%)
play(flinch)
rest_pose()
random() == random()
[1, 2][hits + 5]
axis_angle(vec3(0, 1, 0), 45)
:spawn statue
keys[1].value * size
"#;
    assert_snapshot!(guard(lines));
}

#[test]
fn mistakes_point_at_what_was_typed() {
    let lines = r#"
sped + 1
play("Wlak")
1 + true
1 2
speed and tired
f(1))
"open
if speed > 0 {
    hit_reaction(1)
} else { Light }
1 / speed
for i in 0..3 { }
if tired { 1 }
return "Walk"
"head".."foot_l"
salute.start()
var x = 1
let x = speed + true
let x = play(walk, speed)
def f() { }
fn f(x: float) -> int {
    x
}
speed = "Walk"
target.w = 1
sped = 1
threshold = 1
hit = true
arms = "head"..
:fire hit
:fire hit 3
:fire nod 3
:fire speed
:start salut
:start salute fast
:jump salute lower
:spawn gaurd
:step 0
:step 1000000
:step 1.5f
:rewind
:stpe
:s
:
:why not
:set speed
:doc blen1d
:forget walk
:draw 3
:load rules.pose.gone
speed
"#;
    assert_snapshot!(guard(lines));
}

#[test]
fn slips_get_advice() {
    let lines = r#"
help
exit
step 10
set speed = 1
step + 1
:draw top
:draw frnt walk
:draw side wlak
:load guard.rhai
:load guard.glb
twice(1,
:step 10f
:rewind 4f
"#;
    assert_snapshot!(guard(lines));
}

#[test]
fn without_a_file() {
    let lines = r#"
:step
:reload
x = 1
"head"
fn square(x: float) -> float { x * x }
let side = 3
let side = side + 1
square(side)
fps 20
10f
graph walker(rate = 1.0) on mannequin { play("Walk", rate) }
:step 10
let pace = rate * 2
asset other = "std:mannequin"
:list
:forget walker
"#;
    assert_snapshot!(Sitting::on(None).enter(lines).end());
}

#[test]
fn declarations_replace_those_of_the_files() {
    let lines = r#"
speed = 0.5
:fire hit Hit(35, false)
:step 30
let threshold = 1.0
:step
:outputs
/// Nothing hurts.
chooser hit_reaction(damage: float, headshot: bool) -> Reaction {
    else => Light
}
:step
reaction
:doc hit_reaction
fn twice(y: float) -> float { 3 * y }
[twice(1), twice(vec3(1)).x]
fn twice(x: bool) -> bool { x }
:type twice
window Shut
[Open, Shut]
let threshold = true
enum Reaction { Light }
hit_reaction(1, true)
:forget hit_reaction
hit_reaction(1, true)
fn inverse(x: float) -> float {
    [1 / x, 2][int(x) + 7]
}
graph guard(speed = 0.0) on body {
    keep hits = 0
    output hits = hits
    output inverse = inverse(speed)
    walk
}
:step 2
:outputs
:faults
"#;
    assert_snapshot!(guard(lines));
}

#[test]
fn a_broken_edit_changes_nothing_and_the_newest_declaration_wins() {
    let sitting = Sitting::on(Some("guard.pose"))
        .enter(":fire hit Hit(35, false)\n:step 10\nlet threshold = 2.0\nlet mine = twice(4)")
        .edit("guard.pose", "hits += 1 }", "hits += 10")
        .enter(":reload\nmine + threshold\n:step")
        .edit("guard.pose", "hits += 10", "hits += 10 }")
        .edit("rules.pose", "2 * x", "5 * x")
        .enter("mine\n:reload\nmine + threshold\n:fire hit Hit(1, false)\n:step\nhits")
        .edit("guard.pose", "threshold = 0.1", "threshold = 0.25")
        .enter(":reload\nthreshold\n:rewind 12\nhits\n:step\nhits")
        .edit("guard.pose", "graph guard", "graph sentry")
        .enter(":reload\n:load guard.pose\n:list");
    assert_snapshot!(sitting.end());
}

#[test]
fn driving_a_character() {
    let lines = r#"
:states
:set speed 1.5
tired = true
target.y += 0.5
:set facing=45deg
arms = full_body
:fire nod
:inputs
:step
nodded
:why
tired = false
:why
:step 100ms // half of the fade
:states
:weights
:keeps
:keeps hits
:step 1s
:events
root.position.z > 1
:start salute 0.5
:step 3
salute.playing
:jump salute lower
:step
salute.section
:states
:stop salute
:step
:rewind 0.5s
:rhai let boost = 2;
:rhai hero.speed *= boost; hero.speed
:rhai after(0.1, || {
    hero.speed = 0
})
:step 10
:rhai hero.sped = 1
:spawn statue
size = 0
:step 2
:faults
:why
"#;
    assert_snapshot!(guard(lines));
}

#[test]
fn why_goes_through_conduits_and_nested_machines() {
    let lines = r#"
graph guard(speed = 0.0, tired = false, hit: trigger<Hit>) on body {
    machine outer {
        state calm = machine inner { state only = "Idle" }
        state moving = walk
        state down = "Idle"
        conduit gate
        any -> down when hit && hit_reaction(hit.value.damage, false) == Knockdown
        calm -> gate when speed > 0
        gate -> moving when !tired
    }
}
:step
speed = 1
tired = true
:fire hit Hit(35, false)
:why
tired = false
:why
:step
"#;
    assert_snapshot!(guard(lines));
}

#[test]
fn types_and_docs() {
    let lines = r#"
:type speed * 1deg
:type hit
:type [walk, walk]
:type play(walk)
:type play
:type hit_reaction
:doc walk
:doc threshold
:doc Heavy
:doc sample
:list twice
:help
"#;
    assert_snapshot!(guard(lines));
}

#[test]
fn drawing_without_colour() {
    assert_snapshot!(guard("speed = 1\n:step 30\n:draw side\n:draw front sample(\"Run\", 0.1s)"));
}

#[test]
fn why_shows_what_each_feature_of_a_matched_frame_costs() {
    let lines = r#"
asset dummy = "std:mannequin"
asset giant = "std:mannequin/large"
retarget dummy -> giant { translation skeleton }
retarget dummy -> giant
database gaits from "Idle", "Walk"
graph hero(stick: vec3) on giant { match_motion(gaits, predict_trajectory(stick)) }
:spawn hero
:step
:why
:step 10
:why
stick = vec3(0, 0, 1.6)
:step
:why
:step 7
:why
"#;
    assert_snapshot!(Sitting::on(None).enter(lines).end());
}
