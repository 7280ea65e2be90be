//! Removes the stores to shared and private variables that no function reads.

use rustc_hash::FxHashSet;
use spirv::StorageClass;

use super::Context;
use crate::analysis::root_of;
use crate::ir::{Declaration, Id, Module, Program, Traits, View};

/// Blocks lie on top of each other, so another may read what one of them is given.
fn is_internal(module: &Module, id: Id) -> bool {
    module.is_variable(id)
        && matches!(module.declaration(id), Declaration::Variable { class: StorageClass::Workgroup | StorageClass::Private, pointee, is_described: false }
            if pointee.is_some() && !module.is_block(module.without_arrays(pointee)))
}

/// Each such store with the position of its function.
pub fn find(Program { module, functions }: &Program, live: &[usize], context: &Context) -> Vec<(usize, Id)> {
    let mut unread: FxHashSet<Id> =
        module.globals.iter().copied().filter(|&it| is_internal(module, it)).collect();
    let mut stores = Vec::new();
    if unread.is_empty() {
        return stores;
    }
    let others = module.globals.iter().filter(|&&it| !module.is_debug(it));
    others.flat_map(|&it| module.args(it)).for_each(|it| _ = unread.remove(it));
    for &function in live {
        functions[function].body().for_each_inst(&mut |id| {
            let readers = match module.view(id) {
                View::Chain { .. } => &[],
                View::Store { .. } if context.facts.effects(module, id).has(Traits::ONLY_WRITES) => {
                    stores.push((function, id));
                    &module.args(id)[1..]
                }
                _ => module.args(id),
            };
            readers
                .iter()
                .filter(|&&it| module.is_pointer(it))
                .for_each(|&it| _ = unread.remove(&root_of(module, it)));
        });
    }
    stores.retain(|&(_, id)| {
        module.written_pointer(id).is_some_and(|it| unread.contains(&root_of(module, it)))
    });
    stores
}
