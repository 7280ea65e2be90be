//! Removes the members of buffer and push-constant blocks that nothing accesses.
//!
//! Every member has an explicit offset, so the others stay where they are. A struct that is used in
//! any way but through access chains, loads and extracts keeps all its members.

use rustc_hash::FxHashMap;
use spirv::{Op, StorageClass};

use crate::analysis::has_only_hints;
use crate::ir::{Flags, Id, IdMap, Literals, Module, Program, Shape};

pub fn run(program: &mut Program) {
    let module = &program.module;
    let mut uses =
        Uses { module, is_whole: IdMap::default(), members: FxHashMap::default(), selections: Vec::new() };
    module.globals.iter().for_each(|&id| uses.global(id));
    for function in &program.functions {
        [function.id].iter().chain(&function.params).for_each(|&id| uses.keep_whole(module[id].ty));
        function.body.for_each_inst(&mut |id| uses.inst(id));
    }
    let Uses { is_whole, mut members, selections, .. } = uses;
    members.retain(|&ty, is_used| !is_whole[ty] && is_used.contains(&false));
    let module = &mut program.module;
    let renumber =
        |is_used: &[bool], member: u32| is_used[..member as usize].iter().filter(|&&it| it).count() as u32;
    for Selection { inst, position, ty, member } in selections {
        let Some(new) = members.get(&ty).map(|is_used| renumber(is_used, member)) else { continue };
        if !module[inst].is_access_chain() {
            let mut literals = Literals::from_slice(module.literals(inst));
            literals[position] = new;
            module.set_operands(inst, &module.owned_args(inst), &literals);
        } else {
            module.args_mut(inst)[position] = module.splat(module[module.arg(inst, position)].ty, new.into());
        }
    }
    for (&ty, is_used) in &members {
        module.retain_args(ty, |member| is_used[member]);
        module.edit_annotations(ty, |note| {
            let mut literals = Literals::from_slice(note.literals);
            if let Some(member) = note.member() {
                literals[0] = is_used.get(member as usize)?.then(|| renumber(is_used, member))?;
            }
            Some(literals)
        });
    }
}

/// An operand that names a member of a struct.
struct Selection {
    inst: Id,
    position: usize,
    ty: Id,
    member: u32,
}

struct Uses<'a> {
    module: &'a Module,
    is_whole: IdMap<bool>,
    /// For each struct that is accessed, which members are.
    members: FxHashMap<Id, Vec<bool>>,
    selections: Vec<Selection>,
}

impl Uses<'_> {
    fn keep_whole(&mut self, ty: Id) {
        if !self.module[ty].is(Flags::TYPE) || self.is_whole[ty] {
            return;
        }
        let mut pending = vec![ty];
        while let Some(ty) = pending.pop() {
            if !std::mem::replace(&mut self.is_whole[ty], true) {
                pending.extend(self.module.args(ty));
            }
        }
    }

    fn global(&mut self, id: Id) {
        use StorageClass::*;
        let inst = &self.module[id];
        match (self.module.shape(id), self.module.storage_class(id)) {
            (Shape::Pointer { class: PhysicalStorageBuffer, .. }, _) => self.keep_whole(id),
            _ if inst.is(Flags::UNMODELLED) => self.keep_whole(inst.ty.get().unwrap_or(id)),
            (_, Some(Uniform | StorageBuffer | PushConstant)) if inst.op == Op::Variable => {}
            _ if inst.is(Flags::TYPE) || inst.is(Flags::DEBUG) => {}
            _ => self.inst(id),
        }
    }

    fn inst(&mut self, id: Id) {
        let module = self.module;
        let args = module.args(id);
        match module[id].op {
            _ if module[id].is(Flags::UNMODELLED) => self.keep_all_types(id),
            Op::AccessChain | Op::InBoundsAccessChain => {
                let mut ty = module.pointee(args[0]);
                for (position, &index) in args.iter().enumerate().skip(1) {
                    if let (Shape::Struct, Some(member)) = (
                        module.shape(ty),
                        module.constant_index(index).filter(|&it| module.member_type(ty, it).is_some()),
                    ) {
                        self.select(Selection { inst: id, position, ty, member });
                    }
                    ty = module.indexed_type(ty, index).unwrap_or_default();
                }
            }
            Op::Load
                if !module[id].is(Flags::PINNED)
                    && has_only_hints(module, id)
                    && !module[module[id].ty].is(Flags::VOLATILE) => {}
            Op::CompositeExtract => {
                let mut ty = module[args[0]].ty;
                for (position, &member) in module.literals(id).iter().enumerate() {
                    if module.shape(ty) == Shape::Struct {
                        self.select(Selection { inst: id, position, ty, member });
                    }
                    ty = match module.shape(ty) {
                        Shape::Array { element, .. } => element,
                        _ => module.member_type(ty, member).unwrap_or_default(),
                    };
                }
            }
            Op::ArrayLength
                if module.shape(module.pointee(args[0])) == Shape::Struct
                    && module.member_type(module.pointee(args[0]), module.literals(id)[0]).is_some() =>
            {
                self.select(Selection {
                    inst: id,
                    position: 0,
                    ty: module.pointee(args[0]),
                    member: module.literals(id)[0],
                });
            }
            _ if module[id].is(Flags::DEBUG) => {}
            _ => self.keep_all_types(id),
        }
    }

    fn keep_all_types(&mut self, id: Id) {
        let module = self.module;
        self.keep_whole(module[id].ty);
        module.args(id).iter().for_each(|&arg| self.keep_whole(module[arg].ty.get().unwrap_or(arg)));
    }

    fn select(&mut self, selection: Selection) {
        let count = self.module.args(selection.ty).len();
        self.members.entry(selection.ty).or_insert_with(|| vec![false; count])[selection.member as usize] =
            true;
        self.selections.push(selection);
    }
}
