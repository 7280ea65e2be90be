//! Hides the operands that optimizing has made invalid, each behind a copy.
//!
//! ```text
//! if never { use(a[0 - 1]) }     =>     if never { i = copy(-1); use(a[i]) }
//! ```
//!
//! A computed index that is negative is undefined behaviour only where it is reached, but a constant
//! one makes the whole module invalid. The same holds for several other operands.

use spirv::{Capability, Decoration, ExecutionMode, Op, StorageClass};

use crate::analysis::root_of;
use crate::ir::{Flags, Id, Inst, Module, Node, Region};

/// For the instructions that stand directly in `region`.
pub fn hide_illegal_constants(module: &mut Module, region: &mut Region) {
    let mut copies = Vec::new();
    let has_variable_pointers = [Capability::VariablePointers, Capability::VariablePointersStorageBuffer]
        .into_iter()
        .any(|capability| module.has_capability(capability));
    for (position, id) in region.nodes.iter().enumerate().filter_map(|(at, node)| Some((at, node.inst()?))) {
        if has_variable_pointers {
            for at in 0..module.args(id).len() {
                if follows_undefined_pointer(module, id, at) {
                    copies.push((position, hide(module, id, at)));
                }
            }
        }
        if module[id].op == Op::Store || module[id].op == Op::CopyMemory {
            allow_writing(module, module.arg(id, 0));
        } else if may_refuse_constants(module, id) {
            for at in 0..module.args(id).len() {
                if module.is_constant_or_undef(module.arg(id, at)) && is_illegal(module, id, at) {
                    copies.push((position, hide(module, id, at)));
                }
            }
        }
    }
    insert(region, copies);
}

/// The emitter makes a handle anew in each block that uses it, and a phi is in none.
pub fn hide_handles_from_phis(module: &mut Module, body: &mut Region) {
    body.for_each_region_mut(&mut |region| {
        let constructs =
            region.nodes.iter().enumerate().filter_map(|(at, node)| Some((at, node.construct()?)));
        let entries =
            constructs.flat_map(|(at, construct)| construct.regions.iter().map(move |it| (at, it.entry)));
        let mut copies = Vec::new();
        for (position, jump) in entries.chain([(region.nodes.len(), region.end)]) {
            for at in 1..module.args(jump).len() {
                if module[jump].op == Op::Branch && module.is_rebuilt_handle(module.arg(jump, at)) {
                    copies.push((position, hide(module, jump, at)));
                }
            }
        }
        insert(region, copies);
    });
}

fn hide(module: &mut Module, user: Id, position: usize) -> Id {
    let operand = module.arg(user, position);
    let flags = module[operand].flags & Flags::NON_UNIFORM | Flags::PINNED;
    let copy = Inst::new(Op::CopyObject, module[operand].ty).at(module[user].location).flagged(flags);
    let copy = module.add(copy, &[operand], &[]);
    module.args_mut(user)[position] = copy;
    copy
}

/// Puts each copy in front of the node at its position. The positions ascend.
fn insert(region: &mut Region, copies: Vec<(usize, Id)>) {
    if copies.is_empty() {
        return;
    }
    let mut copies = copies.into_iter().peekable();
    for (position, node) in std::mem::take(&mut region.nodes).into_iter().enumerate() {
        region
            .nodes
            .extend(std::iter::from_fn(|| copies.next_if(|it| it.0 == position)).map(|it| Node::Inst(it.1)));
        region.nodes.push(node);
    }
    region.nodes.extend(copies.map(|it| Node::Inst(it.1)));
}

/// An `OpUndef` is none of the instructions that may give a logical pointer to be accessed.
fn follows_undefined_pointer(module: &Module, id: Id, position: usize) -> bool {
    let operand = module.arg(id, position);
    module.is_undef(operand)
        && module.storage_class(operand).is_some_and(|class| class != StorageClass::PhysicalStorageBuffer)
        && !matches!(module[id].op, Op::CopyObject | Op::Select)
        && !module[id].is(Flags::STRIPPABLE)
}

#[inline]
fn may_refuse_constants(module: &Module, id: Id) -> bool {
    let inst = &module[id];
    inst.chain_layout().is_some()
        || inst.op == Op::CopyMemorySized
        || inst.op as u32 >= crate::binary::FIRST_OF_EXTENSIONS
}

/// An undefined operand counts as zero, which it may yet become.
fn is_illegal(module: &Module, id: Id, position: usize) -> bool {
    let operand = module.arg(id, position);
    if !module.numeric_of(operand).is_some_and(|(scalar, _)| scalar.is_integer()) {
        return false;
    }
    let value = if module.is_undef(operand) { Some(0) } else { module.constant_index(operand) };
    match (module[id].op, module[id].chain_layout()) {
        (_, Some((_, first_index))) if position >= first_index => value.is_none(),
        // The element of a pointer chain steps over whole objects, and blocks have no neighbours.
        (_, Some((base, _))) => {
            let object = if base == 0 { module.pointee(module.arg(id, 0)) } else { module.arg(id, 0) };
            position > base && value != Some(0) && module.is_block(object)
        }
        (Op::CopyMemorySized, _) => position == 2 && value.is_none_or(|size| size == 0 || size % 4 != 0),
        (Op::SetMeshOutputsEXT, _) => {
            let limit = if position == 0 {
                ExecutionMode::OutputVertices
            } else {
                ExecutionMode::OutputPrimitivesEXT
            };
            let exceeds = |&mode: &Id| match *module.literals(mode) {
                [number, maximum] if number == limit as u32 => value.is_none_or(|count| count > maximum),
                _ => false,
            };
            module.modes.iter().any(exceeds)
        }
        _ => module
            .computed_operands
            .get(&module.origin(id))
            .is_some_and(|positions| position < 64 && positions >> position & 1 == 1),
    }
}

/// Inlining can show a store to a variable that promises to have none.
#[inline]
fn allow_writing(module: &mut Module, pointer: Id) {
    let variable = root_of(module, pointer);
    if matches!(module.storage_class(variable), Some(StorageClass::Function | StorageClass::Private))
        && module.is_decorated(variable, Decoration::NonWritable)
    {
        module.remove_decoration(variable, Decoration::NonWritable);
    }
}
