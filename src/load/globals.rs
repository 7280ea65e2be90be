//! Sorts the instructions before the first function into the module's sections.

use spirv::{Op, StorageClass};

use super::places::Places;
use super::{Source, unmodelled};
use crate::binary::{self, Class};
use crate::error::{Error, Result};
use crate::ir::{Flags, Id, IdMap, Module, check_operand, check_types};

/// Returns the id of the first function.
pub fn collect(source: &Source, module: &mut Module, places: &mut Places) -> Result<Id> {
    let mut is_forward_pointer = IdMap::<bool>::default();
    let mut ids = (1..source.end().0).map(Id).peekable();
    while let Some(id) = ids.next_if(|&id| module[id].op() != Op::Function) {
        if places.absorb(source, module, id)? {
            continue;
        }
        let section = match module[id].op() {
            Op::Capability | Op::DecorationGroup => continue,
            Op::Extension => &mut module.extensions,
            Op::ExtInstImport => &mut module.imports,
            Op::MemoryModel | Op::SamplerImageAddressingModeNV => &mut module.memory_model,
            Op::EntryPoint => &mut module.entry_points,
            Op::ExecutionMode | Op::ExecutionModeId => &mut module.modes,
            Op::String | Op::Source | Op::SourceContinued | Op::SourceExtension => &mut module.sources,
            Op::ModuleProcessed => &mut module.processes,
            Op::AliasDomainDeclINTEL | Op::AliasScopeDeclINTEL | Op::AliasScopeListDeclINTEL => {
                &mut module.alias_scopes
            }
            _ => {
                declare(source, module, id, &mut is_forward_pointer)?;
                continue;
            }
        };
        section.push(id);
        module[id].flags |= Flags::GLOBAL;
    }
    for id in [module.modes.clone(), module.globals.clone()].concat() {
        module.resolve_args(id);
    }
    Ok(ids.next().unwrap_or(source.end()))
}

fn declare(source: &Source, module: &mut Module, id: Id, is_forward_pointer: &mut IdMap<bool>) -> Result<()> {
    let op = module[id].op();
    let is_note = module[id].is_foreign() && module[id].is(Flags::STRIPPABLE);
    let is_undefined = op == Op::Undef || module[id].number() == binary::newer::POISON;
    let class = module[id].syntax().class;
    if !(matches!(class, Class::Type | Class::Constant)
        || is_undefined
        || module[id].is_variable()
        || is_note)
    {
        return Err(source.misplaced(module, id, "outside a function"));
    }
    module.resolve_args(id);
    module[id].ty = module.resolve_type(module[id].ty);
    if op == Op::TypeForwardPointer {
        let pointer = module.arg(id, 0);
        is_forward_pointer[pointer] =
            matches!(module[pointer].op(), Op::TypePointer | Op::TypeUntypedPointerKHR);
    }
    let is_known = |&arg: &Id| module[arg].is(Flags::GLOBAL) || is_forward_pointer[arg];
    if !is_note && !module.args(id).iter().all(is_known) {
        let rule = format!("an operand of Op{} is not declared before it", module[id].syntax().name);
        return Err(source.broken_rule(module, id, &rule));
    }
    let operands = module.args(id).iter().try_for_each(|&arg| check_operand(&module[id], &module[arg]));
    operands.and_then(|()| check_types(module, id)).map_err(|rule| source.broken_rule(module, id, rule))?;
    let must_be_unique = class == Class::Type && !may_repeat(op);
    if (must_be_unique || is_shared(op)) && module[id].flags.is_empty() && !is_forward_pointer[id] {
        match module.offer_for_interning(id) {
            Some(earlier) => module.forward(id, earlier),
            None => module.declare(id),
        }
        return Ok(());
    }
    if must_be_unique {
        keep_apart(module, id);
    }
    module.declare(id);
    // Passes ask for these, and a second declaration would be invalid.
    if must_be_unique {
        module.offer_for_interning(id);
    }
    if module.storage_class(id) == Some(StorageClass::Private) && op == Op::Variable {
        unmodelled::mark_local_variable(module, id);
    }
    Ok(())
}

/// Each declaration of one of these is a type of its own.
#[rustfmt::skip]
fn may_repeat(op: Op) -> bool {
    use Op::*;
    matches!(op, TypeArray | TypeRuntimeArray | TypeNodePayloadArrayAMDX | TypeStruct | TypePointer
        | TypeUntypedPointerKHR | TypeForwardPointer)
}

/// These may repeat too, but one does for all.
fn is_shared(op: Op) -> bool {
    use Op::*;
    matches!(
        op,
        TypePointer | Constant | ConstantTrue | ConstantFalse | ConstantNull | ConstantComposite | Undef
    )
}

/// Equal constants have been merged, so a decorated type could now look like another. It gets its own.
fn keep_apart(module: &mut Module, ty: Id) {
    for (position, arg) in module.owned_args(ty).into_iter().enumerate() {
        if module.is_constant(arg) && !module[arg].is(Flags::PINNED) {
            let own = module.duplicate(arg);
            module.declare(own);
            module.args_mut(ty)[position] = own;
        }
    }
}

/// Checks what the sections say about things declared after them.
pub fn check_references(source: &Source, module: &Module) -> Result<()> {
    if module.memory_model.is_empty() {
        return Err(Error::malformed(source.words.len(), "the module has no OpMemoryModel"));
    }
    if module.entry_points.is_empty() {
        return Err(Error::malformed(source.words.len(), "the module has no entry point"));
    }
    let mut is_entry = IdMap::<bool>::default();
    module.entry_points.iter().for_each(|&id| is_entry[module.arg(id, 0)] = true);
    for &id in module.entry_points.iter().chain(&module.modes) {
        if module[module.arg(id, 0)].op() != Op::Function || !is_entry[module.arg(id, 0)] {
            return Err(source
                .malformed(id, "an entry point must be a function, and a mode must be for an entry point"));
        }
        if module.args(id)[1..]
            .iter()
            .any(|&arg| module[arg].op() == Op::Function || module[arg].is(Flags::STRIPPABLE))
        {
            return Err(source.malformed(id, "an interface or a mode must name variables or constants"));
        }
    }
    for &id in [&module.entry_points, &module.modes, &module.sources, &module.globals, &module.alias_scopes]
        .into_iter()
        .flatten()
    {
        if !module[id].is_foreign() && !module.args(id).iter().all(|&arg| module[arg].is(Flags::GLOBAL)) {
            let rule = format!("Op{} refers to an id that is not global", module[id].syntax().name);
            return Err(source.broken_rule(module, id, &rule));
        }
    }
    Ok(())
}
