//! How soon an edit to a long script is live, and whether memory grows over many edits.

use std::fmt::Write;
use std::time::Instant;

use posec_tests::Editor;

use crate::{Result, at_most, median_and_worst, resident};

const LINES: usize = 500;
const EDITS: usize = 1000;
/// In KiB, after the tenth edit. Keeping one page of machine code from each edit would be twice this.
const MOST_GROWTH: f64 = 2048.0;

/// Copies of the 12-state machine, all in use, then a layer, an additive and IK. A graph has at most so many copies.
pub fn script(lines: usize, most: usize) -> Result<String> {
    let machine = include_str!("../peer/scripts/machine.pose");
    let body = &machine[machine.find("    machine life").ok_or("the machine has moved")?..];
    let mut text = include_str!("../peer/scripts/character.pose").to_owned();
    let stances =
        Vec::from_iter(0..(lines - text.lines().count()).div_ceil(body.lines().count() + 3));
    for stance in &stances {
        write!(
            text,
            "\nnode stance_{stance}(mood: int, speed: float, hit: trigger) -> Pose {{\n{body}"
        )?;
    }
    for (graph, own) in stances.chunks(most).enumerate() {
        let choices: String = own
            .iter()
            .map(|it| format!("        {it} => stance_{it}(mood, speed, hit)\n"))
            .collect();
        write!(
            text,
            r#"
graph hero_{graph}(stance: int, mood: int, speed = 2.0, hit: trigger, foot = vec3(0.1, 0.2, 0)) on body {{
    output version = 0
    let moving = match stance over 0.2s {{
{choices}        _ => first
    }}
    moving |> layer(gesture, mask: upper) |> add(reaction) |> two_bone_ik("thigh_l".."foot_l", foot)
}}
"#
        )?;
    }
    Ok(text)
}

pub fn run() -> Result {
    let text = script(LINES, usize::MAX)?;
    let start = Instant::now();
    let mut editor = Editor::new(&text);
    println!("The first load, with its asset: {:.0} ms", start.elapsed().as_secs_f64() * 1e3);
    let (mut times, mut sizes) = (Vec::new(), Vec::new());
    for edit in 1..=EDITS {
        let [old, new] = [edit - 1, edit].map(|number| format!("version = {number}\n"));
        let start = Instant::now();
        editor.edit(&[(&old, &new)])?;
        editor.run(1);
        times.push(start.elapsed().as_secs_f64() * 1e3);
        if editor.get::<i32>("version") != edit as i32 {
            return Err("an edit did not take effect".into());
        }
        if edit == 10 || edit % (EDITS / 4) == 0 {
            sizes.push((resident()?, edit));
        }
    }
    let (median, worst) = median_and_worst(times);
    println!(
        "{} lines, from writing the file to the next pose: {median:.0} ms, and {worst:.0} at worst of {EDITS}",
        text.lines().count()
    );
    let shown: Vec<_> =
        sizes.iter().map(|(size, edit)| format!("{size} KiB after {edit}")).collect();
    println!("Resident memory: {}", shown.join(", "));
    let grown = sizes[sizes.len() - 1].0.saturating_sub(sizes[0].0);
    at_most("the growth of resident memory in KiB", grown as f64, MOST_GROWTH)
}
