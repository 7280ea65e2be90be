//! Removes stores that are overwritten or change nothing, and merges those to one vector.
//!
//! ```text
//! out = v; out.w = 1     =>     out = insert(1, v, 3)
//! ```
//!
//! A merged store writes only components that were written before.

use super::Simplifier;
use crate::ir::{Id, Ids, Memory, Shape, Traits, View};
use crate::options::Pass;

const UNSHARED: Memory = Memory::LOCAL.union(Memory::OUTPUT);

impl Simplifier<'_> {
    pub(super) fn store(&mut self, id: Id, pointer: Id, value: Id) {
        let effects = self.context.facts.effects(self.edit, id);
        let memory = effects.writes;
        let is_ordinary = effects.has(Traits::ONLY_WRITES)
            && !self.context.facts.access(self.edit, pointer).memory.is_empty();
        if is_ordinary && self.context.runs(Pass::DeadStores) {
            let is_unchanged = UNSHARED.contains(memory)
                && self.content(pointer, pointer, memory).is_some_and(|content| content.value == value);
            if is_unchanged || self.edit.is_undef(value) && Memory::LOCAL.contains(memory) {
                return self.context.count(Pass::DeadStores);
            }
            // Through an untyped pointer, a store of another type may cover other bytes.
            let earlier = self.history.unseen_store(pointer, memory);
            if earlier.is_some_and(|it| self.edit.type_of(it.value) == self.edit.type_of(value)) {
                self.context.count(Pass::DeadStores);
                self.remove_store(pointer);
            }
        }
        let may_merge = is_ordinary && UNSHARED.contains(memory) && self.context.runs(Pass::MergeStores);
        if may_merge && self.merge_store(id, pointer, value, memory).is_some() {
            return self.context.count(Pass::MergeStores);
        }
        self.history.record(effects.reads, memory, if is_ordinary { pointer } else { Id::NONE });
        if is_ordinary && self.edit.may_gain_uses(value) {
            self.history.remember(pointer, value, id, self.dominance.here());
        }
        self.place(id);
    }

    /// Stores the whole vector in place of one component, if that makes the earlier stores needless.
    fn merge_store(&mut self, store: Id, pointer: Id, value: Id, memory: Memory) -> Option<()> {
        let View::Chain { base, indices: &[ref outer @ .., index], is_in_bounds, .. } =
            self.edit.view(pointer)
        else {
            return None;
        };
        let ty = outer.iter().try_fold(self.edit.pointee(base), |ty, &it| self.edit.indexed_type(ty, it))?;
        let Shape::Vector { count, .. } = self.edit.shape(ty) else { return None };
        let own =
            self.edit.constant_index(index).filter(|&own| own < count && self.edit.may_gain_uses(value))?;
        let (outer, class) = (Ids::from_slice(outer), self.edit.storage_class(pointer)?);
        let vector = if let Some((whole, composite)) = self.mergeable(pointer, &outer, memory) {
            self.remove_store(whole);
            self.add(store, View::Insert { value, composite, path: &[own] })
        } else {
            let sibling = |other: u32| {
                let index = self.edit.splat(self.edit.type_of(index), other.into());
                self.mergeable(pointer, &[&outer[..], &[index]].concat(), memory)
            };
            let (siblings, mut parts): (Ids, Ids) =
                (0..count).filter(|&it| it != own).map(sibling).collect::<Option<_>>()?;
            siblings.into_iter().for_each(|sibling| self.remove_store(sibling));
            parts.insert(own as usize, value);
            self.add(store, View::Construct { ty, parts: &parts })
        };
        let whole = if outer.is_empty() {
            base
        } else {
            let ty = self.edit.pointer_type(class, ty);
            self.add(store, View::Chain { ty, base, indices: &outer, is_in_bounds })
        };
        self.add(store, View::Store { pointer: whole, value: vector });
        Some(())
    }

    /// The pointer like `chain` that has these indices, and a value stored there that nothing has read
    /// or overwritten.
    fn mergeable(&self, chain: Id, indices: &[Id], memory: Memory) -> Option<(Id, Id)> {
        let pointer = self.values.find_chain(self.edit, chain, indices)?;
        self.history.unseen_store(pointer, memory)?;
        Some((pointer, self.content(pointer, pointer, memory)?.value))
    }

    /// Its value is forgotten too, or the store that takes its place could seem to change nothing.
    fn remove_store(&mut self, pointer: Id) {
        self.edit.erase(self.history.forget(pointer).store);
    }
}
