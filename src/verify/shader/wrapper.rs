//! A new entry point around the old one. It presets the outputs, so that an unwritten one is not
//! garbage, and afterwards copies a vertex shader's outputs to a buffer.

use spirv::{BuiltIn, Decoration, ExecutionMode, ExecutionModel, Op, StorageClass};

use super::{Filling, Group, SamplerKind, Varying, vertex_stage};
use crate::verify::cells::{Number, Scalar};
use crate::verify::module::{Entry, Inst, Module};

pub const ENTRY_NAME: &str = "main";
pub const CAPTURED_VERTICES: u32 = 96;
pub const CAPTURED_INSTANCES: u32 = 3;
pub const UNWRITTEN_FLOAT: f64 = 0.432_128_906_25;
pub const UNWRITTEN_INTEGER: f64 = 85.0;

/// Starts a function and makes it the module's only entry point, with the interface of the one before.
pub fn begin_entry(module: &mut Module, stage: ExecutionModel) {
    let void = module.intern(Op::TypeVoid, 0, &[]);
    let signature = module.intern(Op::TypeFunction, 0, &[void]);
    let function = module.emit(Op::Function, void, &[0, signature]);
    module.emit(Op::Label, 0, &[]);
    let interface = module.entries().pop().map(|entry| entry.interface).unwrap_or_default();
    let name = [u32::from_le_bytes(*b"main"), 0];
    for inst in &mut module.preamble {
        match inst.op {
            Op::EntryPoint => inst.operands = [&[stage as u32, function], &name[..], &interface].concat(),
            Op::ExecutionMode | Op::ExecutionModeId => inst.operands[0] = function,
            _ => {}
        }
    }
}

pub fn end_entry(module: &mut Module) {
    module.emit_plain(Op::Return, &[]);
    module.emit_plain(Op::FunctionEnd, &[]);
}

/// `is_demoted` is a variable that says whether to discard the fragment in the end.
pub fn wrap(module: &mut Module, entry: &Entry, outputs: &[Varying], is_demoted: Option<u32>) {
    begin_entry(module, entry.stage);
    for output in outputs {
        let preset = match output.built_in {
            _ if module.get(output.variable).operands.len() > 1 => continue,
            Some(BuiltIn::FragDepth) if module.mode(ExecutionMode::DepthReplacing).is_none() => continue,
            Some(BuiltIn::Layer | BuiltIn::ViewportIndex) => 0.0,
            _ if output.scalar.is_integer() => UNWRITTEN_INTEGER,
            _ => UNWRITTEN_FLOAT,
        };
        let wide = module.constant(widened(output.scalar), preset);
        store_output(module, output, output.variable, wide);
    }
    let void = module.intern(Op::TypeVoid, 0, &[]);
    module.emit(Op::FunctionCall, void, &[entry.function]);
    if entry.stage == ExecutionModel::Vertex {
        capture(module, entry, outputs);
    }
    if let Some(variable) = is_demoted {
        let (boolean, [discard, merge]) = (module.pointee(variable), [(); 2].map(|()| module.fresh_id()));
        let condition = module.emit(Op::Load, boolean, &[variable]);
        module.emit_plain(Op::SelectionMerge, &[merge, 0]);
        module.emit_plain(Op::BranchConditional, &[condition, discard, merge]);
        let label = |id| Inst { id, ..Inst::plain(Op::Label, &[]) };
        module.code.extend([label(discard), Inst::plain(Op::Kill, &[]), label(merge)]);
    }
    end_entry(module);
}

/// For a vertex shader that feeds a fragment shader. Its own positions may cover nothing, so it gets the usual ones.
pub fn wrap_feeder(module: &mut Module, entry: &Entry, outputs: &[Varying], filling: Filling) {
    begin_entry(module, entry.stage);
    for output in outputs.iter().filter(|it| it.built_in.is_none()) {
        if module.get(output.variable).operands.len() == 1 {
            let preset = module.constant(widened(output.scalar), filling.value(output.scalar));
            store_output(module, output, output.variable, preset);
        }
    }
    let (void, float) = (module.intern(Op::TypeVoid, 0, &[]), module.scalar_type(Scalar::F32));
    module.emit(Op::FunctionCall, void, &[entry.function]);
    let vertex = load_index(module, &entry.interface, BuiltIn::VertexIndex);
    let corner = vertex_stage::corner(module, vertex, true);
    if outputs.iter().all(|it| it.built_in != Some(BuiltIn::Position)) {
        vertex_stage::write_position(module, corner);
    }
    for output in outputs {
        let value = match output.built_in {
            Some(BuiltIn::Position) => module.emit(Op::CompositeExtract, float, &[corner, output.component]),
            Some(BuiltIn::ClipDistance | BuiltIn::CullDistance) => module.constant(Scalar::F32, 1.0),
            Some(BuiltIn::Layer | BuiltIn::ViewportIndex) => module.constant(widened(output.scalar), 0.0),
            _ => continue,
        };
        store_output(module, output, output.variable, value);
    }
    end_entry(module);
}

