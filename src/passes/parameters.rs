//! Narrows the signatures of the functions that stay.
//!
//! ```text
//! fn f(p: &float, unused) { use(*p) }; f(&v, x)     =>     fn f(p: float) { use(p) }; f(v)
//! ```
//!
//! GLSL compilers pass every argument through a variable. Passing the value lets both sides promote it.

use spirv::StorageClass;

use super::Context;
use crate::analysis::CallGraph;
use crate::ir::{Editor, Function, Id, Ids, Module, Type, View};

/// An array that is indexed dynamically would have to be copied back into memory.
fn is_cheap_to_copy(module: &Module, ty: Type) -> bool {
    module.is_plain_type(ty) && !module.holds_address(ty) && !super::in_place::has_array(module, ty)
}

/// What becomes of one of a function's original parameters.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Passing {
    AsBefore,
    ByValue,
    Dropped,
}

/// Takes by value each pointer that the function only loads from. No two arguments of a call may overlap.
pub fn take_values(edit: &mut Editor, function: &mut Function, context: &Context) -> Vec<Passing> {
    let (mut params, mut prologue) = (function.params.clone(), Vec::new());
    let is_candidate = |param: Id| {
        may_change(edit, function, param)
            && matches!(edit.pointer(param), Some((StorageClass::Function, ty)) if is_cheap_to_copy(edit, ty))
            && !context.facts.access(edit, param).is_volatile
            && context
                .uses(edit, function)
                .all_accesses(edit, param, |user, _| matches!(edit.view(user), View::Load { .. }))
    };
    let passing: Vec<_> = params
        .iter()
        .map(|&it| if is_candidate(it) { Passing::ByValue } else { Passing::AsBefore })
        .collect();
    for (param, _) in params.iter_mut().zip(&passing).filter(|it| *it.1 == Passing::ByValue) {
        let (value, pointer) =
            (edit.add_value_parameter(*param), edit.add_variable(edit.pointee(*param), *param));
        prologue.extend([pointer, edit.build(Id::NONE, View::Store { pointer, value })]);
        edit.replace(std::mem::replace(param, value), pointer);
    }
    if !prologue.is_empty() {
        edit.body(function).prepend(prologue);
        edit.set_parameters(function, params);
    }
    passing
}

fn may_change(module: &Module, function: &Function, param: Id) -> bool {
    !module.is_opaque(function.id) && matches!(module.view(param), View::Parameter)
}

/// Removes the parameters that no code uses. `passing` has an entry for each.
pub fn drop_unused(edit: &mut Editor, function: &mut Function, context: &Context, passing: &mut [Passing]) {
    let mut kept = Vec::new();
    for (&param, passing) in function.params.iter().zip(passing) {
        if may_change(edit, function, param) && context.uses(edit, function).count(param) == 0 {
            *passing = Passing::Dropped;
        } else {
            kept.push(param);
        }
    }
    if kept != function.params {
        edit.set_parameters(function, kept);
    }
}

/// Fits the calls in `caller` to their callees' new signatures.
pub fn adapt_calls(edit: &mut Editor, caller: &mut Function, graph: &CallGraph, signatures: &[Vec<Passing>]) {
    edit.body(caller).for_each_region_mut(&mut |region| {
        let mut loads = Vec::new();
        for (position, call) in region.insts() {
            let Some((callee, old)) = edit.call(call) else { continue };
            let (passing, mut new) = (&signatures[graph.position(callee)], Ids::new());
            for (argument, passing) in Ids::from_slice(old).into_iter().zip(passing) {
                match passing {
                    Passing::AsBefore => new.push(argument),
                    Passing::Dropped => {}
                    Passing::ByValue => {
                        let load = edit.build(call, View::Load { pointer: argument });
                        loads.push((position, load));
                        new.push(load);
                    }
                }
            }
            if passing.iter().any(|&it| it != Passing::AsBefore) {
                edit.set_arguments(call, &new);
            }
        }
        region.insert_all(loads);
    });
}
