//! A list of completions, in the form that the editor takes.

use std::collections::HashSet;

use posec_lang::AssetInfo;
use serde_json::{Value, json};

use crate::lsp::calls::{Parameter, parameters};
use crate::lsp::client::Markup;
use crate::lsp::index::{Sort, Symbol};

/// The protocol's kinds of completion.
pub const FUNCTION: u8 = 3;
pub const FIELD: u8 = 5;
const VARIABLE: u8 = 6;
pub const VALUE: u8 = 12;
pub const KEYWORD: u8 = 14;
pub const FILE: u8 = 17;

/// The protocol's format for text with places to fill in.
const SNIPPET: u8 = 2;

/// Where a function's name would be the start of a call.
#[derive(Clone, Copy)]
pub struct CallSite {
    pub is_piped: bool,
    pub is_in_rig: bool,
}

/// Earlier ones sort first, and hide later ones of their name.
pub struct Offers {
    items: Vec<Value>,
    seen: HashSet<String>,
    range: Value,
    markup: Markup,
    /// If there is one, a function comes with a place for each argument that it needs.
    pub call_site: Option<CallSite>,
    /// Whether more would be offered once a letter is typed.
    pub is_incomplete: bool,
}

impl Offers {
    /// `range` is what each would replace.
    pub fn new(range: Value, markup: Markup) -> Self {
        let (items, seen) = Default::default();
        Self { items, seen, range, markup, call_site: None, is_incomplete: false }
    }

    pub fn is_empty(&self) -> bool {
        self.items.is_empty()
    }

    pub fn add(&mut self, label: &str, kind: u8, detail: &str, docs: &str) {
        if self.seen.insert(label.into()) {
            self.items.push(json!({
                "label": label,
                "kind": kind,
                "detail": detail,
                "documentation": self.markup.documentation(docs),
                "sortText": format!("{:06}", self.items.len()),
                "textEdit": {"range": self.range, "newText": label},
            }));
        }
    }

    pub fn symbols<'a>(&mut self, symbols: impl Iterator<Item = &'a Symbol>) {
        for symbol in symbols.filter(|it| !(it.is_library && it.is_private())) {
            let kind = match symbol.sort {
                Sort::Function | Sort::Member => FUNCTION,
                Sort::Local | Sort::Param => VARIABLE,
                Sort::Field => FIELD,
                _ => VALUE,
            };
            let index = self.items.len();
            self.add(symbol.name(), kind, &symbol.heading(), &symbol.docs());
            if let Some(site) = self.call_site.filter(|_| symbol.sort == Sort::Function)
                && let Some(item) = self.items.get_mut(index)
            {
                item["insertTextFormat"] = SNIPPET.into();
                item["textEdit"]["newText"] = snippet(symbol, site).into();
            }
        }
    }

    /// `quote` goes on both sides of each.
    pub fn clips(&mut self, asset: &AssetInfo, quote: &str) {
        for clip in &asset.clips {
            let label = format!("{quote}{}{quote}", clip.name.replace('"', "\"\""));
            self.add(&label, VALUE, &format!("clip of {}, {:.2} s", asset.name, clip.duration), "");
        }
    }

    pub fn finish(self) -> Value {
        match self.is_incomplete {
            true => json!({"isIncomplete": true, "items": self.items}),
            false => self.items.into(),
        }
    }
}

fn snippet(function: &Symbol, site: CallSite) -> String {
    let all = parameters(function, site.is_in_rig);
    let needed = all.iter().skip(site.is_piped.into()).take_while(|it| it.is_required);
    let place = |(number, it): (u32, &Parameter)| {
        format!("${{{number}:{}}}", it.name.as_deref().unwrap_or("pose"))
    };
    let places: Vec<_> = (1..).zip(needed).map(place).collect();
    format!(
        "{}({})",
        function.name(),
        if places.is_empty() { "$0".into() } else { places.join(", ") }
    )
}
