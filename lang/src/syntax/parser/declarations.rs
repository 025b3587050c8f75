//! What stands at the top of a file. A new declaration is a line in `DECLARATIONS`, its rules, a
//! node kind, and its lowering.

use super::{Context, Kind, Mark, Parsed, Parser, Rule, Stop, Token, is_connective};
use crate::syntax::{codes, quoted};

struct Declaration {
    word: &'static str,
    /// What other languages call it.
    foreign: &'static [&'static str],
    kind: Kind,
    /// All between the word and the braces.
    heading: Rule,
    body: Body,
}

pub(super) enum Body {
    None,
    Optional(Rule),
    Required(Rule),
}

const fn declaration(word: &'static str, kind: Kind, heading: Rule, body: Body) -> Declaration {
    Declaration { word, foreign: &[], kind, heading, body }
}

impl Declaration {
    const fn or(self, foreign: &'static [&'static str]) -> Self {
        Self { foreign, ..self }
    }
}

const PRIVATE: &str = "private";
const INSIDE: &str = "statements belong inside a `fn`, `node`, `rig` or `graph`";
pub(super) const BLOCK: Rule = |p| p.block();

#[rustfmt::skip]
const DECLARATIONS: &[Declaration] = &[
    declaration("use", Kind::Use, |p| p.used(), Body::None).or(&["import", "include"]),
    declaration("asset", Kind::Asset, |p| p.asset(), Body::Optional(|p| p.asset_options())),
    declaration("platform", Kind::Platform, |p| p.declared(), Body::Required(|p| p.platform_options())),
    declaration("skeleton", Kind::Skeleton, |p| p.skeleton(), Body::Optional(|p| p.members())),
    declaration("retarget", Kind::Retarget, |p| p.retarget(), Body::Optional(|p| p.retarget_options())),
    declaration("database", Kind::Database, |p| p.database(), Body::Optional(|p| p.database_options())),
    declaration("ragdoll", Kind::Ragdoll, |p| p.ragdoll(), Body::Optional(|p| p.ragdoll_lines())),
    declaration("assembly", Kind::Assembly, |p| p.named_graph(), Body::Required(|p| p.pieces())),
    declaration("crowd", Kind::Crowd, |p| p.graph(), Body::Required(|p| p.crowd_lines())),
    declaration("clip", Kind::Clip, |p| p.clip(), Body::Optional(|p| p.clip_options())),
    declaration("clips", Kind::Clips, |p| p.clip(), Body::Optional(|p| p.clip_options())),
    declaration("event", Kind::Event, |p| p.event(), Body::Optional(|p| p.event_options())),
    declaration("window", Kind::Windows, |p| p.windows(), Body::None),
    declaration("tune", Kind::Tune, |p| p.tune(), Body::None),
    declaration("slot", Kind::Slots, |p| p.slots(), Body::None),
    declaration("montage", Kind::Montage, |p| p.montage(), Body::Required(|p| p.montage_lines())),
    declaration("curve", Kind::Curve, |p| p.curve(), Body::None),
    declaration("enum", Kind::Enum, |p| p.declared(), Body::Required(|p| p.variants())),
    declaration("struct", Kind::Struct, |p| p.declared(), Body::Required(|p| p.fields())).or(&["class"]),
    declaration("fn", Kind::Fn, |p| p.signature(), Body::Required(BLOCK)).or(&["def", "func", "function"]),
    declaration("node", Kind::Node, |p| p.signature(), Body::Required(BLOCK)),
    declaration("rig", Kind::Rig, |p| p.signature(), Body::Required(BLOCK)),
    declaration("graph", Kind::Graph, |p| p.graph(), Body::Required(BLOCK)),
    declaration("chooser", Kind::Chooser, |p| p.chooser(), Body::Required(|p| p.rows())),
    declaration("random", Kind::RandomChooser, |p| p.qualified_chooser(), Body::Required(|p| p.random_rows())),
    declaration("best", Kind::BestChooser, |p| p.qualified_chooser(), Body::Required(|p| p.best_rows())),
    declaration("interface", Kind::Interface, |p| p.declared(), Body::Required(|p| p.interface_members())),
    declaration("layers", Kind::Layers, |p| p.layers(), Body::Required(|p| p.layer_members())),
    declaration("contract", Kind::Contract, |p| p.declared(), Body::Required(|p| p.demands())),
    declaration("extern", Kind::Extern, |p| p.qualified_fn(), Body::Optional(BLOCK)),
    declaration("builtin", Kind::Builtin, |p| p.qualified_fn(), Body::None),
];

