//! Constants at the edges of their types, and specialization constants.

use spirv::{Decoration, Op};

use super::builder::{Kind, Numeric};
use super::{SPEC_IDS, Writer};

/// Each with the bits of the nearest 16-bit float.
const FLOATS: [(f64, u64); 14] = [
    (0.0, 0),
    (-0.0, 0x8000),
    (1.0, 0x3c00),
    (1.0, 0x3c00),
    (-1.0, 0xbc00),
    (2.0, 0x4000),
    (0.5, 0x3800),
    (3.0, 0x4200),
    (0.1, 0x2e66),
    (-2.7, 0xc166),
    (300.7, 0x5cb3),
    (1e-40, 0x0003),
    (1e30, 0x7bff),
    (f64::INFINITY, 0x7c00),
];

impl Writer {
    pub fn scalar_constant(&mut self, scalar: Numeric, bits: u64) -> u32 {
        let (ty, unused) = (self.builder.ty(scalar), 64 - scalar.bits);
        let bits = if scalar.kind == Kind::Signed {
            ((bits << unused) as i64 >> unused) as u64
        } else {
            bits << unused >> unused
        };
        match scalar.kind {
            Kind::Bool => {
                self.builder.intern(if bits & 1 == 1 { Op::ConstantTrue } else { Op::ConstantFalse }, ty, &[])
            }
            _ => self.builder.intern(
                Op::Constant,
                ty,
                &[bits as u32, (bits >> 32) as u32][..scalar.bits.div_ceil(32) as usize],
            ),
        }
    }

    pub fn splat(&mut self, numeric: Numeric, bits: u64) -> u32 {
        let (part, ty) = (self.scalar_constant(numeric.times(1), bits), self.builder.ty(numeric));
        if numeric.length == 1 {
            part
        } else {
            self.builder.intern(Op::ConstantComposite, ty, &vec![part; numeric.length as usize])
        }
    }

    fn edge(&mut self, scalar: Numeric) -> u64 {
        let (top, any) = (1u64 << (scalar.bits - 1), self.rng.u64(..));
        let (float, half) = if self.chance(85) { self.pick(&FLOATS[..10]) } else { self.pick(&FLOATS) };
        match (scalar.kind, scalar.bits) {
            (Kind::Float, 16) => half,
            (Kind::Float, 32) => (float as f32).to_bits().into(),
            (Kind::Float, _) => float.to_bits(),
            _ => self.pick(&[0, 1, 1, 2, 3, 4, 7, 8, 255, top, top - 1, u64::MAX, u64::MAX - 1, any]),
        }
    }

    pub fn constant(&mut self, numeric: Numeric) -> u32 {
        let (ty, bits) = (self.builder.ty(numeric), self.edge(numeric));
        match self.rng.u32(..20) {
            0 => self.builder.intern(Op::ConstantNull, ty, &[]),
            1..=7 if numeric.length > 1 => {
                let parts: Vec<u32> = (0..numeric.length).map(|_| self.constant(numeric.times(1))).collect();
                self.builder.intern(Op::ConstantComposite, ty, &parts)
            }
            _ => self.splat(numeric, bits),
        }
    }

    pub fn declare_spec_constants(&mut self) {
        let [boolean, uint] = [Numeric::BOOL, Numeric::UINT].map(|it| self.builder.ty(it));
        let (flag, count) = (self.pick(&[Op::SpecConstantTrue, Op::SpecConstantFalse]), self.rng.u32(..4));
        let ids = [
            self.builder.declare(flag, boolean, &[]),
            self.builder.declare(Op::SpecConstant, uint, &[count]),
        ];
        ids.iter()
            .zip(SPEC_IDS)
            .for_each(|(&id, number)| self.builder.decorate(id, Decoration::SpecId, &[number]));
        self.spec_constants = vec![(Numeric::BOOL, ids[0]), (Numeric::UINT, ids[1])];
    }

    /// An expression over the specialization constants, if the type can have one.
    pub fn spec_constant(&mut self, numeric: Numeric) -> u32 {
        let known: Vec<u32> =
            self.spec_constants.iter().filter(|it| it.0 == numeric).map(|it| it.1).collect();
        if !known.is_empty() && self.chance(50) {
            return self.pick(&known);
        }
        let ([flag, count], ty) = ([0, 1].map(|it| self.spec_constants[it].1), self.builder.ty(numeric));
        let (own, other) =
            (known.last().copied().unwrap_or_else(|| self.constant(numeric)), self.constant(numeric));
        let (op, operands) = match (numeric.kind, self.rng.u32(..4)) {
            (_, 0..=2) if numeric.length > 1 => (
                Op::SpecConstantComposite,
                (0..numeric.length).map(|_| self.spec_constant(numeric.times(1))).collect(),
            ),
            (Kind::Bool, 0..=2) => {
                let test = self.pick(&[Op::IEqual, Op::ULessThan, Op::SGreaterThan]);
                (Op::SpecConstantOp, vec![test as u32, count, self.constant(Numeric::UINT)])
            }
            (Kind::Signed, 0) if numeric.bits != 32 => (Op::SpecConstantOp, vec![Op::SConvert as u32, count]),
            (Kind::Signed | Kind::Unsigned, 1..=2) => {
                let op = self.pick(&[Op::IAdd, Op::ISub, Op::IMul, Op::BitwiseXor, Op::BitwiseAnd]);
                (Op::SpecConstantOp, vec![op as u32, own, other])
            }
            _ => (Op::SpecConstantOp, vec![Op::Select as u32, flag, own, other]),
        };
        let id = self.builder.declare(op, ty, &operands);
        self.spec_constants.push((numeric, id));
        id
    }
}
