//! The `var`s that are held in registers. Each branch takes a copy, so copies share their pages.

use std::rc::Rc;

use super::value::Value;

const PAGE: usize = 128;

/// Innermost last.
#[derive(Clone, Default)]
pub struct Vars {
    pages: Rc<Vec<Rc<Vec<Value>>>>,
}

impl Vars {
    pub fn len(&self) -> usize {
        self.pages.last().map_or(0, |last| (self.pages.len() - 1) * PAGE + last.len())
    }

    pub fn get(&self, index: usize) -> &Value {
        &self.pages[index / PAGE][index % PAGE]
    }

    pub fn set(&mut self, index: usize, value: Value) {
        Rc::make_mut(&mut Rc::make_mut(&mut self.pages)[index / PAGE])[index % PAGE] = value;
    }

    /// Gives the new one's index.
    pub fn push(&mut self, value: Value) -> usize {
        let index = self.len();
        let pages = Rc::make_mut(&mut self.pages);
        pages.resize_with(index / PAGE + 1, Rc::default);
        Rc::make_mut(&mut pages[index / PAGE]).push(value);
        index
    }

    pub fn truncate(&mut self, len: usize) {
        if self.len() > len {
            let pages = Rc::make_mut(&mut self.pages);
            pages.truncate(len / PAGE + 1);
            Rc::make_mut(&mut pages[len / PAGE]).truncate(len % PAGE);
        }
    }

    /// The indices at which two copies hold different values.
    pub fn differences<'a>(&'a self, other: &'a Vars) -> impl Iterator<Item = usize> + 'a {
        let pages = if Rc::ptr_eq(&self.pages, &other.pages) { &[][..] } else { &self.pages[..] };
        let changed =
            pages.iter().zip(&*other.pages).enumerate().filter(|(_, (a, b))| !Rc::ptr_eq(a, b));
        changed.flat_map(|(page, (a, b))| {
            (page * PAGE..)
                .zip(a.iter().zip(&**b))
                .filter(|(_, (a, b))| a != b)
                .map(|(index, _)| index)
        })
    }
}
