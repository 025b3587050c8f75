//! The functions that a scenario defines for posec to call.

use rhai::AST;

use super::sandbox::located;
use super::text::{heading, is_used};
use crate::Error;

/// A name, and its parameters.
pub type Hook = (&'static str, &'static [&'static str]);

pub const UPDATE: Hook = ("update", &["hero", "time", "dt"]);
pub const ON_EVENT: Hook = ("on_event", &["hero", "event"]);
pub const ON_WINDOW: Hook = ("on_window", &["hero", "window"]);
const ALL: [Hook; 3] = [UPDATE, ON_EVENT, ON_WINDOW];

/// Refuses a function that is meant for a hook, and would never be called.
pub fn check(file: &str, source: &str, ast: &AST) -> Result<(), Error> {
    for hook @ (name, params) in ALL {
        let refuse = |function, message: String| located(file, heading(source, function), &message);
        let written = params.join(", ");
        let named = || ast.iter_functions().filter(|function| function.name == name);
        if named().count() > 0 && named().all(|it| it.params.len() != params.len()) {
            return Err(refuse(name, format!("`{name}` must take `({written})`")));
        }
        let mut others = ast.iter_functions().filter(|function| function.name != name);
        let miss = others
            .find(|it| resembles(it.name, it.params.len(), hook) && !is_used(source, it.name));
        if let Some(miss) = miss.map(|function| function.name) {
            let message = format!("nothing calls `{miss}`; did you mean `fn {name}({written})`?");
            return Err(refuse(miss, message));
        }
    }
    Ok(())
}

/// Whether a name is a hook's in another style; or, with as many parameters, is a slip from it.
fn resembles(name: &str, params: usize, hook: Hook) -> bool {
    let plain = |name: &str| name.to_lowercase().replace('_', "");
    let (name, wanted) = (plain(name), plain(hook.0));
    let [stem, wanted_stem] = [&name, &wanted].map(|name| name.strip_prefix("on").unwrap_or(name));
    let is_near = |name, wanted| posec_package::nearest(name, [wanted]).is_some();
    stem == wanted_stem
        || params == hook.1.len() && (is_near(&*name, &*wanted) || is_near(stem, wanted_stem))
}

/// Whether some functions include a hook.
pub fn any(ast: &AST) -> bool {
    ast.iter_functions().any(|function| ALL.iter().any(|hook| hook.0 == function.name))
}
