//! Steers the input towards code that has not run, and away from undefined behaviour.
//!
//! When a branch has an arm that no lane has taken, `solve` finds the cells of the world to change. That is
//! a *wish*. The next run has the same input, but for as many wishes as do not contradict each other.

use std::rc::Rc;

use rustc_hash::FxHashMap;
use smallvec::SmallVec;
use spirv::Op;

use super::code::{Code, Inst};
use super::machine::{Lanes, Machine};
use super::number::{Kind, Scalar, mix};
use super::solve::{Change, Solver};
use super::word::{Origin, Word};
use super::world::{Choices, Hint};

/// How often a goal is solved for, and how many runs each solution gets.
const MAX_ATTEMPTS: u8 = 8;
const MAX_USES: u8 = 2;
/// After this many trips a loop is asked to end sooner in later runs.
const LONG_LOOP: u32 = 12;

/// Goals are numbered: first the blocks, and then three for each instruction.
const CHOICES: [usize; 2] = [0, 1];
const REPAIR: usize = 2;

#[derive(Clone, Copy, Default)]
struct Goal {
    is_met: bool,
    attempts: u8,
    last_run: u32,
}

struct Wish {
    goal: usize,
    changes: SmallVec<[Change; 2]>,
    uses: u8,
}

#[derive(Clone, Default)]
pub struct Input {
    pub seed: u64,
    pub choices: Rc<Choices>,
}

pub struct Guide {
    goals: Vec<Goal>,
    blocks: usize,
    /// Whether to wish for skipped branches too. Such a wish hides code from the others.
    pub wants_edges: bool,
    run: u32,
    /// Each run's input, with the wishes that it has left open. The last is the current run.
    stack: Vec<(Input, Vec<Wish>)>,
}

impl Guide {
    pub fn new(code: &Code) -> Self {
        let blocks = code.blocks.len();
        Self {
            goals: vec![Goal::default(); blocks + 3 * code.insts.len()],
            blocks,
            wants_edges: false,
            run: 0,
            stack: Vec::new(),
        }
    }

    pub fn start(&mut self, input: Input) {
        self.run += 1;
        self.stack.push((input, Vec::new()));
    }

    /// Returns how many of the blocks are new.
    pub fn cover(&mut self, visitors: &[u64]) -> usize {
        let visited = self.goals.iter_mut().zip(visitors).filter(|it| *it.1 != 0);
        visited.map(|(goal, _)| usize::from(!std::mem::replace(&mut goal.is_met, true))).sum()
    }

    pub fn covered(&self) -> usize {
        self.goals[..self.blocks].iter().filter(|it| it.is_met).count()
    }

    /// The input that grants some wishes of the latest run that has any.
    pub fn next_input(&mut self) -> Option<Input> {
        loop {
            let (input, wishes) = self.stack.last_mut()?;
            wishes.retain(|wish| !self.goals[wish.goal].is_met && wish.uses < MAX_USES);
            if wishes.is_empty() {
                self.stack.pop();
                continue;
            }
            // One wish can cut off the path to the others, so their second runs are in smaller company.
            let is_retry = wishes.iter().all(|wish| wish.uses > 0);
            let luck = |wish: &Wish| mix(self.run.into(), wish.goal as u64);
            wishes.sort_by_key(|wish| (wish.uses, luck(wish)));
            let (mut choices, mut taken) =
                ((*input.choices).clone(), FxHashMap::<u64, (u32, u32)>::default());
            let count = if is_retry {
                wishes.len().div_ceil(3)
            } else {
                wishes.iter().filter(|it| it.uses == 0).count()
            };
            for wish in &mut wishes[..count] {
                let fits = |it: &Change| {
                    taken.get(&it.address).is_none_or(|&(mask, bits)| (bits ^ it.bits) & mask & it.mask == 0)
                };
                if wish.changes.iter().all(fits) {
                    wish.uses += 1;
                    for change in &wish.changes {
                        let (mask, bits) = taken.entry(change.address).or_insert((0, change.bits));
                        (*mask, *bits) =
                            (*mask | change.mask, *bits & !change.mask | change.bits & change.mask);
                        choices.insert(change.address, *bits);
                    }
                }
            }
            return Some(Input { seed: input.seed, choices: Rc::new(choices) });
        }
    }

