//! Keeps an analysis until an edit outdates it.

use std::cell::RefCell;
use std::rc::Rc;

use crate::ir::{Id, Module};

/// The last result, with the function that it is about and the module's revision then.
pub struct Cached<T>(RefCell<Option<(Id, u64, Rc<T>)>>);

impl<T> Default for Cached<T> {
    fn default() -> Self {
        Self(RefCell::new(None))
    }
}

impl<T> Cached<T> {
    /// `subject` is a function, or [`Id::NONE`] for the whole module.
    pub fn get(&self, module: &Module, subject: Id, analyse: impl FnOnce() -> T) -> Rc<T> {
        let mut slot = self.0.borrow_mut();
        slot.take_if(|(own, revision, _)| (*own, *revision) != (subject, module.revision()));
        slot.get_or_insert_with(|| (subject, module.revision(), Rc::new(analyse()))).2.clone()
    }
}
