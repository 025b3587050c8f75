//! A character's parts, props, bones, sockets and curves in Rhai.

use glam::{Mat4, Quat};
use rhai::{Array, Dynamic, Engine, FLOAT};

use super::character::transform;
use super::values::float;
use super::{Character, Outcome, refusal};
use crate::{Error, Instance, Matrix, ModelPose, Piece, Transform};

/// Each is an instance, and costs time in every update, which a script's budget does not count.
const MOST_PIECES: usize = 256;

impl Character {
    fn find(self, name: &str) -> Outcome<Self> {
        self.with(|whole| whole.find_piece(name)).map(|it| self.part(it)).map_err(refusal)
    }

    /// Adds the graph of some name, as a part or at a socket.
    fn add(self, name: &str, at: Option<&str>, by: Option<&str>) -> Outcome<Self> {
        let added = self.with(|whole| {
            if whole.pieces().count() > MOST_PIECES {
                return Err(refusal("the character passed the limit of 256 parts and props"));
            }
            let added = whole.graph().sibling(name).and_then(|graph| match at {
                Some(at) => whole.attach(&graph, at, by),
                None => whole.wear(&graph),
            });
            added.map_err(refusal)
        });
        added.map(|piece| self.part(piece))
    }

    fn detach(self, piece: Self) -> Outcome<()> {
        if piece.whole() != self.whole() {
            return Err(refusal("this piece is another character's"));
        } else if piece.piece == Piece::BASE {
            return Err(refusal("only a part or a prop can be detached, and this is the base"));
        }
        self.with(|whole| whole.remove(piece.piece));
        Ok(())
    }

    /// Evaluates the whole character, and gives what `find` finds in it and in its base's pose.
    fn evaluated<T>(
        &self,
        find: impl FnOnce(&Instance, &ModelPose) -> Result<T, Error>,
    ) -> Outcome<T> {
        self.open(|_, _| Ok(()))?;
        let found = self.with(|whole| {
            let mut pose = whole.graph().model_pose();
            self.host().prepare();
            whole.evaluate(&mut pose);
            find(whole, &pose)
        });
        found.map_err(refusal)
    }

    fn locate(
        &self,
        find: impl FnOnce(&Instance, &ModelPose) -> Result<Matrix, Error>,
    ) -> Outcome<Dynamic> {
        Ok(transform(posec_assets::decompose(&self.evaluated(find)?)))
    }

    fn curve(self, name: &str) -> Outcome<FLOAT> {
        self.evaluated(|whole, base| {
            let graph = whole.piece(self.piece).unwrap_or(whole).graph();
            let values = whole.piece_pose(self.piece).unwrap_or(base).curves();
            let found = graph.curves().zip(values).find(|curve| curve.0 == name);
            found
                .map(|curve| float(*curve.1))
                .ok_or_else(|| Error::unknown(graph.name(), "curve", name, graph.curves()))
        })
    }

    fn find_bone(&self, name: &str, whole: &Instance, base: &ModelPose) -> Result<Matrix, Error> {
        let find = |(piece, instance): (Piece, &Instance)| {
            let joint = instance.graph().joint(name)?;
            Ok(whole.piece_pose(piece).unwrap_or(base).matrices()[joint])
        };
        let own = find((self.piece, whole.piece(self.piece).unwrap_or(whole)));
        own.or_else(|error| self.reach(whole).find_map(|it| find(it).ok()).ok_or(error))
    }

    fn find_socket(&self, name: &str, whole: &Instance, base: &ModelPose) -> Option<Matrix> {
        match self.piece {
            Piece::BASE => whole.socket(name, base),
            piece => whole.piece_socket(piece, name),
        }
    }

    fn bone(self, name: &str) -> Outcome<Dynamic> {
        self.locate(|whole, base| self.find_bone(name, whole, base))
    }

    fn socket(self, name: &str) -> Outcome<Dynamic> {
        self.locate(|whole, base| {
            self.find_socket(name, whole, base).ok_or_else(|| {
                let graphs: Vec<_> = self.reach(whole).map(|it| it.1.graph()).collect();
                let known = graphs.iter().flat_map(|graph| graph.sockets());
                Error::unknown(graphs[0].name(), "socket", name, known)
            })
        })
    }

    /// A bone, or else a socket, in the world.
    fn world(self, name: &str) -> Outcome<Dynamic> {
        self.locate(|whole, base| {
            let found = self.find_bone(name, whole, base).ok();
            let found = found.or_else(|| self.find_socket(name, whole, base)).ok_or_else(|| {
                let graphs: Vec<_> = self.reach(whole).map(|it| it.1.graph()).collect();
                let known =
                    graphs.iter().flat_map(|it| it.joints().map(|it| it.0).chain(it.sockets()));
                Error::unknown(
                    graphs[0].name(),
                    "bone or socket",
                    name,
                    Vec::from_iter(known).into_iter(),
                )
            })?;
            let Transform { position, rotation, scale } = whole.root();
            let rotation = Quat::from_array(rotation);
            let root =
                Mat4::from_scale_rotation_translation(scale.into(), rotation, position.into());
            Ok((root * Mat4::from_cols_array_2d(&found)).to_cols_array_2d())
        })
    }

    /// The pieces that it stands for: its own, or for a base, all.
    fn reach<'a>(&self, whole: &'a Instance) -> impl Iterator<Item = (Piece, &'a Instance)> {
        let own = whole.pieces().filter(|it| self.covers(it.0));
        own.filter_map(|(piece, _)| Some((piece, whole.piece(piece)?)))
    }
}

pub fn register(engine: &mut Engine) {
    let names = |it: Character| -> Array {
        it.with(|whole| whole.pieces().map(|piece| piece.1.into()).collect())
    };
    engine
        .register_fn("pieces", names)
        .register_fn("piece", Character::find)
        .register_fn("wear", |it: Character, part: &str| it.add(part, None, None))
        .register_fn("attach", |it: Character, prop: &str, at: &str| it.add(prop, Some(at), None))
        .register_fn("attach", |it: Character, prop: &str, at: &str, by: &str| {
            it.add(prop, Some(at), Some(by))
        })
        .register_fn("detach", Character::detach)
        .register_fn("detach", |it: Character, name: &str| it.clone().detach(it.find(name)?))
        .register_fn("bone", Character::bone)
        .register_fn("world", Character::world)
        .register_fn("curve", Character::curve)
        .register_fn("socket", Character::socket);
}
