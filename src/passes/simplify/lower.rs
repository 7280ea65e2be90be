//! Rewrites instructions that write through a pointer as plain stores, so that the variable can be promoted.

use spirv::Op;

use super::Simplifier;
use crate::ir::{Flags, GlslOp, Id, Inst};
use crate::options::Pass;

impl Simplifier<'_> {
    /// Returns true if other instructions have taken the place of `id`.
    #[inline]
    pub(super) fn lower(&mut self, id: Id) -> bool {
        let inst = self.module[id];
        let struct_form = match (inst.op, inst.glsl) {
            (Op::CopyMemory, _) => None,
            (_, Some(GlslOp::Modf)) => Some(GlslOp::ModfStruct),
            (_, Some(GlslOp::Frexp)) => Some(GlslOp::FrexpStruct),
            _ => return false,
        };
        let &[first, second] = self.module.args(id) else { return false };
        let pointee = self.module.pointee(second);
        let is_local = |pointer| {
            self.context.is_local_variable(self.module, self.context.facts.access(self.module, pointer).root)
        };
        let is_worthwhile = self.context.runs(Pass::Promote)
            && (is_local(second) || struct_form.is_none() && is_local(first));
        if !is_worthwhile
            || inst.is(Flags::PINNED | Flags::FAST_MATH_MODE)
            || !self.module.literals(id).is_empty()
            || !self.module[pointee].is(Flags::PLAIN)
        {
            return false;
        }
        let (target, value) = match struct_form {
            None if self.module.pointee(first) != pointee => return false,
            None => (first, self.add(id, Op::Load, pointee, &[second], &[])),
            Some(glsl) => {
                let ty = self.module.pair_type(inst.ty, pointee);
                let strictness = inst.flags & (Flags::NO_CONTRACTION | Flags::INVARIANT);
                let pair = self.module.add(
                    Inst::new(Op::ExtInst, ty).at(inst.location).flagged(strictness),
                    &[first],
                    &[],
                );
                self.module[pair].glsl = Some(glsl);
                self.inst(pair);
                let result = self.add(id, Op::CompositeExtract, inst.ty, &[pair], &[0]);
                self.module.replace(id, result);
                (second, self.add(id, Op::CompositeExtract, pointee, &[pair], &[1]))
            }
        };
        self.add(id, Op::Store, Id::NONE, &[target, value], &[]);
        true
    }
}
