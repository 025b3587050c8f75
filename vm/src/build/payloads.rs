//! The payloads of clips' events and windows, as they are written and as a mirrored clip has them.

use posec_assets::mirrored_name;
use posec_compiler::specialise::Compiled;
use posec_lang::hir::FunctionId;
use posec_package::digest;
use posec_package::tables::{Kind, Payload, PayloadId, SchemaId, Schemas};
use rustc_hash::FxHashSet;

use super::Script;

/// One for each constant, and one for its mirror image.
pub fn payload_id((constant, is_mirrored): (FunctionId, bool)) -> PayloadId {
    PayloadId(2 * constant.0 + u32::from(is_mirrored))
}

/// Lists each payload on the clips of a graph on some skeleton, and adds the mirrored ones to its tables. The last two lists have
/// the types of the program's events, and of its windows.
pub fn payloads(
    Script { program, catalog, .. }: &Script,
    skeleton: usize,
    compiled: &mut Compiled,
    schemas: &Schemas,
    [events, windows]: [&[SchemaId]; 2],
) -> Vec<(PayloadId, Payload)> {
    let joints = &catalog.asset(program.skeletons[skeleton].asset).joints;
    let written = compiled.clips.iter().map(|&clip| program.clip(clip)).flat_map(|clip| {
        let of_events = clip.events.iter().map(|it| (it.payload, events[it.kind.0 as usize]));
        of_events.chain(clip.windows.iter().map(|it| (it.payload, windows[it.kind as usize])))
    });
    let mut seen = FxHashSet::default();
    let written: Vec<_> = written.filter(|it| seen.insert(it.0)).collect();
    let payload = |((constant, is_mirrored), schema): ((FunctionId, bool), SchemaId)| {
        let start = *compiled.payloads.get(&constant)?;
        let mut words =
            compiled.tables[start as usize..][..schemas[schema].words as usize].to_vec();
        let mut named = Vec::new();
        schemas.leaves(schema, 0, &mut |at, kind| {
            match kind {
                Kind::Enum(index) if is_mirrored => {
                    let variants = &program.enums[*index as usize].variants;
                    let twin = mirrored_name(&variants[words[at] as usize]);
                    words[at] = variants
                        .iter()
                        .position(|it| *it == twin)
                        .map_or(words[at], |it| it as u32);
                }
                Kind::Label if is_mirrored && words[at] > 0 => {
                    let twin = mirrored_name(&compiled.labels[words[at] as usize - 1]);
                    let sockets = compiled.named_sockets.iter().map(|it| &it.0);
                    if joints.iter().map(|it| &it.name).chain(sockets).any(|it| *it == twin) {
                        words[at] = compiled.label(twin);
                    }
                }
                _ => {}
            }
            if !matches!(kind, Kind::Float) {
                named.extend(words[at].to_le_bytes());
            }
        });
        let at = if is_mirrored { compiled.tables.len() as u32 } else { start };
        compiled.tables.extend(words.into_iter().filter(|_| is_mirrored));
        Some((
            payload_id((constant, is_mirrored)),
            Payload { at, identity: digest::of_bytes(named) },
        ))
    };
    written.into_iter().filter_map(payload).collect()
}
