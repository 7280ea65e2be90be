//! The inputs and outputs that linking adds and removes.

use spirv::{Decoration, Op, StorageClass};

use super::Editor;
use crate::binary;
use crate::ir::{Flags, Function, Id, IdMap, Inst, Number, Scalar, Type};

impl Editor {
    /// A variable of the first entry point, with `count` numbers for each of `outer` vertices.
    pub fn add_varying(
        &mut self,
        class: StorageClass,
        (scalar, count): (Scalar, u32),
        outer: Option<u32>,
    ) -> Id {
        let mut ty = match scalar.number {
            Number::Float => self.intern_type(Op::TypeFloat, &[], &[scalar.width]),
            number => self.intern_type(Op::TypeInt, &[], &[scalar.width, (number == Number::Signed).into()]),
        };
        if count > 1 {
            ty = self.vector_type(ty, count);
        }
        if let Some(length) = outer.map(|it| self.u32_constant(it)) {
            ty = self.intern_type(Op::TypeArray, &[ty, Type(length)], &[]);
        }
        let inst =
            Inst::new(Op::Variable, self.pointer_type(class, ty)).interleaved(1).flagged(Flags::PINNED);
        let (variable, entry) = (self.raw().add(inst, &[], &[class as u32]), self.entry_points[0]);
        self.0.declare(variable);
        self.0.push_args(entry, &[variable]);
        variable
    }

    pub fn decorate(&mut self, variable: Id, decoration: Decoration, parameters: &[u32]) {
        match decoration {
            Decoration::RelaxedPrecision => self.raw()[variable].flags |= Flags::RELAXED_PRECISION,
            _ => {
                self.raw().annotate(variable, Op::Decorate, &[], &[&[decoration as u32], parameters].concat())
            }
        }
    }

    pub fn set_name(&mut self, variable: Id, name: &str) {
        self.raw().annotate(variable, Op::Name, &[], &binary::string_words(name));
    }

    /// Gives a new variable the name and the HLSL semantic of an old one.
    pub fn name_like(&mut self, variable: Id, old: Id) {
        self.raw()[variable].annotations = self[old].annotations;
        self.0.edit_annotations(variable, |note| {
            (note.is_name() || note.parameters_of(Decoration::UserSemantic).is_some())
                .then(|| note.literals.into())
        });
    }

    /// No code may use them.
    pub fn remove_variables(&mut self, functions: &mut [Function], variables: impl Iterator<Item = Id>) {
        let mut is_live = IdMap::new(self.extent());
        self.ids().for_each(|id| is_live[id] = true);
        variables.for_each(|id| is_live[id] = false);
        self.retain_declarations(functions, is_live);
    }
}
