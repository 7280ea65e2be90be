//! Finds what feeds `Position` and the Invariant outputs.
//!
//! Two shaders that compute a position in the same way must get the same bits, or a depth pre-pass
//! flickers. What else each shader does decides what is inlined and unrolled, and so what could be
//! folded; the marked instructions therefore get only rewrites that are exact on every device.
//! The slice follows values, memory and calls without regard to order, and takes in every condition.

use spirv::{BuiltIn, Decoration, Op, StorageClass};

use super::{CallGraph, root_of};
use crate::ir::{Flags, Function, Id, IdLists, IdMap, Module, Program};

pub fn mark_invariant(program: &mut Program, graph: &CallGraph) {
    let module = &program.module;
    let mut work: Vec<Id> =
        module.globals.iter().copied().filter(|&id| is_invariant_output(module, id)).collect();
    if work.is_empty() {
        return;
    }
    let mut feeds = IdLists::new(module.extent());
    for function in graph.callees_first.iter().map(|&position| &program.functions[position]) {
        function.body().for_each_inst(&mut |id| match module[id].op() {
            Op::BranchConditional | Op::Switch => work.push(id),
            Op::FunctionCall => {
                link_call(module, &mut feeds, id, &program.functions[graph.position(module.arg(id, 0))])
            }
            _ => link(module, &mut feeds, id, function),
        });
    }
    let module = &mut program.module;
    let mut is_seen = IdMap::<bool>::new(module.extent());
    while let Some(id) = work.pop() {
        if !std::mem::replace(&mut is_seen[id], true) {
            work.extend(feeds.get(id));
            if !module[id].is(Flags::GLOBAL) {
                module[id].flags |= Flags::INVARIANT;
                work.extend(module.args(id));
            }
        }
    }
}

fn is_invariant_output(module: &Module, id: Id) -> bool {
    let is_marked = |target: Id| {
        module.annotations(target).any(|note| {
            note.parameters_of(Decoration::Invariant).is_some()
                || note.parameters_of(Decoration::BuiltIn) == Some(&[BuiltIn::Position as u32])
        })
    };
    module[id].is_variable()
        && module.storage_class(id) == Some(StorageClass::Output)
        && (is_marked(id) || is_marked(module.without_arrays(module.pointee(id)).0))
}

/// Records the ways, other than through operands, in which `id` makes one value feed another.
fn link(module: &Module, feeds: &mut IdLists, id: Id, function: &Function) {
    match (module[id].op(), module.args(id)) {
        (Op::Branch, &[label, ref values @ ..]) => {
            module.args(label).iter().zip(values).for_each(|(&param, &value)| feeds.push(param, value));
        }
        (Op::ReturnValue, &[value]) => feeds.push(function.id, value),
        (_, args) if !module[id].effects().writes.is_empty() => {
            for &pointer in args.iter().filter(|&&arg| module.is_pointer(arg)) {
                feeds.push(root_of(module, pointer), id);
            }
        }
        _ => {}
    }
}

fn link_call(module: &Module, feeds: &mut IdLists, call: Id, callee: &Function) {
    for (&param, &arg) in callee.params.iter().zip(&module.args(call)[1..]) {
        feeds.push(param, arg);
        if module.is_pointer(arg) {
            feeds.push(root_of(module, arg), param);
        }
    }
}
