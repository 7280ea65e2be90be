//! A vertex stage for a fragment shader.
//!
//! It covers the target with eight triangles at various depths, half of them facing away. Each
//! varying is a hash of the vertex, of its own position in the list, and of the instance index,
//! which carries the seed.

use std::collections::HashMap;

use spirv::{
    AddressingModel, BuiltIn, Capability, Decoration, ExecutionModel, MemoryModel, Op, StorageClass,
};

use super::Varying;
use super::wrapper::{apply, begin_entry, end_entry, load_index, store_output, widened};
use crate::binary::Header;
use crate::verify::cells::{Number, Scalar};
use crate::verify::module::{Inst, Module};

pub const VERTEX_COUNT: u32 = 24;

pub fn build(fragment: &Module, inputs: &[Varying]) -> Vec<u32> {
    let mut module = begin_partner(ExecutionModel::Vertex, inputs);
    let [vertex, seed] =
        [BuiltIn::VertexIndex, BuiltIn::InstanceIndex].map(|it| load_index(&mut module, &[], it));
    let corner = corner(&mut module, vertex, false);
    write_position(&mut module, corner);

    let uint = module.scalar_type(Scalar::U32);
    let seed = apply(&mut module, Op::IMul, seed, 0x9e37_79b9);
    let state = module.emit(Op::IAdd, uint, &[seed, vertex]);
    let mut variables = HashMap::new();
    for (position, input) in (1..).zip(inputs) {
        let variable = *variables.entry(input.variable).or_insert_with(|| {
            let ty = copy_type(&mut module, fragment, fragment.pointee(input.variable));
            let variable = module.add_variable(StorageClass::Output, ty);
            copy_places(&mut module, fragment, (input.variable, None), variable);
            variable
        });
        let value = generate(&mut module, state, position, widened(input.scalar));
        store_output(&mut module, input, variable, value);
    }
    end_entry(&mut module);
    module.assemble()
}

/// A new module that can declare these varyings, with its entry point begun.
pub fn begin_partner(stage: ExecutionModel, varyings: &[Varying]) -> Module {
    let mut module = Module::default();
    module.header = Header { version: 0x0001_0300, generator: 0, bound: 1 };
    let narrow = varyings.iter().any(|it| it.scalar.bits == 16).then_some(Capability::StorageInputOutput16);
    module.preamble.extend(
        [Capability::Shader].into_iter().chain(narrow).map(|it| Inst::plain(Op::Capability, &[it as u32])),
    );
    module
        .preamble
        .push(Inst::plain(Op::MemoryModel, &[AddressingModel::Logical as u32, MemoryModel::GLSL450 as u32]));
    module.preamble.push(Inst::plain(Op::EntryPoint, &[0, 0, 0]));
    begin_entry(&mut module, stage);
    module
}

pub fn corner(module: &mut Module, vertex: u32, has_perspective: bool) -> u32 {
    let float = module.scalar_type(Scalar::F32);
    let vector = module.intern(Op::TypeVector, 0, &[float, 4]);
    let corners = (0..VERTEX_COUNT as usize).map(|index| {
        let quadrant = index / 6;
        let (x, y) = [(0, 0), (1, 0), (0, 1), (1, 0), (0, 1), (1, 1)][index % 6];
        let point = [
            (quadrant % 2 + x) as f64 - 1.0,
            (quadrant / 2 + y) as f64 - 1.0,
            0.1 + (index * 7 % 9) as f64 / 10.0,
            1.0,
        ];
        let distance = if has_perspective { f64::from(1 << (index % 3)) } else { 1.0 };
        let components = point.map(|value| module.constant(Scalar::F32, value * distance));
        module.intern(Op::ConstantComposite, vector, &components)
    });
    let corners: Vec<u32> = corners.collect();
    let boolean = module.intern(Op::TypeBool, 0, &[]);
    let conditions = module.intern(Op::TypeVector, 0, &[boolean, 4]);
    (1..).zip(&corners[1..]).fold(corners[0], |position, (index, &corner)| {
        let index = module.constant(Scalar::U32, index.into());
        let is_it = module.emit(Op::IEqual, boolean, &[vertex, index]);
        let is_it = module.emit(Op::CompositeConstruct, conditions, &[is_it; 4]);
        module.emit(Op::Select, vector, &[is_it, corner, position])
    })
}

pub fn write_position(module: &mut Module, position: u32) {
    let float = module.scalar_type(Scalar::F32);
    let vector = module.intern(Op::TypeVector, 0, &[float, 4]);
    let variable = module.add_variable(StorageClass::Output, vector);
    module.decorate(variable, Decoration::BuiltIn, &[BuiltIn::Position as u32]);
    module.emit_plain(Op::Store, &[variable, position]);
}

/// A float from -0.25 to 1.25, or an integer below 4.
fn generate(module: &mut Module, state: u32, position: u32, scalar: Scalar) -> u32 {
    let (uint, ty) = (module.scalar_type(Scalar::U32), module.scalar_type(scalar));
    let mut hash = apply(module, Op::IAdd, state, position * VERTEX_COUNT);
    for factor in [0x85eb_ca6b, 0xc2b2_ae35] {
        hash = apply(module, Op::IMul, hash, factor);
        let high = apply(module, Op::ShiftRightLogical, hash, 15);
        hash = module.emit(Op::BitwiseXor, uint, &[hash, high]);
    }
    let bits = apply(module, Op::ShiftRightLogical, hash, if scalar.is_integer() { 30 } else { 16 });
    match scalar.number {
        Number::Unsigned => bits,
        Number::Signed => module.emit(Op::Bitcast, ty, &[bits]),
        _ => {
            let [scale, start] = [1.5 / 65536.0, -0.25].map(|value| module.constant(scalar, value));
            let value = module.emit(Op::ConvertUToF, ty, &[bits]);
            let value = module.emit(Op::FMul, ty, &[value, scale]);
            module.emit(Op::FAdd, ty, &[value, start])
        }
    }
}

pub fn copy_type(module: &mut Module, partner: &Module, ty: u32) -> u32 {
    if let Some(scalar) = partner.scalar(ty) {
        return module.scalar_type(scalar);
    }
    let members: Vec<u32> =
        partner.members(ty).into_iter().flatten().map(|member| copy_type(module, partner, member)).collect();
    match partner.get(ty).op {
        Op::TypeStruct => {
            let copy = module.declare(Op::TypeStruct, 0, &members);
            (0..members.len() as u32)
                .for_each(|member| copy_places(module, partner, (ty, Some(member)), copy));
            if partner.decoration(ty, None, Decoration::Block).is_some() {
                module.decorate(copy, Decoration::Block, &[]);
            }
            copy
        }
        Op::TypeArray => {
            let length = module.constant(Scalar::U32, members.len() as f64);
            module.intern(Op::TypeArray, 0, &[members[0], length])
        }
        op => module.intern(op, 0, &[members[0], members.len() as u32]),
    }
}

pub fn copy_places(module: &mut Module, partner: &Module, (source, member): (u32, Option<u32>), target: u32) {
    use Decoration::*;
    for decoration in [Location, Component, Flat, NoPerspective, Centroid] {
        let Some(value) = partner.decoration(source, member, decoration) else { continue };
        let parameters = matches!(decoration, Location | Component).then_some(value);
        let operands: Vec<u32> =
            [Some(target), member, Some(decoration as u32), parameters].into_iter().flatten().collect();
        module
            .annotations
            .push(Inst::plain(if member.is_some() { Op::MemberDecorate } else { Op::Decorate }, &operands));
    }
}
