//! Places debug and non-semantic instructions, which may stand almost anywhere and name almost anything.
//!
//! None of them changes what the code does. So one that names what the IR cannot refer to, such as a
//! label or a value of another place, is kept with an undefined operand, or left out if it is only
//! for a debugger.

use spirv::Op;

use super::Source;
use crate::error::Result;
use crate::ir::{DebugOp, Flags, Function, Id, Inst, Module, Type, check_operand};

/// Takes in a note that stands in `function`, in the block with `label` if in any. Returns whether
/// it is to stand among the function's instructions.
pub fn in_function(module: &mut Module, function: &mut Function, label: Id, id: Id) -> bool {
    module.resolve_args(id);
    let is_visible = |module: &Module, arg: Id| {
        let inst = &module[arg];
        // Nothing takes the place of a call without a value once it is inlined.
        let has_no_value = module[inst.ty].op() == Op::TypeVoid && !inst.is(Flags::NON_SEMANTIC);
        inst.is(Flags::GLOBAL)
            || (function.id..id).contains(&arg)
                && inst.op() != Op::Label
                && !inst.is(Flags::DEBUG)
                && !has_no_value
    };
    // Inlining could move the note in front of these.
    let is_late =
        |module: &Module, arg: Id| module[arg].op() == Op::Function || module[arg].is(Flags::TRAILING);
    if !module[id].is(Flags::DEBUG) {
        for (position, arg) in module.owned_args(id).into_iter().enumerate() {
            if is_late(module, arg) {
                module[function.id].flags |= Flags::PINNED;
            } else if !is_visible(module, arg) {
                module.args_mut(id)[position] =
                    if arg == label { own_block(module) } else { unknown(module) };
            }
        }
        return true;
    }
    match (module.debug_op(id), module.args(id)) {
        (Some(DebugOp::DebugDeclare | DebugOp::DebugValue), args) => {
            return args.len() >= 4
                && args.iter().all(|&arg| is_visible(module, arg) && !is_late(module, arg));
        }
        (Some(DebugOp::DebugFunctionDefinition), args) => {
            if let &[_, description, described] = args
                && described == function.id
                && module.debug_op(description) == Some(DebugOp::DebugFunction)
                && module[description].is(Flags::GLOBAL)
            {
                function.debug_definition = id;
            }
        }
        _ => module.declare(id),
    }
    false
}

/// Takes in a note that follows a function. It keeps its place, since it may name that function.
pub fn after_function(module: &mut Module, id: Id) {
    module.declare(id);
    if !module[id].is(Flags::DEBUG) {
        module[id].flags |= Flags::TRAILING;
    }
}

/// Looks at the operands of the notes outside functions, once all that they may name has been read.
pub fn settle_globals(source: &Source, module: &mut Module) -> Result<()> {
    for position in 0..module.globals.len() {
        let id = module.globals[position];
        if !module[id].is_foreign() {
            continue;
        }
        module.resolve_args(id);
        for position in 0..module.args(id).len() {
            let operand = module[module.arg(id, position)];
            if operand.is(Flags::GLOBAL) {
                check_operand(&module[id], &operand).map_err(|rule| source.malformed(id, rule))?;
            } else if module[id].is(Flags::DEBUG) {
                module.args_mut(id)[position] = module.edit().no_debug_information(id);
            } else {
                module.args_mut(id)[position] = unknown(module);
            }
        }
    }
    Ok(())
}

fn unknown(module: &mut Module) -> Id {
    let word = module.edit().u32_type();
    module.edit().undef(word)
}

fn own_block(module: &mut Module) -> Id {
    if !module.own_block.is_some() {
        module.own_block = module.add(Inst::new(Op::Label, Type::NONE).flagged(Flags::GLOBAL), &[], &[]);
    }
    module.own_block
}
