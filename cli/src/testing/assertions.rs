//! `assert` and its kin.

use std::rc::Rc;

use posec::internal;
use rhai::{Dynamic, Engine, NativeCallContext};

use super::{Outcome, refusal};

/// A failure quotes the call from `source`.
pub fn register(engine: &mut Engine, source: &Rc<str>) {
    fn show(call: &NativeCallContext, value: Dynamic) -> Outcome<String> {
        call.call_native_fn("to_debug", (value,))
    }
    // Each body gives whether it holds, and what more to say if not.
    macro_rules! define {
        ($name:literal, |$call:ident, $($param:ident: $ty:ty),*| $body:expr) => {{
            let source = source.clone();
            engine.register_fn($name, move |$call: NativeCallContext, $($param: $ty),*| -> Outcome<()> {
                let (holds, detail) = $body;
                if holds {
                    return Ok(());
                }
                let text = internal::call_at(&source, $call.call_position());
                Err(refusal(format!("`{}` failed{detail}", text.as_deref().unwrap_or($name))))
            });
        }};
    }
    define!("assert", |call, holds: bool| (holds, ""));
    define!("assert", |call, holds: bool, message: &str| (holds, format!(": {message}")));
    define!("assert_eq", |call, found: Dynamic, wanted: Dynamic| {
        let same = call.call_native_fn::<bool>("==", (found.clone(), wanted.clone()));
        let (found, wanted) = (show(&call, found)?, show(&call, wanted)?);
        (same.unwrap_or(false), format!(": expected {wanted}, and found {found}"))
    });
    define!("assert_near", |call, found: Dynamic, to: Dynamic, by: Dynamic| {
        let (distance, by) = internal::distance(&found, &to)
            .zip(internal::number(&by))
            .ok_or("`assert_near` takes two numbers or two vectors, and then a number")?;
        let (found, to) = (show(&call, found)?, show(&call, to)?);
        (distance <= by, format!(": expected within {by} of {to}, and found {found}"))
    });
}
