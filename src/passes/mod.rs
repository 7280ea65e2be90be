//! The transformations. `pipeline.rs` has their order.

pub mod dead_globals;
mod fold;
pub mod hoist;
pub mod inline;
pub mod legalize;
pub mod parameters;
pub mod promote;
mod rules;
pub mod simplify;
mod spill;
pub mod strip_debug;
pub mod sweep;
pub mod trim_members;
pub mod unroll;

use crate::analysis::{Facts, PrivateUses};
use crate::ir::{Flags, Id, Module};
use crate::options::{Options, Pass};

/// What every pass may consult.
pub struct Context<'a> {
    pub options: &'a Options,
    pub facts: Facts,
    /// Set while an entry point is being optimized.
    pub privates: Option<PrivateUses>,
    disabled: u64,
}

impl<'a> Context<'a> {
    pub fn new(module: &Module, options: &'a Options) -> Self {
        let disabled = options.disabled.iter().fold(0, |set, &pass| set | 1 << pass as u32);
        Self { options, facts: Facts::new(module), privates: None, disabled }
    }

    #[inline]
    pub fn runs(&self, pass: Pass) -> bool {
        self.disabled & 1 << pass as u32 == 0
    }

    /// Whether `id` is a variable that only the current function, and what it passes it to, can reach.
    #[inline]
    fn is_local_variable(&self, module: &Module, id: Id) -> bool {
        module[id].op == spirv::Op::Variable
            && !module[id].is(Flags::PINNED)
            && (!module[id].is(Flags::GLOBAL)
                || self.privates.as_ref().is_some_and(|uses| uses.is_local(module, id)))
    }
}
