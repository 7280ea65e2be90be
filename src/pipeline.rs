//! The order of the passes.

use crate::analysis::{CallGraph, PrivateUses, mark_invariant};
use crate::error::{Error, Result};
use crate::ir::{self, Function, Module, Program};
use crate::load;
use crate::options::{Options, Pass};
use crate::passes::inline::{self, Choice};
use crate::passes::parameters::{self, Passing};
use crate::passes::promote::{self, Scope};
use crate::passes::{
    Context, dead_globals, hoist, legalize, simplify, strip_debug, sweep, trim_members, unroll,
};

/// Optimizing can leave a function with one call, which a further round inlines.
const MODULE_ROUNDS: usize = 3;
/// Most functions settle in two rounds; each level of unrolled loops needs one more.
const FUNCTION_ROUNDS: usize = 10;

/// Loads and optimizes a module, leaving it ready to emit.
pub fn run(words: &[u32], options: &Options) -> Result<Program> {
    if let Some(program) = attempt(words, options)? {
        return Ok(program);
    }
    // Only these passes make jumps that SPIR-V needs flags for.
    let mut cautious = options.clone();
    cautious.disabled.extend([Pass::Inline, Pass::Unroll, Pass::DeadBranches]);
    attempt(words, &cautious)?
        .ok_or_else(|| Error::unsupported(0, "the control flow would need a phi of an opaque value"))
}

fn attempt(words: &[u32], options: &Options) -> Result<Option<Program>> {
    let mut program = load::load(words)?;
    let mut context = Context::new(&program.module, options);
    let mut graph = call_graph(words, &program, &context)?;
    if options.strip_debug {
        strip_debug::run(&mut program);
    }
    mark_invariant(&mut program, &graph);
    let mut is_settled = vec![false; program.functions.len()];
    for _ in 0..MODULE_ROUNDS {
        if move_single_callees(&mut program, &context, &graph, &mut is_settled)? {
            graph = call_graph(words, &program, &context)?;
        } else if graph.callees_first.iter().all(|&position| is_settled[position]) {
            break;
        }
        optimize_functions(words, &mut program, &mut context, &graph, &mut is_settled)?;
        graph = call_graph(words, &program, &context)?;
    }
    let mut calls = graph.functions.iter();
    program.functions.retain(|_| calls.next().is_some_and(|calls| calls.is_live));
    for function in &mut program.functions {
        if !checked("legalize", &mut program.module, function, &context, |module, function| {
            legalize::run(module, function, &context)
        })? {
            return Ok(None);
        }
    }
    if options.trim_interface {
        trim_members::run(&mut program);
    }
    dead_globals::run(&mut program, &context);
    Ok(Some(program))
}

fn optimize_function(module: &mut Module, function: &mut Function, context: &Context) -> Result<()> {
    let mut should_repeat = true;
    for _ in 0..FUNCTION_ROUNDS {
        should_repeat |= checked("promote", module, function, context, |module, function| {
            promote::run(module, function, context, Scope::All)
        })?;
        if !should_repeat {
            return Ok(());
        }
        should_repeat = checked("simplify", module, function, context, |module, function| {
            simplify::run(module, function, context)
        })?;
        if context.runs(Pass::HoistInvariants) {
            checked("hoist", module, function, context, |module, function| {
                hoist::run(module, function, context)
            })?;
        }
        should_repeat |= checked("sweep", module, function, context, |module, function| {
            sweep::run(module, function, context)
        })?;
        if context.runs(Pass::Unroll) {
            should_repeat |= checked("unroll", module, function, context, |module, function| {
                unroll::run(module, function, context)
            })?;
        }
    }
    checked("promote", module, function, context, |module, function| {
        promote::run(module, function, context, Scope::Spills)
    })?;
    Ok(())
}

