//! Removes names, source text, lines and debug information. Strings that other instructions use stay.

use crate::ir::{Flags, Id, IdLists, Program};

pub fn run(program: &mut Program) {
    let module = &mut program.module;
    module.omits_debug_marks = true;
    module.processes.clear();
    module.sources =
        module.sources.iter().copied().filter(|&id| module[id].op == spirv::Op::String).collect();
    if !module.imports.iter().any(|&import| module[import].is(Flags::DEBUG)) {
        return;
    }
    // Another set's remarks about debug information go with it, and so do remarks about those.
    let (mut remarks, mut gone) = (IdLists::default(), Vec::new());
    for id in module.ids().filter(|&id| module[id].flags & Flags::STRIPPABLE == Flags::NON_SEMANTIC) {
        module.args(id).iter().for_each(|&arg| remarks.push(arg, id));
        gone.extend(module.args(id).iter().any(|&arg| module[arg].is(Flags::DEBUG)).then_some(id));
    }
    while let Some(id) = gone.pop() {
        if !module[id].is(Flags::DEBUG) {
            module[id].flags |= Flags::DEBUG;
            gone.extend(remarks.get(id));
        }
    }
    module.globals = module.globals.iter().copied().filter(|&id| !module[id].is(Flags::DEBUG)).collect();
    for function in &mut program.functions {
        function.debug_definition = Id::NONE;
        function.body.for_each_region_mut(&mut |region| region.nodes.retain(|node| !node.is_debug(module)));
    }
}
