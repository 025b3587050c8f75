//! Where to go on after a rule has stopped.

use super::{Commas, Context, Kind, Mark, Parsed, Parser, Stop};

impl Parser<'_> {
    /// Runs a rule that should reach the end of the entry. If it does not, an `Error` node takes
    /// its place, and what came before it in the entry is kept.
    pub(super) fn rest_of_entry(&mut self, rule: impl FnOnce(&mut Self) -> Parsed) -> Parsed {
        let mark = self.mark();
        let parsed = rule(self).and_then(|()| self.end_of_entry());
        self.or_skip(mark, parsed)
    }

    pub(super) fn or_skip(&mut self, mark: Mark, parsed: Parsed) -> Parsed {
        let Err(Stop::Mistake) = parsed else { return parsed };
        self.skip_entry(mark);
        Ok(())
    }

    pub(super) fn at_end_of_entry(&self) -> bool {
        match self.peek() {
            Kind::LineEnd | Kind::Semicolon => true,
            Kind::Comma => self.context.commas != Commas::Never,
            kind => kind.closes(),
        }
    }

    fn end_of_entry(&mut self) -> Parsed {
        match self.context.commas {
            _ if self.at_end_of_entry() => Ok(()),
            Commas::Never => self.expected("the end of the line"),
            _ => self.expected("`,` or the end of the line"),
        }
    }

    /// Whether indented lines are next, and then a `}` that closes nothing.
    pub(super) fn at_unopened_block(&self) -> bool {
        let indent = self.tokens[self.context.entry].indent;
        let ends = |at: usize| {
            let token = self.tokens[at];
            matches!(token.kind, Kind::Keyword | Kind::Semicolon)
                || token.first && token.indent <= indent
        };
        let end = self.find_from(self.at, ends);
        end > self.at && self.tokens[end].kind == Kind::Stray
    }

    /// Wraps all from the mark to the end of the entry in an `Error` node.
    pub(super) fn skip_entry(&mut self, mark: Mark) {
        let entry = self.context.entry;
        let indent = self.tokens[entry].indent;
        let end = self.find_from(self.after(entry), |at| {
            let token = self.tokens[at];
            match token.kind {
                Kind::Semicolon => true,

                _ if !token.first => false,
                Kind::PipeInto | Kind::OpenBrace | Kind::And | Kind::Or | Kind::Dot => false,
                Kind::Else if self.tokens[at + 1].kind != Kind::FatArrow => false,
                Kind::Ident if self.starts_clause(at) => false,
                // It ends the block whose `{` was left out.
                Kind::Stray => token.indent < indent,

                _ => token.indent <= indent || !self.tokens[entry].first,
            }
        });
        self.skip_to(end);

        self.tree.node(mark, Kind::Error);
    }

    /// After a mistake in a heading that starts at the token `first`, moves to the `{` that ends
    /// it, if that is on the same line.
    pub(super) fn skip_to_block(&mut self, first: usize) -> Parsed {
        let ends = |at: usize| {
            self.tokens[at].first
                || matches!(self.tokens[at].kind, Kind::OpenBrace | Kind::Semicolon)
        };
        let end = self.find_from(first, ends);
        if self.tokens[end].kind != Kind::OpenBrace {
            return Err(Stop::Mistake);
        }
        self.skip_to(end);
        Ok(())
    }

    /// Runs the rule for what stands between `if`, `match` or `for` and the `{`. A mistake there
    /// leaves an `Error` node, and the block is still read.
    pub(super) fn heading(&mut self, condition: bool, rule: fn(&mut Self) -> Parsed) -> Parsed {
        let (mark, first) = (self.mark(), self.at);
        let context = Context {
            before_block: true,
            condition,
            before_easing: false,
            pattern: false,
            ..self.context
        };
        let parsed = self.within(context, |p| {
            rule(p)?;
            if p.next() == Kind::OpenBrace { Ok(()) } else { p.expected("`{`") }
        });
        let Err(Stop::Mistake) = parsed else { return parsed };
        self.skip_to_block(first)?;
        self.finish(mark, Kind::Error)
    }

    /// The first token not yet taken that `ends` accepts or that closes the brackets round
    /// `first`. Brackets opened since `first` are stepped over.
    pub(super) fn find_from(&self, first: usize, ends: impl Fn(usize) -> bool) -> usize {
        let mut at = first;
        while !self.tokens[at].kind.closes() && (at < self.at || !ends(at)) {
            at = self.after(at);
        }
        at
    }

    /// The index after a token, or after its partner if it opens a pair.
    pub(super) fn after(&self, at: usize) -> usize {
        let token = self.tokens[at];
        if token.kind.opens() { token.partner as usize + 1 } else { at + 1 }
    }

    fn skip_to(&mut self, end: usize) {
        while self.at < end {
            let listed =
                self.context.commas == Commas::BetweenNames && self.previous().kind == Kind::Comma;
            // A montage's sections are named from outside it.
            let section = self.previous().text(self.text) == "section" && !self.token(0).first;
            if (listed || section) && self.next() == Kind::Ident {
                self.bump_as(Kind::Declared)
            } else {
                self.bump()
            }
        }
    }
}
