//! Control flow. Lanes that reach a merge, a continue target or a case wait there for the others.

use anyhow::{Result, ensure};
use spirv::Op;

use super::{Inst, Machine, Mask, UNDEFINED, lanes_of};

const MAX_BLOCKS: usize = 300_000;

pub struct State {
    /// By label: who waits there, if it is a place to wait.
    waiting: Vec<Option<Mask>>,
    /// For each lane, the block that it last left.
    came_from: [usize; 128],
    /// The calls in progress.
    calls: Vec<usize>,
    blocks_run: usize,
}

impl State {
    pub fn new(bound: usize) -> Self {
        Self { waiting: vec![None; bound], came_from: [0; 128], calls: Vec::new(), blocks_run: 0 }
    }
}

impl Machine<'_> {
    pub(super) fn call(&mut self, function: usize, mask: Mask) -> Result<()> {
        self.run_from(*self.code.entries[function].last().expect("a function has a block"), mask)
    }

    pub(super) fn call_with(&mut self, call: &Inst, mask: Mask) -> Result<()> {
        for (&param, &argument) in self.code.entries[call.args[0]].iter().zip(&call.args[1..]) {
            self.copy(param, argument, mask);
        }
        self.flow.calls.push(call.id);
        self.call(call.args[0], mask)?;
        self.flow.calls.pop();
        Ok(())
    }

    fn open(&mut self, label: usize) {
        self.flow.waiting[label] = Some(0);
    }

    fn close(&mut self, label: usize) -> Mask {
        self.flow.waiting[label].take().unwrap_or(0)
    }

    /// Runs until every lane waits somewhere, has returned or has ended.
    fn run_from(&mut self, mut label: usize, mut mask: Mask) -> Result<()> {
        while mask != 0 {
            if let Some(waiting) = &mut self.flow.waiting[label] {
                *waiting |= mask;
                break;
            }
            (label, mask) = match &self.code.blocks[label][..] {
                [.., merge, _] if merge.op == Some(Op::LoopMerge) => self.looped(label, merge, mask)?,
                _ => self.block(label, mask)?,
            };
        }
        Ok(())
    }

    fn looped(&mut self, header: usize, declaration: &Inst, mut mask: Mask) -> Result<(usize, Mask)> {
        let [merge, continuing] = [declaration.args[0], declaration.args[1]];
        self.open(merge);
        while mask != 0 {
            [header, continuing].into_iter().for_each(|label| self.open(label));
            let (next, going) = self.block(header, mask)?;
            self.run_from(next, going)?;
            if continuing != header {
                let continued = self.close(continuing);
                self.run_from(continuing, continued)?;
            }
            mask = self.close(header);
        }
        Ok((merge, self.close(merge)))
    }

    fn phis(&mut self, phis: &[Inst], mask: Mask) {
        let mut values = Vec::new();
        for (phi, lane) in phis.iter().flat_map(|phi| lanes_of(mask).map(move |lane| (phi, lane))) {
            let source = phi
                .args
                .chunks(2)
                .find(|pair| pair[1] == self.flow.came_from[lane])
                .expect("the module is valid")[0];
            values.extend(
                (0..self.widths[phi.id])
                    .map(|component| (phi.id, component, lane, self.get(source, component, lane))),
            );
        }
        values.into_iter().for_each(|(id, component, lane, value)| self.set(id, component, lane, value));
    }

    /// Runs one block, and its construct if it heads a selection. Returns where to go on, and with whom.
    fn block(&mut self, label: usize, mut mask: Mask) -> Result<(usize, Mask)> {
        self.flow.blocks_run += 1;
        ensure!(self.flow.blocks_run < MAX_BLOCKS, "a loop does not end");
        let (end, code) = self.code.blocks[label].split_last().expect("a block has a terminator");
        let (phis, code) = code.split_at(code.iter().take_while(|inst| inst.op == Some(Op::Phi)).count());
        self.phis(phis, mask);
        for inst in code {
            self.execute(inst, mask)?;
            mask &= !self.ended;
        }
        lanes_of(mask).for_each(|lane| self.flow.came_from[lane] = label);
        match end.op {
            Some(Op::Branch) => return Ok((end.args[0], mask)),
            Some(Op::BranchConditional | Op::Switch) => {
                return self.branch(
                    end,
                    code.last().filter(|inst| inst.op == Some(Op::SelectionMerge)).map(|inst| inst.args[0]),
                    mask,
                );
            }
            Some(Op::ReturnValue) => self.copy(self.flow.calls[self.flow.calls.len() - 1], end.args[0], mask),
            Some(Op::Return) => {}
            Some(Op::Unreachable) => ensure!(mask == 0, "OpUnreachable is reached"),
            _ => self.ended |= mask,
        }
        Ok((0, 0))
    }

    fn branch(&mut self, end: &Inst, merge: Option<usize>, mask: Mask) -> Result<(usize, Mask)> {
        let is_switch = end.op == Some(Op::Switch);
        let labels = end.args[1..].iter().step_by(if is_switch { 2 } else { 1 });
        let mut targets: Vec<(usize, Mask)> = labels.map(|&label| (label, 0)).collect();
        for lane in lanes_of(mask) {
            let value = self.get(end.args[0], 0, lane);
            ensure!(value != UNDEFINED, "a branch depends on an undefined value");
            let case = || {
                end.args[2..]
                    .iter()
                    .step_by(2)
                    .position(|&it| it as u64 == value)
                    .map_or(0, |position| position + 1)
            };
            targets[if is_switch { case() } else { usize::from(value == 0) }].1 |= 1 << lane;
        }
        merge.inspect(|&merge| self.open(merge));
        if is_switch {
            // Lanes that fall through join those of the next case.
            let mut cases: Vec<usize> = targets
                .iter()
                .map(|target| target.0)
                .filter(|&label| self.flow.waiting[label].is_none())
                .collect();
            cases.sort_by_key(|&label| self.code.order[label]);
            cases.iter().for_each(|&label| self.open(label));
            targets.drain(..).try_for_each(|(label, lanes)| self.run_from(label, lanes))?;
            for label in cases {
                let lanes = self.close(label);
                self.run_from(label, lanes)?;
            }
        }
        targets.into_iter().try_for_each(|(label, lanes)| self.run_from(label, lanes))?;
        Ok(merge.map_or((0, 0), |merge| (merge, self.close(merge))))
    }
}
