//! Pairs the entry points of two modules, and compares what no run can show: their execution modes.

use anyhow::Result;
use spirv::{ExecutionMode, Op};

use super::Settings;
use super::module::{Entry, Module};
use super::verdict::{Difference, Outcome, Verdict};

/// `run` notes a difference in the outcome, or fails with the reason why it has no answer.
pub fn compare_each(
    modules: &[Module; 2],
    settings: &Settings,
    mut run: impl FnMut([&Entry; 2], &mut Outcome) -> Result<()>,
) -> Outcome {
    let (mut outcome, twins) = (Outcome::default(), modules[1].entries());
    for entry in &modules[0].entries() {
        match twins.iter().find(|other| (other.stage, &other.name) == (entry.stage, &entry.name)) {
            Some(twin) => {
                let [before, after] =
                    [(&modules[0], entry), (&modules[1], twin)].map(|(module, entry)| modes(module, entry));
                let only_in =
                    |own: &[String], other: &[String]| own.iter().find(|it| !other.contains(it)).cloned();
                let changed = only_in(&before, &after)
                    .map(|it| (it, true))
                    .or_else(|| Some((only_in(&after, &before)?, false)));
                match changed {
                    Some((mode, is_lost)) => {
                        outcome.difference = Some(lost_or_gained(entry, settings, &mode, is_lost))
                    }
                    None => {
                        _ = run([entry, twin], &mut outcome)
                            .map_err(|reason| outcome.reason.get_or_insert(format!("{reason:#}")))
                    }
                }
            }
            None => outcome.difference = Some(lost_or_gained(entry, settings, "the entry point", true)),
        }
        if outcome.difference.is_some() {
            return Outcome { verdict: Verdict::Differs, reason: None, ..outcome };
        }
    }
    Outcome {
        verdict: if outcome.reason.is_some() { Verdict::Inconclusive } else { Verdict::Same },
        ..outcome
    }
}

/// A part of the interface that only one module has.
pub fn lost_or_gained(entry: &Entry, settings: &Settings, part: &str, is_lost: bool) -> Difference {
    let [original, optimized] = [is_lost, !is_lost].map(|has| if has { "present" } else { "missing" }.into());
    let (entry_point, resource) = (entry.name.clone(), "the interface".into());
    Difference {
        entry_point,
        seed: settings.seeds.start,
        resource,
        element: part.into(),
        original,
        optimized,
        count: 1,
        source: None,
    }
}

/// In words that do not depend on ids, or on which of its three forms gives the workgroup's size.
fn modes(module: &Module, entry: &Entry) -> Vec<String> {
    let own = module.mode_insts().filter(|inst| inst.operands[0] == entry.function);
    let describe = |inst: &super::module::Inst| {
        let mode = ExecutionMode::from_u32(inst.operands[1]);
        // An id that is no integer is a float type, whose first operand is its width.
        let value = |&word: &u32| match inst.op {
            Op::ExecutionMode => Some(word),
            _ if module.get(word).op == Op::TypeFloat => module.get(word).operands.first().copied(),
            _ => module.integer(word),
        };
        let parameters: String = match mode {
            Some(ExecutionMode::LocalSize | ExecutionMode::LocalSizeId) => {
                return format!("the workgroup size {:?}", module.workgroup_size(entry));
            }
            _ => inst.operands[2..].iter().filter_map(value).map(|it| format!(" {it}")).collect(),
        };
        format!(
            "the execution mode {}{parameters}",
            mode.map_or(inst.operands[1].to_string(), |it| format!("{it:?}"))
        )
    };
    own.map(describe).collect()
}
