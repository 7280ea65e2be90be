//! What a declaration outside functions is.

use spirv::{BuiltIn, ExecutionMode, Op, StorageClass};

use super::{Flags, Id, Module, Type};
use crate::binary::Class;

#[derive(Clone, Copy)]
pub enum Declaration {
    /// It has a decoration that may mean anything, or is a variable whose type has one.
    Unmodelled,
    Type(Type),
    /// It is described if it has a decoration that reflection can see. An untyped one has no pointee.
    Variable {
        class: StorageClass,
        pointee: Type,
        is_described: bool,
    },
    Constant {
        is_described: bool,
    },
    /// An instruction of a debug or non-semantic set.
    Note,
    Undefined,
}

impl Module {
    #[inline]
    pub fn declaration(&self, id: Id) -> Declaration {
        let (inst, is_described) = (&self[id], self.is_opaque(id));
        match self.pointer(id).filter(|_| inst.is_variable()) {
            _ if inst.is(Flags::UNMODELLED) => Declaration::Unmodelled,
            Some((_, pointee)) if self[pointee].is(Flags::UNMODELLED) => Declaration::Unmodelled,
            Some((class, pointee)) => Declaration::Variable { class, pointee, is_described },
            None if inst.is(Flags::TYPE) => Declaration::Type(Type(id)),
            None if inst.syntax().class == Class::Constant => Declaration::Constant { is_described },
            None if inst.is_foreign() => Declaration::Note,
            None => Declaration::Undefined,
        }
    }

    /// Whether it is a constant that specialization can still change.
    pub fn is_open_constant(&self, id: Id) -> bool {
        self[id].syntax().class == Class::Constant && !self.is_constant(id)
    }

    /// Whether it is a scalar that the application specializes directly.
    pub fn is_specializable(&self, id: Id) -> bool {
        matches!(self[id].op, Op::SpecConstant | Op::SpecConstantTrue | Op::SpecConstantFalse)
    }

    pub fn is_string(&self, id: Id) -> bool {
        self[id].op == Op::String
    }

    pub fn array_lengths(&self) -> impl Iterator<Item = Id> {
        self.globals.iter().filter(|&&id| self[id].op == Op::TypeArray).map(|&id| self.arg(id, 1))
    }

    /// Whether every entry point has workgroups of one invocation.
    pub fn has_lone_invocations(&self) -> bool {
        let is_one = |&mode: &Id| self.literals(mode) == [ExecutionMode::LocalSize as u32, 1, 1, 1];
        self.modes.iter().filter(|it| is_one(it)).count() == self.entry_points.len()
            && self.workgroup_sizes().all(|it| self.constant_index(it) == Some(1))
    }

    /// The constants that give a workgroup its size.
    pub fn workgroup_sizes(&self) -> impl Iterator<Item = Id> {
        let vectors = self.globals.iter().filter(|&&id| {
            matches!(self[id].op, Op::ConstantComposite | Op::SpecConstantComposite)
                && self.built_in(id) == Some(BuiltIn::WorkgroupSize)
        });
        let modes =
            self.modes.iter().filter(|&&mode| self.literals(mode)[0] == ExecutionMode::LocalSizeId as u32);
        vectors.flat_map(|&id| self.args(id)).chain(modes.flat_map(|&mode| &self.args(mode)[1..])).copied()
    }
}
