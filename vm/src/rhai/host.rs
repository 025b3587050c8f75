//! What a tool that stands a character on test ground tells its scripts.

use std::fmt;
use std::sync::Arc;

use glam::Vec3;

use super::Character;

type Hook = Arc<dyn Fn() + Send + Sync>;

#[derive(Clone, Default)]
pub(super) struct Host {
    /// What it is called in its scene, if it was added to one.
    pub name: Option<String>,
    /// How far a moving floor has taken the root. A script's positions of the root leave that out.
    carried: Vec3,
    before_evaluate: Option<Hook>,
}

impl fmt::Debug for Host {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        f.debug_struct("Host").field("carried", &self.carried).finish_non_exhaustive()
    }
}

impl Host {
    pub fn named(self, name: &str) -> Self {
        Self { name: Some(name.into()), ..self }
    }

    /// A position of the root in the world, as a script knows it.
    pub fn uncarried(&self, position: [f32; 3]) -> [f32; 3] {
        (Vec3::from(position) - self.carried).into()
    }

    /// The reverse of that.
    pub fn in_world(&self, position: [f32; 3]) -> [f32; 3] {
        // Unlike adding zero, taking it away keeps the sign of a zero.
        (Vec3::from(position) - (Vec3::ZERO - self.carried)).into()
    }

    /// Call it before a script has the character evaluated.
    pub fn prepare(&self) {
        self.before_evaluate.iter().for_each(|hook| hook());
    }
}

/// Says how far a moving floor has taken a character, so that its scripts can steer it as on a still one.
pub fn set_carried(character: &Character, by: [f32; 3]) {
    character.host().carried = by.into();
}

/// Has `hook` called whenever a script is about to have a character evaluated, or one that joins its scene later.
pub fn before_evaluate(character: &Character, hook: impl Fn() + Send + Sync + 'static) {
    character.host().before_evaluate = Some(Arc::new(hook));
}
