//! Replaces `OpUndef` by zero, for drivers that fail on it.
//!
//! A handle or a logical pointer has no zero, and stays undefined. No pass makes such a value.

use rustc_hash::FxHashMap;
use spirv::Capability;

use super::Context;
use crate::ir::{Editor, Function, Id, IdMap, Ids, Module, Opcode, Shape, Type, View};

/// No instruction could list more members.
const MAX_MEMBERS: u32 = 60_000;

pub fn run(edit: &mut Editor, functions: &mut [Function], _: &Context) {
    let (mut has_null, mut has_others) = (IdMap::<bool>::default(), false);
    for id in edit.globals.clone() {
        has_null[id] = edit
            .as_type(id)
            .and_then(|ty| edit.null_parts(ty))
            .is_some_and(|parts| parts.iter().all(|&it| has_null[it]));
        if edit.is_undef(id) && has_null[edit.type_of(id)] {
            edit.make_null(id);
        }
        has_others |= edit.is_undef(id);
    }
    for function in functions.iter_mut().filter(|_| has_others) {
        let (body, mut zeros) = (
            edit.body(function),
            Zeros { has_null: &has_null, by_type: FxHashMap::default(), prologue: Vec::new() },
        );
        edit.stop_telling_of(body, Module::is_undef);
        body.for_each_inst(&mut |id| {
            edit.change_operands(id, |edit, _, value| {
                edit.is_undef(value).then(|| zeros.get(edit, edit.type_of(value)))?
            })
        });
        body.prepend(zeros.prologue);
    }
}

/// Computes the zeros that hold a device address, which has no null constant.
struct Zeros<'a> {
    has_null: &'a IdMap<bool>,
    by_type: FxHashMap<Type, Option<Id>>,
    prologue: Vec<Id>,
}

impl Zeros<'_> {
    fn get(&mut self, edit: &mut Editor, ty: Type) -> Option<Id> {
        if self.has_null[ty] {
            return Some(edit.null(ty));
        }
        if let Some(&known) = self.by_type.get(&ty) {
            return known;
        }
        let zero = self
            .recipe(edit, ty)
            .map(|(opcode, parts)| edit.build(Id::NONE, View::Apply { opcode, ty, operands: &parts }));
        self.prologue.extend(zero);
        self.by_type.insert(ty, zero);
        zero
    }

    fn recipe(&mut self, edit: &mut Editor, ty: Type) -> Option<(Opcode, Ids)> {
        match edit.shape(ty) {
            _ if !edit.holds_address(ty) || !edit.is_plain_type(ty) => None,
            Shape::Array { element, count: Some(count @ ..MAX_MEMBERS) } => {
                Some((Opcode::CompositeConstruct, Ids::from_elem(self.get(edit, element)?, count as usize)))
            }
            Shape::Struct => {
                let members = edit.members(ty).to_owned();
                Some((
                    Opcode::CompositeConstruct,
                    members.into_iter().map(|it| self.get(edit, it)).collect::<Option<_>>()?,
                ))
            }
            Shape::Pointer { .. } => {
                let (opcode, bits) =
                    if edit.header.at_least(1, 5) || edit.has_extension("SPV_KHR_physical_storage_buffer") {
                        let word = edit.u32_type();
                        (Opcode::Bitcast, edit.vector_type(word, 2))
                    } else {
                        (
                            Opcode::ConvertUToPtr,
                            edit.has_capability(Capability::Int64).then(|| edit.unsigned_type(64))?,
                        )
                    };
                Some((opcode, Ids::from_slice(&[edit.null(bits)])))
            }
            _ => None,
        }
    }
}
