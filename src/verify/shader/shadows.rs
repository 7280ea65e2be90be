//! Stands in for the variables that naga refuses: varyings that are arrays or matrices, and push constants with arrays.
//!
//! ```text
//! in vec4 v[2]; main() {..}     =>     in vec4 v0, v1; vec4 v[2]; start() { v[0] = v0; v[1] = v1; main() }
//! ```
//!
//! The code keeps its variable, which becomes a Private one. A new entry point copies to and from the real ones.

use std::collections::HashSet;

use anyhow::Result;
use spirv::StorageClass::{Input, Output, Private, PushConstant};
use spirv::{Decoration, Op};

use super::wrapper::{begin_entry, end_entry};
use crate::verify::cells::Scalar;
use crate::verify::module::{Entry, Inst, Module};

/// A part of the variable, and the real variable or member that it is copied from or to.
struct Part {
    shadow: u32,
    path: Vec<u32>,
    ty: u32,
    real: u32,
    member: Option<u32>,
}

pub fn cast(module: &mut Module, entry: &mut Entry) -> Result<()> {
    let mut parts = Vec::new();
    for variable in module.variables().map(|it| it.id).collect::<Vec<_>>() {
        let ty = module.pointee(variable);
        match (module.class(variable), module.decoration(variable, None, Decoration::Location)) {
            (Some(Input | Output), Some(location))
                if matches!(module.get(ty).op, Op::TypeArray | Op::TypeMatrix)
                    && entry.interface.contains(&variable) =>
            {
                parts.extend(split_varying(module, variable, location))
            }
            (Some(PushConstant), _) if has_array(module, ty) => parts.extend(flatten_block(module, variable)),
            _ => continue,
        }
        make_private(module, variable);
    }
    if parts.is_empty() {
        return Ok(());
    }
    begin_entry(module, entry.stage);
    let (outputs, inputs): (Vec<_>, Vec<_>) =
        parts.iter().partition(|it| module.class(it.real) == Some(Output));
    inputs.into_iter().for_each(|part| copy(module, part, false));
    let void = module.intern(Op::TypeVoid, 0, &[]);
    module.emit(Op::FunctionCall, void, &[entry.function]);
    outputs.into_iter().for_each(|part| copy(module, part, true));
    end_entry(module);
    // The tables of decorations describe the module as it was read.
    let pinned = std::mem::take(&mut module.pinned);
    *module = Module::parse(&module.assemble())?;
    module.pinned = pinned;
    *entry = Entry { name: entry.name.clone(), ..module.entries().remove(0) };
    Ok(())
}

fn has_array(module: &Module, ty: u32) -> bool {
    match module.get(ty) {
        Inst { op: Op::TypeStruct, operands, .. } => operands.iter().any(|&it| has_array(module, it)),
        other => other.op == Op::TypeArray,
    }
}

/// The path and the type of each piece that `ty` falls into, if all types of these kinds are taken apart.
fn pieces(module: &Module, ty: u32, kinds: &[Op]) -> Vec<(Vec<u32>, u32)> {
    let Some(members) = module.members(ty).filter(|_| kinds.contains(&module.get(ty).op)) else {
        return vec![(Vec::new(), ty)];
    };
    let within = |(index, member)| {
        pieces(module, member, kinds).into_iter().map(move |(path, ty)| ([vec![index], path].concat(), ty))
    };
    (0..).zip(members).flat_map(within).collect()
}

fn split_varying(module: &mut Module, shadow: u32, first_location: u32) -> Vec<Part> {
    use Decoration::*;
    let class = module.class(shadow).unwrap_or(Input);
    let pieces = pieces(module, module.pointee(shadow), &[Op::TypeArray, Op::TypeMatrix]);
    let declare = |(location, (path, ty))| {
        let real = module.add_variable(class, ty);
        module.decorate(real, Location, &[location]);
        for decoration in [Flat, NoPerspective, Centroid, Sample] {
            if module.decoration(shadow, None, decoration).is_some() {
                module.decorate(real, decoration, &[]);
            }
        }
        Part { shadow, path, ty, real, member: None }
    };
    (first_location..).zip(pieces).map(declare).collect()
}

