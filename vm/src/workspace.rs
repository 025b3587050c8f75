//! The working memory of update and evaluate. There is one for each thread, shared by all the
//! instances that run on it, so that it stays in the cache and an instance stays small.

use std::cell::RefCell;

use posec_assets::Spare;
use posec_kernels::{Row, has_standard_floats, with_standard_floats};

use crate::evaluate::Plan;

/// How much of each part a graph needs. The compiler works it out, so a frame never asks for more.
#[derive(Clone, Copy, Default)]
pub struct Needs {
    pub scratch: usize,
    pub rows: usize,
    /// The words of the logic block, which bound the records of a recipe and their entries.
    pub recipe: usize,
    /// The joints of the largest skeleton that a clip is decoded for.
    pub spare: usize,
}

impl Needs {
    #[inline]
    #[must_use]
    pub fn max(self, other: Self) -> Self {
        Self {
            scratch: self.scratch.max(other.scratch),
            rows: self.rows.max(other.rows),
            recipe: self.recipe.max(other.recipe),
            spare: self.spare.max(other.spare),
        }
    }
}

#[derive(Default)]
pub struct Workspace {
    has: Needs,
    pub scratch: Vec<u32>,
    pub poses: Vec<Row>,
    pub plan: Plan,
    pub spare: Spare,
}

thread_local! {
    static WORKSPACE: RefCell<Workspace> = RefCell::default();
}

impl Workspace {
    #[cold]
    fn grow(&mut self, needs: Needs) {
        let has = &mut self.has;
        *has = has.max(needs);
        self.spare = Spare::for_joints(has.spare);
        self.scratch.resize(has.scratch, 0);
        self.poses.resize(has.rows, bytemuck::Zeroable::zeroed());
        self.plan = Plan::new(has.recipe);
    }

    #[inline]
    fn fitted(&mut self, needs: Needs) -> &mut Self {
        if needs.scratch > self.has.scratch
            || needs.rows > self.has.rows
            || needs.recipe > self.has.recipe
            || needs.spare > self.has.spare
        {
            self.grow(needs);
        }
        self
    }

    /// Runs code with standard floats in this thread's workspace; or in a new one, if an extern has come back in to
    /// run another instance, or the thread is ending.
    #[inline(always)]
    pub fn with(needs: Needs, code: impl FnMut(&mut Workspace)) {
        Self::with_floats(needs, false, code);
    }

    /// The same, but code that suits `any_mode` is spared the few nanoseconds that it takes to ask for the thread's.
    #[inline(always)]
    pub fn with_floats(needs: Needs, any_mode: bool, mut code: impl FnMut(&mut Workspace)) {
        if !((any_mode || has_standard_floats()) && Self::with_shared(needs, &mut code)) {
            Self::with_any(needs, &mut code);
        }
    }

    /// False if the thread's own cannot be had.
    #[inline(always)]
    fn with_shared(needs: Needs, code: &mut (impl FnMut(&mut Workspace) + ?Sized)) -> bool {
        let ran = WORKSPACE.try_with(|shared| {
            shared.try_borrow_mut().map(|mut own| code(own.fitted(needs))).is_ok()
        });
        ran == Ok(true)
    }

    #[cold]
    fn with_any(needs: Needs, code: &mut dyn FnMut(&mut Workspace)) {
        with_standard_floats(|| {
            if !Self::with_shared(needs, code) {
                code(Workspace::default().fitted(needs));
            }
        });
    }
}
