//! Rewrites what naga refuses into what it accepts. Both sides get the same treatment.

use spirv::{Capability, Op, StorageClass};

use crate::verify::cells::Scalar;
use crate::verify::module::{Inst, Module};

/// Returns the variable that says whether the invocation has been demoted, if it can be.
/// The wrapper then discards it at the very end, so that its neighbours keep their derivatives.
pub fn lower(module: &mut Module) -> Option<u32> {
    let is_refused = |inst: &Inst| match inst.op {
        Op::Extension => ["SPV_EXT_demote_to_helper_invocation", "SPV_KHR_terminate_invocation"]
            .contains(&&*crate::binary::string(&inst.operands)),
        Op::Capability => inst.operands[0] == Capability::DemoteToHelperInvocation as u32,
        _ => false,
    };
    module.preamble.retain(|inst| !is_refused(inst));
    let demotes = module
        .code
        .iter()
        .any(|inst| matches!(inst.op, Op::DemoteToHelperInvocation | Op::IsHelperInvocationEXT));
    let is_demoted = demotes.then(|| {
        let boolean = module.intern(Op::TypeBool, 0, &[]);
        let (no, yes) =
            (module.declare(Op::ConstantFalse, boolean, &[]), module.declare(Op::ConstantTrue, boolean, &[]));
        let variable = module.add_variable(StorageClass::Private, boolean);
        module.globals.last_mut().expect("the variable is the last").operands.push(no);
        (variable, yes)
    });
    for inst in std::mem::take(&mut module.code) {
        let lowered = match (inst.op, is_demoted) {
            (Op::TerminateInvocation, _) => Inst::plain(Op::Kill, &[]),
            (Op::DemoteToHelperInvocation, Some((variable, yes))) => Inst::plain(Op::Store, &[variable, yes]),
            (Op::IsHelperInvocationEXT, Some((variable, _))) => {
                Inst { op: Op::Load, operands: vec![variable], ..inst }
            }
            (Op::CopyLogical, _) => {
                let from = module.get(inst.operands[0]).ty;
                Inst {
                    op: Op::CompositeConstruct,
                    operands: copy_members(module, inst.operands[0], from, inst.ty),
                    ..inst
                }
            }
            _ => inst,
        };
        module.code.push(lowered);
    }
    is_demoted.map(|it| it.0)
}

fn copy_members(module: &mut Module, value: u32, from: u32, to: u32) -> Vec<u32> {
    let types =
        module.members(from).unwrap_or_default().into_iter().zip(module.members(to).unwrap_or_default());
    let copy = |(index, (from, to))| {
        let member = module.emit(Op::CompositeExtract, from, &[value, index]);
        if from == to {
            return member;
        }
        let members = copy_members(module, member, from, to);
        module.emit(Op::CompositeConstruct, to, &members)
    };
    (0..).zip(types).map(copy).collect()
}

/// Turns the specialization constants into plain ones, as far as their values are known.
pub fn freeze(module: &mut Module) {
    module
        .annotations
        .retain(|inst| inst.op != Op::Decorate || inst.operands[1] != spirv::Decoration::SpecId as u32);
    for mut inst in module.globals.clone() {
        let boolean = |value| if value == 0 { Op::ConstantFalse } else { Op::ConstantTrue };
        match (inst.op, module.integer(inst.id).filter(|_| inst.op == Op::SpecConstantOp)) {
            (Op::SpecConstant, _) => inst.op = Op::Constant,
            (Op::SpecConstantTrue | Op::SpecConstantFalse, _) => {
                inst.op = boolean((inst.op == Op::SpecConstantTrue).into())
            }
            (Op::SpecConstantComposite, _) => inst.op = Op::ConstantComposite,
            (_, Some(value)) if module.get(inst.ty).op == Op::TypeBool => {
                (inst.op, inst.operands) = (boolean(value), Vec::new())
            }
            (_, Some(value)) if matches!(module.scalar(inst.ty), Some(Scalar { bits: 32, .. })) => {
                (inst.op, inst.operands) = (Op::Constant, vec![value])
            }
            _ => continue,
        }
        module.redefine(inst);
    }
}
