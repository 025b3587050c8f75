//! `posec bake`, through the binary.

mod support;

use support::posec;

#[test]
fn a_script_is_baked_reported_on_and_run_without_its_sources() {
    let folder = tempfile::tempdir().unwrap();
    let folder = folder.path();
    let script = "asset dummy = \"std:mannequin\"\nplatform mobile { half_rate, compress small }\ngraph g on dummy { \"Walk\" }";
    std::fs::write(folder.join("hero.pose"), script).unwrap();
    let clip = |flags: &str| {
        let (status, out, _) = posec(folder, &format!("bake hero.pose --report --json{flags}"));
        assert_eq!(status, 0);
        serde_json::from_str::<serde_json::Value>(&out).unwrap()["clips"][0].clone()
    };
    let (plain, mobile) = (clip(""), clip(" --platform mobile --within 2mm"));
    assert_eq!(
        (&plain["name"], &plain["codec"], &mobile["codec"]),
        (&"Walk".into(), &"fast".into(), &"small".into())
    );
    assert!(mobile["frames"].as_u64() < plain["frames"].as_u64() && mobile["bound"] == 0.002);
    assert!(plain["error"].as_f64().is_some_and(|error| 0.0 < error && error <= 0.001));
    // Half of a walk's frames cannot hold its heel strikes, and the report says so.
    assert!(mobile["error"].as_f64().is_some_and(|error| error > 0.002));
    let says_so = |flags| posec(folder, flags).1.contains("Over their bound: 1 of 1 clips");
    assert!(
        says_so("bake hero.pose --report --platform mobile") && !says_so("bake hero.pose --report")
    );
    assert!(!folder.join("hero.baked").exists());
    assert!(posec(folder, "bake std:mannequin --report --unit 50cm").1.contains("% saved"));

    for wrong in
        ["hero.pose -o hero.pose", "hero.pose -o .", "hero.pose --platform mobil", "std:mannequin"]
    {
        assert_eq!(posec(folder, &format!("bake {wrong}")).0, 2, "{wrong}");
    }
    assert!(posec(folder, "bake hero.pose").2.contains("of which 0 unchanged"));
    assert!(posec(folder, "bake hero.pose").2.contains("of which 1 unchanged"));
    let from_source = posec(folder, "run hero.pose --frames 5 --json");
    std::fs::remove_file(folder.join("hero.pose")).unwrap();
    assert_eq!(posec(folder, "run hero.baked --frames 5 --json"), from_source);
}
