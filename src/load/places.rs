//! Follows the instructions that mark source lines and scopes.

use spirv::Op;

use super::Source;
use crate::error::Result;
use crate::ir::{DebugOp, Flags, Id, Location, Module, Place};

#[derive(Default)]
pub struct Places {
    place: Place,
    location: Location,
}

impl Places {
    /// Takes in `id` and returns true if it is a marker. Otherwise gives it the current location.
    #[inline(always)]
    pub fn absorb(&mut self, source: &Source, module: &mut Module, id: Id) -> Result<bool> {
        let inst = &module[id];
        let may_be_marker = matches!(inst.op(), Op::Line | Op::NoLine | Op::Nop) || inst.is(Flags::DEBUG);
        let is_marker = may_be_marker && self.follow(source, module, id)?;
        if !is_marker {
            module[id].location = self.location;
        }
        Ok(is_marker)
    }

    fn follow(&mut self, source: &Source, module: &mut Module, id: Id) -> Result<bool> {
        match (module[id].op(), module.debug_op(id)) {
            (Op::Line, _) => self.place.line = id,
            (Op::NoLine, _) => self.place.line = Id::NONE,
            (_, Some(DebugOp::DebugLine)) => self.place.debug_line = id,
            (_, Some(DebugOp::DebugNoLine)) => self.place.debug_line = Id::NONE,
            (_, Some(DebugOp::DebugScope)) if module.args(id).len() > 1 => self.place.scope = id,
            (_, Some(DebugOp::DebugScope | DebugOp::DebugNoScope)) => self.place.scope = Id::NONE,
            (Op::Nop, _) => return Ok(true),
            _ => return Ok(false),
        }
        module.resolve_args(id);
        if !module
            .args(id)
            .iter()
            .all(|&arg| module[arg].is(Flags::GLOBAL) && module[arg].op() != Op::Function)
        {
            return Err(source
                .unsupported(id, "a line or scope marker names something that is no earlier declaration"));
        }
        self.location = module.add_location(self.place);
        Ok(true)
    }

    /// A marker holds to the end of its block.
    pub fn end_block(&mut self) {
        *self = Self::default();
    }
}