/// A block with the same layout, which has each element of an array as a member of its own.
fn flatten_block(module: &mut Module, shadow: u32) -> Vec<Part> {
    let whole = module.pointee(shadow);
    let pieces = pieces(module, whole, &[Op::TypeArray, Op::TypeStruct]);
    let block = module.declare(Op::TypeStruct, 0, &pieces.iter().map(|it| it.1).collect::<Vec<_>>());
    module.decorate(block, Decoration::Block, &[]);
    let real = module.add_variable(PushConstant, block);
    let place = |(member, (path, ty)): (u32, (Vec<u32>, u32))| {
        let (mut offset, mut outer, mut owner) = (0, whole, (whole, None));
        for &index in &path {
            if module.get(outer).op == Op::TypeStruct {
                owner = (outer, Some(index));
                offset += module.decoration(outer, owner.1, Decoration::Offset).unwrap_or(0);
                outer = module.get(outer).operands[index as usize];
            } else {
                offset += index * module.decoration(outer, None, Decoration::ArrayStride).unwrap_or(0);
                outer = module.get(outer).operands[0];
            }
        }
        let mut decorations = vec![vec![Decoration::Offset as u32, offset]];
        if let Some(stride) = module.decoration(owner.0, owner.1, Decoration::MatrixStride) {
            let is_row_major = module.decoration(owner.0, owner.1, Decoration::RowMajor).is_some();
            let order = if is_row_major { Decoration::RowMajor } else { Decoration::ColMajor };
            decorations.extend([vec![Decoration::MatrixStride as u32, stride], vec![order as u32]]);
        }
        let decorate = |words| Inst::plain(Op::MemberDecorate, &[vec![block, member], words].concat());
        module.annotations.extend(decorations.into_iter().map(decorate));
        Part { shadow, path, ty, real, member: Some(member) }
    };
    (0..).zip(pieces).map(place).collect()
}

/// The variable starts as zero, and the pointers into it change their class too.
pub fn make_private(module: &mut Module, variable: u32) {
    let pointee = module.pointee(variable);
    let (ty, zero) = (module.pointer_type(Private, pointee), module.declare(Op::ConstantNull, pointee, &[]));
    let private = Inst { op: Op::Variable, ty, id: variable, operands: vec![Private as u32, zero] };
    module.globals.retain(|inst| inst.id != variable);
    module.globals.push(private.clone());
    module.redefine(private);
    module.annotations.retain(|inst| inst.operands[0] != variable);
    let mut pointers = HashSet::from([variable]);
    for position in 0..module.code.len() {
        let Inst { op, ty, id, ref operands } = module.code[position];
        if matches!(op, Op::AccessChain | Op::InBoundsAccessChain | Op::CopyObject)
            && pointers.contains(&operands[0])
        {
            pointers.insert(id);
            module.code[position].ty = module.pointer_type(Private, module.get(ty).operands[1]);
        }
    }
    if !module.header.at_least(1, 4) {
        let listed = module.entries().pop().map_or(0, |entry| entry.interface.len());
        for entry in module.preamble.iter_mut().filter(|inst| inst.op == Op::EntryPoint) {
            let interface = entry.operands.split_off(entry.operands.len() - listed);
            entry.operands.extend(interface.into_iter().filter(|&it| it != variable));
        }
    }
}

fn copy(module: &mut Module, part: &Part, is_output: bool) {
    let mut pointers =
        [(part.real, part.member.as_slice()), (part.shadow, &part.path)].map(|(variable, path)| {
            if path.is_empty() {
                return variable;
            }
            let ty = module.pointer_type(module.class(variable).unwrap_or(Private), part.ty);
            let indices = path.iter().map(|&index| module.constant(Scalar::U32, index.into()));
            let operands: Vec<u32> = std::iter::once(variable).chain(indices).collect();
            module.emit(Op::AccessChain, ty, &operands)
        });
    pointers.rotate_left(is_output.into());
    let value = module.emit(Op::Load, part.ty, &[pointers[0]]);
    module.emit_plain(Op::Store, &[pointers[1], value]);
}
