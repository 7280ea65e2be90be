//! Says of each output what was removed, and what keeps the rest alive.

use super::boundary::{Fate, Plan};
use super::matching::name;
use crate::options::Pass;
use crate::passes::varyings::{Leaf, Manner, Varying};
use crate::remark::{Position, Remark};

fn remark(is_applied: bool, message: String, position: Option<Position>) -> Remark {
    Remark { pass: Pass::LinkVaryings, is_applied, message, position }
}

pub fn not_linked(why: &str) -> Remark {
    remark(false, format!("the outputs stay as they are: {why}"), None)
}

/// What stays is told only in the first round.
pub fn of(plan: &Plan, is_applied: bool, is_first_round: bool) -> Vec<Remark> {
    let mut remarks = Vec::new();
    for (output, kept) in plan.sides[0].varyings.iter().zip(&plan.kept[0]) {
        let mut say = |is_done: bool, outcome: String, position| {
            if if is_done { is_applied } else { is_first_round } {
                remarks.push(remark(is_done, format!("output {} {outcome}", name(output)), position));
            }
        };
        if let Some(why) = kept {
            say(false, format!("stays whole: {why}"), None);
            continue;
        }
        let fate = |leaf: &Leaf| plan.fates.get(&leaf.slot).copied().unwrap_or(Fate::Unread);
        type Test = fn(Fate) -> bool;
        let reasons: [(Test, &str); 3] = [
            (|it| it == Fate::Unread, "never read by the next stage"),
            (|it| matches!(it, Fate::Constant(_)), "constant"),
            (|it| matches!(it, Fate::TwinOf(_)), "equal to another output"),
        ];
        for (is_meant, why) in reasons {
            if let Some(part) = share(output, |leaf| is_meant(fate(leaf))) {
                say(true, format!("loses {part}: {why}"), None);
            }
        }
        let wires = || plan.bundles.iter().flat_map(|it| &it.wires).map(|it| &it.1);
        let is_flat = |leaf: &Leaf| {
            wires().any(|it| it.slot == leaf.slot && it.may_be_flat && it.manner.contains(Manner::FLAT))
        };
        if let Some(part) = share(output, is_flat) {
            say(true, format!("becomes flat in {part}: the same for a whole primitive"), None);
        }
        if let Some(part) = share(output, |leaf| fate(leaf) == Fate::Stays) {
            let load = output.leaves.iter().find_map(|leaf| plan.reads.get(&leaf.slot)?.load.clone());
            let reader = match &load {
                Some(Some(position)) => format!("the next stage at line {}", position.line),
                Some(None) => "the next stage".into(),
                None => "its own stage".into(),
            };
            say(false, format!("keeps {part}: read by {reader}"), load.flatten());
        }
    }
    remarks
}

/// Such as "zw", "5 of 12 components" or "all components".
fn share(varying: &Varying, is_meant: impl Fn(&Leaf) -> bool) -> Option<String> {
    let meant: Vec<&Leaf> = varying.leaves.iter().filter(|it| is_meant(it)).collect();
    match meant.len() {
        0 => None,
        count if count == varying.leaves.len() => Some("all components".into()),
        _ if varying.leaves.iter().skip(1).all(|it| it.index > 0) => {
            Some(meant.iter().map(|it| ['x', 'y', 'z', 'w'][it.index as usize]).collect())
        }
        count => Some(format!("{count} of {} components", varying.leaves.len())),
    }
}
