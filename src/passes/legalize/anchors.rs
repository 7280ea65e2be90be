//! Operands that must point to an input or to an image's descriptor, and offsets that must be constants.
//!
//! ```text
//! var v = *input; interpolate(&v)     =>     interpolate(*input)     =>     interpolate(input)
//! ```
//!
//! The operand first becomes the value that it points to, so that the ordinary passes can follow the copies.

use crate::ir::{Anchor, Editor, Function, Id, Ids, Literals, Module, Node, View};
use crate::passes::Context;
use crate::passes::in_place::Source;

/// How deeply a value is followed to its load.
const MAX_DEPTH: usize = 8;

pub fn is_adrift(module: &Module, id: Id) -> bool {
    module.anchor(id).is_some_and(|(anchor, operand)| module.storage_class(operand) != Some(anchor.class()))
}

/// Returns whether anything has changed.
pub fn run(edit: &mut Editor, function: &mut Function, context: &Context) -> bool {
    let mut has_changed = false;
    edit.body(function).for_each_region_mut(&mut |region| {
        for node in std::mem::take(&mut region.nodes) {
            let mut added = Vec::new();
            if node.inst().and_then(|id| mend(edit, context, id, &mut added)).is_some() {
                region.nodes.append(&mut added);
                has_changed = true;
            }
            region.nodes.push(node);
        }
    });
    has_changed
}

fn mend(edit: &mut Editor, context: &Context, id: Id, out: &mut Vec<Node>) -> Option<()> {
    if edit.computed_offset(id).is_some_and(|it| edit.is_constant(it)) {
        edit.declare_offset_constant(id);
        return Some(());
    }
    if edit.is_rooted(id) && matches!(edit.view(id), View::Extract { .. }) {
        let element = Source::of(edit, context, id)?.load(edit, out, id, &[])?;
        edit.replace(id, element);
        return Some(());
    }
    let (anchor, operand) = edit.anchor(id).filter(|_| is_adrift(edit, id))?;
    let operand = match (anchor, edit.view(operand)) {
        _ if edit.is_pointer(operand) => edit.append(out, id, View::Load { pointer: operand }),
        (Anchor::Image, View::Load { pointer }) if edit.storage_class(pointer) == Some(anchor.class()) => {
            edit.pass_on_marks(operand, pointer);
            pointer
        }
        (Anchor::Image, _) => return None,
        (Anchor::Interpolant, _) => {
            let value = interpolate(edit, id, operand, out, 0)?;
            edit.replace(id, value);
            return Some(());
        }
    };
    edit.set_operand(id, 0, operand);
    Some(())
}

/// Does to the inputs behind `value` what `model` does to its operand.
fn interpolate(edit: &mut Editor, model: Id, value: Id, out: &mut Vec<Node>, depth: usize) -> Option<Id> {
    if edit.is_global(value) {
        return Some(value);
    }
    if let Some(pointer) = input_behind(edit, value, out, depth) {
        let copy = edit.duplicate(model);
        edit.retype(copy, edit.type_of(value));
        edit.set_operand(copy, 0, pointer);
        out.push(Node::Inst(copy));
        return Some(copy);
    }
    let is_rearranged = matches!(
        edit.view(value),
        View::Extract { .. } | View::Insert { .. } | View::Shuffle { .. } | View::Construct { .. }
    );
    let old = edit.owned_args(value);
    (is_rearranged && depth < MAX_DEPTH && old.iter().all(|&it| edit.numeric_of(it).is_some()))
        .then_some(())?;
    let new: Ids =
        old.into_iter().map(|it| interpolate(edit, model, it, out, depth + 1)).collect::<Option<_>>()?;
    let copy = edit.duplicate(value);
    edit.change_operands(copy, |_, position, _| Some(new[position]));
    out.push(Node::Inst(copy));
    Some(copy)
}

fn input_behind(edit: &mut Editor, value: Id, out: &mut Vec<Node>, depth: usize) -> Option<Id> {
    let class = Anchor::Interpolant.class();
    match edit.view(value) {
        View::Load { pointer } => Some(pointer).filter(|&it| edit.storage_class(it) == Some(class)),
        View::Extract { composite, path } if depth < MAX_DEPTH && edit.vector_length(composite).is_none() => {
            let path = Literals::from_slice(path);
            let indices: Ids = path.iter().map(|&index| edit.u32_constant(index)).collect();
            let (base, ty) = (
                input_behind(edit, composite, out, depth + 1)?,
                edit.pointer_type(class, edit.type_of(value)),
            );
            Some(edit.append(out, value, View::Chain { ty, base, indices: &indices, is_in_bounds: false }))
        }
        _ => None,
    }
}

/// A handle that was never given a value is read from a variable, since it may not be an `OpUndef`.
pub fn declare_unset_handles(edit: &mut Editor, function: &mut Function) {
    let (body, mut declarations) = (edit.body(function), Vec::new());
    body.for_each_region_mut(&mut |region| {
        let mut loads = Vec::new();
        for (position, id) in region.insts() {
            for (at, operand) in edit.owned_args(id).into_iter().enumerate() {
                if edit.is_undef(operand) && edit.is_handle(operand) && edit.is_rooted(operand) {
                    let mut unset = edit.add_variable(edit.type_of(operand), Id::NONE);
                    declarations.push(unset);
                    if edit.anchor(id).is_none() {
                        unset = edit.build(id, View::Load { pointer: unset });
                        loads.push((position, unset));
                    }
                    edit.set_operand(id, at, unset);
                }
            }
        }
        region.insert_all(loads);
    });
    body.prepend(declarations);
}
