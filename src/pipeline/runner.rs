//! A module on its way through the passes, and how one pass is run on it.

use spirv::ExecutionModel;

use crate::analysis::CallGraph;
use crate::error::{Error, Result};
use crate::ir::{self, Function, Module, Program};
use crate::options::{Options, Pass};
use crate::output::Output;
use crate::passes::Context;
use crate::specialization::Specialization;
use crate::{emit, load};

/// Functions are named by their position in the program.
pub struct Pipeline<'a> {
    words: &'a [u32],
    pub program: Program,
    pub context: Context<'a>,
    pub graph: CallGraph,
    /// Whether each function has been optimized since it last changed.
    pub(super) is_settled: Vec<bool>,
    pub(super) unmatched: Vec<Specialization>,
}

fn call_graph(words: &[u32], program: &Program, context: &Context) -> Result<CallGraph> {
    CallGraph::new(program, !context.runs(Pass::DeadFunctions)).map_err(|recursion| {
        let offset = load::offset_of(words, recursion.function);
        if recursion.is_entered {
            Error::malformed(offset, "a function calls itself, which shaders cannot")
        } else {
            Error::unsupported(offset, "a function that no entry point calls must be kept, and calls itself")
        }
    })
}

impl<'a> Pipeline<'a> {
    pub fn new(words: &'a [u32], program: Program, options: &'a Options) -> Result<Self> {
        let context = Context::new(&program, words.len(), options);
        let (graph, is_settled) =
            (call_graph(words, &program, &context)?, vec![false; program.functions.len()]);
        Ok(Self { words, program, context, graph, is_settled, unmatched: Vec::new() })
    }

    pub fn update_graph(&mut self) -> Result<()> {
        if self.program.functions.len() > 1 {
            self.graph = call_graph(self.words, &self.program, &self.context)?;
        }
        Ok(())
    }

    /// Runs a pass, and then the verifier if the options ask for it.
    pub fn run<T>(
        &mut self,
        name: &str,
        function: usize,
        pass: impl FnOnce(&mut Module, &mut Function, &Context) -> T,
    ) -> Result<T> {
        let (module, function) = (&mut self.program.module, &mut self.program.functions[function]);
        let result = pass(module, function, &self.context);
        if self.context.options.check_ir {
            ir::verify(module, function).map_err(|ir::Violation { inst, rule }| {
                Error::internal(format!(
                    "after {name}, {inst} (Op{:?}) breaks the rule that {rule}",
                    module[inst].op
                ))
            })?;
        }
        Ok(result)
    }

    pub(super) fn run_if<T: Default>(
        &mut self,
        pass: Pass,
        function: usize,
        run: fn(&mut Module, &mut Function, &Context) -> T,
    ) -> Result<T> {
        if self.context.runs(pass) { self.run(pass.name(), function, run) } else { Ok(T::default()) }
    }

    pub(super) fn run_when(&mut self, is_wanted: bool, pass: fn(&mut Program)) {
        if is_wanted {
            pass(&mut self.program);
        }
    }

    /// The functions that run only as entry points, and only of this stage.
    pub(super) fn entry_functions(&self, stage: ExecutionModel) -> Vec<usize> {
        let module = &self.program.module;
        let mut has_other_stage = vec![false; self.program.functions.len()];
        for &entry in module.entry_points.iter().filter(|&&it| module.literals(it)[0] != stage as u32) {
            has_other_stage[self.graph.position(module.arg(entry, 0))] = true;
        }
        self.graph
            .callees_first
            .iter()
            .copied()
            .filter(|&it| self.graph.functions[it].is_only_entered && !has_other_stage[it])
            .collect()
    }

    /// The call graph is of no use afterwards.
    pub(super) fn remove_dead_functions(&mut self) {
        let mut calls = self.graph.functions.iter();
        self.program.functions.retain(|_| calls.next().is_some_and(|calls| calls.is_live));
        self.graph
            .functions
            .iter()
            .filter(|calls| !calls.is_live)
            .for_each(|_| self.context.count(Pass::DeadFunctions));
    }

    pub fn emit(&self, capacity: usize) -> Result<Output> {
        let words = emit::emit(&self.program, self.context.runs(Pass::CompactIds), capacity)?;
        Ok(Output {
            words,
            passed_through: None,
            changes: self.context.changes(),
            remarks: self.context.take_remarks(),
            unmatched: self.unmatched.clone(),
        })
    }
}
