//! What a script says of its assets and platforms.

use super::*;

#[test]
fn a_clip_comes_before_its_asset_and_that_before_the_platform() {
    let engine = of_script(
        r#"asset dummy = "std:mannequin" { compress within 2mm }
        platform mobile { compress small within 5mm }
        clip idle = "Idle" { compress fast }
        clip run = "Run" { compress within 3mm }
        graph g on dummy { blend(blend("Walk", idle, 0.5), run, 0.5) }"#,
    );
    let said = |engine| -> Vec<_> {
        report(&engine)
            .into_iter()
            .map(|it| format!("{} {} {}", it.name, it.codec.unwrap(), it.bound))
            .collect()
    };
    assert_eq!(said(engine.clone()), ["Walk fast 0.002", "idle fast 0.002", "run fast 0.003"]);
    assert_eq!(
        said(engine.clone().platform("mobile")),
        ["Walk small 0.002", "idle fast 0.002", "run small 0.003"]
    );
    let warning = engine.platform("mobil").load(SCRIPT).unwrap().warnings()[0].to_string();
    assert!(
        warning.contains("no `platform mobil`") && warning.contains("it has `mobile`"),
        "{warning}"
    );
}

#[test]
fn a_platform_halves_the_rate_of_clips_over_ten_frames_unless_they_opt_out() {
    for (frames, options, kept) in
        [(10, "", 10), (11, "", 6), (12, "", 7), (41, "", 21), (41, "full_rate", 41)]
    {
        let made = Made::chain(2, frames, |_, time| Quat::from_rotation_x(time));
        let script = format!(
            "asset made = \"made\"
            platform mobile {{ half_rate }}
            clip take = made.\"take\" {{ once\n{options} }}
            graph g(time = 0s) on made {{ sample(take, time) }}"
        );
        let engine =
            made.engine("").loader(MemoryLoader::new().with("made", "").with(SCRIPT, script));
        assert_eq!(only_clip(&engine).frames, frames);
        let mobile = engine.platform("mobile");
        assert_eq!(only_clip(&mobile).frames, kept);
        // A steady turn loses nothing, so the clip keeps its ends and its pace.
        assert!(made.worst_error(&graph(&mobile, SCRIPT)) < 1e-4);
    }
}

#[test]
fn an_asset_is_given_a_unit_and_axes() {
    let bvh = "HIERARCHY\nROOT a\n{\nOFFSET 0 0 0\nCHANNELS 3 Zrotation Xrotation Yrotation
        JOINT b\n{\nOFFSET 0 -20 100\nCHANNELS 3 Zrotation Xrotation Yrotation\nEnd Site\n{\nOFFSET 0 0 1\n}\n}\n}
        MOTION\nFrames: 1\nFrame Time: 0.1\n0 0 0 0 0 0\n";
    let script = "asset a = \"a.bvh\" { unit 1cm, up z, facing -y }\ngraph g on a { \"a\" }";
    let mut play = posec_tests::Play::with(Engine::new(), script, &[("a.bvh", bvh)]);
    crate::stick::assert_near(play.step(0.0).joint("b").w_axis.truncate(), [0.0, 1.0, 0.2], 1e-4);
}
