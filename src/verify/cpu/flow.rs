//! Follows the control flow with a set of lanes.
//!
//! A merge block or a continue target is *open* while its construct runs. Lanes that come to an open block
//! wait there, and the construct takes them up again when all its arms have run:
//!
//! ```text
//! loop {                  open: merge, continue       lanes 0 1 2 3
//!     if a { break }      lane 0 waits at the merge   lanes   1 2 3
//!     if b { continue }   lane 1 waits at continue    lanes     2 3
//! }                       the next trip               lanes   1 2 3
//! ```
//!
//! That is maximal reconvergence. For the other extreme each lane has a *tangle*, a number that changes at
//! each branch that parts it from others. Subgroup operations join only lanes of one tangle.

use rustc_hash::{FxHashMap, FxHashSet};
use smallvec::SmallVec;
use spirv::{ExecutionMode, Op};

use super::code::{Block, Code, Inst, Value};
use super::machine::{Failure, Fate, Lanes, Machine};
use super::number::mix;
use super::word::Word;

#[derive(Default)]
pub struct Flow {
    /// By block; `None` unless it is open.
    waiting: Vec<Option<Lanes>>,
    returned: Lanes,
    call_result: Value,
    /// Some lane has stopped since the running lanes were last looked at.
    pub has_stopped: bool,
    pub tangles: Vec<u64>,
    /// How many trips the innermost loop has made, and its merge block.
    pub trips: u32,
    pub merge: usize,
    is_maximal: bool,
    max_steps: u64,
    /// For the first block of a case, that of the case which it may fall into.
    falls_into: FxHashMap<usize, Option<usize>>,
    phi_values: Vec<Word>,
}

impl Flow {
    pub fn new(code: &Code, lanes: usize, max_steps: u64) -> Self {
        Self {
            waiting: vec![None; code.blocks.len()],
            tangles: vec![0; lanes],
            is_maximal: code.modes(ExecutionMode::MaximallyReconvergesKHR).next().is_some(),
            max_steps,
            ..Self::default()
        }
    }
}

/// The lanes that go to one block.
type Arm = (usize, Lanes);

