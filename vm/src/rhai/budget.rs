//! The limits that Rhai does not keep itself: operations across several calls, and the size and
//! nesting of a value, which can otherwise grow until dropping it overflows the stack.
//!
//! Rhai's own limits lose their line as they leave a function. So these are checked wherever a
//! variable is used, and Rhai's are set wider, behind them.

use std::sync::atomic::{AtomicBool, AtomicUsize, Ordering::Relaxed};
use std::sync::{Arc, Mutex};
use std::time::{Duration, Instant};

use rhai::{Array, Dynamic, Engine, FnPtr, ImmutableString, Map};
use rustc_hash::FxHashMap;

use super::{Outcome, lock, refusal};

const MOST_OPERATIONS: usize = 1_000_000;
/// The operations that a script may go on for without using a variable.
const GRACE: usize = 10_000;
/// In bytes.
pub const LONGEST_TEXT: usize = 1 << 20;
const MOST_ELEMENTS: usize = 10_000;
/// A use of a variable may copy it, so a large one costs more. Rhai does not say which uses do, so an index costs the same.
const ELEMENTS_PER_OPERATION: usize = 1_000;
/// So copies are also timed. One copy counts for no more than the second of these, so that a pause of the thread does not stop a script.
const MOST_COPYING: Duration = Duration::from_secs(2);
const LONGEST_COPY: Duration = Duration::from_millis(20);
/// The fewest elements of a variable whose copies are timed.
const LEAST_TIMED: usize = 100;
/// Measuring a variable visits each element. So one is trusted for a use for each so many elements, and reading it stays quick.
const ELEMENTS_PER_TRUSTED_USE: usize = 64;
/// This bounds how deep a value can grow unseen.
const MOST_TRUSTED_USES: usize = 32;
const DEEPEST: u32 = 32;

pub const TOO_LONG: &str = "the script passed the limit of 1,000,000 operations";
const TOO_SLOW: &str = "the script passed the limit of 2 seconds of copying large variables";
pub const TOO_DEEP: &str = "calls passed the limit of 32 deep";

/// What a script has spent.
#[derive(Clone, Default)]
pub struct Budget(Arc<Spent>);

#[derive(Default)]
struct Spent {
    operations: AtomicUsize,
    /// Whether a large variable has been used since the last operation.
    may_be_copying: AtomicBool,
    /// The time from each such use to the next operation, and when the last began.
    copying: Mutex<(Duration, Option<Instant>)>,
}

impl Budget {
    pub(super) fn impose(engine: &mut Engine) -> Self {
        engine
            .set_max_call_levels(DEEPEST as usize + 4)
            .set_max_string_size(4 * LONGEST_TEXT)
            .set_max_array_size(4 * MOST_ELEMENTS)
            .set_max_map_size(4 * MOST_ELEMENTS);
        let budget = Self::default();
        let (steps, variables) = (budget.clone(), budget.clone());
        engine.on_progress(move |_| {
            steps.end_copy();
            (steps.spend(1) > MOST_OPERATIONS + GRACE).then_some(Dynamic::UNIT)
        });
        let sizes = Mutex::new(Sizes::default());
        #[allow(deprecated)] // Rhai marks it so to say that it may change.
        engine.on_var(move |name, index, context| {
            let scope = context.scope();
            // Rhai counts back from the end of the scope, or gives zero if it must search by name.
            let slot = (index > 0).then(|| (context.call_level(), scope.len().wrapping_sub(index)));
            let elements =
                scope.get(name).map_or(Ok(0), |value| lock(&sizes).of(name, slot, value))?;
            if variables.spend(elements / ELEMENTS_PER_OPERATION) > MOST_OPERATIONS {
                return Err(refusal(TOO_LONG));
            }
            if elements >= LEAST_TIMED && variables.start_copy() > MOST_COPYING {
                return Err(refusal(TOO_SLOW));
            }
            if context.call_level() > DEEPEST as usize {
                return Err(refusal(TOO_DEEP));
            }
            Ok(None)
        });
        budget
    }

    /// Starts the count again.
    pub fn renew(&self) {
        self.0.operations.store(0, Relaxed);
        *lock(&self.0.copying) = Default::default();
    }

    fn spend(&self, operations: usize) -> usize {
        self.0.operations.fetch_add(operations, Relaxed) + operations
    }

    /// Gives the time that has gone on copies so far.
    fn start_copy(&self) -> Duration {
        self.end_copy();
        self.0.may_be_copying.store(true, Relaxed);
        let mut copying = lock(&self.0.copying);
        copying.1 = Some(Instant::now());
        copying.0
    }

    fn end_copy(&self) {
        if self.0.may_be_copying.load(Relaxed) {
            self.0.may_be_copying.store(false, Relaxed);
            let (total, start) = &mut *lock(&self.0.copying);
            *total += start.take().map_or(Duration::ZERO, |it| it.elapsed().min(LONGEST_COPY));
        }
    }
}

/// The large variables that were measured lately, by name and by place on the stack.
#[derive(Default)]
struct Sizes(FxHashMap<(String, Slot), Size>);

/// A variable's call level, and its index in that scope.
type Slot = Option<(usize, usize)>;

struct Size {
    /// Those of the value itself, which are known without a visit to each.
    length: usize,
    elements: usize,
    trusted_uses: usize,
}

impl Sizes {
    /// About how many elements a variable has, if it is within the limits.
    fn of(&mut self, name: &str, slot: Slot, value: &Dynamic) -> Outcome<usize> {
        let length = length(value);
        let key = (length > 0 && !self.0.is_empty()).then(|| (name.to_owned(), slot));
        if let Some(known) = key.as_ref().and_then(|key| self.0.get_mut(key)) {
            let elements = (known.elements + length).saturating_sub(known.length);
            if known.trusted_uses > 0 && elements <= MOST_ELEMENTS {
                known.trusted_uses -= 1;
                return Ok(elements);
            }
        }
        let mut elements = 0;
        measure(value, 0, &mut elements)?;
        let trusted_uses = (elements / ELEMENTS_PER_TRUSTED_USE).min(MOST_TRUSTED_USES);
        if trusted_uses > 0 {
            self.0.insert((name.to_owned(), slot), Size { length, elements, trusted_uses });
        }
        Ok(elements)
    }
}

fn length(value: &Dynamic) -> usize {
    let array = value.read_lock::<Array>().map(|array| array.len());
    array.or_else(|| Some(value.read_lock::<Map>()?.len())).unwrap_or(0)
}

/// A closure's elements are the variables that it captures.
fn measure(value: &Dynamic, depth: u32, elements: &mut usize) -> Outcome<()> {
    if depth > DEEPEST || *elements > MOST_ELEMENTS {
        return Err(refusal("this value passed the limit of 10,000 elements, nested 32 deep"));
    }
    let element = |element: &Dynamic| {
        *elements += 1;
        measure(element, depth + 1, elements)
    };
    if let Some(array) = value.read_lock::<Array>() {
        array.iter().try_for_each(element)
    } else if let Some(map) = value.read_lock::<Map>() {
        map.values().try_for_each(element)
    } else if let Some(closure) = value.read_lock::<FnPtr>() {
        closure.iter_curry().try_for_each(element)
    } else if value.read_lock::<ImmutableString>().is_some_and(|text| text.len() > LONGEST_TEXT) {
        Err(refusal("this string passed the limit of 1 MiB"))
    } else {
        Ok(())
    }
}
