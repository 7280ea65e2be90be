//! Source locations, and the instructions of the debug information sets.

use spirv::Op;

use super::{Flags, Id, Module};

/// The older `DebugInfo` and `OpenCL.DebugInfo.100` sets number what they share in the same way.
pub use spirv::NonsemanticShaderDebuginfo100Op as DebugOp;

/// Names a [`Place`]. The default is nowhere.
#[derive(Clone, Copy, Default, PartialEq, Eq, Hash)]
pub struct Location(u32);

/// The marker instructions in force at an instruction. They stand in no region.
#[derive(Clone, Copy, Default, PartialEq, Eq)]
pub struct Place {
    pub line: Id,
    pub debug_line: Id,
    pub scope: Id,
}

impl Module {
    pub fn place(&self, location: Location) -> Place {
        if self.omits_debug_marks { Place::default() } else { self.recorded_place(location) }
    }

    pub(super) fn recorded_place(&self, location: Location) -> Place {
        self.places[location.0 as usize]
    }

    pub(super) fn forget_markers(&mut self, is_gone: impl Fn(&Self, Id) -> bool) {
        for position in 0..self.places.len() {
            let Place { line, debug_line, scope } = self.places[position];
            let [debug_line, scope] =
                [debug_line, scope].map(|marker| if is_gone(self, marker) { Id::NONE } else { marker });
            self.places[position] = Place { line, debug_line, scope };
        }
    }

    pub fn add_location(&mut self, place: Place) -> Location {
        if place == Place::default() {
            return Location::default();
        }
        self.places.push(place);
        Location(self.places.len() as u32 - 1)
    }

    /// A debug instruction's first operand is its set, and its first literal its number.
    #[inline]
    pub fn debug_op(&self, id: Id) -> Option<DebugOp> {
        let inst = &self[id];
        if inst.is(Flags::DEBUG) && inst.op != Op::ExtInstImport {
            DebugOp::from_u32(self.literals(id)[0])
        } else {
            None
        }
    }

    /// Whether it is of a debug information set, or imports one.
    pub fn is_debug(&self, id: Id) -> bool {
        self[id].is(Flags::DEBUG)
    }

    /// Whether it is of a NonSemantic set, or imports one.
    pub fn is_non_semantic(&self, id: Id) -> bool {
        self[id].is(Flags::NON_SEMANTIC)
    }

    /// The value or the variable that a debug node tells of.
    pub fn debug_subject(&self, node: Id) -> Id {
        self.resolve(self.arg(node, DEBUG_SUBJECT))
    }

    /// Whether a debug node says where a variable lives, rather than what value it has now.
    pub fn declares_variable(&self, node: Id) -> bool {
        self.debug_op(node) == Some(DebugOp::DebugDeclare)
    }
}

/// After the set and the source's variable.
pub(super) const DEBUG_SUBJECT: usize = 2;
