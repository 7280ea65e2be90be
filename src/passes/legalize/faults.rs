//! What is illegal in a function, and how to tell its author.

use spirv::StorageClass;

use super::{anchors, calls, choices};
use crate::analysis::root_of;
use crate::ir::{Anchor, Function, Id, IdLists, IdMap, Module, View};

/// Whether no valid module has such an instruction.
pub fn is_illegal(module: &Module, id: Id) -> bool {
    match module.view(id) {
        View::Variable { .. } => module.is_rooted_type(module.pointee(id)),
        View::Load { pointer } => {
            module.is_rooted(id)
                && matches!(
                    module.storage_class(pointer),
                    Some(StorageClass::Function | StorageClass::Private)
                )
        }
        View::Store { value, .. } | View::Return { value: Some(value) } => module.is_rooted(value),
        View::CopyMemory { target, .. } => module.is_rooted_type(module.pointee(target)),
        View::Jump { values, .. } => values.iter().any(|&it| module.is_rooted(it)),
        View::Select { .. }
        | View::Construct { .. }
        | View::Insert { .. }
        | View::Extract { .. }
        | View::CopyLogical { .. } => module.is_rooted(id),
        _ => {
            let has_unset_image = module.anchor(id).is_some_and(|it| module.is_undef(it.1));
            anchors::is_adrift(module, id) && !has_unset_image || calls::illegal_callee(module, id).is_some()
        }
    }
}

/// The same, or it has an offset that only some devices can take as it is.
pub fn needs_work(module: &Module, id: Id) -> bool {
    is_illegal(module, id)
        || module.computed_offset(id).is_some_and(|it| module.is_constant(it) || !module.is_gather(id))
}

/// The illegal instruction that says most about the cause.
pub fn find(module: &Module, function: &Function) -> Option<Id> {
    let mut found = Vec::new();
    function.body().for_each_inst(&mut |id| found.extend(is_illegal(module, id).then_some(id)));
    let rank = |&id: &Id| match module.view(id) {
        View::Load { .. } => 0,
        View::Variable { .. } | View::Store { .. } => 2,
        _ => 1,
    };
    found.into_iter().min_by_key(rank)
}

fn quoted(module: &Module, variable: Id) -> String {
    let origin = module.origin(variable);
    match (module.name(origin), module.input_number(origin)) {
        (Some(name), _) => format!("`{name}`"),
        (_, Some(number)) => format!("%{number}"),
        _ => "a value".into(),
    }
}

/// Such as "the store at line 7 keeps a resource in `t`".
pub fn describe(module: &Module, id: Id) -> String {
    let place = module.describe(id);
    match (module.view(id), module.anchor(id)) {
        (View::Load { pointer } | View::Store { pointer, .. }, _) => {
            format!("{place} has a resource or a reference in {}", quoted(module, root_of(module, pointer)))
        }
        (View::Variable { .. }, _) => format!("{} holds a resource or a reference", quoted(module, id)),
        (View::Call { callee, .. }, _) => {
            format!("{place} passes a resource or a reference to {}", quoted(module, callee))
        }
        (_, Some((Anchor::Interpolant, _))) => format!("{place} is not of an input"),
        _ => format!("{place} takes a resource or a reference for a value"),
    }
}

/// Why legalizing has left `id` in the function.
pub fn explain(module: &Module, function: &Function, id: Id) -> String {
    let choice = match module.view(id) {
        View::Load { pointer } => {
            let variable = quoted(module, root_of(module, pointer));
            return format!("{} does not know which resource it takes from {variable}", module.describe(id));
        }
        View::Select { .. } => Some(id),
        _ => module.bindings(id).map(|it| it.0).find(|&it| module.is_rooted(it)),
    };
    let Some(choice) = choice else { return describe(module, id) };
    let mut values = IdLists::default();
    choices::alternatives(module, function)
        .into_iter()
        .for_each(|(choice, value)| values.push(choice, value));
    let (mut pending, mut is_seen, mut names) = (vec![choice], IdMap::<bool>::default(), Vec::new());
    while let Some(value) = pending.pop() {
        let root = root_of(module, module.loaded_pointer(value).unwrap_or(value));
        if !std::mem::replace(&mut is_seen[root], true) {
            pending.extend(values.get(root));
            names.extend(module.is_variable(root).then(|| quoted(module, root)));
        }
    }
    let mut user = None;
    function.body().for_each_inst(&mut |id| user = user.or(module.args(id).contains(&choice).then_some(id)));
    let place = module.describe(user.unwrap_or(id));
    format!(
        "at {place}, {} may be {}, and SPIR-V must know which",
        quoted(module, choice),
        names.join(" or ")
    )
}
