//! Replaces every `OpUndef` by zero, for drivers that fail on it.

use spirv::Op;

use crate::ir::{Flags, Id, Ids, Inst, Module, Node, Program};

pub fn run(program: &mut Program) {
    let module = &mut program.module;
    let undefs: Vec<Id> = module.globals.iter().copied().filter(|&id| module.is_undef(id)).collect();
    let (with_addresses, plain): (Vec<Id>, Vec<Id>) =
        undefs.into_iter().partition(|&id| module[module[id].ty].is(Flags::HAS_ADDRESS));
    plain.into_iter().for_each(|id| module[id].op = Op::ConstantNull);
    for function in program.functions.iter_mut().filter(|_| !with_addresses.is_empty()) {
        let (mut prologue, mut zeros) = (Vec::new(), vec![Id::NONE; with_addresses.len()]);
        function.body.for_each_region_mut(&mut |region| {
            region.nodes.retain(|node| !matches!(*node, Node::Inst(id) if node.is_debug(module) && with_addresses.contains(&module.arg(id, 2))));
        });
        function.body.for_each_inst(&mut |id| {
            for position in 0..module.args(id).len() {
                if let Some(index) =
                    with_addresses.iter().position(|&undef| undef == module.arg(id, position))
                {
                    zeros[index] = zeros[index]
                        .get()
                        .unwrap_or_else(|| zero(module, module[with_addresses[index]].ty, &mut prologue));
                    module.args_mut(id)[position] = zeros[index];
                }
            }
        });
        function.body.nodes.splice(0..0, prologue);
    }
}

/// A device address has no null constant, so it is cast from two zeros.
fn zero(module: &mut Module, ty: Id, out: &mut Vec<Node>) -> Id {
    if !module[ty].is(Flags::HAS_ADDRESS) {
        return module.null(ty);
    }
    let (op, parts): (_, Ids) = match module.member_count(ty) {
        // No instruction could list that many.
        Some(60_000..) => return module.undef(ty),
        Some(count) if module[ty].op == Op::TypeArray => {
            (Op::CompositeConstruct, Ids::from_elem(zero(module, module.arg(ty, 0), out), count as usize))
        }
        Some(_) => (
            Op::CompositeConstruct,
            module.owned_args(ty).into_iter().map(|member| zero(module, member, out)).collect(),
        ),
        None => {
            let word = module.u32_type();
            let pair = module.vector_type(word, 2);
            (Op::Bitcast, Ids::from_slice(&[module.null(pair)]))
        }
    };
    let value = module.add(Inst::new(op, ty), &parts, &[]);
    out.push(Node::Inst(value));
    value
}
