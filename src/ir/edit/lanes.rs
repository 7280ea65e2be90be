//! Instructions that are about several lanes.

use spirv::{Capability, GroupOperation, Op, Scope};

use super::Editor;
use crate::ir::{Id, Ids, Inst, Opcode, Type};

impl Editor {
    /// A demote that stands for `kill`, also in remarks. See [`Self::require_demotion`].
    pub fn add_demote(&mut self, kill: Id) -> Id {
        let inst = Inst::new(Op::DemoteToHelperInvocation, Type::NONE).at(self[kill].location);
        let demote = self.raw().add(inst, &[], &[]);
        self.0.origins[demote] = self.origin(kill);
        demote
    }

    /// For a demote, or for asking whether a lane is a helper.
    pub fn require_demotion(&mut self) {
        self.require_capability(Capability::DemoteToHelperInvocation);
        if !self.header.at_least(1, 6) {
            self.require_extension("SPV_EXT_demote_to_helper_invocation");
        }
    }

    /// An operation on the whole subgroup, with the capability that it needs.
    pub fn add_collective(
        &mut self,
        origin: Id,
        (opcode, operation): (Opcode, Option<GroupOperation>),
        ty: Type,
        operands: &[Id],
    ) -> Id {
        self.require_capability(Capability::GroupNonUniform);
        match opcode.row().collective {
            Some(crate::ir::Collective::Own) => {}
            Some(crate::ir::Collective::Combine { .. }) => {
                self.require_capability(Capability::GroupNonUniformArithmetic)
            }
            _ => self.require_capability(Capability::GroupNonUniformBallot),
        }
        let args: Ids = [self.u32_constant(Scope::Subgroup as u32)].iter().chain(operands).copied().collect();
        let inst = Inst::new(opcode.op(), ty).at(self[origin].location);
        let inst = inst.interleaved(if operation.is_some() { 0b10 } else { 0 });
        self.raw().add(inst, &args, operation.map(|it| it as u32).as_slice())
    }
}