/// Moves each function that has one call into its caller. Returns whether there was any.
fn move_single_callees(
    program: &mut Program,
    context: &Context,
    graph: &CallGraph,
    is_settled: &mut [bool],
) -> Result<bool> {
    let Program { module, functions } = program;
    let may_inline = |position: usize| {
        let calls = &graph.functions[position];
        context.runs(Pass::Inline) && calls.sites == 1 && inline::is_possible(module, &functions[position])
    };
    let choose = |position: usize| match graph.functions[position].is_root {
        _ if !may_inline(position) => Choice::Keep,
        true => Choice::Copy,
        false => Choice::Move,
    };
    let choices: Vec<Choice> = (0..functions.len()).map(choose).collect();
    let mut has_moved = false;
    for &caller in graph.callees_first.iter().rev() {
        let has_candidates =
            graph.functions[caller].callees.iter().any(|&callee| choices[callee] != Choice::Keep);
        if has_candidates
            && functions[caller].body.end.is_some()
            && inline::run(module, functions, caller, graph, &choices)
        {
            checked("inline", module, &mut functions[caller], context, |_, _| ())?;
            (is_settled[caller], has_moved) = (false, true);
        }
    }
    Ok(has_moved)
}

/// Optimizes callees before their callers, and entry points last.
fn optimize_functions(
    words: &[u32],
    program: &mut Program,
    context: &mut Context,
    graph: &CallGraph,
    is_settled: &mut [bool],
) -> Result<()> {
    let mut choices = vec![Choice::Keep; program.functions.len()];
    let mut signatures = vec![Vec::new(); program.functions.len()];
    let (entries, called): (Vec<usize>, Vec<usize>) =
        graph.callees_first.iter().partition(|&&it| graph.functions[it].is_only_entered);
    for &position in &called {
        let calls = &graph.functions[position];
        let has_changed = update_calls(program, position, graph, &signatures, &choices);
        let (module, function) = (&mut program.module, &mut program.functions[position]);
        let may_narrow = context.runs(Pass::DeadParameters) && !calls.is_root;
        let mut passing = vec![Passing::AsBefore; function.params.len()];
        if may_narrow && !calls.may_share_arguments {
            passing = parameters::take_values(module, function);
        }
        if has_changed || !is_settled[position] || passing.contains(&Passing::ByValue) {
            optimize_function(module, function, context)?;
        }
        if may_narrow {
            checked("parameters", module, function, context, |module, function| {
                parameters::drop_unused(module, function, &mut passing)
            })?;
        }
        context.facts.summarize(module, function);
        if context.runs(Pass::Inline)
            && inline::is_possible(module, function)
            && inline::pays(module, context, function, calls.sites)
        {
            choices[position] = Choice::Copy;
        }
        (signatures[position], is_settled[position]) = (passing, true);
    }
    for &position in &entries {
        is_settled[position] &= !update_calls(program, position, graph, &signatures, &choices);
    }
    let graph = if called.is_empty() { graph } else { &call_graph(words, program, context)? };
    let still_called =
        called.iter().filter(|&&it| graph.functions[it].is_live).map(|&it| &program.functions[it]);
    context.privates = Some(PrivateUses::new(&program.module, still_called));
    for position in entries {
        if !std::mem::replace(&mut is_settled[position], true) {
            optimize_function(&mut program.module, &mut program.functions[position], context)?;
        }
    }
    context.privates = None;
    Ok(())
}

/// Fits a function's calls to what has become of its callees. Returns whether any changed.
fn update_calls(
    program: &mut Program,
    caller: usize,
    graph: &CallGraph,
    signatures: &[Vec<Passing>],
    choices: &[Choice],
) -> bool {
    let callees = &graph.functions[caller].callees;
    let has_adapted = !callees.is_empty()
        && parameters::adapt_calls(&mut program.module, &mut program.functions[caller], graph, signatures);
    let has_inlined = callees.iter().any(|&callee| choices[callee] == Choice::Copy)
        && inline::run(&mut program.module, &mut program.functions, caller, graph, choices);
    has_adapted || has_inlined
}

fn call_graph(words: &[u32], program: &Program, context: &Context) -> Result<CallGraph> {
    CallGraph::new(program, !context.runs(Pass::DeadFunctions)).map_err(|function| {
        Error::malformed(load::offset_of(words, function), "a function calls itself, which shaders cannot")
    })
}

/// Runs a pass, and then the verifier if the options ask for it.
fn checked<T>(
    pass: &str,
    module: &mut Module,
    function: &mut Function,
    context: &Context,
    run: impl FnOnce(&mut Module, &mut Function) -> T,
) -> Result<T> {
    let result = run(module, function);
    if context.options.check_ir {
        ir::verify(module, function).map_err(|ir::Violation { inst, rule }| {
            Error::internal(format!(
                "after {pass}, {inst} (Op{:?}) breaks the rule that {rule}",
                module[inst].op
            ))
        })?;
    }
    Ok(result)
}