impl Machine<'_> {
    /// Returns the lanes that come back.
    pub fn call(&mut self, function: u32, result: Value, lanes: Lanes) -> Lanes {
        let outer =
            (std::mem::take(&mut self.flow.returned), std::mem::replace(&mut self.flow.call_result, result));
        let tangles = self.tangles_to_restore(&lanes);
        self.walk(self.code.functions[&function].first_block, lanes, false);
        self.flow.call_result = outer.1;
        let returned = std::mem::replace(&mut self.flow.returned, outer.0);
        self.rejoin(returned, &tangles)
    }

    /// Runs until all the lanes wait, have returned or have stopped. `is_trip` starts a trip of a loop at its header.
    fn walk(&mut self, mut position: usize, mut lanes: Lanes, mut is_trip: bool) {
        let (code, mut leavers) = (self.code, Vec::new());
        while !lanes.is_empty() {
            let block = &code.blocks[position];
            if !std::mem::take(&mut is_trip) {
                if let Some(waiting) = &mut self.flow.waiting[position] {
                    waiting.append(&mut lanes);
                    break;
                }
                if block.continuing != 0 {
                    (lanes, position) = (self.repeat(position, lanes), code.block(block.merge));
                    continue;
                }
            }
            self.run_body(position, &mut lanes);
            let is_selection = block.merge != 0 && block.continuing == 0;
            let tangles = if is_selection { self.tangles_to_restore(&lanes) } else { None };
            let mut arms = self.branch(block, lanes);
            if is_selection {
                position = code.block(block.merge);
                let outer = self.flow.waiting[position].replace(Lanes::new());
                leavers.extend(self.take_leaver(block, &mut arms));
                self.run_arms(block, arms);
                let arrived = std::mem::replace(&mut self.flow.waiting[position], outer);
                lanes = self.rejoin(arrived.unwrap_or_default(), &tangles);
            } else {
                (position, lanes) = arms.pop().unwrap_or_default();
                arms.into_iter().for_each(|(position, lanes)| self.walk(position, lanes, false));
            }
        }
        leavers.into_iter().rev().for_each(|(position, lanes)| self.walk(position, lanes, false));
    }

    /// An arm of an `if` that cannot come to the merge is waited for by nobody, so it may run at any later time.
    fn take_leaver(&self, header: &Block, arms: &mut SmallVec<[Arm; 2]>) -> Option<Arm> {
        if !self.manner.defers_leavers || self.code.insts[header.sites[2]].op == Op::Switch || arms.len() < 2
        {
            return None;
        }
        let merge = self.code.block(header.merge);
        let leaves = |arm: &Arm| {
            arm.0 != merge && (self.flow.waiting[arm.0].is_some() || self.leads_to(arm.0, &[merge]).is_none())
        };
        arms.iter().rposition(leaves).map(|it| arms.remove(it))
    }

    fn run_body(&mut self, position: usize, lanes: &mut Lanes) {
        let (code, block) = (self.code, &self.code.blocks[position]);
        self.record.visitors[position] |= lanes.iter().fold(0, |mask, lane| mask | 1 << (lane % 64));
        // A few lanes take as long as several, so they count as much.
        self.record.steps += ((block.sites[2] - block.sites[0] + 2) * lanes.len().max(4)) as u64;
        if self.record.steps > self.flow.max_steps {
            return lanes
                .drain(..)
                .for_each(|lane| self.fail(lane, Failure::OutOfSteps, &code.insts[block.sites[2]]));
        }
        for inst in code.body(block) {
            if inst.op == Op::FunctionCall {
                for (&parameter, &argument) in
                    code.functions[&inst.ids[0]].parameters.iter().zip(&inst.ids[1..])
                {
                    let parameter = code.value(parameter);
                    self.copy(parameter.slot, code.value(argument).slot, parameter.count, lanes);
                }
                *lanes = self.call(inst.ids[0], inst.result, std::mem::take(lanes));
            } else {
                self.execute(inst, lanes);
            }
            if std::mem::take(&mut self.flow.has_stopped) {
                lanes.retain(|&lane| self.record.fates[lane] == Fate::Running);
            }
            if lanes.is_empty() {
                return;
            }
        }
    }

    /// Returns the lanes that leave the loop for its merge block.
    fn repeat(&mut self, header: usize, mut lanes: Lanes) -> Lanes {
        let [merge, continuing] = [self.code.blocks[header].merge, self.code.blocks[header].continuing]
            .map(|it| self.code.block(it));
        let (outer, tangles) =
            (self.flow.waiting[merge].replace(Lanes::new()), self.tangles_to_restore(&lanes));
        let outer_loop =
            (std::mem::take(&mut self.flow.trips), std::mem::replace(&mut self.flow.merge, merge));
        while !lanes.is_empty() {
            self.flow.trips += 1;
            let trip_tangles = self.tangles_to_restore(&lanes);
            self.flow.waiting[header] = Some(Lanes::new());
            self.flow.waiting[continuing] = Some(Lanes::new());
            self.walk(header, lanes, true);
            if continuing != header {
                let arrived = self.flow.waiting[continuing].take().unwrap_or_default();
                let arrived = self.rejoin(arrived, &trip_tangles);
                self.walk(continuing, arrived, false);
            }
            lanes = self.flow.waiting[header].take().unwrap_or_default();
            lanes.sort_unstable();
        }
        (self.flow.trips, self.flow.merge) = outer_loop;
        let arrived = std::mem::replace(&mut self.flow.waiting[merge], outer);
        self.rejoin(arrived.unwrap_or_default(), &tangles)
    }

    /// Lanes that fall into a case run it together with those that chose it.
    fn run_arms(&mut self, header: &Block, arms: SmallVec<[Arm; 2]>) {
        let end = &self.code.insts[header.sites[2]];
        if end.op != Op::Switch || arms.len() == 1 && end.literals.is_empty() {
            return arms.into_iter().for_each(|(position, lanes)| self.walk(position, lanes, false));
        }
        let mut cases: Vec<usize> = self.code.targets(end).iter().map(|it| self.code.block(it.0)).collect();
        cases.retain(|&case| {
            self.flow.waiting[case].is_none() && self.flow.waiting[case].replace(Lanes::new()).is_none()
        });
        arms.into_iter().for_each(|(position, lanes)| self.walk(position, lanes, false));
        loop {
            let lowest = |&case: &usize| Some((*self.flow.waiting[case].as_ref()?.iter().min()?, case));
            let mut ready: Vec<_> = cases.iter().filter_map(lowest).collect();
            ready.sort_unstable();
            if self.manner.is_reversed {
                ready.reverse();
            }
            let mut fed = Vec::new();
            for &(_, mut case) in ready.iter().filter(|_| ready.len() > 1) {
                while let Some(next) = self.falls_into(case, &cases).filter(|next| !fed.contains(next)) {
                    fed.push(next);
                    case = next;
                }
            }
            let Some(&(_, case)) = ready.iter().find(|it| !fed.contains(&it.1)).or(ready.first()) else {
                break;
            };
            let mut lanes = self.flow.waiting[case].take().unwrap_or_default();
            lanes.sort_unstable();
            self.walk(case, lanes, false);
            self.flow.waiting[case] = Some(Lanes::new());
        }
        cases.iter().for_each(|&case| self.flow.waiting[case] = None);
    }

    /// All the cases are open, so the search stays inside this one.
    fn falls_into(&mut self, case: usize, cases: &[usize]) -> Option<usize> {
        if !self.flow.falls_into.contains_key(&case) {
            self.flow.falls_into.insert(case, self.leads_to(case, cases));
        }
        self.flow.falls_into[&case]
    }

    /// One of these open blocks that a path from `start` comes to before any other open block.
    fn leads_to(&self, start: usize, wanted: &[usize]) -> Option<usize> {
        let (code, mut pending, mut seen) = (self.code, vec![start], FxHashSet::from_iter([start]));
        while let Some(position) = pending.pop() {
            let targets = code.targets(&code.insts[code.blocks[position].sites[2]]);
            for next in targets.iter().map(|it| code.block(it.0)).filter(|&it| seen.insert(it)) {
                match self.flow.waiting[next] {
                    None => pending.push(next),
                    Some(_) if wanted.contains(&next) => return Some(next),
                    Some(_) => {}
                }
            }
        }
        None
    }

    /// Runs the terminator. The arms are in the order of their lowest lanes, which no optimizer changes.
    fn branch(&mut self, block: &Block, lanes: Lanes) -> SmallVec<[Arm; 2]> {
        let (code, end) = (self.code, &self.code.insts[block.sites[2]]);
        let mut arms = SmallVec::<[Arm; 2]>::new();
        match end.op {
            Op::Branch => arms.push((code.block(end.ids[0]), lanes)),
            Op::BranchConditional | Op::Switch => {
                let targets = code.targets(end);
                for &lane in &lanes {
                    let selector = self.first(end.ids[0], lane);
                    if selector.is_undefined() && targets.iter().any(|it| it.0 != targets[0].0) {
                        self.fail(lane, Failure::UndefinedBranch, end);
                        continue;
                    }
                    let target = code
                        .block(targets[1..].iter().find(|it| it.1 == selector.bits).unwrap_or(&targets[0]).0);
                    match arms.iter_mut().find(|arm| arm.0 == target) {
                        Some(arm) => arm.1.push(lane),
                        None => arms.push((target, vec![lane])),
                    }
                }
                self.wish_for_other_arms(end, &targets, &lanes, &arms);
                self.part(end, &arms);
            }
            _ => self.leave(end, lanes),
        }
        arms.iter().for_each(|(target, lanes)| self.pass_phis(block.label, &code.blocks[*target], lanes));
        if self.manner.is_reversed {
            arms.reverse();
        }
        arms
    }

    fn leave(&mut self, end: &Inst, mut lanes: Lanes) {
        let fate = match end.op {
            Op::Return | Op::ReturnValue => {
                let result = self.flow.call_result;
                end.ids.iter().for_each(|&value| {
                    self.copy(result.slot, self.code.value(value).slot, result.count, &lanes)
                });
                return self.flow.returned.append(&mut lanes);
            }
            Op::Kill | Op::TerminateInvocation => Fate::Terminated,
            Op::Unreachable => Fate::Failed(Failure::Unreachable, end.site),
            _ => {
                self.stand_in(end, &lanes);
                Fate::Finished
            }
        };
        lanes.iter().for_each(|&lane| self.stop(lane, fate));
    }

    /// One phi may be the operand of another, so all are read before any is written.
    fn pass_phis(&mut self, from: u32, target: &Block, lanes: &[usize]) {
        let (phis, mut values) =
            (&self.code.insts[target.sites[0]..target.sites[1]], std::mem::take(&mut self.flow.phi_values));
        for phi in phis {
            let value =
                phi.ids.chunks_exact(2).find(|pair| pair[1] == from).expect("a phi names each predecessor")
                    [0];
            lanes.iter().for_each(|&lane| values.extend(self.words(self.code.value(value), lane)));
        }
        let mut words = values.drain(..);
        for Inst { result, .. } in phis {
            for &lane in lanes {
                (result.slot..result.slot + result.count)
                    .zip(&mut words)
                    .for_each(|(slot, word)| self.set(slot, lane, word));
            }
        }
        drop(words);
        self.flow.phi_values = values;
    }

    /// Even under maximal reconvergence, lanes that come to one case by different values may stay apart.
    fn part(&mut self, end: &Inst, arms: &[Arm]) {
        if !self.manner.stays_apart || self.flow.is_maximal && end.op != Op::Switch {
            return;
        }
        let choices: Vec<_> = arms
            .iter()
            .flat_map(|arm| &arm.1)
            .map(|&lane| (lane, self.first(end.ids[0], lane).bits))
            .collect();
        if choices.iter().any(|it| it.1 != choices[0].1) {
            choices
                .iter()
                .for_each(|&(lane, choice)| self.flow.tangles[lane] = mix(self.flow.tangles[lane], choice));
        }
    }

    /// The tangles and the number of lanes, if those that enter a construct here may be sure to meet at its end.
    /// Without maximal reconvergence, that also takes all of them to come there.
    fn tangles_to_restore(&self, lanes: &[usize]) -> Option<(Vec<u64>, usize)> {
        let is_uniform = || {
            lanes.len() == self.record.fates.iter().filter(|&&it| it == Fate::Running).count()
                && lanes.iter().all(|&lane| self.flow.tangles[lane] == self.flow.tangles[lanes[0]])
        };
        (self.manner.stays_apart && (self.flow.is_maximal || is_uniform()))
            .then(|| (self.flow.tangles.clone(), lanes.len()))
    }

    fn rejoin(&mut self, mut lanes: Lanes, tangles: &Option<(Vec<u64>, usize)>) -> Lanes {
        if let Some((tangles, entered)) = tangles
            && (self.flow.is_maximal || lanes.len() == *entered)
        {
            lanes.iter().for_each(|&lane| self.flow.tangles[lane] = tangles[lane]);
        }
        lanes.sort_unstable();
        lanes
    }
}
