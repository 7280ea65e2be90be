//! The edits that change a type. Only legalizing needs most of them.

use spirv::{Capability, ImageOperands, Op};

use super::Editor;
use crate::ir::{Flags, Id, Ids, Literals, Node, Number, Opcode, Type, View};

impl Editor {
    /// A copy of a pointer that claims another type, until [`Self::retype`] gives it the true one.
    pub fn pretend(&mut self, user: Id, pointer: Id, ty: Type) -> Id {
        let copy = self.build(user, View::Copy { value: pointer });
        self.retype(copy, ty);
        copy
    }

    /// Every use of the value must then be fitted to the type.
    pub fn retype(&mut self, id: Id, ty: Type) {
        self.raw()[id].ty = ty;
    }

    /// The operand may have another type than the old one.
    pub fn set_operand(&mut self, id: Id, position: usize, operand: Id) {
        self.raw().args_mut(id)[position] = operand;
    }

    /// The same value as another type of its shape. A buffer has integers where other memory has booleans.
    pub fn convert(&mut self, nodes: &mut Vec<Node>, origin: Id, value: Id, ty: Type) -> Option<Id> {
        let own = self.type_of(value);
        let (opcode, operands): (_, Ids) = match (self.numeric(own), self.numeric(ty)) {
            _ if own == ty => return Some(value),
            (Some((from, count)), Some((to, other))) if count == other => match (from.number, to.number) {
                (Number::Bool, _) if to.is_integer() => {
                    (Opcode::Select, [value, self.splat(ty, 1), self.splat(ty, 0)][..].into())
                }
                (_, Number::Bool) if from.is_integer() => {
                    (Opcode::INotEqual, [value, self.splat(own, 0)][..].into())
                }
                _ => return None,
            },
            _ => {
                let count = self.member_count(ty).filter(|&it| self.member_count(own) == Some(it))?;
                let member = |index| {
                    let part = self.append(nodes, origin, View::Extract { composite: value, path: &[index] });
                    self.convert(nodes, origin, part, self.member_type(ty, index)?)
                };
                (Opcode::CompositeConstruct, (0..count).map(member).collect::<Option<_>>()?)
            }
        };
        Some(self.append(nodes, origin, View::Apply { opcode, ty, operands: &operands }))
    }

    /// For an access to an image whose computed offset has become a constant.
    pub fn declare_offset_constant(&mut self, id: Id) {
        let (args, mut literals) = (self.owned_args(id), Literals::from_slice(self.literals(id)));
        literals[0] ^= (ImageOperands::OFFSET | ImageOperands::CONST_OFFSET).bits();
        self.raw().set_operands(id, &args, &literals);
    }

    /// For a pointer or a handle that lanes may have chosen differently from the array `variable`.
    pub fn mark_non_uniform(&mut self, id: Id, variable: Id) {
        self.raw()[id].flags |= Flags::NON_UNIFORM;
        self.require_capability(Capability::ShaderNonUniform);
        self.require_capability(self.non_uniform_capability(variable));
        if !self.header.at_least(1, 5) {
            self.require_extension("SPV_EXT_descriptor_indexing");
        }
    }

    pub fn add_interlock(&mut self, is_beginning: bool) -> Id {
        let op = if is_beginning { Op::BeginInvocationInterlockEXT } else { Op::EndInvocationInterlockEXT };
        self.raw().add(crate::ir::Inst::new(op, Type::NONE), &[], &[])
    }

    /// So that an error can name the variable that a value has come from.
    #[inline]
    pub(super) fn name_after(&mut self, id: Id, variable: Id) {
        if self.is_unlegalized && self.is_rooted(id) {
            self.0.origins[id] = self.origin(variable);
        }
    }

    /// From here on, rooted values are no longer plain.
    pub fn declare_legal(&mut self) {
        self.raw().is_unlegalized = false;
        for id in
            self.globals.clone().into_iter().filter(|&id| self.as_type(id).is_some()).collect::<Vec<_>>()
        {
            if self[id].is(Flags::ROOTED) {
                self.0[id].flags -= Flags::ROOTED | Flags::PLAIN;
            }
        }
    }
}
