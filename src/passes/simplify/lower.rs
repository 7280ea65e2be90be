//! Rewrites instructions that write through a pointer as plain stores, so that the variable can be promoted.

use super::Simplifier;
use crate::analysis::root_of;
use crate::ir::{Id, Opcode, View};
use crate::options::Pass;

impl Simplifier<'_> {
    pub(super) fn copy_memory(&mut self, id: Id, target: Id, source: Id) {
        let is_typed = self.edit.pointee(target) == self.edit.pointee(source);
        if !is_typed || !self.may_promote(source) && !self.may_promote(target) {
            return self.keep_access(id);
        }
        let value = self.add(id, View::Load { pointer: source });
        self.add(id, View::Store { pointer: target, value });
    }

    /// `r = modf(value, pointer)` becomes `(r, whole) = modf(value); *pointer = whole`.
    pub(super) fn split_results(&mut self, id: Id, opcode: Opcode, value: Id, pointer: Id) {
        if !self.may_promote(pointer) || self.edit.has_fast_math_mode(id) {
            return self.keep_access(id);
        }
        let ty = self.edit.pair_type(self.edit.type_of(id), self.edit.pointee(pointer));
        let composite = self.add(id, View::Apply { opcode, ty, operands: &[value] });
        let [result, value] = [0, 1].map(|member| self.add(id, View::Extract { composite, path: &[member] }));
        self.edit.replace_ahead(id, result);
        self.add(id, View::Store { pointer, value });
    }

    fn may_promote(&self, pointer: Id) -> bool {
        self.context.runs(Pass::Promote)
            && self.edit.is_plain_type(self.edit.pointee(pointer))
            && self.context.is_local_variable(self.edit, root_of(self.edit, pointer))
    }

    fn keep_access(&mut self, id: Id) {
        let effects = self.context.facts.effects(self.edit, id);
        self.history.record(effects.reads, effects.writes, Id::NONE);
        self.place(id);
    }
}
