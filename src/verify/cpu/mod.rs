//! The executor behind `verify --backend cpu`. It need not be a GPU: it only has to treat two modules alike.
//!
//! `code` decodes an entry point, `plan` chooses its lanes, and `stage` runs them on a `machine` that reads its
//! input from a `world`. `judge` compares the records of two runs. `trial` does that for one input after another,
//! which `steer` and `solve` choose so that new code runs.

mod access;
mod arithmetic;
mod calculate;
mod code;
mod composites;
mod describe;
mod extended;
mod flow;
mod handover;
mod images;
mod judge;
mod lanes;
mod machine;
mod memory;
mod number;
mod plan;
mod solve;
mod stage;
mod stand_in;
mod steer;
mod trial;
mod types;
mod variables;
mod word;
mod world;

use std::panic::{AssertUnwindSafe, catch_unwind};

use anyhow::{Result, anyhow, bail};

use super::module::{Entry, Module};
use super::verdict::{Outcome, Verdict};
use super::{Settings, entries};
use code::Code;
use machine::{Fate, Manner};
use memory::{Access, Memory};
use number::Scalar;
use plan::{Plan, Traits};
use stage::Side;
use trial::Trial;
use world::{Space, World};

pub const NAME: &str = "wavewise's own executor";
/// Running recurses over nested constructs and calls.
const STACK: usize = 64 << 20;

/// `stages` has one pair of modules, or a pair for each stage of a pipeline.
pub fn compare(stages: &[[&[u32]; 2]], settings: &Settings) -> Outcome {
    let run = || match stages {
        [words] => compare_entries(*words, settings),
        _ => compare_pipelines(stages, settings),
    };
    let attempt = || stacker::maybe_grow(STACK / 4, STACK, run);
    let outcome = catch_unwind(AssertUnwindSafe(attempt)).unwrap_or_else(|_| {
        Err(anyhow!(
            "the executor cannot run this pair of modules; if spirv-val accepts both, please report it"
        ))
    });
    let outcome = outcome.unwrap_or_else(|reason| Outcome::without_answer(Verdict::Inconclusive, reason));
    Outcome { adapter: Some(NAME.into()), ..outcome }
}

fn compare_entries(words: [&[u32]; 2], settings: &Settings) -> Result<Outcome> {
    let mut modules = [Module::parse_declarations(words[0])?, Module::parse_declarations(words[1])?];
    modules[0].set_defaults(&settings.constants);
    Ok(entries::compare_each(&modules, settings, |entries: [&Entry; 2], outcome| {
        let codes =
            [Code::new(&modules[0], entries[0], words[0])?, Code::new(&modules[1], entries[1], words[1])?];
        Trial::new(&[codes], settings, outcome).run()
    }))
}

/// Each stage is compared in its turn, fed by those before it.
fn compare_pipelines(stages: &[[&[u32]; 2]], settings: &Settings) -> Result<Outcome> {
    let stages = entries::Stage::sorted(stages, settings, Module::parse_declarations)?;
    let mut codes = Vec::new();
    for (position, stage) in stages.iter().enumerate() {
        let [a, b] =
            [0, 1].map(|side| Code::new(&stage.modules[side], &stage.entries[side], stage.words[side]));
        codes.push([a?, b?]);
        if position + 1 < stages.len() && !stage.is_task() {
            codes[position].iter_mut().for_each(Code::hand_on);
        }
    }
    Ok(entries::compare_stages(&stages, settings, |position, outcome| {
        let first = usize::from(position > 0 && stages[0].is_task());
        Trial::new(&codes[first..=position], settings, outcome).run()
    }))
}

/// An integer or logical operation on 32 bits.
pub fn evaluate(op: spirv::Op, a: u32, b: u32) -> Option<u32> {
    Some(arithmetic::integer(op, Scalar::U32, a.into(), b.into())?.ok()? as u32)
}

/// See [`super::testing::written_words`].
pub fn written_words(words: &[u32], subgroup_size: usize) -> Result<Vec<(u32, Option<u32>)>> {
    let module = Module::parse_declarations(words)?;
    let (entries, mut world) = (module.entries(), World::default());
    let code = Code::new(&module, &entries[0], words)?;
    let plan = Plan {
        subgroup_size,
        ..Plan::new(&code, Traits { shares_memory: true, ..Traits::default() }, 0, false)
    };
    let record = Side::new(&code).run(&mut world, &plan, Manner::default(), u64::MAX, None);
    if let Some(&fate) = record.fates.iter().find(|&&it| it != Fate::Finished) {
        bail!("an invocation {}", describe::describe_fate(&code, fate));
    }
    let mut addresses: Vec<u64> =
        record.memory.committed.keys().copied().filter(|&it| Space::of(it) == Space::Resource).collect();
    addresses.sort_unstable();
    let mut read =
        |memory: &Memory, address| memory.read(&mut world, Access::afterwards(address, Scalar::U32));
    let pairs =
        addresses.into_iter().map(|address| [&Memory::default(), &record.memory].map(|it| read(it, address)));
    Ok(pairs
        .map(|[before, after]| (before.bits as u32, (!after.is_undefined()).then_some(after.bits as u32)))
        .collect())
}
