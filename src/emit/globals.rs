//! Writes the declarations in an order that SPIR-V allows.
//!
//! That is their order in the module, but for what passes add: a constant is declared when it is first
//! asked for, which may be after the type, the decoration or the note that comes to use it.

use spirv::Op;

use super::writer::Writer;
use crate::binary::Class;
use crate::ir::{DebugOp, Flags, Id, IdMap, Module, Type};

/// Writes all that comes before the functions.
pub fn emit(writer: &mut Writer) {
    let module = writer.module;
    let (mut is_seen, mut waiting) = (IdMap::<bool>::new(module.extent()), Vec::new());
    for &root in module.globals.iter().filter(|&&id| !module[id].is(Flags::TRAILING)) {
        if std::mem::replace(&mut is_seen[root], true) {
            continue;
        }
        // Each comes with the number of its needs that have been looked at.
        waiting.push((root, 0));
        while let Some((id, met)) = waiting.pop() {
            match next_need(module, id, met, |need| !is_seen[need] && can_move_up(module, need)) {
                Some((position, need)) => {
                    is_seen[need] = true;
                    waiting.extend([(id, position + 1), (need, 0)]);
                }
                None => writer.global(id),
            }
        }
    }
}

/// The first thing from position `from` on that must precede `id` and is missing, with its position.
#[inline]
fn next_need(module: &Module, id: Id, from: usize, is_missing: impl Fn(Id) -> bool) -> Option<(usize, Id)> {
    let inst = &module[id];
    let args = if inst.op() == Op::ExtInstWithForwardRefsKHR { &[] } else { module.args(id) };
    let own = std::iter::once(&inst.ty.0).chain(args).copied();
    let found = own.enumerate().skip(from).find(|&(_, need)| is_missing(need));
    if found.is_some() || !module.has_annotation_operands() {
        return found;
    }
    let of_decorations =
        module.annotations(id).flat_map(|note| note.ids).map(|&operand| module.resolve(operand));
    of_decorations.map(|need| (args.len(), need)).find(|&(_, need)| is_missing(need))
}

/// Anything else that is named early is named so in the input, where that is allowed.
fn can_move_up(module: &Module, id: Id) -> bool {
    module[id].syntax().class == Class::Constant
        || module.is_undef(id)
        || module.numeric(Type(id)).is_some()
        || module.debug_op(id) == Some(DebugOp::DebugInfoNone)
}
