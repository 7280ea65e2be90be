//! Code whose results depend on which lanes run together.

use spirv::{GroupOperation, Op, Scope};

use super::Writer;
use super::builder::Numeric;

impl Writer {
    /// Operations for the cases of a switch, and for before and after it. They have the same operands each time.
    pub fn twins(&mut self) -> impl Fn(&mut Self) -> u32 + use<> {
        let (scope, lane) = (self.builder.uint(Scope::Subgroup as u32), self.lane());
        let float = self.op(Op::ConvertUToF, Numeric::FLOAT, &[lane]);
        let kind = self.rng.u32(..if self.is_fragment() { 4 } else { 2 });
        move |this| match kind {
            0 => this.op(Op::GroupNonUniformIAdd, Numeric::UINT, &[scope, 0, lane]),
            1 => this.op(Op::GroupNonUniformBroadcastFirst, Numeric::UINT, &[scope, lane]),
            _ => {
                let slope = this.op(Op::DPdx, Numeric::FLOAT, &[float]);
                this.op(Op::Bitcast, Numeric::UINT, &[slope])
            }
        }
    }

    /// The maximum over the lanes, or over those of a partition.
    pub fn maximum(&mut self, operand: u32) -> u32 {
        use GroupOperation::*;
        let scope = self.builder.uint(Scope::Subgroup as u32);
        let operation =
            self.pick(&[Reduce, Reduce, Reduce, PartitionedReduceEXT, PartitionedExclusiveScanEXT]);
        let mut operands = vec![scope, operation as u32, operand];
        if operation != Reduce {
            let key = self.index(4);
            operands.push(self.op(Op::GroupNonUniformPartitionEXT, Numeric::UINT.times(4), &[key]));
        }
        self.op(Op::GroupNonUniformUMax, Numeric::UINT, &operands)
    }

    /// A discard that is all that keeps lanes from undefined behaviour.
    pub fn guarding_discard(&mut self) {
        let (lane, kind) = (self.lane(), self.rng.u32(..3));
        let bound = self.builder.uint([32, 2, 4][kind as usize]);
        let is_beyond = self.op(Op::UGreaterThanEqual, Numeric::BOOL, &[lane, bound]);
        let [ends, goes_on, never, first, second, merge] = [(); 6].map(|()| self.builder.id());
        self.builder.effect(Op::SelectionMerge, &[goes_on, 0]);
        self.builder.effect(Op::BranchConditional, &[is_beyond, ends, goes_on]);
        self.start(ends);
        self.builder.effect(Op::Kill, &[]);
        self.start(goes_on);
        let write = |this: &mut Self| {
            let value = this.constant(Numeric::FLOAT.times(4));
            this.write_color(value);
        };
        match kind {
            0 => {
                let [mask, one] = [self.rng.u32(..), 1].map(|it| self.builder.uint(it));
                let shifted = self.op(Op::ShiftRightLogical, Numeric::UINT, &[mask, lane]);
                let bit = self.op(Op::BitwiseAnd, Numeric::UINT, &[shifted, one]);
                let is_set = self.op(Op::IEqual, Numeric::BOOL, &[bit, one]);
                self.when(is_set, write);
            }
            1 => {
                self.builder.effect(Op::SelectionMerge, &[merge, 0]);
                self.builder.effect(Op::Switch, &[lane, never, 0, first, 1, second]);
                self.start(never);
                self.builder.effect(Op::Unreachable, &[]);
                for case in [first, second] {
                    self.start(case);
                    write(self);
                    self.builder.effect(Op::Branch, &[merge]);
                }
                self.start(merge);
            }
            _ => {
                let operands = [self.constant(Numeric::FLOAT.times(2)), self.constant(Numeric::FLOAT)];
                let image = self.texture_at(lane);
                let both = self.with_sampler(image, None);
                let operands = [both, operands[0], 2, operands[1]];
                let value = self.op(Op::ImageSampleExplicitLod, Numeric::FLOAT.times(4), &operands);
                self.write_color(value);
            }
        }
    }
}
