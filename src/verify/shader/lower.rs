//! Rewrites what naga refuses into what it accepts. Both sides get the same treatment.

use spirv::{BuiltIn, Capability, Decoration, Dim, ExecutionModel, ImageFormat, Op, StorageClass};

use crate::verify::cells::{Number, Scalar};
use crate::verify::module::{Entry, Inst, Module};

/// Changes what reflection sees: storage images get a format, there is one view, and integer outputs are flat.
pub fn lower_interface(module: &mut Module, entry: &mut Entry) {
    let is_formatless = |inst: &&Inst| {
        inst.op == Op::TypeImage
            && inst.operands[1] != Dim::DimSubpassData as u32
            && inst.operands[5..7] == [2, 0]
    };
    for mut image in module.globals.iter().filter(is_formatless).cloned().collect::<Vec<_>>() {
        image.operands[6] = match module.scalar(image.operands[0]).map(|it| it.number) {
            Some(Number::Signed) => ImageFormat::Rgba32i,
            Some(Number::Unsigned) => ImageFormat::Rgba32ui,
            _ => ImageFormat::Rgba32f,
        } as u32;
        module.redefine_type(image.clone());
        module.redefine(image);
    }
    for variable in
        entry.interface.iter().copied().filter(|&it| module.get(it).op == Op::Variable).collect::<Vec<_>>()
    {
        let ty = module.pointee(variable);
        let scalar =
            module.scalar(if module.get(ty).op == Op::TypeVector { module.get(ty).operands[0] } else { ty });
        let has = |decoration| module.decoration(variable, None, decoration).is_some();
        if module.built_in(variable, None) == Some(BuiltIn::ViewIndex) {
            make_private(module, variable);
            entry.interface.retain(|&it| it != variable);
        } else if entry.stage == ExecutionModel::Vertex
            && module.class(variable) == Some(StorageClass::Output)
            && scalar.is_some_and(Scalar::is_integer)
            && has(Decoration::Location)
            && !has(Decoration::Flat)
        {
            module.decorate(variable, Decoration::Flat, &[]);
        }
    }
}

/// Turns a scalar input into a variable that holds zero.
fn make_private(module: &mut Module, variable: u32) {
    let pointee = module.pointee(variable);
    let (ty, zero) =
        (module.pointer_type(StorageClass::Private, pointee), module.declare(Op::ConstantNull, pointee, &[]));
    let private =
        Inst { op: Op::Variable, ty, id: variable, operands: vec![StorageClass::Private as u32, zero] };
    module.globals.retain(|inst| inst.id != variable);
    module.globals.push(private.clone());
    module.redefine(private);
    module.annotations.retain(|inst| inst.operands[0] != variable);
    module
        .preamble
        .retain(|inst| inst.op != Op::Capability || inst.operands[0] != Capability::MultiView as u32);
    if !module.header.at_least(1, 4) {
        let listed = module.entries().pop().map_or(0, |entry| entry.interface.len());
        for entry in module.preamble.iter_mut().filter(|inst| inst.op == Op::EntryPoint) {
            let interface = entry.operands.split_off(entry.operands.len() - listed);
            entry.operands.extend(interface.into_iter().filter(|&it| it != variable));
        }
    }
}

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
        .retain(|inst| inst.op != Op::Decorate || inst.operands[1] != Decoration::SpecId as u32);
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
