//! Evaluates instructions for one trip of a loop, from the parameters that are constant in it.

use rustc_hash::FxHashMap;
use smallvec::SmallVec;

use crate::ir::{Constant, Id, Module, Precision, View};

/// How long a chain of instructions from a parameter may be.
const MAX_DEPTH: usize = 6;

pub struct Trip<'a> {
    module: &'a Module,
    known: FxHashMap<Id, Constant>,
}

impl<'a> Trip<'a> {
    /// A trip of which nothing is known.
    pub fn new(module: &'a Module) -> Self {
        Self { module, known: FxHashMap::default() }
    }

    /// The trip that `jump` starts from this one.
    pub fn after(&self, jump: Id) -> Self {
        Self {
            known: self
                .module
                .bindings(jump)
                .filter_map(|(param, value)| Some((param, self.value(value, 0)?)))
                .collect(),
            ..*self
        }
    }

    /// The value of a boolean, or of a vector that repeats one.
    pub fn condition(&self, mut id: Id) -> Option<bool> {
        if let View::Construct { parts: [first, rest @ ..], .. } = self.module.view(id)
            && rest.iter().all(|part| part == first)
        {
            id = *first;
        }
        let bits = self.value(id, 0)?.components;
        bits.iter().all(|&bit| bit == bits[0]).then(|| bits[0] == 1)
    }

    /// A float must be exact, or the device might count differently.
    fn value(&self, id: Id, depth: usize) -> Option<Constant> {
        if self.module.is_constant(id) {
            return Constant::of(self.module, id);
        }
        let args = self.module.args(id);
        if args.is_empty() || depth == MAX_DEPTH || self.module.is_global(id) || self.module.is_opaque(id) {
            return self.known.get(&id).cloned();
        }
        let operands: SmallVec<[Constant; 3]> =
            args.iter().map(|&arg| self.value(arg, depth + 1)).collect::<Option<_>>()?;
        self.module.opcode(id).evaluate(self.module.numeric_of(id)?, &operands, Precision::Exact)
    }
}
