//! The order in which functions are inlined and optimized.

use rustc_hash::FxHashSet;

use super::{Pipeline, Step};
use crate::analysis::PrivateUses;
use crate::error::Result;
use crate::ir::{Id, Program};
use crate::options::Pass;
use crate::passes::in_place;
use crate::passes::inline::{self, Choice};
use crate::passes::parameters::{self, Passing};

/// What has become of each function that has been optimized.
struct Callees {
    choices: Vec<Choice>,
    signatures: Vec<Vec<Passing>>,
    /// See [`in_place::callees_of_copies`]. Few modules need it.
    of_copies: Option<FxHashSet<Id>>,
}

impl Pipeline<'_> {
    /// Returns whether any call was inlined.
    pub fn inline_into(&mut self, caller: usize, choices: &[Choice]) -> Result<bool> {
        let Program { module, functions } = &mut self.program;
        let has_candidates =
            self.graph.functions[caller].callees.iter().any(|&callee| choices[callee] != Choice::Keep);
        // A function that has been moved has no body left.
        if !has_candidates
            || !functions[caller].body().end.is_some()
            || !inline::run(module.edit(), functions, caller, (&self.graph, &self.context), choices)
        {
            return Ok(false);
        }
        self.is_settled[caller] = false;
        self.run(Step::INLINE, caller, |_, _, _| true)
    }

    /// Moves each function that has one call into its caller, outermost first.
    pub(super) fn move_single_callees(&mut self) -> Result<()> {
        let mut choices = vec![Choice::Keep; self.program.functions.len()];
        for &position in self.graph.callees_first.iter().filter(|_| self.context.runs(Pass::Inline)) {
            // A function that must stay is copied instead, which is for the cost model to judge.
            let calls = &self.graph.functions[position];
            if calls.sites == 1
                && !calls.is_root
                && inline::is_possible(&self.program.module, &self.program.functions[position])
            {
                choices[position] = Choice::Move;
            }
        }
        let mut has_moved = false;
        for caller in self.graph.callees_first.clone().into_iter().rev() {
            has_moved |= self.inline_into(caller, &choices)?;
        }
        if has_moved { self.update_graph() } else { Ok(()) }
    }

    /// Optimizes callees before their callers, and entry points last. Returns whether there was work.
    pub(super) fn optimize_callees_first(&mut self) -> Result<bool> {
        if self.graph.callees_first.iter().all(|&function| self.is_settled[function]) {
            return Ok(false);
        }
        let count = self.program.functions.len();
        let mut callees = Callees {
            choices: vec![Choice::Keep; count],
            signatures: vec![Vec::new(); count],
            of_copies: None,
        };
        let (entries, called): (Vec<usize>, Vec<usize>) =
            self.graph.callees_first.iter().partition(|&&it| self.graph.functions[it].is_only_entered);
        for &function in &called {
            self.update_calls(function, &callees)?;
            callees.signatures[function] = self.optimize_callee(function)?;
            callees.choices[function] = self.judge(function, &mut callees);
        }
        entries.iter().try_for_each(|&entry| self.update_calls(entry, &callees))?;
        if callees.choices.contains(&Choice::Copy) {
            self.update_graph()?;
        }
        self.find_local_privates();
        for entry in entries {
            if !std::mem::replace(&mut self.is_settled[entry], true) {
                self.optimize_function(entry)?;
            }
        }
        self.context.privates = None;
        if !called.is_empty() {
            self.update_graph()?;
        }
        Ok(true)
    }

    pub fn find_local_privates(&mut self) {
        let called = self
            .program
            .functions
            .iter()
            .zip(&self.graph.functions)
            .filter(|(_, calls)| calls.is_live && !calls.is_only_entered);
        self.context.privates =
            Some(PrivateUses::new(&self.program.module, called.map(|(function, _)| function)));
    }

    /// Tells the callers of an optimized function what it does, and decides whether they get copies of it.
    fn judge(&mut self, position: usize, callees: &mut Callees) -> Choice {
        callees.signatures[position]
            .iter()
            .filter(|&&it| it != Passing::AsBefore)
            .for_each(|_| self.context.count(Pass::DeadParameters));
        let (module, function) = (&self.program.module, &self.program.functions[position]);
        self.context.facts.summarize(module, function);
        let takes_array = function.params.iter().any(|&it| in_place::has_array(module, module.pointee(it)));
        let find = || in_place::callees_of_copies(module, &self.context, &self.program.functions);
        let gets_copy = takes_array
            && self.context.runs(Pass::IndexInPlace)
            && callees.of_copies.get_or_insert_with(find).contains(&function.id);
        let is_copied = self.context.runs(Pass::Inline)
            && inline::is_possible(module, function)
            && inline::pays(module, &self.context, function, &self.graph.functions[position], gets_copy);
        if is_copied { Choice::Copy } else { Choice::Keep }
    }

    /// Fits a function's calls to what has become of its callees.
    fn update_calls(&mut self, caller: usize, callees: &Callees) -> Result<()> {
        let has_narrowed =
            |&callee: &usize| callees.signatures[callee].iter().any(|&it| it != Passing::AsBefore);
        if self.graph.functions[caller].callees.iter().any(has_narrowed) {
            let Program { module, functions } = &mut self.program;
            parameters::adapt_calls(module.edit(), &mut functions[caller], &self.graph, &callees.signatures);
            self.run(Step::PARAMETERS, caller, |_, _, _| ())?;
            self.is_settled[caller] = false;
        }
        self.inline_into(caller, &callees.choices).map(drop)
    }
}
