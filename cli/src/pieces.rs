//! A character's parts and props as a person writes them: `sword at grip`, `cape.wind`, `cape.cape_4`.

use posec::{Instance, Matrix, ModelPose, Piece, Program};

use crate::error::Error;

const ATTACHMENT: &str =
    "write it as `PROP at SOCKET`, as `PROP at SOCKET by SOCKET`, or as `PART`";

/// Adds a prop as an `assembly` would declare it, with `=` allowed for `at`; or with only a name, a part.
pub fn attach(program: &Program, character: &mut Instance, text: &str) -> Result<Piece, String> {
    fn unquoted(name: &str) -> &str {
        name.trim().trim_matches('"')
    }
    let (name, sockets) = match text.split_once(" at ").or_else(|| text.split_once('=')) {
        Some((name, sockets)) => (name.trim(), Some(sockets)),
        None => (text.trim(), None),
    };
    if name.is_empty() || name.contains(' ') || sockets.is_some_and(|it| unquoted(it).is_empty()) {
        return Err(ATTACHMENT.into());
    }
    let graph = program.graph(name).map_err(|error| error.to_string())?;
    if graph.is_crowd() {
        return Err(format!("`{name}` is a crowd, and a part or a prop is a graph"));
    }
    let added = match sockets.map(|it| it.split_once(" by ").ok_or(it)) {
        Some(Ok((at, by))) => character.attach(&graph, unquoted(at), Some(unquoted(by))),
        Some(Err(at)) => character.attach(&graph, unquoted(at), None),
        None if graph.pose_inputs().len() == 0 => {
            return Err(format!(
                "`{name}` has no `Pose` input, so it is a prop; write `{name} at SOCKET`"
            ));
        }
        None => character.wear(&graph),
    };
    added.map_err(|error| error.to_string())
}

/// Takes off the part or prop of some name.
pub fn detach(character: &mut Instance, name: &str) -> Result<(), String> {
    match character.find_piece(name).map_err(|error| error.to_string())? {
        Piece::BASE => Err(format!("`{name}` is the base; only a part or a prop can be detached")),
        piece => {
            character.remove(piece);
            Ok(())
        }
    }
}

/// What a piece is to its character, in words.
pub fn role(character: &Instance, piece: Piece) -> String {
    let Some(mount) = character.mount(piece) else {
        return if piece == Piece::BASE { "base" } else { "part" }.into();
    };
    let holder = character.piece(mount.on).unwrap_or(character).graph();
    let joint =
        mount.joint.and_then(|joint| holder.joints().nth(joint)).map_or("origin", |it| it.0);
    format!("prop on {}{joint}", prefix(character, mount.on))
}

/// Each piece with its name and its own instance, the base first.
pub fn all(character: &Instance) -> impl Iterator<Item = (Piece, &str, &Instance)> + Clone {
    character.pieces().filter_map(|(piece, name)| Some((piece, name, character.piece(piece)?)))
}

/// The name of a part or a prop. The base goes without.
pub fn name(character: &Instance, piece: Piece) -> Option<&str> {
    character.pieces().skip(1).find(|it| it.0 == piece).map(|it| it.1)
}

/// What goes before the name of something of a piece's.
pub fn prefix(character: &Instance, piece: Piece) -> String {
    name(character, piece).map_or(String::new(), |name| format!("{name}."))
}

/// The piece of some name, or if it has none, the base.
pub fn or_base(character: &Instance, name: Option<&str>) -> Piece {
    name.and_then(|name| character.find_piece(name).ok()).unwrap_or(Piece::BASE)
}

/// Every piece's machines, each with its state.
pub fn states(character: &Instance) -> impl Iterator<Item = (String, &str)> {
    all(character).flat_map(|(piece, _, own)| {
        let prefix = prefix(character, piece);
        own.states().map(move |(machine, state)| (format!("{prefix}{machine}"), state))
    })
}

