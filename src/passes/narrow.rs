//! Loads or merges only the members of a struct or an array that are used.
//!
//! ```text
//! s = load(p); use(s.range)                                =>     use(load(p.range))
//! if c { jump(a) } else { jump(b) } (s); use(s.range)      =>     if c { jump(a.range) } else { jump(b.range) } (r); use(r)
//! ```

use rustc_hash::FxHashMap;

use super::Context;
use crate::analysis::Uses;
use crate::ir::{Editor, Function, Id, IdLists, Ids, Label, Literals, Module, Shape, Traits, View};
use crate::options::Pass;

fn is_aggregate(module: &Module, value: Id) -> bool {
    matches!(module.shape_of(value), Shape::Struct | Shape::Array { .. }) && module.is_plain(value)
}

/// The value that an extract takes a member of, if that is a load or a parameter.
fn candidate(module: &Module, id: Id) -> Option<Id> {
    let View::Extract { composite, .. } = module.view(id) else { return None };
    (is_aggregate(module, composite) && matches!(module.view(composite), View::Load { .. } | View::Parameter))
        .then_some(composite)
}

/// The value's users by their paths, if all are extracts.
fn extracts(module: &Module, uses: &Uses, value: Id) -> Option<Vec<(Literals, Id)>> {
    let with_path = |user| match module.view(user) {
        View::Extract { path, .. } if module.type_within(module.type_of(value), path).is_some() => {
            Some((path.into(), user))
        }
        _ => None,
    };
    let mut all: Vec<(Literals, Id)> = uses.users(value)?.map(with_path).collect::<Option<_>>()?;
    all.sort_by(|a, b| a.0.cmp(&b.0));
    (!all.is_empty()).then_some(all)
}

/// Returns whether anything has changed. Other passes must then tidy up.
pub fn run(edit: &mut Editor, function: &mut Function, context: &Context) -> bool {
    if !function.body().any_inst(|id| candidate(edit, id).is_some()) {
        return false;
    }
    let (uses, mut incoming) = (context.uses(edit, function), IdLists::default());
    function.body().for_each_region(&mut |it| {
        edit.bindings(it.end).for_each(|(param, value)| incoming.push(param, value))
    });
    let (body, mut has_changed) = (edit.body(function), false);
    let mut wanted = FxHashMap::<Label, Vec<(usize, Literals)>>::default();
    body.for_each_region_mut(&mut |region| {
        for label in region.constructs().map(|it| it.merge) {
            let members = split_params(edit, &uses, &incoming, label);
            wanted.extend((!members.is_empty()).then_some((label, members)));
        }
        let mut added = Vec::new();
        for (position, id) in region.insts() {
            added
                .extend(narrow_load(edit, context, &uses, id).into_iter().flatten().map(|it| (position, it)));
        }
        has_changed |= !added.is_empty();
        region.insert_all(added);
    });
    body.for_each_region_mut(&mut |region| {
        for (position, path) in edit.target(region.end).and_then(|it| wanted.get(&it)).into_iter().flatten() {
            let composite = edit.jump_values(region.end)[*position];
            let member = edit.append(&mut region.nodes, region.end, View::Extract { composite, path });
            edit.push_values(region.end, &[member]);
        }
    });
    has_changed |= !wanted.is_empty();
    has_changed.then(|| context.count(Pass::NarrowAggregates));
    has_changed
}

/// Returns the new instructions.
fn narrow_load(edit: &mut Editor, context: &Context, uses: &Uses, load: Id) -> Option<[Id; 2]> {
    let View::Load { pointer: base } = edit.view(load) else { return None };
    let is_ordinary = is_aggregate(edit, load) && context.facts.effects(edit, load).has(Traits::MERGE);
    let users = is_ordinary.then(|| extracts(edit, uses, load))??;
    let (path, first) = users[0].clone();
    let is_typed = edit.pointee(base) == edit.type_of(load) && !edit.holds_address(edit.type_of(load));
    // A device address would need to know the member's alignment.
    let class = edit
        .storage_class(base)
        .filter(|&it| is_typed && it != spirv::StorageClass::PhysicalStorageBuffer)?;
    users.iter().all(|it| it.0 == path).then_some(())?;
    let (indices, ty) = (path.iter().map(|&it| edit.u32_constant(it)).collect::<Ids>(), edit.type_of(first));
    let ty = edit.pointer_type(class, ty);
    let pointer = edit.build(load, View::Chain { ty, base, indices: &indices, is_in_bounds: false });
    edit.pass_on_marks(base, pointer);
    let member = edit.build(load, View::Load { pointer });
    users.iter().for_each(|it| edit.replace(it.1, member));
    Some([pointer, member])
}

/// Adds a parameter for each member that is used. Returns the position of the old one and the path, for each.
fn split_params(edit: &mut Editor, uses: &Uses, incoming: &IdLists, label: Label) -> Vec<(usize, Literals)> {
    let mut members = Vec::new();
    for (position, param) in edit.owned_args(label).into_iter().enumerate() {
        let users =
            (is_aggregate(edit, param) && !edit.is_opaque(param)).then(|| extracts(edit, uses, param));
        let Some(users) = users.flatten() else { continue };
        let shows_members =
            |value| edit.is_global(value) || matches!(edit.view(value), View::Construct { .. });
        if users[0].0 != users[users.len() - 1].0 && !incoming.get(param).all(shows_members) {
            continue;
        }
        for run in users.chunk_by(|a, b| a.0 == b.0) {
            let member = edit.add_param(edit.type_of(run[0].1), Id::NONE);
            edit.push_params(label, &[member]);
            run.iter().for_each(|it| edit.replace(it.1, member));
            members.push((position, run[0].0.clone()));
        }
    }
    members
}
