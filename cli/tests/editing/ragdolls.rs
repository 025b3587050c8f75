//! `posec inspect --ragdoll`.

use crate::support::posec;

#[test]
fn a_printed_ragdoll_can_be_pasted_and_gives_itself() {
    let folder = tempfile::tempdir().unwrap();
    let pasted = |text: &str| {
        let script = format!("skeleton body from \"std:mannequin/hound\" {{}}\n{text}");
        std::fs::write(folder.path().join("a.pose"), script).unwrap();
        let (status, out, errors) = posec(folder.path(), "inspect a.pose --ragdoll");
        assert_eq!(status, 0, "{errors}");
        out
    };
    let (_, printed, _) = posec(folder.path(), "inspect std:mannequin/hound --ragdoll");
    insta::assert_snapshot!(printed);
    let (_, block) = printed.split_once('\n').unwrap();
    assert_eq!(pasted(&printed), block);
    assert_eq!(pasted("ragdoll doll from body"), block);
    let (_, turned, _) = posec(folder.path(), "inspect std:mannequin/hound --ragdoll --facing -z");
    assert!(turned.starts_with("// For an asset that has { facing -z }\n"), "{turned}");
    assert_eq!(pasted(""), "a.pose declares no ragdoll\n");

    let edited = pasted(
        r#"ragdoll doll from body {
            without "tail_2"
            body "head" { twist -180deg..180deg }
            overlap "head", "hand_l"
            collide "thigh_l", "thigh_r"
        }"#,
    );
    assert!(
        ["without \"tail_2\"", "-180deg..180deg", "collide", "overlap"]
            .iter()
            .all(|it| edited.contains(it))
    );
    assert_eq!(pasted(&edited), edited);

    let (status, _, errors) = posec(folder.path(), "inspect std:mannequin/guitar --ragdoll");
    assert!(status != 0 && errors.contains("no biped or quadruped was recognised"), "{errors}");
}
