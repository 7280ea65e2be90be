//! Pairs the entry points of two modules, and compares what no run can show: their execution modes.

use anyhow::{Result, bail, ensure};
use spirv::{ExecutionMode, ExecutionModel, Op};

use super::Settings;
use super::module::{Entry, Module};
use super::verdict::{Difference, Outcome, Verdict};

/// `run` notes a difference in the outcome, or fails with the reason why it has no answer.
pub fn compare_each(
    modules: &[Module; 2],
    settings: &Settings,
    run: impl FnMut([&Entry; 2], &mut Outcome) -> Result<()>,
) -> Outcome {
    go_on(Outcome::default(), modules, settings, run)
}

/// One stage of two pipelines.
pub struct Stage<'a> {
    pub words: [&'a [u32]; 2],
    pub modules: [Module; 2],
    pub entries: [Entry; 2],
}

impl<'a> Stage<'a> {
    /// In the order in which they run.
    pub fn sorted(
        pairs: &[[&'a [u32]; 2]],
        settings: &Settings,
        parse: fn(&[u32]) -> Result<Module>,
    ) -> Result<Vec<Self>> {
        use ExecutionModel::*;
        let mut stages = Vec::new();
        for &words in pairs {
            let mut modules = [parse(words[0])?, parse(words[1])?];
            modules[0].set_defaults(&settings.constants);
            let [Ok([first]), Ok([second])] =
                modules.each_ref().map(|it| <[Entry; 1]>::try_from(it.entries()))
            else {
                bail!("each module of a pipeline must have one entry point");
            };
            stages.push(Self { words, modules, entries: [first, second] });
        }
        let order = [
            TaskEXT,
            TaskNV,
            MeshEXT,
            MeshNV,
            Vertex,
            TessellationControl,
            TessellationEvaluation,
            Geometry,
            Fragment,
        ];
        let rank = |stage: &Self| order.iter().position(|&it| it == stage.entries[0].stage);
        stages.sort_by_key(rank);
        ensure!(
            stages.is_sorted_by(|a, b| rank(a).is_some() && rank(a) < rank(b)),
            "these are not the stages of one pipeline"
        );
        Ok(stages)
    }

    pub fn is_task(&self) -> bool {
        matches!(self.entries[0].stage, ExecutionModel::TaskEXT | ExecutionModel::TaskNV)
    }
}

/// As [`compare_each`]. `run` gets the position of a stage.
pub fn compare_stages(
    stages: &[Stage],
    settings: &Settings,
    mut run: impl FnMut(usize, &mut Outcome) -> Result<()>,
) -> Outcome {
    let mut outcome = Outcome::default();
    for (position, stage) in stages.iter().enumerate() {
        outcome = go_on(outcome, &stage.modules, settings, |_, outcome| run(position, outcome));
        if let Some(difference) = &mut outcome.difference {
            difference.entry_point += &format!(" of the {:?} stage", stage.entries[0].stage);
            break;
        }
    }
    outcome
}

fn go_on(
    mut outcome: Outcome,
    modules: &[Module; 2],
    settings: &Settings,
    mut run: impl FnMut([&Entry; 2], &mut Outcome) -> Result<()>,
) -> Outcome {
    let twins = modules[1].entries();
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
