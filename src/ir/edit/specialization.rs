//! Changes specialization constants in place, so that the arrays and workgroups which they size follow.

use spirv::{Decoration, Op};

use super::Editor;
use crate::binary::{self, newer};
use crate::ir::{Constant, Flags, Id, Literals, Opcode, Precision};

impl Editor {
    fn set_number(&mut self, id: Id, opcode: u32) {
        self.raw()[id].set_syntax(binary::syntax(opcode).expect("these opcodes are in the grammar"));
    }

    fn copy_operands(&mut self, from: Id, to: Id) {
        let (args, literals) = (self.owned_args(from), Literals::from_slice(self.literals(from)));
        self.raw().set_operands(to, &args, &literals);
    }

    /// Gives a scalar specialization constant another default.
    pub fn set_default(&mut self, id: Id, bits: u64) {
        let constant = self.splat(self[id].ty, bits);
        let op = match self[constant].op {
            Op::ConstantTrue => Op::SpecConstantTrue,
            Op::ConstantFalse => Op::SpecConstantFalse,
            _ => Op::SpecConstant,
        };
        self.set_number(id, op as u32);
        self.copy_operands(constant, id);
    }

    /// Makes a declaration an ordinary constant if it is to be baked in, or is made only of those.
    pub fn settle_constant(&mut self, id: Id, is_baked: bool) {
        let is_derived = || self.args(id).iter().all(|&arg| self.is_constant(arg));
        let opcode = match self[id].op {
            Op::SpecConstantTrue if is_baked => Op::ConstantTrue as u32,
            Op::SpecConstantFalse if is_baked => Op::ConstantFalse as u32,
            Op::SpecConstant if is_baked => Op::Constant as u32,
            Op::SpecConstantStringAMDX if is_baked => Op::ConstantStringAMDX as u32,
            _ if self[id].number() == newer::SPEC_CONSTANT_DATA && is_baked => newer::CONSTANT_DATA,
            Op::SpecConstantComposite if is_derived() => Op::ConstantComposite as u32,
            Op::SpecConstantCompositeReplicateEXT if is_derived() => Op::ConstantCompositeReplicateEXT as u32,
            // A decoration such as a rounding mode is about the operation, and changes its result.
            Op::SpecConstantOp if is_derived() && self.is_plain(id) && !self.is_opaque(id) => {
                let Some(value) = self.evaluate_operation(id) else { return };
                self.copy_operands(value, id);
                self.0[id].interleave = 0;
                self.0[id].flags -= Flags::ANY_DECORATION;
                self[value].number()
            }
            _ => return,
        };
        self.set_number(id, opcode);
        let module = self.raw();
        module.remove_decoration(id, Decoration::SpecId);
        let constancy = module.constant_flags(id);
        if !module[id].is(Flags::UNMODELLED) {
            module[id].flags |= constancy;
        }
        if module.annotations(id).all(|note| note.is_name()) {
            module[id].flags -= Flags::PINNED;
            if module.is_constant(id) && !module[id].is(Flags::ANY_DECORATION) {
                module.offer_for_interning(id).inspect(|&twin| self.replace(id, twin));
            }
        }
    }

    fn evaluate_operation(&mut self, id: Id) -> Option<Id> {
        let (&opcode, indices) = self.literals(id).split_first()?;
        let (opcode, indices) = (Opcode::from_core(Op::from_u32(opcode)?), Literals::from_slice(indices));
        let (ty, form) = (self[id].ty, self.numeric_of(id)?);
        if opcode == Opcode::CompositeExtract {
            let whole = *self.args(id).first()?;
            let member =
                indices.iter().try_fold(whole, |whole, &index| self.constant_member(whole, index))?;
            return (self[member].ty == ty && self.is_constant(member)).then_some(member);
        }
        let operands: Vec<Constant> =
            self.args(id).iter().map(|&arg| Constant::of(self, arg)).collect::<Option<_>>()?;
        let components = if opcode == Opcode::VectorShuffle {
            let all: Vec<u64> = operands.iter().flat_map(|operand| operand.components.clone()).collect();
            indices.iter().map(|&pick| all.get(pick as usize).copied()).collect::<Option<_>>()?
        } else {
            opcode.evaluate(form, &operands, Precision::Exact)?.components
        };
        (components.len() == form.1).then(|| self.numeric_constant(ty, &components))
    }
}
