//! Which Private variables behave like locals of an entry point.

use spirv::{Op, StorageClass};

use crate::ir::{Function, Id, IdMap, Module};

/// The Private variables that a function other than an entry point mentions. Any other lives and
/// dies within one run of one function, like a Function variable.
#[derive(Default)]
pub struct PrivateUses {
    is_shared: IdMap<bool>,
    unseen: Id,
}

impl PrivateUses {
    pub fn new<'a>(module: &Module, called: impl Iterator<Item = &'a Function>) -> Self {
        let mut uses = Self { unseen: module.next_id(), ..Self::default() };
        let mut note_operands = |id: Id| {
            for &arg in module.args(id).iter().filter(|&&arg| is_private(module, arg)) {
                uses.is_shared[arg] = true;
            }
        };
        // One variable's address can be another's initializer.
        module.globals.iter().filter(|&&id| module[id].is_variable()).for_each(|&id| note_operands(id));
        called.for_each(|function| function.body().for_each_inst(&mut note_operands));
        uses
    }

    #[inline]
    pub fn is_local(&self, module: &Module, id: Id) -> bool {
        is_private(module, id) && !self.is_shared[id] && id < self.unseen
    }
}

#[inline]
fn is_private(module: &Module, id: Id) -> bool {
    module[id].op() == Op::Variable && module.literals(id)[0] == StorageClass::Private as u32
}