const GRAPH_ON: Declaration = declaration("graph", Kind::GraphOn, |p| p.graph_on(), Body::None);

/// The words that a script's declarations start with.
pub fn declaration_words() -> impl Iterator<Item = &'static str> {
    let words = DECLARATIONS.iter().map(|declaration| declaration.word);
    words.filter(|&word| word != "builtin").chain(["let", "fps", PRIVATE])
}

/// Whether a word starts a declaration, here or in a language that the parser gives advice on.
pub fn is_declaration_word(word: &str) -> bool {
    matches!(word, "let" | "fps" | "const" | PRIVATE)
        || DECLARATIONS.iter().any(|it| it.word == word || it.foreign.contains(&word))
}

fn find(word: &str) -> Option<&'static Declaration> {
    DECLARATIONS.iter().find(|declaration| declaration.word == word)
}

/// The kind of declaration whose word starts a line, with a name or a path after it.
fn leading<'t>(tokens: &[Token], text: &'t str) -> Option<(Kind, &'t str)> {
    let skipped = usize::from(tokens.first()?.text(text) == PRIVATE);
    let [word, next, ..] = tokens[skipped..] else { return None };
    let named = !next.first && matches!(next.kind, Kind::Ident | Kind::String);
    if !(tokens[0].first && word.kind == Kind::Ident && named) {
        return None;
    }
    Some((find(word.text(text))?.kind, next.text(text)))
}

/// Whether tokens can only be the start of a declaration. So `curve`, which also stands inside a
/// clip, does not count.
pub(in crate::syntax) fn starts_declaration(tokens: &[Token], text: &str) -> bool {
    leading(tokens, text).is_some_and(|(kind, name)| kind != Kind::Curve && !is_connective(name))
}

/// Whether tokens start a declaration whose members look like declarations.
pub(in crate::syntax) fn holds_declarations(tokens: &[Token], text: &str) -> bool {
    matches!(leading(tokens, text), Some((Kind::Interface | Kind::Layers | Kind::Contract, _)))
}

/// Whether a word may start one of those members.
pub(in crate::syntax) fn may_be_member(word: Token, text: &str) -> bool {
    matches!(word.text(text), "node" | "fn" | "slot")
}

