//! The instructions that involve other lanes.

use anyhow::{Result, bail, ensure};
use spirv::{GroupOperation, Op};

use super::{Inst, Machine, Mask, UNDEFINED, lanes_of};

/// The lanes of the aligned run of `size` that holds `lane`.
fn run_around(lane: usize, size: usize) -> Mask {
    Mask::MAX >> (128 - size) << (lane / size * size)
}

impl Machine<'_> {
    /// Returns false if `op` is not one of them.
    pub(super) fn cross_lane(&mut self, op: Op, inst: &Inst, mask: Mask) -> Result<bool> {
        use Op::*;
        match op {
            ControlBarrier => ensure!(mask == self.everyone(), "some invocations skip a barrier"),
            DemoteToHelperInvocation => self.helpers |= mask,
            IsHelperInvocationEXT => {
                self.fill(inst.id, mask, |this, _, lane| (this.helpers >> lane & 1) as u64)
            }
            DPdxFine | DPdyFine | GroupNonUniformQuadSwap => {
                ensure!(
                    lanes_of(mask).all(|lane| run_around(lane, 4) & !mask == 0),
                    "Op{op:?} runs without its whole quad"
                );
                self.fill(inst.id, mask, |this, _, lane| this.within_quad(op, inst, lane));
            }
            _ if (GroupNonUniformElect..=GroupNonUniformLogicalXor).contains(&op) => {
                for (component, lane) in (0..self.widths[inst.id])
                    .flat_map(|component| lanes_of(mask).map(move |lane| (component, lane)))
                {
                    let value = self.within_subgroup(
                        op,
                        &inst.args[1..],
                        component,
                        lane,
                        mask & run_around(lane, self.subgroup_size),
                    )?;
                    self.set(inst.id, component, lane, value.unwrap_or(UNDEFINED));
                }
            }
            _ => return Ok(false),
        }
        Ok(true)
    }

    fn within_quad(&self, op: Op, inst: &Inst, lane: usize) -> u64 {
        if op == Op::GroupNonUniformQuadSwap {
            return self.get(inst.args[1], 0, lane ^ (self.get(inst.args[2], 0, lane) as usize + 1));
        }
        let step = if op == Op::DPdxFine { 1 } else { 2 };
        match [lane & !step, lane | step].map(|neighbour| self.get(inst.args[0], 0, neighbour)) {
            [UNDEFINED, _] | [_, UNDEFINED] => UNDEFINED,
            [low, high] => (f32::from_bits(high as u32) - f32::from_bits(low as u32)).to_bits().into(),
        }
    }

    /// `args` follow the scope. The result is `None` if it is undefined.
    fn within_subgroup(
        &self,
        op: Op,
        args: &[usize],
        component: usize,
        lane: usize,
        active: Mask,
    ) -> Result<Option<u64>> {
        use Op::*;
        let (start, first) =
            (lane / self.subgroup_size * self.subgroup_size, active.trailing_zeros() as usize);
        let value =
            |id, component, lane| Some(self.get(id, component, lane)).filter(|&value| value != UNDEFINED);
        let ballot = |id| {
            (0..4).try_fold(0, |bits, word| Some(bits | Mask::from(value(id, word, lane)?) << (32 * word)))
        };
        let over = |lanes: Mask, id, initial, combine: fn(u64, u64) -> u64| {
            lanes_of(lanes).try_fold(initial, |all, it| Some(combine(all, value(id, component, it)?)))
        };
        let before = (1 << lane) - 1;
        let counted = || match GroupOperation::from_u32(args[0] as u32) {
            Some(GroupOperation::ExclusiveScan) => before,
            Some(GroupOperation::InclusiveScan) => before | 1 << lane,
            Some(GroupOperation::ClusteredReduce) => run_around(lane, self.get(args[2], 0, lane) as usize),
            _ => run_around(lane, self.subgroup_size),
        };
        let reduce = |initial, combine| over(active & counted(), args[1], initial, combine);
        Ok(match op {
            GroupNonUniformElect => Some((lane == first).into()),
            GroupNonUniformAll => over(active, args[0], 1, |a, b| a & b),
            GroupNonUniformAny => over(active, args[0], 0, |a, b| a | b),
            GroupNonUniformAllEqual => over(active, args[0], 0, u64::max)
                .zip(over(active, args[0], UNDEFINED, u64::min))
                .map(|(a, b)| (a == b).into()),
            GroupNonUniformBroadcastFirst => value(args[0], component, first),
            GroupNonUniformShuffle => value(args[1], 0, lane)
                .map(|it| start + it as usize)
                .filter(|&it| it < 128 && active >> it & 1 == 1)
                .and_then(|it| value(args[0], component, it)),
            GroupNonUniformBallot => {
                let bits = lanes_of(active)
                    .try_fold(0, |bits, it| Some(bits | Mask::from(value(args[0], 0, it)?) << (it - start)));
                bits.map(|bits| u64::from((bits >> (32 * component)) as u32))
            }
            GroupNonUniformInverseBallot => ballot(args[0]).map(|bits| (bits >> (lane - start) & 1) as u64),
            GroupNonUniformBallotFindMSB => ballot(args[0]).and_then(Mask::checked_ilog2).map(u64::from),
            GroupNonUniformBallotBitCount => {
                ballot(args[1]).map(|bits| (bits << start & counted()).count_ones().into())
            }
            GroupNonUniformIAdd => reduce(0, |a, b| (a + b) & 0xffff_ffff),
            GroupNonUniformUMin => reduce(0xffff_ffff, u64::min),
            GroupNonUniformUMax => reduce(0, u64::max),
            GroupNonUniformBitwiseAnd => reduce(0xffff_ffff, |a, b| a & b),
            GroupNonUniformBitwiseOr => reduce(0, |a, b| a | b),
            GroupNonUniformBitwiseXor => reduce(0, |a, b| a ^ b),
            _ => bail!("the executor does not know Op{op:?}"),
        })
    }
}
