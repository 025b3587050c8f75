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
        Item::Use { path, module: None } => format!("use {:?}", path.text),
        Item::Use { path, module: Some(module) } => {
            format!("use {:?} as {}", path.text, module.text)
        }
        Item::Asset { name: it, path, import, packing, skin } => {
            let levels = list(&skin.levels, "", |level| format!(" lod {:?}", level.text));
            let profiles = list(&skin.profiles, "", |it| {
                format!(
                    " weights {} ({}) {}",
                    it.name.text,
                    list(&it.paths, ", ", name),
                    it.when_copying
                )
            });
            format!(
                "asset {} {:?}{}{}{levels}{profiles}",
                it.text,
                path.text,
                said(import),
                said(packing)
            )
        }
        Item::Platform(it) => {
            let caps =
                [(" offsets ", it.offsets), (" on_demand ", it.on_demand), (" blends ", it.blends)];
            let caps = list(&caps, "", |(word, cap)| after(word, cap.as_ref(), u32::to_string));
            let weights = list(&it.weights, "", |it| format!(" weights {}", it.text));
            format!("platform {}{}{caps}{weights}", it.name.text, said(&it.packing))
        }
        Item::Crowd(it) => {
            let states = braces(&it.states, |it| {
                let count = after(
                    if it.on_demand { " on_demand " } else { " offsets " },
                    it.count.as_ref(),
                    expr,
                );
                format!(
                    "{} = {}{count}{}",
                    it.name.text,
                    expr(&it.clips),
                    after(" then ", it.then.as_ref(), name)
                )
            });
            let blends = after(" blends ", it.blends.as_ref(), |it| {
                format!("{} over {}", expr(&it.0), expr(&it.1))
            });
            format!("crowd {} {states}{blends}", function(&it.picker))
        }
        Item::Skeleton(it) => {
            let member = |it: &Member| {
                let space = it.space.as_ref().map(|space| format!(" in {}", expr(space)));
                format!(
                    "{:?} {} = {}{}",
                    it.kind,
                    it.name.text,
                    expr(&it.value),
                    space.unwrap_or_default()
                )
            };
            format!(
                "skeleton {}{} from {}{} {}",
                it.name.text,
                contracts(&it.contracts),
                expr(&it.from),
                after(" like ", it.like.as_ref(), name),
                braces(&it.members, member)
            )
        }
        Item::Retarget(it) => format!(
            "retarget {} -> {} ({}) ({}) {:?} {}",
            it.from.text,
            it.to.text,
            list(&it.translation, ", ", |(bone, mode)| format!(
                "{}{}",
                after("", bone.as_ref(), |it| expr(it) + ": "),
                mode.text
            )),
            list(&it.rests, ", ", |(clip, at)| format!(
                "{}{}",
                expr(clip),
                after(" at ", at.as_ref(), expr)
            )),
            it.at_load,
            it.no_ik.is_some(),
        ),
        Item::Database(it) => format!(
            "database {} from {} ({}){}{} ({}) {}",
            it.name.text,
            list(&it.sources, ", ", expr),
            list(&it.bones, ", ", expr),
            after(" history ", it.history.as_ref(), expr),
            after(" trajectory ", it.trajectory.as_ref(), expr),
            list(&it.costs, ", ", |(name, cost)| format!("{}: {}", name.text, expr(cost))),
            it.mirror,
        ),
        Item::Ragdoll(it) => {
            let bodies = braces(&it.bodies, |body| expr(&body.bone));
            format!("ragdoll {} from {} {bodies}", it.name.text, it.from.text)
        }
        Item::GraphOn { name, graph, on } => {
            format!("graph {} = {} on {}", name.text, graph.text, on.text)
        }
        Item::Assembly(it) => {
            let held = |(at, by): &(Name, Option<Name>)| {
                format!("{}{}", at.text, after(" by ", by.as_ref(), name))
            };
            let pieces = braces(&it.pieces, |(piece, at)| {
                format!("{}{}", piece.text, after(" at ", at.as_ref(), held))
            });
            format!("assembly {} = {} {pieces}", it.name.text, it.base.text)
        }
        Item::Clip(it) => format!("clip{} {}", if it.many { "s" } else { "" }, clip(it)),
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
        Item::Function(it) => function(it),
        Item::Chooser(it) => format!(
            "{}{}chooser {}({}) -> {} {}",
            docs(&it.docs),
            if it.pick == Pick::First { String::new() } else { format!("{:?} ", it.pick) },
            it.name.text,
            list(&it.params, ", ", param),
            ty(&it.result),
            rows(&it.rows, it.damaged),
        ),
        Item::Event { name, fields, min_weight } => {
            let min_weight = after(" min_weight ", min_weight.as_ref(), expr);
            format!("event {}({}){min_weight}", name.text, list(fields, ", ", param))
        }
        Item::Windows(all) => {
            let window = |(name, fields): &(Name, Vec<Param>)| match &fields[..] {
                [] => name.text.clone(),
                _ => format!("{}({})", name.text, list(fields, ", ", param)),
            };
            format!("windows {}", list(all, ", ", window))
        }
        Item::Tune(it, range) => {
            format!("tune {}{}", binding(it), after(" in ", range.as_ref(), expr))
        }
        Item::Slots { names, group } => {
            format!("slots {}{}", list(names, ", ", name), after(" in ", group.as_ref(), name))
        }
        Item::Montage(it) => format!(
            "montage {} in {}{}{}{} {}",
            it.name.text,
            it.slot.text,
            after(" fade_in ", it.fades[0].as_ref(), |it| expr(&it.time)),
            after(" fade_out ", it.fades[1].as_ref(), |it| expr(&it.time)),
            after(" rate ", it.rate.as_ref(), expr),
            braces(&it.sections, |(it, next)| clip(it) + &after(" -> ", next.as_ref(), name)),
        ),
        Item::Layers(it) => {
            let heading = match &it.parent {
                Parent::None => format!("interface {}", it.name.text),
                Parent::Implements(parent) => format!("layers {}: {}", it.name.text, parent.text),
                Parent::Extends(parent) => {
                    format!("layers {} extends {}", it.name.text, parent.text)
                }
            };
            let datum = |(new, it): &_| format!("{}{}", if *new { "let " } else { "" }, param(it));
            format!("{heading} {} {}", braces(&it.data, datum), braces(&it.functions, function))
        }
        Item::Contract { name, demands } => {
            let demands = braces(demands, |(kind, name)| format!("{kind:?} {}", name.text));
            format!("contract {} {demands}", name.text)
        }
    }
}

