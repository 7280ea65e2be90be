//! Modules that grow in one way each, to see whether time, memory and output grow in step.

mod writer;

use spirv::{ExecutionModel, LoopControl};

use writer::Writer;

/// Each shape, with a size at which a tenth of it is already measurable. A flag may follow its name.
pub const SHAPES: &[(&str, u32)] = &[
    ("branches", 80_000),
    ("returns", 40_000),
    ("returned-values", 40_000),
    ("breaks", 40_000),
    ("continues", 40_000),
    ("loops", 40_000),
    ("calls", 80_000),
    ("chain", 40_000),
    ("entry-points", 10_000),
    ("variables", 60_000),
    ("variables-across-breaks", 10_000),
    ("variables-across-returns", 10_000),
    ("variables-across-loops", 1_000),
    ("nesting", 1_000),
    ("loop-nesting", 1_000),
    ("switch", 16_000),
    ("array", 60_000),
    ("kills", 15_000),
    ("demotes-past-derivatives", 15_000),
    ("kills-past-derivatives --discard-to-demote", 15_000),
    ("kills-in-shared-branches", 15_000),
    ("kills-nested", 1_000),
    ("doubling", 400),
    ("doubling --inline-all", 200),
    ("hinted-loops", 300),
];

/// The trips of each loop of `hinted-loops`.
pub const HINTED_TRIPS: u32 = 1_000;

/// # Panics
///
/// If there is no such shape.
pub fn build(shape: &str, size: u32) -> Vec<u32> {
    let name = shape.split_once(' ').map_or(shape, |(name, _flag)| name);
    let mut writer = Writer::new();
    let work = write_work(&mut writer, name, size);
    let discards = name.starts_with("kills") || name.starts_with("demotes");
    let stage = if discards { ExecutionModel::Fragment } else { ExecutionModel::GLCompute };
    (0..if name == "entry-points" { size } else { 1 }).for_each(|number| writer.entry(stage, number, work));
    writer.finish()
}

/// Returns the function that the entry points call.
fn write_work(writer: &mut Writer, name: &str, size: u32) -> u32 {
    let steps = || 0..size;
    match name {
        "branches" => writer.function(|it| steps().for_each(|step| it.when(step, |it| it.store_sum()))),
        "returns" => {
            let callee = writer.function(|it| steps().for_each(|step| it.return_when(step)));
            writer.function(|it| it.call(callee))
        }
        "returned-values" => writer.caller_of_returns(size),
        "breaks" | "continues" => writer.function(|it| {
            let around = it.begin_loop(0);
            let target = if name == "breaks" { around.merge } else { around.continuing };
            steps().for_each(|step| it.jump_when(step, target));
            it.end_loop(around);
        }),
        "loops" => writer.function(|it| steps().for_each(|step| it.nest(1, true, step))),
        "calls" => {
            let callee = writer.function(|it| it.mix(7));
            writer.function(|it| steps().for_each(|_| it.call(callee)))
        }
        "chain" | "doubling" => steps().fold(writer.function(|it| it.mix(7)), |callee, step| {
            writer.function(|it| {
                (0..if name == "chain" { 1 } else { 2 }).for_each(|_| (it.call(callee), it.mix(step)).0)
            })
        }),
        "entry-points" => writer.function(|it| (0..4).for_each(|step| it.when(step, |it| it.store_sum()))),
        "variables" => writer.function(|it| it.variables_under_branches(size)),
        "variables-across-breaks" => writer.function(|it| {
            let variables = it.locals(size);
            let around = it.begin_loop(0);
            for (step, &variable) in (0..).zip(&variables) {
                it.update(variable);
                it.jump_when(step, around.merge);
            }
            it.end_loop(around);
            it.mix_all(&variables);
        }),
        "variables-across-returns" => {
            let variables = writer.privates(size);
            let callee = writer.function(|it| {
                for (step, &variable) in (0..).zip(&variables) {
                    it.update(variable);
                    it.return_when(step);
                }
            });
            writer.function(|it| (it.call(callee), it.mix_all(&variables)).0)
        }
        "variables-across-loops" => writer.function(|it| {
            let variables = it.locals(size);
            let loops: Vec<_> = steps().map(|step| it.begin_loop(step)).collect();
            variables.iter().for_each(|&variable| it.update(variable));
            loops.into_iter().rev().for_each(|around| it.end_loop(around));
            it.mix_all(&variables);
        }),
        "nesting" | "loop-nesting" => writer.function(|it| it.nest(size, name != "nesting", 0)),
        "switch" => writer.function(|it| it.switch(size)),
        "array" => writer.function(|it| it.array(size)),
        "kills" | "kills-past-derivatives" | "demotes-past-derivatives" => {
            writer.function(|it| it.discards(size, name.starts_with("demotes"), name != "kills"))
        }
        "kills-in-shared-branches" => writer.function(|it| it.nested_kills(size / 3, 3)),
        "kills-nested" => writer.function(|it| it.nested_kills(1, size)),
        "hinted-loops" => writer.function(|it| {
            let counter = it.locals(1)[0];
            steps().for_each(|_| it.counted_loop(counter, HINTED_TRIPS, LoopControl::UNROLL));
        }),
        _ => panic!("there is no shape `{name}`"),
    }
}
