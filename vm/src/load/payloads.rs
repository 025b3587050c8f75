//! The payloads of clips' events, as they are written and as a mirrored clip sends them.

use posec_assets::mirrored_name;
use posec_compiler::cells::digest;
use posec_lang::hir::FunctionId;
use rustc_hash::FxHashMap;

use crate::code::Code;
use crate::schema::Kind;
use crate::state::leaves;

#[derive(Clone, Copy)]
pub struct Payload {
    /// Where it starts in the tables.
    pub at: u32,
    /// A digest of all of it but its floats. Events that differ only in amounts, such as how loud they are, are the same.
    pub identity: u64,
}

/// Lists the payload of each event on a graph's clips. `written` says where the compiler has put each constant.
pub fn add_payloads(code: &mut Code, written: &FxHashMap<FunctionId, u32>) {
    let (program, mut clips) = (code.program.clone(), Vec::from_iter(code.clips.iter().copied()));
    clips.sort_unstable();
    for event in clips.into_iter().flat_map(|clip| &program.clip(clip).events) {
        let (constant, is_mirrored) = event.payload;
        let Some(&start) =
            written.get(&constant).filter(|_| !code.payloads.contains_key(&event.payload))
        else {
            continue;
        };
        let schema = code.event_schemas[event.kind.0 as usize];
        let mut words =
            code.tables[start as usize..][..code.schemas[schema].words as usize].to_vec();
        let mut named = Vec::new();
        leaves(code, schema, 0, &mut |at, kind| {
            if let (Kind::Enum(_, variants), true) = (kind, is_mirrored) {
                let twin = mirrored_name(&variants[words[at] as usize]);
                words[at] =
                    variants.iter().position(|it| *it == twin).map_or(words[at], |it| it as u32);
            }
            if !matches!(kind, Kind::Float) {
                named.extend(words[at].to_le_bytes());
            }
        });
        let at = if is_mirrored { code.tables.len() as u32 } else { start };
        code.tables.extend(words.into_iter().filter(|_| is_mirrored));
        code.payloads.insert(event.payload, Payload { at, identity: digest(named) });
    }
}
