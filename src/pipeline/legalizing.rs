//! The steps that make an HLSL compiler's raw output valid, ahead of all the others.

use super::{Pipeline, Step};
use crate::error::{Error, Result};
use crate::ir::{Function, Id, Module, Program};
use crate::load;
use crate::options::{Pass, PassSet};
use crate::passes::inline::Choice;
use crate::passes::legalize::{anchors, calls, choices, faults, interlocks};
use crate::passes::{Prospect, in_place, promote, simplify, sweep, unroll};

/// Each level of pointers, of nested structs and of unrolled loops needs one.
const MAX_ROUNDS: usize = 32;
/// How many instructions inlining may make.
const MAX_SIZE: usize = 2_000_000;

/// For input that has failed without `--legalize-hlsl`: the error that points to the flag, if that would help.
pub fn advice(words: &[u32]) -> Option<Error> {
    let Program { module, functions } = load::load_as(words, true).ok()?;
    let id = functions.iter().find_map(|function| faults::find(&module, function))?;
    let cause = format!(
        "{}; this is HLSL that has not been legalized, which --legalize-hlsl does",
        faults::describe(&module, id)
    );
    Some(Error::malformed(load::offset_of(words, id), cause))
}

fn needs_work(module: &Module, function: &Function) -> bool {
    function.body().any_inst(|id| faults::needs_work(module, id))
}

impl Pipeline<'_> {
    pub(super) fn legalize(&mut self) -> Result<()> {
        // What is left of the illegal code must go, whatever has been switched off.
        let asked = self.context.passes.with(&[Pass::DeadFunctions, Pass::DeadGlobals]);
        // Flattening would only make more choices between handles.
        self.context.passes = PassSet::ALL.without(&[Pass::Flatten]);
        self.context.budget.code.settle(0, MAX_SIZE);
        self.update_graph()?;
        while self.inline_chosen(self.illegal_callees())? {}
        loop {
            let mut is_chosen = vec![false; self.program.functions.len()];
            for function in self.graph.callees_first.clone() {
                if !self.graph.functions[function].is_root {
                    self.make_legal(function)?;
                    let (module, body) = (&self.program.module, &self.program.functions[function]);
                    is_chosen[function] = needs_work(module, body) || interlocks::has_any(module, body);
                }
            }
            if !self.inline_chosen(is_chosen)? {
                break;
            }
        }
        self.find_local_privates();
        for function in self.graph.callees_first.clone() {
            if self.graph.functions[function].is_root {
                self.make_legal(function)?;
            }
            let (module, body) = (&self.program.module, &self.program.functions[function]);
            if let Some(id) = faults::find(module, body) {
                return Err(self.refusal(id, faults::explain(module, body, id)));
            }
            self.run(Step::LEGALIZE, function, |edit, it, _| {
                anchors::declare_unset_handles(edit, it);
                interlocks::run(edit, it);
            })?;
        }
        self.program.module.edit().declare_legal();
        self.update_graph()?;
        self.context.restart(&self.program, asked);
        Ok(())
    }

    fn refusal(&self, id: Id, why: String) -> Error {
        let offset = load::offset_of(self.words, self.program.module.origin(id));
        Error::malformed(offset, format!("it cannot be made legal: {why}"))
    }

    fn illegal_callees(&self) -> Vec<bool> {
        let mut is_chosen = vec![false; self.program.functions.len()];
        for &function in &self.graph.callees_first {
            self.program.functions[function].body().for_each_inst(&mut |id| {
                calls::illegal_callee(&self.program.module, id)
                    .inspect(|&it| is_chosen[self.graph.position(it)] = true);
            });
        }
        is_chosen
    }

    /// Returns whether any call has gone.
    fn inline_chosen(&mut self, is_chosen: Vec<bool>) -> Result<bool> {
        let (mut sizes, mut total) = (vec![0usize; is_chosen.len()], 0usize);
        for &function in self.graph.callees_first.iter().filter(|_| is_chosen.contains(&true)) {
            let copied = self.graph.functions[function].callees.iter().filter(|&&it| is_chosen[it]);
            let body = &self.program.functions[function];
            sizes[function] = copied.fold(body.body().size(), |sum, &it| sum.saturating_add(sizes[it]));
            total = total.saturating_add(if is_chosen[function] { 0 } else { sizes[function] });
            if total > MAX_SIZE {
                return Err(
                    self.refusal(body.id, format!("inlining would make over {MAX_SIZE} instructions"))
                );
            }
        }
        if total == 0 {
            return Ok(false);
        }
        let choices: Vec<_> =
            is_chosen.iter().map(|&it| if it { Choice::Copy } else { Choice::Keep }).collect();
        let (live, mut has_inlined) = (self.graph.callees_first.clone(), false);
        for &function in &live {
            self.run(Step::LEGALIZE, function, |edit, it, _| calls::pretend(edit, it))?;
        }
        for function in live.into_iter().filter(|&it| !is_chosen[it]) {
            has_inlined |= self.inline_into(function, &choices)?;
        }
        self.update_graph()?;
        for function in self.graph.callees_first.clone() {
            if let Some(id) = self.run(Step::LEGALIZE, function, |edit, it, _| calls::retype(edit, it))? {
                let place = self.program.module.describe(id);
                return Err(self.refusal(id, format!("{place} is through a reference to another type")));
            }
        }
        Ok(has_inlined)
    }

    fn make_legal(&mut self, function: usize) -> Result<()> {
        let mut idle_rounds = 0;
        for _ in 0..MAX_ROUNDS {
            if idle_rounds == 2 || !needs_work(&self.program.module, &self.program.functions[function]) {
                break;
            }
            let mut has_changed = self.run(Step::LEGALIZE, function, anchors::run)?;
            if has_changed {
                // Otherwise the load of a whole array would be forwarded to the loads that have just replaced it.
                self.run(Step::SWEEP, function, sweep::run)?;
            }
            has_changed |= self.run(Step::PROMOTE, function, promote::run)?.prospect != Prospect::Nothing;
            has_changed |= self.run(Step::SIMPLIFY, function, simplify::run)? == Prospect::Good;
            self.run(Step::SWEEP, function, sweep::run)?;
            has_changed = has_changed
                || self.run(Step::IN_PLACE, function, in_place::run)?
                || self.run(Step::LEGALIZE, function, |edit, it, _| choices::run(edit, it))?
                || self.run(Step::UNROLL, function, |edit, it, context| {
                    unroll::run_for(edit, it, context, faults::needs_work) != Prospect::Nothing
                })?;
            idle_rounds = if has_changed { 0 } else { idle_rounds + 1 };
        }
        Ok(())
    }
}
