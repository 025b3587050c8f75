//! An `ast` as compact text, with every grouping shown.

use posec_lang::ast::*;

pub fn file(file: &File) -> String {
    let items = file.items.iter().map(|it| item(it) + "\n");
    items.chain(file.broken.iter().map(|name| format!("broken {}\n", name.text))).collect()
}

fn list<T>(items: &[T], between: &str, print: impl Fn(&T) -> String) -> String {
    items.iter().map(print).collect::<Vec<_>>().join(between)
}

fn after<T>(prefix: &str, value: Option<&T>, print: impl Fn(&T) -> String) -> String {
    value.map_or(String::new(), |value| prefix.to_owned() + &print(value))
}

fn braces<T>(items: &[T], print: impl Fn(&T) -> String) -> String {
    let inside = list(items, "\n", print);
    if inside.contains('\n') {
        format!("{{\n    {}\n}}", inside.replace('\n', "\n    "))
    } else {
        format!("{{{inside}}}")
    }
}

fn name(name: &Name) -> String {
    name.text.clone()
}

fn docs(docs: &str) -> String {
    if docs.is_empty() { String::new() } else { format!("{docs:?} ") }
}

fn item(item: &Item) -> String {
    match item {
        Item::Use(path) => format!("use {:?}", path.text),
        Item::Asset { name, path } => format!("asset {} {:?}", name.text, path.text),
        Item::Skeleton(it) => {
            let member =
                |it: &Member| format!("{:?} {} = {}", it.kind, it.name.text, expr(&it.value));
            format!(
                "skeleton {} from {} {}",
                it.name.text,
                expr(&it.from),
                braces(&it.members, member)
            )
        }
        Item::Clip(it) => {
            let options = braces(&it.options, |(_, option)| clip_option(option));
            format!("clip {} = {} {options}", it.name.text, expr(&it.source))
        }
        Item::Curve { name, default } => {
            format!("curve {}{}", name.text, after(" = ", default.as_ref(), expr))
        }
        Item::Enum { name: it, variants } => {
            format!("enum {}({})", it.text, list(variants, ", ", name))
        }
        Item::Struct { name, fields } => {
            format!("struct {}({})", name.text, list(fields, ", ", param))
        }
        Item::Constant(it) => format!("constant {}", binding(it)),
        Item::Function(it) => format!(
            "{}{:?} {}{}({}){}{}{}",
            docs(&it.docs),
            it.kind,
            it.name.text,
            list(&it.generics, "", |it| format!("<{}>", it.text)),
            list(&it.params, ", ", param),
            after(" -> ", it.result.as_ref(), ty),
            after(" on ", it.on.as_ref(), name),
            after(" ", it.body.as_ref(), expr),
        ),
        Item::Chooser(it) => format!(
            "{}chooser {}({}) -> {} {}",
            docs(&it.docs),
            it.name.text,
            list(&it.params, ", ", param),
            ty(&it.result),
            rows(&it.rows, it.damaged),
        ),
    }
}

fn clip_option(option: &ClipOption) -> String {
    match option {
        ClipOption::Once => "once".into(),
        ClipOption::Additive { from, at } => {
            format!(
                "additive{}{}",
                after(" from ", from.as_ref(), expr),
                after(" at ", at.as_ref(), expr)
            )
        }
        ClipOption::Curve { name, keys } => format!("curve {} = {}", name.text, expr(keys)),
    }
}

fn param(it: &Param) -> String {
    name(&it.name) + &after(": ", it.ty.as_ref(), ty) + &after(" = ", it.default.as_ref(), expr)
}

fn binding(it: &Binding) -> String {
    format!("{}{} = {}", it.name.text, after(": ", it.ty.as_ref(), ty), expr(&it.value))
}

fn ty(it: &Type) -> String {
    match &it.kind {
        TypeKind::Error => "ERROR".into(),
        TypeKind::Named(it, of) => name(it) + &after(" of ", of.as_deref(), ty),
        TypeKind::Array(of, length) => {
            format!("[{}{}]", ty(of), after("; ", length.as_deref(), expr))
        }
        TypeKind::Keyed(key, value) => format!("[{}: {}]", ty(key), ty(value)),
    }
}

fn rows(rows: &[Row], damaged: bool) -> String {
    let cell = |it: &Pattern| format!("<{}>", list(&it.options, " | ", expr));
    let row = |it: &Row| format!("{}=> {}", list(&it.cells, "", cell), expr(&it.value));
    braces(rows, row) + if damaged { " damaged" } else { "" }
}

fn element(it: &Element) -> String {
    it.key.as_ref().map_or(String::new(), |key| expr(key) + ": ") + &expr(&it.value)
}

fn argument(it: &Argument) -> String {
    it.name.as_ref().map_or(String::new(), |it| name(it) + ": ") + &expr(&it.value)
}

fn statement(it: &Statement) -> String {
    match it {
        Statement::Bind(kind, it) => format!("{kind:?} {}", binding(it)),
        Statement::Assign { target, operator, value } => {
            let operator = after("", operator.as_ref(), |it| format!("{it:?}"));
            format!("{} {operator}= {}", expr(target), expr(value))
        }
        Statement::For { name, over, body } => {
            format!("for {} in {} {}", name.text, expr(over), expr(body))
        }
        Statement::Expr(it) => expr(it),
    }
}

fn expr(it: &Expr) -> String {
    posec_lang::deeper(|| match &it.kind {
        ExprKind::Error => "ERROR".into(),
        ExprKind::Bool(value) => format!("#{value}"),
        ExprKind::Int(value) => value.to_string(),
        ExprKind::Float(value, None) => format!("{value:?}"),
        ExprKind::Float(value, Some(quantity)) => format!("{value:?}{quantity:?}"),
        ExprKind::Text(text) => format!("{text:?}"),
        ExprKind::Name(name) => name.clone(),
        ExprKind::Field(base, name) => format!("{}.{}", expr(base), name.text),
        ExprKind::Quoted(base, name) => format!("{}.{:?}", expr(base), name.text),
        ExprKind::Index(base, index) => format!("{}[{}]", expr(base), expr(index)),
        ExprKind::Call(callee, arguments) => {
            format!("{}({})", expr(callee), list(arguments, ", ", argument))
        }
        ExprKind::Unary(operator, operand) => format!("({operator:?} {})", expr(operand)),
        ExprKind::Binary(operator, a, b) => format!("({} {operator:?} {})", expr(a), expr(b)),
        ExprKind::Range(start, end) => {
            format!("({}..{})", after("", start.as_deref(), expr), after("", end.as_deref(), expr))
        }
        ExprKind::Array(elements) => format!("[{}]", list(elements, ", ", element)),
        ExprKind::Repeat(value, count) => format!("[{}; {}]", expr(value), expr(count)),
        ExprKind::Comprehension { element: it, name, over } => {
            format!("[{} for {} in {}]", element(it), name.text, expr(over))
        }
        ExprKind::If(condition, then, otherwise) => {
            format!(
                "(if {} {}{})",
                expr(condition),
                expr(then),
                after(" else ", otherwise.as_deref(), expr)
            )
        }
        ExprKind::Match { subject, arms, damaged } => {
            format!("match {} {}", expr(subject), rows(arms, *damaged))
        }
        ExprKind::Block(statements) => braces(statements, statement),
        ExprKind::Return(value) => format!("(return{})", after(" ", value.as_deref(), expr)),
        ExprKind::Break => "(break)".into(),
    })
}
