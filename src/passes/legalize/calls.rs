//! The calls that SPIR-V cannot make.
//!
//! DXC passes shared memory or a buffer's element by reference, to a parameter that claims to be a local:
//!
//! ```text
//! fn f(p: &Function S) { use(p.x) }; f(&buffer[i])     =>     use(buffer[i].x)
//! ```
//!
//! Nothing may optimize the callee before that, since it would take the memory to be one lane's own.

use spirv::StorageClass;

use crate::ir::{Editor, Function, Id, Module, Node, Opcode, Type, View};

/// The callee, if `id` is a call that must be inlined.
pub fn illegal_callee(module: &Module, id: Id) -> Option<Id> {
    let (callee, arguments) = module.call(id)?;
    let (&result, params) = module.signature(callee).split_first()?;
    let is_illegal = |(&argument, &ty): (&Id, &Type)| {
        use StorageClass::*;
        let is_declared = module.is_variable(argument) || matches!(module.view(argument), View::Parameter);
        match module.pointer(argument) {
            _ if module.type_of(argument) != ty => true,
            _ if !module.is_rooted(argument) => false,
            Some((UniformConstant, _)) => false,
            Some((Function | Private | Workgroup, pointee)) => !is_declared || module.is_rooted_type(pointee),
            _ => true,
        }
    };
    (module.is_rooted_type(result) || arguments.iter().zip(params).any(is_illegal)).then_some(callee)
}

/// Gives each argument its parameter's type for now, so that the call can be inlined.
pub fn pretend(edit: &mut Editor, function: &mut Function) {
    edit.body(function).for_each_region_mut(&mut |region| {
        let mut copies = Vec::new();
        for (position, call) in region.insts() {
            let Some((callee, arguments)) = edit.call(call) else { continue };
            let (mut arguments, types) = (arguments.to_vec(), edit.signature(callee)[1..].to_vec());
            for (argument, ty) in arguments.iter_mut().zip(types) {
                if edit.type_of(*argument) != ty {
                    *argument = edit.pretend(call, *argument, ty);
                    copies.push((position, *argument));
                }
            }
            edit.set_arguments(call, &arguments);
        }
        region.insert_all(copies);
    });
}

/// Gives each pointer its true type, and converts what is read and written through it. Returns an
/// instruction for which that cannot be done.
pub fn retype(edit: &mut Editor, function: &mut Function) -> Option<Id> {
    let mut misfit = None;
    function.body().for_each_inst(&mut |id| {
        if retype_pointer(edit, id).is_none() {
            misfit.get_or_insert(id);
        }
    });
    edit.body(function).for_each_region_mut(&mut |region| {
        for node in std::mem::take(&mut region.nodes) {
            match node.inst().map_or(Some(true), |id| fit_access(edit, id, &mut region.nodes)) {
                Some(true) => region.nodes.push(node),
                Some(false) => {}
                None => misfit = misfit.or(node.inst()),
            }
        }
    });
    misfit
}

fn retype_pointer(edit: &mut Editor, id: Id) -> Option<()> {
    let (base, indices) = match edit.view(id) {
        View::Copy { value } => (value, &[][..]),
        View::Chain { base, indices, .. } => (base, indices),
        _ => return Some(()),
    };
    let (Some((class, whole)), Some(own)) = (edit.pointer(base), edit.pointer(id)) else { return Some(()) };
    // Only an extension's type cannot be indexed here, and a buffer has the same one.
    let pointee = indices.iter().try_fold(whole, |ty, &index| edit.indexed_type(ty, index)).unwrap_or(own.1);
    if (class, pointee) != own {
        let ty =
            if indices.is_empty() { edit.type_of(base) } else { edit.pointer_type(class, pointee.get()?) };
        edit.retype(id, ty);
    }
    Some(())
}

/// Returns whether the instruction stays.
fn fit_access(edit: &mut Editor, id: Id, out: &mut Vec<Node>) -> Option<bool> {
    let differs = |pointer, ty| edit.pointee(pointer).get().is_some_and(|it| it != ty);
    let (pointer, value) = match edit.view(id) {
        View::Load { pointer } if differs(pointer, edit.type_of(id)) => {
            let loaded = edit.append(out, id, View::Load { pointer });
            let value = edit.convert(out, id, loaded, edit.type_of(id))?;
            edit.replace(id, value);
            return Some(false);
        }
        View::Store { pointer, value } if differs(pointer, edit.type_of(value)) => (pointer, value),
        View::CopyMemory { target, source } if differs(target, edit.pointee(source)) => {
            (target, edit.append(out, id, View::Load { pointer: source }))
        }
        // An access with memory operands cannot be split into a conversion and a plain one.
        _ => {
            let loaded = edit.loaded_pointer(id).map(|it| (it, edit.type_of(id)));
            let stored = edit.operands_of(id, Opcode::Store).map(|it| (it[0], edit.type_of(it[1])));
            return (!loaded.or(stored).is_some_and(|(pointer, ty)| differs(pointer, ty))).then_some(true);
        }
    };
    let value = edit.convert(out, id, value, edit.pointee(pointer))?;
    edit.append(out, id, View::Store { pointer, value });
    Some(false)
}
