//! Expressions of any type.

use spirv::GlslStd450Op::{self as Glsl, *};
use spirv::Op::*;
use spirv::{Decoration, Scope};

use super::Writer;
use super::builder::{Kind, Numeric};

impl Writer {
    pub fn value(&mut self, numeric: Numeric, depth: u32) -> u32 {
        if depth == 0 || self.chance(12) {
            return self.leaf(numeric);
        }
        let id = match (self.rng.u32(..24), numeric.kind) {
            (0..=1, _) => {
                let length = self.pick(&[1, numeric.length]);
                self.apply(Select, numeric, &[Numeric::BOOL.times(length), numeric, numeric], depth)
            }
            (2..=5, _) => self.rearranged(numeric, depth),
            (6..=8, Kind::Float | Kind::Signed | Kind::Unsigned) => self.converted(numeric, depth),
            (9, _) if self.chance(40) => self.across_lanes(numeric, depth),
            (_, Kind::Bool) => self.test(numeric, depth),
            (_, Kind::Float) => self.float(numeric, depth),
            _ => self.integer(numeric, depth),
        };
        self.scope.values.push((numeric, id));
        id
    }

    fn leaf(&mut self, numeric: Numeric) -> u32 {
        let known: Vec<u32> = self.scope.values.iter().filter(|it| it.0 == numeric).map(|it| it.1).collect();
        match self.rng.u32(..100) {
            0..=34 if !known.is_empty() => self.pick(&known[known.len().saturating_sub(3)..]),
            35..=64 => self.constant(numeric),
            65..=69 => self.spec_constant(numeric),
            70 if self.chance(15) => self.op(Undef, numeric, &[]),
            _ if numeric.kind == Kind::Bool => self.test(numeric, 1),
            _ => {
                let id = self.load(numeric);
                self.scope.values.push((numeric, id));
                id
            }
        }
    }

    fn operands(&mut self, types: &[Numeric], depth: u32) -> Vec<u32> {
        types.iter().map(|&it| self.value(it, depth - 1)).collect()
    }

    fn apply(&mut self, op: spirv::Op, result: Numeric, types: &[Numeric], depth: u32) -> u32 {
        let operands = self.operands(types, depth);
        self.op(op, result, &operands)
    }

    fn extended(&mut self, op: Glsl, result: Numeric, types: &[Numeric], depth: u32) -> u32 {
        let operands = [vec![self.glsl, op as u32], self.operands(types, depth)].concat();
        self.op(ExtInst, result, &operands)
    }

    fn sometimes_decorate(&mut self, id: u32, decorations: &[Decoration]) -> u32 {
        if self.chance(8) {
            let decoration = self.pick(decorations);
            self.builder.decorate(id, decoration, &[]);
        }
        id
    }

    /// Most integer opcodes take operands of either sign.
    fn either_sign(&mut self, numeric: Numeric) -> Numeric {
        Numeric {
            kind: if self.chance(12) { self.pick(&[Kind::Signed, Kind::Unsigned]) } else { numeric.kind },
            ..numeric
        }
    }

    fn integer(&mut self, numeric: Numeric, depth: u32) -> u32 {
        let types = [(); 2].map(|()| self.either_sign(numeric));
        match self.rng.u32(..16) {
            0..=4 => {
                let op = self.pick(&[IAdd, IAdd, ISub, IMul]);
                let id = self.apply(op, numeric, &types, depth);
                self.sometimes_decorate(id, &[Decoration::NoSignedWrap, Decoration::NoUnsignedWrap])
            }
            5..=6 => {
                let op = self.pick(&[ShiftLeftLogical, ShiftRightLogical, ShiftRightArithmetic]);
                let (base, by) = (
                    self.value(types[0], depth - 1),
                    self.pick(&[numeric, Numeric::UINT.times(numeric.length)]),
                );
                let amount = if self.chance(70) {
                    self.rng.u64(..u64::from(numeric.bits))
                } else {
                    u64::from(numeric.bits) - 1
                };
                let mut amount = self.splat(by, amount);
                if self.chance(30) {
                    let any = self.value(by, depth - 1);
                    amount = self.op(BitwiseAnd, by, &[any, amount]);
                }
                self.op(op, numeric, &[base, amount])
            }
            7 => {
                let op = self.pick(
                    &[SDiv, SRem, SMod, UDiv, UMod][..if numeric.kind == Kind::Unsigned { 5 } else { 3 }],
                );
                let (dividend, divisor) =
                    (self.value(numeric, depth - 1), self.pick(&[1, 2, 3, 8, 127, u64::MAX - 1]));
                let divisor = self.splat(numeric, divisor);
                self.op(op, numeric, &[dividend, divisor])
            }
            8 => {
                let op = self
                    .pick(&[Not, SNegate, BitCount, BitReverse][..if numeric.bits == 32 { 4 } else { 2 }]);
                self.apply(op, numeric, &[numeric], depth)
            }
            9..=10 => {
                let choices = [
                    (UMin, 2),
                    (UMax, 2),
                    (SMin, 2),
                    (SMax, 2),
                    (SAbs, 1),
                    (SSign, 1),
                    (FindILsb, 1),
                    (FindUMsb, 1),
                    (FindSMsb, 1),
                ];
                let (op, count) = self.pick(&choices[..if numeric.bits == 32 { 9 } else { 6 }]);
                self.extended(op, numeric, &types[..count], depth)
            }
            11 if numeric.bits == 32 => {
                let (op, offset) =
                    (self.pick(&[BitFieldUExtract, BitFieldSExtract, BitFieldInsert]), self.rng.u32(..32));
                let mut operands = self.operands(&[numeric; 2][usize::from(op != BitFieldInsert)..], depth);
                operands.extend([offset, self.rng.u32(..=32 - offset)].map(|it| self.builder.uint(it)));
                self.op(op, numeric, &operands)
            }
            12 if numeric == Numeric::UINT => {
                let (op, length) = self.pick(&[(PackHalf2x16, 2), (PackUnorm4x8, 4), (PackSnorm2x16, 2)]);
                self.extended(op, numeric, &[Numeric::FLOAT.times(length)], depth)
            }
            _ => {
                let op = self.pick(&[BitwiseAnd, BitwiseOr, BitwiseXor]);
                self.apply(op, numeric, &types, depth)
            }
        }
    }