fn contracts(names: &[Name]) -> String {
    list(names, "", |it| format!(": {}", it.text))
}

fn function(it: &Function) -> String {
    format!(
        "{}{:?} {}{}({}){}{}{}{}",
        docs(&it.docs),
        it.kind,
        it.name.text,
        list(&it.generics, "", |it| format!("<{}>", it.text)),
        list(&it.params, ", ", param),
        after(" -> ", it.result.as_ref(), ty),
        contracts(&it.contracts),
        after(" on ", it.on.as_ref(), name),
        after(" ", it.body.as_ref(), expr),
    )
}

fn clip(it: &Clip) -> String {
    let options = braces(&it.options, |(_, option)| clip_option(option));
    format!("{} = {} {options}", it.name.text, expr(&it.source))
}

fn over(it: &Over) -> String {
    format!("over <{}>{}", expr(&it.time), after(" easing ", it.easing.as_ref(), expr))
}

fn machine(it: &Machine) -> String {
    let states = it.states.iter().map(|(it, pose)| format!("state {} = {}", it.text, expr(pose)));
    let alias =
        |(it, of): &(Name, Vec<_>)| format!("alias {} = {}", it.text, list(of, " | ", name));
    let transition = |it: &Transition| {
        format!(
            "{} -> {}{}{}{}",
            list(&it.from, " | ", name),
            it.to.text,
            after(" when ", it.when.as_ref(), expr),
            after(" ", it.over.as_ref(), over),
            after(" do ", it.action.as_ref(), expr),
        )
    };
    let lines: Vec<_> = states
        .chain(it.aliases.iter().map(alias))
        .chain(it.conduits.iter().map(|it| format!("conduit {}", it.text)))
        .chain(it.transitions.iter().map(transition))
        .collect();
    let (fade, lines) = (after(" ", it.over.as_ref(), over), braces(&lines, String::clone));
    format!("machine {}{fade} {lines}{}", it.name.text, if it.damaged { " damaged" } else { "" })
}

/// Nothing, if the script is silent.
fn said<T: Default + PartialEq + std::fmt::Debug>(options: &T) -> String {
    if *options == T::default() { String::new() } else { format!(" {options:?}") }
}

fn clip_option(option: &ClipOption) -> String {
    match option {
        ClipOption::Once => "once".into(),
        ClipOption::Additive { from, at, in_model } => {
            format!(
                "additive{}{}{}",
                after(" from ", from.as_ref(), expr),
                after(" at ", at.as_ref(), expr),
                if *in_model { " in model" } else { "" },
            )
        }
        ClipOption::Curve { name, keys } => format!("curve {} = {}", name.text, expr(keys)),
        ClipOption::RootMotion => "root_motion".into(),
        ClipOption::InPlace => "in_place".into(),
        ClipOption::Distance(length) => format!("distance {}", expr(length)),
        ClipOption::Marker { name, at } => format!("marker {} at {}", name.text, expr(at)),
        ClipOption::MarkersFrom(bones) => format!("markers from {}", list(bones, ", ", expr)),
        ClipOption::Planted { foot, during } => format!("planted {}: {}", expr(foot), expr(during)),
        ClipOption::Event { at, event } => format!("at {}: {}", expr(at), expr(event)),
        ClipOption::Rate(rate) => format!("rate {}", expr(rate)),
        ClipOption::Reverse => "reverse".into(),
        ClipOption::Window { during, window, by } => {
            format!("during {}: {}{}", expr(during), expr(window), after(" by ", by.as_ref(), expr))
        }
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
    let row = |it: &Row| {
        let rank = after(" rank ", it.rank.as_ref(), expr);
        format!("{}=> {}{rank}", list(&it.cells, "", cell), expr(&it.value))
    };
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
        ExprKind::Rest => "(rest)".into(),
        ExprKind::Fading(branches, fade) => format!("({} {})", over(fade), expr(branches)),
        ExprKind::Machine(it) => machine(it),
        ExprKind::Is(machine, state) => format!("({} is {})", expr(machine), state.text),
        ExprKind::Emit(event) => format!("(emit {})", expr(event)),
    })
}
