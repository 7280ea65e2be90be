//! Narrows the signatures of the functions that stay.
//!
//! ```text
//! fn f(p: &float, unused) { use(*p) }; f(&v, x)     =>     fn f(p: float) { use(p) }; f(v)
//! ```
//!
//! GLSL compilers pass every argument through a variable. Passing the value lets both sides promote it.

use spirv::{Op, StorageClass};

use crate::analysis::{CallGraph, Facts, has_only_hints, root_of};
use crate::ir::{Flags, Function, Id, IdMap, Ids, Inst, Module, Node, Shape};

/// An array that is indexed dynamically would have to be copied back into memory.
fn is_cheap_to_copy(module: &Module, ty: Id) -> bool {
    match module.shape(ty) {
        Shape::Array { .. } => false,
        Shape::Struct => module.args(ty).iter().all(|&member| module[member].op != Op::TypeArray),
        _ => true,
    }
}

/// What becomes of one of a function's original parameters.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Passing {
    AsBefore,
    ByValue,
    Dropped,
}

/// Takes by value each pointer that the function only loads from. No two arguments of a call may overlap.
pub fn take_values(module: &mut Module, function: &mut Function, facts: &Facts) -> Vec<Passing> {
    if module[function.id].is(Flags::PINNED) {
        return vec![Passing::AsBefore; function.params.len()];
    }
    let mut is_disturbed = IdMap::<bool>::default();
    function.body.for_each_inst(&mut |id| {
        let only_reads =
            module[id].is_access_chain() || module[id].op == Op::Load && has_only_hints(module, id);
        if !module[id].is(Flags::DEBUG) && (!only_reads || module[id].is(Flags::PINNED)) {
            let pointers = module.args(id).iter().filter(|&&arg| module.is_pointer(arg));
            pointers.for_each(|&pointer| is_disturbed[root_of(module, pointer)] = true);
        }
    });
    let mut prologue = Vec::new();
    let take = |param: &mut Id| {
        let Some((StorageClass::Function, ty)) = module.pointer(*param) else { return Passing::AsBefore };
        let is_simple =
            module[ty].is(Flags::PLAIN) && !module[ty].is(Flags::HAS_ADDRESS) && is_cheap_to_copy(module, ty);
        let is_tied = module[*param].is(Flags::PINNED) || facts.access(module, *param).is_volatile;
        if is_disturbed[*param] || is_tied || !is_simple {
            return Passing::AsBefore;
        }
        let precision = module[*param].flags & Flags::RELAXED_PRECISION;
        let value = module.add(Inst::new(Op::FunctionParameter, ty).flagged(precision), &[], &[]);
        module[value].annotations = module[*param].annotations;
        module.edit_annotations(value, |note| note.is_name().then(|| note.literals.into()));
        let variable = module.add_variable(ty, precision);
        prologue.extend(
            [variable, module.add(Inst::new(Op::Store, Id::NONE), &[variable, value], &[])].map(Node::Inst),
        );
        module.replace(std::mem::replace(param, value), variable);
        Passing::ByValue
    };
    let passing: Vec<Passing> = function.params.iter_mut().map(take).collect();
    if !prologue.is_empty() {
        function.body.nodes.splice(0..0, prologue);
        module.resolve_all(&function.body);
        retype(module, function);
    }
    passing
}

/// Removes the parameters that nothing but debug information uses. `passing` has an entry for each.
pub fn drop_unused(module: &mut Module, function: &mut Function, passing: &mut [Passing]) {
    let mut is_used = IdMap::<bool>::default();
    function.body.for_each_inst(&mut |id| {
        let params = module.args(id).iter().filter(|&&arg| module[arg].op == Op::FunctionParameter);
        params.for_each(|&param| is_used[param] |= !module[id].is(Flags::DEBUG));
    });
    for (&param, passing) in function.params.iter().zip(&mut *passing) {
        is_used[param] |= (module[param].flags | module[function.id].flags).contains(Flags::PINNED);
        if !is_used[param] {
            *passing = Passing::Dropped;
        }
    }
    if passing.contains(&Passing::Dropped) {
        let is_dropped = |&arg: &Id| module[arg].op == Op::FunctionParameter && !is_used[arg];
        let mentions_dropped =
            |node: &Node| matches!(*node, Node::Inst(id) if module.args(id).iter().any(is_dropped));
        function.body.for_each_region_mut(&mut |region| region.nodes.retain(|node| !mentions_dropped(node)));
        function.params.retain(|&param| is_used[param]);
        retype(module, function);
    }
}

fn retype(module: &mut Module, function: &Function) {
    let signature: Ids = [function.id].iter().chain(&function.params).map(|&id| module[id].ty).collect();
    module.args_mut(function.id)[0] = module.function_type(&signature);
}

/// Fits the calls in `caller` to their callees' new signatures.
pub fn adapt_calls(
    module: &mut Module,
    caller: &mut Function,
    graph: &CallGraph,
    signatures: &[Vec<Passing>],
) {
    caller.body.for_each_region_mut(&mut |region| {
        if !region
            .nodes
            .iter()
            .any(|node| matches!(*node, Node::Inst(id) if module[id].op == Op::FunctionCall))
        {
            return;
        }
        for node in std::mem::take(&mut region.nodes) {
            if let Node::Inst(call) = node
                && module[call].op == Op::FunctionCall
                && let passing = &signatures[graph.position(module.arg(call, 0))]
                && passing.iter().any(|&it| it != Passing::AsBefore)
            {
                adapt_call(module, call, passing, &mut region.nodes);
            }
            region.nodes.push(node);
        }
    });
}

fn adapt_call(module: &mut Module, call: Id, passing: &[Passing], out: &mut Vec<Node>) {
    let old = module.owned_args(call);
    let mut new = Ids::from_slice(&old[..1]);
    for (&argument, &passing) in old[1..].iter().zip(passing) {
        match passing {
            Passing::AsBefore => new.push(argument),
            Passing::Dropped => {}
            Passing::ByValue => {
                let load = module.add(
                    Inst::new(Op::Load, module.pointee(argument)).at(module[call].location),
                    &[argument],
                    &[],
                );
                out.push(Node::Inst(load));
                new.push(load);
            }
        }
    }
    module.set_args(call, &new);
}
