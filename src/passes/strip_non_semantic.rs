//! Removes every NonSemantic instruction, `debugPrintf` included, and the HLSL reflection decorations.

use spirv::{Decoration, Op};

use crate::binary;
use crate::ir::{Flags, Id, Module, Node, Program};

const EXTENSIONS: [&str; 3] =
    ["SPV_KHR_non_semantic_info", "SPV_GOOGLE_hlsl_functionality1", "SPV_GOOGLE_user_type"];
const DECORATIONS: [Decoration; 3] =
    [Decoration::UserSemantic, Decoration::UserTypeGOOGLE, Decoration::CounterBuffer];

pub fn run(program: &mut Program) {
    let module = &mut program.module;
    let name = |module: &Module, id| binary::string(module.literals(id));
    let is_kept = |module: &Module, id: Id| !module[id].is(Flags::NON_SEMANTIC);
    module.imports = module.imports.iter().copied().filter(|&id| is_kept(module, id)).collect();
    module.globals = module.globals.iter().copied().filter(|&id| is_kept(module, id)).collect();
    module.forget_markers(|module, marker| !is_kept(module, marker));
    for function in &mut program.functions {
        function.debug_definition =
            Some(function.debug_definition).filter(|&id| is_kept(module, id)).unwrap_or_default();
        function.body.for_each_region_mut(&mut |region| {
            region.nodes.retain(|node| !matches!(*node, Node::Inst(id) if !is_kept(module, id)))
        });
    }
    let mut has_strings = false;
    for id in module.ids() {
        if !module[id].annotations.is_empty() {
            module.edit_annotations(id, |note| {
                DECORATIONS.iter().all(|&it| note.parameters_of(it).is_none()).then(|| note.literals.into())
            });
            has_strings |= module
                .annotations(id)
                .any(|note| matches!(note.op, Op::DecorateString | Op::MemberDecorateString));
        }
    }
    let is_unused = |name: String| {
        EXTENSIONS.contains(&&name[..]) && !(has_strings && name == EXTENSIONS[1])
            || name == "SPV_KHR_relaxed_extended_instruction"
    };
    module.extensions =
        module.extensions.iter().copied().filter(|&id| !is_unused(name(module, id))).collect();
}