pub fn widened(scalar: Scalar) -> Scalar {
    Scalar { bits: 32, ..scalar }
}

/// A 16-bit output may be of a type that allows no constant, so values go through 32 bits.
pub fn convert(module: &mut Module, value: u32, from: Scalar, to: Scalar) -> u32 {
    let op = match to.number {
        _ if from == to => return value,
        Number::Float => Op::FConvert,
        Number::Signed => Op::SConvert,
        _ => Op::UConvert,
    };
    let ty = module.scalar_type(to);
    module.emit(op, ty, &[value])
}

fn output_pointer(module: &mut Module, output: &Varying, variable: u32) -> u32 {
    if output.path.is_empty() {
        return variable;
    }
    let ty = module.scalar_type(output.scalar);
    let ty = module.pointer_type(StorageClass::Output, ty);
    let mut operands = vec![variable];
    operands.extend(output.path.iter().map(|&index| module.constant(Scalar::U32, index.into())));
    module.emit(Op::AccessChain, ty, &operands)
}

pub fn store_output(module: &mut Module, output: &Varying, variable: u32, wide_value: u32) {
    let value = convert(module, wide_value, widened(output.scalar), output.scalar);
    let pointer = output_pointer(module, output, variable);
    module.emit_plain(Op::Store, &[pointer, value]);
}

/// Loads a built-in index as an unsigned integer.
pub fn load_index(module: &mut Module, interface: &[u32], built_in: BuiltIn) -> u32 {
    let uint = module.scalar_type(Scalar::U32);
    let variable =
        interface.iter().copied().find(|&it| module.built_in(it, None) == Some(built_in)).unwrap_or_else(
            || {
                let variable = module.add_variable(StorageClass::Input, uint);
                module.decorate(variable, Decoration::BuiltIn, &[built_in as u32]);
                variable
            },
        );
    let ty = module.pointee(variable);
    let value = module.emit(Op::Load, ty, &[variable]);
    if ty == uint { value } else { module.emit(Op::Bitcast, uint, &[value]) }
}

/// `a op b` for a constant `b`, in unsigned integers.
pub fn apply(module: &mut Module, op: Op, a: u32, b: u32) -> u32 {
    let (uint, b) = (module.scalar_type(Scalar::U32), module.constant(Scalar::U32, b.into()));
    module.emit(op, uint, &[a, b])
}

fn capture(module: &mut Module, entry: &Entry, outputs: &[Varying]) {
    let uint = module.scalar_type(Scalar::U32);
    let (class, marker) = match module.header.at_least(1, 3) {
        true => (StorageClass::StorageBuffer, Decoration::Block),
        false => (StorageClass::Uniform, Decoration::BufferBlock),
    };
    let array = module.declare(Op::TypeRuntimeArray, 0, &[uint]);
    let block = module.declare(Op::TypeStruct, 0, &[array]);
    module.decorate(array, Decoration::ArrayStride, &[4]);
    module.decorate(block, marker, &[]);
    module.annotations.push(Inst::plain(Op::MemberDecorate, &[block, 0, Decoration::Offset as u32, 0]));
    let buffer = module.add_variable(class, block);
    module.bind(buffer, Group::Harness, SamplerKind::ALL.len() as u32);

    let [vertex, instance] =
        [BuiltIn::VertexIndex, BuiltIn::InstanceIndex].map(|it| load_index(module, &entry.interface, it));
    let first_vertex = apply(module, Op::IMul, instance, CAPTURED_VERTICES);
    let row = module.emit(Op::IAdd, uint, &[first_vertex, vertex]);
    let start = apply(module, Op::IMul, row, outputs.len() as u32);
    let (cell_type, zero) = (module.pointer_type(class, uint), module.constant(Scalar::U32, 0.0));
    for (position, output) in (0..).zip(outputs) {
        let (pointer, ty) =
            (output_pointer(module, output, output.variable), module.scalar_type(output.scalar));
        let value = module.emit(Op::Load, ty, &[pointer]);
        let mut value = convert(module, value, output.scalar, widened(output.scalar));
        if output.scalar.number != Number::Unsigned {
            value = module.emit(Op::Bitcast, uint, &[value]);
        }
        let index = apply(module, Op::IAdd, start, position);
        let cell = module.emit(Op::AccessChain, cell_type, &[buffer, zero, index]);
        module.emit_plain(Op::Store, &[cell, value]);
    }
}
