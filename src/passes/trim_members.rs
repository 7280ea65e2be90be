//! Removes the members of buffer and push-constant blocks that nothing accesses.
//!
//! Every member has an explicit offset, so the others stay where they are. A struct that is used in
//! any way but through access chains, loads and extracts keeps all its members.

use rustc_hash::FxHashMap;
use spirv::StorageClass;

use super::Context;
use crate::ir::{Declaration, Editor, Function, Id, IdMap, Module, Shape, Type, View};

pub fn run(edit: &mut Editor, functions: &mut [Function], _: &Context) {
    let mut survey = Survey {
        module: edit,
        is_whole: IdMap::default(),
        members: FxHashMap::default(),
        selections: Vec::new(),
    };
    edit.globals.iter().for_each(|&id| survey.global(id));
    for function in functions {
        edit.signature(function.id).iter().for_each(|&ty| survey.keep_whole(ty));
        function.body().for_each_inst(&mut |id| survey.inst(id));
    }
    let Survey { is_whole, mut members, selections, .. } = survey;
    members.retain(|&ty, is_used| !is_whole[ty] && is_used.contains(&false));
    let renumber = |ty, member: u32| {
        let (&is_used, earlier) = members.get(&ty)?.get(..=member as usize)?.split_last()?;
        is_used.then(|| earlier.iter().filter(|&&it| it).count() as u32)
    };
    for Selection { inst, step, ty, member } in selections {
        renumber(ty, member).into_iter().for_each(|new| edit.select_member(inst, step, new));
    }
    members.keys().for_each(|&ty| edit.renumber_members(ty, |member| renumber(ty, member)));
}

/// A step of an instruction's path that names a member of a struct.
struct Selection {
    inst: Id,
    step: usize,
    ty: Type,
    member: u32,
}

struct Survey<'a> {
    module: &'a Module,
    is_whole: IdMap<bool>,
    /// For each struct that is accessed, which members are.
    members: FxHashMap<Type, Vec<bool>>,
    selections: Vec<Selection>,
}

impl Survey<'_> {
    fn keep_whole(&mut self, ty: Type) {
        let mut pending = smallvec::SmallVec::<[Type; 8]>::from_slice(&[ty]);
        while let Some(ty) = pending.pop() {
            if !std::mem::replace(&mut self.is_whole[ty], true) {
                pending.extend(self.module.inner_types(ty));
            }
        }
    }

    fn global(&mut self, id: Id) {
        use StorageClass::*;
        match self.module.declaration(id) {
            Declaration::Type(ty)
                if matches!(self.module.shape(ty), Shape::Pointer { class: PhysicalStorageBuffer, .. }) =>
            {
                self.keep_whole(ty)
            }
            Declaration::Type(_) => {}
            Declaration::Variable { class: Uniform | StorageBuffer | PushConstant, pointee, .. }
                if pointee.is_some() => {}
            Declaration::Note if self.module.is_debug(id) => {}
            _ => self.keep_all_types(id),
        }
    }

    fn inst(&mut self, id: Id) {
        let module = self.module;
        match module.view(id) {
            View::Chain { base, indices, .. } => {
                self.select(id, module.pointee(base), indices.iter().map(|&it| module.constant_index(it)))
            }
            View::Extract { composite, path } => {
                self.select(id, module.type_of(composite), path.iter().copied().map(Some))
            }
            View::ArrayLength { block, member } => self.select(id, module.pointee(block), [Some(member)]),
            View::Load { .. } if !module.holds_volatile(module.type_of(id)) => {}
            _ => self.keep_all_types(id),
        }
    }

    fn keep_all_types(&mut self, id: Id) {
        let module = self.module;
        module
            .args(id)
            .iter()
            .chain([&id])
            .for_each(|&it| self.keep_whole(module.as_type(it).unwrap_or(module.type_of(it))));
    }

    fn select(&mut self, inst: Id, mut ty: Type, path: impl IntoIterator<Item = Option<u32>>) {
        for (step, index) in path.into_iter().enumerate() {
            let members = self.module.members(ty);
            ty = match (self.module.shape(ty), index) {
                (Shape::Array { element, .. }, _) => element,
                (Shape::Struct, Some(member)) if (member as usize) < members.len() => {
                    self.members.entry(ty).or_insert_with(|| vec![false; members.len()])[member as usize] =
                        true;
                    self.selections.push(Selection { inst, step, ty, member });
                    members[member as usize]
                }
                _ => return self.keep_whole(ty),
            };
        }
    }
}
