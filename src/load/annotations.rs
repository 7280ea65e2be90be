//! Attaches names and decorations to their targets. Decoration groups are expanded.

use spirv::Op;

use super::{Source, span_of_last};
use crate::binary::{self, Class, RawInst, Splitter};
use crate::error::{Error, Result};
use crate::ir::known::Role;
use crate::ir::{Flags, Id, Ids, Module};

pub fn attach(source: &Source, module: &mut Module) -> Result<()> {
    let mut splitter = Splitter::default();
    let mut group_uses = Vec::new();
    let first_function = module.ids().find(|&id| module[id].op() == Op::Function).unwrap_or(source.end());
    // Backwards, because each goes to the front of its target's list.
    for &offset in source.annotation_offsets.iter().rev() {
        let raw = RawInst::at(source.words, offset as usize)?;
        let syntax = binary::syntax(raw.opcode).expect("decoding knew every opcode");
        if let (Some(1), [target, literals @ ..]) = (syntax.outline.count_ids(raw.operands), raw.operands)
            && !literals.is_empty()
        {
            let target = source.id(*target, raw.offset)?;
            if !becomes_flag(module, target, syntax.op, literals) {
                module.annotate_with(target, syntax.op, span_of_last(raw, literals.len(), 0));
            }
            continue;
        }
        let operands = splitter.split(raw, raw.operands, &[syntax.operands])?;
        let ids: Ids =
            operands.ids.iter().map(|&number| source.id(number, raw.offset)).collect::<Result<_>>()?;
        if matches!(syntax.op, Op::GroupDecorate | Op::GroupMemberDecorate) {
            if ids[1..].iter().any(|&target| module[target].op() == Op::DecorationGroup) {
                return Err(Error::malformed(raw.offset, "a decoration group cannot be applied to a group"));
            }
            group_uses.push((ids, operands.literals.to_vec()));
        } else if let Some(&operand) =
            ids[1..].iter().find(|&&operand| operand >= first_function || !is_declaration(module, operand))
        {
            // An HLSL compiler ties a local buffer to its local counter in this way.
            return Err(if module[operand].is_variable() || module[operand].op() == Op::FunctionParameter {
                Error::unsupported(raw.offset, "a decoration names a local variable")
            } else {
                Error::malformed(
                    raw.offset,
                    "a decoration's operand must be a module-level constant, type or variable",
                )
            });
        } else {
            annotate(module, ids[0], syntax.op, &ids[1..], operands.literals);
        }
    }
    for (ids, members) in group_uses {
        for (position, &target) in ids[1..].iter().enumerate() {
            apply_group(module, ids[0], target, members.get(position).copied());
        }
    }
    Ok(())
}

fn is_declaration(module: &Module, id: Id) -> bool {
    let syntax = module[id].syntax();
    matches!(syntax.class, Class::Type | Class::Constant)
        || module[id].is_variable()
        || syntax.op == Op::Undef
        || syntax.is_of_extension()
}

fn apply_group(module: &mut Module, group: Id, target: Id, member: Option<u32>) {
    let decorations = module.annotations(group).filter(|note| !note.is_name());
    let decorations: Vec<_> =
        decorations.map(|note| (note.op, note.ids.to_vec(), note.literals.to_vec())).collect();
    for (mut op, ids, mut literals) in decorations.into_iter().rev() {
        if let Some(member) = member {
            literals.insert(0, member);
            op = match op {
                Op::DecorateString => Op::MemberDecorateString,
                Op::DecorateId => Op::MemberDecorateIdEXT,
                _ => Op::MemberDecorate,
            };
        }
        // Groups may repeat a decoration, but a target may not.
        if !module.annotations(target).any(|note| (note.op, note.ids, note.literals) == (op, &ids, &literals))
        {
            annotate(module, target, op, &ids, &literals);
        }
    }
}

fn annotate(module: &mut Module, target: Id, op: Op, ids: &[Id], literals: &[u32]) {
    if !becomes_flag(module, target, op, literals) {
        module.annotate(target, op, ids, literals);
    }
}

/// Sets the flags that the annotation implies, and returns whether they say all of it.
#[inline(always)]
fn becomes_flag(module: &mut Module, target: Id, op: Op, literals: &[u32]) -> bool {
    match op {
        Op::Name | Op::MemberName => {}
        Op::MemberDecorate | Op::MemberDecorateString | Op::MemberDecorateIdEXT => {
            let role = literals.get(1).map_or(Role::Unmodelled, |&decoration| Role::of(decoration));
            module[target].flags |= role.flags() & (Flags::VOLATILE | Flags::UNMODELLED);
        }
        _ if module[target].op() == Op::DecorationGroup => {}
        _ => match Role::of(literals[0]) {
            Role::Flag => {
                let flag =
                    Flags::DECORATIONS.iter().find(|(_, decoration)| *decoration as u32 == literals[0]);
                module[target].flags |= flag.expect("each such decoration has a flag").0;
                return true;
            }
            // Passes make such instructions anew, and the new ones would have the default permissions.
            Role::FastMath if only_moves_data(module[target].op()) => {
                module[target].flags |= Flags::FAST_MATH_MODE | Flags::PINNED
            }
            Role::Unmodelled if module[target].op() == Op::FunctionCall => {
                let callee = module.arg(target, 0);
                module[callee].flags |= Flags::PINNED;
                module[target].flags |= Role::Unmodelled.flags();
            }
            role => module[target].flags |= role.flags(),
        },
    }
    false
}

#[rustfmt::skip]
fn only_moves_data(op: Op) -> bool {
    use Op::*;
    matches!(op, Phi | Select | Load | FunctionCall | FunctionParameter | SpecConstantOp | CopyObject | CopyLogical
        | CompositeConstruct | CompositeExtract | CompositeInsert | VectorShuffle)
}
