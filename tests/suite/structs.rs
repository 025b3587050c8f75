//! A struct that is edited keeps its other fields, through a reload, saved state and a recording.

use posec::Recording;
use posec_tests::Editor;

const SCRIPT: &str = r#"asset dummy = "std:mannequin"
enum Mood { Calm, Angry }
struct Inner { hits: int, mood: Mood }
struct Memory { count: int, inner: Inner, at: vec3 }
struct Order { pace: float, urgent: bool }
rig drift() {
    keep far = Order(pace: 0, urgent: false)
    far.pace += 1
    model["root"].position.x = far.pace
}
graph hero(order = Order(pace: 1, urgent: false)) on dummy {
    keep one = Memory(count: 100, inner: Inner(hits: 200, mood: Calm), at: vec3(1, 2, 3))
    keep many = [Inner(hits: 10 * i, mood: Calm) for i in 0..3]
    one.count += 1
    one.inner.hits += 2
    one.inner.mood = Angry
    many[2].hits += 1
    output counts = [one.count, one.inner.hits, many[1].hits, many[2].hits]
    output pace = order.pace
    // more
    "Idle" |> drift()
}"#;

const GAINS: [(&str, &str); 7] = [
    ("{ hits: int, mood: Mood }", "{ mood: Mood, fresh: float, hits: int }"),
    ("Inner(hits: 200,", "Inner(fresh: 7, hits: 200,"),
    ("Inner(hits: 10 * i,", "Inner(fresh: i + 0.5, hits: 10 * i,"),
    ("{ pace: float, urgent: bool }", "{ lean: float, pace: float }"),
    ("pace: 1, urgent: false", "pace: 1, lean: 9"),
    ("urgent: false", "lean: 4"),
    ("// more", "output fresh = [one.inner.fresh, many[2].fresh, order.lean]"),
];

fn played() -> Editor {
    let mut editor = Editor::new(SCRIPT);
    editor.set("order.pace", 2.5f32).run(5);
    editor
}

/// After one more frame than [`played`].
fn assert_carried(editor: &mut Editor) {
    editor.run(1);
    assert_eq!(editor.get::<[i32; 4]>("counts"), [106, 212, 10, 26]);
    assert_eq!(
        (editor.get::<f32>("pace"), editor.get::<[f32; 3]>("fresh")),
        (2.5, [7.0, 2.5, 9.0])
    );
    assert_eq!(editor.run(20).pose.matrices()[0][3][0], 26.0);
}

#[test]
fn fields_that_are_gained_start_afresh_and_the_rest_carry_over() {
    let mut editor = played();
    let bytes = editor.hero.to_bytes();
    editor.edit(&GAINS).unwrap();
    assert_carried(&mut editor);
    editor.hero.restore_bytes(&bytes).unwrap();
    assert_carried(&mut editor);
}

#[test]
fn they_last_through_more_edits_and_saves_before_the_next_update() {
    let mut editor = played();
    editor.edit(&GAINS).unwrap();
    editor.edit(&[(", at: vec3 }", " }"), (", at: vec3(1, 2, 3)", "")]).unwrap();
    editor.hero.restore_bytes(&editor.hero.to_bytes()).unwrap();
    assert_carried(&mut editor);
}

#[test]
fn a_field_whose_type_or_variant_is_gone_starts_afresh_alone() {
    let mut editor = played();
    let changes = [
        ("Angry", "Cross"),
        ("at: vec3 }", "at: float }"),
        ("vec3(1, 2, 3)", "8"),
        ("    one.inner.mood = Cross\n", ""),
        ("// more", "output rest = vec2(one.at, float(one.inner.mood == Calm))"),
    ];
    editor.edit(&changes).unwrap();
    assert_eq!(editor.run(1).get::<[i32; 4]>("counts"), [106, 212, 10, 26]);
    assert_eq!(editor.get::<[f32; 2]>("rest"), [8.0, 1.0]);
}

#[test]
fn a_recording_gives_an_edited_input_the_fields_that_it_still_has() {
    let (mut editor, mut recording) = (Editor::new(SCRIPT), Recording::new());
    for pace in [2f32, 3.0] {
        recording.update(&mut editor.set("order.pace", pace).hero, 0.1);
    }
    editor.edit(&GAINS).unwrap();
    let recording = Recording::from_bytes(&recording.to_bytes()).unwrap();
    for (frame, pace) in [2f32, 3.0].into_iter().enumerate() {
        recording.cue(frame, &mut editor.hero).unwrap();
        assert_eq!(editor.run(1).get::<f32>("pace"), pace);
    }
}
