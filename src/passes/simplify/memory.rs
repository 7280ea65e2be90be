//! Follows what memory holds, and forwards that to loads.
//!
//! There is no graph of memory states. The walk gives each access a time, and the [`History`](super::History)
//! keeps the writes in that order. Take a Private struct `s`, and two buffers `a` and `b` that may overlap:
//!
//! ```text
//! time 1    s.x = 1
//! time 2    v = a.n
//!           if c {
//! time 3        s.y = 2
//! time 4        b.m = 3
//!           }
//!           use(s.x)       1: the only later write to `s` is at time 3, and it is to another member
//! time 5    use(a.n)       loaded again: the write at time 4 may overlap it
//! time 6    loop {         counts as a write to all of `s`, since its body has one
//! time 7        use(s.x)   loaded again
//! time 8        s.y = 4
//!           }
//! ```
//!
//! This is enough because the code is structured. Every path between two places runs through code that
//! lies between them in program order, or in a loop around the later one. So a value still holds if
//! its access dominates, and nothing that may overlap was written at a later time. The write at time 4
//! counts even for a load in an `else` arm, which loses a little and saves a join at every merge.

use spirv::StorageClass;

use super::Simplifier;
use super::history::Content;
use crate::ir::{Id, Ids, Literals, Memory, Module, Traits, View};
use crate::options::Pass;

impl Simplifier<'_> {
    /// The value that `pointer` holds here, if it is known. `part` points to what is wanted of it.
    pub(super) fn content(&self, pointer: Id, part: Id, memory: Memory) -> Option<Content> {
        let facts = &self.context.facts;
        let content = self.history.last_content(pointer).filter(|it| self.dominance.dominates(it.point))?;
        // A helper lane's stores to buffers vanish.
        let may_have_vanished =
            content.store.is_some() && facts.has_helper_lanes && memory.intersects(Memory::DEVICE);
        let misses = |written| !facts.may_overlap(self.edit, written, part);
        (!may_have_vanished && self.history.is_intact(content, memory, misses)).then_some(content)
    }

    /// The same value, if `load` may take from it what it reads through `part`.
    fn value_for(&self, load: Id, pointer: Id, part: Id, memory: Memory) -> Option<Id> {
        let Content { value, store, .. } = self.content(pointer, part, memory)?;
        // An earlier load with relaxed precision may have read less than is there.
        (store.is_some() || !self.edit.is_relaxed(value) || self.edit.is_relaxed(load)).then_some(value)
    }

    pub(super) fn load(&mut self, id: Id, pointer: Id) -> Option<Id> {
        let effects = self.context.facts.effects(self.edit, id);
        let may_forward = effects.has(Traits::MERGE) && self.context.runs(Pass::ForwardMemory);
        if may_forward {
            // Through an untyped pointer, each access has a type of its own.
            let is_alike = |&value: &Id| self.edit.type_of(value) == self.edit.type_of(id);
            if let Some(value) = self.value_for(id, pointer, pointer, effects.reads).filter(is_alike) {
                self.context.count(Pass::ForwardMemory);
                return Some(value);
            }
            if let Some(part) = self.load_from_whole(id, pointer, effects.reads) {
                return Some(part);
            }
        }
        self.history.record(effects.reads, effects.writes, Id::NONE);
        if may_forward {
            self.history.remember(pointer, id, Id::NONE, self.dominance.here());
        }
        None
    }

    /// Takes a member out of the smallest composite around it whose value is known. An input vector is
    /// always loaded whole, since its other components are likely to be wanted too.
    fn load_from_whole(&mut self, load: Id, pointer: Id, memory: Memory) -> Option<Id> {
        let View::Chain { base, indices, .. } = self.edit.view(pointer) else { return None };
        let (indices, mut path) = (Ids::from_slice(indices), Literals::new());
        for (length, &index) in indices.iter().enumerate().rev() {
            path.insert(0, self.edit.constant_index(index)?);
            let outer = self.values.find_chain(self.edit, pointer, &indices[..length]);
            let Some(outer) = outer.filter(|&outer| has_member(self.edit, outer, &path)) else { continue };
            let composite = match self.value_for(load, outer, pointer, memory) {
                Some(value) => value,
                None if outer == base && is_input_vector(self.edit, base) => {
                    self.add(load, View::Load { pointer: base })
                }
                None => continue,
            };
            return Some(self.add(load, View::Extract { composite, path: &path }));
        }
        None
    }
}

fn is_input_vector(module: &Module, variable: Id) -> bool {
    module.is_variable(variable)
        && matches!(module.pointer(variable), Some((StorageClass::Input, ty)) if module.numeric(ty).is_some())
}

fn has_member(module: &Module, pointer: Id, path: &[u32]) -> bool {
    let ty = module.pointee(pointer);
    module.is_plain_type(ty) && module.type_within(ty, path).is_some()
}
