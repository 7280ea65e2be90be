//! A module on its way through the passes, and how one pass is run on it.

use spirv::ExecutionModel;

use super::{Step, Watch};
use crate::analysis::CallGraph;
use crate::error::{Error, Result};
use crate::ir::{self, Editor, Function, Program, Violation};
use crate::options::{Options, Pass};
use crate::output::Output;
use crate::passes::Context;
use crate::specialization::Specialization;
use crate::{emit, load};

/// Functions are named by their position in the program.
pub struct Pipeline<'a> {
    pub(super) words: &'a [u32],
    pub program: Program,
    pub context: Context<'a>,
    pub graph: CallGraph,
    /// Whether each function has been optimized since it last changed.
    pub(super) is_settled: Vec<bool>,
    pub(super) unmatched: Vec<Specialization>,
    pub(super) watch: Option<Watch<'a>>,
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
        Ok(Self { words, program, context, graph, is_settled, unmatched: Vec::new(), watch: None })
    }

    pub fn update_graph(&mut self) -> Result<()> {
        if self.program.functions.len() > 1 {
            self.graph = call_graph(self.words, &self.program, &self.context)?;
        }
        Ok(())
    }

    /// Runs a pass on one function, and then does all that the pass need not think of.
    pub fn run<T>(
        &mut self,
        step: Step,
        function: usize,
        pass: impl FnOnce(&mut Editor, &mut Function, &Context) -> T,
    ) -> Result<T> {
        let (edit, function) = (self.program.module.edit(), &mut self.program.functions[function]);
        let result = pass(edit, function, &self.context);
        edit.finish(std::slice::from_mut(function));
        self.watch.inspect(|watch| watch.after(step, || ir::print_function(edit, function)));
        let checked = if self.context.options.check_ir { ir::validate(edit, function) } else { Ok(()) };
        checked.map(|()| result).map_err(|violation| self.fault(step, violation))
    }

    pub(super) fn run_on_module(
        &mut self,
        step: Step,
        pass: fn(&mut Editor, &mut [Function], &Context),
    ) -> Result<()> {
        pass(self.program.module.edit(), &mut self.program.functions, &self.context);
        self.finish_on_module(step)
    }

    pub(super) fn finish_on_module(&mut self, step: Step) -> Result<()> {
        let Program { module, functions } = &mut self.program;
        module.edit().finish(functions);
        self.watch.inspect(|watch| watch.after(step, || ir::print(&self.program)));
        let checked =
            if self.context.options.check_ir { ir::validate_program(&self.program) } else { Ok(()) };
        checked.map_err(|violation| self.fault(step, violation))
    }

    fn fault(&self, step: Step, Violation { inst, rule }: Violation) -> Error {
        let op = self.program.module[inst].op();
        Error::internal(format!("after {}, {inst} (Op{op:?}) breaks the rule that {rule}", step.name))
    }

    /// Whether any of the step's passes may run.
    pub(super) fn is_on(&self, step: Step) -> bool {
        step.passes.iter().any(|&pass| self.context.runs(pass))
    }

    pub(super) fn run_if_on<T: Default>(
        &mut self,
        step: Step,
        function: usize,
        pass: fn(&mut Editor, &mut Function, &Context) -> T,
    ) -> Result<T> {
        if self.is_on(step) { self.run(step, function, pass) } else { Ok(T::default()) }
    }

    pub(super) fn functions_with(&self, has_work: fn(&ir::Module, &Function) -> bool) -> Vec<usize> {
        let live = self.graph.callees_first.iter().copied();
        live.filter(|&it| has_work(&self.program.module, &self.program.functions[it])).collect()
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
    pub(super) fn remove_dead_functions(&mut self) -> Result<()> {
        let mut calls = self.graph.functions.iter();
        self.program.functions.retain(|_| calls.next().is_some_and(|calls| calls.is_live));
        self.graph
            .functions
            .iter()
            .filter(|calls| !calls.is_live)
            .for_each(|_| self.context.count(Pass::DeadFunctions));
        self.finish_on_module(Step::DEAD_FUNCTIONS)
    }

    pub fn emit(&self, capacity: usize) -> Result<Output> {
        let words =
            emit::emit(&self.program, self.context.options, self.context.runs(Pass::CompactIds), capacity)?;
        Ok(Output {
            words,
            passed_through: None,
            changes: self.context.changes(),
            remarks: self.context.take_remarks(),
            unmatched: self.unmatched.clone(),
        })
    }
}
