//! Hides the operands that optimizing has made invalid, each behind a copy.
//!
//! ```text
//! if never { use(a[0 - 1]) }     =>     if never { i = copy(-1); use(a[i]) }
//! ```
//!
//! A computed index that is negative is undefined behaviour only where it is reached, but a constant
//! one makes the whole module invalid. The same holds for several other operands.

use spirv::{Decoration, StorageClass};

use crate::analysis::root_of;
use crate::ir::known::{may_refuse_constants, refuses_operand};
use crate::ir::{Editor, Id, Region};

/// For the instructions that stand directly in `region`.
pub fn hide_illegal_constants(edit: &mut Editor, region: &mut Region) {
    let (mut copies, has_variable_pointers) = (Vec::new(), edit.has_variable_pointers());
    for (position, id) in region.insts() {
        if let Some(pointer) = edit.written_pointer(id) {
            allow_writing(edit, root_of(edit, pointer));
        }
        if has_variable_pointers || may_refuse_constants(edit, id) {
            edit.change_operands(id, |edit, at, operand| {
                refuses_operand(edit, id, at)
                    .then(|| edit.disguise(id, operand))
                    .inspect(|&it| copies.push((position, it)))
            });
        }
    }
    region.insert_all(copies);
}

/// The emitter makes a handle anew in each block that uses it, and a phi is in none.
pub fn hide_handles_from_phis(edit: &mut Editor, body: &mut Region) {
    body.for_each_region_mut(&mut |region| {
        let constructs =
            region.nodes.iter().enumerate().filter_map(|(at, node)| Some((at, node.construct()?)));
        let entries =
            constructs.flat_map(|(at, construct)| construct.regions.iter().map(move |it| (at, it.entry)));
        let mut copies = Vec::new();
        for (position, jump) in entries.chain([(region.nodes.len(), region.end)]) {
            edit.change_operands(jump, |edit, _, value| {
                let is_passed_handle = edit.target(jump).is_some() && edit.is_rebuilt_handle(value);
                is_passed_handle
                    .then(|| edit.disguise(jump, value))
                    .inspect(|&it| copies.push((position, it)))
            });
        }
        region.insert_all(copies);
    });
}

/// Inlining can show a store to a variable that promises to have none.
#[inline]
fn allow_writing(edit: &mut Editor, variable: Id) {
    if matches!(edit.storage_class(variable), Some(StorageClass::Function | StorageClass::Private))
        && edit.is_decorated(variable, Decoration::NonWritable)
    {
        edit.allow_writing(variable);
    }
}
