//! What every pass may consult, and where it says what it did.

mod budget;

use std::cell::{Cell, RefCell};
use std::collections::BTreeMap;
use std::rc::Rc;

use crate::analysis::{Cached, CallGraph, Divergence, Facts, PrivateUses, Purpose, Uses};
use crate::ir::{Function, Id, Module, Program, View};
use crate::options::{Options, Pass, PassSet};
use crate::remark::Remark;
pub use budget::{Account, Budget};

pub struct Context<'a> {
    pub options: &'a Options,
    pub facts: Facts,
    pub budget: Budget,
    /// Set while an entry point is being optimized.
    pub privates: Option<PrivateUses>,
    pub passes: PassSet,
    uses: Cached<Uses>,
    divergence: Cached<Divergence>,
    counts: [Cell<u32>; Pass::ALL.len()],
    /// The last word of each pass on each instruction of the input.
    remarks: RefCell<BTreeMap<(Id, u32), Remark>>,
}

impl<'a> Context<'a> {
    pub fn new(program: &Program, input_words: usize, options: &'a Options) -> Self {
        Self {
            options,
            facts: Facts::new(&program.module),
            budget: Budget::new(program, input_words),
            privates: None,
            passes: PassSet::ALL.without(&options.disabled),
            uses: Cached::default(),
            divergence: Cached::default(),
            counts: std::array::from_fn(|_| Cell::new(0)),
            remarks: RefCell::default(),
        }
    }

    /// For a module that has changed so much that it is as a new input.
    pub fn restart(&mut self, program: &Program, passes: PassSet) {
        self.budget.recount(program);
        (self.privates, self.passes) = (None, passes);
    }

    #[inline]
    pub fn runs(&self, pass: Pass) -> bool {
        self.passes.contains(pass)
    }

    pub(super) fn uses(&self, module: &Module, function: &Function) -> Rc<Uses> {
        self.uses.get(module, function.id, || Uses::new(module, function))
    }

    pub fn divergence(&self, program: &Program, graph: &CallGraph) -> Rc<Divergence> {
        let analyse =
            || Divergence::new(program, graph, &self.facts, &self.options.assumptions, Purpose::Optimizing);
        self.divergence.get(&program.module, Id::NONE, analyse)
    }

    /// Whether `id` is a variable that only the current function, and what it passes it to, can reach.
    #[inline]
    pub(super) fn is_local_variable(&self, module: &Module, id: Id) -> bool {
        module.is_variable(id)
            && matches!(module.view(id), View::Variable { .. })
            && (!module.is_global(id) || self.privates.as_ref().is_some_and(|uses| uses.is_local(module, id)))
    }

    #[inline]
    pub fn count(&self, pass: Pass) {
        self.counts[pass as usize].update(|count| count.saturating_add(1));
    }

    /// `outcome` finishes a sentence whose subject is the instruction.
    pub(super) fn applied(
        &self,
        module: &Module,
        pass: Pass,
        id: Id,
        outcome: impl FnOnce(&Module) -> String,
    ) {
        self.count(pass);
        self.remark(module, (pass, true), id, outcome);
    }

    pub(super) fn declined(
        &self,
        module: &Module,
        pass: Pass,
        id: Id,
        outcome: impl FnOnce(&Module) -> String,
    ) {
        self.remark(module, (pass, false), id, outcome);
    }

    fn remark(
        &self,
        module: &Module,
        (pass, is_applied): (Pass, bool),
        id: Id,
        outcome: impl FnOnce(&Module) -> String,
    ) {
        if self.options.remarks {
            let message = format!("{} {}", module.locate(id), outcome(module));
            let remark = Remark { pass, is_applied, message, position: module.position(id) };
            self.remarks.borrow_mut().insert((module.origin(id), pass as u32), remark);
        }
    }

    pub fn changes(&self) -> Vec<(Pass, u32)> {
        Pass::ALL
            .iter()
            .zip(&self.counts)
            .map(|(&pass, count)| (pass, count.get()))
            .filter(|&(_, count)| count > 0)
            .collect()
    }

    pub fn take_remarks(&self) -> Vec<Remark> {
        self.remarks.take().into_values().collect()
    }
}