    fn float(&mut self, numeric: Numeric, depth: u32) -> u32 {
        let (scalar, vector) = (numeric.times(1), numeric.times(self.rng.u32(2..5)));
        let id = match self.rng.u32(..20) {
            0 => self.apply(FNegate, numeric, &[numeric], depth),
            1..=4 => {
                #[rustfmt::skip]
                let (op, count) = self.pick(&[
                    (FAbs, 1), (FSign, 1), (Floor, 1), (Ceil, 1), (Trunc, 1), (RoundEven, 1), (Fract, 1), (Sqrt, 1), (InverseSqrt, 1),
                    (NMin, 2), (NMax, 2), (FMin, 2), (FMax, 2), (Step, 2), (FClamp, 3), (FMix, 3), (Fma, 3),
                ]);
                self.extended(op, numeric, &[numeric; 3][..count], depth)
            }
            5 if numeric.bits < 64 => {
                let (op, count) = self.pick(&[
                    (Sin, 1),
                    (Cos, 1),
                    (Exp, 1),
                    (Exp2, 1),
                    (Log2, 1),
                    (Radians, 1),
                    (Pow, 2),
                    (Atan2, 2),
                ]);
                self.extended(op, numeric, &[numeric; 2][..count], depth)
            }
            6..=7 if numeric.length == 1 => match self.rng.u32(..3) {
                0 => self.extended(Length, numeric, &[vector], depth),
                _ => self.apply(Dot, numeric, &[vector; 2], depth),
            },
            6 => self.apply(VectorTimesScalar, numeric, &[numeric, scalar], depth),
            7 => {
                let (matrix, other) =
                    (self.matrix(numeric, vector.length, depth), self.value(vector, depth - 1));
                self.op(MatrixTimesVector, numeric, &[matrix, other])
            }
            8 if numeric == Numeric::FLOAT.times(2) => {
                self.extended(UnpackHalf2x16, numeric, &[Numeric::UINT], depth)
            }
            8..=9 if numeric == Numeric::FLOAT.times(4) => return self.sample(depth),
            9 if numeric.bits == 32 && self.is_fragment() => {
                let op = self.pick(&[DPdx, DPdyFine, FwidthCoarse]);
                self.apply(op, numeric, &[numeric], depth)
            }
            10 if numeric.bits == 32 => self.apply(QuantizeToF16, numeric, &[numeric], depth),
            _ => {
                let op = self.pick(&[FAdd, FAdd, FSub, FSub, FMul, FMul, FMul, FDiv]);
                let id = self.apply(op, numeric, &[numeric; 2], depth);
                if self.chance(30) {
                    return self.sometimes_set_mode(id);
                }
                id
            }
        };
        self.sometimes_decorate(id, &[Decoration::NoContraction, Decoration::RelaxedPrecision])
    }

    /// The mode says that the operation is precise, or that it meets no NaN.
    fn sometimes_set_mode(&mut self, id: u32) -> u32 {
        if self.chance(6) {
            self.builder.decorate(id, Decoration::FPFastMathMode, &[self.rng.u32(..2)]);
        }
        id
    }

    fn matrix(&mut self, column: Numeric, columns: u32, depth: u32) -> u32 {
        let column_type = self.builder.ty(column);
        let ty = self.builder.intern(TypeMatrix, 0, &[column_type, columns]);
        let (op, operands) = match self.rng.u32(..6) {
            0 => (Transpose, vec![self.matrix(column.times(columns), column.length, depth)]),
            1 => {
                (MatrixTimesScalar, vec![self.matrix(column, columns, depth), self.value(column.times(1), 0)])
            }
            2 => (OuterProduct, self.operands(&[column, column.times(columns)], depth)),
            _ => (CompositeConstruct, self.operands(&vec![column; columns as usize], 1)),
        };
        self.builder.emit(op, ty, &operands)
    }

