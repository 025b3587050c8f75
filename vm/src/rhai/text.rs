//! What a script's text tells, and Rhai's tree does not.

use rhai::Position;

/// Where a function is declared.
pub fn heading(source: &str, function: &str) -> Position {
    let declares = |line: &str| {
        let mut words =
            line.split(|c: char| c.is_whitespace() || c == '(').filter(|w| !w.is_empty());
        !line.trim_start().starts_with("//")
            && words.any(|word| word == "fn")
            && words.next() == Some(function)
    };
    let line = source.lines().position(declares).and_then(|line| u16::try_from(line + 1).ok());
    line.map_or(Position::NONE, |line| Position::new(line, 1))
}

/// Whether a function's name is written anywhere but in its heading and in comments.
pub fn is_used(source: &str, function: &str) -> bool {
    let code = source.lines().filter_map(|line| line.split("//").next());
    let words = code.flat_map(|line| line.split(|c: char| !c.is_alphanumeric() && c != '_'));
    words.filter(|word| *word == function).count() > 1
}

/// The text before a place, and from it on.
fn split(source: &str, place: Position) -> Option<(&str, &str)> {
    let start: usize = source.split_inclusive('\n').take(place.line()? - 1).map(str::len).sum();
    let (column, _) = source[start..].char_indices().nth(place.position()? - 1)?;
    Some(source.split_at(start + column))
}

/// The call whose name starts at a place, as far as its closing bracket and on one line.
pub fn call_at(source: &str, place: Position) -> Option<String> {
    let mut rest = split(source, place)?.1.chars().peekable();
    let (mut call, mut depth, mut quote) = (String::new(), 0, None);
    while let Some(c) = rest.next() {
        if quote.is_none() && c == '/' && rest.peek() == Some(&'/') {
            while rest.next_if(|&c| c != '\n').is_some() {}
            continue;
        }
        call.push(c);
        match (quote, c) {
            (Some('"' | '\''), '\\') => call.extend(rest.next()),
            (Some(open), _) if open == c => quote = None,
            (None, '"' | '\'' | '`') => quote = Some(c),
            (None, '(') => depth += 1,
            (None, ')') if depth > 1 => depth -= 1,
            (None, ')') => {
                let line = call.lines().map(str::trim).collect::<Vec<_>>().join(" ");
                return Some(line);
            }
            _ => {}
        }
    }
    None
}

/// What to write for a number with a unit, if a syntax error's place is in one.
pub fn unit_advice(source: &str, place: Position) -> Option<String> {
    let (before, after) = split(source, place)?;
    let is_part = |c: char| c.is_alphanumeric() || c == '.' || c == '_';
    let (start, end) = (before.trim_end_matches(is_part), after.trim_start_matches(is_part));
    let written = &source[start.len()..source.len() - end.len()];
    let (digits, unit) = written.split_at(written.find(char::is_alphabetic)?);
    let number: f64 = digits.parse().ok()?;
    let advice = match unit {
        "s" => format!("`{digits}`, in seconds"),
        "ms" => format!("`{}`, in seconds", number / 1e3),
        "f" => format!("it in seconds, as `{number:?} / 30` is at 30 frames a second"),
        "rad" => format!("`{digits}`, in radians"),
        "deg" => format!("`to_radians({number:?})`"),
        "m" => format!("`{digits}`, in metres"),
        "cm" => format!("`{}`, in metres", number / 1e2),
        "mm" => format!("`{}`, in metres", number / 1e3),
        _ => return None,
    };
    Some(format!("Rhai has no units; for `{written}`, write {advice}"))
}
