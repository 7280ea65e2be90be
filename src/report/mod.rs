//! Tells a shader's author what diverges, why, and where that is a mistake.

mod dot;
mod findings;
mod lints;

use std::fmt;
use std::str::FromStr;

use crate::analysis::{Divergence, Purpose, Varies};
use crate::error::Error;
use crate::guard::guarded;
use crate::ir::{Function, Id, IdMap, Module, Program};
use crate::options::{Assumption, Options, UnknownName, named};
use crate::passes::inline::{self, Choice};
use crate::passes::promote;
use crate::pipeline::{Pipeline, Step};
use crate::remark::Position;

/// Calls are inlined, so that each is judged by its own arguments, until the module has grown by this much.
const INLINING_BUDGET: usize = 400_000;

/// How to analyze.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub struct AnalysisOptions {
    /// Ask whether a value is the same for all vertices of a primitive, not for all lanes of a subgroup.
    pub vertex: bool,
    /// What the target hardware guarantees beyond Vulkan.
    pub assumptions: Vec<Assumption>,
}

/// What [`analyze`] returns. Each list is in the order of the input.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
#[cfg_attr(feature = "cli", derive(serde::Serialize))]
#[non_exhaustive]
pub struct Analysis {
    /// Each conditional branch and switch, with the id of its condition.
    pub branches: Vec<Finding>,
    /// Each loop, with the id of its header. It is divergent if lanes may leave in different trips.
    pub loops: Vec<Finding>,
    /// Each number, boolean and composite that an instruction computes, as it is right there.
    pub values: Vec<Finding>,
    /// Likely mistakes, and advice.
    pub lints: Vec<Lint>,
}

/// One branch, loop or value. Where calls to its function disagree, the most divergent one counts.
#[derive(Clone, Debug, PartialEq, Eq)]
#[cfg_attr(feature = "cli", derive(serde::Serialize))]
#[non_exhaustive]
pub struct Finding {
    /// An id of the input.
    pub id: u32,
    /// The variable that the value is stored to.
    pub name: Option<String>,
    /// Where, if the module says.
    pub position: Option<Position>,
    /// Whether invocations may disagree on it.
    pub is_divergent: bool,
    /// The main steps back to the source of divergence, which comes last.
    pub why: Vec<Cause>,
}

/// One step of an explanation.
#[derive(Clone, Debug, PartialEq, Eq)]
#[cfg_attr(feature = "cli", derive(serde::Serialize))]
#[non_exhaustive]
pub struct Cause {
    /// A phrase for people. Its wording may change.
    pub description: String,
    /// Where, if the module says.
    pub position: Option<Position>,
}

/// A likely mistake, or a piece of advice.
#[derive(Clone, Debug, PartialEq, Eq)]
#[cfg_attr(feature = "cli", derive(serde::Serialize))]
#[non_exhaustive]
pub struct Lint {
    /// Which rule it is about.
    pub kind: LintKind,
    /// Whether it is about correctness. Otherwise it is only advice.
    pub is_warning: bool,
    /// A sentence for people. Its wording may change.
    pub message: String,
    /// Where, if the module says.
    pub position: Option<Position>,
    /// As in [`Finding::why`].
    pub why: Vec<Cause>,
}

named! {
    /// The rules that [`analyze`] checks.
    LintKind "lint"
    DivergentDerivative "divergent-derivative" "A derivative or implicit-LOD sample that some fragments of a primitive skip",
    DivergentBarrier "divergent-barrier" "A barrier that some invocations of its scope skip",
    MissingNonUniform "missing-non-uniform" "A descriptor is chosen by a divergent index without NonUniform",
    CouldBeFlat "could-be-flat" "An output is the same for all vertices of a primitive",
}

/// Finds which branches, loops and values of a module are divergent.
///
/// # Errors
///
/// As for [`optimize`](crate::optimize), except that nothing is passed through.
pub fn analyze(words: &[u32], options: &AnalysisOptions) -> Result<Analysis, Error> {
    with_subject(words, options, |subject| Analysis {
        lints: lints::find(&Subject { divergence: subject.for_lints, ..*subject }),
        ..findings::collect(subject)
    })
}

/// Draws a module's control flow for Graphviz, with what is divergent in red.
///
/// # Errors
///
/// As for [`analyze`].
pub fn draw_divergence(words: &[u32], options: &AnalysisOptions) -> Result<String, Error> {
    with_subject(words, options, dot::draw)
}

/// A module in which nothing has been optimized away, but variables are values.
struct Subject<'a> {
    program: &'a Program,
    module: &'a Module,
    /// The functions that are left after inlining.
    functions: &'a [usize],
    divergence: &'a Divergence,
    for_lints: &'a Divergence,
    /// The same, if a subgroup never mixed draws.
    in_one_draw: &'a Divergence,
    /// What the findings are about.
    scope: Varies,
    /// For a loaded instruction, the named variable that it is stored to or loaded from.
    variables: &'a IdMap<Id>,
}

fn with_subject<T>(
    words: &[u32],
    options: &AnalysisOptions,
    report: impl FnOnce(&Subject) -> T,
) -> Result<T, Error> {
    let defaults = Options::default();
    guarded(words, |words| {
        let mut pipeline = Pipeline::new(words, crate::load::load(words)?, &defaults)?;
        let variables = findings::find_variables(&pipeline.program);
        let (mut choices, mut budget) =
            (vec![Choice::Keep; pipeline.program.functions.len()], INLINING_BUDGET);
        for position in pipeline.graph.callees_first.clone() {
            pipeline.inline_into(position, &choices)?;
            let (module, function) = (&pipeline.program.module, &pipeline.program.functions[position]);
            let growth = function.body().size() * pipeline.graph.functions[position].sites;
            if growth <= budget && inline::is_possible(module, function) {
                (choices[position], budget) = (Choice::Copy, budget - growth);
            }
        }
        pipeline.update_graph()?;
        let functions = pipeline.graph.callees_first.clone();
        for &function in &functions {
            pipeline.context.privates = None;
            if pipeline.graph.functions[function].is_only_entered {
                pipeline.find_local_privates();
            }
            pipeline.run(Step::PROMOTE, function, promote::for_analysis)?;
            pipeline.context.facts.summarize(&pipeline.program.module, &pipeline.program.functions[function]);
        }
        let program = &pipeline.program;
        let analyse = |purpose, more: &[Assumption]| {
            let assumptions = [&options.assumptions, more].concat();
            Divergence::new(program, &pipeline.graph, &pipeline.context.facts, &assumptions, purpose)
        };
        let [divergence, for_lints] = &[Purpose::Reporting, Purpose::Linting].map(|it| analyse(it, &[]));
        let in_one_draw = &analyse(Purpose::Linting, &[Assumption::SingleDraw]);
        let scope = if options.vertex { Varies::PRIMITIVE } else { Varies::SUBGROUP };
        Ok(report(&Subject {
            program,
            module: &program.module,
            functions: &functions,
            divergence,
            for_lints,
            in_one_draw,
            scope,
            variables: &variables,
        }))
    })
}

impl Subject<'_> {
    fn bodies(&self) -> impl Iterator<Item = &Function> {
        self.functions.iter().map(|&position| &self.program.functions[position])
    }
}
