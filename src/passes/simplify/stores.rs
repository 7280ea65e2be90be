//! Removes stores that are overwritten or change nothing, and merges those to one vector.
//!
//! ```text
//! out = v; out.w = 1     =>     out = insert(1, v, 3)
//! ```
//!
//! A merged store writes only components that were written before.

use spirv::Op;

use super::Simplifier;
use crate::ir::{Flags, Id, Ids, Memory, Shape, Traits};
use crate::options::Pass;

const UNSHARED: Memory = Memory::LOCAL.union(Memory::OUTPUT);

impl Simplifier<'_> {
    pub(super) fn store(&mut self, id: Id) {
        let effects = self.context.facts.effects(self.module, id);
        let (pointer, value, memory) = (self.module.arg(id, 0), self.module.arg(id, 1), effects.writes);
        let is_ordinary = effects.has(Traits::ONLY_WRITES)
            && !self.context.facts.access(self.module, pointer).memory.is_empty();
        if is_ordinary && self.context.runs(Pass::DeadStores) {
            let is_unchanged = UNSHARED.contains(memory)
                && self.content(pointer, pointer, memory).is_some_and(|content| content.value == value);
            if is_unchanged || self.module.is_undef(value) && Memory::LOCAL.contains(memory) {
                return self.context.count(Pass::DeadStores);
            }
            // Through an untyped pointer, a store of another type may cover other bytes.
            let is_covered =
                |&earlier: &Id| self.module[self.module.arg(earlier, 1)].ty == self.module[value].ty;
            if let Some(earlier) = self.history.unseen_store(pointer, memory).filter(is_covered) {
                self.context.count(Pass::DeadStores);
                self.remove_store(earlier);
            }
        }
        if is_ordinary
            && UNSHARED.contains(memory)
            && self.context.runs(Pass::MergeStores)
            && self.merge_store(id, memory).is_some()
        {
            return self.context.count(Pass::MergeStores);
        }
        self.history.record(effects.reads, memory, if is_ordinary { pointer } else { Id::NONE });
        if is_ordinary && self.may_gain_uses(value) {
            self.remember(pointer, value, id);
        }
        self.place(id);
    }

    /// A decoration may limit how a value is used: a conversion with a rounding mode can only be stored.
    fn may_gain_uses(&self, value: Id) -> bool {
        self.module.is_plain(value)
            && (!self.module[value].is(Flags::PINNED) || self.module[value].is(Flags::GLOBAL))
    }

    /// Stores the whole vector in place of one component, if that makes the earlier stores needless.
    fn merge_store(&mut self, store: Id, memory: Memory) -> Option<()> {
        let (pointer, value) = (self.module.arg(store, 0), self.module.arg(store, 1));
        let (op, mut chain) = (self.module[pointer].op, self.module.owned_args(pointer));
        let index = chain.pop().filter(|_| self.module[pointer].is_access_chain() && !chain.is_empty())?;
        let ty = chain[1..]
            .iter()
            .try_fold(self.module.pointee(chain[0]), |ty, &it| self.module.indexed_type(ty, it))?;
        let Shape::Vector { count, .. } = self.module.shape(ty) else { return None };
        let lane =
            self.module.constant_index(index).filter(|&lane| lane < count && self.may_gain_uses(value))?;
        let class = self.module.storage_class(pointer)?;
        let whole =
            if chain.len() == 1 { Some(chain[0]) } else { self.values.find_chain(self.module, op, &chain) };
        let vector = if let Some((earlier, old)) = whole.and_then(|whole| self.mergeable(whole, memory)) {
            self.remove_store(earlier);
            self.add(store, Op::CompositeInsert, ty, &[value, old], &[lane])
        } else {
            let (mut earlier, mut components) = (Ids::new(), Ids::new());
            for other in (0..count).filter(|&other| other != lane) {
                let index = self.module.splat(self.module[index].ty, other.into());
                let sibling = self.values.find_chain(self.module, op, &[&chain[..], &[index]].concat())?;
                let (store, component) = self.mergeable(sibling, memory)?;
                earlier.push(store);
                components.push(component);
            }
            earlier.into_iter().for_each(|store| self.remove_store(store));
            components.insert(lane as usize, value);
            self.add(store, Op::CompositeConstruct, ty, &components, &[])
        };
        let whole = match chain[..] {
            [base] => base,
            _ => {
                let pointer_type = self.module.pointer_type(class, ty);
                self.add(store, op, pointer_type, &chain, &[])
            }
        };
        self.add(store, Op::Store, Id::NONE, &[whole, vector], &[]);
        Some(())
    }

    /// A store to `pointer` that nothing has read or overwritten, and its value.
    fn mergeable(&self, pointer: Id, memory: Memory) -> Option<(Id, Id)> {
        Some((self.history.unseen_store(pointer, memory)?, self.content(pointer, pointer, memory)?.value))
    }

    /// Its value is forgotten too, or the store that takes its place could seem to change nothing.
    fn remove_store(&mut self, store: Id) {
        self.history.forget(self.module.arg(store, 0));
        self.module.erase(store);
    }
}
