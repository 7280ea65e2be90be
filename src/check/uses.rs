//! Checks that each operand may be used where it is.

use spirv::Op;

use super::definition::{Definition, Marks};
use super::graph::labels;
use super::index::MODULE;
use super::rule::Rule;
use super::walk::{Inst, Walk};

impl Walk<'_> {
    #[inline(always)]
    pub fn uses(&mut self, inst: &Inst, ids: &[u32]) {
        for &id in ids {
            let used = self.get(id);
            if used.offset as usize >= inst.raw.offset {
                self.require(!used.is_missing() && self.may_look_ahead(inst, used), Rule::Declared, inst);
            } else if used.block != MODULE && used.block != self.block {
                self.across_blocks(inst, used, self.block);
            }
            if used.is(Marks::WATCHED) {
                self.watched(inst, id, used);
            }
        }
    }

    #[inline]
    fn may_look_ahead(&self, inst: &Inst, used: &Definition) -> bool {
        use Op::*;
        match inst.op {
            DecorateId
            | MemberDecorateIdEXT
            | DecorateString
            | MemberDecorateString
            | GroupDecorate
            | GroupMemberDecorate
            | EntryPoint
            | ConditionalEntryPointINTEL
            | ExecutionMode
            | ExecutionModeId
            | TypeForwardPointer
            | ExtInstWithForwardRefsKHR => true,
            Branch | BranchConditional | Switch | SelectionMerge | LoopMerge => used.op == Label,
            ExtInst => self.debug_may_look_ahead(inst),
            _ if self.get(inst.id).is(Marks::TYPE) => used.is(Marks::ANNOUNCED),
            // Calls, and the callbacks of cooperative matrices.
            _ => used.op == Function,
        }
    }

    #[inline(always)]
    fn across_blocks(&self, inst: &Inst, used: &Definition, user: u32) {
        if !self.graph.structural.dominates(used.block, user) {
            self.beyond_structure(inst, used, user);
        }
    }

    #[cold]
    fn beyond_structure(&self, inst: &Inst, used: &Definition, user: u32) {
        let function = |block: u32| self.index.blocks[block as usize].function;
        // A non-semantic instruction after a function may name what is in it.
        if user == MODULE {
            return;
        }
        if function(used.block) != function(user) {
            self.require(false, Rule::SameFunction, inst);
        } else if used.op != Op::Label {
            self.require(self.graph.actually_dominates(used.block, user), Rule::Dominance, inst);
        }
    }

    fn watched(&mut self, inst: &Inst, id: u32, used: &Definition) {
        use Op::*;
        let is_remark = || self.block == MODULE || self.get(inst.id).is(Marks::NON_SEMANTIC);
        if used.is(Marks::STORAGE_ONLY) && !used.is(Marks::TYPE) {
            let is_allowed =
                matches!(inst.op, Store | CopyObject | FConvert | SConvert | UConvert | DecorateId);
            self.require(is_allowed, Rule::StorageOnly, inst);
        }
        if used.is(Marks::NON_SEMANTIC) {
            self.require(self.get(inst.id).is(Marks::NON_SEMANTIC), Rule::NonSemanticUse, inst);
        }
        if used.is(Marks::BLOCK_BOUND) && used.block != self.block {
            if used.op == SampledImage {
                self.require(false, Rule::SampledImagePlace, inst);
            } else {
                self.require(is_remark() || inst.op == ExtInst, Rule::AccelerationStructurePlace, inst);
            }
        }
        if used.is(Marks::ROUNDED) {
            self.require(is_remark() || matches!(inst.op, Store | FConvert), Rule::RoundedUse, inst);
        }
        if used.is(Marks::LISTED) && self.block != MODULE {
            self.usage.use_variable(id, inst.raw.offset);
        }
    }

    /// A phi uses each value at the end of the block that it comes from.
    pub fn phi(&mut self, inst: &Inst) {
        let (pairs, rest) = inst.operands.as_chunks();
        let (block, stamp) = (self.block, inst.raw.offset as u32);
        let is_complete =
            rest.is_empty() && pairs.len() == self.graph.nodes[block as usize].predecessors as usize;
        self.require(is_complete, Rule::Phi, inst);
        if !is_complete {
            return;
        }
        self.graph.predecessors(block).for_each(|from| self.awaited_by[from as usize] = stamp);
        for &[value, label] in pairs {
            let (used, label) = (self.get(value), self.get(label));
            let is_awaited = std::mem::take(&mut self.awaited_by[label.block as usize]) == stamp;
            self.require(is_awaited && label.op == Op::Label, Rule::Phi, inst);
            self.require(!used.is_missing(), Rule::Declared, inst);
            self.require(used.ty == inst.ty || used.is_missing(), Rule::Types, inst);
            self.across_blocks(inst, used, label.block);
            if used.is(Marks::WATCHED) {
                self.watched(inst, value, used);
            }
        }
        self.choice(inst);
    }

    /// The grammar cannot tell a switch's labels from its values.
    pub fn cases_are_defined(&self, switch: &Inst) -> bool {
        labels(self.index, switch.raw.offset as u32).all(|label| !self.get(label).is_missing())
    }
}
