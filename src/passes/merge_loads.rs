//! Loads a vector or a struct once, where straight-line code loads it part by part from constant memory.
//!
//! ```text
//! x = load(p.x); y = load(p.y); z = load(p.z)     =>     v = load(p); x = v.x; y = v.y; z = v.z
//! ```
//!
//! A buffer may end wherever the shader stops reading, so the last component must be among the parts. A struct needs
//! all of its members, which also keeps a cross-compiler from copying what nothing reads.

use rustc_hash::FxHashMap;
use smallvec::SmallVec;

use super::Context;
use crate::ir::{Editor, Function, Id, Ids, Module, Node, Region, Shape, Traits, Type, View};
use crate::options::Pass;

/// One access chain and one load then take the place of this many chains.
const MIN_PARTS: usize = 3;

/// Each load has its position, and its member unless it is of the whole.
#[derive(Default)]
struct Group(SmallVec<[(usize, Id, Option<u32>); 4]>);

/// Returns whether anything has changed.
pub fn run(edit: &mut Editor, function: &mut Function, context: &Context) -> bool {
    let mut has_changed = false;
    let mut groups = FxHashMap::<Ids, Group>::default();
    edit.body(function).for_each_region_mut(&mut |region| {
        let mut added = Vec::new();
        for stretch in stretches(edit, region) {
            for (position, id) in stretch.filter_map(|at| Some((at, region.nodes[at].inst()?))) {
                let Some(path) = constant_load(edit, context, id) else { continue };
                if edit.vector_length(id).is_some() {
                    groups.entry(path.into()).or_default().0.push((position, id, None));
                }
                if let Some((member, whole)) =
                    path.split_last().and_then(|it| Some((edit.constant_index(*it.0)?, it.1)))
                {
                    groups.entry(whole.into()).or_default().0.push((position, id, Some(member)));
                }
            }
            let mut found: Vec<_> = groups.drain().filter(|it| it.1.0.len() > 1).collect();
            found.sort_unstable_by_key(|(path, group)| (group.0[0].0, std::cmp::Reverse(path.len())));
            for (path, group) in found {
                merge(edit, &path, &group, &mut added).inspect(|()| context.count(Pass::MergeLoads));
            }
        }
        has_changed |= !added.is_empty();
        added.sort_by_key(|it| it.0);
        region.insert_all(added);
    });
    has_changed
}

/// The runs of nodes in which a lane that runs one runs all, and that hold enough loads.
fn stretches(module: &Module, region: &Region) -> SmallVec<[std::ops::Range<usize>; 4]> {
    let (mut found, mut start, mut loads) = (SmallVec::new(), 0, 0);
    for (position, node) in region.nodes.iter().enumerate() {
        match *node {
            Node::Debug(_) => {}
            Node::Inst(id) if !module.opcode(id).row().effects.has(Traits::CHANGES_LANES) => {
                loads += usize::from(module.loaded_pointer(id).is_some_and(|it| !module.is_variable(it)))
            }
            _ => {
                found.extend((loads > 1).then_some(start..position));
                (start, loads) = (position + 1, 0);
            }
        }
    }
    found.extend((loads > 1).then_some(start..region.nodes.len()));
    found
}

/// The variable and the indices.
fn constant_load<'m>(module: &'m Module, context: &Context, id: Id) -> Option<&'m [Id]> {
    let pointer =
        module.loaded_pointer(id).filter(|&it| module.is_plain(id) && !module.is_non_uniform(it))?;
    let View::Chain { base, .. } = module.view(pointer) else { return None };
    let effects = context.facts.effects(module, id);
    (module.is_variable(base) && effects.has(Traits::MERGE) && effects.reads.is_empty())
        .then(|| module.args(pointer))
}

fn is_loadable(module: &Module, ty: Type) -> bool {
    let is_simple = |&member: &Type| {
        module.numeric(member).is_some() || matches!(module.shape(member), Shape::Matrix { .. })
    };
    module.is_plain_type(ty) && !module.is_block(ty) && module.members(ty).iter().all(is_simple)
}

fn merge(edit: &mut Editor, path: &[Id], Group(loads): &Group, added: &mut Vec<(usize, Id)>) -> Option<()> {
    let ty = path[1..].iter().try_fold(edit.pointee(path[0]), |ty, &index| edit.indexed_type(ty, index))?;
    let mut members: SmallVec<[u32; 8]> = loads.iter().filter_map(|it| it.2).collect();
    members.sort_unstable();
    members.dedup();
    let (count, has_whole) = (edit.member_count(ty)?, loads.iter().any(|it| it.2.is_none()));
    let pays = match edit.shape(ty) {
        Shape::Vector { .. } if has_whole => !members.is_empty(),
        Shape::Vector { .. } => members.len() >= MIN_PARTS && members.last() == Some(&(count - 1)),
        Shape::Struct | Shape::Matrix { .. } => members.len() >= MIN_PARTS && members.len() == count as usize,
        _ => false,
    };
    let is_whole = |it: &(_, Id, _)| edit.resolve(it.1) == it.1;
    (pays && is_loadable(edit, ty) && members.last() < Some(&count) && loads.iter().all(is_whole))
        .then_some(())?;
    let (position, first, _) = loads[0];
    let mut pointer = path[0];
    if path.len() > 1 {
        let ty = edit.pointer_type(edit.storage_class(pointer)?, ty);
        pointer =
            edit.build(first, View::Chain { ty, base: pointer, indices: &path[1..], is_in_bounds: false });
        added.push((position, pointer));
    }
    let composite = edit.build(first, View::Load { pointer });
    added.push((position, composite));
    for &(position, load, member) in loads {
        let part = member.map(|it| edit.build(load, View::Extract { composite, path: &[it] }));
        added.extend(part.map(|it| (position, it)));
        edit.replace(load, part.unwrap_or(composite));
    }
    Some(())
}
