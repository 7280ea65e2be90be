//! Removes names, source text, lines and debug information. Strings that other instructions use stay.

use super::Context;
use crate::ir::{Editor, Function, IdLists, IdMap};

pub fn run(edit: &mut Editor, functions: &mut [Function], _: &Context) {
    let mut is_gone = IdMap::<bool>::default();
    edit.sources.iter().for_each(|&id| is_gone[id] = !edit.is_string(id));
    let has_information = edit.imports.iter().any(|&import| edit.is_debug(import));
    // Another set's remarks about debug information go with it, and so do remarks about those.
    let (mut remarks, mut pending) = (IdLists::default(), Vec::new());
    for id in edit.ids().take_while(|_| has_information) {
        if edit.is_debug(id) {
            pending.push(id);
        } else if edit.is_non_semantic(id) {
            edit.args(id).iter().for_each(|&arg| remarks.push(arg, id));
        }
    }
    while let Some(id) = pending.pop() {
        if !std::mem::replace(&mut is_gone[id], true) {
            pending.extend(remarks.get(id));
        }
    }
    edit.omit_debug_marks();
    edit.remove_notes(if has_information { functions } else { &mut [] }, |_, id| is_gone[id]);
}
