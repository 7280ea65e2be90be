//! Subgroup and quad operations, derivatives and helper lanes. Four lanes in a row are a quad.

use smallvec::SmallVec;
use spirv::{GroupOperation, Op};

use super::arithmetic::{self, greatest, least};
use super::code::{Inst, Value};
use super::machine::Machine;
use super::number::{Scalar, mix};
use super::word::{Marks, Word};

type Combine = fn(f64, f64) -> f64;

/// Whether an instruction's result depends on which lanes run it together.
pub fn is_subgroup_operation(inst: &Inst) -> bool {
    ["Group", "Subgroup"].iter().any(|start| inst.syntax.name.starts_with(start))
}

impl Machine<'_> {
    /// Returns false for any other instruction.
    pub fn across_lanes(&mut self, inst: &Inst, lanes: &[usize]) -> bool {
        use Op::*;
        match inst.op {
            DemoteToHelperInvocation => lanes.iter().for_each(|&lane| self.record.is_helper[lane] = true),
            IsHelperInvocationEXT => lanes.iter().for_each(|&lane| {
                self.set(inst.result.slot, lane, Word::live(self.record.is_helper[lane].into()))
            }),
            DPdx | DPdy | Fwidth | DPdxFine | DPdyFine | FwidthFine | DPdxCoarse | DPdyCoarse
            | FwidthCoarse => self.derivative(inst, lanes),
            _ if is_subgroup_operation(inst) => {
                let mut sorted = lanes.to_vec();
                let key = |&lane: &usize| (lane / self.plan.subgroup_size, self.flow.tangles[lane]);
                sorted.sort_by_key(key);
                let groups: Vec<&[usize]> = sorted.chunk_by(|a, b| key(a) == key(b)).collect();
                for group in groups {
                    let meeting = group.iter().fold(inst.site.into(), |hash, &lane| mix(hash, lane as u64));
                    self.record.meetings = self.record.meetings.wrapping_add(meeting);
                    if self.subgroup(inst, group).is_none() {
                        self.stand_in_with(inst, &inst.ids, group, |_, _| {
                            Word::live(mix(group[0] as u64, group.len() as u64))
                        });
                    }
                }
            }
            _ => return false,
        }
        true
    }

    /// The change in a slot along x and along y, as the row and the column of `lane` have it.
    /// `None` if part of the quad is not among the lanes, or has no defined value.
    pub fn slopes(&self, slot: u32, scalar: Scalar, lane: usize, lanes: &[usize]) -> Option<[f64; 2]> {
        let corner = lane & !3;
        let start = lanes.binary_search(&corner).ok()?;
        (lanes.get(start + 3) == Some(&(corner + 3))).then_some(())?;
        let at =
            |lane| Some(self.get(slot, lane)).filter(|it| !it.is_undefined()).map(|it| self.real(scalar, it));
        Some([at(lane | 1)? - at(lane & !1)?, at(lane | 2)? - at(lane & !2)?])
    }

    fn derivative(&mut self, inst: &Inst, lanes: &[usize]) {
        use Op::*;
        let (operand, result) = (self.code.value(inst.ids[0]), inst.result);
        let is_coarse = matches!(inst.op, DPdxCoarse | DPdyCoarse | FwidthCoarse);
        for component in 0..result.count {
            for &lane in lanes {
                let slopes = self.slopes(
                    operand.slot + component,
                    result.scalar,
                    if is_coarse { lane & !3 } else { lane },
                    lanes,
                );
                let value = slopes.map(|[x, y]| match inst.op {
                    DPdx | DPdxFine | DPdxCoarse => x,
                    DPdy | DPdyFine | DPdyCoarse => y,
                    _ => x.abs() + y.abs(),
                });
                self.set(
                    result.slot + component,
                    lane,
                    value.map_or(Word::UNDEFINED, |it| self.round(result.scalar, it).with(Marks::LIVE)),
                );
            }
        }
    }

    /// `None` for an operation that is not modelled.
    fn subgroup(&mut self, inst: &Inst, group: &[usize]) -> Option<()> {
        use Op::*;
        let (code, result, size) = (self.code, inst.result, self.plan.subgroup_size);
        let has_scope = inst.syntax.operands.first()?.kind == rspirv::grammar::OperandKind::IdScope;
        let operands: SmallVec<[Value; 3]> =
            inst.ids[usize::from(has_scope)..].iter().map(|&id| code.value(id)).collect();
        let (value, first) = (operands.first().copied().unwrap_or_default(), group[0] / size * size);
        let operation = inst.literals.first().and_then(|&it| GroupOperation::from_u32(it));
        for (position, &lane) in group.iter().enumerate() {
            let own = (lane - first) as u64;
            let argument = operands.get(1).map_or(Word::default(), |it| self.get(it.slot, lane));
            let cluster = operands.get(2).map_or(size as u64, |it| self.get(it.slot, lane).bits.max(1));
            let quad: SmallVec<[usize; 4]> =
                group.iter().copied().filter(|it| it / 4 == lane / 4).take(4).collect();
            for component in 0..result.count {
                let at = |lane| self.get(value.slot + component, lane);
                let from = |other: u64| {
                    let other = first
                        .checked_add(other as usize)
                        .filter(|it| group.contains(it) && !argument.is_undefined());
                    other.map_or(Word::UNDEFINED, at)
                };
                let vote =
                    |op, lanes: &[usize]| self.reduce(op, Scalar::BOOL, lanes.iter().map(|&it| at(it)));
                let word = match inst.op {
                    GroupNonUniformElect => Word::constant((position == 0).into()),
                    GroupNonUniformAll | SubgroupAllKHR => vote(GroupNonUniformLogicalAnd, group)?,
                    GroupNonUniformAny | SubgroupAnyKHR => vote(GroupNonUniformLogicalOr, group)?,
                    GroupNonUniformQuadAllKHR => vote(GroupNonUniformLogicalAnd, &quad)?,
                    GroupNonUniformQuadAnyKHR => vote(GroupNonUniformLogicalOr, &quad)?,
                    GroupNonUniformAllEqual | SubgroupAllEqualKHR => {
                        let answers = group.iter().map(|&it| self.agree(value, it, group[0]));
                        self.reduce(GroupNonUniformLogicalAnd, Scalar::BOOL, answers)?
                    }
                    GroupNonUniformBroadcastFirst | SubgroupFirstInvocationKHR => at(group[0]),
                    GroupNonUniformBroadcast | GroupNonUniformShuffle | SubgroupReadInvocationKHR => {
                        from(argument.bits)
                    }
                    GroupNonUniformShuffleXor => from(own ^ argument.bits),
                    GroupNonUniformShuffleUp => from(own.wrapping_sub(argument.bits)),
                    GroupNonUniformShuffleDown => from(own.wrapping_add(argument.bits)),
                    GroupNonUniformRotateKHR => {
                        from(own / cluster * cluster + own.wrapping_add(argument.bits) % cluster)
                    }
                    GroupNonUniformQuadBroadcast => {
                        from(if argument.bits < 4 { own & !3 | argument.bits } else { u64::MAX })
                    }
                    GroupNonUniformQuadSwap => from(own ^ (argument.bits + 1)),
                    GroupNonUniformBallot | SubgroupBallotKHR | GroupNonUniformPartitionEXT => {
                        let voters = group.iter().filter(|&&it| (it - first) as u32 / 32 == component);
                        voters.fold(Word::default(), |all, &it| {
                            let vote = match inst.op {
                                GroupNonUniformPartitionEXT if it == lane => Word::constant(1),
                                GroupNonUniformPartitionEXT => self.agree(value, it, lane),
                                _ => self.get(value.slot, it),
                            };
                            Word::derived(all.bits | vote.bits << ((it - first) % 32), 0, &[all, vote])
                        })
                    }
                    GroupNonUniformInverseBallot
                    | GroupNonUniformBallotBitExtract
                    | GroupNonUniformBallotBitCount
                    | GroupNonUniformBallotFindLSB
                    | GroupNonUniformBallotFindMSB => {
                        let words: SmallVec<[Word; 5]> = self.words(value, lane).collect();
                        let mask = words.iter().rev().fold(0, |all, it| all << 32 | u128::from(it.bits))
                            & u128::MAX >> (128 - size);
                        match read_ballot(inst.op, operation, mask, own, argument.bits)
                            .filter(|_| argument.bits < size as u64)
                        {
                            Some(bits) => Word::derived(bits, 0, words.iter().chain([&argument])),
                            None => Word::UNDEFINED,
                        }
                    }
                    op => {
                        let members =
                            match operation? {
                                GroupOperation::Reduce | GroupOperation::PartitionedReduceEXT => group,
                                GroupOperation::InclusiveScan
                                | GroupOperation::PartitionedInclusiveScanEXT => &group[..=position],
                                GroupOperation::ExclusiveScan
                                | GroupOperation::PartitionedExclusiveScanEXT => &group[..position],
                                GroupOperation::ClusteredReduce if argument.bits > size as u64 => {
                                    self.set(result.slot + component, lane, Word::UNDEFINED);
                                    continue;
                                }
                                GroupOperation::ClusteredReduce => {
                                    let mut clusters =
                                        group.chunk_by(|&a, &b| a as u64 ^ (b as u64) < argument.bits);
                                    clusters.find(|it| it.contains(&lane))?
                                }
                            };
                        let is_partitioned = operation? as u32 >= GroupOperation::PartitionedReduceEXT as u32;
                        let is_in_partition = |&&other: &&usize| {
                            let bit = (other - first) as u32;
                            !is_partitioned
                                || self.get(operands[1].slot + bit / 32, lane).bits >> (bit % 32) & 1 == 1
                        };
                        let words = members.iter().filter(is_in_partition).map(|&it| at(it));
                        self.reduce(op, result.scalar, words)?.with(argument.marks & Marks::INHERITED)
                    }
                };
                // What holds for this lane's own operand is a good guess for steering.
                let source = if result.scalar == value.scalar && word.bits == at(lane).bits {
                    at(lane).source
                } else {
                    word.source
                };
                self.set(result.slot + component, lane, Word { source, ..word.with(Marks::LIVE) });
            }
        }
        Some(())
    }

    /// Whether two lanes have equal values.
    fn agree(&self, value: Value, lane: usize, other: usize) -> Word {
        let is_equal = |a: u64, b: u64| {
            if value.scalar.is_float() { value.scalar.real(a) == value.scalar.real(b) } else { a == b }
        };
        self.words(value, lane).zip(self.words(value, other)).fold(Word::constant(1), |all, (a, b)| {
            Word::derived(all.bits & u64::from(is_equal(a.bits, b.bits)), 0, &[all, a, b])
        })
    }

    fn reduce(&self, op: Op, scalar: Scalar, words: impl Iterator<Item = Word>) -> Option<Word> {
        use Op::*;
        let mut marks = Marks::empty();
        let numbers = words.inspect(|word| marks |= word.marks & Marks::INHERITED);
        let real: Option<(f64, Combine)> = match op {
            GroupNonUniformFAdd | GroupFAdd | GroupFAddNonUniformAMD => Some((0.0, |a, b| a + b)),
            GroupNonUniformFMul => Some((1.0, |a, b| a * b)),
            GroupNonUniformFMin | GroupFMin | GroupFMinNonUniformAMD => Some((f64::INFINITY, least)),
            GroupNonUniformFMax | GroupFMax | GroupFMaxNonUniformAMD => Some((f64::NEG_INFINITY, greatest)),
            _ => None,
        };
        if let Some((identity, combine)) = real {
            let value = numbers.map(|it| self.real(scalar, it)).reduce(combine).unwrap_or(identity);
            return Some(self.round(scalar, value).with(marks));
        }
        let (identity, op) = match op {
            GroupNonUniformIAdd | GroupIAdd | GroupIAddNonUniformAMD => (0, IAdd),
            GroupNonUniformIMul => (1, IMul),
            GroupNonUniformBitwiseAnd | GroupNonUniformLogicalAnd => (scalar.mask(), BitwiseAnd),
            GroupNonUniformBitwiseOr | GroupNonUniformLogicalOr => (0, BitwiseOr),
            GroupNonUniformBitwiseXor | GroupNonUniformLogicalXor => (0, BitwiseXor),
            GroupNonUniformUMin | GroupUMin | GroupUMinNonUniformAMD => (scalar.mask(), ULessThan),
            GroupNonUniformUMax | GroupUMax | GroupUMaxNonUniformAMD => (0, UGreaterThan),
            GroupNonUniformSMin | GroupSMin | GroupSMinNonUniformAMD => (scalar.sign_bit() - 1, SLessThan),
            GroupNonUniformSMax | GroupSMax | GroupSMaxNonUniformAMD => (scalar.sign_bit(), SGreaterThan),
            _ => return None,
        };
        let mut all = identity;
        for word in numbers {
            let outcome = arithmetic::integer(op, scalar, all, word.bits)?.ok()? & scalar.mask();
            let chooses = matches!(op, ULessThan | UGreaterThan | SLessThan | SGreaterThan);
            all = if !chooses {
                outcome
            } else if outcome == 1 {
                all
            } else {
                word.bits
            };
        }
        Some(Word::marked(all, marks))
    }
}

fn read_ballot(op: Op, operation: Option<GroupOperation>, mask: u128, own: u64, index: u64) -> Option<u64> {
    let bits = match (op, operation) {
        (Op::GroupNonUniformInverseBallot, _) => (mask >> own & 1) as u32,
        (Op::GroupNonUniformBallotBitExtract, _) => (mask >> (index % 128) & 1) as u32,
        (Op::GroupNonUniformBallotFindLSB, _) => (mask & mask.wrapping_neg()).checked_ilog2()?,
        (Op::GroupNonUniformBallotFindMSB, _) => mask.checked_ilog2()?,
        (_, Some(GroupOperation::InclusiveScan)) => (mask << (127 - own)).count_ones(),
        (_, Some(GroupOperation::ExclusiveScan)) => (mask << (127 - own) << 1).count_ones(),
        _ => mask.count_ones(),
    };
    Some(bits.into())
}
