//! Removes the types, constants, variables and strings that nothing refers to.
//!
//! Whatever reflection can see stays, unless the interface is to be trimmed. This runs last, because
//! the module would still hand out the types and constants that it removes.

use spirv::{Decoration, StorageClass};

use super::Context;
use crate::analysis::referenced_declarations;
use crate::ir::known::{Role, Steadiness};
use crate::ir::{Declaration, Editor, Function, Id, Module};
use crate::options::{InterfacePart, Options, Pass};

pub fn run(edit: &mut Editor, functions: &mut [Function], context: &Context) {
    let (keeps_all, is_stripped) = (!context.runs(Pass::DeadGlobals), edit.omits_debug_marks);
    let globals = edit.globals.iter().filter(|&&id| keeps_all || is_root(edit, id, context.options));
    let sources = edit.sources.iter().filter(|&&id| !edit.is_string(id) || !is_stripped);
    let imports = edit
        .imports
        .iter()
        .filter(|&&id| keeps_all && !is_stripped || id != edit.glsl_import && !edit.is_debug(id));
    let roots = globals.chain(sources).chain(imports).chain(&edit.modes).chain(&edit.alias_scopes);
    let is_live = referenced_declarations(edit, functions, roots.copied());
    (0..edit.retain_declarations(functions, is_live)).for_each(|_| context.count(Pass::DeadGlobals));
}

fn is_root(module: &Module, id: Id, options: &Options) -> bool {
    use InterfacePart::*;
    use StorageClass::*;
    match module.declaration(id) {
        Declaration::Unmodelled | Declaration::Note => true,
        Declaration::Type(_) | Declaration::Undefined => false,
        Declaration::Constant { is_described } => {
            is_described && (!options.trims(Constants) || module.built_in(id).is_some())
        }
        Declaration::Variable { class, pointee, is_described } => match class {
            // Workgroup blocks lie on top of each other, so each one's size and initializer count for all.
            Workgroup if !pointee.is_some() || module.is_block(module.without_arrays(pointee)) => true,
            Private | Workgroup => is_described && !options.trims(Resources),
            Input => !options.trims(Inputs) || !pointee.is_some() || acts_by_being_declared(module, id),
            // Without a binding or a name, no application can know of it.
            StorageBuffer if module.annotations(id).next().is_none() => false,
            UniformConstant if options.legalize_hlsl && module.is_no_descriptor(pointee) => false,
            Uniform | UniformConstant | StorageBuffer | PushConstant => !options.trims(Resources),
            _ => true,
        },
    }
}

fn acts_by_being_declared(module: &Module, input: Id) -> bool {
    module.interface_annotations(input).filter_map(|note| note.decoration()).any(|(kind, parameters)| {
        let built_in =
            parameters.first().filter(|_| kind == Decoration::BuiltIn as u32).map(|&it| Steadiness::of(it));
        Role::of(kind) == Role::Request
            || matches!(built_in, Some(Steadiness::PerSample | Steadiness::Unmodelled))
    })
}