    /// Returns a random number if the goal is worth an attempt now.
    fn attempt(&mut self, goal: usize) -> Option<u64> {
        let state = &mut self.goals[goal];
        let is_due = !state.is_met
            && state.attempts < MAX_ATTEMPTS
            && std::mem::replace(&mut state.last_run, self.run) != self.run;
        is_due.then(|| mix(self.run.into(), goal as u64))
    }

    fn add(&mut self, goal: usize, changes: SmallVec<[Change; 2]>) {
        self.goals[goal].attempts += 1;
        self.stack.last_mut().expect("a run has started").1.push(Wish { goal, changes, uses: 0 });
    }
}

impl Machine<'_> {
    /// Tries a few lanes. Returns the changes, which it has also made a wish of.
    fn wish(
        &mut self,
        goal: usize,
        lanes: &[usize],
        scalar: Scalar,
        word: impl Fn(&Self, usize) -> Word,
        wanted: u64,
    ) -> Option<SmallVec<[Change; 2]>> {
        let luck = self.guide.as_mut()?.attempt(goal)?;
        let mut candidates =
            (0..lanes.len().min(2) as u64).map(|turn| lanes[(mix(luck, turn) % lanes.len() as u64) as usize]);
        let changes =
            candidates.find_map(|lane| Solver::solve(self, lane, luck, word(self, lane), scalar, wanted))?;
        self.guide.as_mut()?.add(goal, changes.clone());
        Some(changes)
    }

    pub fn wish_for_other_arms(
        &mut self,
        end: &Inst,
        targets: &[(u32, u64)],
        lanes: &[usize],
        arms: &[(usize, Lanes)],
    ) {
        if self.guide.is_none() || lanes.is_empty() {
            return;
        }
        let selector = self.code.value(end.ids[0]);
        for (position, &(label, mut value)) in targets.iter().enumerate() {
            let block = self.code.block(label);
            let is_exit = end.op == Op::BranchConditional && self.flow.merge == block;
            if self.flow.trips == LONG_LOOP
                && is_exit
                && let [(other, lanes)] = arms
                && *other != block
            {
                self.repair(end, lanes[0], self.get(selector.slot, lanes[0]), Scalar::BOOL, value, true);
            }
            let is_taken = arms.iter().any(|arm| arm.0 == block);
            if end.op == Op::BranchConditional {
                self.wish_for_edge(end, lanes, (block, value), is_taken);
            }
            if self.record.visitors[block] == 0 && !is_taken {
                if position == 0 && end.op == Op::Switch {
                    value = targets.iter().map(|it| it.1.wrapping_add(1)).max().unwrap_or(0)
                        & selector.scalar.mask();
                }
                self.wish(block, lanes, selector.scalar, |this, lane| this.get(selector.slot, lane), value);
            }
        }
    }

    /// An `if` without an `else` has no block whose absence shows that it has never been skipped.
    fn wish_for_edge(&mut self, end: &Inst, lanes: &[usize], (block, value): (usize, u64), is_taken: bool) {
        let (slot, Some(guide)) = (self.code.value(end.ids[0]).slot, &mut self.guide) else { return };
        let edge = guide.blocks + 3 * end.site as usize + CHOICES[value as usize];
        guide.goals[edge].is_met |= is_taken;
        // Until the block has run, it is a goal itself.
        if guide.wants_edges && guide.goals[block].is_met {
            self.wish(edge, lanes, Scalar::BOOL, |this, lane| this.get(slot, lane), value);
        }
    }

    /// An optimizer makes selects of branches, and a fault can hide in the value that is never chosen.
    pub fn wish_for_other_choice(&mut self, select: &Inst, lanes: &[usize]) {
        let (slot, Some(guide)) = (self.code.value(select.ids[0]).slot, &self.guide) else { return };
        let first = guide.blocks + 3 * select.site as usize;
        for choice in CHOICES {
            if lanes.iter().any(|&lane| self.get(slot, lane).bits == choice as u64) {
                self.guide.iter_mut().for_each(|guide| guide.goals[first + choice].is_met = true);
            }
            self.wish(first + choice, lanes, Scalar::BOOL, |this, lane| this.get(slot, lane), choice as u64);
        }
    }

    /// A limit hides what its first operand was, and that operand hides the limit.
    pub fn wish_for_other_side(&mut self, inst: &Inst, lanes: &[usize]) {
        let Some(first) = self.guide.as_ref().map(|it| it.blocks + 3 * inst.site as usize) else { return };
        let (scalar, lane) = (inst.result.scalar, lanes[0]);
        let [own, low, high] =
            [1, 2, inst.ids.len() - 1].map(|position| self.first(inst.ids[position], lane));
        let [low, high] = [low, high].map(|it| scalar.value(it.bits));
        let is_own =
            |this: &Self, lane| this.get(inst.result.slot, lane).bits == this.first(inst.ids[1], lane).bits;
        for choice in CHOICES {
            if lanes.iter().any(|&lane| usize::from(is_own(self, lane)) == choice) {
                self.guide.iter_mut().for_each(|guide| guide.goals[first + choice].is_met = true);
            }
            let step = if scalar.is_float() { 0.25 + low.abs() / 4.0 } else { 1.0 };
            let beyond = if scalar.value(own.bits) > low { low - step } else { low + step };
            let wanted = scalar.encode(if choice == 1 && low != high { low.midpoint(high) } else { beyond });
            if scalar.kind != Kind::Unsigned || beyond >= 0.0 {
                self.wish(first + choice, &[lane], scalar, |_, _| own, wanted);
            }
        }
    }

    /// For an index or a shift that is too large.
    #[cold]
    pub fn wish_below(&mut self, inst: &Inst, lane: usize, word: Word, scalar: Scalar, bound: u32) {
        let is_negative = scalar.signed(word.bits) < 0;
        self.repair(
            inst,
            lane,
            word,
            scalar,
            if is_negative { bound / 2 } else { bound.saturating_sub(1) }.into(),
            true,
        );
    }

    /// For an operand outside the domain, such as a divisor of zero.
    #[cold]
    pub fn wish_to_avoid(&mut self, inst: &Inst, lane: usize, word: Word, scalar: Scalar, better: u64) {
        self.repair(inst, lane, word, scalar, better, false);
    }

    /// Other lanes have the same trouble with their own cells, so the lesson is kept as a hint too.
    fn repair(&mut self, inst: &Inst, lane: usize, word: Word, scalar: Scalar, wanted: u64, is_bound: bool) {
        let Some(goal) = self.guide.as_ref().map(|it| it.blocks + 3 * inst.site as usize + REPAIR) else {
            return;
        };
        if self
            .guide
            .as_ref()
            .is_some_and(|it| it.goals[goal].attempts >= if scalar.is_float() { 1 } else { 4 })
        {
            return;
        }
        for change in self.wish(goal, &[lane], scalar, |_, _| word, wanted).into_iter().flatten() {
            let cell = self.world.cells[change.cell];
            let is_most = is_bound && !cell.scalar.is_float() && change.bits < cell.bits;
            self.world
                .hints
                .insert(cell.site, if is_most { Hint::AtMost(change.bits) } else { Hint::Near(change.bits) });
        }
    }

    /// Gives the hint to the cell that the word is a copy of.
    pub fn hint_at_cell(&mut self, word: Word, hint: Hint) {
        if let Origin::Cell(position) = word.source.origin()
            && let cell = self.world.cells[position]
            && u64::from(cell.bits) == word.bits
            && !cell.scalar.is_float()
        {
            self.world.hints.entry(cell.site).or_insert(hint);
        }
    }
}