impl Parser<'_> {
    pub(super) fn declaration(&mut self) -> Parsed {
        let mark = self.mark();
        self.privacy();
        let (first, word) = (self.at, self.word(0));
        let declaration = if let Some(declaration) = find(word) {
            self.bump_as(Kind::Keyword);
            if word == GRAPH_ON.word && self.ahead(1) == Kind::Equals {
                &GRAPH_ON
            } else {
                declaration
            }
        } else if self.word_leads()
            && let Some(meant) = DECLARATIONS.iter().find(|it| it.foreign.contains(&word))
        {
            self.respell(Kind::Keyword, meant.word);
            meant
        } else {
            return self.constant(mark);
        };
        self.heading_and_body(first, declaration.heading, &declaration.body)?;
        self.finish(mark, declaration.kind)
    }

    /// Takes a `private`, if one is next.
    fn privacy(&mut self) {
        if self.word(0) != PRIVATE || !matches!(self.ahead(1), Kind::Ident | Kind::Let) {
            return;
        }
        if let word @ ("use" | "retarget" | "platform" | "fps") = self.word(1) {
            let message = format!("a `{word}` declares no name, so it cannot be `private`");
            self.error(self.here(codes::MISPLACED, message));
        }
        self.bump_as(Kind::Keyword);
    }

    /// All that follows the word, which is at the token `first`.
    pub(super) fn heading_and_body(&mut self, first: usize, heading: Rule, body: &Body) -> Parsed {
        let before_block = !matches!(body, Body::None);
        let heading = self.within(Context { before_block, ..self.context }, heading);
        if let Err(Stop::TooDeep) = heading {
            return heading;
        }
        match body {
            Body::None => {}
            // The body's own mistakes are worth telling.
            Body::Optional(body) | Body::Required(body) if heading.is_err() => {
                self.skip_to_block(first)?;
                body(self)?;
            }
            Body::Optional(_) if self.next() != Kind::OpenBrace && !self.at_unopened_block() => {}
            Body::Optional(body) | Body::Required(body) => body(self)?,
        }
        heading
    }

    /// A `let`, or else whatever is no declaration.
    fn constant(&mut self, mark: Mark) -> Parsed {
        let named = matches!(self.ahead(1), Kind::Equals | Kind::Colon);
        match self.next() {
            Kind::Let => self.bump(),
            Kind::Var | Kind::Keep => {
                let message = format!("`{}` cannot stand outside a function", self.word(0));
                let help = "a value that changes belongs inside a node or a graph";
                self.error(
                    self.here(codes::MISPLACED, message).suggest(Some("let".into())).help(help),
                );
                self.bump_as(Kind::Let);
            }
            Kind::Ident if named && self.ahead(2) != Kind::LineEnd => {
                let error = self.here(codes::EXPECTED, "a constant is declared with `let`");
                self.error(error.suggest(Some(format!("let {}", self.word(0)))));
            }
            Kind::Ident if self.word(0) == "const" => self.respell(Kind::Let, "let"),
            Kind::Ident if self.at_machine() => {
                let error = self.here(codes::MISPLACED, "a machine cannot stand at the top level");
                self.error(error.help("move it inside a graph or a node"));
                return self.abandon_declaration();
            }
            Kind::Ident => return self.unknown_declaration(),
            _ => return self.expected_with("a declaration", Some(INSIDE)),
        }
        self.binding(mark)
    }

    fn unknown_declaration(&mut self) -> Parsed {
        if self.ahead(1) == Kind::OpenParen {
            let after = self.tokens[self.after(self.at + 1)].kind;
            if !matches!(after, Kind::OpenBrace | Kind::Arrow) {
                return self.expected_with("a declaration", Some(INSIDE));
            }
            let message =
                format!("{} needs a word before it to say what it is", quoted(self.word(0)));
            let help = "start with `fn`, `node`, `rig`, `graph` or `chooser`";
            self.error(self.here(codes::EXPECTED, message).help(help));
            self.bump_as(Kind::Declared);
            return Err(Stop::Mistake);
        }
        let words: Vec<_> = declaration_words().collect();
        self.unknown_word("a kind of declaration", &words);
        self.abandon_declaration()
    }

    /// Takes the words of a declaration that will be skipped and marks its names, so that their
    /// uses are not reported.
    pub(super) fn abandon_declaration(&mut self) -> Parsed {
        self.bump_as(Kind::Keyword);
        let kind_follows =
            self.peek() == Kind::Let || self.peek() == Kind::Ident && find(self.word(0)).is_some();
        if kind_follows && self.word_leads() {
            self.bump_as(Kind::Keyword);
        }
        self.abandon_names()
    }

    pub(super) fn abandon_names(&mut self) -> Parsed {
        while self.peek() == Kind::Ident {
            self.bump_as(Kind::Declared);
            if !self.eat(Kind::Comma) {
                break;
            }
        }
        Err(Stop::Mistake)
    }

    /// Whether a declaration is next, where a statement should be.
    pub(super) fn at_inner_declaration(&self) -> bool {
        let word = self.word(0);
        self.next() == Kind::Keyword
            || self.word_leads()
                && DECLARATIONS.iter().any(|it| it.word == word || it.foreign.contains(&word))
    }

    pub(super) fn at_fps(&mut self) -> bool {
        self.at_word("fps")
            && match self.ahead(1) {
                _ if self.word_leads() => true,
                Kind::Minus => self.ahead(2) == Kind::Number && !self.declares("fps"),
                Kind::Equals | Kind::Colon | Kind::LineEnd => !self.context.in_braces,
                _ => false,
            }
    }

    pub(super) fn fps(&mut self) -> Parsed {
        self.node(Kind::Fps, |p| {
            p.bump_as(Kind::Keyword);
            p.rest_of_entry(|p| {
                p.eat(Kind::Minus);
                if p.eat(Kind::Number) {
                    return Ok(());
                }
                p.expected_with("a number", Some("a frame rate is written like `fps 30`"))
            })
        })
    }

    pub(super) fn declared(&mut self) -> Parsed {
        self.name(Kind::Declared, "a name")
    }

    pub(super) fn path(&mut self) -> Parsed {
        if self.next() != Kind::String
            || self.token(0).first && self.previous().kind != Kind::Equals
        {
            return self.expected_with("a path in double quotes", None);
        }
        self.bump();
        Ok(())
    }

    fn used(&mut self) -> Parsed {
        self.path()?;
        if self.eat_word("as") { self.declared() } else { Ok(()) }
    }

    fn asset(&mut self) -> Parsed {
        self.declared()?;
        self.equals()?;
        self.path()
    }

    fn skeleton(&mut self) -> Parsed {
        self.declared()?;
        self.contracts()?;
        if self.peek() == Kind::Equals {
            self.respell(Kind::Keyword, "from");
        } else if !self.eat_word("from") {
            return self.expected_with("`from` and an asset", None);
        }
        if !self.eat(Kind::String) {
            self.reference("an asset or a path")?;
        }
        if self.eat_word("like") { self.reference("the name of a skeleton") } else { Ok(()) }
    }

    fn curve(&mut self) -> Parsed {
        self.declared()?;
        if self.eat(Kind::Equals) { self.expression() } else { Ok(()) }
    }

    fn tune(&mut self) -> Parsed {
        self.declared()?;
        if self.eat(Kind::Colon) {
            self.ty()?;
        }
        self.equals()?;
        self.expression()?;
        if self.eat(Kind::In) { self.expression() } else { Ok(()) }
    }

    fn qualified_fn(&mut self) -> Parsed {
        self.second_word("fn")?;
        self.signature()
    }

    fn qualified_chooser(&mut self) -> Parsed {
        self.second_word("chooser")?;
        self.chooser()
    }

    fn second_word(&mut self, word: &str) -> Parsed {
        if self.eat_word(word) {
            return Ok(());
        }
        let stop = self.expected_with(&format!("`{word}`"), None);
        if self.peek() == Kind::Ident && self.word_leads() {
            self.bump();
        }
        self.abandon_names().and(stop)
    }

    pub(super) fn signature(&mut self) -> Parsed {
        self.declared()?;
        if self.peek() == Kind::Less {
            self.node(Kind::Generics, |p| p.generics())?;
        }
        self.params()?;
        self.result().map(drop)
    }

    fn generics(&mut self) -> Parsed {
        self.bump();
        loop {
            self.name(Kind::Ident, "a name for a type")?;
            if !self.eat(Kind::Comma) || self.peek() == Kind::Greater {
                return self.expect(Kind::Greater, "`,` or `>`");
            }
        }
    }

    fn graph(&mut self) -> Parsed {
        self.declared()?;
        if self.peek() == Kind::OpenParen {
            self.params()?;
        }
        self.contracts()?;
        if self.word(0) == "on" {
            self.bump_as(Kind::Keyword);
            self.reference("the name of a skeleton or an asset")?;
        }
        Ok(())
    }

    fn chooser(&mut self) -> Parsed {
        self.declared()?;
        self.params()?;
        if self.result()? {
            Ok(())
        } else {
            self.expected_with("`->` and the type it chooses", None)
        }
    }

    pub(super) fn params(&mut self) -> Parsed {
        if self.peek() != Kind::OpenParen {
            return self.expected_with("`(`", Some("with no parameters, write `()`"));
        }
        self.node(Kind::Params, |p| p.bracketed(|p| p.list(Kind::CloseParen, Self::param)))
    }

    /// Takes `-> Type`, if it is there.
    fn result(&mut self) -> Result<bool, Stop> {
        if self.next() == Kind::Arrow {
            self.bump();
        } else if self.ahead(1) == Kind::LineEnd
            || !self.eat_or_respell(Kind::Arrow, &[Kind::Colon, Kind::FatArrow])
        {
            return match self.peek() {
                Kind::Ident => self.expected_with("`->` before the type", None).map(|()| false),
                Kind::Colon => self.expected("`{`").map(|()| false),
                _ => Ok(false),
            };
        }
        self.ty().map(|()| true)
    }
}
