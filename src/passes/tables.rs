//! Gives a local array that only ever holds one constant an initializer, and shares it.
//!
//! ```text
//! loop { var a; a = K; use(a[i]); var b; b = K; use(b[j]) }     =>     var a = K; loop { use(a[i]); use(a[j]) }
//! ```
//!
//! Compilers copy a constant array into a new variable wherever it is indexed. A load that came
//! before the store had no defined value, so it may have the constant too.

use rustc_hash::FxHashMap;
use spirv::Op;

use super::Context;
use crate::analysis::{has_only_hints, root_of};
use crate::ir::{Flags, Function, Id, Module, Node};
use crate::options::Pass;

pub fn run(module: &mut Module, function: &mut Function, context: &Context) {
    let constants = find(module, function);
    if constants.is_empty() {
        return;
    }
    let (mut tables, mut declarations) = (FxHashMap::default(), Vec::new());
    function.body.for_each_region_mut(&mut |region| {
        region.nodes.retain(|node| {
            let Node::Inst(id) = *node else { return true };
            if module[id].op == Op::Store && constants.contains_key(&module.arg(id, 0)) {
                context.count(Pass::ConstantTables);
                return false;
            }
            let Some(&constant) = constants.get(&id) else { return true };
            let kind = (constant, module[id].ty, module[id].is(Flags::RELAXED_PRECISION));
            let table = *tables.entry(kind).or_insert_with(|| {
                module.set_initializer(id, constant);
                declarations.push(Node::Inst(id));
                id
            });
            if id != table {
                context.count(Pass::ConstantTables);
                module.replace(id, table);
            }
            false
        })
    });
    function.body.nodes.splice(0..0, declarations);
    module.resolve_all(&function.body);
}

/// The variables that are given one constant as a whole, and otherwise only read.
fn find(module: &Module, function: &Function) -> FxHashMap<Id, Id> {
    let (mut constants, mut is_worth_a_look) = (FxHashMap::default(), false);
    let is_table = |&value: &Id| module.is_constant(value) && module[module[value].ty].op == Op::TypeArray;
    // Whichever list is shorter is searched first.
    if module.globals.len() < function.size_hint && !module.globals.iter().any(is_table) {
        return constants;
    }
    function.body.for_each_inst(&mut |id| {
        is_worth_a_look |=
            matches!(module[id].op, Op::Store | Op::Variable) && module.args(id).last().is_some_and(is_table)
    });
    if !is_worth_a_look {
        return constants;
    }
    function.body.for_each_inst(&mut |id| {
        let is_ordinary = !module[id].is(Flags::PINNED);
        match (module[id].op, module.args(id)) {
            (Op::Variable, initializer) if is_ordinary => {
                _ = constants.insert(id, initializer.first().copied().unwrap_or_default())
            }
            (Op::Load, _) if is_ordinary && has_only_hints(module, id) => {}
            (Op::AccessChain | Op::InBoundsAccessChain, _) if is_ordinary => {}
            (Op::Store, &[variable, value])
                if module.is_constant(value)
                    && has_only_hints(module, id)
                    && constants.get(&variable).is_some_and(|&it| it == Id::NONE || it == value) =>
            {
                _ = constants.insert(variable, value)
            }
            _ if module[id].is(Flags::DEBUG) => {}
            (_, args) => args
                .iter()
                .filter(|&&arg| module.is_pointer(arg))
                .for_each(|&arg| _ = constants.remove(&root_of(module, arg))),
        }
    });
    constants.retain(|_, constant| constant.is_some());
    constants
}
