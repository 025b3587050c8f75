//! Checks that a map of state stays within an instance, and can be walked in bounded time.

use posec_ir::layout::{fade, record, sample, sync};
use rustc_hash::FxHashMap;

use crate::pose_shape::PoseShape;
use crate::tables::cells::{Cell, Held, Kind, Lacking, Slot};
use crate::tables::{GraphTable, ProgramTable};

/// The most cells that one walk may visit.
const MOST_VISITS: u64 = 1 << 25;

/// Cells do not overlap, and each that holds no other stands for some word. So a map that reads more words than this
/// for each word of an instance would only serve to make saving it slow and large.
const SLACK: u64 = 2;

/// What a list of cells takes, from its own base.
#[derive(Clone, Copy, Default)]
struct Extent {
    /// The end of its words in the logic block, and in the cosmetic one.
    ends: [u64; 2],
    visits: u64,
    /// The words that saving it reads, counting at least one for each cell that holds no other.
    words: u64,
}

struct Measurer<'a> {
    graph: &'a GraphTable,
    program: &'a ProgramTable,
    pose: PoseShape,
    known: FxHashMap<*const Cell, Extent>,
}

/// `blocks` are the words of the logic block and of the cosmetic one.
pub fn fit(graph: &GraphTable, program: &ProgramTable, blocks: [u32; 2], pose: PoseShape) -> bool {
    let mut measurer = Measurer { graph, program, pose, known: FxHashMap::default() };
    let mut lists = graph.state.cells.lists().into_iter();
    let body = lists.try_fold(Extent::default(), |_, list| measurer.list(list));
    let [logic, cosmetic] = blocks.map(u64::from);
    body.is_some_and(|it| {
        it.ends[0] <= logic && it.ends[1] <= cosmetic && it.words <= SLACK * (logic + cosmetic)
    })
}

impl Extent {
    fn cover(&mut self, Slot { cosmetic, at }: Slot, words: u64) {
        let end = &mut self.ends[usize::from(cosmetic)];
        *end = (*end).max(u64::from(at) + words);
    }

    fn cover_logic(&mut self, at: u32, words: u64) {
        self.cover(Slot { cosmetic: false, at }, words);
    }
}

/// The words of a fade of some branches, as far as its first stage.
fn fade_words(count: u32) -> u64 {
    u64::from(fade::LISTS + fade::STAGE_WORDS) + u64::from(fade::STAGES) * u64::from(count)
}

impl Measurer<'_> {
    /// The lists within it have been measured.
    fn list(&mut self, cells: &[Cell]) -> Option<Extent> {
        let mut all = Extent::default();
        for cell in cells {
            let is_leaf = cell.inner.is_empty();
            let inner = if is_leaf { Extent::default() } else { self.known[&cell.inner.as_ptr()] };
            let own = self.cell(cell.kind, inner)?;
            all = Extent {
                ends: [0, 1].map(|block| all.ends[block].max(own.ends[block])),
                visits: all.visits + own.visits + 1,
                words: all.words + own.words.max(1),
            };
            let is_too_large = |words: u64| words > u32::MAX.into();
            if all.visits > MOST_VISITS || all.ends.into_iter().chain([all.words]).any(is_too_large)
            {
                return None;
            }
        }
        self.known.insert(cells.as_ptr(), all);
        Some(all)
    }

    /// `extent` is that of the cells within it.
    fn cell(&self, kind: Kind, mut extent: Extent) -> Option<Extent> {
        match kind {
            Kind::Call => {}
            Kind::Placed { base, stride, count } => {
                let last = u64::from(count.saturating_sub(1));
                for (block, end) in extent.ends.iter_mut().enumerate() {
                    let start = u64::from(base[block]) + last * u64::from(stride[block]);
                    *end = end.checked_add(start)?;
                }
                extent.visits = (extent.visits + 1) * u64::from(count);
                extent.words =
                    extent.words.max(1).checked_mul(count.into()).filter(|&it| it >> 32 == 0)?;
            }
            Kind::Stamp(slot) => extent.cover(slot, 1),
            Kind::Value(held) => self.value(held, &mut extent)?,
            Kind::Fade { at, stamp, count, diagram } => {
                let machine = diagram.map(|index| self.program.machines.get(index as usize));
                let has_states = |machine: Option<&crate::tables::Machine>| {
                    machine.is_some_and(|it| it.states.len() <= count as usize)
                };
                machine.is_none_or(has_states).then_some(())?;
                extent.cover_logic(at, fade_words(count));
                extent.cover_logic(stamp, 1);
            }
            Kind::Branch { fade, stamp, index, count } => {
                (index < count).then_some(())?;
                extent.cover_logic(fade, fade_words(count));
                extent.cover_logic(stamp, 1);
            }
            Kind::Sync { at, stamp } => {
                extent.cover_logic(at, sync::WORDS.into());
                extent.cover_logic(stamp, 1);
            }
            Kind::Member(at) => extent.cover_logic(at, sample::words(sample::IN_STEP).into()),
            Kind::Pose(at) => {
                extent.cover(Slot { cosmetic: true, at }, 1 + self.pose.words());
                extent.words += self.pose.words();
            }
            Kind::Inertia { record, state } => {
                extent.cover_logic(record, record::INERTIA_WORDS.into());
                extent.cover(Slot { cosmetic: true, at: state }, self.pose.inertia_words().into());
                extent.words += u64::from(self.pose.inertia_words());
            }
        }
        Some(extent)
    }

    fn value(&self, held: Held, extent: &mut Extent) -> Option<()> {
        let Held { slot, ty, stamp, lacking, carried } = held;
        let schema = &self.graph.schemas[*self.graph.state.types.get(ty as usize)?];
        let flag = match lacking {
            Lacking::Flag(at) => at,
            Lacking::Word(_) => slot.at,
        };
        extent.cover(slot, schema.words.into());
        extent.words += u64::from(schema.words);
        stamp.into_iter().chain([flag]).for_each(|at| extent.cover(Slot { at, ..slot }, 1));
        if let Some(at) = carried {
            extent.cover(Slot { at, ..slot }, schema.field_flags.into());
        }
        Some(())
    }
}
