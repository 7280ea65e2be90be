//! Plants one fault in a module, to see whether the harness notices.

use fastrand::Rng;
use rspirv::binary::Assemble;
use rspirv::dr::{Instruction, Module, Operand};
use spirv::Op;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Fault {
    SwapOperands,
    ChangeConstant,
    InvertBranch,
    DropStore,
    HoistSubgroupOperation,
}

impl Fault {
    pub const ALL: [Self; 5] = [
        Self::SwapOperands,
        Self::ChangeConstant,
        Self::InvertBranch,
        Self::DropStore,
        Self::HoistSubgroupOperation,
    ];
}

/// `None` if the module has no place for the fault. The result may be invalid.
pub fn plant(words: &[u32], fault: Fault, rng: &mut Rng) -> Option<Vec<u32>> {
    let mut module = rspirv::dr::load_words(words).ok()?;
    let mut places = Vec::new();
    for (function, body) in module.functions.iter().enumerate() {
        for (block, code) in body.blocks.iter().enumerate() {
            places.extend((0..code.instructions.len()).map(|position| [function, block, position]));
        }
    }
    rng.shuffle(&mut places);
    places.into_iter().find_map(|place| plant_at(&mut module, fault, place))?;
    Some(module.assemble())
}

fn plant_at(module: &mut Module, fault: Fault, [function, block, position]: [usize; 3]) -> Option<()> {
    use Op::*;
    let blocks = &mut module.functions[function].blocks;
    let inst = &mut blocks[block].instructions[position];
    let op = inst.class.opcode;
    let is_ordering = (UGreaterThan..=SLessThanEqual).contains(&op)
        || (FOrdLessThan..=FUnordGreaterThanEqual).contains(&op);
    match fault {
        Fault::SwapOperands if is_ordering || matches!(op, FSub | FDiv | ISub | MatrixTimesMatrix) => {
            inst.operands.swap(0, 1)
        }
        Fault::InvertBranch if op == BranchConditional => inst.operands.swap(1, 2),
        Fault::DropStore if op == Store || op == ImageWrite => {
            _ = blocks[block].instructions.remove(position)
        }
        Fault::ChangeConstant
            if matches!(
                op,
                FAdd | FSub | FMul | FDiv | VectorTimesScalar | IAdd | IMul | CompositeConstruct
            ) =>
        {
            let globals = &mut module.types_global_values;
            let (operand, mut changed) = inst
                .operands
                .iter_mut()
                .find_map(|it| changed_constant(globals, it.id_ref_any()?).map(|new| (it, new)))?;
            let header = module.header.as_mut()?;
            (changed.result_id, *operand) = (Some(header.bound), Operand::IdRef(header.bound));
            header.bound += 1;
            globals.push(changed);
        }
        Fault::HoistSubgroupOperation if (GroupNonUniformAll..=GroupNonUniformLogicalXor).contains(&op) => {
            let arm = Operand::IdRef(blocks[block].label_id()?);
            let is_header = |code: &[Instruction]| matches!(code, [.., merge, branch] if merge.class.opcode == SelectionMerge && merge.operands[0] != arm && branch.operands.contains(&arm));
            let header = blocks.iter().position(|it| is_header(&it.instructions))?;
            let inst = blocks[block].instructions.remove(position);
            let end = blocks[header].instructions.len() - 2;
            blocks[header].instructions.insert(end, inst);
        }
        _ => return None,
    }
    Some(())
}

/// A float grows by a tenth, or from zero to a tenth; an integer grows by one.
fn changed_constant(globals: &[Instruction], id: u32) -> Option<Instruction> {
    let find = |id| globals.iter().find(|inst| inst.result_id == Some(id));
    let mut constant = find(id).filter(|inst| inst.class.opcode == Op::Constant)?.clone();
    let ty = find(constant.result_type?).filter(|ty| ty.operands[0] == Operand::LiteralBit32(32))?;
    let Operand::LiteralBit32(bits) = &mut constant.operands[0] else { return None };
    *bits = match (ty.class.opcode, f32::from_bits(*bits)) {
        (Op::TypeInt, _) => bits.wrapping_add(1),
        (_, 0.0) => 0.1f32.to_bits(),
        (_, value) => (value * 1.1).to_bits(),
    };
    Some(constant)
}
