//! How soon input past each limit is refused, by a process that may map only a gigabyte.

use std::fs;

use crate::Result;
use crate::large::{bvh, posec};

fn graph(declarations: &str, body: &str) -> String {
    format!(
        "asset dummy = \"std:mannequin\"\n{declarations}\ngraph g(x = 1.0) on dummy {{\n{body}\nrest_pose()\n}}"
    )
}

/// So many functions, each of which calls the one before as `F`.
fn tower(count: usize, body: &str) -> String {
    let function = |level: usize| {
        format!(
            "fn f{level}(x: float, n: int) -> float {{ {} }}\n",
            body.replace('F', &format!("f{}", level - 1))
        )
    };
    "fn f0(x: float, n: int) -> float { require(n != -1, \"\")\nx }\n".to_owned()
        + (1..=count).map(function).collect::<String>().as_str()
}

pub fn run() -> Result {
    let folder = tempfile::tempdir()?;
    let path = |name: &str| folder.path().join(name);
    fs::write(path("joints.bvh"), bvh(8193, 1))?;
    let many = format!(
        r#"{{"asset": {{"version": "2.0"}}, "nodes": [{{}}], "animations": [{}]}}"#,
        [r#"{"channels": [], "samplers": []}"#; 100_001].join(",")
    );
    fs::write(path("clips.gltf"), many)?;
    fs::File::create(path("huge.glb"))?.set_len((4 << 30) + 1)?;
    // Without a buffer view, it is zeros but for one.
    let bomb = r#"{"asset": {"version": "2.0"}, "scenes": [{"nodes": [0]}], "nodes": [{"mesh": 0}], "meshes": [{"primitives": [{"attributes": {"POSITION": 0}}]}],
        "accessors": [{"componentType": 5126, "type": "VEC3", "count": 1800000000,
            "sparse": {"count": 1, "indices": {"bufferView": 0, "componentType": 5121}, "values": {"bufferView": 0}}}],
        "bufferViews": [{"buffer": 0, "byteLength": 12}], "buffers": [{"byteLength": 12, "uri": "data:;base64,AAAAAAAAAAAAAAAA"}]}"#;
    fs::write(path("bomb.gltf"), bomb)?;
    fs::write(path("step.test.rhai"), r#"fn test_it() { load("a.pose").step(3601.0); }"#)?;

    let asset = |name: &str| format!("asset it = \"{name}\"");
    let loops = format!(
        "var sum = 0.0\n{}sum += x{}\noutput y = sum",
        "for i in 0..1000 { ".repeat(4),
        " }".repeat(4)
    );
    let ticking = "asset dummy = \"std:mannequin\"\nevent Tick\nclip a = \"Walk\" { at 0.1s: Tick }\ngraph g on dummy { play(a, rate: 1e9) }";
    let check = "check a.pose";
    for (what, script, command, named) in [
        ("Joints", asset("joints.bvh"), check, "8,192"),
        ("Clips", asset("clips.gltf"), check, "100,000"),
        ("An asset, read", asset("huge.glb"), check, "limit"),
        ("An asset, decoded", asset("bomb.gltf"), check, "limit"),
        (
            "A script",
            (0..500_001).map(|line| format!("let a{line} = {line}\n")).collect(),
            check,
            "500,000",
        ),
        (
            "Nesting",
            graph("", &format!("output y = {}x{}", "(".repeat(100_000), ")".repeat(100_000))),
            check,
            "256",
        ),
        (
            "Chained operators",
            graph("", &format!("output y = x{}", " + x".repeat(100_000))),
            check,
            "256",
        ),
        ("Call depth", graph(&tower(10_000, "F(x, n)"), "output y = f10000(x, 0)"), check, "256"),
        (
            "Code",
            graph(&tower(40, "F(x, 2 * n) + F(x, 2 * n + 1)"), "output y = f40(x, 0)"),
            check,
            "2 million",
        ),
        ("A phase", graph("", &loops), check, "100 million"),
        ("State", graph("", "keep big = [x; 2_000_000_000]"), check, "16 MiB"),
        ("A step", graph("", ""), "test step.test.rhai", "3,600"),
        ("Events", ticking.into(), "run a.pose --frames 1 --no-pose", "65,536"),
    ] {
        fs::write(path("a.pose"), script)?;
        let outcome = posec(folder.path(), command)?;
        let is_named = outcome.output.replace(',', "").contains(&named.replace(',', ""));
        println!("{what}: {:.2} s", outcome.seconds);
        // Too many events are a fault, and the run goes on.
        if outcome.status != Some((what != "Events").into()) || !is_named || outcome.seconds > 10.0
        {
            return Err(format!(
                "it was not refused in time with `{named}`: {:?}\n{:.2000}",
                outcome.status, outcome.output
            )
            .into());
        }
    }
    Ok(())
}
