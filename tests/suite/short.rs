//! Short ways to play a script that needs no clips.

use posec::{Engine, Transform};
use posec_tests::{Play, gltf};

pub trait Short {
    /// A script that can use the asset `dummy`, a chain of the bones `a`, `b` and `c`.
    fn script(script: &str) -> Self;
    /// A graph of some inputs and statements. Its first statement is on line 1.
    fn body(inputs: &str, body: &str) -> Self;
    /// The line of each fault since this was last asked.
    fn fault_lines(&mut self) -> Vec<u32>;
}

impl Short for Play {
    fn script(script: &str) -> Self {
        let bones = [("a", None), ("b", Some(0)), ("c", Some(1))];
        let dummy = gltf(&bones.map(|(name, parent)| (name, parent, Transform::IDENTITY)), &[]);
        let script = format!("{script}\nasset dummy = \"dummy.gltf\"");
        Play::with(Engine::new(), &script, &[("dummy.gltf", &dummy)])
    }

    fn body(inputs: &str, body: &str) -> Self {
        Self::script(&format!("graph main({inputs}) on dummy {{ {body}\nrest_pose() }}"))
    }

    fn fault_lines(&mut self) -> Vec<u32> {
        let line = |fault: &String| fault.split(':').nth(1).unwrap().parse().unwrap();
        self.faults().iter().map(line).collect()
    }
}
