//! Rewrites what naga refuses into what it accepts. Both sides get the same treatment.

use spirv::{
    BuiltIn, Capability, Decoration, Dim, ExecutionModel, GlslStd450Op, ImageFormat, ImageOperands, Op,
    StorageClass,
};

use crate::verify::cells::{Number, Scalar};
use crate::verify::module::{Entry, Inst, Module};

/// Changes what reflection sees: storage images get a format, there is one view and one draw, and integer outputs are flat.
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
        if matches!(
            module.built_in(variable, None),
            Some(BuiltIn::ViewIndex | BuiltIn::BaseInstance | BuiltIn::BaseVertex | BuiltIn::DrawIndex)
        ) {
            super::shadows::make_private(module, variable);
            let multi_view = Inst::plain(Op::Capability, &[Capability::MultiView as u32]);
            module.preamble.retain(|inst| *inst != multi_view);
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
            // Without a level it is the first.
            (Op::ImageFetch, _) if inst.operands.get(2).is_none_or(|&mask| mask == 0) => {
                let level = [ImageOperands::LOD.bits(), module.constant(Scalar::U32, 0.0)];
                Inst { operands: [&inst.operands[..2], &level].concat(), ..inst }
            }
            (Op::ExtInst, _)
                if inst.operands[1] == GlslStd450Op::MatrixInverse as u32 && is_glsl(module, &inst) =>
            {
                Inst {
                    op: Op::MatrixTimesScalar,
                    operands: invert(module, inst.ty, inst.operands[2]).into(),
                    ..inst
                }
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

fn is_glsl(module: &Module, inst: &Inst) -> bool {
    crate::binary::string(&module.get(inst.operands[0]).operands) == "GLSL.std.450"
}

/// The adjugate and the reciprocal of the determinant. naga's HLSL has no inverse.
fn invert(module: &mut Module, ty: u32, matrix: u32) -> [u32; 2] {
    let (column, size) = (module.get(ty).operands[0], module.get(ty).operands[1]);
    let float = module.get(column).operands[0];
    let all_but = |left_out: u32| (0..size).filter(|&it| it != left_out).collect::<Vec<_>>();
    let mut columns = Vec::new();
    for x in 0..size {
        let cofactor = |y| {
            let minor = determinant(module, (matrix, float), &all_but(y), &all_but(x));
            if (x + y) % 2 == 0 { minor } else { module.emit(Op::FNegate, float, &[minor]) }
        };
        let cofactors: Vec<u32> = (0..size).map(cofactor).collect();
        columns.push(module.emit(Op::CompositeConstruct, column, &cofactors));
    }
    let whole = determinant(module, (matrix, float), &all_but(size), &all_but(size));
    let one = module.constant(module.scalar(float).unwrap_or(Scalar::F32), 1.0);
    [module.emit(Op::CompositeConstruct, ty, &columns), module.emit(Op::FDiv, float, &[one, whole])]
}

/// Of the part of a matrix that lies in these columns and rows.
fn determinant(module: &mut Module, (matrix, float): (u32, u32), columns: &[u32], rows: &[u32]) -> u32 {
    let mut sum = 0;
    for (position, &row) in rows.iter().enumerate() {
        let mut term = module.emit(Op::CompositeExtract, float, &[matrix, columns[0], row]);
        if rows.len() > 1 {
            let others = [&rows[..position], &rows[position + 1..]].concat();
            let minor = determinant(module, (matrix, float), &columns[1..], &others);
            term = module.emit(Op::FMul, float, &[term, minor]);
        }
        sum = if position == 0 {
            term
        } else {
            module.emit([Op::FAdd, Op::FSub][position % 2], float, &[sum, term])
        };
    }
    sum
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
