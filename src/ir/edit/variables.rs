//! Local variables, and the parameters of functions.

use spirv::{Decoration, Op, StorageClass};

use super::Editor;
use crate::ir::{Flags, Function, Id, Inst, Type};

impl Editor {
    /// A Function variable that is as precise as `like`. It is for the caller to place it.
    pub fn add_variable(&mut self, pointee: Type, like: Id) -> Id {
        let (class, precision) = (StorageClass::Function, self[like].flags & Flags::RELAXED_PRECISION);
        let ty = self.pointer_type(class, pointee);
        let inst = Inst::new(Op::Variable, ty).interleaved(1).flagged(precision);
        let variable = self.raw().add(inst, &[], &[class as u32]);
        self.name_after(variable, like);
        variable
    }

    /// The same for one that only carries a value for a while, and is to be promoted whatever the options say.
    pub fn add_spill(&mut self, pointee: Type, like: Id) -> Id {
        let variable = self.add_variable(pointee, like);
        self.0[variable].flags |= Flags::SPILL;
        variable
    }

    pub fn set_initializer(&mut self, variable: Id, value: Id) {
        assert!(self.pointee(variable) == self[value].ty && self.is_global(value), "an initializer must fit");
        self.raw().set_args(variable, &[value]);
        self.0[variable].interleave = 1;
    }

    /// Removes the initializer of a variable, typed or not, and returns it.
    pub fn take_initializer(&mut self, variable: Id) -> Option<Id> {
        let type_operands = usize::from(self[variable].op == Op::UntypedVariableKHR);
        let value = *self.args(variable).get(type_operands)?;
        self.raw().retain_args(variable, |position| position < type_operands);
        Some(value)
    }

    /// Takes back a variable's promise that nothing writes it.
    pub fn allow_writing(&mut self, variable: Id) {
        self.raw().remove_decoration(variable, Decoration::NonWritable);
    }

    /// A parameter for the value that `pointer` points to, with its name and precision.
    pub fn add_value_parameter(&mut self, pointer: Id) -> Id {
        let mut inst = Inst::new(Op::FunctionParameter, self.pointee(pointer));
        (inst.flags, inst.annotations) =
            (self[pointer].flags & Flags::RELAXED_PRECISION, self[pointer].annotations);
        let value = self.raw().add(inst, &[], &[]);
        self.0.edit_annotations(value, |note| note.is_name().then(|| note.literals.into()));
        value
    }

    /// Each call must then be given the arguments for these.
    pub fn set_parameters(&mut self, function: &mut Function, params: Vec<Id>) {
        let signature: Vec<Type> = [function.id].iter().chain(&params).map(|&id| self[id].ty).collect();
        let ty = self.function_type(&signature);
        self.raw().args_mut(function.id)[0] = ty.0;
        function.params = params;
    }
}
