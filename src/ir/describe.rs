//! Speaks of an instruction in the terms of its source.

use spirv::Op;

use super::{Id, Marks, Module};
use crate::binary;
use crate::remark::Position;

impl Module {
    /// The loaded instruction that `id` is, or is a copy of.
    pub fn origin(&self, id: Id) -> Id {
        self.origins[id].get().unwrap_or(id)
    }

    /// The result id that the instruction had in the input.
    pub fn input_number(&self, id: impl Into<Id>) -> Option<u32> {
        self.input_numbers.get(self.origin(id.into()).index()).copied().filter(|&number| number != 0)
    }

    pub fn name(&self, id: impl Into<Id>) -> Option<String> {
        let note = self.annotations(id).find(|note| note.op == Op::Name)?;
        Some(binary::string(note.literals)).filter(|name| !name.is_empty())
    }

    pub fn position(&self, id: Id) -> Option<Position> {
        let place = self.recorded_place(self[id].location);
        let (file, line) = match (self.args(place.debug_line), self.args(place.line)) {
            (&[_, source, line, ..], _) => (*self.args(source).get(1)?, self.constant_index(line)?),
            (_, &[file]) => (file, self.literals(place.line)[0]),
            _ => return None,
        };
        Some(Position { file: binary::string(self.literals(file)), line })
    }

    /// Such as "implicit-LOD sample".
    pub fn noun(&self, id: Id) -> String {
        use Op::*;
        match (self[id].op, self[id].glsl()) {
            (Kill | TerminateInvocation | DemoteToHelperInvocation, _) => "discard".into(),
            (
                ImageSampleImplicitLod
                | ImageSampleDrefImplicitLod
                | ImageSampleProjImplicitLod
                | ImageSampleProjDrefImplicitLod,
                _,
            ) => "implicit-LOD sample".into(),
            _ if self[id].opcode.is(Marks::SLOPE) => "derivative".into(),
            (BranchConditional, _) => "branch".into(),
            (Switch, _) => "switch".into(),
            (LoopMerge, _) => "loop".into(),
            (ControlBarrier, _) => "barrier".into(),
            (FunctionCall, _) => "call".into(),
            (Return | ReturnValue, _) => "return".into(),
            (AccessChain | InBoundsAccessChain, _) => "indexed access".into(),
            (op @ (Load | Store | Select | Phi), _) => format!("{op:?}").to_lowercase(),
            (_, Some(glsl)) => format!("{glsl:?}"),
            _ => format!("Op{}", self[id].syntax().name),
        }
    }

    /// The noun with a line, or else with an id of the input: "load at line 12", "branch on %31".
    pub fn locate(&self, id: Id) -> String {
        let operand = || self.args(id).iter().find_map(|&arg| self.input_number(arg));
        match (self.position(id), self.input_number(id), operand()) {
            (Some(position), ..) => format!("{} at line {}", self.noun(id), position.line),
            (_, Some(number), _) => format!("{} %{number}", self.noun(id)),
            (.., Some(number)) => format!("{} on %{number}", self.noun(id)),
            _ => self.noun(id),
        }
    }

    pub fn describe(&self, id: Id) -> String {
        format!("the {}", self.locate(id))
    }
}