/// The piece that has the input at a path, and the path within it. The base's inputs come first.
pub fn input<'a>(character: &Instance, path: &'a str) -> Result<(Piece, &'a str), String> {
    let Err(unknown) = character.graph().input_type(path).map(drop) else {
        return Ok((Piece::BASE, path));
    };
    let within = path.split_once('.').and_then(|(name, rest)| {
        all(character).find(|it| it.1 == name).map(|(piece, ..)| (piece, rest))
    });
    if let Some((piece, rest)) = within {
        return expect_own_input(character, piece, rest).map(|()| (piece, rest));
    }
    Err(match all(character).find(|it| it.2.graph().input_type(path).is_ok()) {
        Some((_, name, _)) => format!("`{path}` is an input of a piece; write `{name}.{path}`"),
        None => unknown.to_string(),
    })
}

/// Refuses an input that the base would overwrite.
pub fn expect_own_input(character: &Instance, piece: Piece, path: &str) -> Result<(), String> {
    match name(character, piece).filter(|_| character.is_shared(piece, path)) {
        Some(name) => Err(format!("`{name}` takes `{path}` from its base; set it there")),
        None => Ok(()),
    }
}

/// The piece that has a bone, and its joint. The name is the base's, or `PIECE.BONE`, or the first piece's that has it.
pub fn bone(character: &Instance, name: &str) -> Result<(Piece, usize), posec::Error> {
    let own =
        |(piece, _, own): (Piece, &str, &Instance), name| Ok((piece, own.graph().joint(name)?));
    own((Piece::BASE, "", character), name).or_else(|unknown| {
        let bare = all(character).find_map(|it| own(it, name).ok()).ok_or(unknown);
        let within = name.split_once('.').and_then(|(piece, bone)| {
            all(character).find(|it| it.1 == piece).map(|it| own(it, bone))
        });
        bare.or_else(|unknown| within.unwrap_or(Err(unknown)))
    })
}

/// A piece's pose in the base's model space, given the base's own.
pub fn pose<'a>(character: &'a Instance, piece: Piece, base: &'a ModelPose) -> &'a ModelPose {
    character.piece_pose(piece).unwrap_or(base)
}

/// Where a piece's own model space lies in the base's.
pub fn origin(character: &Instance, piece: Piece, base: &ModelPose) -> Matrix {
    let matrix = |it: Matrix| glam::Mat4::from_cols_array_2d(&it);
    let Some(mount) = character.mount(piece) else {
        return glam::Mat4::IDENTITY.to_cols_array_2d();
    };
    let holder = match mount.joint {
        Some(joint) => pose(character, mount.on, base).matrices()[joint],
        None => origin(character, mount.on, base),
    };
    (matrix(holder) * matrix(mount.offset)).to_cols_array_2d()
}

/// Each name in a flag's list, with what `find` makes of it.
pub fn listed<'a, T>(
    flag: &str,
    list: Option<&'a str>,
    find: impl Fn(&'a str) -> Result<T, posec::Error>,
) -> Result<Vec<(&'a str, T)>, Error> {
    let named = |name: &'a str| find(name).map(|found| (name, found));
    let bones = match list {
        None => Ok(Vec::new()),
        // A name may itself hold a comma, or start or end with a space.
        Some(list) => named(list).map(|only| vec![only]).or_else(|_| {
            list.split(',').map(|name| named(name).or_else(|_| named(name.trim()))).collect()
        }),
    };
    bones.map_err(|error| Error::Usage(format!("{flag}: {error}")))
}

/// The name of every socket. One of a part or a prop is `PIECE.SOCKET`.
pub fn sockets(character: &Instance) -> Vec<String> {
    let own = |(piece, _, own): (Piece, &str, &Instance)| -> Vec<String> {
        own.graph().sockets().map(|name| prefix(character, piece) + name).collect()
    };
    all(character).flat_map(own).collect()
}

/// Fails unless it is one of those.
pub fn expect_socket(character: &Instance, name: &str) -> Result<(), posec::Error> {
    let known = sockets(character);
    let unknown = || {
        posec::Error::unknown(character.name(), "socket", name, known.iter().map(String::as_str))
    };
    known.iter().any(|known| known == name).then_some(()).ok_or_else(unknown)
}

/// Where one of those is in model space, given the base's pose.
pub fn socket(character: &Instance, name: &str, base: &ModelPose) -> Option<Matrix> {
    character.socket(name, base).or_else(|| {
        let (piece, name) = name.split_once('.')?;
        character.piece_socket(character.find_piece(piece).ok()?, name)
    })
}
