//! Gives a local array that only ever holds one constant an initializer, and shares it.
//!
//! ```text
//! loop { var a; a = K; use(a[i]); var b; b = K; use(b[j]) }     =>     var a = K; loop { use(a[i]); use(a[j]) }
//! ```
//!
//! Compilers copy a constant array into a new variable wherever it is indexed. A load that came
//! before the store had no defined value, so it may have the constant too.

use rustc_hash::FxHashMap;

use super::Context;
use crate::analysis::Uses;
use crate::ir::{Editor, Function, Id, Module, View};
use crate::options::Pass;

pub fn run(edit: &mut Editor, function: &mut Function, context: &Context) {
    if !may_have_table(edit, function) {
        return;
    }
    let (uses, mut constants) = (context.uses(edit, function), FxHashMap::default());
    function
        .body()
        .for_each_inst(&mut |id| constants.extend(only_constant(edit, &uses, id).map(|it| (id, it))));
    let (mut tables, mut declarations) = (FxHashMap::default(), Vec::new());
    let body = edit.body(function);
    body.retain_insts(|id| {
        if edit.written_pointer(id).is_some_and(|pointer| constants.contains_key(&pointer)) {
            context.count(Pass::ConstantTables);
            return false;
        }
        let Some(&constant) = constants.get(&id) else { return true };
        let table = *tables.entry((constant, edit.type_of(id), edit.is_relaxed(id))).or_insert(id);
        if id == table {
            edit.set_initializer(id, constant);
            declarations.push(id);
        } else {
            context.count(Pass::ConstantTables);
            edit.replace(id, table);
        }
        false
    });
    body.prepend(declarations);
}

fn may_have_table(module: &Module, function: &Function) -> bool {
    let is_table = |value: Id| module.is_constant(value) && module.is_sized_array(module.type_of(value));
    let fills = |id| matches!(module.view(id), View::Store { value, .. } | View::Variable { initializer: Some(value) } if is_table(value));
    // Whichever list is shorter is searched first.
    (module.globals.len() >= function.size_hint || module.globals.iter().any(|&id| is_table(id)))
        && function.body().any_inst(fills)
}

/// For a variable that is given one constant as a whole, and otherwise only read, that constant.
fn only_constant(module: &Module, uses: &Uses, variable: Id) -> Option<Id> {
    let View::Variable { initializer: mut constant } = module.view(variable) else { return None };
    let is_harmless = |user, _| match module.view(user) {
        View::Load { .. } => true,
        View::Store { pointer, value } => {
            pointer == variable && module.is_constant(value) && *constant.get_or_insert(value) == value
        }
        _ => false,
    };
    uses.all_accesses(module, variable, is_harmless).then_some(constant)?
}