    fn test(&mut self, numeric: Numeric, depth: u32) -> u32 {
        let compared = self.numeric().times(numeric.length);
        let (ops, operands) = match (self.rng.u32(..10), compared.kind) {
            (0..=1, _) if depth > 1 => (LogicalEqual as u32..=LogicalAnd as u32, vec![numeric; 2]),
            (2, _) if depth > 1 => (LogicalNot as u32..=LogicalNot as u32, vec![numeric]),
            (3, _) if depth > 1 && numeric.length == 1 => {
                (Any as u32..=All as u32, vec![numeric.times(self.rng.u32(2..5))])
            }
            (4, Kind::Float) => (IsNan as u32..=IsInf as u32, vec![compared]),
            (_, Kind::Float) => (FOrdEqual as u32..=FUnordGreaterThanEqual as u32, vec![compared; 2]),
            _ => (IEqual as u32..=SLessThanEqual as u32, vec![compared, self.either_sign(compared)]),
        };
        let op = spirv::Op::from_u32(self.rng.u32(ops)).expect("these opcodes have no gaps");
        let id = self.apply(op, numeric, &operands, depth);
        if operands[0].kind == Kind::Float { self.sometimes_set_mode(id) } else { id }
    }

    fn converted(&mut self, to: Numeric, depth: u32) -> u32 {
        let from = if self.chance(50) { self.numeric() } else { self.any_scalar() }.times(to.length);
        let regrouped = from.times(to.bits * to.length / from.bits);
        let fits = regrouped.bits * regrouped.length == to.bits * to.length && regrouped.length <= 4;
        let op = match (from.kind, to.kind) {
            _ if fits && regrouped != to && self.chance(25) => {
                return self.apply(Bitcast, to, &[regrouped], depth);
            }
            (Kind::Float, Kind::Float) if from.bits != to.bits => FConvert,
            (Kind::Float, Kind::Float) => CopyObject,
            (Kind::Float, Kind::Unsigned) => ConvertFToU,
            (Kind::Float, _) => ConvertFToS,
            (_, Kind::Float) => self.pick(&[ConvertSToF, ConvertUToF]),
            _ if from.bits == to.bits => Bitcast,
            (_, Kind::Unsigned) => self.pick(&[UConvert, SConvert]),
            _ => SConvert,
        };
        self.apply(op, to, &[from], depth)
    }

    fn rearranged(&mut self, numeric: Numeric, depth: u32) -> u32 {
        let (scalar, other) = (numeric.times(1), numeric.times(self.rng.u32(2..5)));
        let (op, types, literals) = match (numeric.length, self.rng.u32(..5)) {
            (1, 0) => {
                let operands = [self.value(other, depth - 1), self.index(2)];
                return self.op(VectorExtractDynamic, numeric, &operands);
            }
            (1, _) => (CompositeExtract, vec![other], vec![self.rng.u32(..other.length)]),
            (length, 0) => (CompositeInsert, vec![scalar, numeric], vec![self.rng.u32(..length)]),
            (length, 1..=2) => (
                VectorShuffle,
                vec![other, numeric],
                (0..length).map(|_| self.rng.u32(..other.length + length)).collect(),
            ),
            (length, 3) => (CompositeConstruct, vec![numeric.times(length - 1), scalar], vec![]),
            (length, _) => (CompositeConstruct, vec![scalar; length as usize], vec![]),
        };
        let operands = [self.operands(&types, depth), literals].concat();
        self.op(op, numeric, &operands)
    }

    pub fn across_lanes(&mut self, numeric: Numeric, depth: u32) -> u32 {
        let (scope, operand) = (self.builder.uint(Scope::Subgroup as u32), self.value(numeric, depth - 1));
        let op = match numeric.kind {
            _ if self.chance(35) => {
                return self.op(GroupNonUniformBroadcastFirst, numeric, &[scope, operand]);
            }
            Kind::Bool => self.pick(&[GroupNonUniformLogicalAnd, GroupNonUniformLogicalXor]),
            Kind::Float => self.pick(&[GroupNonUniformFAdd, GroupNonUniformFMax]),
            Kind::Signed => self.pick(&[GroupNonUniformIAdd, GroupNonUniformSMin, GroupNonUniformBitwiseOr]),
            Kind::Unsigned => {
                self.pick(&[GroupNonUniformIMul, GroupNonUniformUMax, GroupNonUniformBitwiseXor])
            }
        };
        let operation = self.pick(&[0, 0, 1, 2]);
        self.op(op, numeric, &[scope, operation, operand])
    }
}
